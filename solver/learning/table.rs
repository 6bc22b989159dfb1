//! Lists with room for the largest puzzle.
//!
//! Each lies inside its owner, and its capacity is a power of two that its indexes are reduced by.
//! So the inner loops load no pointer and check no bound. Room that a small puzzle never touches
//! costs no memory, because the owners are allocated as zeroed pages.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use bytemuck::Zeroable;

use super::literal::{Candidate, Group, Literal};

/// Above 25^3.
pub const CANDIDATES: usize = 1 << 14;
/// Above 4 * 25^2.
pub const GROUPS: usize = 1 << 12;

pub type ByCandidate<V> = Table<Candidate, V, CANDIDATES>;
pub type ByLiteral<V> = Table<Literal, V, { 2 * CANDIDATES }>;
pub type ByGroup<V> = Table<Group, V, GROUPS>;
pub type List<V, const N: usize = CANDIDATES> = Table<usize, V, N>;

/// Fewer than `N` values, which only a handle of kind `K` can index.
#[derive(Zeroable)]
#[zeroable(bound = "V: Zeroable")]
pub struct Table<K, V, const N: usize> {
    values: [V; N],
    len: usize,
    handle: PhantomData<K>,
}

impl<K, V: Copy, const N: usize> Table<K, V, N> {
    /// Makes the table `len` copies of `value`.
    #[inline(always)]
    pub fn reset(&mut self, len: usize, value: V) {
        self.len = len;
        self.fill(value);
    }

    #[inline(always)]
    pub fn refill(&mut self, values: impl ExactSizeIterator<Item = V>) {
        self.len = values.len();
        self.iter_mut().zip(values).for_each(|(place, value)| *place = value);
    }

    /// The last of these may lie past the end, and hold anything.
    #[inline(always)]
    pub fn window<const LEN: usize>(&self, start: usize) -> &[V; LEN] {
        self.values[start..].first_chunk().expect("the capacity leaves room")
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline(always)]
    pub fn retain(&mut self, keep: impl Fn(V) -> bool) {
        for index in 0..std::mem::take(&mut self.len) {
            let value = self.values[index % N];
            self.push_if(keep(value), value);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, value: V) {
        self.push_if(true, value);
    }

    /// Always writes and sometimes advances, for conditions that no branch could predict.
    #[inline(always)]
    pub fn push_if(&mut self, condition: bool, value: V) {
        let len = self.len;
        self.values[len % N] = value;
        self.len = len + usize::from(condition);
    }
}

impl<K, V, const N: usize> Deref for Table<K, V, N> {
    type Target = [V];

    #[inline(always)]
    fn deref(&self) -> &[V] {
        &self.values[..self.len.min(N)]
    }
}

impl<K, V, const N: usize> DerefMut for Table<K, V, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [V] {
        &mut self.values[..self.len.min(N)]
    }
}

macro_rules! index_by {
    ($($kind:ty => |$handle:ident| $index:expr),*) => {$(
        impl<V, const N: usize> Index<$kind> for Table<$kind, V, N> {
            type Output = V;

            #[inline(always)]
            fn index(&self, $handle: $kind) -> &V {
                &self.values[$index % N]
            }
        }

        impl<V, const N: usize> IndexMut<$kind> for Table<$kind, V, N> {
            #[inline(always)]
            fn index_mut(&mut self, $handle: $kind) -> &mut V {
                &mut self.values[$index % N]
            }
        }
    )*};
}
index_by!(
    Candidate => |candidate| usize::from(candidate.0),
    Literal => |literal| usize::from(literal.0),
    Group => |group| usize::from(group.0),
    usize => |index| index
);
