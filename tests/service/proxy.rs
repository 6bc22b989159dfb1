//! Through HAProxy, with the configuration that is shipped. `.ci/run` installs it.

use std::time::Duration;

use futures_util::future::try_join_all;
use sudoku_service::proto::*;
use tonic::{Code, transport::Endpoint};

use crate::program::sudoku;
use crate::replicas::balancer;
use crate::server::{Client, PATIENCE, Process, Server, free_address, http, wait_until};
use crate::{calls::*, puzzles::*, wire};

fn through_haproxy(replica: &str) -> (Process, String, Client) {
    let (haproxy, address) = balancer([replica; 2]);
    let channel = Endpoint::from_shared(format!("http://{address}")).unwrap().connect_lazy();
    (haproxy, address, Client::new(channel))
}

#[tokio::test]
#[ignore = "needs haproxy"]
async fn http1_reaches_the_page_and_the_json_routes() {
    let server = Server::start("");
    let (_haproxy, address, _) = through_haproxy(&server.address);
    assert_eq!(http(&address, "GET /", &[], b"").0, 200);
    let headers = ["Content-Type: application/json", &format!("Origin: http://{address}")];
    let body = format!(r#"{{"puzzle": {{"text": "{EASY}"}}}}"#);
    let (_, _, answer) = http(&address, "POST /v1/check-unique", &headers, body.as_bytes());
    assert!(String::from_utf8(answer).unwrap().contains("VERDICT_UNIQUE"));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs haproxy"]
async fn a_backlogged_batch_holds_up_no_other_call_and_stops_when_cancelled() {
    let server = Server::start("--threads 1");
    let (_haproxy, address, _) = through_haproxy(&server.address);
    let request = wire::framed(&batch_request(&vec![parse(ENDLESS); 1600]));
    for leaves_by_reset in [true, false] {
        let socket = tokio::net::TcpStream::connect(&address).await.unwrap();
        let (mut sender, connection) = h2::client::handshake(socket).await.unwrap();
        let connection = tokio::spawn(connection);
        let (_response, mut stream) =
            sender.send_request(wire::head("SolveBatch", &[]), false).unwrap();
        stream.send_data(request.repeat(12).into(), false).unwrap();
        wait_until(|| server.metric("held_bytes") > 7e6);
        tokio::time::sleep(Duration::from_millis(300)).await;

        let small = wire::framed(&check_request(Grid::of_text(EASY)));
        let small = wire::call(&sender, wire::head("CheckUnique", &[]), small);
        let small = tokio::time::timeout(PATIENCE, small).await.unwrap();
        assert_eq!(wire::status(small).await, Code::Ok);
        if leaves_by_reset {
            stream.send_reset(h2::Reason::CANCEL)
        } else {
            connection.abort()
        }
        server.wait_for_searches(0);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs haproxy"]
async fn one_connection_carries_more_calls_than_the_queue_holds() {
    let server = Server::start("--threads 1 --max-calls 150");
    let (_haproxy, _, client) = through_haproxy(&server.address);
    let request = SolveRequest { progress_interval: None, ..solve_request(endless()) };
    let open = try_join_all((0..150).map(|_| solve(&client, request.clone())));
    let _open = tokio::time::timeout(PATIENCE, open).await.unwrap().unwrap();
    assert_eq!(solve(&client, request.clone()).await.unwrap_err().code(), Code::ResourceExhausted);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs haproxy"]
async fn with_no_replica_the_client_says_so() {
    let (_haproxy, address, _) = through_haproxy(&free_address());
    let ran = sudoku(&format!("check --server {address}"), EASY);
    assert!(ran.code == 3 && ran.err.contains("cannot reach the server"), "{}", ran.err);
}
