//! Stage 3: fitting a block of rows to whole grids. Nothing is dropped to make one come out whole:
//! a title stands only beside a grid, and a border only between bands.

use super::cut::Cuts;
use super::decode::{Found, Written};
use super::line::{Doubt, Row};
use super::mark::Mark;
use super::{Fault, NARROWEST_ROW, Options, USUAL_SIZES, WIDEST_ROW, frame};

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

/// The rows without the titles above and below them.
pub fn without_titles(rows: &[Row], width: usize) -> &[Row] {
    // A rule can stand above or below a title.
    let is_outer = |row: &&Row| frame::is_title(row, width) || row.doubt == Doubt::Dashes;
    let last_title = |rows: &mut dyn Iterator<Item = &Row>| {
        let outer = rows.take_while(is_outer).zip(1..);
        outer.filter(|(row, _)| !row.is_rule()).last().map_or(0, |(_, count)| count)
    };
    let rows = &rows[last_title(&mut rows.iter())..];
    &rows[..rows.len() - last_title(&mut rows.iter().rev())]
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
    let rows = if layout == Layout::Margin { without_margin(rows, size)? } else { rows };
    // Where the blanks are dashes too, dashes of nearly a row's width are a damaged empty row.
    let has_dots = rows.iter().any(|row| row.has_dots);
    let is_damaged = |row: &Row| {
        !has_dots
            && (row.width() + 1 == width || row.width() == width + 1 && row.cells.is_separated)
    };
    let mut placed: Vec<Placed> = Vec::with_capacity(rows.len());
    let [mut after_gap, mut after_border, mut after_rule] = [false; 3];
    for row in rows {
        after_gap |= row.gap > 0;
        after_border |= row.after_border;
        let is_between = || placed.len().is_multiple_of(size);
        let is_border = match layout {
            _ if !row.is_rule() || is_damaged(row) => false,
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
    // Markdown rules off a table's first row, whatever it holds, with several dashes to a cell.
    let is_markdown = rows.iter().any(|row| row.is_rule() && row.width() >= 2 * width);
    let is_alone = placed.len() == size;
    let is_in_place = |(index, grid): (usize, &[Placed])| {
        let band = band_height(grid);
        let has_rules = grid[1 + usize::from(is_markdown)..].iter().any(|row| row.after_rule);
        let has_gaps = !is_alone && grid[1..].iter().any(|row| row.after_gap);
        match layout {
            _ if band.is_none() && (has_rules || has_gaps) => false,
            Layout::Bands => band.is_some_and(|band| band > 1),
            Layout::OneBetween | Layout::Between => {
                !is_alone && (index == 0 || grid[0].after_border)
            }
            _ => true,
        }
    };
    placed.chunks(size).enumerate().all(is_in_place).then_some(placed)
}

/// One grid of `size` in a sheet, if it is clear which of the empty rows around it are its own.
fn without_margin(rows: &[Row], size: usize) -> Option<&[Row]> {
    let is_empty = |row: &&Row| row.doubt == Doubt::Empty;
    let sheet = rows.iter().filter(|row| row.doubt != Doubt::Dashes);
    let surplus = sheet.clone().count().checked_sub(size)?;
    let has_columns = |end: usize| rows.iter().all(|row| row.cells.empty_ends[end] >= surplus);
    let is_inset = rows.len() == rows[0].width() && has_columns(0) && !has_columns(1);
    match (sheet.clone().take_while(is_empty).count(), sheet.rev().take_while(is_empty).count()) {
        (0, below) if below >= surplus => Some(&rows[..rows.len() - surplus]),
        (above, below) if above >= surplus && (below == 0 || is_inset) => Some(&rows[surplus..]),
        _ => None,
    }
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
pub fn cells(row: &Row, size: usize, margin: usize) -> Result<&[Mark], Fault> {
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
