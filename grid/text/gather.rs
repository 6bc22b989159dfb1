//! Gathering lines into blocks for [`fit`].
//!
//! Rows wait here until something ends them, because only their number shows that none is lost.
//! A run is the rows since the last gap or title. One that is too short for a grid waits for more,
//! since it may be a band, or what looked like a title may be a damaged row.

use std::mem::take;

use super::decode::{Found, Output, Written};
use super::field::{self, Key, LARGEST_SMALL, Puzzles};
use super::fit::{self, usual_width};
use super::line::{self, Doubt, Line, Row};
use super::mark::count;
use super::{
    Fault, GAPLESS_ROW_LIMIT, LARGEST_DIGIT, NARROWEST_ROW, Options, block, clean, frame, plain,
};
use crate::grid::ShapeError;

/// A line this wide is a puzzle, and no row of a grid that is too large.
const WIDEST_OVERSIZE_ROW: usize = 64;
/// In a list of small puzzles, a line this near their length is a damaged one.
const SMALL_PUZZLE_SLACK: usize = 3;
/// One line more than a 16x16 grid settles that they are a list, which need not wait for its end.
const SURELY_A_LIST: usize = NARROWEST_ROW.pow(2) + 1;

#[derive(Default)]
pub struct Gatherer {
    /// Rows that have not been cut yet. There are none of these while `rows` has any.
    plain: plain::Rows,
    rows: Vec<Row>,
    run_start: usize,
    has_inner_title: bool,
    /// The blank lines between the first two runs.
    band_gap: Option<usize>,
    /// What has come since the last row.
    gap: usize,
    after_border: bool,
    is_past_row_limit: bool,
    /// The size of the last record, if it was one line.
    line_size: Option<usize>,
    /// A string in code, which the next line may pair with its solution or its puzzle.
    unpaired: Option<(Key, Found)>,
    first_link: Option<u64>,
    has_found: bool,
    has_refused_size: bool,
    found: Vec<Found>,
}

/// The puzzles in a table's field or a JSON string, where a lone row can only be a puzzle.
pub fn puzzles_in(text: &str, options: &Options) -> Vec<Found> {
    let dotted = clean::has_space_blanks(text).then(|| text.replace(' ', "."));
    let lines = dotted.as_deref().unwrap_or(text).trim_matches(['\r', '\n']).lines();
    let mut lines: Vec<_> = (1..).zip(lines.map(|line| line::classify(line, options))).collect();
    if let [(_, Line::Row(row))] = &mut lines[..] {
        let is_enough = row.width() >= NARROWEST_ROW;
        return Vec::from_iter(is_enough.then(|| Found::new(1, Ok(take(&mut row.cells).into()))));
    }
    Gatherer::all(lines, options)
}

/// The one puzzle that `text` should have held.
pub fn only(mut found: Vec<Found>, text: &str) -> Found {
    match found.len() {
        0 => Found::fault(0, Fault::missing(text)),
        1 => found.remove(0),
        _ => {
            let fault = found.into_iter().find(|found| found.puzzle.is_err());
            fault.unwrap_or(Found::fault(0, Fault::SecondPuzzle))
        }
    }
}

pub fn only_puzzle(field: &str, options: &Options) -> Result<Written, Fault> {
    only(puzzles_in(field, options), field).puzzle.map(Written::unplaced)
}

impl Gatherer {
    pub fn all(lines: Vec<(u64, Line)>, options: &Options) -> Vec<Found> {
        let mut gatherer = Self::default();
        lines.into_iter().for_each(|(number, line)| gatherer.push(number, line, options));
        gatherer.end_all(options);
        gatherer.found
    }

    /// Whether nothing waits, so that a record can be passed on at once.
    pub fn is_idle(&self) -> bool {
        self.plain.is_empty() && self.rows.is_empty() && self.unpaired.is_none()
    }

    pub fn note_line_puzzle(&mut self, size: usize) {
        self.line_size = Some(size);
        self.has_found = true;
        self.gap = 0;
    }

    #[inline]
    pub fn read(&mut self, number: u64, text: &[u8], out: &mut Output) {
        if self.is_idle() && plain::line(number, text, out) {
            self.note_line_puzzle(plain::SIZE);
        } else if !(self.rows.is_empty()
            && self.unpaired.is_none()
            && self.plain.push(number, text))
        {
            self.read_slowly(number, text, out);
        }
    }

    fn read_slowly(&mut self, number: u64, text: &[u8], out: &mut Output) {
        let may_be_small = self.line_size == Some(NARROWEST_ROW) && self.gap == 0;
        if self.is_idle()
            && let Some(size) = plain::other_size(number, text, may_be_small, out)
        {
            return self.note_line_puzzle(size);
        }
        let mut line = lex(text, out.options);
        self.end_plain_rows(matches!(line, Line::Gap | Line::Caption), out);
        if self.line_size.is_some() && is_id_alone(text) {
            line = Line::Damaged(Fault::missing(""));
        } else if self.rows.is_empty()
            && matches!(line, Line::Caption | Line::Row(Row { doubt: Doubt::Title, .. }))
            && let Some(word) = field::remnant(&String::from_utf8_lossy(text))
        {
            line = Line::Damaged(Fault::missing(word));
        }
        self.push(number, line, out.options);
        self.pass_on(out);
    }

