//! Stage 2: what one line is, as far as can be told without its neighbours.

use super::cut::{self, Cells};
use super::mark::{BLANKS, Mark, count};
use super::{Fault, LARGEST_DIGIT, NARROWEST_ROW, Options, WIDEST_ROW, clean, field};

/// The most characters in a count, a puzzle's number or a date.
const LONGEST_LABEL: usize = "2024-03-12".len();
/// Cells are damaged, and not words, with one stray and one more for each this many.
const CELLS_PER_STRAY: usize = 16;
/// A sentence can fit a large alphabet. But it has less than one blank in this many marks, and
/// repeats its letters: once, and once more for each that many.
const SENTENCE_MARKS_PER_BLANK: usize = 5;
const SENTENCE_MARKS_PER_REPEAT: usize = 64;
/// Cells with many strays are still cells if at least one in this many is a blank.
const CELLS_PER_BLANK: usize = 3;

pub enum Line {
    Gap,
    Comment,
    /// A title or a remark.
    Caption,
    /// A caption with a link, which may have been meant for the puzzle.
    Link,
    Border,
    Row(Row),
    Puzzles(field::Puzzles),
    Damaged(Fault),
}

#[derive(Clone, Default)]
pub struct Row {
    pub cells: Cells,
    pub doubt: Doubt,
    /// Its blanks are dots or zeros, so dashes near it are not blanks.
    pub has_dots: bool,
    /// The text between its outer bars, if spaces there could be blanks.
    pub drawn: Option<Box<str>>,
    pub line: u64,
    pub after_border: bool,
    /// The blank lines before it.
    pub gap: usize,
}

/// What else a row could be.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Doubt {
    #[default]
    None,
    /// A border: it has only dashes, or another blank mark that is not a dot.
    Dashes,
    /// A margin: it has only empty fields.
    Empty,
    /// A count or a puzzle's number.
    Label,
    /// A date, or blank marks around something that is not a value.
    Title,
}

impl Row {
    pub fn sure(cells: Cells) -> Self {
        Self { cells, ..Self::default() }
    }

    /// A row that [`plain`](super::plain) has cut from `text`.
    pub fn plain(cells: Cells, text: &[u8]) -> Self {
        let is_number = text.len() <= LONGEST_LABEL && !cells.marks.contains(&Mark::Blank);
        let doubt = if is_number { Doubt::Label } else { Doubt::None };
        let has_dots = cells.marks.iter().any(|mark| mark.may_be_blank());
        Self { cells, doubt, has_dots, ..Self::default() }
    }

    pub fn width(&self) -> usize {
        self.cells.marks.len()
    }

    pub fn is_rule(&self) -> bool {
        matches!(self.doubt, Doubt::Dashes | Doubt::Empty)
    }
}

pub fn classify(line: &str, options: &Options) -> Line {
    let line = clean::respelled(line, options);
    let whole = clean::unwrapped(&line);
    let text = clean::before_comment(whole);
    let trimmed = text.trim();
    if trimmed.is_empty() && text.len() < whole.len() {
        return Line::Comment;
    }
    if is_border(trimmed) {
        return Line::Border;
    }
    match field::puzzles(trimmed, options) {
        Some(Ok(puzzles)) => return Line::Puzzles(puzzles),
        Some(Err(fault)) => return Line::Damaged(fault),
        None if trimmed.contains("://") => return Line::Link,
        None => {}
    }
    let cells = Cells::of_line(text, options);
    if !cells.fits_a_row()
        && let Some(puzzle) = field::separated(trimmed, &cells, options)
    {
        return Line::Puzzles(super::decode::Written::from(puzzle).into());
    }
    let has_dots = trimmed.contains('.') || cells.marks.contains(&Mark::Number(0));
    let drawn = drawn(trimmed).filter(|_| !has_dots);
    let doubt = match &cells.marks[..] {
        [] => return Line::Gap,
        marks
            if !has_dots
                && !trimmed.contains(char::is_alphanumeric)
                && marks.iter().all(|&m| m == Mark::Blank) =>
        {
            if trimmed.contains(BLANKS) {
                Doubt::Dashes
            } else {
                Doubt::Empty
            }
        }
        _ if drawn.is_some() => Doubt::None,
        marks if reads_as_text(marks, options) => return Line::Caption,
        _ if is_banner(trimmed) || is_date(trimmed) => Doubt::Title,
        marks if is_label(trimmed, marks.len()) => Doubt::Label,
        marks
            if strays(marks, options).nth(1).is_some()
                && !has_odd_blanks(marks, options)
                && trimmed.contains(char::is_alphabetic) =>
        {
            Doubt::Title
        }
        _ => Doubt::None,
    };
    Line::Row(Row { cells, doubt, has_dots, drawn: drawn.map(Box::from), ..Row::default() })
}

/// Lines of box-drawing characters, or of dashes with corners. A line of one blank mark alone
/// could be an empty row, and is left for its neighbours to decide.
pub fn is_border(text: &str) -> bool {
    let kinds_of_blank = || BLANKS.iter().filter(|&&blank| text.contains(blank)).count();
    !text.contains(char::is_alphanumeric)
        && (text.contains(['=', '~']) || kinds_of_blank() > 1 || text.contains("+   "))
}

/// What lies between the outer bars of a row that has only values, spaces and bars.
fn drawn(text: &str) -> Option<&str> {
    let inside = text.strip_prefix(cut::is_bar)?.strip_suffix(cut::is_bar)?;
    let is_values = |word: &str| {
        word.len() == 1 && word.starts_with(char::is_alphabetic)
            || word.bytes().all(|b| b.is_ascii_digit())
    };
    (inside.is_ascii() && cut::words(inside).all(is_values)).then_some(inside)
}

