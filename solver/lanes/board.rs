//! The kernel: grids side by side, in which all lanes deduce at once.
//!
//! A cell is one vector, a search is one lane of every vector, and a value is one bit:
//!
//! ```text
//!              lane 0      lane 1           lane 31
//!   cell 0   [987654321] [987654321]  ...  [987654321]
//!   ...
//!   cell 80  [987654321] [987654321]  ...  [987654321]
//! ```
//!
//! Moving between cells is then only a matter of which vector to load, so no deduction needs a
//! shift or a shuffle, and each works on all the values at once.

use fearless_simd::{Level, prelude::*, u16x16, u32x8};

use super::boxes::{Boxes, Fixed};
use super::choice::{self, best_pairs};
use super::lone::{Fate, Lone};
use super::node::{NARROW_SIZE, Node};
use super::split::{Splitter, narrowest_cell};
use super::sweep::{Summaries, Sweeper};
use super::transpose;
use super::vector::{LaneSet, MOST_LANES, Vector, lane_set};
use crate::{grid::Shape, solver::bits::ones};

/// A round ends when this many eighths of the busy lanes need other work, or after this many sweeps.
const WAITING_EIGHTHS: u32 = 5;
const MOST_SWEEPS: u32 = 8;
/// A lane whose last sweep placed values in no more boxes than this guesses at once. Waiting for a
/// sweep that changes nothing costs more than the few extra guesses.
const STALLED_BOXES: u32 = 1;
/// Up to this many busy lanes are sooner taken one at a time.
const LONE_SEARCHES: u32 = 3;

/// A [`Board`] for some shape and SIMD level.
pub trait Kernel: Send {
    fn lanes(&self) -> usize;

    /// Deduces in each of `nodes`, one a lane, until enough of the `busy` ones need other work.
    fn advance(&mut self, nodes: &mut [Node], busy: LaneSet) -> Standing;

    /// Guesses in `node`, at `cell` or else at its narrowest, and makes `rest` the other branch.
    /// Returns false if no cell is open.
    fn split(&self, node: &mut Node, cell: Option<usize>, rest: &mut Node) -> bool;
}

/// The busy lanes that need other work. No lane is in two of the sets.
#[derive(Default)]
pub struct Standing {
    pub failed: LaneSet,
    pub solved: LaneSet,
    pub stalled: LaneSet,
    /// The stalled lanes that have a cell with two candidates, and the best such cell of each.
    paired: LaneSet,
    best_pairs: [u16; MOST_LANES],
}

impl Standing {
    #[inline]
    pub fn best_pair(&self, lane: usize) -> Option<usize> {
        (self.paired & 1 << lane != 0).then(|| self.best_pairs[lane].into())
    }
}

pub fn kernel(level: Level, shape: Shape) -> Box<dyn Kernel> {
    #[cfg(target_arch = "x86_64")]
    {
        use fearless_simd::u16x32;
        let sse2 = level.as_sse2().expect("x86-64 has SSE2");
        match (level.as_avx512(), level.as_avx2()) {
            (Some(simd), _) => for_common_shape::<_, u16x32<_>>(simd, shape),
            (_, Some(simd)) => for_common_shape::<_, u16x16<_>>(simd, shape),
            // Processors this old are too rare to earn more copies.
            _ => for_any_shape::<_, u16x16<_>>(sse2, shape),
        }
    }
    // With 128-bit registers too, a vector has 256 bits: the scalar work is shared by more lanes.
    #[cfg(not(target_arch = "x86_64"))]
    fearless_simd::dispatch!(level, simd => for_common_shape::<_, u16x16<_>>(simd, shape))
}

/// A copy for one shape is two or three times as fast as the copy for any. `V` is for cells of 16
/// bits; with 32, more than eight lanes would not fit in the first-level cache.
fn for_common_shape<S: Simd, V: Vector<S>>(simd: S, shape: Shape) -> Box<dyn Kernel> {
    // The copies differ only in their constants, and take most of the time to build.
    if cfg!(debug_assertions) {
        return for_any_shape::<S, V>(simd, shape);
    }
    match (shape.rows(), shape.columns()) {
        (2, 3) => Board::<S, V, _>::boxed(simd, Fixed::<2, 3>),
        (2, 4) => Board::<S, V, _>::boxed(simd, Fixed::<2, 4>),
        (3, 4) => Board::<S, V, _>::boxed(simd, Fixed::<3, 4>),
        (4, 4) => Board::<S, V, _>::boxed(simd, Fixed::<4, 4>),
        (5, 5) => Board::<S, u32x8<S>, _>::boxed(simd, Fixed::<5, 5>),
        _ => for_any_shape::<S, V>(simd, shape),
    }
}

fn for_any_shape<S: Simd, V: Vector<S>>(simd: S, shape: Shape) -> Box<dyn Kernel> {
    match shape.size() {
        _ if shape == Shape::CLASSIC => Board::<S, V, _>::boxed(simd, Fixed::<3, 3>),
        ..=NARROW_SIZE => Board::<S, V, _>::boxed(simd, shape),
        _ => Board::<S, u32x8<S>, _>::boxed(simd, shape),
    }
}

