//! The search: plain Rust that knows nothing of tokio or protobuf.
//!
//! [`Solver::solve`] is the main entrance. Each puzzle goes first to an engine that runs one search
//! in each SIMD lane, and if it resists, to an engine that learns from its dead ends.
//! `docs/engines.md` explains both.

mod answers;
mod batch;
pub(crate) mod bits;
mod company;
mod count;
pub(crate) mod lanes;
mod learning;
mod list;
mod observer;
mod possible;
mod survey;
#[cfg(test)]
pub(crate) mod test_observers;
#[cfg(test)]
mod tests;
mod twins;
mod walk;
mod watch;

use std::{ops::ControlFlow, sync::LazyLock, time::Duration};

use fearless_simd::Level;

use crate::grid::{Grid, Puzzles, Shape};
pub use answers::{Answers, Goal, Stats, Verdict};
use batch::Batch;
pub(crate) use company::Company;
pub use count::{Count, Counted, Ending, TABLE_MEMORY, count};
use lanes::{Feed, Lanes};
pub use learning::{Assumption, Outcome, Series};
pub(crate) use observer::Allowance;
pub use observer::{CLAUSE_MEMORY, Helper, Observer, Snapshot};
pub use possible::PossibleValues;
pub(crate) use walk::candidates_of;
pub use watch::Watch;

/// While this environment variable is set, solvers go no further than AVX2.
pub const NO_AVX512: &str = "SUDOKU_NO_AVX512";

pub(crate) static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = best.as_avx2().filter(|_| std::env::var_os(NO_AVX512).is_some()) {
        return Level::Avx2(avx2);
    }
    best
});

/// Solves puzzles of any shape. Keep one to reuse its memory.
pub struct Solver {
    level: Level,
    lanes: Option<Box<Lanes>>,
    learner: Option<Box<learning::Search>>,
}

impl Default for Solver {
    fn default() -> Self {
        Self { level: *LEVEL, lanes: None, learner: None }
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
        let mut batch = Batch::new(puzzles, goal, time_limit, observer);
        let shape = puzzles.shape();
        let mut flow = ControlFlow::Continue(());
        if batch::suits_lanes(puzzles) {
            (flow, batch.answers.stats) =
                self.run_lanes(shape, batch::guess_limit(shape, time_limit), &mut batch);
        }
        while flow.is_continue()
            && let Some((index, masks)) = batch.next_unanswered()
        {
            settled(&batch.answers, index);
            // A search that may be long holds no memory that it does not use.
            self.lanes.take_if(|_| shape.size() > batch::RACED_SIZE);
            let (learner, lanes) =
                (self.learner.get_or_insert_default(), self.lanes.as_deref_mut());
            flow = learning::solve(learner, self.level, lanes, &mut batch, (index, masks));
        }
        batch.answers
    }

    /// Runs the searches of `feed` in the lanes, each for up to `guess_limit` guesses. Says whether
    /// the feed stopped the run, and gives the work done.
    pub(crate) fn run_lanes(
        &mut self,
        shape: Shape,
        guess_limit: u64,
        feed: &mut dyn Feed,
    ) -> (ControlFlow<()>, Stats) {
        Lanes::kept_in(&mut self.lanes, self.level, shape).run(guess_limit, feed)
    }
}

/// How many puzzles to give [`Solver::solve`] at once: enough to keep the SIMD lanes full, and few
/// enough that ordinary ones take about a millisecond.
pub fn best_batch_size(puzzles: Puzzles) -> usize {
    match puzzles.shape().size() {
        ..=9 if puzzles.candidates().is_none() => 1024,
        ..13 => 128,
        13..=16 => 64,
        _ => 8,
    }
}

/// Solves one grid on the calling thread, with no time limit, and proves whether it is unique.
pub fn solve(puzzle: &Grid) -> Answers {
    Solver::default().solve(puzzle.as_puzzles(), Goal::Uniqueness, None, &mut ())
}
