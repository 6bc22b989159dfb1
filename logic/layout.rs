//! The units of a shape, and the tables that follow from them. The techniques know no other geometry.

use std::{ops::Range, sync::OnceLock};

use super::bits::{at_most, ones, which};
use crate::grid::{SIZES, Shape, UnitKind};

pub const MAX_SIZE: usize = *SIZES.end();
pub const MAX_UNITS: usize = UnitKind::ALL.len() * MAX_SIZE;

/// A row, column or box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    /// Which of the three it is.
    pub kind: UnitKind,
    /// Its number among its kind, from 0. Boxes count across, then down.
    pub index: usize,
}

/// Where a cell lies in one of its units.
#[derive(Clone, Copy)]
pub struct Home {
    unit: u8,
    position: u8,
}

/// Two or more cells that a unit shares with another.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub other: usize,
    /// The shared cells, as positions in this unit and in the other.
    pub here: u32,
    pub there: u32,
}

pub struct Layout {
    pub shape: Shape,
    pub size: usize,
    /// Boxes come first, because people look there first. A Latin square has none.
    pub units: Vec<Unit>,
    members: Vec<Vec<u16>>,
    homes: Vec<Vec<Home>>,
    peers: Vec<Vec<u16>>,
    /// For each cell, its units as a set.
    unit_sets: Vec<u128>,
    crossings: Vec<Vec<Crossing>>,
}

impl Home {
    pub fn unit(self) -> usize {
        self.unit.into()
    }

    pub fn bit(self) -> u32 {
        1 << self.position
    }
}

impl Layout {
    /// Built once for each shape, and shared by all threads.
    pub fn of(shape: Shape) -> &'static Self {
        static ALL: [[OnceLock<Box<Layout>>; MAX_SIZE]; MAX_SIZE] =
            [const { [const { OnceLock::new() }; MAX_SIZE] }; MAX_SIZE];
        ALL[shape.rows() - 1][shape.columns() - 1].get_or_init(|| Box::new(Self::new(shape)))
    }

    fn new(shape: Shape) -> Self {
        let (size, cells) = (shape.size(), 0..shape.cell_count());
        let is_latin = shape.rows() == 1 || shape.columns() == 1;
        let kinds = &[UnitKind::Box, UnitKind::Row, UnitKind::Column][usize::from(is_latin)..];
        let units = kinds.iter().flat_map(|&kind| (0..size).map(move |index| Unit { kind, index }));
        let units: Vec<Unit> = units.collect();
        let mut members = vec![Vec::new(); units.len()];
        let mut homes = vec![Vec::new(); cells.len()];
        let mut unit_sets = vec![0u128; cells.len()];
        for cell in cells.clone() {
            for (order, &kind) in kinds.iter().enumerate() {
                let unit = order * size + shape.units_of(cell)[kind as usize];
                homes[cell].push(Home { unit: unit as u8, position: members[unit].len() as u8 });
                members[unit].push(cell as u16);
                unit_sets[cell] |= 1 << unit;
            }
        }
        let peers_of = |cell: usize| {
            let others = homes[cell].iter().flat_map(|home| &members[home.unit()]).copied();
            let mut peers: Vec<u16> = others.filter(|&other| usize::from(other) != cell).collect();
            peers.sort_unstable();
            peers.dedup();
            peers
        };
        let shared = |unit: usize, other: usize| {
            which(&members[unit], |&cell| unit_sets[usize::from(cell)] >> other & 1 == 1)
        };
        let crossings_of = |unit: usize| {
            let others =
                (0..units.len()).filter(|&other| other != unit && !at_most(shared(unit, other), 1));
            let cross =
                |other| Crossing { other, here: shared(unit, other), there: shared(other, unit) };
            others.map(cross).collect()
        };
        let peers = cells.map(peers_of).collect();
        let crossings = (0..units.len()).map(crossings_of).collect();
        Self { shape, size, units, members, homes, peers, unit_sets, crossings }
    }

    pub fn cell_count(&self) -> usize {
        self.homes.len()
    }

    /// Every value, or every position in a unit.
    pub fn all(&self) -> u32 {
        (1 << self.size) - 1
    }

    pub fn units_of_kind(&self, kind: UnitKind) -> Range<usize> {
        let lines = self.units.len() - 2 * self.size;
        match kind {
            UnitKind::Box => 0..lines,
            UnitKind::Row => lines..lines + self.size,
            UnitKind::Column => lines + self.size..self.units.len(),
        }
    }

    #[inline(always)]
    pub fn cells(&self, unit: usize) -> impl Iterator<Item = usize> + Clone {
        self.members[unit].iter().map(|&cell| cell.into())
    }

    #[inline(always)]
    pub fn cell_at(&self, unit: usize, position: usize) -> usize {
        self.members[unit][position].into()
    }

    #[inline(always)]
    pub fn cells_at(&self, unit: usize, positions: u32) -> impl Iterator<Item = usize> {
        let members = &self.members[unit];
        ones(positions).map(|position| members[position].into())
    }

    #[inline(always)]
    pub fn homes(&self, cell: usize) -> &[Home] {
        &self.homes[cell]
    }

    /// The other cells that share a unit with `cell`.
    #[inline(always)]
    pub fn peers(&self, cell: usize) -> impl Iterator<Item = usize> + Clone {
        self.peers[cell].iter().map(|&peer| peer.into())
    }

    /// The units of `cell`, as a set.
    #[inline(always)]
    pub fn unit_set(&self, cell: usize) -> u128 {
        self.unit_sets[cell]
    }

    /// Whether two cells are peers.
    #[inline(always)]
    pub fn sees(&self, cell: usize, other: usize) -> bool {
        (cell != other) & (self.unit_sets[cell] & self.unit_sets[other] != 0)
    }

    pub fn crossings(&self, unit: usize) -> &[Crossing] {
        &self.crossings[unit]
    }
}
