//! A step as an app or a person needs it, and how a technique explains itself.

use super::bits::ones;
use super::board::{Board, Effect};
use super::layout::Unit;
use super::{Rating, Technique};
use crate::grid::text::Symbols;

/// A value in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Candidate {
    /// From 0, row by row.
    pub cell: usize,
    /// From 1.
    pub value: u8,
}

/// That a cell holds a value, or that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Statement {
    /// The cell and the value.
    pub candidate: Candidate,
    /// Whether the cell holds it.
    pub holds: bool,
}

/// An arrow in a chain. Where several lead to one statement, it follows from them together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    /// The cause.
    pub from: Statement,
    /// The consequence.
    pub to: Statement,
}

/// One deduction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The kind of deduction.
    pub technique: Technique,
    /// How hard it is.
    pub rating: Rating,
    /// The deduction in English, such as "In row 4, only r4c7 can hold 5."
    pub text: String,
    /// The cells of the pattern, in rising order.
    pub cells: Vec<usize>,
    /// The units that the pattern lies in. A chain has none.
    pub units: Vec<Unit>,
    /// The arrows of a chain, each cause before its consequences.
    pub links: Vec<Link>,
    /// The value that it places, if any. That the cell's peers lose the value goes unsaid.
    pub placed: Vec<Candidate>,
    /// The candidates that it rules out.
    pub removed: Vec<Candidate>,
}

/// What a step rests on.
#[derive(Default)]
pub struct Grounds {
    pub cells: Vec<usize>,
    pub units: Vec<Unit>,
    pub links: Vec<Link>,
    /// Cells, each with values that must have been ruled out there.
    pub absent: Vec<(usize, u32)>,
}

/// A step whose removals may yet be cut down, so its sentence has no conclusion yet.
pub struct Draft {
    pub technique: Technique,
    pub rating: Rating,
    pub argument: String,
    pub grounds: Grounds,
    pub effects: Vec<Effect>,
}

/// Collects the grounds of a step, and names things for its sentence.
pub struct Why<'a> {
    pub board: &'a Board,
    symbols: &'a Symbols,
    pub grounds: Grounds,
}

impl<'a> Why<'a> {
    pub fn new(board: &'a Board, symbols: &'a Symbols) -> Self {
        Self { board, symbols, grounds: Grounds::default() }
    }

    /// The step needs `values` to have no place in `unit` but `positions`.
    pub fn confined(&mut self, unit: usize, values: u32, positions: u32) {
        let (board, layout) = (self.board, self.board.layout);
        let inside = layout.cells_at(unit, positions).filter(|&cell| board.any(cell, values));
        self.grounds.cells.extend(inside);
        self.absent_outside(unit, values, positions);
    }

    /// As [`confined`](Self::confined), but the places are no part of the pattern.
    pub fn absent_outside(&mut self, unit: usize, values: u32, positions: u32) {
        let layout = self.board.layout;
        let outside = layout.cells_at(unit, layout.all() & !positions);
        self.grounds.absent.extend(outside.map(|cell| (cell, values)));
    }

    /// The step needs `cell` to have no candidates but `values`.
    pub fn limited(&mut self, cell: usize, values: u32) {
        self.grounds.cells.push(cell);
        self.grounds.absent.push((cell, !values));
    }

    /// Names a unit, and makes it part of the pattern.
    pub fn unit(&mut self, unit: usize) -> String {
        let unit = self.board.layout.units[unit];
        if !self.grounds.units.contains(&unit) {
            self.grounds.units.push(unit);
        }
        format!("{} {}", unit.kind.name(), unit.index + 1)
    }

    pub fn cell(&self, cell: usize) -> String {
        let [row, column, _] = self.board.layout.shape.units_of(cell);
        format!("r{}c{}", row + 1, column + 1)
    }

    pub fn cells(&self, cells: impl IntoIterator<Item = usize>) -> String {
        list(cells.into_iter().map(|cell| self.cell(cell)), "and")
    }

    pub fn value(&self, value: usize) -> String {
        self.symbols.show(value as u8 + 1).to_string()
    }

    pub fn values(&self, values: u32, conjunction: &str) -> String {
        list(ones(values).map(|value| self.value(value)), conjunction)
    }

    pub fn statement(&self, Statement { candidate, holds }: Statement) -> String {
        let verb = if holds { "is" } else { "is not" };
        format!("{} {verb} {}", self.cell(candidate.cell), self.symbols.show(candidate.value))
    }

    /// Ends the sentence of a draft, and makes it a step.
    pub fn conclude(&self, draft: Draft) -> Step {
        let Draft { technique, rating, argument, grounds, effects } = draft;
        let (mut placed, mut removed) = (Vec::new(), Vec::new());
        let mut losses: Vec<(u32, Vec<usize>)> = Vec::new();
        for effect in effects {
            match effect {
                Effect::Place(cell, value) => placed.push(Candidate::new(cell, value)),
                Effect::Remove(cell, values) => {
                    removed.extend(ones(values).map(|value| Candidate::new(cell, value)));
                    match losses.iter_mut().find(|(lost, _)| *lost == values) {
                        Some((_, cells)) => cells.push(cell),
                        None => losses.push((values, vec![cell])),
                    }
                }
            }
        }
        let losses = losses.into_iter().map(|(values, cells)| {
            format!("{} cannot hold {}", self.cells(cells), self.values(values, "or"))
        });
        let text = match losses.collect::<Vec<_>>().join(", and ") {
            losses if losses.is_empty() => format!("{argument}."),
            losses => format!("{argument}. So {losses}."),
        };
        let Grounds { mut cells, units, links, .. } = grounds;
        cells.sort_unstable();
        cells.dedup();
        Step { technique, rating, text, cells, units, links, placed, removed }
    }
}

impl Candidate {
    pub(super) fn new(cell: usize, value: usize) -> Self {
        Self { cell, value: value as u8 + 1 }
    }
}

/// "a", "a and b", "a, b and c".
pub fn list(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    match Vec::from_iter(items).split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
        None => String::new(),
    }
}
