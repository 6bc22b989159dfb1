//! The current partial solution, and the deductions that exactly-one groups make by themselves.
//!
//! Invariant: placing a candidate removes all its rivals at once. So no group ever holds two
//! placements, and a group's only way to fail is to run out of candidates.
//!
//! A *step* is any true literal but such a removal. Only steps have reasons of their own.

use bytemuck::Zeroable;

use super::clauses::ClauseRef;
use super::literal::{Candidate, Group, Level, Literal};
use super::problem::{BOX, CELL, COLUMN, Problem, ROW, Seats};
use super::table::{ByCandidate, ByGroup, ByLiteral, GROUPS, List};
use super::tuning::COPIED_LEVELS;
use crate::solver::bits::ones;

/// Two spare bits, set in the mask of a group that has its placement, so that it never looks like
/// a group with one candidate left.
const FILLED: u32 = 0b11 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Zeroable)]
#[repr(u8)]
pub enum Truth {
    Open = 0,
    True = 1,
    False = 2,
}

/// Why a step is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Zeroable)]
#[repr(u8)]
pub enum Reason {
    /// A guess, an assumption or, at level 0, a fact that needs no explanation.
    None = 0,
    /// Placed, because the rest of this group was removed.
    Group(Group),
    /// Removed, because this group has lost these bits, and so has none outside one segment.
    Lock(Group, u32),
    /// The rest of this clause is false.
    Clause(ClauseRef),
}

#[derive(Clone, Copy, Zeroable)]
#[repr(align(4))]
pub struct Cause {
    /// The rival whose placement removed this candidate, or else the candidate itself.
    pub step: Candidate,
    pub level: Level,
}

/// The lengths of the trail's lists before a guess.
#[derive(Clone, Copy, Zeroable)]
struct Fork {
    literals: u16,
    steps: u16,
}

#[derive(Zeroable)]
pub struct Trail {
    pub problem: Problem,
    pub truth: ByLiteral<Truth>,
    pub causes: ByCandidate<Cause>,
    pub reasons: ByCandidate<Reason>,
    /// The true literals, and the steps among them, oldest first.
    pub literals: List<Literal>,
    pub steps: List<Literal>,
    /// How many of `literals` the learned clauses have been checked against.
    pub checked: usize,
    forks: List<Fork>,
    /// The candidates of each group that are not removed, now and before the first guesses.
    left: ByGroup<u32>,
    left_at_level: [ByGroup<u32>; COPIED_LEVELS],
    /// Groups that fell to one candidate or none, in that order. Each enters at most twice.
    narrowed: List<Group, { 2 * GROUPS }>,
    /// Zero if one of those has none.
    lowest_mask: u32,
}

impl Trail {
    /// Starts on the problem that was just built.
    pub fn reset(&mut self) {
        let candidates = self.problem.seats.len();
        self.truth.reset(2 * candidates, Truth::Open);
        self.causes.reset(candidates, Cause::zeroed());
        self.literals.truncate(0);
        self.steps.truncate(0);
        self.forks.truncate(0);
        self.forget_narrowed();
        self.checked = 0;
        let masks = self.problem.masks.iter();
        self.left.refill(masks.map(|&mask| if mask == 0 { FILLED } else { mask }));
        for (group, mask) in (0..).zip(self.left.iter()) {
            self.narrowed.push_if(mask.is_power_of_two(), Group(group));
        }
    }

    #[inline(always)]
    pub fn level(&self) -> Level {
        self.forks.len() as Level
    }

    #[inline(always)]
    pub fn level_of(&self, literal: Literal) -> Level {
        self.causes[literal.candidate()].level
    }

    #[inline(always)]
    pub fn sort_newest_first(&self, literals: &mut [Literal]) {
        literals.sort_unstable_by_key(|&literal| std::cmp::Reverse(self.level_of(literal)));
    }

    pub fn is_complete(&self) -> bool {
        self.literals.len() == self.causes.len()
    }

    pub fn guesses_above(&self, level: Level) -> impl DoubleEndedIterator<Item = Literal> {
        self.forks.iter().skip(level.into()).map(|fork| self.steps[usize::from(fork.steps)])
    }

    #[inline(always)]
    pub fn steps_before_last_guess(&self) -> &[Literal] {
        self.steps.split_at(self.forks.last().map_or(0, |fork| fork.steps.into())).0
    }

    /// The bits of a group's candidates that are not removed, unless it has its placement.
    #[inline(always)]
    pub fn open_bits(&self, group: Group) -> Option<u32> {
        Some(self.left[group]).filter(|mask| mask & FILLED == 0)
    }

    /// The masks of `N` groups from `first` on. Those of filled groups have bits that no others have.
    #[inline(always)]
    pub fn masks_from<const N: usize>(&self, first: Group) -> &[u32; N] {
        self.left.window(first.0.into())
    }

