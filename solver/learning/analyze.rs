//! Turning a dead end into a clause that rules it out.

use super::branching::Branching;
use super::clauses::{Arena, Clauses};
use super::literal::{Candidate, Group, Level, Literal, Table};
use super::trail::{Reason, Trail};
use crate::solver::bits::ones;

/// Following reasons further back than this finds too few redundant literals to pay.
const MINIMIZE_DEPTH: u32 = 2;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mark {
    #[default]
    None,
    /// In the clause, or implied by its literals.
    Covered,
    /// Known not to be implied.
    Needed,
}

#[derive(Default)]
pub struct Analysis {
    /// The learned clause: first the literal that it asserts, then the newest of the others.
    pub clause: Vec<Literal>,
    marks: Table<Candidate, Mark>,
    marked: Vec<Candidate>,
    /// Groups whose placement is in the clause hold the current stamp.
    group_stamps: Table<Group, u64>,
    /// Levels that occur in the clause hold the current stamp.
    level_stamps: Vec<u64>,
    stamp: u64,
    scratch: Vec<Literal>,
}

/// Whether `test` holds for each false literal of `reason`, but that of the `implied` candidate.
#[inline(always)]
fn all_false_literals(
    reason: Reason,
    implied: Option<Candidate>,
    trail: &Trail,
    arena: &Arena,
    mut test: impl FnMut(Literal) -> bool,
) -> bool {
    match reason {
        Reason::None => false,
        Reason::Rival(rival) => test(rival.removed()),
        Reason::Group(group) => {
            for bit in ones(trail.problem.masks[group]) {
                let member = trail.problem.member(group, bit);
                if Some(member) != implied && !test(member.placed()) {
                    return false;
                }
            }
            true
        }
        Reason::Clause(clause) => {
            arena.literals(clause)[usize::from(implied.is_some())..].iter().all(|&l| test(l))
        }
    }
}

impl Analysis {
    pub fn reset(&mut self, trail: &Trail) {
        let candidates = trail.causes.len();
        self.marks.reset(candidates, Mark::None);
        self.group_stamps.resize(trail.problem.masks.len(), 0);
        self.level_stamps.resize(candidates + 1, 0);
    }

    /// Learns from a `conflict` that has a literal at the current level. Returns the glue.
    #[inline(always)]
    pub fn learn(
        &mut self,
        conflict: Reason,
        trail: &Trail,
        clauses: &mut Clauses,
        branching: &mut Branching,
    ) -> Level {
        self.stamp += 1;
        self.resolve(conflict, trail, &mut clauses.arena);
        for candidate in self.marked.drain(..) {
            self.marks[candidate] = Mark::None;
            if trail.causes[candidate].level == trail.level() {
                branching.bump(candidate);
            }
        }
        self.prefer_placements(trail);
        self.clause.iter().for_each(|literal| branching.bump(literal.candidate()));
        self.minimize(trail, &clauses.arena);

        self.clause[1..]
            .sort_unstable_by_key(|&literal| std::cmp::Reverse(trail.level_of(literal)));
        self.clause.chunk_by(|&a, &b| trail.level_of(a) == trail.level_of(b)).count() as Level
    }

    /// Replaces literals of the current level by their reasons, until only one is left.
    #[inline(always)]
    fn resolve(&mut self, conflict: Reason, trail: &Trail, arena: &mut Arena) {
        self.clause.clear();
        self.clause.push(Literal::default());
        let (mut reason, mut implied, mut unresolved) = (conflict, None, 0);
        let mut newest_first = trail.literals.iter().rev();
        loop {
            if let Reason::Clause(clause) = reason {
                arena.note_use(clause);
            }
            all_false_literals(reason, implied, trail, arena, |literal| {
                let level = trail.level_of(literal);
                if level > 0 && self.marks[literal.candidate()] == Mark::None {
                    self.mark(literal.candidate(), Mark::Covered);
                    if level == trail.level() {
                        unresolved += 1;
                    } else {
                        self.clause.push(literal);
                    }
                }
                true
            });
            let newest = newest_first.find(|l| self.marks[l.candidate()] == Mark::Covered);
            let newest = *newest.expect("a conflict involves the current level");
            unresolved -= 1;
            if unresolved == 0 {
                self.clause[0] = !newest;
                return;
            }
            (reason, implied) = (trail.causes[newest.candidate()].reason, Some(newest.candidate()));
        }
    }

