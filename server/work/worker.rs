//! One thread's part in a call: the [`Observer`] through which its work takes turns and stops.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::task::{JoinError, JoinHandle, spawn_blocking};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::queue::{Claim, Usage};
use super::turns::Turn;
use super::{Place, Pool};
use crate::server::ledger::{Account, Busy};
use crate::solver::{CLAUSE_MEMORY, Helper, Observer, Snapshot, Solver};

/// What the ledger is charged for a worker's stack and tables, learned clauses aside.
pub const WORKER_BYTES: usize = 576 << 10;
/// Learned clauses of all searches together, for each thread.
const CLAUSE_MEMORY_PER_THREAD: usize = CLAUSE_MEMORY;
/// How often a worker asks whether its turn is over.
const TICK: Duration = Duration::from_micros(400);
/// How often a watcher sees the search.
const GLANCE: Duration = Duration::from_millis(2);
/// How long work is tried on the calling task. Reaching a blocking thread takes as long.
const FIRST_TRY: Duration = Duration::from_micros(50);
/// A worker that has waited this long for its reader gives up its place.
const PLACE_KEPT_FOR: Duration = Duration::from_millis(250);

/// A stretch of work for one call, on one thread or several.
#[derive(Clone)]
pub struct Job {
    pool: Arc<Pool>,
    account: Account,
    /// `None` for a helper.
    claim: Option<Arc<Claim>>,
    stop: CancellationToken,
    time_limit: Option<Instant>,
}

impl Job {
    /// Work is told to stop at `time_limit`, or when `stop` is cancelled.
    pub fn new(
        pool: &Arc<Pool>,
        account: &Account,
        caller: &Arc<Usage>,
        stop: &CancellationToken,
        time_limit: Option<Instant>,
    ) -> Self {
        let (pool, account, stop) = (pool.clone(), account.clone(), stop.clone());
        Self { pool, account, claim: Some(Claim::new(caller.clone())), stop, time_limit }
    }

    /// Runs `work` on a blocking thread once it has a turn. If time runs out before that, it runs
    /// all the same, to be stopped at its first step and give its own answer for that case.
    pub fn spawn<T: Send + 'static>(
        &self,
        place: Place,
        work: impl FnOnce(&mut Worker) -> T + Send + 'static,
    ) -> JoinHandle<T> {
        // The child token also ends this worker's helpers when it ends.
        let job = Self { stop: self.stop.child_token(), ..self.clone() };
        let (busy, tables) = (job.account.busy(), job.account.charge(WORKER_BYTES));
        spawn_blocking(move || {
            let _tables = tables;
            job.pool.started.fetch_add(1, Relaxed);
            let shift = Shift { job: &job, place: Some(place), busy: Some(busy), turn: None };
            let mut worker = Worker::new(&job.pool, Some(shift), job.time_limit);
            worker.wait_for_turn();
            work(&mut worker)
        })
    }
}

pub fn work_failed(error: JoinError) -> Status {
    tracing::error!(%error, "a search failed");
    Status::internal("the search failed; this is a fault in the server")
}

/// What an RPC's work gets: pass it to the library as its observer.
pub struct Worker<'a> {
    pool: &'a Pool,
    /// `None` in a first try.
    shift: Option<Shift<'a>>,
    time_limit: Option<Instant>,
    /// When the present puzzle's own time runs out. Pauses move it.
    puzzle_limit: Option<Instant>,
    was_cut_short: bool,
    last_tick: Instant,
    paused: Duration,
    watcher: Option<Watcher>,
}

/// What a worker holds on a blocking thread.
struct Shift<'a> {
    job: &'a Job,
    place: Option<Place>,
    busy: Option<Busy>,
    turn: Option<Turn<'a>>,
}

struct Watcher {
    see: Box<dyn FnMut(&Snapshot)>,
    next_glance: Instant,
    has_seen_solution: bool,
}

impl<'a> Worker<'a> {
    fn new(pool: &'a Pool, shift: Option<Shift<'a>>, time_limit: Option<Instant>) -> Self {
        Self {
            pool,
            shift,
            time_limit,
            puzzle_limit: None,
            was_cut_short: false,
            last_tick: Instant::now(),
            paused: Duration::ZERO,
            watcher: None,
        }
    }

    /// Runs `work` on the calling thread. Gives its result if it took only microseconds.
    pub fn first_try<T>(pool: &'a Pool, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let mut worker = Self::new(pool, None, None);
        worker.time_limit = Some(worker.last_tick + FIRST_TRY);
        let result = work(&mut worker);
        (!worker.was_cut_short).then_some(result)
    }

