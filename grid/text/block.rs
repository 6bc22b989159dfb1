//! Answering a block of rows that may not be whole grids: it could be a header, a list of small
//! puzzles, or several records of which some are damaged.

use super::decode::Found;
use super::field::LARGEST_SMALL;
use super::fit::{self, usual_width};
use super::line::{Doubt, Row};
use super::mark::{Mark, count};
use super::{Fault, NARROWEST_ROW, Options, WIDEST_ROW, frame};
use crate::grid::ShapeError;

/// The most lines of numbers that a file's header has.
const HEADER_LINES: usize = 3;
/// No grid has this many lines, with all its borders.
const TALLEST_GRID: usize = 4 * WIDEST_ROW;
/// Lines are small puzzles if at most one value in this many is too large for that. When their
/// number would also make whole grids, it takes the second share.
const VALUES_PER_MISFIT: usize = 3;
const VALUES_PER_MISFIT_IN_DOUBT: usize = 20;

/// Whether there are too many rows for one band of a grid.
pub fn is_tall(rows: &[Row]) -> bool {
    rows.len() > TALLEST_GRID || {
        let width = usual_width(rows);
        let height = rows.iter().filter(|row| row.doubt == Doubt::None || row.width() == width);
        height.count() >= width.max(NARROWEST_ROW)
    }
}

/// Whether these are not the rows of a grid but one-line puzzles, going by their values.
pub fn is_list(rows: &[Row], options: &Options) -> Result<bool, Fault> {
    let width = usual_width(rows);
    let size = width.isqrt();
    let lines = || rows.iter().filter(|row| !row.is_rule() && !frame::is_title(row, width));
    if width > WIDEST_ROW && rows.len() <= WIDEST_ROW {
        return Ok(lines().any(|row| !row.cells.fits_a_row() && row.width() == width));
    }
    let is_expected = options.shape.map_or(size != LARGEST_SMALL, |shape| shape.size() == size);
    if size * size != width || size < NARROWEST_ROW || !is_expected || lines().next().is_none() {
        return Ok(false);
    }
    let total =
        |test: &dyn Fn(Mark) -> bool| lines().map(|row| count(&row.cells.marks, test)).sum();
    let values: usize = total(&|mark| !mark.may_be_blank());
    let misfits: usize = total(&|mark| !mark.fits(size, options) || matches!(mark, Mark::List(_)));
    let height = rows.iter().filter(|row| row.width() == width || row.doubt == Doubt::None).count();
    let is_surely_small = VALUES_PER_MISFIT_IN_DOUBT * misfits < values;
    let is_unguided = options.symbols.is_none() && options.shape.is_none();
    match height {
        _ if values == 0 => Ok(height < width),
        _ if height == width && size == NARROWEST_ROW && is_surely_small && is_unguided => {
            Err(Fault::AmbiguousSize)
        }
        _ if height.is_multiple_of(width) => Ok(is_surely_small),
        _ => Ok(VALUES_PER_MISFIT * misfits <= values),
    }
}

/// Answers every record in a block. `next_width` is that of the grid which follows it, if any.
pub fn answer(block: &[Row], next_width: Option<usize>, options: &Options, found: &mut Vec<Found>) {
    let width = usual_width(block);
    if is_header(block, width, next_width) {
        return;
    }
    let rows = fit::without_titles(block, width);
    match is_list(rows, options) {
        _ if rows.is_empty() => found.push(Found::fault(block[0].line, Fault::NotARow)),
        Err(fault) => found.push(Found::fault(rows[0].line, fault)),
        Ok(true) => {
            let is_cut_off = |row: &Row| row.line > rows[0].line && frame::may_be_cut_off(row);
            let is_line =
                |row: &&Row| !row.is_rule() && (!frame::is_title(row, width) || is_cut_off(row));
            found.extend(block.iter().filter(is_line).map(Row::as_puzzle));
        }
        Ok(false) => match fit::grids(rows, options).ok_or_else(|| parts(rows, width)) {
            Ok(grids) => found.extend(grids),
            Err(parts) if parts.len() == 1 => explain(block, rows, width, found),
            Err(parts) => parts.into_iter().for_each(|part| answer(part, None, options, found)),
        },
    }
}