    pub fn grid(&self) -> Vec<u8> {
        let mut grid = self.problem.givens.to_vec();
        for literal in self.steps.iter().filter(|literal| literal.is_placement()) {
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
        self.open_level();
        self.assign(literal, Reason::None);
    }

    #[inline(always)]
    pub fn open_level(&mut self) {
        if let Some(copy) = self.left_at_level.get_mut(self.forks.len()) {
            copy.refill(self.left.iter().copied());
        }
        self.forks
            .push(Fork { literals: self.literals.len() as u16, steps: self.steps.len() as u16 });
    }

    /// Makes an open literal true, as a step.
    #[inline(always)]
    pub fn assign(&mut self, literal: Literal, reason: Reason) {
        let candidate = literal.candidate();
        let cause = Cause { step: candidate, level: self.level() };
        self.reasons[candidate] = reason;
        self.steps.push(literal);
        if !literal.is_placement() {
            return self.remove(candidate, cause, [CELL, ROW, COLUMN, BOX]);
        }
        self.record(literal, cause);
        let seats = self.problem.seats[candidate];
        seats.groups.iter().for_each(|&group| self.left[group] |= FILLED);
        self.clear_group(seats, CELL, cause, [ROW, COLUMN, BOX]);
        self.clear_group(seats, BOX, cause, [CELL, ROW, COLUMN]);
        self.clear_group(seats, ROW, cause, [CELL, COLUMN, BOX]);
        self.clear_group(seats, COLUMN, cause, [CELL, ROW, BOX]);
    }

    /// Removes the rivals in one group of a placed candidate.
    #[inline(always)]
    fn clear_group(&mut self, seats: Seats, kind: usize, cause: Cause, other_kinds: [usize; 3]) {
        let (group, filled) = (seats.groups[kind], FILLED | 1 << seats.bits[kind]);
        for rival in ones(std::mem::replace(&mut self.left[group], filled) ^ filled) {
            self.remove(self.problem.member(group, rival), cause, other_kinds);
        }
    }

    #[inline(always)]
    fn remove<const N: usize>(&mut self, candidate: Candidate, cause: Cause, kinds: [usize; N]) {
        let Seats { groups, bits } = self.problem.seats[candidate];
        // All loads come before all stores, so that the processor need not guess whether they meet.
        let mut masks = [0; N];
        for (mask, kind) in masks.iter_mut().zip(kinds) {
            *mask = self.left[groups[kind]] ^ (1 << bits[kind]);
        }
        self.record(candidate.removed(), cause);
        for (mask, kind) in masks.into_iter().zip(kinds) {
            self.left[groups[kind]] = mask;
            self.lowest_mask = self.lowest_mask.min(mask);
            self.narrowed.push_if(mask & mask.wrapping_sub(1) == 0, groups[kind]);
        }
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
        while let Some(&group) = self.narrowed.get(next) {
            if self.lowest_mask == 0 {
                let mut waiting = self.narrowed.iter().skip(next);
                return Err(*waiting
                    .find(|&&group| self.left[group] == 0)
                    .expect("an empty group"));
            }
            if let Some(left) = self.open_bits(group) {
                let single = self.problem.member(group, left.trailing_zeros() as usize);
                self.assign(single.placed(), Reason::Group(group));
            }
            next += 1;
        }
        self.forget_narrowed();
        Ok(())
    }

    #[inline(always)]
    fn forget_narrowed(&mut self) {
        self.narrowed.truncate(0);
        self.lowest_mask = u32::MAX;
    }

    /// Undoes everything above `level`, which must be below the current one.
    #[inline(always)]
    pub fn backtrack(&mut self, level: Level) {
        let Fork { literals, steps } = self.forks[usize::from(level)];
        let undone = self.literals.split_at(literals.into()).1;
        for candidate in undone.iter().map(|literal| literal.candidate()) {
            self.truth[candidate.placed()] = Truth::Open;
            self.truth[candidate.removed()] = Truth::Open;
        }
        if let Some(copy) = self.left_at_level.get(usize::from(level)) {
            self.left.copy_from_slice(copy);
        } else {
            for Seats { groups, bits } in undone.iter().map(|l| self.problem.seats[l.candidate()]) {
                // A group's placement is the newest change to it, so any undoing unfills it.
                for (group, bit) in groups.into_iter().zip(bits) {
                    self.left[group] = (self.left[group] | (1 << bit)) & !FILLED;
                }
            }
        }
        self.literals.truncate(literals.into());
        self.steps.truncate(steps.into());
        self.forks.truncate(level.into());
        self.checked = self.checked.min(literals.into());
        self.forget_narrowed();
    }
}