    /// Lends `work` a solver or the like, with its memory from an earlier use.
    pub fn with<Tool: Default + Send + 'static, T>(
        &mut self,
        work: impl FnOnce(&mut Tool, &mut Self) -> T,
    ) -> T {
        let mut tool = self.pool.tools.take::<Tool>();
        let result = work(&mut tool, self);
        self.pool.tools.put_back(tool);
        result
    }

    /// Shows `see` the search now and then, and when it finds its first solution.
    pub fn watch(&mut self, see: impl FnMut(&Snapshot) + 'static) {
        let (see, next_glance) = (Box::new(see), Instant::now());
        self.watcher = Some(Watcher { see, next_glance, has_seen_solution: false });
    }

    /// Stops what follows once it has computed for `limit`.
    pub fn allow(&mut self, limit: Duration) {
        self.puzzle_limit = Instant::now().checked_add(limit);
    }

    /// Takes turns between two pieces of work. Breaks if the call has ended.
    pub fn between_pieces(&mut self) -> ControlFlow<()> {
        self.puzzle_limit = None;
        self.tick(Instant::now());
        continue_if(!self.is_stopped())
    }

    /// Waits without a turn for `ready`, which depends on the caller. Breaks if the call has ended.
    pub fn wait_for_caller(&mut self, ready: impl Future<Output = ()>) -> ControlFlow<()> {
        if let Some(shift) = &mut self.shift {
            let (pool, job) = (self.pool, shift.job);
            shift.end_turn(self.last_tick);
            shift.busy = None;
            self.last_tick = Instant::now();
            Handle::current().block_on(job.stop.run_until_cancelled(async {
                let mut ready = std::pin::pin!(ready);
                if tokio::time::timeout(PLACE_KEPT_FOR, &mut ready).await.is_err() {
                    shift.place = None;
                    ready.await;
                }
                shift.busy = Some(job.account.busy());
                if shift.place.is_none() {
                    shift.place = Some(pool.places.readmit().await);
                }
            }));
            self.wait_for_turn();
        }
        continue_if(!self.is_stopped())
    }

    fn is_stopped(&self) -> bool {
        self.shift.as_ref().is_some_and(|shift| shift.job.stop.is_cancelled())
    }

    fn tick(&mut self, now: Instant) {
        let spent = now.saturating_duration_since(self.last_tick);
        if spent >= TICK
            && let Some(Shift { turn: Some(turn), .. }) = &mut self.shift
        {
            self.last_tick = now;
            if turn.spend(spent) {
                self.wait_for_turn();
            }
        }
    }

    /// Ends with a turn, unless the work has been stopped or is out of time.
    fn wait_for_turn(&mut self) {
        let Some(Shift { job, turn: held, .. }) = &mut self.shift else { return };
        let mut turn = held.take().unwrap_or_else(|| job.pool.turns.queue(job.claim.clone()));
        let left = |limit: Instant| limit.saturating_duration_since(Instant::now());
        let patience = self.time_limit.map_or(Duration::MAX, left);
        let begun = async { tokio::time::timeout(patience, turn.begun()).await };
        let waited = Handle::current().block_on(job.stop.run_until_cancelled(begun));
        *held = matches!(waited, Some(Ok(()))).then_some(turn);

        let now = Instant::now();
        let pause = now - std::mem::replace(&mut self.last_tick, now);
        self.paused += pause;
        self.puzzle_limit = self.puzzle_limit.and_then(|limit| limit.checked_add(pause));
    }
}

impl Shift<'_> {
    fn end_turn(&mut self, last_tick: Instant) {
        if let Some(turn) = self.turn.take() {
            turn.end(last_tick.elapsed());
        }
    }
}

fn continue_if(condition: bool) -> ControlFlow<()> {
    if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

impl Observer for Worker<'_> {
    fn observe(&mut self, snapshot: &Snapshot) -> ControlFlow<()> {
        let now = Instant::now();
        if let Some(watcher) = &mut self.watcher
            && (now >= watcher.next_glance
                || watcher.has_seen_solution != snapshot.solution.is_some())
        {
            (watcher.see)(snapshot);
            watcher.next_glance = now + GLANCE;
            watcher.has_seen_solution = snapshot.solution.is_some();
        }
        self.tick(now);
        let now = now.max(self.last_tick);
        let mut limits = [self.time_limit, self.puzzle_limit].into_iter().flatten();
        let must_stop = limits.any(|limit| now >= limit) || self.is_stopped();
        self.was_cut_short |= must_stop;
        continue_if(!must_stop)
    }

    fn offer_work(&mut self, helper: &dyn Fn() -> Helper) {
        if let Some(Shift { job, .. }) = &self.shift
            && job.claim.is_some()
            && self.pool.turns.has_idle_thread()
            && let Ok(place) = self.pool.helpers.clone().try_acquire_owned()
        {
            let helper = helper();
            Job { claim: None, ..(*job).clone() }.spawn(place, |worker| {
                worker.with(|solver: &mut Solver, worker| helper.run(solver, worker));
            });
        }
    }

    fn paused(&self) -> Duration {
        self.paused
    }

    fn clause_memory(&self) -> usize {
        let total = CLAUSE_MEMORY_PER_THREAD * self.pool.threads;
        CLAUSE_MEMORY.min(total / self.pool.started.load(Relaxed).max(1))
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        if let Some(shift) = &mut self.shift {
            shift.end_turn(self.last_tick);
            shift.job.stop.cancel();
            self.pool.started.fetch_sub(1, Relaxed);
        }
    }
}
