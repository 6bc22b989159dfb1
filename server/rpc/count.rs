//! `Count`, and what `ListSolutions` shares with it.

use std::{cell::RefCell, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tonic::Status;

use super::batch::Batch;
use crate::proto::{self, CountRequest, CountResponse, count_response::Event};
use crate::proto::{Puzzle, SolutionCount, SolveBatchResponse};
use crate::server::call::{Call, Order, Pace, Replies};
use crate::server::work::Worker;
use crate::solver::{Count, Counted, Ending, Solver, Stats};

/// Enough to fill the lanes. Each of them may take milliseconds.
pub const PUZZLES_A_PIECE: usize = 128;

pub async fn count(call: Call, request: CountRequest) -> Replies<CountResponse> {
    let tally = Tally::new(&call, request.puzzle)?;
    let time_limit = Some(call.time_limit(request.time_limit)?);
    let progress = |count| CountResponse { event: Some(Event::Progress(count)) };
    let pace = tally.pace(time_limit, request.progress_interval, progress)?;
    call.stream(pace, move |worker, sink| {
        tally.watch(worker);
        let report = &mut |counted| match counted {
            Counted::SoFar(solutions) => tally.note(solutions),
            Counted::Done(count) => {
                sink.finish(CountResponse { event: Some(Event::Outcome(tally.outcome(count))) });
            }
        };
        let (puzzles, limit) = (tally.puzzle.grid.as_puzzles(), limit(request.limit));
        worker
            .with(|solver: &mut Solver, worker| solver.count(puzzles, limit, None, worker, report));
        Ok(())
    })
}

pub fn of_batch(batch: Batch, task: &CountRequest) -> Order<SolveBatchResponse> {
    let (limit, time_limit, record) = (limit(task.limit), batch.time_limit, batch.record.clone());
    let most = batch.best_piece().min(PUZZLES_A_PIECE);
    batch.pieces(most, move |_, puzzles, worker, sink| {
        record.note_puzzles(puzzles.count() as u64);
        worker.with(|solver: &mut Solver, worker| {
            let worker = &RefCell::new(worker);
            solver.count(puzzles, limit, Some(time_limit), &mut &*worker, &mut |counted| {
                if let Counted::Done(count) = counted {
                    _ = sink.append(&mut worker.borrow_mut(), |r| &mut r.counts, count.into());
                }
            });
        });
    })
}

/// A request's field `limit`.
pub fn limit(asked: u64) -> Option<u128> {
    (asked > 0).then_some(asked.into())
}

/// A call's puzzle, and the last that was seen of its count.
pub struct Tally {
    pub call: Call,
    pub puzzle: Puzzle,
    latest: Mutex<(u128, Stats)>,
}

impl Tally {
    pub fn new(call: &Call, puzzle: Option<proto::Grid>) -> Result<Arc<Self>, Status> {
        let puzzle = call.puzzle(puzzle)?;
        Ok(Arc::new(Self { call: call.clone(), puzzle, latest: Mutex::default() }))
    }

    /// Sends the count so far, in messages that `progress` makes.
    pub fn pace<T: 'static>(
        self: &Arc<Self>,
        time_limit: Option<Duration>,
        interval: Option<prost_types::Duration>,
        progress: fn(SolutionCount) -> T,
    ) -> Result<Pace<T>, Status> {
        let opening = progress(SolutionCount { puzzle: Some(self.puzzle.echo()), ..self.so_far() });
        let tally = self.clone();
        let pace = Pace::new(time_limit, interval, move || Some(progress(tally.so_far())))?;
        Ok(Pace { opening: Some(opening), ..pace })
    }

    pub fn watch(self: &Arc<Self>, worker: &mut Worker) {
        let tally = self.clone();
        worker.watch(move |snapshot| tally.latest.lock().1 = snapshot.stats);
    }

    pub fn note(&self, solutions: u128) {
        self.latest.lock().0 = solutions;
    }

    pub fn outcome(&self, count: Count) -> SolutionCount {
        self.call.record.note_puzzles(1);
        let conflicts = self.puzzle.conflicts_if(count.solutions == 0);
        SolutionCount { stats: Some(self.call.stats(count.stats)), conflicts, ..count.into() }
    }

    fn so_far(&self) -> SolutionCount {
        let (solutions, stats) = *self.latest.lock();
        let stats = Some(self.call.stats(stats));
        SolutionCount { count: solutions.to_string(), stats, ..Default::default() }
    }
}

impl From<Count> for SolutionCount {
    fn from(Count { solutions, ending, .. }: Count) -> Self {
        let (exact, ending) = (ending == Ending::Exact, proto::Ending::from(ending).into());
        Self { count: solutions.to_string(), exact, ending, ..Self::default() }
    }
}

impl From<Ending> for proto::Ending {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Exact => Self::Exact,
            Ending::Limit => Self::Limit,
            Ending::TimedOut => Self::TimedOut,
        }
    }
}
