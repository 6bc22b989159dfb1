//! Hints: a player's mistakes, or else the steps to take next.

use std::ops::ControlFlow::{Break, Continue};

use super::board::{Board, Effect};
use super::families::Ladder;
use super::meter::{Flow, Meter};
use super::step::{Draft, Grounds, Why};
use super::sweep::Sweep;
use super::{End, Limits, Rating, Step, Technique};
use crate::grid::{Grid, text::Symbols};
use crate::solver::Observer;

const WORK_PER_STEP: usize = 2_000;

/// What a player asks.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// A puzzle with exactly one solution.
    pub puzzle: &'a Grid,
    /// The cells of that solution.
    pub solution: &'a [u8],
    /// The player's grid, with or without the givens, and their pencilmarks if they keep any. A
    /// cell with no marks at all counts as one that they have not marked yet.
    pub entries: Option<&'a Grid>,
    /// Whether to go on to the full grid, and not just to the next value.
    pub all_steps: bool,
    /// The symbols for the sentences.
    pub symbols: &'a Symbols,
}

/// A cell where the player has gone wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// From 0, row by row.
    pub cell: usize,
    /// The wrong entry. Without one, the cell's pencilmarks have lost the right value.
    pub entry: Option<u8>,
    /// The mistake in English. It does not give the right value away.
    pub text: String,
}

/// The answer to a [`Question`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// If there are any, there are no steps.
    pub mistakes: Vec<Mistake>,
    /// They end by placing a value, and remove only what their placements need.
    pub steps: Vec<Step>,
    /// [`End::Solved`] if the steps go as far as was asked, or else the limit that cut them short.
    pub end: End,
}

/// Why a [`Question`] makes no sense.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum QuestionError {
    #[error("the entries are a {entries}x{entries} grid, but the puzzle is {puzzle}x{puzzle}")]
    Entries { entries: usize, puzzle: usize },
    #[error("the solution does not solve the puzzle")]
    Solution,
    #[error("{symbols} symbols cannot write a {puzzle}x{puzzle} puzzle")]
    Symbols { symbols: usize, puzzle: usize },
}

/// Finds the player's mistakes or, if there are none, the easiest steps. Where no technique
/// applies, or none up to the ceiling, a step of [`Technique::Reveal`] gives a cell away.
pub fn hint(
    question: Question,
    limits: Limits,
    observer: &mut dyn Observer,
) -> Result<Hint, QuestionError> {
    let mut board = Board::new(question.puzzle.shape());
    question.check(&mut board)?;
    board.load(question.puzzle.cells(), question.puzzle.candidates());

    let mistakes = question.enter(&mut board);
    let (mut drafts, mut end) = (Vec::new(), End::Solved);
    if mistakes.is_empty() {
        end = question.walk(&mut board, limits, observer, &mut drafts).break_value().unwrap_or(end);
    }
    keep_needed(&mut drafts, board.cells.len());
    let why = Why::new(&board, question.symbols);
    Ok(Hint { mistakes, steps: drafts.into_iter().map(|draft| why.conclude(draft)).collect(), end })
}

/// Works back from the last placement, and keeps only the removals that a kept step rests on.
fn keep_needed(drafts: &mut Vec<Draft>, cell_count: usize) {
    let mut must_be_absent = vec![0; cell_count];
    for draft in drafts.iter_mut().rev() {
        draft.effects.retain_mut(|effect| match effect {
            Effect::Place(..) => true,
            Effect::Remove(cell, values) => {
                *values &= must_be_absent[*cell];
                *values != 0
            }
        });
        if !draft.effects.is_empty() {
            draft.grounds.absent.iter().for_each(|&(cell, values)| must_be_absent[cell] |= values);
        }
    }
    drafts.retain(|draft| !draft.effects.is_empty());
}

