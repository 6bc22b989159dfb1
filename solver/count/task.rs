//! The pieces that a count is cut into.

use std::{ops::Range, sync::Arc};

use super::bands::Tables;
use crate::solver::walk::Pile;

/// Some solutions, each of which stands for `weight` solutions of the puzzle.
pub struct Task {
    pub weight: u128,
    pub work: Work,
}

pub enum Work {
    /// The solutions within these candidates, by a method that is yet to be chosen.
    Masks(Vec<u32>),
    /// Solutions to visit one by one.
    Walk(Pile),
    /// Terms of a sum by bands.
    Terms(Arc<Tables>, Range<usize>),
}

impl Work {
    pub fn all_terms(tables: Tables) -> Self {
        let terms = 0..tables.term_count();
        Self::Terms(Arc::new(tables), terms)
    }
}

impl Task {
    pub fn with(&self, work: Work) -> Self {
        Self { weight: self.weight, work }
    }
}
