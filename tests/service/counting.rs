//! `Count`, `ListSolutions` and `FindCandidates`, and their commands.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use fastrand::Rng;
use futures_util::future::join_all;
use serde_json::{Value, json};
use sudoku_service::grid::{self, Shape};
use sudoku_service::proto::{list_solutions_response::Event, solve_batch_request::Task, *};
use tonic::{Code, Streaming};

use crate::program::{converse, run, start, sudoku};
use crate::server::{CLIENT, Client, Server, command, wait_until};
use crate::{calls::*, puzzles::*};

const ALL_9X9: &str = "6670903752021072936960";
const EMPTY_4X4: &str = "................";
const TWO_WAYS: &str = ".2.4.4.221434321";
const REPEATED: &str = "1..1............";
/// Seven clues, which take seconds and some megabytes of tables.
const SPARSE: &str =
    "1...........2...........3...4...........5...........6...7........................";

fn empty(size: usize) -> Option<Grid> {
    Some(message(&parse(&".".repeat(size * size))))
}

async fn counting(client: &Client, request: CountRequest) -> Streaming<CountResponse> {
    let request = CountRequest { progress_interval: millis(10), ..request };
    client.clone().count(request).await.unwrap().into_inner()
}

/// The next count so far or, as an error, the outcome.
async fn next_count(events: &mut Streaming<CountResponse>) -> Result<u128, Box<SolutionCount>> {
    match events.message().await.unwrap().unwrap().event.unwrap() {
        count_response::Event::Progress(progress) => Ok(progress.count.parse().unwrap()),
        count_response::Event::Outcome(outcome) => Err(outcome.into()),
    }
}

async fn count(client: &Client, request: CountRequest) -> SolutionCount {
    let (mut events, mut so_far) = (counting(client, request).await, 0);
    loop {
        let (count, outcome) = match next_count(&mut events).await {
            Ok(count) => (count, None),
            Err(outcome) => (outcome.count.parse().unwrap(), Some(*outcome)),
        };
        assert!(count >= std::mem::replace(&mut so_far, count));
        if let Some(outcome) = outcome {
            assert_eq!(events.message().await.unwrap(), None);
            return outcome;
        }
    }
}

async fn listing(
    client: &Client,
    request: ListSolutionsRequest,
) -> Streaming<ListSolutionsResponse> {
    client.clone().list_solutions(request).await.unwrap().into_inner()
}

/// The solutions, end to end, and the outcome.
async fn read_list(mut events: Streaming<ListSolutionsResponse>) -> (Vec<u8>, SolutionCount) {
    let mut all = Vec::new();
    loop {
        match events.message().await.unwrap().unwrap().event.unwrap() {
            Event::Solution(grid) => all.extend(bytes_of(&grid)),
            Event::PackedSolutions(cells) => all.extend(cells),
            Event::Progress(_) => {}
            Event::Outcome(outcome) => return (all, outcome),
        }
    }
}

fn peak_megabytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with("VmHWM"))?;
    line.split_whitespace().nth(1)?.parse().ok().map(|kilobytes: u64| kilobytes >> 10)
}

