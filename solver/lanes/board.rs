//! Sixteen 9x9 grids side by side, and the branch-free deductions that update them all at once.
//!
//! A cell is one vector, a search is one 16-bit lane of every vector, and a value is one bit:
//!
//! ```text
//!              lane 0      lane 1           lane 15
//!   cell 0   [987654321] [987654321]  ...  [987654321]
//!   ...
//!   cell 80  [987654321] [987654321]  ...  [987654321]
//! ```
//!
//! Moving between cells is then only a matter of which vector to load, so no deduction needs a
//! shift or a shuffle, and each works on all nine values at once.
//!
//! A *segment* is the three cells that a box shares with a row or a column. Along a band (or down
//! a stack) each value takes one segment in each box, all in different lines. A sweep visits the
//! boxes in turn, and each sees what the ones before it have just deduced.

use fearless_simd::{prelude::*, u16x8, u16x16};

use super::node::{ALL_VALUES, CELLS, Node, PADDED_CELLS};
use super::vector::{
    LANES, LaneSet, each_of, lane_set, ones_if_zero, transpose_halves, without_lowest,
};

/// Sweeps between two rounds of scalar work.
const SWEEPS: usize = 3;
/// A lane whose last sweep filled no more cells than this guesses at once. Waiting for a sweep
/// that changes nothing costs more than the few extra guesses.
const STALLED_FILLS: u16 = 1;
/// Bands and stacks by diagonals: consecutive boxes share no line, so the CPU can overlap them.
const BOX_ORDER: [(usize, usize); 9] =
    [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 0), (0, 2), (1, 0), (2, 1)];

pub struct Board<S: Simd> {
    simd: S,
    cells: [u16x16<S>; PADDED_CELLS],
    /// By band and stack.
    segments: [[Segments<S>; 3]; 3],
    /// Scratch space for [`Self::best_pairs`].
    is_pair: [u16x16<S>; CELLS],
}

/// The lanes that need scalar work. No lane is in two of the sets.
pub struct Standing {
    pub failed: LaneSet,
    pub solved: LaneSet,
    pub stalled: LaneSet,
}

/// The values that each segment of a box can hold.
#[derive(Clone, Copy)]
struct Segments<S: Simd> {
    rows: [u16x16<S>; 3],
    columns: [u16x16<S>; 3],
}

/// What a sweep saw of each lane.
struct Tally<S: Simd> {
    filled: u16x16<S>,
    /// Zero if some cell has no candidate.
    lowest_cell: u16x16<S>,
    /// The values that have a place in every box.
    placeable: u16x16<S>,
}

