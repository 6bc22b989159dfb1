//! A position: the values placed, and the candidates left.
//!
//! Inside `logic`, values count from 0, so that a value is the number of its bit in a mask.
//!
//! The board keeps, for each value, a row of vectors with a lane for each unit. A lane holds the
//! value's places in that unit. So to place a value is to mask one row, and one pass over the rows
//! finds every hidden single. Those are most steps. All else that the harder families read catches
//! up only when one of them is about to run, in [`Board::refresh`].

use fearless_simd::{Level, dispatch, prelude::*, u32x16};

use super::bits::{at_most, ones, passing, which};
use super::layout::{LANES, Layout, PADDED_UNITS};
use crate::grid::{MAX_SIZE, Shape};
use crate::solver::LEVEL;

/// The largest set that the board can point out the likely members of.
const LARGEST_SET: usize = 4;

/// Counts the changes to a board, so that a family can skip what it has searched before.
pub type Age = u32;

/// One word for each unit.
type PerUnit = [u32; PADDED_UNITS];

/// What a step does to one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A cell, and a value.
    Place(usize, usize),
    /// A cell, and a set of values.
    Remove(usize, u32),
}

#[derive(Clone)]
#[repr(align(64))]
pub struct Board {
    /// By value and unit. Until a refresh, this may still list positions that are not `vacant`.
    places: [PerUnit; MAX_SIZE],
    /// The open positions of each unit.
    pub vacant: PerUnit,
    /// The values that each unit lacks.
    pub missing: PerUnit,
    pub layout: &'static Layout,
    /// As in a `Grid`: from 1, with 0 for an open cell.
    pub cells: Vec<u8>,
    pub open_cells: usize,
    pub level: Level,
    is_fresh: bool,

    // The rest is as of the last refresh.
    /// The candidates of each cell. A filled cell has none.
    pub marks: Vec<u32>,
    /// For each count from 2: the positions with from two to so many candidates.
    narrow_cells: [PerUnit; LARGEST_SET - 1],
    /// For each count from 2: the values with from two to so many places.
    narrow_values: [PerUnit; LARGEST_SET - 1],
    earlier_places: [PerUnit; MAX_SIZE],
    unit_ages: PerUnit,
    value_ages: [Age; MAX_SIZE],
    age: Age,
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u32], at: usize) -> u32x16<S> {
    u32x16::from_slice(simd, &words[at..at + LANES])
}

#[inline(always)]
fn store<S: Simd>(vector: u32x16<S>, words: &mut [u32], at: usize) {
    vector.store_slice(&mut words[at..at + LANES]);
}

impl Board {
    pub fn new(shape: Shape) -> Box<Self> {
        Box::new(Self {
            places: [[0; _]; _],
            vacant: [0; _],
            missing: [0; _],
            layout: Layout::of(shape),
            cells: vec![0; shape.cell_count()],
            open_cells: 0,
            level: *LEVEL,
            is_fresh: false,
            marks: vec![0; shape.cell_count()],
            narrow_cells: [[0; _]; _],
            narrow_values: [[0; _]; _],
            earlier_places: [[0; _]; _],
            unit_ages: [0; _],
            value_ages: [0; _],
            age: 0,
        })
    }

    /// Starts from `cells`, narrowed by `marks`. Returns whether the filled cells are in keeping
    /// with each other and with their marks.
    pub fn load(&mut self, cells: &[u8], marks: Option<&[u32]>) -> bool {
        let mut is_sound = dispatch!(self.level, simd => self.load_cells(simd, cells));
        let Some(marks) = marks else { return is_sound };
        for (cell, (&given, &allowed)) in cells.iter().zip(marks).enumerate() {
            match given {
                0 => self.remove(cell, self.marks[cell] & !allowed),
                _ => is_sound &= allowed >> (given - 1) & 1 == 1,
            }
        }
        for (cell, value) in self.layout.written_as_marks(cells, Some(marks)) {
            self.apply(&[Effect::Place(cell, value)]);
        }
        is_sound
    }

    #[inline(always)]
    fn load_cells<S: Simd>(&mut self, simd: S, cells: &[u8]) -> bool {
        let layout = self.layout;
        let all = u32x16::splat(simd, layout.all());
        for at in layout.vectors() {
            self.places[..layout.size].iter_mut().for_each(|places| store(all, places, at));
        }
        self.vacant[..layout.units.len()].fill(layout.all());
        self.missing = self.vacant;
        self.marks.fill(layout.all());
        self.cells.fill(0);
        self.open_cells = cells.len();
        self.is_fresh = false;
        self.age = 0;
        let mut is_sound = true;
        for (start, part) in (0..).step_by(u32::BITS as usize).zip(cells.chunks(u32::BITS as usize))
        {
            for index in ones(which(part, |&value| value != 0)) {
                is_sound &= self.place(simd, start + index, usize::from(part[index]) - 1);
            }
        }
        is_sound
    }

    pub fn apply(&mut self, effects: &[Effect]) {
        self.is_fresh = false;
        dispatch!(self.level, simd => for &effect in effects {
            match effect {
                Effect::Place(cell, value) => _ = self.place(simd, cell, value),
                Effect::Remove(cell, values) => self.remove(cell, self.marks[cell] & values),
            }
        });
    }

    /// Does nothing, and says so, unless the cell is open and may hold the value.
    #[inline(always)]
    fn place<S: Simd>(&mut self, simd: S, cell: usize, value: usize) -> bool {
        let (homes, places) = (self.layout.homes(cell), &mut self.places[value]);
        if places[homes[0].unit()] & self.vacant[homes[0].unit()] & homes[0].bit() == 0 {
            return false;
        }
        let unseen = self.layout.unseen(cell);
        for at in self.layout.vectors() {
            store(load(simd, places, at) & load(simd, unseen, at), places, at);
        }
        for home in homes {
            self.vacant[home.unit()] &= !home.bit();
            self.missing[home.unit()] &= !(1 << value);
        }
        self.marks[cell] = 0;
        self.cells[cell] = value as u8 + 1;
        self.open_cells -= 1;
        true
    }

