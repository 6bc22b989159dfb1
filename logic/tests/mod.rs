//! Ratings against Sukaku Explainer's, and steps against a naive referee.

mod referee;

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::time::Duration;

use fastrand::Rng;
use fearless_simd::Level;

use super::board::Board;
use super::families::Ladder;
use super::meter::Meter;
use super::step::Why;
use super::sweep::Sweep;
use super::*;
use crate::grid::{Grid, Shape, text::Symbols};
use crate::solver::{Observer, Snapshot, Solver, Verdict, solve};
use crate::test_puzzles::*;
use referee::Referee;

const SINGLES: &str =
    "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
const CHAINS: &str =
    ".8.965...7.....9.4..54.....8..23...74....9..2.7....39..58.............7.3....81.5";
const BEYOND: &str =
    "1.......2.9.4...5...6...7...5.9.3.......7.......85..4.7.....6...3...9.8...2.....1";
const LARGE: &str = include_str!("../../tests/support/expert-25x25.txt");

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect())
}

fn rate(puzzle: &Grid) -> Rated {
    Rater::default().rate(puzzle.as_puzzles(), Limits::default(), &mut ())
}

fn ask(puzzle: &Grid, entries: Option<&Grid>, all_steps: bool, limits: Limits) -> Hint {
    let solution = &solve(puzzle).solutions;
    let question = Question { puzzle, solution, entries, all_steps, symbols: &Symbols::Decimal };
    hint(question, limits, &mut ()).unwrap()
}

/// The easiest step, whether or not a placement needs it.
fn first_step(position: &Grid, level: Level) -> Step {
    let (mut board, observer) = (Board::new(position.shape()), &mut ());
    board.level = level;
    assert!(board.load(position.cells(), position.candidates()));
    let meter = Meter::new(Limits::default(), 0, observer);
    let mut sweep = Sweep::new(meter, Some(&Symbols::Decimal), Vec::new());
    assert!(Ladder::default().next(&mut board, &mut sweep, Rating::MAX).is_continue());
    Why::new(&board, &Symbols::Decimal).conclude(sweep.draft.unwrap())
}

#[test]
fn each_technique_has_a_position_where_nothing_easier_applies() {
    let mut misses = Vec::new();
    let mut untested: BTreeSet<_> = Technique::ALL.iter().copied().collect();
    for row in rows(include_str!("positions.txt")) {
        let (cells, mut written) = (parse(row[2]), row[3].split(' '));
        let mask = |marks: &str| marks.bytes().map(|digit| 1 << (digit - b'1')).sum::<u32>();
        let marks = cells.cells().iter().map(|&value| match value {
            0 => mask(written.next().unwrap()),
            _ => 1 << (value - 1),
        });
        let position = cells.clone().with_candidates(marks.collect()).unwrap();
        let step = first_step(&position, Level::new());
        if [&*step.rating.to_string(), step.technique.name()] != row[..2] {
            misses.push(format!("{} {} for {row:?}", step.rating, step.technique));
        }
        assert_eq!(step, first_step(&position, Level::baseline()));
        assert!(step.rating.is_on_scale());
        Referee::new(&position, &solve(&position).solutions).take(&step);
        untested.remove(&step.technique);
    }
    assert!(misses.is_empty(), "{misses:#?}");
    // These have tests of their own.
    let others = [Technique::DirectClaiming, Technique::Beyond, Technique::Reveal];
    assert_eq!(untested, others.into());
}

/// With three boxes to a band, a direct claim is always direct pointing too. This grid has four.
#[test]
fn claiming_can_leave_a_single_where_pointing_does_not() {
    let mut marks = vec![u32::from(u16::MAX); 256];
    (4..16).chain(16 + 5..32).for_each(|cell| marks[cell] &= !1);
    let position = parse(&".".repeat(256)).with_candidates(marks).unwrap();
    let step = first_step(&position, Level::new());
    assert_eq!((step.technique, step.rating), (Technique::DirectClaiming, Rating(19)));
    assert_eq!(
        step.text,
        "In row 1, the 1 can only go in box 1. So in row 2, only r2c5 can hold 1."
    );
}

