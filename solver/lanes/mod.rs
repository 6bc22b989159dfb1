//! The first engine for every shape: backtracking, with one search in each SIMD lane.
//!
//! Each round, the [`Kernel`] deduces what it can in every lane at once. Then only the lanes that
//! failed, finished or stalled get scalar work: take up a pending branch, report a solution, or
//! guess. When the [`Feed`] runs out, the searches under way guess early and hand their branches to
//! idle lanes, so a lone puzzle uses all the lanes too.

mod board;
mod boxes;
mod choice;
mod lone;
mod node;
mod split;
mod sweep;
#[cfg(test)]
mod tests;
mod transpose;
mod vector;

use std::ops::ControlFlow;

use fearless_simd::Level;

use super::{Stats, bits::ones};
use crate::grid::Shape;
use board::Kernel;
pub use node::{NARROW_SIZE, Node};
use vector::{LaneSet, MOST_LANES};

/// Rounds times cells between two observations: about ten microseconds.
const CELLS_PER_OBSERVATION: usize = 1024;
/// Most searches end within this many guesses. After them, a search guesses early this many times a
/// round, while lanes are idle.
const PLAIN_GUESSES: u64 = 4;
const EARLY_GUESSES: u32 = 3;
/// While pending branches take more bytes than this, only one lane may add to them.
const PENDING_MEMORY: usize = 192 << 10;
/// The bytes of spare nodes that are kept from one run to the next.
const SPARE_MEMORY: usize = 64 << 10;

/// The source of a run's searches, and what hears their results. A `tag` is the feed's own name for
/// a search. The order of solutions and the number of guesses depend on the processor.
pub trait Feed {
    /// Fills `node` with a new search and returns its tag, or `None` if there is none for now. The
    /// run ends when there is none and all the others have ended.
    fn start(&mut self, node: &mut Node) -> Option<usize>;

    /// Gets each solution once. Break to end that search.
    fn solution(&mut self, tag: usize, node: &Node) -> ControlFlow<()>;

    /// Gets each unsearched branch of a search that is about to end as [`End::Unfinished`].
    /// Every solution that has not been reported is in exactly one of them.
    fn leave(&mut self, _tag: usize, _branch: &Node) {}

    /// Called once for each search.
    fn end(&mut self, tag: usize, end: End);

    /// Called every few microseconds, with the run's work so far and some branch under way. Break
    /// to stop the run.
    fn observe(&mut self, work: Stats, tag: usize, node: &Node) -> ControlFlow<()>;
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// All its solutions have been reported.
    Exhausted,
    /// The feed wanted no more solutions.
    Satisfied,
    /// It passed the guess limit, or the run was stopped.
    Unfinished,
}

pub struct Lanes {
    shape: Shape,
    kernel: Box<dyn Kernel>,
    /// One for each lane.
    nodes: Vec<Node>,
    spare: Vec<Node>,
    searches: [Search; MOST_LANES],
    /// The searches under way, one bit each.
    running: u32,
    /// Lanes that hold a branch, and the search that each belongs to.
    busy: LaneSet,
    search_of: [u8; MOST_LANES],
    /// The number of pending branches of all searches, and how many crowd the memory.
    pending: usize,
    crowd: usize,
    guess_limit: u64,
    work: Stats,
}

/// It is exhausted when no lane holds a branch of it and none is pending.
#[derive(Default)]
struct Search {
    tag: usize,
    lanes: LaneSet,
    pending: Vec<Node>,
    guesses: u64,
}

impl Lanes {
    pub fn new(level: Level, shape: Shape) -> Self {
        let (kernel, node) = (board::kernel(level, shape), Node::new(shape, level));
        Self {
            shape,
            crowd: PENDING_MEMORY / node.bytes(),
            nodes: vec![node; kernel.lanes()],
            kernel,
            spare: Vec::new(),
            searches: Default::default(),
            running: 0,
            busy: 0,
            search_of: [0; MOST_LANES],
            pending: 0,
            guess_limit: 0,
            work: Stats::default(),
        }
    }

    /// The lanes in `place`, which are made afresh if they are for another shape.
    pub fn kept_in(place: &mut Option<Box<Self>>, level: Level, shape: Shape) -> &mut Self {
        place.take_if(|lanes| lanes.shape != shape);
        place.get_or_insert_with(|| Box::new(Self::new(level, shape)))
    }

    /// Runs the searches of `feed`, each for up to `guess_limit` guesses. Says whether the feed stopped
    /// the run, and gives the work done.
    pub fn run(&mut self, guess_limit: u64, feed: &mut dyn Feed) -> (ControlFlow<()>, Stats) {
        self.guess_limit = guess_limit;
        self.work = Stats::default();
        let flow = self.run_rounds(feed);
        for search in ones(self.running) {
            self.end(search, End::Unfinished, feed);
        }
        if self.spare.len() * self.nodes[0].bytes() > SPARE_MEMORY {
            self.spare = Vec::new();
            self.searches = Default::default();
        }
        (flow, self.work)
    }

