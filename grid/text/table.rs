//! Tables: the columns are chosen once, and then every row is a record.

use std::ops::Range;

use csv_core::ReadRecordResult;

use super::cut::is_punctuation;
use super::decode::{Found, Output, Written};
use super::gather::{Gatherer, only_puzzle};
use super::line::{self, Line};
use super::{Columns, Fault, Fields, LINE_LIMIT, WIDEST_ROW, names, plain};
use crate::grid::Shape;

/// Lines with their numbers.
pub type Numbered = Vec<(u64, Vec<u8>)>;

/// The fields of one row.
pub struct Splitter {
    delimiter: u8,
    /// Built for the first row with a quote, since that takes longer than solving a puzzle.
    csv: Option<Box<csv_core::Reader>>,
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        Self { delimiter, csv: None, bytes: Vec::new(), spans: Vec::new() }
    }

    /// Says whether every quote was closed.
    pub fn split(&mut self, row: &[u8]) -> bool {
        self.bytes.clear();
        self.bytes.extend_from_slice(row);
        self.spans.clear();
        let mut start = 0;
        if memchr::memchr(b'"', row).is_none() {
            let ends = memchr::memchr_iter(self.delimiter, row).chain([row.len()]);
            self.spans.extend(ends.map(|end| std::mem::replace(&mut start, end + 1)..end));
            return true;
        }
        self.bytes.extend(b"\n\n");
        let mut ends = vec![0; memchr::memchr_iter(self.delimiter, row).count() + 2];
        let (mut written, mut count) = (0, 0);
        let build = || Box::new(csv_core::ReaderBuilder::new().delimiter(self.delimiter).build());
        let csv = self.csv.get_or_insert_with(build);
        csv.reset();
        // The row's end, and then the file's, which closes a quote that is still open.
        let steps = [row, b"\n", b""].into_iter().position(|input| {
            let (bytes, ends) = (&mut self.bytes[written..], &mut ends[count..]);
            let (result, _, more_bytes, more_ends) = csv.read_record(input, bytes, ends);
            written += more_bytes;
            count += more_ends;
            result == ReadRecordResult::Record
        });
        self.spans.extend(ends[..count].iter().map(|&end| std::mem::replace(&mut start, end)..end));
        steps != Some(2)
    }

    pub fn count(&self) -> usize {
        self.spans.len()
    }

    fn get(&self, column: usize) -> &[u8] {
        self.spans.get(column).map_or(&[], |span| &self.bytes[span.clone()])
    }

    fn all(&self) -> impl Iterator<Item = &[u8]> {
        self.spans.iter().map(|span| &self.bytes[span.clone()])
    }

    pub fn texts(&mut self, row: &[u8]) -> Vec<String> {
        self.split(row);
        self.all().map(|field| String::from_utf8_lossy(field).into_owned()).collect()
    }
}

/// An id such as `#1` and a value such as `#N/A` start no comment.
pub fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#', b' ' | b'#', ..] | [b'/', b'/', ..] | [b'`', b'`', b'`', ..])
}

pub struct Table {
    splitter: Splitter,
    header: Vec<u8>,
    /// The header names a puzzle. Otherwise a line that is unlike the rows is read as text.
    is_certain: bool,
    puzzle: usize,
    boxes: Option<usize>,
    fields: Fields,
    /// The lines of a row whose quote is still open.
    unclosed: Numbered,
    unclosed_bytes: usize,
}

impl Table {
    pub fn new(delimiter: u8, header: Vec<u8>, columns: Columns) -> Self {
        Self {
            splitter: Splitter::new(delimiter),
            header,
            is_certain: names::puzzle(&columns.names).is_some(),
            puzzle: columns.puzzle.unwrap_or(0),
            boxes: columns.names.iter().position(|name| name.trim().eq_ignore_ascii_case("box")),
            fields: Fields::new(columns),
            unclosed: Vec::new(),
            unclosed_bytes: 0,
        }
    }

