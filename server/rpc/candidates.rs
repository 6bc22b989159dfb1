//! `FindCandidates`.

use std::cell::RefCell;

use tonic::Status;

use super::{batch::Batch, count::PUZZLES_A_PIECE};
use crate::proto::{self, FindCandidatesRequest, FindCandidatesResponse};
use crate::proto::{Puzzle, SolveBatchResponse};
use crate::server::call::{Call, Order};
use crate::server::work::Worker;
use crate::solver::{PossibleValues, Solver, Verdict};

pub async fn find_candidates(
    call: Call,
    request: FindCandidatesRequest,
) -> Result<FindCandidatesResponse, Status> {
    let (puzzle, time_limit) = (call.puzzle(request.puzzle)?, call.time_limit(request.time_limit)?);
    let asked = puzzle.clone();
    let values = match call.at_once(&puzzle, |worker| find(&puzzle, worker)) {
        Some(values) => values,
        None => call.unary(time_limit, move |worker| find(&asked, worker)).await?,
    };
    call.record.note_verdicts(values.verdict().into(), 1);
    let mut text = Vec::new();
    puzzle.notation.iter().for_each(|n| n.draw_pencilmarks(&[], &values.candidates, &mut text));
    Ok(FindCandidatesResponse {
        text: String::from_utf8_lossy(&text).into(),
        stats: Some(call.stats(values.stats)),
        puzzle: Some(puzzle.echo()),
        conflicts: puzzle.conflicts_if(values.verdict() == Verdict::NoSolution),
        ..values.into()
    })
}

fn find(puzzle: &Puzzle, worker: &mut Worker) -> PossibleValues {
    let (puzzles, mut found) = (puzzle.grid.as_puzzles(), None);
    worker.with(|solver: &mut Solver, worker| {
        solver.possible_values(puzzles, None, worker, &mut |values| found = Some(values));
    });
    found.expect("every puzzle is answered")
}

pub fn of_batch(batch: Batch) -> Order<SolveBatchResponse> {
    let (time_limit, record) = (Some(batch.time_limit), batch.record.clone());
    let most = batch.best_piece().min(PUZZLES_A_PIECE);
    batch.pieces(most, move |_, puzzles, worker, sink| {
        worker.with(|solver: &mut Solver, worker| {
            let worker = &RefCell::new(worker);
            solver.possible_values(puzzles, time_limit, &mut &*worker, &mut |values| {
                record.note_verdicts(values.verdict().into(), 1);
                _ = sink.append(&mut worker.borrow_mut(), |r| &mut r.candidates, values.into());
            });
        });
    })
}

impl From<PossibleValues> for FindCandidatesResponse {
    fn from(values: PossibleValues) -> Self {
        let verdict = values.verdict();
        let confirmed = if verdict == Verdict::TimedOut { values.confirmed } else { Vec::new() };
        let verdict = proto::Verdict::from(verdict).into();
        Self { candidates: values.candidates, verdict, confirmed, ..Self::default() }
    }
}
