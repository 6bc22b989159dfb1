//! Visiting each solution once, in bounded memory, with both engines.
//!
//! What is left to search is a pile of disjoint branches. The lanes run through them for as long as
//! they turn up solutions. A branch on which they get nowhere goes to the learner, which either
//! refutes it or finds a solution. The guesses `a, b, c` that led there then leave the branches
//! `a, b, not c` and `a, not b` and `not a`. So no clause has to forbid a solution, and all that the
//! learner has learned holds for the whole puzzle.
//!
//! The learner also leads the way into a deep branch. It goes down by one path, where each of the
//! lanes would leave a trail of branches, until they had no memory left to work in.

use std::cell::LazyCell;
use std::ops::ControlFlow;

use super::batch::masks_of;
use super::bits::ones;
use super::lanes::{End, Feed, Lanes, NARROW_SIZE, Node};
use super::{Assumption, Observer, Outcome, Series, Snapshot, Solver, Stats, Watch};
use crate::grid::{Grid, Shape};

/// Above 16x16 the lanes are few and slow, and soon lose to the learner where there are dead ends.
const NARROW_PATIENCE: Patience = Patience { guesses: 2000, per_solution: 100 };
const WIDE_PATIENCE: Patience = Patience { guesses: 80, per_solution: 10 };
/// With more candidates than this, beyond one a cell, a branch is likely to be deep.
const DEEP_SURPLUS: u32 = 220;
/// After a search of more guesses than this, the next branch is likely to be deep.
const LARGE_SEARCH: u64 = 20_000;
/// More would reach far down the pile, where the branches are deep.
const SEARCHES_AT_ONCE: usize = 4;
/// While the pile takes more bytes than this, only the learner works on it, which adds little.
const PILE_MEMORY: usize = 256 << 10;

#[derive(Clone, Copy)]
struct Patience {
    /// The lanes stop after this many guesses with no solution.
    guesses: u64,
    /// A solution buys back this many. The learner would have taken about as long to find it.
    per_solution: u64,
}

/// What hears of a walk.
pub trait Visitor: Observer {
    /// Gets each solution once. `write` copies out its cells.
    fn visit(&mut self, write: &dyn Fn(&mut [u8]));

    /// Whether the walk should return, as soon as that wastes no work.
    fn wants_pile(&self) -> bool {
        false
    }

    /// The bytes that the pile may take, if not the usual.
    fn pile_memory(&self) -> Option<usize> {
        None
    }
}

/// The branches that are yet to be searched, with the next one last.
#[derive(Clone)]
pub struct Pile(Vec<Branch>);

#[derive(Clone)]
struct Branch {
    masks: Vec<u32>,
    /// If there are any, the solution that they lead to is not part of this branch.
    guesses: Vec<Assumption>,
    is_for_learner: bool,
}

/// The engines, set up for one puzzle.
pub struct Walker<'a> {
    lanes: &'a mut Lanes,
    lanes_work: Stats,
    patience: Patience,
    /// Most walks never need it.
    learner: LazyCell<Series<'a>, Box<dyn FnOnce() -> Series<'a> + 'a>>,
    learner_work: Stats,
    root: &'a [u32],
}

/// Each cell's candidates, less the values that are settled in its units.
pub fn candidates_of(puzzle: &Grid) -> Vec<u32> {
    let mut masks = masks_of(puzzle.as_puzzles());
    narrow(puzzle.shape(), &mut masks);
    masks
}

/// Takes each settled cell's value from the other cells of its units.
pub fn narrow(shape: Shape, masks: &mut [u32]) {
    let mut open: Vec<_> = (0..masks.len()).map(|cell| (cell, shape.units_of(cell))).collect();
    let mut settled = [[0; u32::BITS as usize]; 3];
    loop {
        let before = open.len();
        open.retain(|&(cell, units)| {
            masks[cell] &= !(0..3).fold(0, |used, kind| used | settled[kind][units[kind]]);
            let is_settled = masks[cell].is_power_of_two();
            if is_settled {
                (0..3).for_each(|kind| settled[kind][units[kind]] |= masks[cell]);
            }
            !is_settled
        });
        if open.len() == before {
            return;
        }
    }
}

fn assume(masks: &mut [u32], claim: Assumption) {
    match claim {
        Assumption::Has { cell, value } => masks[cell] &= 1 << (value - 1),
        Assumption::Lacks { cell, value } => masks[cell] &= !(1 << (value - 1)),
    }
}

