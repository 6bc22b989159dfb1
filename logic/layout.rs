//! The units of a shape, and the tables that follow from them. The techniques know no other geometry.

use std::{ops::Range, sync::OnceLock};

use super::bits::{exactly, first, ones, which};
use crate::grid::{MAX_SIZE, Shape, UnitKind};

pub const KINDS: usize = UnitKind::ALL.len();
pub const MAX_UNITS: usize = KINDS * MAX_SIZE;

/// The units that one vector has room for.
pub const LANES: usize = 16;
pub const PADDED_UNITS: usize = MAX_UNITS.next_multiple_of(LANES);

/// A row, column or box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    /// Which of the three it is.
    pub kind: UnitKind,
    /// Its number among its kind, from 0. Boxes count across, then down.
    pub index: usize,
}

/// Where a cell lies in one of its units.
#[derive(Clone, Copy, Default)]
pub struct Home {
    unit: u8,
    position: u8,
}

/// The cells that a box shares with a line.
pub struct Crossing {
    pub cells: Vec<u16>,
    /// The box, then the line.
    pub sides: [Side; 2],
}

/// A crossing as one of its two units sees it.
#[derive(Clone, Copy)]
pub struct Side {
    pub unit: usize,
    pub positions: u32,
    /// The unit's crossings with units of one kind cut it into parts. This numbers that cut.
    pub cut: usize,
}

pub struct Layout {
    pub shape: Shape,
    pub size: usize,
    /// Boxes come first, because people look there first. A Latin square has none.
    pub units: Vec<Unit>,
    members: Vec<Vec<u16>>,
    /// In a Latin square, a cell's last home stands twice.
    homes: Vec<[Home; KINDS]>,
    /// For each cell and unit, the positions that are not the cell or its peers.
    unseen: Vec<u32>,
    peers: Vec<Vec<u16>>,
    /// For each cell, its units as a set.
    unit_sets: Vec<u128>,
    pub crossings: Vec<Crossing>,
    /// For each unit, the far sides of its crossings.
    crossed: Vec<Vec<Side>>,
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
        let mut layout = Self {
            shape,
            size,
            members: vec![Vec::new(); units.len()],
            homes: vec![Default::default(); cells.len()],
            unseen: Vec::new(),
            peers: Vec::new(),
            unit_sets: vec![0; cells.len()],
            crossings: Vec::new(),
            crossed: vec![Vec::new(); units.len()],
            units,
        };
        for cell in cells.clone() {
            for (order, &kind) in kinds.iter().enumerate() {
                let unit = order * size + shape.units_of(cell)[kind as usize];
                let home = Home { unit: unit as u8, position: layout.members[unit].len() as u8 };
                layout.homes[cell][order..].fill(home);
                layout.members[unit].push(cell as u16);
                layout.unit_sets[cell] |= 1 << unit;
            }
        }
        cells.for_each(|cell| layout.add_sight(cell));
        for the_box in layout.units_of_kind(UnitKind::Box) {
            (size..layout.units.len()).for_each(|line| layout.add_crossing(the_box, line));
        }
        layout
    }

    fn add_sight(&mut self, cell: usize) {
        let mut seen: Vec<usize> =
            self.homes[cell].iter().flat_map(|home| self.cells(home.unit())).collect();
        seen.sort_unstable();
        seen.dedup();
        let mut unseen = vec![self.all(); self.units.len().next_multiple_of(LANES)];
        for home in seen.iter().flat_map(|&other| self.homes[other]) {
            unseen[home.unit()] &= !home.bit();
        }
        self.unseen.extend(unseen);
        self.peers.push(
            seen.into_iter().filter(|&other| other != cell).map(|peer| peer as u16).collect(),
        );
    }

    fn add_crossing(&mut self, the_box: usize, line: usize) {
        let side = |unit: usize, other: usize| Side {
            unit,
            positions: which(self.cells(unit), |cell| self.unit_sets[cell] >> other & 1 == 1),
            cut: unit * KINDS + self.units[other].kind as usize,
        };
        let sides = [side(the_box, line), side(line, the_box)];
        let cells: Vec<u16> =
            self.cells_at(the_box, sides[0].positions).map(|cell| cell as u16).collect();
        if !cells.is_empty() {
            self.crossed[the_box].push(sides[1]);
            self.crossed[line].push(sides[0]);
            self.crossings.push(Crossing { cells, sides });
        }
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
    pub fn homes(&self, cell: usize) -> &[Home; KINDS] {
        &self.homes[cell]
    }

    pub fn all_homes(&self) -> &[[Home; KINDS]] {
        &self.homes
    }

    /// The first unit of each vector that it takes to hold them all.
    #[inline(always)]
    pub fn vectors(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.units.len().div_ceil(LANES)).map(|vector| vector * LANES)
    }

    #[inline(always)]
    pub fn unseen(&self, cell: usize) -> &[u32] {
        &self.unseen[cell * self.units.len().next_multiple_of(LANES)..]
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

    /// Pencilmarks that stand alone write a filled cell as a lone mark that no peer has. These are
    /// such cells, with their values.
    pub fn written_as_marks(
        &self,
        cells: &[u8],
        marks: Option<&[u32]>,
    ) -> impl Iterator<Item = (usize, usize)> {
        let marks = marks.filter(|_| cells.iter().all(|&value| value == 0)).unwrap_or_default();
        let is_filled = move |&(cell, &mark): &(usize, &u32)| {
            exactly(mark, 1) && self.peers(cell).all(|peer| marks[peer] & mark == 0)
        };
        marks.iter().enumerate().filter(is_filled).map(|(cell, &mark)| (cell, first(mark)))
    }

    pub fn crossed(&self, unit: usize) -> &[Side] {
        &self.crossed[unit]
    }
}