    fn remove(&mut self, cell: usize, values: u32) {
        self.marks[cell] &= !values;
        for value in ones(values) {
            for home in self.layout.homes(cell) {
                self.places[value][home.unit()] &= !home.bit();
            }
        }
    }

    /// For each value, which of the [`LANES`] units from `at` have just one place for it.
    pub fn lone_places(&self, at: usize, lone: &mut [u16]) {
        dispatch!(self.level, simd => {
            let vacant = load(simd, &self.vacant, at);
            for (lone, places) in lone.iter_mut().zip(&self.places[..self.layout.size]) {
                let places = load(simd, places, at) & vacant;
                let is_lone = (places & (places - 1)).simd_eq(0) & !places.simd_eq(0);
                *lone = is_lone.to_bitmask() as u16;
            }
        });
    }

    /// The positions in `unit` that may hold `value`.
    #[inline(always)]
    pub fn places_of(&self, unit: usize, value: usize) -> u32 {
        self.places[value][unit] & self.vacant[unit]
    }

    /// Brings up to date all that the methods below read, and returns the board's age.
    pub fn refresh(&mut self) -> Age {
        if !std::mem::replace(&mut self.is_fresh, true) {
            self.age += 1;
            for (marks, homes) in self.marks.iter_mut().zip(self.layout.all_homes()) {
                *marks = homes.iter().fold(*marks, |left, home| left & self.missing[home.unit()]);
            }
            dispatch!(self.level, simd => for at in self.layout.vectors() {
                self.refresh_units(simd, at);
            });
        }
        self.age
    }

    #[inline(always)]
    fn refresh_units<S: Simd>(&mut self, simd: S, at: usize) {
        let (none, vacant) = (u32x16::splat(simd, 0), load(simd, &self.vacant, at));
        // What came before this puzzle must make no difference, even to the work done.
        let is_new = u32x16::splat(simd, u32::from(self.age == 1));
        // The positions with more than 0, 1, 2, ... candidates.
        let mut more_than = [none; LARGEST_SET + 1];
        let (mut narrow_values, mut changes) = ([none; LARGEST_SET - 1], none);
        for value in 0..self.layout.size {
            let places = load(simd, &self.places[value], at) & vacant;
            let change = (places ^ load(simd, &self.earlier_places[value], at)) | is_new;
            store(places, &mut self.places[value], at);
            store(places, &mut self.earlier_places[value], at);
            changes |= change;
            let age = &mut self.value_ages[value];
            *age = std::hint::select_unpredictable(change.simd_eq(0).all_true(), *age, self.age);

            for count in (1..=LARGEST_SET).rev() {
                more_than[count] |= more_than[count - 1] & places;
            }
            more_than[0] |= places;
            let mut rest = places & (places - 1);
            let bit = rest.simd_eq(0).select(none, u32x16::splat(simd, 1 << value));
            for narrow in &mut narrow_values {
                rest &= rest - 1;
                *narrow |= rest.simd_eq(0).select(bit, none);
            }
        }
        for count in 2..=LARGEST_SET {
            store(more_than[1] & !more_than[count], &mut self.narrow_cells[count - 2], at);
            store(narrow_values[count - 2], &mut self.narrow_values[count - 2], at);
        }
        let ages = changes
            .simd_eq(0)
            .select(load(simd, &self.unit_ages, at), u32x16::splat(simd, self.age));
        store(ages, &mut self.unit_ages, at);
    }

    /// Whether `cell` may hold any of `values`.
    #[inline(always)]
    pub fn any(&self, cell: usize, values: u32) -> bool {
        self.marks[cell] & values != 0
    }

    pub fn open(&self) -> impl Iterator<Item = usize> {
        self.cells_where(|marks| marks != 0)
    }

    /// The cells whose candidates pass `test`. Testing many at once spares a branch for each.
    #[inline(always)]
    pub fn cells_where(&self, test: impl Fn(u32) -> bool + Copy) -> impl Iterator<Item = usize> {
        passing(self.marks.len(), move |range| which(&self.marks[range], |&marks| test(marks)))
    }

    /// The places of `value` in each unit.
    #[inline(always)]
    pub fn places(&self, value: usize) -> &[u32] {
        &self.places[value]
    }

    /// The positions in `unit` of the cells with from two to `count` candidates.
    #[inline(always)]
    pub fn narrow_cells(&self, unit: usize, count: usize) -> u32 {
        self.narrow_cells[count - 2][unit]
    }

    /// The values with from two to `count` places in `unit`.
    #[inline(always)]
    pub fn narrow_values(&self, unit: usize, count: usize) -> u32 {
        self.narrow_values[count - 2][unit]
    }

    /// The units that have changed since `age`, have more than `open` open cells, and pass `test`.
    #[inline(always)]
    pub fn units_since(
        &self,
        age: Age,
        open: usize,
        test: impl Fn(usize) -> bool + Copy,
    ) -> impl Iterator<Item = usize> {
        let passes = move |unit: usize| {
            (self.unit_ages[unit] > age) & !at_most(self.vacant[unit], open) & test(unit)
        };
        passing(self.layout.units.len(), move |range| which(range, passes))
    }

    /// The values that have lost a place since `age`.
    pub fn values_since(&self, age: Age) -> u32 {
        which(&self.value_ages[..self.layout.size], |&changed| changed > age)
    }
}