impl Question<'_> {
    fn check(self, board: &mut Board) -> Result<(), QuestionError> {
        let (puzzle, cells) = (self.puzzle.shape().size(), self.puzzle.cells());
        if let Some(entries) =
            self.entries.map(|grid| grid.shape().size()).filter(|&size| size != puzzle)
        {
            return Err(QuestionError::Entries { entries, puzzle });
        }
        if let Symbols::Characters(all) = self.symbols
            && all.len() < puzzle
        {
            return Err(QuestionError::Symbols { symbols: all.len(), puzzle });
        }
        let fits = |(&given, &value): (&u8, &u8)| {
            (1..=puzzle as u8).contains(&value) && (given == 0 || given == value)
        };
        let is_solution = self.solution.len() == cells.len()
            && cells.iter().zip(self.solution).all(fits)
            && board.load(self.solution, self.puzzle.candidates());
        if is_solution { Ok(()) } else { Err(QuestionError::Solution) }
    }

    /// Copies the player's work to `board`, and returns what is wrong in it.
    fn enter(self, board: &mut Board) -> Vec<Mistake> {
        let Some(entries) = self.entries else { return Vec::new() };
        let (mut mistakes, mut cells) = (Vec::new(), entries.cells().to_vec());
        for (cell, value) in board.layout.written_as_marks(entries.cells(), entries.candidates()) {
            cells[cell] = value as u8 + 1;
        }
        for (cell, (&entry, &right)) in cells.iter().zip(self.solution).enumerate() {
            let marks = entries.candidates().map_or(0, |all| all[cell]);
            let value = usize::from(right) - 1;
            let name = || Why::new(board, self.symbols).cell(cell);
            if entry == right {
                board.apply(&[Effect::Place(cell, value)]);
            } else if entry != 0 {
                let text = format!("{} is not {}.", name(), self.symbols.show(entry));
                mistakes.push(Mistake { cell, entry: Some(entry), text });
            } else if marks >> value & 1 == 1 {
                board.apply(&[Effect::Remove(cell, !marks)]);
            } else if marks != 0 {
                let text = format!("The pencilmarks of {} lack its right value.", name());
                mistakes.push(Mistake { cell, entry: None, text });
            }
        }
        mistakes
    }

    /// Takes the easiest step again and again, as far as was asked.
    fn walk(
        self,
        board: &mut Board,
        limits: Limits,
        observer: &mut dyn Observer,
        drafts: &mut Vec<Draft>,
    ) -> Flow {
        let mut sweep = Sweep::new(Meter::new(limits, 0, observer), Some(self.symbols), Vec::new());
        let (mut ladder, ceiling) = (Ladder::default(), limits.ceiling.unwrap_or(Rating::MAX));
        // What would be left without the steps that only remove.
        let mut plain = board.clone();
        while board.open_cells > 0 {
            let mut draft = match ladder.next(board, &mut sweep, ceiling) {
                Continue(_) => sweep.draft.take().expect("a sweep with symbols explains its step"),
                Break(End::Stuck | End::Ceiling) => self.reveal(board, ladder.floor),
                Break(end) => return Break(end),
            };
            // Only a puzzle with several solutions can lead away from the one given.
            if !draft.effects.iter().all(|&effect| self.is_right(effect)) {
                draft = self.reveal(board, Rating::BEYOND);
            }
            plain.refresh();
            draft.grounds.absent.retain_mut(|(cell, values)| {
                *values &= plain.marks[*cell];
                *values != 0
            });
            draft.grounds.absent.shrink_to_fit();
            board.apply(&draft.effects);
            let places = matches!(draft.effects[..], [Effect::Place(..)]);
            if places {
                plain.apply(&draft.effects);
            }
            drafts.push(draft);
            if places && !self.all_steps {
                break;
            }
            sweep.spend(WORK_PER_STEP + 4 * board.cells.len(), board)?;
        }
        Continue(())
    }

    fn is_right(self, effect: Effect) -> bool {
        match effect {
            Effect::Place(cell, value) => usize::from(self.solution[cell]) == value + 1,
            Effect::Remove(cell, values) => values >> (self.solution[cell] - 1) & 1 == 0,
        }
    }

    /// Gives away a cell with the fewest candidates.
    fn reveal(self, board: &Board, rating: Rating) -> Draft {
        let cell = board.open().min_by_key(|&cell| board.marks[cell].count_ones());
        let cell = cell.expect("an open cell keeps its right value");
        let (why, value) = (Why::new(board, self.symbols), usize::from(self.solution[cell]) - 1);
        let argument = format!(
            "The techniques go no further here, so this comes from the solution: {} is {}",
            why.cell(cell),
            why.value(value)
        );
        let grounds = Grounds { cells: vec![cell], ..Grounds::default() };
        Draft {
            technique: Technique::Reveal,
            rating,
            argument,
            grounds,
            effects: vec![Effect::Place(cell, value)],
        }
    }
}
