//! Puzzles that are one field of a line, among ids, ratings, remarks and solutions.

use super::cut::{Cells, is_punctuation, whole_cell};
use super::decode::Written;
use super::line::reads_as_text;
use super::mark::{BLANKS, Mark, count};
use super::{Fault, LARGEST_DIGIT, NARROWEST_ROW, Options, WIDEST_ROW, names};

/// A 4x4 puzzle that has lost three cells. Shorter words are ids and remarks.
pub const SHORTEST_FIELD: usize = 13;
/// The largest puzzle whose cells are no more than a row.
pub const LARGEST_SMALL: usize = WIDEST_ROW.isqrt();
/// A number with an exponent above this was a puzzle's digits.
const ROUNDED_EXPONENT: u16 = 11;
/// What is left of a puzzle is at least this long, and one in this many of its cells is blank.
const SHORTEST_REMNANT: usize = 8;
const CELLS_PER_BLANK: usize = 4;
/// A word this long in a link is an encoded puzzle, and no page's name or hash.
const SHORTEST_ENCODING: usize = 65;

/// The puzzles on one line, whole or damaged. Nearly always one.
pub struct Puzzles {
    pub puzzles: Vec<Written>,
    pub solution: Option<Written>,
    pub key: Option<Key>,
}

/// What a line of code such as `grid: "..."` calls its string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Puzzle,
    Solution,
}

impl From<Written> for Puzzles {
    fn from(puzzle: Written) -> Self {
        Self { puzzles: vec![puzzle], solution: None, key: None }
    }
}

/// The puzzles among a line's words, or why there should have been one.
pub fn puzzles(text: &str, options: &Options) -> Option<Result<Puzzles, Fault>> {
    if let Some(id) = solo_id(text) {
        return Some(id.map(Puzzles::from));
    }
    let is_link = text.contains("://");
    let is_end = |symbol| is_punctuation(symbol) || symbol == '&' || is_link && symbol == '?';
    let words = text.split(is_end).filter(|word| word.len() >= SHORTEST_FIELD);
    let fields = || text.split([',', ';', '\t']).map(|field| field.trim_matches(is_punctuation));
    let mut found = among(words.clone(), text, options);
    let has_puzzle = found.as_ref().is_some_and(|found| !found.puzzles[0].is_full());
    if is_link && !found.as_ref().is_some_and(|found| found.puzzles[0].is_sound(options)) {
        let is_encoded =
            |word: &str| word.len() >= SHORTEST_ENCODING && word.contains(char::is_alphabetic);
        let longest = text.split([' ', '=', '?']).filter(|part| !part.contains("://"));
        if words.clone().chain(longest).any(is_encoded) {
            return Some(Err(Fault::Link));
        }
        found = found.filter(|found| found.puzzles[0].marks.iter().all(|m| m.letter().is_none()));
    }
    if !has_puzzle && text.contains('+') && fields().any(is_rounded) {
        return Some(Err(Fault::Rounded));
    }
    let mut found = found?;
    found.key = key(text);
    if !has_puzzle && found.key.is_none() && fields().any(is_remnant) {
        return Some(Err(Fault::OnlySolution));
    }
    Some(rule_out(&mut found.puzzles[0], text).map(|()| found))
}

