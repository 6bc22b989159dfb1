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
#[path = "../support/stalls.rs"]
mod stalls;
#[path = "../support/wire.rs"]
mod wire;

mod batch;
mod client;
mod client_tls;
mod connections;
mod counting;
mod languages;
mod lifecycle;
mod logic;
mod making;
mod memory;
mod output;
mod overload;
mod program;
mod proxy;
mod publishing;
mod retries;
mod rpcs;
#[cfg(target_os = "linux")]
mod terminal;
mod tls;
mod web;
