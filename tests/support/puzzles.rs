//! Puzzles for tests and benchmarks, and a naive solver to judge them by.

#![allow(dead_code, reason = "each program that includes this file uses a part of it")]

use fastrand::Rng;
use sudoku_service::grid::{Grid, Puzzles, Shape};
use sudoku_service::solver::{Answers, Assumption, Outcome, Solver, Verdict};

/// A 25x25 with no solution. Take 12 rows, 12 columns and 12 values. In any solution, those values
/// in the 144 crossings and the other values where the other lines cross total 157 cells; this
/// puzzle gives 158 such clues, spread so that no one unit or value shows it.
pub const CROSSED: &str = include_str!("crossed-25x25.txt");
/// A 25x25 that no search finishes. It has 157 of those clues, so no other cell may be of their
/// kind. A search that is told so soon finds that its further clues leave no solution.
pub const ENDLESS: &str = include_str!("endless-25x25.txt");

pub fn parse(line: &str) -> Grid {
    let cells: Vec<u8> = line.trim().chars().map(|c| c.to_digit(36).unwrap_or(0) as u8).collect();
    Grid::new(Shape::for_size(cells.len().isqrt(), None).unwrap(), cells).unwrap()
}

pub fn one_line(cells: &[u8]) -> String {
    cells
        .iter()
        .map(|&value| char::from(b".123456789ABCDEFGHIJKLMNOP"[usize::from(value)]))
        .collect()
}

fn are_peers(shape: Shape, a: usize, b: usize) -> bool {
    let place = |cell: usize| (cell / shape.size(), cell % shape.size());
    let block = |(row, column)| (row / shape.rows(), column / shape.columns());
    let (a, b) = (place(a), place(b));
    a != b && (a.0 == b.0 || a.1 == b.1 || block(a) == block(b))
}

/// A cell's pencilmarks, or all values if the puzzle has none.
fn marks(puzzle: &Grid, cell: usize) -> u32 {
    puzzle.candidates().map_or((1 << puzzle.shape().size()) - 1, |masks| masks[cell])
}

/// Up to `limit` solutions, by plain backtracking that shares nothing with the engines.
pub fn oracle(puzzle: &Grid, limit: usize) -> Vec<Vec<u8>> {
    /// For each cell, the values that it may hold (bit `v` for `v`), and its peers.
    type Rules = [(u32, Vec<usize>)];
    fn search(cells: &mut [u8], rules: &Rules, limit: usize, found: &mut Vec<Vec<u8>>) {
        let free = |cell: usize| {
            rules[cell].1.iter().fold(rules[cell].0, |free, &peer| free & !(1 << cells[peer]))
        };
        let blanks =
            (0..cells.len()).filter(|&cell| cells[cell] == 0).map(|cell| (cell, free(cell)));
        let Some((cell, free)) = blanks.min_by_key(|(_, free)| free.count_ones()) else {
            return found.push(cells.to_vec());
        };
        for value in (1..32).filter(|value| free >> value & 1 == 1) {
            cells[cell] = value;
            if found.len() < limit {
                search(cells, rules, limit, found);
            }
        }
        cells[cell] = 0;
    }
    let (shape, mut cells, mut found) = (puzzle.shape(), puzzle.cells().to_vec(), Vec::new());
    let peers_of = |a| (0..cells.len()).filter(|&b| are_peers(shape, a, b)).collect();
    let rules: Vec<(u32, Vec<usize>)> =
        (0..cells.len()).map(|cell| (marks(puzzle, cell) << 1, peers_of(cell))).collect();
    let is_allowed = |(&value, (allowed, peers)): (&u8, &(u32, Vec<usize>))| {
        value == 0 || allowed >> value & 1 == 1 && peers.iter().all(|&peer| cells[peer] != value)
    };
    if cells.iter().zip(&rules).all(is_allowed) {
        search(&mut cells, &rules, limit, &mut found);
    }
    found
}

pub fn oracle_verdict(puzzle: &Grid) -> Verdict {
    [Verdict::NoSolution, Verdict::Unique, Verdict::Multiple][oracle(puzzle, 2).len()]
}

/// Whether `cells` keeps the givens and pencilmarks, and has every value in every row, column and box.
pub fn is_solution(puzzle: &Grid, cells: &[u8]) -> bool {
    let (shape, size) = (puzzle.shape(), puzzle.shape().size());
    let mut seen = [[0u32; 25]; 3];
    for (cell, &value) in cells.iter().enumerate() {
        let (row, column) = (cell / size, cell % size);
        let block = row / shape.rows() + column / shape.columns() * shape.columns();
        (0..3).for_each(|kind| seen[kind][[row, column, block][kind]] |= 1 << value);
    }
    cells.len() == size * size
        && puzzle.cells().iter().zip(cells).all(|(&given, &value)| given == 0 || given == value)
        && (0..cells.len()).all(|cell| marks(puzzle, cell) << 1 >> cells[cell] & 1 == 1)
        && seen.iter().all(|units| units[..size].iter().all(|&values| values == (2 << size) - 2))
}

