//! The values that each cell has in some solution, without listing the solutions.
//!
//! A *probe* looks for a solution in which one cell has none of the values that it has been seen
//! with. If there is one, it confirms a value for every cell. If there is none, that cell is done.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::time::Duration;

use fastrand::Rng;
use parking_lot::Mutex;

use super::bits::ones;
use super::lanes::{End, Feed, Node};
use super::twins::sets_of_twins;
use super::walk::candidates_of;
use super::{Assumption, Company, Goal, Observer, Outcome, Series};
use super::{Snapshot, Solver, Stats, Verdict, Watch};
use crate::grid::{Grid, Puzzles};

/// Up to this many solutions, visiting them all is cheaper than probing.
const FEW_SOLUTIONS: usize = 128;
/// A probe that needs more guesses is left to the learner.
const GUESS_LIMIT: u64 = 100;
/// The cells of the puzzles that share the lanes.
const CELLS_AT_ONCE: usize = 4096;

/// The values that the cells of a puzzle can take, as masks with bit `v - 1` for the value `v`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PossibleValues {
    /// The values that have not been ruled out. All are zero if there is no solution.
    pub candidates: Vec<u32>,
    /// The values that a solution has been found for.
    pub confirmed: Vec<u32>,
    /// The work done since the puzzle before this one.
    pub stats: Stats,
}

impl PossibleValues {
    /// [`Verdict::TimedOut`] unless every candidate is confirmed.
    pub fn verdict(&self) -> Verdict {
        match self.candidates.iter().map(|mask| mask.count_ones()).max() {
            _ if self.candidates != self.confirmed => Verdict::TimedOut,
            None | Some(0) => Verdict::NoSolution,
            Some(1) => Verdict::Unique,
            Some(_) => Verdict::Multiple,
        }
    }
}

/// One puzzle's values, as far as they are known.
#[derive(Clone)]
struct Knowledge {
    puzzle: Grid,
    candidates: Vec<u32>,
    confirmed: Vec<u32>,
    twins: Vec<u32>,
    /// Whether a probe has been too hard for the lanes.
    is_for_learner: bool,
    /// The cells that no thread has put to the learner yet.
    unbegun: Range<usize>,
    learner_work: Stats,
}

struct Probes<'a> {
    puzzles: &'a mut [Knowledge],
    cell_count: usize,
    /// Each is a puzzle's index times `cell_count`, plus a cell.
    waiting: VecDeque<usize>,
    observer: &'a mut dyn Observer,
}

impl Solver {
    /// Finds the possible values of each puzzle, and gives them to `deliver` in order. Each puzzle
    /// has `time_limit` to itself. Once `observer` has stopped the search, the rest get no time.
    pub fn possible_values(
        &mut self,
        puzzles: Puzzles,
        time_limit: Option<Duration>,
        observer: &mut dyn Observer,
        deliver: &mut dyn FnMut(PossibleValues),
    ) {
        let mut call = Watch::new(None, observer);
        let at_once = CELLS_AT_ONCE / puzzles.shape().cell_count();
        for first in (0..puzzles.count()).step_by(at_once) {
            let some = puzzles.slice(first..puzzles.count().min(first + at_once));
            let mut reported = call.stats;
            for mut known in self.probe_in_lanes(some, &mut call) {
                if known.candidates != known.confirmed && call.state().is_continue() {
                    let mut watch = Watch::new(time_limit, &mut call);
                    let _ = self.probe_with_learner(&mut known, &mut watch);
                    let work = watch.stats;
                    call.stats = call.stats + work;
                }
                let stats = call.stats - std::mem::replace(&mut reported, call.stats);
                let Knowledge { candidates, confirmed, .. } = known;
                deliver(PossibleValues { candidates, confirmed, stats });
            }
        }
    }

