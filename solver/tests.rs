//! Both engines, at every SIMD level that this machine has, against a naive oracle.

use std::collections::HashSet;

use fastrand::Rng;
use fearless_simd::Simd;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::grid::Grid;
use crate::test_puzzles::*;

pub(super) fn solvers() -> Vec<Solver> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [best.as_sse4_2().map(Simd::level), best.as_avx2().map(Simd::level)].into_iter().flatten(),
    );
    levels.into_iter().map(|level| Solver { level, ..Solver::default() }).collect()
}

fn solve_all(solver: &mut Solver, puzzles: &[Grid], goal: Goal) -> Vec<Verdict> {
    let answers = solver.solve(Packed::new(puzzles).puzzles(), goal, None, &mut ());
    assert_solutions(puzzles, &answers);
    answers.verdicts
}

/// The learner's verdict, without the lanes.
fn learned_verdict(solver: &mut Solver, puzzle: &Grid) -> Verdict {
    let observer = &mut ();
    let mut batch = Batch::new(puzzle.as_puzzles(), Goal::Uniqueness, None, observer);
    let (learner, first) =
        (solver.learner.get_or_insert_default(), batch.next_unanswered().unwrap());
    assert!(learning::solve(learner, solver.level, None, &mut batch, first).is_continue());
    let answers = batch.answers.finish();
    assert_solutions(std::slice::from_ref(puzzle), &answers);
    answers.verdicts[0]
}

fn assert_agrees_with_oracle(puzzles: &[Grid]) {
    assert_verdicts(puzzles, &puzzles.iter().map(oracle_verdict).collect::<Vec<_>>());
}

