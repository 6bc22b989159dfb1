//! The symbols that stand for values: working out which a puzzle uses, and writing with them.

use std::{fmt, str::FromStr, sync::Arc};

use super::Fault;
use super::mark::{BLANKS, Mark, count};
use crate::grid::{Grid, SIZES, Shape};

const DIGITS_THEN_LETTERS: &str = "0123456789ABCDEFGHIJKLMNOP";
const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXY";

/// How the values 1 to N are written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbols {
    /// The numbers 1 to N.
    Decimal,
    /// The numbers 0 to N-1.
    DecimalFromZero,
    /// One character for each value, in order.
    Characters(Arc<[char]>),
}

/// Why a string does not list [`Symbols`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum SymbolsError {
    #[error("expected 4 to 25 characters such as 0123456789ABCDEF, or a range such as 0-24")]
    Count,
    #[error("{0:?} is listed twice")]
    Repeated(char),
    #[error("{0:?} cannot be a symbol: it marks a blank, separates cells, or cannot be printed")]
    Reserved(char),
}

impl FromStr for Symbols {
    type Err = SymbolsError;

    fn from_str(text: &str) -> Result<Self, SymbolsError> {
        match text.split_once('-').map(|(first, last)| (first, last.parse::<u8>())) {
            Some(("0", Ok(_))) => return Ok(Self::DecimalFromZero),
            Some(("1", Ok(_))) => return Ok(Self::Decimal),
            _ => {}
        }
        if !SIZES.contains(&text.chars().count()) {
            return Err(SymbolsError::Count);
        }
        for (at, symbol) in text.char_indices() {
            let is_printable = symbol.escape_debug().len() == 1;
            if !is_printable || BLANKS.contains(&symbol) || super::cut::is_punctuation(symbol) {
                return Err(SymbolsError::Reserved(symbol));
            }
            if text[..at].contains(symbol) {
                return Err(SymbolsError::Repeated(symbol));
            }
        }
        Ok(Self::Characters(text.chars().collect()))
    }
}

impl Symbols {
    /// The characters in order, unless the symbols are decimal.
    pub fn characters(&self) -> Option<String> {
        match self {
            Self::Characters(characters) => Some(characters.iter().collect()),
            _ => None,
        }
    }

    /// The columns that the widest symbol of a grid of `size` takes.
    pub fn width(&self, size: usize) -> usize {
        self.show(size as u8).to_string().chars().count()
    }

    /// The symbol for `value`: a dot for 0, and `?` if it has none. Obeys a width in the format.
    pub fn show(&self, value: u8) -> impl fmt::Display {
        fmt::from_fn(move |f| f.pad(&self.spell(value).collect::<String>()))
    }

    pub(super) fn spell(&self, value: u8) -> impl Iterator<Item = char> {
        let decimal = |number: u8| {
            [100, 10, 1].map(|unit| {
                (number >= unit || unit == 1).then(|| char::from(b'0' + number / unit % 10))
            })
        };
        let characters = match self {
            _ if value == 0 => [Some('.'), None, None],
            Self::Characters(all) => {
                [all.get(usize::from(value) - 1).copied().or(Some('?')), None, None]
            }
            Self::Decimal => decimal(value),
            Self::DecimalFromZero => decimal(value - 1),
        };
        characters.into_iter().flatten()
    }

    /// One character for each value, with letters for the numbers above 9.
    pub(super) fn as_characters(&self, size: usize) -> Vec<char> {
        match self {
            Self::Characters(all) => all.iter().copied().take(size).collect(),
            Self::Decimal => DIGITS_THEN_LETTERS[1..].chars().take(size).collect(),
            Self::DecimalFromZero => DIGITS_THEN_LETTERS.chars().take(size).collect(),
        }
    }

    /// The form that [`FromStr`] reads.
    pub fn name(&self, size: usize) -> String {
        self.characters().unwrap_or_else(|| format!("{}-{}", self.show(1), self.show(size as u8)))
    }

