//! A *chute* is a band or a stack: three boxes that share three lines.
//!
//! In one box, the lines cut the nine values into three sets of three: a *partition*. It is packed
//! with one set in each of three 10-bit fields. A chute is legal if its three partitions give each
//! line all nine values, and such a choice is a *triple*.

use std::{ops::ControlFlow, sync::LazyLock};

use fearless_simd::{prelude::*, u32x16};

use super::{Masks, Pace};
use crate::solver::bits::ones;

pub type Partition = u32;
/// A partition for each box, by its place in that box's list.
pub type Triple = [u16; 3];

/// Partitions are tested this many at a time, and their lists are padded with zeros to fit.
pub const TILE: usize = 32;
const FIELD: usize = 10;
const ALL_VALUES: u32 = 0x1ff;
/// Multiplying a set by this copies it into each field.
const EACH_LINE: u32 = 1 | 1 << FIELD | 1 << (2 * FIELD);
const ALL_LINES: u32 = ALL_VALUES * EACH_LINE;
/// Adding [`ALL_LINES`] carries into these bits from the fields that are not empty.
const CARRIES: u32 = (ALL_VALUES + 1) * EACH_LINE;
const LINE_ORDERS: [[usize; 3]; 6] =
    [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// All 1,680, in rising order.
static PARTITIONS: LazyLock<Vec<Partition>> = LazyLock::new(|| {
    let sets: Vec<u32> = (0..=ALL_VALUES).filter(|set| set.count_ones() == 3).collect();
    let mut all = Vec::new();
    for &last in &sets {
        let middles = sets.iter().filter(|&middle| middle & last == 0);
        all.extend(middles.map(|&middle| pack([ALL_VALUES ^ middle ^ last, middle, last])));
    }
    padded(all)
});

pub struct Chute {
    pub boxes: [Side; 3],
    /// The orders of its lines that leave the candidates as they are. Of each set of triples that
    /// differ by no more than that, only one is listed.
    pub line_orders: Vec<[usize; 3]>,
    pub triple_count: usize,
}

/// A box, as one of its two chutes sees it.
pub struct Side {
    /// The candidates at each of the three places along the lines, packed like a partition.
    places: [u32; 3],
    /// The partitions that the candidates allow, in rising order, and then padding.
    partitions: Vec<Partition>,
    pub len: usize,
}

/// For each partition of one side of a box, a bit for each of the other side that fits it.
pub struct Fits {
    bits: Vec<u32>,
    tiles: usize,
}

#[inline(always)]
fn pack([first, middle, last]: [u32; 3]) -> u32 {
    first | middle << FIELD | last << (2 * FIELD)
}

#[inline(always)]
pub fn line(packed: u32, line: usize) -> u32 {
    packed >> (line * FIELD) & ALL_VALUES
}

fn padded(mut partitions: Vec<Partition>) -> Vec<Partition> {
    partitions.resize(partitions.len().next_multiple_of(TILE), 0);
    partitions
}

/// A bit for each partition of the tile that has, of the bits in `tested`, just those in `wanted`.
#[inline(always)]
fn matching<S: Simd>(simd: S, tile: &[Partition; TILE], tested: u32, wanted: u32) -> u32 {
    let mut bits = 0;
    for half in [0, 16] {
        let partitions = u32x16::from_slice(simd, &tile[half..][..16]);
        let matches = (partitions & tested).simd_eq(wanted) & partitions.simd_ne(0);
        bits |= (matches.to_bitmask() as u32) << half;
    }
    bits
}

/// The cell at `place` along `line`. Lines 0 to 8 are the columns, and 9 to 17 the rows.
#[inline(always)]
pub fn cell_at(line: usize, place: usize) -> usize {
    if line < 9 { place * 9 + line } else { (line - 9) * 9 + place }
}

impl Chute {
    /// Chutes 0 to 2 are the stacks, and 3 to 5 the bands.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, masks: &Masks, index: usize) -> Self {
        let lines: [[u32; 9]; 3] = std::array::from_fn(|line| {
            std::array::from_fn(|place| masks[cell_at(3 * index + line, place)])
        });
        let keeps_lines = |order: &[usize; 3]| (0..3).all(|line| lines[order[line]] == lines[line]);
        let line_orders: Vec<_> = LINE_ORDERS.into_iter().filter(keeps_lines).collect();
        let places = |first: usize| [0, 1, 2].map(|i| pack(lines.map(|line| line[first + i])));
        let boxes = [
            Side::new(simd, places(0), &line_orders[1..]),
            Side::new(simd, places(3), &[]),
            Side::new(simd, places(6), &[]),
        ];
        let mut triple_count = 0;
        for &first in boxes[0].partitions() {
            let needed = boxes[2].barred() & !first;
            for tile in boxes[1].tiles() {
                triple_count += matching(simd, tile, first | needed, needed).count_ones() as usize;
            }
        }
        Self { boxes, line_orders, triple_count }
    }

    /// The triples, in order of their partition in the box `lead`.
    #[inline(always)]
    pub fn triples<S: Simd>(
        &self,
        simd: S,
        lead: usize,
        pace: &mut Pace,
    ) -> ControlFlow<(), Vec<Triple>> {
        // The first box's list is thinned by symmetry, so it is never the one that is looked up.
        let [second, last] = [[1, 2], [0, 2], [0, 1]][lead];
        let (mut triples, lasts) = (Vec::with_capacity(self.triple_count), &self.boxes[last]);
        for (index, &first) in self.boxes[lead].partitions().iter().enumerate() {
            let needed = lasts.barred() & !first;
            for (number, tile) in self.boxes[second].tiles().iter().enumerate() {
                for bit in ones(matching(simd, tile, first | needed, needed)) {
                    let rest = ALL_LINES ^ first ^ tile[bit % TILE];
                    let mut triple = [0; 3];
                    triple[lead] = index as u16;
                    triple[second] = (number * TILE + bit) as u16;
                    triple[last] = lasts.partitions().partition_point(|&other| other < rest) as u16;
                    triples.push(triple);
                }
            }
            pace.spend(self.boxes[second].len)?;
        }
        ControlFlow::Continue(triples)
    }
}

