//! The handles that the learning engine passes around.

use std::ops::Not;

use bytemuck::Zeroable;

/// A value in a cell that the givens allow: one Boolean variable. There are at most 25^3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Zeroable)]
pub struct Candidate(pub u16);

/// "This candidate is placed" or "this candidate is removed".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
pub struct Literal(pub u16);

/// Candidates of which exactly one is placed: those of a cell, or of one value in one unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Zeroable)]
pub struct Group(pub u16);

/// The number of guesses in force.
pub type Level = u16;

impl Candidate {
    pub fn placed(self) -> Literal {
        Literal(self.0 << 1)
    }

    pub fn removed(self) -> Literal {
        !self.placed()
    }
}

impl Literal {
    pub fn candidate(self) -> Candidate {
        Candidate(self.0 >> 1)
    }

    pub fn is_placement(self) -> bool {
        self.0 & 1 == 0
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}