/// Asserts that each verdict comes with the solutions that it promises.
pub fn assert_solutions(puzzles: &[Grid], answers: &Answers) {
    let mut others = answers.other_solutions.chunks(puzzles[0].cells().len());
    for (index, (puzzle, &verdict)) in puzzles.iter().zip(&answers.verdicts).enumerate() {
        let solution = answers.solution(index);
        assert_eq!(solution.is_none(), verdict == Verdict::NoSolution, "{puzzle:?}");
        assert!(solution.is_none_or(|cells| is_solution(puzzle, cells)), "{puzzle:?}");
        if verdict == Verdict::Multiple {
            let other = others.next().unwrap();
            assert!(is_solution(puzzle, other) && Some(other) != solution, "{puzzle:?}");
        }
    }
    assert_eq!(others.next(), None);
}

pub fn pack(puzzles: &[Grid]) -> Vec<u8> {
    puzzles.iter().flat_map(Grid::cells).copied().collect()
}

/// Puzzles of one shape as a batch, with their pencilmarks if any has them.
pub struct Packed(Shape, Vec<u8>, Option<Vec<u32>>);

impl Packed {
    pub fn new(puzzles: &[Grid]) -> Self {
        let has_marks = puzzles.iter().any(|puzzle| puzzle.candidates().is_some());
        let masks = puzzles.iter().flat_map(|p| (0..p.cells().len()).map(|cell| marks(p, cell)));
        Self(puzzles[0].shape(), pack(puzzles), has_marks.then(|| masks.collect()))
    }

    pub fn puzzles(&self) -> Puzzles<'_> {
        let plain = Puzzles::new(self.0, &self.1).unwrap();
        self.2.as_ref().map_or(plain, |masks| plain.with_candidates(masks).unwrap())
    }
}

/// Turns some givens into marks that allow one more value, and strikes a value from a few cells.
pub fn pencilled(puzzle: &Grid, random: &mut Rng) -> Grid {
    let (size, mut cells) = (puzzle.shape().size(), puzzle.cells().to_vec());
    let mark = |(cell, given): (usize, &mut u8)| match random.u8(..40) {
        0 => marks(puzzle, cell) & !(1 << random.usize(..size)),
        1..12 if *given != 0 => 1 << (std::mem::take(given) - 1) | 1 << random.usize(..size),
        _ => marks(puzzle, cell),
    };
    let masks = cells.iter_mut().enumerate().map(mark).collect();
    Grid::new(puzzle.shape(), cells).unwrap().with_candidates(masks).unwrap()
}

/// The same puzzle with its values relabelled and its bands, stacks, rows and columns permuted.
pub fn shuffled(puzzle: &Grid, random: &mut Rng) -> Grid {
    let (shape, size) = (puzzle.shape(), puzzle.shape().size());
    let [rows, columns, values] = [shape.rows(), shape.columns(), size].map(|width| {
        let mut order: Vec<usize> = (0..size).collect();
        order.chunks_mut(width).for_each(|group| random.shuffle(group));
        let mut groups: Vec<&[usize]> = order.chunks(width).collect();
        random.shuffle(&mut groups);
        groups.concat()
    });
    let sources = (0..size * size).map(|cell| rows[cell / size] * size + columns[cell % size]);
    let moved = sources.clone().map(|cell| puzzle.cells()[cell]);
    let relabel =
        |value: u8| value.checked_sub(1).map_or(0, |index| values[usize::from(index)] as u8 + 1);
    let copy = Grid::new(shape, moved.map(relabel).collect()).unwrap();
    let Some(masks) = puzzle.candidates() else { return copy };
    let relabel = |mask: u32| (0..size).map(|bit| (mask >> bit & 1) << values[bit]).sum();
    copy.with_candidates(sources.map(|cell| relabel(masks[cell])).collect()).unwrap()
}

/// Keeps each cell with the chance `share`.
pub fn thinned(grid: &Grid, share: f64, random: &mut Rng) -> Grid {
    let cells = grid.cells().iter().map(|&value| if random.f64() < share { value } else { 0 });
    Grid::new(grid.shape(), cells.collect()).unwrap()
}

