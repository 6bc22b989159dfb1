//! The engine for every shape: backtracking that learns a clause from each dead end.
//!
//! This file joins a [`Search`] to its caller. Each puzzle has a [`Team`], which starts with the
//! calling thread alone, and gains a member for each [`Helper`] that the observer runs. On a small
//! grid, the calling thread also goes on in the lanes.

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
mod tuning;
mod weights;

use std::{ops::ControlFlow, sync::Arc, time::Duration};

use fearless_simd::Level;

use super::lanes::{End, Feed, Lanes, Node};
use super::observer::{Allowance, BACKTRACKS_BETWEEN_OFFERS};
use super::{Batch, Helper, Observer, Snapshot, Stats, bits::only_value};
pub use search::Search;
pub use series::{Assumption, Outcome, Series};
use team::Team;
use tuning::Tuning;

/// Well under a millisecond, on any grid.
const STEPS_PER_OBSERVATION: usize = 24;

/// Beside the lanes, the learner takes a step at each observation: about an eighth of the time.
const STEPS_BESIDE_LANES: usize = 1;

/// Answers the puzzle at `index`, unless its time runs out or the observer breaks. Its solutions
/// that are yet to be found lie within `masks`. If there are `lanes`, they race the learner.
pub(super) fn solve(
    search: &mut Search,
    level: Level,
    lanes: Option<&mut Lanes>,
    batch: &mut Batch,
    (index, masks): (usize, Vec<u32>),
) -> ControlFlow<()> {
    let team = Arc::new(Team::within(batch.puzzles.shape(), masks, batch.goal));
    if let Some(found_in_lanes) = batch.answers.solution(index) {
        team.record(found_in_lanes.to_vec());
    }
    let mut member = Member::new(search, level, &team, batch.time_limit, batch.observer);
    member.earlier_work = batch.answers.stats;
    let flow = member.take_part(lanes);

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

fn helper(team: Arc<Team>) -> Helper {
    Helper::new(move |solver, observer| {
        let search = solver.learner.get_or_insert_default();
        let _ = Member::new(search, solver.level, &team, None, observer).take_part(None);
    })
}

/// One thread's part in a team.
struct Member<'a> {
    search: &'a mut Search,
    level: Level,
    team: &'a Arc<Team>,
    allowance: Allowance,
    observer: &'a mut dyn Observer,
    /// What the observer last said.
    flow: ControlFlow<()>,
    earlier_work: Stats,
    next_offer: u64,
    /// The lanes' work that the team has been told of, once they have the puzzle.
    work_in_lanes: Option<Stats>,
}

impl<'a> Member<'a> {
    fn new(
        search: &'a mut Search,
        level: Level,
        team: &'a Arc<Team>,
        time_limit: Option<Duration>,
        observer: &'a mut dyn Observer,
    ) -> Self {
        Self {
            search,
            level,
            team,
            allowance: Allowance::new(time_limit, observer),
            observer,
            flow: ControlFlow::Continue(()),
            earlier_work: Stats::default(),
            next_offer: BACKTRACKS_BETWEEN_OFFERS,
            work_in_lanes: None,
        }
    }

    /// Breaks if the observer did.
    fn take_part(mut self, lanes: Option<&mut Lanes>) -> ControlFlow<()> {
        let (stats, solution) = (self.earlier_work, self.team.first_solution());
        let partial_grid = &|| self.team.masks.iter().map(|&mask| only_value(mask)).collect();
        self.observer.observe(&Snapshot { stats, solution, partial_grid })?;
        let number = self.team.join();
        self.search.start(self.team, number, Tuning::for_member(number));
        match lanes {
            Some(lanes) => {
                let (_, work) = lanes.run(u64::MAX, &mut self);
                self.note_work_in_lanes(work);
            }
            None => while self.advance(STEPS_PER_OBSERVATION).is_continue() {},
        }
        self.search.release_memory();
        self.flow
    }

    /// Breaks when this member's part is over, for whatever reason.
    fn advance(&mut self, steps: usize) -> ControlFlow<()> {
        let team = self.team;
        if !team.is_over() {
            self.search.advance(self.level, team, steps, self.observer.clause_memory());
        }
        if team.is_over() || self.allowance.is_spent(self.observer) {
            return ControlFlow::Break(());
        }
        let stats = team.stats();
        self.flow = self.observer.observe(&Snapshot {
            stats: self.earlier_work + stats,
            solution: team.first_solution(),
            partial_grid: &|| self.search.partial_grid(),
        });
        // Helpers are learners, so only the learner's dead ends earn them.
        let learned = stats.backtracks - self.work_in_lanes.map_or(0, |work| work.backtracks);
        if self.flow.is_continue() && learned >= self.next_offer {
            self.next_offer = learned + BACKTRACKS_BETWEEN_OFFERS;
            self.observer.offer_work(&|| helper(team.clone()));
        }
        self.flow
    }

    fn note_work_in_lanes(&mut self, work: Stats) {
        let told = self.work_in_lanes.replace(work).unwrap_or_default();
        let (guesses, backtracks) =
            (work.guesses - told.guesses, work.backtracks - told.backtracks);
        self.team.add_work(Stats { guesses, backtracks });
    }
}

/// The lanes search the whole puzzle too, and report to the team as any member does.
impl Feed for Member<'_> {
    fn start(&mut self, node: &mut Node) -> Option<usize> {
        self.work_in_lanes.is_none().then(|| {
            self.work_in_lanes = Some(Stats::default());
            node.set_masks(&self.team.masks);
            0
        })
    }

    fn solution(&mut self, _: usize, node: &Node) -> ControlFlow<()> {
        self.team.record(node.partial_grid());
        if self.team.is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn end(&mut self, _: usize, end: End) {
        if end == End::Exhausted {
            self.team.exhausted();
        }
    }

    fn observe(&mut self, work: Stats, _: usize, _: &Node) -> ControlFlow<()> {
        self.note_work_in_lanes(work);
        self.advance(STEPS_BESIDE_LANES)
    }
}
