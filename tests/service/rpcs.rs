//! `Solve`, `CheckUnique`, health and reflection.

use fastrand::Rng;
use sudoku_service::proto::*;
use tonic::Code;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_types::StatusExt;

use crate::{calls::*, puzzles::*, server::Server};

#[tokio::test]
async fn solve_sends_progress_first_and_the_outcome_last() {
    let server = Server::start("");
    let request = SolveRequest { check_unique: false, ..solve_request(Grid::of_text(EASY)) };
    let (progress, outcome) =
        finish(solve(&server.client(), request).await.unwrap()).await.unwrap();
    assert_eq!((progress[0].filled_cells, progress[0].total_cells), (30, 81));
    assert_eq!(bytes_of(progress[0].puzzle.as_ref().unwrap()), parse(EASY).cells());
    assert_eq!((outcome.verdict(), &outcome.puzzle), (Verdict::Solved, &progress[0].puzzle));
    let solution = outcome.solution.unwrap();
    assert_eq!(solution.text.lines().collect::<String>(), EASY_SOLUTION);
    assert_eq!(
        (solution.box_shape, &*solution.symbols),
        (Some(BoxShape { rows: 3, columns: 3 }), "")
    );
}

#[tokio::test]
async fn both_calls_agree_with_the_oracle() {
    let (server, random) = (Server::start(""), &mut Rng::with_seed(1));
    let client = server.client();
    for shape in ["2x2", "3x2", "1x5", "3x3", "2x5"] {
        for puzzle in family(shape.parse().unwrap(), 20, 8, random) {
            let streamed = finish(solve(&client, solve_request(message(&puzzle))).await.unwrap());
            for outcome in
                [streamed.await.unwrap().1, check(&client, message(&puzzle)).await.unwrap()]
            {
                assert_eq!(outcome.verdict(), oracle_verdict(&puzzle).into());
                let mut found: Vec<_> =
                    outcome.solution.iter().chain(&outcome.other_solution).map(bytes_of).collect();
                found.dedup();
                assert_eq!(found.len(), oracle(&puzzle, 2).len());
                assert!(found.iter().all(|cells| is_solution(&puzzle, cells)));
            }
        }
    }
}

#[tokio::test]
async fn a_text_is_answered_in_its_own_symbols() {
    let server = Server::start("");
    let puzzle = Grid { symbols: "wxyz".into(), ..Grid::of_text(".yxw\n..y.\n.z..\nxw..") };
    let solution = check(&server.client(), puzzle).await.unwrap().solution.unwrap();
    assert_eq!((&*solution.text, &*solution.symbols), ("zyxw\nwxyz\nyzwx\nxwzy\n", "wxyz"));
    assert_eq!(solution.cells[..4], [4, 3, 2, 1]);
}

#[tokio::test]
async fn repeated_givens_are_named() {
    let server = Server::start("");
    let outcome = check(&server.client(), message(&with_cell(&parse(EASY), 6, 5))).await.unwrap();
    assert_eq!(outcome.verdict(), Verdict::NoSolution);
    assert_eq!(
        outcome.conflicts,
        [Conflict { value: 5, unit: UnitKind::Row.into(), cells: vec![0, 6] }]
    );
}

#[tokio::test]
async fn a_malformed_request_names_its_field_and_cause() {
    let server = Server::start("");
    let cells = |cells: Vec<u32>| solve_request(Grid { cells, ..Grid::default() });
    let easy = |change: fn(&mut SolveRequest, &mut Grid)| {
        let (mut request, mut puzzle) = (SolveRequest::default(), Grid::of_text(EASY));
        change(&mut request, &mut puzzle);
        SolveRequest { puzzle: Some(puzzle), ..request }
    };
    let cases = [
        (SolveRequest::default(), "puzzle", "either cells or text"),
        (cells(vec![0; 80]), "puzzle.cells", "80 cells"),
        (cells(vec![257; 81]), "puzzle.cells", "cell 0 holds 257"),
        (cells(vec![0; 36 * 36]), "puzzle.cells", "36x36"),
        (cells(vec![0; 49]), "puzzle.box_shape", "1x7"),
        (easy(|_, grid| grid.cells = vec![0; 81]), "puzzle", "not both"),
        (
            easy(|_, grid| grid.box_shape = Some(BoxShape { rows: 2, columns: 3 })),
            "puzzle.text",
            "2x3 boxes do not fit",
        ),
        (
            easy(|_, grid| grid.box_shape = Some(BoxShape { rows: u32::MAX, columns: 3 })),
            "puzzle.box_shape",
            "not supported",
        ),
        (easy(|_, grid| grid.symbols = "aabc".into()), "puzzle.symbols", "twice"),
        (
            easy(|_, grid| grid.text = format!("{EASY}\n{EASY}")),
            "puzzle.text",
            "line 2: found a second puzzle",
        ),
        (easy(|_, grid| grid.text = EASY.repeat(1000)), "puzzle.text", "64 KiB"),
        (easy(|request, _| request.time_limit = millis(0)), "time_limit", "positive"),
        (easy(|request, _| request.time_limit = millis(600_001)), "time_limit", "cap of 10m"),
        (
            easy(|request, _| {
                request.progress_interval = Some(prost_types::Duration { seconds: -1, nanos: 0 })
            }),
            "progress_interval",
            "negative",
        ),
    ];
    for (request, field, cause) in cases {
        let status = solve(&server.client(), request).await.unwrap_err();
        let violation = &status.get_details_bad_request().unwrap().field_violations[0];
        assert_eq!((status.code(), &*violation.field), (Code::InvalidArgument, field));
        assert!(violation.description.contains(cause), "{status}");
    }
}

