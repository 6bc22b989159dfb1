//! A position: the values placed, and the candidates left.
//!
//! Inside `logic`, values count from 0, so that a value is the number of its bit in a mask.

use super::bits::{at_most, exactly, first, ones};
use super::layout::{Layout, MAX_SIZE, MAX_UNITS};
use crate::grid::Shape;

/// Counts the changes to a board, so that a family can skip what it has searched before.
pub type Age = u32;

/// What a step does to one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A cell, and a value.
    Place(usize, usize),
    /// A cell, and a set of values.
    Remove(usize, u32),
}

pub struct Board {
    pub layout: &'static Layout,
    /// As in a `Grid`: from 1, with 0 for an open cell.
    pub cells: Vec<u8>,
    /// The candidates of each cell. A filled cell has none.
    pub marks: Vec<u32>,
    /// The values that each unit still lacks.
    pub missing: [u32; MAX_UNITS],
    pub open_cells: usize,
    index: Index,
}

/// The candidates by unit and value. Singles, which are most steps, do without it, so it catches
/// up only when a harder family is about to run.
struct Index {
    /// The marks that it reflects.
    marks: Vec<u32>,
    places: Vec<u32>,
    pairs: [u32; MAX_UNITS],
    is_current: bool,
    age: Age,
    unit_ages: [Age; MAX_UNITS],
    value_ages: [Age; MAX_SIZE],
}

impl Board {
    pub fn new(shape: Shape) -> Self {
        let layout = Layout::of(shape);
        let marks = vec![0; layout.cell_count()];
        let index = Index {
            marks: marks.clone(),
            places: vec![0; layout.units.len() * layout.size],
            pairs: [0; _],
            is_current: false,
            age: 0,
            unit_ages: [0; _],
            value_ages: [0; _],
        };
        Self { layout, cells: vec![0; marks.len()], marks, missing: [0; _], open_cells: 0, index }
    }

    /// Starts from `cells`, narrowed by `marks`. Returns whether the filled cells are in keeping
    /// with each other and with their marks.
    pub fn load(&mut self, cells: &[u8], marks: Option<&[u32]>) -> bool {
        let layout = self.layout;
        let bit = |value: u8| 1u32 << value >> 1;
        self.cells.copy_from_slice(cells);
        self.open_cells = cells.iter().filter(|&&value| value == 0).count();
        for (mark, &value) in self.marks.iter_mut().zip(cells) {
            *mark = if value == 0 { layout.all() } else { 0 };
        }
        let mut faults = 0;
        for unit in 0..layout.units.len() {
            // A sum differs from a union only if something is repeated.
            let given = layout.cells(unit).map(|cell| bit(cells[cell]));
            let (union, sum) = given.fold((0, 0), |(union, sum), bit| (union | bit, sum + bit));
            faults |= union ^ sum;
            self.missing[unit] = layout.all() & !union;
            let all_marks = &mut self.marks[..];
            layout.cells(unit).for_each(|cell| all_marks[cell] &= !union);
        }
        for (cell, &allowed) in marks.into_iter().flatten().enumerate() {
            self.marks[cell] &= allowed;
            faults |= bit(cells[cell]) & !allowed;
        }
        self.index.is_current = false;
        self.index.age = 0;
        faults == 0
    }

    /// Takes back removals.
    pub fn restore(&mut self, marks: Vec<u32>) {
        self.marks = marks;
        self.index.is_current = false;
    }

    /// Pencilmarks that stand alone write a given as a lone mark that no peer has.
    pub fn fill_givens(&mut self) {
        if self.open_cells < self.cells.len() {
            return;
        }
        for cell in 0..self.cells.len() {
            let marks = self.marks[cell];
            if exactly(marks, 1) && self.layout.peers(cell).all(|peer| !self.any(peer, marks)) {
                self.apply(Effect::Place(cell, first(marks)));
            }
        }
    }

    /// Several steps may find the same placement: only the first counts.
    #[inline(always)]
    pub fn apply(&mut self, effect: Effect) {
        self.index.is_current = false;
        match effect {
            Effect::Remove(cell, values) => self.marks[cell] &= !values,
            Effect::Place(cell, value) if self.any(cell, 1 << value) => {
                let (marks, others) = (&mut self.marks[..], !(1 << value));
                marks[cell] = 0;
                self.layout.peers(cell).for_each(|peer| marks[peer] &= others);
                self.layout.homes(cell).iter().for_each(|home| self.missing[home.unit()] &= others);
                self.cells[cell] = value as u8 + 1;
                self.open_cells -= 1;
            }
            Effect::Place(..) => {}
        }
    }

    /// Whether `cell` may hold any of `values`.
    #[inline(always)]
    pub fn any(&self, cell: usize, values: u32) -> bool {
        self.marks[cell] & values != 0
    }

    /// The candidates at each position in `unit`.
    #[inline(always)]
    pub fn marks_in(&self, unit: usize) -> [u32; MAX_SIZE] {
        let mut marks = [0; _];
        marks.iter_mut().zip(self.layout.cells(unit)).for_each(|(it, cell)| *it = self.marks[cell]);
        marks
    }

    pub fn open(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.marks.len()).filter(|&cell| self.marks[cell] != 0)
    }

    /// Brings up to date all that the methods below read, and returns the board's age.
    pub fn refresh(&mut self) -> Age {
        let (index, layout) = (&mut self.index, self.layout);
        if std::mem::replace(&mut index.is_current, true) {
            return index.age;
        }
        index.age += 1;
        if index.age == 1 {
            index.marks.fill(0);
            index.places.fill(0);
            index.pairs.fill(0);
            index.unit_ages.fill(0);
            index.value_ages.fill(0);
        }
        let mut changed_values = 0;
        for (cell, (&new, old)) in self.marks.iter().zip(&mut index.marks).enumerate() {
            let changed = new ^ std::mem::replace(old, new);
            if changed == 0 {
                continue;
            }
            changed_values |= changed;
            let homes = layout.homes(cell);
            for home in homes {
                let pair = if exactly(new, 2) { home.bit() } else { 0 };
                index.pairs[home.unit()] = index.pairs[home.unit()] & !home.bit() | pair;
                index.unit_ages[home.unit()] = index.age;
            }
            for value in ones(changed) {
                for home in homes {
                    index.places[home.unit() * layout.size + value] ^= home.bit();
                }
            }
        }
        ones(changed_values).for_each(|value| index.value_ages[value] = index.age);
        index.age
    }

    /// For each value, the positions in `unit` that may hold it.
    #[inline(always)]
    pub fn places(&self, unit: usize) -> &[u32] {
        &self.index.places[unit * self.layout.size..][..self.layout.size]
    }

    #[inline(always)]
    pub fn places_of(&self, unit: usize, value: usize) -> u32 {
        self.index.places[unit * self.layout.size + value]
    }

    /// The positions in `unit` of the cells with just two candidates.
    pub fn pairs(&self, unit: usize) -> u32 {
        self.index.pairs[unit]
    }

    /// The units that have changed since `age`, and have more than `open` open cells.
    pub fn units_since(&self, age: Age, open: usize) -> impl Iterator<Item = usize> {
        (0..self.layout.units.len()).filter(move |&unit| {
            (self.index.unit_ages[unit] > age) & !at_most(self.missing[unit], open)
        })
    }

    /// The values that have lost a place since `age`.
    pub fn values_since(&self, age: Age) -> impl Iterator<Item = usize> {
        (0..self.layout.size).filter(move |&value| self.index.value_ages[value] > age)
    }
}
