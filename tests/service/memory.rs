//! The memory budget. The load run measures the process itself, under larger floods.

use tonic::Code;

use crate::server::{Server, wait_until};
use crate::stalls::{Stall, assert_work_gets_through};
use crate::{calls::*, puzzles::parse, wire};

const BUDGET_OF_ONE_THREAD: f64 = (160 << 20) as f64;
const CHECK: &str = "grpc.health.v1.Health/Check";

#[tokio::test(flavor = "multi_thread")]
async fn callers_that_stall_are_evicted_and_shut_out_nobody() {
    let floods = [
        (Stall::UnreadBatch, 100),
        (Stall::UnreadList, 300),
        (Stall::HalfSentBatch, 200),
        (Stall::HalfSentJson, 500),
    ];
    for (stall, callers) in floods {
        let server = Server::start("--threads 1");
        let _held = stall.hold(&server, callers).await;
        wait_until(|| server.metric("evictions_total") > 0.0);
        assert_work_gets_through(&server).await;
        assert!(server.metric("held_bytes") <= BUDGET_OF_ONE_THREAD, "{stall:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_caller_holds_is_charged_and_given_back() {
    let server = Server::start("--threads 1");
    let at_rest = server.metric("held_bytes");
    for stall in [Stall::UnreadReflection, Stall::HalfSentCall, Stall::HalfSentFrame] {
        let held = stall.hold(&server, 100).await;
        wait_until(|| server.metric("held_bytes") > 100.0 * 65_000.0);
        drop(held);
        wait_until(|| server.metric("held_bytes") <= at_rest);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn unread_streams_give_up_their_places() {
    let server = Server::start("--threads 1 --max-calls 2");
    let _held = Stall::UnreadList.hold(&server, 2).await;
    assert_work_gets_through(&server).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_response_that_is_never_read_is_dropped_and_not_logged_as_ok() {
    let server = Server::start("--idle-timeout 200ms");
    let body = wire::framed(&batch_request(&vec![parse(EASY); 100]));
    let sender = wire::connect(&server, 100).await;
    let unread = wire::call(&sender, wire::head("SolveBatch", &[]), body).await;
    assert_eq!(server.next_log("call")["status"], "ABORTED");
    let mut body = unread.into_body();
    while body.data().await.expect("the stream was reset").is_ok() {}
}

#[tokio::test]
async fn health_refuses_a_large_message_at_its_first_bytes() {
    let server = Server::start("");
    let (mut sender, head) = (wire::connect(&server, 1 << 20).await, wire::head(CHECK, &[]));
    let (response, mut stream) = sender.send_request(head, false).unwrap();
    stream.send_data([0, 0, 0x3d, 0, 0][..].into(), false).unwrap();
    assert_eq!(wire::status(response.await.unwrap()).await, Code::OutOfRange);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_message_is_charged_for_as_soon_as_its_length_is_announced() {
    let server = Server::start("");
    let mut sender = wire::connect(&server, 1 << 20).await;
    let (_response, mut stream) =
        sender.send_request(wire::head("SolveBatch", &[]), false).unwrap();
    stream.send_data([0, 0, 0x20, 0, 0][..].into(), false).unwrap();
    wait_until(|| server.metric("held_bytes") > f64::from(2 << 20));
}
