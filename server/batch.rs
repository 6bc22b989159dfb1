//! `SolveBatch`: requests are cut into pieces, which the call's workers take from one queue.
//!
//! A call has at most one worker for each thread, and a worker takes a piece only while it has a
//! turn. So puzzles start in the order they came, however the threads happen to wake.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, future::OptionFuture, stream::FuturesUnordered};
use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinHandle;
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
    unstarted: Arc<Mutex<VecDeque<Piece>>>,
}

/// A request that has been checked.
struct Request {
    shape: Shape,
    cells: Bytes,
    goal: Goal,
    time_limit: Duration,
    piece_bytes: usize,
    /// By the index of their piece, in any order.
    answers: Mutex<Vec<(usize, Answers)>>,
    all_answered: Notify,
}

struct Piece {
    request: Arc<Request>,
    index: usize,
}

impl BatchStream {
    pub fn new(call: Arc<Call>, job: Arc<Job>, limits: Limits) -> Self {
        let (own_thread, unstarted) = (Arc::new(Semaphore::new(1)), Arc::default());
        Self { call, job, limits, own_thread, unstarted }
    }

    pub async fn answer(
        &self,
        mut requests: Streaming<SolveBatchRequest>,
        outbox: &Outbox<SolveBatchResponse>,
    ) -> Result<(), Status> {
        let threads = self.job.workers.threads;
        let mut unanswered = VecDeque::<Arc<Request>>::new();
        let (mut workers, mut ending) = (FuturesUnordered::new(), None);
        loop {
            if unanswered.is_empty()
                && let Some(ending) = ending
            {
                // Responses are large, so the call stays admitted while they wait.
                return outbox.flush().await.and(ending);
            }
            let pieces = unanswered.iter().map(|request| request.pieces_left()).sum();
            let wants_worker = workers.len() < threads.min(pieces);
            let bytes: usize = unanswered.iter().map(|request| request.cells.len()).sum();
            let has_room = unanswered.len() < LOOK_AHEAD_REQUESTS_PER_THREAD * threads
                && bytes < LOOK_AHEAD_BYTES;
            let oldest = OptionFuture::from(unanswered.front().cloned().map(Request::answered));
            tokio::select! {
                biased;
                thread = self.any_thread(), if wants_worker => workers.push(self.start_worker(thread)),
                request = requests.message(), if has_room && ending.is_none() => {
                    match request.and_then(|request| request.map(|r| self.enqueue(r)).transpose()) {
                        Ok(Some(request)) => unanswered.push_back(request),
                        end => ending = Some(end.map(drop)),
                    }
                }
                Some(answers) = oldest => {
                    unanswered.pop_front();
                    let response = join(answers, &self.call);
                    outbox.send(|| response).await?;
                }
                Some(ended) = workers.next() => ended.map(drop).map_err(search_failed)?,
                () = tokio::time::sleep(self.limits.idle_timeout), if unanswered.is_empty() => {
                    return Err(left_idle("idle", self.limits.idle_timeout));
                }
            }
        }
    }

    fn enqueue(&self, request: SolveBatchRequest) -> Result<Arc<Request>, Status> {
        let puzzles = proto::batch_puzzles(&request)?;
        let (shape, threads) = (puzzles.shape(), self.job.workers.threads);
        self.call.note_size(shape.size());
        // Enough to keep the SIMD lanes full, and few enough that one slow puzzle holds up no others.
        let most = match shape.size() {
            _ if shape == Shape::CLASSIC => 512,
            ..=9 => 64,
            _ => 1,
        };
        let request = Arc::new(Request {
            shape,
            goal: goal(request.check_unique),
            time_limit: self.limits.time_limit(request.time_limit, self.call.deadline.is_some())?,
            piece_bytes: puzzles.count().div_ceil(threads).clamp(1, most) * shape.cell_count(),
            cells: request.puzzles,
            answers: Mutex::default(),
            all_answered: Notify::new(),
        });
        let piece = |index| Piece { request: request.clone(), index };
        self.unstarted.lock().extend((0..request.piece_count()).map(piece));
        Ok(request)
    }

    async fn any_thread(&self) -> OwnedSemaphorePermit {
        let thread = tokio::select! {
            biased;
            own = self.own_thread.clone().acquire_owned() => own,
            spare = self.job.workers.spare.clone().acquire_owned() => spare,
        };
        thread.expect("these semaphores are never closed")
    }

    /// The worker ends when it finds the queue empty.
    fn start_worker(&self, thread: OwnedSemaphorePermit) -> JoinHandle<Option<()>> {
        let unstarted = self.unstarted.clone();
        self.job.spawn(None, move |solver, worker| {
            let (_thread, next) = (thread, || unstarted.lock().pop_front());
            while worker.start_piece().is_continue()
                && let Some(piece) = next()
            {
                piece.solve(solver, worker);
            }
        })
    }
}

impl Request {
    fn piece_count(&self) -> usize {
        self.cells.len().div_ceil(self.piece_bytes)
    }

    fn pieces_left(&self) -> usize {
        self.piece_count() - self.answers.lock().len()
    }

    async fn answered(self: Arc<Self>) -> Vec<(usize, Answers)> {
        while self.pieces_left() > 0 {
            self.all_answered.notified().await;
        }
        std::mem::take(&mut self.answers.lock())
    }
}

impl Piece {
    fn solve(self, solver: &mut Solver, observer: &mut dyn Observer) {
        let Self { request, index } = self;
        let puzzles = (request.cells.chunks(request.piece_bytes).nth(index))
            .and_then(|cells| Puzzles::new(request.shape, cells).ok())
            .expect("the whole request was checked");
        #[cfg(test)]
        super::tests::panic_if_rigged(request.shape);
        let answers = solver.solve(puzzles, request.goal, Some(request.time_limit), observer);
        request.answers.lock().push((index, answers));
        if request.pieces_left() == 0 {
            request.all_answered.notify_one();
        }
    }
}

fn join(mut pieces: Vec<(usize, Answers)>, call: &Call) -> SolveBatchResponse {
    pieces.sort_unstable_by_key(|&(index, _)| index);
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
