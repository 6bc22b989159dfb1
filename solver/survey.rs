//! A first look at many puzzles at once, which finds all the solutions of those that have few.

use std::ops::{ControlFlow, Range};

use super::lanes::{End, Feed, Node};
use super::{Answers, Goal, Observer, Snapshot, Solver, Stats, Watch};
use crate::grid::{Grid, Puzzles};

/// The guesses that a puzzle may take.
const GUESS_LIMIT: u64 = 1000;

/// What was seen of one puzzle.
#[derive(Clone, Copy, Default)]
pub struct Sighting {
    pub solutions: usize,
    pub is_all: bool,
}

struct Survey<'a> {
    puzzles: Puzzles<'a>,
    waiting: Range<usize>,
    enough: usize,
    sightings: Vec<Sighting>,
    found: &'a mut dyn FnMut(usize, &Node),
    observer: &'a mut dyn Observer,
}

impl Solver {
    /// Looks briefly for `enough` solutions of each puzzle, and gives `found` each with its index.
    pub(super) fn survey(
        &mut self,
        puzzles: Puzzles,
        enough: usize,
        watch: &mut Watch,
        found: &mut dyn FnMut(usize, &Node),
    ) -> Vec<Sighting> {
        let (waiting, sightings) = (0..puzzles.count(), vec![Sighting::default(); puzzles.count()]);
        let mut survey = Survey { puzzles, waiting, enough, sightings, found, observer: watch };
        let (_, work) = self.run_lanes(puzzles.shape(), GUESS_LIMIT, &mut survey);
        let sightings = survey.sightings;
        watch.stats = watch.stats + work;
        sightings
    }

    /// Looks for the first solutions of a hard puzzle. Unlike in a series, idle threads can help.
    pub(super) fn check(&mut self, puzzle: &Grid, goal: Goal, watch: &mut Watch) -> Answers {
        let answers = self.solve(puzzle.as_puzzles(), goal, None, watch);
        watch.stats = watch.stats + answers.stats;
        answers
    }
}

impl Feed for Survey<'_> {
    fn start(&mut self, node: &mut Node) -> Option<usize> {
        let index = self.waiting.next()?;
        let puzzle = self.puzzles.slice(index..index + 1);
        node.set_givens(puzzle.cells());
        puzzle.candidates().inspect(|marks| node.narrow(marks));
        Some(index)
    }

    fn solution(&mut self, index: usize, node: &Node) -> ControlFlow<()> {
        (self.found)(index, node);
        self.sightings[index].solutions += 1;
        if self.sightings[index].solutions < self.enough {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    fn end(&mut self, index: usize, end: End) {
        self.sightings[index].is_all = end == End::Exhausted;
    }

    fn observe(&mut self, stats: Stats, _: usize, node: &Node) -> ControlFlow<()> {
        let partial_grid = &|| node.partial_grid();
        self.observer.observe(&Snapshot { stats, solution: None, partial_grid })
    }
}
