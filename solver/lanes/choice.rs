//! Choosing, in all lanes at once, the cell to guess at.

use fearless_simd::Simd;

use super::boxes::Boxes;
use super::sweep::MOST_VALUES;
use super::vector::Vector;

/// What the cells of each lane look like.
pub struct Survey<V> {
    /// Of the open cells with the fewest candidates, the one whose row, column and box have the
    /// most. Any cell, if none is open.
    pub choice: V,
    /// Zero if some cell has no candidate.
    pub lowest_cell: V,
}

/// `counts` is room for one vector a cell.
#[inline(always)]
pub fn survey<S: Simd, V: Vector<S>>(
    simd: S,
    boxes: impl Boxes,
    grid: &[V],
    counts: &mut [V],
) -> Survey<V> {
    let (size, zero, one) = (boxes.size(), V::all(simd, 0), V::all(simd, 1));
    let [mut rows, mut columns, mut blocks] = [[zero; MOST_VALUES]; 3];
    let (mut fewest, mut lowest_cell) = (!zero, !zero);
    let cap = V::all(simd, 2);
    for band in 0..boxes.width() {
        for row in band * boxes.height()..(band + 1) * boxes.height() {
            let (cells, counts) = (&grid[row * size..][..size], &mut counts[row * size..][..size]);
            let mut in_row = zero;
            for stack in 0..boxes.height() {
                let mut in_segment = zero;
                for column in stack * boxes.width()..(stack + 1) * boxes.width() {
                    let count = cells[column].count_ones();
                    lowest_cell = lowest_cell.min(count);
                    // A filled cell wraps round to the highest number.
                    counts[column] = count - one - one;
                    fewest = fewest.min(counts[column]);
                    let count = count.min(cap);
                    in_segment += count;
                    columns[column] += count;
                }
                in_row += in_segment;
                blocks[band * boxes.height() + stack] += in_segment;
            }
            rows[row] = in_row;
        }
    }

    // A key is a score and then an index, so the maximum gives both: first of a row, then of the grid.
    const INDEX_BITS: u32 = 5;
    let index_mask = V::all(simd, (1 << INDEX_BITS) - 1);
    for (index, column) in (0..).zip(&mut columns[..size]) {
        *column = *column << INDEX_BITS | V::all(simd, index);
    }
    let (mut best, mut choice) = (zero, zero);
    for band in 0..boxes.width() {
        for row in band * boxes.height()..(band + 1) * boxes.height() {
            let (counts, mut best_in_row) = (&counts[row * size..][..size], zero);
            for stack in 0..boxes.height() {
                let score = (rows[row] + blocks[band * boxes.height() + stack]) << INDEX_BITS;
                for column in stack * boxes.width()..(stack + 1) * boxes.width() {
                    let is_narrowest = V::ones_in(counts[column].simd_eq(fewest));
                    best_in_row = best_in_row.max((score + columns[column]) & is_narrowest);
                }
            }
            let cell = (best_in_row & index_mask) + V::all(simd, (row * size) as u32);
            choice = fearless_simd::Select::select(best_in_row.simd_gt(best), cell, choice);
            best = best.max(best_in_row);
        }
    }
    Survey { choice, lowest_cell }
}
