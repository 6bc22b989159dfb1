//! Calls `Solve` and `CheckUnique`. Usage: `cargo run --example rust [ADDRESS]`.

use std::time::Duration;

use sudoku_service::proto::sudoku_service_client::SudokuServiceClient;
use sudoku_service::proto::{CheckUniqueRequest, Grid, SolveRequest, solve_response::Event};
use tonic::{Request, Status};
use tonic_types::StatusExt;

const EASY: &str = include_str!("../9x9.txt");
const HARD: &str = include_str!("../25x25.txt");

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:50051".into());
    let mut client = SudokuServiceClient::connect(format!("http://{address}")).await?;
    let solve = |text| SolveRequest {
        puzzle: Some(Grid::of_text(text)),
        check_unique: true,
        ..Default::default()
    };
    let check = |cells| CheckUniqueRequest {
        puzzle: Some(Grid { cells, ..Grid::default() }),
        time_limit: None,
    };

    // Streamed progress.
    let mut events = client.solve(solve(EASY)).await?.into_inner();
    while let Some(event) = events.message().await?.and_then(|response| response.event) {
        match event {
            Event::Progress(now) => {
                println!("progress: {} of {} cells", now.filled_cells, now.total_cells)
            }
            Event::Outcome(outcome) => print!("{}", outcome.solution.unwrap_or_default().text),
        }
    }

    let outcome = client.check_unique(check(vec![0; 81])).await?.into_inner().outcome;
    println!("empty grid: {}", outcome.unwrap_or_default().verdict().as_str_name());

    // A deadline.
    let mut request = Request::new(solve(HARD));
    request.set_timeout(Duration::from_millis(500));
    let ending: Result<(), Status> = async {
        let mut events = client.solve(request).await?.into_inner();
        while events.message().await?.is_some() {}
        Ok(())
    }
    .await;
    if let Err(status) = ending {
        println!("deadline: {:?}", status.code());
    }

    // Dropping the stream cancels the search.
    let mut events = client.solve(solve(HARD)).await?.into_inner();
    while let Some(Event::Progress(now)) =
        events.message().await?.and_then(|response| response.event)
    {
        if let backtracks @ 1.. = now.stats.unwrap_or_default().backtracks {
            println!("cancelled after {backtracks} backtracks");
            break;
        }
    }
    drop(events);

    // An error's details.
    if let Err(status) = client.check_unique(check(vec![0; 80])).await {
        for violation in status.get_details_bad_request().ok_or(status)?.field_violations {
            println!("bad field {}: {}", violation.field, violation.description);
        }
    }
    Ok(())
}
