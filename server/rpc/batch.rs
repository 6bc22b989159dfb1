//! `SolveBatch`: each request becomes an order, cut into pieces of a few puzzles.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use parking_lot::Mutex;
use prost::Message;
use tonic::{Status, Streaming};

use super::{candidates, count, hint, list, mend, rate, solve::goal};
use crate::grid::{GridError, Puzzles, Shape};
use crate::proto::{self, BATCH_BYTES_LIMIT, Puzzle, bad_request};
use crate::proto::{SolveBatchRequest, SolveBatchResponse, solve_batch_request::Task};
use crate::server::call::{Call, Order, Pace, Record, Replies, Sink};
use crate::server::work::Worker;
use crate::solver::{Answers, Goal, Solver, best_batch_size};

/// Often enough for a caller, or a proxy, to tell a slow puzzle from a frozen server.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// Of puzzles up to 9x9 that are answered one at a time. Larger ones are a piece each.
const SMALL_PUZZLES_A_PIECE: usize = 64;

pub async fn solve_batch(
    call: Call,
    requests: Streaming<SolveBatchRequest>,
) -> Replies<SolveBatchResponse> {
    // A caller who counts on one response a request must never see a heartbeat.
    let takes_parts = Arc::new(AtomicBool::new(true));
    let (seen, checker) = (takes_parts.clone(), call.clone());
    let orders = requests.map(move |request| {
        let request = request?;
        seen.fetch_and(request.in_parts || request.task.is_some(), Relaxed);
        order(&checker, request)
    });
    let progress = Box::new(move || takes_parts.load(Relaxed).then(SolveBatchResponse::default));
    let pace = Pace { time_limit: None, opening: None, interval: HEARTBEAT, progress };
    call.stream_orders(pace, orders)
}

fn order(call: &Call, mut request: SolveBatchRequest) -> Result<Order<SolveBatchResponse>, Status> {
    let (goal, in_parts) = (goal(request.check_unique), request.in_parts);
    let (task, stated) = (request.task.take(), request.stated_solutions.clone());
    let batch = Batch::read(call, request)?;
    Ok(match task {
        None if in_parts => batch.solve_in_parts(goal),
        None => batch.solve_whole(goal),
        Some(Task::Count(task)) => count::of_batch(batch, &task),
        Some(Task::Minimize(task)) => mend::minimize_batch(batch, &task)?,
        Some(Task::Repair(_)) => mend::repair_batch(batch, stated)?,
        Some(Task::Canonicalize(_)) => mend::canonicalize_batch(batch),
        Some(Task::FindCandidates(_)) => candidates::of_batch(batch),
        Some(Task::ListSolutions(task)) => list::of_batch(batch, &task)?,
        Some(Task::Rate(_)) => rate::of_batch(batch),
        Some(Task::Hint(task)) => hint::of_batch(batch, task)?,
    })
}

/// A request that has been checked.
pub struct Batch {
    pub shape: Shape,
    /// For each puzzle.
    pub time_limit: Duration,
    pub record: Arc<Record>,
    cells: Bytes,
    candidates: Vec<u32>,
    threads: usize,
}

impl Batch {
    fn read(call: &Call, request: SolveBatchRequest) -> Result<Self, Status> {
        let shape = proto::batch_shape(&request)?;
        call.record.note_size(shape.size());
        let SolveBatchRequest { puzzles: mut cells, candidates, time_limit, .. } = request;
        for (field, bytes) in [("puzzles", cells.len()), ("candidates", size_of_val(&*candidates))]
        {
            if bytes > BATCH_BYTES_LIMIT {
                return Err(bad_request(field, "is over 1 MiB; send more, smaller requests"));
            }
        }
        let field = if cells.is_empty() { "candidates" } else { "puzzles" };
        if cells.is_empty() {
            cells = vec![0; candidates.len()].into();
        }
        checked(shape, &cells, &candidates).map_err(|error| match error {
            GridError::Value { puzzle, .. } => {
                bad_request(field, format!("puzzle {puzzle}: {error}"))
            }
            GridError::CellCount { .. } => {
                bad_request(field, format!("puzzle {}: {error}", cells.len() / shape.cell_count()))
            }
            GridError::Mask { puzzle, .. } => {
                bad_request("candidates", format!("puzzle {puzzle}: {error}"))
            }
            _ => bad_request("candidates", error),
        })?;
        let (time_limit, record) = (call.time_limit(time_limit)?, call.record.clone());
        Ok(Self { shape, time_limit, record, cells, candidates, threads: call.threads() })
    }

