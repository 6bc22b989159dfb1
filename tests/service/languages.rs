//! The examples and the page. `.ci/run` installs what these need.

use std::process::Command;

use sudoku_service::proto::{Grid, Verdict};
use tonic::Code;
use tonic_types::StatusExt;

use crate::server::{Client, Process, Server, free_address, wait_until};
use crate::{calls::*, program::run};

fn assert_example(program: &str, arguments: &[&str], particular: &[&str]) {
    let (server, mut example) = (Server::start("--threads 1"), Command::new(program));
    example.args(arguments).arg(&server.address);
    let ran = run(example, "");
    let common = [
        "progress: ",
        "empty grid: VERDICT_MULTIPLE",
        "cancelled after ",
        "bad field puzzle.cells: found 80",
    ];
    for line in common.iter().chain(particular) {
        assert!(ran.code == 0 && ran.out.contains(line), "no {line:?} in:\n{}{}", ran.out, ran.err);
    }
    wait_until(|| server.metric(r#"calls_total{method="Solve",status="CANCELLED"}"#) == 1.0);
}

#[test]
#[ignore = "runs cargo"]
fn the_rust_example_runs() {
    assert_example(
        env!("CARGO"),
        &["run", "--quiet", "--example", "rust"],
        &["deadline: DeadlineExceeded"],
    );
}

#[test]
#[ignore = "needs Python with grpcio"]
fn the_python_example_runs() {
    let lines = ["deadline: DEADLINE_EXCEEDED", "batch: VERDICT_UNIQUE VERDICT_NO_SOLUTION"];
    assert_example("python3", &["examples/python/client.py"], &lines);
}

#[test]
#[ignore = "needs Node with grpc-js"]
fn the_node_example_runs() {
    assert_example("node", &["examples/node/client.js"], &["deadline: DEADLINE_EXCEEDED"]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Python with grpcio"]
async fn the_relay_passes_on_progress_errors_and_cancellation() {
    let (server, address) = (Server::start("--threads 1"), free_address());
    let relay = Command::new("python3")
        .args(["examples/python/relay.py", &server.address, &address])
        .spawn();
    let _relay = Process(relay.unwrap());
    wait_until(|| std::net::TcpStream::connect(&address).is_ok());
    let client = Client::connect(format!("http://{address}")).await.unwrap();

    let mut events = solve(&client, solve_request(endless())).await.unwrap();
    while next_progress(&mut events).await.stats.unwrap().backtracks == 0 {}
    drop(events);
    assert_eq!(server.next_log("call")["status"], "CANCELLED");

    let relayed =
        async |text| finish(solve(&client, solve_request(Grid::of_text(text))).await?).await;
    assert_eq!(relayed(EASY).await.unwrap().1.verdict(), Verdict::Unique);
    let refusal = relayed("nonsense").await.unwrap_err();
    assert!(refusal.code() == Code::InvalidArgument && refusal.get_details_bad_request().is_some());
}

#[test]
#[ignore = "needs Node and Chromium"]
fn the_page_works_in_chromium() {
    let (server, mut node) = (Server::start("--threads 1"), Command::new("node"));
    node.args(["--test", "--test-timeout=120000", "tests/page/page.test.js"])
        .env("SUDOKU_SERVER", server.url());
    let ran = run(node, "");
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}
