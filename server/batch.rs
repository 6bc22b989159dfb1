//! `SolveBatch`: each request is cut into pieces, which its workers take one after another.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::{BoxFuture, FutureExt, OptionFuture, try_join_all};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::{Status, Streaming};

use super::call::Call;
use super::outbox::{Outbox, left_idle};
use super::workers::{Job, search_failed};
use super::{Limits, service::goal};
use crate::grid::{Puzzles, Shape};
use crate::proto::{self, BATCH_BYTES_LIMIT, SolveBatchRequest, SolveBatchResponse};
use crate::solver::{Answers, Goal, Observer, Solver, Verdict};

/// No more requests are read while the unanswered ones hold this many bytes.
const LOOK_AHEAD_BYTES: usize = 2 * BATCH_BYTES_LIMIT;
const LOOK_AHEAD_REQUESTS_PER_THREAD: usize = 8;

pub struct BatchStream {
    call: Arc<Call>,
    job: Arc<Job>,
    limits: Limits,
    /// Every call can use one blocking thread, whoever holds the spare ones.
    own_thread: Arc<Semaphore>,
}

/// A request that has been checked.
struct Pieces {
    shape: Shape,
    cells: Bytes,
    goal: Goal,
    time_limit: Duration,
    piece_bytes: usize,
    taken: AtomicUsize,
}

struct Started {
    bytes: usize,
    response: BoxFuture<'static, Result<SolveBatchResponse, Status>>,
}

impl BatchStream {
    pub fn new(call: Arc<Call>, job: Arc<Job>, limits: Limits) -> Self {
        Self { call, job, limits, own_thread: Arc::new(Semaphore::new(1)) }
    }

    pub async fn answer(
        &self,
        mut requests: Streaming<SolveBatchRequest>,
        outbox: &Outbox<SolveBatchResponse>,
    ) -> Result<(), Status> {
        let mut started = VecDeque::<Started>::new();
        let (mut waiting, mut ending) = (None, None);
        loop {
            if started.is_empty()
                && waiting.is_none()
                && let Some(ending) = ending
            {
                // Responses are large, so the call stays admitted while they wait.
                return outbox.flush().await.and(ending);
            }
            let has_room = started.len()
                < LOOK_AHEAD_REQUESTS_PER_THREAD * self.job.workers.threads
                && started.iter().map(|request| request.bytes).sum::<usize>() < LOOK_AHEAD_BYTES;
            let is_idle = started.is_empty() && waiting.is_none();
            let oldest = OptionFuture::from(started.front_mut().map(|oldest| &mut oldest.response));
            tokio::select! {
                biased;
                thread = self.any_thread(), if waiting.is_some() => {
                    started.extend(waiting.take().map(|pieces| self.start(pieces, thread)));
                }
                request = requests.message(), if has_room && waiting.is_none() && ending.is_none() => {
                    match request.and_then(|request| request.map(|r| self.check(r)).transpose()) {
                        Ok(Some(pieces)) => waiting = Some(pieces),
                        end => ending = Some(end.map(drop)),
                    }
                }
                Some(response) = oldest => {
                    started.pop_front();
                    let response = response?;
                    outbox.send(|| response).await?;
                }
                () = tokio::time::sleep(self.limits.idle_timeout), if is_idle => {
                    return Err(left_idle("idle", self.limits.idle_timeout));
                }
            }
        }
    }

    fn check(&self, request: SolveBatchRequest) -> Result<Pieces, Status> {
        let puzzles = proto::batch_puzzles(&request)?;
        let (shape, threads) = (puzzles.shape(), self.job.workers.threads);
        self.call.note_size(shape.size());
        // Enough to keep the SIMD lanes full, and few enough that one slow puzzle holds up no others.
        let most = match shape.size() {
            _ if shape == Shape::CLASSIC => 512,
            ..=9 => 64,
            _ => 1,
        };
        let piece_bytes = puzzles.count().div_ceil(threads).clamp(1, most) * shape.cell_count();
        let time_limit =
            self.limits.time_limit(request.time_limit, self.call.deadline.is_some())?;
        let (cells, goal) = (request.puzzles, goal(request.check_unique));
        Ok(Pieces { shape, cells, goal, time_limit, piece_bytes, taken: AtomicUsize::new(0) })
    }

    async fn any_thread(&self) -> OwnedSemaphorePermit {
        let thread = tokio::select! {
            biased;
            own = self.own_thread.clone().acquire_owned() => own,
            spare = self.job.workers.spare.clone().acquire_owned() => spare,
        };
        thread.expect("these semaphores are never closed")
    }

    fn start(&self, pieces: Pieces, thread: OwnedSemaphorePermit) -> Started {
        let (bytes, workers) = (pieces.cells.len(), &self.job.workers);
        let useful = bytes.div_ceil(pieces.piece_bytes).clamp(1, workers.threads);
        let spare = std::iter::from_fn(|| workers.spare.clone().try_acquire_owned().ok());
        let pieces = Arc::new(pieces);
        let spawn = |thread| {
            let (pieces, job) = (pieces.clone(), self.job.clone());
            self.job.spawn(None, move |solver, observer| {
                let _thread = thread;
                let next =
                    || pieces.solve_next(solver, observer).filter(|_| !job.stop.is_cancelled());
                std::iter::from_fn(next).collect::<Vec<_>>()
            })
        };
        let shares = try_join_all([thread].into_iter().chain(spare).take(useful).map(spawn));
        let call = self.call.clone();
        let response = async move {
            let shares = shares.await.map_err(search_failed)?;
            Ok(join(shares.into_iter().flatten().flatten().collect(), &call))
        };
        Started { bytes, response: response.boxed() }
    }
}

impl Pieces {
    /// Answers the next piece that no worker has taken, and says where it starts.
    fn solve_next(
        &self,
        solver: &mut Solver,
        observer: &mut dyn Observer,
    ) -> Option<(usize, Answers)> {
        let start = self.taken.fetch_add(self.piece_bytes, Relaxed);
        let piece = self.cells.get(start..)?.chunks(self.piece_bytes).next()?;
        let puzzles = Puzzles::new(self.shape, piece).expect("the whole request was checked");
        Some((start, solver.solve(puzzles, self.goal, Some(self.time_limit), observer)))
    }
}

fn join(mut pieces: Vec<(usize, Answers)>, call: &Call) -> SolveBatchResponse {
    pieces.sort_unstable_by_key(|&(start, _)| start);
    let verdicts: Vec<Verdict> =
        pieces.iter().flat_map(|(_, piece)| &piece.verdicts).copied().collect();
    let mut counts = [None; 5];
    for &verdict in &verdicts {
        counts[verdict as usize].get_or_insert((verdict, 0)).1 += 1;
    }
    counts
        .into_iter()
        .flatten()
        .for_each(|(verdict, count)| call.note_verdicts(verdict.into(), count));
    let packed = |part: fn(&Answers) -> &[u8]| -> Bytes {
        pieces.iter().map(|(_, piece)| part(piece)).collect::<Vec<_>>().concat().into()
    };
    SolveBatchResponse {
        verdicts: verdicts
            .into_iter()
            .map(|verdict| proto::Verdict::from(verdict).into())
            .collect(),
        solutions: packed(|piece| &piece.solutions),
        other_solutions: packed(|piece| &piece.other_solutions),
    }
}
