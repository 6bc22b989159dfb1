//! The 9x9 engine: backtracking, with one search in each SIMD lane.
//!
//! Each round, [`Board`] deduces what it can in every lane at once. Then only the lanes that
//! failed, finished or stalled get scalar work: take up a pending branch, record a solution, or
//! guess. When the puzzles run out, those under way guess early and hand their branches to idle
//! lanes, so a lone puzzle uses all the lanes too.

mod board;
mod node;
mod vector;

use std::ops::ControlFlow;

use fearless_simd::{Level, Simd, dispatch};

use super::{Batch, Snapshot, bits::ones};
use board::Board;
use node::Node;
use vector::{LANES, LaneSet};

/// A puzzle that needs more guesses is left to the learning engine, whose worst case is far
/// better. The hardest known proper puzzles take a few thousand at most.
const GUESS_LIMIT: u32 = 10_000;
const ROUNDS_PER_OBSERVATION: u32 = 16;
/// In each round, while lanes are idle.
const EARLY_GUESSES: u32 = 3;
const ALL_LANES: LaneSet = (1 << LANES) - 1;

#[derive(Default)]
pub struct Lanes {
    nodes: [Node; LANES],
    jobs: [Job; LANES],
    /// The jobs under way, one bit each.
    running: u32,
    /// Lanes that hold a branch, and the job that each belongs to.
    busy: LaneSet,
    job_of: [usize; LANES],
}

/// One puzzle under way. It is finished when no lane holds a branch of it and none is pending.
#[derive(Default)]
struct Job {
    puzzle: usize,
    lanes: LaneSet,
    /// The first `pending` of these are yet to be searched. The rest are spare.
    branches: Vec<Node>,
    pending: usize,
    solutions: usize,
    guesses: u32,
}

impl Lanes {
    /// Answers every puzzle that takes no more than [`GUESS_LIMIT`] guesses.
    pub fn solve(&mut self, level: Level, batch: &mut Batch) -> ControlFlow<()> {
        (self.running, self.busy) = (0, 0);
        dispatch!(level, simd => self.run(simd, batch))
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, batch: &mut Batch) -> ControlFlow<()> {
        let mut waiting = 0..batch.puzzles.count();
        let mut board = Board::new(simd);
        let mut rounds = 0u32;
        loop {
            for (lane, puzzle) in ones(ALL_LANES & !self.busy).zip(&mut waiting) {
                self.start(lane, puzzle, batch);
            }
            if waiting.is_empty() {
                self.share_work();
                // Before the first round, no cell is narrow enough to guess at.
                for _ in 0..if rounds > 0 { EARLY_GUESSES } else { 0 } {
                    self.guess_early(batch);
                }
            }
            if self.busy == 0 {
                return ControlFlow::Continue(());
            }
            rounds = rounds.wrapping_add(1);
            if rounds.is_multiple_of(ROUNDS_PER_OBSERVATION) {
                self.report(batch)?;
            }

            let standing = board.advance(&mut self.nodes);
            for lane in ones(standing.solved & self.busy) {
                self.record_solution(lane, batch);
            }
            batch.answers.stats.backtracks += u64::from((standing.failed & self.busy).count_ones());
            for lane in ones((standing.failed | standing.solved) & self.busy) {
                self.backtrack(lane, batch);
            }
            if standing.stalled & self.busy != 0 {
                let pairs = board.best_pairs();
                for lane in ones(standing.stalled & self.busy) {
                    self.guess(lane, pairs.cell(lane), batch);
                }
            }
        }
    }

    #[inline(always)]
    fn start(&mut self, lane: usize, puzzle: usize, batch: &Batch) {
        // Each running job holds a lane, so an idle lane means that a job is free.
        let index = self.running.trailing_ones() as usize;
        self.running |= 1 << index;
        let job = &mut self.jobs[index];
        (job.puzzle, job.lanes, job.pending, job.solutions, job.guesses) = (puzzle, 0, 0, 0, 0);
        self.nodes[lane].set_puzzle(batch.puzzles.get(puzzle));
        if let Some(marks) = batch.puzzles.slice(puzzle..puzzle + 1).candidates() {
            self.nodes[lane].narrow(marks);
        }
        self.assign(lane, index);
    }

