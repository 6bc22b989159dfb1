//! Counts work, and reports to the observer as it mounts up.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use super::board::Board;
use crate::solver::{Allowance, Observer, Snapshot, Stats};

/// A unit of work is roughly a nanosecond's worth.
const WORK_BETWEEN_REPORTS: u64 = 50_000;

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
    next_check: u64,
}

impl<'a> Meter<'a> {
    pub fn new(limits: Limits, observer: &'a mut dyn Observer) -> Self {
        let allowance = limits.time.map(|_| Allowance::new(limits.time, observer));
        let budget = limits.work.unwrap_or(u64::MAX);
        Self { observer, allowance, budget, work: 0, next_check: budget.min(WORK_BETWEEN_REPORTS) }
    }

    #[inline(always)]
    pub fn spend(&mut self, work: usize, board: &Board) -> Flow {
        self.work += work as u64;
        if self.work > self.next_check { self.check(board) } else { Continue(()) }
    }

    /// Many puzzles that are each too quick to be reported must still add up to a report.
    /// `unreported` carries their work from one to the next.
    pub fn carry(&mut self, unreported: &mut u64, board: &Board) -> Flow {
        *unreported += self.work;
        if *unreported < WORK_BETWEEN_REPORTS {
            return Continue(());
        }
        *unreported = 0;
        self.report(board)
    }

    #[cold]
    fn check(&mut self, board: &Board) -> Flow {
        if self.work > self.budget {
            return Break(End::OutOfWork);
        }
        self.next_check = self.budget.min(self.work + WORK_BETWEEN_REPORTS);
        self.report(board)?;
        let is_late = self.allowance.as_ref().is_some_and(|time| time.is_spent(self.observer));
        if is_late { Break(End::TimedOut) } else { Continue(()) }
    }

    fn report(&mut self, board: &Board) -> Flow {
        let partial_grid = &|| board.cells.clone();
        let snapshot = Snapshot { stats: Stats::default(), solution: None, partial_grid };
        self.observer.observe(&snapshot).map_break(|()| End::Stopped)
    }
}
