//! Choosing, in all lanes at once, the cell to guess at.
//!
//! A *pair* is a cell with two candidates. The best has the most open cells in its row, column and
//! box. It earns a bonus if each of its values is in a neighbouring pair, because either guess then
//! forces another cell.

use fearless_simd::Simd;

use super::boxes::Boxes;
use super::vector::Vector;
use crate::grid::MAX_SIZE;

/// The low bits of a key, which hold a cell's index.
#[inline(always)]
pub fn index_bits(boxes: impl Boxes) -> u32 {
    boxes.cell_count().next_power_of_two().ilog2()
}

/// The number of vectors that [`best_pairs`] needs as scratch space.
#[inline(always)]
pub fn room(boxes: impl Boxes) -> usize {
    boxes.cell_count() + 3 * 3 * boxes.size()
}

/// For a row, a column or a box: minus one for each filled cell, then the values that are in the
/// pairs of one of its segments, and of several.
type Unit<V> = [V; 3];

#[inline(always)]
fn add_segment<S: Simd, V: Vector<S>>(
    [score, in_one, in_several]: &mut Unit<V>,
    filled: V,
    paired: V,
) {
    *score += filled;
    *in_several |= *in_one & paired;
    *in_one |= paired;
}

/// The key of each lane's best pair, or zero if it has none. A key is a score and then the index of
/// the cell, so that a maximum finds both.
#[inline(always)]
pub fn best_pairs<S: Simd, V: Vector<S>>(
    simd: S,
    boxes: impl Boxes,
    grid: &[V],
    scratch: &mut [V],
) -> V {
    let (size, zero) = (boxes.size(), V::all(simd, 0));
    let (pairs, units) = scratch[..room(boxes)].split_at_mut(boxes.cell_count());
    let (rows, units) = units.as_chunks_mut::<3>().0.split_at_mut(size);
    let (columns, blocks) = units.split_at_mut(size);
    let mut down = [(zero, zero); MAX_SIZE];
    for band in 0..boxes.width() {
        let rows = &mut rows[band * boxes.height()..][..boxes.height()];
        for stack in 0..boxes.height() {
            let columns = &mut columns[stack * boxes.width()..][..boxes.width()];
            let cells = &grid[boxes.corner(band, stack)..][..boxes.span()];
            let pairs = &mut pairs[boxes.corner(band, stack)..][..boxes.span()];
            let (mut by_rows, mut by_columns) = ([zero; 3], [zero; 3]);
            for row in 0..boxes.height() {
                let (mut filled, mut paired) = (zero, zero);
                for column in 0..boxes.width() {
                    let cell = cells[row * size + column];
                    let rest = cell.without_lowest();
                    let is_filled = V::ones_in(rest.is_zero());
                    let pair = cell.where_else(rest.without_lowest().is_zero(), zero) & !is_filled;
                    pairs[row * size + column] = pair;
                    filled += is_filled;
                    paired |= pair;
                    let above = if row == 0 { (zero, zero) } else { down[column] };
                    down[column] = (above.0 + is_filled, above.1 | pair);
                }
                if stack == 0 {
                    rows[row] = [filled, paired, zero];
                } else {
                    add_segment(&mut rows[row], filled, paired);
                }
                add_segment(&mut by_rows, filled, paired);
            }
            for (column, &(filled, paired)) in columns.iter_mut().zip(&down) {
                if band == 0 {
                    *column = [filled, paired, zero];
                } else {
                    add_segment(column, filled, paired);
                }
                add_segment(&mut by_columns, filled, paired);
            }
            blocks[band * boxes.height() + stack] =
                [by_rows[0], by_rows[1], by_rows[2] | by_columns[2]];
        }
    }
    best_key(simd, boxes, pairs, [rows, columns, blocks])
}

#[inline(always)]
fn best_key<S: Simd, V: Vector<S>>(
    simd: S,
    boxes: impl Boxes,
    pairs: &[V],
    [rows, columns, blocks]: [&mut [Unit<V>]; 3],
) -> V {
    let (size, shift) = (boxes.size(), index_bits(boxes));
    let bonus = V::all(simd, (size as u32 / 2) << shift);
    for (index, [score, ..]) in (0..).zip(&mut *columns) {
        *score = (*score << shift) + V::all(simd, (3 * size as u32) << shift | index);
    }
    let zero = V::all(simd, 0);
    let (mut best, mut first_cell) = (zero, zero);
    for band in 0..boxes.width() {
        let blocks = &blocks[band * boxes.height()..][..boxes.height()];
        for row in band * boxes.height()..(band + 1) * boxes.height() {
            let (pairs, [in_row, _, paired_in_row]) = (&pairs[row * size..][..size], rows[row]);
            for (stack, &[in_box, _, paired_in_box]) in blocks.iter().enumerate() {
                let (score, paired) =
                    (((in_row + in_box) << shift) + first_cell, paired_in_row | paired_in_box);
                for column in stack * boxes.width()..(stack + 1) * boxes.width() {
                    let [in_column, _, paired_in_column] = columns[column];
                    let forces = (pairs[column] & !(paired | paired_in_column)).is_zero();
                    let key = score + in_column + bonus.where_else(forces, zero);
                    best = best.max(zero.where_else(pairs[column].is_zero(), key));
                }
            }
            first_cell += V::all(simd, size as u32);
        }
    }
    best
}