    fn probe_in_lanes(&mut self, puzzles: Puzzles, watch: &mut Watch) -> Vec<Knowledge> {
        let (shape, cell_count) = (puzzles.shape(), puzzles.shape().cell_count());
        let mut all: Vec<_> = puzzles.grids().map(Knowledge::new).collect();
        let confirm = &mut |index: usize, node: &Node| node.add_to_masks(&mut all[index].confirmed);
        let sightings = self.survey(puzzles, FEW_SOLUTIONS, watch, confirm);
        let mut open = Vec::new();
        for (index, (known, sighting)) in all.iter_mut().zip(sightings).enumerate() {
            if sighting.is_all {
                known.candidates = known.confirmed.clone();
                continue;
            }
            known.candidates = candidates_of(&known.puzzle);
            known.twins = sets_of_twins(&known.candidates, shape.size());
            open.extend((sighting.solutions == FEW_SOLUTIONS).then_some(index * cell_count));
        }
        // Taking the puzzles in turn lets each probe gain from those before it.
        let waiting = (0..cell_count).flat_map(|cell| open.iter().map(move |first| first + cell));
        let waiting = waiting.collect();
        let mut probes = Probes { puzzles: &mut all, cell_count, waiting, observer: watch };
        let (_, work) = self.run_lanes(shape, GUESS_LIMIT, &mut probes);
        watch.stats = watch.stats + work;
        all
    }

    fn probe_with_learner(&mut self, known: &mut Knowledge, watch: &mut Watch) -> ControlFlow<()> {
        if known.confirmed.iter().all(|mask| mask.count_ones() <= 1) {
            let answers = self.check(&known.puzzle, Goal::Uniqueness, watch);
            let solutions = [answers.solution(0), answers.other_solution(0)];
            solutions.into_iter().flatten().for_each(|cells| known.confirm(cells));
            if matches!(answers.verdicts[0], Verdict::Unique | Verdict::NoSolution) {
                known.candidates = known.confirmed.clone();
                return ControlFlow::Continue(());
            }
            watch.state()?;
        }
        let cells = 0..known.candidates.len();
        let mut company = Company::new(known.clone(), |solver, known, watch| {
            let _ = solver.probe_cells(known, 0..0, watch, &mut |_, _| ());
        });
        let shared = company.findings.clone();
        let flow = self.probe_cells(&shared, cells, watch, &mut |backtracks, watch| {
            company.note_search(backtracks, watch);
        });
        known.clone_from(&shared.lock());
        watch.stats = watch.stats + known.learner_work;
        flow
    }

    /// Finishes the cells that no thread has begun, and then `others`.
    fn probe_cells(
        &mut self,
        known: &Mutex<Knowledge>,
        others: Range<usize>,
        watch: &mut Watch,
        probed: &mut dyn FnMut(u64, &mut Watch),
    ) -> ControlFlow<()> {
        let Knowledge { puzzle, mut candidates, unbegun, .. } = known.lock().clone();
        let narrowed = puzzle.with_candidates(candidates.clone());
        let mut series = self.series(&narrowed.expect("the masks are the puzzle's own"));
        let random = &mut Rng::with_seed(unbegun.start as u64);
        for cell in std::iter::from_fn(|| known.lock().unbegun.next()).chain(others) {
            loop {
                let Some(seen) = known.lock().prepare(cell, &mut series, &mut candidates, random)
                else {
                    break;
                };
                let unseen: Vec<_> = ones(seen).map(|bit| lacks(cell, bit)).collect();
                let before = series.stats();
                let is_done = || known.lock().unconfirmed(cell) == 0;
                let outcome = series.solve(&unseen, None, &mut Watch::until(&is_done, watch));
                let work = series.stats() - before;
                known.lock().note(cell, seen, outcome, work);
                watch.state()?;
                probed(work.backtracks, watch);
            }
        }
        ControlFlow::Continue(())
    }
}

fn lacks(cell: usize, bit: usize) -> Assumption {
    Assumption::Lacks { cell, value: bit as u8 + 1 }
}

