//! Choosing the cheapest way to nest the sum, and what to do when its tables cannot be had.

use std::collections::BTreeMap;

use fearless_simd::{Level, Simd, dispatch};

use super::Masks;
use super::chute::{Chute, Side, TILE, Triple, cell_at};
use super::sum::Tile;
use crate::solver::bits::ones;
use crate::solver::twins::{sets_of_twins, twins};

/// About one in this many pairs of a box's partitions fit each other.
const PAIRS_PER_FIT: usize = 7;
/// No partition fits more than this many.
const MOST_FITS: usize = 216;
/// Turning a column of a table into a vector, in terms of the sum.
const GATHER_COST: usize = 3;
/// What merging a triple with its twins takes, while it lasts.
const MERGING_BYTES: usize = 64;

/// The chutes that play the stacks. The three across them play the bands.
#[derive(Clone, Copy)]
pub struct Roles {
    /// Its triples are the terms, which threads share.
    pub outer: usize,
    /// Its triples go one to a lane.
    pub middle: usize,
    /// Its triples are the innermost loop.
    pub inner: usize,
}

/// A puzzle's partitions, which are small, and so the sizes of its tables, which may not be.
pub struct Plan {
    pub(super) masks: Masks,
    pub(super) chutes: [Chute; 6],
    pub(super) roles: Roles,
}

impl Roles {
    fn all() -> impl Iterator<Item = Self> {
        (0..6).flat_map(|outer| {
            let next = |step| outer / 3 * 3 + (outer + step) % 3;
            [(1, 2), (2, 1)].map(|(a, b)| Self { outer, middle: next(a), inner: next(b) })
        })
    }

    /// The chute that plays the band at `index`.
    pub fn band(self, index: usize) -> usize {
        (1 - self.outer / 3) * 3 + index
    }
}

impl Plan {
    pub fn new(level: Level, masks: &[u32]) -> Self {
        let masks: &Masks = masks.try_into().expect("the masks of a 9x9");
        let chutes = dispatch!(level, simd => all_chutes(simd, masks));
        let cost = |&roles: &Roles| chutes[roles.outer].triple_count * term_cost(&chutes, roles);
        let roles = Roles::all().min_by_key(cost).expect("there are twelve ways");
        Self { masks: *masks, chutes, roles }
    }

    /// Roughly, in processor cycles.
    pub fn cost(&self) -> usize {
        let sets = sets_of_twins(&self.masks, 9).into_iter();
        let orders: usize = sets.flat_map(|set| 1..=set.count_ones() as usize).product();
        self.chutes[self.roles.outer].triple_count.div_ceil(orders) * self.term_cost()
    }

    pub(super) fn term_cost(&self) -> usize {
        term_cost(&self.chutes, self.roles)
    }

    /// A bound on the tables and one thread's workspace together.
    pub fn bytes(&self) -> usize {
        let Roles { outer, middle, inner } = self.roles;
        let triples = |chute: usize| self.chutes[chute].triple_count;
        let lists = MERGING_BYTES * triples(outer)
            + 2 * size_of::<Triple>() * (triples(middle) + triples(inner));
        let band_bytes = |index: usize| {
            let band = &self.chutes[self.roles.band(index)];
            let columns = |stack: usize| &self.chutes[stack].boxes[index];
            let rows = |stack: usize| band.boxes[stack % 3].len;
            let fits = |stack| size_of::<u32>() * rows(stack) * (columns(stack).len / TILE + 1);
            let links = size_of::<u16>() * rows(middle) * columns(middle).len.min(MOST_FITS);
            let tiles = (columns(middle).len + 1 + TILE) * columns(inner).tiles().len();
            let lists = 2 * size_of::<Triple>() * band.triple_count;
            lists + fits(outer) + fits(middle) + fits(inner) + links + size_of::<Tile>() * tiles
        };
        lists + (0..3).map(band_bytes).sum::<usize>()
    }

    /// Puzzles with smaller tables, each with the number of solutions that one of its own stands
    /// for. They keep a value and its twins to set lines of the loosest box, which, unlike filling
    /// a cell, adds nothing to the length of the sum.
    pub fn split(&self) -> Vec<(Vec<u32>, u32)> {
        let sides = (0..6).flat_map(|chute| (0..3).map(move |index| (chute, index)));
        let looseness = |&(chute, index): &(usize, usize)| self.chutes[chute].boxes[index].len;
        let (chute, index) = sides.max_by_key(looseness).expect("there are eighteen sides");
        let cells = |line| (0..3).map(move |i| cell_at(3 * chute + line, 3 * index + i));
        let lines_of = |set: u32| {
            (0..3).filter(move |&line| cells(line).any(|cell| self.masks[cell] & set != 0))
        };
        let sets = twins(&self.masks, 9).into_iter();
        let set = sets.max_by_key(|&set| lines_of(set).count()).expect("there are nine values");

        // The ways to give each line so many of the twins, with like lines in one order.
        let mut ways = BTreeMap::from([([0; 3], 1)]);
        for _ in ones(set) {
            for (shares, count) in std::mem::take(&mut ways) {
                for line in lines_of(set).filter(|&line| shares[line] < 3) {
                    let mut more = shares;
                    more[line] += 1;
                    let orders = self.chutes[chute].line_orders.iter();
                    let more = orders.map(|order| order.map(|i| more[i])).min().unwrap_or(more);
                    *ways.entry(more).or_default() += count;
                }
            }
        }
        let kept_to = |shares: [usize; 3]| {
            let (mut masks, mut values) = (self.masks.to_vec(), ones(set));
            for (line, share) in shares.into_iter().enumerate() {
                let own = values.by_ref().take(share).fold(0, |own, value| own | 1 << value);
                for place in 0..9 {
                    let kept = if place / 3 == index { own | !set } else { !own };
                    masks[cell_at(3 * chute + line, place)] &= kept;
                }
            }
            masks
        };
        ways.into_iter().map(|(shares, count)| (kept_to(shares), count)).collect()
    }
}

#[inline(always)]
fn all_chutes<S: Simd>(simd: S, masks: &Masks) -> [Chute; 6] {
    let mut chutes = Vec::with_capacity(6);
    for index in 0..6 {
        chutes.push(Chute::new(simd, masks, index));
    }
    chutes.try_into().ok().expect("there are six")
}

fn term_cost(chutes: &[Chute; 6], roles: Roles) -> usize {
    let (middle, inner) = (&chutes[roles.middle], &chutes[roles.inner]);
    let gathering = GATHER_COST * inner.boxes.iter().map(|side: &Side| side.len).sum::<usize>();
    let summing = middle.triple_count.div_ceil(TILE) * (gathering + inner.triple_count);
    let tabulating = |index: usize| {
        let band = &chutes[roles.band(index)];
        let pairs = band.triple_count / PAIRS_PER_FIT;
        let rows = pairs.min(band.boxes[roles.middle % 3].len);
        let per_tile = pairs + middle.boxes[index].len * (2 + rows / PAIRS_PER_FIT);
        band.triple_count + per_tile * inner.boxes[index].tiles().len()
    };
    1 + middle.triple_count + summing + (0..3).map(tabulating).sum::<usize>()
}
