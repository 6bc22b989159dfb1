//! `Minimize`, `Repair` and `Canonicalize`, which each answer a puzzle with another.

use bytes::Bytes;
use tonic::Status;

use super::batch::Batch;
use crate::grid::{Grid, text::Symbols};
use crate::proto::{self, CanonicalizeRequest, CanonicalizeResponse, Puzzle, bad_request};
use crate::proto::{MinimizeRequest, MinimizeResponse, RepairRequest, RepairResponse};
use crate::proto::{SolveBatchResponse, Verdict};
use crate::server::call::{Call, Order};
use crate::server::work::Worker;
use crate::setter::{Copies, Setter, SetterError, Symmetry, added_cells};

pub async fn minimize(call: Call, request: MinimizeRequest) -> Result<MinimizeResponse, Status> {
    let (puzzle, time_limit) = (call.puzzle(request.puzzle)?, call.time_limit(request.time_limit)?);
    let (symmetry, echo) = (proto::symmetry("symmetry", request.symmetry)?, Some(puzzle.echo()));
    let response =
        call.unary(time_limit, move |worker| minimized(&puzzle, symmetry, worker)).await?;
    refuse(&response.refusal)?;
    call.record.note_verdicts(response.verdict(), 1);
    Ok(MinimizeResponse { puzzle: echo, ..response })
}

pub fn minimize_batch(
    batch: Batch,
    task: &MinimizeRequest,
) -> Result<Order<SolveBatchResponse>, Status> {
    let symmetry = proto::symmetry("minimize.symmetry", task.symmetry)?;
    Ok(batch
        .each(|all| &mut all.minimized, move |puzzle, worker| minimized(puzzle, symmetry, worker)))
}

fn minimized(puzzle: &Puzzle, symmetry: Symmetry, worker: &mut Worker) -> MinimizeResponse {
    let mut response = MinimizeResponse::default();
    match worker
        .with(|setter: &mut Setter, worker| setter.minimize(&puzzle.grid, symmetry, None, worker))
    {
        Ok(less) => {
            response.set_verdict(Verdict::Unique);
            response.result = Some(puzzle.answer(less.puzzle.cells()));
            response.removed = numbers(added_cells(&less.puzzle, &puzzle.grid));
            response.timed_out = !less.is_minimal;
        }
        Err(SetterError::NotUnique(verdict)) => response.set_verdict(verdict.into()),
        Err(SetterError::Stopped) => {
            response.set_verdict(Verdict::TimedOut);
            response.timed_out = true;
        }
        Err(error) => response.refusal = error.to_string(),
    }
    response.conflicts = puzzle.conflicts_if(response.verdict() == Verdict::NoSolution);
    response
}

pub async fn repair(call: Call, request: RepairRequest) -> Result<RepairResponse, Status> {
    let (puzzle, time_limit) = (call.puzzle(request.puzzle)?, call.time_limit(request.time_limit)?);
    let stated = request.solution.filter(|grid| *grid != proto::Grid::default());
    let stated = stated.map(|grid| stated_solution(&puzzle, grid)).transpose()?;
    let echo = Some(puzzle.echo());
    let work =
        move |worker: &mut Worker| repaired(&puzzle, stated.as_ref().map(Grid::cells), worker);
    let response = call.unary(time_limit, work).await?;
    refuse(&response.refusal)?;
    call.record.note_verdicts(response.verdict(), 1);
    Ok(RepairResponse { puzzle: echo, ..response })
}

/// It has the puzzle's shape and, by default, its symbols.
fn stated_solution(puzzle: &Puzzle, mut grid: proto::Grid) -> Result<Grid, Status> {
    grid.box_shape = Some(puzzle.grid.shape().into());
    if grid.symbols.is_empty() && !grid.text.is_empty() {
        let symbols = puzzle.notation.as_ref().map(|notation| &notation.symbols);
        grid.symbols = symbols.and_then(Symbols::characters).unwrap_or_default();
    }
    Ok(Puzzle::read_field("solution", Some(grid))?.grid)
}

pub fn repair_batch(batch: Batch, stated: Bytes) -> Result<Order<SolveBatchResponse>, Status> {
    let length = batch.shape.cell_count();
    if !stated.len().is_multiple_of(length) || stated.len() > batch.count() * length {
        return Err(bad_request("stated_solutions", "must hold whole grids, at most one a puzzle"));
    }
    let repair = move |index, puzzle: &Puzzle, worker: &mut Worker| {
        repaired(puzzle, stated.chunks(length).nth(index), worker)
    };
    Ok(batch.each_numbered(|all| &mut all.repairs, repair))
}

fn repaired(puzzle: &Puzzle, stated: Option<&[u8]>, worker: &mut Worker) -> RepairResponse {
    let mut response = RepairResponse::default();
    match worker
        .with(|setter: &mut Setter, worker| setter.repair(&puzzle.grid, stated, None, worker))
    {
        Ok(found) => {
            response.set_verdict(found.verdict.into());
            response.clash = numbers(found.clash);
            response.suspects = numbers(found.suspects);
            response.timed_out = found.timed_out;
            if let Some((result, solution)) = found.cure {
                response.added = numbers(added_cells(&puzzle.grid, &result));
                response.removed = numbers(added_cells(&result, &puzzle.grid));
                response.result = Some(puzzle.answer(result.cells()));
                response.solution = Some(puzzle.answer(&solution));
            }
        }
        Err(SetterError::Stopped) => {
            response.set_verdict(Verdict::TimedOut);
            response.timed_out = true;
        }
        Err(error) => response.refusal = error.to_string(),
    }
    response.conflicts = puzzle.conflicts_if(response.verdict() == Verdict::NoSolution);
    response
}

pub async fn canonicalize(
    call: Call,
    request: CanonicalizeRequest,
) -> Result<CanonicalizeResponse, Status> {
    let (puzzle, time_limit) = (call.puzzle(request.puzzle)?, call.time_limit(request.time_limit)?);
    let echo = Some(puzzle.echo());
    let response = call.unary(time_limit, move |worker| canonical(&puzzle, worker)).await?;
    refuse(&response.refusal)?;
    call.record.note_puzzles(1);
    Ok(CanonicalizeResponse { puzzle: echo, ..response })
}

pub fn canonicalize_batch(batch: Batch) -> Order<SolveBatchResponse> {
    batch.each(|all| &mut all.forms, canonical)
}

fn canonical(puzzle: &Puzzle, worker: &mut Worker) -> CanonicalizeResponse {
    let mut response = CanonicalizeResponse::default();
    match worker.with(|setter: &mut Setter, worker| setter.canonicalize(&puzzle.grid, None, worker))
    {
        Ok(found) => {
            response.result = Some(puzzle.answer(found.form.cells()));
            response.set_copies(match found.copies {
                Copies::Shuffled => proto::Copies::Shuffled,
                Copies::Relabelled => proto::Copies::Relabelled,
            });
        }
        Err(SetterError::Stopped) => response.timed_out = true,
        Err(error) => response.refusal = error.to_string(),
    }
    response
}

/// A batch goes on after a puzzle that cannot be taken, but a lone call fails.
fn refuse(refusal: &str) -> Result<(), Status> {
    if refusal.is_empty() { Ok(()) } else { Err(bad_request("puzzle", refusal)) }
}

fn numbers(cells: Vec<usize>) -> Vec<u32> {
    cells.into_iter().map(|cell| cell as u32).collect()
}
