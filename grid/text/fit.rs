//! Stage 3: fitting a block of rows to whole grids. Nothing is dropped to make one come out whole:
//! a title stands only beside a grid, and a border only between bands.

use super::cut::Cuts;
use super::decode::{Found, Written};
use super::field::LARGEST_SMALL;
use super::line::{Doubt, Row};
use super::mark::{Mark, count};
use super::{Fault, NARROWEST_ROW, Options, USUAL_SIZES, WIDEST_ROW, frame};
use crate::grid::ShapeError;

/// The most lines of numbers that a file's header has.
const HEADER_LINES: usize = 3;
/// No grid has this many lines, with all its borders.
const TALLEST_GRID: usize = 4 * WIDEST_ROW;
/// Lines are small puzzles if at most one value in this many is too large for that. When their
/// number would also make whole grids, it takes the second share.
const VALUES_PER_MISFIT: usize = 3;
const VALUES_PER_MISFIT_IN_DOUBT: usize = 20;

/// How to read the lines that could be either an empty row or a border.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// All are borders, and cut every grid into bands.
    Bands,
    /// One stands between each grid and the next.
    OneBetween,
    /// All are rows.
    Rows,
    /// All are borders.
    Borders,
    /// Any number stand between the grids.
    Between,
    /// A sheet's spare rows, all above the grid or all below it.
    Margin,
}

/// The first that makes whole grids is taken.
const LAYOUTS: [Layout; 6] = [
    Layout::Bands,
    Layout::OneBetween,
    Layout::Rows,
    Layout::Borders,
    Layout::Between,
    Layout::Margin,
];

/// A row of a grid, with what stood between it and the last.
#[derive(Clone, Copy)]
struct Placed<'a> {
    row: &'a Row,
    after_gap: bool,
    after_border: bool,
    /// That border could have been a row.
    after_rule: bool,
}

/// The commonest width, among the surest kind of row that there is.
pub fn usual_width(rows: &[Row]) -> usize {
    let first = rows.first().map_or(0, Row::width);
    if rows.iter().all(|row| row.width() == first) {
        return first;
    }
    let doubt = |row: &Row| (row.width() < NARROWEST_ROW, row.doubt == Doubt::Title, row.is_rule());
    let least = rows.iter().map(doubt).min();
    let mut widths: Vec<usize> =
        rows.iter().filter(|row| Some(doubt(row)) == least).map(Row::width).collect();
    widths.sort_unstable();
    widths.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map_or(0, |same| same[0])
}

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
pub fn divide(block: &[Row], next_width: Option<usize>, options: &Options, found: &mut Vec<Found>) {
    let is_labels = block.iter().all(|row| row.doubt != Doubt::None || row.width() < NARROWEST_ROW);
    let numbers = block.iter().filter(|row| !row.is_rule() && row.width() > 0);
    let long_numbers =
        numbers.clone().filter(|row| row.doubt == Doubt::Label && row.width() >= NARROWEST_ROW);
    let is_like_next = |row: &Row| next_width.is_some_and(|width| !frame::is_title(row, width));
    let is_header = numbers.clone().count() <= HEADER_LINES && long_numbers.clone().count() <= 1;
    let width = usual_width(block);
    let is_empty_grid =
        block.len() >= width && width >= NARROWEST_ROW && numbers.clone().count() == 0;
    if is_labels && is_header && !numbers.clone().any(is_like_next) && !is_empty_grid {
        return;
    }
    let rows = without_titles(block, width);
    match is_list(rows, options) {
        _ if rows.is_empty() => return found.push(Found::fault(block[0].line, Fault::NotARow)),
        Err(fault) => return found.push(Found::fault(rows[0].line, fault)),
        Ok(true) => {
            let is_line = |row: &&Row| {
                !row.is_rule()
                    && (!frame::is_title(row, width)
                        || row.line > rows[0].line && frame::may_be_cut_off(row))
            };
            let lines = block.iter().filter(is_line);
            return found
                .extend(lines.map(|row| Found::new(row.line, Ok(row.cells.clone().into()))));
        }
        Ok(false) => {}
    }
    if let Some(grids) = grids(rows, options) {
        return found.extend(grids);
    }
    match parts(rows, width) {
        parts if parts.len() > 1 => {
            parts.into_iter().for_each(|part| divide(part, None, options, found))
        }
        _ => explain(block, rows, width, found),
    }
}