    /// Answers each puzzle by itself, within the time limit, into a repeated field of the response.
    pub fn each<Answer: Message + 'static>(
        self,
        field: fn(&mut SolveBatchResponse) -> &mut Vec<Answer>,
        answer: impl Fn(&Puzzle, &mut Worker) -> Answer + Send + Sync + 'static,
    ) -> Order<SolveBatchResponse> {
        self.each_numbered(field, move |_, puzzle, worker| answer(puzzle, worker))
    }

    /// As [`each`](Self::each), with each puzzle's index in the request.
    pub fn each_numbered<Answer: Message + 'static>(
        self,
        field: fn(&mut SolveBatchResponse) -> &mut Vec<Answer>,
        answer: impl Fn(usize, &Puzzle, &mut Worker) -> Answer + Send + Sync + 'static,
    ) -> Order<SolveBatchResponse> {
        let most =
            if self.shape.size() <= Shape::CLASSIC.size() { SMALL_PUZZLES_A_PIECE } else { 1 };
        let (time_limit, record) = (self.time_limit, self.record.clone());
        self.pieces(most, move |first, puzzles, worker, sink| {
            record.note_puzzles(puzzles.count() as u64);
            _ = (first..).zip(puzzles.grids()).try_for_each(|(index, grid)| {
                worker.between_pieces()?;
                worker.allow(time_limit);
                let answer = answer(index, &Puzzle { grid, notation: None }, worker);
                sink.append(worker, field, answer)
            });
        })
    }

    /// Gives `work` at most `most` puzzles at a time, and the index of the first.
    pub fn pieces(
        self,
        most: usize,
        work: impl Fn(usize, Puzzles, &mut Worker, &Sink<SolveBatchResponse>) + Send + Sync + 'static,
    ) -> Order<SolveBatchResponse> {
        let (count, cell_count) = (self.count(), self.shape.cell_count());
        let length = count.div_ceil(self.threads).clamp(1, most);
        // The answers take as much room again.
        let bytes = 2 * self.cells.len() + size_of_val(&*self.candidates);
        Order::new(count.div_ceil(length), bytes, move |piece, worker, sink| {
            #[cfg(test)]
            crate::server::tests::panic_if_rigged(self.shape);
            let first = piece * length;
            let range = first * cell_count..count.min(first + length) * cell_count;
            let candidates = self.candidates.get(range.clone()).unwrap_or_default();
            let puzzles = checked(self.shape, &self.cells[range], candidates);
            work(first, puzzles.expect("the whole request was checked"), worker, sink);
            Ok(())
        })
    }

    pub fn count(&self) -> usize {
        self.cells.len() / self.shape.cell_count()
    }

    /// How many puzzles keep the solver's lanes full.
    pub fn best_piece(&self) -> usize {
        let first = self.shape.cell_count().min(self.cells.len());
        let candidates = self.candidates.get(..first).unwrap_or_default();
        checked(self.shape, &self.cells[..first], candidates).map_or(1, best_batch_size)
    }

    fn solve_in_parts(self, goal: Goal) -> Order<SolveBatchResponse> {
        let (most, limit, record) = (self.best_piece(), Some(self.time_limit), self.record.clone());
        self.pieces(most, move |_, puzzles, worker, sink| {
            worker.with(|solver: &mut Solver, worker| {
                let deliver = &mut |part| sink.send_now(response(vec![part], &record));
                solver.solve_in_parts(puzzles, goal, limit, worker, deliver);
            });
        })
    }

    /// Whichever piece ends last sends the answers of all.
    fn solve_whole(self, goal: Goal) -> Order<SolveBatchResponse> {
        let (most, limit, record) = (self.best_piece(), Some(self.time_limit), self.record.clone());
        let done = Mutex::new((self.count(), Vec::new()));
        self.pieces(most, move |first, puzzles, worker, sink| {
            let answers = worker
                .with(|solver: &mut Solver, worker| solver.solve(puzzles, goal, limit, worker));
            let (left, parts) = &mut *done.lock();
            parts.push((first, answers));
            *left -= puzzles.count();
            if *left == 0 {
                parts.sort_unstable_by_key(|&(first, _)| first);
                sink.send_now(response(parts.drain(..).map(|(_, part)| part).collect(), &record));
            }
        })
    }
}

fn checked<'a>(shape: Shape, cells: &'a [u8], masks: &'a [u32]) -> Result<Puzzles<'a>, GridError> {
    let puzzles = Puzzles::new(shape, cells)?;
    if masks.is_empty() { Ok(puzzles) } else { puzzles.with_candidates(masks) }
}

fn response(mut parts: Vec<Answers>, record: &Record) -> SolveBatchResponse {
    let verdicts = parts.iter().flat_map(|part| &part.verdicts);
    let verdicts: Vec<i32> =
        verdicts.map(|&verdict| proto::Verdict::from(verdict).into()).collect();
    for verdict in (1..).map_while(|number| proto::Verdict::try_from(number).ok()) {
        if let count @ 1.. = verdicts.iter().filter(|&&other| other == verdict as i32).count() {
            record.note_verdicts(verdict, count as u64);
        }
    }
    let mut packed = |field: fn(&mut Answers) -> &mut Vec<u8>| -> Bytes {
        match &mut *parts {
            [only] => std::mem::take(field(only)).into(),
            parts => {
                parts.iter_mut().map(|part| &field(part)[..]).collect::<Vec<_>>().concat().into()
            }
        }
    };
    SolveBatchResponse {
        verdicts,
        solutions: packed(|part| &mut part.solutions),
        other_solutions: packed(|part| &mut part.other_solutions),
        ..Default::default()
    }
}
