//! `Hint`.

use tonic::Status;

use super::batch::Batch;
use crate::grid::{Grid, Shape, text::Symbols};
use crate::logic::{self, End, Limits, Question};
use crate::proto::{self, HintRequest, HintResponse, Puzzle, SolveBatchResponse, bad_request};
use crate::server::call::{Call, Order};
use crate::server::work::Worker;
use crate::solver::{Goal, Solver, Verdict};

pub async fn hint(call: Call, mut request: HintRequest) -> Result<HintResponse, Status> {
    let puzzle = call.puzzle(request.puzzle.take())?;
    let time_limit = call.time_limit(request.time_limit)?;
    let symbols = puzzle.notation.as_ref().map(|notation| notation.symbols.clone());
    let asked = Asked::read(request, puzzle.grid.shape(), symbols)?;
    let echo = Some(puzzle.echo());
    let response = call.unary(time_limit, move |worker| asked.answer(&puzzle.grid, worker)).await?;
    call.record.note_verdicts(response.verdict(), 1);
    Ok(HintResponse { puzzle: echo, ..response })
}

pub fn of_batch(batch: Batch, request: HintRequest) -> Result<Order<SolveBatchResponse>, Status> {
    let asked = Asked::read(request, batch.shape, None)?;
    Ok(batch.each(
        |response| &mut response.hints,
        move |puzzle, worker| asked.answer(&puzzle.grid, worker),
    ))
}

/// A request that has been checked, without its puzzle.
struct Asked {
    entries: Option<Grid>,
    all_steps: bool,
    symbols: Symbols,
}

impl Asked {
    /// The entries are read with the puzzle's `shape` and `symbols`, unless they name their own.
    fn read(request: HintRequest, shape: Shape, symbols: Option<Symbols>) -> Result<Self, Status> {
        let size = shape.size();
        let symbols = match &*request.symbols {
            "" => symbols,
            named => Some(named.parse().map_err(|error| bad_request("symbols", error))?),
        };
        if symbols
            .as_ref()
            .and_then(Symbols::characters)
            .is_some_and(|all| all.chars().count() < size)
        {
            return Err(bad_request(
                "symbols",
                format!("a {size}x{size} puzzle needs {size} symbols"),
            ));
        }
        let entries = request.entries.filter(|entries| *entries != proto::Grid::default());
        let entries = entries.map(|mut entries| {
            entries.box_shape = Some(shape.into());
            if !entries.text.is_empty() && entries.symbols.is_empty() {
                entries.symbols = symbols.as_ref().map(|it| it.name(size)).unwrap_or_default();
            }
            Puzzle::read_field("entries", Some(entries)).map(|entries| entries.grid)
        });
        let symbols = symbols.unwrap_or(Symbols::Decimal);
        Ok(Self { entries: entries.transpose()?, all_steps: request.all_steps, symbols })
    }

    fn answer(&self, puzzle: &Grid, worker: &mut Worker) -> HintResponse {
        let answers = worker.with(|solver: &mut Solver, worker| {
            solver.solve(puzzle.as_puzzles(), Goal::Uniqueness, None, worker)
        });
        let verdict = answers.verdicts[0];
        let mut response = HintResponse::default();
        response.set_verdict(verdict.into());
        if verdict != Verdict::Unique {
            let conflicts = puzzle.conflicts().into_iter().map(Into::into).collect();
            return HintResponse { conflicts, timed_out: verdict == Verdict::TimedOut, ..response };
        }
        let Self { ref entries, all_steps, ref symbols } = *self;
        let (solution, entries) = (&answers.solutions, entries.as_ref());
        let question = Question { puzzle, solution, entries, all_steps, symbols };
        let hint =
            logic::hint(question, Limits::default(), worker).expect("the request was checked");
        HintResponse {
            mistakes: hint.mistakes.into_iter().map(Into::into).collect(),
            steps: hint.steps.into_iter().map(Into::into).collect(),
            timed_out: hint.end != End::Solved,
            ..response
        }
    }
}

impl From<logic::Mistake> for proto::Mistake {
    fn from(logic::Mistake { cell, entry, text }: logic::Mistake) -> Self {
        Self { cell: cell as u32, entry: entry.unwrap_or(0).into(), text }
    }
}

impl From<logic::Step> for proto::Step {
    fn from(step: logic::Step) -> Self {
        let candidate = |it: logic::Candidate| proto::Candidate {
            cell: it.cell as u32,
            value: it.value.into(),
        };
        let statement = |it: logic::Statement| {
            let proto::Candidate { cell, value } = candidate(it.candidate);
            Some(proto::Statement { cell, value, holds: it.holds })
        };
        let link = |it: logic::Link| proto::Link {
            cause: statement(it.from),
            consequence: statement(it.to),
        };
        let unit = |it: logic::Unit| proto::Unit {
            kind: proto::UnitKind::from(it.kind).into(),
            index: it.index as u32,
        };
        Self {
            technique: step.technique.name().to_owned(),
            rating: step.rating.number(),
            text: step.text,
            cells: step.cells.into_iter().map(|cell| cell as u32).collect(),
            units: step.units.into_iter().map(unit).collect(),
            links: step.links.into_iter().map(link).collect(),
            placed: step.placed.into_iter().map(candidate).collect(),
            removed: step.removed.into_iter().map(candidate).collect(),
        }
    }
}