/// Whether these are only rules and a few numbers, none of them like the rows that follow.
fn is_header(block: &[Row], width: usize, next_width: Option<usize>) -> bool {
    let is_long = |row: &&Row| row.width() >= NARROWEST_ROW;
    let numbers = || block.iter().filter(|row| !row.is_rule() && row.width() > 0);
    let is_row = |row: &Row| {
        row.doubt == Doubt::None && is_long(&row)
            || next_width.is_some_and(|width| !frame::is_title(row, width))
    };
    match numbers().count() {
        0 => block.len() < width || width < NARROWEST_ROW,
        count => {
            let long_labels = numbers().filter(is_long).filter(|row| row.doubt == Doubt::Label);
            count <= HEADER_LINES && long_labels.count() <= 1 && !numbers().any(is_row)
        }
    }
}

/// Cuts rows that are not whole grids where one record surely ends and the next begins.
fn parts(rows: &[Row], width: usize) -> Vec<&[Row]> {
    let is_title = |row: &Row| frame::is_title(row, width);
    let is_row = |row: &&Row| !is_title(row) && (!row.is_rule() || row.width() == width);
    let height = |rows: &[Row]| rows.iter().filter(is_row).count();
    if width < NARROWEST_ROW || height(rows) == width {
        return vec![rows];
    }
    let least_gap = rows[1..].iter().map(|row| row.gap).filter(|&gap| gap > 0).min().unwrap_or(0);
    let continues =
        |last: &Row, row: &Row| row.gap <= least_gap && (!is_title(row) || is_title(last));
    let parts: Vec<_> = rows.chunk_by(continues).collect();
    if parts.len() > 1 {
        return parts;
    }
    let runs: Vec<&[Row]> = rows.chunk_by(|_, row| row.gap == 0).collect();
    let mut heights: Vec<usize> = runs.iter().map(|run| height(run)).collect();
    let band = (*heights.select_nth_unstable(runs.len() / 2).1).max(1);
    // A band is at most half a grid.
    let are_grids = 2 * band > width && height(rows) > width
        || runs.iter().any(|run| usual_width(run) != width && run.len() >= NARROWEST_ROW);
    let per_grid = match width / band {
        _ if are_grids => 1,
        count if width.is_multiple_of(band) && runs.len().is_multiple_of(count) => count,
        // A lost band would shift all the grids after it.
        _ => runs.len(),
    };
    let mut rest = rows;
    let part = |runs: &[&[Row]]| rest.split_off(..runs.iter().map(|run| run.len()).sum());
    runs.chunks(per_grid).filter_map(part).collect()
}

/// Says why `rows`, which are `block` without its titles, are not whole grids: once for each grid.
fn explain(block: &[Row], rows: &[Row], size: usize, found: &mut Vec<Found>) {
    let first = rows[0].line;
    let unlabelled = frame::unlabelled(rows).filter(|(_, is_sure)| *is_sure);
    let rows = unlabelled.as_ref().map_or(rows, |(body, _)| body);
    let is_most_of_a_row = |row: &Row| (size.div_ceil(2)..=size + 1).contains(&row.width());
    let body: Vec<&Row> =
        rows.iter().filter(|row| !row.is_rule() || is_most_of_a_row(row)).collect();
    let height = body.len();
    // A number that would make the grid whole is a row that was cut short.
    let is_cut =
        |row: &&Row| row.doubt == Doubt::Label && is_most_of_a_row(row) && height + 1 == size;
    let mut suspects = body.iter().copied().chain(block.iter().filter(is_cut));
    let odd =
        suspects.find_map(|row| Some(Found::fault(row.line, fit::cells(row, size, 0).err()?)));
    if size > WIDEST_ROW || size < NARROWEST_ROW && height == size && odd.is_none() {
        return found.push(Found::fault(first, ShapeError::Size(size).into()));
    } else if size < NARROWEST_ROW {
        return found.push(Found::fault(block[0].line, Fault::SparseRows));
    }
    let fault = match height {
        _ if height < size => Fault::MissingRows { rows: height, size },
        _ if height.is_multiple_of(size) => Fault::UnequalBands(size),
        _ => Fault::Indivisible { rows: height, size },
    };
    match (height + size / 2) / size {
        0 | 1 => found.push(odd.unwrap_or(Found::fault(first, fault))),
        grids => {
            let starts = body.iter().step_by(size).take(grids);
            found.extend(starts.map(|row| Found::fault(row.line, fault.clone())));
        }
    }
}
