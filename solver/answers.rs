//! What a search finds.

use std::ops::Range;

use crate::grid::Puzzles;

/// How far to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Stop at the first solution.
    FirstSolution,
    /// Prove the first solution unique, or find a second.
    Uniqueness,
}

impl Goal {
    pub(super) fn solutions_wanted(self) -> usize {
        match self {
            Self::FirstSolution => 1,
            Self::Uniqueness => 2,
        }
    }

    /// The verdict of a search that ran to its end.
    pub(super) fn verdict(self, solutions_found: usize) -> Verdict {
        match (solutions_found, self) {
            (0, _) => Verdict::NoSolution,
            (_, Self::FirstSolution) => Verdict::Solved,
            (1, Self::Uniqueness) => Verdict::Unique,
            (_, Self::Uniqueness) => Verdict::Multiple,
        }
    }
}

/// What a search found or proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// Exactly one solution, proved.
    Unique,
    /// At least two solutions.
    Multiple,
    /// No solution, proved.
    NoSolution,
    /// A solution; uniqueness was not asked for.
    Solved,
    /// Out of time, or stopped by the observer. A first solution may have been found.
    TimedOut,
}

/// Counts of the work done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Choices that were tried without being proved.
    pub guesses: u64,
    /// Dead ends.
    pub backtracks: u64,
}

impl std::ops::Add for Stats {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            guesses: self.guesses + other.guesses,
            backtracks: self.backtracks + other.backtracks,
        }
    }
}

impl std::ops::Sub for Stats {
    type Output = Self;

    /// The work since `earlier`, or none if that is more.
    fn sub(self, earlier: Self) -> Self {
        Self {
            guesses: self.guesses.saturating_sub(earlier.guesses),
            backtracks: self.backtracks.saturating_sub(earlier.backtracks),
        }
    }
}

/// The answers to a batch of puzzles, in its order.
#[derive(Clone, Debug)]
pub struct Answers {
    /// One verdict a puzzle.
    pub verdicts: Vec<Verdict>,
    /// N*N bytes a puzzle; zeros where no solution was found.
    pub solutions: Vec<u8>,
    /// N*N bytes for each [`Verdict::Multiple`].
    pub other_solutions: Vec<u8>,
    /// The work done on the whole batch.
    pub stats: Stats,
    cell_count: usize,
}

impl Answers {
    /// Nothing found yet. While the search runs, `other_solutions` has a place for every puzzle.
    pub(super) fn unanswered(puzzles: Puzzles) -> Self {
        let cell_count = puzzles.shape().cell_count();
        Self {
            verdicts: vec![Verdict::TimedOut; puzzles.count()],
            solutions: vec![0; puzzles.count() * cell_count],
            other_solutions: Vec::new(),
            stats: Stats::default(),
            cell_count,
        }
    }

    /// The first solution of the puzzle at `index`, if one was found.
    pub fn solution(&self, index: usize) -> Option<&[u8]> {
        let cells = self.solutions.get(index.checked_mul(self.cell_count)?..)?;
        cells.get(..self.cell_count).filter(|cells| cells[0] != 0)
    }

    /// The second solution of the puzzle at `index`, if it is [`Verdict::Multiple`].
    pub fn other_solution(&self, index: usize) -> Option<&[u8]> {
        self.verdicts.get(index).filter(|&&verdict| verdict == Verdict::Multiple)?;
        let before = self.verdicts[..index].iter().filter(|&&v| v == Verdict::Multiple).count();
        self.other_solutions.chunks(self.cell_count).nth(before)
    }

    /// The finished answers to the puzzles in `range`, while the search runs.
    pub(super) fn part(&self, range: Range<usize>) -> Self {
        let cells = range.start * self.cell_count..range.end * self.cell_count;
        let part = Self {
            verdicts: self.verdicts[range].to_vec(),
            solutions: self.solutions[cells.clone()].to_vec(),
            other_solutions: self.other_solutions.get(cells).unwrap_or_default().to_vec(),
            ..*self
        };
        part.finish()
    }

    /// Where to write the first (`nth` is 0) or second solution of the puzzle at `index`.
    #[inline]
    pub(super) fn place_for(&mut self, index: usize, nth: usize) -> &mut [u8] {
        if nth == 1 {
            self.other_solutions.resize(self.solutions.len(), 0);
        }
        let packed = if nth == 0 { &mut self.solutions } else { &mut self.other_solutions };
        &mut packed[index * self.cell_count..][..self.cell_count]
    }

    /// Closes the gaps in `other_solutions`.
    pub(super) fn finish(mut self) -> Self {
        let mut packed = 0;
        for (index, _) in self.verdicts.iter().enumerate().filter(|(_, v)| **v == Verdict::Multiple)
        {
            let start = index * self.cell_count;
            self.other_solutions.copy_within(start..start + self.cell_count, packed);
            packed += self.cell_count;
        }
        self.other_solutions.truncate(packed);
        self
    }
}
