//! Puzzles and faults that follow each other in the input, stored in a few flat buffers.

use std::{fmt, sync::Arc};

use bytes::Bytes;
use sudoku_service::grid::text::{Columns, Field, Notation, Origin};
use sudoku_service::grid::{Conflict, Grid, GridError, Shape, WrongSolution};
use sudoku_service::proto::{self, SolveBatchRequest, solve_batch_request::Task};

use crate::words;

#[derive(Default)]
pub struct Chunk {
    pub packs: Vec<Pack>,
    pub(super) runs: Vec<Run>,
    pub(super) records: Vec<Record>,
    /// The values of all the records' fields, end to end.
    pub(super) values: Vec<u8>,
    /// Where each value starts, and where the last one ends.
    pub(super) bounds: Vec<usize>,
}

/// Puzzles that go in one request: of one shape, and all with pencilmarks or all without.
#[derive(Clone)]
pub struct Pack {
    pub(super) shape: Shape,
    pub(super) cells: Bytes,
    pub(super) candidates: Arc<Vec<u32>>,
    /// Laid out as `cells`, with zeros where no solution is stated. It may end sooner.
    pub(super) stated: Bytes,
}

/// Entries of one source that were written in the same way.
pub(super) struct Run {
    pub source: Arc<Source>,
    pub columns: Option<Arc<Columns>>,
    /// The notation and the index of the pack, or why these are not puzzles.
    pub content: Result<(Notation, usize), String>,
    /// The index of the record after its last.
    pub end: usize,
}

pub(super) struct Record {
    pub line: u64,
    pub value_count: u32,
    pub stated: Option<Result<(), Box<WrongSolution>>>,
}

/// Where entries come from.
pub struct Source {
    /// As on the command line.
    pub name: String,
    /// For a message.
    pub label: String,
}

/// A puzzle of the input, or a place where one should be.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// `None` for a puzzle that was not read but made.
    pub source: Option<&'a Source>,
    /// 0 stands for the source as a whole.
    pub line: u64,
    /// Or why this is not a puzzle.
    pub puzzle: Result<Puzzle<'a>, &'a str>,
    /// Whether the solution that the record states, if it states one, is right.
    pub stated: Option<Result<(), &'a WrongSolution>>,
    pub fields: Option<OwnFields<'a>>,
}

#[derive(Clone, Copy)]
pub struct Puzzle<'a> {
    pub notation: &'a Notation,
    pub cells: &'a [u8],
    pub candidates: Option<&'a [u32]>,
    /// It may be wrong; see [`Entry::stated`].
    pub stated_solution: Option<&'a [u8]>,
}

/// The table's row or the JSON record that an entry came in.
#[derive(Clone, Copy)]
pub struct OwnFields<'a> {
    pub columns: &'a Arc<Columns>,
    values: &'a [u8],
    bounds: &'a [usize],
}

impl Chunk {
    pub fn lone_puzzle(&self) -> Option<Puzzle<'_>> {
        let is_lone = matches!(&self.packs[..], [pack] if pack.count() == 1);
        is_lone.then(|| self.entries().find_map(|(entry, _)| entry.puzzle.ok()))?
    }

    /// Each entry in order, with the index of its pack if it is a puzzle.
    pub fn entries(&self) -> impl Iterator<Item = (Entry<'_>, usize)> {
        let (mut runs, mut bounds) = (&self.runs[..], &self.bounds[..]);
        let mut taken = vec![0; self.packs.len()];
        // An entry that is returned through memory costs more than making it.
        self.records.iter().enumerate().map(
            #[inline(always)]
            move |(index, record)| {
                if runs[0].end == index {
                    runs = &runs[1..];
                }
                let Run { source, columns, content, .. } = &runs[0];
                let (puzzle, pack) = match content {
                    Ok((notation, pack)) => {
                        taken[*pack] += 1;
                        (Ok(self.packs[*pack].puzzle(notation, taken[*pack] - 1)), *pack)
                    }
                    Err(cause) => (Err(cause.as_str()), 0),
                };
                let fields = columns.as_ref().map(|columns| {
                    let own = &bounds[..=record.value_count as usize];
                    bounds = &bounds[record.value_count as usize..];
                    OwnFields { columns, values: &self.values, bounds: own }
                });
                let stated =
                    record.stated.as_ref().map(|right| right.as_ref().copied().map_err(|e| &**e));
                (Entry { source: Some(source), line: record.line, puzzle, stated, fields }, pack)
            },
        )
    }
}

