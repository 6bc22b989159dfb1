//! `count`: the number of solutions, or a lower bound that says why it is one.

use core::fmt::NumBuffer;
use std::{num::NonZero, time::Duration};

use clap::Args;
use sudoku_service::proto::{CountRequest, Ending, SolutionCount, count_response::Event};
use sudoku_service::proto::{SolveBatchRequest, SolveBatchResponse, solve_batch_request::Task};

use crate::exit::{Exit, Interrupted};
use crate::input::{Entry, Packing, Puzzle};
use crate::output::{Answer, Canvas, Fields, Outcome, Value};
use crate::pipeline::{self, Batched};
use crate::service::{Client, Service, misfit};
use crate::{flags::Flags, runtime, terminal, words};

#[derive(Args)]
pub struct Count {
    /// Stop at this many solutions of each puzzle
    #[arg(long, value_name = "N")]
    limit: Option<NonZero<u64>>,
    #[command(flatten)]
    flags: Flags,
}

impl Count {
    pub fn run(self) -> anyhow::Result<Exit> {
        let limit = self.limit.map_or(0, NonZero::get);
        pipeline::run(&mut CountRequest { limit, ..Default::default() }, &self.flags)
    }
}

impl Batched for CountRequest {
    type Answer<'a> = Total<'a>;

    fn task(&self) -> SolveBatchRequest {
        SolveBatchRequest { task: Some(Task::Count(self.clone())), ..Default::default() }
    }

    fn count(response: &SolveBatchResponse) -> usize {
        response.counts.len()
    }

    fn answer<'a>(
        &mut self,
        _: &Entry<'a>,
        puzzle: Puzzle<'a>,
        response: &'a mut SolveBatchResponse,
        index: usize,
    ) -> anyhow::Result<Total<'a>> {
        let count = &response.counts[index];
        Total::new(puzzle, solutions(count)?, count.ending())
    }

    fn lone(
        &mut self,
        puzzle: Puzzle,
        service: &mut Service,
    ) -> anyhow::Result<Option<SolveBatchResponse>> {
        let (puzzle, time_limit) = (Some(puzzle.message()), service.time_limit);
        let request = Self { puzzle, time_limit, ..self.clone() };
        let (mut events, mut certain) = (service.follow(request, Client::count).with_pulse(), 0);
        let outcome = loop {
            match events.next().map(|response| response.event) {
                Ok(Some(Event::Outcome(outcome))) => {
                    events.close();
                    break outcome;
                }
                Ok(Some(Event::Progress(progress))) => {
                    // A retry starts from nothing, but what was proved stays so.
                    certain = solutions(&progress)?.max(certain);
                    show(&progress, certain);
                }
                Ok(None) => {}
                Err(error) if error.is::<Interrupted>() => {
                    let (count, ending) = (certain.to_string(), Ending::TimedOut.into());
                    break SolutionCount { count, ending, ..Default::default() };
                }
                Err(error) => return Err(error),
            }
        };
        Ok(Some(SolveBatchResponse { counts: vec![outcome], ..Default::default() }))
    }

    fn packing(&self) -> Packing {
        Packing::SmallOnesTogether
    }
}

fn solutions(count: &SolutionCount) -> anyhow::Result<u128> {
    count.count.parse().map_err(|_| misfit())
}

/// Shows the solutions so far, except at a stream's first message: most end before the second.
pub fn show(progress: &SolutionCount, solutions: u128) {
    if progress.puzzle.is_none() {
        let elapsed = progress.stats.and_then(|stats| Duration::try_from(stats.elapsed?).ok());
        let seconds = elapsed.unwrap_or_default().as_secs_f64();
        terminal::show_status(format!("{seconds:.1} s, {} so far", in_words(solutions)));
    }
}

/// Such as `28,200,960 solutions`.
fn in_words(solutions: u128) -> String {
    let digits = solutions.to_string().into_bytes();
    let groups: Vec<_> = digits.rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} solution{}", groups.join(","), if solutions == 1 { "" } else { "s" })
}

/// How many solutions a puzzle was found to have.
pub struct Total<'a> {
    pub puzzle: Puzzle<'a>,
    pub solutions: u128,
    pub ending: Ending,
}

impl<'a> Total<'a> {
    pub fn new(puzzle: Puzzle<'a>, solutions: u128, ending: Ending) -> anyhow::Result<Self> {
        anyhow::ensure!(ending != Ending::Unspecified, misfit());
        Ok(Self { puzzle, solutions, ending })
    }

    fn sentence(&self) -> String {
        let hint = words::box_hint(self.puzzle).filter(|_| self.solutions != 1).unwrap_or_default();
        let cause = match self.ending {
            Ending::Exact if self.solutions == 0 => return words::no_solution(self.puzzle) + &hint,
            Ending::Exact => return in_words(self.solutions) + &hint,
            Ending::Limit => "that is the limit",
            _ if runtime::check_for_signals().is_err() => "the count was interrupted",
            _ => "time ran out",
        };
        match self.solutions {
            0 => format!("{cause} before a solution was found"),
            solutions => format!("at least {}; {cause}", in_words(solutions)),
        }
    }
}

impl Answer for Total<'_> {
    fn outcome(&self) -> Outcome {
        let (word, exit) = match self.ending {
            Ending::Exact if self.solutions == 0 => ("exact", Exit::NotAsAsked),
            Ending::Exact => ("exact", Exit::Success),
            Ending::Limit => ("limit", Exit::Success),
            Ending::TimedOut | Ending::Unspecified => ("timeout", Exit::Unanswered),
        };
        Outcome { word, exit }
    }

    fn line(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.solutions.format_into(&mut NumBuffer::new()).as_bytes());
        out.push(b'\t');
        out.extend_from_slice(self.outcome().word.as_bytes());
    }

    fn grid(&self, canvas: &mut Canvas) {
        canvas.caption(self.sentence());
    }

    fn fields(fields: &mut Fields<Self>) {
        fields.add_or_null("count", |total| Some(Value::Text(total.solutions.to_string().into())));
        fields.add_or_null("exact", |total| {
            Some(Value::Json((total.ending == Ending::Exact).into()))
        });
    }

    fn warning(&self, is_drawn: bool) -> Option<String> {
        (!is_drawn && self.outcome().exit != Exit::Success).then(|| self.sentence())
    }
}
