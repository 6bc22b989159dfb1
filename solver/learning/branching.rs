//! Choosing the next guess: the candidate most active in recent conflicts.

use super::literal::{Candidate, Literal, Table};
use super::trail::{Trail, Truth};

/// Low bits of an activity give way to the candidate's index, so that one maximum finds both.
const INDEX_MASK: u32 = (1 << 14) - 1;
const RESCALE_ABOVE: f32 = 1e30;

/// What to guess about the chosen candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Polarity {
    /// The way it last stood, or placed. Fills an open grid quickly.
    Saved,
    /// Removed. Takes the fewest conflicts on a tight grid.
    Remove,
}

#[derive(Default)]
pub struct Branching {
    activity: Table<Candidate, f32>,
    /// Grows with each conflict, which is the same as all activities decaying.
    increment: f32,
    was_placed: Table<Candidate, bool>,
}

impl Branching {
    /// Starts with candidates that have a narrow group, to fail early, and many rivals, to tell much.
    pub fn reset(&mut self, trail: &Trail, seed: u64) {
        let problem = &trail.problem;
        self.activity.clear();
        self.activity.extend(problem.seats.iter().map(|seats| {
            let sizes = seats.groups.map(|group| problem.masks[group].count_ones());
            let narrowest = sizes.into_iter().fold(u32::MAX, u32::min).max(1);
            sizes.iter().sum::<u32>() as f32 / (4 * narrowest * narrowest) as f32
        }));
        if seed != 0 {
            let mut random = fastrand::Rng::with_seed(seed);
            self.activity.iter_mut().for_each(|activity| *activity *= 0.5 + random.f32());
        }
        self.increment = 1.0;
        self.was_placed.reset(problem.seats.len(), true);
    }

    #[inline(always)]
    pub fn bump(&mut self, candidate: Candidate) {
        self.activity[candidate] += self.increment;
    }

    #[inline(always)]
    pub fn decay(&mut self, factor: f32) {
        self.increment /= factor;
        if self.increment > RESCALE_ABOVE {
            // The floor keeps activities clear of subnormal numbers, which are slow.
            let rescale = |activity: f32| (activity / RESCALE_ABOVE).max(1.0 / RESCALE_ABOVE);
            self.activity.iter_mut().for_each(|activity| *activity = rescale(*activity));
            self.increment = rescale(self.increment);
        }
    }

    #[inline(always)]
    pub fn remember(&mut self, undone: &[Literal]) {
        for &literal in undone {
            self.was_placed[literal.candidate()] = literal.is_placement();
        }
    }

    /// Some candidate must be open. A vectorised scan is cheaper than a heap here, because
    /// hundreds of candidates are assigned and undone for each guess.
    #[inline(always)]
    pub fn choose(&self, trail: &Trail, polarity: Polarity) -> Literal {
        let mut best = 0;
        let truths = trail.truth.as_chunks::<2>().0;
        for (index, (activity, truth)) in self.activity.iter().zip(truths).enumerate() {
            let is_open = u16::from_le_bytes(truth.map(|truth| truth as u8)) == Truth::Open as u16;
            let key = activity.to_bits() & !INDEX_MASK | index as u32;
            best = best.max(key & u32::from(is_open).wrapping_neg());
        }
        let candidate = Candidate((best & INDEX_MASK) as u16);
        let place = polarity == Polarity::Saved && self.was_placed[candidate];
        if place { candidate.placed() } else { candidate.removed() }
    }
}
