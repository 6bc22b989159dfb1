//! What only a rigged server can show. `tests/` has the rest.

use tonic::Code;

use super::{Limits, Listening, Service};
use crate::grid::{self, Shape};
use crate::proto::sudoku_service_client::SudokuServiceClient;
use crate::proto::{CheckUniqueRequest, Grid, Verdict};

const RIGGED_SIZE: usize = 14;

pub fn panic_if_rigged(puzzle: &grid::Grid) {
    assert_ne!(puzzle.shape().size(), RIGGED_SIZE, "this panic is the test's own");
}

#[tokio::test]
async fn a_panic_fails_its_own_call_and_frees_its_thread() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (threads, max_calls) = (1.try_into().unwrap(), 1.try_into().unwrap());
    let service = Service::new(Limits { threads, max_calls, ..Limits::default() });
    tokio::spawn(async move {
        service.serve(listener, Listening::default(), std::future::pending()).await
    });

    let mut client = SudokuServiceClient::connect(url).await.unwrap();
    let mut check_empty = async |size| {
        let puzzle =
            Some(Grid::of_cells(Shape::for_size(size, None).unwrap(), &vec![0; size * size]));
        client.check_unique(CheckUniqueRequest { puzzle, time_limit: None }).await
    };
    assert_eq!(check_empty(RIGGED_SIZE).await.unwrap_err().code(), Code::Internal);
    let outcome = check_empty(16).await.unwrap().into_inner().outcome.unwrap();
    assert_eq!(outcome.verdict(), Verdict::Multiple);
}