    /// Gives idle lanes the pending branches of any job.
    #[inline(always)]
    fn share_work(&mut self) {
        for lane in ones(ALL_LANES & !self.busy) {
            let Some(job) = ones(self.running).find(|&job| self.jobs[job].pending > 0) else {
                return;
            };
            self.assign(lane, job);
            self.take_pending(lane);
        }
    }

    /// Splits every branch in two, if there are idle lanes for the halves. They cost nothing.
    #[inline(always)]
    fn guess_early(&mut self, batch: &mut Batch) {
        if self.busy.count_ones() as usize <= LANES / 2 {
            for lane in ones(self.busy) {
                self.guess(lane, None, batch);
            }
            self.share_work();
        }
    }

    #[inline(always)]
    fn assign(&mut self, lane: usize, job: usize) {
        self.busy |= 1 << lane;
        self.jobs[job].lanes |= 1 << lane;
        self.job_of[lane] = job;
    }

    #[inline(always)]
    fn take_pending(&mut self, lane: usize) {
        let job = &mut self.jobs[self.job_of[lane]];
        job.pending -= 1;
        self.nodes[lane] = job.branches[job.pending];
    }

    #[inline(always)]
    fn record_solution(&mut self, lane: usize, batch: &mut Batch) {
        // Another lane may have finished this job in the same round.
        if self.busy & (1 << lane) == 0 {
            return;
        }
        let job = &mut self.jobs[self.job_of[lane]];
        self.nodes[lane].write_solution(batch.answers.place_for(job.puzzle, job.solutions));
        job.solutions += 1;
        if job.solutions == batch.goal.solutions_wanted() {
            self.finish(lane, batch);
        }
    }

    #[inline(always)]
    fn backtrack(&mut self, lane: usize, batch: &mut Batch) {
        let job = &mut self.jobs[self.job_of[lane]];
        if job.pending > 0 {
            self.take_pending(lane);
        } else if job.lanes == 1 << lane {
            self.finish(lane, batch);
        } else {
            job.lanes &= !(1 << lane);
            self.busy &= !(1 << lane);
        }
    }

    #[inline(always)]
    fn guess(&mut self, lane: usize, best_pair: Option<usize>, batch: &mut Batch) {
        let cell = match best_pair {
            None => self.nodes[lane].narrowest_cell(),
            pair => pair,
        };
        // The last deductions may have filled the grid; the next sweep checks it.
        let Some(cell) = cell else { return };
        let job = &mut self.jobs[self.job_of[lane]];
        if job.pending == job.branches.len() {
            job.branches.push(Node::default());
        }
        self.nodes[lane].split(cell, &mut job.branches[job.pending]);
        job.pending += 1;
        job.guesses += 1;
        batch.answers.stats.guesses += 1;
        if job.guesses > GUESS_LIMIT {
            self.release(lane);
        }
    }

    #[inline(always)]
    fn finish(&mut self, lane: usize, batch: &mut Batch) {
        let job = &self.jobs[self.job_of[lane]];
        batch.answers.verdicts[job.puzzle] = batch.goal.verdict(job.solutions);
        self.release(lane);
    }

    /// Ends the job that `lane` belongs to, and frees all its lanes.
    #[inline(always)]
    fn release(&mut self, lane: usize) {
        self.busy &= !self.jobs[self.job_of[lane]].lanes;
        self.running &= !(1 << self.job_of[lane]);
    }

    fn report(&self, batch: &mut Batch) -> ControlFlow<()> {
        let lane = self.busy.trailing_zeros() as usize;
        batch.observer.observe(&Snapshot {
            stats: batch.answers.stats,
            solution: batch.answers.solution(self.jobs[self.job_of[lane]].puzzle),
            partial_grid: &|| self.nodes[lane].partial_grid(),
        })
    }
}
