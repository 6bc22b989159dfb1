//! Chains in which each consequence may build on all before it: Nishio on one value, and dynamic
//! chains on all of them.

use super::prelude::*;

const WORK_PER_CLAIM: usize = 15;
/// The consequences kept, at four bytes each. Past this they are dropped, and found again as needed.
const MOST_KEPT: usize = 1 << 16;

/// What follows from each true node.
#[derive(Default)]
pub struct Lists {
    /// Consequences, each with the number of statements in its chain.
    entries: Vec<(Claim, u16)>,
    /// Where the entries of each node are, if they are known.
    spans: Vec<Option<Range<usize>>>,
    /// By claim: the statements in its chain, in the latest trace.
    sizes: Vec<u16>,
    /// By claim: how many cases lead to it, and their statements in all.
    tallies: Vec<(u8, u32)>,
}

pub fn nishio(
    board: &Board,
    sweep: &mut Sweep,
    Workspace { graph, trace, .. }: &mut Workspace,
) -> Flow {
    let changed = board.values_since(sweep.since);
    for node in (0..graph.nodes.len()).filter(|&node| changed >> graph.nodes[node].value & 1 == 1) {
        for start in [Claim::on(node), Claim::off(node)] {
            refute(board, sweep, graph, trace, start, Links::OneValue)?;
        }
    }
    Continue(())
}

pub fn find(
    board: &Board,
    sweep: &mut Sweep,
    Workspace { graph, trace, lists, .. }: &mut Workspace,
) -> Flow {
    lists.forget(graph);
    for group in 0..graph.group_count() {
        if lists.entries.len() > MOST_KEPT {
            lists.forget(graph);
        }
        let unit = graph.unit(group);
        for node in graph.members(group) {
            if lists.spans[node].is_none() {
                refute(board, sweep, graph, trace, Claim::on(node), Links::All)?;
                lists.spans[node] = Some(lists.record(board, sweep, graph, trace)?);
            }
            if unit.is_none() {
                refute(board, sweep, graph, trace, Claim::off(node), Links::All)?;
                // In a cell of two, this is the cell's own pair of cases.
                if graph.members(group).len() > 2 {
                    either_way(board, sweep, graph, trace, lists, node)?;
                }
            }
        }
        let technique =
            unit.map_or(Technique::DynamicCellChains, |_| Technique::DynamicRegionChains);
        let cases = graph.members(group).filter_map(|node| lists.spans[node].clone());
        let work = agreements(&lists.entries, &mut lists.tallies, cases, |claim, statements| {
            let explain = |why: &mut Why| graph.explain_cases(why, group, true, claim);
            sweep.prove(board, (technique, statements), graph.effect(claim), explain);
        });
        sweep.spend(work, board)?;
    }
    Continue(())
}

/// Follows `start` into `trace`, and offers its opposite if it contradicts itself.
fn refute(
    board: &Board,
    sweep: &mut Sweep,
    graph: &Graph,
    trace: &mut Trace,
    start: Claim,
    links: Links,
) -> Flow {
    if let Some(node) = trace.follow(graph, start, links, true) {
        let technique =
            if links == Links::All { Technique::DynamicContradiction } else { Technique::Nishio };
        let both = [Claim::on(node), Claim::off(node)];
        let step = (technique, both.iter().map(|&end| trace.gather(graph, &[end])).sum());
        sweep.prove(board, step, graph.effect(start.opposite()), |why| {
            format!("{}, which is a contradiction", trace.explain(graph, why, &both))
        });
    }
    sweep.spend(WORK_PER_CLAIM * trace.claims.len(), board)
}

/// Offers what follows both from `node` being true, and from its being false, as `trace` has it.
fn either_way(
    board: &Board,
    sweep: &mut Sweep,
    graph: &Graph,
    trace: &mut Trace,
    lists: &mut Lists,
    node: usize,
) -> Flow {
    let if_false = lists.record(board, sweep, graph, trace)?;
    let cases = lists.spans[node].clone().into_iter().chain([if_false.clone()]);
    let work = agreements(&lists.entries, &mut lists.tallies, cases, |claim, statements| {
        if claim.node() == node {
            return;
        }
        let step = (Technique::DynamicDoubleChains, statements);
        sweep.prove(board, step, graph.effect(claim), |why| {
            let cases = [Claim::on(node), Claim::off(node)].map(|start| {
                trace.follow(graph, start, Links::All, true);
                trace.explain(graph, why, &[claim])
            });
            cases.join(". ")
        });
    });
    lists.entries.truncate(if_false.start);
    sweep.spend(work, board)
}

/// Calls `found` with each claim that all `cases` lead to, and their statements. Returns the work done.
fn agreements(
    entries: &[(Claim, u16)],
    tallies: &mut [(u8, u32)],
    cases: impl Iterator<Item = Range<usize>> + Clone,
    mut found: impl FnMut(Claim, usize),
) -> usize {
    let Some(fewest) = cases.clone().min_by_key(Range::len) else { return 0 };
    // Only the claims of one case can be common to all, so only theirs are reset and read.
    entries[fewest.clone()].iter().for_each(|(claim, _)| tallies[claim.index()] = (0, 0));
    let (mut count, mut work) = (0, 0);
    for case in cases {
        count += 1;
        work += case.len();
        for &(claim, size) in &entries[case] {
            let (cases, statements) = tallies[claim.index()];
            tallies[claim.index()] = (cases.wrapping_add(1), statements.wrapping_add(size.into()));
        }
    }
    for &(claim, _) in entries[fewest].iter().filter(|(claim, _)| tallies[claim.index()].0 == count)
    {
        found(claim, tallies[claim.index()].1 as usize);
    }
    2 * work
}

impl Lists {
    fn forget(&mut self, graph: &Graph) {
        self.entries.clear();
        self.spans.clear();
        self.spans.resize(graph.nodes.len(), None);
        self.sizes.resize(2 * graph.nodes.len(), 0);
        self.tallies.resize(2 * graph.nodes.len(), (0, 0));
    }

    /// Lists the claims of `trace` whose chains are short enough to be of use.
    fn record(
        &mut self,
        board: &Board,
        sweep: &mut Sweep,
        graph: &Graph,
        trace: &mut Trace,
    ) -> Flow<Range<usize>> {
        let start = self.entries.len();
        let is_of_use = |sweep: &mut Sweep, size: usize| {
            sweep.wants(Technique::DynamicCellChains.with_statements(size).0)
        };
        for index in 0..trace.claims.len() {
            let claim = trace.claims[index];
            let (count, longest) = trace.causes(graph, claim, |cause| self.sizes[cause.index()]);
            let mut size = usize::from(longest) + 1;
            if count > 1 && is_of_use(sweep, size) {
                size = trace.gather(graph, &[claim]);
                sweep.spend(4 * size, board)?;
            }
            self.sizes[claim.index()] = size as u16;
            if is_of_use(sweep, size) {
                self.entries.push((claim, size as u16));
            }
        }
        Continue(start..self.entries.len())
    }
}
