//! The least string that a grid of up to 9x9 can be shuffled into.
//!
//! The string is built a row at a time, keeping every layout that ties for the least rows so far.
//! Blanks sort first, so columns that have been blank so far stand at the left of their stack, and
//! stacks that have been blank at the left of the grid. Their order is left open until a clue
//! settles it, which is why a sparse puzzle keeps only a few layouts.

use std::ops::ControlFlow;

use super::Groups;
use crate::solver::Watch;

/// The largest size that is searched.
pub const LARGEST_SEARCHED: usize = 9;
/// More tied layouts than this are followed to the last row before others are looked for.
const MAX_TIES: usize = 1024;
const ROWS_PER_REPORT: u32 = 4096;
const BITS_PER_CELL: usize = 4;

/// A row's labels, with the first in the highest bits, so that rows compare as numbers.
type Key = u64;
type Rows = [[u8; LARGEST_SEARCHED]; LARGEST_SEARCHED];

/// A shuffle, as far as the rows placed so far have settled it.
#[derive(Clone, Copy)]
struct Layout {
    is_transposed: bool,
    /// The column at each position.
    columns: [u8; LARGEST_SEARCHED],
    /// The positions whose columns have been blank so far, one bit each.
    open: u16,
    /// The label of each value, or 0 while it has none.
    labels: [u8; LARGEST_SEARCHED + 1],
    label_count: u8,
    rows_left: u16,
    /// The rows left in the band under way.
    band_left: u16,
}

/// The search's memory.
#[derive(Default)]
pub struct Least {
    size: usize,
    groups: Groups,
    /// The grid and its transpose.
    grids: [Rows; 2],
    /// The least row found for each depth, given those above it.
    best: [Key; LARGEST_SEARCHED],
    /// The layouts that give the `best` rows above each depth.
    ties: [Vec<Layout>; LARGEST_SEARCHED + 1],
    rows_tried: u32,
}

impl Least {
    pub(super) fn find(
        &mut self,
        groups: Groups,
        cells: &[u8],
        watch: &mut Watch,
    ) -> Option<Vec<u8>> {
        let size = cells.len().isqrt();
        (self.size, self.groups, self.best) = (size, groups, [Key::MAX; LARGEST_SEARCHED]);
        for (row, values) in cells.chunks(size).enumerate() {
            for (column, &value) in values.iter().enumerate() {
                self.grids[0][row][column] = value;
                self.grids[1][column][row] = value;
            }
        }
        let all = (1 << size) - 1;
        let start = Layout {
            is_transposed: false,
            columns: std::array::from_fn(|column| column as u8),
            open: all,
            labels: [0; LARGEST_SEARCHED + 1],
            label_count: 0,
            rows_left: all,
            band_left: 0,
        };
        self.ties.iter_mut().for_each(Vec::clear);
        self.ties[0].push(start);
        if groups.can_transpose() {
            self.ties[0].push(Layout { is_transposed: true, ..start });
        }
        self.finish_ties(0, watch).continue_value()?;

        let mut least = vec![0; cells.len()];
        for (row, mut key) in least.chunks_mut(size).zip(self.best) {
            for label in row.iter_mut().rev() {
                *label = (key % (1 << BITS_PER_CELL)) as u8;
                key >>= BITS_PER_CELL;
            }
        }
        Some(least)
    }

    /// Follows the layouts that have `depth` rows to the last row.
    fn finish_ties(&mut self, depth: usize, watch: &mut Watch) -> ControlFlow<()> {
        for depth in depth..self.size {
            while let Some(layout) = self.ties[depth].pop() {
                self.try_next_rows(depth, &layout, watch)?;
            }
        }
        self.ties[self.size].clear();
        ControlFlow::Continue(())
    }