    /// The value of `mark`, 0 for a blank, or `None` if it is neither.
    pub(super) fn value(&self, mark: Mark, size: usize) -> Option<u8> {
        let index = match (self, mark) {
            (_, Mark::Blank) => return Some(0),
            (Self::Decimal, Mark::Number(number)) => (number as usize).checked_sub(1),
            (Self::DecimalFromZero, Mark::Number(number)) => Some(number as usize),
            (Self::Characters(all), Mark::Number(number)) => {
                all.iter().position(|symbol| symbol.to_digit(10) == Some(number))
            }
            (Self::Characters(all), Mark::Other(written)) => (all.iter())
                .position(|&symbol| symbol == written)
                .or_else(|| all.iter().position(|symbol| symbol.eq_ignore_ascii_case(&written))),
            _ => None,
        };
        match index {
            Some(index) if index < size => Some(index as u8 + 1),
            _ => mark.may_be_blank().then_some(0),
        }
    }

    /// Reads a whole puzzle. A fault comes with the index of the cell that it is about.
    pub(super) fn values(&self, marks: &[Mark], size: usize) -> Result<Vec<u8>, (usize, Fault)> {
        if let Self::Characters(all) = self
            && all.len() != size
        {
            return Err((0, Fault::SymbolCount(all.len(), size)));
        }
        let read = |(cell, &mark): (usize, &Mark)| {
            self.value(mark, size).ok_or_else(|| {
                let (row, column) = (cell / size + 1, cell % size + 1);
                let (symbol, allowed) = (mark.to_string(), self.name(size));
                (cell, Fault::Stray { symbol, row, column, allowed })
            })
        };
        marks.iter().enumerate().map(read).collect()
    }

    /// Works out the symbols of a puzzle. `is_separated` says that its cells did not touch.
    pub(super) fn infer(marks: &[Mark], shape: Shape, is_separated: bool) -> Result<Self, Fault> {
        let size = shape.size();
        let letters = count(marks, |mark| mark.letter().is_some() && !mark.is_x());
        let numbers = count(marks, |mark| matches!(mark, Mark::Number(1..)));
        let long_numbers = count(marks, |mark| matches!(mark, Mark::Number(10..)));
        let small_letters = count(marks, |mark| matches!(mark, Mark::Other('a'..='w' | 'y')));
        let characters = |all: &str| {
            let in_case =
                |c: char| if 2 * small_letters > letters { c.to_ascii_lowercase() } else { c };
            Self::Characters(all.chars().take(size).map(in_case).collect())
        };
        // A few marks of another kind are strays, to be reported: they do not change the reading.
        if letters > 0 && 8 * numbers <= letters && (numbers == 0 || size <= 9) {
            return Ok(characters(LETTERS));
        }
        let (from_one, from_zero) = if size <= 9 {
            return Ok(Self::Decimal);
        } else if is_separated && long_numbers >= letters {
            (Self::Decimal, Self::DecimalFromZero)
        } else {
            (characters(&DIGITS_THEN_LETTERS[1..]), characters(DIGITS_THEN_LETTERS))
        };

        let zeros = count(marks, |mark| mark == Mark::Number(0));
        if zeros == 0 || marks.iter().any(|&mark| from_one.value(mark, size) == Some(size as u8)) {
            return Ok(from_one);
        }
        let has_other_blank = marks.iter().any(|&mark| mark == Mark::Blank || mark.is_x());
        let cells = marks.iter().map(|&mark| u8::from(mark == Mark::Number(0))).collect();
        if !has_other_blank && zeros > size {
            Ok(from_one)
        } else if has_other_blank
            && (Grid { shape, cells, candidates: None }).conflicts().is_empty()
        {
            Ok(from_zero)
        } else {
            Err(Fault::AmbiguousZero { value: from_zero.name(size), blank: from_one.name(size) })
        }
    }
}
