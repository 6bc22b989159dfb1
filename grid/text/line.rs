//! What one line is, as far as can be told without its neighbours.

use super::cut::{Cells, is_punctuation};
use super::mark::{BLANKS, Mark, count};
use super::{Fault, Options, Symbols};
use crate::grid::SIZES;

const WIDEST_ROW: usize = *SIZES.end();

pub enum Line {
    Gap,
    Comment,
    /// A title or a remark.
    Text,
    Border,
    Row(Row),
    /// One-line puzzles, whole or damaged. Nearly always one.
    Puzzles(Vec<Cells>),
    Damaged(Fault),
}

#[derive(Clone)]
pub struct Row {
    pub cells: Cells,
    pub doubt: Doubt,
}

/// What else a row could be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    None,
    /// Only dashes or empty fields.
    Border,
    /// A count, a puzzle's number or a date.
    Label,
    /// Blank marks around something that is not a value.
    Title,
}

pub fn classify(text: &str, options: &Options) -> Line {
    // Most lines have none of these, and one look costs less than looking for each.
    let is_simple = !text.bytes().any(|byte| b"#/>[:".contains(&byte));
    let text = if is_simple { text } else { unwrapped(text) };
    let uncommented = if is_simple { text } else { before_comment(text) };
    let trimmed = uncommented.trim();
    if trimmed.starts_with("//") || trimmed.is_empty() && uncommented.len() < text.len() {
        return Line::Comment;
    }
    if is_border(trimmed) {
        return Line::Border;
    }
    let is_bare = !trimmed.contains(is_punctuation);
    let fields =
        || uncommented.split([',', ';', '\t']).map(|field| field.trim_matches(is_punctuation));
    let puzzles = if is_bare { None } else { puzzle_fields(trimmed, options) };
    let has_blanks = |cells: &Cells| cells.marks.iter().any(|mark| mark.may_be_blank());
    match puzzles {
        Some(puzzles) if has_blanks(&puzzles[0]) => return Line::Puzzles(puzzles),
        _ if trimmed.contains('+') && fields().any(is_rounded) => {
            return Line::Damaged(Fault::Rounded);
        }
        Some(_) if fields().any(is_remnant) => return Line::Damaged(Fault::OnlySolution),
        Some(full) => return Line::Puzzles(full),
        None => {}
    }
    let cells = Cells::of_line(uncommented);
    if cells.marks.is_empty() {
        return Line::Gap;
    }
    if cells.marks.len() > WIDEST_ROW
        && let Some(puzzle) = separated_puzzle(trimmed, &cells)
    {
        return Line::Puzzles(vec![puzzle]);
    }
    if !trimmed.contains(|symbol: char| symbol.is_alphanumeric() || symbol == '.')
        && cells.marks.iter().all(|&mark| mark == Mark::Blank)
    {
        return Line::Row(Row { cells, doubt: Doubt::Border });
    }
    if reads_as_text(&cells.marks, options) {
        return Line::Text;
    }
    let is_label = trimmed.len() <= 10
        && trimmed.starts_with(|first: char| first.is_ascii_digit())
        && (cells.marks.len() < *SIZES.start() || !trimmed.starts_with('0'))
        && trimmed.chars().all(|symbol| symbol.is_ascii_digit() || " \t,;-/:)".contains(symbol));
    let doubt = match strays(&cells.marks, options).count() {
        _ if is_banner(trimmed) || is_label && trimmed.contains(['/', ':']) => Doubt::Title,
        _ if is_label || cells.marks.len() < *SIZES.start() => Doubt::Label,
        2.. if !has_odd_blanks(&cells.marks, options) => Doubt::Title,
        _ => Doubt::None,
    };
    Line::Row(Row { cells, doubt })
}

/// Whether this is a number between two equal rules, such as `--- 1 ---`.
fn is_banner(text: &str) -> bool {
    let mut words = text.split(' ');
    matches!([(); 4].map(|()| words.next()), [Some(left), Some(number), Some(right), None]
        if left == right && left.trim_matches(BLANKS).is_empty() && number.parse::<u32>().is_ok())
}

fn before_comment(text: &str) -> &str {
    // A # that touches a cell may be a stray, and must not hide the rest of its line.
    let starts_word = |&at: &usize| text[..at].chars().next_back().is_none_or(is_punctuation);
    let comment = text.match_indices('#').map(|(at, _)| at).find(starts_word);
    text[..comment.unwrap_or(text.len())].split(" //").next().unwrap_or_default()
}

