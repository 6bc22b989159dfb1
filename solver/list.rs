//! Listing a puzzle's solutions.

use std::{ops::ControlFlow, time::Duration};

use super::walk::{Pile, Visitor, Walker, candidates_of};
use super::{Count, Observer, Snapshot, Solver, Watch};
use crate::grid::Grid;

struct Listing<'a> {
    watch: Watch<'a>,
    found: &'a mut dyn FnMut(&[u8]) -> ControlFlow<()>,
    cells: Vec<u8>,
    listed: u128,
    limit: u128,
    was_refused: bool,
}

impl Solver {
    /// Gives `found` each solution once, up to `limit`, in memory that does not grow with their
    /// number. `found` may block, or break to stop the listing. The order depends on the processor.
    pub fn list(
        &mut self,
        puzzle: &Grid,
        limit: Option<u128>,
        time_limit: Option<Duration>,
        observer: &mut dyn Observer,
        found: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Count {
        let (watch, limit) = (Watch::new(time_limit, observer), limit.unwrap_or(u128::MAX));
        let (cells, root) = (puzzle.cells().to_vec(), candidates_of(puzzle));
        let mut listing = Listing { watch, found, cells, listed: 0, limit, was_refused: false };
        let mut walker = Walker::new(self, puzzle, &root);
        let is_all = walker.walk(&mut Pile::new(root.clone()), &mut listing).is_continue();
        Count::new(listing.listed, is_all && !listing.was_refused, limit, walker.work())
    }
}

impl Listing<'_> {
    fn wants_more(&self) -> bool {
        self.listed < self.limit && !self.was_refused
    }
}

impl Visitor for Listing<'_> {
    fn visit(&mut self, write: &dyn Fn(&mut [u8])) {
        if self.wants_more() {
            write(&mut self.cells);
            self.listed += 1;
            self.was_refused = (self.found)(&self.cells).is_break();
        }
    }
}

impl Observer for Listing<'_> {
    fn observe(&mut self, snapshot: &Snapshot) -> ControlFlow<()> {
        if self.wants_more() { self.watch.observe(snapshot) } else { ControlFlow::Break(()) }
    }

    fn clause_memory(&self) -> usize {
        self.watch.clause_memory()
    }
}