/// Whether this is a number between two equal rules, such as `--- 1 ---`, or in bold.
fn is_banner(text: &str) -> bool {
    let mut words = text.split(' ');
    let is_bold = text.starts_with("**") && matches!(cut::whole_cell(text), Some(Mark::Number(_)));
    is_bold && text.len() == "**1**".len()
        || matches!([(); 4].map(|()| words.next()), [Some(left), Some(number), Some(right), None]
            if left == right && left.trim_matches(BLANKS).is_empty() && number.parse::<u32>().is_ok() && (left != "." && left != "..." || number.len() < left.len()))
}

/// Whether this is a year, a month and a day in some order, perhaps with a time, or a time alone.
fn is_date(text: &str) -> bool {
    let (day, time) = text.split_once([' ', 'T']).unwrap_or((text, "0:00"));
    let numbers = |text: &str, between: char| -> Option<Vec<usize>> {
        text.split(between).map(|part| part.parse::<u16>().ok().map(|_| part.len())).collect()
    };
    let is_year = |part: &str| {
        part.len() == "2024".len() && (part.starts_with("19") || part.starts_with("20"))
    };
    let is_day = |between: char| {
        let has_year = day.split(between).any(is_year);
        let lengths = numbers(day, between).unwrap_or_default();
        match lengths[..] {
            [_, _, _] | [_, _] if between == '/' => true,
            [_, _, _] => has_year && lengths.iter().sum::<usize>() <= "20240312".len(),
            _ => false,
        }
    };
    let is_time =
        |text: &str| matches!(numbers(text, ':').as_deref(), Some([1 | 2, 2] | [1 | 2, 2, 2]));
    ['-', '/', '.'].into_iter().any(is_day) && is_time(time)
        || is_time(text) && text.len() <= "12:30".len()
}

/// Whether this is a few numbers, such as `17`, `3 3` or `2.`.
fn is_label(text: &str, cells: usize) -> bool {
    let numbers = text.trim_matches(['[', ']', '(', ')', '*']).trim_end_matches(['.', ':', ')']);
    let is_punctuated = numbers.len() < text.len();
    let is_part = |symbol: char| symbol.is_ascii_digit() || " \t,;".contains(symbol);
    cells < NARROWEST_ROW && !text.starts_with(BLANKS)
        || text.len() <= LONGEST_LABEL
            && numbers.chars().all(is_part)
            && numbers.starts_with(|first: char| first.is_ascii_digit())
            && (!is_punctuated || !text.contains('*') && !text.ends_with(".."))
}

/// The size of grid that these cells would be a row of, or the whole of.
fn implied_size(marks: &[Mark]) -> usize {
    if marks.len() <= WIDEST_ROW { marks.len() } else { (marks.len() - 1).isqrt() + 1 }
}

/// The letters and signs that no grid of the implied size could hold.
fn strays(marks: &[Mark], options: &Options) -> impl Iterator<Item = Mark> {
    let size = implied_size(marks);
    let is_decimal = size <= LARGEST_DIGIT && options.symbols.is_none() && has_digits(marks);
    let size = if options.symbols.is_some() {
        WIDEST_ROW
    } else if is_decimal {
        0
    } else {
        size
    };
    marks
        .iter()
        .copied()
        .filter(move |mark| matches!(mark, Mark::Other(_)) && !mark.fits(size, options))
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
pub fn reads_as_text(marks: &[Mark], options: &Options) -> bool {
    let length = marks.len();
    let others = count(marks, |mark| matches!(mark, Mark::Other(_)) && !mark.is_blank_sign());
    if others == 0 || length < NARROWEST_ROW {
        return others > 0 || length < NARROWEST_ROW && marks.contains(&Mark::Other('?'));
    }
    let (strays, blanks) = (strays(marks, options).count(), count(marks, Mark::may_be_blank));
    if strays <= 1 + length / CELLS_PER_STRAY {
        if SENTENCE_MARKS_PER_BLANK * blanks >= length {
            return false;
        }
        let mut uses = [0usize; super::mark::PLACES as usize];
        let letters =
            marks.iter().filter(|mark| !mark.is_blank_sign()).filter_map(|mark| mark.letter());
        letters.for_each(|letter| uses[letter] += 1);
        let is_small_puzzle = marks.iter().all(|mark| mark.fits(length.isqrt(), options));
        let allowed = if is_small_puzzle { length } else { length.div_ceil(implied_size(marks)) };
        let repeats: usize = uses.iter().map(|uses| uses.saturating_sub(allowed)).sum();
        return repeats > 1 + length / SENTENCE_MARKS_PER_REPEAT;
    }
    if has_odd_blanks(marks, options) {
        return false;
    }
    let is_word = |three: &[Mark]| {
        matches!(three, [Mark::Other('A'..='Z'), Mark::Other('a'..='z'), Mark::Other('a'..='z')])
    };
    let is_blank_enough = |blanks: usize| CELLS_PER_BLANK * blanks >= length;
    let is_mostly_cells =
        length > WIDEST_ROW && !is_blank_enough(strays) && is_blank_enough(blanks);
    // In a title as short as `Grid 001`, zeros are digits.
    let is_short = length < field::SHORTEST_FIELD;
    let sure_blanks = if is_short { count(marks, |mark| mark == Mark::Blank) } else { blanks };
    !is_mostly_cells && (!is_blank_enough(sure_blanks) || marks.windows(3).any(is_word))
}
