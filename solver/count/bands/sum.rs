//! One term of the sum: the solutions that have one given triple in the outer stack.
//!
//! That leaves each band a table of its fillings, with a row for each partition of its middle box
//! and a column for each of its inner box. A triple of the middle stack picks a row of each table,
//! a triple of the inner stack picks a column of each, and the three entries are multiplied.
//! Thirty-two rows are turned on their side, so that a column is a vector and needs no gathering.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Weak};

use fearless_simd::{Level, dispatch, i16x32, mask16x32, prelude::*, u16x8, u16x32, u32x16, u64x8};

use super::Pace;
use super::chute::{TILE, Triple};
use super::tables::{Band, Runs, Tables};

/// Columns are turned this many at a time.
const STRIP: usize = 8;
/// Sixteen-bit sums pay only if at least this many products fit in one.
const SHORTEST_NARROW_SUM: usize = 6;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Tile([u16; TILE]);

/// One thread's memory for its terms.
#[derive(Default)]
pub struct Workspace {
    /// What `fillings` were made from.
    tables: Weak<Tables>,
    fillings: [Fillings; 3],
    /// The triples of a band, or of the middle stack, that can still count.
    live: Vec<Triple>,
}

/// A band's table, for one partition of its outer box. No entry passes 1,728.
#[derive(Default)]
struct Fillings {
    outer: Option<u16>,
    /// The first 32 columns of every row, then the next 32, and so on. The last row is zeros.
    tiles: Vec<Tile>,
    /// For each row, whether it has an entry above zero.
    is_live: Vec<bool>,
    highest: usize,
    /// Each column, for the rows in the lanes.
    columns: Vec<Tile>,
}

impl Tile {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> u16x32<S> {
        u16x32::load_array_ref(simd, &self.0)
    }
}

impl Workspace {
    /// The number of solutions in `terms`.
    pub fn sum(
        &mut self,
        level: Level,
        tables: &Arc<Tables>,
        terms: Range<usize>,
        pace: &mut Pace,
    ) -> ControlFlow<(), u128> {
        if self.tables.as_ptr() != Arc::as_ptr(tables) {
            *self = Self { tables: Arc::downgrade(tables), ..Self::default() };
        }
        let mut total = 0;
        for &(triple, weight) in &tables.terms[terms] {
            let term = dispatch!(level, simd => self.term(simd, tables, triple, pace))?;
            total += term * u128::from(weight);
        }
        ControlFlow::Continue(total * tables.line_orders)
    }

    #[inline(always)]
    fn term<S: Simd>(
        &mut self,
        simd: S,
        tables: &Tables,
        outer: Triple,
        pace: &mut Pace,
    ) -> ControlFlow<(), u128> {
        for ((fillings, band), outer) in self.fillings.iter_mut().zip(&tables.bands).zip(outer) {
            if fillings.outer != Some(outer) {
                fillings.tabulate(simd, band, outer, &mut self.live, pace)?;
            }
            if fillings.highest == 0 {
                return ControlFlow::Continue(0);
            }
        }
        let [a, b, c] = self.fillings.each_ref().map(|fillings| &fillings.is_live[..]);
        let rows = keep(&tables.middle, &mut self.live, |[i, j, k]| a[i] & b[j] & c[k]);
        pace.spend(2 * tables.middle.len())?;

        let narrow_sum = i16::MAX as usize / (self.fillings[1].highest * self.fillings[2].highest);
        let mut total = 0;
        for rows in rows.chunks(TILE) {
            for (index, fillings) in self.fillings.iter_mut().enumerate() {
                fillings.turn(simd, &tables.bands[index], rows, index);
            }
            let [a, b, c] = self.fillings.each_ref().map(|fillings| &fillings.columns[..]);
            let columns = [&a[..tables.bands[0].inner_len], b, c];
            total += u128::from(if narrow_sum >= SHORTEST_NARROW_SUM {
                sum_narrow(simd, &tables.inner, columns, narrow_sum)
            } else {
                sum_wide(simd, &tables.inner, columns)
            });
            pace.spend(3 * (tables.inner.total_len() + a.len() + b.len() + c.len()))?;
        }
        ControlFlow::Continue(total)
    }
}

/// The triples that pass `test`, copied to `buffer` without a branch.
#[inline(always)]
fn keep<'a>(
    triples: &[Triple],
    buffer: &'a mut Vec<Triple>,
    test: impl Fn([usize; 3]) -> bool,
) -> &'a [Triple] {
    buffer.resize(buffer.len().max(triples.len()), [0; 3]);
    let (buffer, mut kept) = (&mut buffer[..], 0);
    for &triple in triples {
        buffer[kept] = triple;
        kept += usize::from(test(triple.map(usize::from)));
    }
    &buffer[..kept]
}

