//! Gathering lines into puzzles.
//!
//! Rows wait here until something ends them, because only their number shows that none is lost.

use std::mem::take;
use std::ops::{ControlFlow, Range};

use super::block::{self, Grids, PlacedRow};
use super::cut::Cells;
use super::line::{self, Doubt, Line, Row};
use super::mark::{Mark, count};
use super::{
    Fault, GAPLESS_ROW_LIMIT, Notation, Options, Puzzle, Record, Sink, Symbols, frame, plain,
};
use crate::grid::{SIZES, Shape};

/// A 9x9 grid with nine places for the candidates of each cell.
const PENCILMARK_LINE: usize = 729;

pub struct Assembler<'a> {
    options: &'a Options,
    sink: &'a mut dyn Sink,
    /// The notation of the lines that [`plain`] reads, unless the options rule them out.
    plain: Option<Notation>,
    /// The rows since the last blank line.
    rows: Vec<PlacedRow>,
    /// Earlier runs of rows that were too short to be grids, and may be bands of one.
    bands: Vec<PlacedRow>,
    /// Blank lines since the last row, before `rows`, and between the first two `bands`.
    gap: usize,
    gap_before_rows: usize,
    gap_between_bands: Option<usize>,
    after_border: bool,
    /// The size of the one-line puzzle on the last line.
    last_line_size: Option<usize>,
    /// The last run of lines that were only short numbers.
    numbers: Range<u64>,
    is_past_row_limit: bool,
    has_reported: bool,
    refused_file: Option<Fault>,
}

impl<'a> Assembler<'a> {
    pub fn new(options: &'a Options, sink: &'a mut dyn Sink) -> Self {
        let (shape, shape_assumed) =
            (options.shape.unwrap_or(Shape::CLASSIC), options.shape.is_none());
        let plain = Notation { shape, shape_assumed, symbols: Symbols::Decimal, is_one_line: true };
        Self {
            options,
            sink,
            plain: Some(plain).filter(|_| shape.size() == 9 && options.symbols.is_none()),
            rows: Vec::new(),
            bands: Vec::new(),
            gap: 0,
            gap_before_rows: 0,
            gap_between_bands: None,
            after_border: false,
            last_line_size: None,
            numbers: 0..0,
            is_past_row_limit: false,
            has_reported: false,
            refused_file: None,
        }
    }

