//! What one long search gets beside busy callers of each kind, and how long short calls take.

use std::time::{Duration, Instant};

use fastrand::Rng;
use futures_util::{StreamExt, future::join_all, stream};
use sudoku_service::grid::{Grid, Shape};
use sudoku_service::proto::{CheckUniqueRequest, SolveBatchRequest, SolveRequest, Verdict};
use tokio::time::sleep;

use crate::server::{Client, Server};
use crate::{calls::*, puzzles::*, require};

/// How long the search is watched alone. The same work is then timed beside the others.
const ALONE: Duration = Duration::from_millis(600);
const SHORT_CALL_P99: Duration = Duration::from_millis(10);
const LEAST_SHARE: f64 = 0.8;

#[derive(Clone, Copy, Debug)]
enum Rival {
    LongSearch,
    /// Of hard 25x25 puzzles, on four streams.
    Batch,
    /// Minimal 16x16 puzzles, one call after another.
    ShortCalls,
    /// Calls that each take 20 ms.
    MiddlingCalls,
}

pub async fn run() {
    let random = &mut Rng::with_seed(1);
    let mut make = |rows, effort, count| -> Vec<Grid> {
        (0..count).map(|_| unique_puzzle(Shape::new(rows, rows).unwrap(), effort, random)).collect()
    };
    let (middling, short) = (make(4, 1000, 8), [make(3, 1000, 20), make(5, 0, 20)].concat());
    for rival in [Rival::LongSearch, Rival::Batch, Rival::ShortCalls, Rival::MiddlingCalls] {
        for rivals in [1, 8] {
            let server = Server::start("--threads 1");
            let (backtracks, alone) = search(&server, |_, elapsed| elapsed >= ALONE).await;
            let busy = join_all((0..rivals).map(|_| keep_busy(rival, server.client(), &middling)));
            let measured = async {
                let (_, beside) = search(&server, |done, _| done >= backtracks).await;
                (beside, short_calls(&server.client(), &short).await)
            };
            let (beside, p99) = tokio::select! {
                measured = measured => measured,
                _ = busy => panic!("a rival stopped"),
            };
            let share = alone.div_duration_f64(beside) * f64::from(rivals + 1);
            let finding = format!(
                "beside {rivals} x {rival:?}: {:.0}% of an equal share; short calls' p99 {p99:.1?}",
                100.0 * share
            );
            require(share >= LEAST_SHARE && p99 < SHORT_CALL_P99, finding);
        }
    }
}

/// On one thread the search is the same each time, so its backtracks measure the work done.
async fn search(server: &Server, is_enough: impl Fn(u64, Duration) -> bool) -> (u64, Duration) {
    let mut events = solve(&server.client(), solve_request(endless())).await.unwrap();
    loop {
        let stats = next_progress(&mut events).await.stats.unwrap();
        let elapsed = stats.elapsed.unwrap().try_into().unwrap();
        if is_enough(stats.backtracks, elapsed) {
            return (stats.backtracks, elapsed);
        }
    }
}

async fn keep_busy(rival: Rival, client: Client, puzzles: &[Grid]) {
    match rival {
        Rival::LongSearch => {
            let request = SolveRequest { progress_interval: None, ..solve_request(endless()) };
            _ = finish(solve(&client, request).await.unwrap()).await;
        }
        Rival::Batch => {
            let hard = batch_request(&vec![parse(ENDLESS); 10]);
            let requests = stream::repeat(SolveBatchRequest { time_limit: millis(30), ..hard });
            let one_stream = async |_| {
                let responses = client.clone().solve_batch(requests.clone()).await.unwrap();
                responses.into_inner().count().await
            };
            join_all((0..4).map(one_stream)).await;
        }
        Rival::ShortCalls => {
            for puzzle in puzzles.iter().cycle() {
                check(&client, message(puzzle)).await.unwrap();
            }
        }
        Rival::MiddlingCalls => {
            let request = CheckUniqueRequest { time_limit: millis(20), ..check_request(endless()) };
            while client.clone().check_unique(request.clone()).await.is_ok() {}
        }
    }
}

/// The 99th percentile of their latency.
async fn short_calls(client: &Client, puzzles: &[Grid]) -> Duration {
    let mut latencies = Vec::new();
    for puzzle in puzzles.iter().cycle().take(300) {
        sleep(Duration::from_millis(1)).await;
        let start = Instant::now();
        assert_eq!(check(client, message(puzzle)).await.unwrap().verdict(), Verdict::Unique);
        latencies.push(start.elapsed());
    }
    latencies.sort_unstable();
    latencies[latencies.len() * 99 / 100]
}
