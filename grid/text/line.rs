//! Stage 2: what one line is, as far as can be told without its neighbours.

use super::cut::{self, Cells};
use super::decode::{Found, Written};
use super::mark::{BLANKS, Mark, count};
use super::{Fault, LARGEST_DIGIT, NARROWEST_ROW, Options, WIDEST_ROW, clean, field};

/// The most characters in a count, a puzzle's number or a date.
const LONGEST_LABEL: usize = "2024-03-12".len();
const YEARS: std::ops::Range<u16> = 1900..2100;
/// Cells are damaged, and not words, with one stray and one more for each this many.
const CELLS_PER_STRAY: usize = 16;
/// A sentence can fit a large alphabet. But it has less than one blank in this many marks, and
/// repeats its letters: once, and once more for each that many.
const SENTENCE_MARKS_PER_BLANK: usize = 5;
const SENTENCE_MARKS_PER_REPEAT: usize = 64;
/// Cells with many strays are still cells if at least one in this many is a blank.
const CELLS_PER_BLANK: usize = 3;
/// A capitalised word of the first length makes strays a title, and of the second any letters.
const SHORTEST_WORD: usize = 3;
const SHORTEST_SURE_WORD: usize = 5;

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

    pub fn width(&self) -> usize {
        self.cells.marks.len()
    }

    /// This line as a puzzle of its own.
    pub fn as_puzzle(&self) -> Found {
        Found::new(self.line, Ok(self.cells.clone().into()))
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
        return Line::Puzzles(Written::from(puzzle).into());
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

/// Whether this is a number between two equal rules, such as `--- 1 ---`.
fn is_banner(text: &str) -> bool {
    let mut words = text.split(' ');
    let [Some(left), Some(number), Some(right), None] = [(); 4].map(|()| words.next()) else {
        return false;
    };
    // `... 123 ...` is a row in groups.
    let is_rule = left.trim_matches(BLANKS).is_empty() && number.len() != left.len();
    left == right && is_rule && number.parse::<u32>().is_ok()
}

/// Whether this is a year, a month and a day in some order, perhaps before a time, or a time alone.
pub fn is_date(text: &str) -> bool {
    let numbers = |text: &str, between| {
        let is_number = |part: &str| part.parse::<u16>().is_ok();
        text.split(between).try_fold(0, |count, part| is_number(part).then_some(count + 1))
    };
    let is_time = |text| matches!(numbers(text, ':'), Some(2 | 3));
    let (day, time) = text.split_once([' ', 'T']).unwrap_or((text, "0:00"));
    // Dots and dashes could be blanks, so they take a year to make a date.
    let is_year = |part: &str| part.parse().is_ok_and(|year| YEARS.contains(&year));
    let is_day = |between| numbers(day, between) == Some(3) && day.split(between).any(is_year);
    let has_slashes = || matches!(numbers(day, '/'), Some(2 | 3));
    day.len() <= LONGEST_LABEL && (has_slashes() || is_day('-') || is_day('.')) && is_time(time)
        || text.len() <= "12:30".len() && is_time(text)
}

/// Whether this is a few numbers, such as `17`, `3 3`, `2.` or `**2**`.
fn is_label(text: &str, cells: usize) -> bool {
    let bold = text.strip_prefix("**").and_then(|text| text.strip_suffix("**"));
    let numbers =
        bold.or(text.strip_suffix('.')).unwrap_or(text).trim_matches(['[', ']', '(', ')', ':']);
    let is_part = |symbol: char| symbol.is_ascii_digit() || " \t,;".contains(symbol);
    cells < NARROWEST_ROW && !text.starts_with(BLANKS)
        || text.len() <= LONGEST_LABEL
            && numbers.chars().all(is_part)
            && numbers.starts_with(|first: char| first.is_ascii_digit())
}

/// The size of grid that these cells would be a row of, or the whole of.
fn implied_size(marks: &[Mark]) -> usize {
    if marks.len() <= WIDEST_ROW + cut::SPARE_COLUMNS {
        marks.len()
    } else {
        (marks.len() - 1).isqrt() + 1
    }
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

/// Whether there is a capital, and then enough small letters to make a word of `length`.
fn has_word(marks: &[Mark], length: usize) -> bool {
    marks.windows(length).any(|word| {
        // Small x is also a blank, but no word has two.
        matches!(word[0], Mark::Other('A'..='W' | 'Y' | 'Z'))
            && word[1..].iter().all(|mark| matches!(mark, Mark::Other('a'..='z')))
            && count(word, Mark::is_blank_sign) <= 1
    })
}

/// Tells words from cells. Cells with a stray or two are still cells, so that damage is reported.
pub fn reads_as_text(marks: &[Mark], options: &Options) -> bool {
    let length = marks.len();
    let others = count(marks, |mark| matches!(mark, Mark::Other(_)) && !mark.is_blank_sign());
    if others == 0 || length < NARROWEST_ROW {
        return others > 0 || length < NARROWEST_ROW && marks.contains(&Mark::Other('?'));
    }
    if length <= WIDEST_ROW && options.symbols.is_none() && has_word(marks, SHORTEST_SURE_WORD) {
        return true;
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
    let is_blank_enough = |blanks: usize| CELLS_PER_BLANK * blanks >= length;
    let is_mostly_cells =
        length > WIDEST_ROW && !is_blank_enough(strays) && is_blank_enough(blanks);
    // In a title as short as `Grid 001`, zeros are digits.
    let is_short = length < field::SHORTEST_FIELD;
    let sure_blanks = if is_short { count(marks, |mark| mark == Mark::Blank) } else { blanks };
    !is_mostly_cells && (!is_blank_enough(sure_blanks) || has_word(marks, SHORTEST_WORD))
}