/// A line without the quoting of an email or a forum, a row's name, or an assignment before a list.
fn unwrapped(line: &str) -> &str {
    let text =
        line.trim_start_matches('>').trim_start_matches("[code]").trim_end_matches("[/code]");
    let is_row_name = |name: &str| {
        name.trim_matches(|c: char| c == ' ' || c.is_ascii_digit()).eq_ignore_ascii_case("row")
    };
    match (text.split_once(':'), text.split_once('=')) {
        (Some((name, cells)), _) if is_row_name(name) => cells,
        (_, Some((_, code))) => code.find("[[").map_or(text, |at| &code[at..]),
        _ => text,
    }
}

/// Whether this is a table's row with an id and an empty field, such as `2,`.
pub fn is_id_alone(text: &[u8]) -> bool {
    matches!(text.trim_ascii_end(), [id @ .., b',' | b';'] if !id.is_empty() && id.len() < 10 && id.iter().all(u8::is_ascii_digit))
}

/// Whether a spreadsheet has printed a long string of digits as, say, 4.3E+78.
fn is_rounded(field: &str) -> bool {
    let parts = field.split_once("E+").or_else(|| field.split_once("e+"));
    parts.is_some_and(|(digits, power)| {
        digits.parse::<f64>().is_ok() && power.parse::<u16>().is_ok_and(|power| power > 11)
    })
}

/// Whether a field could be what is left of a puzzle. Ids and ratings have few blanks.
fn is_remnant(field: &str) -> bool {
    let marks = Cells::of_field(field).marks;
    marks.is_empty() || marks.len() >= 8 && 4 * count(&marks, Mark::may_be_blank) >= marks.len()
}

/// Lines of box-drawing characters, or of dashes with corners. A line of one blank mark alone
/// could be an empty row, and is left for its neighbours to decide.
fn is_border(text: &str) -> bool {
    let is_rule = |symbol| matches!(symbol, '=' | '~' | '─' | '━' | '═' | '┄' | '┈' | '╌' | '—');
    let kinds_of_blank = BLANKS.iter().filter(|&&blank| text.contains(blank)).count();
    !text.contains(char::is_alphanumeric) && (text.contains(is_rule) || kinds_of_blank > 1)
}

/// The puzzles among a line's fields: beside ids, ratings, remarks and solutions.
fn puzzle_fields(text: &str, options: &Options) -> Option<Vec<Cells>> {
    let words = text.split(is_punctuation).filter(|word| !word.is_empty());
    let is_rule = |word: &str| word.chars().all(|symbol| symbol != '.' && BLANKS.contains(&symbol));
    let smallest = options.shape.map_or(*SIZES.start(), |shape| shape.size().min(5));
    let is_puzzle = |cells: &Cells| match cells.marks.len() {
        length if length > WIDEST_ROW => !reads_as_text(&cells.marks, options),
        _ => count(&cells.marks, |mark| !is_small(mark, smallest, options)) <= 1,
    };
    let long_words = words.clone().filter(|word| word.len() >= 13 && !is_rule(word));
    let mut fields: Vec<Cells> = long_words.map(Cells::of_field).filter(is_puzzle).collect();

    // N words of N cells are the rows of one puzzle.
    let longest = fields.iter().map(|field| field.marks.len()).max()?;
    if longest <= WIDEST_ROW && words.filter(|word| word.len() >= 13).count() > 3 {
        return None;
    }
    let blanks = |field: &Cells| count(&field.marks, Mark::may_be_blank);
    fields.retain(|field| 2 * field.marks.len() > longest);
    let best = fields.iter().rev().max_by_key(|&field| blanks(field))?.clone();
    // A full grid that counts from 0 has N zeros, and one in A-Y has N of X.
    fields.retain(|field| {
        field.marks.len() == best.marks.len()
            && (field.marks.contains(&Mark::Blank) || blanks(field) > field.marks.len().isqrt())
    });
    Some(if fields.len() > 1 { fields } else { vec![best] })
}

/// Whether a grid of `size`, which is below 10, can hold `mark`.
pub fn is_small(mark: Mark, size: usize, options: &Options) -> bool {
    match &options.symbols {
        Some(symbols) => symbols.value(mark, size).is_some(),
        None => mark.is_within(size) || mark.letter().is_some_and(|letter| letter <= size),
    }
}

