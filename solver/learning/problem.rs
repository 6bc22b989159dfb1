//! A puzzle as exactly-one groups of candidates.
//!
//! Each candidate is in four groups, and has one bit in each group's mask:
//!
//! | Kind       | One group for each | Its bits are        |
//! |------------|--------------------|---------------------|
//! | [`CELL`]   | cell               | values              |
//! | [`ROW`]    | row and value      | columns             |
//! | [`COLUMN`] | column and value   | rows                |
//! | [`BOX`]    | box and value      | positions in a box  |
//!
//! The same puzzle always gets the same numbering, so threads can exchange clauses.

use bytemuck::Zeroable;

use super::literal::{Candidate, Group};
use super::table::{ByCandidate, ByGroup, List};
use crate::{
    grid::Shape,
    solver::bits::{ones, only_value},
};

pub const CELL: usize = 0;
pub const ROW: usize = 1;
pub const COLUMN: usize = 2;
pub const BOX: usize = 3;

const CELLS: usize = 1 << 10;

/// A candidate's group of each kind, and its bit there.
#[derive(Clone, Copy, Zeroable)]
pub struct Seats {
    pub groups: [Group; 4],
    pub bits: [u8; 4],
}

#[derive(Zeroable)]
pub struct Problem {
    pub size: usize,
    /// The puzzle's givens, and the singles that follow from them.
    pub givens: List<u8, CELLS>,
    pub seats: ByCandidate<Seats>,
    /// The bits of each group that have a candidate. None, if a given fills the group.
    pub masks: ByGroup<u32>,
    members: ByGroup<[Candidate; 32]>,
    /// The boxes that `layout` is for.
    boxes: [usize; 2],
    /// For each cell: its row, column and box, and its position in the box.
    layout: List<[u8; 4], CELLS>,
}

/// The values that each row, column and box has used.
struct Used([[u32; 32]; 3]);

impl Used {
    fn around(&self, [row, column, block, _]: [u8; 4]) -> u32 {
        let of = |kind: usize, unit: u8| self.0[kind][usize::from(unit) % 32];
        of(0, row) | of(1, column) | of(2, block)
    }

    fn add(&mut self, place: [u8; 4], value_bit: u32) {
        for (used, unit) in self.0.iter_mut().zip(place) {
            used[usize::from(unit) % 32] |= value_bit;
        }
    }
}

impl Problem {
    /// Returns false if the givens repeat a value, or leave some group with no candidate.
    pub fn build(&mut self, shape: Shape, marks: &[u32]) -> bool {
        self.lay_out(shape);
        self.givens.refill(marks.iter().map(|&mask| only_value(mask)));
        let Some(used) = self.fill_naked_singles(marks) else { return false };

        let size = self.size;
        self.seats.truncate(0);
        self.masks.reset(4 * size * size, 0);
        let mut blanks = 0;
        for cell in (0..size * size).filter(|&cell| self.givens[cell] == 0) {
            blanks += 1;
            let [row, column, block, position] = self.layout[cell];
            let first = [(ROW, row), (COLUMN, column), (BOX, block)]
                .map(|(kind, unit)| (kind * size + usize::from(unit)) * size);
            for value in ones(marks[cell] & !used.around(self.layout[cell])) {
                let groups = [cell, first[0] + value, first[1] + value, first[2] + value];
                let seats = Seats {
                    groups: groups.map(|group| Group(group as u16)),
                    bits: [value as u8, column, row, position],
                };
                let candidate = Candidate(self.seats.len() as u16);
                for (group, bit) in seats.groups.into_iter().zip(seats.bits) {
                    self.masks[group] |= 1 << bit;
                    self.members[group][usize::from(bit) % 32] = candidate;
                }
                self.seats.push(seats);
            }
        }
        self.masks.iter().filter(|&&mask| mask != 0).count() == 4 * blanks
    }

    fn lay_out(&mut self, shape: Shape) {
        let boxes = [shape.rows(), shape.columns()];
        if std::mem::replace(&mut self.boxes, boxes) == boxes {
            return;
        }
        self.size = shape.size();
        let place = |cell| {
            let [row, column, block] = shape.units_of(cell);
            let position = row % shape.rows() * shape.columns() + column % shape.columns();
            [row, column, block, position].map(|index| index as u8)
        };
        self.layout.refill((0..shape.cell_count()).map(place));
    }

    /// Singles cost far less here than as variables.
    fn fill_naked_singles(&mut self, marks: &[u32]) -> Option<Used> {
        let mut used = Used([[0; 32]; 3]);
        for (&given, &place) in self.givens.iter().zip(self.layout.iter()) {
            let value_bit = (1 << given) >> 1;
            if used.around(place) & value_bit != 0 {
                return None;
            }
            used.add(place, value_bit);
        }
        loop {
            let mut filled = 0;
            for ((given, &place), marked) in
                self.givens.iter_mut().zip(self.layout.iter()).zip(marks)
            {
                let left = marked & !used.around(place);
                if (*given == 0) & left.is_power_of_two() {
                    *given = left.ilog2() as u8 + 1;
                    used.add(place, left);
                    filled += 1;
                }
            }
            if filled == 0 {
                return Some(used);
            }
        }
    }

    /// For [`CELL`], `unit` is the row and `index` the column. Otherwise `index` is the value.
    pub fn group(&self, kind: usize, unit: usize, index: usize) -> Group {
        Group(((kind * self.size + unit) * self.size + index) as u16)
    }

    #[inline(always)]
    pub fn member(&self, group: Group, bit: usize) -> Candidate {
        self.members[group][bit % 32]
    }

    #[inline(always)]
    pub fn members(&self, group: Group, mask: u32) -> impl Iterator<Item = Candidate> {
        ones(mask).map(move |bit| self.member(group, bit))
    }

    /// The mask of a candidate's bit in one of its groups.
    #[inline(always)]
    pub fn bit_in(&self, group: Group, candidate: Candidate) -> u32 {
        let Seats { groups, bits } = self.seats[candidate];
        (0..4).fold(0, |mask, kind| mask | u32::from(groups[kind] == group) << bits[kind])
    }

    /// The candidate for a value, from 1, in a cell, unless it is given or ruled out.
    pub fn candidate(&self, cell: usize, value: u8) -> Option<Candidate> {
        let (group, bit) = (Group(cell as u16), usize::from(value).wrapping_sub(1));
        let exists = cell < self.givens.len() && bit < self.size;
        (exists && self.masks[group] >> bit & 1 == 1).then(|| self.member(group, bit))
    }

    /// The candidate's cell, and its value from 1.
    pub fn cell_and_value(&self, candidate: Candidate) -> (usize, u8) {
        let seats = self.seats[candidate];
        (seats.groups[CELL].0.into(), seats.bits[CELL] + 1)
    }
}
