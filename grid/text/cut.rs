//! Cutting text into cells.

use super::mark::{BLANKS, Mark};
use crate::grid::SIZES;

const DELIMITERS: [char; 3] = [';', ',', '\t'];
const LIGHT_BARS: [char; 7] = ['|', '│', '┆', '┊', '╎', '¦', ':'];
const HEAVY_BARS: [char; 3] = ['┃', '║', '!'];
/// These surround cells and fields, and mean nothing.
const WRAPPERS: [char; 9] = ['"', '\'', '[', ']', '(', ')', '{', '}', '\u{feff}'];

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

/// Whether `symbol` ends a field.
pub fn is_punctuation(symbol: char) -> bool {
    is_space(symbol) || is_bar(symbol) || matches!(symbol, '#' | '=' | '<' | '>')
}

fn is_space(symbol: char) -> bool {
    !symbol.is_ascii_alphanumeric()
        && (symbol.is_whitespace()
            || WRAPPERS.contains(&symbol)
            || matches!(symbol, ',' | ';' | '/'))
}

fn is_bar(symbol: char) -> bool {
    LIGHT_BARS.contains(&symbol) || HEAVY_BARS.contains(&symbol)
}

impl Cells {
    /// One cell for each character.
    pub fn of_field(field: &str) -> Self {
        let mut marks = Vec::with_capacity(field.len());
        marks.extend(field.chars().map(Mark::of));
        Self { marks, ..Self::default() }
    }

    pub fn of_line(text: &str) -> Self {
        if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.') {
            return Self::of_field(text);
        }
        Self::delimited(text).unwrap_or_else(|| Self::spaced(text))
    }

    /// Whether these are no more than the widest row, but for a spare separator or two.
    pub fn fits_a_row(&self) -> bool {
        let spare = (self.empty_ends[0] + self.empty_ends[1]).min(2);
        self.marks.len() <= SIZES.end() + spare
    }

    pub fn remove_first(&mut self) {
        self.marks.remove(0);
        self.empty_ends[1] = self.empty_ends[1].min(self.marks.len());
    }

    /// A spreadsheet's row: one cell for each field, and an empty field is a blank.
    fn delimited(text: &str) -> Option<Self> {
        let delimiter = DELIMITERS.into_iter().find(|&d| text.matches(d).nth(2).is_some())?;
        let fields = text.split(delimiter).map(|field| field.trim_matches(is_space));
        let marks = fields.clone().map(table_cell).collect::<Option<_>>()?;
        let leading = fields.clone().take_while(|field| field.is_empty()).count();
        let trailing = fields.rev().take_while(|field| field.is_empty()).count();
        Some(Self { marks, is_separated: true, box_width: None, empty_ends: [leading, trailing] })
    }

    /// Numbers with spaces between them, or characters in groups, perhaps between bars.
    fn spaced(text: &str) -> Self {
        let mut words = Vec::with_capacity(*SIZES.end());
        words.extend(split_words(text));
        let is_even = words.windows(2).all(|pair| pair[0].len() == pair[1].len());
        let short_words = words.iter().filter(|word| word.len() <= 2).count();
        let has_cell_bars = text.matches(is_bar).count() > 4 && short_words == words.len();
        let is_separated = has_cell_bars
            || words.len() >= 4
                && !(is_even && short_words == 0)
                && (2 * short_words >= words.len()
                    || words.iter().all(|w| whole_cell(w).is_some()));

        let (mut marks, mut gaps) =
            (Vec::with_capacity(words.len()), Vec::with_capacity(words.len()));
        let (mut light_bars, mut heavy_bars) = (Vec::new(), Vec::new());
        for (index, span) in text.split_inclusive(is_bar).enumerate() {
            let bar = span.chars().next_back().filter(|&last| is_bar(last));
            let inside = span.trim_end_matches(is_bar);
            if index > 0 && bar.is_some() && !inside.is_empty() && inside.trim().is_empty() {
                marks.push(Mark::Blank);
            }
            for word in split_words(inside) {
                match word.as_bytes() {
                    _ if !is_separated => marks.extend(word.chars().map(Mark::of)),
                    [a, b] if is_even && a == b && BLANKS.contains(&char::from(*a)) => {
                        marks.push(Mark::Blank);
                    }
                    _ => cut_word(word, &mut marks),
                }
                gaps.push(marks.len());
            }
            match bar {
                Some(bar) if HEAVY_BARS.contains(&bar) => heavy_bars.push(marks.len()),
                Some(_) => light_bars.push(marks.len()),
                None => {}
            }
        }
        let box_width =
            [heavy_bars, light_bars, gaps].into_iter().find_map(|at| even_step(at, marks.len()));
        let box_width = box_width.filter(|&width| width > 1);
        Self { marks, is_separated, box_width, empty_ends: [0, 0] }
    }
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|symbol| is_space(symbol) || is_bar(symbol)).filter(|word| !word.is_empty())
}

/// The one cell that a field stands for, if it is one.
pub fn whole_cell(field: &str) -> Option<Mark> {
    let mut symbols = field.chars();
    match (symbols.next(), symbols.next()) {
        (Some(only), None) => Some(Mark::of(only)),
        _ if matches!(field, "" | "-1" | "null" | "None" | "nan" | "NaN") => Some(Mark::Blank),
        // SudoCue's mark for a value that the player entered.
        (Some('u'), Some('1'..='9')) if field.len() == 2 => Some(Mark::Pencilmarks),
        _ if field.len() <= 9 && field.bytes().all(|byte| byte.is_ascii_digit()) => {
            Some(Mark::of_number(field))
        }
        _ => None,
    }
}

/// The same for a table's field, where a data frame prints 3 as 3.0 if its column has blanks.
pub fn table_cell(field: &str) -> Option<Mark> {
    whole_cell(field.strip_suffix(".0").filter(|number| !number.is_empty()).unwrap_or(field))
}

/// Digits that touch make one number. A blank mark is a cell of its own, even beside a number.
fn cut_word(word: &str, marks: &mut Vec<Mark>) {
    if let Some(mark) = whole_cell(word) {
        return marks.push(mark);
    }
    let mut rest = word;
    while let Some(first) = rest.chars().next() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        marks.push(if digits > 0 { Mark::of_number(&rest[..digits]) } else { Mark::of(first) });
        rest = &rest[digits.max(first.len_utf8())..];
    }
}

/// The length of the equal parts that `cuts` (in order) make of `total`, if they make several.
pub fn even_step(mut cuts: Vec<usize>, total: usize) -> Option<usize> {
    cuts.retain(|&at| at > 0 && at < total);
    cuts.dedup();
    let step = *cuts.first()?;
    (total.is_multiple_of(step) && cuts.into_iter().eq((step..total).step_by(step))).then_some(step)
}
