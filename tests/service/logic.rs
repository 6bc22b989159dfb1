//! `Rate` and `Hint`, and their commands.

use serde_json::{Value, json};
use sudoku_service::proto::{solve_batch_request::Task, *};
use tonic::Code;

use crate::program::{Folder, sudoku};
use crate::{calls::*, puzzles::*, server::Server};

pub const CHAINS: &str =
    ".8.965...7.....9.4..54.....8..23...74....9..2.7....39..58.............7.3....81.5";
pub const BEYOND: &str =
    "1.......2.9.4...5...6...7...5.9.3.......7.......85..4.7.....6...3...9.8...2.....1";
/// Quick to solve, but its chains take a good part of a second to rate, and several to explain.
pub const LARGE: &str = include_str!("../support/expert-25x25.txt");

fn asking(text: &str) -> HintRequest {
    HintRequest { puzzle: Some(Grid::of_text(text)), ..HintRequest::default() }
}

#[tokio::test]
async fn a_puzzle_rates_the_same_alone_and_in_a_batch() {
    let server = Server::start("");
    let (open, repeats) = (".".repeat(81), EASY.replacen('.', "5", 1));
    let cases = [
        (EASY, Verdict::Unique, 1.2, Difficulty::Easy, "Hidden Single"),
        (CHAINS, Verdict::Unique, 7.1, Difficulty::Expert, "Forcing Chain"),
        (BEYOND, Verdict::Unique, 9.0, Difficulty::Expert, "Beyond Dynamic Chains"),
        (EASY_SOLUTION, Verdict::Unique, 0.0, Difficulty::Easy, ""),
        (&open, Verdict::Multiple, 0.0, Difficulty::Unspecified, ""),
        (&repeats, Verdict::NoSolution, 0.0, Difficulty::Unspecified, ""),
    ];
    let mut alone = Vec::new();
    for case @ (text, ..) in cases {
        let request = RateRequest { puzzle: Some(Grid::of_text(text)), time_limit: None };
        let mut it = server.client().rate(request).await.unwrap().into_inner();
        assert_eq!((text, it.verdict(), it.rating, it.difficulty(), &*it.technique), case);
        assert_eq!((it.lower_bound, it.timed_out), (text == BEYOND, false));
        assert_eq!(it.conflicts.is_empty(), text != repeats);
        assert_eq!(bytes_of(&it.puzzle.take().unwrap()), parse(text).cells());
        alone.push(it);
    }
    let task = Some(Task::Rate(RateRequest::default()));
    let request = SolveBatchRequest { task, ..batch_request(&cases.map(|case| parse(case.0))) };
    let (responses, ending) = batch(&server.client(), vec![request]).await;
    ending.unwrap();
    assert_eq!(Vec::from_iter(responses.into_iter().flat_map(|it| it.ratings)), alone);
}

#[tokio::test]
async fn a_hint_speaks_in_the_puzzles_symbols_and_reads_entries_in_them() {
    let server = Server::start("");
    let hint = async |request| server.client().hint(request).await.map(|it| it.into_inner());
    let puzzle = ".CBA..C..D..BA..";
    let steps = hint(asking(puzzle)).await.unwrap().steps;
    assert_eq!(steps[0].text, "The last open cell of box 3 is r3c1, so it holds C.");
    assert_eq!((steps.len(), &*steps[0].placed), (1, &[Candidate { cell: 8, value: 3 }][..]));
    let all = hint(HintRequest { all_steps: true, ..asking(puzzle) }).await.unwrap().steps;
    assert_eq!(all.len(), puzzle.matches('.').count());

    let with = |entries| HintRequest { entries: Some(Grid::of_text(entries)), ..asking(puzzle) };
    let wrong = hint(with("D...B...........")).await.unwrap();
    assert_eq!(wrong.mistakes, [Mistake { cell: 4, entry: 2, text: "r2c1 is not B.".into() }]);
    assert_eq!(wrong.steps, []);
    let symbols = HintRequest { symbols: "VWXYZ".into(), ..asking(EASY) };
    for (request, field) in
        [(with(EASY), "entries"), (with("junk"), "entries"), (symbols, "symbols")]
    {
        let status = hint(request).await.unwrap_err();
        assert!(
            status.code() == Code::InvalidArgument && status.message().starts_with(field),
            "{status}"
        );
    }
    let open = hint(asking("1...............")).await.unwrap();
    assert_eq!((open.verdict(), open.steps.len()), (Verdict::Multiple, 0));
}

#[test]
fn both_answer_in_json() {
    let server = Server::start("");
    let post = |path: &str, body: Value| -> Value {
        let headers = ["Content-Type: application/json"];
        serde_json::from_slice(&server.http(path, &headers, body.to_string().as_bytes()).2).unwrap()
    };
    let rated = post("POST /v1/rate", json!({"puzzle": {"text": CHAINS}}));
    assert_eq!(
        [&rated["rating"], &rated["difficulty"]],
        [&json!(7.1), &json!("DIFFICULTY_EXPERT")]
    );
    let hint = post("POST /v1/hint", json!({"puzzle": {"text": CHAINS}, "allSteps": true}));
    let chain =
        hint["steps"].as_array().unwrap().iter().find(|step| step["rating"] == 7.1).unwrap();
    assert_eq!(chain["links"].as_array().unwrap().len(), 7);
}

