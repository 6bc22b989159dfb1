//! One cell as it was written, before the puzzle's symbols are known.

use std::fmt;

use super::{LARGEST_DIGIT, Options, Symbols, WIDEST_ROW};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// One of [`BLANKS`], `-1`, `null` or an empty field.
    Blank,
    /// One digit, or a number of several.
    Number(u32),
    /// A letter, or anything else.
    Other(char),
    /// Candidates, with a bit for each symbol's [`place`].
    List(u64),
}

pub const BLANKS: [char; 5] = ['.', '-', '_', '*', '+'];
/// Digits, then letters.
pub const PLACES: u32 = 36;

/// Where `symbol` stands among the given symbols, or else among the digits and letters.
pub fn place(symbol: char, options: &Options) -> Option<u32> {
    match &options.symbols {
        Some(symbols @ Symbols::Characters(all)) => {
            let value = symbols.value(Mark::of(symbol), all.len().min(WIDEST_ROW))?;
            u32::from(value).checked_sub(1)
        }
        _ => symbol.to_digit(PLACES),
    }
}

impl Mark {
    pub fn of(symbol: char) -> Self {
        match symbol.to_digit(10) {
            Some(digit) => Self::Number(digit),
            None if BLANKS.contains(&symbol) => Self::Blank,
            None => Self::Other(symbol),
        }
    }

    /// A stray that stands for a word which is no cell.
    pub fn unreadable(word: &str) -> Self {
        Self::Number(word.parse().unwrap_or(u32::MAX))
    }

    /// Candidates are listed in order, which tells them from a group of cells.
    pub fn list(word: &str, options: &Options) -> Option<Self> {
        let add = |all: u64, symbol| {
            place(symbol, options)
                .map(|place| 1 << place)
                .filter(|&bit| bit > all)
                .map(|bit| all | bit)
        };
        word.chars().try_fold(0, add).filter(|all| all.count_ones() > 1).map(Self::List)
    }

    /// A letter's place in the alphabet, from 1.
    pub fn letter(self) -> Option<usize> {
        let Self::Other(letter) = self else { return None };
        letter.to_digit(PLACES).and_then(|place| (place as usize).checked_sub(LARGEST_DIGIT))
    }

    /// `X` and `?`, which are blanks unless they are among the symbols.
    pub fn is_blank_sign(self) -> bool {
        matches!(self, Self::Other('x' | 'X' | '?'))
    }

    /// A blank, or one of the symbols that most often stand for one.
    pub fn may_be_blank(self) -> bool {
        matches!(self, Self::Blank | Self::Number(0)) || self.is_blank_sign()
    }

    /// Whether a grid of `size` could hold this, in the given symbols or in any usual ones.
    pub fn fits(self, size: usize, options: &Options) -> bool {
        match (self, &options.symbols) {
            (Self::List(_), _) => true,
            (_, Some(symbols @ Symbols::Characters(_))) => symbols.value(self, size).is_some(),
            (Self::Number(number), _) => number as usize <= size,
            _ => self.may_be_blank() || self.letter().is_some_and(|letter| letter <= size),
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blank => f.write_str("a blank"),
            Self::Number(u32::MAX) | Self::List(_) => f.write_str("the entry"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Other(symbol) => write!(f, "{symbol:?}"),
        }
    }
}

pub fn count(marks: &[Mark], test: impl Fn(Mark) -> bool) -> usize {
    marks.iter().filter(|&&mark| test(mark)).count()
}