fn among<'a>(
    words: impl Iterator<Item = &'a str> + Clone,
    text: &str,
    options: &Options,
) -> Option<Puzzles> {
    let small = options.shape.map_or(NARROWEST_ROW, |shape| shape.size().min(LARGEST_SMALL));
    let is_rule = |word: &str| word.chars().all(|symbol| symbol != '.' && BLANKS.contains(&symbol));
    let is_puzzle = |cells: &Cells| match cells.marks.len() {
        length if length > WIDEST_ROW => !reads_as_text(&cells.marks, options),
        // A short word alone on its line could be a row.
        length => {
            length < text.len() && count(&cells.marks, |mark| !mark.fits(small, options)) <= 1
        }
    };
    let cells = words.clone().filter(|word| !is_rule(word)).map(cells_of_word).filter(is_puzzle);
    let mut fields: Vec<Written> = cells.map(Written::from).collect();

    // N words of N cells are the rows of one puzzle.
    let longest = fields.iter().map(|field| field.marks.len()).max()?;
    if longest <= WIDEST_ROW && words.count() >= NARROWEST_ROW {
        return None;
    }
    if fields.len() == 1 {
        return fields.pop().map(Puzzles::from);
    }
    fields.retain(|field| 2 * field.marks.len() > longest);
    let blanks = |field: &&Written| count(&field.marks, Mark::may_be_blank);
    let best = fields.iter().rev().max_by_key(blanks)?.clone();
    fields.retain(|field| field.marks.len() == best.marks.len());
    let (full, puzzles): (Vec<_>, Vec<_>) = fields.into_iter().partition(Written::is_full);
    let solution = full.into_iter().next().filter(|_| puzzles.len() == 1);
    Some(Puzzles {
        puzzles: if puzzles.is_empty() { vec![best] } else { puzzles },
        solution,
        key: None,
    })
}

/// Drops the stars of bold text, and the `+` that HoDoKu puts before a digit that was placed.
fn cells_of_word(word: &str) -> Cells {
    let inside =
        word.strip_prefix("**").and_then(|word| word.trim_end_matches('.').strip_suffix("**"));
    let word = inside.filter(|inside| !inside.contains('*')).unwrap_or(word);
    let mut after_signs = word.split('+').skip(1).peekable();
    let has_signs = after_signs.peek().is_some()
        && after_signs.all(|rest| rest.starts_with(|first| matches!(first, '1'..='9')));
    match has_signs.then(|| word.replace('+', "")) {
        Some(cells) if cells.contains(['.', '0']) || cells.len() == LARGEST_DIGIT.pow(2) => {
            Cells::of_field(&cells)
        }
        _ => Cells::of_field(word),
    }
}

/// HoDoKu's `:technique:digits:puzzle:612 713:` rules out 6 in row 1, column 2, and so on.
fn rule_out(puzzle: &mut Written, text: &str) -> Result<(), Fault> {
    let ["", _, _, cells, deleted, ..] = text.split(':').collect::<Vec<_>>()[..] else {
        return Ok(());
    };
    if cells.len() < puzzle.marks.len() {
        return Ok(());
    }
    for word in deleted.split_whitespace() {
        let &[value @ b'1'..=b'9', row @ b'1'..=b'9', column @ b'1'..=b'9'] = word.as_bytes()
        else {
            return Err(Fault::Elimination);
        };
        puzzle.lists.resize_with(LARGEST_DIGIT.pow(2), || (1..=LARGEST_DIGIT as u8).collect());
        let cell = usize::from(row - b'1') * LARGEST_DIGIT + usize::from(column - b'1');
        puzzle.lists[cell].retain(|&candidate| candidate != value - b'0');
    }
    Ok(())
}

/// In Solo's `3x3:3c4_8a`, a letter is a run of blanks, and `_` parts two numbers.
pub fn solo_id(text: &str) -> Option<Result<Written, Fault>> {
    let (kind, cells) = text.rsplit([' ', '#']).next()?.split_once(':')?;
    let is_encoding = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b',');
    let sides = kind.trim_end_matches(|symbol: char| symbol.is_ascii_lowercase());
    let boxes = sides
        .split_once('x')
        .and_then(|(rows, columns)| Some((rows.parse().ok()?, columns.parse().ok()?)));
    let is_jigsaw = kind.contains('j') && sides.parse::<u8>().is_ok();
    let has_runs = cells.contains(|symbol: char| symbol.is_ascii_lowercase() || symbol == '_');
    let has_values = cells.contains(|symbol: char| symbol.is_ascii_digit());
    if boxes.is_none() && !is_jigsaw || !has_runs || !has_values || !cells.bytes().all(is_encoding)
    {
        return None;
    }
    if kind[sides.len()..].contains(['x', 'j', 'k']) || cells.contains(',') {
        return Some(Err(Fault::Variant));
    }
    let mut marks = Vec::new();
    for part in cells.split_inclusive(|symbol: char| !symbol.is_ascii_digit()) {
        let digits = part.trim_end_matches(|symbol: char| !symbol.is_ascii_digit());
        marks.extend((!digits.is_empty()).then(|| Mark::unreadable(digits)));
        let run = part.chars().next_back().and_then(|last| Mark::of(last).letter());
        marks.resize(marks.len() + run.unwrap_or(0), Mark::Blank);
    }
    Some(Ok(Written { marks, is_separated: true, boxes, ..Written::default() }))
}

