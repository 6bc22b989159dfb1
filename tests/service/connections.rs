//! Limits and timers on connections.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use sudoku_service::proto::*;
use tonic::Code;

use crate::server::{PATIENCE, Server, wait_until};
use crate::{calls::*, puzzles::*, wire, wire::PREFACE};

/// Whether the server closes a connection that says `greeting` and then nothing.
pub fn is_closed_after(server: &Server, greeting: &[u8]) -> bool {
    reply_to(server, greeting).is_some()
}

/// All that the server says to `greeting`, if it then closes the connection.
pub fn reply_to(server: &Server, greeting: &[u8]) -> Option<Vec<u8>> {
    let mut socket = TcpStream::connect(&server.address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    _ = socket.write_all(greeting);
    let mut reply = Vec::new();
    let ending = socket.read_to_end(&mut reply);
    (!ending.is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock)).then_some(reply)
}

#[tokio::test(flavor = "multi_thread")]
async fn streams_on_a_connection_are_limited() {
    let server = Server::start("");
    let sender = wire::connect(&server, 1 << 20).await;
    wait_until(|| sender.current_max_send_streams() == 1024);
}

#[test]
fn a_connection_that_keeps_making_the_server_reset_streams_is_closed() {
    // Each frame opens a stream with a request that has a method and nothing else.
    let headers = |stream: u32| [&[0, 0, 1, 1, 5][..], &stream.to_be_bytes(), &[0x83]].concat();
    let frames: Vec<u8> = (1..4000).step_by(2).flat_map(headers).collect();
    assert!(is_closed_after(&Server::start("--keepalive 1h"), &[PREFACE, &frames].concat()));
}

#[test]
fn a_caller_that_never_speaks_is_dropped_and_holds_up_no_other() {
    let server = Server::start("");
    let mut silent = TcpStream::connect(&server.address).unwrap();
    assert_eq!(server.http("GET /healthz", &[], b"").0, 200);
    silent.set_nonblocking(true).unwrap();
    assert!(silent.read(&mut [0]).is_err(), "it was closed before the other was served");
    assert!(is_closed_after(&server, b""));
}

#[test]
fn a_caller_that_does_not_answer_pings_is_dropped() {
    assert!(is_closed_after(&Server::start("--keepalive 100ms"), PREFACE));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stream_outlives_many_pings() {
    let server = Server::start("--threads 1 --keepalive 500ms");
    let request = SolveRequest { time_limit: millis(2500), ..solve_request(endless()) };
    let (_, outcome) = finish(solve(&server.client(), request).await.unwrap()).await.unwrap();
    assert_eq!(outcome.verdict(), Verdict::TimedOut);
}

#[tokio::test(flavor = "multi_thread")]
async fn unread_progress_does_not_make_a_client_close_its_connection() {
    let server = Server::start("--threads 1");
    let client = server.client();
    let request = SolveRequest { time_limit: millis(3000), ..solve_request(endless()) };
    let unread = solve(&client, request).await.unwrap();
    assert_eq!(server.next_log("call")["status"], "OK");
    assert_eq!(check(&client, Grid::of_text(EASY)).await.unwrap().verdict(), Verdict::Unique);
    assert_eq!(finish(unread).await.unwrap().1.verdict(), Verdict::TimedOut);
}

/// Without `TCP_NODELAY`, an outcome waits 40 ms for the delayed acknowledgement of its progress.
#[tokio::test]
async fn small_messages_are_not_held_back() {
    let server = Server::start("");
    let (client, mut times) = (server.client(), Vec::new());
    for _ in 0..40 {
        let start = Instant::now();
        finish(solve(&client, solve_request(message(&parse(&".".repeat(100))))).await.unwrap())
            .await
            .unwrap();
        times.push(start.elapsed());
    }
    assert!(times[20..].iter().any(|&time| time < Duration::from_millis(35)), "{times:?}");
}

#[tokio::test]
async fn bytes_that_are_not_a_message_fail_their_call_alone() {
    let server = Server::start("");
    let sender = wire::connect(&server, 1 << 20).await;
    let good = wire::framed(&check_request(Grid::of_text(EASY)));
    for (method, body, code) in [
        ("CheckUnique", vec![0, 0, 0, 0, 2, 0xff, 0xff], Code::Internal),
        ("Guess", good.clone(), Code::Unimplemented),
        ("CheckUnique", good, Code::Ok),
    ] {
        assert_eq!(
            wire::status(wire::call(&sender, wire::head(method, &[]), body).await).await,
            code
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn backlogged_batches_hold_up_no_other_call_on_their_connection() {
    let server = Server::start("--threads 1");
    let (client, mut open) = (server.client(), Vec::new());
    for _ in 0..4 {
        let requests = std::iter::repeat(batch_request(&vec![parse(ENDLESS); 1600]));
        open.push(client.clone().solve_batch(tokio_stream::iter(requests)).await.unwrap());
    }
    // Each has then filled its look-ahead and its window.
    wait_until(|| server.metric("held_bytes") > 4.0 * 7e6);
    let small = tokio::time::timeout(PATIENCE, check(&client, Grid::of_text(EASY))).await;
    assert_eq!(small.unwrap().unwrap().verdict(), Verdict::Unique);
}

#[tokio::test(flavor = "multi_thread")]
async fn thousands_of_tiny_requests_may_wait_behind_a_slow_one() {
    let server = Server::start("--threads 1");
    let mut sender = wire::connect(&server, 1 << 20).await;
    let (response, mut stream) = sender.send_request(wire::head("SolveBatch", &[]), false).unwrap();
    let slow = SolveBatchRequest { time_limit: millis(500), ..batch_request(&[parse(ENDLESS)]) };
    stream.send_data(wire::framed(&slow).into(), false).unwrap();
    let tiny = bytes::Bytes::from(wire::framed(&batch_request(&[parse(".321..3..4..21..")])));
    for left in (0..10_000).rev() {
        stream.send_data(tiny.clone(), left == 0).unwrap();
    }
    assert_eq!(wire::status(response.await.unwrap()).await, Code::Ok);
    assert_eq!(server.next_log("call")["puzzles"], 10_001);
}

#[tokio::test]
async fn a_request_may_be_gzipped() {
    let server = Server::start("");
    let client = server.client().send_compressed(tonic::codec::CompressionEncoding::Gzip);
    assert_eq!(check(&client, Grid::of_text(EASY)).await.unwrap().verdict(), Verdict::Unique);
    let (responses, _) = batch(&client, vec![batch_request(&vec![parse(EASY); 99])]).await;
    assert!(responses[0].verdicts().eq([Verdict::Unique; 99]));
    assert!(check(&client, Grid::of_text(".".repeat(50 << 20))).await.is_err());
}

#[tokio::test]
async fn timers_may_be_as_long_as_their_flags_can_say() {
    let forever = "500000000000years";
    let flags =
        ["keepalive", "idle-timeout", "max-time-limit", "default-time-limit", "shutdown-grace"];
    let server = Server::start(&flags.map(|flag| format!("--{flag} {forever} ")).concat());
    let events = solve(&server.client(), solve_request(empty_16x16())).await.unwrap();
    assert_eq!(finish(events).await.unwrap().1.verdict(), Verdict::Multiple);
    batch(&server.client(), vec![batch_request(&[parse(EASY)])]).await.1.unwrap();
    assert_eq!(server.http("GET /healthz", &[], b"").0, 200);
}
