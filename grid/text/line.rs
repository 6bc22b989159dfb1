//! What one line is, as far as can be told without its neighbours.

use super::cut::{Cells, is_punctuation};
use super::mark::{BLANKS, Mark, count};
use super::{Options, Symbols};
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
    // A # that touches a cell may be a stray, and must not hide the rest of its line.
    let starts_word = |&at: &usize| text[..at].chars().next_back().is_none_or(is_punctuation);
    let comment = text.match_indices('#').map(|(at, _)| at).find(starts_word);
    let uncommented = &text[..comment.unwrap_or(text.len())];
    let uncommented = uncommented.split(" //").next().unwrap_or_default();
    let trimmed = uncommented.trim();
    if trimmed.starts_with("//") || trimmed.is_empty() && uncommented.len() < text.len() {
        return Line::Comment;
    }
    if is_border(trimmed) {
        return Line::Border;
    }
    let is_bare = !trimmed.contains(is_punctuation);
    if !is_bare && let Some(puzzles) = puzzle_fields(trimmed, options) {
        return Line::Puzzles(puzzles);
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
    let doubt = match strays(&cells.marks, options) {
        _ if is_label => Doubt::Label,
        0 | 1 => Doubt::None,
        _ => Doubt::Title,
    };
    Line::Row(Row { cells, doubt })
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

/// Counts the letters and signs that no grid of the implied size could hold.
fn strays(marks: &[Mark], options: &Options) -> usize {
    let size = implied_size(marks);
    let has_digits = marks.iter().any(|mark| matches!(mark, Mark::Number(1..)));
    let last_letter = if size <= 9 && has_digits { 0 } else { size };
    let is_symbol = |mark: Mark| match &options.symbols {
        Some(symbols @ Symbols::Characters(all)) => symbols.value(mark, all.len()).is_some(),
        _ => mark.is_x() || mark.letter().is_some_and(|letter| letter <= last_letter),
    };
    count(marks, |mark| matches!(mark, Mark::Other(_)) && !is_symbol(mark))
}

/// Tells words from cells. Cells with a stray or two are still cells, so that damage is reported.
fn reads_as_text(marks: &[Mark], options: &Options) -> bool {
    let (length, strays) = (marks.len(), strays(marks, options));
    let blanks = count(marks, Mark::may_be_blank);
    if length < *SIZES.start() {
        return marks.iter().any(|mark| matches!(mark, Mark::Other(_)) && !mark.is_x());
    }
    if strays <= 1 + length / 16 {
        // A sentence can fit a large alphabet, but it has few blanks and repeats its letters.
        let mut uses = [0usize; 27];
        marks.iter().filter_map(|mark| mark.letter()).for_each(|letter| uses[letter] += 1);
        let is_tiny_puzzle = marks.iter().all(|&mark| is_small(mark, length.isqrt(), options));
        let allowed = if is_tiny_puzzle { length } else { length.div_ceil(implied_size(marks)) };
        let repeats: usize = uses.iter().map(|uses| uses.saturating_sub(allowed)).sum();
        return 5 * blanks < length && repeats > 1 + length / 64;
    }
    let is_word = |three: &[Mark]| {
        matches!(three, [Mark::Other('A'..='Z'), Mark::Other('a'..='z'), Mark::Other('a'..='z')])
    };
    let is_mostly_cells = length > WIDEST_ROW && 3 * strays < length && 3 * blanks >= length;
    let sure_blanks = if length > 12 { blanks } else { count(marks, |mark| mark == Mark::Blank) };
    !is_mostly_cells && (3 * sure_blanks < length || marks.windows(3).any(is_word))
}
