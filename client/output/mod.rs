//! Printing. A command says how its [`Answer`] looks, and a [`Report`] does the rest.

pub mod book;
mod csv;
mod destination;
mod draw;
mod json;
mod report;
mod tally;

use core::fmt::NumBuffer;
use std::borrow::Cow;

use sudoku_service::proto::Verdict;

pub use draw::{Canvas, Mark, Painter};
pub use report::Report;

use crate::exit::Exit;

/// What a command has to say about one puzzle.
pub trait Answer: Sized {
    /// The line for an entry that is not a puzzle, with as many columns as any other.
    const INVALID_LINE: &str = "-\tinvalid";
    /// Whether JSON and CSV give the outcome's word, as `verdict`.
    const HAS_VERDICT: bool = true;

    fn outcome(&self) -> Outcome;

    /// `--format line`, without the last newline. Writing nothing leaves the line out.
    fn line(&self, out: &mut Vec<u8>);

    /// `--format grid`. Drawing nothing leaves the entry out.
    fn grid(&self, canvas: &mut Canvas);

    /// What JSON and CSV add to the fields that all commands have.
    fn fields(fields: &mut Fields<Self>);

    /// `--format pdf`, which a command refuses by default.
    fn for_book(&self) -> Option<book::Solved<'_>> {
        None
    }

    /// What to say on standard error. `is_drawn` means that the output has the grid's caption.
    fn warning(&self, _is_drawn: bool) -> Option<String> {
        None
    }
}

/// How it went for one puzzle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    /// For the summary, the caption and the field `verdict`.
    pub word: &'static str,
    pub exit: Exit,
}

impl Outcome {
    pub const INVALID: Self = Self { word: "invalid", exit: Exit::BadInput };

    /// For a command that needs exactly one solution.
    pub fn of(verdict: Verdict) -> Self {
        let exit = match verdict {
            Verdict::Unique | Verdict::Solved => Exit::Success,
            Verdict::Multiple | Verdict::NoSolution => Exit::NotAsAsked,
            Verdict::TimedOut | Verdict::Unspecified => Exit::Unanswered,
        };
        Self { word: verdict.word(), exit }
    }
}

pub enum Value<'a> {
    Text(Cow<'a, str>),
    /// A grid's cells: a flat array in JSON, and a line in the puzzle's symbols in CSV.
    Grid(&'a [u8]),
    /// A mask for each cell: lists of values in JSON, and a line of pencilmarks in CSV.
    Candidates(&'a [u32]),
    /// Anything else. CSV has it as JSON text too, and `null` as an empty field.
    Json(serde_json::Value),
}

/// Takes an answer's fields in order. They are also asked for with no answer, for a table's
/// header or an entry that is not a puzzle, so each value is given as a function.
pub struct Fields<'a, 'w, A> {
    answer: Option<&'a A>,
    write: &'w mut dyn FnMut(&'static str, Option<Value>),
}

impl<'a, A: Answer> Fields<'a, '_, A> {
    fn visit(answer: Option<&'a A>, mut write: impl FnMut(&'static str, Option<Value>)) {
        A::fields(&mut Fields { answer, write: &mut write });
    }

    /// A field that JSON leaves out where there is no value.
    pub fn add(&mut self, name: &'static str, value: impl FnOnce(&'a A) -> Option<Value<'a>>) {
        (self.write)(name, self.answer.and_then(value));
    }

    /// A field that is `null` where there is no value.
    pub fn add_or_null(
        &mut self,
        name: &'static str,
        value: impl FnOnce(&'a A) -> Option<Value<'a>>,
    ) {
        let value = self.answer.and_then(value).unwrap_or(Value::Json(serde_json::Value::Null));
        (self.write)(name, Some(value));
    }
}

/// The field `stated`.
fn stated_word(entry: &crate::input::Entry) -> Option<&'static str> {
    entry.stated.map(|stated| if stated.is_ok() { "right" } else { "wrong" })
}

fn push_number(number: u64, out: &mut Vec<u8>) {
    out.extend_from_slice(number.format_into(&mut NumBuffer::new()).as_bytes());
}
