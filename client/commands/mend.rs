//! `minimize` and `repair`: a new puzzle for each, and the clues that make the difference.

use anstyle::AnsiColor;
use anyhow::ensure;
use clap::Args;
use sudoku_service::proto::solve_batch_request::Task;
use sudoku_service::proto::{MinimizeRequest, MinimizeResponse, RepairRequest, RepairResponse};
use sudoku_service::proto::{SolveBatchRequest, SolveBatchResponse, Verdict};

use crate::flags::{Flags, SymmetryFlag};
use crate::input::{Entry, Puzzle};
use crate::output::{Answer, Canvas, Fields, Mark, Outcome, Value};
use crate::pipeline::{self, Batched};
use crate::service::{cell_indexes, cells_of, misfit};
use crate::{exit::Exit, words};

#[derive(Args)]
pub struct Minimize {
    #[command(flatten)]
    symmetry: SymmetryFlag,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub struct Repair {
    #[command(flatten)]
    flags: Flags,
}

/// A server's own default. With no limit, an ordinary 25x25 could be kept for hours.
const MINIMIZING_TIME: prost_types::Duration = prost_types::Duration { seconds: 60, nanos: 0 };

impl Minimize {
    pub fn run(mut self) -> anyhow::Result<Exit> {
        if self.flags.connection.server().is_none() {
            self.flags.connection.time_limit.get_or_insert(MINIMIZING_TIME);
        }
        let task = MinimizeRequest { symmetry: self.symmetry.number(), ..Default::default() };
        pipeline::run(&mut Mending(Task::Minimize(task)), &self.flags)
    }
}

impl Repair {
    pub fn run(self) -> anyhow::Result<Exit> {
        pipeline::run(&mut Mending(Task::Repair(RepairRequest::default())), &self.flags)
    }
}

struct Mending(Task);

impl Batched for Mending {
    type Answer<'a> = Mended<'a>;

    fn task(&self) -> SolveBatchRequest {
        SolveBatchRequest { task: Some(self.0.clone()), ..Default::default() }
    }

    fn count(response: &SolveBatchResponse) -> usize {
        response.minimized.len().max(response.repairs.len())
    }

    fn answer<'a>(
        &mut self,
        _: &Entry<'a>,
        puzzle: Puzzle<'a>,
        response: &'a mut SolveBatchResponse,
        index: usize,
    ) -> anyhow::Result<Mended<'a>> {
        let found = match response.minimized.get_mut(index).map(std::mem::take) {
            Some(MinimizeResponse { verdict, result, removed, timed_out, refusal, .. }) => {
                RepairResponse {
                    verdict,
                    result,
                    removed,
                    timed_out,
                    refusal,
                    ..Default::default()
                }
            }
            None => std::mem::take(&mut response.repairs[index]),
        };
        ensure!(found.verdict() != Verdict::Unspecified || !found.refusal.is_empty(), misfit());
        let shape = puzzle.shape();
        let cells = |grid: &Option<_>| grid.as_ref().map(|grid| cells_of(grid, shape)).transpose();
        Ok(Mended {
            puzzle,
            verdict: found.verdict(),
            result: cells(&found.result)?,
            added: cell_indexes(&found.added, shape)?,
            removed: cell_indexes(&found.removed, shape)?,
            clash: cell_indexes(&found.clash, shape)?,
            suspects: cell_indexes(&found.suspects, shape)?,
            timed_out: found.timed_out,
            refusal: words::printable(&found.refusal),
        })
    }
}

struct Mended<'a> {
    puzzle: Puzzle<'a>,
    /// Of the puzzle as it was.
    verdict: Verdict,
    result: Option<Vec<u8>>,
    added: Vec<usize>,
    removed: Vec<usize>,
    clash: Vec<usize>,
    suspects: Vec<usize>,
    timed_out: bool,
    refusal: String,
}

impl Mended<'_> {
    fn sentence(&self) -> String {
        let mut parts = Vec::from_iter(match self.verdict {
            Verdict::Unspecified => return self.refusal.clone(),
            Verdict::Multiple => Some("more than one solution".to_owned()),
            Verdict::NoSolution => {
                Some(words::why_no_solution(self.puzzle, &self.clash, &self.suspects))
            }
            _ => None,
        });
        if let Some(result) = &self.result {
            let is_changed = !(self.removed.is_empty() && self.added.is_empty());
            parts.extend((!is_changed).then(|| "nothing to change".to_owned()));
            parts.extend(self.clues("removed", &self.removed, self.puzzle.cells));
            parts.extend(self.clues("added", &self.added, result));
            parts.extend((self.verdict != Verdict::Unique).then(|| "now unique".to_owned()));
        }
        parts.extend(self.timed_out.then(|| "time ran out".to_owned()));
        let hint = words::box_hint(self.puzzle).filter(|_| self.verdict != Verdict::Unique);
        parts.join("; ") + &hint.unwrap_or_default()
    }

    /// Such as `added 5 at r1c4, 2 at r2c9`, or `removed 31 clues`.
    fn clues(&self, verb: &str, cells: &[usize], values: &[u8]) -> Option<String> {
        let clue = |&cell: &usize| {
            let symbol = self.puzzle.notation.symbols.show(values[cell]);
            format!("{symbol} at {}", words::cell_names(self.puzzle, &[cell]))
        };
        match cells.len() {
            0 => None,
            1..=words::CELLS_NAMED => {
                Some(format!("{verb} {}", Vec::from_iter(cells.iter().map(clue)).join(", ")))
            }
            count => Some(format!("{verb} {count} clues")),
        }
    }
}

impl Answer for Mended<'_> {
    fn outcome(&self) -> Outcome {
        match self.verdict {
            Verdict::Unspecified => Outcome::INVALID,
            _ if self.timed_out => Outcome::of(Verdict::TimedOut),
            verdict if self.result.is_some() => {
                Outcome { word: verdict.word(), exit: Exit::Success }
            }
            verdict => Outcome::of(verdict),
        }
    }

    fn line(&self, out: &mut Vec<u8>) {
        match &self.result {
            Some(cells) => self.puzzle.write_cells(cells, out),
            None => out.extend(format!("-\t{}", self.outcome().word).bytes()),
        }
    }

    fn grid(&self, canvas: &mut Canvas) {
        let cells = self.result.as_deref().unwrap_or(self.puzzle.cells);
        // No sign, so that the reader takes the grid back.
        let added = Mark { cells: &self.added, sign: ' ', colour: AnsiColor::Green };
        canvas.grid(self.puzzle, cells, &[added]);
        canvas.caption(self.sentence());
    }

    fn fields(fields: &mut Fields<Self>) {
        let list = |cells: &[usize]| Some(Value::Json(cells.into()));
        fields.add_or_null("result", |mended| mended.result.as_deref().map(Value::Grid));
        fields.add("added", |mended| list(&mended.added));
        fields.add("removed", |mended| list(&mended.removed));
        fields.add("clash", |mended| list(&mended.clash).filter(|_| !mended.clash.is_empty()));
        fields
            .add("suspects", |mended| list(&mended.suspects).filter(|_| !mended.clash.is_empty()));
    }

    fn warning(&self, is_drawn: bool) -> Option<String> {
        let is_news = self.verdict != Verdict::Unique || self.timed_out;
        (is_news && !is_drawn).then(|| self.sentence())
    }
}
