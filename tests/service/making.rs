//! `Generate`, `Minimize`, `Repair` and `Canonicalize`.

use serde_json::Value;
use sudoku_service::proto::{generate_response::Event, solve_batch_request::Task, *};
use sudoku_service::solver;
use tonic::{Code, Status};

use crate::{calls::*, puzzles::*, server::Server};

fn asking(count: u64) -> GenerateRequest {
    GenerateRequest { count, seed: "2027-01-04".into(), ..GenerateRequest::default() }
}

async fn generate(
    server: &Server,
    request: GenerateRequest,
) -> Result<(Vec<GeneratedPuzzle>, Generation), Status> {
    let (mut events, mut made) =
        (server.client().generate(request).await?.into_inner(), Vec::new());
    std::assert_matches!(events.message().await?.unwrap().event, Some(Event::Progress(_)));
    loop {
        match events.message().await?.unwrap().event.unwrap() {
            Event::Puzzle(puzzle) => made.push(puzzle),
            Event::Outcome(outcome) => {
                assert_eq!(events.message().await?, None);
                return Ok((made, outcome));
            }
            _ => {}
        }
    }
}

#[tokio::test]
async fn a_seed_gives_the_same_puzzles_on_any_server_and_from_any_index() {
    let (one, other) = (Server::start("--threads 1"), Server::start("--threads 3"));
    let (all, outcome) = generate(&one, asking(400)).await.unwrap();
    assert!(all.iter().map(|made| made.index).eq(0..400));
    assert!(all.iter().all(|made| made.minimal && made.rating == 0.0));
    assert_eq!((outcome.next_index, outcome.timed_out), (400, false));
    assert_eq!(generate(&other, asking(400)).await.unwrap().0, all);
    let resumed = GenerateRequest { first_index: 131, ..asking(7) };
    assert_eq!(generate(&other, resumed).await.unwrap().0, all[131..138]);

    let (first, Generation { seed, .. }) =
        generate(&one, GenerateRequest::default()).await.unwrap();
    assert_ne!(generate(&one, GenerateRequest::default()).await.unwrap().0, first);
    assert_eq!(generate(&other, GenerateRequest { seed, ..asking(1) }).await.unwrap().0, first);
}

#[tokio::test]
async fn a_generated_puzzle_has_the_rating_and_the_solution_that_the_service_gives() {
    let server = Server::start("");
    for (size, difficulty) in
        [(9, Difficulty::Easy), (9, Difficulty::Expert), (12, Difficulty::Hard)]
    {
        let request = GenerateRequest { size, difficulty: difficulty.into(), ..asking(3) };
        for made in generate(&server, request).await.unwrap().0 {
            let request = RateRequest { puzzle: made.puzzle.clone(), time_limit: None };
            let rated = server.client().rate(request).await.unwrap().into_inner();
            assert_eq!((made.rating, made.difficulty()), (rated.rating, difficulty));
            assert_eq!(made.technique, rated.technique);
            let outcome = check(&server.client(), made.puzzle.unwrap()).await.unwrap();
            assert_eq!((outcome.verdict(), outcome.solution), (Verdict::Unique, made.solution));
        }
    }
    let json = ["Content-Type: application/json"];
    let body = br#"{"size": 6, "symmetry": "SYMMETRY_MIRROR", "ratings": {"low": 1.5}}"#;
    let (code, _, lines) = server.http("POST /v1/generate", &json, body);
    let mut events = serde_json::Deserializer::from_slice(&lines).into_iter::<Value>().flatten();
    let rating = events.find_map(|event| event["puzzle"]["rating"].as_f64());
    assert!(code == 200 && rating >= Some(1.5));
}

