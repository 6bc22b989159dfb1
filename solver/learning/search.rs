//! One thread's search: propagate, learn from a dead end, or guess.
//!
//! Assumptions, if there are any, all stand on level 1. So clauses that are learned under them name
//! what they rest on, and hold without them.

use bytemuck::zeroed_box;
use fearless_simd::{Simd, dispatch};

use super::analyze::Analysis;
use super::beliefs::Beliefs;
use super::branching::Branching;
use super::clauses::{Amount, Clauses, PERMANENT};
use super::literal::{Candidate, Level, Literal};
use super::locks::Locks;
use super::matching::{find_shortage, find_unmatchable};
use super::propagate::propagate;
use super::schedule::Schedule;
use super::team::Team;
use super::trail::{Reason, Trail, Truth};
use super::tuning::{FEWEST_CLAUSES, Tuning};
use super::weights::Weights;
use crate::solver::{Goal, Stats};

/// The bytes of room for clauses that are kept from one puzzle to the next.
const SPARE_CLAUSE_MEMORY: usize = 128 << 10;

pub struct Search {
    pub(super) trail: Box<Trail>,
    pub(super) clauses: Clauses,
    analysis: Box<Analysis>,
    branching: Box<Branching>,
    beliefs: Beliefs,
    locks: Locks,
    weights: Weights,
    schedule: Schedule,
    /// The clause that was learned last.
    learned: Vec<Literal>,
    assumptions: Vec<Literal>,
    member: usize,
    /// How many of the team's posted clauses have been read.
    seen: usize,
    /// The length of the trail when matching last pruned at level 0.
    pruned_at: Option<usize>,
    has_guessed: bool,
    /// Work that the team has not been told of yet.
    work: Stats,
}

/// Why a search cannot go on.
pub(super) enum Halt {
    /// The trail holds a solution.
    Complete,
    /// There are no solutions but those that were forbidden.
    Exhausted,
    /// No solution meets these assumptions.
    Refuted(Vec<Literal>),
}

impl Default for Search {
    fn default() -> Self {
        Self {
            trail: zeroed_box(),
            clauses: Clauses::default(),
            analysis: zeroed_box(),
            branching: zeroed_box(),
            beliefs: Beliefs::default(),
            locks: Locks::default(),
            weights: Weights::default(),
            schedule: Schedule::default(),
            learned: Vec::new(),
            assumptions: Vec::new(),
            member: 0,
            seen: 0,
            pruned_at: None,
            has_guessed: false,
            work: Stats::default(),
        }
    }
}

impl Search {
    pub(super) fn start(&mut self, team: &Team, member: usize, tuning: Tuning) {
        if !self.trail.problem.build(team.shape, &team.masks) {
            return team.exhausted();
        }
        self.trail.reset();
        self.branching.forget_target(&self.trail);
        self.locks.reset(team.shape, &self.trail.problem);
        self.weights = Weights::default();
        self.clauses.reset(self.trail.causes.len());
        self.schedule = Schedule::new(tuning, team.goal);
        self.assumptions.clear();
        self.member = member;
        self.seen = 0;
        self.pruned_at = None;
        self.has_guessed = false;
    }

    /// Starts over on the same puzzle, with all that has been learned.
    pub(super) fn start_again(&mut self, assumptions: impl Iterator<Item = Literal>) {
        self.backtrack(0);
        self.assumptions.clear();
        self.assumptions.extend(assumptions);
        self.schedule = Schedule::new(self.schedule.tuning, Goal::FirstSolution);
        self.branching.loosen_target();
    }

    /// Makes guesses lean towards these candidates.
    pub(super) fn aim_at(&mut self, candidates: &[Candidate]) {
        self.branching.set_target(candidates.iter().copied(), &self.trail);
    }

    /// Takes up to `steps` steps, with clauses of at most about `clause_memory` bytes.
    pub(super) fn advance(
        &mut self,
        level: fearless_simd::Level,
        team: &Team,
        steps: usize,
        clause_memory: usize,
    ) {
        let flow = match self.run(level, team, steps, clause_memory) {
            Err(Halt::Complete) => self.record_and_forbid(team),
            flow => flow,
        };
        if flow.is_err() {
            team.exhausted();
        }
    }

