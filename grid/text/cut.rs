//! Cutting text into cells.

use super::mark::{BLANKS, Mark, place};
use super::write::NO_CANDIDATE;
use super::{NARROWEST_ROW, Options, Symbols, WIDEST_ROW};

pub const DELIMITERS: [u8; 3] = *b"\t;,";
/// The most characters in a value that is a number.
const NUMBER_WIDTH: usize = 2;
/// The most labels or empty columns beside the widest grid.
pub const SPARE_COLUMNS: usize = 2;

/// The cells of one line, or of one field in it.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    pub marks: Vec<Mark>,
    /// The cells did not touch, so they could be numbers of two digits.
    pub is_separated: bool,
    /// The width of a box, if bars or groups show it.
    pub box_width: Option<usize>,
    /// Empty fields at the start and at the end, which may be cells or only spare separators.
    pub empty_ends: [usize; 2],
}

/// Places between the cells of a row, or between the rows of a grid.
#[derive(Clone, Copy, Default)]
pub struct Cuts(u64);

impl Cuts {
    pub fn add(&mut self, after: usize) {
        self.0 |= 1u64.unbounded_shl(after as u32);
    }

    fn inner(self, total: usize) -> u64 {
        self.0 & 1u64.unbounded_shl(total as u32).wrapping_sub(2)
    }

    /// How many parts these cuts make of `total`.
    pub fn parts(self, total: usize) -> usize {
        self.inner(total).count_ones() as usize + 1
    }

    /// The length of the parts, if there are several and all are equal.
    pub fn step(self, total: usize) -> Option<usize> {
        let inner = self.inner(total);
        let step = inner.trailing_zeros() as usize;
        let is_even = || inner << step | 1 << step == inner | 1 << total;
        (inner != 0 && total <= WIDEST_ROW && is_even()).then_some(step)
    }
}

/// Whether `symbol` ends a field.
pub fn is_punctuation(symbol: char) -> bool {
    is_space(symbol) || is_bar(symbol) || matches!(symbol, '#' | '=' | '<' | '>')
}

/// Quotes and brackets surround cells and fields, and mean no more than a space.
fn is_space(symbol: char) -> bool {
    matches!(symbol, ',' | ';' | '/' | '"' | '\'' | '`')
        || is_bracket(symbol)
        || symbol.is_whitespace()
}

fn is_bracket(symbol: char) -> bool {
    matches!(symbol, '[' | ']' | '(' | ')' | '{' | '}')
}

/// `!` is a heavy bar.
pub fn is_bar(symbol: char) -> bool {
    matches!(symbol, '|' | ':' | '!')
}

pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|symbol| is_space(symbol) || is_bar(symbol)).filter(|word| !word.is_empty())
}

impl Cells {
    /// One cell for each character.
    pub fn of_field(field: &str) -> Self {
        let mut marks = Vec::with_capacity(field.len());
        marks.extend(field.chars().map(Mark::of));
        Self { marks, ..Self::default() }
    }

