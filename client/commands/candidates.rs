//! `candidates`: the values that each cell has in some solution.

use anyhow::ensure;
use clap::Args;
use sudoku_service::proto::Verdict::{self, Multiple, NoSolution, TimedOut, Unique};
use sudoku_service::proto::{SolveBatchRequest, SolveBatchResponse, solve_batch_request::Task};

use crate::input::{Entry, Packing, Puzzle};
use crate::output::{Answer, Canvas, Fields, Outcome, Value};
use crate::pipeline::{self, Batched};
use crate::service::misfit;
use crate::{exit::Exit, flags::Flags, words};

#[derive(Args)]
pub struct Candidates {
    #[command(flatten)]
    flags: Flags,
}

impl Candidates {
    pub fn run(self) -> anyhow::Result<Exit> {
        pipeline::run(&mut Narrowing, &self.flags)
    }
}

struct Narrowing;

impl Batched for Narrowing {
    type Answer<'a> = Narrowed<'a>;

    fn task(&self) -> SolveBatchRequest {
        let task = Some(Task::FindCandidates(Default::default()));
        SolveBatchRequest { task, ..Default::default() }
    }

    fn count(response: &SolveBatchResponse) -> usize {
        response.candidates.len()
    }

    fn answer<'a>(
        &mut self,
        _: &Entry<'a>,
        puzzle: Puzzle<'a>,
        response: &'a mut SolveBatchResponse,
        index: usize,
    ) -> anyhow::Result<Narrowed<'a>> {
        let found = &response.candidates[index];
        let (verdict, masks) = (found.verdict(), &found.candidates[..]);
        let is_known = matches!(verdict, Unique | Multiple | NoSolution | TimedOut);
        ensure!(is_known && masks.len() == puzzle.cells.len(), misfit());
        Ok(Narrowed { puzzle, verdict, masks })
    }

    fn packing(&self) -> Packing {
        Packing::SmallOnesTogether
    }
}

struct Narrowed<'a> {
    puzzle: Puzzle<'a>,
    verdict: Verdict,
    masks: &'a [u32],
}

impl Narrowed<'_> {
    fn sentence(&self) -> String {
        let hint = words::box_hint(self.puzzle).unwrap_or_default();
        match self.verdict {
            Unique => "exactly one solution".into(),
            Multiple => {
                let open = self.masks.iter().filter(|mask| !mask.is_power_of_two()).count();
                format!("{open} cells can take more than one value{hint}")
            }
            NoSolution => words::no_solution(self.puzzle) + &hint,
            _ => "time ran out, so some of the candidates may be in no solution".into(),
        }
    }
}

impl Answer for Narrowed<'_> {
    fn outcome(&self) -> Outcome {
        let outcome = Outcome::of(self.verdict);
        if self.verdict == Multiple { Outcome { exit: Exit::Success, ..outcome } } else { outcome }
    }

    fn line(&self, out: &mut Vec<u8>) {
        match self.verdict {
            NoSolution => out.push(b'-'),
            _ => self.puzzle.notation.write_pencilmarks(&[], self.masks, out),
        }
        if matches!(self.verdict, NoSolution | TimedOut) {
            out.extend(format!("\t{}", self.verdict.word()).bytes());
        }
    }

    fn grid(&self, canvas: &mut Canvas) {
        match self.verdict {
            NoSolution => canvas.puzzle(self.puzzle),
            _ => self.puzzle.notation.draw_pencilmarks(&[], self.masks, canvas.out),
        }
        canvas.caption(self.sentence());
    }

    fn fields(fields: &mut Fields<Self>) {
        fields.add_or_null("candidates", |answer| Some(Value::Candidates(answer.masks)));
    }

    fn warning(&self, is_drawn: bool) -> Option<String> {
        (!is_drawn && matches!(self.verdict, NoSolution | TimedOut)).then(|| self.sentence())
    }
}
