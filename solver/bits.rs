//! Small sets as bit masks.

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn ones(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = set.lowest_one().map(|bit| bit as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// The value, from 1, of a mask with one bit. Otherwise 0.
#[inline(always)]
pub fn only_value(mask: u32) -> u8 {
    if mask.is_power_of_two() { mask.trailing_zeros() as u8 + 1 } else { 0 }
}