    fn run_rounds(&mut self, feed: &mut dyn Feed) -> ControlFlow<()> {
        let mut unobserved_cells = 0;
        loop {
            self.fill_idle_lanes(feed);
            let Some(first) = ones(self.busy).next() else { return ControlFlow::Continue(()) };
            if unobserved_cells >= CELLS_PER_OBSERVATION {
                unobserved_cells = 0;
                feed.observe(
                    self.work,
                    self.searches[self.search_in(first)].tag,
                    &self.nodes[first],
                )?;
            }
            unobserved_cells += self.shape.cell_count();

            let standing = self.kernel.advance(&mut self.nodes, self.busy);
            self.work.backtracks += u64::from(standing.failed.count_ones());
            for lane in ones(standing.solved) {
                self.report_solution(lane, feed);
            }
            for lane in ones((standing.failed | standing.solved) & self.busy) {
                self.backtrack(lane, feed);
            }
            for lane in ones(standing.stalled & self.busy) {
                self.guess(lane, standing.best_pair(lane), feed);
            }
        }
    }

    fn fill_idle_lanes(&mut self, feed: &mut dyn Feed) {
        let swept = self.busy;
        for lane in ones(self.idle()) {
            let Some(tag) = feed.start(&mut self.nodes[lane]) else { break };
            // Each running search holds a lane, so an idle lane means that a search is free.
            let index = self.running.trailing_ones() as usize;
            self.running |= 1 << index;
            self.searches[index].tag = tag;
            self.searches[index].guesses = 0;
            self.assign(lane, index);
        }
        // Before its first round, no cell of a new search is narrow enough to guess at.
        let new = self.busy & !swept;
        self.share_work();
        for _ in 0..EARLY_GUESSES {
            let ripe = self.busy & !new;
            if ripe == 0 || ripe.count_ones() > self.idle().count_ones() {
                break;
            }
            // The halves of these branches cost nothing.
            for lane in ones(ripe) {
                if (PLAIN_GUESSES..self.guess_limit)
                    .contains(&self.searches[self.search_in(lane)].guesses)
                {
                    self.guess(lane, None, feed);
                }
            }
            self.share_work();
        }
    }

    /// The lanes that may take up work.
    fn idle(&self) -> LaneSet {
        let all = LaneSet::MAX >> (MOST_LANES - self.nodes.len());
        if self.pending < self.crowd { all & !self.busy } else { 0 }
    }

    /// Gives idle lanes the pending branches of any search.
    fn share_work(&mut self) {
        let mut searches = self.running;
        for lane in ones(self.idle()) {
            if self.pending == 0 {
                return;
            }
            while self.searches[searches.trailing_zeros() as usize].pending.is_empty() {
                searches &= searches - 1;
            }
            self.assign(lane, searches.trailing_zeros() as usize);
            self.take_pending(lane);
        }
    }

    #[inline]
    fn search_in(&self, lane: usize) -> usize {
        usize::from(self.search_of[lane]) % MOST_LANES
    }

    #[inline]
    fn assign(&mut self, lane: usize, search: usize) {
        self.busy |= 1 << lane;
        self.searches[search].lanes |= 1 << lane;
        self.search_of[lane] = search as u8;
    }

    /// Says whether the lane's search had a pending branch.
    #[inline]
    fn take_pending(&mut self, lane: usize) -> bool {
        let Some(branch) = self.searches[self.search_in(lane)].pending.pop() else { return false };
        self.pending -= 1;
        self.spare.push(std::mem::replace(&mut self.nodes[lane], branch));
        true
    }

    #[inline]
    fn report_solution(&mut self, lane: usize, feed: &mut dyn Feed) {
        let search = self.search_in(lane);
        // Another lane may have ended this search in the same round.
        if self.busy & 1 << lane != 0
            && feed.solution(self.searches[search].tag, &self.nodes[lane]).is_break()
        {
            self.end(search, End::Satisfied, feed);
        }
    }

    #[inline]
    fn backtrack(&mut self, lane: usize, feed: &mut dyn Feed) {
        if !self.take_pending(lane) {
            let search = self.search_in(lane);
            self.busy &= !(1 << lane);
            self.searches[search].lanes &= !(1 << lane);
            if self.searches[search].lanes == 0 {
                self.end(search, End::Exhausted, feed);
            }
        }
    }

    #[inline(always)]
    fn guess(&mut self, lane: usize, best_pair: Option<usize>, feed: &mut dyn Feed) {
        // One lane alone adds no more branches than there are cells.
        let may_guess =
            if self.pending < self.crowd { self.busy } else { self.busy.isolate_lowest_one() };
        if may_guess & 1 << lane == 0 {
            return;
        }
        let index = self.search_in(lane);
        let search = &mut self.searches[index];
        if search.guesses == self.guess_limit {
            return self.end(index, End::Unfinished, feed);
        }
        let mut rest = self.spare.pop().unwrap_or_else(|| self.nodes[lane].clone());
        if !self.kernel.split(&mut self.nodes[lane], best_pair, &mut rest) {
            // The last deductions filled the grid; the next sweep checks it.
            return self.spare.push(rest);
        }
        search.pending.push(rest);
        search.guesses += 1;
        self.pending += 1;
        self.work.guesses += 1;
    }

    /// Frees a search, and its lanes and branches.
    #[inline]
    fn end(&mut self, index: usize, end: End, feed: &mut dyn Feed) {
        let search = &mut self.searches[index];
        if end == End::Unfinished {
            let in_lanes = ones(search.lanes).map(|lane| &self.nodes[lane]);
            search.pending.iter().chain(in_lanes).for_each(|branch| feed.leave(search.tag, branch));
        }
        feed.end(search.tag, end);
        self.busy &= !std::mem::take(&mut search.lanes);
        self.running &= !(1 << index);
        self.pending -= search.pending.len();
        while let Some(branch) = search.pending.pop() {
            self.spare.push(branch);
        }
    }
}