#[test]
fn ratings_agree_with_sukaku_explainer() {
    let (mut rater, mut misses) = (Rater::default(), 0);
    for row in rows(include_str!("rated.txt")) {
        let (puzzle, wanted) = (parse(row[0]), row[1].parse::<Rating>().unwrap());
        let rated = rater.rate(puzzle.as_puzzles(), Limits::default(), &mut ());
        assert_eq!(rated, rate(&puzzle), "earlier puzzles make no difference, even to the work");
        // It overlooks some region chains, so it can be a tenth higher.
        let lowest =
            if wanted > Technique::RegionChains.base() { Rating(wanted.0 - 1) } else { wanted };
        assert!(
            rated.is_solved() && (lowest..=wanted).contains(&rated.rating),
            "{row:?}: {rated:?}"
        );
        misses += usize::from(rated.rating != wanted);
    }
    assert!(misses <= 2);
}

/// Rates each puzzle in every way, and has the referee follow all its steps.
fn check_generated(shapes: &[Shape], count: usize, limits: Limits, random: &mut Rng) {
    let mut rater = Rater::default();
    for index in 0..count {
        let mut puzzle = unique_puzzle(shapes[index % shapes.len()], 30, random);
        let solution = solve(&puzzle).solutions;
        if random.u8(..4) == 0 {
            puzzle = as_pencilmarks(&puzzle, &solution, random);
        }
        let rated = rater.rate(puzzle.as_puzzles(), limits, &mut ());
        let board = rater.board();
        for (cell, &value) in solution.iter().enumerate() {
            assert!(board.cells[cell] == value || board.any(cell, 1 << (value - 1)), "{puzzle:?}");
        }
        let ceiling = Rating(random.u8(10..Rating::ASSUMES_UNIQUENESS.0));
        let low = Limits { ceiling: Some(ceiling), ..Limits::default() };
        let expected = if rated.rating <= ceiling { End::Solved } else { End::Ceiling };
        assert_eq!(rater.yields(puzzle.as_puzzles(), None, low, &mut ()), expected, "{puzzle:?}");
        assert_eq!(rater.rate(puzzle.as_puzzles(), low, &mut ()).end, expected, "{puzzle:?}");

        let (hint, mut referee) =
            (ask(&puzzle, None, true, limits), Referee::new(&puzzle, &solution));
        hint.steps.iter().for_each(|step| referee.take(step));
        assert_eq!(referee.is_full(), hint.end == End::Solved, "{puzzle:?}");
        // A step that is wrong gives way to a revealed cell, so none may show without cause.
        let reveals = hint.steps.iter().any(|step| step.technique == Technique::Reveal);
        assert!(
            !reveals
                || rated.rating >= Technique::DynamicContradiction.base()
                || !rated.is_solved(),
            "{puzzle:?}"
        );
        if rated.rating < Rating::ASSUMES_UNIQUENESS {
            let hardest = hint.steps.iter().map(|step| step.rating).max();
            assert_eq!(hardest.unwrap_or_default(), rated.rating, "{puzzle:?}");
        }
    }
}

/// Trades some givens for removed candidates, as long as the solution stays unique.
fn as_pencilmarks(puzzle: &Grid, solution: &[u8], random: &mut Rng) -> Grid {
    let all = (1 << puzzle.shape().size()) - 1;
    let mut marks = vec![all; solution.len()];
    let fewer = thinned(puzzle, 0.8, random);
    loop {
        let narrowed = fewer.clone().with_candidates(marks.clone()).unwrap();
        let answers = solve(&narrowed);
        let Some(second) = answers.other_solution(0) else { return narrowed };
        let other = if second == solution { &answers.solutions[..] } else { second };
        let wrong = Vec::from_iter((0..marks.len()).filter(|&cell| other[cell] != solution[cell]));
        let cell = random.choice(wrong).unwrap();
        marks[cell] &= !(1 << (other[cell] - 1));
    }
}

fn shapes_up_to(size: usize) -> Vec<Shape> {
    Shape::all().filter(|shape| shape.size() <= size).collect()
}

#[test]
fn every_step_is_sound() {
    let random = &mut Rng::with_seed(1);
    let limits = Limits { work: Some(20_000_000), ..Limits::default() };
    check_generated(&shapes_up_to(10), 150, limits, random);
    check_generated(&[Shape::CLASSIC], 150, limits, random);
    check_generated(&["3x4", "4x4"].map(|shape| shape.parse().unwrap()), 2, limits, random);
}

