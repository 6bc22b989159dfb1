mod canonical;
mod generate;
mod mend;

use crate::grid::Grid;
use crate::setter::Symmetry;
use crate::solver::{self, Verdict};
use crate::test_puzzles::*;

/// From the oracle where it is quick enough.
fn verdict(puzzle: &Grid) -> Verdict {
    if puzzle.shape().size() <= 9 {
        oracle_verdict(puzzle)
    } else {
        solver::solve(puzzle).verdicts[0]
    }
}

fn partner(symmetry: Symmetry, size: usize, cell: usize) -> usize {
    let (row, column) = (cell / size, cell % size);
    match symmetry {
        Symmetry::None => cell,
        Symmetry::Rotate180 => size * size - 1 - cell,
        Symmetry::Rotate90 => (size - 1 - column) * size + row,
        Symmetry::Mirror => row * size + size - 1 - column,
        Symmetry::Diagonal => column * size + row,
    }
}

fn assert_proper(puzzle: &Grid, solution: &[u8], symmetry: Symmetry, is_minimal: bool) {
    assert_eq!(verdict(puzzle), Verdict::Unique, "{puzzle:?}");
    assert!(is_solution(puzzle, solution));
    let partner = |&cell: &usize| Some(partner(symmetry, puzzle.shape().size(), cell));
    for given in (0..solution.len()).filter(|&cell| puzzle.cells()[cell] != 0) {
        let orbit = Vec::from_iter(std::iter::successors(Some(given), partner).take(4));
        assert!(orbit.iter().all(|&cell| puzzle.cells()[cell] != 0), "{symmetry:?} {puzzle:?}");
        let fewer = orbit.iter().fold(puzzle.clone(), |fewer, &cell| with_cell(&fewer, cell, 0));
        assert!(!is_minimal || verdict(&fewer) == Verdict::Multiple, "{given} in {puzzle:?}");
    }
}
