//! Taking clues out of drafts, for as long as they keep their one solution.
//!
//! A clue can go if its cell can hold no other value without it. That is one search, or one run of
//! the techniques up to that cell, and much less than a proof of uniqueness.

use std::ops::ControlFlow::{self, Break, Continue};

use super::Setter;
use super::draft::{Draft, Singles};
use super::witness::find_witness;
use crate::logic::{self, Limits, Rating, Technique};
use crate::solver::lanes::{End, Feed, Node};
use crate::solver::{Observer, Outcome, Snapshot, Stats, Watch};

/// A search that takes more guesses goes to the learner.
const GUESS_LIMIT: u64 = 4000;
/// The last rating of the techniques that only place values, which are by far the quickest.
pub const PLACEMENTS: Rating = Technique::NakedSingle.base();
const HIDDEN_IN_BOX: Rating = Rating::from_tenths(12);
const HIDDEN_IN_LINE: Rating = Rating::from_tenths(15);

impl Setter {
    /// Tries each untried orbit of each draft, and keeps exactly those that are needed. What comes
    /// out depends on nothing but their order. After a break, the drafts are still unique.
    pub(super) fn thin(&mut self, drafts: &mut [Draft], watch: &mut Watch) -> ControlFlow<()> {
        let Some(shape) = drafts.first().map(Draft::shape) else { return Continue(()) };
        let (ready, doubts) = ((0..drafts.len()).rev().collect(), vec![0; drafts.len()]);
        let mut trials = Trials { drafts, watch, ready, doubts, resisting: Vec::new() };
        while !trials.ready.is_empty() {
            _ = self.solver.run_lanes(shape, GUESS_LIMIT, &mut trials);
            for index in trials.resisting.drain(..) {
                self.settle(&mut trials.drafts[index], trials.doubts[index], None, trials.watch);
                trials.ready.push(index);
            }
            trials.watch.state()?;
        }
        trials.watch.report(trials.drafts[0].clues())
    }

    /// Has the learner look for another value for `cell`, and keeps the clue unless there is none.
    pub(super) fn settle(
        &mut self,
        draft: &mut Draft,
        cell: usize,
        budget: Option<u64>,
        watch: &mut Watch,
    ) -> (Outcome, Stats) {
        let puzzle = (&draft.to_grid(), &draft.solution[..]);
        let (outcome, work) = find_witness(&mut self.solver, puzzle, [cell], budget, watch);
        if !matches!(outcome, Outcome::Refuted(_)) {
            draft.put_back();
        }
        (outcome, work)
    }

    /// Removes each untried orbit that steps up to `ceiling` put back. Those must be steps that do
    /// not assume uniqueness, so that they prove it.
    pub(super) fn thin_by_logic(
        &mut self,
        draft: &mut Draft,
        ceiling: Rating,
        watch: &mut Watch,
    ) -> ControlFlow<()> {
        debug_assert!(ceiling < Rating::ASSUMES_UNIQUENESS);
        let has_boxes = draft.shape().rows().min(draft.shape().columns()) > 1;
        let singles = match ceiling {
            _ if ceiling >= PLACEMENTS => Singles::All,
            _ if ceiling >= HIDDEN_IN_LINE => Singles::Hidden,
            _ if ceiling >= HIDDEN_IN_BOX && has_boxes => Singles::HiddenInBox,
            _ => Singles::None,
        };
        let limits = Limits { ceiling: Some(ceiling), ..Limits::default() };
        while let Some(cell) = draft.next_doubt(singles) {
            if self.rater.yields(draft.puzzle(), Some(&[cell]), limits, watch) != logic::End::Solved
            {
                draft.put_back();
            }
            watch.state()?;
        }
        Continue(())
    }
}

/// Each draft has at most one search in the lanes, and the search's tag is the draft's index.
struct Trials<'a, 'draft, 'watch> {
    drafts: &'a mut [Draft<'draft>],
    watch: &'a mut Watch<'watch>,
    /// The drafts that wait for a lane.
    ready: Vec<usize>,
    /// The cell that each draft has in doubt.
    doubts: Vec<usize>,
    resisting: Vec<usize>,
}

impl Feed for Trials<'_, '_, '_> {
    fn start(&mut self, node: &mut Node) -> Option<usize> {
        loop {
            let index = self.ready.pop()?;
            let draft = &mut self.drafts[index];
            if let Some(cell) = draft.next_doubt(Singles::All) {
                self.doubts[index] = cell;
                node.set_givens(draft.clues());
                node.remove(cell, draft.solution[cell]);
                return Some(index);
            }
        }
    }

    fn solution(&mut self, index: usize, _: &Node) -> ControlFlow<()> {
        self.drafts[index].put_back();
        Break(())
    }

    fn end(&mut self, index: usize, end: End) {
        match end {
            End::Unfinished if self.watch.state().is_break() => self.drafts[index].put_back(),
            End::Unfinished => self.resisting.push(index),
            End::Exhausted | End::Satisfied => self.ready.push(index),
        }
    }

    fn observe(&mut self, stats: Stats, index: usize, _: &Node) -> ControlFlow<()> {
        let partial_grid = &|| self.drafts[index].clues().to_vec();
        self.watch.observe(&Snapshot { stats, solution: None, partial_grid })
    }
}
