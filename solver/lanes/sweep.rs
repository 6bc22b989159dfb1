//! The branch-free deductions that update all lanes at once.
//!
//! A *segment* is the cells that a box shares with a row or a column. Along a band (or down a
//! stack) each value takes one segment in each box, all in different lines. A sweep visits the
//! boxes in turn, and each sees what the ones before it have just deduced.

use std::marker::PhantomData;

use fearless_simd::Simd;

use super::boxes::{Boxes, each_cell};
use super::vector::Vector;
use crate::grid::MAX_SIZE;

/// What the boxes remember from one visit to the next.
pub struct Summaries<'a, V> {
    /// By band, then stack: the values of each row segment, then the values in several of them.
    rows: &'a mut [V],
    /// By stack, then band: the same for the columns.
    columns: &'a mut [V],
    /// The values that each box had placed.
    placed: &'a mut [V],
}

/// What a sweep saw of each lane.
pub struct Tally<V> {
    /// The values that have a place in every box, and those that are placed in every box.
    pub placeable: V,
    pub placed: V,
    /// The number of boxes in which some value was placed. It means nothing after the first sweep.
    pub changed_boxes: V,
}

/// The box that is being updated.
pub struct Sweeper<S, V, B> {
    boxes: B,
    zero: V,
    /// The box that was last summarised or visited.
    pub cells: [V; MAX_SIZE],
    singles: [V; MAX_SIZE],
    rows: [V; MAX_SIZE],
    columns: [V; MAX_SIZE],
    simd: PhantomData<S>,
}

impl<'a, V> Summaries<'a, V> {
    /// The number of vectors that they take.
    #[inline(always)]
    pub fn room(boxes: impl Boxes) -> usize {
        boxes.size() * (boxes.height() + boxes.width() + 3)
    }

    #[inline(always)]
    pub fn new(boxes: impl Boxes, room: &'a mut [V]) -> Self {
        let (placed, lines) = room[..Self::room(boxes)].split_at_mut(boxes.size());
        let (rows, columns) = lines.split_at_mut(boxes.size() * (boxes.height() + 1));
        Self { rows, columns, placed }
    }

    /// The summaries of the rows of a band, and of the columns of a stack.
    #[inline(always)]
    pub fn around(&mut self, boxes: impl Boxes, band: usize, stack: usize) -> (&mut [V], &mut [V]) {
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
        // A vector in memory makes the compiler align the frame. Otherwise it may spill registers
        // across cache lines, which costs up to a tenth with AVX2.
        std::hint::black_box(&mut { zero });
        let room = [zero; MAX_SIZE];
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
                self.summarize_box((band, stack), grid, summaries);
            }
        }
    }

    #[inline(always)]
    pub fn summarize_box(
        &mut self,
        (band, stack): (usize, usize),
        grid: &[V],
        summaries: &mut Summaries<V>,
    ) {
        let boxes = self.boxes;
        let cells = &grid[boxes.corner(band, stack)..][..boxes.span()];
        each_cell!(boxes, |row, column, index| {
            self.cells[index] = cells[row * boxes.size() + column];
        });
        let (rows, columns) = summaries.around(boxes, band, stack);
        self.write_summary(rows, columns, band, stack);
    }

    #[inline(always)]
    pub fn sweep(&mut self, grid: &mut [V], summaries: &mut Summaries<V>) -> Tally<V> {
        let (boxes, zero) = (self.boxes, self.zero);
        let mut tally = Tally { placeable: !zero, placed: !zero, changed_boxes: zero };
        // By diagonals: consecutive boxes share no line, so the processor can overlap them.
        for first_stack in 0..boxes.height() {
            let mut stack = first_stack;
            for band in 0..boxes.width() {
                let (placed, placeable) = self.visit((band, stack), grid, summaries);
                tally.placeable &= placeable;
                tally.placed &= placed;
                let before = &mut summaries.placed[band * boxes.height() + stack];
                tally.changed_boxes -= V::ones_in(placed.simd_ne(*before));
                *before = placed;
                stack = if stack + 1 == boxes.height() { 0 } else { stack + 1 };
            }
        }
        tally
    }

    /// Updates a box. Returns the values that it has placed, and those that it has a place for.
    #[inline(always)]
    pub fn visit(
        &mut self,
        (band, stack): (usize, usize),
        grid: &mut [V],
        summaries: &mut Summaries<V>,
    ) -> (V, V) {
        let (boxes, zero) = (self.boxes, self.zero);
        let cells = &mut grid[boxes.corner(band, stack)..][..boxes.span()];
        let (rows, columns) = summaries.around(boxes, band, stack);
        lines_left(rows, stack, &mut self.rows[..boxes.height()], zero);
        lines_left(columns, band, &mut self.columns[..boxes.width()], zero);
        each_cell!(boxes, |row, column, index| {
            self.cells[index] =
                cells[row * boxes.size() + column] & self.rows[row] & self.columns[column];
        });
        self.place_singles(cells);
        self.write_summary(rows, columns, band, stack)
    }

    /// Applies hidden and naked singles, and writes the box to `cells`.
    #[inline(always)]
    fn place_singles(&mut self, cells: &mut [V]) {
        let (boxes, mut taken) = (self.boxes, self.zero);
        // A hidden single in a row or column has just become one in its box too.
        let [(_, in_several_rows), (_, in_several_columns)] = self.find_segments();
        let in_one_cell = !(in_several_rows | in_several_columns);
        for index in 0..boxes.size() {
            let cell = self.cells[index];
            self.singles[index] = cell.where_else(cell.without_lowest().is_zero(), self.zero);
            // With XOR, two cells that claim one value empty each other.
            taken ^= self.singles[index];
        }
        each_cell!(boxes, |row, column, index| {
            let (cell, hidden) = (self.cells[index], self.cells[index] & in_one_cell);
            self.cells[index] =
                (cell & !(taken ^ self.singles[index])).where_else(hidden.is_zero(), hidden);
            cells[row * boxes.size() + column] = self.cells[index];
        });
    }

    /// Returns the values in any and in several of the rows, and then of the columns.
    #[inline(always)]
    fn find_segments(&mut self) -> [(V, V); 2] {
        let (boxes, zero) = (self.boxes, self.zero);
        self.columns[..boxes.width()].fill(zero);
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

    /// Returns the values that are *placed*, in one cell of the box only, and those that are in any.
    #[inline(always)]
    fn write_summary(
        &mut self,
        rows: &mut [V],
        columns: &mut [V],
        band: usize,
        stack: usize,
    ) -> (V, V) {
        let [(placeable, in_several_rows), (_, in_several_columns)] = self.find_segments();
        write_lines(&self.rows[..self.boxes.height()], in_several_rows, rows, stack);
        write_lines(&self.columns[..self.boxes.width()], in_several_columns, columns, band);
        (placeable & !(in_several_rows | in_several_columns), placeable)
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
