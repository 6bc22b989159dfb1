//! `SolveBatch`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use sudoku_service::proto::*;
use tokio_stream::StreamExt;
use tonic::Code;

use crate::server::{PATIENCE, Server, wait_until};
use crate::{calls::*, puzzles::*};

#[tokio::test]
async fn each_request_gets_its_answers_in_order() {
    let (server, random) = (Server::start("--threads 3"), &mut Rng::with_seed(1));
    let sets = [("3x3", 1500), ("2x5", 9), ("2x2", 300), ("3x3", 1), ("3x2", 70)]
        .map(|(shape, count)| family(shape.parse().unwrap(), 20, count, random));
    let (responses, ending) =
        batch(&server.client(), sets.iter().map(|set| batch_request(set)).collect()).await;
    assert_eq!((responses.len(), ending.is_ok()), (sets.len(), true));
    for (set, response) in sets.iter().zip(responses) {
        let length = set[0].cells().len();
        let mut others = response.other_solutions.chunks(length);
        assert!(response.verdicts().eq(set.iter().map(|puzzle| oracle_verdict(puzzle).into())));
        assert_eq!(response.solutions.len(), set.len() * length);
        for ((puzzle, verdict), solution) in
            set.iter().zip(response.verdicts()).zip(response.solutions.chunks(length))
        {
            match verdict {
                Verdict::NoSolution => assert_eq!(solution, vec![0; length]),
                _ => assert!(is_solution(puzzle, solution)),
            }
            if verdict == Verdict::Multiple {
                assert!(
                    others
                        .next()
                        .is_some_and(|other| other != solution && is_solution(puzzle, other))
                );
            }
        }
        assert_eq!(others.next(), None);
    }
}

