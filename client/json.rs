//! One answer as a line of JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::answer::{Answer, Entry};

#[derive(Serialize)]
struct JsonEntry<'a> {
    file: &'a str,
    line: u64,
    r#box: Option<[usize; 2]>,
    verdict: &'a str,
    puzzle: Option<&'a [u8]>,
    solution: Option<&'a [u8]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbols: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    other_solution: Option<&'a [u8]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflicts: Vec<JsonConflict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

#[derive(Serialize)]
struct JsonConflict {
    value: u8,
    unit: &'static str,
    cells: Vec<usize>,
}

pub fn write(entry: &Entry, output: &mut Vec<u8>) -> io::Result<()> {
    let answer = entry.answer.as_ref().ok();
    let conflicts = answer.map(Answer::conflicts).unwrap_or_default().into_iter();
    let object = JsonEntry {
        file: entry.file,
        line: entry.line,
        r#box: answer.map(|answer| [answer.notation.shape.rows(), answer.notation.shape.columns()]),
        verdict: entry.verdict().word(),
        puzzle: answer.map(|answer| answer.puzzle),
        solution: answer.and_then(|answer| answer.solution),
        symbols: answer.and_then(|answer| answer.notation.symbols.characters()),
        other_solution: answer.and_then(|answer| answer.other_solution),
        conflicts: conflicts
            .map(|c| JsonConflict { value: c.value, unit: c.unit.name(), cells: c.cells })
            .collect(),
        error: entry.answer.as_ref().err().copied(),
    };
    object.serialize(&mut Serializer::with_formatter(&mut *output, Printable))?;
    output.write_all(b"\n")
}

/// Also escapes the control characters that JSON allows raw, which a terminal would obey.
struct Printable;

impl Formatter for Printable {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        to: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        for (at, control) in text.char_indices().filter(|(_, symbol)| symbol.is_control()) {
            write!(to, "{}\\u{:04x}", &text[written..at], u32::from(control))?;
            written = at + control.len_utf8();
        }
        to.write_all(&text.as_bytes()[written..])
    }
}
