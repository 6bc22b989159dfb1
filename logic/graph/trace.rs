//! What follows from one assumption, nearest first, with the cause of each consequence.

use super::{Graph, Links, Node};
use crate::logic::step::{Why, list};
use crate::logic::{Candidate, Link, Statement};

/// That a node is true, or that it is false.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Claim(u16);

impl Claim {
    pub fn on(node: usize) -> Self {
        Self(2 * node as u16 + 1)
    }

    pub fn off(node: usize) -> Self {
        Self(2 * node as u16)
    }

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub fn node(self) -> usize {
        self.index() / 2
    }

    pub fn holds(self) -> bool {
        self.0 & 1 == 1
    }

    /// Below twice the number of nodes.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

const UNREACHED: u16 = u16::MAX;
const ASSUMED: u16 = u16::MAX - 1;

#[derive(Default)]
pub struct Trace {
    /// The start, then its consequences in the order found.
    pub claims: Vec<Claim>,
    /// For a false claim, the true node that caused it. For a true one, the group whose other
    /// members are all false.
    causes: Vec<u16>,
    /// For each group, how many of its members are false.
    fallen: Vec<u8>,
    is_dynamic: bool,
    /// The claims that the last call to `gather` reached, as a list and as flags.
    gathered: Vec<Claim>,
    is_gathered: Vec<bool>,
}

impl Trace {
    /// Follows `start`. A dynamic trace builds on all that it has found. It stops at the first node
    /// that is both true and false, and returns that.
    pub fn follow(
        &mut self,
        graph: &Graph,
        start: Claim,
        links: Links,
        is_dynamic: bool,
    ) -> Option<usize> {
        self.claims.drain(..).for_each(|claim| self.causes[claim.index()] = UNREACHED);
        self.causes.resize(2 * graph.nodes.len(), UNREACHED);
        self.fallen.clear();
        self.fallen.resize(graph.group_count(), 0);
        self.is_dynamic = is_dynamic;
        self.add(start, ASSUMED.into()).ok()?;
        self.spread(graph, links).err()
    }

    /// A true claim takes effect at once, and the false ones wait their turn.
    fn spread(&mut self, graph: &Graph, links: Links) -> Result<(), usize> {
        let mut fresh = 0;
        for next in 0.. {
            for index in fresh..self.claims.len() {
                let (claim, node) = (self.claims[index], self.claims[index].node());
                if claim.holds() {
                    for group in graph.groups(node, links) {
                        for other in graph.members(group).filter(|&other| other != node) {
                            self.add(Claim::off(other), node)?;
                        }
                    }
                }
            }
            fresh = self.claims.len();
            let Some(&claim) = self.claims.get(next) else { break };
            if claim.holds() {
                continue;
            }
            for group in graph.strong_groups(claim.node(), links) {
                let members = graph.members(group);
                self.fallen[group] = if self.is_dynamic { self.fallen[group] + 1 } else { 1 };
                if usize::from(self.fallen[group]) + 1 == members.len() {
                    let last = self.last_standing(members, claim, next);
                    self.add(Claim::on(last), group)?;
                }
            }
        }
        Ok(())
    }

    /// The one member of a group that is not among the false claims up to `next`.
    fn last_standing(
        &self,
        members: impl Iterator<Item = usize> + Clone,
        claim: Claim,
        next: usize,
    ) -> usize {
        let mut others = members.filter(|&node| node != claim.node());
        let is_waiting = |&node: &usize| self.claims[next..].contains(&Claim::off(node));
        let standing = others.clone().find(|&node| !self.is_dynamic || !self.has(Claim::off(node)));
        standing.or_else(|| others.find(is_waiting)).expect("one member has not fallen")
    }

    #[inline(always)]
    fn add(&mut self, claim: Claim, cause: usize) -> Result<(), usize> {
        if self.has(claim) {
            return Ok(());
        }
        self.causes[claim.index()] = cause as u16;
        self.claims.push(claim);
        if self.is_dynamic && self.has(claim.opposite()) { Err(claim.node()) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn has(&self, claim: Claim) -> bool {
        self.causes[claim.index()] != UNREACHED
    }

    /// Calls `visit` with each claim that `claim` follows from directly.
    #[inline(always)]
    fn each_cause(causes: &[u16], graph: &Graph, claim: Claim, mut visit: impl FnMut(Claim)) {
        match causes[claim.index()] {
            ASSUMED => {}
            node if !claim.holds() => visit(Claim::on(node.into())),
            group => {
                let others = graph.members(group.into()).filter(|&node| node != claim.node());
                others.map(Claim::off).for_each(visit);
            }
        }
    }

    /// How many claims `claim` follows from directly, and the greatest `size` of one.
    pub fn causes(&self, graph: &Graph, claim: Claim, size: impl Fn(Claim) -> u16) -> (usize, u16) {
        let (mut count, mut greatest) = (0, 0);
        Self::each_cause(&self.causes, graph, claim, |cause| {
            count += 1;
            greatest = greatest.max(size(cause));
        });
        (count, greatest)
    }

    /// The number of statements in the chains to `goals`, counting the start and the goals.
    pub fn gather(&mut self, graph: &Graph, goals: &[Claim]) -> usize {
        self.gathered.drain(..).for_each(|claim| self.is_gathered[claim.index()] = false);
        self.is_gathered.resize(self.causes.len(), false);
        let mut reach = |gathered: &mut Vec<Claim>, claim: Claim| {
            if !std::mem::replace(&mut self.is_gathered[claim.index()], true) {
                gathered.push(claim);
            }
        };
        goals.iter().for_each(|&goal| reach(&mut self.gathered, goal));
        let mut next = 0;
        while let Some(&claim) = self.gathered.get(next) {
            Self::each_cause(&self.causes, graph, claim, |cause| reach(&mut self.gathered, cause));
            next += 1;
        }
        next
    }

    /// "If ..., then ...", for the chains to `goals`.
    pub fn explain(&mut self, graph: &Graph, why: &mut Why, goals: &[Claim]) -> String {
        self.gather(graph, goals);
        let mut phrases = Vec::new();
        for &claim in self.claims.iter().filter(|claim| self.is_gathered[claim.index()]) {
            let to = graph.statement(claim);
            why.grounds.cells.push(to.candidate.cell);
            Self::each_cause(&self.causes, graph, claim, |cause| {
                why.grounds.links.push(Link { from: graph.statement(cause), to });
            });
            if claim.holds() && self.causes[claim.index()] != ASSUMED {
                graph.rely_on(why, self.causes[claim.index()].into());
            }
            // In a dynamic chain the false statements are many, and each true one is a single.
            if claim.holds() || !self.is_dynamic || phrases.is_empty() || goals.contains(&claim) {
                phrases.push(why.statement(to));
            }
        }
        let start = phrases.remove(0);
        format!("If {start}, then {}", list(phrases, "and"))
    }
}

impl Graph {
    pub fn statement(&self, claim: Claim) -> Statement {
        let Node { cell, value, .. } = self.nodes[claim.node()];
        Statement { candidate: Candidate::new(cell.into(), value.into()), holds: claim.holds() }
    }
}
