//! The engine's tunables, and when to restart, count and forget.

use super::branching::Style;
use super::literal::Level;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// What is left of a candidate's activity after each further conflict, in each style.
    pub fill_decay: f32,
    pub refute_decay: f32,
    /// A search starts by filling. After this many conflicts it turns to refuting, unless they
    /// came deeper than `loose_level` on average, which shows a grid with room to spare.
    pub trial_conflicts: u64,
    pub loose_level: u64,
    /// Conflicts after which a search refutes in any case.
    pub fill_conflicts: u64,
    /// Conflicts before the first restart. Later gaps are multiples of it.
    pub restart_unit: u64,
    /// Clauses kept before the first reduction, how that grows with each, and where it stops.
    pub first_clause_limit: usize,
    pub clause_limit_step: usize,
    pub last_clause_limit: usize,
    /// Guesses after a restart, or a shortage, before which to look for a shortage.
    pub audits: u32,
    /// Clauses of no more glue than this go to the other threads.
    pub shared_glue: Level,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            fill_decay: 0.95,
            refute_decay: 0.998,
            trial_conflicts: 100,
            loose_level: 20,
            fill_conflicts: 10_000,
            restart_unit: 300,
            first_clause_limit: 5000,
            clause_limit_step: 1000,
            last_clause_limit: 30_000,
            audits: 12,
            shared_glue: 8,
        }
    }
}

impl Tuning {
    /// Members of a team differ, so that they do not repeat each other's work.
    pub fn for_member(member: usize) -> Self {
        let refute_decay = [Self::default().refute_decay, 0.995, 0.999, 0.99][member % 4];
        Self { refute_decay, ..Self::default() }
    }
}

#[derive(Default)]
pub struct Schedule {
    pub tuning: Tuning,
    pub style: Style,
    conflicts: u64,
    conflict_levels: u64,
    restarts: u64,
    next_restart: u64,
    clause_limit: usize,
    audits_left: u32,
}

impl Schedule {
    pub fn new(tuning: Tuning) -> Self {
        let (next_restart, clause_limit) = (tuning.restart_unit, tuning.first_clause_limit);
        Self { tuning, next_restart, clause_limit, ..Self::default() }
    }

    pub fn restarting(&self) -> bool {
        self.conflicts >= self.next_restart
    }

    pub fn restarted(&mut self) {
        self.restarts += 1;
        self.next_restart = self.conflicts + self.tuning.restart_unit * luby(self.restarts);
        self.audit_closely();
    }

    pub fn note_conflict(&mut self, level: Level) {
        self.conflicts += 1;
        self.conflict_levels += u64::from(level);
        let Tuning { trial_conflicts, loose_level, fill_conflicts, .. } = self.tuning;
        let is_tight = self.conflict_levels <= loose_level * self.conflicts;
        if self.conflicts >= trial_conflicts && is_tight || self.conflicts >= fill_conflicts {
            self.style = Style::Refute;
        }
    }

    pub fn decay(&self) -> f32 {
        match self.style {
            Style::Fill => self.tuning.fill_decay,
            Style::Refute => self.tuning.refute_decay,
        }
    }

    /// Uses up one audit, if any is left.
    pub fn auditing(&mut self) -> bool {
        let left = self.audits_left;
        self.audits_left = left.saturating_sub(1);
        left > 0
    }

    pub fn audit_closely(&mut self) {
        self.audits_left = self.tuning.audits;
    }

    pub fn reducing(&self, clauses: usize) -> bool {
        clauses > self.clause_limit
    }

    pub fn reduced(&mut self) {
        let Tuning { clause_limit_step, last_clause_limit, .. } = self.tuning;
        self.clause_limit = (self.clause_limit + clause_limit_step).min(last_clause_limit);
    }
}

/// The `index`th (from 1) of 1 1 2 1 1 2 4 1 1 2 1 1 2 4 8 ..., which spends equal time on short
/// and long runs.
fn luby(index: u64) -> u64 {
    let half = 1 << index.ilog2();
    if index + 1 == 2 * half { half } else { luby(index + 1 - half) }
}
