//! The lanes as a [`Feed`] sees them.

use fastrand::Rng;

use super::*;
use crate::solver::{batch::masks_of, tests::solvers};
use crate::test_puzzles::*;

/// Lists all solutions, and takes up again whatever branches are left to it.
struct Lister {
    branches: Vec<Vec<u32>>,
    solutions: Vec<Vec<u8>>,
    observations: usize,
    unended: usize,
}

impl Feed for Lister {
    fn start(&mut self, node: &mut Node) -> Option<usize> {
        node.set_masks(&self.branches.pop()?);
        self.unended += 1;
        Some(0)
    }

    fn solution(&mut self, _: usize, node: &Node) -> ControlFlow<()> {
        self.solutions.push(node.partial_grid());
        ControlFlow::Continue(())
    }

    fn leave(&mut self, _: usize, branch: &Node) {
        let mut masks = vec![0; branch.partial_grid().len()];
        branch.add_to_masks(&mut masks);
        self.branches.push(masks);
    }

    fn end(&mut self, _: usize, _: End) {
        self.unended -= 1;
    }

    fn observe(&mut self, _: Stats, _: usize, _: &Node) -> ControlFlow<()> {
        self.observations += 1;
        if self.observations.is_multiple_of(3) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

#[test]
fn each_solution_comes_once_however_the_search_is_cut_up() {
    let random = &mut Rng::with_seed(1);
    let shapes =
        [("2x2", 0.0), ("1x5", 0.2), ("2x3", 0.2), ("3x3", 0.33), ("3x4", 0.5), ("3x6", 0.7)];
    for (shape, kept) in shapes {
        let puzzle = thinned(&full_grid(shape.parse().unwrap(), random), kept, random);
        let mut expected = oracle(&puzzle, usize::MAX);
        expected.sort();
        for (mut solver, limit) in solvers().into_iter().zip([3, u64::MAX, 1, 50]) {
            let branches = vec![masks_of(puzzle.as_puzzles())];
            let mut feed = Lister { branches, solutions: Vec::new(), observations: 0, unended: 0 };
            while solver.run_lanes(puzzle.shape(), limit, &mut feed).0.is_break() {
                assert_eq!(feed.unended, 0);
            }
            feed.solutions.sort();
            assert!(feed.solutions == expected && feed.unended == 0, "{shape}");
        }
    }
}

/// Starts empty grids, and wants all their solutions.
struct Insatiable {
    observations: usize,
    branches: usize,
}

impl Feed for Insatiable {
    fn start(&mut self, node: &mut Node) -> Option<usize> {
        node.set_givens(&[0; 256]);
        Some(0)
    }

    fn solution(&mut self, _: usize, _: &Node) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn leave(&mut self, _: usize, _: &Node) {
        self.branches += 1;
    }

    fn end(&mut self, _: usize, _: End) {}

    fn observe(&mut self, _: Stats, _: usize, _: &Node) -> ControlFlow<()> {
        self.observations += 1;
        if self.observations < 200 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

#[test]
fn deep_searches_stay_within_their_memory_and_give_it_back() {
    let mut lanes = Lanes::new(Level::new(), Shape::new(4, 4).unwrap());
    let mut feed = Insatiable { observations: 0, branches: 0 };
    assert!(lanes.run(u64::MAX, &mut feed).0.is_break());
    assert!((lanes.crowd..=lanes.crowd + 256 + MOST_LANES).contains(&feed.branches));
    assert!(lanes.spare.is_empty());
}
