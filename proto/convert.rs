//! Between messages and checked grids.

use std::{fmt::Display, time::Duration};

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::grid::{self, Shape, ShapeError};
use crate::logic::Difficulty;
use crate::setter::Symmetry;

/// The most bytes in `Grid.text`.
pub const TEXT_LIMIT: usize = 64 << 10;
/// The most bytes in `SolveBatchRequest.puzzles`.
pub const BATCH_BYTES_LIMIT: usize = 1 << 20;

/// `INVALID_ARGUMENT`, with a `BadRequest` detail.
pub fn bad_request(field: &str, cause: impl Display) -> Status {
    field_fault(Code::InvalidArgument, field, cause)
}

/// A status whose `BadRequest` detail names `field`.
pub fn field_fault(code: Code, field: &str, cause: impl Display) -> Status {
    let details = ErrorDetails::with_bad_request_violation(field, cause.to_string());
    Status::with_error_details(code, format!("{field}: {cause}"), details)
}

/// A duration that is well formed and not negative.
pub fn duration(field: &str, message: prost_types::Duration) -> Result<Duration, Status> {
    match (u64::try_from(message.seconds), u32::try_from(message.nanos)) {
        (Ok(seconds), Ok(nanos @ ..1_000_000_000)) => Ok(Duration::new(seconds, nanos)),
        _ => Err(bad_request(field, "must be a valid duration, and not negative")),
    }
}

/// The shape of a batch request's puzzles.
pub fn batch_shape(request: &super::SolveBatchRequest) -> Result<Shape, Status> {
    let wanted = shape("box_shape", request.box_shape)?;
    sized(request.size as usize, wanted, "size", "box_shape")
}

/// An empty message counts as none, since some languages cannot tell them apart.
pub fn shape(field: &str, message: Option<super::BoxShape>) -> Result<Option<Shape>, Status> {
    let given = message.filter(|&boxes| boxes != super::BoxShape::default());
    let shape = given.map(|boxes| Shape::new(boxes.rows as usize, boxes.columns as usize));
    shape.transpose().map_err(|error| bad_request(field, error))
}

pub fn sized(size: usize, wanted: Option<Shape>, by: &str, boxes: &str) -> Result<Shape, Status> {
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
        let unit = super::UnitKind::from(conflict.unit);
        let cells = conflict.cells.iter().map(|&cell| cell as u32).collect();
        Self { value: conflict.value.into(), unit: unit.into(), cells }
    }
}

impl From<grid::UnitKind> for super::UnitKind {
    fn from(kind: grid::UnitKind) -> Self {
        match kind {
            grid::UnitKind::Row => Self::Row,
            grid::UnitKind::Column => Self::Column,
            grid::UnitKind::Box => Self::Box,
        }
    }
}

impl From<Difficulty> for super::Difficulty {
    fn from(difficulty: Difficulty) -> Self {
        match difficulty {
            Difficulty::Easy => Self::Easy,
            Difficulty::Medium => Self::Medium,
            Difficulty::Hard => Self::Hard,
            Difficulty::Expert => Self::Expert,
        }
    }
}

impl super::Difficulty {
    /// The library's difficulty, if this is one.
    pub fn known(self) -> Option<Difficulty> {
        Difficulty::ALL.into_iter().find(|&difficulty| Self::from(difficulty) == self)
    }
}

impl From<Symmetry> for super::Symmetry {
    fn from(symmetry: Symmetry) -> Self {
        match symmetry {
            Symmetry::None => Self::None,
            Symmetry::Rotate180 => Self::Rotate180,
            Symmetry::Rotate90 => Self::Rotate90,
            Symmetry::Mirror => Self::Mirror,
            Symmetry::Diagonal => Self::Diagonal,
        }
    }
}

/// A field of type `Symmetry`, checked.
pub fn symmetry(field: &str, number: i32) -> Result<Symmetry, Status> {
    let asked = super::Symmetry::try_from(number).map_err(|error| bad_request(field, error))?;
    let is_asked = |&symmetry: &Symmetry| super::Symmetry::from(symmetry) == asked;
    Ok(Symmetry::ALL.into_iter().find(is_asked).unwrap_or_default())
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
