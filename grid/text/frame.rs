//! What people put around a grid: labels for its rows and columns, and a spreadsheet's empty rows.

use super::Options;
use super::block::{PlacedRow, usual_width};
use super::line::Doubt;
use super::mark::Mark;

/// An empty edge is taken for a margin only if the grid is of one of these sizes without it, and
/// is not with it.
const USUAL_SIZES: [usize; 6] = [4, 6, 9, 12, 16, 25];

pub fn remove(rows: &mut Vec<PlacedRow>, options: &Options) {
    remove_header_rule(rows);
    remove_labels(rows);
    remove_empty_edges(rows, options);
}

/// Whether `marks` count up from 0, 1 or A.
fn count_up(marks: impl Iterator<Item = Mark> + Clone) -> bool {
    let from = |first: u32| marks.clone().zip(first..).all(|(mark, n)| mark == Mark::Number(n));
    from(0) || from(1) || marks.clone().zip(1..).all(|(mark, n)| mark.letter() == Some(n))
}

/// Whether a grid's first row is a header with a rule under it, so that a real row is missing.
pub fn starts_with_header(grid: &[PlacedRow]) -> bool {
    count_up(grid[0].row.cells.marks.iter().copied())
        && grid[1].after_border
        && !grid[2..].iter().all(|row| row.after_border)
}

/// The dashes under a Markdown table's header look like one more row.
fn remove_header_rule(rows: &mut Vec<PlacedRow>) {
    if let [header, rule, body @ ..] = &mut rows[..]
        && rule.row.doubt == Doubt::Border
        && body.len() >= 4
        && let Some(corner @ ..2) = header.width().checked_sub(body.len())
        && count_up(header.row.cells.marks[corner..].iter().copied())
    {
        body[0].after_border = true;
        rows.remove(1);
    }
}

/// Labels count up, and are one row or column too many for a grid.
fn remove_labels(rows: &mut Vec<PlacedRow>) {
    let [top, body @ ..] = &rows[..] else { return };
    let (header, size) = (&top.row.cells.marks, body.len());
    let has_row_labels = |rows: &[PlacedRow]| {
        rows.iter().all(|row| row.width() == rows.len() + 1)
            && count_up(rows.iter().map(|row| row.row.cells.marks[0]))
    };
    // A first row may count up by chance, so something else must set a header apart.
    let is_set_apart = || {
        let has_corner = header.len() == size + 1;
        has_row_labels(body) && (!has_corner || header[0] == Mark::Blank)
            || !has_corner && (body[0].after_border || header[0].letter().is_some())
    };
    if size >= 4
        && (size..=size + 1).contains(&header.len())
        && count_up(header[header.len() - size..].iter().copied())
        && is_set_apart()
    {
        rows.remove(0);
    } else if !rows.iter().all(|row| row.row.cells.marks.first().and_then(|m| m.letter()).is_some())
    {
        // Without a header, numbers down the side could be a grid that has lost its last row.
        return;
    }
    let has_digits =
        |row: &PlacedRow| row.row.cells.marks.iter().any(|m| matches!(m, Mark::Number(_)));
    if has_row_labels(rows) && rows.iter().any(has_digits) {
        rows.iter_mut().for_each(|row| row.row.cells.remove_first());
    }
}

/// Leaves empty columns to [`super::block::divide`].
fn remove_empty_edges(rows: &mut Vec<PlacedRow>, options: &Options) {
    let is_empty = |row: &&PlacedRow| row.row.cells.empty_ends[0] == row.width();
    let [top, bottom] =
        [rows.iter().take_while(is_empty).count(), rows.iter().rev().take_while(is_empty).count()];
    if top + bottom == 0 || top == rows.len() {
        return;
    }
    let (width, filled) = (usual_width(rows), rows.len() - top - bottom);
    let spare =
        |end: usize| rows.iter().map(|row| row.row.cells.empty_ends[end]).min().unwrap_or(0);
    let marks = rows.iter().flat_map(|row| &row.row.cells.marks);
    let fits = |&size: &usize| {
        (filled.max(width.saturating_sub(spare(0) + spare(1)))..width).contains(&size)
            && marks.clone().all(|mark| mark.is_within(size))
    };
    let size = match options.shape {
        Some(shape) => Some(shape.size()).filter(fits),
        None => USUAL_SIZES.into_iter().find(fits).filter(|_| !USUAL_SIZES.contains(&width)),
    };
    let Some(size) = size.filter(|&size| size <= rows.len()) else { return };
    if bottom == 0 {
        rows.drain(..rows.len() - size);
    } else if top == 0 || filled == size {
        rows.drain(..top);
        rows.truncate(size);
    }
}
