//! Rows that belong together, and the whole grids that they make.

use super::cut::{Cells, even_step};
use super::line::{Doubt, Row, is_small};
use super::mark::{Mark, count};
use super::{Fault, Options};
use crate::grid::{SIZES, ShapeError};

#[derive(Clone)]
pub struct PlacedRow {
    pub row: Row,
    pub line: u64,
    pub after_border: bool,
    pub after_gap: bool,
}

impl PlacedRow {
    pub fn width(&self) -> usize {
        self.row.cells.marks.len()
    }

    fn may_be_border(&self) -> bool {
        self.row.doubt == Doubt::Border
    }

    /// The row's `size` cells, if it has that many but for spare separators.
    pub fn marks(&self, size: usize, margin: usize) -> Option<&[Mark]> {
        let Cells { marks, empty_ends: [_, trailing], .. } = &self.row.cells;
        marks.get(margin..margin + size).filter(|_| marks.len() - margin - size <= *trailing)
    }
}

/// Rows that divide into grids.
pub struct Grids {
    pub rows: Vec<PlacedRow>,
    pub size: usize,
    /// Empty spreadsheet columns to the left of the grids.
    pub margin: usize,
}

/// The commonest width, leaving out what may be borders unless there is nothing else.
pub fn usual_width(rows: &[PlacedRow]) -> usize {
    let has_values = !rows.iter().all(PlacedRow::may_be_border);
    let counted = rows.iter().filter(|row| !(has_values && row.may_be_border()));
    let mut widths: Vec<usize> = counted.map(PlacedRow::width).collect();
    widths.sort_unstable();
    widths.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map_or(0, |same| same[0])
}

/// Whether there are too many rows for one band of a grid.
pub fn is_a_grid_or_more(rows: &[PlacedRow]) -> bool {
    let width = usual_width(rows);
    let spare = rows.iter().all(|row| row.row.cells.empty_ends[1] > 0);
    let height = rows.iter().filter(|row| !row.may_be_border() || row.width() == width).count();
    width >= *SIZES.start() && height + usize::from(spare) >= width
}

/// Whether these are not the rows of a grid but small one-line puzzles, going by their values.
pub fn is_list(rows: &[PlacedRow], options: &Options) -> Result<bool, Fault> {
    let width = usual_width(rows);
    let size = width.isqrt();
    let fits = |shape: crate::grid::Shape| shape.size() == size;
    if size * size != width || size < 4 || !options.shape.map_or(size != 5, fits) {
        return Ok(false);
    }
    let total = |test: &dyn Fn(Mark) -> bool| -> usize {
        rows.iter().map(|row| count(&row.row.cells.marks, test)).sum()
    };
    let values = total(&|mark| !mark.may_be_blank());
    let large = total(&|mark| !is_small(mark, size, options));
    match rows.len() {
        _ if rows.iter().all(PlacedRow::may_be_border) => Ok(false),
        16 if size == 4 && 20 * large < values && options.symbols.is_none() => {
            Err(Fault::AmbiguousSize)
        }
        height if values == 0 => Ok(height < width),
        height if height.is_multiple_of(width) => Ok(20 * large < values),
        _ => Ok(3 * large <= values),
    }
}

/// Decides which rows are headers, borders or gaps, so that the rest make whole grids.
pub fn divide(rows: Vec<PlacedRow>) -> Result<Grids, (u64, Fault)> {
    let width = usual_width(&rows);
    let rows = drop_borders(rows, |row, _| row.width() != width);
    let is_header = |row: &&PlacedRow| row.row.doubt != Doubt::None && row.width() != width;
    let headers = rows.iter().take_while(is_header).count();
    let body = &rows[headers..];

    let spare = |end: usize| {
        let usual = body.iter().filter(|row| row.width() == width);
        usual.map(|row| row.row.cells.empty_ends[end]).min().unwrap_or(0).min(width)
    };
    let (leading, trailing) = (spare(0), spare(1));
    let narrowest = width.saturating_sub(leading + trailing).max(*SIZES.start());
    let mut sizes: Vec<usize> = (narrowest..=width.min(*SIZES.end())).collect();
    // A column that is empty all the way down several grids is no part of them.
    sizes.sort_by_key(|&size| size != body.len());
    for size in sizes {
        if let Some(rows) = whole_grids(body, size) {
            let gaps = (0..rows.len()).filter(|&index| rows[index].after_gap).collect::<Vec<_>>();
            let is_even = |band: usize| size.is_multiple_of(band) || band.is_multiple_of(size);
            if gaps.iter().any(|&at| at > 0) && !even_step(gaps, rows.len()).is_some_and(is_even) {
                return Err((rows[0].line, Fault::UnequalBands(size)));
            }
            return Ok(Grids { rows, size, margin: (width - size).saturating_sub(trailing) });
        }
    }
    Err(explain(&rows, width))
}

