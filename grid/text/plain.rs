//! The commonest input by far, 9x9 puzzles in digits and dots, read without cutting it into words.
//! Whatever these functions decline takes the general path, which reads the rest alike.

use super::cut::{Cells, Cuts};
use super::decode::Output;
use super::mark::Mark;
use super::{Fields, LARGEST_DIGIT, NARROWEST_ROW};

pub const SIZE: usize = 9;
const CELLS: usize = SIZE * SIZE;
/// An id or a remark of this length cannot hold a second puzzle.
const SHORT_ASIDE: usize = 40;

pub type Values = [u8; CELLS];

/// A value for a digit or a dot, and more than nine for anything else.
fn value(byte: u8) -> u8 {
    if byte == b'.' { 0 } else { byte.wrapping_sub(b'0') }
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
    let (mut cells, mut count, mut commas, mut lists) = ([0; CELLS], 0, 0, 0);
    for &byte in text.strip_prefix(b"[")? {
        match byte {
            // One character between two commas, so this is no part of a longer number.
            b'0'..=b'9' | b'.' if count == commas => {
                *cells.get_mut(count)? = value(byte);
                count += 1;
            }
            b',' => commas += 1,
            b'[' if count == lists * SIZE => lists += 1,
            b']' if count % SIZE == 0 => {}
            b' ' | b'"' | b'\n' | b'\r' | b'\t' => {}
            _ => return None,
        }
    }
    (count == CELLS && commas + 1 == CELLS && lists % SIZE == 0).then_some((cells, lists == 0))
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
        Some(Some((solution, _))) => out.plain(line, &cells, is_one_line, Some(&solution), fields),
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
        solution.as_ref().map_or((None, rest), |(cells, rest)| (Some(cells), rest));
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

/// A row of nine cells, with nothing but spaces and bars, or single commas, between them.
pub fn row(text: &[u8]) -> Option<Cells> {
    const BAR: &[u8] = "│".as_bytes();
    let mut marks = Vec::with_capacity(SIZE);
    let (mut word_ends, mut bars) = (Cuts::default(), Cuts::default());
    let (mut at, mut commas, mut bar_count) = (0, 0, 0);
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'0'..=b'9' | b'.' if marks.len() < SIZE => {
                let digit = Mark::Number(value(byte).into());
                marks.push([digit, Mark::Blank][usize::from(byte == b'.')]);
                continue;
            }
            b' ' => {}
            b',' if commas + 1 == marks.len() && marks.len() < SIZE => commas += 1,
            b'|' | 0xe2 if byte == b'|' || text[at - 1..].starts_with(BAR) => {
                at += if byte == b'|' { 0 } else { BAR.len() - 1 };
                bars.add(marks.len());
                bar_count += 1;
            }
            _ => return None,
        }
        word_ends.add(marks.len());
    }
    let words = word_ends.parts(SIZE);
    let is_separated = words == SIZE;
    let has_blanks = marks.iter().fold(false, |any, mark| any | mark.may_be_blank());
    let is_usual = (is_separated || words < NARROWEST_ROW)
        && (commas == 0 || commas + 1 == SIZE)
        && (bar_count == 0
            || has_blanks && bar_count <= NARROWEST_ROW && bars.parts(SIZE) + 1 >= bar_count);
    let box_width = bars.step(SIZE).or(word_ends.step(SIZE)).filter(|&width| width > 1);
    (marks.len() == SIZE && is_usual).then_some(Cells {
        marks,
        is_separated,
        box_width,
        empty_ends: [0; 2],
    })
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