impl Branch {
    fn new(masks: Vec<u32>) -> Self {
        Self { masks, guesses: Vec::new(), is_for_learner: false }
    }

    /// The part that follows the first `depth` guesses, and not the next.
    fn turning_off_at(&self, depth: usize) -> Vec<u32> {
        let mut masks = self.masks.clone();
        self.guesses[..depth].iter().for_each(|&guess| assume(&mut masks, guess));
        assume(&mut masks, !self.guesses[depth]);
        masks
    }
}

impl Pile {
    /// All the solutions within `masks`.
    pub fn new(masks: Vec<u32>) -> Self {
        let surplus: u32 = masks.iter().map(|mask| mask.count_ones().saturating_sub(1)).sum();
        let is_for_learner = surplus > DEEP_SURPLUS;
        Self(vec![Branch { is_for_learner, ..Branch::new(masks) }])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes away about half, if there is more than one branch.
    pub fn split_off(&mut self) -> Option<Self> {
        if let [only] = &mut self.0[..]
            && only.guesses.len() > 1
        {
            let other = Self::new(only.turning_off_at(0));
            assume(&mut only.masks, only.guesses.remove(0));
            return Some(other);
        }
        // Neighbours are of much the same size.
        let mut places = 0..;
        let every_other = self.0.extract_if(.., |_| places.next().is_some_and(|n| n % 2 == 1));
        Some(Self(every_other.collect())).filter(|other| !other.is_empty())
    }

    fn pop(&mut self) -> Option<Vec<u32>> {
        let mut top = self.0.pop()?;
        let Some(depth) = top.guesses.len().checked_sub(1) else { return Some(top.masks) };
        let masks = top.turning_off_at(depth);
        top.guesses.pop();
        top.is_for_learner = false;
        self.0.extend((depth > 0).then_some(top));
        Some(masks)
    }

    fn hand_to_learner(&mut self, masks: Vec<u32>) {
        self.0.push(Branch { is_for_learner: true, ..Branch::new(masks) });
    }

    fn is_for_learner(&self) -> bool {
        self.0.last().is_some_and(|top| top.is_for_learner)
    }

    fn bytes(&self) -> usize {
        let bytes = |branch: &Branch| size_of_val(&*branch.masks) + size_of_val(&*branch.guesses);
        self.0.iter().map(bytes).sum()
    }
}

impl<'a> Walker<'a> {
    /// `root` must hold every branch that is walked, and no less than `puzzle` allows.
    pub fn new(solver: &'a mut Solver, puzzle: &'a Grid, root: &'a [u32]) -> Self {
        let Solver { level, lanes, learner } = solver;
        let start: Box<dyn FnOnce() -> _> =
            Box::new(|| Series::new(learner.get_or_insert_default(), *level, puzzle.as_puzzles()));
        let is_narrow = puzzle.shape().size() <= NARROW_SIZE;
        Self {
            lanes: Lanes::kept_in(lanes, *level, puzzle.shape()),
            lanes_work: Stats::default(),
            patience: if is_narrow { NARROW_PATIENCE } else { WIDE_PATIENCE },
            learner: LazyCell::new(start),
            learner_work: Stats::default(),
            root,
        }
    }

    pub fn work(&self) -> Stats {
        self.lanes_work + self.learner_work
    }

    /// Searches until the pile is empty, or `visitor` wants it or breaks. Each solution has then
    /// either been visited or is still in the pile.
    pub fn walk(&mut self, pile: &mut Pile, visitor: &mut dyn Visitor) -> ControlFlow<()> {
        while !pile.is_empty() {
            if pile.is_for_learner() || pile.bytes() > visitor.pile_memory().unwrap_or(PILE_MEMORY)
            {
                self.ask_learner(pile, visitor)?;
            } else {
                self.run_lanes(pile, visitor)?;
            }
            if visitor.wants_pile() {
                break;
            }
        }
        ControlFlow::Continue(())
    }

    fn run_lanes(&mut self, pile: &mut Pile, visitor: &mut dyn Visitor) -> ControlFlow<()> {
        let mut run = Run {
            pile,
            visitor,
            earlier_work: self.work(),
            searches: Default::default(),
            stuck: Vec::new(),
            guesses: 0,
            patience: self.patience,
            stop_at: self.patience.guesses,
            flow: ControlFlow::Continue(()),
        };
        self.lanes_work = self.lanes_work + self.lanes.run(u64::MAX, &mut run).1;
        run.stuck.into_iter().for_each(|masks| run.pile.hand_to_learner(masks));
        run.flow
    }