fn without_titles(rows: &[Row], width: usize) -> &[Row] {
    // A rule can stand above or below a title.
    let is_outer = |row: &&Row| frame::is_title(row, width) || row.doubt == Doubt::Dashes;
    let last_title = |rows: &mut dyn Iterator<Item = &Row>| {
        let outer = rows.take_while(is_outer).zip(1..);
        outer.filter(|(row, _)| !row.is_rule()).last().map_or(0, |(_, count)| count)
    };
    let rows = &rows[last_title(&mut rows.iter())..];
    &rows[..rows.len() - last_title(&mut rows.iter().rev())]
}

/// Cuts a block that is not whole grids where one record surely ends and the next begins.
fn parts(rows: &[Row], width: usize) -> Vec<&[Row]> {
    let is_title = |row: &Row| frame::is_title(row, width);
    let height = |rows: &[Row]| {
        rows.iter().filter(|row| !is_title(row) && (!row.is_rule() || row.width() == width)).count()
    };
    if width < NARROWEST_ROW || height(rows) == width {
        return vec![rows];
    }
    let least_gap = rows[1..].iter().map(|row| row.gap).filter(|&gap| gap > 0).min().unwrap_or(0);
    let parts: Vec<_> = rows
        .chunk_by(|last, row| row.gap <= least_gap && (!is_title(row) || is_title(last)))
        .collect();
    if parts.len() > 1 {
        return parts;
    }
    let runs: Vec<&[Row]> = rows.chunk_by(|_, row| row.gap == 0).collect();
    let band = runs.iter().map(|run| height(run)).max().unwrap_or(0);
    let is_mixed = runs.iter().any(|run| usual_width(run) != width && run.len() >= NARROWEST_ROW);
    let mut bands: Vec<usize> = runs.iter().map(|run| height(run)).collect();
    bands.sort_unstable();
    let usual_band = bands[bands.len() / 2].max(1);
    let per_grid = match width / usual_band {
        _ if is_mixed || 2 * band > width + 2 && height(rows) > width => 1,
        // A lost band would shift all the grids after it.
        count if width.is_multiple_of(usual_band) && runs.len().is_multiple_of(count) => count,
        _ => runs.len(),
    };
    let mut rest = rows;
    let part = |runs: &[&[Row]]| rest.split_off(..runs.iter().map(|run| run.len()).sum());
    runs.chunks(per_grid).filter_map(part).collect()
}

/// The grids of a block, if its rows make whole ones. A grid with a damaged row is a fault.
pub fn grids(block: &[Row], options: &Options) -> Option<Vec<Found>> {
    let first_drawn = block.iter().position(|row| row.drawn.is_some());
    let from_drawn =
        first_drawn.filter(|&at| block[..at].iter().all(|row| row.doubt != Doubt::None));
    if let Some(rows) = from_drawn.and_then(|at| frame::with_space_blanks(&block[at..])) {
        return laid_out(&rows, options);
    }
    let rows = without_titles(block, usual_width(block));
    match frame::unlabelled(rows) {
        Some((body, is_sure)) => {
            let grid = laid_out(&body, options).filter(|grids| grids.len() == 1);
            grid.or_else(|| laid_out(rows, options).filter(|_| !is_sure))
        }
        None => laid_out(rows, options),
    }
}

fn laid_out(rows: &[Row], options: &Options) -> Option<Vec<Found>> {
    let width = usual_width(rows);
    let spare = |end: usize| {
        let usual = rows.iter().filter(|row| row.width() == width);
        usual.map(|row| row.cells.empty_ends[end]).min().unwrap_or(0)
    };
    let [left, right] = [spare(0), spare(1)];
    let has_rules = rows.iter().any(Row::is_rule);
    let layouts = if has_rules { &LAYOUTS[..] } else { &[Layout::Rows] };
    sizes(rows, width, left + right, options).find_map(|size| {
        let placed = layouts.iter().find_map(|&layout| place(rows, width, size, layout))?;
        // Where either side could go, a margin above the grid suggests one to its left.
        let surplus = width - size;
        let has_top_margin = !std::ptr::eq(placed[0].row, &rows[0]);
        let margin = if has_top_margin { surplus.min(left) } else { surplus.saturating_sub(right) };
        Some(placed.chunks(size).map(|rows| grid(rows, margin)).collect())
    })
}

