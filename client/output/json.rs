//! A row as a line of JSON. Grids are most of it, and are written without serde for speed.

use std::{borrow::Cow, io};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use sudoku_service::grid::text::{Field, Symbols};

use super::{Answer, Fields, Value, push_number, stated_word};
use crate::input::{Entry, OwnFields};

pub fn write_row<A: Answer>(entry: &Entry, word: &str, answer: Option<&A>, out: &mut Vec<u8>) {
    let puzzle = entry.puzzle.ok();
    out.push(b'{');
    if let Some(source) = entry.source {
        write_text(&source.name, key("file", out));
        push_number(entry.line, key("line", out));
    }
    let sides = puzzle.map(|puzzle| [puzzle.shape().rows() as u8, puzzle.shape().columns() as u8]);
    write_numbers_or_null(sides.as_ref().map(|sides| &sides[..]), key("box", out));
    if A::HAS_VERDICT || answer.is_none() {
        write_text(word, key("verdict", out));
    }
    write_numbers_or_null(puzzle.map(|puzzle| puzzle.cells), key("puzzle", out));
    if let Some(masks) = puzzle.and_then(|puzzle| puzzle.candidates) {
        write_value(&Value::Candidates(masks), key("pencilmarks", out));
    }
    Fields::visit(answer, |name, value| {
        if let Some(value) = value {
            write_value(&value, key(name, out));
        }
    });
    if let Some(symbols @ Symbols::Characters(_)) = puzzle.map(|puzzle| &puzzle.notation.symbols) {
        write_any(&symbols.characters(), key("symbols", out));
    }
    if let Some(word) = stated_word(entry) {
        write_text(word, key("stated", out));
    }
    if let Err(cause) = entry.puzzle {
        write_text(cause, key("error", out));
    }
    if let Some(fields) = entry.fields {
        let others = named(fields).filter(|&(column, ..)| Some(column) != fields.columns.puzzle);
        write_object(others.map(|(_, name, value)| (name, value)), key("fields", out));
    }
    out.extend_from_slice(b"}\n");
}

/// Each value with its index and name. Those beyond the header are named by their place.
pub fn named(fields: OwnFields<'_>) -> impl Iterator<Item = (usize, Cow<'_, str>, Field<'_>)> {
    fields.values().enumerate().map(move |(column, value)| {
        let name = fields.columns.names.get(column).map(Cow::from);
        (column, name.unwrap_or_else(|| format!("column{}", column + 1).into()), value)
    })
}

pub fn write_object<'a>(
    fields: impl Iterator<Item = (Cow<'a, str>, Field<'a>)>,
    out: &mut Vec<u8>,
) {
    out.push(b'{');
    for (name, value) in fields {
        separate(out);
        write_text(&name, out);
        out.push(b':');
        match value {
            Field::Text(text) => write_text(&String::from_utf8_lossy(text), out),
            Field::Json(json) => _ = Printable.write_string_fragment(out, &json.replace('\t', " ")),
        }
    }
    out.push(b'}');
}

/// Starts a member whose name needs no escapes.
#[inline]
fn key<'a>(name: &str, out: &'a mut Vec<u8>) -> &'a mut Vec<u8> {
    separate(out);
    out.push(b'"');
    out.extend_from_slice(name.as_bytes());
    out.extend_from_slice(b"\":");
    out
}

fn separate(out: &mut Vec<u8>) {
    if !matches!(out.last(), Some(b'{' | b'[')) {
        out.push(b',');
    }
}

fn write_value(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Text(text) => write_text(text, out),
        Value::Grid(cells) => write_numbers(cells, out),
        Value::Json(json) => write_any(json, out),
        Value::Candidates(masks) => {
            out.push(b'[');
            for &mask in *masks {
                separate(out);
                out.push(b'[');
                for bit in (0..mask.bit_width()).filter(|bit| mask >> bit & 1 == 1) {
                    separate(out);
                    push_number((bit + 1).into(), out);
                }
                out.push(b']');
            }
            out.push(b']');
        }
    }
}

fn write_numbers_or_null(numbers: Option<&[u8]>, out: &mut Vec<u8>) {
    match numbers {
        Some(numbers) => write_numbers(numbers, out),
        None => out.extend_from_slice(b"null"),
    }
}

/// `numbers` is not empty.
fn write_numbers(numbers: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    if numbers.iter().fold(0, |highest, &number| number.max(highest)) <= 9 {
        out.resize(start + 2 * numbers.len(), 0);
        for (pair, number) in out[start..].as_chunks_mut().0.iter_mut().zip(numbers) {
            *pair = u16::to_le_bytes(u16::from(b',') | u16::from(b'0' + number) << 8);
        }
    } else {
        for &number in numbers {
            out.push(b',');
            push_number(number.into(), out);
        }
    }
    out[start] = b'[';
    out.push(b']');
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    let is_plain = |byte| (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\');
    // A fold vectorises; a search that stops early does not.
    if !text.bytes().fold(true, |all, byte| all & is_plain(byte)) {
        return write_any(&text, out);
    }
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
}

pub fn write_any(value: &impl Serialize, out: &mut Vec<u8>) {
    let mut serializer = Serializer::with_formatter(out, Printable);
    value.serialize(&mut serializer).expect("writing to memory cannot fail");
}

/// Also escapes the control characters that JSON allows raw, which a terminal would obey.
struct Printable;

impl Formatter for Printable {
    fn write_string_fragment<W: ?Sized + io::Write>(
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
