use fastrand::Rng;

use crate::grid::{Grid, Shape};
use crate::setter::{Canonical, Copies, Setter};
use crate::solver::test_observers::stop_after;
use crate::test_puzzles::*;

fn canonical(puzzle: &Grid) -> Canonical {
    Setter::default().canonicalize(puzzle, None, &mut ()).unwrap()
}

fn is_latin(shape: Shape) -> bool {
    shape.rows().min(shape.columns()) == 1
}

fn views(puzzle: &Grid) -> Vec<Grid> {
    let (shape, size) = (puzzle.shape(), puzzle.shape().size());
    let transposed = (0..size * size).map(|cell| puzzle.cells()[cell % size * size + cell / size]);
    let keeps_shape = shape.rows() == shape.columns() || is_latin(shape);
    let transposed = keeps_shape.then(|| Grid::new(shape, transposed.collect()).unwrap());
    [puzzle.clone()].into_iter().chain(transposed).collect()
}

/// Every order of the lines that keeps each group of `width` together.
fn orders(size: usize, width: usize) -> Vec<Vec<usize>> {
    (0..size).fold(vec![vec![]], |starts: Vec<Vec<usize>>, at| {
        let fits = |start: &[usize], line: usize| {
            !start.contains(&line) && (at % width == 0 || start[at - 1] / width == line / width)
        };
        let longer = starts.iter().flat_map(|start| {
            (0..size).filter(|&line| fits(start, line)).map(|line| [&start[..], &[line]].concat())
        });
        longer.collect()
    })
}

/// Tries every shuffle.
fn least_string(puzzle: &Grid) -> Vec<u8> {
    let (shape, size) = (puzzle.shape(), puzzle.shape().size());
    let (rows, columns) = (orders(size, shape.rows()), orders(size, shape.columns()));
    let mut least = vec![u8::MAX];
    for view in views(puzzle) {
        for (rows, columns) in rows.iter().flat_map(|r| columns.iter().map(move |c| (r, c))) {
            let string = || {
                let cells = (0..size * size).map(|at| rows[at / size] * size + columns[at % size]);
                cells.scan(([0; 10], 0), |(labels, count), cell| {
                    let value = usize::from(view.cells()[cell]);
                    if value != 0 && labels[value] == 0 {
                        *count += 1;
                        labels[value] = *count;
                    }
                    Some(labels[value])
                })
            };
            if string().lt(least.iter().copied()) {
                least = string().collect();
            }
        }
    }
    least
}

/// Sparse, dense and full grids, and one with repeats.
fn samples(shape: Shape, random: &mut Rng) -> Vec<Grid> {
    let full = full_grid(shape, random);
    let few_values = (0..shape.cell_count()).map(|_| random.u8(..4));
    let repeating = Grid::new(shape, few_values.collect()).unwrap();
    [0.1, 0.3, 0.6, 1.0]
        .map(|share| thinned(&full, share, random))
        .into_iter()
        .chain([repeating])
        .collect()
}

#[test]
fn the_form_is_the_least_of_all_shuffles() {
    let random = &mut Rng::with_seed(1);
    for (boxes, rounds) in
        [("2x2", 40), ("1x4", 20), ("5x1", 2), ("2x3", 10), ("3x2", 10), ("2x4", 1)]
    {
        for puzzle in (0..rounds).flat_map(|_| samples(boxes.parse().unwrap(), random)) {
            assert_eq!(canonical(&puzzle).form.cells(), least_string(&puzzle), "{puzzle:?}");
        }
    }
    let puzzle = unique_puzzle(Shape::CLASSIC, u64::MAX, random);
    assert_eq!(canonical(&puzzle).form.cells(), least_string(&puzzle));
}

#[test]
fn copies_have_one_form_at_every_size() {
    let random = &mut Rng::with_seed(2);
    for boxes in ["3x3", "4x2", "1x7", "2x5", "1x11", "3x4", "4x4", "5x5"] {
        for (index, puzzle) in samples(boxes.parse().unwrap(), random).iter().enumerate() {
            let found = canonical(puzzle);
            let is_like_a_puzzle = matches!(index, 1 | 2);
            assert!(found.copies == Copies::Shuffled || !is_like_a_puzzle, "{puzzle:?}");
            let size = puzzle.shape().size() as u8;
            for view in views(puzzle) {
                let reversed = view.cells().iter().map(|value| (size + 1 - value) % (size + 1));
                let copy = match found.copies {
                    Copies::Shuffled => shuffled(&view, random),
                    Copies::Relabelled => Grid::new(view.shape(), reversed.collect()).unwrap(),
                };
                assert_eq!(canonical(&copy), found, "{puzzle:?}");
            }
            assert_eq!(canonical(&found.form), found);
            assert_eq!(frequencies(&found.form), frequencies(puzzle));
        }
    }
}

/// What no shuffle changes, and any other change is likely to.
fn frequencies(puzzle: &Grid) -> Vec<usize> {
    let count = |value| puzzle.cells().iter().filter(|&&cell| cell == value).count();
    let mut counts = Vec::from_iter((1..=puzzle.shape().size() as u8).map(count));
    counts.sort_unstable();
    counts
}

#[test]
fn regular_grids_take_bounded_work() {
    let patterns: [fn(usize, usize) -> usize; 5] = [
        |_, _| 0,
        |_, _| 1,
        |row, _| row + 1,
        |row, column| if row == column { row + 1 } else { 0 },
        |row, column| (row * 3 + row / 3 + column) % 9 + 1,
    ];
    for pattern in patterns {
        let cells = (0..81).map(|cell| pattern(cell / 9, cell % 9) as u8);
        let puzzle = Grid::new(Shape::CLASSIC, cells.collect()).unwrap();
        let found = Setter::default().canonicalize(&puzzle, None, &mut stop_after(2000));
        assert!(found.is_ok(), "{puzzle:?}");
    }
}
