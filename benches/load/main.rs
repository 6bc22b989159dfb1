//! The real server under load and faults, on loopback. Needs Linux and `haproxy`.

#[path = "../../tests/support/calls.rs"]
mod calls;
#[path = "../../tests/support/puzzles.rs"]
mod puzzles;
#[path = "../../tests/support/replicas.rs"]
mod replicas;
#[path = "../../tests/support/server.rs"]
mod server;
mod sharing;
mod soak;
#[path = "../../tests/support/stalls.rs"]
mod stalls;
mod usage;
#[path = "../../tests/support/wire.rs"]
mod wire;

use std::collections::BTreeMap;
use std::process::{ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use futures_util::future::join_all;
use sudoku_service::proto::SolveRequest;
use tokio::time::sleep;
use tonic::Code;

use server::{CLIENT, Process, Server, command};
use {calls::*, puzzles::*, stalls::Stall};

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
    Stalls,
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
    _ = rlimit::increase_nofile_limit(u64::MAX);
    for part in if parts.is_empty() { Part::value_variants() } else { &parts } {
        println!("{part:?}");
        match part {
            Part::Fairness => sharing::run().await,
            Part::Stalls => stalling().await,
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

/// Each kind of stalling caller by itself, and then all at once beside a full queue of searches.
async fn stalling() {
    let alone = Stall::ALL.map(|stall| (format!("{stall:?}"), vec![stall], 0));
    for (name, kinds, searches) in alone.into_iter().chain([("All".into(), Stall::ALL.into(), 200)])
    {
        let server = Server::start("--threads 1");
        let client = server.client();
        let request = SolveRequest { progress_interval: None, ..solve_request(endless()) };
        let _searches = join_all((0..searches).map(|_| solve(&client, request.clone()))).await;
        let _held = join_all(kinds.iter().map(|stall| stall.hold(&server, stall.flood()))).await;
        sleep(Duration::from_secs(2)).await;

        let start = Instant::now();
        stalls::assert_work_gets_through(&server).await;
        let (peak, served) = (usage::of(&server.process).peak_megabytes, start.elapsed());
        let evicted = server.metric("evictions_total");
        let finding =
            format!("{name}: at most {peak} MB, {evicted} evicted, work done in {served:.0?}");
        require(peak < 512, finding);
    }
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
        peak < 512 && tally.keys().eq(&["RESOURCE_EXHAUSTED", "timeout"]),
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
