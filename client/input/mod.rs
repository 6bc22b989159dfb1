//! Reading the files, on a thread of its own, into chunks of puzzles packed for the service.

mod chunk;
mod packer;

use std::io::{self, IsTerminal, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{cell::Cell, fs::File, path::Path, sync::Arc, thread::JoinHandle};

use sudoku_service::grid::text;
use tokio::sync::mpsc;

pub use chunk::{Chunk, Entry, OwnFields, Pack, Puzzle, Source};
pub use packer::Packing;

use crate::{exit::Interrupted, flags::InputFlags, runtime, terminal};
use packer::Packer;

/// The first read is short, so that work starts soon and the input's size can be estimated.
const FIRST_READ_BYTES: usize = 32 << 10;
/// A 4x4.
const FEWEST_CELLS: usize = 16;

pub struct Input {
    chunks: mpsc::Receiver<Chunk>,
    reader: Option<JoinHandle<()>>,
    /// 0 until there is an estimate.
    expected: Arc<AtomicU64>,
}

impl Input {
    /// Starts to read. Entries keep the fields of their row or JSON record only if `wants_fields`.
    pub fn read(flags: &InputFlags, packing: Packing, wants_fields: bool) -> Self {
        let (sender, chunks) = mpsc::channel(1);
        let options = text::Options { shape: flags.shape, symbols: flags.symbols.clone() };
        let mut input = Self { chunks, reader: None, expected: Arc::default() };
        let (files, expected) = (flags.files.clone(), input.expected.clone());
        input.reader = Some(std::thread::spawn(move || {
            let bytes_in_all = files.iter().map(|path| regular_size(path)).sum();
            let meter = Meter { bytes_in_all, expected, ..Meter::default() };
            let mut packer = Packer::new(sender, packing, wants_fields, &meter.records);
            for path in &files {
                read_one_source(path, &options, &meter, &mut packer);
            }
            meter.expected.store(meter.records.get(), Relaxed);
            packer.finish();
        }));
        input
    }

    /// Waits for the next chunk.
    pub fn next(&mut self) -> Result<Option<Chunk>, Interrupted> {
        if self.chunks.is_empty() && io::stdin().is_terminal() {
            terminal::clear();
        }
        let chunk = runtime::wait(self.receive())?;
        // A reader that has panicked must not pass for the end of the input.
        if let Some(Err(panic)) = self.reader.take_if(|_| chunk.is_none()).map(JoinHandle::join) {
            std::panic::resume_unwind(panic);
        }
        Ok(chunk)
    }

    pub async fn receive(&mut self) -> Option<Chunk> {
        self.chunks.recv().await
    }

    /// About how many entries there are in all.
    pub fn expected(&self) -> Option<u64> {
        Some(self.expected.load(Relaxed)).filter(|&count| count > 0)
    }
}

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn regular_size(path: &Path) -> Option<u64> {
    let metadata = path.metadata().ok().filter(|_| !is_standard_input(path))?;
    metadata.is_file().then_some(metadata.len())
}

fn read_one_source(path: &Path, options: &text::Options, meter: &Meter, packer: &mut Packer) {
    let name = path.to_string_lossy();
    let opened: io::Result<Box<dyn Read>> = if is_standard_input(path) {
        if io::stdin().is_terminal() {
            terminal::complain("waiting for puzzles; type or paste them, and end with Ctrl-D");
        }
        packer.start(Source::standard_input(), true);
        Ok(Box::new(io::stdin().lock()))
    } else if !path.exists() && is_a_puzzle(&name, options) {
        packer.start(Source::argument(), false);
        Ok(Box::new(name.as_bytes()))
    } else {
        packer.start(Source::file(&name), regular_size(path).is_none());
        File::open(path).map(|file| Box::new(file) as _)
    };
    if let Err(error) = opened.and_then(|input| text::read(Metered(input, meter), options, packer))
    {
        packer.unreadable(&error);
    }
}

/// Whether an argument that names no file was meant as a puzzle, be it a mistyped one.
fn is_a_puzzle(argument: &str, options: &text::Options) -> bool {
    let is_like_a_path = argument.contains(|c: char| c.is_lowercase() || c == '/' || c == '\\');
    argument.len() >= FEWEST_CELLS && !is_like_a_path || text::read_one(argument, options).is_ok()
}

/// Counts what has been read, to estimate how much is left.
#[derive(Default)]
struct Meter {
    bytes_in_all: Option<u64>,
    bytes: Cell<u64>,
    records: Cell<u64>,
    expected: Arc<AtomicU64>,
}

struct Metered<'a>(Box<dyn Read + 'a>, &'a Meter);

impl Read for Metered<'_> {
    /// The reader asks for more when it has used up what it had, so the two counts match here.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Meter { bytes_in_all, bytes, records, expected } = self.1;
        if let Some(all) = bytes_in_all {
            let per_byte = records.get() as f64 / bytes.get().max(1) as f64;
            expected.store((*all as f64 * per_byte) as u64, Relaxed);
        }
        let most = buffer.len().min(FIRST_READ_BYTES.max(bytes.get() as usize));
        let length = self.0.read(&mut buffer[..most])?;
        bytes.update(|bytes| bytes + length as u64);
        Ok(length)
    }
}
