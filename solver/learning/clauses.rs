//! Learned clauses: their storage, their watch lists, and forgetting the less useful ones.
//!
//! Invariants: a clause has at least two literals and is watched by its first two. While a clause
//! is the reason for a literal, that literal is its first.

use bytemuck::Zeroable;

use super::literal::{Level, Literal};
use super::trail::{Trail, Truth};

/// Where a clause starts in the arena.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Zeroable)]
pub struct ClauseRef(u32);

#[derive(Clone, Copy, Default)]
pub struct Watch {
    pub clause: ClauseRef,
    /// Some literals of the clause. While one is true, the clause need not be visited.
    pub blockers: [Literal; 2],
}

/// The glue of a clause that must never be forgotten. Other glues count the distinct levels of a
/// clause's literals: the fewer, the more useful it tends to be.
pub const PERMANENT: Level = 0;

// A header of three numbers stands before each clause's literals, in the same array.
const LENGTH: usize = 0;
const GLUE: usize = 1;
/// Counts uses in conflicts, and is halved at each reduction.
const USES: usize = 2;
const HEADER: usize = 3;
const ONE_USE: u16 = 4;

#[derive(Default)]
pub struct Clauses {
    pub arena: Arena,
    /// For each literal, the clauses to visit when it becomes false.
    watches: Vec<Vec<Watch>>,
    count: usize,
    forgettable: Amount,
}

#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub count: usize,
    /// Spare capacity can make the allocations about twice this.
    pub bytes: usize,
}

#[derive(Default)]
pub struct Arena(Vec<Literal>);

impl Arena {
    #[inline(always)]
    fn field(&self, clause: ClauseRef, field: usize) -> u16 {
        self.0[clause.0 as usize + field].0
    }

    #[inline(always)]
    pub fn literals(&self, clause: ClauseRef) -> &[Literal] {
        &self.0[clause.0 as usize + HEADER..][..self.field(clause, LENGTH).into()]
    }

    #[inline(always)]
    pub fn literals_mut(&mut self, clause: ClauseRef) -> &mut [Literal] {
        let length = self.field(clause, LENGTH).into();
        &mut self.0[clause.0 as usize + HEADER..][..length]
    }

    #[inline(always)]
    pub fn note_use(&mut self, clause: ClauseRef) {
        let uses = &mut self.0[clause.0 as usize + USES].0;
        *uses = uses.saturating_add(ONE_USE);
    }

    pub fn iter(&self) -> impl Iterator<Item = ClauseRef> {
        let next = |&clause: &ClauseRef| {
            Some(ClauseRef(clause.0 + HEADER as u32 + u32::from(self.field(clause, LENGTH))))
        };
        let within = move |clause: &ClauseRef| (clause.0 as usize) < self.0.len();
        std::iter::successors(Some(ClauseRef(0)).filter(within), move |c| next(c).filter(within))
    }
}

impl Clauses {
    pub fn reset(&mut self, candidates: usize) {
        self.arena.0.clear();
        self.watches.truncate(2 * candidates);
        self.watches.iter_mut().for_each(Vec::clear);
        self.watches.resize_with(2 * candidates, Vec::new);
        self.count = 0;
        self.forgettable = Amount::default();
    }

    #[inline(always)]
    pub fn watching(&mut self, literal: Literal) -> &mut Vec<Watch> {
        &mut self.watches[usize::from(literal.0)]
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The clauses that are not permanent.
    pub fn forgettable(&self) -> Amount {
        self.forgettable
    }

    /// The bytes that the arena has room for.
    pub fn capacity(&self) -> usize {
        self.arena.0.capacity() * size_of::<Literal>()
    }

    pub fn add(&mut self, literals: &[Literal], glue: Level) -> ClauseRef {
        self.push(literals, glue, ONE_USE)
    }

    fn push(&mut self, literals: &[Literal], glue: Level, uses: u16) -> ClauseRef {
        let clause = ClauseRef(self.arena.0.len() as u32);
        self.arena.0.extend([literals.len() as u16, glue, uses].map(Literal));
        self.arena.0.extend_from_slice(literals);
        for (watched, other) in [(literals[0], literals[1]), (literals[1], literals[0])] {
            let third = literals.get(2).copied().unwrap_or(other);
            self.watching(watched).push(Watch { clause, blockers: [other, third] });
        }
        self.count += 1;
        if glue != PERMANENT {
            self.forgettable.count += 1;
            self.forgettable.bytes +=
                (HEADER + literals.len()) * size_of::<Literal>() + 2 * size_of::<Watch>();
        }
        clause
    }

    /// Keeps the permanent clauses and the `keep` most useful others, without the literals that the trail has settled.
    /// The trail must be fully propagated and at level 0, where no reason is ever looked at.
    pub fn reduce(&mut self, keep: usize, trail: &Trail) {
        debug_assert_eq!(trail.level(), 0);
        let room = Arena(Vec::with_capacity(self.arena.0.len()));
        let old = std::mem::replace(&mut self.arena, room);
        let is_open = |&clause: &ClauseRef| {
            old.literals(clause).iter().all(|&literal| trail.truth[literal] != Truth::True)
        };
        let mut ranked: Vec<ClauseRef> = old.iter().filter(is_open).collect();
        let cost = |&clause: &ClauseRef| match old.field(clause, GLUE) {
            PERMANENT => 0,
            glue => {
                let uses = old.field(clause, USES).saturating_add(ONE_USE);
                (f32::from(glue).powi(2) / f32::from(uses)).to_bits()
            }
        };
        ranked.sort_by_cached_key(cost);
        ranked.truncate(keep + ranked.partition_point(|clause| cost(clause) == 0));

        self.reset(trail.causes.len());
        let mut literals = Vec::new();
        for clause in ranked {
            literals.clear();
            literals
                .extend(old.literals(clause).iter().filter(|&&l| trail.truth[l] == Truth::Open));
            self.push(&literals, old.field(clause, GLUE), old.field(clause, USES) / 2);
        }
        // Watches move between lists, so each list would otherwise keep its all-time peak.
        self.watches.iter_mut().for_each(|list| list.shrink_to(2 * list.len()));
    }
}
