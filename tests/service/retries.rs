//! The client against servers that are full, gone or replaced.

use crate::program::{converse, say, sudoku};
use crate::server::{Server, free_address};
use crate::{calls::*, replicas::*};

#[test]
fn a_collection_survives_a_restart_of_its_server() {
    let server = Server::start("");
    let address = server.address.clone();
    let replacement = assert_survives(&address, 300_000, || {
        drop(server);
        Server::start(&format!("--listen {address}"))
    });
    assert!(replacement.metric("puzzles_total") > 0.0);
}

#[test]
#[ignore = "needs haproxy"]
fn a_collection_is_spread_over_replicas_and_survives_the_loss_of_one() {
    assert_survives_the_loss_of_one(300_000);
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
