//! `solve` and `check`: a verdict, and up to two solutions.

use std::{borrow::Cow, io, num::NonZero, time::Duration};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use anyhow::ensure;
use bytes::Bytes;
use clap::Args;
use indicatif::HumanCount;
use serde_json::json;
use sudoku_service::grid::{Conflict, Puzzles, Shape};
use sudoku_service::proto::Verdict::{self, Multiple, NoSolution, TimedOut};
use sudoku_service::proto::{
    self, Phase, RepairRequest, SolveBatchRequest, SolveBatchResponse, SolveRequest,
    solve_response::Event,
};

use super::list::Listing;
use crate::input::{Entry, Packing, Puzzle};
use crate::output::{Answer, Canvas, Fields, Mark, Outcome, Painter, Value, book};
use crate::pipeline::{self, Batched};
use crate::service::{Client, Service, cell_indexes, cells_of, misfit};
use crate::{exit::Exit, flags::Flags, terminal, words};

#[derive(Args)]
pub struct Solve {
    /// Stop at the first solution, without looking for another
    #[arg(long)]
    first: bool,
    /// Print every solution
    #[arg(long, conflicts_with_all = ["first", "watch"])]
    all: bool,
    /// With --all, stop at this many solutions of each puzzle
    #[arg(long, value_name = "N", requires = "all")]
    limit: Option<NonZero<u64>>,
    #[command(flatten)]
    check: Check,
}

#[derive(Args)]
pub struct Check {
    /// Draw each grid as it fills, on a terminal
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    flags: Flags,
}

impl Solve {
    pub fn run(self) -> anyhow::Result<Exit> {
        if self.all {
            return pipeline::run(
                &mut Listing::new(self.limit.map(NonZero::get)),
                &self.check.flags,
            );
        }
        self.check.run_for(if self.first { Goal::First } else { Goal::Solve })
    }
}

impl Check {
    pub fn run(self) -> anyhow::Result<Exit> {
        self.run_for(Goal::Check)
    }

    fn run_for(self, goal: Goal) -> anyhow::Result<Exit> {
        let watches = self.watch && terminal::shows_progress();
        pipeline::run(&mut Solving { goal, watches, reason: Reason::default() }, &self.flags)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    First,
    Solve,
    Check,
}

struct Solving {
    goal: Goal,
    watches: bool,
    /// For the lone puzzle whose answer comes next.
    reason: Reason,
}

/// Why a puzzle that repeats no given has no solution.
#[derive(Default)]
struct Reason {
    clash: Vec<usize>,
    suspects: Vec<usize>,
}

impl Reason {
    fn ask(puzzle: Puzzle, service: &mut Service) -> anyhow::Result<Self> {
        let (message, time_limit) = (Some(puzzle.message()), service.time_limit);
        let request = RepairRequest { puzzle: message, solution: None, time_limit };
        let found = service.call(request, Client::repair)?;
        let cells = |cells| cell_indexes(cells, puzzle.shape());
        Ok(Self { clash: cells(&found.clash)?, suspects: cells(&found.suspects)? })
    }
}

impl Batched for Solving {
    type Answer<'a> = Solved<'a>;

    fn task(&self) -> SolveBatchRequest {
        SolveBatchRequest { check_unique: self.goal != Goal::First, ..Default::default() }
    }

    fn count(response: &SolveBatchResponse) -> usize {
        response.verdicts.len()
    }