    /// `stand_alone` says that what follows them is no part of a grid.
    fn end_plain_rows(&mut self, stand_alone: bool, out: &mut Output) {
        let mut plain = take(&mut self.plain);
        let grid = plain.grid().filter(|_| stand_alone && !self.is_past_row_limit);
        if grid.is_some_and(|cells| out.plain(plain.first_line, cells, false, None, None)) {
            self.line_size = None;
            self.has_found = true;
        } else {
            plain
                .lines()
                .for_each(|(number, text)| self.push(number, lex(text, out.options), out.options));
        }
        plain.clear();
        self.plain = plain;
    }

    /// No line that follows belongs with those before.
    pub fn finish(&mut self, out: &mut Output) {
        self.end_plain_rows(true, out);
        self.end_all(out.options);
        self.pass_on(out);
        if let Some(line) = self.first_link.take().filter(|_| out.count == 0) {
            out.found(Found::fault(line, Fault::Link), None);
        }
    }

    fn pass_on(&mut self, out: &mut Output) {
        for found in self.found.drain(..) {
            self.has_found = true;
            // A file of grids that are too large is refused once.
            let is_size = matches!(found.puzzle, Err(Fault::Shape(ShapeError::Size(_))));
            if !(is_size && std::mem::replace(&mut self.has_refused_size, true)) {
                out.found(found, None);
            }
        }
    }

    fn push(&mut self, number: u64, line: Line, options: &Options) {
        if matches!(line, Line::Gap | Line::Row(_) | Line::Border) {
            self.found.extend(self.unpaired.take().map(|(_, found)| found));
        }
        match line {
            Line::Gap => self.blank_line(options),
            // Some files have only a comment between grids, and some have one inside a grid.
            Line::Comment if block::is_tall(&self.rows[self.run_start..]) => {
                self.blank_line(options)
            }
            Line::Comment => {}
            Line::Caption | Line::Link => {
                if matches!(line, Line::Link) {
                    self.first_link.get_or_insert(number);
                }
                self.before_title(options);
                if !self.rows.is_empty() {
                    self.add(number, Row { doubt: Doubt::Title, ..Row::default() }, options);
                }
            }
            // One grid's bottom, and the next one's top.
            Line::Border if self.after_border => self.blank_line(options),
            Line::Border => self.after_border = true,
            Line::Row(row) if self.is_whole_puzzle(&row, options) => {
                self.puzzles(number, Written::from(row.cells).into(), options);
            }
            Line::Row(row) => {
                let recent = self.rows.len().checked_sub(NARROWEST_ROW).map(|at| &self.rows[at..]);
                let is_title = |recent: &[Row]| frame::is_title(&row, usual_width(recent));
                if row.doubt != Doubt::None && recent.is_some_and(is_title) {
                    self.before_title(options);
                }
                self.add(number, row, options);
            }
            // Among rows, a word too short to be any puzzle is a piece of a row.
            Line::Puzzles(Puzzles { puzzles, .. })
                if self.rows.len() > 1 && puzzles[0].marks.len() < NARROWEST_ROW.pow(2) =>
            {
                self.add(number, Row::default(), options);
            }
            Line::Puzzles(puzzles) => self.puzzles(number, puzzles, options),
            Line::Damaged(fault) => {
                self.end_all(options);
                self.found.push(Found::fault(number, fault));
            }
        }
    }

    /// Some lines could be either a puzzle or a row of a larger grid. Those that this leaves as
    /// rows get another look in [`block::is_list`].
    fn is_whole_puzzle(&self, row: &Row, options: &Options) -> bool {
        let (marks, width) = (&row.cells.marks, row.width());
        let misfits = |size| count(marks, |mark| !mark.fits(size, options));
        if row.is_rule() {
            false
        } else if !row.cells.fits_a_row() {
            let continues = self.rows.last().is_some_and(|last| last.width() == width);
            let values = count(marks, |mark| !mark.may_be_blank());
            width > WIDEST_OVERSIZE_ROW
                || !continues && misfits(LARGEST_DIGIT) <= 1 && values >= NARROWEST_ROW
        } else {
            let size = options.shape.map(|shape| shape.size()).or(self.line_size);
            size.filter(|&size| size <= LARGEST_SMALL).is_some_and(|size| {
                let is_near = width.abs_diff(size * size) <= SMALL_PUZZLE_SLACK;
                is_near && self.gap == 0 && misfits(size) <= 1
                    || options.shape.is_some() && width == size * size
            })
        }
    }

