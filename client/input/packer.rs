//! Gathering the reader's records into chunks.

use std::{cell::Cell, io, mem, ops::ControlFlow, sync::Arc};

use sudoku_service::grid::Shape;
use sudoku_service::grid::text::{self, Columns, Field, Notation, Sink};
use tokio::sync::mpsc;

use super::chunk::{Chunk, Pack, Record, Run, Source};

/// A chunk is full at this many small puzzles. Larger ones count for more, so that a chunk takes
/// about as long, and a collection spreads over the streams.
const CHUNK_WEIGHT: usize = 2048;
/// A mask takes four bytes.
const PENCILMARK_WEIGHT: usize = 4;
/// Bounds a chunk's memory however wide the table is.
const FIELD_BYTES_PER_WEIGHT: usize = 256;
/// The largest size that is always solved in a moment.
const LARGEST_SMALL: usize = 9;

/// How puzzles are put into requests, which are answered in turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    /// No puzzle gets ahead of an earlier one, whose answer would then have to wait for it.
    InOrder,
    /// Small puzzles take no time, so those of one shape share a request even in a mixed file.
    SmallOnesTogether,
    /// Each puzzle comes alone.
    OneByOne,
}

pub struct Packer<'a> {
    sender: mpsc::Sender<Chunk>,
    packing: Packing,
    wants_fields: bool,
    records_in_all: &'a Cell<u64>,
    source: Arc<Source>,
    /// The next read may wait for a person or a slow program.
    may_block: bool,
    chunk: Chunk,
    packs: Vec<OpenPack>,
    weight: usize,
    /// The records in the chunk before.
    last_count: usize,
}

struct OpenPack {
    shape: Shape,
    has_candidates: bool,
    cells: Vec<u8>,
    candidates: Vec<u32>,
    stated: Vec<u8>,
}

impl<'a> Packer<'a> {
    pub fn new(
        sender: mpsc::Sender<Chunk>,
        packing: Packing,
        wants_fields: bool,
        records_in_all: &'a Cell<u64>,
    ) -> Self {
        Self {
            sender,
            packing,
            wants_fields,
            records_in_all,
            source: Source::standard_input().into(),
            may_block: false,
            chunk: Chunk::default(),
            packs: Vec::new(),
            weight: 0,
            last_count: 0,
        }
    }

    pub fn start(&mut self, source: Source, may_block: bool) {
        (self.source, self.may_block) = (source.into(), may_block);
        _ = self.caught_up();
    }

    pub fn unreadable(&mut self, error: &io::Error) {
        self.start_run(None, Err(format!("cannot read: {error}")));
        self.push(Record { line: 0, value_count: 0, stated: None }, 1);
    }

    pub fn finish(mut self) {
        self.send();
    }

    /// Adds `puzzle` to a pack, and gives the pack's index.
    fn pack(&mut self, puzzle: text::Puzzle) -> usize {
        let (shape, has_candidates) = (puzzle.notation().shape, puzzle.candidates().is_some());
        let may_get_ahead = self.packing == Packing::SmallOnesTogether
            && shape.size() <= LARGEST_SMALL
            && !has_candidates;
        let last_like_it = (self.packs.iter())
            .rposition(|pack| (pack.shape, pack.has_candidates) == (shape, has_candidates))
            .filter(|&index| may_get_ahead || index + 1 == self.packs.len());
        let index = last_like_it.unwrap_or_else(|| {
            // Most chunks have one pack, which then never has to grow.
            let count = if self.packs.is_empty() { self.last_count } else { 1 };
            let cells =
                Vec::with_capacity(count.min(CHUNK_WEIGHT / weight(puzzle)) * shape.cell_count());
            let (candidates, stated) = Default::default();
            self.packs.push(OpenPack { shape, has_candidates, cells, candidates, stated });
            self.packs.len() - 1
        });
        let pack = &mut self.packs[index];
        if let Some(solution) =
            puzzle.stated_solution().filter(|cells| cells.len() == shape.cell_count())
        {
            pack.stated.resize(pack.cells.len(), 0);
            pack.stated.extend_from_slice(solution);
        }
        pack.cells.extend_from_slice(puzzle.cells());
        pack.candidates.extend_from_slice(puzzle.candidates().unwrap_or_default());
        index
    }

