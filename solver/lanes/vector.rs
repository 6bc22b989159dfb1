//! The vectors that the lanes are made of, and small operations on them.

use bytemuck::Pod;
use fearless_simd::{prelude::*, u16x16, u32x8};

pub const MOST_LANES: usize = 32;
pub const MOST_BLOCKS: usize = 4;

/// One bit for each lane.
pub type LaneSet = u32;

/// The candidates of one cell: bit `v - 1` is set while it can hold `v`.
pub trait Word: Pod + Into<u32> {
    fn truncate(mask: u32) -> Self;
}

impl Word for u16 {
    #[inline(always)]
    fn truncate(mask: u32) -> Self {
        mask as u16
    }
}

impl Word for u32 {
    #[inline(always)]
    fn truncate(mask: u32) -> Self {
        mask
    }
}

/// One [`Word`] for each lane. Its 128-bit parts are *blocks*, and shuffles within them are the cheapest.
pub trait Vector<S: Simd>:
    SimdInt<S, Element: Word, Mask: SimdMask<S, Ints: Bytes<Bytes = <Self as Bytes>::Bytes>>>
    + Send
    + 'static
{
    /// The words in a block.
    const BLOCK: usize = Self::Block::LEN;
    /// The cells that move to or from a node at once: one block, or all that a vector holds.
    const STRIP: usize;

    /// Interleaves the words of each block with those of the same block of `other`.
    fn zip_within_blocks(self, other: Self) -> [Self; 2];

    /// Reads a strip, from cell `first`, of every [`BLOCK`](Self::BLOCK)th of `nodes`. The `n`th
    /// result holds the `n`th block of each.
    fn read_strip(simd: S, first: usize, nodes: &[&[Self::Element]]) -> [Self; MOST_BLOCKS];

    /// The reverse of [`Self::read_strip`].
    fn write_strip(blocks: [Self; MOST_BLOCKS], first: usize, nodes: &mut [&mut [Self::Element]]);

    /// All ones (which is also minus one) in the lanes of `mask`, and zero in the others.
    #[inline(always)]
    fn ones_in(mask: Self::Mask) -> Self {
        mask.to_vector().bitcast()
    }

    /// Itself in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    fn where_else(self, mask: Self::Mask, other: Self) -> Self {
        <Self::Mask as Select<Self>>::select(mask, self, other)
    }

    #[inline(always)]
    fn all(simd: S, word: u32) -> Self {
        Self::splat(simd, Word::truncate(word))
    }

    #[inline(always)]
    fn is_zero(self) -> Self::Mask {
        self.simd_eq(Self::Element::truncate(0))
    }

    #[inline(always)]
    fn without_lowest(self) -> Self {
        self & (self - Self::Element::truncate(1))
    }
}

macro_rules! two_blocks {
    ($($vector:ident),*) => {$(
        impl<S: Simd> Vector<S> for $vector<S> {
            const STRIP: usize = Self::BLOCK;

            #[inline(always)]
            fn zip_within_blocks(self, other: Self) -> [Self; 2] {
                let (a, b) = (self.split(), other.split());
                [
                    a.0.zip_low(b.0).combine(a.1.zip_low(b.1)),
                    a.0.zip_high(b.0).combine(a.1.zip_high(b.1)),
                ]
            }

            #[inline(always)]
            fn read_strip(simd: S, first: usize, nodes: &[&[Self::Element]]) -> [Self; 4] {
                let low = Self::Block::from_slice(simd, &nodes[0][first..][..Self::STRIP]);
                let high = &nodes[Self::BLOCK][first..][..Self::STRIP];
                [low.combine(Self::Block::from_slice(simd, high)); _]
            }

            #[inline(always)]
            fn write_strip(blocks: [Self; 4], first: usize, nodes: &mut [&mut [Self::Element]]) {
                let (low, high) = blocks[0].split();
                low.store_slice(&mut nodes[0][first..][..Self::STRIP]);
                high.store_slice(&mut nodes[Self::BLOCK][first..][..Self::STRIP]);
            }
        }
    )*};
}
two_blocks!(u16x16, u32x8);

/// Built from halves, these shuffles would take four instructions each, so they name their own.
#[cfg(target_arch = "x86_64")]
mod four_blocks {
    use std::arch::x86_64::*;

    use fearless_simd::{Avx512, kernel, prelude::*, u16x32};

    kernel!(
        #[inline(always)]
        fn zip(simd: Avx512, a: __m512i, b: __m512i) -> [u16x32<Avx512>; 2] {
            [
                _mm512_unpacklo_epi16(a, b).simd_into(simd),
                _mm512_unpackhi_epi16(a, b).simd_into(simd),
            ]
        }
    );

    // The even blocks of both vectors, then the odd ones.
    kernel!(
        #[inline(always)]
        fn unzip(simd: Avx512, a: __m512i, b: __m512i) -> [u16x32<Avx512>; 2] {
            let even = _mm512_shuffle_i64x2::<0b10_00_10_00>(a, b);
            [even.simd_into(simd), _mm512_shuffle_i64x2::<0b11_01_11_01>(a, b).simd_into(simd)]
        }
    );

    #[inline(always)]
    fn transpose_blocks(mut rows: [u16x32<Avx512>; 4]) -> [u16x32<Avx512>; 4] {
        for _ in 0..2 {
            let [a, b, c, d] = rows;
            [rows[0], rows[2]] = unzip(a.simd, a.into(), b.into());
            [rows[1], rows[3]] = unzip(a.simd, c.into(), d.into());
        }
        rows
    }

    impl super::Vector<Avx512> for u16x32<Avx512> {
        const STRIP: usize = Self::LEN;

        #[inline(always)]
        fn zip_within_blocks(self, other: Self) -> [Self; 2] {
            zip(self.simd, self.into(), other.into())
        }

        #[inline(always)]
        fn read_strip(simd: Avx512, first: usize, nodes: &[&[u16]]) -> [Self; 4] {
            let mut rows = [Self::splat(simd, 0); 4];
            for (nth, row) in rows.iter_mut().enumerate() {
                *row = Self::from_slice(simd, &nodes[nth * Self::BLOCK][first..][..Self::STRIP]);
            }
            transpose_blocks(rows)
        }

        #[inline(always)]
        fn write_strip(blocks: [Self; 4], first: usize, nodes: &mut [&mut [u16]]) {
            for (nth, row) in transpose_blocks(blocks).into_iter().enumerate() {
                row.store_slice(&mut nodes[nth * Self::BLOCK][first..][..Self::STRIP]);
            }
        }
    }
}

#[inline(always)]
pub fn lane_set<S: Simd>(mask: impl SimdMask<S>) -> LaneSet {
    mask.to_bitmask() as LaneSet
}