#[test]
#[ignore = "takes minutes"]
fn every_step_is_sound_in_100_000_puzzles() {
    let random = &mut Rng::with_seed(2);
    let limits = Limits { work: Some(30_000_000), ..Limits::default() };
    check_generated(&shapes_up_to(9), 60_000, limits, random);
    check_generated(&[Shape::CLASSIC], 38_000, limits, random);
    check_generated(&shapes_up_to(12), 1_920, limits, random);
    check_generated(&shapes_up_to(25), 80, limits, random);
}

#[test]
fn a_hint_stops_at_the_next_value_and_needs_each_of_its_removals() {
    let (puzzle, limits) = (parse(CHAINS), Limits::default());
    let (mut entries, solution) = (puzzle.clone(), solve(&puzzle).solutions);
    let mut longest = 0;
    while entries.cells() != solution {
        let steps = ask(&puzzle, Some(&entries), false, limits).steps;
        let (last, removals) = steps.split_last().unwrap();
        assert!(last.placed.len() == 1 && removals.iter().all(|step| step.placed.is_empty()));
        let mut referee = Referee::new(&entries, &solution);
        steps.iter().for_each(|step| referee.take(step));
        // The last removals are there for the placement, so they are in its cell or in a peer.
        for removed in removals.last().into_iter().flat_map(|step| &step.removed) {
            let units = [removed, &last.placed[0]].map(|it| puzzle.shape().units_of(it.cell));
            assert!((0..3).any(|kind| units[0][kind] == units[1][kind]), "{steps:?}");
        }
        longest = longest.max(steps.len());
        entries = with_cell(&entries, last.placed[0].cell, last.placed[0].value);
    }
    assert!(longest > 1);
    assert_eq!(ask(&puzzle, Some(&entries), false, limits).steps, []);
}

#[test]
fn mistakes_come_first() {
    let puzzle = parse(SINGLES);
    // r1c3 is 4 and r1c4 is 6. A 1 in r1c3 repeats nothing.
    let mut marks = vec![0; 81];
    marks[3] = 0b10;
    let entries = with_cell(&parse(&".".repeat(81)), 2, 1).with_candidates(marks).unwrap();
    let hint = ask(&puzzle, Some(&entries), false, Limits::default());
    let found = hint.mistakes.iter().map(|it| (it.cell, it.entry, &*it.text));
    let lost = "The pencilmarks of r1c4 lack its right value.";
    assert_eq!(Vec::from_iter(found), [(2, Some(1), "r1c3 is not 1."), (3, None, lost)]);
    assert_eq!(hint.steps, []);
}

#[test]
fn a_players_removals_are_not_shown_again() {
    let puzzle = parse(CHAINS);
    let steps = ask(&puzzle, None, true, Limits::default()).steps;
    let hardest = (0..steps.len()).max_by_key(|&index| steps[index].rating).unwrap();
    let (mut cells, mut marks) = (puzzle.cells().to_vec(), vec![511; 81]);
    for step in &steps[..=hardest] {
        step.placed.iter().for_each(|it| cells[it.cell] = it.value);
        step.removed.iter().for_each(|it| marks[it.cell] &= !(1 << (it.value - 1)));
    }
    let bare = Grid::new(Shape::CLASSIC, cells).unwrap();
    let marked = bare.clone().with_candidates(marks).unwrap();
    let [without, with] = [bare, marked].map(|entries| {
        let rest = ask(&puzzle, Some(&entries), true, Limits::default()).steps;
        rest.iter().map(|step| step.rating).max().unwrap()
    });
    assert!(with < without, "{with} {without}");
}

#[test]
fn past_the_techniques_a_rating_is_a_bound_and_a_hint_reveals() {
    let puzzle = parse(BEYOND);
    let rated = rate(&puzzle);
    assert_eq!(
        (rated.end, rated.rating, rated.technique),
        (End::Stuck, Rating::BEYOND, Some(Technique::Beyond))
    );
    let steps = ask(&puzzle, None, false, Limits::default()).steps;
    assert_eq!(Vec::from_iter(steps.iter().map(|step| step.technique)), [Technique::Reveal]);
    Referee::new(&puzzle, &solve(&puzzle).solutions).take(&steps[0]);
}

#[test]
fn only_a_unique_puzzle_is_rated() {
    let (mut rater, mut solver, random) =
        (Rater::default(), Solver::default(), &mut Rng::with_seed(3));
    for shape in shapes_up_to(9) {
        let repeats = Grid::new(shape, vec![1; shape.cell_count()]).unwrap();
        for puzzle in family(shape, 20, 8, random).into_iter().chain([repeats]) {
            let found = rater.check_and_rate(puzzle.as_puzzles(), &mut solver, &mut ());
            let verdict = solve(&puzzle).verdicts[0];
            // Whatever the puzzle, the steps come to an end.
            let rated = rate(&puzzle);
            assert_eq!(found, if verdict == Verdict::Unique { Ok(rated) } else { Err(verdict) });
        }
    }
}

