//! The commonest input by far, puzzles in digits and dots, read without cutting it into words.
//! Whatever these functions decline takes the general path, which reads the rest alike.

use super::cut::{Cells, Cuts, DELIMITERS};
use super::decode::Output;
use super::line::{self, Doubt, Row};
use super::mark::Mark;
use super::{Fields, LARGEST_DIGIT, NARROWEST_ROW, WIDEST_ROW};

pub const SIZE: usize = 9;
const CELLS: usize = SIZE * SIZE;
/// An id or a remark of this length cannot hold a second puzzle.
const SHORT_ASIDE: usize = 40;

pub type Values = [u8; CELLS];

/// A value for a digit or a dot, and more than nine for anything else.
fn value(byte: u8) -> u8 {
    std::hint::select_unpredictable(byte == b'.', 0, byte.wrapping_sub(b'0'))
}

/// Exactly 81 cells, and that they were on one line.
#[inline]
pub fn cells(field: &[u8]) -> Option<(Values, bool)> {
    let field: &Values = field.try_into().ok()?;
    let (mut cells, mut highest) = ([0; CELLS], 0);
    for (cell, &byte) in cells.iter_mut().zip(field) {
        *cell = value(byte);
        highest = highest.max(*cell);
    }
    (usize::from(highest) <= LARGEST_DIGIT).then_some((cells, true))
}

/// A JSON string, flat list or matrix, and whether it counts as one line.
pub fn json(text: &[u8]) -> Option<(Values, bool)> {
    if let [b'"', field @ .., b'"'] = text {
        return cells(field);
    }
    json_list(text).filter(|list| list.length == text.len()).map(|list| (list.cells, list.is_flat))
}

pub struct JsonList {
    cells: Values,
    is_flat: bool,
    pub length: usize,
}

/// The flat list or matrix at the start of `text`.
pub fn json_list(text: &[u8]) -> Option<JsonList> {
    let (mut cells, mut count, mut commas) = ([0; CELLS], 0, 0);
    let (mut rows, mut is_in_row) = (0, false);
    for (&byte, length) in text.strip_prefix(b"[")?.iter().zip(2..) {
        match byte {
            // One character between two commas, so this is no part of a longer number.
            b'0'..=b'9' | b'.' if count == commas => {
                *cells.get_mut(count)? = value(byte);
                count += 1;
            }
            b',' => commas += 1,
            b' ' | b'"' | b'\n' | b'\r' | b'\t' => {}
            b'[' if count == rows * SIZE && !is_in_row => (rows, is_in_row) = (rows + 1, true),
            b']' if count == rows * SIZE && is_in_row => is_in_row = false,
            b']' if count == CELLS && commas + 1 == CELLS && rows % SIZE == 0 => {
                return Some(JsonList { cells, is_flat: rows == 0, length });
            }
            _ => return None,
        }
    }
    None
}

/// Up to nine lines of nine cells that touch, or have one space between them.
#[derive(Default)]
pub struct Rows {
    pub first_line: u64,
    cells: Vec<u8>,
    /// The lines end to end, for the general path if they turn out not to be a grid alone.
    text: Vec<u8>,
    length: usize,
}

impl Rows {
    /// Says whether `line` is one more.
    #[inline]
    pub fn push(&mut self, number: u64, line: &[u8]) -> bool {
        const SPACED: usize = 2 * SIZE - 1;
        let row: [u8; SIZE] = match line.len() {
            SIZE => std::array::from_fn(|at| value(line[at])),
            SPACED if (1..SIZE).fold(true, |all, at| all & (line[2 * at - 1] == b' ')) => {
                std::array::from_fn(|at| value(line[2 * at]))
            }
            _ => return false,
        };
        if self.is_empty() {
            (self.first_line, self.length) = (number, line.len());
        }
        let highest = usize::from(row.into_iter().fold(0, u8::max));
        let is_row = highest <= LARGEST_DIGIT && line.len() == self.length && self.grid().is_none();
        if is_row {
            self.cells.extend(row);
            self.text.extend_from_slice(line);
        }
        is_row
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn grid(&self) -> Option<&[u8]> {
        Some(&self.cells[..]).filter(|cells| cells.len() == CELLS)
    }

    pub fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        (self.first_line..).zip(self.text.chunks(self.length.max(1)))
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.text.clear();
    }
}