#[tokio::test]
async fn running_out_of_time_is_a_result_that_says_so() {
    let server = Server::start("");
    let request = RateRequest { puzzle: Some(endless()), time_limit: millis(20) };
    let unknown = server.client().rate(request).await.unwrap().into_inner();
    assert_eq!(
        (unknown.verdict(), unknown.timed_out, unknown.rating),
        (Verdict::TimedOut, true, 0.0)
    );
    // The limit must fall after the verdict, however slow the machine.
    for limit in (0..).map(|doublings| 20 << doublings) {
        let request = RateRequest { puzzle: Some(Grid::of_text(LARGE)), time_limit: millis(limit) };
        let rated = server.client().rate(request).await.unwrap().into_inner();
        let request = HintRequest { all_steps: true, time_limit: millis(limit), ..asking(LARGE) };
        let hint = server.client().hint(request).await.unwrap().into_inner();
        assert!(rated.timed_out && hint.timed_out);
        if rated.verdict() == Verdict::Unique && !hint.steps.is_empty() {
            assert!(rated.lower_bound && rated.rating > 1.0);
            assert_eq!(hint.steps.last().unwrap().placed.len(), 1);
            break;
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_hint_takes_turns_and_ends_with_its_caller() {
    let server = Server::start("--threads 1");
    let mut client = server.client();
    let long =
        tokio::spawn(
            async move { client.hint(HintRequest { all_steps: true, ..asking(LARGE) }).await },
        );
    server.wait_for_searches(1);
    assert_eq!(server.client().hint(asking(EASY)).await.unwrap().into_inner().steps.len(), 1);
    assert!(!long.is_finished());
    long.abort();
    server.wait_for_searches(0);
}

#[test]
fn the_client_rates_what_it_can_and_names_what_it_cannot() {
    let ran = sudoku("rate", &format!("{EASY}\n{CHAINS}\n{BEYOND}\n{}\n", ".".repeat(81)));
    let lines = [
        "1.2\teasy\tHidden Single",
        "7.1\texpert\tForcing Chain",
        "9.0+\texpert\tBeyond Dynamic Chains",
        "-\tmultiple\t-",
    ];
    assert_eq!((ran.code, Vec::from_iter(ran.out.lines())), (1, lines.to_vec()));
    assert!(ran.err.contains(":4: warning: more than one solution") && !ran.err.contains('█'));

    let rows = sudoku("rate --format json", &format!("{CHAINS}\n{BEYOND}")).json();
    let fields = |row: &Value| json!([row["rating"], row["difficulty"], row["lower_bound"]]);
    assert_eq!(
        [fields(&rows[0]), fields(&rows[1])],
        [json!([7.1, "expert", false]), json!([9.0, "expert", true])]
    );
    let late = sudoku("rate --time-limit 20ms", &format!("{ENDLESS}\n{EASY}"));
    assert_eq!((late.code, &*late.out), (3, "-\ttimeout\t-\n1.2\teasy\tHidden Single\n"));
}

#[test]
fn the_client_gives_each_puzzle_a_hint_in_its_own_symbols() {
    let ran = sudoku("hint", ".321..3..4..21..\n.CBA..C..D..BA..\n");
    let line = |value| {
        format!("1.0\tHidden Single\tThe last open cell of box 3 is r3c1, so it holds {value}.\n")
    };
    assert_eq!((ran.code, ran.out), (0, line('3') + &line('C')));

    let (rows, mut cells) =
        (sudoku("hint --all --format json", CHAINS).json(), parse(CHAINS).cells().to_vec());
    for placed in rows[0]["steps"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|step| step["placed"].as_array().unwrap())
    {
        cells[placed["cell"].as_u64().unwrap() as usize] = placed["value"].as_u64().unwrap() as u8;
    }
    assert!(is_solution(&parse(CHAINS), &cells));
}

#[test]
fn the_client_reads_entries_for_one_puzzle() {
    let folder = Folder::new();
    let with = |entries: &str, flags: &str, puzzles: &str| {
        folder.write("entries", entries);
        folder.sudoku(&format!("hint --entries entries {flags}"), puzzles)
    };
    let wrong = EASY.replacen('.', "1", 1);
    assert_eq!(with(&wrong, "", EASY).out, "-\tmistake\tr1c3 is not 1.\n");
    assert_eq!(with(&wrong, "--format json", EASY).json()[0]["mistakes"], json!([2]));
    assert!(with(&wrong, "--format grid", EASY).out.contains("│ 5 3 1!│"));
    assert_eq!(with(EASY_SOLUTION, "", EASY).out, "-\tunique\tthe grid is full, and right\n");

    let twice = format!("{EASY}\n{EASY}\n");
    for (entries, flags, puzzles) in [
        ("", "", EASY),
        ("1...", "", EASY),
        (&twice, "", EASY),
        (EASY, "", &twice),
        (EASY, "--output entries", EASY),
    ] {
        let ran = with(entries, flags, puzzles);
        assert!(ran.code == 2 && ran.err.contains("entries"), "{}", ran.err);
    }
}
