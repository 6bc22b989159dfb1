//! Counting arguments, which clause learning cannot find in reasonable time.
//!
//! A unit's open cells must take different values, and a value's open rows must take different
//! columns. Each is a perfect matching between groups and their bits. If some k groups have fewer
//! than k bits between them, there is no solution; and a candidate that is in no perfect matching
//! can be removed.

use super::literal::{Candidate, Group, Literal};
use super::problem::{BOX, COLUMN, ROW};
use super::trail::Trail;
use crate::solver::bits::ones;

/// Groups that must each take a different bit.
struct Matching {
    groups: [Group; 32],
    options: [u32; 32],
    len: usize,
    /// The group (by its place here) that holds each bit of `taken`.
    holders: [usize; 32],
    taken: u32,
}

/// Each unit's values against its cells, then each value's rows against columns.
fn matchings(trail: &Trail) -> impl Iterator<Item = Matching> {
    let (problem, size) = (&trail.problem, trail.problem.size);
    let units = [ROW, COLUMN, BOX].into_iter().flat_map(move |kind| {
        (0..size).map(move |unit| Matching::new(trail, |value| problem.group(kind, unit, value)))
    });
    units.chain((0..size).map(|value| Matching::new(trail, |row| problem.group(ROW, row, value))))
}

/// Finds groups that are short of bits, and returns the clause that says so: one of their removed
/// candidates outside those bits must be placed. All its literals are false.
pub fn find_shortage(trail: &Trail) -> Option<Vec<Literal>> {
    let clauses = matchings(trail).filter_map(|mut matching| {
        let (members, bits) = matching.complete().err()?;
        let groups = ones(members).map(|member| matching.groups[member]);
        let outside = |group| trail.problem.members(group, trail.problem.masks[group] & !bits);
        Some(groups.flat_map(outside).map(Candidate::placed).collect::<Vec<_>>())
    });
    clauses.min_by_key(|clause| clause.iter().map(|&literal| trail.level_of(literal)).max())
}

/// The candidates that are in no perfect matching, or `None` if there is a shortage.
pub fn find_unmatchable(trail: &Trail) -> Option<Vec<Candidate>> {
    let mut found = Vec::new();
    for mut matching in matchings(trail) {
        matching.complete().ok()?;
        let reach = matching.reach();
        for bit in ones(matching.taken) {
            // A group can trade its bit for another only if a chain of trades leads back.
            let holder = matching.holders[bit];
            let stuck = ones(matching.options[holder]).filter(|&to| reach[to] & (1 << bit) == 0);
            found.extend(stuck.map(|to| trail.problem.member(matching.groups[holder], to)));
        }
    }
    Some(found)
}

impl Matching {
    fn new(trail: &Trail, group_at: impl Fn(usize) -> Group) -> Self {
        let mut new =
            Self { groups: [Group(0); 32], options: [0; 32], len: 0, holders: [0; 32], taken: 0 };
        for group in (0..trail.problem.size).map(group_at) {
            let options = trail.open_bits(group);
            (new.groups[new.len], new.options[new.len]) = (group, options.unwrap_or(0));
            new.len += usize::from(options.is_some());
        }
        new
    }

    /// Gives every group a bit, or fails with some groups and the too few bits that they share.
    fn complete(&mut self) -> Result<(), (u32, u32)> {
        for member in 0..self.len {
            let mut visited = 0;
            if !self.augment(member, &mut visited) {
                let members =
                    ones(visited).fold(1 << member, |set, bit| set | 1 << self.holders[bit]);
                return Err((members, visited));
            }
        }
        Ok(())
    }

    /// Finds `member` a bit, moving the holders of others along if need be.
    fn augment(&mut self, member: usize, visited: &mut u32) -> bool {
        let bit = ones(self.options[member] & !self.taken).next().or_else(|| {
            let untried = self.options[member] & !*visited;
            *visited |= untried;
            ones(untried).find(|&bit| self.augment(self.holders[bit], visited))
        });
        let Some(bit) = bit else { return false };
        self.holders[bit] = member;
        self.taken |= 1 << bit;
        true
    }

    /// For each bit, the bits that can be reached from it by stepping to its holder's options.
    fn reach(&self) -> [u32; 32] {
        let mut reach = [0; 32];
        ones(self.taken).for_each(|bit| reach[bit] = self.options[self.holders[bit]]);
        for via in ones(self.taken) {
            let onward = reach[via];
            reach.iter_mut().for_each(|set| *set |= onward & (*set >> via & 1).wrapping_neg());
        }
        reach
    }
}
