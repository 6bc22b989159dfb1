//! Grids, their box shapes and their text notations.

mod shape;
pub mod text;
mod verify;

use std::ops::Range;

pub(crate) use shape::MAX_SIZE;
pub use shape::{SIZES, Shape, ShapeError, UnitKind};
pub use verify::WrongSolution;

/// A puzzle or a solution: N*N cells, row by row, each 1 to N or 0 for a blank.
///
/// A puzzle can also have pencilmarks: a mask for each cell, with bit `v - 1` set while the cell
/// may hold `v`. They narrow the cells, so a given that its own mask lacks leaves no solution.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    shape: Shape,
    cells: Vec<u8>,
    candidates: Option<Vec<u32>>,
}

/// Any number of puzzles of one shape, packed end to end at one byte a cell.
#[derive(Clone, Copy, Debug)]
pub struct Puzzles<'a> {
    shape: Shape,
    cells: &'a [u8],
    candidates: Option<&'a [u32]>,
}

/// Why some cells are not a grid. Puzzles and cells count from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum GridError {
    #[error("found {found} cells, but a {size}x{size} puzzle has {}", size * size)]
    CellCount { found: usize, size: usize },
    #[error("cell {cell} holds {value}, but values run from 1 to {size}, with 0 for a blank")]
    Value { puzzle: usize, cell: usize, value: u32, size: usize },
    #[error("found {found} candidate masks for {cells} cells")]
    MaskCount { found: usize, cells: usize },
    #[error("the mask of cell {cell} is {mask}, but only bits 0 to {} stand for values", size - 1)]
    Mask { puzzle: usize, cell: usize, mask: u32, size: usize },
}

/// One value given more than once in one unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The repeated value.
    pub value: u8,
    /// The kind of unit that holds the repeats.
    pub unit: UnitKind,
    /// The cells that hold it, as indexes into [`Grid::cells`].
    pub cells: Vec<usize>,
}

impl Grid {
    /// Checks the number of cells and the range of their values. Repeats are allowed.
    pub fn new(shape: Shape, cells: Vec<u8>) -> Result<Self, GridError> {
        if cells.len() != shape.cell_count() {
            return Err(GridError::CellCount { found: cells.len(), size: shape.size() });
        }
        Puzzles::new(shape, &cells)?;
        Ok(Self { shape, cells, candidates: None })
    }

    /// This grid, narrowed by one mask a cell.
    pub fn with_candidates(self, candidates: Vec<u32>) -> Result<Self, GridError> {
        self.as_puzzles().with_candidates(&candidates)?;
        Ok(Self { candidates: Some(candidates), ..self })
    }

    /// The pencilmarks, if there are any.
    pub fn candidates(&self) -> Option<&[u32]> {
        self.candidates.as_deref()
    }

    /// The shape of the boxes.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The cells, row by row.
    pub fn cells(&self) -> &[u8] {
        &self.cells
    }

    /// This grid as a batch of one.
    pub fn as_puzzles(&self) -> Puzzles<'_> {
        Puzzles { shape: self.shape, cells: &self.cells, candidates: self.candidates() }
    }

    /// Whether `solution` fills this puzzle, keeps to its givens and pencilmarks, and repeats nothing.
    pub fn verify(&self, solution: &[u8]) -> Result<(), WrongSolution> {
        verify::verify(self.shape, &self.cells, self.candidates(), solution)
    }

    /// Every value that a row, column or box repeats.
    pub fn conflicts(&self) -> Vec<Conflict> {
        let mut givens = Vec::new();
        for (cell, &value) in self.cells.iter().enumerate().filter(|&(_, &value)| value != 0) {
            let units = self.shape.units_of(cell).into_iter().enumerate();
            givens.extend(units.map(|(kind, unit)| ((kind, unit, value), cell)));
        }
        givens.sort_unstable();
        let repeats = givens.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1);
        repeats
            .map(|same| {
                let (kind, _, value) = same[0].0;
                let cells = same.iter().map(|&(_, cell)| cell).collect();
                Conflict { value, unit: UnitKind::ALL[kind], cells }
            })
            .collect()
    }
}

