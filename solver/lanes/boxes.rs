//! The shape that a copy of the kernel is compiled for.

use crate::grid::Shape;

/// The height and width of a box. Where they are constants, the kernel's loops unroll, and a
/// whole box stays in registers.
pub trait Boxes: Copy + Send + 'static {
    fn height(self) -> usize;
    fn width(self) -> usize;

    #[inline(always)]
    fn size(self) -> usize {
        self.height() * self.width()
    }

    #[inline(always)]
    fn cell_count(self) -> usize {
        self.size() * self.size()
    }

    /// The first cell of a box. A band has as many boxes as a box has rows.
    #[inline(always)]
    fn corner(self, band: usize, stack: usize) -> usize {
        band * self.height() * self.size() + stack * self.width()
    }

    /// From the first cell of a box to just past its last.
    #[inline(always)]
    fn span(self) -> usize {
        (self.height() - 1) * self.size() + self.width()
    }
}

#[derive(Clone, Copy)]
pub struct Fixed<const HEIGHT: usize, const WIDTH: usize>;

impl<const HEIGHT: usize, const WIDTH: usize> Boxes for Fixed<HEIGHT, WIDTH> {
    #[inline(always)]
    fn height(self) -> usize {
        HEIGHT
    }

    #[inline(always)]
    fn width(self) -> usize {
        WIDTH
    }
}

impl Boxes for Shape {
    #[inline(always)]
    fn height(self) -> usize {
        self.rows()
    }

    #[inline(always)]
    fn width(self) -> usize {
        self.columns()
    }
}

/// Runs `$body` for each cell of a box. A closure would not be sure to get the SIMD instructions.
macro_rules! each_cell {
    ($boxes:ident, |$row:ident, $column:ident, $index:ident| $body:expr) => {
        for $row in 0..$boxes.height() {
            for $column in 0..$boxes.width() {
                let $index = $row * $boxes.width() + $column;
                $body
            }
        }
    };
}
pub(super) use each_cell;
