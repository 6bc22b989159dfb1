//! Making two branches of one node, with the vectors running along its cells.

use fearless_simd::{Simd, SimdMask};

use super::boxes::Boxes;
use super::node::Node;
use super::vector::{Vector, Word};

/// A guess takes its value from the cell's neighbours at once, which saves half a sweep.
pub struct Splitter {
    /// For each row, then column, then box: one bit a cell, in runs as long as a vector.
    members: Vec<u32>,
    /// For each cell, those three units.
    units: Vec<[u8; 3]>,
}

impl Splitter {
    pub fn new(boxes: impl Boxes, run: usize) -> Self {
        let (size, runs) = (boxes.size(), boxes.cell_count().div_ceil(run));
        let mut members = vec![0; 3 * size * runs];
        let units_of = |cell: usize| {
            let (row, column) = (cell / size, cell % size);
            let block = row - row % boxes.height() + column / boxes.width();
            [row, size + column, 2 * size + block].map(|unit| {
                members[unit * runs + cell / run] |= 1 << (cell % run);
                unit as u8
            })
        };
        let units = (0..boxes.cell_count()).map(units_of).collect();
        Self { members, units }
    }

    /// Keeps the lowest candidate of `cell` in `node`, and makes `rest` the branch with its others.
    #[inline(always)]
    pub fn split<S: Simd, V: Vector<S>>(
        &self,
        simd: S,
        boxes: impl Boxes,
        cell: usize,
        [node, rest]: [&mut Node; 2],
    ) {
        let runs = boxes.cell_count().div_ceil(V::LEN);
        let words = &mut node.words_mut::<V::Element>()[..runs * V::LEN];
        let rest = &mut rest.words_mut::<V::Element>()[..runs * V::LEN];
        let candidates: u32 = words[cell].into();
        let others = candidates & candidates.wrapping_sub(1);
        let lowest = candidates ^ others;
        let only_other = if others & others.wrapping_sub(1) == 0 { others } else { 0 };
        let members =
            |kind: usize| &self.members[usize::from(self.units[cell][kind]) * runs..][..runs];
        let (row, column, block) = (members(0), members(1), members(2));
        for run in 0..runs {
            let span = run * V::LEN..(run + 1) * V::LEN;
            let cells = V::from_slice(simd, &words[span.clone()]);
            let is_near = V::Mask::from_bitmask(simd, (row[run] | column[run] | block[run]).into());
            let near = cells.where_else(is_near, V::all(simd, 0));
            (cells ^ near & V::all(simd, lowest)).store_slice(&mut words[span.clone()]);
            (cells ^ near & V::all(simd, only_other)).store_slice(&mut rest[span]);
        }
        words[cell] = Word::truncate(lowest);
        rest[cell] = Word::truncate(others);
    }
}

/// An open cell with the fewest candidates.
#[inline(always)]
pub fn narrowest_cell<S: Simd, V: Vector<S>>(
    simd: S,
    boxes: impl Boxes,
    node: &Node,
) -> Option<usize> {
    const INDEX_BITS: u32 = 10;
    let words = &node.words::<V::Element>()[..boxes.cell_count().next_multiple_of(V::LEN)];
    let mut indexes = V::from_fn(simd, |lane| Word::truncate(lane as u32));
    let mut least = !V::all(simd, 0);
    for run in words.chunks_exact(V::LEN) {
        // A filled cell wraps round to a key above every open one, and so does the padding.
        let excess = V::from_slice(simd, run).count_ones() - V::all(simd, 2);
        least = least.min(excess << INDEX_BITS | indexes);
        indexes += V::all(simd, V::LEN as u32);
    }
    let key = least.reduce_min().into() as usize;
    (key >> INDEX_BITS < boxes.size()).then_some(key % (1 << INDEX_BITS))
}