/// Passes on a table's or a JSON record's puzzle, if `read` takes it and its solution.
#[inline]
pub fn record(
    line: u64,
    puzzle: &[u8],
    solution: Option<&[u8]>,
    read: impl Fn(&[u8]) -> Option<(Values, bool)>,
    fields: Option<&Fields>,
    out: &mut Output,
) -> bool {
    let Some((cells, is_one_line)) = read(puzzle) else { return false };
    match solution.filter(|text| !matches!(*text, b"" | b"null")).map(read) {
        Some(Some((solution, _))) => {
            out.plain(line, &cells, is_one_line, Some(&solution[..]), fields)
        }
        Some(None) => false,
        None => out.plain(line, &cells, is_one_line, None, fields),
    }
}

/// Passes on a line of text: a puzzle, perhaps after an id, and before a solution or a remark.
#[inline]
pub fn line(number: u64, text: &[u8], out: &mut Output) -> bool {
    if let Some((cells, _)) = cells(text) {
        return out.plain(number, &cells, true, None, None);
    }
    let after_id = || {
        let id = text.iter().take(SHORT_ASIDE).take_while(|byte| byte.is_ascii_alphanumeric());
        first_field(after_separator(&text[id.count()..])?)
    };
    let is_long = text.len() > CELLS;
    let Some((cells, rest)) = is_long.then(|| first_field(text).or_else(after_id)).flatten() else {
        return false;
    };
    let solution = first_field(rest).filter(|(solution, _)| !solution.contains(&0));
    let (solution, rest) =
        solution.as_ref().map_or((None, rest), |(cells, rest)| (Some(&cells[..]), rest));
    // A full grid among other fields may be the solution of a damaged puzzle.
    (cells.contains(&0) && (rest.len() <= SHORT_ASIDE || rest.starts_with(b"#")))
        && out.plain(number, &cells, true, solution, None)
}

fn first_field(text: &[u8]) -> Option<(Values, &[u8])> {
    let (field, rest) = text.split_at_checked(CELLS)?;
    Some((cells(field)?.0, if rest.is_empty() { rest } else { after_separator(rest)? }))
}

fn after_separator(text: &[u8]) -> Option<&[u8]> {
    text.split_first().filter(|(first, _)| b" \t,;".contains(first)).map(|(_, rest)| rest)
}

/// Passes on a line that is only a puzzle of another size, in dots, digits and capitals.
pub fn other_size(number: u64, text: &[u8], may_be_small: bool, out: &mut Output) -> Option<usize> {
    let size = text.len().isqrt();
    let is_line = text.len() > WIDEST_ROW || size == NARROWEST_ROW && may_be_small;
    if size * size != text.len() || size > WIDEST_ROW || !is_line {
        return None;
    }
    let cell = |&byte: &u8| match byte {
        b'.' => 0,
        b'0'..=b'9' => byte - b'0',
        b'A'.. => byte - b'A' + 10,
        _ => u8::MAX,
    };
    let mut cells = [0; WIDEST_ROW * WIDEST_ROW];
    let cells = &mut cells[..text.len()];
    cells.iter_mut().zip(text).for_each(|(value, byte)| *value = cell(byte));
    let highest = usize::from(cells.iter().fold(0, |highest, &cell| cell.max(highest)));
    // Without the top symbol, 0 could be a value. With small values, these could be pencilmarks.
    let is_ambiguous = highest < size && size > LARGEST_DIGIT && text.contains(&b'0')
        || highest <= NARROWEST_ROW && text.len() == NARROWEST_ROW.pow(3);
    let has_digits = text.iter().fold(false, |any, byte| any | matches!(byte, b'1'..=b'9'));
    (highest <= size && !is_ambiguous && has_digits && out.plain(number, cells, true, None, None))
        .then_some(size)
}

/// What each byte is in a row, by table, since a branch on blank or digit could not be foreseen.
const MARKS: [Mark; 256] = {
    let mut marks = [NO_MARK; 256];
    let mut byte = 0;
    while byte < marks.len() {
        marks[byte] = match byte as u8 {
            digit @ b'0'..=b'9' => Mark::Number((digit - b'0') as u32),
            b'.' | b'-' | b'_' => Mark::Blank,
            _ => NO_MARK,
        };
        byte += 1;
    }
    marks
};
const NO_MARK: Mark = Mark::Other('\0');