    fn puzzles(
        &mut self,
        line: u64,
        Puzzles { puzzles, mut solution, key }: Puzzles,
        options: &Options,
    ) {
        self.end_rows(true, options);
        let is_single = puzzles.len() == 1 && solution.is_none();
        for puzzle in puzzles {
            if puzzle.marks.len() >= NARROWEST_ROW.pow(2) {
                self.note_line_puzzle(puzzle.nearest_size());
            }
            let found = Found { line, puzzle: Ok(puzzle), solution: solution.take() };
            match (self.unpaired.take(), key.filter(|_| is_single)) {
                (Some((first, held)), Some(second)) if first != second => {
                    let (puzzle, stated) =
                        if first == Key::Puzzle { (held, found) } else { (found, held) };
                    self.found.push(Found { solution: stated.puzzle.ok(), ..puzzle });
                }
                (held, key) => {
                    self.found.extend(held.map(|(_, held)| held));
                    match key {
                        Some(key) => self.unpaired = Some((key, found)),
                        None => self.found.push(found),
                    }
                }
            }
        }
    }

    fn add(&mut self, line: u64, row: Row, options: &Options) {
        let (gap, after_border) = (take(&mut self.gap), take(&mut self.after_border));
        // A gap wider than those between the bands ends a grid.
        if gap > 0 && !self.rows.is_empty() && gap > *self.band_gap.get_or_insert(gap) {
            self.end_rows(false, options);
        }
        if self.rows.len() == GAPLESS_ROW_LIMIT {
            self.found.push(Found::fault(self.rows[0].line, Fault::LongBlock));
            self.clear();
            self.is_past_row_limit = true;
        }
        if !self.is_past_row_limit {
            self.rows.push(Row { line, gap, after_border, ..row });
        }
        let is_small = || usual_width(&self.rows) <= super::WIDEST_ROW;
        if self.rows.len() == SURELY_A_LIST
            && is_small()
            && block::is_list(&self.rows, options) == Ok(true)
        {
            let size = usual_width(&self.rows).isqrt();
            self.end_rows(false, options);
            self.note_line_puzzle(size);
        }
    }

    fn blank_line(&mut self, options: &Options) {
        self.gap += 1;
        self.after_border = false;
        self.is_past_row_limit = false;
        if !self.end_run(options) && block::is_tall(&self.rows[self.run_start..]) {
            let run = self.rows.split_off(self.run_start);
            self.end_rows(false, options);
            self.rows = run;
            self.end_rows(false, options);
        }
        self.run_start = self.rows.len();
    }

    fn before_title(&mut self, options: &Options) {
        self.is_past_row_limit = false;
        if !self.end_run(options) && !self.rows.is_empty() {
            let is_whole = fit::grids(&self.rows, options).is_some()
                || block::is_list(&self.rows, options) != Ok(false);
            if is_whole || std::mem::replace(&mut self.has_inner_title, true) {
                self.end_rows(false, options);
            }
        }
        self.run_start = self.rows.len();
    }

    /// Passes on all the rows if the last run makes whole grids, and says whether it did.
    fn end_run(&mut self, options: &Options) -> bool {
        let (before, run) = self.rows.split_at(self.run_start);
        let is_grids = run.len() >= NARROWEST_ROW && block::is_list(run, options) == Ok(false);
        let Some(grids) = is_grids.then(|| fit::grids(run, options)).flatten() else {
            return false;
        };
        if !before.is_empty() {
            block::answer(before, Some(usual_width(run)), options, &mut self.found);
        }
        self.found.extend(grids);
        self.line_size = None;
        self.clear();
        true
    }

    /// `is_final` says that no grid follows at once.
    fn end_rows(&mut self, is_final: bool, options: &Options) {
        if self.rows.is_empty() || self.end_run(options) {
            return;
        }
        // A number is a title only above a grid, or as a count at the top of a file.
        let is_stranded = is_final && (self.has_found || !self.found.is_empty());
        if let Some(last) =
            self.rows.last_mut().filter(|last| is_stranded && frame::may_be_cut_off(last))
        {
            last.doubt = Doubt::None;
        }
        // Among puzzles of one line, so are a few rows.
        if self.line_size.is_some() && self.rows.len() < NARROWEST_ROW && is_final {
            let is_line = |row: &&Row| {
                row.doubt == Doubt::None && row.width() >= NARROWEST_ROW
                    || frame::may_be_cut_off(row)
            };
            self.found.extend(self.rows.iter().filter(is_line).map(Row::as_puzzle));
        } else {
            block::answer(&self.rows, None, options, &mut self.found);
        }
        self.clear();
    }

    fn end_all(&mut self, options: &Options) {
        self.found.extend(self.unpaired.take().map(|(_, found)| found));
        self.end_rows(true, options);
    }

    fn clear(&mut self) {
        self.rows.clear();
        self.run_start = 0;
        self.has_inner_title = false;
        self.band_gap = None;
    }
}

fn lex(text: &[u8], options: &Options) -> Line {
    match plain::row(text) {
        Some(row) => Line::Row(row),
        None if text.is_empty() => Line::Gap,
        None if plain::is_border(text) => Line::Border,
        None => line::classify(&String::from_utf8_lossy(text), options),
    }
}

/// Whether this is a list's line with an id and an empty field, such as `2,`.
fn is_id_alone(text: &[u8]) -> bool {
    matches!(text.trim_ascii_end(), [id @ .., b',' | b';'] if (1..field::SHORTEST_FIELD).contains(&id.len()) && id.iter().all(u8::is_ascii_digit))
}