struct Board<S: Simd, V, B> {
    simd: S,
    boxes: B,
    /// The cells, and padding up to a whole number of strips.
    grid: Vec<V>,
    /// Room for the summaries of the sweeps, and then for choosing guesses.
    scratch: Vec<V>,
    splitter: Splitter,
    lone: Option<Lone<S>>,
}

impl<S: Simd, V: Vector<S>, B: Boxes> Kernel for Board<S, V, B> {
    fn lanes(&self) -> usize {
        V::LEN
    }

    fn advance(&mut self, nodes: &mut [Node], busy: LaneSet) -> Standing {
        let Self { simd, boxes, .. } = *self;
        if const { size_of::<V::Element>() == size_of::<u16>() }
            && busy.count_ones() <= LONE_SEARCHES
            && let Some(lone) = &mut self.lone
        {
            let mut standing = Standing::default();
            for lane in ones(busy) {
                *match simd.vectorize(
                    #[inline(always)]
                    || lone.settle(boxes, &mut nodes[lane]),
                ) {
                    Fate::Failed => &mut standing.failed,
                    Fate::Solved => &mut standing.solved,
                    Fate::Stalled => &mut standing.stalled,
                } |= 1 << lane;
            }
            return standing;
        }
        self.simd.vectorize(
            #[inline(always)]
            || transpose::load(simd, nodes, self.padded_grid()),
        );
        let standing = self.simd.vectorize(
            #[inline(always)]
            || self.deduce(busy),
        );
        self.simd.vectorize(
            #[inline(always)]
            || transpose::store(self.padded_grid(), nodes),
        );
        standing
    }

    fn split(&self, node: &mut Node, cell: Option<usize>, rest: &mut Node) -> bool {
        let Self { simd, boxes, .. } = *self;
        simd.vectorize(
            #[inline(always)]
            move || {
                let cell = match cell {
                    None => narrowest_cell::<S, V>(simd, boxes, node),
                    given => given,
                };
                let Some(cell) = cell else { return false };
                self.splitter.split::<S, V>(simd, boxes, cell, [node, rest]);
                true
            },
        )
    }
}

impl<S: Simd, V: Vector<S>, B: Boxes> Board<S, V, B> {
    fn boxed(simd: S, boxes: B) -> Box<dyn Kernel> {
        let zero = V::all(simd, 0);
        let grid = vec![zero; transpose::room::<S, V>(boxes.cell_count())];
        let scratch = vec![zero; Summaries::<V>::room(boxes).max(choice::room(boxes))];
        Box::new(Self {
            simd,
            boxes,
            grid,
            scratch,
            splitter: Splitter::new(boxes, V::LEN),
            lone: Lone::new(simd, boxes),
        })
    }

    /// With a length that is constant where the shape is.
    #[inline(always)]
    fn padded_grid(&mut self) -> &mut [V] {
        &mut self.grid[..transpose::room::<S, V>(self.boxes.cell_count())]
    }

    #[inline(always)]
    fn deduce(&mut self, busy: LaneSet) -> Standing {
        let Self { simd, boxes, .. } = *self;
        let grid = &mut self.grid[..boxes.cell_count()];
        let all_values = V::all(simd, (1 << boxes.size()) - 1);
        let mut sweeper = Sweeper::new(boxes, V::all(simd, 0));
        let mut summaries = Summaries::new(boxes, &mut self.scratch);
        sweeper.summarize(grid, &mut summaries);
        let mut standing = Standing::default();
        let enough = (WAITING_EIGHTHS * busy.count_ones()).div_ceil(8);
        for sweeps in 1..=MOST_SWEEPS {
            let tally = sweeper.sweep(grid, &mut summaries);
            // With all values placed and no cell empty, a lane is solved: each box was held against
            // the final state of the boxes before it.
            standing.solved = busy & lane_set(tally.placed.simd_eq(all_values));
            standing.failed = busy & lane_set(tally.placeable.simd_ne(all_values));
            let ended = standing.solved | standing.failed;
            let is_slow = tally.changed_boxes.simd_le(V::all(simd, STALLED_BOXES));
            standing.stalled = if sweeps == 1 { 0 } else { busy & !ended & lane_set(is_slow) };
            if (ended | standing.stalled).count_ones() >= enough {
                break;
            }
        }
        standing.failed |= busy & with_an_empty_cell(boxes, grid);
        standing.solved &= !standing.failed;
        standing.stalled &= !standing.failed;
        if standing.stalled != 0 {
            let keys = best_pairs(simd, boxes, grid, &mut self.scratch);
            standing.paired = !lane_set(keys.is_zero());
            let cells = keys & V::all(simd, (1 << choice::index_bits(boxes)) - 1);
            for (choice, &cell) in standing.best_pairs.iter_mut().zip(cells.as_slice()) {
                *choice = cell.into() as u16;
            }
        }
        standing
    }
}

#[inline(always)]
fn with_an_empty_cell<S: Simd, V: Vector<S>>(boxes: impl Boxes, grid: &[V]) -> LaneSet {
    let mut lowest = grid[0];
    // Row by row, so that the minima do not all wait for each other.
    for row in grid.chunks_exact(boxes.size()) {
        let mut in_row = row[0];
        for &cell in &row[1..] {
            in_row = in_row.min(cell);
        }
        lowest = lowest.min(in_row);
    }
    lane_set(lowest.is_zero())
}
