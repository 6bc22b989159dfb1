//! What the threads on one count share: the tasks that are left, and the count so far.
//!
//! Invariant: the solutions counted and those of the tasks in the pool are all the solutions, each
//! once. A task stays in the pool while a thread works on it, and is then swapped for its count and
//! its leftovers in one step. So a thread that is paused or stopped holds nothing up. Another
//! thread with nothing else to do takes the same task, and the first to hand it in wins.

use std::sync::Arc;

use parking_lot::Mutex;

use super::task::Task;
use crate::solver::Stats;

pub struct Pool(Mutex<State>);

#[derive(Default)]
struct State {
    /// Oldest first, which is roughly largest first.
    entries: Vec<Entry>,
    tickets: u64,
    members: usize,
    solutions: u128,
    work: Stats,
}

struct Entry {
    ticket: Ticket,
    task: Arc<Task>,
    author: usize,
    /// The number of threads that have taken it.
    takers: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Ticket(u64);

/// The pool at one moment, for a thread that works on a task.
pub struct Standing {
    pub solutions: u128,
    pub is_complete: bool,
    pub work: Stats,
    pub members: usize,
    /// The number of threads on that task, or 0 if it has been handed in.
    pub takers: usize,
}

impl State {
    fn add(&mut self, author: usize, task: Task) {
        self.tickets += 1;
        let (ticket, task) = (Ticket(self.tickets), Arc::new(task));
        self.entries.push(Entry { ticket, task, author, takers: 0 });
    }
}

impl Pool {
    pub fn new(task: Task) -> Self {
        let mut state = State::default();
        state.add(0, task);
        Self(Mutex::new(state))
    }

    /// Returns the new member's number, from 0.
    pub fn join(&self) -> usize {
        let mut state = self.0.lock();
        state.members += 1;
        state.members - 1
    }

    /// The member's own newest task, or else the oldest with the fewest takers.
    pub fn take(&self, member: usize) -> Option<(Ticket, Arc<Task>)> {
        let entries = &mut self.0.lock().entries;
        let own = entries.iter().rposition(|entry| entry.author == member && entry.takers == 0);
        let index =
            own.or_else(|| (0..entries.len()).min_by_key(|&index| entries[index].takers))?;
        entries[index].takers += 1;
        Some((entries[index].ticket, entries[index].task.clone()))
    }

    /// Swaps a task for what came of it, unless another thread has done so.
    pub fn hand_in(&self, member: usize, ticket: Ticket, solutions: u128, leftovers: Vec<Task>) {
        let mut state = self.0.lock();
        if let Some(index) = state.entries.iter().rposition(|entry| entry.ticket == ticket) {
            state.entries.remove(index);
            state.solutions = state.solutions.saturating_add(solutions);
            leftovers.into_iter().for_each(|task| state.add(member, task));
        }
    }

    /// Whether some member would find no task to itself.
    pub fn is_short(&self) -> bool {
        let state = self.0.lock();
        state.entries.len() < state.members
    }

    pub fn standing(&self, ticket: Ticket, new_work: Stats) -> Standing {
        let mut state = self.0.lock();
        state.work = state.work + new_work;
        let entry = state.entries.iter().rfind(|entry| entry.ticket == ticket);
        let takers = entry.map_or(0, |entry| entry.takers);
        let State { solutions, work, members, .. } = *state;
        Standing { solutions, is_complete: state.entries.is_empty(), work, members, takers }
    }

    /// Drops the tasks, which stops all members.
    pub fn close(&self) {
        self.0.lock().entries = Vec::new();
    }
}