/// A puzzle of separated numbers that shares its line with other fields or words.
fn separated_puzzle(text: &str, whole_line: &Cells) -> Option<Cells> {
    let is_square = |cells: &Cells| cells.marks.len().isqrt().pow(2) == cells.marks.len();
    let is_long = |cells: &Cells| cells.is_separated && cells.marks.len() > WIDEST_ROW;
    if is_square(whole_line) && !whole_line.marks.iter().any(|mark| mark.letter().is_some()) {
        return None;
    }
    for delimiter in ['"', '\t', ';', ','].into_iter().filter(|&d| text.contains(d)) {
        let fields = text.split(delimiter).filter(|field| field.len() > WIDEST_ROW);
        let puzzles = fields.map(Cells::of_line).filter(is_long);
        let best = puzzles.max_by_key(|cells| count(&cells.marks, Mark::may_be_blank));
        if best
            .as_ref()
            .is_some_and(|best| best.marks.len() + 1 < whole_line.marks.len() || is_square(best))
        {
            return best;
        }
    }
    let is_word = |word: &&str| word.trim_end_matches(is_punctuation).len() > 2;
    let words = || text.split_inclusive(is_punctuation);
    let start: usize = words().take_while(is_word).map(str::len).sum();
    let from_remark = words().skip_while(is_word).skip_while(|word| !is_word(word));
    let end = text.len() - from_remark.map(str::len).sum::<usize>();
    let inner = text[start..end].trim_end();
    let inner =
        if end < text.len() { inner.strip_suffix([',', ';']).unwrap_or(inner) } else { inner };
    Some(Cells::of_line(inner)).filter(|cells| inner != text && is_long(cells) && is_square(cells))
}

/// The size of grid that these cells would be a row of, or the whole of.
fn implied_size(marks: &[Mark]) -> usize {
    if marks.len() <= WIDEST_ROW { marks.len() } else { (marks.len() - 1).isqrt() + 1 }
}

/// The letters and signs that no grid of the implied size could hold.
fn strays(marks: &[Mark], options: &Options) -> impl Iterator<Item = Mark> {
    let size = implied_size(marks);
    let last_letter = if size <= 9 && has_digits(marks) { 0 } else { size };
    let is_symbol = move |mark: Mark| match &options.symbols {
        Some(symbols @ Symbols::Characters(all)) => symbols.value(mark, all.len()).is_some(),
        _ => mark.is_x() || mark.letter().is_some_and(|letter| letter <= last_letter),
    };
    marks.iter().copied().filter(move |&mark| matches!(mark, Mark::Other(_)) && !is_symbol(mark))
}

/// Whether there are values, and every stray is the same: a blank mark that we do not know.
fn has_odd_blanks(marks: &[Mark], options: &Options) -> bool {
    let mut strays = strays(marks, options);
    strays.next().is_some_and(|first| strays.all(|stray| stray == first)) && has_digits(marks)
}

fn has_digits(marks: &[Mark]) -> bool {
    marks.iter().any(|mark| matches!(mark, Mark::Number(1..)))
}

/// Tells words from cells. Cells with a stray or two are still cells, so that damage is reported.
fn reads_as_text(marks: &[Mark], options: &Options) -> bool {
    let (length, strays) = (marks.len(), strays(marks, options).count());
    let blanks = count(marks, Mark::may_be_blank);
    if length < *SIZES.start() {
        return marks.iter().any(|mark| matches!(mark, Mark::Other(_)) && !mark.is_x());
    }
    if strays <= 1 + length / 16 {
        // A sentence can fit a large alphabet, but it has few blanks and repeats its letters.
        let mut uses = [0usize; 27];
        let letters = marks.iter().filter(|mark| !mark.is_x()).filter_map(|mark| mark.letter());
        letters.for_each(|letter| uses[letter] += 1);
        let side = length.isqrt();
        let is_tiny_puzzle = marks.iter().all(|&mark| is_small(mark, side, options));
        let allowed = if is_tiny_puzzle { length } else { length.div_ceil(implied_size(marks)) };
        let repeats: usize = uses.iter().map(|uses| uses.saturating_sub(allowed)).sum();
        return 5 * blanks < length && repeats > 1 + length / 64;
    }
    if has_odd_blanks(marks, options) {
        return false;
    }
    let is_word = |three: &[Mark]| {
        matches!(three, [Mark::Other('A'..='Z'), Mark::Other('a'..='z'), Mark::Other('a'..='z')])
    };
    let is_mostly_cells = length > WIDEST_ROW && 3 * strays < length && 3 * blanks >= length;
    let sure_blanks = if length > 12 { blanks } else { count(marks, |mark| mark == Mark::Blank) };
    !is_mostly_cells && (3 * sure_blanks < length || marks.windows(3).any(is_word))
}
