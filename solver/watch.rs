//! One time limit and one observer, over the many searches that make up a job.

use std::{ops::ControlFlow, time::Duration};

use super::{Allowance, Helper, Observer, Snapshot, Stats};

/// The observer of a job's searches. Once it has stopped one, it stops all that follow.
pub struct Watch<'a> {
    observer: &'a mut dyn Observer,
    time_limit: Option<Duration>,
    allowance: Allowance,
    is_stopped: bool,
    is_dismissed: Option<&'a dyn Fn() -> bool>,
    /// The work of the searches that have ended.
    pub stats: Stats,
    /// A search gives up after this many dead ends, and the job goes on.
    pub budget: u64,
}

impl<'a> Watch<'a> {
    /// Starts the time limit.
    pub fn new(time_limit: Option<Duration>, observer: &'a mut dyn Observer) -> Self {
        let (allowance, stats) = (Allowance::new(time_limit, observer), Stats::default());
        let (is_stopped, is_dismissed) = (false, None);
        Self { observer, time_limit, allowance, is_stopped, is_dismissed, stats, budget: u64::MAX }
    }

    /// For work that another thread can make needless.
    pub(super) fn until(
        is_dismissed: &'a dyn Fn() -> bool,
        observer: &'a mut dyn Observer,
    ) -> Self {
        Self { is_dismissed: Some(is_dismissed), ..Self::new(None, observer) }
    }

    /// Starts the time limit afresh.
    pub fn renew(&mut self) {
        self.allowance = Allowance::new(self.time_limit, self.observer);
    }

    /// Reports from between two searches, with the grid being worked on.
    pub fn report(&mut self, cells: &[u8]) -> ControlFlow<()> {
        let stats = Stats::default();
        self.observe(&Snapshot { stats, solution: None, partial_grid: &|| cells.to_vec() })
    }

    /// Breaks if the job has been stopped, or has run out of time.
    pub fn state(&self) -> ControlFlow<()> {
        if self.is_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Observer for Watch<'_> {
    fn observe(&mut self, snapshot: &Snapshot) -> ControlFlow<()> {
        // The solutions of trial puzzles mean nothing to the caller.
        let whole = Snapshot { stats: self.stats + snapshot.stats, solution: None, ..*snapshot };
        self.is_stopped = self.is_stopped
            || self.is_dismissed.is_some_and(|is_dismissed| is_dismissed())
            || self.observer.observe(&whole).is_break()
            || self.allowance.is_spent(self.observer);
        if snapshot.stats.backtracks > self.budget { ControlFlow::Break(()) } else { self.state() }
    }

    fn offer_work(&mut self, helper: &dyn Fn() -> Helper) {
        // Helpers would spend a budget too, and so make the outcome depend on the load.
        if self.budget == u64::MAX {
            self.observer.offer_work(helper);
        }
    }

    fn paused(&self) -> Duration {
        self.observer.paused()
    }

    fn clause_memory(&self) -> usize {
        self.observer.clause_memory()
    }
}
