//! Rating a puzzle.

use std::ops::ControlFlow::{Break, Continue};

use super::board::{Board, Effect};
use super::families::Ladder;
use super::meter::Meter;
use super::sweep::Sweep;
use super::{End, Limits, Rating, Technique};
use crate::grid::Puzzles;
use crate::solver::{Goal, Observer, Solver, Verdict};

/// How hard a puzzle is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rated {
    /// The rating of the hardest step: 0.0 for a full grid. It is a lower bound unless `end` is
    /// [`End::Solved`].
    pub rating: Rating,
    /// The technique of the hardest step that was taken, if any was. After [`End::Stuck`] it is
    /// [`Technique::Beyond`].
    pub technique: Option<Technique>,
    /// Whether the techniques solved the puzzle, and if not, why.
    pub end: End,
    /// The work done, in the units of [`Limits::work`].
    pub work: u64,
}

impl Rated {
    /// Whether the techniques filled the grid, so that the rating is no mere lower bound.
    pub fn is_solved(&self) -> bool {
        self.end == End::Solved
    }
}

/// Rates puzzles of any shape. Keep one to reuse its memory.
#[derive(Default)]
pub struct Rater {
    board: Option<Box<Board>>,
    ladder: Ladder,
    effects: Vec<Effect>,
    unreported: u64,
}

impl Rater {
    /// Rates the first of `puzzles`, which should have exactly one solution.
    ///
    /// With a ceiling below [`Rating::ASSUMES_UNIQUENESS`] that need not be known: [`End::Solved`]
    /// then proves it. A limit only cuts the steps short, and never changes them.
    ///
    /// # Panics
    /// If `puzzles` is empty.
    pub fn rate(&mut self, puzzles: Puzzles, limits: Limits, observer: &mut dyn Observer) -> Rated {
        self.climb(puzzles, Rating(0), None, limits, observer)
    }

    /// Rates the first of `puzzles` if it has exactly one solution, and otherwise gives its verdict.
    /// For a time limit, wrap the observer in a [`Watch`](crate::solver::Watch).
    ///
    /// # Panics
    /// If `puzzles` is empty.
    pub fn check_and_rate(
        &mut self,
        puzzles: Puzzles,
        solver: &mut Solver,
        observer: &mut dyn Observer,
    ) -> Result<Rated, Verdict> {
        // Most puzzles yield to steps that prove uniqueness by themselves, and need no search.
        let ceiling = Some(Rating(Rating::ASSUMES_UNIQUENESS.0 - 1));
        let proof = self.rate(puzzles, Limits { ceiling, ..Limits::default() }, observer);
        match proof.end {
            End::Solved => return Ok(proof),
            End::Stopped => return Err(Verdict::TimedOut),
            _ => {}
        }
        match solver.solve(puzzles.slice(0..1), Goal::Uniqueness, None, observer).verdicts[0] {
            Verdict::Unique => Ok(self.rate(puzzles, Limits::default(), observer)),
            verdict => Err(verdict),
        }
    }

    /// Whether steps up to the ceiling fill the `goal` cells of the first of `puzzles`, or without
    /// a goal, all its cells. [`End::Solved`] means yes.
    ///
    /// This is quicker than [`rate`](Self::rate), because it takes the steps in any order. Below
    /// [`Rating::ASSUMES_UNIQUENESS`] the two always agree. Above, one step can spoil another's
    /// pattern, so now and then the order makes a difference.
    ///
    /// # Panics
    /// If `puzzles` is empty, or has no such cell.
    pub fn yields(
        &mut self,
        puzzles: Puzzles,
        goal: Option<&[usize]>,
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> End {
        self.climb(puzzles, Rating::MAX, goal, limits, observer).end
    }

    #[cfg(test)]
    pub(super) fn board(&self) -> &Board {
        self.board.as_ref().unwrap()
    }

    /// Steps up to `floor` count as equally easy from the start.
    fn climb(
        &mut self,
        puzzles: Puzzles,
        floor: Rating,
        goal: Option<&[usize]>,
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> Rated {
        let (puzzle, ceiling) = (puzzles.slice(0..1), limits.ceiling.unwrap_or(Rating::MAX));
        self.board.take_if(|board| board.layout.shape != puzzle.shape());
        let board = self.board.get_or_insert_with(|| Board::new(puzzle.shape()));
        if !board.load(puzzle.cells(), puzzle.candidates()) {
            return Rated { rating: floor, technique: None, end: End::Stuck, work: 0 };
        }

        let effects = std::mem::take(&mut self.effects);
        let mut sweep = Sweep::new(Meter::new(limits, self.unreported, observer), None, effects);
        sweep.level = floor.min(ceiling);
        sweep.meter.work = (board.layout.units.len() * board.layout.size) as u64;
        let (ladder, mut technique) = (&mut self.ladder, None);
        ladder.reset();
        let end = loop {
            if goal.map_or(board.open_cells == 0, |goal| {
                goal.iter().all(|&cell| board.cells[cell] != 0)
            }) {
                break End::Solved;
            }
            match ladder.next(board, &mut sweep, ceiling) {
                Continue((rating, used)) if rating > sweep.level => {
                    sweep.level = rating;
                    technique = Some(used);
                }
                Continue(_) => {}
                Break(end) => break end,
            }
            board.apply(&sweep.effects);
            sweep.meter.work += (sweep.effects.len() * board.layout.size) as u64;
        };
        let rating = if end == End::Solved { sweep.level } else { sweep.level.max(ladder.floor) };
        let technique = if end == End::Stuck { Some(Technique::Beyond) } else { technique };
        self.unreported = sweep.meter.unreported();
        self.effects = sweep.effects;
        Rated { rating, technique, end, work: sweep.meter.work }
    }
}