    fn continues_run(
        &self,
        columns: Option<&Arc<Columns>>,
        notation: &Notation,
        pack: usize,
    ) -> bool {
        self.chunk.runs.last().is_some_and(|run| {
            run.content.as_ref().is_ok_and(|last| (&last.0, last.1) == (notation, pack))
                && Arc::ptr_eq(&run.source, &self.source)
                && run.columns.as_ref().map(Arc::as_ptr) == columns.map(Arc::as_ptr)
        })
    }

    fn start_run(
        &mut self,
        columns: Option<&Arc<Columns>>,
        content: Result<(Notation, usize), String>,
    ) {
        let (source, columns) = (self.source.clone(), columns.cloned());
        self.chunk.runs.push(Run { source, columns, content, end: 0 });
    }

    /// Gives the number of values.
    fn keep_fields(&mut self, fields: &text::Fields) -> u32 {
        let Chunk { values, bounds, .. } = &mut self.chunk;
        if bounds.is_empty() {
            bounds.push(0);
        }
        let (bytes_before, count_before) = (values.len(), bounds.len());
        for value in fields.values() {
            values.extend_from_slice(match value {
                Field::Text(text) => text,
                Field::Json(json) => json.as_bytes(),
            });
            bounds.push(values.len());
        }
        let count = bounds.len() - count_before;
        let bytes = values.len() - bytes_before + count * size_of::<usize>();
        self.weight += bytes / FIELD_BYTES_PER_WEIGHT;
        count as u32
    }

    /// Adds `record` to the last run.
    fn push(&mut self, record: Record, weight: usize) {
        let Chunk { records, runs, .. } = &mut self.chunk;
        records.push(record);
        runs.last_mut().expect("a run is started first").end = records.len();
        self.records_in_all.update(|count| count + 1);
        self.weight += weight;
        if self.weight >= CHUNK_WEIGHT || self.packing == Packing::OneByOne {
            self.send();
        }
    }

    fn send(&mut self) {
        if self.chunk.records.is_empty() {
            return;
        }
        let close = |OpenPack { shape, cells, candidates, stated, .. }| Pack {
            shape,
            cells: cells.into(),
            candidates: candidates.into(),
            stated: stated.into(),
        };
        self.chunk.packs = self.packs.drain(..).map(close).collect();
        (self.weight, self.last_count) = (0, self.chunk.records.len());
        let next = Chunk { records: Vec::with_capacity(self.last_count), ..Chunk::default() };
        _ = self.sender.blocking_send(mem::replace(&mut self.chunk, next));
    }
}

fn weight(puzzle: text::Puzzle) -> usize {
    let by_size = match puzzle.notation().shape.size() {
        ..=LARGEST_SMALL => 1,
        10..=16 => 8,
        _ => 128,
    };
    by_size * if puzzle.candidates().is_some() { PENCILMARK_WEIGHT } else { 1 }
}

impl Sink for Packer<'_> {
    fn record(&mut self, text::Record { line, puzzle, fields }: text::Record) {
        let columns = fields.map(text::Fields::columns);
        let value_count = fields.map_or(0, |fields| self.keep_fields(fields));
        match puzzle {
            Ok(puzzle) => {
                let stated = puzzle.verify_stated_solution().map(|right| right.map_err(Box::new));
                let pack = self.pack(puzzle);
                if !self.continues_run(columns, puzzle.notation(), pack) {
                    self.start_run(columns, Ok((puzzle.notation().clone(), pack)));
                }
                self.push(Record { line, value_count, stated }, weight(puzzle));
            }
            Err(fault) => {
                let remedy = fault.remedy().map(|r| r.phrase("; pass", "--box", "--symbols"));
                self.start_run(columns, Err(format!("{fault}{}", remedy.unwrap_or_default())));
                self.push(Record { line, value_count, stated: None }, 1);
            }
        }
    }

    fn wants_fields(&self) -> bool {
        self.wants_fields
    }

    fn caught_up(&mut self) -> ControlFlow<()> {
        if self.may_block {
            self.send();
        }
        if self.sender.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