/// A row of nine cells with a value or a dot among them, and only spaces and bars or delimiters.
pub fn row(text: &[u8]) -> Option<Row> {
    let mut marks = [Mark::Blank; SIZE];
    let cells = spaced_row(text, &mut marks).or_else(|| sheet_row(text, &mut marks))?;
    let count =
        |test: fn(u8) -> bool| text.iter().map(|&byte| usize::from(test(byte))).sum::<usize>();
    let (values, dots) =
        (count(|byte| matches!(byte, b'1'..=b'9')), count(|byte| matches!(byte, b'.' | b'0')));
    let has_two_signs = text.len() == SIZE && count(|byte| !byte.is_ascii_digit()) == 2;
    let is_date = has_two_signs && line::is_date(str::from_utf8(text).ok()?);
    let is_drawn = cells.box_width.is_some() && values == SIZE;
    let is_number =
        text.len() == SIZE && text.iter().fold(true, |all, byte| all & byte.is_ascii_digit());
    (values + dots > 0 && (values > 0 || dots == SIZE) && !is_date && !is_drawn).then(|| Row {
        cells: Cells { marks: marks.to_vec(), ..cells },
        doubt: if is_number { Doubt::Label } else { Doubt::None },
        has_dots: dots > 0,
        ..Row::default()
    })
}

fn spaced_row(text: &[u8], marks: &mut [Mark; SIZE]) -> Option<Cells> {
    const BAR: &[u8] = "│".as_bytes();
    let (mut word_ends, mut bars) = (Cuts::default(), Cuts::default());
    let (mut rest, mut count, mut last_bar) = (text, 0, None);
    while let Some((&byte, after)) = rest.split_first() {
        let mark = MARKS[usize::from(byte)];
        if !matches!(mark, Mark::Other(_)) {
            *marks.get_mut(count)? = mark;
            count += 1;
            rest = after;
            continue;
        }
        word_ends.add(count);
        rest = if matches!(byte, b' ' | b'|') { after } else { rest.strip_prefix(BAR)? };
        if byte != b' ' {
            bars.add(count);
            // Two bars with nothing between them hold a blank.
            last_bar.replace(count).is_none_or(|last| last < count).then_some(())?;
        }
    }
    let box_width = bars.step(SIZE).or(word_ends.step(SIZE));
    let is_even = word_ends.parts(SIZE) == 1 || word_ends.step(SIZE).is_some();
    let is_separated = word_ends.parts(SIZE) == SIZE;
    let box_width = box_width.filter(|&width| width > 1);
    (count == SIZE && is_even).then(|| Cells { is_separated, box_width, ..Cells::default() })
}

fn sheet_row(text: &[u8], marks: &mut [Mark; SIZE]) -> Option<Cells> {
    let delimiter = *text.iter().take(2).find(|byte| DELIMITERS.contains(byte))?;
    let (mut fields, mut filled) = (text.split(|&byte| byte == delimiter), 0u16);
    for (at, mark) in marks.iter_mut().enumerate() {
        let field = fields.next().filter(|field| field.len() <= 1)?;
        *mark = field.first().map_or(Mark::Blank, |&byte| MARKS[usize::from(byte)]);
        filled |= (field.len() as u16) << at;
    }
    let empty_ends =
        [filled.trailing_zeros() as usize, SIZE - 1 - filled.checked_ilog2()? as usize];
    let is_row = fields.next().is_none() && !marks.contains(&NO_MARK);
    is_row.then(|| Cells { is_separated: true, empty_ends, ..Cells::default() })
}

/// A border such as `+---+---+` or `├───┼───┤`.
pub fn is_border(text: &[u8]) -> bool {
    let is_drawn = || {
        let (symbols, rest) = text.as_chunks();
        rest.is_empty() && symbols.iter().all(|symbol| matches!(symbol, [0xe2, 0x94 | 0x95, _]))
    };
    match text {
        [0xe2, _, _, 0xe2, 0x94, 0x80, ..] => is_drawn(),
        _ => {
            text.iter().all(|byte| b"-+".contains(byte))
                && text.contains(&b'+')
                && text.contains(&b'-')
        }
    }
}