fn assert_verdicts(puzzles: &[Grid], expected: &[Verdict]) {
    let first = |&verdict| if verdict == Verdict::NoSolution { verdict } else { Verdict::Solved };
    for solver in &mut solvers() {
        assert_eq!(solve_all(solver, puzzles, Goal::Uniqueness), expected);
        assert!(
            solve_all(solver, puzzles, Goal::FirstSolution)
                .into_iter()
                .eq(expected.iter().map(first))
        );
        // Alone, a puzzle spreads over all the lanes.
        let alone = puzzles.chunks(1).flat_map(|one| solve_all(solver, one, Goal::Uniqueness));
        assert_eq!(alone.collect::<Vec<_>>(), expected);
        let learned = puzzles.iter().map(|puzzle| learned_verdict(solver, puzzle));
        assert_eq!(learned.collect::<Vec<_>>(), expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn classic_puzzles_agree_with_the_oracle(seed: u64, count in 1..40usize) {
        assert_agrees_with_oracle(&family(Shape::CLASSIC, 1000, count, &mut Rng::with_seed(seed)));
    }

    #[test]
    fn small_shapes_agree_with_the_oracle(seed: u64, shape in "2x2|1x4|5x1|2x3|3x2|1x6|1x7|2x4|4x2|2x5") {
        assert_agrees_with_oracle(&family(shape.parse().unwrap(), 20, 8, &mut Rng::with_seed(seed)));
    }

    #[test]
    fn pencilmarks_agree_with_the_oracle(seed: u64, shape in "2x2|1x5|2x3|3x2|2x4|3x3") {
        let random = &mut Rng::with_seed(seed);
        let puzzles = family(shape.parse().unwrap(), 20, 12, random);
        assert_agrees_with_oracle(&puzzles.iter().map(|puzzle| pencilled(puzzle, random)).collect::<Vec<_>>());
    }

    #[test]
    fn nearly_full_grids_with_a_changed_cell_agree_with_the_oracle(seed: u64, shape in "3x3|2x3|3x4") {
        let random = &mut Rng::with_seed(seed);
        let full = full_grid(shape.parse().unwrap(), random);
        let (cells, size) = (full.cells().len(), full.shape().size() as u8);
        let damage = |step: u8| {
            let changed = with_cell(&full, random.usize(..cells), random.u8(1..=size));
            thinned(&changed, 1.0 - f64::from(step / 4) * 0.04, random)
        };
        assert_agrees_with_oracle(&(0..36).map(damage).collect::<Vec<_>>());
    }

    #[test]
    fn shuffling_keeps_the_verdict(seed: u64, shape in "3x3|3x4|2x6|4x4|1x11") {
        let (random, solver) = (&mut Rng::with_seed(seed), &mut Solver::default());
        let puzzles = family(shape.parse().unwrap(), 50, 8, random);
        let copies: Vec<Grid> = puzzles.iter().map(|puzzle| shuffled(puzzle, random)).collect();
        assert_eq!(solve_all(solver, &puzzles, Goal::Uniqueness), solve_all(solver, &copies, Goal::Uniqueness));
    }
}

#[test]
fn every_shape_agrees_with_the_oracle() {
    let (random, mut verdicts) = (&mut Rng::with_seed(6), HashSet::new());
    for shape in Shape::all() {
        // The oracle can afford few blanks in a large grid.
        let (full, kept) = (full_grid(shape, random), 1.0 - (4.0 / shape.size() as f64).min(0.7));
        let mut puzzles = [(); 6].map(|()| thinned(&full, kept, random));
        puzzles[0] = with_a_random_clue(&puzzles[0], random);
        puzzles[1] = pencilled(&puzzles[1], random);
        let mut cells = puzzles[2].cells().to_vec();
        cells
            .iter_mut()
            .zip(full.cells())
            .filter(|(_, v)| **v <= 2)
            .for_each(|(cell, _)| *cell = 0);
        puzzles[2] = Grid::new(shape, cells).unwrap();
        let expected = puzzles.each_ref().map(oracle_verdict);
        assert_verdicts(&puzzles, &expected);
        verdicts.extend(expected);
    }
    assert_eq!(verdicts.len(), 3);
}

#[test]
fn the_families_hold_every_verdict() {
    let puzzles = family(Shape::CLASSIC, 1000, 16, &mut Rng::with_seed(2));
    assert_eq!(puzzles.iter().map(oracle_verdict).collect::<HashSet<_>>().len(), 3);
}

#[test]
fn there_are_288_full_4x4_grids() {
    fn count(puzzle: &Grid, solver: &mut Solver) -> usize {
        match solve_all(solver, std::slice::from_ref(puzzle), Goal::Uniqueness)[0] {
            Verdict::Multiple => {
                let blank = puzzle.cells().iter().position(|&value| value == 0).unwrap();
                (1..=4).map(|value| count(&with_cell(puzzle, blank, value), solver)).sum()
            }
            verdict => usize::from(verdict == Verdict::Unique),
        }
    }
    let (empty, solver) = (parse(&".".repeat(16)), &mut Solver::default());
    assert_eq!(count(&empty, solver), 288);
    let full =
        oracle(&empty, 999).into_iter().map(|cells| Grid::new(empty.shape(), cells).unwrap());
    assert_eq!(
        solve_all(solver, &full.collect::<Vec<_>>(), Goal::Uniqueness),
        [Verdict::Unique; 288]
    );
}

#[test]
fn the_empty_grid_of_every_shape_has_several_solutions() {
    let solver = &mut Solver::default();
    for shape in Shape::all() {
        let empty = Grid::new(shape, vec![0; shape.cell_count()]).unwrap();
        assert_eq!(solve_all(solver, &[empty], Goal::Uniqueness), [Verdict::Multiple], "{shape}");
    }
}

#[test]
fn grids_that_stall_plain_backtracking_are_answered() {
    let puzzles = [
        ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4.........",
        "..1......2..........3......4.......5..5...6..6......4...71.3...8..........9.2....",
    ];
    let random = &mut Rng::with_seed(3);
    for _ in 0..20 {
        let copies = puzzles.map(|line| shuffled(&parse(line), random));
        let verdicts = solve_all(&mut Solver::default(), &copies, Goal::Uniqueness);
        assert_eq!(verdicts, [Verdict::NoSolution, Verdict::Multiple]);
    }
}

#[test]
fn one_slow_puzzle_times_out_alone() {
    let (slow, random) = (parse(ENDLESS), &mut Rng::with_seed(4));
    let easy = full_grid(slow.shape(), random);
    let packed = pack(&[easy.clone(), slow.clone(), easy]);
    let (puzzles, limit) =
        (Puzzles::new(slow.shape(), &packed).unwrap(), Duration::from_millis(30));
    let answers = Solver::default().solve(puzzles, Goal::Uniqueness, Some(limit), &mut ());
    assert_eq!(answers.verdicts, [Verdict::Unique, Verdict::TimedOut, Verdict::Unique]);
}

#[test]
fn a_time_limit_holds_in_the_lanes_and_spares_what_needs_no_search() {
    let random = &mut Rng::with_seed(7);
    for shape in ["3x3", "4x4"] {
        let full = full_grid(shape.parse().unwrap(), random);
        let puzzles = Packed::new(&[thinned(&full, 0.0, random), thinned(&full, 0.9, random)]);
        let limit = Some(Duration::ZERO);
        let answers = Solver::default().solve(puzzles.puzzles(), Goal::Uniqueness, limit, &mut ());
        assert_eq!(answers.verdicts[0], Verdict::TimedOut);
        assert_eq!(answers.solution(1), Some(full.cells()));
    }
}

/// Three cells that claim one value, beside one that hides three, leave no cell or value without a
/// candidate.
#[test]
fn a_value_claimed_thrice_in_a_box_is_no_solution() {
    let random = &mut Rng::with_seed(8);
    let full = full_grid(Shape::CLASSIC, random);
    let mut masks = batch::masks_of(full.as_puzzles());
    masks[1] |= masks[10] | masks[20];
    (masks[10], masks[20]) = (masks[0], masks[0]);
    let puzzle = thinned(&full, 0.0, random).with_candidates(masks).unwrap();
    assert_verdicts(&vec![puzzle; 8], &[Verdict::NoSolution; 8]);
}

/// Stops the search at its `left`th observation.
struct Countdown {
    left: usize,
}

impl Observer for Countdown {
    fn observe(&mut self, _: &Snapshot) -> ControlFlow<()> {
        self.left = self.left.checked_sub(1).expect("observed after a break");
        if self.left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

#[test]
fn a_stopped_search_gives_no_wrong_verdict_and_leaves_the_solver_usable() {
    for (shape, count) in [("3x3", 4000), ("4x4", 400), ("3x6", 16)] {
        let puzzles = family(shape.parse().unwrap(), 100, count, &mut Rng::with_seed(5));
        let (packed, solver) = (pack(&puzzles), &mut Solver::default());
        let expected = solve_all(solver, &puzzles, Goal::Uniqueness);
        for left in 1..6 {
            let batch = Puzzles::new(puzzles[0].shape(), &packed).unwrap();
            let verdicts =
                solver.solve(batch, Goal::Uniqueness, None, &mut Countdown { left }).verdicts;
            assert!(verdicts.contains(&Verdict::TimedOut));
            assert!(verdicts.iter().zip(&expected).all(|(v, e)| v == e || *v == Verdict::TimedOut));
        }
        assert_eq!(solve_all(solver, &puzzles, Goal::Uniqueness), expected);
    }
}
