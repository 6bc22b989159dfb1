//! `sudoku`: reads puzzles from files, has the service answer them, and prints the answers.
//!
//! A thread reads the files into chunks ([`input`]). The main thread hands them to the [`service`]
//! ahead of time, and prints the answers in input order ([`pipeline`], [`output`]). What differs
//! from one command to the next is in [`commands`].

mod commands;
mod exit;
mod flags;
mod input;
mod output;
mod pipeline;
mod runtime;
mod service;
mod terminal;
mod words;

use std::{io, process::ExitCode};

use clap::Parser;

use exit::{BadUsage, Exit};

/// More than all the buffers of the chunks that are under way.
const KEPT_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    keep_freed_memory();
    let result = commands::Cli::parse().command.run();
    terminal::clear();
    runtime::end_if_interrupted();
    let exit = result.unwrap_or_else(|error| {
        if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) {
            return Exit::ClosedPipe;
        }
        terminal::complain(&format!("{error:#}"));
        if error.is::<BadUsage>() { Exit::BadInput } else { Exit::Unanswered }
    });
    ExitCode::from(exit as u8)
}

/// glibc gives large freed buffers back to the system, and each chunk would fault its pages in
/// again. It raises that threshold to the largest block that was freed, so one is freed untouched.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(KEPT_BYTES)));
}
