//! What only a rigged server can show. `tests/` has the rest.

use tonic::Code;

use super::{Limits, Listening, Service};
use crate::grid::Shape;
use crate::proto::sudoku_service_client::SudokuServiceClient;
use crate::proto::{CheckUniqueRequest, Grid, SolveBatchRequest, Verdict};

const RIGGED_SIZE: usize = 14;

pub fn panic_if_rigged(shape: Shape) {
    assert_ne!(shape.size(), RIGGED_SIZE, "this panic is the test's own");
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

    let puzzles = vec![0; 2 * RIGGED_SIZE * RIGGED_SIZE].into();
    let request = SolveBatchRequest { size: RIGGED_SIZE as u32, puzzles, ..Default::default() };
    let mut responses = client.solve_batch(tokio_stream::iter([request])).await.unwrap();
    assert_eq!(responses.get_mut().message().await.unwrap_err().code(), Code::Internal);
}
