//! What the reader finds: one record for each puzzle, or for each place where one should be.

use std::{borrow::Cow, ops::ControlFlow, sync::Arc};

use super::{Fault, Symbols};
use crate::grid::{Grid, Puzzles, Shape, WrongSolution};

/// Receives what [`read`](super::read) finds, in the order of the text.
pub trait Sink {
    /// The next record.
    fn record(&mut self, record: Record<'_>);

    /// Whether to fill in [`Record::fields`], which takes time. Asked once.
    fn wants_fields(&self) -> bool {
        false
    }

    /// The reader is about to wait for more input. Break to stop reading.
    fn caught_up(&mut self) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Collects each line number with its puzzle or fault.
impl Sink for Vec<(u64, Result<(Grid, Notation), Fault>)> {
    fn record(&mut self, Record { line, puzzle, .. }: Record<'_>) {
        self.push((line, puzzle.map(|puzzle| (puzzle.to_grid(), puzzle.notation.clone()))));
    }
}

/// A line, a grid, a table's row or a JSON record.
#[derive(Clone, Debug)]
pub struct Record<'a> {
    /// Where the puzzle starts, or where the fault is. Lines and a sheet's rows count from 1.
    pub line: u64,
    /// The puzzle, or why there is none.
    pub puzzle: Result<Puzzle<'a>, Fault>,
    /// The row or the JSON object, if this is one and the sink [wants](Sink::wants_fields) it.
    pub fields: Option<&'a Fields>,
}

/// How a puzzle was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notation {
    /// The boxes.
    pub shape: Shape,
    /// Neither an option nor the text gave `shape`, so it is the default for the size.
    pub shape_assumed: bool,
    /// The symbols for the values.
    pub symbols: Symbols,
    /// The puzzle was one line, not a grid of rows.
    pub is_one_line: bool,
}

/// A record's puzzle. Its values are in range, but may repeat.
#[derive(Clone, Copy, Debug)]
pub struct Puzzle<'a> {
    pub(super) notation: &'a Notation,
    pub(super) cells: &'a [u8],
    pub(super) candidates: Option<&'a [u32]>,
    pub(super) stated_solution: Option<&'a [u8]>,
}

impl<'a> Puzzle<'a> {
    /// How it was written.
    pub fn notation(self) -> &'a Notation {
        self.notation
    }

    /// The cells, row by row. A cell with a single pencilmark counts as given.
    pub fn cells(self) -> &'a [u8] {
        self.cells
    }

    /// The pencilmarks, if it has any, as in [`Grid`].
    pub fn candidates(self) -> Option<&'a [u32]> {
        self.candidates
    }

    /// This puzzle as a batch of one.
    pub fn as_puzzles(self) -> Puzzles<'a> {
        Puzzles { shape: self.notation.shape, cells: self.cells, candidates: self.candidates }
    }

    /// A copy to keep.
    pub fn to_grid(self) -> Grid {
        let candidates = self.candidates.map(<[u32]>::to_vec);
        Grid { shape: self.notation.shape, cells: self.cells.to_vec(), candidates }
    }

    /// The solution that the record states. It has no cells if it could not be read.
    pub fn stated_solution(self) -> Option<&'a [u8]> {
        self.stated_solution
    }

    /// Whether the stated solution, if there is one, solves this puzzle. Takes no search.
    pub fn verify_stated_solution(self) -> Option<Result<(), WrongSolution>> {
        let Self { notation, cells, candidates, stated_solution } = self;
        Some(crate::grid::verify::verify(notation.shape, cells, candidates, stated_solution?))
    }
}

/// What the rows of one table, or JSON records with the same keys, have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Columns {
    /// The header or the keys. A table without a header has `column1`, `column2` and so on.
    pub names: Vec<String>,
    /// Whether `names` come from the file.
    pub has_header: bool,
    /// The column that holds the puzzle. Only a JSON record with a fault can lack one.
    pub puzzle: Option<usize>,
    /// The column whose name says that it identifies the record.
    pub id: Option<usize>,
    /// The column that states a solution.
    pub solution: Option<usize>,
    /// The kind of file.
    pub origin: Origin,
}

/// The kinds of file whose records have fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Text with this delimiter. A spreadsheet would take a field such as `=1+1` for a formula.
    Delimited(u8),
    /// A workbook. Its fields are values, never formulas.
    Workbook,
    /// JSON.
    Json,
}

/// A table's row or a JSON object, whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fields {
    columns: Arc<Columns>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

/// One of some [`Fields`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field<'a> {
    /// A table's field without its quotes. It is UTF-8 if the file was UTF-8 or UTF-16.
    Text(&'a [u8]),
    /// A valid JSON value, on one line.
    Json(&'a str),
}

impl Fields {
    pub(super) fn new(columns: Columns) -> Self {
        Self { columns: Arc::new(columns), bytes: Vec::new(), ends: Vec::new() }
    }

    pub(super) fn set(&mut self, values: impl Iterator<Item = impl AsRef<[u8]>>) -> &Self {
        self.bytes.clear();
        self.ends.clear();
        for value in values {
            self.bytes.extend_from_slice(value.as_ref());
            self.ends.push(self.bytes.len());
        }
        self.ends.resize(self.ends.len().max(self.columns.names.len()), self.bytes.len());
        self
    }

    /// The names. Records that follow each other share one `Arc` while their names are the same.
    pub fn columns(&self) -> &Arc<Columns> {
        &self.columns
    }

    /// A value for each column. A short row is filled up; a long row has more values than names.
    pub fn values(&self) -> impl Iterator<Item = Field<'_>> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| match self.columns.origin {
            Origin::Json => Field::Json(str::from_utf8(&self.bytes[start..end]).unwrap_or("null")),
            _ => Field::Text(&self.bytes[start..end]),
        })
    }

    /// Each name with its value, but for the puzzle's.
    pub fn others(&self) -> impl Iterator<Item = (&str, Field<'_>)> {
        let named = self.columns.names.iter().map(String::as_str).zip(self.values());
        named.enumerate().filter(|(at, _)| Some(*at) != self.columns.puzzle).map(|(_, pair)| pair)
    }

    /// The record's id, unless it has none or an empty one.
    pub fn id(&self) -> Option<Field<'_>> {
        self.values().nth(self.columns.id?).filter(|id| !id.text().is_empty())
    }
}

impl<'a> Field<'a> {
    /// As a table would hold it: a JSON string loses its quotes, and `null` is empty.
    pub fn text(self) -> Cow<'a, [u8]> {
        match self {
            Self::Text(text) => text.into(),
            Self::Json("null") => Cow::default(),
            Self::Json(json) => serde_json::from_str(json)
                .map_or(json.as_bytes().into(), |text: String| text.into_bytes().into()),
        }
    }
}
