//! Drawing every conclusion that the groups and the learned clauses force.
//!
//! Whether a literal is watched, and whether a watch is blocked, cannot be predicted. So each is
//! settled for a run of them at a time, as a bit mask, without a branch.

use super::clauses::{Clauses, Watch};
use super::literal::Literal;
use super::trail::{Reason, Trail, Truth};

const RUN: usize = u64::BITS as usize;

/// Fails with the group or clause that can no longer be satisfied.
#[inline(always)]
pub fn propagate(trail: &mut Trail, clauses: &mut Clauses) -> Result<(), Reason> {
    // Groups go first: they are cheap, and their explanations are short.
    trail.place_singles().map_err(Reason::Group)?;
    while clauses.count() > 0 && trail.checked < trail.literals.len() {
        let run = trail.checked..trail.literals.len().min(trail.checked + RUN);
        let mut watched = 0u64;
        for index in run.clone().rev() {
            watched =
                watched << 1 | u64::from(!clauses.watching(!trail.literals[index]).is_empty());
        }
        while watched != 0 {
            let falsified = !trail.literals[run.start + watched.trailing_zeros() as usize];
            watched &= watched - 1;
            let mut watches = std::mem::take(clauses.watching(falsified));
            let visited = visit_watchers(falsified, &mut watches, trail, clauses);
            *clauses.watching(falsified) = watches;
            visited?;
            trail.place_singles().map_err(Reason::Group)?;
        }
        trail.checked = run.end;
    }
    trail.checked = trail.literals.len();
    Ok(())
}

/// Goes from the last watch to the first, so that one which leaves can be replaced by the last.
#[inline(always)]
fn visit_watchers(
    falsified: Literal,
    watches: &mut Vec<Watch>,
    trail: &mut Trail,
    clauses: &mut Clauses,
) -> Result<(), Reason> {
    let mut end = watches.len();
    while end > 0 {
        let start = end.saturating_sub(RUN);
        let mut unblocked = 0u64;
        for Watch { blockers: [one, other], .. } in &watches[start..end] {
            let truths = trail.truth[*one] as u8 | trail.truth[*other] as u8;
            unblocked = unblocked << 1 | u64::from(truths & Truth::True as u8 == 0);
        }
        while unblocked != 0 {
            let index = end - 1 - unblocked.trailing_zeros() as usize;
            unblocked &= unblocked - 1;
            if !visit(falsified, &mut watches[index], trail, clauses)? {
                watches.swap_remove(index);
            }
        }
        end = start;
    }
    Ok(())
}

/// Finds a clause another literal to watch, or acts on its last one. Says whether `watch` stays.
#[inline(always)]
fn visit(
    falsified: Literal,
    watch: &mut Watch,
    trail: &mut Trail,
    clauses: &mut Clauses,
) -> Result<bool, Reason> {
    let Watch { clause, blockers: [recent, _] } = *watch;
    let [first, second, rest @ ..] = clauses.arena.literals_mut(clause) else { unreachable!() };
    let other = Literal(first.0 ^ second.0 ^ falsified.0);
    if trail.truth[other] == Truth::True {
        watch.blockers = [other, recent];
        return Ok(true);
    }
    (*first, *second) = (other, falsified);
    match rest.iter_mut().find(|spare| trail.truth[**spare] != Truth::False) {
        Some(&mut spare) if trail.truth[spare] == Truth::True => watch.blockers = [spare, recent],
        Some(spare) => {
            std::mem::swap(second, spare);
            let watched = *second;
            clauses.watching(watched).push(Watch { clause, blockers: [other, recent] });
            return Ok(false);
        }
        None if trail.truth[other] == Truth::False => return Err(Reason::Clause(clause)),
        None => trail.assign(other, Reason::Clause(clause)),
    }
    Ok(true)
}
