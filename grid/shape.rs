//! Box shapes, and the rows, columns and boxes that follow from them.

use std::{fmt, ops::RangeInclusive, str::FromStr};

/// The grid sizes that can be solved.
pub const SIZES: RangeInclusive<usize> = 4..=MAX_SIZE;
pub(crate) const MAX_SIZE: usize = 25;

/// The height and width of a box. Their product is the grid's size, and lies in [`SIZES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    rows: u8,
    columns: u8,
}

/// Why there is no such [`Shape`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum ShapeError {
    #[error("a {0}x{0} grid is not supported: sizes run from 4x4 to 25x25")]
    Size(usize),
    #[error("{0}x{1} boxes are not supported: rows times columns must be from 4 to 25")]
    Boxes(usize, usize),
    #[error("a {0}x{0} grid cannot be cut into boxes; ask for 1x{0} boxes to solve a Latin square")]
    Prime(usize),
    #[error("{0} boxes do not fit a {1}x{1} grid")]
    Misfit(Shape, usize),
    #[error("expected ROWSxCOLUMNS, such as 2x3")]
    Syntax,
}

/// The three kinds of set that hold each value once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum UnitKind {
    Row,
    Column,
    Box,
}

impl UnitKind {
    /// Every kind, in the order of [`Shape::units_of`].
    pub const ALL: [Self; 3] = [Self::Row, Self::Column, Self::Box];

    /// `row`, `column` or `box`.
    pub fn name(self) -> &'static str {
        ["row", "column", "box"][self as usize]
    }
}

impl Shape {
    /// The 3x3 boxes of a 9x9 grid.
    pub const CLASSIC: Self = Self { rows: 3, columns: 3 };

    /// Boxes of `rows` by `columns` cells.
    pub fn new(rows: usize, columns: usize) -> Result<Self, ShapeError> {
        if SIZES.contains(&rows.saturating_mul(columns)) {
            Ok(Self { rows: rows as u8, columns: columns as u8 })
        } else {
            Err(ShapeError::Boxes(rows, columns))
        }
    }

    /// `wanted` if it fits `size`; without it, the squarest boxes at least as wide as tall.
    pub fn for_size(size: usize, wanted: Option<Self>) -> Result<Self, ShapeError> {
        match wanted {
            _ if !SIZES.contains(&size) => Err(ShapeError::Size(size)),
            Some(shape) if shape.size() == size => Ok(shape),
            Some(shape) => Err(ShapeError::Misfit(shape, size)),
            None => match (2..=size.isqrt()).rfind(|rows| size.is_multiple_of(*rows)) {
                Some(rows) => Self::new(rows, size / rows),
                None => Err(ShapeError::Prime(size)),
            },
        }
    }

    /// Every shape of every size, Latin squares included.
    pub fn all() -> impl Iterator<Item = Self> {
        let sides = || 1..=MAX_SIZE;
        sides().flat_map(move |rows| sides().flat_map(move |columns| Self::new(rows, columns)))
    }

    /// The other shapes of this size, Latin squares aside.
    pub fn alternatives(self) -> impl Iterator<Item = Self> {
        let size = self.rows * self.columns;
        let heights =
            (2..=size / 2).filter(move |&rows| rows != self.rows && size.is_multiple_of(rows));
        heights.map(move |rows| Self { rows, columns: size / rows })
    }

    /// Rows in a box.
    pub fn rows(self) -> usize {
        self.rows.into()
    }

    /// Columns in a box.
    pub fn columns(self) -> usize {
        self.columns.into()
    }

    /// N: the grid's side, and its number of values.
    pub fn size(self) -> usize {
        self.rows() * self.columns()
    }

    /// N*N.
    pub fn cell_count(self) -> usize {
        self.size() * self.size()
    }

    /// The mask of a cell that may hold any value.
    pub fn all_values(self) -> u32 {
        (1 << self.size()) - 1
    }

    /// The row, column and box that hold `cell`, each counted from 0.
    pub fn units_of(self, cell: usize) -> [usize; 3] {
        let (row, column) = (cell / self.size(), cell % self.size());
        [row, column, row - row % self.rows() + column / self.columns()]
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.columns)
    }
}

impl FromStr for Shape {
    type Err = ShapeError;

    fn from_str(text: &str) -> Result<Self, ShapeError> {
        let (rows, columns) = text.split_once(['x', 'X']).ok_or(ShapeError::Syntax)?;
        let side = |text: &str| text.parse().map_err(|_| ShapeError::Syntax);
        Self::new(side(rows)?, side(columns)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_boxes_are_the_squarest_wide_ones() {
        for (size, boxes) in [(4, "2x2"), (6, "2x3"), (9, "3x3"), (12, "3x4"), (24, "4x6")] {
            assert_eq!(Shape::for_size(size, None), boxes.parse());
        }
        assert_eq!(Shape::for_size(7, None), Err(ShapeError::Prime(7)));
        assert_eq!(Shape::for_size(26, None), Err(ShapeError::Size(26)));
        assert!(Shape::new(usize::MAX, 2).is_err());
    }

    #[test]
    fn boxes_are_numbered_across_then_down() {
        let shape = Shape::new(2, 3).unwrap();
        assert_eq!([0, 3, 11, 12, 35].map(|cell| shape.units_of(cell)[2]), [0, 1, 1, 2, 5]);
    }
}
