//! `Rate`.

use tonic::Status;

use super::batch::Batch;
use crate::logic::{End, Rated, Rater};
use crate::proto::{self, Puzzle, RateRequest, RateResponse, SolveBatchResponse};
use crate::server::call::{Call, Order};
use crate::server::work::Worker;
use crate::solver::{Solver, Verdict};

pub async fn rate(call: Call, request: RateRequest) -> Result<RateResponse, Status> {
    let (puzzle, time_limit) = (call.puzzle(request.puzzle)?, call.time_limit(request.time_limit)?);
    let echo = Some(puzzle.echo());
    let response = match call.at_once(&puzzle, |worker| run(&puzzle, worker)) {
        Some(response) => response,
        None => call.unary(time_limit, move |worker| run(&puzzle, worker)).await?,
    };
    call.record.note_verdicts(response.verdict(), 1);
    Ok(RateResponse { puzzle: echo, ..response })
}

pub fn of_batch(batch: Batch) -> Order<SolveBatchResponse> {
    batch.each(|response| &mut response.ratings, run)
}

fn run(puzzle: &Puzzle, worker: &mut Worker) -> RateResponse {
    let found = worker.with(|rater: &mut Rater, worker| {
        worker.with(|solver: &mut Solver, worker| {
            rater.check_and_rate(puzzle.grid.as_puzzles(), solver, worker)
        })
    });
    match found {
        Ok(rated) => rated.into(),
        Err(verdict) => RateResponse {
            verdict: proto::Verdict::from(verdict).into(),
            timed_out: verdict == Verdict::TimedOut,
            conflicts: puzzle.grid.conflicts().into_iter().map(Into::into).collect(),
            ..RateResponse::default()
        },
    }
}

impl From<Rated> for RateResponse {
    fn from(rated: Rated) -> Self {
        Self {
            verdict: proto::Verdict::Unique.into(),
            rating: rated.rating.number(),
            difficulty: proto::Difficulty::from(rated.rating.difficulty()).into(),
            technique: rated.technique.map_or("", |technique| technique.name()).to_owned(),
            lower_bound: !rated.is_solved(),
            timed_out: matches!(rated.end, End::Stopped | End::TimedOut),
            ..Self::default()
        }
    }
}