impl<S: Simd> Board<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = u16x16::splat(simd, 0);
        let segments = [[Segments { rows: [zero; 3], columns: [zero; 3] }; 3]; 3];
        Self { simd, cells: [zero; PADDED_CELLS], segments, is_pair: [zero; CELLS] }
    }

    /// Deduces what a few sweeps can in each of `nodes`.
    #[inline(always)]
    pub fn advance(&mut self, nodes: &mut [Node; LANES]) -> Standing {
        self.load(nodes);
        let mut tally = Tally::new(self.simd);
        let mut filled_before = tally.filled;
        for _ in 0..SWEEPS {
            filled_before = tally.filled;
            tally = Tally::new(self.simd);
            for place in BOX_ORDER {
                self.update_box(place, &mut tally);
            }
        }
        self.store(nodes);

        // A full lane that has not failed is valid: each box holds all nine values, and the last
        // box of each band and stack was held against the final state of the other two.
        let failed = lane_set(tally.lowest_cell.simd_eq(0) | tally.placeable.simd_ne(ALL_VALUES));
        let solved = lane_set(tally.filled.simd_eq(CELLS as u16)) & !failed;
        let slow = lane_set((tally.filled - filled_before).simd_le(STALLED_FILLS));
        Standing { failed, solved, stalled: slow & !failed & !solved }
    }

    #[inline(always)]
    fn update_box(&mut self, (band, stack): (usize, usize), tally: &mut Tally<S>) {
        // Locked candidates: keep what the other boxes of the band and stack leave room for.
        let (all, [b1, b2], [s1, s2]) = (&self.segments, OTHER_TWO[band], OTHER_TWO[stack]);
        let rows = lines_left(&all[band][s1].rows, &all[band][s2].rows);
        let columns = lines_left(&all[b1][stack].columns, &all[b2][stack].columns);
        let cells = self.box_cells(band, stack);
        let cells = each_of!(9, |i| cells[i] & rows[i / 3] & columns[i % 3]);

        // Hidden singles. One in a row or column has just become one in its box too.
        let own = Segments::of(&cells);
        let in_several_cells = in_two_or_more(own.rows) | in_two_or_more(own.columns);
        let cells = each_of!(9, |i| {
            let hidden = cells[i] & !in_several_cells;
            cells[i] & (hidden | ones_if_zero(hidden))
        });

        // Naked singles. With XOR, two cells that claim one value empty each other.
        let mut placed = u16x16::splat(self.simd, 0);
        let singles = each_of!(9, |i| {
            let is_single = ones_if_zero(without_lowest(cells[i]));
            tally.filled -= is_single;
            placed ^= cells[i] & is_single;
            cells[i] & is_single
        });
        let cells = each_of!(9, |i| {
            let cell = cells[i] & !(placed ^ singles[i]);
            tally.lowest_cell = tally.lowest_cell.min(cell);
            self.cells[cell_in_box(band, stack, i)] = cell;
            cell
        });

        let own = Segments::of(&cells);
        tally.placeable &= own.rows[0] | own.rows[1] | own.rows[2];
        self.segments[band][stack] = own;
    }

    /// For each lane, the two-candidate cell whose row, column and box have the most open cells.
    #[inline(always)]
    pub fn best_pairs(&mut self) -> BestPairs {
        let zero = u16x16::splat(self.simd, 0);
        let (mut rows, mut columns, mut boxes) = ([zero; 9], [zero; 9], [zero; 9]);
        for band in 0..3 {
            for stack in 0..3 {
                let cells = self.box_cells(band, stack);
                // Minus one for each filled cell.
                let filled = each_of!(9, |i| {
                    let rest = without_lowest(cells[i]);
                    let is_single = ones_if_zero(rest);
                    self.is_pair[cell_in_box(band, stack, i)] =
                        ones_if_zero(without_lowest(rest)) ^ is_single;
                    is_single
                });
                each_of!(3, |i| {
                    let in_row = filled[3 * i] + filled[3 * i + 1] + filled[3 * i + 2];
                    rows[band * 3 + i] += in_row;
                    boxes[band * 3 + stack] += in_row;
                    columns[stack * 3 + i] += filled[i] + filled[i + 3] + filled[i + 6];
                });
            }
        }
        // A key is the count of open cells, then the cell's index, so the maximum gives both.
        let columns = each_of!(9, |i| ((columns[i] + 27) << BestPairs::INDEX_BITS) + i as u16);
        let mut best = zero;
        for row in 0..9 {
            let start = u16x16::splat(self.simd, row as u16 * 9);
            let parts = each_of!(3, |i| ((rows[row] + boxes[row / 3 * 3 + i])
                << BestPairs::INDEX_BITS)
                + start);
            each_of!(9, |i| best =
                best.max((parts[i / 3] + columns[i]) & self.is_pair[row * 9 + i]));
        }
        BestPairs(best.into())
    }

    #[inline(always)]
    fn box_cells(&self, band: usize, stack: usize) -> [u16x16<S>; 9] {
        each_of!(9, |i| self.cells[cell_in_box(band, stack, i)])
    }

    #[inline(always)]
    fn load(&mut self, nodes: &[Node; LANES]) {
        for (block, cells) in self.cells.as_chunks_mut().0.iter_mut().enumerate() {
            *cells = transpose_halves(each_of!(8, |lane| {
                let low = u16x8::from_slice(self.simd, &nodes[lane].0[block * 8..][..8]);
                low.combine(u16x8::from_slice(self.simd, &nodes[lane + 8].0[block * 8..][..8]))
            }));
        }
        each_of!(9, |i| self.segments[i / 3][i % 3] = Segments::of(&self.box_cells(i / 3, i % 3)));
    }

    #[inline(always)]
    fn store(&self, nodes: &mut [Node; LANES]) {
        for (block, &cells) in self.cells.as_chunks().0.iter().enumerate() {
            let lanes = transpose_halves(cells);
            each_of!(8, |lane| {
                let (low, high) = lanes[lane].split();
                low.store_slice(&mut nodes[lane].0[block * 8..][..8]);
                high.store_slice(&mut nodes[lane + 8].0[block * 8..][..8]);
            });
        }
    }
}

/// The result of [`Board::best_pairs`].
pub struct BestPairs([u16; LANES]);

impl BestPairs {
    const INDEX_BITS: u32 = 7;

    /// `None` if the lane has no cell with two candidates.
    #[inline(always)]
    pub fn cell(&self, lane: usize) -> Option<usize> {
        (self.0[lane] != 0).then_some(usize::from(self.0[lane]) % (1 << Self::INDEX_BITS))
    }
}

impl<S: Simd> Segments<S> {
    #[inline(always)]
    fn of(cells: &[u16x16<S>; 9]) -> Self {
        Self {
            rows: each_of!(3, |i| cells[3 * i] | cells[3 * i + 1] | cells[3 * i + 2]),
            columns: each_of!(3, |i| cells[i] | cells[i + 3] | cells[i + 6]),
        }
    }
}

impl<S: Simd> Tally<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let all_values = u16x16::splat(simd, ALL_VALUES);
        Self { filled: u16x16::splat(simd, 0), lowest_cell: all_values, placeable: all_values }
    }
}

const OTHER_TWO: [[usize; 2]; 3] = [[1, 2], [0, 2], [0, 1]];

#[inline(always)]
const fn cell_in_box(band: usize, stack: usize, position: usize) -> usize {
    (band * 3 + position / 3) * 9 + stack * 3 + position % 3
}

/// A value can take a line in this box only if the other two boxes can take the other two lines.
#[inline(always)]
fn lines_left<S: Simd>(one: &[u16x16<S>; 3], other: &[u16x16<S>; 3]) -> [u16x16<S>; 3] {
    each_of!(3, |line| {
        let [a, b] = OTHER_TWO[line];
        (one[a] & other[b]) | (one[b] & other[a])
    })
}

#[inline(always)]
fn in_two_or_more<S: Simd>([a, b, c]: [u16x16<S>; 3]) -> u16x16<S> {
    (a & b) | (c & (a | b))
}