#[tokio::test]
async fn a_request_that_cannot_be_met_names_its_field() {
    let server = Server::start("");
    let range =
        |low, high| GenerateRequest { ratings: Some(RatingRange { low, high }), ..asking(1) };
    let expert = Difficulty::Expert.into();
    for (request, start) in [
        (GenerateRequest { size: 4, difficulty: expert, ..asking(5) }, "difficulty: found no 4x4"),
        (GenerateRequest { size: 26, ..asking(1) }, "size"),
        (GenerateRequest { symmetry: 9, ..asking(1) }, "symmetry"),
        (GenerateRequest { difficulty: 9, ..asking(1) }, "difficulty"),
        (GenerateRequest { first_index: u64::MAX, ..asking(1) }, "count"),
        (GenerateRequest { seed: "x".repeat(2000), ..asking(1) }, "seed"),
        (GenerateRequest { difficulty: expert, ..range(5.0, 6.0) }, "ratings"),
        (range(1.3, 1.4), "ratings: the scale has no rating"),
        (range(f64::NAN, 2.0), "ratings"),
    ] {
        let status = generate(&server, request).await.unwrap_err();
        assert!(
            status.code() == Code::InvalidArgument && status.message().starts_with(start),
            "{status}"
        );
    }
    let slow = GenerateRequest { size: 25, time_limit: millis(1), ..asking(5) };
    let (made, outcome) = generate(&server, slow).await.unwrap();
    assert_eq!((made.len(), outcome.next_index, outcome.timed_out), (0, 0, true));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_endless_stream_takes_turns_waits_for_its_reader_and_ends_with_its_caller() {
    let server = Server::start("--threads 1");
    let mut busy =
        server.client().generate(GenerateRequest { size: 25, ..asking(1 << 40) }).await.unwrap();
    busy.get_mut().message().await.unwrap();
    assert_eq!(
        check(&server.client(), Grid::of_text(EASY)).await.unwrap().verdict(),
        Verdict::Unique
    );
    drop(busy);
    server.wait_for_searches(0);

    let mut unread =
        server.client().generate(GenerateRequest { size: 4, ..asking(1 << 40) }).await.unwrap();
    while !matches!(
        unread.get_mut().message().await.unwrap().unwrap().event,
        Some(Event::Puzzle(_))
    ) {}
    server.wait_for_searches(0);
}

#[tokio::test]
async fn puzzles_are_mended_alike_alone_and_in_a_batch() {
    let server = Server::start("");
    let (easy, solution) = (parse(EASY), parse(EASY_SOLUTION));
    let blank = EASY.find('.').unwrap();
    let typo = with_cell(&easy, blank, solution.cells()[blank] % 9 + 1);
    let puzzles = [easy.clone(), typo.clone()];
    let in_batch = async |task, stated: Vec<u8>| {
        let request = batch_request(&puzzles);
        let request =
            SolveBatchRequest { task: Some(task), stated_solutions: stated.into(), ..request };
        let (responses, ending) = batch(&server.client(), vec![request]).await;
        ending.map(|_| responses.into_iter())
    };

    let request = MinimizeRequest { puzzle: Some(message(&easy)), ..Default::default() };
    let less = server.client().minimize(request.clone()).await.unwrap().into_inner();
    let result = parse(&one_line(&bytes_of(less.result.as_ref().unwrap())));
    assert_eq!(solver::solve(&result).verdicts, [solver::Verdict::Unique]);
    assert!(!less.removed.is_empty());
    assert_eq!(
        less.removed.iter().fold(easy.clone(), |p, &cell| with_cell(&p, cell as usize, 0)),
        result
    );
    let all = in_batch(Task::Minimize(request.clone()), vec![]).await.unwrap();
    let all = Vec::from_iter(all.flat_map(|part| part.minimized));
    assert_eq!(all[0], MinimizeResponse { puzzle: None, ..less });
    assert_eq!((all[1].verdict(), &all[1].result), (Verdict::NoSolution, &None));
    let mirrored = MinimizeRequest { symmetry: Symmetry::Mirror.into(), ..request };
    assert!(
        server.client().minimize(mirrored).await.unwrap_err().message().contains("symmetry mirror")
    );

    let stated = Some(Grid::of_text(EASY_SOLUTION));
    let request =
        RepairRequest { puzzle: Some(message(&typo)), solution: stated, time_limit: None };
    let mended = server.client().repair(request.clone()).await.unwrap().into_inner();
    assert_eq!((mended.verdict(), &mended.result), (Verdict::NoSolution, &Some(message(&easy))));
    let blank = blank as u32;
    assert!(
        mended.removed == [blank]
            && mended.suspects.contains(&blank)
            && mended.clash.contains(&blank)
    );
    let all = in_batch(Task::Repair(request.clone()), [&[0; 81], solution.cells()].concat())
        .await
        .unwrap();
    let all = Vec::from_iter(all.flat_map(|part| part.repairs));
    assert_eq!((all[0].verdict(), &all[0].result), (Verdict::Unique, &mended.result));
    assert_eq!(all[1], RepairResponse { puzzle: None, ..mended });
    assert!(in_batch(Task::Repair(request), vec![1; 80]).await.is_err());

    let copy = shuffled(&easy, &mut fastrand::Rng::with_seed(1));
    let request = CanonicalizeRequest { puzzle: Some(message(&copy)), time_limit: None };
    let form = server.client().canonicalize(request.clone()).await.unwrap().into_inner();
    let all = in_batch(Task::Canonicalize(request), vec![]).await.unwrap();
    let all = Vec::from_iter(all.flat_map(|part| part.forms));
    assert_eq!((form.copies(), &form.result), (Copies::Shuffled, &all[0].result));
    assert_ne!(all[1].result, form.result);
}

#[tokio::test]
async fn mending_a_hard_puzzle_ends_at_its_time_limit() {
    let server = Server::start("");
    let request = RepairRequest { puzzle: Some(endless()), solution: None, time_limit: millis(20) };
    let mended = server.client().repair(request).await.unwrap().into_inner();
    assert_eq!(
        (mended.verdict(), mended.timed_out, mended.result),
        (Verdict::TimedOut, true, None)
    );

    let full = full_grid("5x5".parse().unwrap(), &mut fastrand::Rng::with_seed(1));
    let request =
        MinimizeRequest { puzzle: Some(message(&full)), time_limit: millis(100), symmetry: 0 };
    assert!(server.client().minimize(request).await.unwrap().into_inner().timed_out);
}