    fn try_next_rows(
        &mut self,
        depth: usize,
        layout: &Layout,
        watch: &mut Watch,
    ) -> ControlFlow<()> {
        let (grid, height) = (usize::from(layout.is_transposed), self.groups.band_height);
        let choices = if layout.band_left == 0 { layout.rows_left } else { layout.band_left };
        for first in (0..self.size).step_by(height) {
            let band = ((1 << height) - 1) << first;
            let mut previous = None;
            for row in (first..first + height).filter(|row| choices >> row & 1 == 1) {
                let values = self.grids[grid][row];
                // Equal rows of one band, such as blank ones, lead to the same strings.
                if previous.replace(values) != Some(values) {
                    let rows_left = layout.rows_left & !(1 << row);
                    let next = Layout { rows_left, band_left: rows_left & band, ..*layout };
                    self.lay_out(&Row { depth, values }, next, 0, 0, watch)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Lays out `row` from `position` on, in each way that can be least. `key` has the cells before.
    fn lay_out(
        &mut self,
        row: &Row,
        mut layout: Layout,
        mut position: usize,
        mut key: Key,
        watch: &mut Watch,
    ) -> ControlFlow<()> {
        self.rows_tried = self.rows_tried.wrapping_add(1);
        if self.rows_tried.is_multiple_of(ROWS_PER_REPORT) {
            watch.report(&[])?;
        }
        while position < self.size {
            if layout.is_open(position) {
                return self.choose_stack(row, layout, position, key, watch);
            }
            key = key << BITS_PER_CELL | layout.label(row.at(&layout, position));
            position += 1;
            if self.is_beaten(row, position, key) {
                return ControlFlow::Continue(());
            }
        }
        if key < self.best[row.depth] {
            self.best[row.depth] = key;
            self.best[row.depth + 1..].fill(Key::MAX);
            self.ties[row.depth + 1].clear();
        }
        self.ties[row.depth + 1].push(layout);
        if self.ties[row.depth + 1].len() >= MAX_TIES {
            self.finish_ties(row.depth + 1, watch)?;
        }
        ControlFlow::Continue(())
    }

    /// At the start of a stack with open columns. If all are open, so is the choice of the stack,
    /// and those with the fewest clues in this row come first.
    fn choose_stack(
        &mut self,
        row: &Row,
        layout: Layout,
        position: usize,
        key: Key,
        watch: &mut Watch,
    ) -> ControlFlow<()> {
        let width = self.groups.stack_width;
        if !layout.is_open(position + width - 1) {
            return self.put_blanks_first(row, layout, position, key, watch);
        }
        let starts = (position..self.size).step_by(width);
        let open_stacks = starts.take_while(|start| layout.is_open(start + width - 1));
        let clues = |start| (start..start + width).filter(|&at| row.at(&layout, at) != 0).count();
        let fewest = open_stacks.clone().map(clues).min();
        for start in open_stacks.filter(|&start| Some(clues(start)) == fewest) {
            let mut next = layout;
            (0..width).for_each(|offset| next.columns.swap(position + offset, start + offset));
            self.put_blanks_first(row, next, position, key, watch)?;
            if fewest == Some(0) {
                break;
            }
        }
        ControlFlow::Continue(())
    }

    /// Moves the stack's open columns that are blank in this row to its left, where they stay open.
    fn put_blanks_first(
        &mut self,
        row: &Row,
        mut layout: Layout,
        start: usize,
        key: Key,
        watch: &mut Watch,
    ) -> ControlFlow<()> {
        let open = ((layout.open >> start).trailing_ones() as usize).min(self.groups.stack_width);
        let mut position = start;
        for at in start..start + open {
            let is_blank = row.at(&layout, at) == 0;
            layout.columns.swap(position, at);
            position += usize::from(is_blank);
        }
        let key = key << (BITS_PER_CELL * (position - start));
        self.order_clues(row, layout, position..start + open, key, watch)
    }

    /// Tries each order of the open columns at `positions`, which all have clues in this row.
    fn order_clues(
        &mut self,
        row: &Row,
        layout: Layout,
        positions: std::ops::Range<usize>,
        key: Key,
        watch: &mut Watch,
    ) -> ControlFlow<()> {
        let position = positions.start;
        if self.is_beaten(row, position, key) {
            return ControlFlow::Continue(());
        }
        if positions.is_empty() {
            return self.lay_out(row, layout, position, key, watch);
        }
        for at in positions.clone() {
            let mut next = Layout { open: layout.open & !(1 << position), ..layout };
            next.columns.swap(position, at);
            let key = key << BITS_PER_CELL | next.label(row.at(&next, position));
            self.order_clues(row, next, position + 1..positions.end, key, watch)?;
        }
        ControlFlow::Continue(())
    }

    /// Whether the `length` cells in `key` are greater than those of the best row.
    fn is_beaten(&self, row: &Row, length: usize, key: Key) -> bool {
        key > self.best[row.depth] >> (BITS_PER_CELL * (self.size - length))
    }
}

/// A row of the grid, on trial as the string's row at `depth`.
struct Row {
    depth: usize,
    values: [u8; LARGEST_SEARCHED],
}

impl Row {
    fn at(&self, layout: &Layout, position: usize) -> u8 {
        self.values[usize::from(layout.columns[position])]
    }
}

impl Layout {
    fn is_open(&self, position: usize) -> bool {
        self.open >> position & 1 == 1
    }

    /// Values are labelled in the order of their first appearance.
    fn label(&mut self, value: u8) -> Key {
        let label = &mut self.labels[usize::from(value)];
        let is_new = (value != 0) & (*label == 0);
        self.label_count += u8::from(is_new);
        *label |= self.label_count * u8::from(is_new);
        Key::from(*label)
    }
}
