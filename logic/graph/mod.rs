//! The candidates of a board as a graph, for the families of chains.
//!
//! A *node* is a candidate. A *group* is the candidates of one cell, or the places of one value in
//! one unit: exactly one of its nodes is true. So a true node makes the rest of its groups false (a
//! weak link), and in a group of two, a false node makes the other true (a strong link).
//!
//! [`Waves`] follows plain chains from many starts at once. [`Trace`] follows one start, and can
//! build on its earlier consequences and tell how it got there.

mod trace;
mod waves;

pub use trace::{Claim, Trace};
pub use waves::{Starts, Waves};

use super::bits::{ones, passing, which};
use super::board::{Board, Effect};
use super::step::Why;
use super::{Rating, Technique};
use crate::grid::UnitKind;

/// Which links a chain may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    /// Only those between the places of one value.
    OneValue,
    /// Strong links only within cells, and weak links only between them.
    PairCells,
    All,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub cell: u16,
    pub value: u8,
    /// Its cell's group, then those of its units.
    groups: [u16; 1 + UnitKind::ALL.len()],
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The node of each cell and value that has one.
    numbers: Vec<u16>,
    /// Each group's members lie between two bounds.
    members: Vec<u16>,
    bounds: Vec<u32>,
    /// The groups of cells come first, then those of units.
    cell_groups: usize,
    /// The unit of each of the latter.
    units: Vec<u8>,
    groups_per_node: usize,
    /// The groups of two, again with those of cells first.
    strong: Vec<[u16; 2]>,
    strong_in_cells: usize,
}

impl Graph {
    /// Returns the work done.
    pub fn build(&mut self, board: &Board) -> usize {
        let (layout, size) = (board.layout, board.layout.size);
        self.nodes.clear();
        self.members.clear();
        self.units.clear();
        self.strong.clear();
        self.bounds.clear();
        self.bounds.push(0);
        self.numbers.resize(layout.cell_count() * size, 0);
        for cell in board.open() {
            let groups = [self.group_count() as u16; _];
            for value in ones(board.marks[cell]) {
                self.numbers[cell * size + value] = self.nodes.len() as u16;
                self.members.push(self.nodes.len() as u16);
                self.nodes.push(Node { cell: cell as u16, value: value as u8, groups });
            }
            self.close_group();
        }
        self.cell_groups = self.group_count();
        self.strong_in_cells = self.strong.len();
        self.groups_per_node = 1 + layout.units.len() / size;
        // Value by value, so that the groups that share nodes come together.
        for value in 0..size {
            let places = &board.places(value)[..layout.units.len()];
            for unit in passing(places.len(), |units| which(&places[units], |&places| places != 0))
            {
                let (group, slot) = (
                    self.group_count() as u16,
                    1 + usize::from(unit >= size) + usize::from(unit >= 2 * size),
                );
                for cell in layout.cells_at(unit, places[unit]) {
                    let node = self.numbers[cell * size + value];
                    self.nodes[usize::from(node)].groups[slot] = group;
                    self.members.push(node);
                }
                self.units.push(unit as u8);
                self.close_group();
            }
        }
        4 * self.members.len()
    }

    fn close_group(&mut self) {
        let start = self.bounds[self.group_count()] as usize;
        if let [one, other] = self.members[start..] {
            self.strong.push([one, other]);
        }
        self.bounds.push(self.members.len() as u32);
    }

    pub fn group_count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The unit of a group, unless it is a cell's.
    pub fn unit(&self, group: usize) -> Option<usize> {
        Some(self.units[group.checked_sub(self.cell_groups)?].into())
    }

    #[inline(always)]
    pub fn members(&self, group: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        let members = &self.members[self.bounds[group] as usize..self.bounds[group + 1] as usize];
        members.iter().map(|&node| node.into())
    }

    /// The groups in which `node` has weak links.
    #[inline(always)]
    pub fn groups(&self, node: usize, links: Links) -> impl Iterator<Item = usize> {
        let groups =
            &self.nodes[node].groups[usize::from(links != Links::All)..self.groups_per_node];
        groups.iter().map(|&group| group.into())
    }

    /// The groups in which `node` may have strong links.
    #[inline(always)]
    fn strong_groups(&self, node: usize, links: Links) -> impl Iterator<Item = usize> {
        let end = if links == Links::PairCells { 1 } else { self.groups_per_node };
        let groups = &self.nodes[node].groups[usize::from(links == Links::OneValue)..end];
        groups.iter().map(|&group| group.into())
    }

    fn strong(&self, links: Links) -> &[[u16; 2]] {
        match links {
            Links::OneValue => &self.strong[self.strong_in_cells..],
            Links::PairCells => &self.strong[..self.strong_in_cells],
            Links::All => &self.strong,
        }
    }

    /// What it does to the board to know `claim`.
    pub fn effect(&self, claim: Claim) -> Effect {
        let Node { cell, value, .. } = self.nodes[claim.node()];
        match claim.holds() {
            true => Effect::Place(cell.into(), value.into()),
            false => Effect::Remove(cell.into(), 1 << value),
        }
    }

    /// Makes a step rest on `group` having no more members than it has.
    fn rely_on(&self, why: &mut Why, group: usize) {
        let board = why.board;
        let Some(node) = self.members(group).next() else { return };
        let (cell, value) = (self.nodes[node].cell.into(), usize::from(self.nodes[node].value));
        match self.unit(group) {
            Some(unit) => why.confined(unit, 1 << value, board.places_of(unit, value)),
            None => why.limited(cell, board.marks[cell]),
        }
    }

    /// Explains that `claim` follows from each member of `group`.
    pub fn explain_cases(
        &self,
        why: &mut Why,
        group: usize,
        is_dynamic: bool,
        claim: Claim,
    ) -> String {
        self.rely_on(why, group);
        let nodes = || self.members(group).map(|node| self.nodes[node]);
        let cells = nodes().map(|node| why.cell(node.cell.into()));
        let values = nodes().fold(0, |all, node| all | 1 << node.value);
        let values = why.values(values, "or");
        let cells = super::step::list(
            cells.take(if self.unit(group).is_some() { usize::MAX } else { 1 }),
            "or",
        );
        let mut text = match self.unit(group) {
            Some(unit) => format!("In {}, the {values} goes in {cells}", why.unit(unit)),
            None => format!("{cells} is {values}"),
        };
        let mut trace = Trace::default();
        for start in self.members(group).map(Claim::on).filter(|&start| start != claim) {
            trace.follow(self, start, Links::All, is_dynamic);
            text = format!("{text}. {}", trace.explain(self, why, &[claim]));
        }
        text
    }
}

/// The memory of the chain families, kept from one puzzle to the next.
#[derive(Default)]
pub struct Workspace {
    pub graph: Graph,
    pub waves: Waves,
    /// For a family to keep sets of starts in.
    pub sets: Vec<Starts>,
    pub trace: Trace,
    pub lists: super::families::Lists,
}

impl Technique {
    /// A step of this technique whose chains have so many statements in all. A tenth is added for
    /// each of 4, 6, 8, 12, 16, 24, ... that their number, less two, exceeds.
    pub(super) fn with_statements(self, statements: usize) -> (Rating, Self) {
        let tenths = match statements.saturating_sub(3) {
            0..4 => 0,
            passed => {
                let octave = passed.ilog2() as usize;
                2 * octave - 3 + (passed >> (octave - 1) & 1)
            }
        };
        (self.base().plus(tenths), self)
    }
}
