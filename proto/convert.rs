//! Between messages and checked grids.

use std::{fmt::Display, time::Duration};

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::grid::text::{self, Symbols};
use crate::grid::{self, GridError, Puzzles, Shape, ShapeError};

/// The most bytes in `Grid.text`.
pub const TEXT_LIMIT: usize = 64 << 10;
/// The most bytes in `SolveBatchRequest.puzzles`.
pub const BATCH_BYTES_LIMIT: usize = 1 << 20;

/// `INVALID_ARGUMENT`, with a `BadRequest` detail.
pub fn bad_request(field: &str, cause: impl Display) -> Status {
    let details = ErrorDetails::with_bad_request_violation(field, cause.to_string());
    Status::with_error_details(Code::InvalidArgument, format!("{field}: {cause}"), details)
}

/// A duration that is well formed and not negative.
pub fn duration(field: &str, message: prost_types::Duration) -> Result<Duration, Status> {
    match (u64::try_from(message.seconds), u32::try_from(message.nanos)) {
        (Ok(seconds), Ok(nanos @ ..1_000_000_000)) => Ok(Duration::new(seconds, nanos)),
        _ => Err(bad_request(field, "must be a valid duration, and not negative")),
    }
}

/// A request's puzzle, and the symbols to answer in if it came as text.
#[derive(Clone)]
pub struct Puzzle {
    pub grid: grid::Grid,
    symbols: Option<Symbols>,
}

impl Puzzle {
    pub fn read(message: Option<super::Grid>) -> Result<Self, Status> {
        let message = message.unwrap_or_default();
        let shape = shape("puzzle.box_shape", message.box_shape)?;
        match (message.cells.is_empty(), message.text.is_empty()) {
            (true, true) => Err(bad_request("puzzle", "set either cells or text")),
            (false, false) => Err(bad_request("puzzle", "set either cells or text, not both")),
            (false, true) if !message.symbols.is_empty() => {
                Err(bad_request("puzzle.symbols", "applies to text, not to cells"))
            }
            (false, true) => Self::of_cells(&message.cells, shape),
            (true, false) => Self::of_text(&message, shape),
        }
    }

    fn of_cells(cells: &[u32], wanted: Option<Shape>) -> Result<Self, Status> {
        let (found, size) = (cells.len(), cells.len().isqrt());
        if size * size != found {
            let cause = format!("found {found} cells, but an NxN grid has N*N, such as 81");
            return Err(bad_request("puzzle.cells", cause));
        }
        let shape = sized(size, wanted, "puzzle.cells", "puzzle.box_shape")?;
        let grid = match cells.iter().position(|&value| value as usize > size) {
            Some(cell) => Err(GridError::Value { puzzle: 0, cell, value: cells[cell], size }),
            None => grid::Grid::new(shape, cells.iter().map(|&value| value as u8).collect()),
        };
        Ok(Self { grid: grid.map_err(|error| bad_request("puzzle.cells", error))?, symbols: None })
    }

    fn of_text(message: &super::Grid, shape: Option<Shape>) -> Result<Self, Status> {
        if message.text.len() > TEXT_LIMIT {
            return Err(bad_request("puzzle.text", format!("is over {} KiB", TEXT_LIMIT >> 10)));
        }
        let symbols = Some(&message.symbols).filter(|symbols| !symbols.is_empty());
        let symbols = symbols.map(|symbols| symbols.parse()).transpose();
        let symbols = symbols.map_err(|error| bad_request("puzzle.symbols", error))?;
        match text::read_one(&message.text, &text::Options { shape, symbols }) {
            Ok((grid, notation)) => Ok(Self { grid, symbols: Some(notation.symbols) }),
            Err((line, fault)) => {
                let cause = fault.to_string().replace("--box", "box_shape").replace("--sym", "sym");
                Err(bad_request("puzzle.text", format!("line {line}: {cause}")))
            }
        }
    }

    /// A solution or partial solution of this puzzle, in the notation of the request.
    pub fn answer(&self, cells: &[u8]) -> super::Grid {
        let shape = self.grid.shape();
        let mut message = super::Grid::of_cells(shape, cells);
        if let Some(symbols) = &self.symbols {
            message.text = symbols.rows(shape.size(), cells);
            message.symbols = symbols.characters().unwrap_or_default();
        }
        message
    }
}

/// The puzzles of a batch request.
pub fn batch_puzzles(request: &super::SolveBatchRequest) -> Result<Puzzles<'_>, Status> {
    let wanted = shape("box_shape", request.box_shape)?;
    let shape = sized(request.size as usize, wanted, "size", "box_shape")?;
    if request.puzzles.len() > BATCH_BYTES_LIMIT {
        return Err(bad_request("puzzles", "is over 1 MiB; send more, smaller requests"));
    }
    Puzzles::new(shape, &request.puzzles).map_err(|error| {
        let puzzle = match error {
            GridError::Value { puzzle, .. } | GridError::Mask { puzzle, .. } => puzzle,
            GridError::CellCount { .. } | GridError::MaskCount { .. } => {
                request.puzzles.len() / shape.cell_count()
            }
        };
        bad_request("puzzles", format!("puzzle {puzzle}: {error}"))
    })
}

/// An empty message counts as none, since some languages cannot tell them apart.
fn shape(field: &str, message: Option<super::BoxShape>) -> Result<Option<Shape>, Status> {
    let given = message.filter(|&boxes| boxes != super::BoxShape::default());
    let shape = given.map(|boxes| Shape::new(boxes.rows as usize, boxes.columns as usize));
    shape.transpose().map_err(|error| bad_request(field, error))
}

fn sized(size: usize, wanted: Option<Shape>, by: &str, boxes: &str) -> Result<Shape, Status> {
    Shape::for_size(size, wanted).map_err(|error| {
        bad_request(if matches!(error, ShapeError::Size(_)) { by } else { boxes }, error)
    })
}

impl super::Grid {
    /// A grid of `cells`, row by row.
    pub fn of_cells(shape: Shape, cells: &[u8]) -> Self {
        let cells = cells.iter().map(|&value| value.into()).collect();
        Self { cells, box_shape: Some(shape.into()), ..Self::default() }
    }

    /// A puzzle in any notation that the client reads.
    pub fn of_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl From<Shape> for super::BoxShape {
    fn from(shape: Shape) -> Self {
        Self { rows: shape.rows() as u32, columns: shape.columns() as u32 }
    }
}

impl From<grid::Conflict> for super::Conflict {
    fn from(conflict: grid::Conflict) -> Self {
        let unit = match conflict.unit {
            grid::UnitKind::Row => super::UnitKind::Row,
            grid::UnitKind::Column => super::UnitKind::Column,
            grid::UnitKind::Box => super::UnitKind::Box,
        };
        let cells = conflict.cells.iter().map(|&cell| cell as u32).collect();
        Self { value: conflict.value.into(), unit: unit.into(), cells }
    }
}

impl super::Verdict {
    /// The verdict in one word, as in the client's output, the logs and the metrics.
    pub fn word(self) -> &'static str {
        match self {
            Self::Unique => "unique",
            Self::Multiple => "multiple",
            Self::NoSolution => "none",
            Self::Solved => "solved",
            Self::TimedOut => "timeout",
            Self::Unspecified => "invalid",
        }
    }
}
