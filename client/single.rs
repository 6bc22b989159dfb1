//! One puzzle through `Solve`, with its progress.

use bytes::Bytes;
use sudoku_service::proto::{
    Grid, Outcome, SolveBatchResponse, SolveRequest, solve_response::Event,
};
use tonic::Status;

use crate::connect::Connection;
use crate::retry::{Retry, ended_early};
use crate::{flags::Task, input::Lone, progress::Watch};

/// Gives the outcome as a batch of one, so that all answers are printed in one way.
pub async fn solve(
    connection: &Connection,
    lone: Lone<'_>,
    task: Task,
    time_limit: Option<prost_types::Duration>,
    watch: &Watch<'_>,
) -> anyhow::Result<SolveBatchResponse> {
    let request = SolveRequest {
        puzzle: Some(Grid::of_cells(lone.notation.shape, lone.cells)),
        check_unique: task.checks_unique(),
        time_limit,
        progress_interval: None,
        include_partial_grid: watch.draws_grid,
    };
    let mut retry = Retry::new();
    let outcome = loop {
        match call(connection, request.clone(), watch).await {
            Ok(outcome) => break outcome,
            Err(status) => {
                retry.pause(status).await.map_err(|status| connection.explain(&status))?
            }
        }
    };
    let packed = |grid: Grid| Bytes::from(bytes_of(&grid));
    Ok(SolveBatchResponse {
        verdicts: vec![outcome.verdict],
        solutions: outcome.solution.map_or_else(|| vec![0; lone.cells.len()].into(), packed),
        other_solutions: outcome.other_solution.map(packed).unwrap_or_default(),
    })
}

pub fn bytes_of(grid: &Grid) -> Vec<u8> {
    grid.cells.iter().map(|&value| value.try_into().unwrap_or(u8::MAX)).collect()
}

async fn call(
    connection: &Connection,
    request: SolveRequest,
    watch: &Watch<'_>,
) -> Result<Outcome, Status> {
    let mut events = connection.client.clone().solve(request).await?.into_inner();
    loop {
        match events.message().await?.ok_or_else(ended_early)?.event {
            Some(Event::Outcome(outcome)) => return Ok(outcome),
            Some(Event::Progress(progress)) => watch.show(&progress),
            None => {}
        }
    }
}
