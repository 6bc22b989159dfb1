//! The rate and latency of single calls, beside the same server's health check.

#[path = "../tests/support/calls.rs"]
mod calls;
#[path = "../tests/support/puzzles.rs"]
mod puzzles;
#[path = "../tests/support/server.rs"]
mod server;

use std::time::{Duration, Instant};

use fastrand::Rng;
use futures_util::future::join_all;
use sudoku_service::grid::{Grid, Shape};
use sudoku_service::proto::{self, Verdict};
use tonic::transport::Channel;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use calls::{check_request, finish, message, solve_request};
use server::{Client, Server};

const KINDS: [&str; 4] = ["health Check", "CheckUnique", "CheckUnique, text", "Solve"];
/// The kinds take turns, so that a noisy moment does not favour one.
const ROUNDS: usize = 10;
const TURN: Duration = Duration::from_millis(200);

struct Caller {
    sudoku: Client,
    health: HealthClient<Channel>,
}

impl Caller {
    async fn call(&mut self, kind: &str, puzzle: &Grid) {
        let mut check = async |grid| {
            self.sudoku
                .check_unique(check_request(grid))
                .await
                .unwrap()
                .into_inner()
                .outcome
                .unwrap()
        };
        let outcome = match kind {
            "CheckUnique" => check(message(puzzle)).await,
            "CheckUnique, text" => {
                check(proto::Grid::of_text(puzzles::one_line(puzzle.cells()))).await
            }
            "Solve" => {
                let events = self.sudoku.solve(solve_request(message(puzzle))).await.unwrap();
                finish(events.into_inner()).await.unwrap().1
            }
            _ => return drop(self.health.check(HealthCheckRequest::default()).await.unwrap()),
        };
        assert_eq!(outcome.verdict(), Verdict::Unique);
    }
}

/// The latencies of the calls that `callers` make in one turn.
async fn turn(kind: &str, channel: &Channel, puzzles: &[Grid], callers: usize) -> Vec<Duration> {
    let end = Instant::now() + TURN;
    let caller = async |first: usize| {
        let mut caller = Caller {
            sudoku: Client::new(channel.clone()),
            health: HealthClient::new(channel.clone()),
        };
        let mut latencies = Vec::new();
        for puzzle in puzzles.iter().cycle().skip(first * 7).take_while(|_| Instant::now() < end) {
            let start = Instant::now();
            caller.call(kind, puzzle).await;
            latencies.push(start.elapsed());
        }
        latencies
    };
    join_all((0..callers).map(caller)).await.concat()
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let random = &mut Rng::with_seed(1);
    let puzzles: Vec<Grid> =
        (0..1000).map(|_| puzzles::unique_puzzle(Shape::CLASSIC, 1000, random)).collect();
    let server = Server::start("");
    let channel = server.channel();
    let mut latencies = KINDS.map(|_| [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        for (kind, [alone, crowded]) in KINDS.iter().zip(&mut latencies) {
            alone.extend(turn(kind, &channel, &puzzles, 1).await);
            crowded.extend(turn(kind, &channel, &puzzles, 64).await);
        }
    }
    let figures = latencies.map(|[mut alone, crowded]| {
        alone.sort_unstable();
        (
            crowded.len() as f64 / TURN.as_secs_f64() / ROUNDS as f64,
            alone[alone.len() / 2].as_secs_f64() * 1e6,
        )
    });
    println!("| Call | Calls/s, 64 callers | Of health's | Median µs, one caller | Of health's |");
    println!("|---|--:|--:|--:|--:|");
    for (kind, (rate, median)) in KINDS.iter().zip(figures) {
        let (share, ratio) = (100.0 * rate / figures[0].0, median / figures[0].1);
        println!("| {kind} | {rate:.0} | {share:.0}% | {median:.0} | {ratio:.2}x |");
    }
}
