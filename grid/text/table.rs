//! Tables: the columns are chosen once, and then every row is a record.

use std::ops::Range;

use csv_core::ReadRecordResult;

use super::cut::{DELIMITERS, is_punctuation};
use super::decode::{Found, Output, Written};
use super::gather::Gatherer;
use super::line::{self, Line};
use super::{Columns, Fault, Fields, LINE_LIMIT, Options, Origin, gather, names, plain};

/// The most lines to look through for a table's first sound row.
const OPENING_LINES: usize = 100;

type Numbered = Vec<(u64, Vec<u8>)>;

/// The fields of one row.
struct Splitter {
    delimiter: u8,
    csv: csv_core::Reader,
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Splitter {
    fn new(delimiter: u8) -> Self {
        let csv = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        Self { delimiter, csv, bytes: Vec::new(), spans: Vec::new() }
    }

    /// Says whether every quote was closed.
    fn split(&mut self, row: &[u8]) -> bool {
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
        self.csv.reset();
        // The row's end, and then the file's, which closes a quote that is still open.
        let steps = [row, b"\n", b""].into_iter().position(|input| {
            let (bytes, ends) = (&mut self.bytes[written..], &mut ends[count..]);
            let (result, _, more_bytes, more_ends) = self.csv.read_record(input, bytes, ends);
            written += more_bytes;
            count += more_ends;
            result == ReadRecordResult::Record
        });
        self.spans.extend(ends[..count].iter().map(|&end| std::mem::replace(&mut start, end)..end));
        steps != Some(2)
    }

    fn get(&self, column: usize) -> &[u8] {
        self.spans.get(column).map_or(&[], |span| &self.bytes[span.clone()])
    }

    fn all(&self) -> impl Iterator<Item = &[u8]> {
        self.spans.iter().map(|span| &self.bytes[span.clone()])
    }

    fn texts(&mut self, row: &[u8]) -> Vec<String> {
        self.split(row);
        self.all().map(|field| String::from_utf8_lossy(field).into_owned()).collect()
    }
}

/// The first lines of a file, while they could still be the top of a table.
pub struct Opening {
    lines: Numbered,
    is_workbook: bool,
}

/// A way to read the opening as a table.
struct Reading {
    delimiter: u8,
    header: Option<usize>,
    names: Vec<String>,
    puzzle: usize,
    solution: Option<usize>,
    /// The row that showed the columns may be damaged, so a later one could know better.
    is_doubtful: bool,
}

impl Opening {
    pub fn new(is_workbook: bool) -> Self {
        Self { lines: Vec::new(), is_workbook }
    }

    /// Takes a line, and says whether to look no further.
    pub fn is_settled_by(&mut self, number: u64, line: &[u8], options: &Options) -> bool {
        let is_delimited = DELIMITERS.iter().any(|delimiter| line.contains(delimiter));
        if self.lines.is_empty() && !is_delimited && matches!(line.first(), None | Some(b'#')) {
            return false;
        }
        self.lines.push((number, line.to_vec()));
        if self
            .by_content(self.lines.len() - 1, options)
            .is_some_and(|reading| !reading.is_doubtful)
        {
            return true;
        }
        let may_precede_a_row = match line::classify(&String::from_utf8_lossy(line), options) {
            Line::Gap | Line::Comment | Line::Caption | Line::Link | Line::Damaged(_) => true,
            Line::Row(row) if row.cells.is_separated => self.by_name().is_some(),
            Line::Puzzles(found) if found.puzzles[0].is_separated => false,
            _ => is_delimited || self.by_name().is_some_and(|reading| reading.names.len() > 1),
        };
        !may_precede_a_row || self.lines.len() == OPENING_LINES
    }

    /// The table, if this is one, and the lines that are still to be read.
    pub fn conclude(mut self, options: &Options) -> (Option<Table>, Numbered) {
        let readings = (0..self.lines.len()).filter_map(|row| self.by_content(row, options));

        let Some(reading) =
            readings.min_by_key(|reading| reading.is_doubtful).or_else(|| self.by_name())
        else {
            return (None, self.lines);
        };
        let Reading { delimiter, header, names, puzzle, solution, .. } = reading;
        let header = header.and_then(|at| self.lines.drain(..=at).next_back());
        let columns = Columns {
            id: names::id(&names),
            has_header: header.is_some(),
            puzzle: Some(puzzle),
            solution,
            origin: if self.is_workbook { Origin::Workbook } else { Origin::Delimited(delimiter) },
            names,
        };
        let table = Table {
            splitter: Splitter::new(delimiter),
            header: header.map(|(_, line)| line).unwrap_or_default(),
            is_certain: columns.names.iter().any(|name| names::puzzle_rank(name).is_some()),
            puzzle,
            boxes: columns.names.iter().position(|name| name.trim().eq_ignore_ascii_case("box")),
            fields: Fields::new(columns),
            unclosed: Vec::new(),
            unclosed_bytes: 0,
        };
        (Some(table), self.lines)
    }

