//! The learning engine from the inside: nothing that it learns or prunes may lose a solution.

use fastrand::Rng;

use super::literal::Literal;
use super::trail::Truth;
use super::*;
use crate::grid::{Grid, Shape};
use crate::solver::{CLAUSE_MEMORY, Goal, Solver, Verdict, test_observers::Lender};
use crate::test_puzzles::*;

/// Restarts, believes, counts, weighs, shares and forgets all the time.
pub(super) fn restless() -> Tuning {
    Tuning {
        trial_conflicts: 10,
        fill_restart_gap: 2,
        refute_restart_gap: 2,
        fill_sweeps: 0.5,
        uniqueness_sweeps: 0.5,
        fewest_sweeps: 10.0,
        first_clause_limit: 6,
        clause_limit_step: 1,
        first_audit_gap: 1,
        widest_audit_gap: 2,
        work_before_weighing: 0,
        shared_glue: 100,
        ..Tuning::default()
    }
}

fn holds(search: &Search, literal: Literal, solution: &[u8]) -> bool {
    let (cell, value) = search.trail.problem.cell_and_value(literal.candidate());
    (solution[cell] == value) == literal.is_placement()
}

fn assert_allows(search: &Search, solution: &[u8]) {
    for clause in search.clauses.arena.iter().map(|clause| search.clauses.arena.literals(clause)) {
        assert!(clause.iter().any(|&literal| holds(search, literal, solution)), "{clause:?}");
    }
    let mut facts = search.trail.literals.iter().filter(|&&l| search.trail.level_of(l) == 0);
    assert!(
        facts.all(|&fact| search.trail.truth[fact] == Truth::True && holds(search, fact, solution))
    );
}

/// Runs `members` searches a step at a time in random order, checking each after each step.
fn run_team(puzzle: &Grid, known: &[Vec<u8>], members: usize, random: &mut Rng) -> (usize, Stats) {
    let team = Team::new(puzzle.as_puzzles(), Goal::Uniqueness);
    let mut searches: Vec<Search> = (0..members).map(|_| Search::default()).collect();
    searches.iter_mut().for_each(|search| search.start(&team, team.join(), restless()));
    while !team.is_over() {
        let search = &mut searches[random.usize(..members)];
        search.advance(Level::new(), &team, 1, CLAUSE_MEMORY);
        let unrecorded =
            known.iter().filter(|solution| Some(&solution[..]) != team.first_solution());
        unrecorded.filter(|_| !team.is_over()).for_each(|solution| assert_allows(search, solution));
    }
    let (solutions, is_answered) = team.disband();
    assert!(is_answered && solutions.iter().all(|cells| is_solution(puzzle, cells)));
    assert!(solutions.len() < 2 || solutions[0] != solutions[1]);
    (solutions.len(), team.stats())
}

#[test]
fn nothing_learned_or_pruned_loses_a_solution_that_the_oracle_finds() {
    let random = &mut Rng::with_seed(1);
    for shape in ["3x3", "2x5", "1x8", "2x4", "3x3", "1x7"].repeat(4) {
        for puzzle in family(shape.parse().unwrap(), 100, 8, random) {
            let known = oracle(&puzzle, 12);
            for members in [1, 3] {
                assert_eq!(run_team(&puzzle, &known, members, random).0, known.len().min(2));
            }
        }
    }
}

/// These are too large for the oracle, but take enough conflicts for members to share clauses,
/// and to find the same solution.
#[test]
fn teams_on_large_grids_keep_every_known_solution_and_count_each_once() {
    let (random, mut backtracks) = (&mut Rng::with_seed(2), 0);
    for shape in ["4x4", "3x5", "1x13", "4x5"].repeat(6) {
        for puzzle in family(shape.parse().unwrap(), 150, 4, random) {
            let answers =
                Solver::default().solve(puzzle.as_puzzles(), Goal::Uniqueness, None, &mut ());
            let mut known = vec![answers.solutions, answers.other_solutions];
            known.retain(|cells| is_solution(&puzzle, cells));
            for members in [1, 2, 4] {
                let (found, stats) = run_team(&puzzle, &known, members, random);
                assert_eq!(found, known.len(), "{puzzle:?}");
                backtracks += stats.backtracks;
            }
        }
    }
    assert!(backtracks > 10_000, "only {backtracks} clauses were checked");
}

#[test]
fn helper_threads_do_not_change_the_verdict() {
    let mut helpers = 0;
    for puzzle in family("5x5".parse().unwrap(), 1500, 16, &mut Rng::with_seed(3)) {
        let solve = |observer: &mut dyn Observer| {
            Solver::default().solve(puzzle.as_puzzles(), Goal::Uniqueness, None, observer)
        };
        let mut lender = Lender::new(|| ());
        let helped = solve(&mut lender);
        assert_eq!(helped.verdicts, solve(&mut ()).verdicts);
        assert_solutions(&[puzzle], &helped);
        helpers += lender.join();
    }
    assert!(helpers > 0);
}