    pub fn options(&self) -> &'a Options {
        self.options
    }

    pub fn caught_up(&mut self) -> ControlFlow<()> {
        self.sink.caught_up()
    }

    pub fn line(&mut self, number: u64, text: &[u8]) {
        if let Some(notation) = &self.plain
            && self.rows.is_empty()
            && self.bands.is_empty()
            && let Some(cells) = plain::read(text)
        {
            (self.has_reported, self.last_line_size) = (true, Some(9));
            return self.sink.record(record(number, notation, &cells));
        }
        if let Some(size) = self.last_line_size
            && line::is_id_alone(text)
        {
            return self.refuse(number, Fault::LineLength { found: 0, size });
        }
        self.classified(number, line::classify(&String::from_utf8_lossy(text), self.options));
    }

    pub fn classified(&mut self, number: u64, line: Line) {
        match line {
            Line::Gap => self.blank_line(),
            // Some files have only a comment between grids, and some have one inside a grid.
            Line::Comment if block::is_a_grid_or_more(&self.rows) => self.blank_line(),
            Line::Comment => {}
            Line::Text => self.end_grids(),
            // One grid's bottom, and the next one's top.
            Line::Border if self.after_border => self.blank_line(),
            Line::Border => self.after_border = true,
            Line::Row(row) => self.row(number, row),
            Line::Damaged(fault) => self.refuse(number, fault),
            Line::Puzzles(puzzles) => {
                self.end_grids();
                puzzles.into_iter().for_each(|cells| self.one_line_puzzle(number, cells));
            }
        }
    }

    pub fn refuse(&mut self, line: u64, fault: Fault) {
        self.end_grids();
        self.fault(line, fault);
    }

    pub fn finish(mut self) {
        self.end_grids();
        if !self.has_reported {
            self.fault(1, Fault::NoPuzzle);
        }
    }

    /// No row that follows belongs with those before.
    pub fn end_grids(&mut self) {
        self.blank_line();
        self.end_bands();
    }

    fn row(&mut self, line: u64, row: Row) {
        if self.is_one_line_puzzle(&row) {
            return self.classified(line, Line::Puzzles(vec![row.cells]));
        }
        let is_number = row.doubt == Doubt::Label && row.cells.marks.len() < *SIZES.start();
        if is_number && (self.rows.is_empty() || block::is_a_grid_or_more(&self.rows)) {
            self.end_grids();
            return self.number(line);
        }
        if self.rows.len() + self.bands.len() == GAPLESS_ROW_LIMIT {
            let first = self.bands.first().or(self.rows.first()).map_or(line, |row| row.line);
            self.fault(first, Fault::LongBlock);
            (self.rows, self.bands, self.is_past_row_limit) = (Vec::new(), Vec::new(), true);
        }
        if self.is_past_row_limit {
            return;
        }
        if self.rows.is_empty() {
            self.gap_before_rows = self.gap;
        }
        let (after_border, after_gap) = (take(&mut self.after_border), take(&mut self.gap) > 0);
        self.rows.push(PlacedRow { row, line, after_border, after_gap });
        self.last_line_size = None;
        // One more than a 16x16 grid has settles it, and a long list need not wait for its end.
        if self.rows.len() == 17 && block::is_list(&self.rows, self.options) == Ok(true) {
            self.end_grids();
            self.last_line_size = Some(4);
        }
    }

    /// A file's header has three short lines of numbers at most. More are the rows of a grid.
    fn number(&mut self, line: u64) {
        let start = if self.numbers.end == line { self.numbers.start } else { line };
        self.numbers = start..line + 1;
        if line == start + 3 {
            self.fault(start, Fault::SparseRows);
        }
    }

    /// Some lines could be either a small puzzle or a row of a large grid. Those that this
    /// leaves as rows get another look in [`block::is_list`].
    fn is_one_line_puzzle(&self, row: &Row) -> bool {
        let (marks, width) = (&row.cells.marks, row.cells.marks.len());
        let small_size = self.options.shape.map(Shape::size).or(self.last_line_size);
        match width {
            _ if row.doubt == Doubt::Border => false,
            26.. if row.cells.fits_a_row() => false,
            100.. => true,
            26.. if self.rows.last().is_some_and(|last| last.width() == width) => false,
            26.. => {
                let large = count(marks, |mark| !mark.is_within(9));
                let values = count(marks, |mark| !mark.may_be_blank());
                width > 64 || self.options.symbols.is_some() || large < 2 && values >= 4
            }
            _ => small_size.is_some_and(|size| {
                let large = count(marks, |mark| !line::is_small(mark, size, self.options));
                size <= 5 && width.abs_diff(size * size) <= 3 && large <= 1 && self.gap == 0
                    || self.options.shape.is_some() && width == size * size
            }),
        }
    }

    fn blank_line(&mut self) {
        (self.gap, self.after_border, self.is_past_row_limit) = (self.gap + 1, false, false);
        let rows = take(&mut self.rows);
        if rows.is_empty() {
            return;
        }
        if block::is_a_grid_or_more(&rows) {
            self.end_bands();
            return self.grids(rows);
        }
        if let Some(last) = self.bands.len().checked_sub(1) {
            let usual_gap = *self.gap_between_bands.get_or_insert(self.gap_before_rows);
            let recent = &self.bands[last.saturating_sub(4)..];
            if self.gap_before_rows > usual_gap
                || block::usual_width(recent) != block::usual_width(&rows)
            {
                self.end_bands();
            }
        }
        self.bands.extend(rows);
    }

    fn end_bands(&mut self) {
        self.gap_between_bands = None;
        let bands = take(&mut self.bands);
        self.grids(bands);
    }

    fn grids(&mut self, mut rows: Vec<PlacedRow>) {
        frame::remove(&mut rows, self.options);
        let Some(first) = rows.first() else { return };
        let first_line = first.line;
        let mut sure = rows.iter().filter(|row| row.row.doubt != Doubt::Border);
        let is_header = match (sure.next().map(|row| row.row.doubt), sure.next()) {
            (None, _) => rows.len() < block::usual_width(&rows) || first.width() < *SIZES.start(),
            (Some(Doubt::Title), None) => first.width() <= *SIZES.end(),
            (Some(Doubt::Label), None) => !self.has_reported,
            _ => false,
        };
        if is_header {
            return;
        }
        let is_too_wide = rows.len() <= *SIZES.end()
            && block::usual_width(&rows) > *SIZES.end()
            && !rows.iter().any(|row| row.row.cells.fits_a_row());
        match block::is_list(&rows, self.options) {
            Err(fault) => self.fault(first_line, fault),
            Ok(is_list) if is_list || is_too_wide => {
                let is_count =
                    |row: &PlacedRow| row.row.doubt == Doubt::Label && row.line == first_line;
                for row in
                    rows.into_iter().filter(|row| row.row.doubt != Doubt::Border && !is_count(row))
                {
                    self.one_line_puzzle(row.line, row.row.cells);
                }
            }
            Ok(_) => match block::divide(rows) {
                Ok(Grids { rows, size, margin }) => {
                    rows.chunks(size).for_each(|rows| self.grid(rows, margin));
                }
                Err((line, fault)) => self.fault(line, fault),
            },
        }
    }

    fn grid(&mut self, rows: &[PlacedRow], margin: usize) {
        let (size, mut marks) = (rows.len(), Vec::with_capacity(rows.len().pow(2)));
        if frame::starts_with_header(rows) {
            return self.fault(rows[0].line, Fault::MissingRows { rows: size - 1, size });
        }
        for row in rows {
            match row.marks(size, margin) {
                Some(more) => marks.extend_from_slice(more),
                None if rows.iter().any(|row| row.row.cells.marks.contains(&Mark::Pencilmarks))
                    && rows.iter().filter(|row| row.width() != size).count() > 1 =>
                {
                    return self.fault(rows[0].line, Fault::Pencilmarks);
                }
                None => {
                    let fault = Fault::RowLength { found: row.width(), expected: size };
                    return self.fault(row.line, fault);
                }
            }
        }
        let widths = || rows.iter().filter_map(|row| row.row.cells.box_width);
        let box_width = widths().next().filter(|_| 2 * widths().count() > size);
        let box_height = block::band_height(rows).filter(|&height| height > 1);
        let drawn = match (box_height, box_width) {
            (Some(height), width) => Some((height, width.unwrap_or(size / height))),
            (None, width) => width.map(|width| (size / width, width)),
        };
        let is_separated = rows.iter().any(|row| row.row.cells.is_separated);
        let cells = Cells { marks, is_separated, ..Cells::default() };
        if let Err((cell, fault)) = self.puzzle(rows[0].line, &cells, drawn, false) {
            self.fault(rows[cell / size].line, fault);
        }
    }

    fn one_line_puzzle(&mut self, line: u64, mut cells: Cells) {
        let found = cells.marks.len();
        let size = ((found as f64).sqrt().round() as usize).max(*SIZES.start());
        if (size * size..=size * size + cells.empty_ends[1]).contains(&found) {
            cells.marks.truncate(size * size);
        }
        let result = match cells.marks.len() {
            PENCILMARK_LINE if !cells.is_separated => Err((0, Fault::Pencilmarks)),
            length if length == size * size => self.puzzle(line, &cells, None, true),
            _ => {
                let expected = self.options.shape.map(Shape::size).or(self.last_line_size);
                let size = expected.filter(|&usual| usual * usual > found).unwrap_or(size);
                return self.fault(line, Fault::LineLength { found, size });
            }
        };
        (self.last_line_size, self.gap) = (Some(size), 0);
        if let Err((_, fault)) = result {
            self.fault(line, fault);
        }
    }

    /// Passes on N*N cells as a puzzle, or fails with the index of the cell at fault.
    fn puzzle(
        &mut self,
        line: u64,
        Cells { marks, is_separated, .. }: &Cells,
        drawn: Option<(usize, usize)>,
        is_one_line: bool,
    ) -> Result<(), (usize, Fault)> {
        let size = marks.len().isqrt();
        if SIZES.contains(&size) && count(marks, |mark| mark == Mark::Pencilmarks) > 2 {
            return Err((0, Fault::Pencilmarks));
        }
        let wanted = match (self.options.shape, drawn) {
            (None, Some((rows, columns))) if rows * columns != size => {
                return Err((0, Fault::Borders(rows, columns, size)));
            }
            (None, Some((rows, columns))) => Shape::new(rows, columns).ok(),
            (given, _) => given,
        };
        let shape = Shape::for_size(size, wanted).map_err(|error| (0, error.into()))?;
        let symbols = match &self.options.symbols {
            Some(given) => given.clone(),
            None => Symbols::infer(marks, shape, *is_separated).map_err(|fault| (0, fault))?,
        };
        let cells = symbols.values(marks, size)?;
        self.has_reported = true;
        let notation = Notation { shape, shape_assumed: wanted.is_none(), symbols, is_one_line };
        self.sink.record(record(line, &notation, &cells));
        Ok(())
    }

    fn fault(&mut self, line: u64, fault: Fault) {
        self.has_reported = true;
        if !fault.is_about_the_file()
            || self.refused_file.replace(fault.clone()) != Some(fault.clone())
        {
            self.sink.record(Record { line, puzzle: Err(fault), fields: None });
        }
    }
}

fn record<'a>(line: u64, notation: &'a Notation, cells: &'a [u8]) -> Record<'a> {
    let puzzle = Puzzle { notation, cells, candidates: None, stated_solution: None };
    Record { line, puzzle: Ok(puzzle), fields: None }
}
