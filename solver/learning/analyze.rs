//! Turning a dead end into a clause that rules it out.
//!
//! Every literal of a clause is false when it is learned. So "placed" in a clause stands for a
//! removal on the trail, and the other way round.

use bytemuck::Zeroable;

use super::clauses::Arena;
use super::literal::{Candidate, Level, Literal};
use super::table::{ByCandidate, ByGroup, List};
use super::trail::{Cause, Reason, Trail};
use crate::solver::bits::ones;

/// Invariant: no candidate is marked between conflicts.
#[derive(Zeroable)]
pub struct Analysis {
    marks: ByCandidate<bool>,
    marked: List<Candidate>,
    /// The literals below the current level that the conflict rests on, before and after
    /// [`Self::prefer_placements`].
    earlier: List<Literal>,
    preferred: List<Literal>,
    /// With repeats. It only steers the guesses, so an overflow does no harm.
    involved: List<Candidate>,
    /// Groups whose placement is in the clause hold the current stamp.
    group_stamps: ByGroup<u64>,
    stamp: u64,
}

/// Visits each false literal of `reason`, but that of the `implied` candidate.
#[inline(always)]
fn each_false_literal(
    reason: Reason,
    implied: Option<Candidate>,
    trail: &Trail,
    arena: &Arena,
    mut visit: impl FnMut(Literal),
) {
    let problem = &trail.problem;
    let (group, lost) = match reason {
        Reason::None => return,
        Reason::Clause(clause) => {
            return arena.literals(clause)[usize::from(implied.is_some())..]
                .iter()
                .for_each(|&literal| visit(literal));
        }
        Reason::Group(group) => (group, !implied.map_or(0, |last| problem.bit_in(group, last))),
        Reason::Lock(group, lost) => (group, lost),
    };
    ones(problem.masks[group] & lost).for_each(|bit| visit(problem.member(group, bit).placed()));
}

impl Analysis {
    /// Learns from a `conflict` that has a literal at the current level. `clause` gets the literal
    /// that it asserts and then the others, newest first. Returns its glue.
    #[inline(always)]
    pub fn learn(
        &mut self,
        conflict: Reason,
        trail: &Trail,
        arena: &mut Arena,
        clause: &mut Vec<Literal>,
    ) -> Level {
        self.stamp += 1;
        let asserted = self.resolve(conflict, trail, arena);
        self.unlock(trail, arena);
        self.clear_marks();
        self.prefer_placements(asserted, trail);
        clause.clear();
        clause.push(asserted);
        clause.extend_from_slice(&self.preferred);
        self.preferred.iter().for_each(|literal| self.involved.push(literal.candidate()));

        trail.sort_newest_first(&mut clause[1..]);
        clause.chunk_by(|&a, &b| trail.level_of(a) == trail.level_of(b)).count() as Level
    }

    /// The assumptions behind the false literals of `conflict`, and behind `denied`. No guess may
    /// be in force.
    pub fn assumptions_behind(
        &mut self,
        conflict: Reason,
        denied: Option<Literal>,
        trail: &Trail,
        arena: &Arena,
    ) -> Vec<Literal> {
        let blame = |analysis: &mut Self, literal: Literal| {
            let Cause { step, level } = trail.causes[literal.candidate()];
            if level > 0 && !analysis.marks[step] {
                analysis.mark(step);
            }
        };
        each_false_literal(conflict, None, trail, arena, |literal| blame(self, literal));
        denied.into_iter().for_each(|literal| blame(self, literal));
        let mut assumptions = Vec::from_iter(denied);
        for &step in trail.steps.iter().rev() {
            let (candidate, reason) = (step.candidate(), trail.reasons[step.candidate()]);
            if self.marks[candidate] {
                assumptions.extend((reason == Reason::None).then_some(step));
                each_false_literal(reason, Some(candidate), trail, arena, |l| blame(self, l));
            }
        }
        self.clear_marks();
        assumptions
    }

    /// The candidates that took part in the last conflict.
    #[inline(always)]
    pub fn involved(&self) -> &[Candidate] {
        &self.involved
    }

