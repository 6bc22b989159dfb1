//! Making and mending puzzles: a [`Setter`] generates, minimizes, repairs and canonicalizes.
//!
//! `docs/making.md` explains the methods.
//!
//! ```
//! use sudoku_service::grid::Shape;
//! use sudoku_service::logic::Difficulty;
//! use sudoku_service::setter::{Recipe, Setter, Symmetry};
//!
//! let daily = Recipe {
//!     shape: Shape::CLASSIC,
//!     symmetry: Symmetry::Rotate180,
//!     ratings: Some(Difficulty::Medium.ratings()),
//!     seed: "2027-01-04".into(),
//! };
//! let mut made = Vec::new();
//! Setter::default().generate(&daily, 0..1, None, &mut (), &mut made).unwrap();
//! assert_eq!(made[0].rated.unwrap().rating.difficulty(), Difficulty::Medium);
//! ```

mod canonical;
mod draft;
mod full;
mod generate;
mod minimize;
mod random;
mod repair;
mod symmetry;
#[cfg(test)]
mod tests;
mod thin;
mod witness;

use std::ops::RangeInclusive;

use crate::grid::{Grid, Shape};
use crate::logic::{Difficulty, Rater, Rating};
use crate::solver::{Solver, Verdict};
pub use canonical::{Canonical, Copies};
pub use generate::{Generated, Recipe};
pub use minimize::Minimized;
pub use repair::{Repaired, added_cells};
pub use symmetry::Symmetry;

/// Makes and mends puzzles of any shape. Keep one to reuse its memory.
#[derive(Default)]
pub struct Setter {
    solver: Solver,
    rater: Rater,
    least: canonical::Least,
}

/// Why a [`Setter`] has no puzzle to give.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum SetterError {
    #[error("this works on givens alone, and the puzzle has pencilmarks")]
    Pencilmarks,
    #[error("the puzzle does not have exactly one solution")]
    NotUnique(Verdict),
    #[error("the clues do not have the symmetry {}, so it cannot be kept", .0.name())]
    Asymmetric(Symmetry),
    #[error("the scale has no rating from {} to {}", .0.start(), .0.end())]
    OffScale(RangeInclusive<Rating>),
    #[error(
        "found no {0}x{0} puzzle {1} in {attempts} attempts: there are none, or very few; \
         ask for another difficulty or size",
        shape.size(), described(ratings)
    )]
    OutOfReach { shape: Shape, ratings: RangeInclusive<Rating>, attempts: usize },
    #[error("ran out of time, or was stopped")]
    Stopped,
}

fn described(ratings: &RangeInclusive<Rating>) -> String {
    match Difficulty::ALL.into_iter().find(|difficulty| difficulty.ratings() == *ratings) {
        Some(difficulty) => format!("that is {difficulty}"),
        None => format!("rated from {} to {}", ratings.start(), ratings.end()),
    }
}

fn givens_of(puzzle: &Grid) -> Result<&[u8], SetterError> {
    puzzle.candidates().map_or(Ok(puzzle.cells()), |_| Err(SetterError::Pencilmarks))
}

fn grid(shape: Shape, cells: Vec<u8>) -> Grid {
    Grid::new(shape, cells).expect("the setter keeps to the shape and its values")
}
