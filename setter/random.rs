//! Random numbers whose sequence is the same on every platform and in every release.
//!
//! The generator is SplitMix64. It is spelled out here because a seed must keep its puzzles, and
//! the random-number libraries keep the right to change how they shuffle and pick from a range.

/// Scrambles 64 bits, one to one.
pub fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[derive(Clone)]
pub struct Random(u64);

impl Random {
    const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

    pub fn new(seed: &[u8]) -> Self {
        seed.iter().fold(Self(0), |random, &byte| random.branch(byte.into()))
    }

    /// A sequence of its own for each `index`.
    pub fn branch(&self, index: u64) -> Self {
        Self(mix(mix(self.0.wrapping_add(Self::STEP)) ^ index))
    }

    /// A number below `bound`, which is small.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(Self::STEP);
        (((mix(self.0) >> 32) * bound as u64) >> 32) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
