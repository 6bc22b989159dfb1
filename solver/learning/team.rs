//! What the threads on one puzzle share: its solutions, short clauses, and counts of their work.
//!
//! Invariant: a solution is recorded here before any thread forbids it. So every clause, learned
//! or imported, holds for every solution that is not recorded, and a thread that runs out of
//! search has proved that the record is complete. No thread gives a verdict of its own.

use std::collections::VecDeque;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

use super::literal::{Level, Literal};
use crate::grid::{Puzzles, Shape};
use crate::solver::{Goal, Stats, batch::masks_of};

/// A member that falls further behind than this misses the oldest clauses.
const POSTED_CLAUSES: usize = 8192;

pub struct Team {
    pub shape: Shape,
    /// The candidates of each cell.
    pub masks: Vec<u32>,
    pub goal: Goal,
    record: Mutex<Record>,
    first_solution: OnceLock<Vec<u8>>,
    is_over: AtomicBool,
    members: AtomicUsize,
    board: Mutex<ClauseBoard>,
    guesses: AtomicU64,
    backtracks: AtomicU64,
}

#[derive(Default)]
struct Record {
    /// All different.
    solutions: Vec<Vec<u8>>,
    is_answered: bool,
}

#[derive(Default)]
struct ClauseBoard {
    recent: VecDeque<Posted>,
    total: usize,
}

#[derive(Clone)]
pub struct Posted {
    pub author: usize,
    pub glue: Level,
    pub literals: Vec<Literal>,
}

impl Team {
    pub fn new(puzzle: Puzzles, goal: Goal) -> Self {
        Self::within(puzzle.shape(), masks_of(puzzle), goal)
    }

    pub fn within(shape: Shape, masks: Vec<u32>, goal: Goal) -> Self {
        Self {
            shape,
            masks,
            goal,
            record: Mutex::default(),
            first_solution: OnceLock::new(),
            is_over: AtomicBool::new(false),
            members: AtomicUsize::new(0),
            board: Mutex::default(),
            guesses: AtomicU64::new(0),
            backtracks: AtomicU64::new(0),
        }
    }

    /// Returns the new member's number, from 0.
    pub fn join(&self) -> usize {
        self.members.fetch_add(1, Relaxed)
    }

    pub fn is_over(&self) -> bool {
        self.is_over.load(Relaxed)
    }

    /// Notes a solution, which another member may have found already.
    pub fn record(&self, solution: Vec<u8>) {
        let mut record = self.record.lock();
        if record.is_answered || record.solutions.contains(&solution) {
            return;
        }
        self.first_solution.get_or_init(|| solution.clone());
        record.solutions.push(solution);
        if record.solutions.len() == self.goal.solutions_wanted() {
            record.is_answered = true;
            self.is_over.store(true, Relaxed);
        }
    }

    /// Notes that there are no solutions but those recorded.
    pub fn exhausted(&self) {
        self.record.lock().is_answered = true;
        self.is_over.store(true, Relaxed);
    }

    /// Stops all members. Returns the solutions, and whether they answer the goal.
    pub fn disband(&self) -> (Vec<Vec<u8>>, bool) {
        self.is_over.store(true, Relaxed);
        let Record { solutions, is_answered } = std::mem::take(&mut *self.record.lock());
        (solutions, is_answered)
    }

    pub fn first_solution(&self) -> Option<&[u8]> {
        self.first_solution.get().map(Vec::as_slice)
    }

    pub fn add_work(&self, work: Stats) {
        self.guesses.fetch_add(work.guesses, Relaxed);
        self.backtracks.fetch_add(work.backtracks, Relaxed);
    }

    pub fn stats(&self) -> Stats {
        Stats { guesses: self.guesses.load(Relaxed), backtracks: self.backtracks.load(Relaxed) }
    }

    /// Offers a clause to the other members, if there are any.
    pub fn post(&self, author: usize, literals: &[Literal], glue: Level) {
        if self.members.load(Relaxed) > 1 {
            let mut board = self.board.lock();
            if board.recent.len() == POSTED_CLAUSES {
                board.recent.pop_front();
            }
            board.recent.push_back(Posted { author, glue, literals: literals.to_vec() });
            board.total += 1;
        }
    }

    /// The clauses that others have posted since `reader` had `seen` so many.
    pub fn news(&self, reader: usize, seen: &mut usize) -> Vec<Posted> {
        let board = self.board.lock();
        let unseen = board.total - std::mem::replace(seen, board.total);
        let newest = board.recent.iter().rev().take(unseen);
        newest.filter(|posted| posted.author != reader).cloned().collect()
    }
}
