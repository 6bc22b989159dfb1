//! Small operations on the vectors that the 9x9 engine is made of.

use fearless_simd::{mask16x16, prelude::*, u16x8, u16x16};

pub const LANES: usize = 16;

/// One bit for each lane.
pub type LaneSet = u32;

/// Like `array::from_fn`, but always unrolled and inlined, which SIMD dispatch depends on.
macro_rules! each_of {
    (3, |$i:ident| $body:expr) => { each_of!([0, 1, 2], |$i| $body) };
    (8, |$i:ident| $body:expr) => { each_of!([0, 1, 2, 3, 4, 5, 6, 7], |$i| $body) };
    (9, |$i:ident| $body:expr) => { each_of!([0, 1, 2, 3, 4, 5, 6, 7, 8], |$i| $body) };
    ([$($index:literal),*], |$i:ident| $body:expr) => { [$({ let $i: usize = $index; $body }),*] };
}
pub(super) use each_of;

#[inline(always)]
pub fn without_lowest<S: Simd>(candidates: u16x16<S>) -> u16x16<S> {
    candidates & (candidates - 1)
}

/// All ones (which is also minus one) in each lane that is zero, and zero in the others.
#[inline(always)]
pub fn ones_if_zero<S: Simd>(vector: u16x16<S>) -> u16x16<S> {
    vector.simd_eq(0).to_vector().bitcast()
}

#[inline(always)]
pub fn lane_set<S: Simd>(mask: mask16x16<S>) -> LaneSet {
    mask.to_bitmask() as LaneSet
}

/// Transposes two 8x8 matrices: one in the low halves of the vectors, one in the high halves.
/// Staying within halves lets each step be a single instruction.
#[inline(always)]
pub fn transpose_halves<S: Simd>(rows: [u16x16<S>; 8]) -> [u16x16<S>; 8] {
    riffle(riffle(riffle(rows)))
}

#[inline(always)]
fn riffle<S: Simd>(rows: [u16x16<S>; 8]) -> [u16x16<S>; 8] {
    each_of!(8, |i| {
        let (a, b): ((u16x8<S>, _), _) = (rows[i / 2].split(), rows[i / 2 + 4].split());
        if i.is_multiple_of(2) {
            a.0.zip_low(b.0).combine(a.1.zip_low(b.1))
        } else {
            a.0.zip_high(b.0).combine(a.1.zip_high(b.1))
        }
    })
}
