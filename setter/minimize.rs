//! Taking the spare clues out of a puzzle.

use std::{ops::ControlFlow, time::Duration};

use super::draft::{Draft, Geometry, Singles};
use super::thin::PLACEMENTS;
use super::witness::Witnesses;
use super::{Setter, SetterError, Symmetry, random::Random, symmetry::Orbit};
use crate::grid::Grid;
use crate::solver::{Company, Goal, Observer, Outcome, Verdict, Watch, lanes::NARROW_SIZE};

/// The dead ends that a large puzzle's searches may meet at first, and their growth in each pass.
pub const FIRST_BUDGET: u64 = 200;
const BUDGET_GROWTH: u64 = 8;

/// A puzzle with fewer clues, and still exactly one solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Minimized {
    /// The clues that are left.
    pub puzzle: Grid,
    /// The solution, row by row.
    pub solution: Vec<u8>,
    /// False if time ran out before each clue was shown to be needed.
    pub is_minimal: bool,
}

impl Setter {
    /// Removes clues until each one left is needed, or with a symmetry, each set of clues that it
    /// ties together. Other orders of removal may leave fewer.
    pub fn minimize(
        &mut self,
        puzzle: &Grid,
        symmetry: Symmetry,
        time_limit: Option<Duration>,
        observer: &mut dyn Observer,
    ) -> Result<Minimized, SetterError> {
        let (shape, givens) = (puzzle.shape(), super::givens_of(puzzle)?);
        let watch = &mut Watch::new(time_limit, observer);
        let answers = self.solver.solve(puzzle.as_puzzles(), Goal::Uniqueness, None, watch);
        match answers.verdicts[0] {
            Verdict::Unique => {}
            Verdict::TimedOut => return Err(SetterError::Stopped),
            verdict => return Err(SetterError::NotUnique(verdict)),
        }
        let mut orbits = symmetry.orbits(shape);
        orbits.retain(|orbit| orbit.cells().any(|cell| givens[cell] != 0));
        if orbits.iter().any(|orbit| orbit.cells().any(|cell| givens[cell] == 0)) {
            return Err(SetterError::Asymmetric(symmetry));
        }
        // Row by row, the top of the grid would be left bare.
        Random::new(&[]).shuffle(&mut orbits);
        let geometry = Geometry::new(shape);
        let mut draft = Draft::full(&geometry, answers.solutions, orbits);
        (0..givens.len()).filter(|&cell| givens[cell] == 0).for_each(|cell| draft.toggle(cell));
        let is_minimal = self.thin_by_degrees(&mut draft, u64::MAX, watch).is_continue();
        Ok(Minimized { puzzle: draft.to_grid(), solution: draft.solution, is_minimal })
    }

    /// Thins a large draft in passes with growing budgets, up to `most`, so that one hard clue
    /// does not take the time of all the easy ones.
    pub(super) fn thin_by_degrees(
        &mut self,
        draft: &mut Draft,
        most: u64,
        watch: &mut Watch,
    ) -> ControlFlow<()> {
        if draft.shape().size() <= NARROW_SIZE {
            return self.thin(std::slice::from_mut(draft), watch);
        }
        self.thin_by_logic(draft, PLACEMENTS, watch)?;
        draft.retry_kept();
        let mut budget = FIRST_BUDGET;
        while !draft.untried.is_empty() && budget <= most {
            let next_budget = budget.saturating_mul(BUDGET_GROWTH);
            // What a helper gives up on is searched again, so it tries for longer.
            let witnesses = Witnesses::new(draft, next_budget.min(most));
            let company = &mut Company::new(witnesses, Witnesses::look_ahead);
            draft.untried = self.pass(draft, budget, company, watch)?;
            budget = next_budget;
        }
        ControlFlow::Continue(())
    }

    /// Tries each untried orbit, and returns those that `budget` did not settle.
    fn pass(
        &mut self,
        draft: &mut Draft,
        budget: u64,
        company: &mut Company<Witnesses>,
        watch: &mut Watch,
    ) -> ControlFlow<(), Vec<Orbit>> {
        let mut unsettled = Vec::new();
        while let Some(cell) = draft.next_doubt(Singles::All) {
            if company.findings.lock().is_needed[cell] {
                draft.put_back();
                continue;
            }
            company.findings.lock().follow(draft);
            let (outcome, work) = self.settle(draft, cell, Some(budget), watch);
            if outcome == Outcome::OverBudget {
                unsettled.extend(draft.kept.pop());
            }
            watch.state()?;
            company.note_search(work.backtracks, watch);
        }
        ControlFlow::Continue(unsettled)
    }
}