    fn ask_learner(&mut self, pile: &mut Pile, visitor: &mut dyn Visitor) -> ControlFlow<()> {
        let Some(masks) = pile.pop() else { return ControlFlow::Continue(()) };
        let mut watch = Watch::new(None, visitor);
        watch.stats = self.lanes_work;
        let outcome = self.learner.solve(&differences(self.root, &masks), None, &mut watch);
        self.learner_work = self.learner.stats();
        match outcome {
            Outcome::Solved(cells) => {
                visitor.visit(&|out| out.copy_from_slice(&cells));
                let rest = Branch { guesses: self.learner.guesses(), ..Branch::new(masks) };
                pile.0.extend((!rest.guesses.is_empty()).then_some(rest));
            }
            Outcome::Refuted(_) => {}
            Outcome::OverBudget | Outcome::Stopped => {
                pile.hand_to_learner(masks);
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }
}

/// The claims that narrow `root` to `masks`. Placements come first, and imply most of the rest.
fn differences(root: &[u32], masks: &[u32]) -> Vec<Assumption> {
    let (mut placed, mut removed) = (Vec::new(), Vec::new());
    for (cell, (&before, &after)) in root.iter().zip(masks).enumerate() {
        if after != before && after.is_power_of_two() {
            placed.push(Assumption::Has { cell, value: after.ilog2() as u8 + 1 });
        } else {
            let lacks = |bit| Assumption::Lacks { cell, value: bit as u8 + 1 };
            removed.extend(ones(before & !after).map(lacks));
        }
    }
    [placed, removed].concat()
}

/// One run of the lanes.
struct Run<'a> {
    pile: &'a mut Pile,
    visitor: &'a mut dyn Visitor,
    earlier_work: Stats,
    /// By tag.
    searches: [Option<Search>; SEARCHES_AT_ONCE],
    /// The branches of searches that were given up with nothing to show.
    stuck: Vec<Vec<u32>>,
    guesses: u64,
    patience: Patience,
    /// The number of guesses at which patience runs out.
    stop_at: u64,
    flow: ControlFlow<()>,
}

struct Search {
    masks: Vec<u32>,
    guesses_at_start: u64,
    has_solution: bool,
}

impl Run<'_> {
    /// Such a search goes to the learner whole, which is cheaper than in pieces.
    fn is_stuck(&self, tag: usize) -> bool {
        self.guesses > self.stop_at && self.searches[tag].as_ref().is_some_and(|s| !s.has_solution)
    }
}

impl Feed for Run<'_> {
    fn start(&mut self, node: &mut Node) -> Option<usize> {
        let tag = self.searches.iter().position(Option::is_none)?;
        let masks = if self.pile.is_for_learner() { None } else { self.pile.pop() }?;
        node.set_masks(&masks);
        self.searches[tag] =
            Some(Search { masks, guesses_at_start: self.guesses, has_solution: false });
        Some(tag)
    }

    fn solution(&mut self, tag: usize, node: &Node) -> ControlFlow<()> {
        self.searches[tag].iter_mut().for_each(|search| search.has_solution = true);
        let Patience { guesses, per_solution } = self.patience;
        self.stop_at = (self.stop_at + per_solution).min(self.guesses + guesses);
        self.visitor.visit(&|cells| node.write_solution(cells));
        ControlFlow::Continue(())
    }

    fn leave(&mut self, tag: usize, branch: &Node) {
        if !self.is_stuck(tag) {
            let mut masks = vec![0; branch.cell_count()];
            branch.add_to_masks(&mut masks);
            self.pile.0.push(Branch::new(masks));
        }
    }

    fn end(&mut self, tag: usize, end: End) {
        let is_stuck = end == End::Unfinished && self.is_stuck(tag);
        let Some(search) = self.searches[tag].take() else { return };
        if is_stuck {
            self.stuck.push(search.masks);
        } else if end == End::Exhausted
            && self.guesses - search.guesses_at_start > LARGE_SEARCH
            && let Some(next) = self.pile.0.last_mut()
        {
            next.is_for_learner = true;
        }
    }

    fn observe(&mut self, work: Stats, _: usize, node: &Node) -> ControlFlow<()> {
        let (stats, partial_grid) = (self.earlier_work + work, &|| node.partial_grid());
        self.flow = self.visitor.observe(&Snapshot { stats, solution: None, partial_grid });
        self.guesses = work.guesses;
        if self.guesses > self.stop_at || self.visitor.wants_pile() {
            return ControlFlow::Break(());
        }
        self.flow
    }
}
