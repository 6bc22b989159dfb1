//! Showing that a clue is needed, by finding another solution without it.
//!
//! Such a *witness* stays one as other clues go. So idle threads can look for them ahead of their
//! turn, and the puzzle that comes out is the same.

use std::ops::Range;

use parking_lot::Mutex;

use super::{draft::Draft, symmetry::Orbit};
use crate::grid::{Grid, Shape};
use crate::solver::{Assumption, Outcome, Solver, Stats, Watch};

/// Has the learner look for a solution of `puzzle` that differs from `solution` in one of `cells`.
pub fn find_witness(
    solver: &mut Solver,
    (puzzle, solution): (&Grid, &[u8]),
    cells: impl IntoIterator<Item = usize>,
    budget: Option<u64>,
    watch: &mut Watch,
) -> (Outcome, Stats) {
    let differs = |cell| Assumption::Lacks { cell, value: solution[cell] };
    let mut series = solver.series(puzzle);
    series.require_any(&cells.into_iter().map(differs).collect::<Vec<_>>());
    series.aim_at(solution);
    (series.solve(&[], budget, watch), series.stats())
}

/// What the threads share in one pass over a draft's untried orbits.
pub struct Witnesses {
    shape: Shape,
    solution: Vec<u8>,
    /// Holds every clue that the draft can end with.
    clues: Vec<u8>,
    orbits: Vec<Orbit>,
    /// Those that no thread has begun. The draft takes them from the end, and helpers from the start.
    waiting: Range<usize>,
    budget: u64,
    /// For each cell, whether its orbit has a witness.
    pub is_needed: Vec<bool>,
}

impl Witnesses {
    pub fn new(draft: &Draft, budget: u64) -> Self {
        Self {
            shape: draft.shape(),
            solution: draft.solution.clone(),
            clues: draft.clues().to_vec(),
            orbits: draft.untried.clone(),
            waiting: 0..draft.untried.len(),
            budget,
            is_needed: vec![false; draft.solution.len()],
        }
    }

    /// Catches up with a draft that has an orbit on trial.
    pub fn follow(&mut self, draft: &Draft) {
        self.waiting.end = draft.untried.len() - 1;
        self.clues.copy_from_slice(draft.clues());
        let on_trial = self.orbits[self.waiting.end].cells();
        on_trial.for_each(|cell| self.clues[cell] = self.solution[cell]);
    }

    /// A helper's errand.
    pub fn look_ahead(solver: &mut Solver, shared: &Mutex<Self>, watch: &mut Watch) {
        let (solution, budget) = {
            let shared = shared.lock();
            (shared.solution.clone(), Some(shared.budget))
        };
        let next = || shared.lock().next_trial();
        while watch.state().is_continue()
            && let Some((orbit, puzzle)) = next()
        {
            let found = find_witness(solver, (&puzzle, &solution), orbit.cells(), budget, watch);
            if let (Outcome::Solved(_), _) = found {
                orbit.cells().for_each(|cell| shared.lock().is_needed[cell] = true);
            }
        }
    }

    /// An orbit, and the puzzle without it.
    fn next_trial(&mut self) -> Option<(Orbit, Grid)> {
        let (orbit, mut clues) = (self.orbits[self.waiting.next()?], self.clues.clone());
        orbit.cells().for_each(|cell| clues[cell] = 0);
        Some((orbit, super::grid(self.shape, clues)))
    }
}
