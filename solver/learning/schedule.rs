//! When to change style, restart, believe, count, weigh and forget.

use super::branching::Style;
use super::literal::Level;
use super::tuning::{OVERLOOKED_LEVELS, Tuning, USUAL_GLUE};
use crate::solver::Goal;

#[derive(Default)]
pub struct Schedule {
    pub tuning: Tuning,
    style: Style,
    conflicts: u64,
    /// The count of conflicts at the last review of the style, and the sum of their levels since.
    last_review: u64,
    conflict_levels: u64,
    restarts: u64,
    next_restart: u64,
    /// What a conflict earns while refuting, what has been earned, and what is being spent.
    refute_sweeps: f32,
    saved_sweeps: f32,
    sweeps_left: u32,
    sweeps: u64,
    mending_until: u64,
    clause_limit: usize,
    audit_gap: u64,
    next_audit: u64,
}

impl Schedule {
    pub fn new(tuning: Tuning, goal: Goal) -> Self {
        Self {
            tuning,
            refute_sweeps: match goal {
                Goal::FirstSolution => tuning.first_solution_sweeps,
                Goal::Uniqueness => tuning.uniqueness_sweeps,
            },
            next_restart: tuning.fill_restart_gap,
            clause_limit: tuning.first_clause_limit,
            audit_gap: tuning.first_audit_gap,
            next_audit: tuning.first_audit_gap,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn note_conflict(&mut self, level: Level) {
        self.conflicts += 1;
        self.conflict_levels += u64::from(level);
        self.saved_sweeps += match self.style {
            Style::Fill => self.tuning.fill_sweeps,
            Style::Refute => self.refute_sweeps,
        };
        if self.conflicts == self.tuning.trial_conflicts.max(2 * self.last_review) {
            self.review_style();
        }
    }

    pub fn style(&self) -> Style {
        if self.conflicts < self.mending_until { Style::Fill } else { self.style }
    }

    fn review_style(&mut self) {
        let conflicts = self.conflicts - std::mem::replace(&mut self.last_review, self.conflicts);
        let usual_level = std::mem::take(&mut self.conflict_levels) / conflicts;
        let loose_level = match self.style {
            Style::Fill => self.tuning.loose_filling_level,
            Style::Refute => self.tuning.loose_refuting_level,
        };
        let is_overdue = self.conflicts > self.tuning.doubtful_conflicts;
        let allowance = if is_overdue { self.tuning.doubtful_levels } else { 0 };
        let style = if usual_level > loose_level + allowance { Style::Fill } else { Style::Refute };
        if std::mem::replace(&mut self.style, style) == Style::Fill && style == Style::Refute {
            // A tight grid is soon refuted, and would gain nothing from what filling has earned.
            self.saved_sweeps = 0.0;
        }
    }

    /// How much a conflict of this glue adds to activities, and what it leaves of earlier ones.
    pub fn weight_and_decay(&self, glue: Level) -> (f32, f32) {
        match self.style {
            Style::Fill => (1.0, self.tuning.fill_decay),
            Style::Refute => ((USUAL_GLUE / f32::from(glue)).powi(2), self.tuning.refute_decay),
        }
    }

    pub fn restarting(&self) -> bool {
        self.conflicts >= self.next_restart
    }

    pub fn restarted(&mut self) {
        if self.style() != self.style {
            // Guesses made for filling would be a poor start for a long run of refuting.
            self.next_restart = self.mending_until;
            return;
        }
        self.restarts += 1;
        self.next_restart = self.conflicts
            + match self.style {
                Style::Fill => self.tuning.fill_restart_gap,
                Style::Refute => self.tuning.refute_restart_gap * luby(self.restarts),
            };
    }

    /// Only just before a restart, which then builds on the beliefs.
    pub fn believing(&self) -> bool {
        self.restarting() && self.saved_sweeps >= self.tuning.fewest_sweeps
    }

    /// Returns a number that is new each time.
    pub fn start_sweeping(&mut self) -> u64 {
        self.sweeps_left = std::mem::take(&mut self.saved_sweeps) as u32;
        self.mending_until = self.conflicts + self.tuning.mending_conflicts;
        self.conflicts
    }

    pub fn sweeping(&self) -> bool {
        self.sweeps_left > 0
    }

    pub fn swept(&mut self, has_settled: bool) {
        self.sweeps += 1;
        self.sweeps_left = if has_settled { 0 } else { self.sweeps_left - 1 };
    }

    pub fn auditing(&self) -> bool {
        self.conflicts >= self.next_audit
    }

    /// Looks again soon if a shortage had gone unseen for some levels, and else ever more rarely.
    pub fn audited(&mut self, levels_unseen: Level) {
        self.audit_gap = match levels_unseen {
            ..OVERLOOKED_LEVELS => (2 * self.audit_gap).clamp(1, self.tuning.widest_audit_gap),
            _ => 1,
        };
        self.next_audit = self.conflicts + self.audit_gap;
    }

    pub fn weighing(&self) -> bool {
        self.conflicts + self.sweeps >= self.tuning.work_before_weighing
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loose_grid_gets_beliefs_at_its_first_restart() {
        for (level, is_loose) in [(10, false), (30, true)] {
            let mut schedule = Schedule::new(Tuning::default(), Goal::Uniqueness);
            while !schedule.restarting() {
                schedule.note_conflict(level);
            }
            assert_eq!(schedule.believing(), is_loose);
        }
    }

    #[test]
    fn refuting_restarts_as_soon_as_mending_ends() {
        let mut schedule = Schedule::new(Tuning::default(), Goal::Uniqueness);
        while !schedule.believing() {
            if schedule.restarting() {
                schedule.restarted();
            }
            schedule.note_conflict(10);
        }
        schedule.start_sweeping();
        schedule.restarted();
        while schedule.style() == Style::Fill {
            assert!(!schedule.restarting());
            schedule.note_conflict(10);
        }
        assert!(schedule.restarting());
    }
}
