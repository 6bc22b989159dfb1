//! Every number that steers the learner. None of them can change a verdict.
//!
//! Those that differ between the members of a team, or in tests, are fields of [`Tuning`].

use super::literal::Level;

/// A conflict of this glue adds one to activities while refuting.
pub const USUAL_GLUE: f32 = 10.0;
/// A proof's first guesses, up to this many, go by activity over the whole search.
pub const LASTING_LEVELS: Level = 5;
/// Locks are looked for again once the trail is this many literals longer or shorter. Fewer rarely
/// make a new one.
pub const LITERALS_BETWEEN_LOCKS: usize = 16;
/// The first guesses have so many consequences that copying every mask beats undoing each.
pub const COPIED_LEVELS: usize = 24;
/// A shortage that went unseen for this many levels calls for another look at the next conflict.
pub const OVERLOOKED_LEVELS: Level = 4;
/// So many clauses are always allowed, or a tiny memory would stop the search from guessing.
pub const FEWEST_CLAUSES: usize = 8;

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
    /// Conflicts, and sweeps of the beliefs, before the look for a shortage that spans many units.
    pub work_before_weighing: u64,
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
            first_clause_limit: 2500,
            clause_limit_step: 700,
            last_clause_limit: 30_000,
            first_audit_gap: 32,
            widest_audit_gap: 256,
            work_before_weighing: 10_000,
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

/// These were fitted together, on generated 25x25 puzzles with evenly spread clues.
pub mod beliefs {
    /// A chance is boosted by itself to the power of minus the temperature, which starts here.
    pub const FIRST_TEMPERATURE: f32 = 0.31;
    /// Certainty is the mean squared chance. Each sweep moves the temperature by this share of the
    /// distance from the certainty at which grids come and go most readily.
    pub const THERMOSTAT_GAIN: f32 = 0.01;
    pub const LIVELY_CERTAINTY: f32 = 0.75;
    /// Above this there is a grid, or so near one that the search can mend it.
    pub const SETTLED_CERTAINTY: f32 = 0.965;
    /// The least share of a whole that is left to the rivals of a claim on a cell, and on a line.
    pub const CELL_DOUBT: f32 = 0.075;
    pub const LINE_DOUBT: f32 = 0.0235;
    /// The share of its old value that a cell's room keeps, and a claim on a line.
    pub const CELL_INERTIA: f32 = 0.07;
    pub const LINE_INERTIA: f32 = 0.265;
}

pub mod weights {
    pub const SWEEPS_PER_TRIAL: u32 = 10;
    pub const MOST_SWEEPS: u32 = 2000;
    /// The shares have settled when no group gains or loses this much weight between two trials.
    pub const SETTLED: f32 = 0.01;
}
