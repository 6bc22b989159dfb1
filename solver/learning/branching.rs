//! Choosing the next guess: the candidate most active in conflicts.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{Simd, f32x16, prelude::*, u32x16};

use super::literal::{Candidate, Group, Literal};
use super::problem::Seats;
use super::table::{ByCandidate, ByGroup, CANDIDATES, List};
use super::trail::{Trail, Truth};
use super::tuning::LASTING_LEVELS;

/// Low bits of an activity give way to the candidate's index, so that one maximum finds both.
const INDEX_MASK: u32 = CANDIDATES as u32 - 1;
const RESCALE_ABOVE: f32 = 1e25;
/// The candidates that share one ceiling.
const STRETCH: usize = 256;
const NEVER_PLACED: Candidate = Candidate(u16::MAX);

/// What to guess about the chosen candidate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Place what stood there in the fullest grid so far. Completes a grid with many solutions quickly.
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
    /// Activity that never decays.
    lifetime: ByCandidate<f32>,
    /// What each group held in the fullest grid of late, and how many steps that grid had.
    target: ByGroup<Candidate>,
    target_steps: usize,
    /// For each stretch of candidates, a key that no open one exceeds. Empty if none is known.
    ceilings: List<u32, { CANDIDATES / STRETCH }>,
}

impl Branching {
    /// Starts with candidates that have a narrow group, to fail early, and many rivals, to tell much.
    #[inline(always)]
    pub fn reset(&mut self, trail: &Trail, seed: u64) {
        let problem = &trail.problem;
        self.activity.refill(problem.seats.iter().map(|seats| {
            let sizes = seats.groups.map(|group| trail.open_bits(group).map_or(1, u32::count_ones));
            let narrowest = sizes.into_iter().fold(u32::MAX, u32::min);
            sizes.iter().sum::<u32>() as f32 / (4 * narrowest * narrowest) as f32
        }));
        if seed != 0 {
            let mut random = fastrand::Rng::with_seed(seed);
            self.activity.iter_mut().for_each(|activity| *activity *= 0.5 + random.f32());
        }
        self.lifetime.refill(self.activity.iter().copied());
        self.increment = 1.0;
        self.forget_ceilings();
    }

    /// Must be called when candidates reopen, or gain activity.
    #[inline(always)]
    pub fn forget_ceilings(&mut self) {
        self.ceilings.truncate(0);
    }

    pub fn forget_target(&mut self, trail: &Trail) {
        self.target.reset(trail.problem.masks.len(), NEVER_PLACED);
        self.loosen_target();
    }

    /// Makes the candidates of a conflict more active, and leaves all others `decay` of theirs.
    #[inline(always)]
    pub fn reward(&mut self, involved: &[Candidate], weight: f32, decay: f32) {
        let reward = self.increment * weight;
        for &candidate in involved {
            self.activity[candidate] += reward;
            self.lifetime[candidate] += weight;
        }
        self.increment /= decay;
        if self.increment > RESCALE_ABOVE {
            // The floor keeps activities clear of subnormal numbers, which are slow.
            let rescale = |activity: f32| (activity / RESCALE_ABOVE).max(1.0 / RESCALE_ABOVE);
            self.activity.iter_mut().for_each(|activity| *activity = rescale(*activity));
            self.increment = rescale(self.increment);
        }
    }

    /// Makes `steps`, which led to no conflict, the target if they got further than it.
    #[inline(always)]
    pub fn aim_at(&mut self, steps: &[Literal], trail: &Trail) {
        if steps.len() > self.target_steps {
            self.target_steps = steps.len();
            let placements = steps.iter().filter(|step| step.is_placement());
            self.set_target(placements.map(|step| step.candidate()), trail);
        }
    }

    #[inline(always)]
    pub fn set_target(&mut self, candidates: impl Iterator<Item = Candidate>, trail: &Trail) {
        for candidate in candidates {
            let groups = trail.problem.seats[candidate].groups;
            groups.iter().for_each(|&group| self.target[group] = candidate);
        }
    }

    /// Lets the next steps replace the target, however few they are.
    pub fn loosen_target(&mut self) {
        self.target_steps = 0;
    }