impl Fillings {
    /// Each triple of the band's rows adds one to the entries whose partitions fit it.
    #[inline(always)]
    fn tabulate<S: Simd>(
        &mut self,
        simd: S,
        band: &Band,
        outer: u16,
        buffer: &mut Vec<Triple>,
        pace: &mut Pace,
    ) -> ControlFlow<()> {
        self.outer = None;
        let fits = band.outer.of(outer.into());
        let rows = keep(&band.rows, buffer, |[i, ..]| fits[i / TILE] >> (i % TILE) & 1 == 1);
        pace.spend(2 * band.rows.len())?;

        let (height, tile_count) = (band.middle_len + 1, band.inner_len.div_ceil(TILE));
        self.tiles.clear();
        self.tiles.reserve_exact(height * tile_count);
        self.is_live.clear();
        self.is_live.resize(height, false);
        let zero = u16x32::splat(simd, 0);
        let mut highest = zero;
        for number in 0..tile_count {
            self.tiles.resize((number + 1) * height, Tile::default());
            let (tiles, mut work) = (&mut self.tiles[number * height..], height + rows.len());
            for alike in rows.chunk_by(|a, b| a[1] == b[1]) {
                let mut ways = zero;
                for triple in alike {
                    let fits = band.inner.in_tile(triple[2].into(), number);
                    ways = mask16x32::from_bitmask(simd, fits.into()).select(ways + 1, ways);
                }
                let fitting = band.middle.get(alike[0][1].into());
                for &row in fitting {
                    let tile = &mut tiles[usize::from(row)];
                    (tile.load(simd) + ways).store_array(&mut tile.0);
                }
                work += fitting.len();
            }
            for (tile, is_live) in tiles.iter().zip(&mut self.is_live) {
                highest = highest.max(tile.load(simd));
                *is_live |= tile.load(simd).simd_ne(0).any_true();
            }
            pace.spend(2 * work)?;
        }
        self.columns.resize(band.inner_len.next_multiple_of(STRIP), Tile::default());
        self.highest = highest.reduce_max().into();
        self.outer = Some(outer);
        ControlFlow::Continue(())
    }

    /// Fills `columns` from the rows that `triples` name at `index`, in some fixed order of lanes.
    #[inline(always)]
    fn turn<S: Simd>(&mut self, simd: S, band: &Band, triples: &[Triple], index: usize) {
        let mut rows = [band.middle_len; TILE];
        rows.iter_mut().zip(triples).for_each(|(row, triple)| *row = triple[index].into());
        let tiles = self.tiles.chunks_exact(band.middle_len + 1);
        for (tiles, columns) in tiles.zip(self.columns.chunks_mut(TILE)) {
            let mut strips = [tiles[0].0.as_chunks::<STRIP>().0; TILE];
            for (strips, &row) in strips.iter_mut().zip(&rows) {
                *strips = tiles[row].0.as_chunks().0;
            }
            for (number, columns) in columns.as_chunks_mut::<STRIP>().0.iter_mut().enumerate() {
                let number = number % (TILE / STRIP);
                let mut vectors = [u16x32::splat(simd, 0); STRIP];
                for (vector, four) in vectors.iter_mut().zip(strips.as_chunks::<4>().0) {
                    let low = u16x8::load_array_ref(simd, &four[0][number])
                        .combine(u16x8::load_array_ref(simd, &four[1][number]));
                    let high = u16x8::load_array_ref(simd, &four[2][number])
                        .combine(u16x8::load_array_ref(simd, &four[3][number]));
                    *vector = low.combine(high);
                }
                for (column, vector) in columns.iter_mut().zip(deal(deal(deal(vectors)))) {
                    vector.store_array(&mut column.0);
                }
            }
        }
    }
}

/// Deals the even lanes to the first four vectors, and the odd lanes to the last four.
#[inline(always)]
fn deal<S: Simd>(vectors: [u16x32<S>; STRIP]) -> [u16x32<S>; STRIP] {
    let mut dealt = vectors;
    for pair in 0..STRIP / 2 {
        (dealt[pair], dealt[pair + STRIP / 2]) =
            vectors[2 * pair].deinterleave(vectors[2 * pair + 1]);
    }
    dealt
}

/// Multiplies lanes below 2^15, and adds each even lane's product to that of the next.
#[inline(always)]
fn dot<S: Simd>(a: u16x32<S>, b: u16x32<S>) -> u32x16<S> {
    a.bitcast::<i16x32<S>>().pairwise_dot_product(b.bitcast::<i16x32<S>>()).bitcast()
}

/// The sum of the products, where any `longest` products of `b` and `c` add up to less than 2^15.
#[inline(always)]
fn sum_narrow<S: Simd>(
    simd: S,
    inner: &Runs<[u16; 2]>,
    [a, b, c]: [&[Tile]; 3],
    longest: usize,
) -> u64 {
    let mut total = u64x8::splat(simd, 0);
    for (run, first) in a.iter().enumerate() {
        for part in inner.get(run).chunks(longest) {
            let mut sum = u16x32::splat(simd, 0);
            for &[j, k] in part {
                sum += b[usize::from(j)].load(simd) * c[usize::from(k)].load(simd);
            }
            total += dot(first.load(simd), sum).pairwise_widening_add();
        }
    }
    total.reduce_sum()
}

/// The sum of the products, whatever the entries. A run has at most 56, so its sum fits 32 bits.
#[inline(always)]
fn sum_wide<S: Simd>(simd: S, inner: &Runs<[u16; 2]>, [a, b, c]: [&[Tile]; 3]) -> u64 {
    const LOW_16: u32 = u16::MAX as u32;
    const LOW_32: u64 = u32::MAX as u64;
    let mut total = u64x8::splat(simd, 0);
    for (run, first) in a.iter().enumerate() {
        let mut both = u32x16::splat(simd, 0);
        let mut even = both;
        for &[j, k] in inner.get(run) {
            let (second, third) = (b[usize::from(j)].load(simd), c[usize::from(k)].load(simd));
            both += dot(second, third);
            even += dot(second, (third.bitcast::<u32x16<S>>() & LOW_16).bitcast());
        }
        let first: u32x16<S> = first.load(simd).bitcast();
        for (sums, factors) in [(even, first & LOW_16), (both - even, first >> 16)] {
            let (sums, factors): (u64x8<S>, u64x8<S>) = (sums.bitcast(), factors.bitcast());
            total += (sums & LOW_32) * (factors & LOW_32) + (sums >> 32) * (factors >> 32);
        }
    }
    total.reduce_sum()
}
