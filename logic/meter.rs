//! Counts work, and reports to the observer as it mounts up.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use super::board::Board;
use crate::solver::{Allowance, Observer, Snapshot, Stats};

/// A unit of work is roughly a nanosecond's worth.
const WORK_BETWEEN_REPORTS: u64 = 20_000;

/// When to give up on a puzzle. The default is never.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// Stop before the first step that rates above this.
    pub ceiling: Option<super::Rating>,
    /// Stop after this much work. A unit is roughly a nanosecond's worth, but a puzzle takes the
    /// same number on every machine, whatever came before it.
    pub work: Option<u64>,
    /// Stop after this long, not counting the observer's pauses.
    pub time: Option<Duration>,
}

/// Why the steps came to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    /// The grid is full.
    Solved,
    /// No technique applies.
    Stuck,
    /// The next step would rate above [`Limits::ceiling`].
    Ceiling,
    /// [`Limits::work`] is spent.
    OutOfWork,
    /// [`Limits::time`] is spent.
    TimedOut,
    /// The observer said to stop.
    Stopped,
}

pub type Flow<T = ()> = ControlFlow<End, T>;

pub struct Meter<'a> {
    observer: &'a mut dyn Observer,
    allowance: Option<Allowance>,
    budget: u64,
    pub work: u64,
    next_report: u64,
    /// The sooner of the next report and the end of the budget.
    next_check: u64,
}

impl<'a> Meter<'a> {
    /// Puzzles that are each too quick to be reported must add up to a report, so this one counts
    /// on from the work that the last left `unreported`.
    pub fn new(limits: Limits, unreported: u64, observer: &'a mut dyn Observer) -> Self {
        let allowance = limits.time.map(|_| Allowance::new(limits.time, observer));
        let budget = limits.work.unwrap_or(u64::MAX);
        let next_report = WORK_BETWEEN_REPORTS.saturating_sub(unreported);
        Self {
            observer,
            allowance,
            budget,
            work: 0,
            next_report,
            next_check: budget.min(next_report),
        }
    }

    pub fn unreported(&self) -> u64 {
        (self.work + WORK_BETWEEN_REPORTS).saturating_sub(self.next_report)
    }

    #[inline(always)]
    pub fn spend(&mut self, work: usize, board: &Board) -> Flow {
        self.work += work as u64;
        if self.work > self.next_check { self.check(board) } else { Continue(()) }
    }

    #[cold]
    fn check(&mut self, board: &Board) -> Flow {
        self.next_report = self.work + WORK_BETWEEN_REPORTS;
        self.next_check = self.budget.min(self.next_report);
        let partial_grid = &|| board.cells.clone();
        let snapshot = Snapshot { stats: Stats::default(), solution: None, partial_grid };
        self.observer.observe(&snapshot).map_break(|()| End::Stopped)?;
        let is_late = self.allowance.as_ref().is_some_and(|time| time.is_spent(self.observer));
        match (self.work > self.budget, is_late) {
            (true, _) => Break(End::OutOfWork),
            (_, true) => Break(End::TimedOut),
            _ => Continue(()),
        }
    }
}
