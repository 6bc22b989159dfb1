//! The real server under load and faults, on loopback. Needs Linux and `haproxy`.

#[path = "../../tests/support/calls.rs"]
mod calls;
#[path = "../../tests/support/puzzles.rs"]
mod puzzles;
#[path = "../../tests/support/replicas.rs"]
mod replicas;
#[path = "../../tests/support/server.rs"]
mod server;
mod soak;
mod usage;

use std::collections::BTreeMap;
use std::process::{ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use fastrand::Rng;
use futures_util::future::join_all;
use sudoku_service::grid::{Grid, Shape};
use sudoku_service::proto::{SolveRequest, Verdict};
use tokio::time::sleep;
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use server::{CLIENT, Process, Server, command};
use {calls::*, puzzles::*};

#[derive(Parser)]
struct Flags {
    /// [default: all]
    parts: Vec<Part>,
    /// The length of the soak; the long search gets half as long
    #[arg(long, default_value = "10m", value_parser = humantime::parse_duration)]
    duration: Duration,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    Fairness,
    Flood,
    Replicas,
    LongSearch,
    Soak,
}

static HAS_MISSED: AtomicBool = AtomicBool::new(false);

fn require(is_met: bool, finding: String) {
    println!("{} {finding}", if is_met { "ok    " } else { "MISSED" });
    HAS_MISSED.fetch_or(!is_met, Relaxed);
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Flags { parts, duration, .. } = Flags::parse();
    for part in if parts.is_empty() { Part::value_variants() } else { &parts } {
        println!("{part:?}");
        match part {
            Part::Fairness => fairness().await,
            Part::Flood => flood().await,
            Part::Replicas => {
                replicas::assert_survives_the_loss_of_one(1_000_000);
                println!(
                    "ok     a million right answers, in order, with one of two replicas killed"
                );
            }
            Part::LongSearch => long_search(duration / 2).await,
            Part::Soak => soak::run(duration).await,
        }
    }
    ExitCode::from(u8::from(HAS_MISSED.load(Relaxed)))
}

async fn p99(mut call: impl AsyncFnMut(usize)) -> Duration {
    let mut latencies = Vec::new();
    for index in 0..500 {
        sleep(Duration::from_millis(2)).await;
        let start = Instant::now();
        call(index).await;
        latencies.push(start.elapsed());
    }
    latencies.sort_unstable();
    latencies[latencies.len() * 99 / 100]
}

async fn fairness() {
    let (server, random) = (Server::start(""), &mut Rng::with_seed(1));
    let (client, channel) = (server.client(), server.channel());
    let small: Vec<Grid> = (0..500).map(|_| unique_puzzle(Shape::CLASSIC, 1000, random)).collect();
    let large = [unique_puzzle(Shape::new(5, 5).unwrap(), 0, random)];
    let hard = 4 * std::thread::available_parallelism().unwrap().get();
    let _busy = join_all((0..hard).map(|_| solve(&client, solve_request(endless())))).await;
    sleep(Duration::from_secs(1)).await;

    let limit = Duration::from_millis(10);
    for (name, set) in [("9x9", &small[..]), ("easy 25x25", &large)] {
        let p99 = p99(async |index| {
            assert_eq!(
                check(&client, message(&set[index % set.len()])).await.unwrap().verdict(),
                Verdict::Unique
            );
        });
        let p99 = p99.await;
        require(
            p99 < limit,
            format!("{name} CheckUnique beside {hard} hard searches: p99 {p99:.1?}"),
        );
    }
    let mut health = HealthClient::new(channel);
    let p99 = p99(async |_| drop(health.check(HealthCheckRequest::default()).await.unwrap())).await;
    require(p99 < limit, format!("health Check: p99 {p99:.1?}"));
}

async fn flood() {
    let server = Server::start("");
    let clients: Vec<_> = (0..10).map(|_| server.client()).collect();
    let start = |time_limit| {
        let request =
            SolveRequest { time_limit, progress_interval: None, ..solve_request(endless()) };
        join_all(
            clients.iter().cycle().take(1000).map(move |client| solve(client, request.clone())),
        )
    };
    let endings = start(millis(10_000)).await.into_iter().map(async |events| match events {
        Ok(events) => finish(events).await.unwrap().1.verdict().word(),
        Err(status) if status.code() == Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Err(status) => panic!("{status}"),
    });
    let mut tally = BTreeMap::<_, u32>::new();
    join_all(endings).await.into_iter().for_each(|ending| *tally.entry(ending).or_default() += 1);
    let peak = usage::of(&server.process).peak_megabytes;
    require(
        peak < 1000 && tally.keys().eq(&["RESOURCE_EXHAUSTED", "timeout"]),
        format!("1,000 hard calls: {tally:?}, at most {peak} MB"),
    );

    let calls = start(None).await;
    sleep(Duration::from_secs(3)).await;
    drop(calls);
    let idle = usage::time_until_idle(&server.process).await;
    require(idle.as_millis() < 200, format!("idle {idle:.0?} after all were cancelled"));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, ENDLESS.repeat(1000)).unwrap();
    let flags = format!("check --streams 30 --server {} {}", server.url(), file.path().display());
    let client = Process(command(CLIENT, &flags).stdout(Stdio::null()).spawn().unwrap());
    sleep(Duration::from_secs(3)).await;
    let searches = server.metric("searches_");
    drop(client);
    let idle = usage::time_until_idle(&server.process).await;
    require(
        idle.as_millis() < 200,
        format!("idle {idle:.0?} after a client with {searches} searches was killed"),
    );
}

async fn long_search(duration: Duration) {
    let server = Server::start("--threads 1");
    let client = server.client();
    let request = SolveRequest {
        time_limit: millis(600_000),
        progress_interval: None,
        ..solve_request(endless())
    };
    let (mut events, start) = (solve(&client, request).await.unwrap(), Instant::now());
    let (mut backtracks, mut last_news, mut longest_silence) = (0, start, Duration::ZERO);
    while start.elapsed() < duration {
        let now = next_progress(&mut events).await.stats.unwrap().backtracks;
        longest_silence = longest_silence.max(last_news.elapsed());
        if std::mem::replace(&mut backtracks, now) < now {
            last_news = Instant::now();
        }
    }
    let peak = usage::of(&server.process).peak_megabytes;
    let finding = format!(
        "{backtracks} backtracks in {duration:?}, at most {peak} MB, news at least every {longest_silence:.0?}"
    );
    require(peak < 256 && longest_silence.as_secs() == 0, finding);

    let cancelled = Instant::now();
    drop(events);
    while server.metric("searches_running") > 0.0 {
        tokio::task::yield_now().await;
    }
    require(
        cancelled.elapsed().as_millis() < 10,
        format!("stopped {:.1?} after the cancel", cancelled.elapsed()),
    );
}
