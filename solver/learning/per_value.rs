//! One number for each value of a grid, in two SIMD vectors.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::{Simd, f32x16, i32x16, prelude::*};

#[derive(Clone, Copy)]
pub struct PerValue<S: Simd>([f32x16<S>; 2]);

/// A [`PerValue`] that outlives the choice of instructions.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Stored(pub [f32; 32]);

impl Stored {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> PerValue<S> {
        PerValue([f32x16::from_slice(simd, &self.0[..16]), f32x16::from_slice(simd, &self.0[16..])])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, PerValue([low, high]): PerValue<S>) {
        low.store_slice(&mut self.0[..16]);
        high.store_slice(&mut self.0[16..]);
    }
}

impl<S: Simd> PerValue<S> {
    #[inline(always)]
    pub fn all(simd: S, number: f32) -> Self {
        Self([f32x16::splat(simd, number); 2])
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        (self.0[0] + self.0[1]).reduce_sum()
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        Self([self.0[0].recip(), self.0[1].recip()])
    }

    /// Positive numbers to the power of `exponent` 256ths, within a few percent: a float's bits
    /// are close to its logarithm.
    #[inline(always)]
    pub fn rough_power(mut self, exponent: i32) -> Self {
        let one = 1f32.to_bits() as i32;
        for half in &mut self.0 {
            let logarithm = half.bitcast::<i32x16<S>>() - one;
            *half = ((logarithm >> 8) * exponent + one).bitcast();
        }
        self
    }

    /// Zero wherever `pattern` is.
    #[inline(always)]
    pub fn zero_like(mut self, pattern: Self) -> Self {
        for (half, pattern) in self.0.iter_mut().zip(pattern.0) {
            *half = pattern.simd_eq(0.0).select(pattern, *half);
        }
        self
    }
}

macro_rules! lane_by_lane {
    ($($operator:ident $method:ident),*; $($bound:ident),*) => {
        $(
            impl<S: Simd> $operator for PerValue<S> {
                type Output = Self;

                #[inline(always)]
                fn $method(self, other: Self) -> Self {
                    Self([self.0[0].$method(other.0[0]), self.0[1].$method(other.0[1])])
                }
            }

            impl<S: Simd> $operator<f32> for PerValue<S> {
                type Output = Self;

                #[inline(always)]
                fn $method(self, other: f32) -> Self {
                    Self([self.0[0].$method(other), self.0[1].$method(other)])
                }
            }
        )*
        impl<S: Simd> PerValue<S> {$(
            #[inline(always)]
            pub fn $bound(self, other: Self) -> Self {
                Self([self.0[0].$bound(other.0[0]), self.0[1].$bound(other.0[1])])
            }
        )*}
    };
}
lane_by_lane!(Add add, Sub sub, Mul mul, Div div; min, max);