impl Side {
    /// Leaves out the partitions that one of `line_orders` turns into a lower one.
    #[inline(always)]
    fn new<S: Simd>(simd: S, places: [u32; 3], line_orders: &[[usize; 3]]) -> Self {
        let mut side = Self { places, partitions: Vec::with_capacity(2 * TILE), len: 0 };
        let barred = side.barred();
        for tile in PARTITIONS.as_chunks().0 {
            for bit in ones(matching(simd, tile, barred, 0)) {
                side.partitions.push(tile[bit % TILE]);
            }
        }
        for order in line_orders {
            side.partitions.retain(|&packed| packed < pack(order.map(|i| line(packed, i))));
        }
        Self { len: side.partitions.len(), partitions: padded(side.partitions), places }
    }

    /// The values that each line cannot hold.
    #[inline(always)]
    fn barred(&self) -> u32 {
        ALL_LINES & !(self.places[0] | self.places[1] | self.places[2])
    }

    #[inline(always)]
    pub fn partitions(&self) -> &[Partition] {
        &self.partitions[..self.len]
    }

    #[inline(always)]
    pub fn tiles(&self) -> &[[Partition; TILE]] {
        self.partitions.as_chunks().0
    }
}

impl Fits {
    /// A partition by rows and one by columns fit if each row meets each column in a candidate of
    /// the cell where they cross. Then they fill the box in exactly one way.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        side: &Side,
        other: &Side,
        pace: &mut Pace,
    ) -> ControlFlow<(), Self> {
        let tiles = other.tiles().len();
        let mut bits = Vec::with_capacity(side.len * tiles);
        for &partition in side.partitions() {
            let allowed = [0, 1, 2].map(|i| other.places[i] & (line(partition, i) * EACH_LINE));
            for tile in other.tiles() {
                let mut fitting = 0;
                for half in [0, 16] {
                    let others = u32x16::from_slice(simd, &tile[half..][..16]);
                    let mut carries = u32x16::splat(simd, CARRIES);
                    for crossings in allowed {
                        carries &= (others & crossings) + ALL_LINES;
                    }
                    fitting |= (carries.simd_eq(CARRIES).to_bitmask() as u32) << half;
                }
                bits.push(fitting);
            }
            pace.spend(other.len / 4)?;
        }
        ControlFlow::Continue(Self { bits, tiles })
    }

    /// One word for each tile of the other side.
    #[inline(always)]
    pub fn of(&self, partition: usize) -> &[u32] {
        &self.bits[partition * self.tiles..][..self.tiles]
    }

    #[inline(always)]
    pub fn in_tile(&self, partition: usize, tile: usize) -> u32 {
        self.bits[partition * self.tiles + tile]
    }
}
