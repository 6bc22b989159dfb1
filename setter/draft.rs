//! A puzzle in the making: a full grid, and which of its cells are clues.
//!
//! More than half of the clues that come out of a grid are singles: the clues around them put them
//! straight back. A draft keeps bit masks that show this at once, which spares a search for each.

use super::symmetry::Orbit;
use crate::grid::{Grid, MAX_SIZE, Puzzles, Shape};

/// The singles that a puzzle may need, from the easiest to see.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Singles {
    None,
    HiddenInBox,
    Hidden,
    All,
}

/// Where each cell of a shape lies. A *spot* is a place in one unit, as a bit.
pub struct Geometry {
    shape: Shape,
    region_count: usize,
    places: Vec<Place>,
}

struct Place {
    /// The cell's row, column and box.
    units: [u8; 3],
    /// Its spot in each of them.
    spots: [u32; 3],
    /// The whole grid, the cell's band and its stack, as indexes among a value's regions.
    regions: [u8; 3],
    /// What a clue here rules out in each region. In the grid: a spot of every row, and of every
    /// column. In its band or stack: spots of the lines that cross its box, and of the boxes.
    shadows: [[u32; 2]; 3],
}

impl Geometry {
    pub fn new(shape: Shape) -> Self {
        let (height, width) = (shape.rows(), shape.columns());
        let run = |length: usize| (1u32 << length) - 1;
        let first_column: u32 = (0..height).map(|row| 1 << (row * width)).sum();
        let place = |cell| {
            let units @ [row, column, _] = shape.units_of(cell);
            let (band, stack) = (row / height, column / width);
            let (down, across) = (row % height, column % width);
            Place {
                units: units.map(|unit| unit as u8),
                spots: [column, row, down * width + across].map(|spot| 1 << spot),
                regions: [0, 1 + band, 1 + width + stack].map(|region| region as u8),
                shadows: [
                    [1 << column, 1 << row],
                    [run(width) << (stack * width), run(width) << (down * width)],
                    [run(height) << (band * height), first_column << across],
                ],
            }
        };
        let places = (0..shape.cell_count()).map(place).collect();
        Self { shape, region_count: 1 + width + height, places }
    }
}

#[derive(Clone)]
pub struct Draft<'a> {
    geometry: &'a Geometry,
    pub solution: Vec<u8>,
    clues: Vec<u8>,
    /// The orbits whose removal is yet to be settled, from the last to the first.
    pub untried: Vec<Orbit>,
    /// How many cells of the last of them are out on trial.
    on_trial: usize,
    /// The orbits that were tried and put back.
    pub kept: Vec<Orbit>,
    /// For each row, column and box: the values that it is not given, and its blank spots.
    missing: [[u32; MAX_SIZE]; 3],
    blanks: [[u32; MAX_SIZE]; 3],
    /// For each value and region, the spots that no clue rules out. No two clues of one value
    /// share a unit, so their shadows never overlap.
    unshaded: Vec<[u32; 2]>,
}

impl<'a> Draft<'a> {
    /// Every cell starts as a clue.
    pub fn full(geometry: &'a Geometry, solution: Vec<u8>, untried: Vec<Orbit>) -> Self {
        Self {
            geometry,
            clues: solution.clone(),
            solution,
            on_trial: 0,
            kept: Vec::with_capacity(untried.len()),
            untried,
            missing: Default::default(),
            blanks: Default::default(),
            unshaded: vec![[0; 2]; geometry.shape.size() * geometry.region_count],
        }
    }

    pub fn shape(&self) -> Shape {
        self.geometry.shape
    }

    pub fn clues(&self) -> &[u8] {
        &self.clues
    }

    pub fn to_grid(&self) -> Grid {
        super::grid(self.shape(), self.clues.clone())
    }

    pub fn puzzle(&self) -> Puzzles<'_> {
        Puzzles::new(self.shape(), &self.clues).expect("clues come from a solution")
    }

    /// Removes clues until one is not among `singles`, and returns its cell. The puzzle has one
    /// solution still if that cell can hold no other value. If it can, call [`Self::put_back`].
    #[inline]
    pub fn next_doubt(&mut self, singles: Singles) -> Option<usize> {
        loop {
            let Some(cell) = self.untried.last()?.cells().nth(self.on_trial) else {
                self.untried.pop();
                self.on_trial = 0;
                continue;
            };
            self.toggle(cell);
            self.on_trial += 1;
            if !self.is_single(cell, singles) {
                return Some(cell);
            }
        }
    }

    /// Keeps the orbit that is on trial, if any is.
    pub fn put_back(&mut self) {
        if self.on_trial > 0
            && let Some(orbit) = self.untried.pop()
        {
            orbit.cells().take(std::mem::take(&mut self.on_trial)).for_each(|c| self.toggle(c));
            self.kept.push(orbit);
        }
    }

    /// Puts the kept orbits up for trial again, in the same order.
    pub fn retry_kept(&mut self) {
        self.untried.extend(self.kept.drain(..).rev());
    }

    pub fn toggle_orbit(&mut self, orbit: Orbit) {
        orbit.cells().for_each(|cell| self.toggle(cell));
    }

    /// Removes the clue in `cell`, or puts it back.
    #[inline]
    pub fn toggle(&mut self, cell: usize) {
        let (place, value) = (&self.geometry.places[cell], self.solution[cell]);
        self.clues[cell] ^= value;
        let regions = self.first_region(cell);
        for kind in 0..3 {
            let unit = usize::from(place.units[kind]);
            self.missing[kind][unit] ^= 1 << value;
            self.blanks[kind][unit] ^= place.spots[kind];
            let unshaded = &mut self.unshaded[regions + usize::from(place.regions[kind])];
            *unshaded = [0, 1].map(|half| unshaded[half] ^ place.shadows[kind][half]);
        }
    }

    /// Whether the blank `cell` is one of `singles`.
    #[inline]
    fn is_single(&self, cell: usize, singles: Singles) -> bool {
        let (place, regions) = (&self.geometry.places[cell], self.first_region(cell));
        let [row, column, block] = place.units.map(usize::from);
        let [grid, band, stack] = place.regions.map(|at| self.unshaded[regions + usize::from(at)]);
        let is_one = |set: u32| set & set.wrapping_sub(1) == 0;

        let in_box = is_one(self.blanks[2][block] & band[1] & stack[1]);
        let in_line = is_one(self.blanks[0][row] & grid[0] & band[0])
            | is_one(self.blanks[1][column] & grid[1] & stack[0]);
        let naked = is_one(self.missing[0][row] & self.missing[1][column] & self.missing[2][block]);
        in_box & (singles >= Singles::HiddenInBox)
            | in_line & (singles >= Singles::Hidden)
            | naked & (singles >= Singles::All)
    }

    #[inline]
    fn first_region(&self, cell: usize) -> usize {
        usize::from(self.solution[cell] - 1) * self.geometry.region_count
    }
}
