//! The client against servers that are full, gone or replaced.

use fastrand::Rng;
use sudoku_service::grid::Shape;

use crate::program::{converse, say, sudoku};
use crate::server::{Process, Server, balancer, free_address, wait_until};
use crate::{calls::*, puzzles::*};

/// Sends many puzzles to `address`, lets `fail` strike midway, and checks every answer.
fn assert_survives<T>(address: &str, fail: impl FnOnce() -> T) {
    let random = &mut Rng::with_seed(1);
    let unique = unique_puzzle(Shape::CLASSIC, 1000, random);
    let puzzles: Vec<_> = (0..300_000).map(|_| shuffled(&unique, random)).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, puzzles.iter().map(|p| one_line(p.cells()) + "\n").collect::<String>()).unwrap();

    let (mut client, mut lines) = converse(&format!("check --server {address} {}", file.path().display()));
    let mut expect = |puzzles: &[_]| {
        for puzzle in puzzles {
            let line = lines.next().unwrap();
            assert!(is_solution(puzzle, parse(line.strip_suffix("\tunique").unwrap()).cells()));
        }
    };
    expect(&puzzles[..20_000]);
    let _replacement = fail();
    expect(&puzzles[20_000..]);
    assert_eq!((lines.next(), client.0.wait().unwrap().code()), (None, Some(0)));
}

#[test]
fn a_collection_survives_a_restart_of_its_server() {
    let server = Server::start("");
    let address = server.address.clone();
    assert_survives(&address, || {
        drop(server);
        Server::start(&format!("--listen {address}"))
    });
}

#[test]
#[ignore = "needs haproxy"]
fn a_collection_is_spread_over_replicas_and_survives_the_loss_of_one() {
    let (one, other) = (Server::start(""), Server::start(""));
    let (_haproxy, address): (Process, _) = balancer([&one, &other]);
    assert_survives(&address, || {
        wait_until(|| one.metric("puzzles_total") > 0.0 && other.metric("puzzles_total") > 0.0);
        drop(one);
    });
}

#[tokio::test(flavor = "multi_thread")]
async fn the_client_waits_for_room_in_a_full_queue() {
    let server = Server::start("--threads 1 --max-calls 1");
    let occupant = solve(&server.client(), solve_request(endless())).await.unwrap();
    let (mut client, mut lines) = converse(&format!("check --server {}", server.url()));
    say(&mut client, &".".repeat(256));
    assert_eq!(server.next_log("call")["status"], "RESOURCE_EXHAUSTED");
    drop(occupant);
    assert!(lines.next().unwrap().ends_with("\tmultiple"));
}

#[test]
fn an_unreachable_server_is_named() {
    let address = free_address();
    let ran = sudoku(&format!("solve --server http://{address}"), EASY);
    assert!(ran.code == 3 && ran.out.is_empty() && ran.err.contains(&address), "{}", ran.err);
}
