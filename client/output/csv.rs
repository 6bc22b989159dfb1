//! Rows as one table: the input's own columns, and ours after them.

use std::sync::Arc;

use sudoku_service::grid::text::{Columns, Field, Origin};

use super::{Answer, Fields, Value, json, push_number, stated_word};
use crate::input::{Entry, OwnFields, Puzzle};
use crate::words;

/// Goes before the name of one of our columns if the input has a column of that name.
const OUR_PREFIX: &str = "sudoku_";

pub struct Table {
    has_several_sources: bool,
    is_on_terminal: bool,
    /// Set by the first row.
    layout: Option<Layout>,
}

struct Layout {
    /// The input's own columns, as the first row has them, and the names of those that are kept.
    columns: Option<Arc<Columns>>,
    names: Vec<String>,
    has_place: bool,
    has_puzzle: bool,
    /// Whether later rows may have fields that the first lacks. They go in `other_fields`.
    has_leftovers: bool,
}

/// A row being written. Each cell is followed by a comma, and the last of those becomes a newline.
struct Row<'a> {
    out: &'a mut Vec<u8>,
    is_on_terminal: bool,
}

impl Table {
    pub fn new(has_several_sources: bool, is_on_terminal: bool) -> Self {
        Self { has_several_sources, is_on_terminal, layout: None }
    }

    pub fn write_row<A: Answer>(
        &mut self,
        entry: &Entry,
        word: &'static str,
        answer: Option<&A>,
        out: &mut Vec<u8>,
    ) {
        let mut row = Row { out, is_on_terminal: self.is_on_terminal };
        let layout = self.layout.get_or_insert_with(|| {
            let layout = Layout::new(entry, self.has_several_sources);
            layout.write_header::<A>(entry, &mut row);
            layout
        });
        let leftovers = layout.write_own(entry.fields, &mut row);
        layout.visit_ours(entry, word, answer, |_, cell| row.ours(cell, entry.puzzle.ok()));
        if layout.has_leftovers || !leftovers.is_empty() {
            row.cell(false, |out| out.extend(leftovers));
        }
        row.end();
    }
}

/// One of our cells.
enum Cell<'a> {
    Empty,
    Line(u64),
    Box,
    Puzzle,
    Value(Value<'a>),
}

impl Layout {
    fn new(first: &Entry, has_several_sources: bool) -> Self {
        let columns = first.fields.map(|fields| fields.columns.clone());
        let is_table = columns.as_ref().is_some_and(|columns| columns.origin != Origin::Json);
        let is_one_table = is_table && !has_several_sources;
        let names = columns.iter().flat_map(|columns| {
            let all = columns.names.iter().enumerate();
            all.filter(|&(index, _)| is_kept(columns, index)).map(|(_, name)| name.clone())
        });
        Self {
            names: names.collect(),
            has_place: first.source.is_some() && !is_one_table,
            has_puzzle: !is_one_table,
            has_leftovers: has_several_sources || columns.is_some() && !is_table,
            columns,
        }
    }

    fn write_header<A: Answer>(&self, first: &Entry, row: &mut Row) {
        let origin = self.columns.as_ref().map_or(Origin::Json, |columns| columns.origin);
        self.names.iter().for_each(|name| row.own(Field::Text(name.as_bytes()), origin));
        let mut write_ours = |name: &str| {
            let mut name = name.to_owned();
            while self.names.iter().any(|own| own.trim().eq_ignore_ascii_case(&name)) {
                name.insert_str(0, OUR_PREFIX);
            }
            row.cell(false, |out| out.extend(name.bytes()));
        };
        self.visit_ours::<A>(first, "", None, |name, _| write_ours(name));
        if self.has_leftovers {
            write_ours("other_fields");
        }
        row.end();
    }

    /// Gives the fields that have no column, as a JSON object, or nothing.
    fn write_own(&self, fields: Option<OwnFields>, row: &mut Row) -> Vec<u8> {
        let Some(fields) = fields else {
            self.names.iter().for_each(|_| row.cell(false, |_| ()));
            return Vec::new();
        };
        let origin = fields.columns.origin;
        let mut kept = json::named(fields).filter(|&(index, ..)| is_kept(fields.columns, index));
        let mut rest: Vec<_>;
        if self.columns.as_ref() == Some(fields.columns) {
            kept.by_ref().take(self.names.len()).for_each(|(.., value)| row.own(value, origin));
            rest = kept.collect();
        } else {
            rest = kept.collect();
            for wanted in &self.names {
                let found = rest.iter().position(|(_, name, _)| name == wanted);
                row.own(found.map_or(Field::Text(&[]), |index| rest.remove(index).2), origin);
            }
        }
        rest.retain(|(.., value)| !value.text().is_empty());
        let mut leftovers = Vec::new();
        if !rest.is_empty() {
            json::write_object(
                rest.into_iter().map(|(_, name, value)| (name, value)),
                &mut leftovers,
            );
        }
        leftovers
    }

