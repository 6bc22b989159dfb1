//! A shortage that spans many units and values, which neither clauses nor matching can show.
//!
//! Give each row, column and box group any weight, and each candidate the sum of its three. A
//! solution takes one candidate from each group, so it weighs what all the groups do. If the
//! heaviest candidates of the cells together weigh less than that, there is no solution.
//!
//! The weights come from sharing out each group among its candidates, over and over. Where the
//! shares can all add up to one, they settle. Otherwise the groups that are short must be scaled up
//! each time, and a weight is the logarithm of that. The final sums are exact.

use super::literal::{Candidate, Group};
use super::problem::{CELL, Problem};
use super::tuning::weights::*;

/// Keeps the shares clear of slow subnormal numbers.
const LEAST_SHARE: f32 = 1e-20;
/// Weights are rounded to whole multiples of one over this.
const RESOLUTION: f32 = 65_536.0;

#[derive(Default)]
pub struct Weights {
    shares: Vec<f32>,
    /// What each group has been scaled by since the last trial.
    scales: Vec<f64>,
    sweeps: u32,
    is_done: bool,
}

impl Weights {
    /// Shares out each group once, and says whether the problem is now known to have no solution.
    /// Does nothing once the shares have settled, or have had their chance.
    pub fn refute(&mut self, problem: &Problem) -> bool {
        if self.is_done {
            return false;
        }
        self.shares.resize(problem.seats.len(), 1.0);
        self.scales.resize(problem.masks.len(), 1.0);
        for (group, mask) in groups(problem) {
            let members = || problem.members(group, mask).map(|member| usize::from(member.0));
            let scale = members().map(|at| self.shares[at]).sum::<f32>().recip();
            members().for_each(|at| self.shares[at] = LEAST_SHARE.max(self.shares[at] * scale));
            self.scales[usize::from(group.0)] *= f64::from(scale);
        }
        self.sweeps += 1;
        if !self.sweeps.is_multiple_of(SWEEPS_PER_TRIAL) {
            return false;
        }
        let weights: Vec<f32> = self.scales.drain(..).map(|scale| scale.ln() as f32).collect();
        self.is_done =
            self.sweeps >= MOST_SWEEPS || weights.iter().all(|weight| weight.abs() < SETTLED);
        is_short(problem, |group| (weights[usize::from(group.0)] * RESOLUTION) as i32)
    }
}

/// The groups that no given fills, each with its candidates.
fn groups(problem: &Problem) -> impl Iterator<Item = (Group, u32)> {
    (0..).map(Group).zip(problem.masks.iter().copied()).filter(|&(_, mask)| mask != 0)
}

/// Holds for no problem that has a solution, whatever the weights.
fn is_short(problem: &Problem, weight: impl Fn(Group) -> i32) -> bool {
    let of_candidate = |candidate: Candidate| -> i64 {
        let groups = &problem.seats[candidate].groups[CELL + 1..];
        groups.iter().map(|&group| i64::from(weight(group))).sum()
    };
    let surplus = |(group, mask): (Group, u32)| match usize::from(group.0) < problem.givens.len() {
        true => problem.members(group, mask).map(of_candidate).fold(i64::MIN, i64::max),
        false => -i64::from(weight(group)),
    };
    groups(problem).map(surplus).sum::<i64>() < 0
}
