//! The current partial solution, and the deductions that exactly-one groups make by themselves.
//!
//! Invariant: placing a candidate removes all its rivals at once. So no group ever holds two
//! placements, and a group's only way to fail is to run out of candidates.

use super::clauses::ClauseRef;
use super::literal::{Candidate, Group, Level, Literal, Table};
use super::problem::{Problem, Seats};
use crate::solver::bits::ones;

/// Two spare bits, set in the mask of a group that has its placement, so that it never looks like
/// a group with one candidate left.
const FILLED: u32 = 0b11 << 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Truth {
    #[default]
    Open,
    True,
    False,
}

/// Why a literal is true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reason {
    /// A guess or, at level 0, a fact that needs no explanation.
    #[default]
    None,
    /// Removed, because this rival was placed.
    Rival(Candidate),
    /// Placed, because the rest of this group was removed.
    Group(Group),
    /// The rest of this clause is false.
    Clause(ClauseRef),
}

#[derive(Clone, Copy, Default)]
pub struct Cause {
    pub reason: Reason,
    pub level: Level,
}

#[derive(Default)]
pub struct Trail {
    pub problem: Problem,
    pub truth: Table<Literal, Truth>,
    pub causes: Table<Candidate, Cause>,
    /// The true literals, oldest first.
    pub literals: Vec<Literal>,
    /// How many of `literals` the learned clauses have been checked against.
    pub checked: usize,
    /// Where in `literals` each guess stands.
    guesses: Vec<usize>,
    /// The candidates of each group that are not removed.
    left: Table<Group, u32>,
    /// The first `narrowed_len` groups here fell to one candidate or none, in that order.
    narrowed: Vec<Group>,
    narrowed_len: usize,
}

impl Trail {
    /// Starts on the problem that was just built.
    pub fn reset(&mut self) {
        let candidates = self.problem.seats.len();
        self.truth.reset(2 * candidates, Truth::Open);
        self.causes.reset(candidates, Cause::default());
        self.literals.clear();
        self.checked = 0;
        self.guesses.clear();
        self.left.clear();
        self.left
            .extend(self.problem.masks.iter().map(|&mask| if mask == 0 { FILLED } else { mask }));
        // A group enters at most twice, and each removal writes up to four past the end.
        self.narrowed.resize(2 * self.left.len() + 4, Group(0));
        self.narrowed_len = 0;
        for (group, mask) in (0..).zip(self.left.iter()) {
            self.narrowed[self.narrowed_len] = Group(group);
            self.narrowed_len += usize::from(mask.is_power_of_two());
        }
    }

    #[inline(always)]
    pub fn level(&self) -> Level {
        self.guesses.len() as Level
    }

    #[inline(always)]
    pub fn level_of(&self, literal: Literal) -> Level {
        self.causes[literal.candidate()].level
    }

    pub fn is_complete(&self) -> bool {
        self.literals.len() == self.causes.len()
    }

    pub fn guesses(&self) -> impl DoubleEndedIterator<Item = Literal> {
        self.guesses.iter().map(|&at| self.literals[at])
    }

    /// The literals made true above `level`.
    #[inline(always)]
    pub fn above(&self, level: Level) -> &[Literal] {
        self.guesses.get(usize::from(level)).map_or(&[], |&start| &self.literals[start..])
    }

    /// The bits of a group's candidates that are not removed, unless it has its placement.
    #[inline(always)]
    pub fn open_bits(&self, group: Group) -> Option<u32> {
        Some(self.left[group]).filter(|mask| mask & FILLED == 0)
    }

    pub fn grid(&self) -> Vec<u8> {
        let mut grid = self.problem.givens.clone();
        for literal in self.literals.iter().filter(|literal| literal.is_placement()) {
            let (cell, value) = self.problem.cell_and_value(literal.candidate());
            grid[cell] = value;
        }
        grid
    }

    /// Drops removed candidates from the problem's groups, so that no explanation visits them.
    pub fn forget_removed(&mut self) {
        debug_assert_eq!(self.level(), 0);
        for (mask, left) in self.problem.masks.iter_mut().zip(self.left.iter()) {
            *mask &= left;
        }
    }

    #[inline(always)]
    pub fn guess(&mut self, literal: Literal) {
        self.guesses.push(self.literals.len());
        self.assign(literal, Reason::None);
    }

    /// Makes an open literal true.
    #[inline(always)]
    pub fn assign(&mut self, literal: Literal, reason: Reason) {
        let cause = Cause { reason, level: self.level() };
        if literal.is_placement() {
            self.place(literal.candidate(), cause);
        } else {
            self.remove(literal.candidate(), cause);
        }
    }

    #[inline(always)]
    fn place(&mut self, candidate: Candidate, cause: Cause) {
        self.record(candidate.placed(), cause);
        let Seats { groups, bits } = self.problem.seats[candidate];
        groups.iter().for_each(|&group| self.left[group] |= FILLED);
        let cause = Cause { reason: Reason::Rival(candidate), ..cause };
        for (group, bit) in groups.into_iter().zip(bits) {
            for rival in ones(self.left[group] ^ FILLED ^ (1 << bit)) {
                self.remove(self.problem.member(group, rival), cause);
            }
        }
    }

    #[inline(always)]
    fn remove(&mut self, candidate: Candidate, cause: Cause) {
        self.record(candidate.removed(), cause);
        let Seats { groups, bits } = self.problem.seats[candidate];
        // Always write and sometimes advance: a branch here could not be predicted.
        let (queue, mut added) = (&mut self.narrowed[self.narrowed_len..][..4], 0);
        for (group, bit) in groups.into_iter().zip(bits) {
            let left = self.left[group] ^ (1 << bit);
            self.left[group] = left;
            queue[added] = group;
            added += usize::from(left & left.wrapping_sub(1) == 0);
        }
        self.narrowed_len += added;
    }

    #[inline(always)]
    fn record(&mut self, literal: Literal, cause: Cause) {
        debug_assert_eq!(self.truth[literal], Truth::Open);
        self.truth[literal] = Truth::True;
        self.truth[!literal] = Truth::False;
        self.causes[literal.candidate()] = cause;
        self.literals.push(literal);
    }

    /// Places the last candidate of every group that has only one. Fails with a group that has none.
    #[inline(always)]
    pub fn place_singles(&mut self) -> Result<(), Group> {
        let mut next = 0;
        while next < self.narrowed_len {
            let group = self.narrowed[next];
            next += 1;
            match self.open_bits(group) {
                None => {}
                Some(0) => return Err(group),
                Some(left) => {
                    let single = self.problem.member(group, left.trailing_zeros() as usize);
                    self.place(single, Cause { reason: Reason::Group(group), level: self.level() });
                }
            }
        }
        self.narrowed_len = 0;
        Ok(())
    }

    /// Undoes everything above `level`, which must be below the current one.
    #[inline(always)]
    pub fn backtrack(&mut self, level: Level) {
        let kept = self.guesses[usize::from(level)];
        for &literal in &self.literals[kept..] {
            self.truth[literal] = Truth::Open;
            self.truth[!literal] = Truth::Open;
            let Seats { groups, bits } = self.problem.seats[literal.candidate()];
            // A group's placement is the newest change to it, so any undoing unfills it.
            for (group, bit) in groups.into_iter().zip(bits) {
                self.left[group] = (self.left[group] | (1 << bit)) & !FILLED;
            }
        }
        self.literals.truncate(kept);
        self.guesses.truncate(level.into());
        self.checked = self.checked.min(kept);
        self.narrowed_len = 0;
    }
}
