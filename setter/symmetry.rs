//! The patterns that a puzzle's clues can keep.

use crate::grid::Shape;

/// Which cells are clues together, or blank together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Symmetry {
    /// Each cell on its own.
    #[default]
    None,
    /// The pattern is the same after a half turn.
    Rotate180,
    /// The pattern is the same after a quarter turn.
    Rotate90,
    /// The left half mirrors the right.
    Mirror,
    /// Mirrored in the diagonal from the top left.
    Diagonal,
}

/// The cells that a symmetry ties together.
#[derive(Clone, Copy, Default)]
pub struct Orbit {
    cells: [u16; 4],
    length: u8,
}

impl Symmetry {
    /// Every symmetry.
    pub const ALL: [Self; 5] =
        [Self::None, Self::Rotate180, Self::Rotate90, Self::Mirror, Self::Diagonal];

    /// `none`, `rotate180`, `rotate90`, `mirror` or `diagonal`.
    pub fn name(self) -> &'static str {
        ["none", "rotate180", "rotate90", "mirror", "diagonal"][self as usize]
    }

    /// The cell that `cell` is turned or mirrored onto. Cells count from 0, row by row, and wrap.
    pub fn partner(self, shape: Shape, cell: usize) -> usize {
        let size = shape.size();
        let (row, column, last) = (cell / size % size, cell % size, size - 1);
        let (row, column) = match self {
            Self::None => (row, column),
            Self::Rotate180 => (last - row, last - column),
            Self::Rotate90 => (column, last - row),
            Self::Mirror => (row, last - column),
            Self::Diagonal => (column, row),
        };
        row * size + column
    }

    /// Each cell of the grid is in one of these.
    pub(super) fn orbits(self, shape: Shape) -> Vec<Orbit> {
        let orbit_from = |first: usize| {
            let (mut orbit, mut cell) = (Orbit::default(), first);
            while orbit.length == 0 || cell > first {
                orbit.cells[usize::from(orbit.length)] = cell as u16;
                orbit.length += 1;
                cell = self.partner(shape, cell);
            }
            (cell == first).then_some(orbit)
        };
        (0..shape.cell_count()).filter_map(orbit_from).collect()
    }
}

impl Orbit {
    pub fn cells(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.cells[..usize::from(self.length)].iter().map(|&cell| usize::from(cell))
    }

    pub fn first(&self) -> usize {
        self.cells[0].into()
    }
}
