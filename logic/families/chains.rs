//! Plain chains and cycles.
//!
//! Each starts from a false node at a strong link, and reaches a true one, so one of the two is
//! true. Whatever has a weak link to both is false: that is a chain. If the two also have a weak
//! link to each other, it is a cycle, which is shorter by the two statements of the loser.

use super::prelude::*;
use crate::logic::Link;

/// The links allowed, and what the scale calls a cycle and a chain of them.
type Kind = (Links, Technique, Option<Technique>);

const KINDS: [Kind; 3] = [
    (Links::OneValue, Technique::XCycle, Some(Technique::XChain)),
    (Links::PairCells, Technique::YCycle, None),
    (Links::All, Technique::Cycle, Some(Technique::Chain)),
];

pub fn find(board: &Board, sweep: &mut Sweep, workspace: &mut Workspace) -> Flow {
    // Chains of all links take in the other two kinds, except for the longest of those.
    let mut kinds = KINDS;
    kinds.rotate_right(usize::from(sweep.level > Technique::Chain.base()));
    for kind @ (links, cycle, _) in kinds {
        if sweep.wants(cycle.base()) {
            workspace.waves.find_linked(&workspace.graph, links);
            for block in (0..workspace.waves.linked.len()).step_by(Waves::BLOCK) {
                follow_block(board, sweep, workspace, kind, block)?;
            }
        }
        if links == Links::All && sweep.is_content() {
            break;
        }
    }
    Continue(())
}

/// Follows the chains from the linked nodes that begin at number `block`.
fn follow_block(
    board: &Board,
    sweep: &mut Sweep,
    workspace: &mut Workspace,
    (links, cycle, chain): Kind,
    block: usize,
) -> Flow {
    let Workspace { graph, waves, sets, .. } = workspace;
    let starts = block..waves.linked.len().min(block + Waves::BLOCK);
    waves.clear(graph);
    for (bit, start) in starts.clone().enumerate() {
        waves.assume(graph, links, waves.linked[start], 1 << bit);
    }
    // The starts that each linked node would close a useful cycle with, and those that each node
    // has a weak link to.
    sets.clear();
    sets.extend(waves.linked.iter().map(|&node| waves.crowding(graph, node)));
    if chain.is_some() {
        sets.extend((0..graph.nodes.len()).map(|node| waves.excluders(graph, links, node)));
    }
    let (mates, neighbours) = sets.split_at_mut(waves.linked.len());
    waves.clear(graph);
    starts.enumerate().for_each(|(bit, start)| waves.off[waves.linked[start]] = 1 << bit);

    for statements in (2..).step_by(2) {
        let cycle = cycle.with_statements(statements);
        sweep.spend(Waves::work(graph, links), board)?;
        if !sweep.wants(cycle.0) {
            break;
        }
        let has_grown = waves.strong_wave(graph, links);
        for (&end, mates) in waves.linked.iter().zip(&mut *mates) {
            for bit in wide_ones(waves.on[end] & *mates) {
                *mates &= !(1 << bit);
                offer_cycle(board, sweep, graph, links, cycle, [waves.linked[block + bit], end]);
            }
        }
        // A chain has two statements more than its cycle would, so these are of the wave before.
        for (node, (off, near)) in waves.off.iter().zip(&mut *neighbours).enumerate() {
            if let Some(chain) = chain.filter(|_| off & *near != 0) {
                *near = 0;
                offer_chain(board, sweep, graph, links, (chain, statements), node);
            }
        }
        if !has_grown {
            break;
        }
        waves.weak_wave(graph, links);
    }
    Continue(())
}

fn offer_chain(
    board: &Board,
    sweep: &mut Sweep,
    graph: &Graph,
    links: Links,
    step: (Technique, usize),
    node: usize,
) {
    sweep.prove(board, step, graph.effect(Claim::off(node)), |why| {
        let mut trace = Trace::default();
        trace.follow(graph, Claim::on(node), links, false);
        trace.explain(graph, why, &[Claim::off(node)])
    });
}

fn offer_cycle(
    board: &Board,
    sweep: &mut Sweep,
    graph: &Graph,
    links: Links,
    step: (Rating, Technique),
    [start, end]: [usize; 2],
) {
    let [one, other] = [start, end].map(|node| usize::from(graph.nodes[node].cell));
    let losers = board.layout.peers(one).filter(|&cell| board.layout.sees(cell, other));
    let value = usize::from(graph.nodes[end].value);
    sweep.remove(board, step, losers.map(|cell| (cell, 1 << value)), |why| {
        let mut trace = Trace::default();
        trace.follow(graph, Claim::off(start), links, false);
        let chain = trace.explain(graph, why, &[Claim::on(end)]);
        let [from, to] = [Claim::on(end), Claim::off(start)].map(|claim| graph.statement(claim));
        why.grounds.links.push(Link { from, to });
        format!("{chain}. Either way, one of {} is {}", why.cells([one, other]), why.value(value))
    });
}