    /// Replaces each removal in the clause by the placement that caused it. One placement stands
    /// for many removals, which makes clauses about a third as long.
    #[inline(always)]
    fn prefer_placements(&mut self, trail: &Trail) {
        // A false "placed" literal is a removal on the trail, and the other way round.
        let original = std::mem::replace(&mut self.clause, std::mem::take(&mut self.scratch));
        self.clause.clear();
        for (index, &literal) in original.iter().enumerate() {
            if !literal.is_placement() {
                self.stamp_groups(literal.candidate(), trail);
            }
            if !literal.is_placement() || index == 0 {
                self.clause.push(literal);
            }
        }
        let removals = original[1..].iter().filter(|literal| literal.is_placement());
        for literal in removals.clone() {
            if let Reason::Rival(rival) = trail.causes[literal.candidate()].reason
                && !self.has_rival_in_clause(literal.candidate(), trail)
            {
                self.stamp_groups(rival, trail);
                self.clause.push(rival.removed());
            }
        }
        for &literal in removals {
            if !self.has_rival_in_clause(literal.candidate(), trail) {
                self.clause.push(literal);
            }
        }
        self.scratch = original;
    }

    #[inline(always)]
    fn stamp_groups(&mut self, placed: Candidate, trail: &Trail) {
        for group in trail.problem.seats[placed].groups {
            self.group_stamps[group] = self.stamp;
        }
    }

    #[inline(always)]
    fn has_rival_in_clause(&self, removed: Candidate, trail: &Trail) -> bool {
        let groups = trail.problem.seats[removed].groups;
        groups.iter().fold(false, |found, &group| found | (self.group_stamps[group] == self.stamp))
    }

    /// Drops the literals that follow from the others.
    #[inline(always)]
    fn minimize(&mut self, trail: &Trail, arena: &Arena) {
        let mut clause = std::mem::take(&mut self.clause);
        for &literal in &clause[1..] {
            self.mark(literal.candidate(), Mark::Covered);
            self.level_stamps[usize::from(trail.level_of(literal))] = self.stamp;
        }
        let asserted = clause[0];
        clause.retain(|&l| {
            l == asserted || !self.is_implied(l.candidate(), MINIMIZE_DEPTH, trail, arena)
        });
        self.clause = clause;
        self.marked.drain(..).for_each(|candidate| self.marks[candidate] = Mark::None);
    }

    fn is_implied(
        &mut self,
        candidate: Candidate,
        depth: u32,
        trail: &Trail,
        arena: &Arena,
    ) -> bool {
        let reason = trail.causes[candidate].reason;
        all_false_literals(reason, Some(candidate), trail, arena, |literal| {
            let (cause, level) = (literal.candidate(), trail.level_of(literal));
            match self.marks[cause] {
                Mark::Covered => true,
                Mark::Needed => false,
                Mark::None if level == 0 => true,
                // A level's guess is behind everything on it, so some literal there must cover it.
                Mark::None if depth == 0 || self.level_stamps[usize::from(level)] != self.stamp => {
                    false
                }
                Mark::None => {
                    let implied = self.is_implied(cause, depth - 1, trail, arena);
                    self.mark(cause, if implied { Mark::Covered } else { Mark::Needed });
                    implied
                }
            }
        })
    }

    #[inline(always)]
    fn mark(&mut self, candidate: Candidate, mark: Mark) {
        self.marks[candidate] = mark;
        self.marked.push(candidate);
    }
}
