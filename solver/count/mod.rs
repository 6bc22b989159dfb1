//! Counting solutions. `docs/counting.md` explains the methods.
//!
//! A quick survey settles the puzzles that have few solutions. Of the rest, a 9x9 is summed by
//! [`bands`], and any other shape has its solutions visited by a walk. Either way the work is cut
//! into tasks, in a pool that idle threads can join.

mod bands;
mod member;
mod memory;
mod pool;
mod task;
#[cfg(test)]
mod tests;

use std::{ops::ControlFlow, sync::Arc, time::Duration};

use super::survey::Sighting;
use super::walk::{Pile, candidates_of};
use super::{Allowance, Goal, Observer, Solver, Stats, Verdict, Watch};
use crate::grid::{Grid, Puzzles, Shape};
use bands::{Pace, Plan, Tables};
use member::Crew;
pub use memory::TABLE_MEMORY;
use memory::{LEAN_TABLES, Lease, Store};
use pool::Pool;
use task::{Task, Work};

/// Up to this many solutions, visiting them is cheaper than setting up anything else.
const FEW_SOLUTIONS: usize = 128;
/// Loose pencilmarks can make a long sum of few solutions. So a walk goes first, for a nanosecond
/// for every so many processor cycles that the sum would take.
const CYCLES_PER_WALKED_NANOSECOND: usize = 100;
/// A walk that would be shorter than this is not worth starting.
const SHORTEST_WALK: Duration = Duration::from_micros(100);

/// A number of solutions, which is never too high.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    /// How many there are for certain.
    pub solutions: u128,
    /// Whether there may be more, and why that is not known.
    pub ending: Ending,
    /// The work done since the puzzle before this one. A sum by bands makes no guesses.
    pub stats: Stats,
}

/// Why a count or a listing ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// There are no more solutions.
    Exact,
    /// The limit was reached. Where none is set, it is `u128::MAX`, so that no count overflows.
    Limit,
    /// Out of time, or stopped by the caller.
    TimedOut,
}

/// What a count tells its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    /// The puzzle under way has at least this many solutions. The figure only rises.
    SoFar(u128),
    /// The result for the next puzzle.
    Done(Count),
}

impl Count {
    pub(super) fn new(solutions: u128, is_all: bool, limit: u128, stats: Stats) -> Self {
        let ending = match is_all {
            _ if solutions >= limit => Ending::Limit,
            true => Ending::Exact,
            false => Ending::TimedOut,
        };
        Self { solutions: solutions.min(limit), ending, stats }
    }
}

impl Solver {
    /// Counts the solutions of each puzzle, up to `limit`, and tells `report` in order. Each puzzle
    /// has `time_limit` to itself. Once `observer` has stopped the count, the rest get no time.
    pub fn count(
        &mut self,
        puzzles: Puzzles,
        limit: Option<u128>,
        time_limit: Option<Duration>,
        observer: &mut dyn Observer,
        report: &mut dyn FnMut(Counted),
    ) {
        let (mut call, limit) = (Watch::new(None, observer), limit.unwrap_or(u128::MAX));
        let enough = limit.min(FEW_SOLUTIONS as u128) as usize;
        let sightings = self.survey(puzzles, enough, &mut call, &mut |_, _| ());
        let mut reported = Stats::default();
        for (index, Sighting { solutions, mut is_all }) in sightings.into_iter().enumerate() {
            let mut certain = solutions as u128;
            if !is_all && certain < limit && call.state().is_continue() {
                let puzzle = &puzzles.slice(index..index + 1).grids().next().expect("one puzzle");
                let (watch, store) = (Watch::new(time_limit, &mut call), &memory::SHARED);
                let mut job = Job { solver: self, puzzle, store, limit, certain, watch, report };
                is_all = job.run() == ControlFlow::Break(true);
                certain = job.certain;
                let work = job.watch.stats;
                call.stats = call.stats + work;
            }
            let stats = call.stats - std::mem::replace(&mut reported, call.stats);
            report(Counted::Done(Count::new(certain, is_all, limit, stats)));
        }
    }
}