    #[inline]
    fn answer<'a>(
        &mut self,
        _: &Entry<'a>,
        puzzle: Puzzle<'a>,
        response: &'a mut SolveBatchResponse,
        index: usize,
    ) -> anyhow::Result<Solved<'a>> {
        if index == 0 {
            ensure!(fits(response, puzzle), misfit());
        }
        let length = puzzle.cells.len();
        let verdict = Verdict::try_from(response.verdicts[index]).unwrap_or_default();
        let other = (verdict == Multiple).then(|| response.other_solutions.split_to(length));
        let solution = Some(&response.solutions[index * length..][..length]).filter(|s| s[0] != 0);
        // A server that does not know pencilmarks would answer another puzzle without a word.
        if let Some(masks) = puzzle.candidates {
            let allows = |all, (mask, value): (&u32, &u8)| all & mask << 1 >> value;
            let obeys = |cells: &[u8]| masks.iter().zip(cells).fold(1, allows) == 1;
            ensure!(solution.into_iter().chain(other.as_deref()).all(obeys), misfit());
        }
        let reason = (verdict == NoSolution).then(|| std::mem::take(&mut self.reason));
        Ok(Solved {
            goal: self.goal,
            puzzle,
            verdict,
            solution,
            other,
            reason: reason.unwrap_or_default(),
        })
    }

    fn lone(
        &mut self,
        puzzle: Puzzle,
        service: &mut Service,
    ) -> anyhow::Result<Option<SolveBatchResponse>> {
        let request = SolveRequest {
            puzzle: Some(puzzle.message()),
            check_unique: self.goal != Goal::First,
            time_limit: service.time_limit,
            include_partial_grid: self.watches,
            ..Default::default()
        };
        let mut events = service.follow(request, Client::solve).with_pulse();
        let outcome = loop {
            match events.next()?.event {
                Some(Event::Outcome(outcome)) => break outcome,
                Some(Event::Progress(progress)) => show(&progress, puzzle)?,
                None => {}
            }
        };
        events.close();
        let is_plain = puzzle.shape() == Shape::CLASSIC && puzzle.candidates.is_none();
        if is_plain && outcome.verdict() == NoSolution && outcome.conflicts.is_empty() {
            // The verdict stands without a reason, which an older server cannot give.
            self.reason = Reason::ask(puzzle, service).unwrap_or_default();
        }
        let cells = |grid: Option<_>| grid.map(|grid| cells_of(&grid, puzzle.shape())).transpose();
        Ok(Some(SolveBatchResponse {
            verdicts: vec![outcome.verdict],
            solutions: cells(outcome.solution)?.unwrap_or(vec![0; puzzle.cells.len()]).into(),
            other_solutions: cells(outcome.other_solution)?.unwrap_or_default().into(),
            ..Default::default()
        }))
    }

    fn packing(&self) -> Packing {
        if self.watches { Packing::OneByOne } else { Packing::SmallOnesTogether }
    }
}

fn fits(response: &SolveBatchResponse, puzzle: Puzzle) -> bool {
    let holds = |packed, count| {
        Puzzles::new(puzzle.shape(), packed).is_ok_and(|grids| grids.count() == count)
    };
    let known = response.verdicts().filter(|&verdict| verdict != Verdict::Unspecified).count();
    let multiple = response.verdicts().filter(|&verdict| verdict == Multiple).count();
    known == response.verdicts.len()
        && holds(&response.solutions, known)
        && holds(&response.other_solutions, multiple)
}

/// The status comes before the grid, which a low terminal cuts short.
fn show(progress: &proto::Progress, puzzle: Puzzle) -> anyhow::Result<()> {
    // The first event comes at once, and most puzzles are answered before the second.
    if progress.puzzle.is_some() || !terminal::shows_progress() {
        return Ok(());
    }
    let phase = match progress.phase() {
        Phase::Queued => "queued",
        Phase::CheckingUniqueness => "solved, checking uniqueness",
        Phase::Searching | Phase::Unspecified => "searching",
    };
    let stats = progress.stats.unwrap_or_default();
    let elapsed = stats.elapsed.and_then(|elapsed| Duration::try_from(elapsed).ok());
    let mut text = Vec::from(format!(
        "{phase}: {:.1} s, {}/{} cells, {} backtracks\n",
        elapsed.unwrap_or_default().as_secs_f64(),
        progress.filled_cells,
        progress.total_cells,
        HumanCount(stats.backtracks),
    ));
    if let Some(partial) = &progress.partial_grid {
        let mut painter = Painter::new(AutoStream::choice(&io::stderr()) != ColorChoice::Never);
        painter.grid(puzzle, &cells_of(partial, puzzle.shape())?, &[], &mut text);
    }
    terminal::show_status(String::from_utf8_lossy(text.trim_ascii_end()).into());
    Ok(())
}

