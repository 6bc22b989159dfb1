//! How a caller watches, pauses and stops a search.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::{Solver, Stats};

/// The default bound on one thread's learned clauses, in bytes.
pub const CLAUSE_MEMORY: usize = 32 << 20;
/// Starting a helper costs about as much as this many dead ends.
pub(super) const BACKTRACKS_BETWEEN_OFFERS: u64 = 256;

/// Watches a search from the thread that runs it. `()` is the observer that never interferes.
pub trait Observer {
    /// Called after every short step: microseconds apart on a 9x9, and about a millisecond at most
    /// on a 25x25. Block here to pause the search, or break to stop it.
    fn observe(&mut self, snapshot: &Snapshot) -> ControlFlow<()>;

    /// Called now and then during a long search. To lend it another thread, call `helper` and
    /// [run](Helper::run) the result there.
    fn offer_work(&mut self, helper: &dyn Fn() -> Helper) {
        let _ = helper;
    }

    /// How long this observer has held up its searches in all. It counts against no time limit.
    fn paused(&self) -> Duration {
        Duration::ZERO
    }

    /// The bytes that this thread's learned clauses may take from now on.
    fn clause_memory(&self) -> usize {
        CLAUSE_MEMORY
    }
}

impl Observer for () {
    fn observe(&mut self, _: &Snapshot) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Lets a search's callback use its observer too.
impl<O: Observer + ?Sized> Observer for &RefCell<&mut O> {
    fn observe(&mut self, snapshot: &Snapshot) -> ControlFlow<()> {
        self.borrow_mut().observe(snapshot)
    }

    fn offer_work(&mut self, helper: &dyn Fn() -> Helper) {
        self.borrow_mut().offer_work(helper);
    }

    fn paused(&self) -> Duration {
        self.borrow().paused()
    }

    fn clause_memory(&self) -> usize {
        self.borrow().clause_memory()
    }
}

/// A share of a long search or count, for another thread.
pub struct Helper(Box<Share>);

type Share = dyn FnOnce(&mut Solver, &mut dyn Observer) + Send;

impl Helper {
    pub(crate) fn new(share: impl FnOnce(&mut Solver, &mut dyn Observer) + Send + 'static) -> Self {
        Self(Box::new(share))
    }

    /// Works until the puzzle is answered or abandoned, or `observer` stops this helper. Whatever
    /// it finds goes to the search that offered the work, which never waits for it.
    pub fn run(self, solver: &mut Solver, observer: &mut dyn Observer) {
        self.0(solver, observer);
    }
}

/// A search at one moment. In a batch, the grids belong to one of the puzzles under way.
pub struct Snapshot<'a> {
    /// The work done so far. For one search or count, that includes its helpers'.
    pub stats: Stats,
    /// The first solution, once it is found.
    pub solution: Option<&'a [u8]>,
    /// Builds the grid as it stands: givens, guesses and what follows from them.
    pub partial_grid: &'a dyn Fn() -> Vec<u8>,
}

/// The time that one puzzle has left.
pub(crate) struct Allowance {
    start: Instant,
    paused_at_start: Duration,
    limit: Option<Duration>,
}

impl Allowance {
    pub fn new(limit: Option<Duration>, observer: &dyn Observer) -> Self {
        Self { start: Instant::now(), paused_at_start: observer.paused(), limit }
    }

    pub fn is_spent(&self, observer: &dyn Observer) -> bool {
        let paused = observer.paused().saturating_sub(self.paused_at_start);
        self.limit.is_some_and(|limit| self.start.elapsed().saturating_sub(paused) >= limit)
    }
}
