//! The engine for every shape: backtracking that learns a clause from each dead end.
//!
//! This file joins a [`Search`] to its caller. Each puzzle has a [`Team`], which starts with the
//! calling thread alone, and gains a member for each [`Helper`] that the observer runs.

mod analyze;
mod beliefs;
mod branching;
mod clauses;
mod literal;
mod locks;
mod matching;
mod per_value;
mod problem;
mod propagate;
mod schedule;
mod search;
mod series;
mod table;
mod team;
#[cfg(test)]
mod tests;
mod trail;

use std::{ops::ControlFlow, sync::Arc, time::Duration};

use fearless_simd::Level;

use super::{Batch, Helper, Observer, Snapshot, Stats, observer::Allowance};
use schedule::Tuning;
pub use search::Search;
pub use series::{Assumption, Outcome, Series};
use team::Team;

/// Well under a millisecond, on any grid.
const STEPS_PER_OBSERVATION: usize = 24;
/// Starting a helper costs about as much as this many dead ends.
const BACKTRACKS_BETWEEN_OFFERS: u64 = 256;

/// Answers the puzzle at `index`, unless its time runs out or the observer breaks.
pub(super) fn solve(
    search: &mut Search,
    level: Level,
    batch: &mut Batch,
    index: usize,
) -> ControlFlow<()> {
    let team = Arc::new(Team::new(batch.puzzles.slice(index..index + 1), batch.goal));
    if let Some(found_in_lanes) = batch.answers.solution(index) {
        team.record(found_in_lanes.to_vec());
    }
    let flow =
        take_part(search, level, &team, batch.answers.stats, batch.time_limit, batch.observer);

    let (solutions, is_answered) = team.disband();
    for (nth, solution) in solutions.iter().enumerate() {
        batch.answers.place_for(index, nth).copy_from_slice(solution);
    }
    if is_answered {
        batch.answers.verdicts[index] = batch.goal.verdict(solutions.len());
    }
    batch.answers.stats = batch.answers.stats + team.stats();
    flow
}

fn take_part(
    search: &mut Search,
    level: Level,
    team: &Arc<Team>,
    earlier_work: Stats,
    time_limit: Option<Duration>,
    observer: &mut dyn Observer,
) -> ControlFlow<()> {
    let allowance = Allowance::new(time_limit, observer);
    let (stats, solution) = (earlier_work, team.first_solution());
    observer.observe(&Snapshot { stats, solution, partial_grid: &|| team.puzzle.clone() })?;
    let member = team.join();
    search.start(team, member, Tuning::for_member(member));
    let mut next_offer = BACKTRACKS_BETWEEN_OFFERS;
    while !team.is_over() {
        search.advance(level, team, STEPS_PER_OBSERVATION, observer.clause_memory());
        if team.is_over() || allowance.is_spent(observer) {
            break;
        }
        let stats = team.stats();
        observer.observe(&Snapshot {
            stats: earlier_work + stats,
            solution: team.first_solution(),
            partial_grid: &|| search.partial_grid(),
        })?;
        if stats.backtracks >= next_offer {
            next_offer = stats.backtracks + BACKTRACKS_BETWEEN_OFFERS;
            observer.offer_work(&|| helper(team.clone()));
        }
    }
    ControlFlow::Continue(())
}

fn helper(team: Arc<Team>) -> Helper {
    Helper::new(move |solver, observer| {
        let search = solver.learner.get_or_insert_default();
        let _ = take_part(search, solver.level, &team, Stats::default(), None, observer);
    })
}
