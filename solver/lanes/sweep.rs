//! The branch-free deductions that update all lanes at once.
//!
//! A *segment* is the cells that a box shares with a row or a column. Along a band (or down a
//! stack) each value takes one segment in each box, all in different lines. A sweep visits the
//! boxes in turn, and each sees what the ones before it have just deduced.

use std::marker::PhantomData;

use fearless_simd::Simd;

use super::boxes::Boxes;
use super::vector::Vector;
use crate::grid::SIZES;

pub const MOST_VALUES: usize = *SIZES.end();

/// What the boxes remember from one visit to the next.
pub struct Summaries<V> {
    /// By band, then stack: the values of each row segment, then the values in several of them.
    rows: Vec<V>,
    /// By stack, then band: the same for the columns.
    columns: Vec<V>,
    /// The values that each box had placed.
    placed: Vec<V>,
}

/// What a sweep saw of each lane.
pub struct Tally<V> {
    /// The values that have a place in every box, and those that are placed in every box.
    pub placeable: V,
    pub placed: V,
    /// The number of boxes in which some cell was filled.
    pub changed_boxes: V,
}

/// The box that is being updated.
pub struct Sweeper<S, V, B> {
    boxes: B,
    zero: V,
    cells: [V; MOST_VALUES],
    singles: [V; MOST_VALUES],
    rows: [V; MOST_VALUES],
    columns: [V; MOST_VALUES],
    simd: PhantomData<S>,
}

impl<V: Copy> Summaries<V> {
    pub fn new(boxes: impl Boxes, zero: V) -> Self {
        let each_box = |count: usize| vec![zero; boxes.size() * count];
        Self {
            rows: each_box(boxes.height() + 1),
            columns: each_box(boxes.width() + 1),
            placed: each_box(1),
        }
    }

    /// The summaries of the rows of a band, and of the columns of a stack.
    #[inline(always)]
    fn around(&mut self, boxes: impl Boxes, band: usize, stack: usize) -> (&mut [V], &mut [V]) {
        let (height, width) = (boxes.height(), boxes.width());
        let (in_band, in_stack) = (height * (height + 1), width * (width + 1));
        (
            &mut self.rows[band * in_band..][..in_band],
            &mut self.columns[stack * in_stack..][..in_stack],
        )
    }
}

impl<S: Simd, V: Vector<S>, B: Boxes> Sweeper<S, V, B> {
    #[inline(always)]
    pub fn new(boxes: B, zero: V) -> Self {
        let room = [zero; MOST_VALUES];
        Self {
            boxes,
            zero,
            cells: room,
            singles: room,
            rows: room,
            columns: room,
            simd: PhantomData,
        }
    }

    /// Makes `summaries` match `grid`.
    #[inline(always)]
    pub fn summarize(&mut self, grid: &[V], summaries: &mut Summaries<V>) {
        let boxes = self.boxes;
        for band in 0..boxes.width() {
            for stack in 0..boxes.height() {
                let cells = &grid[boxes.corner(band, stack)..][..boxes.span()];
                each_cell!(boxes, |row, column, index| {
                    self.cells[index] = cells[row * boxes.size() + column];
                });
                let (rows, columns) = summaries.around(boxes, band, stack);
                self.write_summary(rows, columns, band, stack);
            }
        }
    }

    #[inline(always)]
    pub fn sweep(&mut self, grid: &mut [V], summaries: &mut Summaries<V>) -> Tally<V> {
        let (boxes, zero) = (self.boxes, self.zero);
        let mut tally = Tally { placeable: !zero, placed: !zero, changed_boxes: zero };
        // By diagonals: consecutive boxes share no line, so the processor can overlap them.
        for first_stack in 0..boxes.height() {
            let mut stack = first_stack;
            for band in 0..boxes.width() {
                let cells = &mut grid[boxes.corner(band, stack)..][..boxes.span()];
                let (rows, columns) = summaries.around(boxes, band, stack);
                lines_left(rows, stack, &mut self.rows[..boxes.height()], zero);
                lines_left(columns, band, &mut self.columns[..boxes.width()], zero);
                each_cell!(boxes, |row, column, index| {
                    self.cells[index] =
                        cells[row * boxes.size() + column] & self.rows[row] & self.columns[column];
                });
                let placed = self.place_singles(cells);
                tally.placeable &= self.write_summary(rows, columns, band, stack);
                tally.placed &= placed;
                let before = &mut summaries.placed[band * boxes.height() + stack];
                tally.changed_boxes -= V::ones_in(placed.simd_ne(*before));
                *before = placed;
                stack = if stack + 1 == boxes.height() { 0 } else { stack + 1 };
            }
        }
        tally
    }

