//! `hint`: a player's mistakes, or the steps to take next.

use std::{io::Write, mem::take, path::PathBuf};

use anstyle::AnsiColor;
use anyhow::ensure;
use clap::Args;
use serde_json::{Value as Json, json};
use sudoku_service::grid::SIZES;
use sudoku_service::proto::{self, Candidate, HintRequest, HintResponse, Statement, Step, Verdict};
use sudoku_service::proto::{SolveBatchRequest, SolveBatchResponse, solve_batch_request::Task};

use crate::exit::{BadUsage, Exit};
use crate::flags::{Flags, InputFlags};
use crate::input::{Entry, Input, Packing, Puzzle};
use crate::output::{Answer, Canvas, Fields, Mark, Outcome, Report, Value};
use crate::pipeline::{self, Batched};
use crate::service::{Client, Service, misfit};
use crate::words;

/// The puzzles of one batch can each have symbols of their own. So the service writes its sentences
/// with the circled letters from this one on, and each puzzle's symbols then take their place.
const FIRST_STAND_IN: char = 'Ⓐ';

#[derive(Args)]
pub struct Hint {
    /// Your values so far, or your pencilmarks, in any notation; mistakes in them come first
    #[arg(long, value_name = "FILE")]
    entries: Option<PathBuf>,
    /// Give every step to the full grid, and not just those to the next value
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    flags: Flags,
}

impl Hint {
    pub fn run(self) -> anyhow::Result<Exit> {
        let inputs = Vec::from_iter(self.flags.input.files.iter().chain(&self.entries).cloned());
        let mut report = Report::open(&self.flags.output, &inputs)?.drawing_on_a_terminal();
        let symbols = (FIRST_STAND_IN..).take(*SIZES.end()).collect();
        let request = HintRequest { all_steps: self.all, symbols, ..Default::default() };
        let mut hinting = Hinting { request, entries_file: self.entries, entries: None };
        pipeline::answer_all(&mut hinting, &self.flags, &mut report)?;
        report.finish()
    }
}

struct Hinting {
    request: HintRequest,
    entries_file: Option<PathBuf>,
    /// The cells of that file, once it has been read.
    entries: Option<Vec<u8>>,
}

fn respelled(text: &str, puzzle: Puzzle) -> String {
    let mut spelled = String::with_capacity(text.len());
    for symbol in text.chars() {
        match (FIRST_STAND_IN..=symbol).count() {
            value if (1..=puzzle.shape().size()).contains(&value) => {
                spelled += &puzzle.notation.symbols.show(value as u8).to_string()
            }
            _ => spelled.push(symbol),
        }
    }
    spelled
}

/// Reads the one grid of `file`, in the notation of `puzzle`.
fn read_entries(file: PathBuf, puzzle: Puzzle) -> anyhow::Result<(proto::Grid, Vec<u8>)> {
    let (shape, symbols) = (Some(puzzle.shape()), Some(puzzle.notation.symbols.clone()));
    let mut input =
        Input::read(&InputFlags { files: vec![file], shape, symbols }, Packing::InOrder, false);
    let mut found = None;
    while let Some(chunk) = input.next()? {
        for (entry, _) in chunk.entries() {
            let refuse = |cause| BadUsage(format!("--entries: {}{cause}", entry.place()));
            let grid = entry.puzzle.map_err(refuse)?;
            ensure!(found.is_none(), refuse("this is a second grid, but it takes one"));
            found = Some((grid.message(), grid.cells.to_vec()));
        }
    }
    Ok(found.ok_or_else(|| BadUsage("--entries: found no grid".into()))?)
}

impl Batched for Hinting {
    type Answer<'a> = Hinted<'a>;

    const PARTS_AHEAD: usize = 4;

    fn task(&self) -> SolveBatchRequest {
        SolveBatchRequest { task: Some(Task::Hint(self.request.clone())), ..Default::default() }
    }

    fn count(response: &SolveBatchResponse) -> usize {
        response.hints.len()
    }

    fn answer<'a>(
        &mut self,
        _: &Entry<'a>,
        puzzle: Puzzle<'a>,
        response: &'a mut SolveBatchResponse,
        index: usize,
    ) -> anyhow::Result<Hinted<'a>> {
        let (mut hint, size) = (take(&mut response.hints[index]), puzzle.shape().size());
        ensure!(hint.steps.iter().all(|step| words::is_plain(&step.technique)), misfit());
        let sentences = hint.steps.iter_mut().map(|step| &mut step.text);
        for text in sentences.chain(hint.mistakes.iter_mut().map(|mistake| &mut mistake.text)) {
            ensure!(words::is_plain(text), misfit());
            *text = respelled(text, puzzle);
        }

        let mut cells = puzzle.cells.to_vec();
        for (cell, &entry) in cells.iter_mut().zip(self.entries.iter().flatten()) {
            *cell = if entry == 0 { *cell } else { entry };
        }
        for &Candidate { cell, value } in hint.steps.iter().flat_map(|step| &step.placed) {
            ensure!((cell as usize) < cells.len() && value as usize <= size, misfit());
            cells[cell as usize] = value as u8;
        }
        Ok(Hinted { puzzle, cells, hint, is_whole_way: self.request.all_steps })
    }

    fn lone(
        &mut self,
        puzzle: Puzzle,
        service: &mut Service,
    ) -> anyhow::Result<Option<SolveBatchResponse>> {
        let Some(file) = self.entries_file.clone() else { return Ok(None) };
        ensure!(
            self.entries.is_none(),
            BadUsage("--entries goes with one puzzle, but there is a second".into())
        );
        let (entries, cells) = read_entries(file, puzzle)?;
        self.entries = Some(cells);
        let (puzzle, entries, time_limit) =
            (Some(puzzle.message()), Some(entries), service.time_limit);
        let hint = service.call(
            HintRequest { puzzle, entries, time_limit, ..self.request.clone() },
            Client::hint,
        )?;
        Ok(Some(SolveBatchResponse { hints: vec![hint], ..Default::default() }))
    }

    fn packing(&self) -> Packing {
        if self.entries_file.is_some() { Packing::OneByOne } else { Packing::InOrder }
    }
}

