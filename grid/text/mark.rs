//! One cell as it was written, before the puzzle's symbols are known.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// One of [`BLANKS`], `-1`, `null` or an empty field.
    Blank,
    /// One digit, or a number of several.
    Number(u32),
    /// A letter, or anything else.
    Other(char),
    /// A list of candidates.
    Pencilmarks,
}

pub const BLANKS: [char; 5] = ['.', '-', '_', '*', '+'];

impl Mark {
    pub fn of(symbol: char) -> Self {
        match symbol.to_digit(10) {
            Some(digit) => Self::Number(digit),
            None if BLANKS.contains(&symbol) => Self::Blank,
            None => Self::Other(symbol),
        }
    }

    /// `digits` holds ASCII digits only.
    pub fn of_number(digits: &str) -> Self {
        let number = digits.parse().unwrap_or(u32::MAX);
        let is_list = number > 36 && digits.as_bytes().is_sorted_by(|a, b| a < b);
        if is_list { Self::Pencilmarks } else { Self::Number(number) }
    }

    /// A letter's place in the alphabet, from 1.
    pub fn letter(self) -> Option<usize> {
        match self {
            Self::Other(letter) if letter.is_ascii_alphabetic() => Some(letter as usize % 32),
            _ => None,
        }
    }

    pub fn is_x(self) -> bool {
        matches!(self, Self::Other('x' | 'X'))
    }

    /// A blank, or one of the symbols that most often stand for one.
    pub fn may_be_blank(self) -> bool {
        matches!(self, Self::Blank | Self::Number(0)) || self.is_x()
    }

    /// Whether this is a blank or a number that a grid of `size` can hold.
    pub fn is_within(self, size: usize) -> bool {
        self.may_be_blank() || matches!(self, Self::Number(number) if number as usize <= size)
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blank => f.write_str("a blank"),
            Self::Number(u32::MAX) | Self::Pencilmarks => f.write_str("the long number"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Other(symbol) => write!(f, "{symbol:?}"),
        }
    }
}

pub fn count(marks: &[Mark], test: impl Fn(Mark) -> bool) -> usize {
    marks.iter().filter(|&&mark| test(mark)).count()
}
