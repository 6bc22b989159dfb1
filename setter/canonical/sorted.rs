//! A form for grids too large to search: lines sorted by what no shuffle can change.
//!
//! Each row, column and value gets a colour: a hash of the colours of what it meets. Repeating
//! that spreads the differences between them until, in all but the most regular grids, each line
//! has a colour of its own. The colours then give one order for all shuffles of the grid.

use super::Groups;
use crate::setter::random::mix;

/// `None` if the colours cannot tell two lines or two groups of lines apart. That too is the same
/// for all shuffles of a grid.
pub fn sorted(groups: Groups, cells: &[u8]) -> Option<Vec<u8>> {
    let size = cells.len().isqrt();
    let mut colours = [vec![1; size], vec![2; size], vec![3; size]];
    let mut known = 0;
    loop {
        colours = refined(&colours, groups, cells);
        let mut all = colours.concat();
        all.sort_unstable();
        all.dedup();
        if all.len() <= std::mem::replace(&mut known, all.len()) {
            break;
        }
    }
    let row_is_blank = |row: usize| cells[row * size..][..size].iter().all(|&value| value == 0);
    let column_is_blank = |column: usize| cells[column..].iter().step_by(size).all(|&v| v == 0);
    let rows = order(&colours[0], groups.band_height, row_is_blank)?;
    let columns = order(&colours[1], groups.stack_width, column_is_blank)?;
    let moved = rows.iter().flat_map(|row| columns.iter().map(move |c| cells[row * size + c]));
    Some(moved.collect())
}

/// The next colours of the rows, the columns and the values.
fn refined(colours: &[Vec<u64>; 3], groups: Groups, cells: &[u8]) -> [Vec<u64>; 3] {
    let size = colours[0].len();
    let with_group = |lines: &[u64], width| -> Vec<u64> {
        let groups = lines.chunks(width).map(|group| (group, group_colour(group)));
        groups.flat_map(|(group, all)| group.iter().map(move |line| mix(line ^ all))).collect()
    };
    let mut next = [
        with_group(&colours[0], groups.band_height),
        with_group(&colours[1], groups.stack_width),
        colours[2].clone(),
    ];
    let before = next.clone();
    for (cell, &value) in cells.iter().enumerate().filter(|&(_, &value)| value != 0) {
        let parts = [cell / size, cell % size, usize::from(value) - 1];
        let clue = (0..3).fold(0, |clue, kind| mix(clue ^ before[kind][parts[kind]]));
        for (colours, index) in next.iter_mut().zip(parts) {
            colours[index] = colours[index].wrapping_add(clue);
        }
    }
    next
}

fn group_colour(lines: &[u64]) -> u64 {
    mix(lines.iter().fold(0, |sum, &line| sum.wrapping_add(mix(line))))
}

/// The lines by colour, within groups of `width` that are sorted too. Only blank ones may tie.
fn order(colours: &[u64], width: usize, is_blank: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
    let groups: Vec<u64> = colours.chunks(width).map(group_colour).collect();
    let mut lines = Vec::from_iter(0..colours.len());
    lines.sort_by_key(|&line| (groups[line / width], line / width, colours[line]));
    let is_tie = |a: usize, b: usize| match (a / width, b / width) {
        (one, other) if one == other => colours[a] == colours[b] && !is_blank(a),
        (one, other) => groups[one] == groups[other] && !(one * width..).take(width).all(&is_blank),
    };
    (!lines.array_windows().any(|&[a, b]| is_tie(a, b))).then_some(lines)
}
