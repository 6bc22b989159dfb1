//! Choosing the next guess: the candidate most active in recent conflicts.

use bytemuck::Zeroable;

use super::literal::{Candidate, Level, Literal};
use super::table::{ByCandidate, ByGroup, CANDIDATES};
use super::trail::{Trail, Truth};

/// Low bits of an activity give way to the candidate's index, so that one maximum finds both.
const INDEX_MASK: u32 = CANDIDATES as u32 - 1;
const RESCALE_ABOVE: f32 = 1e30;
/// A conflict of this glue adds one increment. One of lower glue adds more.
const USUAL_GLUE: f32 = 10.0;
const NEVER_PLACED: Candidate = Candidate(u16::MAX);

/// What to guess about the chosen candidate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Put back what last stood there. Completes a grid with many solutions quickly.
    #[default]
    Fill,
    /// Remove it. Takes the fewest conflicts on a tight grid.
    Refute,
}

#[derive(Zeroable)]
pub struct Branching {
    activity: ByCandidate<f32>,
    /// Grows with each conflict, which is the same as all activities decaying.
    increment: f32,
    last_placed: ByGroup<Candidate>,
}

impl Branching {
    /// Starts with candidates that have a narrow group, to fail early, and many rivals, to tell much.
    #[inline(always)]
    pub fn reset(&mut self, trail: &Trail, seed: u64) {
        let problem = &trail.problem;
        self.activity.refill(problem.seats.iter().map(|seats| {
            let sizes = seats.groups.map(|group| problem.masks[group].count_ones());
            let narrowest = sizes.into_iter().fold(u32::MAX, u32::min).max(1);
            sizes.iter().sum::<u32>() as f32 / (4 * narrowest * narrowest) as f32
        }));
        if seed != 0 {
            let mut random = fastrand::Rng::with_seed(seed);
            self.activity.iter_mut().for_each(|activity| *activity *= 0.5 + random.f32());
        }
        self.increment = 1.0;
        self.last_placed.reset(problem.masks.len(), NEVER_PLACED);
    }

    /// Makes the candidates of a conflict more active, and leaves all others `decay` of theirs.
    #[inline(always)]
    pub fn reward(&mut self, involved: &[Candidate], glue: Level, decay: f32) {
        let reward = self.increment * USUAL_GLUE / f32::from(glue);
        involved.iter().for_each(|&candidate| self.activity[candidate] += reward);
        self.increment /= decay;
        if self.increment > RESCALE_ABOVE {
            // The floor keeps activities clear of subnormal numbers, which are slow.
            let rescale = |activity: f32| (activity / RESCALE_ABOVE).max(1.0 / RESCALE_ABOVE);
            self.activity.iter_mut().for_each(|activity| *activity = rescale(*activity));
            self.increment = rescale(self.increment);
        }
    }

    #[inline(always)]
    pub fn remember(&mut self, undone: &[Literal], trail: &Trail) {
        for placed in undone.iter().filter(|step| step.is_placement()).map(|l| l.candidate()) {
            for group in trail.problem.seats[placed].groups {
                self.last_placed[group] = placed;
            }
        }
    }

    /// Some candidate must be open.
    #[inline(always)]
    pub fn choose(&self, trail: &Trail, style: Style) -> Literal {
        let candidate = self.most_active(trail);
        if style == Style::Refute {
            return candidate.removed();
        }
        let before = trail.problem.seats[candidate].groups.map(|group| self.last_placed[group]);
        let is_open = |c: &Candidate| *c != NEVER_PLACED && trail.truth[c.placed()] == Truth::Open;
        before.into_iter().find(is_open).unwrap_or(candidate).placed()
    }

    /// A vectorised scan is cheaper than a heap here, because hundreds of candidates are assigned
    /// and undone for each guess.
    #[inline(always)]
    fn most_active(&self, trail: &Trail) -> Candidate {
        let mut best = 0;
        let truths = trail.truth.as_chunks::<2>().0;
        for (index, (activity, truth)) in self.activity.iter().zip(truths).enumerate() {
            let is_open = u16::from_le_bytes(truth.map(|truth| truth as u8)) == Truth::Open as u16;
            let key = activity.to_bits() & !INDEX_MASK | index as u32;
            best = best.max(key & u32::from(is_open).wrapping_neg());
        }
        Candidate((best & INDEX_MASK) as u16)
    }
}