fn key(text: &str) -> Option<Key> {
    let (name, value) = text.split_once([':', '='])?;
    let is_markup = name.starts_with('<');
    let is_string = value.trim_start().starts_with(['"', '\'', '`']) && !is_markup;
    is_string.then(|| if names::is_answer(name) { Key::Solution } else { Key::Puzzle })
}

/// Whether a spreadsheet has printed a long string of digits as, say, 4.3E+78.
fn is_rounded(field: &str) -> bool {
    let parts = field.split_once("E+").or_else(|| field.split_once("e+"));
    parts.is_some_and(|(digits, power)| {
        digits.parse::<f64>().is_ok() && power.parse::<u16>().is_ok_and(|n| n > ROUNDED_EXPONENT)
    })
}

/// Whether a field could be what is left of a puzzle. Ids and ratings have few blanks.
fn is_remnant(field: &str) -> bool {
    let marks = Cells::of_field(field).marks;
    let blanks = count(&marks, Mark::may_be_blank);
    let is_short = |marks: &[Mark]| marks.len() < SHORTEST_REMNANT;
    let is_full_grid = marks.len() > WIDEST_ROW && blanks <= marks.len().isqrt();
    field.len() != 1 && whole_cell(field) == Some(Mark::Blank)
        || !is_short(&marks) && !is_full_grid && CELLS_PER_BLANK * blanks >= marks.len()
}

/// A word of a caption that is too much like cells to be left out without a word.
pub fn remnant(text: &str) -> Option<&str> {
    text.split(is_punctuation).find(|word| {
        let has_digits = word.contains(|symbol: char| symbol.is_ascii_digit());
        word.len() >= SHORTEST_FIELD && word.contains("..") && has_digits && is_remnant(word)
    })
}

/// A puzzle of separated numbers that shares its line with other fields or words.
pub fn separated(text: &str, whole_line: &Cells, options: &Options) -> Option<Cells> {
    let is_square = |cells: &Cells| cells.marks.len().isqrt().pow(2) == cells.marks.len();
    let is_long = |cells: &Cells| cells.is_separated && cells.marks.len() > WIDEST_ROW;
    if is_square(whole_line) && !whole_line.marks.iter().any(|mark| mark.letter().is_some()) {
        return None;
    }
    for delimiter in ['"', '\t', ';', ','].into_iter().filter(|&d| text.contains(d)) {
        let fields = text.split(delimiter).filter(|field| field.len() > WIDEST_ROW);
        let puzzles = fields.map(|field| Cells::of_line(field, options)).filter(is_long);
        let best = puzzles.max_by_key(|cells| count(&cells.marks, Mark::may_be_blank));
        let is_part =
            |best: &Cells| best.marks.len() + 1 < whole_line.marks.len() || is_square(best);
        if let Some(best) = best.filter(is_part) {
            return Some(best);
        }
    }
    let is_word = |word: &&str| whole_cell(word.trim_end_matches(is_punctuation)).is_none();
    let words = || text.split_inclusive(is_punctuation);
    let start: usize = words().take_while(is_word).map(str::len).sum();
    let from_remark = words().skip_while(is_word).skip_while(|word| !is_word(word));
    let end = text.len() - from_remark.map(str::len).sum::<usize>();
    let inner = text[start..end].trim_end();
    let inner = inner.strip_suffix([',', ';']).filter(|_| end < text.len()).unwrap_or(inner);
    let cells = Cells::of_line(inner, options);
    (inner != text && is_long(&cells) && is_square(&cells)).then_some(cells)
}