/// Unique, impossible and loose puzzles of mixed shapes, and their solutions as lines.
fn collection() -> (String, Vec<grid::Grid>, Vec<BTreeSet<String>>) {
    let random = &mut Rng::with_seed(1);
    let mut puzzles = family(Shape::CLASSIC, 1000, 12, random);
    puzzles.extend(family("2x3".parse().unwrap(), 1000, 12, random));
    puzzles.push(parse(&format!("{:.<36}", "123456456123")));
    random.shuffle(&mut puzzles);
    let lines = |puzzle| oracle(puzzle, usize::MAX).iter().map(|cells| one_line(cells)).collect();
    let text = puzzles.iter().map(|puzzle| one_line(puzzle.cells()) + "\n").collect();
    let solutions = puzzles.iter().map(lines).collect();
    (text, puzzles, solutions)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_count_is_exact_or_says_why_not() {
    let server = Server::start("--threads 2");
    let ask = async |puzzle, limit, time_limit| {
        let request = CountRequest { puzzle, limit, time_limit, ..Default::default() };
        count(&server.client(), request).await
    };
    let all = ask(empty(9), 0, None).await;
    assert_eq!((all.ending(), all.exact, &*all.count), (Ending::Exact, true, ALL_9X9));
    let some = ask(empty(9), 1000, None).await;
    assert_eq!((some.ending(), some.exact, &*some.count), (Ending::Limit, false, "1000"));
    let late = ask(empty(16), 0, millis(300)).await;
    assert!(late.ending() == Ending::TimedOut && !late.exact && late.count != "0");
    let none = ask(Some(Grid::of_text(REPEATED)), 0, None).await;
    assert_eq!((none.exact, &*none.count, none.conflicts.len()), (true, "0", 1));
    let marked = Grid { candidates: [[0b0011].as_slice(), &[15; 15]].concat(), ..Grid::default() };
    assert_eq!(ask(Some(marked), 0, None).await.count, "144");
    let refusal = server.client().count(CountRequest::default()).await.unwrap_err();
    assert_eq!(refusal.code(), Code::InvalidArgument);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_count_borrows_idle_threads_takes_turns_and_stops_when_its_caller_leaves() {
    let server = Server::start("--threads 2");
    for puzzle in [empty(16), Some(Grid::of_text(SPARSE))] {
        let mut long =
            counting(&server.client(), CountRequest { puzzle, ..Default::default() }).await;
        server.wait_for_searches(2);
        let short = CountRequest { puzzle: empty(6), ..Default::default() };
        assert_eq!(count(&server.client(), short).await.count, "28200960");
        let before = next_count(&mut long).await.unwrap();
        while next_count(&mut long).await.unwrap() == before {}
        drop(long);
        server.wait_for_searches(0);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn many_sparse_counts_at_once_all_get_on_within_the_memory_bound() {
    // Without a shared allowance, their tables would take 400 MB.
    const CALLERS: usize = 40;
    let server = Server::start("--threads 2");
    let (client, random) = (server.client(), &mut Rng::with_seed(2));
    let puzzles = (0..CALLERS).map(|_| shuffled(&parse(&format!("{:.<81}", "1")), random));
    let requests =
        puzzles.map(|p| CountRequest { puzzle: Some(message(&p)), ..Default::default() });
    let has_got_on = AtomicUsize::new(0);
    let follow = async |request| {
        let mut events = counting(&client, request).await;
        while next_count(&mut events).await.is_ok_and(|so_far| so_far < 1 << 40) {}
        has_got_on.fetch_add(1, Relaxed);
        while has_got_on.load(Relaxed) < CALLERS {
            let Some(_) = events.message().await.unwrap() else { break };
        }
    };
    join_all(requests.map(follow)).await;
    assert!(peak_megabytes(server.process.0.id()).is_none_or(|peak| peak < 220));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_list_has_each_solution_once_in_either_form() {
    let server = Server::start("");
    let all = BTreeSet::from_iter(oracle(&parse(EMPTY_4X4), usize::MAX));
    for (packed, limit, length) in
        [(false, 0, 288), (true, 0, 288), (true, 5, 5), (false, 999, 288)]
    {
        let request =
            ListSolutionsRequest { puzzle: empty(4), limit, packed, ..Default::default() };
        let (cells, outcome) = read_list(listing(&server.client(), request).await).await;
        let listed: BTreeSet<_> = cells.chunks(16).map(Vec::from).collect();
        assert!(listed.is_subset(&all) && listed.len() == length && cells.len() == 16 * length);
        assert_eq!((outcome.count, outcome.exact), (length.to_string(), length == 288));
    }
    let (puzzle, time_limit) = (Some(endless()), millis(50));
    let request = ListSolutionsRequest { puzzle, time_limit, ..Default::default() };
    let (cells, outcome) = read_list(listing(&server.client(), request).await).await;
    assert_eq!((cells.len(), outcome.ending()), (0, Ending::TimedOut));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_reader_holds_no_thread_and_loses_no_time() {
    const LIMIT: Duration = Duration::from_secs(3);
    let server = Server::start("--threads 1");
    let request = ListSolutionsRequest {
        puzzle: empty(9),
        limit: 60_000,
        time_limit: LIMIT.try_into().ok(),
        packed: true,
        ..Default::default()
    };
    let mut events = listing(&server.client(), request).await;
    while let Event::Progress(_) = events.message().await.unwrap().unwrap().event.unwrap() {}
    wait_until(|| server.metric("searches_running") == 0.0);
    assert_eq!(check(&server.client(), empty_16x16()).await.unwrap().verdict(), Verdict::Multiple);
    tokio::time::sleep(LIMIT).await;
    let (_, outcome) = read_list(events).await;
    assert_eq!((outcome.ending(), &*outcome.count), (Ending::Limit, "60000"));
    assert!(Duration::try_from(outcome.stats.unwrap().elapsed.unwrap()).unwrap() > LIMIT);

    let request = ListSolutionsRequest { puzzle: empty(9), ..Default::default() };
    listing(&server.client(), request).await.message().await.unwrap();
    while server.next_log("call")["status"] != "CANCELLED" {}
    server.wait_for_searches(0);
}

#[tokio::test(flavor = "multi_thread")]
async fn candidates_come_as_masks_and_as_text_that_a_request_takes_back() {
    let server = Server::start("");
    let find = async |puzzle, time_limit| {
        let request = FindCandidatesRequest { puzzle: Some(puzzle), time_limit };
        server.client().find_candidates(request).await.unwrap().into_inner()
    };
    let found = find(Grid::of_text(TWO_WAYS), None).await;
    assert_eq!(found.candidates, [5, 2, 5, 8, 5, 8, 5, 2, 2, 1, 8, 4, 8, 4, 2, 1]);
    assert_eq!((found.verdict(), found.confirmed.len()), (Verdict::Multiple, 0));
    assert_eq!(find(Grid::of_text(found.text), None).await.candidates, found.candidates);
    let none = find(Grid::of_text(REPEATED), None).await;
    assert_eq!((none.verdict(), none.conflicts.len()), (Verdict::NoSolution, 1));
    assert_eq!(none.candidates, [0; 16]);
    let late = find(endless(), millis(50)).await;
    assert_eq!((late.verdict(), &late.confirmed[..]), (Verdict::TimedOut, &[0; 625][..]));
    assert!(!late.candidates.contains(&0));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_batch_refuses_lists_that_would_not_fit_a_message() {
    let task =
        Some(Task::ListSolutions(ListSolutionsRequest { limit: 1025, ..Default::default() }));
    let request = SolveBatchRequest { task, ..batch_request(&[parse(EMPTY_4X4)]) };
    let refusal = batch(&Server::start("").client(), vec![request]).await.1.unwrap_err();
    assert!(refusal.message().starts_with("list_solutions.limit: is over 1024"));
}

#[test]
fn all_three_answer_over_http() {
    let server = Server::start("");
    let post = |name: &str| -> Vec<Value> {
        let body = json!({ "puzzle": { "text": TWO_WAYS } }).to_string();
        let (request, headers) = (format!("POST /v1/{name}"), ["Content-Type: application/json"]);
        let text = String::from_utf8(server.http(&request, &headers, body.as_bytes()).2).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    assert_eq!(post("count").last().unwrap()["outcome"]["count"], "2");
    assert_eq!(
        post("list-solutions").iter().filter(|line| line["solution"].is_object()).count(),
        2
    );
    assert_eq!(post("find-candidates")[0]["candidates"][0], 5);
}

#[test]
fn the_commands_agree_with_the_oracle_on_a_mixed_collection() {
    let (text, puzzles, solutions) = collection();
    assert!(solutions.iter().any(|all| all.len() > 1024));
    let counted = sudoku("count", &text);
    let expected: String = solutions.iter().map(|all| format!("{}\texact\n", all.len())).collect();
    assert_eq!((counted.code, counted.out), (1, expected));

    let listed = sudoku("solve --all", &text);
    let mut rows = listed.out.lines().map(String::from);
    for all in &solutions {
        let expected = if all.is_empty() { &BTreeSet::from(["-\tnone".into()]) } else { all };
        assert_eq!(&rows.by_ref().take(expected.len()).collect::<BTreeSet<_>>(), expected);
    }
    assert_eq!((listed.code, rows.next()), (1, None));

    let narrowed = sudoku("candidates --format json", &text).json();
    for ((row, puzzle), all) in narrowed.iter().zip(&puzzles).zip(&solutions) {
        let values = |cell| BTreeSet::from_iter(all.iter().map(|s| s.as_bytes()[cell] - b'0'));
        assert_eq!(row["candidates"], json!(Vec::from_iter((0..puzzle.cells().len()).map(values))));
    }
    assert_eq!(narrowed.len(), puzzles.len());
}

#[test]
fn the_reader_takes_candidates_back() {
    let large = thinned(
        &full_grid("4x4".parse().unwrap(), &mut Rng::with_seed(3)),
        0.5,
        &mut Rng::with_seed(3),
    );
    for puzzle in [TWO_WAYS, EASY, &EASY.replace('9', "."), &one_line(large.cells())] {
        for format in ["line", "grid"] {
            let marks = sudoku(&format!("candidates --format {format}"), puzzle);
            let again = sudoku("count --format line", &marks.out);
            assert_eq!((marks.code, again.out), (0, sudoku("count", puzzle).out), "{}", marks.out);
        }
    }
}

#[test]
fn limits_and_time_limits_are_marked() {
    let both = format!("{EMPTY_4X4}\n{TWO_WAYS}\nnonsense 123\n");
    let ran = sudoku("count --limit 10", &both);
    assert!(ran.out.starts_with("10\tlimit\n2\texact\n"));
    let row = &sudoku("count --limit 10 --format json", EMPTY_4X4).json()[0];
    assert_eq!((&row["count"], &row["exact"]), (&json!("10"), &json!(false)));
    assert_eq!(
        sudoku("count --format grid", &".".repeat(36)).out,
        "<stdin>:1: exact: 28,200,960 solutions (2x3 boxes were assumed; try --box 3x2)\n"
    );
    for (limit, rows) in [(1, 2), (1024, 1026), (1500, 1502)] {
        let ran =
            sudoku(&format!("solve --all --limit {limit}"), &format!("{:.<81}\n{TWO_WAYS}", ""));
        assert_eq!((ran.code, ran.out.lines().count()), (0, rows));
    }
    for (command, ending) in
        [("count", "0\ttimeout\n"), ("solve --all", "-\ttimeout\n"), ("candidates", "\ttimeout\n")]
    {
        let ran = sudoku(&format!("{command} --time-limit 50ms"), ENDLESS);
        assert!(ran.code == 3 && ran.out.ends_with(ending) && ran.err.contains("time ran out"));
    }
    assert_eq!(sudoku("solve --limit 3", EASY).code, 2);
}

#[test]
fn ctrl_c_prints_the_count_so_far() {
    let server = Server::start("");
    let (process, mut lines) = converse(&format!("count --server {} {:.<256}", server.url(), ""));
    wait_until(|| server.metric("searches_running") > 0.0);
    // Several reports' worth.
    std::thread::sleep(Duration::from_millis(600));
    process.signal("INT");
    let line = lines.next().unwrap();
    assert!(line.strip_suffix("\ttimeout").unwrap().parse::<u128>().unwrap() > 0);
    server.wait_for_searches(0);
}

#[test]
fn a_list_that_nobody_reads_takes_little_memory() {
    // Together, the short lists take 400 MB.
    let many = format!("{:.<81}\n", "").repeat(5000);
    for (flags, input) in [("", &many[..82]), ("--limit 1000", &many)] {
        let (server, file) = (Server::start(""), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&file, input).unwrap();
        let arguments =
            format!("solve --all {flags} --server {} {}", server.url(), file.path().display());
        let (process, mut lines) = converse(&arguments);
        assert_eq!(lines.next().unwrap().len(), 81);
        server.wait_for_searches(0);
        for process in [&process, &server.process] {
            assert!(peak_megabytes(process.0.id()).is_none_or(|peak| peak < 100));
        }
    }
}

#[test]
fn a_long_list_gets_past_the_short_ones_that_wait_behind_it() {
    let (server, many) = (Server::start(""), format!("{:.<81}\n", "").repeat(200));
    for flags in [String::new(), format!("--server {}", server.url())] {
        let ran = sudoku(&format!("solve --all --limit 1025 {flags}"), &many);
        assert_eq!((ran.code, ran.out.len()), (0, 200 * 1025 * 82));
    }
}

#[test]
fn a_list_with_no_time_limit_waits_for_its_reader() {
    let (_process, mut lines) = converse(&format!("solve --all --limit 100000 {:.<81}", ""));
    lines.next().unwrap();
    std::thread::sleep(Duration::from_millis(500));
    assert_eq!(lines.count(), 99_999);
}

#[test]
fn a_list_that_breaks_is_not_started_again() {
    let server = Server::start("--idle-timeout 200ms");
    let arguments = format!("solve --all --limit 1000000 --server {} {:.<81}", server.url(), "");
    let mut process = start(command(CLIENT, &arguments));
    while server.next_log("call")["status"] != "ABORTED" {}
    let lines: Vec<_> =
        BufReader::new(process.0.stdout.take().unwrap()).lines().map(Result::unwrap).collect();
    assert_eq!(BTreeSet::from_iter(&lines).len(), lines.len());
    let said = std::io::read_to_string(process.0.stderr.take().unwrap()).unwrap();
    assert!(said.contains("the list is not complete"), "{said}");
    assert_eq!(process.0.wait().unwrap().code(), Some(3));
    assert_eq!(
        run(command(CLIENT, &format!("count --server {}", server.url())), EASY).out,
        "1\texact\n"
    );
}