    /// Chooses the columns by what the line at `row` holds, if a field of it is a sound puzzle.
    fn by_content(&self, row: usize, options: &Options) -> Option<Reading> {
        let line = &self.lines[row].1;
        let delimiters = DELIMITERS.into_iter().filter(|delimiter| line.contains(delimiter));
        delimiters.filter(|_| !is_comment(line)).find_map(|delimiter| {
            let mut splitter = Splitter::new(delimiter);
            let fields = splitter.texts(line);
            let grids: Vec<_> = fields.iter().map(|field| bare_grid(field, options)).collect();
            let is_puzzle = |at: &usize| grids[*at].as_ref().is_some_and(|grid| !grid.is_full());
            let first = (0..fields.len()).find(is_puzzle).filter(|_| fields.len() > 1)?;

            let above = self.lines[..row].iter().map(|(_, line)| splitter.texts(line)).enumerate();
            let above: Vec<_> = above.collect();
            let named = above
                .iter()
                .rfind(|(_, names)| names.len() > 1 && named_column(names).is_some())
                .map(|(_, names)| names.clone());
            let header = above
                .into_iter()
                .filter(|(_, names)| is_header(names, first, fields.len()))
                .max_by_key(|(at, names)| (named_column(names).is_some(), std::cmp::Reverse(*at)));
            let (header, names) = match header {
                Some((at, names)) => (Some(at), names),
                None if line.starts_with(b"#") && first == 0 => return None,
                None => (None, (1..=fields.len()).map(|at| format!("column{at}")).collect()),
            };
            let columns = || 0..names.len().min(fields.len());
            let id = names::id(&names);
            let is_open = |at: &usize| !names::is_answer(&names[*at]) && Some(*at) != id;
            let puzzles: Vec<usize> = columns().filter(is_puzzle).filter(is_open).collect();
            let ranked =
                puzzles.iter().filter_map(|&at| Some((names::puzzle_rank(&names[at])?, at)));
            let puzzle = match (ranked.min(), &puzzles[..]) {
                (Some((_, at)), _) | (None, &[at]) => at,
                // Several puzzles on a line are all answered, as text.
                _ => return None,
            };
            let length = |at: usize| grids[at].as_ref().map(|grid| grid.marks.len());
            let is_full = |&at: &usize| !is_puzzle(&at) && length(at) == length(puzzle);
            let solution = names.iter().position(|name| names::is_solution(name));
            let solution = solution.filter(|&at| at >= fields.len() || grids[at].is_some());
            let solution = (solution.or_else(|| columns().find(is_full)))
                .or_else(|| names.iter().position(|name| names::is_solution(name)));
            let is_doubtful = named.is_some_and(|named| {
                named.len() != fields.len() || names::puzzle_rank(&names[puzzle]).is_none()
            });
            Some(Reading { delimiter, header, names, puzzle, solution, is_doubtful })
        })
    }

