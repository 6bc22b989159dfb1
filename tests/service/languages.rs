//! The examples and the page. `.ci/run` installs what these need.

use std::process::{Command, Stdio};

use serde_json::{Value, json};
use sudoku_service::proto::{Grid, Verdict};
use tonic::Code;
use tonic_types::StatusExt;

use crate::puzzles::{is_solution, one_line, parse};
use crate::server::{Client, Process, Server, free_address, http, wait_until};
use crate::{calls::*, certificates::Authority, program::run, replicas::balancer};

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
    let server = Server::start("--threads 1");
    let (_relay, address) =
        listening(|address| python(&["examples/python/relay.py", &server.address, address]));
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
#[ignore = "needs Python with grpcio and numpy"]
fn the_numpy_example_gets_one_answer_for_each_puzzle() {
    let (server, mut example) = (Server::start(""), Command::new("python3"));
    example.args(["examples/python/numpy_batch.py", &server.address]);
    let ran = run(example, "");
    let expected = "30000 of 30000 are unique\n30000 keep their givens\n";
    assert!(ran.code == 0 && ran.out.starts_with(expected), "{}{}", ran.out, ran.err);
}

#[test]
#[ignore = "needs Python with grpcio"]
fn the_daily_example_serves_one_puzzle_from_any_replica_and_hints_that_solve_it() {
    let servers = [Server::start("--threads 1"), Server::start("--threads 2")];
    let [(_one, one), (_other, other)] = servers.each_ref().map(|server| {
        listening(|address| python(&["examples/python/daily.py", &server.address, address]))
    });
    let ask = |address: &str, request: &str, body: Value| {
        let (code, _, answer) = http(address, request, &[], body.to_string().as_bytes());
        (code, serde_json::from_slice::<Value>(&answer).unwrap())
    };
    let (_, daily) = ask(&one, "GET /2024-03-01", Value::Null);
    assert_eq!(ask(&other, "GET /2024-03-01", Value::Null), (200, daily.clone()));
    assert_ne!(ask(&one, "GET /2024-03-02", Value::Null).1["cells"], daily["cells"]);
    assert_eq!(ask(&one, "GET /9999-03-01", Value::Null).0, 404);

    let hint = |cells: &[u8]| ask(&other, "POST /2024-03-01", json!(cells));
    let givens: Vec<u8> = serde_json::from_value(daily["cells"].clone()).unwrap();
    let mut cells = givens.clone();
    while cells.contains(&0) {
        let (_, answer) = hint(&cells);
        let [cell, value] = ["cell", "value"].map(|key| answer[key].as_u64().unwrap());
        assert_eq!(std::mem::replace(&mut cells[cell as usize], value as u8), 0);
    }
    assert!(is_solution(&parse(&one_line(&givens)), &cells));
    let blank = givens.iter().position(|&value| value == 0).unwrap();
    cells[blank] = cells[blank] % 9 + 1;
    assert_eq!(hint(&cells).1["mistakes"], json!([blank]));
    assert_eq!(hint(&cells[1..]).0, 400);
}

#[test]
#[ignore = "needs Python, Node and Chromium"]
fn the_fetch_example_runs_on_a_page_of_another_origin() {
    let (_files, address) = listening(|address| {
        let (host, port) = address.split_once(':').unwrap();
        python(&["-m", "http.server", "-d", "examples/browser", "-b", host, port])
    });
    let origin = format!("http://{address}");
    let server = Server::start(&format!("--threads 1 --allow-origin {origin}"));
    assert_browser_tests_pass("example", &server.url(), ("EXAMPLE", &origin));
}

#[test]
#[ignore = "needs Node and Chromium"]
fn the_page_works_in_chromium() {
    let [server, hasty] = ["--threads 1", "--threads 1 --max-time-limit 900ms"].map(Server::start);
    assert_browser_tests_pass("page", &server.url(), ("HASTY_SERVER", &hasty.url()));
}

#[test]
#[ignore = "needs Node and Firefox"]
fn the_page_works_in_firefox() {
    assert_browser_tests_pass("short", &Server::start("").url(), ("BROWSER", "firefox"));
}

#[test]
#[ignore = "needs Node and Chromium"]
fn the_page_works_over_tls() {
    let server = Server::start(&Authority::new().identity());
    let url = format!("https://{}", server.address);
    assert_browser_tests_pass("short", &url, ("BROWSER", "chromium"));
}

#[test]
#[ignore = "needs Node, Chromium and haproxy"]
fn the_page_works_through_haproxy() {
    let replicas = [Server::start(""), Server::start("")];
    let (_haproxy, address) = balancer(replicas.each_ref().map(|replica| &*replica.address));
    assert_browser_tests_pass("short", &format!("http://{address}"), ("BROWSER", "chromium"));
}

/// Runs `tests/page/<name>.test.js` against `url`, with one more variable set.
fn assert_browser_tests_pass(name: &str, url: &str, (variable, value): (&str, &str)) {
    let mut node = Command::new("node");
    node.args(["--test", "--test-timeout=900000", &format!("tests/page/{name}.test.js")]);
    node.envs([("SUDOKU_SERVER", url), (variable, value)]);
    let ran = run(node, "");
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}

fn python(arguments: &[&str]) -> Process {
    Process(Command::new("python3").args(arguments).stderr(Stdio::null()).spawn().unwrap())
}

/// What `start` makes to listen on a free address, and that address.
fn listening(start: impl FnOnce(&str) -> Process) -> (Process, String) {
    let address = free_address();
    let process = start(&address);
    wait_until(|| std::net::TcpStream::connect(&address).is_ok());
    (process, address)
}