/// Keeps `clues` cells, spread evenly over the units and values. That is the hardest kind to fill.
pub fn balanced(grid: &Grid, clues: usize, random: &mut Rng) -> Grid {
    let (shape, mut uses) = (grid.shape(), [[0; 26]; 4]);
    let (mut cells, mut left) =
        (vec![0; shape.cell_count()], Vec::from_iter(0..shape.cell_count()));
    let touched = |cell: usize| {
        shape.units_of(cell).into_iter().chain([grid.cells()[cell].into()]).enumerate()
    };
    for _ in 0..clues {
        random.shuffle(&mut left);
        let crowding = |&at: &usize| touched(left[at]).map(|(kind, i)| uses[kind][i]).sum::<u32>();
        let cell = left.swap_remove((0..left.len()).min_by_key(crowding).unwrap());
        cells[cell] = grid.cells()[cell];
        touched(cell).for_each(|(kind, index)| uses[kind][index] += 1);
    }
    Grid::new(shape, cells).unwrap()
}

/// A few cells of a regular pattern, completed by the solver so that the regularity is lost.
pub fn full_grid(shape: Shape, random: &mut Rng) -> Grid {
    let size = shape.size();
    let shift = |row: usize| row % shape.rows() * shape.columns() + row / shape.rows();
    let pattern = (0..size * size).map(|cell| ((shift(cell / size) + cell) % size + 1) as u8);
    let seed =
        thinned(&shuffled(&Grid::new(shape, pattern.collect()).unwrap(), random), 0.1, random);
    // With a budget, a seed gives the same grid on every processor.
    let outcome = Solver::default().series(&seed).solve(&[], Some(u64::MAX), &mut ());
    let Outcome::Solved(cells) = outcome else { panic!("{outcome:?}") };
    assert!(is_solution(&seed, &cells));
    shuffled(&Grid::new(shape, cells).unwrap(), random)
}

/// Removes each clue that the solver can do without, in at most `backtracks`.
pub fn unique_puzzle(shape: Shape, backtracks: u64, random: &mut Rng) -> Grid {
    let (mut puzzle, mut solver) = (full_grid(shape, random), Solver::default());
    let mut order: Vec<usize> = (0..shape.cell_count()).collect();
    random.shuffle(&mut order);
    for cell in order {
        let fewer = with_cell(&puzzle, cell, 0);
        let differs = Assumption::Lacks { cell, value: puzzle.cells()[cell] };
        let mut series = solver.series(&fewer);
        series.require_any(&[differs]);
        match series.solve(&[], Some(backtracks), &mut ()) {
            Outcome::Refuted(_) => puzzle = fewer,
            Outcome::Solved(_) => {}
            _ => break,
        }
    }
    puzzle
}

pub fn with_cell(puzzle: &Grid, cell: usize, value: u8) -> Grid {
    let mut cells = puzzle.cells().to_vec();
    cells[cell] = value;
    Grid::new(puzzle.shape(), cells).unwrap()
}

pub fn without_a_clue(puzzle: &Grid, random: &mut Rng) -> Grid {
    let givens: Vec<usize> =
        (0..puzzle.cells().len()).filter(|&c| puzzle.cells()[c] != 0).collect();
    random.choice(givens).map_or_else(|| puzzle.clone(), |cell| with_cell(puzzle, cell, 0))
}

/// Adds a clue that is most likely wrong but, if there is such a one, repeats no given.
pub fn with_a_random_clue(puzzle: &Grid, random: &mut Rng) -> Grid {
    let (shape, cells) = (puzzle.shape(), puzzle.cells());
    let tries = (0..200).map(|_| (random.usize(..cells.len()), random.u8(1..=shape.size() as u8)));
    let is_quiet = |&(cell, value): &(usize, u8)| {
        cells[cell] == 0
            && (0..cells.len()).all(|c| cells[c] != value || !are_peers(shape, cell, c))
    };
    let (cell, value) = { tries }.find(is_quiet).unwrap_or((0, 1));
    with_cell(puzzle, cell, value)
}

/// A unique puzzle, and variations on it that have no, one or several solutions.
pub fn family(shape: Shape, backtracks: u64, count: usize, random: &mut Rng) -> Vec<Grid> {
    let unique = unique_puzzle(shape, backtracks, random);
    let vary = |index: usize| match index % 4 {
        0 => shuffled(&unique, random),
        1 => without_a_clue(&unique, random),
        2 => with_a_random_clue(&unique, random),
        _ => with_a_random_clue(&without_a_clue(&unique, random), random),
    };
    (0..count).map(vary).collect()
}