#[tokio::test]
async fn one_slow_puzzle_times_out_alone() {
    let (server, slow) = (Server::start("--threads 1"), parse(ENDLESS));
    let easy = full_grid(slow.shape(), &mut Rng::with_seed(2));
    let request =
        SolveBatchRequest { time_limit: millis(200), ..batch_request(&[easy.clone(), slow, easy]) };
    let (responses, _) = batch(&server.client(), vec![request]).await;
    assert!(responses[0].verdicts().eq([Verdict::Unique, Verdict::TimedOut, Verdict::Unique]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_puzzle_that_made_way_for_another_call_goes_on_before_later_ones() {
    let server = Server::start("--threads 1");
    let slow =
        |limit| SolveBatchRequest { time_limit: millis(limit), ..batch_request(&[parse(ENDLESS)]) };
    let requests = tokio_stream::iter([slow(1500), slow(600_000)]);
    let mut responses = server.client().solve_batch(requests).await.unwrap().into_inner();
    server.wait_for_searches(1);
    check(&server.client(), empty_16x16()).await.unwrap();
    let first = tokio::time::timeout(PATIENCE, responses.message()).await.unwrap();
    assert!(first.unwrap().unwrap().verdicts().eq([Verdict::TimedOut]));
}

#[tokio::test(flavor = "multi_thread")]
async fn later_requests_wait_unstarted_for_the_thread() {
    let (server, slow) = (Server::start("--threads 1"), batch_request(&[parse(ENDLESS)]));
    let first = SolveBatchRequest { time_limit: millis(100), ..slow.clone() };
    let requests = tokio_stream::iter([first, slow.clone(), slow.clone(), slow]);
    let mut responses = server.client().solve_batch(requests).await.unwrap().into_inner();
    let first = tokio::time::timeout(PATIENCE, responses.message()).await.unwrap();
    assert!(first.unwrap().unwrap().verdicts().eq([Verdict::TimedOut]));
    assert_eq!(server.metric("searches_waiting"), 0.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_batch_makes_way_without_running_out_the_time_of_an_easy_puzzle() {
    let (server, easy) = (Server::start("--threads 1"), parse(&".".repeat(256)));
    let limited = |puzzles: &[_], limit| SolveBatchRequest {
        time_limit: millis(limit),
        ..batch_request(puzzles)
    };
    let requests = [limited(&[parse(ENDLESS)], 500), limited(&vec![easy; 1000], 1000)];
    let client = server.client();
    let mut responses = client.clone().solve_batch(tokio_stream::iter(requests)).await.unwrap();
    responses.get_mut().message().await.unwrap();

    let rival = CheckUniqueRequest { time_limit: millis(1500), ..check_request(endless()) };
    let rivals = (0..12).map(async |_| client.clone().check_unique(rival.clone()).await);
    futures_util::future::try_join_all(rivals).await.unwrap();
    let response = responses.get_mut().message().await.unwrap().unwrap();
    assert!(response.verdicts().eq([Verdict::Multiple; 1000]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_batch_takes_up_a_thread_that_others_let_go() {
    let server = Server::start("--threads 2");
    let open = async || {
        let request = batch_request(&[parse(ENDLESS), parse(ENDLESS)]);
        server.client().solve_batch(tokio_stream::iter([request])).await.unwrap()
    };
    // These hold all the spare blocking threads.
    let others = futures_util::future::join_all((0..8).map(|_| open())).await;
    server.wait_for_searches(16);
    let _last = open().await;
    server.wait_for_searches(17);
    drop(others);
    wait_until(|| server.metric("calls_total") == 8.0);
    // This call pauses any helper, which would otherwise count as the batch's second search.
    let _rival = solve(&server.client(), solve_request(endless())).await.unwrap();
    server.wait_for_searches(3);
}

#[tokio::test]
async fn a_malformed_request_ends_the_stream_after_the_earlier_ones() {
    let (server, good) = (Server::start(""), batch_request(&[parse(EASY)]));
    let with = |puzzles: Vec<u8>| SolveBatchRequest { puzzles: puzzles.into(), ..good.clone() };
    let cases = [
        (with([vec![0; 81 + 7], vec![b'5'; 74]].concat()), "puzzle 1: cell 7 holds 53"),
        (with(vec![0; 170]), "puzzle 2: found 8 cells"),
        (with(vec![0; 81 * 13_000]), "over 1 MiB"),
        (SolveBatchRequest { size: 0, ..good.clone() }, "size: "),
    ];
    for (bad, cause) in cases {
        let (responses, ending) =
            batch(&server.client(), vec![good.clone(), with(vec![]), bad, good.clone()]).await;
        let status = ending.unwrap_err();
        assert_eq!(responses.iter().map(|r| r.verdicts.len()).collect::<Vec<_>>(), [1, 0]);
        assert!(
            status.code() == Code::InvalidArgument && status.message().contains(cause),
            "{status}"
        );
    }
}

#[tokio::test]
async fn the_largest_response_fits_a_default_client() {
    let server = Server::start("");
    let request = batch_request(&vec![parse(&".".repeat(16)); BATCH_BYTES_LIMIT / 16]);
    let (responses, _) = batch(&server.client(), vec![request]).await;
    assert_eq!(responses[0].other_solutions.len(), BATCH_BYTES_LIMIT);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_caller_that_only_writes_is_held_back_and_then_dropped() {
    let (server, sent) =
        (Server::start("--threads 1 --idle-timeout 2s"), Arc::new(AtomicUsize::new(0)));
    let (request, counter) = (batch_request(&vec![parse(EASY); 10_000]), sent.clone());
    let requests = tokio_stream::iter(std::iter::repeat(request)).map(move |request| {
        counter.fetch_add(1, Relaxed);
        request
    });
    let _unread = server.client().solve_batch(requests).await.unwrap();
    wait_until(|| server.metric(r#"calls_total{method="SolveBatch",status="ABORTED"}"#) == 1.0);
    assert!(sent.load(Relaxed) < 20, "{sent:?} requests of 0.8 MB were taken");
}

#[tokio::test(flavor = "multi_thread")]
async fn only_the_time_that_a_puzzle_computes_counts_against_its_limit() {
    let server = Server::start("--threads 1");
    let rivals = (0..9).map(async |_| solve(&server.client(), solve_request(endless())).await);
    let _rivals = futures_util::future::try_join_all(rivals).await.unwrap();
    let request = SolveBatchRequest { time_limit: millis(200), ..batch_request(&[parse(ENDLESS)]) };
    let start = std::time::Instant::now();
    let (responses, _) = batch(&server.client(), vec![request]).await;
    assert!(responses[0].verdicts().eq([Verdict::TimedOut]));
    assert!(start.elapsed().as_millis() > 600, "a tenth of the thread was charged as all of it");
}

#[tokio::test(flavor = "multi_thread")]
async fn parts_come_before_a_slow_puzzle_is_done_and_heartbeats_while_it_is_not() {
    let (server, slow) = (Server::start("--threads 1"), parse(ENDLESS));
    let easy = full_grid(slow.shape(), &mut Rng::with_seed(2));
    let request = batch_request(&[easy.clone(), easy.clone(), slow, easy]);
    let requests = tokio_stream::iter([SolveBatchRequest { in_parts: true, ..request }]);
    let mut responses = server.client().solve_batch(requests).await.unwrap().into_inner();
    let mut verdicts = Vec::new();
    while verdicts.len() < 2 {
        verdicts.extend(responses.message().await.unwrap().unwrap().verdicts());
    }
    assert_eq!(verdicts, [Verdict::Unique; 2]);
    assert_eq!(responses.message().await.unwrap(), Some(SolveBatchResponse::default()));
}

#[tokio::test]
async fn candidates_narrow_the_puzzles_or_stand_alone() {
    let (server, solution) = (Server::start(""), parse(EASY_SOLUTION));
    let exact: Vec<u32> = solution.cells().iter().map(|value| 1 << (value - 1)).collect();
    let with =
        |puzzles: &[_], candidates| SolveBatchRequest { candidates, ..batch_request(puzzles) };
    let narrowed = with(&[parse(EASY), parse(EASY)], [exact.clone(), vec![1; 81]].concat());
    let alone = SolveBatchRequest { puzzles: Default::default(), ..with(&[parse(EASY)], exact) };
    let too_few = with(&[parse(EASY)], vec![1; 80]);
    let (responses, ending) = batch(&server.client(), vec![narrowed, alone, too_few]).await;
    assert!(responses[0].verdicts().eq([Verdict::Unique, Verdict::NoSolution]));
    assert_eq!(responses[1].solutions, solution.cells());
    assert!(ending.unwrap_err().message().starts_with("candidates: found 80"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stream_holds_a_place_only_while_it_has_work() {
    let server = Server::start("--threads 1 --max-calls 1");
    let mut streams = Vec::new();
    for _ in 0..20 {
        let (requests, sent) = tokio::sync::mpsc::unbounded_channel();
        let sent = tokio_stream::wrappers::UnboundedReceiverStream::new(sent);
        // The last stream's place comes back a moment after its headers.
        admitted(async || check(&server.client(), empty_16x16()).await).await;
        streams.push((requests, server.client().solve_batch(sent).await.unwrap().into_inner()));
    }

    let slow = SolveBatchRequest { time_limit: millis(20), ..batch_request(&[parse(ENDLESS)]) };
    streams.iter().for_each(|(requests, _)| requests.send(slow.clone()).unwrap());
    for (_, responses) in &mut streams {
        assert!(server.metric("searches_") <= 1.0);
        assert!(responses.message().await.unwrap().unwrap().verdicts().eq([Verdict::TimedOut]));
    }
}