    fn visit_ours<A: Answer>(
        &self,
        entry: &Entry,
        word: &str,
        answer: Option<&A>,
        mut visit: impl FnMut(&str, Cell),
    ) {
        fn text(text: Option<&str>) -> Cell<'_> {
            text.map_or(Cell::Empty, |text| Cell::Value(Value::Text(text.into())))
        }
        if self.has_place {
            visit("file", text(entry.source.map(|source| source.label.as_str())));
            visit("line", Cell::Line(entry.line));
        }
        if self.has_puzzle {
            visit("box", Cell::Box);
            visit("puzzle", Cell::Puzzle);
        }
        if A::HAS_VERDICT {
            visit("verdict", text(Some(word)));
        }
        Fields::visit(answer, |name, value| visit(name, value.map_or(Cell::Empty, Cell::Value)));
        if entry.source.is_some() {
            visit("stated", text(stated_word(entry)));
            visit("error", text(entry.puzzle.err()));
        }
    }
}

/// A JSON record's puzzle may be a matrix, so our own column stands for it.
fn is_kept(columns: &Columns, index: usize) -> bool {
    columns.origin != Origin::Json || Some(index) != columns.puzzle
}

impl Row<'_> {
    /// What was a formula in a delimited file stays one.
    fn own(&mut self, field: Field, origin: Origin) {
        let (text, is_on_terminal) = (field.text(), self.is_on_terminal);
        self.cell(!matches!(origin, Origin::Delimited(_)), |out| match is_on_terminal {
            true => out.extend(words::printable(&String::from_utf8_lossy(&text)).bytes()),
            false => out.extend_from_slice(&text),
        });
    }

    fn ours(&mut self, cell: Cell, puzzle: Option<Puzzle>) {
        match (cell, puzzle) {
            (Cell::Line(line), _) => self.cell(false, |out| push_number(line, out)),
            (Cell::Box, Some(puzzle)) => self.cell(false, |out| {
                push_number(puzzle.shape().rows() as u64, out);
                out.push(b'x');
                push_number(puzzle.shape().columns() as u64, out);
            }),
            (Cell::Puzzle, Some(puzzle)) => self.cell(true, |out| puzzle.write(out)),
            (Cell::Value(Value::Grid(cells)), Some(puzzle)) => {
                self.cell(true, |out| puzzle.write_cells(cells, out));
            }
            (Cell::Value(Value::Candidates(masks)), Some(puzzle)) => {
                self.cell(true, |out| puzzle.notation.write_pencilmarks(&[], masks, out));
            }
            (Cell::Value(Value::Text(text)), _) => {
                self.cell(true, |out| out.extend_from_slice(text.as_bytes()));
            }
            (Cell::Value(Value::Json(value)), _) if !value.is_null() => match value.as_str() {
                Some(text) => self.cell(true, |out| out.extend_from_slice(text.as_bytes())),
                None => self.cell(false, |out| json::write_any(&value, out)),
            },
            _ => self.out.push(b','),
        }
    }

    /// Writes the text in place, and goes back to it only if it needs quotes or a guard.
    fn cell(&mut self, must_stay_text: bool, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.out.len();
        write(self.out);
        if must_stay_text && is_like_a_formula(&self.out[start..]) {
            self.out.insert(start, b'\'');
        }
        // A fold vectorises; a search that stops early does not.
        let is_special = |&byte: &u8| matches!(byte, b',' | b'"' | b'\n' | b'\r');
        if self.out[start..].iter().fold(false, |any, byte| any | is_special(byte)) {
            let text = self.out.split_off(start);
            self.out.resize(start + 1 + 2 * text.len(), b'"');
            let (.., length) = csv_core::quote(&text, &mut self.out[start + 1..], b'"', b'"', true);
            self.out.truncate(start + 1 + length);
            self.out.push(b'"');
        }
        self.out.push(b',');
    }

    fn end(&mut self) {
        self.out.pop();
        self.out.push(b'\n');
    }
}

/// Whether a spreadsheet would compute `text`. An apostrophe before it prevents that.
fn is_like_a_formula(text: &[u8]) -> bool {
    let is_number =
        || str::from_utf8(text).is_ok_and(|text| text.parse().is_ok_and(f64::is_finite));
    matches!(text.trim_ascii_start().first(), Some(b'=' | b'+' | b'-' | b'@')) && !is_number()
}