impl Pack {
    pub fn count(&self) -> usize {
        self.cells.len() / self.shape.cell_count()
    }

    /// `task` for the puzzles from index `first` on.
    pub fn request(&self, first: usize, task: &SolveBatchRequest) -> SolveBatchRequest {
        let start = first * self.shape.cell_count();
        SolveBatchRequest {
            size: self.shape.size() as u32,
            box_shape: Some(self.shape.into()),
            puzzles: self.cells.slice(start..),
            candidates: self.candidates.get(start..).unwrap_or_default().to_vec(),
            stated_solutions: match task.task {
                Some(Task::Repair(_)) => self.stated.slice(start.min(self.stated.len())..),
                _ => Bytes::new(),
            },
            ..task.clone()
        }
    }

    #[inline]
    fn puzzle<'a>(&'a self, notation: &'a Notation, index: usize) -> Puzzle<'a> {
        let length = self.shape.cell_count();
        let cells = index * length..(index + 1) * length;
        Puzzle {
            notation,
            candidates: self.candidates.get(cells.clone()),
            stated_solution: self.stated.get(cells.clone()).filter(|stated| stated[0] != 0),
            cells: &self.cells[cells],
        }
    }
}

impl Source {
    pub(super) fn file(name: &str) -> Self {
        Self { name: name.into(), label: words::printable(name) }
    }

    pub(super) fn standard_input() -> Self {
        Self { name: "-".into(), label: "<stdin>".into() }
    }

    pub(super) fn argument() -> Self {
        Self::file("<argument>")
    }
}

impl<'a> Entry<'a> {
    pub fn made(puzzle: Puzzle<'a>) -> Self {
        Self { source: None, line: 0, puzzle: Ok(puzzle), stated: None, fields: None }
    }

    /// `file:line: `, to start a message.
    pub fn place(&self) -> impl fmt::Display {
        fmt::from_fn(|f| match (self.source, self.line) {
            (None, _) => Ok(()),
            (Some(source), 0) => write!(f, "{}: ", source.label),
            (Some(source), line) => write!(f, "{}:{line}: ", source.label),
        })
    }
}

impl<'a> Puzzle<'a> {
    /// Other cells in a notation, such as a puzzle that the service made.
    pub fn plain(notation: &'a Notation, cells: &'a [u8]) -> Self {
        Self { notation, cells, candidates: None, stated_solution: None }
    }

    pub fn shape(self) -> Shape {
        self.notation.shape
    }

    pub fn message(self) -> proto::Grid {
        let candidates = self.candidates.unwrap_or_default().to_vec();
        proto::Grid { candidates, ..proto::Grid::of_cells(self.shape(), self.cells) }
    }

    pub fn to_grid(self) -> Result<Grid, GridError> {
        let grid = Grid::new(self.shape(), self.cells.to_vec())?;
        match self.candidates {
            Some(masks) => grid.with_candidates(masks.to_vec()),
            None => Ok(grid),
        }
    }

    pub fn conflicts(self) -> Vec<Conflict> {
        self.to_grid().map(|grid| grid.conflicts()).unwrap_or_default()
    }

    /// Appends a solution, or other `cells`, as one line in this puzzle's symbols.
    pub fn write_cells(self, cells: &[u8], out: &mut Vec<u8>) {
        self.notation.symbols.write(self.shape().size(), cells, out);
    }

    /// Appends the puzzle as one line that the reader takes back.
    pub fn write(self, out: &mut Vec<u8>) {
        match self.candidates {
            Some(masks) => self.notation.write_pencilmarks(self.cells, masks, out),
            None => self.write_cells(self.cells, out),
        }
    }
}

impl<'a> OwnFields<'a> {
    /// A value for each column. A long row has more values than there are names.
    pub fn values(self) -> impl Iterator<Item = Field<'a>> {
        self.bounds.array_windows().map(move |&[start, end]| {
            let value = &self.values[start..end];
            match self.columns.origin {
                Origin::Json => Field::Json(str::from_utf8(value).unwrap_or("null")),
                _ => Field::Text(value),
            }
        })
    }

    /// The record's id, unless it has none or an empty one.
    pub fn id(self) -> Option<Field<'a>> {
        self.values().nth(self.columns.id?).filter(|id| !id.text().is_empty())
    }
}