    /// Some candidate must be open.
    #[inline(always)]
    pub fn choose<S: Simd>(&mut self, simd: S, trail: &Trail, style: Style) -> Literal {
        if style == Style::Fill {
            let active = self.most_active(simd, trail);
            return self.to_place_near(active, trail).placed();
        }
        // The first guesses of a proof stand for thousands of conflicts, and must suit them all.
        let activity = if trail.level() < LASTING_LEVELS { &self.lifetime } else { &self.activity };
        let keys = Self::finalists(simd, activity, 0..activity.len(), trail);
        let mut best = 0;
        for key in keys.into_iter().filter(|&key| key != 0) {
            let score = Self::with_close_rivals(candidate_of(key), activity, trail);
            best = best.max(score.to_bits() & !INDEX_MASK | key & INDEX_MASK);
        }
        candidate_of(best).removed()
    }

    /// A loose grid takes hundreds of guesses in a row, and each needs few stretches scanned again.
    #[inline(always)]
    fn most_active<S: Simd>(&mut self, simd: S, trail: &Trail) -> Candidate {
        let count = self.activity.len();
        let mut stale = 0..0;
        if self.ceilings.is_empty() {
            self.ceilings.reset(count.div_ceil(STRETCH), 0);
            stale.end = self.ceilings.len();
        }
        loop {
            for stretch in stale {
                let some = stretch * STRETCH..count.min((stretch + 1) * STRETCH);
                let keys = Self::finalists(simd, &self.activity, some, trail);
                self.ceilings[stretch] = keys.into_iter().fold(0, u32::max);
            }
            let best = candidate_of(self.ceilings.iter().copied().fold(0, u32::max));
            if trail.truth[best.placed()] == Truth::Open {
                return best;
            }
            let stretch = usize::from(best.0) / STRETCH;
            stale = stretch..stretch + 1;
        }
    }

    /// The target of one of `active`'s groups. If all are gone, the candidate in those groups that
    /// has the fewest rivals, and displaces the fewest targets.
    #[inline(always)]
    fn to_place_near(&self, active: Candidate, trail: &Trail) -> Candidate {
        let groups = |candidate: Candidate| trail.problem.seats[candidate].groups.into_iter();
        let open = |group: Group| trail.open_bits(group).unwrap_or(0);
        let target = |group: Group| {
            Some(self.target[group])
                .filter(|&c| c != NEVER_PLACED && trail.truth[c.placed()] == Truth::Open)
        };
        let crowding = |group| {
            (2 * open(group).count_ones() - 1) * if target(group).is_some() { 3 } else { 1 }
        };
        groups(active).find_map(target).unwrap_or_else(|| {
            let near = groups(active).flat_map(|group| trail.problem.members(group, open(group)));
            near.min_by_key(|&candidate| groups(candidate).map(crowding).product::<u32>())
                .unwrap_or(active)
        })
    }

    /// The key of the most active open candidate in each lane, or 0. A scan is cheaper than a heap
    /// here, because hundreds of candidates are assigned and undone for each guess.
    #[inline(always)]
    fn finalists<S: Simd>(
        simd: S,
        activity: &ByCandidate<f32>,
        among: Range<usize>,
        trail: &Trail,
    ) -> [u32; 8] {
        let end = among.end as u32;
        let mut indexes = u32x16::from_fn(simd, |lane| lane as u32) + among.start as u32;
        let mut best = u32x16::splat(simd, 0);
        for first in among.step_by(16) {
            let activities: u32x16<S> =
                f32x16::from_slice(simd, activity.window::<16>(first)).bitcast();
            let truths = trail.truth.window::<32>(2 * first).as_chunks::<2>().0;
            let truths = u32x16::from_fn(simd, |lane| {
                u16::from_le_bytes(truths[lane].map(|t| t as u8)).into()
            });
            let is_open = truths.simd_eq(Truth::Open as u32) & indexes.simd_lt(end);
            best = is_open.select(best.max(activities & !INDEX_MASK | indexes), best);
            indexes += 16;
        }
        let (low, high) = best.split();
        low.max(high).into()
    }

    /// A candidate's activity, plus a share of its rivals' that is larger in a narrower group,
    /// where deciding it comes close to deciding them.
    #[inline(always)]
    fn with_close_rivals(candidate: Candidate, activity: &ByCandidate<f32>, trail: &Trail) -> f32 {
        let (Seats { groups, bits }, mut score) =
            (trail.problem.seats[candidate], activity[candidate]);
        for (group, bit) in groups.into_iter().zip(bits) {
            let open = trail.open_bits(group).unwrap_or(0);
            let rivals = trail.problem.members(group, open & !(1 << bit));
            score +=
                rivals.map(|rival| activity[rival]).sum::<f32>() / open.count_ones().pow(2) as f32;
        }
        score
    }
}

#[inline(always)]
fn candidate_of(key: u32) -> Candidate {
    Candidate((key & INDEX_MASK) as u16)
}