    /// Replaces the current level's steps by their reasons until one is left, and negates that.
    #[inline(always)]
    fn resolve(&mut self, conflict: Reason, trail: &Trail, arena: &mut Arena) -> Literal {
        self.earlier.truncate(0);
        self.involved.truncate(0);
        let (mut reason, mut implied, mut unresolved) = (conflict, None, 0);
        let (mut newest_first, current) = (trail.steps.iter().rev(), trail.level());
        loop {
            if let Reason::Clause(clause) = reason {
                arena.note_use(clause);
            }
            each_false_literal(reason, implied, trail, arena, |literal| {
                let candidate = literal.candidate();
                let Cause { step, level } = trail.causes[candidate];
                let is_current = level == current;
                let blamed = std::hint::select_unpredictable(is_current, step, candidate);
                let is_new = !std::mem::replace(&mut self.marks[blamed], true);
                self.marked.push_if(is_new, blamed);
                self.earlier.push_if(is_new & !is_current & (level > 0), literal);
                self.involved.push_if(blamed != candidate, candidate);
                unresolved += usize::from(is_new & is_current);
            });
            let newest = newest_first.find(|step| self.marks[step.candidate()]);
            let newest = *newest.expect("a conflict involves the current level");
            self.involved.push(newest.candidate());
            unresolved -= 1;
            if unresolved == 0 {
                return !newest;
            }
            (reason, implied) = (trail.reasons[newest.candidate()], Some(newest.candidate()));
        }
    }

    /// Replaces each removal that a lock made by the removals behind that lock, so that
    /// placements can stand for them too.
    #[inline(always)]
    fn unlock(&mut self, trail: &Trail, arena: &Arena) {
        let lock = |literal: Literal| {
            let (removed, reason) = (literal.candidate(), trail.reasons[literal.candidate()]);
            ((trail.causes[removed].step == removed) & matches!(reason, Reason::Lock(..)))
                .then_some(reason)
        };
        let mut next = 0;
        while let Some(&literal) = self.earlier.get(next) {
            next += 1;
            let Some(reason) = lock(literal) else { continue };
            each_false_literal(reason, None, trail, arena, |behind| {
                if !self.marks[behind.candidate()] && trail.level_of(behind) > 0 {
                    self.mark(behind.candidate());
                    self.earlier.push(behind);
                }
            });
        }
        self.earlier.retain(|literal| lock(literal).is_none());
    }

    /// Replaces each removal by the placement that caused it. One placement stands for many
    /// removals, which makes clauses about a third as long.
    #[inline(always)]
    fn prefer_placements(&mut self, asserted: Literal, trail: &Trail) {
        let Self { earlier, preferred, group_stamps, stamp, .. } = self;
        let groups = |candidate: Candidate| trail.problem.seats[candidate].groups;
        let place = |candidate, stamps: &mut ByGroup<u64>| {
            groups(candidate).into_iter().for_each(|group| stamps[group] = *stamp);
        };
        let has_placed_rival = |removed: Literal, stamps: &ByGroup<u64>| {
            let groups = groups(removed.candidate()).into_iter();
            groups.fold(false, |found, group| found | (stamps[group] == *stamp))
        };

        if !asserted.is_placement() {
            place(asserted.candidate(), group_stamps);
        }
        preferred.truncate(0);
        earlier.iter().for_each(|&literal| preferred.push_if(!literal.is_placement(), literal));
        preferred.iter().for_each(|literal| place(literal.candidate(), group_stamps));
        earlier.retain(Literal::is_placement);
        for &removal in earlier.iter() {
            let rival = trail.causes[removal.candidate()].step;
            if (rival != removal.candidate()) & !has_placed_rival(removal, group_stamps) {
                place(rival, group_stamps);
                preferred.push(rival.removed());
            }
        }
        for &removal in earlier.iter() {
            preferred.push_if(!has_placed_rival(removal, group_stamps), removal);
        }
    }

    #[inline(always)]
    fn mark(&mut self, candidate: Candidate) {
        self.marks[candidate] = true;
        self.marked.push(candidate);
    }

    #[inline(always)]
    fn clear_marks(&mut self) {
        self.marked.iter().for_each(|&candidate| self.marks[candidate] = false);
        self.marked.truncate(0);
    }
}
