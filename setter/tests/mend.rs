use fastrand::Rng;

use super::{assert_proper, verdict};
use crate::grid::{Grid, Shape};
use crate::setter::{Repaired, Setter, SetterError, Symmetry, added_cells};
use crate::solver::test_observers::*;
use crate::solver::{self, Verdict};
use crate::test_puzzles::*;

fn repair(puzzle: &Grid, stated: Option<&[u8]>) -> Repaired {
    Setter::default().repair(puzzle, stated, None, &mut ()).unwrap()
}

fn cells_where(puzzle: &Grid, holds: impl Fn(usize) -> bool) -> Vec<usize> {
    (0..puzzle.cells().len()).filter(|&cell| holds(cell)).collect()
}

#[test]
fn minimizing_keeps_the_solution_and_the_symmetry() {
    let random = &mut Rng::with_seed(1);
    for (boxes, symmetry) in ["3x3", "2x3", "3x4", "1x6", "3x3"].into_iter().zip(Symmetry::ALL) {
        let full = full_grid(boxes.parse().unwrap(), random);
        let less = Setter::default().minimize(&full, symmetry, None, &mut ()).unwrap();
        assert!(less.is_minimal && less.solution == full.cells());
        assert_proper(&less.puzzle, &less.solution, symmetry, true);
        let again = Setter::default().minimize(&less.puzzle, symmetry, None, &mut ());
        assert_eq!(again, Ok(less));
    }
}

#[test]
fn minimizing_that_is_stopped_leaves_a_unique_puzzle() {
    let random = &mut Rng::with_seed(2);
    for (boxes, reports) in [("4x4", 30), ("4x4", 100), ("5x5", 40), ("4x5", 200)] {
        let full = full_grid(boxes.parse().unwrap(), random);
        let observer = &mut stop_after(reports);
        let less = Setter::default().minimize(&full, Symmetry::Rotate180, None, observer).unwrap();
        assert!(!less.is_minimal && less.puzzle != full);
        assert_proper(&less.puzzle, full.cells(), Symmetry::Rotate180, false);
    }
}

#[test]
fn helpers_that_work_or_pause_do_not_change_a_minimized_puzzle() {
    let random = &mut Rng::with_seed(6);
    for (boxes, symmetry) in [("4x5", Symmetry::None), ("3x7", Symmetry::Rotate180)] {
        let full = full_grid(boxes.parse().unwrap(), random);
        let minimize = |observer: &mut dyn solver::Observer| {
            Setter::default().minimize(&full, symmetry, None, observer).unwrap()
        };
        let (mut working, mut pausing) = (Lender::new(|| ()), pausing_lender(20));
        let alone = minimize(&mut ());
        assert_eq!([&minimize(&mut working), &minimize(&mut pausing)], [&alone; 2]);
        assert!(alone.is_minimal && working.join() > 0 && pausing.busy() > 0);
    }
}

#[test]
fn minimizing_names_what_it_cannot_take() {
    let random = &mut Rng::with_seed(3);
    let unique = unique_puzzle(Shape::CLASSIC, u64::MAX, random);
    let error =
        |puzzle: &Grid, symmetry| Setter::default().minimize(puzzle, symmetry, None, &mut ()).err();
    let loose = without_a_clue(&unique, random);
    assert_eq!(error(&loose, Symmetry::None), Some(SetterError::NotUnique(Verdict::Multiple)));
    assert_eq!(error(&unique, Symmetry::Mirror), Some(SetterError::Asymmetric(Symmetry::Mirror)));
    let marked = unique.with_candidates(vec![0x1ff; 81]).unwrap();
    assert_eq!(error(&marked, Symmetry::None), Some(SetterError::Pencilmarks));
}

#[test]
fn one_clue_is_added_if_one_will_do() {
    let (random, mut needed_more) = (&mut Rng::with_seed(4), 0);
    for boxes in ["2x2", "2x3", "1x5", "2x4", "3x3", "2x5"].repeat(4) {
        let unique = unique_puzzle(boxes.parse().unwrap(), u64::MAX, random);
        let stated = solver::solve(&unique).solutions;
        let loose = (0..random.u8(1..4)).fold(unique, |less, _| without_a_clue(&less, random));
        let cures = |cell: usize, value| {
            solver::solve(&with_cell(&loose, cell, value)).verdicts == [Verdict::Unique]
        };
        let values = 1..=loose.shape().size() as u8;
        let any = cells_where(&loose, |cell| values.clone().any(|value| cures(cell, value)));
        let as_stated = cells_where(&loose, |cell| cures(cell, stated[cell]));
        for (stated, cells) in [(None, any), (Some(&stated[..]), as_stated)] {
            let (mended, solution) = repair(&loose, stated).cure.unwrap();
            assert_proper(&mended, stated.unwrap_or(&solution), Symmetry::None, false);
            assert_eq!(added_cells(&mended, &loose), [0; 0]);
            assert_eq!(added_cells(&loose, &mended).len() == 1, !cells.is_empty(), "{loose:?}");
            needed_more += usize::from(cells.is_empty());
        }
    }
    assert!(needed_more > 0);
}

