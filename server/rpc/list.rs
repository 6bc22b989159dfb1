//! `ListSolutions`.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tonic::Status;

use super::batch::Batch;
use super::count::{Tally, limit};
use crate::proto::{self, SolutionList, SolveBatchResponse, bad_request};
use crate::proto::{ListSolutionsRequest, ListSolutionsResponse, list_solutions_response::Event};
use crate::server::call::{Call, Order, Replies, Sink};
use crate::server::work::Worker;
use crate::solver::{Observer, Snapshot, Solver};

/// A batch's answer for a puzzle comes whole, and must fit a message.
const MOST_IN_A_BATCH: u64 = 1024;
/// Packed solutions are sent once they take this many bytes, or the first has waited this long.
const PACK_BYTES: usize = 128 << 10;
const PACK_DELAY: Duration = Duration::from_millis(2);

pub async fn list_solutions(
    call: Call,
    request: ListSolutionsRequest,
) -> Replies<ListSolutionsResponse> {
    let tally = Tally::new(&call, request.puzzle)?;
    let time_limit = call.time_limit(request.time_limit)?;
    let progress = |count| Event::Progress(count).into();
    // The courier keeps the time, because a slow reader must not use it up.
    let pace = tally.pace(None, request.progress_interval, progress)?;
    call.stream(pace, move |worker, sink| {
        tally.watch(worker);
        let count = worker.with(|solver: &mut Solver, worker| {
            let mut courier = Courier {
                worker,
                sink,
                tally: &tally,
                packs: request.packed,
                pack: Vec::new(),
                found: 0,
                due: None,
                time_limit,
            };
            let shared = &RefCell::new(&mut courier);
            let found = &mut |cells: &[u8]| shared.borrow_mut().take(cells);
            let count =
                solver.list(&tally.puzzle.grid, limit(request.limit), None, &mut &*shared, found);
            _ = courier.send_pack();
            count
        });
        sink.finish(Event::Outcome(tally.outcome(count)).into());
        Ok(())
    })
}

pub fn of_batch(
    batch: Batch,
    task: &ListSolutionsRequest,
) -> Result<Order<SolveBatchResponse>, Status> {
    if task.limit > MOST_IN_A_BATCH {
        let cause = format!("is over {MOST_IN_A_BATCH}; call ListSolutions for longer lists");
        return Err(bad_request("list_solutions.limit", cause));
    }
    let limit = limit(task.limit).or(Some(MOST_IN_A_BATCH.into()));
    Ok(batch.each(
        |response| &mut response.lists,
        move |puzzle, worker| {
            let mut solutions = Vec::new();
            let found = &mut |cells: &[u8]| {
                solutions.extend_from_slice(cells);
                ControlFlow::Continue(())
            };
            let count = worker.with(|solver: &mut Solver, worker| {
                solver.list(&puzzle.grid, limit, None, worker, found)
            });
            let ending = proto::Ending::from(count.ending).into();
            SolutionList { solutions: solutions.into(), ending }
        },
    ))
}

/// Takes solutions to the caller.
struct Courier<'a, 'w> {
    worker: &'a mut Worker<'w>,
    sink: &'a Sink<'a, ListSolutionsResponse>,
    tally: &'a Tally,
    packs: bool,
    pack: Vec<u8>,
    found: u128,
    /// When `pack` must leave, if it holds anything.
    due: Option<Instant>,
    /// From the call's arrival. It grows by the time spent waiting for the caller.
    time_limit: Duration,
}

impl Courier<'_, '_> {
    fn take(&mut self, cells: &[u8]) -> ControlFlow<()> {
        self.found += 1;
        if !self.packs {
            return self.send(Event::Solution(self.tally.puzzle.answer(cells)));
        }
        self.due.get_or_insert_with(|| Instant::now() + PACK_DELAY);
        self.pack.extend_from_slice(cells);
        if self.pack.len() + cells.len() > PACK_BYTES {
            self.send_pack()?;
            self.pack.reserve(PACK_BYTES);
        }
        ControlFlow::Continue(())
    }

    fn send_pack(&mut self) -> ControlFlow<()> {
        if self.due.take().is_none() {
            return ControlFlow::Continue(());
        }
        let mut pack = std::mem::take(&mut self.pack);
        // Only its length counts against the memory budget.
        pack.shrink_to_fit();
        self.send(Event::PackedSolutions(pack.into()))
    }

    fn send(&mut self, event: Event) -> ControlFlow<()> {
        let paused = self.worker.paused();
        let flow = match self.packs {
            true => self.sink.send_packed(self.worker, event.into()),
            false => self.sink.send(self.worker, event.into()),
        };
        self.time_limit = self.time_limit.saturating_add(self.worker.paused() - paused);
        self.tally.note(self.found);
        flow
    }
}

impl Observer for Courier<'_, '_> {
    fn observe(&mut self, snapshot: &Snapshot) -> ControlFlow<()> {
        let now = Instant::now();
        if now - self.tally.call.record.arrival.into_std() >= self.time_limit {
            return ControlFlow::Break(());
        }
        if self.due.is_some_and(|due| now >= due) {
            self.send_pack()?;
        }
        self.worker.observe(snapshot)
    }

    fn clause_memory(&self) -> usize {
        self.worker.clause_memory()
    }
}

impl From<Event> for ListSolutionsResponse {
    fn from(event: Event) -> Self {
        Self { event: Some(event) }
    }
}
