//! One answer for each puzzle: chunks go to the service ahead of time, and come out in order.

use std::collections::VecDeque;

use anyhow::Context;
use sudoku_service::proto::{SolveBatchRequest, SolveBatchResponse};
use tokio::sync::{Semaphore, mpsc::channel};
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at};

use crate::input::{Chunk, Entry, Input, Packing, Puzzle};
use crate::output::{Answer, Report};
use crate::service::{Promise, Service, Streams};
use crate::{exit::Exit, flags::Flags, runtime, terminal};

/// A command that has one answer for each puzzle, and gets it through `SolveBatch`.
pub trait Batched {
    type Answer<'a>: Answer;

    /// Whether entries need their own fields, such as an id, in every format.
    const NEEDS_FIELDS: bool = false;

    /// How many responses to one pack may wait to be printed. A command whose answers can be far
    /// larger than its puzzles sets this, and keeps [`Packing::InOrder`].
    const PARTS_AHEAD: usize = Semaphore::MAX_PERMITS;

    /// What to do with each puzzle. The pipeline adds the puzzles and the time limit.
    fn task(&self) -> SolveBatchRequest;

    /// The number of answers in a response.
    fn count(response: &SolveBatchResponse) -> usize;

    /// The answer at `index` in `response`. Called once for each puzzle, in input order, so it may
    /// take its part out of the response. Several responses can be under way at once.
    fn answer<'a>(
        &mut self,
        entry: &Entry<'a>,
        puzzle: Puzzle<'a>,
        response: &'a mut SolveBatchResponse,
        index: usize,
    ) -> anyhow::Result<Self::Answer<'a>>;

    /// Prints `answer`. A command can make more than one row of it, or ask the service for more.
    fn print<'a>(
        &mut self,
        entry: &Entry<'a>,
        answer: Self::Answer<'a>,
        report: &mut Report,
        _: &mut Service,
    ) -> anyhow::Result<()> {
        report.answer(entry, &answer)
    }

    /// Answers a puzzle that comes alone through its own RPC, which can show progress and use
    /// every thread, and gives the result as a batch of one. `None` leaves it to the batch.
    fn lone(&mut self, _: Puzzle, _: &mut Service) -> anyhow::Result<Option<SolveBatchResponse>> {
        Ok(None)
    }

    fn packing(&self) -> Packing {
        Packing::InOrder
    }
}

/// Reads, asks and prints, from start to end.
pub fn run(command: &mut impl Batched, flags: &Flags) -> anyhow::Result<Exit> {
    let mut report = Report::open(&flags.output, &flags.input.files)?;
    answer_all(command, flags, &mut report)?;
    report.finish()
}

/// The middle of [`run`], for a command that has more inputs or more to say.
pub fn answer_all(
    command: &mut impl Batched,
    flags: &Flags,
    report: &mut Report,
) -> anyhow::Result<()> {
    // The rows before a failure are printed too.
    print_answers(command, flags, report).inspect_err(|_| _ = report.flush())
}

fn print_answers<C: Batched>(
    command: &mut C,
    flags: &Flags,
    report: &mut Report,
) -> anyhow::Result<()> {
    let wants_fields = C::NEEDS_FIELDS || report.wants_fields();
    let input = Input::read(&flags.input, command.packing(), wants_fields);
    let mut service = Service::connect(&flags.connection)?;
    let streams = Streams::new(&service, command.task(), C::count, C::PARTS_AHEAD);
    let room = if command.packing() == Packing::OneByOne { 0 } else { service.chunks_ahead };
    let sent = VecDeque::new();
    let mut ahead = Ahead { input, streams, sent, room, ticks: None };
    loop {
        let (chunk, promises) = match ahead.sent.pop_front() {
            Some(next) => next,
            None => {
                let Some(chunk) = ahead.input.next()? else { return Ok(()) };
                let lone = chunk.lone_puzzle().map(|puzzle| command.lone(puzzle, &mut service));
                if let Some(response) = lone.transpose()?.flatten() {
                    let (reply, promise) = channel(1);
                    _ = reply.try_send(Ok(response));
                    (chunk, vec![promise])
                } else {
                    ahead.send(chunk);
                    continue;
                }
            }
        };
        let mut parts: Vec<Part> = promises.into_iter().map(Part::new).collect();
        for (entry, pack) in chunk.entries() {
            let Ok(puzzle) = entry.puzzle else {
                report.fault::<C::Answer<'_>>(&entry)?;
                continue;
            };
            let part = &mut parts[pack];
            if part.taken == part.count {
                part.response = ahead.receive(&mut part.promise, report)?;
                (part.taken, part.count) = (0, C::count(&part.response));
            }
            let answer = command.answer(&entry, puzzle, &mut part.response, part.taken)?;
            command.print(&entry, answer, report, &mut service)?;
            part.taken += 1;
        }
        report.flush()?;
    }
}

/// The response that a pack's answers are being taken from.
struct Part {
    promise: Promise,
    response: SolveBatchResponse,
    count: usize,
    taken: usize,
}

impl Part {
    fn new(promise: Promise) -> Self {
        Self { promise, response: SolveBatchResponse::default(), count: 0, taken: 0 }
    }
}

/// The chunks after the one that is being printed.
struct Ahead {
    input: Input,
    streams: Streams,
    sent: VecDeque<(Chunk, Vec<Promise>)>,
    room: usize,
    ticks: Option<Interval>,
}

impl Ahead {
    fn send(&mut self, chunk: Chunk) {
        let promises = self.streams.submit(&chunk.packs);
        self.sent.push_back((chunk, promises));
    }

    /// Waits for the next part of `promise`, and meanwhile sends more chunks and shows progress.
    fn receive(
        &mut self,
        promise: &mut Promise,
        report: &mut Report,
    ) -> anyhow::Result<SolveBatchResponse> {
        if promise.is_empty() {
            report.flush()?;
        } else if runtime::check_for_signals().is_err() {
            // What has come is still printed, such as the count so far.
            return promise.try_recv()?;
        }
        let part = runtime::wait(async {
            loop {
                tokio::select! {
                    biased;
                    Some(chunk) = self.input.receive(), if self.sent.len() < self.room => {
                        self.send(chunk);
                    }
                    () = tick(&mut self.ticks), if terminal::shows_progress() => {
                        report.show_progress(self.input.expected());
                    }
                    part = promise.recv() => return part,
                }
            }
        });
        part?.context("the stream of answers was lost")?
    }
}

async fn tick(ticks: &mut Option<Interval>) {
    let start = || interval_at(Instant::now() + terminal::TICK, terminal::TICK);
    let ticks = ticks.get_or_insert_with(start);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    ticks.tick().await;
}
