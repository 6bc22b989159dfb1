//! One state of a search, outside the SIMD lanes.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::{Level, dispatch, f32x16, prelude::*, u8x16, u16x8, u16x16, u32x16};

use super::vector::Word;
use crate::{grid::Shape, solver::bits::only_value};

/// The most values that a 16-bit word holds. Larger grids take 32 bits a cell.
pub const NARROW_SIZE: usize = u16::BITS as usize;
/// Cells are converted this many at a time. The smallest grid has as many.
const RUN: usize = 16;

/// As much as the widest vector holds.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// The candidates of each cell. Every slice that a method takes must have one item a cell.
#[derive(Clone)]
pub struct Node {
    lines: Box<[Line]>,
    size: u8,
    level: Level,
}

/// Evaluates `$body` with the SIMD instructions of `$node`, and with `$word` as the type of its cells.
macro_rules! with_words {
    ($node:ident, $simd:ident, $word:ident => $body:expr) => {
        dispatch!($node.level, $simd => if $node.is_wide() {
            type $word = u32;
            $body
        } else {
            type $word = u16;
            $body
        })
    };
}

/// Sets each item of `$to` from itself and its fellow in `$from`, both as vectors of `u32`. The last
/// run overlaps the one before, so `$body` must do no harm if it is repeated.
macro_rules! merge {
    ($simd:ident, $from:expr, $to:expr, |$new:ident, $old:pat_param| $body:expr) => {{
        let (from, to): (&[_], &mut [_]) = ($from, $to);
        assert_eq!(from.len(), to.len(), "one item a cell");
        for run in 0..from.len().div_ceil(RUN) {
            let start = (run * RUN).min(from.len() - RUN);
            let ($new, $old) =
                (Item::load($simd, &from[start..][..RUN]), Item::load($simd, &to[start..][..RUN]));
            Item::store($body, &mut to[start..][..RUN]);
        }
    }};
}

impl Node {
    pub(super) fn new(shape: Shape, level: Level) -> Self {
        let word = if shape.size() > NARROW_SIZE { size_of::<u32>() } else { size_of::<u16>() };
        let lines = (shape.cell_count() * word).div_ceil(size_of::<Line>());
        Self { lines: vec![Line::zeroed(); lines].into(), size: shape.size() as u8, level }
    }

    /// Gives each blank all values, and each other cell its own.
    pub fn set_givens(&mut self, givens: &[u8]) {
        let all_values = (1 << self.size) - 1;
        with_words!(self, simd, W => merge!(simd, givens, self.cells_mut::<W>(), |given, _| {
            let own = u32x16::splat(simd, 1) << given >> 1;
            given.simd_eq(0).select(u32x16::splat(simd, all_values), own)
        }));
    }

    /// Gives each cell the values in its mask.
    pub fn set_masks(&mut self, masks: &[u32]) {
        with_words!(self, simd, W => merge!(simd, masks, self.cells_mut::<W>(), |mask, _| mask));
    }

    /// Keeps only the values in each cell's mask.
    pub fn narrow(&mut self, masks: &[u32]) {
        with_words!(self, simd, W => merge!(simd, masks, self.cells_mut::<W>(), |mask, old| mask & old));
    }

    /// Takes a value, from 1, out of a cell.
    pub fn remove(&mut self, cell: usize, value: u8) {
        self.set(cell, self.get(cell) & !(1 << value >> 1));
    }

    /// Writes the value of each cell of a solution.
    pub fn write_solution(&self, values: &mut [u8]) {
        with_words!(self, simd, W => merge!(simd, self.cells::<W>(), values, |mask, _| {
            // A float's exponent is the logarithm, plus 127.
            (mask.cast_signed().to_float::<f32x16<_>>().to_bits() >> 23) - 126
        }));
    }

    /// Adds each cell's candidates to its mask.
    pub fn add_to_masks(&self, masks: &mut [u32]) {
        with_words!(self, simd, W => merge!(simd, self.cells::<W>(), masks, |mask, old| mask | old));
    }

    /// The value of each cell that has one candidate, and 0 for the others.
    pub fn partial_grid(&self) -> Vec<u8> {
        (0..self.cell_count()).map(|cell| only_value(self.get(cell))).collect()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.lines)
    }

    /// The cells, and then zeros up to a whole number of vectors.
    #[inline(always)]
    pub(super) fn words<W: Word>(&self) -> &[W] {
        cast_slice(&self.lines)
    }

    #[inline(always)]
    pub(super) fn words_mut<W: Word>(&mut self) -> &mut [W] {
        cast_slice_mut(&mut self.lines)
    }

    #[inline(always)]
    fn cells<W: Word>(&self) -> &[W] {
        &self.words()[..self.cell_count()]
    }

    #[inline(always)]
    fn cells_mut<W: Word>(&mut self) -> &mut [W] {
        let count = self.cell_count();
        &mut self.words_mut()[..count]
    }

    #[inline(always)]
    pub fn cell_count(&self) -> usize {
        usize::from(self.size).pow(2)
    }

    #[inline(always)]
    fn is_wide(&self) -> bool {
        usize::from(self.size) > NARROW_SIZE
    }

    #[inline(always)]
    fn get(&self, cell: usize) -> u32 {
        if self.is_wide() { self.words::<u32>()[cell] } else { self.words::<u16>()[cell].into() }
    }

    #[inline(always)]
    fn set(&mut self, cell: usize, mask: u32) {
        if self.is_wide() {
            self.words_mut()[cell] = mask;
        } else {
            self.words_mut()[cell] = mask as u16;
        }
    }
}

/// A number of which [`RUN`] move to or from a vector of `u32`.
trait Item: Sized {
    fn load<S: Simd>(simd: S, run: &[Self]) -> u32x16<S>;
    fn store<S: Simd>(vector: u32x16<S>, run: &mut [Self]);
}

impl Item for u32 {
    #[inline(always)]
    fn load<S: Simd>(simd: S, run: &[Self]) -> u32x16<S> {
        u32x16::from_slice(simd, run)
    }

    #[inline(always)]
    fn store<S: Simd>(vector: u32x16<S>, run: &mut [Self]) {
        vector.store_slice(run);
    }
}

impl Item for u16 {
    #[inline(always)]
    fn load<S: Simd>(simd: S, run: &[Self]) -> u32x16<S> {
        let (low, high) = u16x16::from_slice(simd, run).widen();
        low.combine(high)
    }

    #[inline(always)]
    fn store<S: Simd>(vector: u32x16<S>, run: &mut [Self]) {
        let (low, high) = vector.split();
        low.narrow(high).store_slice(run);
    }
}

impl Item for u8 {
    #[inline(always)]
    fn load<S: Simd>(simd: S, run: &[Self]) -> u32x16<S> {
        let (low, high) = u8x16::from_slice(simd, run).widen();
        let (low, high) = low.combine(high).widen();
        low.combine(high)
    }

    #[inline(always)]
    fn store<S: Simd>(vector: u32x16<S>, run: &mut [Self]) {
        let (low, high) = vector.split();
        let (low, high): (u16x8<S>, _) = low.narrow(high).split();
        low.narrow(high).store_slice(run);
    }
}