#[test]
fn a_hint_reaches_the_solution_given_even_if_there_are_others() {
    let random = &mut Rng::with_seed(4);
    for shape in [Shape::new(2, 3).unwrap(), Shape::CLASSIC].repeat(20) {
        let puzzle = without_a_clue(&unique_puzzle(shape, 30, random), random);
        let mut referee = Referee::new(&puzzle, &solve(&puzzle).solutions);
        ask(&puzzle, None, true, Limits::default())
            .steps
            .iter()
            .for_each(|step| referee.take(step));
        assert!(referee.is_full());
    }
}

#[test]
fn givens_written_as_pencilmarks_are_givens() {
    let puzzle = parse(CHAINS);
    let marks = Referee::new(&puzzle, &solve(&puzzle).solutions).marks;
    let written = parse(&".".repeat(81)).with_candidates(marks).unwrap();
    let first = |puzzle, entries| ask(puzzle, entries, false, Limits::default()).steps;
    assert_eq!(first(&written, None), first(&puzzle, None));
    assert_eq!(first(&puzzle, Some(&written)), first(&puzzle, None));
}

struct StopsAfter(usize);

impl Observer for StopsAfter {
    fn observe(&mut self, _: &Snapshot) -> ControlFlow<()> {
        self.0 = self.0.checked_sub(1).expect("no report comes after a stop");
        if self.0 == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

#[test]
fn limits_leave_a_lower_bound() {
    let (puzzle, mut rater) = (parse(LARGE), Rater::default());
    let mut with =
        |limits, observer: &mut dyn Observer| rater.rate(puzzle.as_puzzles(), limits, observer);
    let spent = with(Limits { work: Some(3_000_000), ..Limits::default() }, &mut ());
    assert!(spent.end == End::OutOfWork && spent.work < 3_100_000, "{spent:?}");
    let stopped = with(Limits::default(), &mut StopsAfter(10));
    assert!(stopped.end == End::Stopped && stopped.rating <= spent.rating, "{stopped:?}");
    assert_eq!(
        with(Limits { time: Some(Duration::ZERO), ..Limits::default() }, &mut ()).end,
        End::TimedOut
    );

    // Puzzles that are each too quick for a report add up to one.
    let (easy, observer) = (parse(SINGLES), &mut StopsAfter(1));
    assert!((0..100).any(|_| rater.rate(easy.as_puzzles(), Limits::default(), observer).end == End::Stopped));
}

#[test]
fn a_question_that_makes_no_sense_is_refused() {
    let (puzzle, small) = (&parse(SINGLES), parse(&".".repeat(16)));
    let (solution, symbols) = (&solve(puzzle).solutions, &Symbols::Decimal);
    let sound = Question { puzzle, solution, entries: None, all_steps: false, symbols };
    let error = |question| hint(question, Limits::default(), &mut ()).unwrap_err();
    let (other, letters) = (solve(&parse(CHAINS)).solutions, "ABCD".parse().unwrap());
    for solution in [&[][..], &[200; 81], &other] {
        assert_eq!(error(Question { solution, ..sound }), QuestionError::Solution);
    }
    assert_eq!(
        error(Question { entries: Some(&small), ..sound }),
        QuestionError::Entries { entries: 4, puzzle: 9 }
    );
    assert_eq!(
        error(Question { symbols: &letters, ..sound }),
        QuestionError::Symbols { symbols: 4, puzzle: 9 }
    );
}

#[test]
fn the_scale_has_its_cuts_and_lengths() {
    let grades = ["1.4", "1.5", "2.4", "2.5", "4.9", "5"]
        .map(|text| text.parse::<Rating>().unwrap().difficulty().name());
    assert_eq!(grades, ["easy", "medium", "medium", "hard", "hard", "expert"]);
    assert!(["-1", "NaN", "26", ""].iter().all(|text| text.parse::<Rating>().is_err()));
    for length in 0..=256 {
        let passed =
            [4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192].iter().filter(|&&mark| length > mark);
        assert_eq!(Technique::Chain.with_statements(length + 2).0, Rating(70).plus(passed.count()));
    }
}