impl<'a> Puzzles<'a> {
    /// Checks that `cells` holds whole puzzles, and the range of their values.
    pub fn new(shape: Shape, cells: &'a [u8]) -> Result<Self, GridError> {
        let (size, count) = (shape.size(), shape.cell_count());
        if !cells.len().is_multiple_of(count) {
            return Err(GridError::CellCount { found: cells.len() % count, size });
        }
        // The maximum vectorises; a search that stops early does not.
        let highest = cells.iter().copied().max().unwrap_or(0);
        if usize::from(highest) > size {
            let at = cells.iter().take_while(|&&value| usize::from(value) <= size).count();
            let value = cells[at].into();
            return Err(GridError::Value { puzzle: at / count, cell: at % count, value, size });
        }
        Ok(Self { shape, cells, candidates: None })
    }

    /// These puzzles, narrowed by one mask a cell, as in [`Grid`].
    pub fn with_candidates(self, candidates: &'a [u32]) -> Result<Self, GridError> {
        let (size, count) = (self.shape.size(), self.shape.cell_count());
        if candidates.len() != self.cells.len() {
            return Err(GridError::MaskCount { found: candidates.len(), cells: self.cells.len() });
        }
        if candidates.iter().fold(0, |all, mask| all | mask) >> size != 0 {
            let at = candidates.iter().take_while(|&mask| mask >> size == 0).count();
            let mask = candidates[at];
            return Err(GridError::Mask { puzzle: at / count, cell: at % count, mask, size });
        }
        Ok(Self { candidates: Some(candidates), ..self })
    }

    /// The shape of the boxes.
    pub fn shape(self) -> Shape {
        self.shape
    }

    /// The number of puzzles.
    pub fn count(self) -> usize {
        self.cells.len() / self.shape.cell_count()
    }

    /// The cells of all the puzzles.
    pub fn cells(self) -> &'a [u8] {
        self.cells
    }

    /// The pencilmarks of all the puzzles, if they have any.
    pub fn candidates(self) -> Option<&'a [u32]> {
        self.candidates
    }

    /// The cells of the puzzle at `index`.
    ///
    /// # Panics
    /// If there is no such puzzle.
    pub fn get(self, index: usize) -> &'a [u8] {
        self.slice(index..index + 1).cells
    }

    /// The puzzles in `range`.
    ///
    /// # Panics
    /// If it reaches past the last puzzle.
    pub fn slice(self, range: Range<usize>) -> Self {
        let cells = range.start * self.shape.cell_count()..range.end * self.shape.cell_count();
        let candidates = self.candidates.map(|masks| &masks[cells.clone()]);
        Self { shape: self.shape, cells: &self.cells[cells], candidates }
    }

    /// Each puzzle as a grid of its own.
    pub fn grids(self) -> impl Iterator<Item = Grid> {
        (0..self.count()).map(move |index| {
            let Self { shape, cells, candidates } = self.slice(index..index + 1);
            Grid { shape, cells: cells.to_vec(), candidates: candidates.map(<[u32]>::to_vec) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conflicts_name_each_repeat_in_each_unit() {
        let cells = vec![1, 1, 0, 1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 2, 0];
        let grid = Grid::new(Shape::new(2, 2).unwrap(), cells).unwrap();
        let found: Vec<_> =
            grid.conflicts().into_iter().map(|c| (c.unit.name(), c.value, c.cells)).collect();
        let expected =
            [("row", 1, vec![0, 1, 3]), ("column", 2, vec![6, 14]), ("box", 1, vec![0, 1])];
        assert_eq!(found, expected);
    }

    #[test]
    fn a_value_out_of_range_is_located() {
        let mut cells = [0; 48];
        cells[21] = 5;
        let error = Puzzles::new(Shape::new(2, 2).unwrap(), &cells).unwrap_err();
        assert_eq!(error, GridError::Value { puzzle: 1, cell: 5, value: 5, size: 4 });
    }
}