#[tokio::test]
async fn a_long_search_reports_its_work() {
    let server = Server::start("--threads 1");
    let request = SolveRequest { include_partial_grid: true, ..solve_request(endless()) };
    let mut events = solve(&server.client(), request).await.unwrap();
    let mut backtracks = 0;
    while backtracks < 3000 {
        let progress = next_progress(&mut events).await;
        let cells = progress.partial_grid.unwrap().cells;
        assert_eq!(
            cells.iter().filter(|&&value| value != 0).count(),
            progress.filled_cells as usize
        );
        assert!(
            endless().cells.iter().zip(cells).all(|(&given, value)| given == 0 || given == value)
        );
        assert!(progress.stats.unwrap().backtracks >= backtracks);
        backtracks = progress.stats.unwrap().backtracks;
    }
}

#[tokio::test]
async fn time_running_out_is_a_verdict() {
    let server = Server::start("--default-time-limit 50ms");
    let request = SolveRequest {
        time_limit: millis(300),
        progress_interval: millis(0),
        ..solve_request(endless())
    };
    let (progress, outcome) =
        finish(solve(&server.client(), request).await.unwrap()).await.unwrap();
    let elapsed = std::time::Duration::try_from(outcome.stats.unwrap().elapsed.unwrap()).unwrap();
    assert_eq!((outcome.verdict(), outcome.solution), (Verdict::TimedOut, None));
    assert!(elapsed.as_millis() >= 300 && progress.len() as u128 <= elapsed.as_millis() / 10 + 1);
    assert_eq!(check(&server.client(), endless()).await.unwrap().verdict(), Verdict::TimedOut);
}

#[tokio::test]
async fn progress_carries_the_first_solution_while_uniqueness_is_checked() {
    let (server, random) = (Server::start("--threads 1"), &mut Rng::with_seed(2));
    // How long the proof outlasts the first solution is luck, so try a few copies.
    for _ in 0..30 {
        let puzzle = shuffled(&parse(include_str!("../support/tough-25x25.txt")), random);
        let events = solve(&server.client(), solve_request(message(&puzzle))).await.unwrap();
        let (progress, outcome) = finish(events).await.unwrap();
        let checking: Vec<_> =
            progress.iter().skip_while(|event| event.solution.is_none()).collect();
        assert!(
            checking
                .iter()
                .all(|e| e.solution == outcome.solution && e.phase() == Phase::CheckingUniqueness)
        );
        if !checking.is_empty() {
            return;
        }
    }
    panic!("no progress carried a solution");
}

#[tokio::test]
async fn health_is_serving() {
    let server = Server::start("");
    for service in ["", "sudoku.v1.SudokuService"] {
        let mut health = HealthClient::new(server.channel());
        let response = health.check(HealthCheckRequest { service: service.into() }).await;
        assert_eq!(response.unwrap().into_inner().status(), ServingStatus::Serving);
    }
}

macro_rules! reflection_lists_the_service {
    ($($version:ident),*) => {$(
        #[tokio::test]
        async fn $version() {
            use tonic_reflection::pb::$version::*;
            let server = crate::server::Server::start("");
            let list = server_reflection_request::MessageRequest::ListServices(String::new());
            let request = ServerReflectionRequest { host: String::new(), message_request: Some(list) };
            let mut client = server_reflection_client::ServerReflectionClient::new(server.channel());
            let responses = client.server_reflection_info(tokio_stream::iter([request])).await;
            let listed = responses.unwrap().into_inner().message().await.unwrap();
            assert!(format!("{listed:?}").contains("sudoku.v1.SudokuService"));
        }
    )*};
}

mod reflection {
    reflection_lists_the_service!(v1, v1alpha);
}
