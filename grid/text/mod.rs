//! Reading puzzles in the notations that people use. `docs/formats.md` has an example of each.
//!
//! There is no parser for each format, only a few general rules: cut a line into cells; a field of
//! N*N cells is a puzzle; rows of N cells make a grid; the symbols decide the values.

mod assemble;
mod block;
mod cut;
mod fault;
mod frame;
mod json;
mod line;
mod mark;
mod plain;
mod record;
mod symbols;
mod write;

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Grid, Shape};
use assemble::Assembler;
pub use fault::{Fault, Remedy};
pub use record::{Columns, Field, Fields, Notation, Origin, Puzzle, Record, Sink};
pub use symbols::{Symbols, SymbolsError};

/// The longest line, in bytes.
pub const LINE_LIMIT: usize = 1 << 20;
/// The most rows that grids can have with no gap between them.
pub const GAPLESS_ROW_LIMIT: usize = 100_000;
/// The largest JSON value, in bytes. A file may hold any number of them.
pub const JSON_SIZE_LIMIT: u64 = 64 << 20;
/// The deepest nesting of JSON arrays and objects.
pub const JSON_DEPTH_LIMIT: usize = 16;

const READ_BUFFER: usize = 256 << 10;

/// What the user knows better than the text can show.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The boxes, and with them the size.
    pub shape: Option<Shape>,
    /// The symbols for the values.
    pub symbols: Option<Symbols>,
}

/// Reads every puzzle in `input`, as it arrives. Gives `sink` at least one puzzle or fault.
pub fn read(input: impl Read, options: &Options, sink: &mut dyn Sink) -> io::Result<()> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    read_utf8(BufReader::with_capacity(READ_BUFFER, text), options, sink)
}

fn read_utf8(mut input: impl BufRead, options: &Options, sink: &mut dyn Sink) -> io::Result<()> {
    let mut assembler = Assembler::new(options, sink);
    let opening = json::read_opening(&mut input)?;
    let input = opening.as_slice().chain(input);
    if json::opens_json(&opening) {
        json::read(BufReader::new(input), &mut assembler)?;
    } else {
        read_lines(input, &mut assembler)?;
    }
    assembler.finish();
    Ok(())
}

/// Reads a text that must hold exactly one puzzle, or gives the line and cause of the fault.
pub fn read_one(text: &str, options: &Options) -> Result<(Grid, Notation), (u64, Fault)> {
    let mut entries = Vec::new();
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    read_utf8(text.as_bytes(), options, &mut entries).expect("reading from memory cannot fail");
    let mut entries = entries.into_iter().map(|(line, entry)| (line, entry.map_err(|f| (line, f))));
    let first = entries.next().map_or(Err((1, Fault::NoPuzzle)), |(_, entry)| entry)?;
    match entries.next() {
        Some((line, second)) => second.and(Err((line, Fault::SecondPuzzle))),
        None => Ok(first),
    }
}

fn read_lines(mut input: impl BufRead, assembler: &mut Assembler) -> io::Result<()> {
    // The start of a line that the last read cut off, up to one byte past the limit.
    let mut carried = Vec::new();
    let (mut number, mut after_return) = (1, false);
    loop {
        let buffer = input.fill_buf()?;
        if buffer.is_empty() {
            if (1..=LINE_LIMIT).contains(&carried.len()) {
                assembler.line(number, &carried);
            }
            return Ok(());
        }
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', buffer) {
            let line = &buffer[start..end];
            let completes_crlf = after_return && line.is_empty() && buffer[end] == b'\n';
            (start, after_return) = (end + 1, buffer[end] == b'\r');
            if completes_crlf {
                continue;
            }
            if carried.is_empty() {
                assembler.line(number, line);
            } else if carry(&mut carried, line, number, assembler) {
                assembler.line(number, &carried);
            }
            carried.clear();
            number += 1;
        }
        after_return &= start == buffer.len();
        carry(&mut carried, &buffer[start..], number, assembler);
        let length = buffer.len();
        input.consume(length);
        if assembler.caught_up().is_break() {
            return Ok(());
        }
    }
}

/// Adds to an unfinished line, and says whether it is within the limit. Refuses it as it passes.
fn carry(carried: &mut Vec<u8>, more: &[u8], number: u64, assembler: &mut Assembler) -> bool {
    let room = LINE_LIMIT + 1 - carried.len();
    carried.extend_from_slice(&more[..more.len().min(room)]);
    if room > 0 && carried.len() > LINE_LIMIT {
        assembler.refuse(number, Fault::LongLine);
    }
    carried.len() <= LINE_LIMIT
}
