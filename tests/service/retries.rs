//! The client against servers that are full, frozen, faulty, gone or replaced.

use std::io::{BufRead, BufReader};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Router, extract::Request};
use futures_util::{StreamExt, future::ready, stream};
use sudoku_service::proto::{SolveBatchRequest, SolveBatchResponse};
use tonic::transport::server::TcpIncoming;
use tonic::{Status, Streaming, codegen::BoxStream};

use crate::program::{converse, pencilmarks, say, sudoku};
use crate::puzzles::{ENDLESS, full_grid, one_line};
use crate::server::{Client, Server, free_address};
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

#[test]
fn a_frozen_server_is_retried_aloud_and_then_given_up() {
    // A lone puzzle, and a batch.
    for puzzles in [ENDLESS.to_owned(), ENDLESS.repeat(2)] {
        let server = Server::start("--threads 1");
        let flags = format!("check --server {} --server-timeout 200ms", server.url());
        let (mut client, mut lines) = converse(&flags);
        say(&mut client, &puzzles);
        server.wait_for_searches(1);
        server.process.signal("STOP");
        let said = std::io::read_to_string(client.0.stderr.take().unwrap()).unwrap();
        let cause = format!("sudoku: the server at {}: no answer in", server.url());
        assert_eq!(said, format!("{cause} 200ms; retrying\n{cause} 800ms\n"));
        assert_eq!((client.0.wait().unwrap().code(), lines.next()), (Some(3), None));
    }
}

#[test]
fn a_server_that_thaws_is_used_again() {
    let server = Server::start("");
    let flags = format!("check --server {} --server-timeout 500ms", server.url());
    let (mut client, mut lines) = converse(&flags);
    say(&mut client, EASY);
    lines.next().unwrap();
    server.process.signal("STOP");
    say(&mut client, EASY);
    let mut said = BufReader::new(client.0.stderr.take().unwrap()).lines();
    assert!(said.next().unwrap().unwrap().ends_with("retrying"));
    server.process.signal("CONT");
    assert_eq!(lines.next().unwrap(), format!("{EASY_SOLUTION}\tunique"));
}

/// A gRPC server without health, whose calls go to `handler` with their number. Gives the flag
/// that names it, and the count of calls.
fn mock<F: Future<Output = Response> + Send + 'static>(
    handler: impl Fn(usize, Request) -> F + Clone + Send + Sync + 'static,
) -> (String, Arc<AtomicUsize>) {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let flag = format!("--server {}", incoming.local_addr().unwrap());
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = calls.clone();
    let router = Router::new().fallback(async move |uri: Uri, request: Request| {
        match uri.path().starts_with("/sudoku") {
            true => handler(counted.fetch_add(1, Relaxed), request).await,
            false => Status::unimplemented("").into_http(),
        }
    });
    let mut server = tonic::transport::Server::builder();
    tokio::spawn(server.add_routes(router.into()).serve_with_incoming(incoming));
    (flag, calls)
}

/// Passes a `SolveBatch` call on to `upstream`, with its requests and responses changed.
async fn relay(
    call: Request,
    upstream: Client,
    ask: fn(SolveBatchRequest) -> SolveBatchRequest,
    answer: fn(Streaming<SolveBatchResponse>) -> BoxStream<SolveBatchResponse>,
) -> Response {
    let pass_on = move |call: tonic::Request<Streaming<SolveBatchRequest>>| {
        let mut upstream = upstream.clone();
        let requests = call.into_inner().filter_map(move |request| ready(request.ok().map(ask)));
        async move { upstream.solve_batch(requests).await.map(|responses| responses.map(answer)) }
    };
    let mut grpc = tonic::server::Grpc::new(tonic_prost::ProstCodec::default());
    grpc.streaming(tower::service_fn(pass_on), call).await.into_response()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failure_that_would_only_come_again_is_not_retried() {
    for puzzles in [EASY.to_owned(), format!("{EASY}\n{EASY}\n")] {
        let (flag, calls) = mock(async |_, _| Status::internal("a bug").into_http());
        let ran = sudoku(&format!("check {flag}"), &puzzles);
        assert!(ran.code == 3 && ran.err.ends_with(": a bug\n"), "{}", ran.err);
        assert_eq!(calls.load(Relaxed), 1);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_error_page_is_named_by_its_status() {
    let (flag, calls) = mock(async |call, _| {
        let status = if call < 2 { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::FORBIDDEN };
        (status, "<html>No.</html>").into_response()
    });
    let ran = sudoku(&format!("check {flag}"), EASY);
    assert!(ran.err.contains(": HTTP 503 Service Unavailable; retrying\n"), "{}", ran.err);
    assert!(ran.err.ends_with(": HTTP 403 Forbidden\n"), "{}", ran.err);
    assert_eq!((ran.code, calls.load(Relaxed)), (3, 3));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_that_breaks_midway_goes_on_from_there() {
    let server = Server::start("--threads 4");
    let upstream = server.client();
    let (flag, calls) = mock(move |_, call| {
        relay(
            call,
            upstream.clone(),
            |request| request,
            |responses| {
                // Without a pause, the status could overtake the response.
                let broken = stream::once(async {
                    tokio::time::sleep(Duration::from_millis(5)).await;
                    Err(Status::unavailable("broken"))
                });
                Box::pin(responses.take(1).chain(broken))
            },
        )
    });
    let random = &mut fastrand::Rng::with_seed(1);
    let full = |_| full_grid("3x3".parse().unwrap(), random);
    let grids: Vec<_> = (0..64).map(full).map(|g| one_line(g.cells())).collect();
    let ran = sudoku(&format!("check {flag}"), &(grids.join("\n") + "\n"));
    assert_eq!(ran.out, grids.join("\tunique\n") + "\tunique\n");
    // More breaks than may come in a row, since each came after an answer.
    assert!(calls.load(Relaxed) > 11, "{calls:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_older_server_may_be_slow_but_may_not_ignore_pencilmarks() {
    let server = Server::start("");
    let upstream = server.client();
    let (flag, calls) = mock(move |_, call| {
        let ask = |request| SolveBatchRequest { in_parts: false, candidates: vec![], ..request };
        relay(call, upstream.clone(), ask, |responses| Box::pin(responses))
    });
    let flags = format!("check {flag} --server-timeout 1s --time-limit 1200ms");
    let ran = sudoku(&flags, &format!("{EASY}\n{ENDLESS}"));
    assert_eq!((ran.verdicts(), calls.load(Relaxed)), (vec!["unique", "timeout"], 1));
    let ran = sudoku(&flags, &format!("{0}\n{0}\n", pencilmarks()));
    assert!(ran.code == 3 && ran.out.is_empty() && ran.err.contains("older"), "{}", ran.err);
}