    /// As [`Self::advance`], but leaves it to the caller to act on a halt.
    pub(super) fn run(
        &mut self,
        level: fearless_simd::Level,
        team: &Team,
        steps: usize,
        clause_memory: usize,
    ) -> Result<(), Halt> {
        if self.schedule.weighing() && self.weights.refute(&self.trail.problem) {
            return Err(Halt::Exhausted);
        }
        let flow = dispatch!(level, simd => self.take_steps(simd, team, steps, clause_memory));
        team.add_work(std::mem::take(&mut self.work));
        flow
    }

    /// Frees the clauses of a long search. The next call must be [`Self::start`].
    pub(super) fn release_memory(&mut self) {
        if self.clauses.capacity() > SPARE_CLAUSE_MEMORY {
            self.clauses = Clauses::default();
        }
    }

    pub(super) fn guesses(&self) -> impl DoubleEndedIterator<Item = Literal> {
        self.trail.guesses_above(self.floor())
    }

    pub(super) fn partial_grid(&self) -> Vec<u8> {
        self.trail.grid()
    }

    #[inline(always)]
    fn take_steps<S: Simd>(
        &mut self,
        simd: S,
        team: &Team,
        steps: usize,
        clause_memory: usize,
    ) -> Result<(), Halt> {
        for _ in 0..steps {
            if self.schedule.sweeping() {
                self.sweep_beliefs(simd);
            } else if let Err(conflict) = propagate(&mut self.trail, &mut self.clauses) {
                self.learn(conflict, team)?;
            } else if self.trail.level() < self.floor() {
                // A level costs as much as many steps.
                return self.assume();
            } else if self.trail.is_complete() {
                return Err(Halt::Complete);
            } else if self.locks.apply(simd, &mut self.trail) {
                continue;
            } else if self.pruning() {
                self.prune()?;
            } else if self.schedule.auditing() {
                self.audit()?;
            } else if self.schedule.believing() && Beliefs::suit(team.shape) {
                self.start_beliefs(team);
            } else if self.schedule.restarting() {
                self.restart(team)?;
            } else if self.reducing(clause_memory) {
                self.reduce();
            } else {
                self.guess(simd);
            }
        }
        Ok(())
    }

    /// The level below the first guess.
    #[inline(always)]
    fn floor(&self) -> Level {
        Level::from(!self.assumptions.is_empty())
    }

    fn assume(&mut self) -> Result<(), Halt> {
        self.trail.forget_removed();
        self.trail.open_level();
        for index in 0..self.assumptions.len() {
            let assumption = self.assumptions[index];
            match self.trail.truth[assumption] {
                Truth::True => {}
                Truth::Open => self.trail.assign(assumption, Reason::None),
                Truth::False => return Err(self.refutation(Reason::None, Some(assumption))),
            }
        }
        Ok(())
    }

    #[cold]
    fn refutation(&mut self, conflict: Reason, denied: Option<Literal>) -> Halt {
        let Self { analysis, trail, clauses, .. } = self;
        Halt::Refuted(analysis.assumptions_behind(conflict, denied, trail, &clauses.arena))
    }

    #[inline(always)]
    fn learn(&mut self, conflict: Reason, team: &Team) -> Result<(), Halt> {
        if self.trail.level() == 0 {
            return Err(Halt::Exhausted);
        }
        if self.trail.level() == self.floor() {
            return Err(self.refutation(conflict, None));
        }
        self.work.backtracks += 1;
        self.schedule.note_conflict(self.trail.level() - self.floor());
        self.branching.aim_at(self.trail.steps_before_last_guess(), &self.trail);
        let mut clause = std::mem::take(&mut self.learned);
        let glue = self.analysis.learn(conflict, &self.trail, &mut self.clauses.arena, &mut clause);
        let (weight, decay) = self.schedule.weight_and_decay(glue);
        self.branching.reward(self.analysis.involved(), weight, decay);
        if glue <= self.schedule.tuning.shared_glue {
            team.post(self.member, &clause, glue);
        }
        self.backjump(&clause, glue);
        self.learned = clause;
        Ok(())
    }

    /// Adds a clause whose other literals, newest first, became false on lower levels than its
    /// first, and goes back to where they force that one.
    #[inline(always)]
    fn backjump(&mut self, clause: &[Literal], glue: Level) {
        self.backtrack(clause.get(1).map_or(0, |&second| self.trail.level_of(second)));
        let reason = match clause.len() {
            1 => Reason::None,
            _ => Reason::Clause(self.clauses.add(clause, glue)),
        };
        self.trail.assign(clause[0], reason);
    }

    #[inline(always)]
    fn backtrack(&mut self, level: Level) {
        if level < self.trail.level() {
            self.trail.backtrack(level);
            self.branching.forget_ceilings();
        }
    }

