//! The search: plain Rust that knows nothing of tokio or protobuf.
//!
//! [`Solver::solve`] is the one entrance. 9x9 puzzles go to an engine that runs one search in
//! each SIMD lane. Every other shape, and the rare 9x9 that resists, goes to an engine that
//! learns from its dead ends. `docs/engines.md` explains both.

mod answers;
pub(crate) mod bits;
mod lanes;
mod learning;
mod observer;
#[cfg(test)]
mod tests;
mod watch;

use std::{ops::ControlFlow, time::Duration};

use fearless_simd::Level;

use crate::grid::{Grid, Puzzles, Shape};
pub use answers::{Answers, Goal, Stats, Verdict};
pub use learning::{Assumption, Outcome, Series};
pub(crate) use observer::Allowance;
pub use observer::{CLAUSE_MEMORY, Helper, Observer, Snapshot};
pub use watch::Watch;

/// Solves puzzles of any shape. Keep one to reuse its memory.
pub struct Solver {
    level: Level,
    lanes: Option<Box<lanes::Lanes>>,
    learner: Option<Box<learning::Search>>,
}

/// A batch being solved: what the engines read, and where they write.
struct Batch<'a> {
    puzzles: Puzzles<'a>,
    goal: Goal,
    time_limit: Option<Duration>,
    observer: &'a mut dyn Observer,
    answers: Answers,
}

impl Default for Solver {
    fn default() -> Self {
        Self { level: Level::new(), lanes: None, learner: None }
    }
}

impl Solver {
    /// Answers each puzzle. One that takes longer than `time_limit` is [`Verdict::TimedOut`], and
    /// so are all that remain when `observer` stops the search.
    pub fn solve(
        &mut self,
        puzzles: Puzzles,
        goal: Goal,
        time_limit: Option<Duration>,
        observer: &mut dyn Observer,
    ) -> Answers {
        self.run(puzzles, goal, time_limit, observer, &mut |_, _| ()).finish()
    }

    /// As [`solve`](Self::solve), but a slow puzzle does not hold back the answers before it.
    /// `deliver` gets consecutive parts that together answer every puzzle, in order.
    pub fn solve_in_parts(
        &mut self,
        puzzles: Puzzles,
        goal: Goal,
        time_limit: Option<Duration>,
        observer: &mut dyn Observer,
        deliver: &mut dyn FnMut(Answers),
    ) {
        let mut delivered = 0;
        let answers = self.run(puzzles, goal, time_limit, observer, &mut |answers, settled| {
            if settled > delivered {
                deliver(answers.part(delivered..settled));
                delivered = settled;
            }
        });
        deliver(match delivered {
            0 => answers.finish(),
            _ => answers.part(delivered..puzzles.count()),
        });
    }

    /// Starts a series of searches on `puzzle`, each of which gains from those before it.
    pub fn series(&mut self, puzzle: &Grid) -> Series<'_> {
        Series::new(self.learner.get_or_insert_default(), self.level, puzzle.as_puzzles())
    }

    /// Before each search that may be long, `settled` learns how many answers are final.
    fn run(
        &mut self,
        puzzles: Puzzles,
        goal: Goal,
        time_limit: Option<Duration>,
        observer: &mut dyn Observer,
        settled: &mut dyn FnMut(&Answers, usize),
    ) -> Answers {
        let answers = Answers::unanswered(puzzles);
        let mut batch = Batch { puzzles, goal, time_limit, observer, answers };
        let _ = self.run_engines(&mut batch, settled);
        batch.answers
    }

    fn run_engines(
        &mut self,
        batch: &mut Batch,
        settled: &mut dyn FnMut(&Answers, usize),
    ) -> ControlFlow<()> {
        if batch.puzzles.shape() == Shape::CLASSIC {
            self.lanes.get_or_insert_default().solve(self.level, batch)?;
        }
        for index in 0..batch.puzzles.count() {
            if batch.answers.verdicts[index] == Verdict::TimedOut {
                settled(&batch.answers, index);
                learning::solve(self.learner.get_or_insert_default(), self.level, batch, index)?;
            }
        }
        ControlFlow::Continue(())
    }
}

/// How many puzzles to give [`Solver::solve`] at once: enough to keep the SIMD lanes full, and few
/// enough to take about a millisecond.
pub fn best_batch_size(puzzles: Puzzles) -> usize {
    match puzzles.shape().size() {
        _ if puzzles.shape() == Shape::CLASSIC && puzzles.candidates().is_none() => 512,
        ..=9 => 64,
        _ => 1,
    }
}

/// Solves one grid on the calling thread, with no time limit, and proves whether it is unique.
pub fn solve(puzzle: &Grid) -> Answers {
    Solver::default().solve(puzzle.as_puzzles(), Goal::Uniqueness, None, &mut ())
}
