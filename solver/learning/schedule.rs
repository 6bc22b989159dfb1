//! The engine's tunables, and when to change style, restart, believe, count and forget.

use super::branching::Style;
use super::literal::Level;
use crate::solver::Goal;

const USUAL_GLUE: f32 = 10.0;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// What is left of a candidate's activity after each further conflict, in each style.
    pub fill_decay: f32,
    pub refute_decay: f32,
    /// The style is reviewed after this many conflicts, and then each time their count doubles.
    pub trial_conflicts: u64,
    /// Conflicts deeper than this on average show a grid with room to spare, which is best filled.
    /// Refuting goes deeper on the same grid, because a removal decides less.
    pub loose_filling_level: u64,
    pub loose_refuting_level: u64,
    /// The hardest tight grids look loose too. So after this many conflicts, a grid must be this
    /// many levels deeper to count as loose.
    pub doubtful_conflicts: u64,
    pub doubtful_levels: u64,
    /// Conflicts between restarts. While refuting, the gaps are growing multiples of theirs.
    pub fill_restart_gap: u64,
    pub refute_restart_gap: u64,
    /// Sweeps of the beliefs that each conflict earns: while filling, and while refuting for each
    /// goal. Beliefs find solutions, but are no help with a proof. A sweep costs less than a conflict.
    pub fill_sweeps: f32,
    pub first_solution_sweeps: f32,
    pub uniqueness_sweeps: f32,
    /// Earned sweeps are saved up until there are this many.
    pub fewest_sweeps: f32,
    /// Conflicts spent on filling towards the beliefs, whatever the style.
    pub mending_conflicts: u64,
    /// Clauses kept before the first reduction, how that grows with each, and where it stops.
    pub first_clause_limit: usize,
    pub clause_limit_step: usize,
    pub last_clause_limit: usize,
    /// Conflicts before the first look for a shortage, and the most between two.
    pub first_audit_gap: u64,
    pub widest_audit_gap: u64,
    /// Clauses of no more glue than this go to the other threads.
    pub shared_glue: Level,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            fill_decay: 0.87,
            refute_decay: 0.99,
            trial_conflicts: 100,
            loose_filling_level: 14,
            loose_refuting_level: 20,
            doubtful_conflicts: 2000,
            doubtful_levels: 12,
            fill_restart_gap: 100,
            refute_restart_gap: 1800,
            fill_sweeps: 4.0,
            first_solution_sweeps: 0.5,
            uniqueness_sweeps: 0.02,
            fewest_sweeps: 200.0,
            mending_conflicts: 8,
            first_clause_limit: 5000,
            clause_limit_step: 1000,
            last_clause_limit: 30_000,
            first_audit_gap: 32,
            widest_audit_gap: 256,
            shared_glue: 12,
        }
    }
}

impl Tuning {
    /// Members of a team differ, so that they do not repeat each other's work.
    pub fn for_member(member: usize) -> Self {
        if member == 0 {
            return Self::default();
        }
        // A member reads the others' clauses when it restarts, so helpers do that often.
        Self {
            refute_decay: [0.998, 0.98, 0.995][member % 3],
            refute_restart_gap: 300,
            ..Self::default()
        }
    }
}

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
        self.sweeps_left = if has_settled { 0 } else { self.sweeps_left - 1 };
    }

    pub fn auditing(&self) -> bool {
        self.conflicts >= self.next_audit
    }

    /// Looks again soon if a shortage had gone unseen for some levels, and else ever more rarely.
    pub fn audited(&mut self, levels_unseen: Level) {
        self.audit_gap = match levels_unseen {
            ..4 => (2 * self.audit_gap).clamp(1, self.tuning.widest_audit_gap),
            _ => 1,
        };
        self.next_audit = self.conflicts + self.audit_gap;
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
