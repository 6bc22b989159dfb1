//! Plain chains from every value of a cell, or every place of a value in a unit, that agree.
//!
//! They are found backwards: the opposite of their conclusion makes the whole group false.

use super::prelude::*;

pub fn find(
    board: &Board,
    sweep: &mut Sweep,
    Workspace { graph, waves, sets: history, .. }: &mut Workspace,
) -> Flow {
    let (links, nodes) = (Links::All, graph.nodes.len());
    waves.find_linked(graph, links);
    for places in [false, true] {
        let count = if places { waves.linked.len() } else { nodes };
        for block in (0..count).step_by(Waves::BLOCK) {
            waves.clear(graph);
            history.clear();
            for (bit, start) in (block..count).take(Waves::BLOCK).enumerate() {
                match places {
                    true => waves.off[waves.linked[start]] = 1 << bit,
                    false => waves.assume(graph, links, start, 1 << bit),
                }
            }
            // The statements in a chain that ends in the first wave. Each wave adds two.
            let shortest = if places { 1 } else { 2 };
            for wave in 0.. {
                let fewest = 3 * shortest + 2 * wave;
                if !sweep.wants(Technique::CellChains.with_statements(fewest).0) {
                    break;
                }
                waves.weak_wave(graph, links);
                history.extend_from_slice(&waves.off);
                sweep.spend(2 * Waves::work(graph, links), board)?;
                for group in
                    (0..graph.group_count()).filter(|&group| graph.members(group).len() > 2)
                {
                    let emptied_by = |wave: usize| {
                        graph
                            .members(group)
                            .fold(!0, |all, node| all & history[wave * nodes + node])
                    };
                    let starts: Starts = emptied_by(wave);
                    if starts == 0 {
                        continue;
                    }
                    for bit in wide_ones(starts & !wave.checked_sub(1).map_or(0, emptied_by)) {
                        let length = |node: usize| {
                            let history = history[node..].iter().step_by(nodes);
                            shortest
                                + 2 * history.take_while(|&starts| starts >> bit & 1 == 0).count()
                        };
                        let technique = graph
                            .unit(group)
                            .map_or(Technique::CellChains, |_| Technique::RegionChains);
                        let step =
                            technique.with_statements(graph.members(group).map(length).sum());
                        let claim = if places {
                            Claim::on(waves.linked[block + bit])
                        } else {
                            Claim::off(block + bit)
                        };
                        sweep.prove(board, step, graph.effect(claim), |why| {
                            graph.explain_cases(why, group, false, claim)
                        });
                        sweep.spend(graph.members(group).len() * (wave + 4), board)?;
                    }
                }
                if !waves.strong_wave(graph, links) {
                    break;
                }
            }
        }
    }
    Continue(())
}
