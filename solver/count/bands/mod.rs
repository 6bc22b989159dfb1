//! Counting a 9x9 without visiting its solutions. `docs/counting.md` explains the idea.
//!
//! Bands touch each other only through which three values each column has in each band. So the
//! count is a sum, over those choices for all three stacks, of the product of the numbers of ways
//! to fill each band. [`Plan`] sizes that sum, [`Tables`] lists the choices, and a [`Workspace`]
//! adds up any range of its terms.

mod chute;
mod plan;
mod sum;
mod tables;

use std::ops::ControlFlow;

pub use plan::Plan;
pub use sum::Workspace;
pub use tables::Tables;

/// The candidates of each cell.
pub type Masks = [u32; 81];

/// About a twentieth of a millisecond, if the estimates are right.
const CYCLES_PER_REPORT: usize = 200_000;

/// Turns estimates of the work done into reports at a steady rate.
pub struct Pace<'a> {
    cycles: usize,
    report: &'a mut dyn FnMut() -> ControlFlow<()>,
}

impl<'a> Pace<'a> {
    pub fn new(report: &'a mut dyn FnMut() -> ControlFlow<()>) -> Self {
        Self { cycles: 0, report }
    }

    #[inline(always)]
    fn spend(&mut self, cycles: usize) -> ControlFlow<()> {
        self.cycles += cycles;
        if self.cycles < CYCLES_PER_REPORT {
            return ControlFlow::Continue(());
        }
        self.cycles = 0;
        (self.report)()
    }
}
