//! Valid, malformed, oversized and abandoned calls, all at once and for a long time.

use std::time::{Duration, Instant};

use fastrand::Rng;
use futures_util::future::join_all;
use sudoku_service::grid::Grid;
use sudoku_service::proto::{self, SolveRequest, Verdict};
use sudoku_service::solver::{Goal, Solver};
use tonic::Code;

use crate::server::{Client, Server};
use crate::{calls::*, puzzles::*, require, usage};

const CALLERS: u64 = 16;
const SAMPLES: u32 = 10;

/// A puzzle and its verdict. The tests hold the solver itself to an oracle.
type Known = (Grid, Verdict);

pub async fn run(duration: Duration) {
    let (server, random) = (Server::start(""), &mut Rng::with_seed(1));
    let puzzles = ["2x2", "2x3", "3x3", "3x3", "3x4", "4x4", "5x5"]
        .map(|shape| family(shape.parse().unwrap(), 100, 16, random));
    let judge = |puzzle: Grid| {
        let verdict = Solver::default()
            .solve(puzzle.as_puzzles(), Goal::Uniqueness, None, &mut ())
            .verdicts[0];
        (puzzle, verdict.into())
    };
    let known: Vec<Known> = puzzles.concat().into_iter().map(judge).collect();
    let (at_start, end) = (usage::of(&server.process), Instant::now() + duration);

    let caller = async |seed| {
        let (client, random, mut calls) = (server.client(), &mut Rng::with_seed(seed), 0u64);
        while Instant::now() < end {
            one_call(&server, &client, random.choice(&known).unwrap(), random).await;
            calls += 1;
        }
        calls
    };
    let sampler = async {
        let mut samples = Vec::new();
        for _ in 0..SAMPLES {
            tokio::time::sleep(duration / (SAMPLES + 1)).await;
            samples.push(usage::of(&server.process));
        }
        samples
    };
    let (calls, samples) = tokio::join!(join_all((0..CALLERS).map(caller)), sampler);
    println!("{} mixed calls in {duration:?}, all answered rightly", calls.iter().sum::<u64>());

    let series = |name: &str, figure: fn(&usage::Usage) -> u64| {
        let figures: Vec<u64> = samples.iter().map(figure).collect();
        let (early, late) = figures.split_at(figures.len() / 2);
        let highest = |half: &[u64]| *half.iter().max().unwrap();
        require(
            4 * highest(late) <= 5 * highest(early) + 16,
            format!("{name} over the run: {figures:?}"),
        );
    };
    series("megabytes", |usage| usage.megabytes);
    series("threads", |usage| usage.threads);
    series("descriptors", |usage| usage.descriptors as u64);
    // tokio keeps an idle blocking thread for ten seconds.
    tokio::time::sleep(Duration::from_secs(11)).await;
    let at_end = usage::of(&server.process);
    let is_back = at_end.threads <= at_start.threads && at_end.descriptors <= at_start.descriptors;
    require(is_back, format!("at rest before: {at_start:?}, and after: {at_end:?}"));
}

async fn one_call(server: &Server, client: &Client, (puzzle, verdict): &Known, random: &mut Rng) {
    let refusal = async |grid| check(client, grid).await.unwrap_err().code();
    let outcome = match random.u8(..100) {
        0 => {
            return assert_eq!(
                refusal(proto::Grid::of_text(".".repeat(3 << 20))).await,
                Code::OutOfRange
            );
        }
        1..10 => {
            let damaged = one_line(puzzle.cells()).replacen('.', "&", 1);
            return assert_eq!(refusal(proto::Grid::of_text(damaged)).await, Code::InvalidArgument);
        }
        10..20 => {
            // On a connection of its own, which goes too.
            let request = SolveRequest { include_partial_grid: true, ..solve_request(endless()) };
            let _unread = solve(&server.client(), request).await.unwrap();
            return tokio::time::sleep(Duration::from_millis(random.u64(..60))).await;
        }
        20..30 => {
            let (responses, ending) =
                batch(client, vec![batch_request(&vec![puzzle.clone(); 3]); 2]).await;
            return assert!(
                ending.is_ok() && responses.iter().flat_map(|r| r.verdicts()).eq([*verdict; 6])
            );
        }
        30..60 => {
            finish(solve(client, solve_request(message(puzzle))).await.unwrap()).await.unwrap().1
        }
        _ => check(client, message(puzzle)).await.unwrap(),
    };
    assert_eq!(outcome.verdict(), *verdict);
    assert!(
        outcome
            .solution
            .iter()
            .chain(&outcome.other_solution)
            .all(|grid| is_solution(puzzle, &bytes_of(grid)))
    );
}