    /// Chooses the columns by a header alone, if a line of as many fields follows it.
    fn by_name(&self) -> Option<Reading> {
        let mut lines = self.lines.iter().enumerate();
        lines.find_map(|(at, (_, line))| {
            let delimiter = DELIMITERS.into_iter().find(|delimiter| line.contains(delimiter));
            let mut splitter = Splitter::new(delimiter.unwrap_or(b','));
            let names = splitter.texts(line);
            let puzzle = named_column(&names)?;
            let next = &self.lines[at + 1..].iter().find(|(_, line)| !line.is_empty())?.1;
            let is_table = match &names[..] {
                // `Puzzle` above a line is as likely a title, and `puzzle` above a row is one.
                [name] => {
                    let is_plain = self.is_workbook || !name.contains(char::is_uppercase);
                    let text = String::from_utf8_lossy(next);
                    is_plain
                        && names::is_surely_puzzle(name)
                        && text.len() > super::WIDEST_ROW
                        && bare_grid(&text, &Options::default()).is_some()
                }
                _ => {
                    let is_closed = splitter.split(next);
                    is_header(&names, puzzle, names.len())
                        && !is_comment(line)
                        && (splitter.spans.len() == names.len() || !is_closed)
                }
            };
            let solution = names.iter().position(|name| names::is_solution(name));
            let delimiter = splitter.delimiter;
            is_table.then_some(Reading {
                delimiter,
                header: Some(at),
                names,
                puzzle,
                solution,
                is_doubtful: true,
            })
        })
    }
}

/// A sound puzzle or solution, with no other words in its field.
fn bare_grid(field: &str, options: &Options) -> Option<Written> {
    let grid = gather::only_puzzle(field, options)
        .ok()
        .filter(|grid| grid.is_sound(options) && !field.contains([':', '<', '#']))?;
    let symbols = field.chars().filter(|&symbol| !is_punctuation(symbol)).count();
    (grid.is_separated || !grid.row_lines.is_empty() || symbols <= grid.marks.len()).then_some(grid)
}

fn named_column(names: &[String]) -> Option<usize> {
    let ranked = (0..names.len()).filter_map(|at| Some((names::puzzle_rank(&names[at])?, at)));
    ranked.min().map(|(_, at)| at)
}

/// Whether `names` could head a row of `width` fields with a puzzle in `column`.
fn is_header(names: &[String], column: usize, width: usize) -> bool {
    let filled = names.iter().filter(|name| !name.trim().is_empty()).count();
    let is_named = names.get(column).is_some_and(|name| name.contains(char::is_alphabetic));
    let is_data = |name: &String| name.contains(|symbol: char| symbol.is_ascii_digit());
    match named_column(names) {
        Some(_) => is_named && 2 * filled >= names.len() && names.len() > 1,
        None => {
            is_named
                && names.len() == width
                && !names.iter().any(is_data)
                && !is_comment(names[0].as_bytes())
        }
    }
}

/// An id such as `#1` and a value such as `#N/A` start no comment.
fn is_comment(line: &[u8]) -> bool {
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
    pub fn read(&mut self, number: u64, line: &[u8], text: &mut Gatherer, out: &mut Output) {
        let is_closed = self.splitter.split(line);
        if self.unclosed.is_empty() && is_closed {
            return self.row(number, line, text, out);
        }
        // A quote that was never closed must not swallow the rows after it.
        let closes = memchr::memchr_iter(b'"', line).count() % 2 == 1;
        let field = String::from_utf8_lossy(self.splitter.get(self.puzzle));
        let is_row = !closes
            && bare_grid(&field, out.options).is_some_and(|grid| {
                grid.marks.len() > super::WIDEST_ROW || self.splitter.spans.len() > 1
            });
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
        let mut found = Found::new(number, gather::only_puzzle(&field, out.options));
        let is_missing = matches!(found.puzzle, Err(Fault::MissingPuzzle(_)));
        let is_commented_out = line.starts_with(b"#")
            && (splitter.spans.len() == 1 || self.puzzle == 0 && field.len() > super::WIDEST_ROW);
        let is_empty = line.iter().all(|&byte| is_punctuation(byte.into())) && line != b"\"\"";
        if is_commented_out || is_empty || line == self.header {
            return text.read(number, b"", out);
        }
        let holds_another = || {
            let line = line::classify(&String::from_utf8_lossy(line), out.options);
            matches!(line, Line::Puzzles(found) if !found.puzzles[0].is_full())
        };
        let is_doubtful =
            is_missing || found.puzzle.as_ref().is_ok_and(|grid| !grid.is_sound(out.options));
        if !self.is_certain
            && (!is_aligned && splitter.spans.len() < 2
                || !is_aligned && !is_missing
                || is_doubtful && holds_another())
        {
            return text.read(number, line, out);
        }
        if let Ok(puzzle) = &mut found.puzzle {
            puzzle.boxes = boxes
                .map(|boxes: crate::grid::Shape| (boxes.rows(), boxes.columns()))
                .or(puzzle.boxes);
            // A lost delimiter can move the solution into the puzzle's column.
            if !is_aligned && width > 1 && puzzle.is_full() {
                found.puzzle = Err(Fault::OnlySolution);
            }
        }
        let stated = |field| gather::only_puzzle(&String::from_utf8_lossy(field), out.options);
        found.solution = solution.map(stated).and_then(Written::stated);
        text.finish(out);
        out.found(found, fields);
    }
}
