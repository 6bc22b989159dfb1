//! The vectors that the lanes are made of, and small operations on them.

use bytemuck::Pod;
use fearless_simd::{prelude::*, u16x16, u32x8};

pub const MOST_LANES: usize = 32;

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
    /// Interleaves the words of each block with those of the same block of `other`.
    fn zip_within_blocks(self, other: Self) -> [Self; 2];

    /// The even blocks of both vectors, then the odd ones.
    fn unzip_blocks(self, other: Self) -> [Self; 2];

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
            #[inline(always)]
            fn zip_within_blocks(self, other: Self) -> [Self; 2] {
                let (a, b) = (self.split(), other.split());
                [
                    a.0.zip_low(b.0).combine(a.1.zip_low(b.1)),
                    a.0.zip_high(b.0).combine(a.1.zip_high(b.1)),
                ]
            }

            #[inline(always)]
            fn unzip_blocks(self, other: Self) -> [Self; 2] {
                let (a, b) = (self.split(), other.split());
                [a.0.combine(b.0), a.1.combine(b.1)]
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

    kernel!(
        #[inline(always)]
        fn unzip(simd: Avx512, a: __m512i, b: __m512i) -> [u16x32<Avx512>; 2] {
            let even = _mm512_shuffle_i64x2::<0b10_00_10_00>(a, b);
            [even.simd_into(simd), _mm512_shuffle_i64x2::<0b11_01_11_01>(a, b).simd_into(simd)]
        }
    );

    impl super::Vector<Avx512> for u16x32<Avx512> {
        #[inline(always)]
        fn zip_within_blocks(self, other: Self) -> [Self; 2] {
            zip(self.simd, self.into(), other.into())
        }

        #[inline(always)]
        fn unzip_blocks(self, other: Self) -> [Self; 2] {
            unzip(self.simd, self.into(), other.into())
        }
    }
}

/// Transposes the square of blocks in the first two or four of `rows`.
#[inline(always)]
pub fn transpose_blocks<S: Simd, V: Vector<S>>(rows: [V; 4]) -> [V; 4] {
    let [a, b] = rows[0].unzip_blocks(rows[1]);
    if V::LEN == 2 * V::Block::LEN {
        return [a, b, a, b];
    }
    let [c, d] = rows[2].unzip_blocks(rows[3]);
    let ([a, c], [b, d]) = (a.unzip_blocks(c), b.unzip_blocks(d));
    [a, b, c, d]
}

/// Transposes each square of words that the same block of all `rows` makes. There must be one row
/// for each word of a block.
#[inline(always)]
pub fn transpose_within_blocks<S: Simd, V: Vector<S>>(rows: &[V]) -> [V; 8] {
    let (side, mut square) = (V::Block::LEN, [rows[0]; 8]);
    square[..side].copy_from_slice(&rows[..side]);
    for _ in 0..side.ilog2() {
        let before = square;
        for row in 0..side / 2 {
            [square[2 * row], square[2 * row + 1]] =
                before[row].zip_within_blocks(before[row + side / 2]);
        }
    }
    square
}

#[inline(always)]
pub fn lane_set<S: Simd>(mask: impl SimdMask<S>) -> LaneSet {
    mask.to_bitmask() as LaneSet
}
