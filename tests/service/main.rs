//! Both programs, through real sockets and pipes. One test program, so that it is linked once.

#![cfg(unix)]

#[path = "../support/calls.rs"]
mod calls;
#[path = "../support/certificates.rs"]
mod certificates;
#[path = "../support/puzzles.rs"]
mod puzzles;
#[path = "../support/replicas.rs"]
mod replicas;
#[path = "../support/server.rs"]
mod server;

mod batch;
mod client;
mod connections;
mod languages;
mod lifecycle;
mod overload;
mod program;
mod retries;
mod rpcs;
mod tls;
mod web;
mod wire;
