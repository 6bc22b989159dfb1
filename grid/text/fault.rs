//! Why some text is not a puzzle.

use super::{GAPLESS_ROW_LIMIT, JSON_DEPTH_LIMIT, JSON_SIZE_LIMIT, LINE_LIMIT};
use super::{GZIP_LIMIT, WORKBOOK_LIMIT};
use crate::grid::{Shape, ShapeError};

/// The most characters of a field that a message quotes.
const LONGEST_QUOTE: usize = 24;

/// Why some text is not a puzzle. The messages never hold a control character from the text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum Fault {
    #[error("found no puzzle: expected N rows of N cells, or a line of N*N cells")]
    NoPuzzle,
    #[error("found a second puzzle, but only one is allowed here")]
    SecondPuzzle,
    #[error("line has {found} cells, but a {size}x{size} puzzle has {}", size * size)]
    LineLength { found: usize, size: usize },
    #[error("line has {found} characters, but the pencilmarks of a {size}x{size} puzzle have {}", size.pow(3))]
    PencilmarkLength { found: usize, size: usize },
    #[error("this record has no puzzle{}{}", if .0.is_empty() { "" } else { ": found " }, .0)]
    MissingPuzzle(String),
    #[error("the puzzle on this line is missing or damaged; a full grid beside it is not read")]
    OnlySolution,
    #[error("a spreadsheet has rounded this puzzle like a number; format its column as text")]
    Rounded,
    #[error("these lines have too few cells to be rows; write blanks as . or 0, not as spaces")]
    SparseRows,
    #[error("row has {found} cell{}, the other rows have {expected}", if *found == 1 { "" } else { "s" })]
    RowLength { found: usize, expected: usize },
    #[error("this line stands among a grid's rows, but is neither a row nor a border")]
    NotARow,
    #[error("grid has {rows} of the {size} rows that rows of {size} cells call for")]
    MissingRows { rows: usize, size: usize },
    #[error(
        "{rows} rows of {size} cells with no gap do not make whole grids; a row is missing or extra"
    )]
    Indivisible { rows: usize, size: usize },
    #[error(
        "borders or blank lines cut these rows of {0} cells into unequal bands; a row is missing or extra"
    )]
    UnequalBands(usize),
    #[error(
        "{symbol} in row {row}, column {column} is not one of {allowed}, or a blank (. 0 - _ * + ? X)"
    )]
    Stray { symbol: String, row: usize, column: usize, allowed: String },
    #[error("0 could be a value or a blank here")]
    AmbiguousZero { value: String, blank: String },
    #[error("these could be sixteen 4x4 puzzles or one 16x16")]
    AmbiguousSize,
    #[error("the borders draw {0}x{1} boxes, which do not fit a {2}x{2} grid")]
    Borders(usize, usize, usize),
    #[error("a {0}x{0} grid cannot be cut into boxes, and can only be a Latin square")]
    PrimeSize(usize),
    #[error("{0} symbols were given, but this is a {1}x{1} grid")]
    SymbolCount(usize, usize),
    #[error("the candidates must be one list of the puzzle's values for each cell")]
    Candidates,
    #[error(
        "after the puzzle, expected candidates to rule out, such as 612 for 6 in row 1, column 2"
    )]
    Elimination,
    #[error("diagonal, jigsaw and killer puzzles are not supported")]
    Variant,
    #[error("this link does not spell out its puzzle; open it, and copy the cells")]
    Link,
    #[error(
        "this is a binary file; only text (UTF-8, or UTF-16 with its mark), gzip and xlsx are read"
    )]
    Binary,
    #[error("the file is damaged and cannot be unpacked: {0}")]
    Archive(String),
    #[error("the file unpacks to more than {} GiB; unpack it first", GZIP_LIMIT >> 30)]
    LargeGzip,
    #[error("the workbook unpacks to more than {} MiB; export it as CSV", WORKBOOK_LIMIT >> 20)]
    LargeWorkbook,
    #[error(transparent)]
    Shape(#[from] ShapeError),
    #[error("line is longer than {} MiB", LINE_LIMIT >> 20)]
    LongLine,
    #[error("more than {GAPLESS_ROW_LIMIT} rows with no gap; put blank lines between the grids")]
    LongBlock,
    #[error("invalid JSON: {0}")]
    Json(String),
    #[error("JSON value is larger than {} MiB; put one puzzle on each line", JSON_SIZE_LIMIT >> 20)]
    LargeJson,
    #[error("JSON is nested more than {JSON_DEPTH_LIMIT} deep")]
    DeepJson,
}

/// An option that would settle a [`Fault`], for each front end to word in its own terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Set [`Options::shape`](super::Options::shape): to one of these, if any are listed.
    GiveBoxShape(Vec<Shape>),
    /// Set [`Options::symbols`](super::Options::symbols): to one of these, if any are listed.
    GiveSymbols(Vec<String>),
}

impl Remedy {
    /// The values to choose from, as an option takes them.
    pub fn choices(&self) -> Vec<String> {
        match self {
            Self::GiveBoxShape(shapes) => shapes.iter().map(Shape::to_string).collect(),
            Self::GiveSymbols(symbols) => symbols.clone(),
        }
    }

    /// A phrase such as `pass --box 2x2 or --box 4x4`, from a verb and the names of the options.
    pub fn phrase(&self, verb: &str, box_shape: &str, symbols: &str) -> String {
        let option = if matches!(self, Self::GiveBoxShape(_)) { box_shape } else { symbols };
        let choices: Vec<_> = self.choices().iter().map(|choice| format!(" {choice}")).collect();
        format!("{verb} {option}{}", choices.join(&format!(" or {option}")))
    }
}

impl Fault {
    /// The option that would settle this fault. The message itself names no option.
    pub fn remedy(&self) -> Option<Remedy> {
        let boxes = |sides: &[(usize, usize)]| {
            let shapes = sides.iter().flat_map(|&(rows, columns)| Shape::new(rows, columns));
            Some(Remedy::GiveBoxShape(shapes.collect()))
        };
        match self {
            Self::AmbiguousSize => boxes(&[(2, 2), (4, 4)]),
            Self::Borders(..) => boxes(&[]),
            Self::PrimeSize(size) => boxes(&[(1, *size)]),
            Self::AmbiguousZero { value, blank } => {
                Some(Remedy::GiveSymbols(vec![value.clone(), blank.clone()]))
            }
            _ => None,
        }
    }

    /// The variant's name for programs, such as `ROW_LENGTH`.
    pub fn reason(&self) -> String {
        let mut reason = String::new();
        for letter in format!("{self:?}").chars().take_while(char::is_ascii_alphabetic) {
            if letter.is_ascii_uppercase() && !reason.is_empty() {
                reason.push('_');
            }
            reason.push(letter.to_ascii_uppercase());
        }
        reason
    }

    /// For a record that has `text` where its puzzle should be.
    pub(super) fn missing(text: &str) -> Self {
        let start: String = text.trim().chars().take(LONGEST_QUOTE).collect();
        Self::MissingPuzzle(if start.is_empty() { start } else { format!("{start:?}") })
    }
}