    /// The guesses lead to this solution alone, so forbidding them loses no other.
    fn record_and_forbid(&mut self, team: &Team) -> Result<(), Halt> {
        team.record(self.trail.grid());
        // Another solution is most likely to be near this one.
        self.branching.aim_at(&self.trail.steps, &self.trail);
        let clause: Vec<Literal> = self.guesses().rev().map(|guess| !guess).collect();
        if clause.is_empty() {
            return Err(Halt::Exhausted);
        }
        self.backjump(&clause, PERMANENT);
        Ok(())
    }

    #[inline(always)]
    fn pruning(&self) -> bool {
        self.trail.level() == 0 && self.pruned_at != Some(self.trail.literals.len())
    }

    #[inline(always)]
    fn prune(&mut self) -> Result<(), Halt> {
        for candidate in find_unmatchable(&self.trail).ok_or(Halt::Exhausted)? {
            if self.trail.truth[candidate.removed()] == Truth::Open {
                self.trail.assign(candidate.removed(), Reason::None);
            }
        }
        self.pruned_at = Some(self.trail.literals.len());
        self.trail.forget_removed();
        Ok(())
    }

    fn restart(&mut self, team: &Team) -> Result<(), Halt> {
        self.schedule.restarted();
        self.branching.loosen_target();
        self.backtrack(self.floor());
        let mut news = team.news(self.member, &mut self.seen).into_iter();
        news.try_for_each(|posted| self.import(posted.literals, posted.glue))
    }

    /// Adds a clause, of different literals, that this search did not learn.
    pub(super) fn import(&mut self, mut clause: Vec<Literal>, glue: Level) -> Result<(), Halt> {
        self.backtrack(0);
        clause.retain(|&literal| self.trail.truth[literal] != Truth::False);
        match clause[..] {
            [] => return Err(Halt::Exhausted),
            _ if clause.iter().any(|&literal| self.trail.truth[literal] == Truth::True) => {}
            [only] => self.trail.assign(only, Reason::None),
            _ => _ = self.clauses.add(&clause, glue),
        }
        Ok(())
    }

    fn start_beliefs(&mut self, team: &Team) {
        let seed = self.schedule.start_sweeping() ^ (self.member as u64) << 32;
        self.backtrack(self.floor());
        self.beliefs.reset(team.shape, &self.trail, &mut fastrand::Rng::with_seed(seed));
    }

    #[inline(always)]
    fn sweep_beliefs<S: Simd>(&mut self, simd: S) {
        self.schedule.swept(self.beliefs.sweep(simd));
        if !self.schedule.sweeping() {
            self.branching.set_target(self.beliefs.favourites(&self.trail), &self.trail);
        }
    }

    #[inline(always)]
    fn reducing(&self, clause_memory: usize) -> bool {
        let Amount { count, bytes } = self.clauses.forgettable();
        self.schedule.reducing(count) || bytes > clause_memory && count > FEWEST_CLAUSES
    }

    fn reduce(&mut self) {
        self.backtrack(0);
        self.clauses.reduce(self.clauses.forgettable().count / 2, &self.trail);
        self.schedule.reduced();
    }

    #[inline(always)]
    fn guess<S: Simd>(&mut self, simd: S) {
        // Many puzzles need no guess, and are spared this set-up.
        if !std::mem::replace(&mut self.has_guessed, true) {
            self.branching.reset(&self.trail, self.member as u64);
        }
        self.work.guesses += 1;
        self.trail.guess(self.branching.choose(simd, &self.trail, self.schedule.style()));
    }

    /// Goes back until no unit or value is short of places, and forbids the last shortage seen.
    fn audit(&mut self) -> Result<(), Halt> {
        let (start, mut clause) = (self.trail.level(), Vec::new());
        while let Some(shortage) = find_shortage(&self.trail) {
            clause = shortage;
            clause.retain(|&literal| self.trail.level_of(literal) > 0);
            self.trail.sort_newest_first(&mut clause);
            self.backtrack(self.trail.level_of(*clause.first().ok_or(Halt::Exhausted)?) - 1);
        }
        self.schedule.audited(start - self.trail.level());
        let open = clause.partition_point(|&literal| self.trail.truth[literal] == Truth::Open);
        match open {
            0 => {}
            1 => self.backjump(&clause, self.trail.level() + 1),
            _ => _ = self.clauses.add(&clause, self.trail.level() + 1),
        }
        Ok(())
    }
}
