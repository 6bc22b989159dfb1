//! The same deductions for one search alone, with a box in each lane.
//!
//! One visit then updates all the boxes, from what they held before it. That takes about twice as
//! many visits as sweeps, but each costs a ninth as much on a 9x9.

use fearless_simd::{prelude::*, u8x32, u16x16};

use super::boxes::{Boxes, each_cell};
use super::node::{NARROW_SIZE, Node};
use super::sweep::{Summaries, Sweeper};
use super::vector::{Vector, lane_set};

/// What became of a search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Failed,
    Solved,
    Stalled,
}

pub struct Lone<S: Simd> {
    simd: S,
    /// The shuffles that bring each box the other boxes of its band, and then those of its stack.
    neighbours: Vec<u8x32<S>>,
    /// The cells of the first box, as they lie in a grid, and then the summaries.
    scratch: Vec<u16x16<S>>,
}

impl<S: Simd> Lone<S> {
    /// `None` if there are more boxes than lanes.
    pub fn new(simd: S, boxes: impl Boxes) -> Option<Self> {
        let (size, in_band) = (boxes.size(), boxes.height());
        let shuffle = |source: &dyn Fn(usize) -> usize| {
            u8x32::from_fn(simd, |byte| (2 * (source(byte / 2) % size) + byte % 2) as u8)
        };
        let across =
            (1..in_band).map(|nth| shuffle(&|own| own - own % in_band + (own + nth) % in_band));
        let down = (1..boxes.width()).map(|nth| shuffle(&|own| own + nth * in_band));
        (size <= NARROW_SIZE).then(|| Self {
            simd,
            neighbours: across.chain(down).collect(),
            scratch: vec![u16x16::splat(simd, 0); boxes.span() + Summaries::<()>::room(boxes)],
        })
    }

    /// Deduces all that it can in `node`.
    #[inline(always)]
    pub fn settle(&mut self, boxes: impl Boxes, node: &mut Node) -> Fate {
        let (size, zero) = (boxes.size(), u16x16::splat(self.simd, 0));
        let words = &mut node.words_mut::<u16>()[..boxes.cell_count()];
        let (cells, summaries) = self.scratch.split_at_mut(boxes.span());
        let mut summaries = Summaries::new(boxes, summaries);
        let (across, down) =
            self.neighbours[..boxes.height() + boxes.width() - 2].split_at(boxes.height() - 1);
        each_cell!(boxes, |row, column, _index| {
            let mut cell = [0; NARROW_SIZE];
            for (block, word) in cell[..size].iter_mut().enumerate() {
                *word = words[boxes.corner(block / boxes.height(), block % boxes.height())
                    + row * size
                    + column];
            }
            cells[row * size + column] = cell.simd_into(self.simd);
        });

        let (in_use, all_values) = ((1 << size) - 1, u16x16::all(self.simd, (1 << size) - 1));
        let mut sweeper = Sweeper::new(boxes, zero);
        sweeper.summarize_box((0, 0), cells, &mut summaries);
        let fate = loop {
            let (rows, columns) = summaries.around(boxes, 0, 0);
            spread(rows, across);
            spread(columns, down);
            let before = sweeper.cells;
            let (placed, placeable) = sweeper.visit((0, 0), cells, &mut summaries);
            let (mut changes, mut lowest) = (zero, !zero);
            for (&cell, &before) in sweeper.cells[..size].iter().zip(&before) {
                changes |= cell ^ before;
                lowest = lowest.min(cell);
            }
            if in_use & lane_set(placeable.simd_ne(all_values) | lowest.is_zero()) != 0 {
                return Fate::Failed;
            }
            if in_use & !lane_set(changes.is_zero()) == 0 {
                // A full grid that a visit leaves as it is has been held against itself.
                break if in_use & lane_set(placed.simd_ne(all_values)) == 0 {
                    Fate::Solved
                } else {
                    Fate::Stalled
                };
            }
        };

        each_cell!(boxes, |row, column, _index| {
            for (block, &word) in cells[row * size + column].as_slice()[..size].iter().enumerate() {
                words[boxes.corner(block / boxes.height(), block % boxes.height())
                    + row * size
                    + column] = word;
            }
        });
        fate
    }
}

/// Makes the summaries after the first those of each box's neighbours.
#[inline(always)]
fn spread<S: Simd>(summaries: &mut [u16x16<S>], neighbours: &[u8x32<S>]) {
    let (own, others) = summaries.split_at_mut(neighbours.len() + 2);
    for (other, &shuffle) in others.chunks_exact_mut(own.len()).zip(neighbours) {
        for (theirs, ours) in other.iter_mut().zip(&*own) {
            *theirs = ours.swizzle_dyn(shuffle);
        }
    }
}