    pub fn read(&mut self, number: u64, line: &[u8], text: &mut Gatherer, out: &mut Output) {
        let is_closed = self.splitter.split(line);
        if self.unclosed.is_empty() && is_closed {
            return self.row(number, line, text, out);
        }
        // A quote that was never closed must not swallow the rows after it.
        let closes = memchr::memchr_iter(b'"', line).count() % 2 == 1;
        let field = String::from_utf8_lossy(self.splitter.get(self.puzzle));
        let is_more_than_a_row = field.len() > WIDEST_ROW || self.splitter.count() > 1;
        let is_row = !closes
            && is_more_than_a_row
            && only_puzzle(&field, out.options).is_ok_and(|grid| grid.is_sound(out.options));
        if !self.unclosed.is_empty() && (is_row || self.unclosed_bytes > LINE_LIMIT) {
            self.close_quote(text, out);
            return self.read(number, line, text, out);
        }
        self.unclosed.push((number, line.to_vec()));
        self.unclosed_bytes += line.len() + 1;
        if closes && self.unclosed.len() > 1 {
            let lines: Vec<&[u8]> = self.unclosed.iter().map(|(_, line)| &line[..]).collect();
            let row = lines.join(&b'\n');
            if self.splitter.split(&row) {
                if self.splitter.spans.len() != self.fields.columns().names.len() {
                    return self.close_quote(text, out);
                }
                self.row(self.unclosed[0].0, &row, text, out);
                self.unclosed.clear();
                self.unclosed_bytes = 0;
            } else {
                // Each try counts against the limit, which keeps the time linear.
                self.unclosed_bytes += row.len();
            }
        }
    }

    /// Gives up waiting for a closing quote: each line since the opening one is a row.
    pub fn close_quote(&mut self, text: &mut Gatherer, out: &mut Output) {
        self.unclosed_bytes = 0;
        for (number, line) in std::mem::take(&mut self.unclosed) {
            self.splitter.split(&line);
            self.row(number, &line, text, out);
        }
    }

    /// Answers the row that was last split.
    fn row(&mut self, number: u64, line: &[u8], text: &mut Gatherer, out: &mut Output) {
        let (splitter, columns) = (&self.splitter, self.fields.columns());
        let (width, solution) = (columns.names.len(), columns.solution);
        let is_aligned = splitter.spans.len() == width;
        if is_comment(line) {
            return;
        }
        let puzzle = if width == 1 && !is_aligned { line } else { splitter.get(self.puzzle) };
        let solution = solution.map(|column| splitter.get(column));
        let fields = out.wants_fields.then(|| self.fields.set(splitter.all()));
        let boxes = self.boxes.and_then(|at| str::from_utf8(splitter.get(at)).ok()?.parse().ok());
        if (is_aligned && boxes.is_none() && text.is_idle())
            && plain::record(number, puzzle, solution, plain::cells, fields, out)
        {
            return text.note_line_puzzle(plain::SIZE);
        }

        let field = String::from_utf8_lossy(puzzle);
        let is_commented_out = line.starts_with(b"#")
            && (splitter.count() == 1 || self.puzzle == 0 && field.len() > WIDEST_ROW);
        let is_empty = line.iter().all(|&byte| is_punctuation(byte.into())) && line != b"\"\"";
        let is_rule = line.contains(&b'|') && line.iter().all(|byte| b"|-: ".contains(byte));
        if is_commented_out || is_empty || is_rule || line == self.header {
            return text.read(number, b"", out);
        }
        let puzzle = only_puzzle(&field, out.options);
        let is_unlike_the_rows = || match &puzzle {
            Ok(grid) if grid.is_sound(out.options) => !is_aligned,
            _ if !is_aligned && (splitter.count() == 1 || field.trim().contains(' ')) => true,
            _ => {
                let whole = line::classify(&String::from_utf8_lossy(line), out.options);
                matches!(whole, Line::Puzzles(found) if !found.puzzles[0].is_full())
            }
        };
        if !self.is_certain && is_unlike_the_rows() {
            return text.read(number, line, out);
        }
        let boxes = boxes.map(|boxes: Shape| (boxes.rows(), boxes.columns()));
        let puzzle = puzzle.and_then(|grid| match grid.is_full() && !is_aligned && width > 1 {
            // A lost delimiter can move the solution into the puzzle's column.
            true => Err(Fault::OnlySolution),
            false => Ok(Written { boxes: boxes.or(grid.boxes), ..grid }),
        });
        let stated =
            |field| Written::stated(only_puzzle(&String::from_utf8_lossy(field), out.options));
        text.finish(out);
        out.found(Found { line: number, puzzle, solution: solution.and_then(stated) }, fields);
    }
}