/// The sizes to try, in order, for rows of `width` with `spare` empty columns at their ends.
fn sizes(
    rows: &[Row],
    width: usize,
    spare: usize,
    options: &Options,
) -> impl Iterator<Item = usize> {
    let holds_values = move |size| {
        rows.iter().all(|row| row.cells.marks.iter().all(|mark| mark.fits(size, options)))
    };
    let is_possible = move |&size: &usize| {
        (NARROWEST_ROW..=WIDEST_ROW.min(width)).contains(&size)
            && (size == width || size + spare >= width && holds_values(size))
    };
    let given = options.shape.map(|shape| shape.size());
    let is_unusual = !USUAL_SIZES.contains(&width);
    let usual = USUAL_SIZES.into_iter().rev().filter(move |_| is_unusual);
    let narrower = (width.saturating_sub(spare)..=width).rev();
    given.into_iter().chain(usual).chain(narrower).filter(is_possible)
}

/// The rows that `layout` keeps, if they make whole grids with their borders and gaps in place.
fn place(rows: &[Row], width: usize, size: usize, layout: Layout) -> Option<Vec<Placed<'_>>> {
    let is_empty = |row: &&Row| row.doubt == Doubt::Empty;
    let is_dashed = rows.iter().any(Row::is_rule) && !rows.iter().any(|row| row.has_dots);
    let rows = match layout {
        Layout::Margin => {
            let sheet = rows.iter().filter(|row| row.doubt != Doubt::Dashes);
            let surplus = sheet.clone().count().checked_sub(size)?;
            match (
                sheet.clone().take_while(is_empty).count(),
                sheet.rev().take_while(is_empty).count(),
            ) {
                (0, below) if below >= surplus => &rows[..rows.len() - surplus],
                (above, 0) if above >= surplus => &rows[surplus..],
                _ => return None,
            }
        }
        _ => rows,
    };
    let mut placed: Vec<Placed> = Vec::with_capacity(rows.len());
    let [mut after_gap, mut after_border, mut after_rule] = [false; 3];
    for row in rows {
        after_gap |= row.gap > 0;
        after_border |= row.after_border;
        let is_between = || placed.len().is_multiple_of(size);
        let is_border = row.is_rule()
            && match layout {
                // Where the blanks are dashes too, this is an empty row with one too few or many.
                _ if is_dashed
                    && (row.width() + 1 == width
                        || row.width() == width + 1 && row.cells.is_separated) =>
                {
                    false
                }
                _ if row.width() != width => true,
                Layout::Bands | Layout::Borders => true,
                Layout::OneBetween => is_between() && !placed.is_empty() && !after_rule,
                Layout::Between => is_between(),
                Layout::Rows | Layout::Margin => false,
            };
        if is_border {
            after_rule = true;
        } else {
            placed.push(Placed {
                row,
                after_gap,
                after_border: after_border | after_rule,
                after_rule,
            });
            [after_gap, after_border, after_rule] = [false; 3];
        }
    }
    if placed.is_empty() || !placed.len().is_multiple_of(size) {
        return None;
    }
    let is_in_place = |(index, grid): (usize, &[Placed])| {
        let band = band_height(grid);
        // Markdown rules off the first row, whatever it holds.
        let is_markdown = |rest: &[Placed]| {
            grid[0].row.cells.is_separated
                && !rest.iter().any(|p| p.after_rule)
                && rows.iter().any(|row| row.is_rule() && row.width() > width + 1)
        };
        let rules_stand =
            band.is_some() || !grid[1..].iter().any(|p| p.after_rule) || is_markdown(&grid[2..]);
        let gaps_stand =
            placed.len() == size || band.is_some() || !grid[1..].iter().any(|p| p.after_gap);
        rules_stand
            && gaps_stand
            && match layout {
                Layout::Bands => band.is_some_and(|band| band > 1),
                Layout::OneBetween | Layout::Between => {
                    placed.len() > size && (index == 0 || grid[0].after_border)
                }
                _ => true,
            }
    };
    placed.chunks(size).enumerate().all(is_in_place).then_some(placed)
}

