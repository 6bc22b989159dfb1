//! Searching one puzzle, for `Solve` and `CheckUnique`.

use std::{convert::Infallible, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tonic::{Code, Status};

use super::call::Call;
use super::outbox::Outbox;
use super::workers::{Job, Report, Workers, search_failed};
use crate::proto::{self, Outcome, Phase, Progress, Puzzle, SolveResponse, solve_response::Event};
use crate::solver::{Answers, Goal, Snapshot, Stats, Verdict};

const DEFAULT_INTERVAL: Duration = Duration::from_millis(100);
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);
/// Setting up a larger grid alone takes longer than a first try may.
const LARGEST_FIRST_TRY: usize = 9;

pub struct Single {
    pub call: Arc<Call>,
    pub puzzle: Puzzle,
    pub goal: Goal,
    pub time_limit: Duration,
}

#[derive(Clone, Copy)]
pub struct ProgressOptions {
    interval: Duration,
    include_partial_grid: bool,
}

/// The last that was seen of a search. It is overwritten, so a slow reader costs no memory.
struct Latest {
    phase: Phase,
    stats: Stats,
    partial_grid: Vec<u8>,
    solution: Option<Vec<u8>>,
}

impl ProgressOptions {
    pub fn read(request: &proto::SolveRequest) -> Result<Self, Status> {
        let asked =
            request.progress_interval.map(|asked| proto::duration("progress_interval", asked));
        let interval = asked.transpose()?.unwrap_or(DEFAULT_INTERVAL).max(SHORTEST_INTERVAL);
        Ok(Self { interval, include_partial_grid: request.include_partial_grid })
    }
}

impl Single {
    /// The outcome, if the puzzle is small and easy enough to need no blocking thread.
    pub fn first_try(&self, workers: &Workers) -> Option<Outcome> {
        let grid = &self.puzzle.grid;
        let is_small = grid.shape().size() <= LARGEST_FIRST_TRY;
        let answers = is_small.then(|| workers.first_try(grid.as_puzzles(), self.goal))?;
        (answers.verdicts != [Verdict::TimedOut]).then(|| {
            self.call.note_status(Code::Ok);
            self.outcome(Some(&answers))
        })
    }

    pub async fn search(&self, job: &Arc<Job>, report: Option<Report>) -> Result<Outcome, Status> {
        let (grid, goal) = (self.puzzle.grid.clone(), self.goal);
        let mut search = job.spawn(report, move |solver, observer| {
            #[cfg(test)]
            super::tests::panic_if_rigged(grid.shape());
            solver.solve(grid.as_puzzles(), goal, None, observer)
        });
        let time_left = self.time_limit.saturating_sub(self.call.arrival.elapsed());
        let answers = match tokio::time::timeout(time_left, &mut search).await {
            Ok(answers) => answers,
            Err(_) => {
                job.stop.cancel();
                search.await
            }
        };
        Ok(self.outcome(answers.map_err(search_failed)?.as_ref()))
    }

    pub async fn search_with_progress(
        &self,
        job: &Arc<Job>,
        options: ProgressOptions,
        outbox: &Outbox<SolveResponse>,
    ) -> Result<Outcome, Status> {
        let phase =
            if job.workers.turns.has_idle_thread() { Phase::Searching } else { Phase::Queued };
        outbox.send(|| Event::Progress(self.first_progress(phase, options)).into()).await?;

        let latest = Arc::new(Mutex::new(self.at_start(phase)));
        let (written, goal) = (latest.clone(), self.goal);
        let report = move |snapshot: &Snapshot| {
            let is_checking = snapshot.solution.is_some() && goal == Goal::Uniqueness;
            *written.lock() = Latest {
                phase: if is_checking { Phase::CheckingUniqueness } else { Phase::Searching },
                stats: snapshot.stats,
                partial_grid: (snapshot.partial_grid)(),
                solution: snapshot.solution.map(<[u8]>::to_vec),
            };
        };
        let reporting = async {
            loop {
                tokio::time::sleep(options.interval).await;
                outbox
                    .send(|| Event::Progress(self.progress(&latest.lock(), options)).into())
                    .await?;
            }
        };
        tokio::select! {
            outcome = self.search(job, Some(Box::new(report))) => outcome,
            Err::<Infallible, Status>(status) = reporting => Err(status),
        }
    }

    pub fn first_progress(&self, phase: Phase, options: ProgressOptions) -> Progress {
        let puzzle = Some(self.puzzle.echo());
        Progress { puzzle, ..self.progress(&self.at_start(phase), options) }
    }

    fn at_start(&self, phase: Phase) -> Latest {
        let partial_grid = self.puzzle.grid.cells().to_vec();
        Latest { phase, stats: Stats::default(), partial_grid, solution: None }
    }

    fn progress(&self, latest: &Latest, options: ProgressOptions) -> Progress {
        Progress {
            phase: latest.phase.into(),
            stats: Some(self.stats(latest.stats)),
            filled_cells: latest.partial_grid.iter().filter(|&&value| value != 0).count() as u32,
            total_cells: latest.partial_grid.len() as u32,
            partial_grid: options
                .include_partial_grid
                .then(|| self.puzzle.answer(&latest.partial_grid)),
            solution: latest.solution.as_ref().map(|cells| self.puzzle.answer(cells)),
            puzzle: None,
        }
    }

    /// There are no `answers` if time ran out in the queue.
    fn outcome(&self, answers: Option<&Answers>) -> Outcome {
        let verdict = answers.map_or(Verdict::TimedOut, |answers| answers.verdicts[0]);
        self.call.note_verdicts(verdict.into(), 1);
        let other = answers.filter(|_| verdict == Verdict::Multiple).map(|a| &a.other_solutions);
        let conflicts = (verdict == Verdict::NoSolution).then(|| self.puzzle.grid.conflicts());
        Outcome {
            verdict: proto::Verdict::from(verdict).into(),
            solution: answers.and_then(|a| a.solution(0)).map(|cells| self.puzzle.answer(cells)),
            other_solution: other.map(|cells| self.puzzle.answer(cells)),
            conflicts: conflicts.into_iter().flatten().map(Into::into).collect(),
            stats: Some(self.stats(answers.map(|answers| answers.stats).unwrap_or_default())),
            puzzle: Some(self.puzzle.echo()),
        }
    }

    fn stats(&self, Stats { guesses, backtracks }: Stats) -> proto::SearchStats {
        proto::SearchStats {
            elapsed: self.call.arrival.elapsed().try_into().ok(),
            guesses,
            backtracks,
        }
    }
}