/// Counts the solutions of one grid on the calling thread, with no limit.
pub fn count(puzzle: &Grid) -> u128 {
    let mut solutions = 0;
    Solver::default().count(puzzle.as_puzzles(), None, None, &mut (), &mut |counted| {
        if let Counted::Done(count) = counted {
            solutions = count.solutions;
        }
    });
    solutions
}

/// The count of one puzzle that the survey did not settle.
struct Job<'a> {
    solver: &'a mut Solver,
    puzzle: &'a Grid,
    store: &'static Store,
    limit: u128,
    /// The best lower bound of any attempt.
    certain: u128,
    watch: Watch<'a>,
    report: &'a mut dyn FnMut(Counted),
}

/// Breaks when the count is over, with whether it is complete.
type Step<T = ()> = ControlFlow<bool, T>;

impl Job<'_> {
    fn run(&mut self) -> Step {
        (self.report)(Counted::SoFar(self.certain));
        if self.certain < 2 {
            let goal = if self.limit == 1 { Goal::FirstSolution } else { Goal::Uniqueness };
            let answers = self.solver.check(self.puzzle, goal, &mut self.watch);
            let found = [answers.solution(0), answers.other_solution(0)].iter().flatten().count();
            self.certain = self.certain.max(found as u128);
            let verdict = answers.verdicts[0];
            if verdict != Verdict::Multiple || self.certain >= self.limit {
                return Step::Break(matches!(verdict, Verdict::Unique | Verdict::NoSolution));
            }
        }
        let root = candidates_of(self.puzzle);
        match self.puzzle.shape() {
            Shape::CLASSIC => self.run_bands(&root),
            _ => self.attempt(&root, Work::Masks(root.clone()), &mut |_| false),
        }
    }

    fn run_bands(&mut self, root: &[u32]) -> Step {
        let level = self.solver.level;
        let plan = Plan::new(level, root);
        let walk = Duration::from_nanos((plan.cost() / CYCLES_PER_WALKED_NANOSECOND) as u64);
        if walk >= SHORTEST_WALK && self.puzzle.candidates().is_some() {
            let allowance = Allowance::new(Some(walk), &self.watch);
            let pile = Work::Walk(Pile::new(root.to_vec()));
            self.attempt(root, pile, &mut |observer| allowance.is_spent(observer))?;
        }
        let lease = self.lease(root, plan.bytes())?;
        let report = &mut || self.watch.report(self.puzzle.cells());
        let tables =
            Tables::new(level, &plan, lease, &mut Pace::new(report)).map_break(|()| false)?;
        drop(plan);
        self.attempt(root, Work::all_terms(tables), &mut |_| false)
    }

    /// While other counts have the memory, counts in pieces that need none, which is slower.
    fn lease(&mut self, root: &[u32], bytes: usize) -> Step<Option<Lease>> {
        if bytes <= LEAN_TABLES {
            return Step::Continue(None);
        }
        let store = self.store;
        let mut lease = store.lend(bytes);
        if lease.is_none() {
            self.attempt(root, Work::Masks(root.to_vec()), &mut |_| {
                lease = lease.take().or_else(|| store.lend(bytes));
                lease.is_some()
            })?;
        }
        Step::Continue(lease)
    }

    /// Counts `work`, which holds all the solutions, unless `give_up` prefers another method.
    fn attempt(
        &mut self,
        root: &[u32],
        work: Work,
        give_up: &mut dyn FnMut(&dyn Observer) -> bool,
    ) -> Step {
        let pool = Pool::new(Task { weight: 1, work });
        let crew = Arc::new(Crew { puzzle: self.puzzle.clone(), root: root.to_vec(), pool });
        let (is_complete, work) =
            crew.lead(self.solver, &mut self.watch, &mut |certain, observer| {
                if certain > self.certain {
                    self.certain = certain;
                    (self.report)(Counted::SoFar(certain.min(self.limit)));
                }
                if certain >= self.limit || give_up(observer) {
                    return ControlFlow::Break(());
                }
                ControlFlow::Continue(())
            });
        self.watch.stats = self.watch.stats + work;
        if is_complete || self.certain >= self.limit || self.watch.state().is_break() {
            return Step::Break(is_complete);
        }
        Step::Continue(())
    }
}
