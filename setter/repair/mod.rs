//! Turning any grid into a puzzle with exactly one solution, by few changes.

mod add;
mod remove;

use std::ops::ControlFlow::{self, Continue};
use std::time::Duration;

use super::{Setter, SetterError, grid};
use crate::grid::{Grid, Puzzles, Shape};
use crate::solver::{Answers, Goal, Observer, Verdict, Watch};

/// What is wrong with a puzzle, and its cure. Cells are indexes into [`Grid::cells`], rising.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repaired {
    /// The verdict on the puzzle as it was.
    pub verdict: Verdict,
    /// With no solution: the givens that repeat or, if none does, some that have no solution even
    /// on their own. Up to 16x16, each of those is needed for that.
    pub clash: Vec<usize>,
    /// With no solution: each given whose removal alone leaves a solution.
    pub suspects: Vec<usize>,
    /// A puzzle with exactly one solution, and that solution, unless time ran out first.
    pub cure: Option<(Grid, Vec<u8>)>,
    /// Whether time ran out, so that suspects may be missing, or fewer changes would do.
    pub timed_out: bool,
}

/// The cells that have a given in `after` which `before` lacks. Swap them for those removed.
pub fn added_cells(before: &Grid, after: &Grid) -> Vec<usize> {
    let pairs = before.cells().iter().zip(after.cells()).enumerate();
    pairs.filter(|(_, (old, new))| **new != 0 && old != new).map(|(cell, _)| cell).collect()
}

impl Setter {
    /// Adds clues to a puzzle with several solutions: one, if one will do. From a puzzle with none,
    /// it removes or retypes one if it finds that this will do, and otherwise first removes a few.
    ///
    /// The puzzle is mended towards `stated` if that is one of its solutions or, with none, a valid
    /// full grid that agrees with three quarters of the givens. Any other `stated` is ignored.
    pub fn repair(
        &mut self,
        puzzle: &Grid,
        stated: Option<&[u8]>,
        time_limit: Option<Duration>,
        observer: &mut dyn Observer,
    ) -> Result<Repaired, SetterError> {
        let (shape, givens) = (puzzle.shape(), super::givens_of(puzzle)?);
        let is_valid = |cells: &&[u8]| {
            let stated = Grid::new(shape, cells.to_vec());
            !cells.contains(&0) && stated.is_ok_and(|grid| grid.conflicts().is_empty())
        };
        let (stated, watch) = (stated.filter(is_valid), Watch::new(time_limit, observer));
        let mut mender = Mender { setter: self, shape, stated, watch };
        let answers = mender.solve(givens, Goal::Uniqueness).continue_value();
        let verdict = answers.ok_or(SetterError::Stopped)?.verdicts[0];
        let (clash, suspects) = Default::default();
        let mut repaired = Repaired { verdict, clash, suspects, cure: None, timed_out: false };
        repaired.timed_out = mender.mend(puzzle, &mut repaired).is_break();
        Ok(repaired)
    }
}

/// A puzzle, and its only solution.
type Cure = (Grid, Vec<u8>);

/// One repair under way.
struct Mender<'a> {
    setter: &'a mut Setter,
    shape: Shape,
    stated: Option<&'a [u8]>,
    watch: Watch<'a>,
}

/// If no one change cures a small puzzle, this many suspects are tried for the cure with the fewest.
const SUSPECTS_TRIED: usize = 24;
/// A stated solution that makes typos of more givens than one in this many is another puzzle's.
const GIVENS_PER_TYPO: usize = 4;

impl Mender<'_> {
    fn mend(&mut self, puzzle: &Grid, repaired: &mut Repaired) -> ControlFlow<()> {
        let givens = puzzle.cells();
        let agrees = |stated: &[u8], cell: usize| [0, stated[cell]].contains(&givens[cell]);
        let mut starts = vec![givens.to_vec()];
        if repaired.verdict == Verdict::NoSolution {
            repaired.clash = self.clash(givens)?;
            repaired.suspects = self.suspects(givens, &repaired.clash)?;
            let tried = if self.is_small() { SUSPECTS_TRIED } else { 1 };
            let differing = |stated| (0..givens.len()).filter(|&c| !agrees(stated, c)).count();
            let most = given_cells(givens).len().div_ceil(GIVENS_PER_TYPO);
            self.stated.take_if(|stated| differing(stated) > most);
            if self.stated.is_none() {
                repaired.cure = self.undo_typo(givens, &repaired.suspects)?;
                if repaired.cure.is_some() {
                    return Continue(());
                }
            }
            starts = match self.stated {
                Some(stated) => {
                    vec![without(givens, (0..givens.len()).filter(|&c| !agrees(stated, c)))]
                }
                None if repaired.suspects.is_empty() => vec![self.solvable_part(givens)?],
                None => {
                    repaired.suspects.iter().take(tried).map(|&c| without(givens, [c])).collect()
                }
            };
        } else {
            self.stated.take_if(|stated| !(0..givens.len()).all(|cell| agrees(stated, cell)));
        }

        // A given that gets another value counts as one change, since a typo is the likely cause.
        let changes =
            |cells: &[u8]| cells.iter().zip(givens).filter(|(new, old)| new != old).count();
        for start in starts {
            let emptied =
                Vec::from_iter((0..givens.len()).filter(|&cell| start[cell] != givens[cell]));
            let shape = self.shape;
            self.make_unique(&start, &emptied, &mut |cells, solution| {
                if repaired
                    .cure
                    .as_ref()
                    .is_none_or(|(best, _)| changes(cells) < changes(best.cells()))
                {
                    repaired.cure = Some((grid(shape, cells.to_vec()), solution.to_vec()));
                }
            })?;
        }
        Continue(())
    }

    /// Whether searches are so quick that thousands of them do not show.
    fn is_small(&self) -> bool {
        self.shape.size() <= Shape::CLASSIC.size()
    }

    /// Answers any number of puzzles, packed end to end.
    fn solve(&mut self, cells: &[u8], goal: Goal) -> ControlFlow<(), Answers> {
        self.watch.report(&cells[..self.shape.cell_count().min(cells.len())])?;
        let puzzles = Puzzles::new(self.shape, cells).expect("trials keep to the puzzle's shape");
        let answers = self.setter.solver.solve(puzzles, goal, None, &mut self.watch);
        self.watch.state().map_continue(|()| answers)
    }
}

fn without(givens: &[u8], cells: impl IntoIterator<Item = usize>) -> Vec<u8> {
    let mut rest = givens.to_vec();
    cells.into_iter().for_each(|cell| rest[cell] = 0);
    rest
}

fn with_clue(givens: &[u8], cell: usize, value: u8) -> Vec<u8> {
    let mut changed = givens.to_vec();
    changed[cell] = value;
    changed
}

fn given_cells(givens: &[u8]) -> Vec<usize> {
    (0..givens.len()).filter(|&cell| givens[cell] != 0).collect()
}
