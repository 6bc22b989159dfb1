//! Reading puzzles in the notations that people use. `docs/formats.md` has an example of each.
//!
//! There is no parser for each format. Four stages each decide their own questions, once:
//!
//! 1. **Recognise** the container: `container`, then `workbook`, `json`, or `opening` and `table`.
//! 2. **Lex** a line into cells, and the roles that it could have: `clean`, `cut`, `field`, `line`.
//! 3. **Fit** lines to whole grids: `gather` finds the blocks, `frame` and `fit` their layout, and
//!    `block` answers those that are not whole grids.
//! 4. **Decode** the symbols and the shape: `decode`.
//!
//! `plain` is a shortcut through the stages for puzzles in digits and dots.

mod block;
mod clean;
mod container;
mod cut;
mod decode;
mod fault;
mod field;
mod fit;
mod frame;
mod gather;
mod input;
mod json;
mod json_records;
mod line;
mod mark;
mod names;
mod opening;
mod plain;
mod record;
mod symbols;
mod table;
#[cfg(feature = "workbook")]
mod workbook;
mod write;

use std::io::{self, Read};

use super::{Grid, MAX_SIZE, SIZES, Shape};
pub use fault::{Fault, Remedy};
pub use record::{Columns, Field, Fields, Notation, Origin, Puzzle, Record, Sink};
pub use symbols::{Symbols, SymbolsError};

/// The longest line, or row of a table, in bytes.
pub const LINE_LIMIT: usize = 1 << 20;
/// The most rows that grids can have with no gap between them.
pub const GAPLESS_ROW_LIMIT: usize = 100_000;
/// The largest JSON value, in bytes. A file, or a list that is the whole file, may hold any number.
pub const JSON_SIZE_LIMIT: u64 = 64 << 20;
/// The deepest nesting of JSON arrays and objects.
pub const JSON_DEPTH_LIMIT: usize = 16;
/// The most bytes that a gzip file may unpack to. They are read as a stream.
pub const GZIP_LIMIT: u64 = 4 << 30;
/// The most bytes that a workbook may have, packed or unpacked. It is read in memory.
pub const WORKBOOK_LIMIT: u64 = 256 << 20;

const NARROWEST_ROW: usize = *SIZES.start();
const WIDEST_ROW: usize = MAX_SIZE;
/// Up to this size, every value is one digit.
const LARGEST_DIGIT: usize = 9;
/// The sizes that are published, and so are expected where the text leaves a doubt.
const USUAL_SIZES: [usize; 6] = [4, 6, 9, 12, 16, 25];

/// What the user knows better than the text can show.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The boxes, and with them the size.
    pub shape: Option<Shape>,
    /// The symbols for the values.
    pub symbols: Option<Symbols>,
}

/// Reads every record in `input`, as it arrives. Gives `sink` at least one, unless it breaks off.
/// Fails only if `input` does.
pub fn read(mut input: impl Read, options: &Options, sink: &mut dyn Sink) -> io::Result<()> {
    container::read_file(&mut input, &mut decode::Output::new(options, sink))
}

/// Reads a text that must hold exactly one puzzle, or gives the line and cause of the fault.
pub fn read_one(text: &str, options: &Options) -> Result<(Grid, Notation), (u64, Fault)> {
    let mut entries = Vec::new();
    let mut text = text.strip_prefix('\u{feff}').unwrap_or(text).as_bytes();
    container::read_text(&mut text, u64::MAX, &mut decode::Output::new(options, &mut entries))
        .expect("reading from memory cannot fail");
    let mut entries = entries.into_iter().map(|(line, entry)| (line, entry.map_err(|f| (line, f))));
    let first = entries.next().map_or(Err((1, Fault::NoPuzzle)), |(_, entry)| entry)?;
    match entries.next() {
        Some((line, second)) => second.and(Err((line, Fault::SecondPuzzle))),
        None => Ok(first),
    }
}
