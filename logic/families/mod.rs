//! The techniques, a family to a file, and the order in which they are tried.

mod aligned;
mod chains;
mod dynamic;
mod fish;
mod grave;
mod guardians;
mod locking;
mod loops;
mod multiple;
mod singles;
mod subsets;
mod wings;

/// What every family works with.
mod prelude {
    pub use std::ops::{ControlFlow::Continue, Range};

    pub(crate) use crate::grid::MAX_SIZE;
    pub use crate::grid::UnitKind;
    pub(super) use crate::logic::bits::*;
    pub use crate::logic::board::{Age, Board};
    pub use crate::logic::graph::{Claim, Graph, Links, Starts, Trace, Waves, Workspace};
    pub use crate::logic::layout::MAX_UNITS;
    pub use crate::logic::meter::Flow;
    pub use crate::logic::step::{Why, list};
    pub use crate::logic::sweep::Sweep;
    pub use crate::logic::{Rating, Technique};
}

use std::ops::ControlFlow::Break;

use super::End;
use Technique::*;
pub use dynamic::Lists;
use prelude::*;

struct Family {
    /// Its easiest technique. Their ratings rise down the table.
    easiest: Technique,
    /// Offers the sweep every step that the family has, or at least its easiest.
    find: Find,
    /// A later technique that, with singles, does all that this family does.
    covered_by: Option<Technique>,
    /// Whether it takes longer than some harder family.
    is_slow: bool,
}

enum Find {
    Pattern(fn(&Board, &mut Sweep) -> Flow),
    Chain(fn(&Board, &mut Sweep, &mut Workspace) -> Flow),
}

const fn family(easiest: Technique, find: fn(&Board, &mut Sweep) -> Flow) -> Family {
    Family { easiest, find: Find::Pattern(find), covered_by: None, is_slow: false }
}

const fn chain(easiest: Technique, find: fn(&Board, &mut Sweep, &mut Workspace) -> Flow) -> Family {
    Family { easiest, find: Find::Chain(find), covered_by: None, is_slow: false }
}

impl Family {
    const fn covered_by(self, later: Technique) -> Self {
        Self { covered_by: Some(later), ..self }
    }

    const fn slow(self) -> Self {
        Self { is_slow: true, ..self }
    }
}

/// The next step comes from the first family that has one.
const FAMILIES: &[Family] = &[
    family(HiddenSingle, singles::hidden),
    family(DirectPointing, locking::direct).covered_by(Claiming).slow(),
    family(DirectHiddenPair, subsets::direct::<2>).covered_by(HiddenPair).slow(),
    family(NakedSingle, singles::naked),
    family(DirectHiddenTriplet, subsets::direct::<3>).covered_by(HiddenTriplet).slow(),
    family(Pointing, locking::indirect),
    family(NakedPair, subsets::naked::<2>),
    family(XWing, fish::find::<2>),
    family(HiddenPair, subsets::hidden::<2>),
    family(NakedTriplet, subsets::naked::<3>),
    family(Swordfish, fish::find::<3>),
    family(HiddenTriplet, subsets::hidden::<3>),
    family(XyWing, wings::find::<2>),
    family(XyzWing, wings::find::<3>),
    family(UniqueRectangle, loops::find),
    family(NakedQuad, subsets::naked::<4>),
    family(Jellyfish, fish::find::<4>),
    family(HiddenQuad, subsets::hidden::<4>),
    family(BivalueUniversalGrave, grave::find),
    family(AlignedPairExclusion, aligned::find::<2>).slow(),
    chain(XCycle, chains::find),
    family(AlignedTripletExclusion, aligned::find::<3>).slow(),
    chain(Nishio, dynamic::nishio).slow(),
    chain(CellChains, multiple::find),
    chain(DynamicContradiction, dynamic::find).slow(),
];

/// Goes down the table, step after step, for one puzzle.
#[derive(Default)]
pub struct Ladder {
    workspace: Workspace,
    graph_age: Age,
    /// For each family, the age of the board when it last found nothing.
    searched: [Age; FAMILIES.len()],
    /// No step is left that rates below this.
    pub floor: Rating,
}

impl Ladder {
    /// Gets ready for a board that has just been loaded.
    pub fn reset(&mut self) {
        self.graph_age = 0;
        self.searched.fill(0);
    }

    /// Leaves in `sweep` the steps to take next, and returns the first of them.
    pub fn next(
        &mut self,
        board: &mut Board,
        sweep: &mut Sweep,
        ceiling: Rating,
    ) -> Flow<(Rating, Technique)> {
        sweep.best = None;
        sweep.effects.clear();
        if sweep.symbols.is_some() {
            board.refresh();
        }
        // Steps that do not raise the rating may come in any order, so look for the quick ones first.
        sweep.bound = sweep.level;
        for (index, family) in FAMILIES.iter().enumerate() {
            if family.easiest.base() > sweep.level {
                break;
            }
            if !family.is_slow
                && let Some(step) = self.search(index, board, sweep)?
            {
                return Continue(step);
            }
        }
        sweep.bound = Rating::MAX;
        for (index, family) in FAMILIES.iter().enumerate() {
            self.floor = family.easiest.base();
            if self.floor > ceiling {
                return Break(End::Ceiling);
            }
            if let Some(step) = self.search(index, board, sweep)? {
                self.floor = step.0;
                return if step.0 > ceiling { Break(End::Ceiling) } else { Continue(step) };
            }
        }
        self.floor = Rating::BEYOND;
        Break(End::Stuck)
    }

    #[inline(always)]
    fn search(
        &mut self,
        index: usize,
        board: &mut Board,
        sweep: &mut Sweep,
    ) -> Flow<Option<(Rating, Technique)>> {
        let family = &FAMILIES[index];
        if family.easiest == HiddenSingle {
            singles::hidden(board, sweep)?;
            return Continue(sweep.best);
        }
        let age = board.refresh();
        sweep.since = self.searched[index];
        if sweep.since == age || family.covered_by.is_some_and(|later| later.base() <= sweep.level)
        {
            return Continue(None);
        }
        sweep.has_passed_over = false;
        match family.find {
            Find::Pattern(find) => find(board, sweep)?,
            Find::Chain(find) => {
                if std::mem::replace(&mut self.graph_age, age) != age {
                    sweep.spend(self.workspace.graph.build(board), board)?;
                }
                find(board, sweep, &mut self.workspace)?;
            }
        }
        if sweep.best.is_none() && !sweep.has_passed_over {
            self.searched[index] = age;
        }
        Continue(sweep.best)
    }
}
