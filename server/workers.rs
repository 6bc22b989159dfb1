//! Admitting calls, and running their searches on tokio's blocking threads.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::{JoinError, JoinHandle, spawn_blocking};
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::{Code, Status, metadata::MetadataMap};
use tonic_types::{ErrorDetails, StatusExt};

use super::Limits;
use super::turns::{Rank, Turn, Turns};
use crate::grid::Puzzles;
use crate::solver::{Answers, CLAUSE_MEMORY, Goal, Helper, Observer, Snapshot, Solver};

/// How long a search computes before it makes way for others.
const SLICE: Duration = Duration::from_millis(2);
/// How long a small puzzle is tried on the calling task. Reaching a blocking thread takes as long.
const FIRST_TRY: Duration = Duration::from_micros(50);
const RETRY_DELAY: Duration = Duration::from_millis(500);
/// Learned clauses of all searches together, for each thread.
const CLAUSE_MEMORY_PER_THREAD: usize = 2 * CLAUSE_MEMORY;

pub struct Workers {
    pub threads: usize,
    pub turns: Turns,
    /// Blocking threads beyond each call's first, for batches.
    pub spare: Arc<Semaphore>,
    helpers: Arc<Semaphore>,
    calls: Arc<Semaphore>,
    max_calls: u32,
    /// Searches that hold a solver, computing or paused.
    started: AtomicUsize,
    idle_solvers: Mutex<Vec<Solver>>,
}

/// An admitted call. It counts against the limit until its last thread has ended.
pub struct Job {
    pub workers: Arc<Workers>,
    pub stop: CancellationToken,
    computed: Mutex<Duration>,
    _admission: OwnedSemaphorePermit,
}

/// Sees a search about once a slice, and when it finds its first solution.
pub type Report = Box<dyn FnMut(&Snapshot) + Send>;

impl Workers {
    /// The most blocking threads that a service with these limits uses.
    pub fn blocking_threads(limits: &Limits) -> usize {
        usize::from(limits.max_calls.get()) + 5 * usize::from(limits.threads.get())
    }

    pub fn new(limits: &Limits) -> Self {
        let threads = usize::from(limits.threads.get());
        Self {
            threads,
            turns: Turns::new(threads),
            spare: Arc::new(Semaphore::new(4 * threads)),
            helpers: Arc::new(Semaphore::new(threads - 1)),
            calls: Arc::new(Semaphore::new(limits.max_calls.get().into())),
            max_calls: limits.max_calls.get().into(),
            started: AtomicUsize::new(0),
            idle_solvers: Mutex::default(),
        }
    }

    /// Dropping the guard stops the job's searches.
    pub fn admit(self: &Arc<Self>) -> Result<(Arc<Job>, DropGuard), Status> {
        let _admission = self.calls.clone().try_acquire_owned().map_err(|_| queue_is_full())?;
        let stop = CancellationToken::new();
        let guard = stop.clone().drop_guard();
        let job = Job { workers: self.clone(), stop, computed: Mutex::default(), _admission };
        Ok((Arc::new(job), guard))
    }

    pub async fn all_calls_ended(&self) {
        drop(self.calls.acquire_many(self.max_calls).await);
    }

    /// Searches on the calling thread for a few tens of microseconds.
    pub fn first_try(&self, puzzles: Puzzles, goal: Goal) -> Answers {
        struct Until(Instant);
        impl Observer for Until {
            fn observe(&mut self, _: &Snapshot) -> ControlFlow<()> {
                continue_if(Instant::now() < self.0)
            }
        }
        let mut until = Until(Instant::now() + FIRST_TRY);
        self.with_solver(|solver| solver.solve(puzzles, goal, None, &mut until))
    }

    /// A solver that panics is not reused.
    fn with_solver<T>(&self, work: impl FnOnce(&mut Solver) -> T) -> T {
        let mut solver = self.idle_solvers.lock().pop().unwrap_or_default();
        let result = work(&mut solver);
        let mut idle = self.idle_solvers.lock();
        if idle.len() < 2 * self.threads {
            idle.push(solver);
        }
        result
    }
}

fn continue_if(condition: bool) -> ControlFlow<()> {
    if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

fn queue_is_full() -> Status {
    let mut metadata = MetadataMap::new();
    metadata.insert("grpc-retry-pushback-ms", (RETRY_DELAY.as_millis() as u64).into());
    let details = ErrorDetails::with_retry_info(Some(RETRY_DELAY));
    let message = "the server's queue is full; try again shortly";
    Status::with_error_details_and_metadata(Code::ResourceExhausted, message, details, metadata)
}

pub fn search_failed(error: JoinError) -> Status {
    tracing::error!(%error, "a search failed");
    Status::internal("the search failed; this is a fault in the server")
}

impl Job {
    /// Runs `work` on a blocking thread once it has a turn. Gives `None` if stopped before that.
    pub fn spawn<T: Send + 'static>(
        self: &Arc<Self>,
        report: Option<Report>,
        work: impl FnOnce(&mut Solver, &mut Worker) -> T + Send + 'static,
    ) -> JoinHandle<Option<T>> {
        self.spawn_worker(self.stop.child_token(), false, report, work)
    }

    fn spawn_worker<T: Send + 'static>(
        self: &Arc<Self>,
        stop: CancellationToken,
        is_helper: bool,
        report: Option<Report>,
        work: impl FnOnce(&mut Solver, &mut Worker) -> T + Send + 'static,
    ) -> JoinHandle<Option<T>> {
        let job = self.clone();
        spawn_blocking(move || {
            let mut worker = Worker::new(&job, stop, is_helper, report);
            worker.wait_for_turn().continue_value()?;
            Some(job.workers.with_solver(|solver| work(solver, &mut worker)))
        })
    }
}