/// A row of dashes is an empty row, unless only the other readings make whole grids.
fn whole_grids(rows: &[PlacedRow], size: usize) -> Option<Vec<PlacedRow>> {
    let is_whole = |rows: &Vec<PlacedRow>| !rows.is_empty() && rows.len().is_multiple_of(size);
    let as_borders = Some(drop_borders(rows.to_vec(), |_, _| true)).filter(is_whole);
    // N borders or more can add up to whole grids by chance, but then they come at even steps.
    if as_borders.as_ref().is_some_and(|rows| band_height(rows).is_some_and(|band| band > 1)) {
        return as_borders;
    }
    let between_grids = || Some(drop_borders(rows.to_vec(), |_, kept| kept % size == 0));
    let one_between = || {
        let mut last_dropped = 0;
        Some(drop_borders(rows.to_vec(), |_, kept| {
            kept % size == 0 && std::mem::replace(&mut last_dropped, kept) != kept
        }))
    };
    let is_ruled = |rows: &Vec<PlacedRow>| {
        rows.len() > size && rows.iter().step_by(size).skip(1).all(|row| row.after_border)
    };
    (one_between().filter(is_whole).filter(is_ruled))
        .or_else(|| Some(rows.to_vec()).filter(is_whole))
        .or(as_borders)
        .or_else(|| between_grids().filter(is_whole).filter(is_ruled))
}

/// `is_border` sees each row that may be one, and how many rows were kept before it.
fn drop_borders(
    rows: Vec<PlacedRow>,
    mut is_border: impl FnMut(&PlacedRow, usize) -> bool,
) -> Vec<PlacedRow> {
    let mut kept = Vec::with_capacity(rows.len());
    let (mut after_border, mut after_gap) = (false, false);
    for row in rows {
        (after_border, after_gap) = (after_border | row.after_border, after_gap | row.after_gap);
        if row.may_be_border() && is_border(&row, kept.len()) {
            after_border = true;
        } else {
            kept.push(PlacedRow { after_border, after_gap, ..row });
            (after_border, after_gap) = (false, false);
        }
    }
    kept
}

/// The rows between one border or blank line and the next, if that is always the same.
pub fn band_height(rows: &[PlacedRow]) -> Option<usize> {
    let starts = (0..rows.len()).filter(|&index| rows[index].after_border || rows[index].after_gap);
    even_step(starts.collect(), rows.len())
}

fn explain(rows: &[PlacedRow], size: usize) -> (u64, Fault) {
    let (first, height) = (rows[0].line, rows.len());
    let pencilmarks = |row: &PlacedRow| count(&row.row.cells.marks, |m| m == Mark::Pencilmarks);
    if size > *SIZES.end() || size < *SIZES.start() && height == size && size > 1 {
        (first, ShapeError::Size(size).into())
    } else if rows.iter().map(pencilmarks).sum::<usize>() > 2 {
        (first, Fault::Pencilmarks)
    } else if let Some(odd) = rows.iter().find(|row| row.marks(size, 0).is_none()) {
        (odd.line, Fault::RowLength { found: odd.width(), expected: size })
    } else if height < size {
        (first, Fault::MissingRows { rows: height, size })
    } else {
        (first, Fault::Indivisible { rows: height, size })
    }
}
