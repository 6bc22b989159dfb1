//! Fairness, admission, deadlines, and callers who leave or stop reading.

use sudoku_service::proto::*;
use tonic::Code;
use tonic_types::StatusExt;

use crate::server::{Server, wait_until};
use crate::{calls::*, puzzles::*, wire};

fn endless_calls() -> [(&'static str, Vec<u8>); 3] {
    [
        ("Solve", wire::framed(&solve_request(endless()))),
        ("CheckUnique", wire::framed(&check_request(endless()))),
        ("SolveBatch", wire::framed(&batch_request(&[parse(ENDLESS)]))),
    ]
}

#[tokio::test(flavor = "multi_thread")]
async fn long_searches_take_turns_and_let_short_ones_through() {
    let server = Server::start("--threads 1");
    let client = server.client();
    let _batch = client
        .clone()
        .solve_batch(tokio_stream::iter(vec![batch_request(&vec![parse(ENDLESS); 50]); 9]))
        .await;
    wait_until(|| server.metric("searches_running") == 1.0);
    let mut streams = Vec::new();
    for _ in 0..3 {
        streams.push(solve(&client, solve_request(endless())).await.unwrap());
        assert_eq!(next_progress(streams.last_mut().unwrap()).await.phase(), Phase::Queued);
    }
    for events in &mut streams {
        while next_progress(events).await.stats.unwrap().backtracks < 100 {}
    }
    assert_eq!(check(&client, empty_16x16()).await.unwrap().verdict(), Verdict::Multiple);
    assert_eq!(check(&client, Grid::of_text(EASY)).await.unwrap().verdict(), Verdict::Unique);
    assert_eq!(server.metric("searches_running"), 1.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lone_search_borrows_idle_threads_and_gives_them_back() {
    let server = Server::start("--threads 2");
    let first = solve(&server.client(), solve_request(endless())).await.unwrap();
    server.wait_for_searches(2);
    let mut second = solve(&server.client(), solve_request(endless())).await.unwrap();
    while next_progress(&mut second).await.stats.unwrap().backtracks < 1000 {}
    wait_until(|| ["searches_running", "searches_waiting"].map(|m| server.metric(m)) == [2.0, 0.0]);
    drop((first, second));
    server.wait_for_searches(0);
}

#[tokio::test(flavor = "multi_thread")]
async fn cancelling_any_call_stops_its_search() {
    let server = Server::start("--threads 1");
    let mut sender = wire::connect(&server, 1 << 20).await;
    for (method, body) in endless_calls() {
        let (_response, mut stream) = sender.send_request(wire::head(method, &[]), false).unwrap();
        stream.send_data(body.into(), true).unwrap();
        server.wait_for_searches(1);
        stream.send_reset(h2::Reason::CANCEL);
        server.wait_for_searches(0);
        assert_eq!(server.next_log("call")["status"], "CANCELLED");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_deadline_ends_any_call_with_deadline_exceeded() {
    // With a deadline, the default time limit does not apply.
    let server = Server::start("--threads 1 --default-time-limit 10ms");
    let sender = wire::connect(&server, 1 << 20).await;
    for (method, body) in endless_calls().iter().cycle().take(9) {
        let response =
            wire::call(&sender, wire::head(method, &[("grpc-timeout", "80m")]), body.clone()).await;
        assert_eq!(wire::status(response).await, Code::DeadlineExceeded, "{method}");
        server.wait_for_searches(0);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn open_streams_fill_the_queue_and_more_are_refused_before_any_header() {
    let server = Server::start("--threads 1 --max-calls 2");
    let client = server.client();
    let first = solve(&client, solve_request(endless())).await.unwrap();
    let _second = solve(&client, solve_request(endless())).await.unwrap();

    let sender = wire::connect(&server, 1 << 20).await;
    for (method, body) in endless_calls() {
        let response = wire::call(&sender, wire::head(method, &[]), body).await;
        assert_eq!(response.headers()["grpc-status"], "8");
        assert_eq!(response.headers()["grpc-retry-pushback-ms"], "500");
    }
    let refusal = check(&client, endless()).await.unwrap_err();
    assert_eq!(refusal.get_details_retry_info().unwrap().retry_delay.unwrap().as_millis(), 500);

    drop(first);
    admitted(async || check(&client, empty_16x16()).await).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stream_that_is_not_read_lets_go_of_its_thread() {
    let server = Server::start("--threads 1 --idle-timeout 500ms");
    let request = SolveRequest { include_partial_grid: true, ..solve_request(endless()) };
    let unread = wire::call(
        &wire::connect(&server, 100).await,
        wire::head("Solve", &[]),
        wire::framed(&request),
    )
    .await;
    server.wait_for_searches(1);
    server.wait_for_searches(0);
    assert_eq!(wire::status(unread).await, Code::Aborted);
    assert_eq!(server.next_log("call")["status"], "ABORTED");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_reader_misses_progress_but_not_the_outcome() {
    let server = Server::start("--threads 1");
    let channel = tonic::transport::Endpoint::from_shared(server.url())
        .unwrap()
        .initial_stream_window_size(100);
    let request = SolveRequest { time_limit: millis(1500), ..solve_request(endless()) };
    let events = solve(&crate::server::Client::new(channel.connect_lazy()), request).await.unwrap();
    wait_until(|| server.metric(r#"puzzles_total{verdict="timeout"}"#) == 1.0);
    let (progress, outcome) = finish(events).await.unwrap();
    assert!(
        progress.len() < 10 && outcome.stats.unwrap().backtracks > 0,
        "{} were kept",
        progress.len()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_that_sends_nothing_is_ended() {
    let server = Server::start("--idle-timeout 500ms");
    let mut sender = wire::connect(&server, 1 << 20).await;
    for (method, _) in endless_calls() {
        let (response, _silent) = sender.send_request(wire::head(method, &[]), false).unwrap();
        assert_eq!(wire::status(response.await.unwrap()).await, Code::Aborted, "{method}");
        let hurried = wire::head(method, &[("grpc-timeout", "20m")]);
        let (response, _silent) = sender.send_request(hurried, false).unwrap();
        assert_eq!(wire::status(response.await.unwrap()).await, Code::DeadlineExceeded, "{method}");
    }
}

#[tokio::test]
async fn an_oversized_message_is_refused_and_the_connection_lives_on() {
    let server = Server::start("");
    let client = server.client();
    let huge =
        SolveBatchRequest { size: 9, puzzles: vec![0; 3 << 20].into(), ..Default::default() };
    assert_eq!(batch(&client, vec![huge]).await.1.unwrap_err().code(), Code::OutOfRange);
    assert_eq!(
        check(&client, Grid::of_text(".".repeat(3 << 20))).await.unwrap_err().code(),
        Code::OutOfRange
    );
    assert_eq!(check(&client, Grid::of_text(EASY)).await.unwrap().verdict(), Verdict::Unique);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_search_goes_on_beside_loops_of_short_calls() {
    let server = Server::start("--threads 1");
    let mut events = solve(&server.client(), solve_request(endless())).await.unwrap();
    let looper = async |_| {
        let client = server.client();
        let short = CheckUniqueRequest { time_limit: millis(3), ..check_request(endless()) };
        while client.clone().check_unique(short.clone()).await.is_ok() {}
    };
    let advance =
        async { while next_progress(&mut events).await.stats.unwrap().backtracks < 2000 {} };
    tokio::select! {
        _ = futures_util::future::join_all((0..3).map(looper)) => panic!("the short calls failed"),
        () = advance => {}
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_that_give_one_name_get_one_share_between_them() {
    let server = Server::start("--threads 1");
    let start = async |name: &str| {
        let mut request = tonic::Request::new(solve_request(endless()));
        request.metadata_mut().insert(CALLER_HEADER, name.parse().unwrap());
        server.client().solve(request).await.unwrap().into_inner()
    };
    let mut many = futures_util::future::join_all((0..8).map(|_| start("many"))).await;
    let mut lone = start("lone").await;
    // The two searches are the same, so their backtracks measure their time.
    let mut progress = next_progress(&mut lone).await.stats.unwrap();
    while progress.backtracks < 2000 {
        progress = next_progress(&mut lone).await.stats.unwrap();
    }
    let until = progress.elapsed.map(|time| (time.seconds, time.nanos));
    let mut other = next_progress(&mut many[0]).await.stats.unwrap();
    while other.elapsed.map(|time| (time.seconds, time.nanos)) < until {
        other = next_progress(&mut many[0]).await.stats.unwrap();
    }
    assert!(other.backtracks < 1000, "{other:?}");
}