    /// Applies hidden and naked singles, writes the box to `cells`, and returns its placed values.
    #[inline(always)]
    fn place_singles(&mut self, cells: &mut [V]) -> V {
        let (boxes, mut placed) = (self.boxes, self.zero);
        // A hidden single in a row or column has just become one in its box too.
        let [(_, in_several_rows), (_, in_several_columns)] = self.find_segments();
        let in_one_cell = !(in_several_rows | in_several_columns);
        for index in 0..boxes.size() {
            let hidden = self.cells[index] & in_one_cell;
            let cell = self.cells[index] & (hidden | V::ones_in(hidden.is_zero()));
            self.cells[index] = cell;
            self.singles[index] = cell & V::ones_in(cell.without_lowest().is_zero());
            // With XOR, two cells that claim one value empty each other.
            placed ^= self.singles[index];
        }
        each_cell!(boxes, |row, column, index| {
            self.cells[index] &= !(placed ^ self.singles[index]);
            cells[row * boxes.size() + column] = self.cells[index];
        });
        placed
    }

    /// Returns the values in any and in several of the rows, and then of the columns.
    #[inline(always)]
    fn find_segments(&mut self) -> [(V, V); 2] {
        let (boxes, zero) = (self.boxes, self.zero);
        for column in 0..boxes.width() {
            self.columns[column] = zero;
        }
        for row in 0..boxes.height() {
            let mut in_row = zero;
            for column in 0..boxes.width() {
                in_row |= self.cells[row * boxes.width() + column];
                self.columns[column] |= self.cells[row * boxes.width() + column];
            }
            self.rows[row] = in_row;
        }
        [
            in_any_and_several(&self.rows[..boxes.height()], zero),
            in_any_and_several(&self.columns[..boxes.width()], zero),
        ]
    }

    /// Returns the values that have a place in the box.
    #[inline(always)]
    fn write_summary(&mut self, rows: &mut [V], columns: &mut [V], band: usize, stack: usize) -> V {
        let [(placeable, in_several_rows), (_, in_several_columns)] = self.find_segments();
        write_lines(&self.rows[..self.boxes.height()], in_several_rows, rows, stack);
        write_lines(&self.columns[..self.boxes.width()], in_several_columns, columns, band);
        placeable
    }
}

#[inline(always)]
fn write_lines<V: Copy>(lines: &[V], in_several: V, summaries: &mut [V], own: usize) {
    let summary = &mut summaries[own * (lines.len() + 1)..][..=lines.len()];
    for (place, &line) in summary.iter_mut().zip(lines) {
        *place = line;
    }
    if lines.len() != 3 {
        summary[lines.len()] = in_several;
    }
}

/// Locked candidates: the values that the other boxes of a band or stack leave room for in each
/// line of box `own`.
#[inline(always)]
fn lines_left<S: Simd, V: Vector<S>>(summaries: &[V], own: usize, lines: &mut [V], zero: V) {
    let count = lines.len();
    let other = |nth: usize| &summaries[(nth + usize::from(nth >= own)) * (count + 1)..][..=count];
    if let [first, second, third] = lines {
        // A value can take a line only if the other two boxes can take the other two lines.
        let (a, b) = (other(0), other(1));
        *first = (a[1] & b[2]) | (a[2] & b[1]);
        *second = (a[0] & b[2]) | (a[2] & b[0]);
        *third = (a[0] & b[1]) | (a[1] & b[0]);
        return;
    }
    let mut in_all_lines = !zero;
    for (line, left) in lines.iter_mut().enumerate() {
        let (mut elsewhere, mut confined_elsewhere) = (zero, zero);
        for nth in 0..count - 1 {
            elsewhere |= other(nth)[line];
            confined_elsewhere |= other(nth)[line] & !other(nth)[count];
        }
        // A value that an earlier line needs from this box cannot be in this one.
        *left = in_all_lines & !confined_elsewhere;
        in_all_lines &= elsewhere;
    }
    // Nor can one that a later line needs, which is the last line that it has been left in.
    let mut in_later_line = zero;
    for left in lines.iter_mut().rev() {
        let own = *left;
        *left &= in_all_lines | !in_later_line;
        in_later_line |= own;
    }
}

#[inline(always)]
fn in_any_and_several<S: Simd, V: Vector<S>>(lines: &[V], zero: V) -> (V, V) {
    let (mut in_any, mut in_several) = (zero, zero);
    for &line in lines {
        in_several |= in_any & line;
        in_any |= line;
    }
    (in_any, in_several)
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
use each_cell;
