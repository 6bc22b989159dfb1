//! Belief propagation: a quick guess at a whole solution, for the search to try first.
//!
//! Each value has a chance of being in each cell of a box. From those, it *claims* the cells, rows
//! and columns that it crosses, and each of them answers with its *room*: one over the rival
//! claims. A chance is the product of its three rooms, scaled so that the box holds the value once.
//!
//! Left to itself, this freezes within twenty sweeps on a grid with a few faults. So it is
//! tempered: low chances get a boost, and no claim can be certain. It then keeps moving until it
//! falls into a grid with no fault, or nearly none. A sparser grid needs a lower temperature.
//!
//! Beliefs only order the guesses. They remove no candidate, so they cannot change a verdict.

use fearless_simd::Simd;

use super::literal::{Candidate, Group};
use super::per_value::{PerValue, Stored};
use super::problem::CELL;
use super::trail::Trail;
use super::tuning::beliefs::*;
use crate::grid::{MAX_SIZE, Shape};
use crate::solver::bits::ones;

/// Bounds on chances and claims, which keep products clear of slow subnormal numbers.
const LEAST_CHANCE: f32 = 1e-4;
const TINY: f32 = 1e-6;

/// The rows and columns of a 3x8 box.
const MOST_LINES: usize = 11;

#[derive(Default)]
pub struct Beliefs {
    /// The open cells of each box.
    boxes: Vec<Vec<Cell>>,
    /// For each box, its claims on the rows and then the columns that cross it.
    claims: Vec<Stored>,
    temperature: f32,
    rows: usize,
    columns: usize,
}

struct Cell {
    /// Zero for a value that is no candidate. Otherwise, the lower the likelier.
    boost: Stored,
    room: Stored,
    group: Group,
    /// Its row and its column, among the lines of its box.
    lines: [usize; 2],
}

/// The box that is being updated. Weights are chances that are not yet scaled by their `total`.
struct BoxUpdate<S: Simd> {
    simd: S,
    rooms: [PerValue<S>; MOST_LINES],
    in_lines: [PerValue<S>; MOST_LINES],
    in_cells: [PerValue<S>; MAX_SIZE],
    total: PerValue<S>,
}

impl Beliefs {
    /// With thinner boxes, the search fills a grid sooner by itself.
    pub fn suit(shape: Shape) -> bool {
        shape.rows().min(shape.columns()) >= 3
    }

    /// Starts afresh on the cells that have several candidates.
    pub fn reset(&mut self, shape: Shape, trail: &Trail, random: &mut fastrand::Rng) {
        let (size, rows, columns) = (shape.size(), shape.rows(), shape.columns());
        (self.rows, self.columns, self.temperature) = (rows, columns, FIRST_TEMPERATURE);
        self.boxes.iter_mut().for_each(Vec::clear);
        self.boxes.resize_with(size, Vec::new);
        for cell in 0..shape.cell_count() {
            let [row, column, block] = shape.units_of(cell);
            let (group, mut boost) = (trail.problem.group(CELL, row, column), Stored([0.0; _]));
            let Some(values) = trail.open_bits(group) else { continue };
            ones(values).for_each(|value| boost.0[value] = 1.0 + random.f32());
            let (room, lines) = (Stored([1.0; _]), [row % rows, rows + column % columns]);
            self.boxes[block].push(Cell { boost, room, group, lines });
        }
        self.claims.clear();
        self.claims.resize(size * (rows + columns), Stored([0.25; _]));
    }

