//! Counts, lists and possible values, by every method, against a naive oracle and known totals.

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::bands::Workspace;
use super::*;
use crate::solver::test_observers::*;
use crate::solver::walk::{Visitor, Walker};
use crate::solver::{PossibleValues, Snapshot, tests::solvers};
use crate::test_puzzles::*;

/// Felgenhauer and Jarvis.
const ALL_9X9: u128 = 6_670_903_752_021_072_936_960;
/// Twelve clues, whose tables need a lease.
const SPARSE: &str =
    ".............2.4.......1......2.8..6.2.....1.........7.......8................6.9";
const SPARSE_COUNT: u128 = 293_850_660_752;
static EMPTY_STORE: Store = Store::new(0);

/// Leaves the lanes no room, so that the learner finds every solution.
struct LearnerAlone(Vec<Vec<u8>>, usize);

impl Observer for LearnerAlone {
    fn observe(&mut self, _: &Snapshot) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl Visitor for LearnerAlone {
    fn visit(&mut self, write: &dyn Fn(&mut [u8])) {
        let mut cells = vec![0; self.1];
        write(&mut cells);
        self.0.push(cells);
    }

    fn pile_memory(&self) -> Option<usize> {
        Some(0)
    }
}

fn empty(shape: &str) -> Grid {
    let shape: Shape = shape.parse().unwrap();
    Grid::new(shape, vec![0; shape.cell_count()]).unwrap()
}

/// Also checks that the count so far only rises, and never passes the result.
fn count_with(puzzle: &Grid, limit: Option<u128>, observer: &mut dyn Observer) -> (u128, Ending) {
    let mut reports = Vec::new();
    Solver::default().count(puzzle.as_puzzles(), limit, None, observer, &mut |r| reports.push(r));
    let Some(&Counted::Done(count)) = reports.last() else { panic!("{reports:?}") };
    assert!(reports.is_sorted_by_key(|&report| match report {
        Counted::SoFar(solutions) | Counted::Done(Count { solutions, .. }) => solutions,
    }));
    (count.solutions, count.ending)
}

/// Counts by `method`, with tables from `store`.
fn count_by(
    puzzle: &Grid,
    store: &'static Store,
    observer: &mut dyn Observer,
    method: impl FnOnce(&mut Job, Vec<u32>) -> Step,
) -> u128 {
    let (solver, watch, report) = (&mut Solver::default(), Watch::new(None, observer), &mut |_| ());
    let mut job = Job { solver, puzzle, store, limit: u128::MAX, certain: 0, watch, report };
    assert_eq!(method(&mut job, candidates_of(puzzle)), Step::Break(true));
    job.certain
}

fn by_walk(job: &mut Job, root: Vec<u32>) -> Step {
    job.attempt(&root, Work::Walk(Pile::new(root.clone())), &mut |_| false)
}

fn in_pieces(job: &mut Job, root: Vec<u32>) -> Step {
    job.attempt(&root, Work::Masks(root.clone()), &mut |_| false)
}

fn by_bands(solver: &Solver, masks: &[u32]) -> u128 {
    let go_on = &mut || ControlFlow::Continue(());
    let (level, pace) = (solver.level, &mut Pace::new(go_on));
    let tables = Tables::new(level, &Plan::new(level, masks), None, pace).continue_value().unwrap();
    let terms = 0..tables.term_count();
    Workspace::default().sum(level, &Arc::new(tables), terms, pace).continue_value().unwrap()
}

fn listed(solver: &mut Solver, puzzle: &Grid, limit: Option<u128>) -> (Vec<Vec<u8>>, Ending) {
    let mut all = Vec::new();
    let count = solver.list(puzzle, limit, None, &mut (), &mut |cells| {
        all.push(cells.to_vec());
        ControlFlow::Continue(())
    });
    assert_eq!(count.solutions, all.len() as u128);
    all.sort();
    (all, count.ending)
}

fn possible(solver: &mut Solver, puzzle: &Grid, observer: &mut dyn Observer) -> PossibleValues {
    let mut all = Vec::new();
    solver.possible_values(puzzle.as_puzzles(), None, observer, &mut |values| all.push(values));
    all.pop().unwrap()
}

fn union(puzzle: &Grid, solutions: &[Vec<u8>]) -> Vec<u32> {
    let of_cell = |cell: usize| solutions.iter().fold(0, |all, s| all | 1 << (s[cell] - 1));
    (0..puzzle.cells().len()).map(of_cell).collect()
}

/// A puzzle with up to a few thousand solutions, or none, and those solutions in order. Some lack
/// whole values or whole lines, which makes twins and like lines, and some have pencilmarks.
fn loose_puzzle(shape: Shape, random: &mut Rng) -> (Grid, Vec<Vec<u8>>) {
    const MOST: u128 = 3000;
    let (full, size) = (full_grid(shape, random), shape.size());
    let [values, rows, columns] = [5, 3, 3].map(|most| random.usize(..=most) / 2 * 2);
    let mut cells: Vec<_> = (0..size * size).collect();
    random.shuffle(&mut cells);
    cells.sort_by_key(|&c| {
        usize::from(full.cells()[c]) > values && c / size >= rows && c % size >= columns
    });
    let mut marks = vec![shape.all_values(); size * size];
    for _ in 0..random.usize(..3) * random.usize(..size) {
        marks[random.usize(..size * size)] &= !(1 << random.usize(..size));
    }
    let (mut best, mut givens) = (full.clone(), full.cells().to_vec());
    for blanks in cells.chunks(size / 2).take(random.usize(size..3 * size)) {
        blanks.iter().for_each(|&cell| givens[cell] = 0);
        let puzzle = Grid::new(shape, givens.clone()).unwrap();
        // Judged without its marks, since the oracle is slow to refute a thin grid.
        if count_with(&puzzle, Some(MOST), &mut ()).1 == Ending::Limit {
            break;
        }
        best = puzzle.with_candidates(marks.clone()).unwrap();
    }
    let mut solutions = oracle(&best, usize::MAX);
    solutions.sort();
    (best, solutions)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_method_agrees_with_the_oracle(seed: u64, shape in "2x2|1x5|2x3|3x2|1x6|2x4|3x3|3x3|3x3|3x3") {
        let (puzzle, solutions) = loose_puzzle(shape.parse().unwrap(), &mut Rng::with_seed(seed));
        let (total, root) = (solutions.len() as u128, candidates_of(&puzzle));
        assert_eq!(count_with(&puzzle, None, &mut ()), (total, Ending::Exact));
        for method in [by_walk, in_pieces] {
            assert_eq!(count_by(&puzzle, &EMPTY_STORE, &mut (), method), total);
        }
        for solver in &mut solvers() {
            if puzzle.shape() == Shape::CLASSIC {
                assert_eq!(by_bands(solver, &root), total);
            }
            assert_eq!(listed(solver, &puzzle, None), (solutions.clone(), Ending::Exact));
            let values = possible(solver, &puzzle, &mut ());
            assert_eq!(values.verdict(), oracle_verdict(&puzzle));
            assert_eq!(values.candidates, union(&puzzle, &solutions));
        }
        let (solver, mut alone) = (&mut Solver::default(), LearnerAlone(Vec::new(), root.len()));
        let flow = Walker::new(solver, &puzzle, &root).walk(&mut Pile::new(root.clone()), &mut alone);
        alone.0.sort();
        assert_eq!((flow, alone.0), (ControlFlow::Continue(()), solutions));
    }
}

#[test]
fn empty_grids_have_their_known_totals() {
    let totals = [("2x2", 288), ("1x5", 161_280), ("2x3", 28_200_960), ("3x3", ALL_9X9)];
    for (shape, total) in totals {
        assert_eq!(count(&empty(shape)), total, "{shape}");
    }
}

#[test]
fn sums_with_large_entries_agree_at_every_level() {
    // An empty band has the largest entries. Adding a clue of each value must add up to the whole.
    let puzzle = parse(&format!("{:.<81}", "1234567894567891237891"));
    for solver in &solvers() {
        let with = |value| by_bands(solver, &candidates_of(&with_cell(&puzzle, 80, value)));
        assert_eq!((1..=9).map(with).sum::<u128>(), count(&puzzle));
    }
}

#[test]
fn a_collection_gets_each_puzzles_own_answer() {
    let random = &mut Rng::with_seed(2);
    let puzzles: Vec<_> = family(Shape::CLASSIC, 1000, 120, random);
    let puzzles: Vec<_> = puzzles.iter().map(|puzzle| without_a_clue(puzzle, random)).collect();
    let (packed, solver) = (pack(&puzzles), &mut Solver::default());
    let (all, mut counts, mut values) = (Puzzles::new(Shape::CLASSIC, &packed), vec![], vec![]);
    solver.count(all.clone().unwrap(), None, None, &mut (), &mut |counted| {
        if let Counted::Done(count) = counted {
            counts.push(count.solutions as usize);
        }
    });
    solver.possible_values(all.unwrap(), None, &mut (), &mut |found| values.push(found.candidates));
    let lists: Vec<_> = puzzles.iter().map(|puzzle| listed(solver, puzzle, None).0).collect();
    assert!(lists.iter().map(Vec::len).eq(counts.iter().copied()));
    assert!(puzzles.iter().zip(&lists).map(|(puzzle, list)| union(puzzle, list)).eq(values));
    assert!(counts.contains(&0) && counts.iter().any(|&count| count > FEW_SOLUTIONS));
}

#[test]
fn large_grids_with_dead_ends_are_counted_listed_and_narrowed_alike() {
    let (random, solver) = (&mut Rng::with_seed(3), &mut Solver::default());
    for shape in ["4x4", "3x5", "4x5", "5x5"] {
        let unique = unique_puzzle(shape.parse().unwrap(), 100, random);
        let puzzle = without_a_clue(&without_a_clue(&unique, random), random);
        let (solutions, ending) = listed(solver, &puzzle, None);
        assert!(solutions.iter().all(|cells| is_solution(&puzzle, cells)));
        assert!(solutions.is_sorted_by(|a, b| a < b) && ending == Ending::Exact);
        let mut lender = Lender::new(|| ());
        assert_eq!(count_with(&puzzle, None, &mut lender), (solutions.len() as u128, ending));
        lender.join();
        assert_eq!(possible(solver, &puzzle, &mut ()).candidates, union(&puzzle, &solutions));
    }
}

#[test]
fn helpers_that_come_and_go_do_not_change_a_count() {
    let mut lives = (1..).map(|number| number * 37 % 400);
    let mut lender = Lender::new(|| stop_after(lives.next().unwrap()));
    assert_eq!(count_with(&parse(SPARSE), None, &mut lender), (SPARSE_COUNT, Ending::Exact));
    assert_eq!(count_with(&empty("1x6"), None, &mut lender), (812_851_200, Ending::Exact));
    assert_eq!(count_by(&empty("1x5"), &EMPTY_STORE, &mut lender, by_walk), 161_280);
    assert!(lender.join() >= 3);
}

#[test]
fn a_count_does_not_wait_for_a_paused_helper() {
    let mut lender = pausing_lender(0);
    assert_eq!(count_with(&parse(SPARSE), None, &mut lender), (SPARSE_COUNT, Ending::Exact));
    assert!(lender.busy() > 0);
}

#[test]
fn helpers_that_work_or_pause_do_not_change_the_possible_values() {
    let (random, solver) = (&mut Rng::with_seed(5), &mut Solver::default());
    let unique = unique_puzzle("5x5".parse().unwrap(), 50, random);
    let puzzle = (0..6).fold(unique, |less, _| without_a_clue(&less, random));
    let alone = possible(solver, &puzzle, &mut ());
    let (mut working, mut pausing) = (Lender::new(|| ()), pausing_lender(20));
    for helped in [possible(solver, &puzzle, &mut working), possible(solver, &puzzle, &mut pausing)]
    {
        assert_eq!((helped.verdict(), &helped.candidates), (Verdict::Multiple, &alone.candidates));
    }
    assert!(working.join() > 0 && pausing.busy() > 0);
}

#[test]
fn a_count_that_cannot_have_its_tables_finishes_in_pieces() {
    let puzzle = &parse(SPARSE);
    assert!(Plan::new(Solver::default().level, &candidates_of(puzzle)).bytes() > LEAN_TABLES);
    assert_eq!(count_by(puzzle, &EMPTY_STORE, &mut (), |job, _| job.run()), SPARSE_COUNT);
}

#[test]
fn the_weighted_parts_of_a_split_add_up() {
    let (solver, mut masks) =
        (&Solver::default(), candidates_of(&parse(&format!("{:.<81}", "123456789456789123"))));
    for _ in 0..6 {
        let parts = Plan::new(solver.level, &masks).split();
        let counts =
            parts.iter().map(|(part, weight)| by_bands(solver, part) * u128::from(*weight));
        assert_eq!(counts.sum::<u128>(), by_bands(solver, &masks));
        masks = parts[0].0.clone();
    }
}

#[test]
fn a_count_takes_up_its_tables_once_they_are_free_and_gives_them_back() {
    static STORE: Store = Store::new(TABLE_MEMORY);
    let (mut held, mut reports) = (STORE.lend(TABLE_MEMORY), 0);
    let observer = &mut Each(|| {
        reports += 1;
        held.take_if(|_| reports > 500);
        ControlFlow::Continue(())
    });
    // In pieces, this would take hours.
    let puzzle = parse(&format!("{:.<81}", "1"));
    let by_lease = |job: &mut Job, root: Vec<u32>| {
        let lease = job.lease(&root, TABLE_MEMORY)?;
        assert!(lease.is_some() && STORE.lend(1).is_none());
        drop(lease);
        job.run()
    };
    assert_eq!(count_by(&puzzle, &STORE, observer, by_lease), ALL_9X9 / 9);
    assert!(STORE.lend(TABLE_MEMORY).is_some());
}

#[test]
fn a_limit_is_met_exactly() {
    for (shape, limit) in [("2x2", 0), ("2x2", 1), ("2x2", 288), ("3x3", 5000), ("5x5", 300)] {
        assert_eq!(count_with(&empty(shape), Some(limit), &mut ()), (limit, Ending::Limit));
        let (solutions, ending) = listed(&mut Solver::default(), &empty(shape), Some(limit));
        assert_eq!((solutions.len() as u128, ending), (limit, Ending::Limit));
        assert!(solutions.is_sorted_by(|a, b| a < b));
    }
    assert_eq!(count_with(&empty("2x2"), Some(289), &mut ()), (288, Ending::Exact));
    // Each solution that is visited stands for 25! of them.
    assert_eq!(count_with(&empty("5x5"), Some(1 << 90), &mut ()), (1 << 90, Ending::Limit));
}

#[test]
fn work_that_is_stopped_says_so_and_claims_no_more_than_it_found() {
    for reports in [1, 10, 300] {
        let (count, ending) = count_with(&parse(SPARSE), None, &mut stop_after(reports));
        assert!(count < SPARSE_COUNT && ending == Ending::TimedOut);
    }
    let (solver, endless, moment) = (&mut Solver::default(), parse(ENDLESS), Duration::ZERO);
    solver.count(endless.as_puzzles(), None, Some(moment), &mut (), &mut |counted| {
        std::assert_matches!(
            counted,
            Counted::SoFar(0) | Counted::Done(Count { solutions: 0, ending: Ending::TimedOut, .. })
        );
    });
    let count = solver.list(&endless, None, Some(moment), &mut (), &mut |_| unreachable!());
    assert_eq!((count.solutions, count.ending), (0, Ending::TimedOut));
    let count = solver.list(&empty("2x2"), None, None, &mut (), &mut |_| ControlFlow::Break(()));
    assert_eq!((count.solutions, count.ending), (1, Ending::TimedOut));

    let puzzle = thinned(
        &full_grid("4x4".parse().unwrap(), &mut Rng::with_seed(4)),
        0.4,
        &mut Rng::with_seed(4),
    );
    let exact = possible(solver, &puzzle, &mut ()).candidates;
    for reports in [1, 10, 30] {
        let values = possible(solver, &puzzle, &mut stop_after(reports));
        let within = |a: &[u32], b: &[u32]| a.iter().zip(b).all(|(a, b)| a & !b == 0);
        assert_eq!(values.verdict(), Verdict::TimedOut);
        assert!(within(&values.confirmed, &exact) && within(&exact, &values.candidates));
    }
}
