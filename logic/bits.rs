//! Small sets of values, or of positions in a unit, as bit masks.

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

/// Calls `found` with each choice of `count` of the `sets` whose union has just `count` members,
/// and with that union. Sets of fewer than two members take no part. Returns the work done.
#[inline(always)]
pub fn locked_sets(sets: &[u32], count: usize, mut found: impl FnMut(u32, u32)) -> usize {
    let small = which(sets, |&set| at_most(set, count) & !at_most(set, 1));
    let mut work = sets.len();
    if !at_most(small, count - 1) {
        extend(sets, count, count, small, (0, 0), &mut work, &mut found);
    }
    work
}

fn extend(
    sets: &[u32],
    count: usize,
    wanted: usize,
    mut rest: u32,
    (chosen, union): (u32, u32),
    work: &mut usize,
    found: &mut dyn FnMut(u32, u32),
) {
    while !at_most(rest, wanted - 1) {
        let (chosen, union) = (chosen | 1 << first(rest), union | sets[first(rest)]);
        rest &= rest - 1;
        *work += sets.len();
        if wanted == 1 {
            found(chosen, union);
        } else {
            let fits = |index: usize| u32::from(at_most(union | sets[index], count)) << index;
            let fitting = ones(rest).fold(0, |all, index| all | fits(index));
            extend(sets, count, wanted - 1, fitting, (chosen, union), work, found);
        }
    }
}