struct Solved<'a> {
    goal: Goal,
    puzzle: Puzzle<'a>,
    verdict: Verdict,
    solution: Option<&'a [u8]>,
    other: Option<Bytes>,
    reason: Reason,
}

impl Solved<'_> {
    fn conflicts(&self) -> Vec<Conflict> {
        if self.verdict == NoSolution { self.puzzle.conflicts() } else { Vec::new() }
    }

    fn differing_cells(&self) -> Vec<usize> {
        let Some((one, other)) = self.solution.zip(self.other.as_deref()) else {
            return Vec::new();
        };
        (0..one.len()).filter(|&cell| one[cell] != other[cell]).collect()
    }

    fn sentence(&self) -> Cow<'static, str> {
        let hint = || words::box_hint(self.puzzle).unwrap_or_default();
        match self.verdict {
            Verdict::Unique => "exactly one solution".into(),
            Multiple => {
                let count = self.differing_cells().len();
                format!("more than one solution; two differ in {count} cells{}", hint()).into()
            }
            NoSolution => {
                let Reason { clash, suspects } = &self.reason;
                (words::why_no_solution(self.puzzle, clash, suspects) + &hint()).into()
            }
            TimedOut if self.solution.is_some() => {
                "solved, but time ran out before uniqueness was proved".into()
            }
            TimedOut => "time ran out".into(),
            Verdict::Solved | Verdict::Unspecified => "uniqueness was not checked".into(),
        }
    }
}

impl Answer for Solved<'_> {
    fn outcome(&self) -> Outcome {
        let outcome = Outcome::of(self.verdict);
        let is_enough = self.verdict == Multiple && self.goal != Goal::Check;
        if is_enough { Outcome { exit: Exit::Success, ..outcome } } else { outcome }
    }

    fn line(&self, out: &mut Vec<u8>) {
        match self.solution {
            Some(cells) => self.puzzle.write_cells(cells, out),
            None => out.push(b'-'),
        }
        out.push(b'\t');
        out.extend_from_slice(self.verdict.word().as_bytes());
    }

    fn grid(&self, canvas: &mut Canvas) {
        let legend = match (self.solution, self.other.as_deref()) {
            (Some(one), Some(other)) if self.goal == Goal::Check => {
                let cells = &self.differing_cells();
                for solution in [one, other] {
                    let mark = Mark { cells, sign: '*', colour: AnsiColor::Yellow };
                    canvas.grid(self.puzzle, solution, &[mark]);
                }
                " [marked *]"
            }
            (Some(solution), _) => {
                canvas.grid(self.puzzle, solution, &[]);
                ""
            }
            (None, _) => {
                let repeats = self.conflicts().into_iter().flat_map(|c| c.cells);
                let cells = Vec::from_iter(repeats.chain(self.reason.clash.iter().copied()));
                let mark = Mark { cells: &cells, sign: '!', colour: AnsiColor::Red };
                canvas.grid(self.puzzle, self.puzzle.cells, &[mark]);
                if cells.is_empty() { "" } else { " [marked !]" }
            }
        };
        canvas.caption(format_args!("{}{legend}", self.sentence()));
    }

    fn fields(fields: &mut Fields<Self>) {
        fields.add_or_null("solution", |answer| answer.solution.map(Value::Grid));
        fields.add("other_solution", |answer| answer.other.as_deref().map(Value::Grid));
        fields.add("conflicts", |answer| {
            let object =
                |c: Conflict| json!({ "value": c.value, "unit": c.unit.name(), "cells": c.cells });
            let conflicts = Some(answer.conflicts()).filter(|all| !all.is_empty())?;
            Some(Value::Json(conflicts.into_iter().map(object).collect()))
        });
    }

    fn for_book(&self) -> Option<book::Solved<'_>> {
        Some(book::Solved { verdict: Some(self.verdict), solution: self.solution })
    }

    fn warning(&self, is_drawn: bool) -> Option<String> {
        let is_due = match self.verdict {
            Multiple if self.goal == Goal::Solve => true,
            Multiple => !is_drawn && words::box_hint(self.puzzle).is_some(),
            NoSolution | TimedOut => !is_drawn,
            _ => false,
        };
        is_due.then(|| self.sentence().into())
    }
}
