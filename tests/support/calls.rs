//! Requests that tests and benchmarks send.

#![allow(dead_code, reason = "each program that includes this file uses a part of it")]

use sudoku_service::grid;
use sudoku_service::proto::{solve_response::Event, *};
use tonic::{Status, Streaming};

use crate::puzzles::{ENDLESS, pack, parse};
use crate::server::{Client, PATIENCE};

pub const EASY: &str =
    "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
pub const EASY_SOLUTION: &str =
    "534678912672195348198342567859761423426853791713924856961537284287419635345286179";

pub fn millis(count: u64) -> Option<prost_types::Duration> {
    std::time::Duration::from_millis(count).try_into().ok()
}

pub fn message(puzzle: &grid::Grid) -> Grid {
    Grid::of_cells(puzzle.shape(), puzzle.cells())
}

pub fn bytes_of(grid: &Grid) -> Vec<u8> {
    grid.cells.iter().map(|&value| value as u8).collect()
}

pub fn endless() -> Grid {
    message(&parse(ENDLESS))
}

/// Quick, but too large to be tried on the calling task.
pub fn empty_16x16() -> Grid {
    message(&parse(&".".repeat(256)))
}

pub fn solve_request(puzzle: Grid) -> SolveRequest {
    let (puzzle, progress_interval) = (Some(puzzle), millis(10));
    SolveRequest { puzzle, check_unique: true, progress_interval, ..SolveRequest::default() }
}

pub fn check_request(puzzle: Grid) -> CheckUniqueRequest {
    CheckUniqueRequest { puzzle: Some(puzzle), time_limit: None }
}

pub fn batch_request(puzzles: &[grid::Grid]) -> SolveBatchRequest {
    let shape = puzzles[0].shape();
    SolveBatchRequest {
        size: shape.size() as u32,
        box_shape: Some(shape.into()),
        puzzles: pack(puzzles).into(),
        check_unique: true,
        ..SolveBatchRequest::default()
    }
}

pub async fn check(client: &Client, puzzle: Grid) -> Result<Outcome, Status> {
    Ok(client.clone().check_unique(check_request(puzzle)).await?.into_inner().outcome.unwrap())
}

pub async fn solve(
    client: &Client,
    request: SolveRequest,
) -> Result<Streaming<SolveResponse>, Status> {
    Ok(client.clone().solve(request).await?.into_inner())
}

pub async fn next_progress(events: &mut Streaming<SolveResponse>) -> Progress {
    match events.message().await.unwrap().unwrap().event.unwrap() {
        Event::Progress(progress) => progress,
        Event::Outcome(outcome) => panic!("the search ended: {outcome:?}"),
    }
}

/// Reads a `Solve` stream to its end.
pub async fn finish(
    mut events: Streaming<SolveResponse>,
) -> Result<(Vec<Progress>, Outcome), Status> {
    let mut seen = Vec::new();
    loop {
        match events.message().await?.expect("an outcome comes last").event.unwrap() {
            Event::Progress(progress) => seen.push(progress),
            Event::Outcome(outcome) => {
                assert_eq!(events.message().await?, None);
                return Ok((seen, outcome));
            }
        }
    }
}

/// The responses to `requests`, and the status that ended the stream.
pub async fn batch(
    client: &Client,
    requests: Vec<SolveBatchRequest>,
) -> (Vec<SolveBatchResponse>, Result<(), Status>) {
    let mut responses = Vec::new();
    let ending = async {
        let mut stream =
            client.clone().solve_batch(tokio_stream::iter(requests)).await?.into_inner();
        while let Some(response) = stream.message().await? {
            responses.push(response);
        }
        Ok(())
    };
    let ending = ending.await;
    (responses, ending)
}

/// Tries `call` until the server has room for it.
pub async fn admitted<T>(mut call: impl AsyncFnMut() -> Result<T, Status>) -> T {
    let start = std::time::Instant::now();
    loop {
        match call().await {
            Ok(answer) => return answer,
            Err(status) => assert!(
                status.code() == tonic::Code::ResourceExhausted && start.elapsed() < PATIENCE,
                "{status}"
            ),
        }
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
}