    pub fn of_line(text: &str, options: &Options) -> Self {
        if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.') {
            return Self::of_field(text);
        }
        Self::literal(text, options).unwrap_or_else(|| Self::bare(text, options))
    }

    /// Whether these are no more than the widest row, with its label or margins.
    pub fn fits_a_row(&self) -> bool {
        self.marks.len() <= WIDEST_ROW + if self.is_separated { SPARE_COLUMNS } else { 0 }
    }

    fn bare(text: &str, options: &Options) -> Self {
        Self::delimited(text, options).unwrap_or_else(|| Self::spaced(text, options))
    }

    /// In a program's literal, only the lists between the brackets count.
    fn literal(text: &str, options: &Options) -> Option<Self> {
        let parts = text.contains(is_bracket).then(|| text.split(is_bracket))?;
        let list = |part: &str| {
            let part = part.trim().trim_end_matches([',', ';']);
            let cells = Self::bare(part, options);
            let is_cells = cells
                .marks
                .iter()
                .all(|&mark| mark.letter().is_none() || mark.fits(cells.marks.len(), options));
            let is_listed = cells.is_separated || part.starts_with(['"', '\'']);
            (is_listed && is_cells && cells.marks.len() >= NARROWEST_ROW && !part.contains('='))
                .then_some(cells)
        };
        let lists: Vec<Self> = parts.filter_map(list).collect();
        let Self { is_separated, marks: first, .. } = lists.first()?;
        let mut marks: Vec<Mark> = lists.iter().flat_map(|list| list.marks.clone()).collect();
        // A short row and a long one must not add up to a whole puzzle.
        if let Some(odd) = lists.iter().position(|list| list.marks.len() != first.len()) {
            marks[odd * first.len()] = Mark::Other(']');
        }
        Some(Self { marks, is_separated: *is_separated, ..Self::default() })
    }

    /// A spreadsheet's row: one cell for each field, and an empty field is a blank.
    fn delimited(text: &str, options: &Options) -> Option<Self> {
        let is_frequent = |&delimiter: &char| text.matches(delimiter).count() + 1 >= NARROWEST_ROW;
        let delimiter = DELIMITERS.into_iter().map(char::from).find(is_frequent)?;
        let fields = text.split(delimiter).map(|field| field.trim_matches(is_space));
        let mut may_be_mistyped = true;
        let mark = |field: &str| {
            (whole_cell(field).or_else(|| float(field)).or_else(|| Mark::list(field, options)))
                .or_else(|| {
                    let number =
                        field.parse().ok().filter(|_| std::mem::take(&mut may_be_mistyped));
                    number.map(Mark::Number)
                })
        };
        let marks = fields.clone().map(mark).collect::<Option<_>>()?;
        let leading = fields.clone().take_while(|field| field.is_empty()).count();
        let trailing = fields.rev().take_while(|field| field.is_empty()).count();
        Some(Self { marks, is_separated: true, box_width: None, empty_ends: [leading, trailing] })
    }

    /// Numbers with spaces between them, or characters in groups, perhaps between bars.
    fn spaced(text: &str, options: &Options) -> Self {
        let all: Vec<&str> = words(text).collect();
        let is_short = |word: &&&str| word.len() <= NUMBER_WIDTH;
        let is_pairs = all.iter().all(|word| word.len() == NUMBER_WIDTH);
        let is_floats =
            all.iter().all(|word| float(word).is_some() || word.eq_ignore_ascii_case("nan"));
        // A row of pencilmarks has no more symbols than cells. Groups of cells have more.
        let places = text.chars().filter(|&c| c != '0').filter_map(|symbol| place(symbol, options));
        let may_list =
            places.fold(0u64, |all, at| all | 1 << at).count_ones() as usize <= all.len() + 1;
        let is_in_characters = text.contains(char::is_alphabetic)
            || all.iter().any(|word| !is_short(&word) && Mark::list(word, options).is_some())
            || matches!(options.symbols, Some(Symbols::Characters(_)));
        let cell = |word: &str| {
            let list = || Mark::list(word, options).filter(|_| may_list);
            match word.as_bytes() {
                _ if is_floats => float(word).or(Some(Mark::Blank)),
                &[a, b] if is_pairs && a == b && BLANKS.contains(&a.into()) => Some(Mark::Blank),
                // Beside letters or lists, two digits are not a number.
                [b'0', _] if is_in_characters => list().or_else(|| whole_cell(word)),
                _ => whole_cell(word).or_else(list),
            }
        };
        let is_all_cells = all.iter().all(|word| cell(word).is_some());
        let has_cell_bars = text.matches(is_bar).count() > NARROWEST_ROW
            && is_all_cells
            && !all.iter().any(|word| matches!(cell(word), Some(Mark::List(_))));
        let is_mostly_short = 2 * all.iter().filter(is_short).count() >= all.len();
        let is_separated =
            has_cell_bars || all.len() >= NARROWEST_ROW && (is_all_cells || is_mostly_short);

        let mut marks = Vec::with_capacity(all.len());
        let [mut heavy_bars, mut light_bars, mut word_ends] = [Cuts::default(); 3];
        for (index, span) in text.split_inclusive(is_bar).enumerate() {
            let inside = span.strip_suffix(is_bar);
            if index > 0
                && inside.is_some_and(|inside| !inside.is_empty() && inside.trim().is_empty())
            {
                marks.push(Mark::Blank);
            }
            for word in words(span) {
                match is_separated.then(|| cell(word)) {
                    Some(Some(mark)) => marks.push(mark),
                    Some(None) => cut_word(word, &mut marks),
                    None => marks.extend(word.chars().map(Mark::of)),
                }
                word_ends.add(marks.len());
            }
            if inside.is_some() {
                if span.ends_with('!') { &mut heavy_bars } else { &mut light_bars }
                    .add(marks.len());
            }
        }
        let step =
            [heavy_bars, light_bars, word_ends].iter().find_map(|cuts| cuts.step(marks.len()));
        Self { marks, is_separated, box_width: step.filter(|&width| width > 1), empty_ends: [0; 2] }
    }
}

/// The one value or blank that a word or a field stands for, if it is one.
pub fn whole_cell(word: &str) -> Option<Mark> {
    let mut symbols = word.chars();
    match (symbols.next(), symbols.next()) {
        (Some(NO_CANDIDATE), None) => return Some(Mark::List(0)),
        (Some(only), None) => return Some(Mark::of(only)),
        _ if matches!(word, "" | "-1" | "null" | "None" | "nan" | "NaN") => {
            return Some(Mark::Blank);
        }
        // As numpy or a spreadsheet saves a number.
        _ if word.contains("e+0") || word.contains("E+0") => {
            let number =
                word.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && *number >= 0.0);
            return number.map(|number| Mark::Number(number as u32));
        }
        _ => {}
    }
    // Bold, a given among pencilmarks, a player's entry in SudoCue, and a data frame's number.
    let dressed = [("**", "**"), ("<", ">"), ("u", ""), ("", ".0"), ("", "")];
    let mut insides =
        dressed.iter().filter_map(|(open, close)| word.strip_prefix(open)?.strip_suffix(close));
    let is_number =
        |digits: &&str| digits.len() <= NUMBER_WIDTH && digits.bytes().all(|b| b.is_ascii_digit());
    insides
        .clone()
        .find(is_number)
        .and_then(|digits| digits.parse().ok())
        .map(Mark::Number)
        .or_else(|| {
            let letter =
                insides.find(|inside| inside.len() == 1 && word.starts_with(['*', '<']))?;
            letter.chars().next().filter(char::is_ascii_alphabetic).map(Mark::Other)
        })
}

/// numpy prints 3 as `3.`, which among other words would be a 3 and a blank.
fn float(word: &str) -> Option<Mark> {
    let digits = word.strip_suffix('.').filter(|digits| digits.len() <= NUMBER_WIDTH)?;
    digits.parse().ok().map(Mark::Number)
}

/// Digits that touch make one number. A blank mark is a cell of its own, even beside a number.
fn cut_word(word: &str, marks: &mut Vec<Mark>) {
    let mut rest = word;
    while let Some(first) = rest.chars().next() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        marks.push(if digits > 0 { Mark::unreadable(&rest[..digits]) } else { Mark::of(first) });
        rest = &rest[digits.max(first.len_utf8())..];
    }
}
