//! Plain chains from every value of a cell, or every place of a value in a unit, that agree.
//!
//! They are found backwards: the opposite of their conclusion makes the whole group false.

use super::prelude::*;

/// The wave in which each start made a node false is kept in binary, with a set of starts for each bit.
const WAVE_BITS: usize = 6;

pub fn find(board: &Board, sweep: &mut Sweep, workspace: &mut Workspace) -> Flow {
    let Workspace { graph, waves, .. } = workspace;
    waves.find_linked(graph, Links::All);
    let removals = (0..graph.nodes.len()).map(Claim::off);
    let placements = waves.linked.iter().map(|&node| Claim::on(node));
    for conclusions in [Vec::from_iter(removals), Vec::from_iter(placements)] {
        conclusions
            .chunks(Waves::BLOCK)
            .try_for_each(|block| follow_block(board, sweep, workspace, block))?;
    }
    Continue(())
}

/// The `conclusions` must all be removals, or all placements.
fn follow_block(
    board: &Board,
    sweep: &mut Sweep,
    workspace: &mut Workspace,
    conclusions: &[Claim],
) -> Flow {
    let Workspace { graph, waves, sets, .. } = workspace;
    waves.clear(graph);
    for (bit, claim) in conclusions.iter().enumerate() {
        match claim.holds() {
            true => waves.off[claim.node()] = 1 << bit,
            false => waves.assume(graph, Links::All, claim.node(), 1 << bit),
        }
    }
    sets.clear();
    sets.resize((1 + WAVE_BITS) * graph.nodes.len(), 0);
    let (before, wave_bits) = sets.split_at_mut(graph.nodes.len());
    let wave_bits = wave_bits.as_chunks_mut::<WAVE_BITS>().0;
    // The statements in a chain that ends in the first wave. Each later wave adds two.
    let shortest = if conclusions[0].holds() { 1 } else { 2 };

    for wave in 0..1 << WAVE_BITS {
        if !sweep.wants(Technique::CellChains.with_statements(3 * shortest + 2 * wave).0) {
            break;
        }
        waves.weak_wave(graph, Links::All);
        for bit in ones(wave as u32) {
            for ((bits, off), before) in wave_bits.iter_mut().zip(&waves.off).zip(&*before) {
                bits[bit] |= off & !before;
            }
        }
        sweep.spend(2 * Waves::work(graph, Links::All), board)?;
        for group in (0..graph.group_count()).filter(|&group| graph.members(group).len() > 2) {
            let emptying =
                |off: &[Starts]| graph.members(group).fold(!0, |all, node| all & off[node]);
            let starts = emptying(&waves.off);
            for start in wide_ones(if starts == 0 { 0 } else { starts & !emptying(before) }) {
                let wave_of =
                    |node: usize| which(wave_bits[node], |starts| starts >> start & 1 == 1);
                let statements =
                    graph.members(group).map(|node| shortest + 2 * wave_of(node) as usize);
                let technique =
                    graph.unit(group).map_or(Technique::CellChains, |_| Technique::RegionChains);
                let claim = conclusions[start];
                sweep.prove(board, (technique, statements.sum()), graph.effect(claim), |why| {
                    graph.explain_cases(why, group, false, claim)
                });
                sweep.spend(2 * WAVE_BITS * graph.members(group).len(), board)?;
            }
        }
        before.copy_from_slice(&waves.off);
        if !waves.strong_wave(graph, Links::All) {
            break;
        }
    }
    Continue(())
}
