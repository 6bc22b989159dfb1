//! Why a puzzle has no solution, and which givens to remove.

use std::ops::ControlFlow::{self, Continue};

use super::{Cure, Mender, given_cells, with_clue, without};
use crate::setter::{grid, minimize::FIRST_BUDGET};
use crate::solver::{Goal, Verdict, bits::ones, candidates_of, lanes::NARROW_SIZE};

/// Enough dead ends to prove a large puzzle that was made for people.
const TRIAL_BUDGET: u64 = 2000;
/// The dead ends of all those searches together: a few seconds, which leaves time for another cure.
const ALL_TRIALS_BUDGET: u64 = 200_000;

impl Mender<'_> {
    /// The givens that repeat. If none does, what is left after dropping each given without which
    /// there is still no solution. Above 16x16, one that is hard to decide stays.
    pub fn clash(&mut self, givens: &[u8]) -> ControlFlow<(), Vec<usize>> {
        let mut repeats = self.repeats(givens);
        if !repeats.is_empty() {
            repeats.dedup();
            return Continue(repeats);
        }
        let mut clash = givens.to_vec();
        self.bound_searches(FIRST_BUDGET);
        for cell in given_cells(givens) {
            clash[cell] = 0;
            if self.solve(&clash, Goal::FirstSolution)?.verdicts != [Verdict::NoSolution] {
                clash[cell] = givens[cell];
            }
        }
        self.bound_searches(u64::MAX);
        Continue(given_cells(&clash))
    }

    /// Each cell, once for each of its units that repeats its value, in order.
    fn repeats(&self, givens: &[u8]) -> Vec<usize> {
        let conflicts = grid(self.shape, givens.to_vec()).conflicts();
        let mut cells = Vec::from_iter(conflicts.into_iter().flat_map(|conflict| conflict.cells));
        cells.sort_unstable();
        cells
    }

    /// Those of `cells` whose removal alone leaves a solution. Any clash holds all that there are.
    pub fn suspects(&mut self, givens: &[u8], cells: &[usize]) -> ControlFlow<(), Vec<usize>> {
        let trials = Vec::from_iter(cells.iter().flat_map(|&cell| without(givens, [cell])));
        let verdicts = self.solve(&trials, Goal::FirstSolution)?.verdicts;
        let cured = cells.iter().zip(verdicts).filter(|&(_, verdict)| verdict == Verdict::Solved);
        Continue(cured.map(|(&cell, _)| cell).collect())
    }

    /// Looks for a cure of one change: a suspect is removed or, failing that, gets another value.
    /// Above 16x16, a puzzle that is hard to decide is passed over.
    pub fn undo_typo(
        &mut self,
        givens: &[u8],
        suspects: &[usize],
    ) -> ControlFlow<(), Option<Cure>> {
        let (shape, mut cure) = (self.shape, None);
        let removed = suspects.iter().map(|&cell| without(givens, [cell]));
        let retyped = suspects.iter().flat_map(|&cell| {
            let others = candidates_of(&grid(shape, without(givens, [cell])))[cell];
            ones(others & !(1 << (givens[cell] - 1)))
                .map(move |bit| with_clue(givens, cell, bit as u8 + 1))
        });
        self.bound_searches(TRIAL_BUDGET);
        let mut spent = 0;
        for trial in removed.chain(retyped) {
            let answers = self.solve(&trial, Goal::Uniqueness)?;
            if answers.verdicts == [Verdict::Unique] {
                cure = Some((grid(shape, trial), answers.solutions));
                break;
            }
            spent += answers.stats.backtracks;
            if shape.size() > NARROW_SIZE && spent > ALL_TRIALS_BUDGET {
                break;
            }
        }
        self.bound_searches(u64::MAX);
        Continue(cure)
    }

    /// Lets each search on a large grid meet only so many dead ends.
    fn bound_searches(&mut self, budget: u64) {
        self.watch.budget = if self.shape.size() > NARROW_SIZE { budget } else { u64::MAX };
    }

    /// Removes givens until there is a solution, then puts back each that was not to blame.
    pub fn solvable_part(&mut self, givens: &[u8]) -> ControlFlow<(), Vec<u8>> {
        let (mut part, mut removed) = (givens.to_vec(), Vec::new());
        let mut clashes_met = vec![0; givens.len()];
        while !self.has_solution(&part)? {
            let clash = self.clash(&part)?;
            clash.iter().for_each(|&cell| clashes_met[cell] += 1);
            let repeats = self.repeats(&part);
            let repeats_of = |cell| {
                repeats.partition_point(|&c| c <= cell) - repeats.partition_point(|&c| c < cell)
            };
            let likeliest = clash.iter().max_by_key(|&&cell| (repeats_of(cell), clashes_met[cell]));
            let cell = self.last_to_remove(&part, &clash)?.or(likeliest.copied());
            let cell = cell.expect("a grid with no solution has a given");
            part[cell] = 0;
            removed.push(cell);
        }
        for cell in removed {
            part[cell] = givens[cell];
            if !self.has_solution(&part)? {
                part[cell] = 0;
            }
        }
        Continue(part)
    }

    /// A member of `clash` whose removal cures the puzzle or, in a small one, leaves one to remove.
    fn last_to_remove(&mut self, givens: &[u8], clash: &[usize]) -> ControlFlow<(), Option<usize>> {
        if clash.len() > self.shape.cell_count() / 2 && !self.repeats(givens).is_empty() {
            return Continue(None);
        }
        if let Some(&cell) = self.suspects(givens, clash)?.first() {
            return Continue(Some(cell));
        }
        for &cell in if self.is_small() { clash } else { &[] } {
            let rest = without(givens, [cell]);
            if !self.suspects(&rest, &given_cells(&rest))?.is_empty() {
                return Continue(Some(cell));
            }
        }
        Continue(None)
    }

    fn has_solution(&mut self, givens: &[u8]) -> ControlFlow<(), bool> {
        Continue(self.solve(givens, Goal::FirstSolution)?.verdicts == [Verdict::Solved])
    }
}