/// The rows between one border or blank line and the next, if that is always the same.
fn band_height(grid: &[Placed]) -> Option<usize> {
    let mut cuts = Cuts::default();
    (0..grid.len())
        .filter(|&at| grid[at].after_border || grid[at].after_gap)
        .for_each(|at| cuts.add(at));
    cuts.step(grid.len())
}

/// The row's `size` cells, if it has that many but for spare separators.
fn cells(row: &Row, size: usize, margin: usize) -> Result<&[Mark], Fault> {
    let marks = row.cells.marks.get(margin..margin + size);
    marks.filter(|_| row.width() - margin - size <= row.cells.empty_ends[1]).ok_or(
        match row.doubt {
            _ if row.doubt == Doubt::Title || row.width() == 0 => Fault::NotARow,
            _ => Fault::RowLength { found: row.width().saturating_sub(margin), expected: size },
        },
    )
}

fn grid(placed: &[Placed], margin: usize) -> Found {
    let (size, rows) = (placed.len(), || placed.iter().map(|placed| placed.row));
    let mut marks = Vec::with_capacity(size * size);
    for row in rows() {
        match cells(row, size, margin) {
            Ok(more) => marks.extend_from_slice(more),
            Err(fault) => return Found::fault(row.line, fault),
        }
    }
    let widths = || rows().filter_map(|row| row.cells.box_width);
    let is_usual = |width: &usize| 2 * widths().filter(|other| other == width).count() > size;
    let boxes = match (band_height(placed).filter(|&height| height > 1), widths().find(is_usual)) {
        (Some(height), width) => Some((height, width.unwrap_or(size / height))),
        (None, width) => width.map(|width| (size / width, width)),
    };
    let is_separated = rows().any(|row| row.cells.is_separated);
    let row_lines = rows().map(|row| row.line).collect();
    let written = Written { marks, is_separated, boxes, row_lines, ..Written::default() };
    Found::new(placed[0].row.line, Ok(written))
}

/// Says why `rows`, which are `block` without its titles, are not whole grids.
fn explain(block: &[Row], rows: &[Row], size: usize, found: &mut Vec<Found>) {
    let first = if size < NARROWEST_ROW { block[0].line } else { rows[0].line };
    let unlabelled = frame::unlabelled(rows).filter(|(_, is_sure)| *is_sure);
    let rows = unlabelled.as_ref().map_or(rows, |(body, _)| body);
    let is_row = |row: &&Row| !row.is_rule() || row.width() <= size + 1 && 2 * row.width() > size;
    let body: Vec<&Row> = rows.iter().filter(is_row).collect();
    let height = body.len();
    // A number that would make the grid whole is a row that was cut short.
    let is_cut =
        |row: &&Row| row.doubt == Doubt::Label && 2 * row.width() >= size && height + 1 == size;
    let mut suspects = body.iter().copied().chain(block.iter().filter(is_cut));
    let odd = suspects.find_map(|row| Some(Found::fault(row.line, cells(row, size, 0).err()?)));
    let mut refuse = |fault| found.push(Found::fault(first, fault));
    if size > WIDEST_ROW {
        refuse(ShapeError::Size(size).into());
    } else if size < NARROWEST_ROW {
        let is_square = height == size && size > 1 && odd.is_none();
        refuse(if is_square { ShapeError::Size(size).into() } else { Fault::SparseRows });
    } else if height < size + size / 2 + 1 {
        let fault = match height {
            _ if height < size => Fault::MissingRows { rows: height, size },
            _ if height == size => Fault::UnequalBands(size),
            _ => Fault::Indivisible { rows: height, size },
        };
        found.push(odd.unwrap_or(Found::fault(first, fault)));
    } else {
        let starts = body.iter().step_by(size).take((height + size / 2) / size);
        let fault = match height.is_multiple_of(size) {
            true => Fault::UnequalBands(size),
            false => Fault::Indivisible { rows: height, size },
        };
        found.extend(starts.map(|row| Found::fault(row.line, fault.clone())));
    }
}