/// One blocking thread's share of a job.
pub struct Worker<'a> {
    job: &'a Arc<Job>,
    /// Cancelled when the job stops or this worker ends, which also ends its helpers.
    stop: CancellationToken,
    is_helper: bool,
    report: Option<Report>,
    /// Whether the last report had a solution. `None` before the first.
    reported_solution: Option<bool>,
    turn: Option<Turn<'a>>,
    slice_start: Instant,
    /// The time spent on the piece of a batch that is under way.
    piece_computed: Option<Duration>,
    queued_as_call: Instant,
}

impl<'a> Worker<'a> {
    fn new(
        job: &'a Arc<Job>,
        stop: CancellationToken,
        is_helper: bool,
        report: Option<Report>,
    ) -> Self {
        job.workers.started.fetch_add(1, Relaxed);
        Self {
            job,
            stop,
            is_helper,
            report,
            reported_solution: None,
            turn: None,
            slice_start: Instant::now(),
            piece_computed: None,
            queued_as_call: Instant::now(),
        }
    }

    /// A batch waits for all that it has computed here, where no puzzle's time limit is running.
    /// The piece that follows then queues as a call of its own would.
    pub fn start_piece(&mut self) -> ControlFlow<()> {
        continue_if(!self.stop.is_cancelled())?;
        if self.queued_as_call.elapsed() >= SLICE {
            self.piece_computed = None;
            self.end_slice();
            self.make_way()?;
            self.queued_as_call = self.slice_start;
        }
        self.piece_computed = Some(Duration::ZERO);
        ControlFlow::Continue(())
    }

    fn rank(&self) -> Rank {
        let computed = self.piece_computed.unwrap_or_else(|| *self.job.computed.lock());
        if self.is_helper { Rank::Helper } else { Rank::after_computing(computed) }
    }

    fn make_way(&mut self) -> ControlFlow<()> {
        if self.job.workers.turns.is_wanted(self.rank()) {
            self.wait_for_turn()?;
        }
        ControlFlow::Continue(())
    }

    fn wait_for_turn(&mut self) -> ControlFlow<()> {
        self.turn = None;
        self.turn = self.job.workers.turns.wait(self.rank(), &self.stop);
        self.slice_start = Instant::now();
        continue_if(self.turn.is_some())
    }

    fn end_slice(&mut self) {
        let start = std::mem::replace(&mut self.slice_start, Instant::now());
        let slice = self.slice_start - start;
        *self.job.computed.lock() += slice;
        self.piece_computed = self.piece_computed.map(|so_far| so_far + slice);
    }
}

impl Observer for Worker<'_> {
    fn observe(&mut self, snapshot: &Snapshot) -> ControlFlow<()> {
        continue_if(!self.stop.is_cancelled())?;
        let slice_is_over = self.slice_start.elapsed() >= SLICE;
        let has_solution = Some(snapshot.solution.is_some());
        if let Some(report) = &mut self.report
            && (slice_is_over || self.reported_solution != has_solution)
        {
            report(snapshot);
            self.reported_solution = has_solution;
        }
        if slice_is_over {
            self.end_slice();
        }
        if slice_is_over || self.is_helper {
            self.make_way()?;
        }
        ControlFlow::Continue(())
    }

    fn offer_work(&mut self, helper: &dyn Fn() -> Helper) {
        let workers = &self.job.workers;
        if !self.is_helper
            && workers.turns.has_idle_thread()
            && let Ok(permit) = workers.helpers.clone().try_acquire_owned()
        {
            let helper = helper();
            self.job.spawn_worker(self.stop.child_token(), true, None, |solver, observer| {
                helper.run(solver, observer);
                drop(permit);
            });
        }
    }

    fn clause_memory(&self) -> usize {
        let workers = &self.job.workers;
        let total = CLAUSE_MEMORY_PER_THREAD * workers.threads;
        CLAUSE_MEMORY.min(total / workers.started.load(Relaxed))
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        if self.turn.is_some() {
            self.end_slice();
        }
        self.stop.cancel();
        self.job.workers.started.fetch_sub(1, Relaxed);
    }
}
