//! Drawing every conclusion that the groups and the learned clauses force.

use super::clauses::{Clauses, Watch};
use super::literal::Literal;
use super::trail::{Reason, Trail, Truth};

/// Fails with the group or clause that can no longer be satisfied.
#[inline(always)]
pub fn propagate(trail: &mut Trail, clauses: &mut Clauses) -> Result<(), Reason> {
    // Groups go first: they are cheap, and their explanations are short.
    trail.place_singles().map_err(Reason::Group)?;
    while let Some(&literal) = trail.literals.get(trail.checked) {
        trail.checked += 1;
        if !clauses.watches[!literal].is_empty() {
            let mut watches = std::mem::take(&mut clauses.watches[!literal]);
            let visited = visit_watchers(!literal, &mut watches, trail, clauses);
            clauses.watches[!literal] = watches;
            visited?;
            trail.place_singles().map_err(Reason::Group)?;
        }
    }
    Ok(())
}

/// Finds each clause that watched `falsified` another literal to watch, or acts on its last one.
#[inline(always)]
fn visit_watchers(
    falsified: Literal,
    watches: &mut Vec<Watch>,
    trail: &mut Trail,
    clauses: &mut Clauses,
) -> Result<(), Reason> {
    let (mut next, mut kept) = (0, 0);
    let mut result = Ok(());
    while let Some(&Watch { clause, blocker }) = watches.get(next) {
        next += 1;
        watches[kept] = Watch { clause, blocker };
        if trail.truth[blocker] == Truth::True {
            kept += 1;
            continue;
        }
        let [first, second, rest @ ..] = clauses.arena.literals_mut(clause) else { unreachable!() };
        let other = Literal(first.0 ^ second.0 ^ falsified.0);
        watches[kept].blocker = other;
        if trail.truth[other] == Truth::True {
            kept += 1;
            continue;
        }
        (*first, *second) = (other, falsified);
        if let Some(spare) = rest.iter_mut().find(|spare| trail.truth[**spare] != Truth::False) {
            if trail.truth[*spare] == Truth::True {
                watches[kept].blocker = *spare;
                kept += 1;
                continue;
            }
            std::mem::swap(second, spare);
            clauses.watches[*second].push(Watch { clause, blocker: other });
            continue;
        }
        kept += 1;
        if trail.truth[other] == Truth::False {
            result = Err(Reason::Clause(clause));
            break;
        }
        trail.assign(other, Reason::Clause(clause));
    }
    watches.drain(kept..next);
    result
}
