//! `Solve` and `CheckUnique`.

use std::sync::Arc;

use futures_util::stream;
use parking_lot::Mutex;
use tonic::Status;

use crate::proto::{self, Outcome, Phase, Progress, Puzzle, solve_response::Event};
use crate::proto::{CheckUniqueRequest, CheckUniqueResponse, SolveRequest, SolveResponse};
use crate::server::call::{Call, Pace, Replies};
use crate::server::work::Worker;
use crate::solver::{Answers, Goal, Snapshot, Solver, Stats, Verdict};

pub async fn check_unique(
    call: Call,
    request: CheckUniqueRequest,
) -> Result<CheckUniqueResponse, Status> {
    let search = Search { puzzle: call.puzzle(request.puzzle)?, goal: Goal::Uniqueness, call };
    let time_limit = search.call.time_limit(request.time_limit)?;
    let outcome = match search.at_once() {
        Some(outcome) => outcome,
        None => {
            let call = search.call.clone();
            call.unary(time_limit, move |worker| search.outcome(&search.run(worker))).await?
        }
    };
    Ok(CheckUniqueResponse { outcome: Some(outcome) })
}

pub async fn solve(call: Call, request: SolveRequest) -> Replies<SolveResponse> {
    let (puzzle, goal) = (call.puzzle(request.puzzle)?, goal(request.check_unique));
    let time_limit = call.time_limit(request.time_limit)?;
    let phase = if call.has_idle_thread() { Phase::Searching } else { Phase::Queued };
    let watch = Arc::new(Watch {
        latest: Mutex::new(Latest::at_start(phase, &puzzle)),
        search: Search { call: call.clone(), puzzle, goal },
        include_partial_grid: request.include_partial_grid,
    });
    let watched = watch.clone();
    let progress = move || Some(Event::Progress(watched.progress()).into());
    let pace = Pace::new(Some(time_limit), request.progress_interval, progress)?;

    let puzzle = &watch.search.puzzle;
    let mut opening = Progress { puzzle: Some(puzzle.echo()), ..watch.progress() };
    if let Some(outcome) = watch.search.at_once() {
        opening.set_phase(Phase::Searching);
        let events = [Event::Progress(opening), Event::Outcome(outcome)];
        return Ok(Box::pin(stream::iter(events.map(|event| Ok(event.into())))));
    }
    call.stream(
        Pace { opening: Some(Event::Progress(opening).into()), ..pace },
        move |worker, sink| {
            let watched = watch.clone();
            worker.watch(move |snapshot| watched.see(snapshot));
            let outcome = watch.search.outcome(&watch.search.run(worker));
            sink.finish(Event::Outcome(outcome).into());
            Ok(())
        },
    )
}

pub fn goal(check_unique: bool) -> Goal {
    if check_unique { Goal::Uniqueness } else { Goal::FirstSolution }
}

struct Search {
    call: Call,
    puzzle: Puzzle,
    goal: Goal,
}

impl Search {
    fn at_once(&self) -> Option<Outcome> {
        self.call.at_once(&self.puzzle, |worker| self.run(worker)).map(|found| self.outcome(&found))
    }

    fn run(&self, worker: &mut Worker) -> Answers {
        #[cfg(test)]
        crate::server::tests::panic_if_rigged(self.puzzle.grid.shape());
        let puzzles = self.puzzle.grid.as_puzzles();
        worker.with(|solver: &mut Solver, worker| solver.solve(puzzles, self.goal, None, worker))
    }

    fn outcome(&self, answers: &Answers) -> Outcome {
        let verdict = answers.verdicts[0];
        self.call.record.note_verdicts(verdict.into(), 1);
        Outcome {
            verdict: proto::Verdict::from(verdict).into(),
            solution: answers.solution(0).map(|cells| self.puzzle.answer(cells)),
            other_solution: answers.other_solution(0).map(|cells| self.puzzle.answer(cells)),
            conflicts: self.puzzle.conflicts_if(verdict == Verdict::NoSolution),
            stats: Some(self.call.stats(answers.stats)),
            puzzle: Some(self.puzzle.echo()),
        }
    }
}

/// A search, and the last that was seen of it.
struct Watch {
    search: Search,
    include_partial_grid: bool,
    latest: Mutex<Latest>,
}

struct Latest {
    phase: Phase,
    stats: Stats,
    partial_grid: Vec<u8>,
    solution: Option<Vec<u8>>,
}

impl Latest {
    fn at_start(phase: Phase, puzzle: &Puzzle) -> Self {
        let partial_grid = puzzle.grid.cells().to_vec();
        Self { phase, stats: Stats::default(), partial_grid, solution: None }
    }
}

impl Watch {
    fn see(&self, snapshot: &Snapshot) {
        let is_checking = snapshot.solution.is_some() && self.search.goal == Goal::Uniqueness;
        *self.latest.lock() = Latest {
            phase: if is_checking { Phase::CheckingUniqueness } else { Phase::Searching },
            stats: snapshot.stats,
            partial_grid: (snapshot.partial_grid)(),
            solution: snapshot.solution.map(<[u8]>::to_vec),
        };
    }

    fn progress(&self) -> Progress {
        let (latest, Search { call, puzzle, .. }) = (self.latest.lock(), &self.search);
        Progress {
            phase: latest.phase.into(),
            stats: Some(call.stats(latest.stats)),
            filled_cells: latest.partial_grid.iter().filter(|&&value| value != 0).count() as u32,
            total_cells: latest.partial_grid.len() as u32,
            partial_grid: self.include_partial_grid.then(|| puzzle.answer(&latest.partial_grid)),
            solution: latest.solution.as_ref().map(|cells| puzzle.answer(cells)),
            puzzle: None,
        }
    }
}

impl From<Event> for SolveResponse {
    fn from(event: Event) -> Self {
        Self { event: Some(event) }
    }
}

impl From<Verdict> for proto::Verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Unique => Self::Unique,
            Verdict::Multiple => Self::Multiple,
            Verdict::NoSolution => Self::NoSolution,
            Verdict::Solved => Self::Solved,
            Verdict::TimedOut => Self::TimedOut,
        }
    }
}
