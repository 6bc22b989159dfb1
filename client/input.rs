//! Reading the files, on a thread of its own, into chunks of puzzles packed for the service.

use std::cell::Cell;
use std::io::{self, Read};
use std::{fs::File, ops::ControlFlow, path::Path, sync::Arc};

use bytes::Bytes;
use sudoku_service::grid::Shape;
use sudoku_service::grid::text::{self, Fault, Notation, Record, Sink};
use tokio::sync::mpsc;

use crate::flags::Flags;

/// A chunk is full at this many small puzzles. Larger ones count for more, so that a chunk takes
/// about as long, and its answers are not held back.
const CHUNK_WEIGHT: usize = 4096;

/// Puzzles and faults that follow each other in the input.
#[derive(Default)]
pub struct Chunk {
    pub runs: Vec<Run>,
    /// One for each shape in the chunk.
    pub packs: Vec<(Shape, Bytes)>,
    /// Lines in all the input before this chunk, and in all the input, if that can be estimated.
    pub lines_before: u64,
    pub lines_in_all: Option<u64>,
}

/// Entries of one file that were written in the same way.
pub struct Run {
    pub file: Arc<str>,
    /// Where each entry starts. 0 stands for the file as a whole.
    pub lines: Vec<u64>,
    /// The notation and the index of the pack, or why these are not puzzles.
    pub content: Result<(Notation, usize), String>,
}

#[derive(Clone, Copy)]
pub struct Lone<'a> {
    pub notation: &'a Notation,
    pub cells: &'a [u8],
}

impl Chunk {
    pub fn lone_puzzle(&self) -> Option<Lone<'_>> {
        let [(shape, cells)] = self.packs.as_slice() else { return None };
        let (notation, _) = self.runs.iter().find_map(|run| run.content.as_ref().ok())?;
        (cells.len() == shape.cell_count()).then_some(Lone { notation, cells })
    }
}

pub fn read_in_background(flags: &Flags) -> mpsc::Receiver<Chunk> {
    let (sender, chunks) = mpsc::channel(1);
    let options = text::Options { shape: flags.shape, symbols: flags.symbols.clone() };
    let (files, full_weight) = (flags.files.clone(), if flags.watch { 1 } else { CHUNK_WEIGHT });
    std::thread::spawn(move || {
        let sizes = files.iter().map(|path| regular_size(path));
        let meter = Meter { bytes_in_all: sizes.sum(), ..Meter::default() };
        let mut packer = Packer::new(sender, &meter, full_weight);
        for path in &files {
            packer.read(path, &options);
        }
        packer.send();
    });
    chunks
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn regular_size(path: &Path) -> Option<u64> {
    let metadata = path.metadata().ok().filter(|_| !is_standard_input(path))?;
    metadata.is_file().then_some(metadata.len())
}

/// Counts what has been read, to estimate how many lines are left.
#[derive(Default)]
struct Meter {
    bytes_in_all: Option<u64>,
    bytes: Cell<u64>,
    lines: Cell<u64>,
}

struct Metered<'a>(Box<dyn Read>, &'a Meter);

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let lines = memchr::memchr_iter(b'\n', &buffer[..length]).count();
        self.1.bytes.update(|bytes| bytes + length as u64);
        self.1.lines.update(|so_far| so_far + lines as u64);
        Ok(length)
    }
}

struct Packer<'a> {
    sender: mpsc::Sender<Chunk>,
    meter: &'a Meter,
    file: Arc<str>,
    lines_before_file: u64,
    /// The next read may wait for a person or a slow program.
    may_block: bool,
    runs: Vec<Run>,
    packs: Vec<(Shape, Vec<u8>)>,
    lines_before: u64,
    weight: usize,
    full_weight: usize,
}

impl<'a> Packer<'a> {
    fn new(sender: mpsc::Sender<Chunk>, meter: &'a Meter, full_weight: usize) -> Self {
        let (file, runs, packs) = (Arc::from(""), Vec::new(), Vec::new());
        let (lines_before_file, may_block, lines_before, weight) = (0, false, 0, 0);
        Self {
            sender,
            meter,
            file,
            lines_before_file,
            may_block,
            runs,
            packs,
            lines_before,
            weight,
            full_weight,
        }
    }

    fn read(&mut self, path: &Path, options: &text::Options) {
        self.file = path.to_string_lossy().into();
        (self.lines_before_file, self.may_block) =
            (self.meter.lines.get(), regular_size(path).is_none());
        _ = self.caught_up();
        let opened: io::Result<Box<dyn Read>> = match is_standard_input(path) {
            true => Ok(Box::new(io::stdin().lock())),
            false => File::open(path).map(|file| Box::new(file) as _),
        };
        if let Err(error) =
            opened.and_then(|input| text::read(Metered(input, self.meter), options, self))
        {
            self.start_run(0, Err(format!("cannot read: {error}")));
        }
    }

    fn start_run(&mut self, line: u64, content: Result<(Notation, usize), String>) {
        if self.runs.is_empty() {
            self.lines_before = self.lines_before_file + line.saturating_sub(1);
        }
        self.runs.push(Run { file: self.file.clone(), lines: vec![line], content });
    }

    fn add_weight(&mut self, weight: usize) {
        self.weight += weight;
        if self.weight >= self.full_weight {
            self.send();
        }
    }

    fn send(&mut self) {
        if self.runs.is_empty() {
            return;
        }
        let Meter { bytes_in_all, bytes, lines } = self.meter;
        let lines_per_byte = lines.get() as f64 / bytes.get().max(1) as f64;
        self.weight = 0;
        _ = self.sender.blocking_send(Chunk {
            runs: std::mem::take(&mut self.runs),
            packs: self.packs.drain(..).map(|(shape, cells)| (shape, cells.into())).collect(),
            lines_before: self.lines_before,
            lines_in_all: bytes_in_all.map(|all| (all as f64 * lines_per_byte) as u64),
        });
    }
}

impl Packer<'_> {
    fn puzzle(&mut self, line: u64, notation: &Notation, cells: &[u8]) {
        let pack = self.packs.iter().position(|(shape, _)| *shape == notation.shape);
        let pack = pack.unwrap_or_else(|| {
            self.packs.push((notation.shape, Vec::new()));
            self.packs.len() - 1
        });
        self.packs[pack].1.extend_from_slice(cells);
        match self.runs.last_mut() {
            Some(Run { file, lines, content: Ok((same, _)) })
                if same == notation && Arc::ptr_eq(file, &self.file) =>
            {
                lines.push(line);
            }
            _ => self.start_run(line, Ok((notation.clone(), pack))),
        }
        self.add_weight(match notation.shape.size() {
            ..=9 => 1,
            10..=16 => 64,
            _ => 512,
        });
    }

    fn fault(&mut self, line: u64, fault: Fault) {
        let remedy = fault.remedy().map(|remedy| remedy.phrase("; pass", "--box", "--symbols"));
        self.start_run(line, Err(format!("{fault}{}", remedy.unwrap_or_default())));
        self.add_weight(1);
    }
}

impl Sink for Packer<'_> {
    fn record(&mut self, Record { line, puzzle, .. }: Record<'_>) {
        match puzzle {
            Ok(puzzle) => self.puzzle(line, puzzle.notation(), puzzle.cells()),
            Err(fault) => self.fault(line, fault),
        }
    }

    fn caught_up(&mut self) -> ControlFlow<()> {
        if self.may_block {
            self.send();
        }
        if self.sender.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
