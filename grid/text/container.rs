//! Stage 1: what kind of file this is. That is decided once, before its first record.

use std::io::{self, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::decode::{Found, Output};
use super::gather::Gatherer;
use super::input::{Halt, Input};
use super::opening::Opening;
use super::table::Table;
use super::{Fault, GZIP_LIMIT, json};

const MAGIC_LENGTH: u64 = 4;

pub fn read_file(file: &mut dyn Read, out: &mut Output) -> io::Result<()> {
    let mut magic = Vec::new();
    file.take(MAGIC_LENGTH).read_to_end(&mut magic)?;
    // A terminal that has signalled the end once would be waited for again.
    let rest = file.take(if magic.len() as u64 == MAGIC_LENGTH { u64::MAX } else { 0 });
    let mut file = magic.as_slice().chain(rest);
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).clone();
    match &magic[..] {
        [0x1f, 0x8b, ..] => {
            read_text(&mut decoder.build(Gzip(MultiGzDecoder::new(file))), GZIP_LIMIT, out)
        }
        #[cfg(feature = "workbook")]
        b"PK\x03\x04" => finish(super::workbook::read(&mut file, out), 1, out),
        b"%PDF" => finish(Err(Halt::Refused(Fault::Binary)), 1, out),
        _ => read_text(&mut decoder.build(&mut file), u64::MAX, out),
    }
}

pub fn read_text(text: &mut dyn Read, byte_limit: u64, out: &mut Output) -> io::Result<()> {
    let mut input = Input::new(text, byte_limit);
    let result = json::read(&mut input, out).and_then(|was_json| {
        if was_json {
            return Ok(());
        }
        let mut lines = Lines::new(false);
        let result = input.for_each_line(out, |number, line, out| lines.push(number, line, out));
        if !matches!(result, Err(Halt::Stopped | Halt::Refused(Fault::Binary))) {
            lines.finish(out);
        }
        result
    });
    finish(result, input.line, out)
}

fn finish(result: Result<(), Halt>, line: u64, out: &mut Output) -> io::Result<()> {
    match result {
        Ok(()) if out.count == 0 => out.found(Found::fault(1, Fault::NoPuzzle), None),
        Ok(()) | Err(Halt::Stopped) => {}
        Err(Halt::Refused(fault)) => out.found(Found::fault(line, fault), None),
        Err(Halt::Failed(error)) => return Err(error),
    }
    Ok(())
}

/// Tells damage to the archive from a failure to read it.
struct Gzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::InvalidData | ErrorKind::UnexpectedEof => {
                io::Error::other(Fault::Archive(error.to_string()))
            }
            _ => error,
        })
    }
}

/// Sends lines to a table or to the text reader, once the first few have shown which they are for.
pub struct Lines {
    opening: Option<Opening>,
    table: Option<Table>,
    text: Gatherer,
}

impl Lines {
    pub fn new(is_workbook: bool) -> Self {
        Self { opening: Some(Opening::new(is_workbook)), table: None, text: Gatherer::default() }
    }

    /// `line` is `None` if it was too long.
    #[inline]
    pub fn push(&mut self, number: u64, line: Option<&[u8]>, out: &mut Output) {
        match (line, &mut self.opening, &mut self.table) {
            (Some(line), None, None) => self.text.read(number, line, out),
            (Some(line), None, Some(table)) => table.read(number, line, &mut self.text, out),
            (Some(line), Some(opening), _) => {
                if opening.is_settled_by(number, line, out.options) {
                    self.settle(out);
                }
            }
            (None, ..) => {
                self.finish(out);
                out.found(Found::fault(number, Fault::LongLine), None);
            }
        }
    }

    fn settle(&mut self, out: &mut Output) {
        let Some(opening) = self.opening.take() else { return };
        let (table, lines) = opening.conclude(out.options);
        self.table = table;
        lines.iter().for_each(|(number, line)| self.push(*number, Some(line), out));
    }

    /// Nothing that follows belongs with the lines so far.
    pub fn finish(&mut self, out: &mut Output) {
        self.settle(out);
        if let Some(table) = &mut self.table {
            table.close_quote(&mut self.text, out);
        }
        self.text.finish(out);
    }
}
