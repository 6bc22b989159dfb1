//! `dedupe`: the first puzzle of each kind, where shuffles of a puzzle are one kind.

use std::collections::hash_map::{Entry as Slot, HashMap};
use std::rc::Rc;

use clap::Args;
use sudoku_service::grid::Shape;
use sudoku_service::proto::{CanonicalizeRequest, Copies, SolveBatchRequest, SolveBatchResponse};
use sudoku_service::proto::{Verdict, solve_batch_request::Task};

use crate::input::{Entry, Puzzle};
use crate::output::{Answer, Canvas, Fields, Outcome, Value};
use crate::pipeline::{self, Batched};
use crate::{exit::Exit, flags::Flags, service::cells_of, words};

#[derive(Args)]
pub struct Dedupe {
    /// Print every puzzle's canonical form, in place of the first puzzle of each kind
    #[arg(long)]
    canonical: bool,
    #[command(flatten)]
    flags: Flags,
}

impl Dedupe {
    pub fn run(self) -> anyhow::Result<Exit> {
        let mut kinds = Kinds { shows_forms: self.canonical, ..Kinds::default() };
        pipeline::run(&mut kinds, &self.flags)
    }
}

#[derive(Default)]
struct Kinds {
    shows_forms: bool,
    firsts: HashMap<Kind, First>,
    /// The name of the file being read.
    file: Rc<str>,
}

/// A canonical form or, for a puzzle that has none, the puzzle with its pencilmarks.
type Kind = (Shape, Box<[u8]>, Box<[u32]>);

#[derive(Clone)]
struct First {
    file: Rc<str>,
    line: u64,
    id: Option<Rc<str>>,
}

impl Batched for Kinds {
    type Answer<'a> = Sorted<'a>;

    const NEEDS_FIELDS: bool = true;

    fn task(&self) -> SolveBatchRequest {
        let task = Some(Task::Canonicalize(CanonicalizeRequest::default()));
        SolveBatchRequest { task, ..Default::default() }
    }

    fn count(response: &SolveBatchResponse) -> usize {
        response.forms.len()
    }

    fn answer<'a>(
        &mut self,
        entry: &Entry<'a>,
        puzzle: Puzzle<'a>,
        response: &'a mut SolveBatchResponse,
        index: usize,
    ) -> anyhow::Result<Sorted<'a>> {
        let found = &response.forms[index];
        let form = found.result.as_ref().map(|form| cells_of(form, puzzle.shape())).transpose()?;
        if let Some(source) = entry.source.filter(|source| *source.name != *self.file) {
            self.file = source.name.as_str().into();
        }
        let cells = form.as_deref().unwrap_or(puzzle.cells);
        let kind = (puzzle.shape(), cells.into(), puzzle.candidates.unwrap_or_default().into());
        let first = match self.firsts.entry(kind) {
            Slot::Occupied(slot) => Some(slot.get().clone()),
            Slot::Vacant(slot) => {
                let id = entry.fields.and_then(|fields| fields.id());
                let id = id.map(|id| String::from_utf8_lossy(&id.text()).into());
                slot.insert(First { file: self.file.clone(), line: entry.line, id });
                None
            }
        };
        let (copies, timed_out, shows_form) = (found.copies(), found.timed_out, self.shows_forms);
        Ok(Sorted { entry: *entry, puzzle, form, first, copies, timed_out, shows_form })
    }
}

struct Sorted<'a> {
    entry: Entry<'a>,
    puzzle: Puzzle<'a>,
    form: Option<Vec<u8>>,
    /// The earlier puzzle that this is a copy of.
    first: Option<First>,
    copies: Copies,
    timed_out: bool,
    shows_form: bool,
}

impl Sorted<'_> {
    fn shown(&self) -> Option<Puzzle<'_>> {
        match self.form.as_deref().filter(|_| self.shows_form) {
            Some(form) => Some(Puzzle::plain(self.puzzle.notation, form)),
            None => (self.shows_form || self.first.is_none()).then_some(self.puzzle),
        }
    }

    fn looked_for(&self) -> &'static str {
        match self.copies {
            Copies::Shuffled => "shuffled",
            Copies::Relabelled => "relabelled",
            Copies::Unspecified => "identical",
        }
    }
}

impl Answer for Sorted<'_> {
    const HAS_VERDICT: bool = false;

    fn outcome(&self) -> Outcome {
        let word = if self.first.is_some() { "duplicate" } else { "distinct" };
        if self.timed_out {
            Outcome::of(Verdict::TimedOut)
        } else {
            Outcome { word, exit: Exit::Success }
        }
    }

    fn line(&self, out: &mut Vec<u8>) {
        self.shown().inspect(|puzzle| puzzle.write(out));
    }

    fn grid(&self, canvas: &mut Canvas) {
        self.shown().inspect(|&puzzle| canvas.puzzle(puzzle));
    }

    fn fields(fields: &mut Fields<Self>) {
        fields.add_or_null("duplicate_of", |sorted| {
            Some(Value::Json(sorted.first.as_ref()?.line.into()))
        });
        fields.add("duplicate_of_id", |sorted| {
            Some(Value::Text(sorted.first.as_ref()?.id.as_deref()?.into()))
        });
        fields.add("duplicate_of_file", |sorted| {
            Some(Value::Text((*sorted.first.as_ref()?.file).into()))
        });
        fields.add("looked_for", |sorted| Some(Value::Text(sorted.looked_for().into())));
        fields.add("canonical", |sorted| {
            sorted.form.as_deref().filter(|_| sorted.shows_form).map(Value::Grid)
        });
    }

    fn warning(&self, _: bool) -> Option<String> {
        let Some(First { file, line, id }) = &self.first else {
            let cause = match self.copies {
                Copies::Shuffled => return None,
                Copies::Relabelled => "the grid is very regular",
                Copies::Unspecified if self.timed_out => "time ran out",
                Copies::Unspecified => "the puzzle has pencilmarks",
            };
            return Some(format!("{cause}, so only {} copies were looked for", self.looked_for()));
        };
        let own = self.entry.fields.and_then(|fields| fields.id());
        let own = own.map(|id| format!("id {} is ", String::from_utf8_lossy(&id.text())));
        let is_here = self.entry.source.is_some_and(|source| *source.name == **file);
        let place = if is_here { format!("line {line}") } else { format!("{file}:{line}") };
        let id = id.as_ref().map(|id| format!(" (id {id})")).unwrap_or_default();
        Some(words::printable(&format!("{}a duplicate of {place}{id}", own.unwrap_or_default())))
    }
}
