//! A request's puzzle: checked on the way in, and answered in its own notation on the way out.

use std::collections::HashMap;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::convert::{TEXT_LIMIT, bad_request, shape, sized};
use crate::grid::text::{self, Fault, Notation, Remedy};
use crate::grid::{Grid, GridError, Shape};

/// `ErrorInfo.domain` for a fault in `Grid.text`.
const ERROR_DOMAIN: &str = "sudoku.v1";

/// A request's puzzle, and the notation to answer in if it came as text.
#[derive(Clone)]
pub struct Puzzle {
    pub grid: Grid,
    pub notation: Option<Notation>,
}

impl Puzzle {
    /// Reads a request's field `puzzle`.
    pub fn read(message: Option<super::Grid>) -> Result<Self, Status> {
        Self::read_field("puzzle", message)
    }

    /// Reads any field of type `Grid`. Errors name `field`.
    pub fn read_field(field: &str, message: Option<super::Grid>) -> Result<Self, Status> {
        let message = message.unwrap_or_default();
        let part = |name: &str| format!("{field}.{name}");
        let wanted = shape(&part("box_shape"), message.box_shape)?;
        let Self { grid, notation } = match (message.cells.is_empty(), message.text.is_empty()) {
            (false, false) => Err(bad_request(field, "set either cells or text, not both")),
            (true, false) => Self::of_text(&message, wanted, part),
            (true, true) if message.candidates.is_empty() => {
                Err(bad_request(field, "set either cells or text, or candidates alone"))
            }
            _ if !message.symbols.is_empty() => {
                Err(bad_request(&part("symbols"), "applies to text, not to cells"))
            }
            _ => Self::of_cells(&message, wanted, part),
        }?;
        if message.candidates.is_empty() {
            return Ok(Self { grid, notation });
        }
        let refuse = |error| bad_request(&part("candidates"), error);
        let mut masks = message.candidates;
        grid.as_puzzles().with_candidates(&masks).map_err(refuse)?;
        let written = grid.candidates().unwrap_or_default();
        masks.iter_mut().zip(written).for_each(|(mask, written)| *mask &= written);
        Ok(Self { grid: grid.with_candidates(masks).map_err(refuse)?, notation })
    }

    /// Without cells, the candidates give the size, and every cell is blank.
    fn of_cells(
        super::Grid { cells, candidates, .. }: &super::Grid,
        wanted: Option<Shape>,
        part: impl Fn(&str) -> String,
    ) -> Result<Self, Status> {
        let (name, found) = match cells.len() {
            0 => ("candidates", candidates.len()),
            found => ("cells", found),
        };
        let (field, size) = (part(name), found.isqrt());
        if size * size != found {
            let cause = format!("found {found} cells, but an NxN grid has N*N, such as 81");
            return Err(bad_request(&field, cause));
        }
        let shape = sized(size, wanted, &field, &part("box_shape"))?;
        let grid = match cells.iter().position(|&value| value as usize > size) {
            Some(cell) => Err(GridError::Value { puzzle: 0, cell, value: cells[cell], size }),
            None if cells.is_empty() => Grid::new(shape, vec![0; found]),
            None => Grid::new(shape, cells.iter().map(|&value| value as u8).collect()),
        };
        Ok(Self { grid: grid.map_err(|error| bad_request(&field, error))?, notation: None })
    }

    fn of_text(
        message: &super::Grid,
        shape: Option<Shape>,
        part: impl Fn(&str) -> String,
    ) -> Result<Self, Status> {
        if message.text.len() > TEXT_LIMIT {
            return Err(bad_request(&part("text"), format!("is over {} KiB", TEXT_LIMIT >> 10)));
        }
        let symbols = Some(&message.symbols).filter(|symbols| !symbols.is_empty());
        let symbols = symbols.map(|symbols| symbols.parse()).transpose();
        let symbols = symbols.map_err(|error| bad_request(&part("symbols"), error))?;
        match text::read_one(&message.text, &text::Options { shape, symbols }) {
            Ok((grid, notation)) => Ok(Self { grid, notation: Some(notation) }),
            Err((line, fault)) => Err(unreadable(&part("text"), line, &fault)),
        }
    }

    /// A solution or partial solution of this puzzle, in the notation of the request.
    pub fn answer(&self, cells: &[u8]) -> super::Grid {
        let shape = self.grid.shape();
        let mut message = super::Grid::of_cells(shape, cells);
        if let Some(Notation { symbols, .. }) = &self.notation {
            message.text = symbols.rows(shape.size(), cells);
            message.symbols = symbols.characters().unwrap_or_default();
        }
        message
    }

    /// The repeated givens, which only a puzzle with no solution can have.
    pub fn conflicts_if(&self, has_no_solution: bool) -> Vec<super::Conflict> {
        let conflicts = has_no_solution.then(|| self.grid.conflicts());
        conflicts.into_iter().flatten().map(Into::into).collect()
    }

    /// The puzzle as it was read, with its pencilmarks.
    pub fn echo(&self) -> super::Grid {
        let candidates = self.grid.candidates().unwrap_or_default().to_vec();
        super::Grid { candidates, ..self.answer(self.grid.cells()) }
    }
}

/// `INVALID_ARGUMENT`, with a `BadRequest` for people and an `ErrorInfo` for programs.
fn unreadable(field: &str, line: u64, fault: &Fault) -> Status {
    let mut description = format!("line {line}: {fault}");
    let mut metadata = vec![("line", line.to_string()), ("cause", fault.to_string())];
    if let Some(remedy) = fault.remedy() {
        description += &remedy.phrase("; set", "box_shape", "symbols");
        let name = match remedy {
            Remedy::GiveBoxShape(_) => "GIVE_BOX_SHAPE",
            Remedy::GiveSymbols(_) => "GIVE_SYMBOLS",
        };
        metadata.extend([("remedy", name.to_owned()), ("choices", remedy.choices().join(" "))]);
    }
    let metadata: HashMap<_, _> = metadata.into_iter().map(|(k, v)| (k.to_owned(), v)).collect();
    let mut details = ErrorDetails::with_bad_request_violation(field, &description);
    details.set_error_info(fault.reason(), ERROR_DOMAIN, metadata);
    Status::with_error_details(Code::InvalidArgument, format!("{field}: {description}"), details)
}