#[test]
fn clauses_stay_within_their_memory() {
    let (puzzle, budget) = (parse(ENDLESS), 20_000);
    let (team, mut search) = (Team::new(puzzle.as_puzzles(), Goal::Uniqueness), Search::default());
    search.start(&team, team.join(), Tuning::default());
    while team.stats().backtracks < 5000 {
        search.advance(Level::new(), &team, 1, budget);
        assert!(search.clauses.forgettable().bytes < budget + budget / 4);
    }
}

/// A 25x25 whose first `confined` values can go only in the first ten cells of the top row.
/// The next `pending` values can also go in the last box.
fn crowded_row(confined: usize, pending: usize) -> Vec<u8> {
    let mut cells = vec![0; 625];
    for block in 2..5 {
        for index in 0..confined + if block < 4 { pending } else { 0 } {
            cells[(1 + (index + block) % 4) * 25 + block * 5 + index / 4] = index as u8 + 1;
        }
    }
    cells
}

/// The verdict, unless it takes more than `backtracks`.
fn verdict_within(cells: &[u8], tuning: Tuning, backtracks: u64) -> Option<Verdict> {
    let (team, mut search) = (
        Team::new(
            crate::grid::Puzzles::new(Shape::new(5, 5).unwrap(), cells).unwrap(),
            Goal::Uniqueness,
        ),
        Search::default(),
    );
    search.start(&team, team.join(), tuning);
    while !team.is_over() && team.stats().backtracks <= backtracks {
        search.advance(Level::new(), &team, 1, CLAUSE_MEMORY);
    }
    let (solutions, is_answered) = team.disband();
    is_answered.then(|| Goal::Uniqueness.verdict(solutions.len()))
}

#[test]
fn beliefs_complete_grids_that_the_search_alone_does_not() {
    let random = &mut Rng::with_seed(5);
    let puzzles =
        [(); 16].map(|()| balanced(&full_grid("5x5".parse().unwrap(), random), 275, random));
    let answered = |tuning| {
        puzzles.iter().filter_map(|puzzle| verdict_within(puzzle.cells(), tuning, 500)).count()
    };
    assert!(answered(Tuning::default()) >= 11);
    assert!(answered(Tuning { fewest_sweeps: f32::INFINITY, ..Tuning::default() }) <= 7);
}

#[test]
fn a_shortage_in_the_givens_needs_no_search() {
    assert_eq!(
        verdict_within(&crowded_row(11, 0), Tuning::default(), 0),
        Some(Verdict::NoSolution)
    );
    assert_eq!(
        verdict_within(&crowded_row(10, 0), Tuning::default(), 20_000),
        Some(Verdict::Multiple)
    );
}

#[test]
fn a_shortage_behind_guesses_does_not_stall_the_search() {
    // Two cells of the last box hold 10 or 11, and 12 or 13. Whichever they take joins the nine
    // confined values, and makes eleven for ten places.
    let mut cells = crowded_row(9, 4);
    let (one, other) = (3 * 25 + 23, 25 + 24);
    let in_last_columns = (25..125).filter(|&cell| cell % 25 >= 23 && cell != one && cell != other);
    let free: Vec<usize> = in_last_columns.filter(|&cell| cells[cell] == 0).collect();
    free.into_iter().zip(14..=19).for_each(|(cell, value)| cells[cell] = value);
    for (row, value) in (5..).zip([12, 13, 20, 21, 22, 23, 24, 25]) {
        cells[row * 25 + 23] = value;
        cells[(row + 10) * 25 + 24] = if value < 20 { value - 2 } else { value };
    }
    let (puzzle, random) =
        (Grid::new(Shape::new(5, 5).unwrap(), cells).unwrap(), &mut Rng::with_seed(4));
    // Weighing would see it too, but later.
    let counting = Tuning { work_before_weighing: u64::MAX, ..Tuning::default() };
    assert_eq!(
        verdict_within(puzzle.cells(), Tuning { first_audit_gap: u64::MAX, ..counting }, 10_000),
        None
    );
    for _ in 0..10 {
        let copy = shuffled(&puzzle, random);
        assert_eq!(verdict_within(copy.cells(), counting, 3000), Some(Verdict::NoSolution));
    }
}

#[test]
fn a_shortage_that_spans_many_units_is_seen() {
    let (random, solver) = (&mut Rng::with_seed(4), &mut Solver::default());
    for puzzle in [parse(CROSSED), shuffled(&parse(CROSSED), random)] {
        let outcome = solver.series(&puzzle).solve(&[], Some(20_000), &mut ());
        assert_eq!(outcome, Outcome::Refuted(Vec::new()));
    }
}
