//! Few clues to add, so that a puzzle keeps only one of its solutions.

use std::hash::{BuildHasher, RandomState};
use std::ops::ControlFlow::{self, Continue};

use super::{Mender, with_clue, without};
use crate::setter::draft::{Draft, Geometry};
use crate::setter::{Symmetry, grid, minimize::FIRST_BUDGET, random::Random};
use crate::solver::{Goal, Verdict, bits::ones, candidates_of};

/// The orders in which the additions to a small puzzle are thinned.
const ORDERS: usize = 32;
/// Among more additions than this, no pair is traded for one clue.
const MOST_TRADED: usize = 8;

/// Hears of a unique puzzle and its solution.
type Found<'a> = &'a mut dyn FnMut(&[u8], &[u8]);

/// What is known of the solutions that have one value in one cell.
#[derive(Clone, Copy, PartialEq)]
enum Sightings {
    None,
    /// The hash of the only one that was seen.
    One(u64),
    Several,
}

impl Mender<'_> {
    /// Finds unique puzzles that add ever fewer clues to `givens`, which have a solution. A single
    /// clue goes into one of the `emptied` cells if it can.
    pub fn make_unique(
        &mut self,
        givens: &[u8],
        emptied: &[usize],
        found: Found,
    ) -> ControlFlow<()> {
        let answers = self.solve(givens, Goal::Uniqueness)?;
        if answers.verdicts == [Verdict::Unique] {
            found(givens, &answers.solutions);
            return Continue(());
        }
        let solutions = [&answers.solutions[..], &answers.other_solutions];
        let mut best =
            self.thin_additions(givens, self.stated.map_or(solutions, |s| [s; 2]), found)?;
        if self.add_one(givens, emptied, found)?.is_some() || !self.is_small() {
            return Continue(());
        }
        'trading: loop {
            let added = Vec::from_iter((0..best.len()).filter(|&cell| best[cell] != givens[cell]));
            for pair in pairs(&added).filter(|_| (3..=MOST_TRADED).contains(&added.len())) {
                if let Some(fewer) = self.add_one(&without(&best, pair), emptied, found)? {
                    best = fewer;
                    continue 'trading;
                }
            }
            return Continue(());
        }
    }

    /// Fills the grid from one of `solutions`, and takes out the additions that are not needed.
    fn thin_additions(
        &mut self,
        givens: &[u8],
        solutions: [&[u8]; 2],
        found: Found,
    ) -> ControlFlow<(), Vec<u8>> {
        let (geometry, random) = (Geometry::new(self.shape), &mut Random::new(&[]));
        let mut blanks = Symmetry::None.orbits(self.shape);
        blanks.retain(|orbit| givens[orbit.first()] == 0);
        let orders = if self.is_small() { ORDERS } else { 1 };
        let mut drafts = Vec::from_iter(solutions.iter().cycle().take(orders).map(|solution| {
            random.shuffle(&mut blanks);
            Draft::full(&geometry, solution.to_vec(), blanks.clone())
        }));
        let flow = match &mut drafts[..] {
            [draft] => self.setter.thin_by_degrees(draft, FIRST_BUDGET, &mut self.watch),
            drafts => self.setter.thin(drafts, &mut self.watch),
        };
        drafts.iter().for_each(|draft| found(draft.clues(), &draft.solution));
        flow?;
        let best = drafts.iter().min_by_key(|draft| draft.kept.len());
        Continue(best.map(|draft| draft.clues().to_vec()).unwrap_or_default())
    }

    /// Looks through all single clues for one that leaves one solution. Most need no search of
    /// their own, because two solutions that turned up for others both have them.
    fn add_one(
        &mut self,
        givens: &[u8],
        first: &[usize],
        found: Found,
    ) -> ControlFlow<(), Option<Vec<u8>>> {
        let (size, hasher) = (self.shape.size(), RandomState::new());
        let candidates = candidates_of(&grid(self.shape, givens.to_vec()));
        let mut seen = vec![vec![Sightings::None; size + 1]; givens.len()];
        for cell in first.iter().copied().chain(0..givens.len()).filter(|&cell| givens[cell] == 0) {
            for value in ones(candidates[cell]).map(|bit| bit as u8 + 1) {
                let is_wanted = self.stated.is_none_or(|stated| stated[cell] == value);
                if !is_wanted || seen[cell][usize::from(value)] == Sightings::Several {
                    continue;
                }
                let trial = with_clue(givens, cell, value);
                let answers = self.solve(&trial, Goal::Uniqueness)?;
                if answers.verdicts == [Verdict::Unique] {
                    found(&trial, &answers.solutions);
                    return Continue(Some(trial));
                }
                for solution in answers.solution(0).into_iter().chain(answers.other_solution(0)) {
                    let this = Sightings::One(hasher.hash_one(solution));
                    for (seen, &value) in seen.iter_mut().zip(solution) {
                        let seen = &mut seen[usize::from(value)];
                        let is_only = [Sightings::None, this].contains(seen);
                        *seen = if is_only { this } else { Sightings::Several };
                    }
                }
            }
        }
        Continue(None)
    }
}

fn pairs(cells: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    (0..cells.len()).flat_map(move |a| cells[..a].iter().map(move |&b| [cells[a], b]))
}
