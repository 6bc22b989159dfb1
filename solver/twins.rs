//! *Twins* are values that are candidates of exactly the same cells, such as those that no given
//! uses. Swapping two of them in a solution gives another solution.

/// For each value, counted from 0, the mask of its twins and itself.
pub fn twins(masks: &[u32], size: usize) -> Vec<u32> {
    let twins_of = |value: usize| {
        let agreeing = |mask: u32| if mask >> value & 1 == 1 { mask } else { !mask };
        masks.iter().fold((1 << size) - 1, |twins, &mask| twins & agreeing(mask))
    };
    (0..size).map(twins_of).collect()
}

/// Each set of two or more twins.
pub fn sets_of_twins(masks: &[u32], size: usize) -> Vec<u32> {
    let is_first = |&(value, set): &(usize, u32)| set.trailing_zeros() as usize == value;
    let sets = twins(masks, size).into_iter().enumerate().filter(is_first).map(|(_, set)| set);
    sets.filter(|set| set.count_ones() > 1).collect()
}

/// Splits `masks` at a cell that may hold one of several twins. Gives each part with the number of
/// solutions that one of its own stands for, or `None` if there are no twins.
pub fn split_twins(masks: &[u32], size: usize) -> Option<Vec<(Vec<u32>, u32)>> {
    let set = *sets_of_twins(masks, size).first()?;
    let places = |row: usize| (row * size..(row + 1) * size).filter(|&cell| masks[cell] & set != 0);
    // Keeping to one row soon leaves each of the twins a place, or too few for them all.
    let row = (0..size).min_by_key(|&row| places(row).count())?;
    let Some(cell) = places(row).nth(set.count_ones() as usize - 1) else {
        return Some(Vec::new());
    };
    let narrowed = |kept: u32| {
        let mut masks = masks.to_vec();
        masks[cell] &= kept;
        masks
    };
    Some(vec![(narrowed(!set), 1), (narrowed(set.isolate_lowest_one()), set.count_ones())])
}
