//! Whether a file is a table, and which columns hold what. The first sound row decides.

use super::cut::{DELIMITERS, is_punctuation};
use super::decode::Written;
use super::line::{self, Line};
use super::table::{Numbered, Splitter, Table, is_comment};
use super::{Columns, Options, Origin, WIDEST_ROW, gather, names};

/// The most lines to look through for that row.
const OPENING_LINES: usize = 100;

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
        let header = header.map(|(_, line)| line).unwrap_or_default();
        (Some(Table::new(delimiter, header, columns)), self.lines)
    }

    /// Chooses the columns by what the line at `row` holds, if a field of it is a sound puzzle.
    fn by_content(&self, row: usize, options: &Options) -> Option<Reading> {
        let line = &self.lines[row].1;
        delimiters(line).filter(|_| !is_comment(line)).find_map(|delimiter| {
            let mut splitter = Splitter::new(delimiter);
            let fields = splitter.texts(line);
            let grids: Vec<_> = fields.iter().map(|field| bare_grid(field, options)).collect();
            let grid = |at: usize| grids.get(at)?.as_ref();
            let is_puzzle = |&at: &usize| grid(at).is_some_and(|grid| !grid.is_full());
            let first = (0..fields.len()).find(is_puzzle).filter(|_| fields.len() > 1)?;

            // The last line that names a puzzle, or else the first that could be a header.
            let above: Vec<_> =
                self.lines[..row].iter().map(|(_, line)| splitter.texts(line)).collect();
            let is_named = |&at: &usize| above[at].len() > 1 && names::puzzle(&above[at]).is_some();
            let mut headers = (0..row).filter(|&at| is_header(&above[at], first, fields.len()));
            let header = headers.clone().rfind(is_named).or_else(|| headers.next());
            let names = match header {
                Some(at) => above[at].clone(),
                None if line.starts_with(b"#") && first == 0 => return None,
                None => (1..=fields.len()).map(|at| format!("column{at}")).collect(),
            };

            let (columns, id) = (0..names.len(), names::id(&names));
            let is_open = |&at: &usize| !names::is_answer(&names[at]) && Some(at) != id;
            let puzzles: Vec<usize> = columns.clone().filter(is_puzzle).filter(is_open).collect();
            let named = names::puzzle(puzzles.iter().map(|&at| &names[at])).map(|at| puzzles[at]);
            // Several puzzles on a line with no name to choose by are all answered, as text.
            let puzzle = named.or((puzzles.len() == 1).then(|| puzzles[0]))?;

            let length = |at| grid(at).map(|grid| grid.marks.len());
            let is_full = |&at: &usize| !is_puzzle(&at) && length(at) == length(puzzle);
            let mut by_name = columns.clone().filter(|&at| names::is_solution(&names[at]));
            // A number under `solutions` is a count of them.
            let is_count = |at| {
                grid(at).is_none()
                    && fields.get(at).is_some_and(|field| field.parse::<u64>().is_ok())
            };
            let solution =
                by_name.find(|&at| !is_count(at)).or_else(|| columns.clone().find(is_full));
            let is_doubtful = (0..row)
                .rfind(is_named)
                .is_some_and(|at| above[at].len() != fields.len() || named.is_none());
            Some(Reading { delimiter, header, names, puzzle, solution, is_doubtful })
        })
    }

    /// Chooses the columns by a header alone, if a line of as many fields follows it.
    fn by_name(&self) -> Option<Reading> {
        let mut lines = self.lines.iter().enumerate();
        lines.find_map(|(at, (_, line))| {
            let delimiter = delimiters(line).next();
            let delimiter = delimiter.unwrap_or(b',');
            let mut splitter = Splitter::new(delimiter);
            let names = splitter.texts(line);
            let puzzle = names::puzzle(&names)?;
            let next = &self.lines[at + 1..].iter().find(|(_, line)| !line.is_empty())?.1;
            let is_table = match &names[..] {
                // `Puzzle` above a line is as likely a title, and `puzzle` above a row is one.
                [name] => {
                    let is_plain = self.is_workbook || !name.contains(char::is_uppercase);
                    let text = String::from_utf8_lossy(next);
                    is_plain
                        && names::is_surely_puzzle(name)
                        && text.len() > WIDEST_ROW
                        && bare_grid(&text, &Options::default()).is_some()
                }
                _ => {
                    let is_closed = splitter.split(next);
                    is_header(&names, puzzle, names.len())
                        && !is_comment(line)
                        && (splitter.count() == names.len() || !is_closed)
                }
            };
            let solution = names.iter().position(|name| names::is_solution(name));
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

/// Those that `line` has. Bars come last, since grids have them too.
fn delimiters(line: &[u8]) -> impl Iterator<Item = u8> {
    DELIMITERS.into_iter().chain(*b"|").filter(|delimiter| line.contains(delimiter))
}

/// A sound puzzle or solution, with no other words in its field.
fn bare_grid(field: &str, options: &Options) -> Option<Written> {
    let grid = gather::only_puzzle(field, options)
        .ok()
        .filter(|grid| grid.is_sound(options) && !field.contains([':', '<', '#']))?;
    let symbols = field.chars().filter(|&symbol| !is_punctuation(symbol)).count();
    (grid.is_separated || !grid.row_lines.is_empty() || symbols <= grid.marks.len()).then_some(grid)
}

/// Whether `names` could head a row of `width` fields with a puzzle in `column`.
fn is_header(names: &[String], column: usize, width: usize) -> bool {
    let filled = names.iter().filter(|name| !name.trim().is_empty()).count();
    let is_named = names.get(column).is_some_and(|name| name.contains(char::is_alphabetic));
    let is_data = |name: &String| name.contains(|symbol: char| symbol.is_ascii_digit());
    match names::puzzle(names) {
        Some(_) => is_named && 2 * filled >= names.len() && names.len() > 1,
        None => {
            is_named
                && names.len() == width
                && !names.iter().any(is_data)
                && !is_comment(names[0].as_bytes())
        }
    }
}