impl Knowledge {
    fn new(puzzle: Grid) -> Self {
        let (candidates, confirmed) = (Vec::new(), vec![0; puzzle.cells().len()]);
        let (unbegun, learner_work) = (0..confirmed.len(), Stats::default());
        let (twins, is_for_learner) = (Vec::new(), false);
        Self { puzzle, candidates, confirmed, twins, is_for_learner, unbegun, learner_work }
    }

    /// Readies `series`, which has these `candidates`, for a probe of `cell`. Returns the values
    /// that the cell has been seen with, unless it is done.
    fn prepare(
        &mut self,
        cell: usize,
        series: &mut Series,
        candidates: &mut [u32],
        random: &mut Rng,
    ) -> Option<u32> {
        if self.unconfirmed(cell) == 0 {
            return None;
        }
        for (cell, (told, &left)) in candidates.iter_mut().zip(&self.candidates).enumerate() {
            let ruled_out = std::mem::replace(told, left) & !left;
            ones(ruled_out).for_each(|bit| series.require_any(&[lacks(cell, bit)]));
        }
        series.aim_at(&self.novelties(random));
        Some(self.confirmed[cell])
    }

    /// Takes in a search for a solution in which `cell` has none of the values in `seen`.
    fn note(&mut self, cell: usize, seen: u32, outcome: Outcome, work: Stats) {
        self.learner_work = self.learner_work + work;
        match outcome {
            Outcome::Solved(cells) => self.confirm(&cells),
            Outcome::Refuted(_) => self.candidates[cell] = seen,
            Outcome::OverBudget | Outcome::Stopped => {}
        }
    }

    fn confirm(&mut self, solution: &[u8]) {
        self.confirmed.iter_mut().zip(solution).for_each(|(mask, value)| *mask |= 1 << (value - 1));
    }

    /// The candidates of `cell` that are in doubt, once the twins of those confirmed are too.
    fn unconfirmed(&mut self, cell: usize) -> u32 {
        let confirmed = &mut self.confirmed[cell];
        self.twins
            .iter()
            .for_each(|&set| *confirmed |= if *confirmed & set == 0 { 0 } else { set });
        self.candidates[cell] & !*confirmed
    }

    /// A value in doubt for each cell that has one. A solution near these confirms the most.
    fn novelties(&mut self, random: &mut Rng) -> Vec<u8> {
        let cells = 0..self.candidates.len();
        let pick = |cell| {
            let values = self.unconfirmed(cell);
            let nth = random.usize(..values.count_ones().max(1) as usize);
            ones(values).nth(nth).map_or(0, |bit| bit as u8 + 1)
        };
        cells.map(pick).collect()
    }
}

impl Feed for Probes<'_> {
    fn start(&mut self, node: &mut Node) -> Option<usize> {
        loop {
            let probe = self.waiting.pop_front()?;
            let (known, cell) =
                (&mut self.puzzles[probe / self.cell_count], probe % self.cell_count);
            let values = known.unconfirmed(cell);
            if values != 0 && !known.is_for_learner {
                let all = std::mem::replace(&mut known.candidates[cell], values);
                node.set_masks(&known.candidates);
                known.candidates[cell] = all;
                return Some(probe);
            }
        }
    }

    fn solution(&mut self, probe: usize, node: &Node) -> ControlFlow<()> {
        node.add_to_masks(&mut self.puzzles[probe / self.cell_count].confirmed);
        ControlFlow::Break(())
    }

    fn end(&mut self, probe: usize, end: End) {
        let (known, cell) = (&mut self.puzzles[probe / self.cell_count], probe % self.cell_count);
        match end {
            End::Satisfied => self.waiting.push_back(probe),
            End::Exhausted => known.candidates[cell] = known.confirmed[cell],
            End::Unfinished => known.is_for_learner = true,
        }
    }

    fn observe(&mut self, stats: Stats, _: usize, node: &Node) -> ControlFlow<()> {
        let partial_grid = &|| node.partial_grid();
        self.observer.observe(&Snapshot { stats, solution: None, partial_grid })
    }
}
