//! Random full grids, built with no search and so with no dead ends.
//!
//! First each box shares out the values among its columns, giving none a value that it has in a
//! box above. Then each row takes one value from each column's share in its band. Both steps are
//! perfect matchings in a regular bipartite graph, which always has one (Kőnig's theorem), and
//! every full grid can come out of them.
//!
//! That favours grids whose shares can be dealt in few ways. Turning the grid on its side and
//! dealing its rows again evens out much of that.

use super::random::Random;
use crate::grid::{MAX_SIZE, Shape};

/// Up to this size there are so few grids that people would notice some coming more often.
const SMALL_SIZE: usize = 6;

/// The times that a grid is turned and dealt again. They are odd, so it starts on its side.
fn turns(size: usize) -> usize {
    if size <= SMALL_SIZE { 5 } else { 1 }
}

pub fn full_grid(shape: Shape, random: &mut Random) -> Vec<u8> {
    let (size, mut height) = (shape.size(), shape.columns());
    let mut cells = first_grid(size, height, random);
    for _ in 0..turns(size) {
        height = size / height;
        let mut turned = Vec::with_capacity(cells.len());
        for first in (0..size).step_by(height) {
            let mut shares = [0; MAX_SIZE];
            for (share, row) in shares.iter_mut().zip(cells.chunks(size)) {
                *share = row[first..first + height].iter().fold(0, |all, value| all | 1 << value);
            }
            deal_band(&mut shares[..size], height, random, &mut turned);
        }
        cells = turned;
    }
    if size <= SMALL_SIZE {
        let rows = shuffled_lines(size, shape.rows(), random);
        let columns = shuffled_lines(size, shape.columns(), random);
        let moved = |cell: usize| cells[rows[cell / size] * size + columns[cell % size]];
        cells = (0..size * size).map(moved).collect();
    }
    let mut labels: [u8; MAX_SIZE] = std::array::from_fn(|value| value as u8 + 1);
    random.shuffle(&mut labels[..size]);
    cells.iter_mut().for_each(|value| *value = labels[usize::from(*value)]);
    cells
}

/// An order of the lines that keeps each `thickness` of them together.
fn shuffled_lines(size: usize, thickness: usize, random: &mut Random) -> Vec<usize> {
    let mut lines: Vec<usize> = (0..size).collect();
    let mut bands: Vec<_> = lines.chunks_mut(thickness).collect();
    bands.iter_mut().for_each(|band| random.shuffle(band));
    random.shuffle(&mut bands);
    bands.into_iter().flatten().map(|line| *line).collect()
}

/// Values count from 0 here.
fn first_grid(size: usize, height: usize, random: &mut Random) -> Vec<u8> {
    let (width, mut cells) = (size / height, Vec::with_capacity(size * size));
    let mut unused = [(1u32 << size) - 1; MAX_SIZE];
    for _band in 0..width {
        let mut shares = [0; MAX_SIZE];
        for first in (0..size).step_by(width) {
            let columns = || (first..first + width).cycle().take(size);
            let mut allowed = [0; MAX_SIZE];
            allowed.iter_mut().zip(columns()).for_each(|(mask, column)| *mask = unused[column]);
            for (column, value) in columns().zip(Matching::random(&allowed[..size], random)) {
                shares[column] |= 1 << value;
                unused[column] &= !(1 << value);
            }
        }
        deal_band(&mut shares[..size], height, random, &mut cells);
    }
    cells
}

/// Appends `height` rows, each with one value from each column's share.
fn deal_band(shares: &mut [u32], height: usize, random: &mut Random, cells: &mut Vec<u8>) {
    for _row in 0..height {
        let values = Matching::random(shares, random);
        shares.iter_mut().zip(values).for_each(|(share, value)| *share ^= 1 << value);
        cells.extend_from_slice(&values[..shares.len()]);
    }
}

/// Gives each slot a different value, from those that its mask allows.
struct Matching<'a> {
    allowed: &'a [u32],
    random: &'a mut Random,
    value_of: [u8; MAX_SIZE],
    slot_of: [u8; MAX_SIZE],
    taken: u32,
    /// The values whose slots have been asked to move, for the sake of the newest slot.
    asked: u32,
}

impl<'a> Matching<'a> {
    fn random(allowed: &'a [u32], random: &'a mut Random) -> [u8; MAX_SIZE] {
        let (value_of, slot_of) = ([0; MAX_SIZE], [0; MAX_SIZE]);
        let mut matching = Self { allowed, random, value_of, slot_of, taken: 0, asked: 0 };
        for slot in 0..allowed.len() {
            matching.asked = 0;
            let is_matched = matching.take_free(slot) || matching.take_from_another(slot);
            debug_assert!(is_matched);
        }
        matching.value_of
    }

    #[inline(always)]
    fn take_free(&mut self, slot: usize) -> bool {
        let free = self.allowed[slot] & !self.taken;
        if free != 0 {
            let value = self.pick(free);
            self.assign(slot, value);
        }
        free != 0
    }

    fn take_from_another(&mut self, slot: usize) -> bool {
        while self.allowed[slot] & !self.asked != 0 {
            let value = self.pick(self.allowed[slot] & !self.asked);
            self.asked |= 1 << value;
            let holder = usize::from(self.slot_of[value]);
            if self.take_free(holder) || self.take_from_another(holder) {
                self.assign(slot, value);
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn assign(&mut self, slot: usize, value: usize) {
        self.value_of[slot] = value as u8;
        self.slot_of[value] = slot as u8;
        self.taken |= 1 << value;
    }

    /// The first of `values` from a random place on, going round.
    #[inline(always)]
    fn pick(&mut self, values: u32) -> usize {
        let start = self.random.below(self.allowed.len());
        (start + values.rotate_right(start as u32).trailing_zeros() as usize) % u32::BITS as usize
    }
}