#[test]
fn one_mistyped_clue_is_cured_by_one_change() {
    let (random, mut retyped) = (&mut Rng::with_seed(7), 0);
    for boxes in ["3x3", "1x7", "3x4", "4x4", "4x5"].repeat(4) {
        let unique = unique_puzzle(boxes.parse().unwrap(), 20, random);
        let givens = cells_where(&unique, |cell| unique.cells()[cell] != 0);
        let mistype = || {
            let value = random.u8(1..=unique.shape().size() as u8);
            with_cell(&unique, *random.choice(&givens).unwrap(), value)
        };
        let is_subtly_wrong =
            |typo: &Grid| typo.conflicts().is_empty() && verdict(typo) == Verdict::NoSolution;
        let broken = std::iter::repeat_with(mistype).find(is_subtly_wrong).unwrap();
        let (mended, solution) = repair(&broken, None).cure.unwrap();
        assert_proper(&mended, &solution, Symmetry::None, false);
        let changed = cells_where(&broken, |cell| broken.cells()[cell] != mended.cells()[cell]);
        assert_eq!(changed.len(), 1, "{broken:?}");
        retyped += added_cells(&broken, &mended).len();
    }
    assert!(retyped >= 10, "{retyped}");
}

#[test]
fn a_puzzle_with_no_solution_gets_its_clash_and_its_suspects() {
    let (random, mut without_suspects) = (&mut Rng::with_seed(5), 0);
    for (round, boxes) in ["2x3", "1x6", "3x3", "3x3", "3x4"].repeat(6).into_iter().enumerate() {
        let unique = unique_puzzle(boxes.parse().unwrap(), u64::MAX, random);
        let typos = 1 + round % 3;
        let broken = (0..typos).fold(unique, |more, _| with_a_random_clue(&more, random));
        let Repaired { verdict: Verdict::NoSolution, clash, suspects, cure, .. } =
            repair(&broken, None)
        else {
            continue;
        };
        let is_cured_without =
            |puzzle: &Grid, cell| verdict(&with_cell(puzzle, cell, 0)) != Verdict::NoSolution;
        assert_eq!(
            suspects,
            cells_where(&broken, |c| broken.cells()[c] != 0 && is_cured_without(&broken, c))
        );
        without_suspects += usize::from(suspects.is_empty());

        let others = cells_where(&broken, |cell| !clash.contains(&cell));
        let alone = others.iter().fold(broken.clone(), |rest, &cell| with_cell(&rest, cell, 0));
        let is_solvable = |puzzle: &Grid| solver::solve(puzzle).solution(0).is_some();
        assert!(!is_solvable(&alone));
        let is_least = clash.iter().all(|&cell| is_solvable(&with_cell(&alone, cell, 0)));
        assert!(is_least || !broken.conflicts().is_empty());

        let (mended, solution) = cure.unwrap();
        assert_proper(&mended, &solution, Symmetry::None, false);
        assert!(added_cells(&mended, &broken).len() <= typos + typos / 3, "{broken:?}");
    }
    assert!(without_suspects > 0);
}

#[test]
fn a_stated_solution_shows_the_typo() {
    let random = &mut Rng::with_seed(6);
    let unique = unique_puzzle(Shape::CLASSIC, u64::MAX, random);
    let stated = solver::solve(&unique).solutions;
    let blank = cells_where(&unique, |cell| unique.cells()[cell] == 0)[0];
    let broken = with_cell(&unique, blank, stated[blank] % 9 + 1);
    assert_eq!(repair(&broken, Some(&stated)).cure, Some((unique.clone(), stated.clone())));
    let unrelated = full_grid(Shape::CLASSIC, random);
    for nonsense in [&[1; 81][..], &[77; 81], &[], unrelated.cells()] {
        assert_eq!(repair(&unique, Some(nonsense)).cure, Some((unique.clone(), stated.clone())));
        assert_eq!(repair(&broken, Some(nonsense)), repair(&broken, None));
    }
}

#[test]
fn any_grid_can_be_repaired() {
    let random = &mut Rng::with_seed(7);
    for boxes in ["2x2", "3x3", "3x4"] {
        let shape: Shape = boxes.parse().unwrap();
        let noise = (0..shape.cell_count()).map(|_| random.u8(..=shape.size() as u8)).collect();
        for cells in [vec![0; shape.cell_count()], vec![1; shape.cell_count()], noise] {
            let (mended, solution) = repair(&Grid::new(shape, cells).unwrap(), None).cure.unwrap();
            assert_proper(&mended, &solution, Symmetry::None, false);
        }
    }
}