struct Hinted<'a> {
    puzzle: Puzzle<'a>,
    /// The givens, the entries and the values that the steps place.
    cells: Vec<u8>,
    hint: HintResponse,
    is_whole_way: bool,
}

impl Hinted<'_> {
    fn sentence(&self) -> String {
        let HintResponse { mistakes, steps, .. } = &self.hint;
        let counted =
            |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        match self.hint.verdict() {
            Verdict::Unique if !mistakes.is_empty() => counted(mistakes.len(), "mistake"),
            Verdict::Unique if self.hint.timed_out => {
                format!("time ran out after {}", counted(steps.len(), "step"))
            }
            Verdict::Unique if steps.is_empty() => "the grid is full, and right".to_owned(),
            Verdict::Unique if self.is_whole_way => {
                counted(steps.len(), "step") + " to the full grid"
            }
            Verdict::Unique => counted(steps.len(), "step") + " to the next value",
            verdict => words::not_unique(self.puzzle, verdict),
        }
    }

    /// The cells to point out, each kind with its sign, colour and meaning.
    fn marks(&self) -> [(Vec<usize>, char, AnsiColor, &str); 4] {
        let steps = || self.hint.steps.iter().filter(|_| !self.is_whole_way);
        let cells_of = |list: fn(&Step) -> &Vec<Candidate>| {
            steps().flat_map(list).map(|it| it.cell as usize).collect()
        };
        let pattern = steps().flat_map(|step| &step.cells).map(|&cell| cell as usize).collect();
        [
            (
                self.hint.mistakes.iter().map(|it| it.cell as usize).collect(),
                '!',
                AnsiColor::Red,
                "mistake",
            ),
            (cells_of(|step| &step.placed), '+', AnsiColor::Green, "placed"),
            (cells_of(|step| &step.removed), '-', AnsiColor::Red, "loses a candidate"),
            (pattern, '*', AnsiColor::Yellow, "pattern"),
        ]
    }
}

impl Answer for Hinted<'_> {
    const INVALID_LINE: &'static str = "-\tinvalid\t-";

    fn outcome(&self) -> Outcome {
        Outcome::of(if self.hint.timed_out { Verdict::TimedOut } else { self.hint.verdict() })
    }

    fn line(&self, out: &mut Vec<u8>) {
        let mistakes = self.hint.mistakes.iter().map(|it| format!("-\tmistake\t{}", it.text));
        let step = |it: &Step| format!("{:.1}\t{}\t{}", it.rating, it.technique, it.text);
        let mut lines = Vec::from_iter(mistakes.chain(self.hint.steps.iter().map(step)));
        if lines.is_empty() || self.hint.timed_out {
            lines.push(format!("-\t{}\t{}", self.outcome().word, self.sentence()));
        }
        out.extend(lines.join("\n").bytes());
    }

    fn grid(&self, canvas: &mut Canvas) {
        let kinds = self.marks();
        let marks =
            kinds.each_ref().map(|&(ref cells, sign, colour, _)| Mark { cells, sign, colour });
        canvas.grid(self.puzzle, &self.cells, &marks);
        let shows = |index: usize| {
            let is_covered =
                |cell| marks[..index].iter().any(|earlier| earlier.cells.contains(cell));
            !marks[index].cells.iter().all(is_covered)
        };
        let shown = (0..kinds.len()).filter(|&index| shows(index)).map(|index| &kinds[index]);
        let legend: String =
            shown.map(|(_, sign, _, meaning)| format!(" [{sign} {meaning}]")).collect();
        canvas.caption(self.sentence() + &legend);
        for mistake in &self.hint.mistakes {
            _ = writeln!(canvas.out, "{}", mistake.text);
        }
        for Step { technique, rating, text, .. } in &self.hint.steps {
            _ = writeln!(canvas.out, "{technique} ({rating:.1}): {text}");
        }
    }

    fn fields(fields: &mut Fields<Self>) {
        fields.add("mistakes", |it| {
            Some(Value::Json(it.hint.mistakes.iter().map(|it| it.cell).collect()))
        });
        fields.add("steps", |it| Some(Value::Json(it.hint.steps.iter().map(step_json).collect())));
    }
}

fn step_json(step: &Step) -> Json {
    let candidates = |all: &[Candidate]| {
        Json::from_iter(all.iter().map(|it| json!({ "cell": it.cell, "value": it.value })))
    };
    let statement = |it: Option<Statement>| {
        it.map(|it| json!({ "cell": it.cell, "value": it.value, "holds": it.holds }))
    };
    let links = step.links.iter().map(
        |it| json!({ "cause": statement(it.cause), "consequence": statement(it.consequence) }),
    );
    let units = step.units.iter().map(|it| {
        let kind = it.kind().as_str_name().trim_start_matches("UNIT_KIND_").to_lowercase();
        json!({ "kind": kind, "index": it.index })
    });
    json!({
        "technique": step.technique,
        "rating": step.rating,
        "text": step.text,
        "cells": step.cells,
        "placed": candidates(&step.placed),
        "removed": candidates(&step.removed),
        "units": Json::from_iter(units),
        "links": Json::from_iter(links),
    })
}
