//! Small sets of values, or of positions in a unit, as bit masks.

use std::ops::Range;

pub(crate) use crate::solver::bits::ones;

/// As [`ones`], for a larger set.
#[inline(always)]
pub fn wide_ones(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// The lowest member of a set that is not empty.
pub fn first(set: u32) -> usize {
    set.trailing_zeros() as usize
}

/// For a small `count`, quicker than counting on a processor that may lack the instruction.
#[inline(always)]
pub fn at_most(set: u32, count: usize) -> bool {
    (0..count).fold(set, |rest, _| rest & rest.wrapping_sub(1)) == 0
}

#[inline(always)]
pub fn exactly(set: u32, count: usize) -> bool {
    at_most(set, count) & !at_most(set, count - 1)
}

/// The indexes of the items that pass `test`.
#[inline(always)]
pub fn which<T>(items: impl IntoIterator<Item = T>, test: impl Fn(T) -> bool) -> u32 {
    items.into_iter().enumerate().fold(0, |set, (index, item)| set | u32::from(test(item)) << index)
}

/// The numbers below `end` that pass a `test`, which takes up to 32 at once.
#[inline(always)]
pub fn passing(end: usize, test: impl Fn(Range<usize>) -> u32) -> impl Iterator<Item = usize> {
    let (mut start, mut next, mut passed) = (0, 0, 0);
    std::iter::from_fn(move || {
        while passed == 0 {
            if next == end {
                return None;
            }
            (start, next) = (next, end.min(next + u32::BITS as usize));
            passed = test(start..next);
        }
        let lowest = first(passed);
        passed &= passed - 1;
        Some(start + lowest)
    })
}

/// The `sets` that have from two to `count` members.
#[inline(always)]
pub fn narrow(sets: &[u32], count: usize) -> u32 {
    which(sets, |&set| at_most(set, count) & !at_most(set, 1))
}

/// Calls `found` with each choice of `count` sets from `among` whose union has just `count`
/// members, and with that union. Returns the work done.
#[inline(always)]
pub fn locked_sets(
    among: u32,
    set: impl Fn(usize) -> u32,
    count: usize,
    mut found: impl FnMut(u32, u32),
) -> usize {
    if at_most(among, count - 1) {
        return 1;
    }
    let mut search = LockedSets { sets: [0; _], count, found: &mut found, work: 0 };
    ones(among).for_each(|index| search.sets[index] = set(index));
    search.extend(count, among, 0, 0);
    search.work
}

struct LockedSets<'a> {
    sets: [u32; u32::BITS as usize],
    count: usize,
    found: &'a mut dyn FnMut(u32, u32),
    work: usize,
}

impl LockedSets<'_> {
    const WORK_PER_CHOICE: usize = 20;

    /// Chooses `wanted` more from the `rest`, each of which fits with those `chosen`.
    fn extend(&mut self, wanted: usize, mut rest: u32, chosen: u32, union: u32) {
        while !at_most(rest, wanted - 1) {
            let (chosen, union) = (chosen | 1 << first(rest), union | self.sets[first(rest)]);
            rest &= rest - 1;
            self.work += Self::WORK_PER_CHOICE;
            if wanted == 1 {
                (self.found)(chosen, union);
            } else {
                let fits =
                    |index: usize| (union | self.sets[index]).count_ones() as usize <= self.count;
                let fitting =
                    ones(rest).fold(0, |all, index| all | u32::from(fits(index)) << index);
                self.extend(wanted - 1, fitting, chosen, union);
            }
        }
    }
}
