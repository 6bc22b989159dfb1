//! Plain chains from many starts at once: each node has the set of starts that make it true, and
//! the set that make it false, and each wave takes all the chains one link further.

use std::hint::select_unpredictable;

use super::{Graph, Links};

/// A set of starts, by their place in a block of them.
pub type Starts = u128;

#[derive(Default)]
pub struct Waves {
    /// The nodes that have a strong link. No other can be made true, or pass on that it is false.
    pub linked: Vec<usize>,
    pub on: Vec<Starts>,
    pub off: Vec<Starts>,
    /// For each group, the starts that make one of its nodes true, and those that make two.
    tallies: Vec<[Starts; 2]>,
}

impl Waves {
    pub const BLOCK: usize = Starts::BITS as usize;

    pub fn find_linked(&mut self, graph: &Graph, links: Links) {
        self.clear(graph);
        graph.strong(links).as_flattened().iter().for_each(|&node| self.on[usize::from(node)] = 1);
        self.linked.resize(graph.nodes.len(), 0);
        let mut count = 0;
        for (node, &mark) in self.on.iter().enumerate() {
            self.linked[count] = node;
            count += mark as usize;
        }
        self.linked.truncate(count);
    }

    pub fn clear(&mut self, graph: &Graph) {
        for sets in [&mut self.on, &mut self.off] {
            sets.clear();
            sets.resize(graph.nodes.len(), 0);
        }
        self.tallies.clear();
        self.tallies.resize(graph.group_count(), [0; 2]);
    }

    /// Makes `node` true for some `starts` that had not made it so.
    #[inline(always)]
    pub fn assume(&mut self, graph: &Graph, links: Links, node: usize, starts: Starts) {
        self.on[node] |= starts;
        for group in graph.groups(node, links) {
            let [once, twice] = &mut self.tallies[group];
            *twice |= *once & starts;
            *once |= starts;
        }
    }

    /// The starts that make `node` false through a weak link.
    #[inline(always)]
    pub fn excluders(&self, graph: &Graph, links: Links, node: usize) -> Starts {
        let add = |[once, twice]: [Starts; 2], group: usize| {
            [once | self.tallies[group][0], twice | self.tallies[group][1]]
        };
        let [once, twice] = graph.groups(node, links).fold([0; 2], add);
        twice | once & !self.on[node]
    }

    /// The starts that make true another node in a unit where `node` is one of more than two places.
    pub fn crowding(&self, graph: &Graph, node: usize) -> Starts {
        let crowded = |group: usize| {
            select_unpredictable(graph.members(group).len() > 2, self.tallies[group][0], 0)
        };
        graph.groups(node, Links::OneValue).map(crowded).fold(0, |all, starts| all | starts)
            & !self.on[node]
    }

    /// Follows every weak link.
    pub fn weak_wave(&mut self, graph: &Graph, links: Links) {
        if links == Links::PairCells {
            for index in 0..self.linked.len() {
                let node = self.linked[index];
                self.off[node] |= self.excluders(graph, links, node);
            }
        } else {
            (0..graph.nodes.len())
                .for_each(|node| self.off[node] |= self.excluders(graph, links, node));
        }
    }

    /// Follows every strong link, and returns whether that led anywhere new.
    pub fn strong_wave(&mut self, graph: &Graph, links: Links) -> bool {
        let mut all = 0;
        for &[one, other] in graph.strong(links) {
            for (from, to) in [(one, other), (other, one)] {
                let new = self.off[usize::from(from)] & !self.on[usize::from(to)];
                self.assume(graph, links, to.into(), new);
                all |= new;
            }
        }
        all != 0
    }

    /// The work of one wave of each kind.
    pub fn work(graph: &Graph, links: Links) -> usize {
        3 * graph.nodes.len() + 6 * graph.strong(links).len()
    }
}
