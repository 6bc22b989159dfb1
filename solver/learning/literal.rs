//! The handles that the learning engine passes around, and tables indexed by them.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut, Not};

/// A value in a cell that the givens allow: one Boolean variable. There are at most 25^3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Candidate(pub u16);

/// "This candidate is placed" or "this candidate is removed".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal(pub u16);

/// Candidates of which exactly one is placed: those of a cell, or of one value in one unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// A vector that only one kind of handle can index.
#[derive(Clone, Default)]
pub struct Table<K, V>(Vec<V>, PhantomData<K>);

impl<K, V: Clone> Table<K, V> {
    /// Makes the table `len` copies of `value`, keeping its allocation.
    pub fn reset(&mut self, len: usize, value: V) {
        self.0.clear();
        self.0.resize(len, value);
    }
}

impl<K, V> Deref for Table<K, V> {
    type Target = Vec<V>;

    fn deref(&self) -> &Vec<V> {
        &self.0
    }
}

impl<K, V> DerefMut for Table<K, V> {
    fn deref_mut(&mut self) -> &mut Vec<V> {
        &mut self.0
    }
}

macro_rules! index_by {
    ($($handle:ty),*) => {$(
        impl<V> Index<$handle> for Table<$handle, V> {
            type Output = V;

            #[inline(always)]
            fn index(&self, handle: $handle) -> &V {
                &self.0[usize::from(handle.0)]
            }
        }

        impl<V> IndexMut<$handle> for Table<$handle, V> {
            #[inline(always)]
            fn index_mut(&mut self, handle: $handle) -> &mut V {
                &mut self.0[usize::from(handle.0)]
            }
        }
    )*};
}
index_by!(Candidate, Literal, Group);
