//! The symbols that stand for values: working out which a puzzle uses, and writing with them.

use std::{fmt, str::FromStr, sync::Arc};

use super::decode::unlisted;
use super::mark::{BLANKS, Mark, count};
use super::{Fault, LARGEST_DIGIT};
use crate::grid::{Grid, SIZES, Shape};

const DIGITS_THEN_LETTERS: &str = "0123456789ABCDEFGHIJKLMNOP";
const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXY";
/// A puzzle is in letters if it has this many for each digit. The digits are then strays.
const LETTERS_PER_STRAY: usize = 8;

/// How the values 1 to N are written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbols {
    /// The numbers 1 to N.
    Decimal,
    /// The numbers 0 to N-1.
    DecimalFromZero,
    /// One character for each value, in order.
    Characters(Arc<[char]>),
    /// Numbers for a grid of one size, such as `1-16`. A puzzle's notation never has this.
    Range {
        /// The numbers start at 0, not 1.
        is_from_zero: bool,
        /// How many there are.
        count: u8,
    },
}

/// Why a string does not list [`Symbols`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum SymbolsError {
    #[error(
        "expected 4 to 25 characters such as 0123456789ABCDEF, or as many numbers, such as 0-24"
    )]
    Count,
    #[error("{0:?} is listed twice")]
    Repeated(char),
    #[error("{0:?} cannot be a symbol: it marks a blank, separates cells, or cannot be printed")]
    Reserved(char),
}

impl FromStr for Symbols {
    type Err = SymbolsError;

    fn from_str(text: &str) -> Result<Self, SymbolsError> {
        if let Some((first @ ("0" | "1"), last)) = text.split_once('-') {
            let is_from_zero = first == "0";
            let count =
                last.parse::<u8>().ok().and_then(|last| last.checked_add(is_from_zero.into()));
            let count = count.filter(|&count| SIZES.contains(&count.into()));
            return Ok(Self::Range { is_from_zero, count: count.ok_or(SymbolsError::Count)? });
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
            Self::Decimal | Self::Range { is_from_zero: false, .. } => decimal(value),
            _ => decimal(value - 1),
        };
        characters.into_iter().flatten()
    }

    /// One character for each value, with letters for the numbers above 9.
    pub(super) fn as_characters(&self, size: usize) -> Vec<char> {
        match self {
            Self::Characters(all) => all.iter().copied().take(size).collect(),
            Self::Decimal | Self::Range { is_from_zero: false, .. } => {
                DIGITS_THEN_LETTERS[1..].chars().take(size).collect()
            }
            _ => DIGITS_THEN_LETTERS.chars().take(size).collect(),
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

    /// As [`value`](Self::value), for many marks: each ASCII symbol is looked for only once.
    pub(super) fn values(&self, size: usize) -> impl Fn(Mark) -> Option<u8> {
        let mut known = [None; 128];
        if let Self::Characters(all) = self {
            for (&symbol, value) in all.iter().zip(1..=size as u8).filter(|(c, _)| c.is_ascii()) {
                known[symbol as usize] = Some(value);
            }
        }
        move |mark| {
            let symbol = match mark {
                Mark::Number(digit) => char::from_digit(digit, 10),
                Mark::Other(symbol) => Some(symbol),
                _ => None,
            };
            symbol
                .and_then(|symbol| *known.get(symbol as usize)?)
                .or_else(|| self.value(mark, size))
        }
    }

    /// These symbols as the notation of a grid of `size`, if there are that many.
    pub(super) fn for_size(&self, size: usize) -> Result<Self, Fault> {
        let (count, symbols) = match *self {
            Self::Range { is_from_zero: true, count } => (count.into(), Self::DecimalFromZero),
            Self::Range { count, .. } => (count.into(), Self::Decimal),
            Self::Characters(ref all) => (all.len(), self.clone()),
            _ => (size, self.clone()),
        };
        if count == size { Ok(symbols) } else { Err(Fault::SymbolCount(count, size)) }
    }

    /// Digits, and then capitals.
    pub(super) fn usual(size: usize) -> Self {
        match size {
            ..=LARGEST_DIGIT => Self::Decimal,
            _ => Self::Characters(Self::Decimal.as_characters(size).into()),
        }
    }

    /// The first `size` of `all`, in the case that most letters of `marks` have.
    fn in_case_of(marks: &[Mark], all: &str, size: usize) -> Self {
        let small = count(marks, |mark| matches!(mark, Mark::Other('a'..='w' | 'y')));
        let is_small = small > count(marks, |mark| matches!(mark, Mark::Other('A'..='W' | 'Y')));
        let in_case = |symbol: char| if is_small { symbol.to_ascii_lowercase() } else { symbol };
        Self::Characters(all.chars().take(size).map(in_case).collect())
    }

    /// Works out the symbols of pencilmarks, where each is one character and nearly all appear.
    pub(super) fn of_pencilmarks(marks: &[Mark], size: usize) -> Self {
        let mut singles = marks.to_vec();
        singles.extend(
            marks
                .iter()
                .flat_map(|mark| unlisted(if let Mark::List(list) = mark { *list } else { 0 })),
        );
        let has_digits = singles.iter().any(|mark| matches!(mark, Mark::Number(1..)));
        let has_letters =
            singles.iter().any(|mark| mark.letter().is_some() && !mark.is_blank_sign());
        let from_one = Self::in_case_of(marks, &DIGITS_THEN_LETTERS[1..], size);
        let has_top = || singles.iter().any(|&mark| from_one.value(mark, size) == Some(size as u8));
        match size {
            _ if has_letters && !has_digits => Self::in_case_of(marks, LETTERS, size),
            ..=LARGEST_DIGIT => Self::Decimal,
            _ if singles.contains(&Mark::Number(0)) && !has_top() => {
                Self::in_case_of(marks, DIGITS_THEN_LETTERS, size)
            }
            _ => from_one,
        }
    }

    /// Works out the symbols of a puzzle. `is_separated` says that its cells did not touch.
    pub(super) fn infer(marks: &[Mark], shape: Shape, is_separated: bool) -> Result<Self, Fault> {
        let size = shape.size();
        let letters = count(marks, |mark| mark.letter().is_some() && !mark.is_blank_sign());
        let numbers = count(marks, |mark| matches!(mark, Mark::Number(1..)));
        let long_numbers = count(marks, |mark| matches!(mark, Mark::Number(10..)));
        let lists = count(marks, |mark| matches!(mark, Mark::List(_)));
        let characters = |all: &str| Self::in_case_of(marks, all, size);
        // A few marks of another kind are strays, to be reported: they do not change the reading.
        if lists > 0 && lists + letters > long_numbers {
            return Ok(Self::of_pencilmarks(marks, size));
        }
        if letters > 0
            && LETTERS_PER_STRAY * numbers <= letters
            && (numbers == 0 || size <= LARGEST_DIGIT)
        {
            return Ok(characters(LETTERS));
        }
        let (from_one, from_zero) = if size <= LARGEST_DIGIT {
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
        let has_other_blank = marks.iter().any(|&mark| mark == Mark::Blank || mark.is_blank_sign());
        let cells = marks.iter().map(|&mark| u8::from(mark == Mark::Number(0))).collect();
        if !has_other_blank && zeros > size {
            Ok(from_one)
        } else if (has_other_blank || zeros == size)
            && Grid::new(shape, cells).is_ok_and(|zeros| zeros.conflicts().is_empty())
        {
            Ok(from_zero)
        } else {
            Err(Fault::AmbiguousZero { value: from_zero.name(size), blank: from_one.name(size) })
        }
    }
}
