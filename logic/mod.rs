//! Solving as people do: ratings on Sudoku Explainer's scale, and hints.
//!
//! `docs/rating.md` gives the scale. Each technique is written once, in `families/`, and offers
//! its steps to a sweep, which keeps those that a rating or a hint needs.
//!
//! ```
//! use sudoku_service::grid::text;
//! use sudoku_service::logic::{Difficulty, Limits, Rater, Technique};
//!
//! let line = "2..69.7.........9..............2...3.4..81......9...7812....4.6.56...2....37....9";
//! let (puzzle, _) = text::read_one(line, &text::Options::default()).unwrap();
//! let rated = Rater::default().rate(puzzle.as_puzzles(), Limits::default(), &mut ());
//! assert_eq!(rated.rating.to_string(), "1.7");
//! assert_eq!(rated.rating.difficulty(), Difficulty::Medium);
//! assert_eq!(rated.technique, Some(Technique::DirectPointing));
//! ```

mod bits;
mod board;
mod families;
mod graph;
mod hint;
mod layout;
mod meter;
mod rater;
mod scale;
mod step;
mod sweep;
#[cfg(test)]
mod tests;

pub use hint::{Hint, Mistake, Question, QuestionError, hint};
pub use layout::Unit;
pub use meter::{End, Limits};
pub use rater::{Rated, Rater};
pub use scale::{Difficulty, Rating, ScaleError, Technique};
pub use step::{Candidate, Link, Statement, Step};