    /// Updates each box in turn, and says whether the beliefs have settled.
    #[inline(always)]
    pub fn sweep<S: Simd>(&mut self, simd: S) -> bool {
        let (zero, lines) = (PerValue::all(simd, 0.0), self.rows + self.columns);
        let (rooms, in_lines, in_cells) = ([zero; _], [zero; _], [zero; _]);
        let mut weights = BoxUpdate { simd, rooms, in_lines, in_cells, total: zero };
        let (mut squares, exponent) = (zero, (-256.0 * self.temperature) as i32);
        for block in 0..self.boxes.len() {
            for line in 0..lines {
                weights.rooms[line] = self.rival_claims(simd, block, line).recip();
                weights.in_lines[line] = zero;
            }
            weights.share_cells(&mut self.boxes[block]);
            weights.claim_lines(&mut self.claims[block * lines..][..lines]);
            let scale = weights.total.recip();
            for (cell, &weight) in self.boxes[block].iter_mut().zip(&weights.in_cells) {
                let chances = weight * scale + LEAST_CHANCE;
                squares = squares + chances * chances;
                cell.boost.store(chances.rough_power(exponent).zero_like(cell.boost.load(simd)));
            }
        }
        let certainty = squares.sum() / self.boxes.iter().map(Vec::len).sum::<usize>() as f32;
        let change = THERMOSTAT_GAIN * (certainty - LIVELY_CERTAINTY);
        self.temperature = (self.temperature + change).clamp(0.01, FIRST_TEMPERATURE);
        certainty > SETTLED_CERTAINTY
    }

    /// What the other boxes claim of one of a box's lines.
    #[inline(always)]
    fn rival_claims<S: Simd>(&self, simd: S, block: usize, line: usize) -> PerValue<S> {
        // A band has as many boxes as a box has rows.
        let (rows, columns, stack) = (self.rows, self.columns, block % self.rows);
        let (first, step, count) =
            if line < rows { (block - stack, 1, rows) } else { (stack, rows, columns) };
        let mut rivals = PerValue::all(simd, TINY);
        for other in (0..count).map(|nth| first + nth * step).filter(|&other| other != block) {
            rivals = rivals + self.claims[other * (rows + columns) + line].load(simd);
        }
        rivals
    }

    /// The likeliest candidate of each cell.
    pub fn favourites(&self, trail: &Trail) -> impl Iterator<Item = Candidate> {
        self.boxes.iter().flatten().filter_map(|cell| {
            let values = ones(trail.open_bits(cell.group)?);
            let value = values.min_by_key(|&value| cell.boost.0[value].to_bits())?;
            Some(trail.problem.member(cell.group, value))
        })
    }
}

impl<S: Simd> BoxUpdate<S> {
    /// Lets the values of a box compete for its cells.
    #[inline(always)]
    fn share_cells(&mut self, cells: &mut [Cell]) {
        let simd = self.simd;
        // Keeps a value that the box already has from dividing zero by zero.
        let [mut before, mut after] = [PerValue::all(simd, TINY.powi(4)); 2];
        for (cell, weight) in cells.iter().zip(&mut self.in_cells) {
            *weight = cell.boost.load(simd) * self.rooms[cell.lines[0]] * self.rooms[cell.lines[1]];
            before = before + *weight * cell.room.load(simd);
        }
        for (cell, weight) in cells.iter_mut().zip(&mut self.in_cells) {
            let room = cell.room.load(simd);
            let claims = bounded(simd, *weight / rest(before, *weight * room, CELL_DOUBT));
            let rivals = rest(PerValue::all(simd, claims.sum()), claims, CELL_DOUBT);
            let room = ease(room, rivals.recip(), CELL_INERTIA);
            cell.room.store(room);
            *weight = *weight * room;
            after = after + *weight;
            for line in cell.lines {
                self.in_lines[line] = self.in_lines[line] + *weight;
            }
        }
        self.total = after;
    }

    #[inline(always)]
    fn claim_lines(&self, claims: &mut [Stored]) {
        for ((claim, &room), &weight) in claims.iter_mut().zip(&self.rooms).zip(&self.in_lines) {
            let odds = bounded(self.simd, weight / (room * rest(self.total, weight, LINE_DOUBT)));
            claim.store(ease(claim.load(self.simd), odds, LINE_INERTIA));
        }
    }
}

#[inline(always)]
fn rest<S: Simd>(whole: PerValue<S>, part: PerValue<S>, doubt: f32) -> PerValue<S> {
    (whole - part).max(whole * doubt)
}

#[inline(always)]
fn ease<S: Simd>(old: PerValue<S>, new: PerValue<S>, inertia: f32) -> PerValue<S> {
    old * inertia + new * (1.0 - inertia)
}

#[inline(always)]
fn bounded<S: Simd>(simd: S, claims: PerValue<S>) -> PerValue<S> {
    claims.max(PerValue::all(simd, TINY * TINY)).min(PerValue::all(simd, 1.0 / TINY))
}
