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

    pub use crate::grid::UnitKind;
    pub(super) use crate::logic::bits::*;
    pub use crate::logic::board::{Age, Board};
    pub use crate::logic::graph::{Claim, Graph, Links, Starts, Trace, Waves, Workspace};
    pub use crate::logic::layout::{MAX_SIZE, MAX_UNITS};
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
}

enum Find {
    Pattern(fn(&Board, &mut Sweep) -> Flow),
    Chain(fn(&Board, &mut Sweep, &mut Workspace) -> Flow),
}

const fn family(easiest: Technique, find: fn(&Board, &mut Sweep) -> Flow) -> Family {
    Family { easiest, find: Find::Pattern(find), covered_by: None }
}

const fn chain(easiest: Technique, find: fn(&Board, &mut Sweep, &mut Workspace) -> Flow) -> Family {
    Family { easiest, find: Find::Chain(find), covered_by: None }
}

/// The next step comes from the first family that has one.
const FAMILIES: &[Family] = &[
    family(HiddenSingle, singles::hidden),
    Family { covered_by: Some(Claiming), ..family(DirectPointing, locking::direct) },
    Family { covered_by: Some(HiddenPair), ..family(DirectHiddenPair, subsets::direct::<2>) },
    family(NakedSingle, singles::naked),
    Family { covered_by: Some(HiddenTriplet), ..family(DirectHiddenTriplet, subsets::direct::<3>) },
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
    family(AlignedPairExclusion, aligned::find::<2>),
    chain(XCycle, chains::find),
    family(AlignedTripletExclusion, aligned::find::<3>),
    chain(Nishio, dynamic::nishio),
    chain(CellChains, multiple::find),
    chain(DynamicContradiction, dynamic::find),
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
        // Once naked singles cost nothing, they go before the families that need the index.
        let is_naked_free = sweep.level >= NakedSingle.base();
        for (family, searched) in FAMILIES.iter().zip(&mut self.searched) {
            self.floor = family.easiest.base();
            if self.floor > ceiling {
                return Break(End::Ceiling);
            }
            let mut age = 0;
            match family.easiest {
                HiddenSingle if is_naked_free => singles::naked(board, sweep)?,
                HiddenSingle => {}
                NakedSingle if is_naked_free => continue,
                _ if family.covered_by.is_some_and(|later| later.base() <= sweep.level) => continue,
                _ => age = board.refresh(),
            }
            sweep.since = *searched;
            match family.find {
                Find::Pattern(find) => find(board, sweep)?,
                Find::Chain(find) => {
                    if std::mem::replace(&mut self.graph_age, age) != age {
                        sweep.spend(self.workspace.graph.build(board), board)?;
                    }
                    find(board, sweep, &mut self.workspace)?;
                }
            }
            match sweep.best {
                Some((rating, _)) if rating > ceiling => {
                    self.floor = rating;
                    return Break(End::Ceiling);
                }
                Some(best) => return Continue(best),
                None => *searched = age,
            }
        }
        self.floor = Rating::BEYOND;
        Break(End::Stuck)
    }
}
