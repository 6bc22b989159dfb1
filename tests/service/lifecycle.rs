//! Starting, logging, counting and shutting down.

use std::io::{BufRead, BufReader};

use serde_json::json;
use sudoku_service::proto::{Grid, SolveRequest, Verdict};
use tonic::Code;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use crate::connections::reply_to;
use crate::server::{SERVER, Server, command, free_address, wait_until};
use crate::{calls::*, program::run, program::start, puzzles::parse, wire};

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_lets_short_calls_finish_and_ends_the_rest() {
    let mut server = Server::start("--threads 1 --shutdown-grace 3s");
    let client = server.client();
    let watch = HealthClient::new(server.channel()).watch(HealthCheckRequest::default()).await;
    let mut health = watch.unwrap().into_inner();
    assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    let long = solve(&client, solve_request(endless())).await.unwrap();
    let short =
        solve(&client, SolveRequest { time_limit: millis(1000), ..solve_request(endless()) })
            .await
            .unwrap();

    let mut bare = wire::connect(&server, 1 << 20).await;
    wait_until(|| bare.current_max_send_streams() == 1024);
    assert_eq!(server.http("GET /healthz", &[], b"").0, 200);
    server.process.signal("TERM");
    assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_eq!(server.http("GET /healthz", &[], b"").0, 503);
    let late = check(&server.client(), Grid::of_text(EASY)).await;
    assert_eq!(late.unwrap_err().code(), Code::Unavailable);
    // A channel that waits to be greeted is not, and so goes on to another replica.
    assert_eq!(reply_to(&server, wire::PREFACE), Some(Vec::new()));
    // The old connections are told to go away while their calls still run.
    wait_until(|| bare.send_request(wire::head("Solve", &[]), true).is_err_and(|e| e.is_go_away()));
    assert_ne!(server.metric("searches_running"), 0.0);
    assert_eq!(finish(short).await.unwrap().1.verdict(), Verdict::TimedOut);
    let status = finish(long).await.unwrap_err();
    assert_eq!(
        (status.code(), status.message()),
        (Code::Unavailable, "the server is shutting down")
    );
    assert_eq!(server.process.0.wait().unwrap().code(), Some(0));
}

#[tokio::test(flavor = "multi_thread")]
async fn each_call_is_logged_and_counted() {
    let server = Server::start("");
    let logged = || {
        let line = server.next_log("call");
        assert!(line["micros"].is_u64());
        json!(["method", "size", "puzzles", "verdict", "status"].map(|field| &line[field]))
    };
    check(&server.client(), Grid::of_text(EASY)).await.unwrap();
    assert_eq!(logged(), json!(["CheckUnique", 9, 1, "unique", "OK"]));
    solve(&server.client(), solve_request(Grid::of_text("\x1b[2J"))).await.unwrap_err();
    assert_eq!(logged(), json!(["Solve", null, 0, null, "INVALID_ARGUMENT"]));
    batch(&server.client(), vec![batch_request(&[parse(EASY), parse(&".".repeat(81))])])
        .await
        .1
        .unwrap();
    assert_eq!(logged(), json!(["SolveBatch", 9, 2, "mixed", "OK"]));

    assert_eq!(server.metric(r#"calls_total{method="Solve",status="INVALID_ARGUMENT"}"#), 1.0);
    assert_eq!(server.metric(r#"puzzles_total{verdict="unique"}"#), 2.0);
    assert_eq!(server.metric("call_duration_seconds_count"), 3.0);
}

#[test]
fn every_flag_has_a_variable_and_a_line_in_the_docs() {
    let help = run(command(SERVER, "--help"), "").out;
    let flags = help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next());
    let flags: Vec<&str> =
        flags.filter(|flag| flag.chars().all(|c| c.is_ascii_lowercase() || c == '-')).collect();
    assert!(flags.len() > 10);
    for flag in flags {
        assert!(
            help.contains(&format!("SUDOKU_{}=", flag.to_uppercase().replace('-', "_"))),
            "{flag}"
        );
        assert!(
            include_str!("../../docs/operations.md").contains(&format!("| `--{flag}")),
            "{flag}"
        );
    }
}

#[test]
fn a_port_in_use_is_named() {
    let server = Server::start("");
    let ran = run(command(SERVER, &format!("--listen {}", server.address)), "");
    assert!(
        ran.code == 1 && ran.err.contains(&format!("cannot listen on {}", server.address)),
        "{}",
        ran.err
    );
}

#[test]
fn a_flag_that_cannot_be_meant_stops_the_server_with_its_name() {
    for (flags, said) in [
        ("--log inof", "\"inof\" is not a level"),
        ("--log info,h2=loud", "--log"),
        ("--default-time-limit 11m", "--default-time-limit 11m is above --max-time-limit 10m"),
        ("--allow-origin example.com", "such as https://example.com"),
    ] {
        let ran = run(command(SERVER, &format!("--listen 127.0.0.1:0 {flags}")), "");
        assert!(ran.code != 0 && ran.err.contains(said), "{}", ran.err);
    }
}

#[test]
fn warning_is_a_log_level() {
    let (address, mut line) = (free_address(), String::new());
    // With so few descriptors, some connections cannot be accepted, which is a warning.
    let script = format!("ulimit -n 24; exec {SERVER} --log warning --listen {address}");
    let mut shell = command("sh", "-c");
    shell.arg(script);
    let (mut server, mut sockets) = (start(shell), Vec::new());
    wait_until(|| {
        sockets.extend(std::net::TcpStream::connect(&address));
        sockets.len() > 30
    });
    BufReader::new(server.0.stderr.take().unwrap()).read_line(&mut line).unwrap();
    assert!(line.contains("WARN could not accept"), "{line}");
}

#[test]
fn an_empty_variable_counts_as_unset() {
    let mut command = command(SERVER, "--max-time-limit 1s");
    let names = ["THREADS", "KEEPALIVE", "TLS_CERT", "ALLOW_ORIGIN", "NO_PAGE", "LOG"];
    command.envs(names.map(|name| (format!("SUDOKU_{name}"), "")));
    assert_eq!(Server::spawn(command).http("GET /", &[], b"").0, 200);
}

#[tokio::test]
async fn an_unknown_service_can_be_watched_but_not_checked() {
    let server = Server::start("");
    let mut health = HealthClient::new(server.channel());
    let request = HealthCheckRequest { service: "other".into() };
    assert_eq!(health.check(request.clone()).await.unwrap_err().code(), Code::NotFound);
    let first = health.watch(request).await.unwrap().into_inner().message().await.unwrap();
    assert_eq!(first.unwrap().status(), ServingStatus::ServiceUnknown);
}
