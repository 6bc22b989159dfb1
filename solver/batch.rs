//! A batch on its way through the engines: first the lanes, then the learner for what resists.

use std::{collections::BTreeMap, ops::ControlFlow, ops::Range, time::Duration};

use super::lanes::{End, Feed, NARROW_SIZE, Node};
use super::{Answers, Goal, Observer, Snapshot, Stats};
use crate::grid::{Puzzles, Shape};

pub struct Batch<'a> {
    pub puzzles: Puzzles<'a>,
    pub goal: Goal,
    pub time_limit: Option<Duration>,
    pub observer: &'a mut dyn Observer,
    pub answers: Answers,
    /// The puzzles that the lanes have not tried yet.
    untried: Range<usize>,
    /// The puzzles that they gave up on, each with the candidates of all its unsearched branches.
    unfinished: BTreeMap<usize, Vec<u32>>,
}

/// Up to this size, the lanes go on beside the learner. They are many times as fast on hard
/// pencilmarks, and it on the few puzzles that stall plain backtracking.
pub const RACED_SIZE: usize = 9;

const FEWEST_LARGE_PUZZLES: usize = 3;

/// More than a guess in the lanes ever takes.
const SLOWEST_GUESS: Duration = Duration::from_micros(4);

/// The guesses that the lanes spend on a puzzle before they leave it to the learner, whose worst
/// case is far better. A lane's share of the time is not measured, so it is not charged to the
/// puzzle either, but kept to a few milliseconds and to a part of the limit.
pub fn guess_limit(shape: Shape, time_limit: Option<Duration>) -> u64 {
    let usual = match shape.size() {
        size if size > NARROW_SIZE => 0,
        size if size > RACED_SIZE => 5000,
        _ => 10_000,
    };
    time_limit.map_or(usual, |limit| usual.min(limit.div_duration_f32(SLOWEST_GUESS) as u64))
}

/// Whether to start in the lanes. Above 16x16 they only deduce, which a few puzzles alone do sooner
/// in the learner.
pub fn suits_lanes(puzzles: Puzzles) -> bool {
    puzzles.shape().size() <= NARROW_SIZE || puzzles.count() >= FEWEST_LARGE_PUZZLES
}

impl<'a> Batch<'a> {
    pub fn new(
        puzzles: Puzzles<'a>,
        goal: Goal,
        time_limit: Option<Duration>,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let (answers, untried) = (Answers::unanswered(puzzles), 0..puzzles.count());
        Self { puzzles, goal, time_limit, observer, answers, untried, unfinished: BTreeMap::new() }
    }

    /// The next puzzle for the learner, with the candidates of its cells.
    pub fn next_unanswered(&mut self) -> Option<(usize, Vec<u32>)> {
        let untried = |index| (index, masks_of(self.puzzles.slice(index..index + 1)));
        self.unfinished.pop_first().or_else(|| self.untried.next().map(untried))
    }

    fn cells_of(&self, index: usize) -> Range<usize> {
        let count = self.puzzles.shape().cell_count();
        index * count..(index + 1) * count
    }
}

/// The values that the givens and pencilmarks of one puzzle allow in each cell.
pub fn masks_of(puzzle: Puzzles) -> Vec<u32> {
    let all_values = puzzle.shape().all_values();
    let mask = |&given: &u8| if given == 0 { all_values } else { 1 << (given - 1) };
    let mut masks: Vec<u32> = puzzle.cells().iter().map(mask).collect();
    let marks = puzzle.candidates().unwrap_or_default();
    masks.iter_mut().zip(marks).for_each(|(mask, marked)| *mask &= marked);
    masks
}

/// A search's tag is the index of its puzzle.
impl Feed for Batch<'_> {
    fn start(&mut self, node: &mut Node) -> Option<usize> {
        let index = self.untried.next()?;
        node.set_givens(&self.puzzles.cells()[self.cells_of(index)]);
        if let Some(masks) = self.puzzles.candidates() {
            node.narrow(&masks[self.cells_of(index)]);
        }
        Some(index)
    }

    fn solution(&mut self, index: usize, node: &Node) -> ControlFlow<()> {
        let nth = usize::from(self.answers.solution(index).is_some());
        node.write_solution(self.answers.place_for(index, nth));
        if nth + 1 < self.goal.solutions_wanted() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    fn leave(&mut self, index: usize, branch: &Node) {
        let blank = || vec![0; self.puzzles.shape().cell_count()];
        branch.add_to_masks(self.unfinished.entry(index).or_insert_with(blank));
    }

    fn end(&mut self, index: usize, end: End) {
        let found = match end {
            End::Exhausted => usize::from(self.answers.solution(index).is_some()),
            End::Satisfied => self.goal.solutions_wanted(),
            End::Unfinished => return,
        };
        self.answers.verdicts[index] = self.goal.verdict(found);
    }

    fn observe(&mut self, stats: Stats, index: usize, node: &Node) -> ControlFlow<()> {
        let (solution, partial_grid) = (self.answers.solution(index), &|| node.partial_grid());
        self.observer.observe(&Snapshot { stats, solution, partial_grid })
    }
}
