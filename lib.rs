//! Solves Sudoku grids from 4x4 to 25x25 and proves whether a solution is unique.
//!
//! - [`grid`]: grids, box shapes and text notations.
//! - [`solver`]: the search, on the calling thread.
//! - [`logic`]: the techniques of people, for ratings and hints.
//! - [`setter`]: generating, minimizing and repairing puzzles, and canonical forms.
//! - `proto`: the gRPC messages and the generated client.
//! - `server`: the service, to embed or to serve.
//!
//! The last two come with the default feature `service`. Without it, neither tokio nor tonic is built.
//!
//! ```
//! use sudoku_service::grid::text;
//! use sudoku_service::solver::{Goal, Solver, Verdict};
//!
//! let (puzzle, _) = text::read_one(".321..3..4..21..", &text::Options::default()).unwrap();
//! let answers = Solver::default().solve(puzzle.as_puzzles(), Goal::Uniqueness, None, &mut ());
//! assert_eq!(answers.verdicts, [Verdict::Unique]);
//! assert_eq!(answers.solutions[..4], [4, 3, 2, 1]);
//! ```

#![warn(missing_docs)]
#![deny(unsafe_code)]

pub mod grid;
pub mod logic;
#[cfg(feature = "service")]
pub mod proto;
#[cfg(feature = "service")]
pub mod server;
pub mod setter;
pub mod solver;

// The test support is shared with the integration tests, which know this crate by name.
#[cfg(test)]
extern crate self as sudoku_service;
#[cfg(test)]
#[path = "tests/support/puzzles.rs"]
mod test_puzzles;
