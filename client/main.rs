//! `sudoku`: reads puzzles from files, has the service answer them, and prints the answers.
//!
//! A thread reads the files into chunks ([`input`]), a task hands each chunk to a stream
//! ([`streams`]), and the main thread prints the answers in input order ([`report`]).

mod answer;
mod connect;
mod draw;
mod flags;
mod input;
mod json;
mod progress;
mod report;
mod retry;
mod single;
mod streams;
mod words;

use std::{io, process::ExitCode};

use clap::{CommandFactory, Parser};
use sudoku_service::server::{Limits, Service};
use tokio::sync::mpsc;

use flags::{Cli, Command, Flags, Task};
use input::Chunk;
use progress::Progress;
use report::{Exit, Report};
use streams::{Promise, Streams};

/// Chunks whose answers may wait to be printed, for each stream.
const CHUNKS_AHEAD: usize = 8;

fn main() -> ExitCode {
    let (task, flags) = match Cli::parse().command {
        Command::Solve { first: true, flags } => (Task::SolveFirst, flags),
        Command::Solve { first: false, flags } => (Task::Solve, flags),
        Command::Check { flags } => (Task::Check, flags),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sudoku", &mut script);
            return ExitCode::from(u8::from(
                io::Write::write_all(&mut io::stdout(), &script).is_err(),
            ));
        }
    };
    let progress = Progress::new();
    let exit = run(task, &flags, &progress).unwrap_or_else(|error| {
        progress.clear();
        if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) {
            return Exit::ClosedPipe;
        }
        report::complain(&words::printable(&format!("{error:#}")));
        if error.is::<connect::BadFlag>() { Exit::BadInput } else { Exit::Unanswered }
    });
    ExitCode::from(exit as u8)
}

fn run(task: Task, flags: &Flags, progress: &Progress) -> anyhow::Result<Exit> {
    let limits = Limits::default().untimed();
    let threads = flags.threads.unwrap_or(limits.threads);
    let embedded = Service::new(Limits { threads, ..limits });
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(usize::from(threads.get()).div_ceil(8))
        .max_blocking_threads(embedded.blocking_threads())
        .enable_all()
        .build()?;
    let exit = runtime.block_on(async {
        tokio::spawn(report::exit_on_interrupt(progress.clone()));
        let connections = connect::connect(flags, &embedded).await?;
        let ahead = CHUNKS_AHEAD.max(threads.get().into()) * connections.len();
        let (promised, mut in_order) = mpsc::channel(ahead);
        let streams = Streams::open(&connections, task, flags.time_limit);
        tokio::spawn(submit(input::read_in_background(flags), streams, promised));

        let mut report = Report::new(task, flags, progress.clone());
        while let Some((chunk, promises)) = in_order.recv().await {
            let mut responses = Vec::new();
            if let Some(lone) = chunk.lone_puzzle() {
                let watch = progress.watch(lone, flags.watch);
                responses.push(
                    single::solve(&connections[0], lone, task, flags.time_limit, &watch).await?,
                );
            } else {
                progress.advance(&chunk, report.answered());
            }
            for promise in promises {
                responses.push(promise.await?.map_err(|status| connections[0].explain(&status))?);
            }
            report.print(answer::pair_up(&chunk, &responses)?)?;
        }
        Ok(report.finish())
    });
    runtime.shutdown_background();
    exit
}

/// A lone puzzle is left for `Solve`, which reports progress.
async fn submit(
    mut chunks: mpsc::Receiver<Chunk>,
    mut streams: Streams,
    promised: mpsc::Sender<(Chunk, Vec<Promise>)>,
) {
    while let Ok(room) = promised.reserve().await
        && let Some(chunk) = chunks.recv().await
    {
        let promises =
            if chunk.lone_puzzle().is_some() { Vec::new() } else { streams.submit(&chunk) };
        room.send((chunk, promises));
    }
}
