//! Many searches on one puzzle, under different assumptions, with one store of clauses.

use std::ops::Not;

use fearless_simd::Level;

use super::clauses::PERMANENT;
use super::literal::Literal;
use super::search::{Halt, Search};
use super::tuning::Tuning;
use super::{STEPS_PER_OBSERVATION, team::Team};
use crate::grid::Puzzles;
use crate::solver::{Goal, Observer, Snapshot, Stats};

/// The bytes of clauses that a search with a budget may keep. An observer's allowance changes with
/// the load, and would change the outcome.
const BUDGETED_CLAUSE_MEMORY: usize = 512 << 10;

/// A claim about a solution. Cells count from 0 and values from 1. No solution has a cell or a
/// value that is out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are described above")]
pub enum Assumption {
    /// The cell holds this value.
    Has { cell: usize, value: u8 },
    /// The cell holds some other value.
    Lacks { cell: usize, value: u8 },
}

impl Not for Assumption {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Has { cell, value } => Self::Lacks { cell, value },
            Self::Lacks { cell, value } => Self::Has { cell, value },
        }
    }
}

/// How one search of a [`Series`] ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// A solution that meets all the assumptions.
    Solved(Vec<u8>),
    /// No solution meets the assumptions at these indexes, which rise. Fewer may be enough.
    Refuted(Vec<usize>),
    /// The budget ran out.
    OverBudget,
    /// The observer stopped the search.
    Stopped,
}

/// Searches on one puzzle that keep what they learn. [`Solver::series`] starts one.
///
/// While every search has a budget and none is stopped, the same calls give the same outcomes on
/// every processor and under any load.
///
/// [`Solver::series`]: crate::solver::Solver::series
pub struct Series<'a> {
    search: &'a mut Search,
    level: Level,
    /// Has no other member, and is over once the puzzle is known to have no solution.
    team: Team,
}

impl<'a> Series<'a> {
    pub(in crate::solver) fn new(search: &'a mut Search, level: Level, puzzle: Puzzles) -> Self {
        Self::tuned(search, level, puzzle, Tuning::default())
    }

    pub(super) fn tuned(
        search: &'a mut Search,
        level: Level,
        puzzle: Puzzles,
        tuning: Tuning,
    ) -> Self {
        let team = Team::new(puzzle, Goal::FirstSolution);
        search.start(&team, team.join(), tuning);
        Self { search, level, team }
    }

    /// Looks for a solution that meets all of `assumptions`. Gives up soon after `budget` dead ends.
    pub fn solve(
        &mut self,
        assumptions: &[Assumption],
        budget: Option<u64>,
        observer: &mut dyn Observer,
    ) -> Outcome {
        if self.team.is_over() {
            return Outcome::Refuted(Vec::new());
        }
        let literals: Vec<_> = assumptions.iter().map(|&claim| self.literal(claim)).collect();
        if let Some(index) = literals.iter().position(|&literal| literal == Err(false)) {
            return Outcome::Refuted(vec![index]);
        }
        self.search.start_again(literals.iter().flatten().copied());
        let spent_before = self.stats().backtracks;
        loop {
            let partial_grid = &|| self.search.partial_grid();
            let snapshot = Snapshot { stats: self.stats(), solution: None, partial_grid };
            if observer.observe(&snapshot).is_break() {
                return Outcome::Stopped;
            }
            let memory = budget.map_or(observer.clause_memory(), |_| BUDGETED_CLAUSE_MEMORY);
            match self.search.run(self.level, &self.team, STEPS_PER_OBSERVATION, memory) {
                Err(halt) => return self.conclude(halt, &literals),
                _ if budget.is_some_and(|most| self.stats().backtracks - spent_before > most) => {
                    return Outcome::OverBudget;
                }
                _ => {}
            }
        }
    }

    /// From now on, only a solution that meets one of `claims` counts. One claim alone makes later
    /// searches faster than assuming it in each. The memory that this takes is never given back.
    pub fn require_any(&mut self, claims: &[Assumption]) {
        if self.team.is_over() || claims.iter().any(|&claim| self.literal(claim) == Err(true)) {
            return;
        }
        let mut clause: Vec<_> = claims.iter().flat_map(|&claim| self.literal(claim)).collect();
        clause.sort_unstable();
        clause.dedup();
        self.require(clause);
    }

    /// Makes the next search try the values of `cells` first. Without this, it starts from the last
    /// solution.
    pub fn aim_at(&mut self, cells: &[u8]) {
        if !self.team.is_over() {
            let problem = &self.search.trail.problem;
            let values = cells.iter().enumerate();
            let candidates = values.filter_map(|(cell, &value)| problem.candidate(cell, value));
            self.search.aim_at(&candidates.collect::<Vec<_>>());
        }
    }

    /// Straight after [`Outcome::Solved`]: claims, in the order that they were guessed, which leave
    /// that solution alone if they are added to its assumptions.
    pub fn guesses(&self) -> Vec<Assumption> {
        let claim = |guess: Literal| {
            let (cell, value) = self.search.trail.problem.cell_and_value(guess.candidate());
            let has = Assumption::Has { cell, value };
            if guess.is_placement() { has } else { !has }
        };
        self.search.guesses().map(claim).collect()
    }

    /// The work of all the searches so far.
    pub fn stats(&self) -> Stats {
        self.team.stats()
    }

    /// Fails with the claim's truth, if that is settled and has no literal.
    fn literal(&self, claim: Assumption) -> Result<Literal, bool> {
        let problem = &self.search.trail.problem;
        match claim {
            Assumption::Has { cell, value } => match problem.candidate(cell, value) {
                Some(candidate) => Ok(candidate.placed()),
                None => Err(value != 0 && problem.givens.get(cell) == Some(&value)),
            },
            Assumption::Lacks { .. } => self.literal(!claim).map(Not::not).map_err(Not::not),
        }
    }

    fn require(&mut self, clause: Vec<Literal>) {
        if self.search.import(clause, PERMANENT).is_err() {
            self.team.exhausted();
        }
    }

    fn conclude(&mut self, halt: Halt, assumed: &[Result<Literal, bool>]) -> Outcome {
        match halt {
            Halt::Complete => {
                let solution = self.search.partial_grid();
                self.aim_at(&solution);
                Outcome::Solved(solution)
            }
            Halt::Exhausted => {
                self.team.exhausted();
                Outcome::Refuted(Vec::new())
            }
            Halt::Refuted(mut used) => {
                if let [only] = used[..] {
                    self.require(vec![!only]);
                }
                used.sort_unstable();
                let is_used = |&index: &usize| {
                    assumed[index].is_ok_and(|literal| used.binary_search(&literal).is_ok())
                };
                Outcome::Refuted((0..assumed.len()).filter(is_used).collect())
            }
        }
    }
}

impl Drop for Series<'_> {
    fn drop(&mut self) {
        self.search.release_memory();
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::super::tests::restless;
    use super::*;
    use crate::grid::Grid;
    use crate::solver::{Solver, Verdict, tests::solvers};
    use crate::test_puzzles::*;

    /// `puzzle` with `claims` as pencilmarks.
    fn narrowed<'a>(puzzle: &Grid, claims: impl IntoIterator<Item = &'a Assumption>) -> Grid {
        let mut masks = vec![(1 << puzzle.shape().size()) - 1; puzzle.cells().len()];
        for claim in claims {
            match *claim {
                Assumption::Has { cell, value } => masks[cell] &= 1 << (value - 1),
                Assumption::Lacks { cell, value } => masks[cell] &= !(1 << (value - 1)),
            }
        }
        puzzle.clone().with_candidates(masks).unwrap()
    }

    /// Minimises a full grid, with its clues as assumptions until they prove needed.
    fn minimise(series: &mut Series, full: &Grid, budget: u64) -> Vec<(Vec<Assumption>, Outcome)> {
        let clue = |(cell, &value)| Assumption::Has { cell, value };
        let mut clues: Vec<_> = full.cells().iter().enumerate().map(clue).collect();
        Rng::with_seed(1).shuffle(&mut clues);
        let (mut kept, mut log) = (Vec::new(), Vec::new());
        while let Some(clue) = clues.pop() {
            let assumptions = [&clues[..], &[!clue]].concat();
            let outcome = series.solve(&assumptions, Some(budget), &mut ());
            log.push(([&assumptions[..], &kept].concat(), outcome.clone()));
            if !matches!(outcome, Outcome::Refuted(_)) {
                series.require_any(&[clue]);
                kept.push(clue);
            }
        }
        log
    }

    #[test]
    fn solutions_and_refutations_agree_with_the_oracle() {
        let (random, mut search) = (&mut Rng::with_seed(1), Search::default());
        let mut outcomes = [0; 2];
        for shape in ["2x2", "2x3", "1x6", "3x3", "2x4"].repeat(3) {
            for puzzle in family(shape.parse().unwrap(), 100, 4, random) {
                let (puzzle, size) = (thinned(&puzzle, 0.9, random), puzzle.shape().size());
                let mut series =
                    Series::tuned(&mut search, Level::new(), puzzle.as_puzzles(), restless());
                for count in (0..6).cycle().take(24) {
                    let claim = |_| {
                        let (cell, value) =
                            (random.usize(..size * size), random.u8(1..=size as u8));
                        let has = Assumption::Has { cell, value };
                        if random.u8(..3) == 0 { has } else { !has }
                    };
                    let claims: Vec<_> = (0..count).map(claim).collect();
                    match series.solve(&claims, None, &mut ()) {
                        Outcome::Solved(cells) => {
                            assert!(is_solution(&narrowed(&puzzle, &claims), &cells));
                            let all = [claims, series.guesses()].concat();
                            assert_eq!(oracle(&narrowed(&puzzle, &all), 2), [cells]);
                            outcomes[0] += 1;
                        }
                        Outcome::Refuted(used) => {
                            let used = used.iter().map(|&index| &claims[index]);
                            assert!(oracle(&narrowed(&puzzle, used), 1).is_empty());
                            outcomes[1] += 1;
                        }
                        other => panic!("{other:?}"),
                    }
                }
            }
        }
        assert!(outcomes.iter().all(|&count| count > 300), "{outcomes:?}");
    }

    #[test]
    fn clues_can_be_assumptions_over_an_empty_grid() {
        let (random, mut search) = (&mut Rng::with_seed(2), Search::default());
        for shape in ["3x3", "1x8", "3x4", "4x4"] {
            let full = full_grid(shape.parse().unwrap(), random);
            let empty = thinned(&full, 0.0, random);
            let mut series =
                Series::tuned(&mut search, Level::new(), empty.as_puzzles(), restless());
            for (claims, outcome) in minimise(&mut series, &full, 50) {
                let puzzle = narrowed(&empty, &claims);
                match outcome {
                    Outcome::Solved(cells) => assert!(is_solution(&puzzle, &cells)),
                    Outcome::Refuted(_) => {
                        assert_eq!(crate::solver::solve(&puzzle).verdicts, [Verdict::NoSolution]);
                    }
                    _ => {}
                }
            }
        }
    }

    #[test]
    fn forbidding_each_solution_lists_them_all() {
        // The permanent clauses soon outnumber the limit on learned ones.
        let (mut search, empty, mut found) = (Search::default(), parse(&".".repeat(16)), 0);
        let tuning = Tuning { last_clause_limit: 10, ..restless() };
        let mut series = Series::tuned(&mut search, Level::new(), empty.as_puzzles(), tuning);
        while let Outcome::Solved(cells) = series.solve(&[], None, &mut ()) {
            let differs = |(cell, &value)| Assumption::Lacks { cell, value };
            series.require_any(&cells.iter().enumerate().map(differs).collect::<Vec<_>>());
            found += 1;
        }
        assert_eq!(found, 288);
    }

    #[test]
    fn a_budget_gives_the_same_outcomes_at_every_level() {
        let random = &mut Rng::with_seed(3);
        let full = full_grid("4x4".parse().unwrap(), random);
        // This one runs long enough for the beliefs, which work in floating point.
        let loose = balanced(&full_grid("5x5".parse().unwrap(), random), 275, random);
        let run = |mut solver: Solver| {
            let log = minimise(&mut solver.series(&thinned(&full, 0.0, &mut Rng::new())), &full, 5);
            assert!(log.iter().any(|(_, outcome)| *outcome == Outcome::OverBudget));
            let mut series = solver.series(&loose);
            (log, series.solve(&[], Some(600), &mut ()), series.stats())
        };
        let runs: Vec<_> = solvers().into_iter().map(run).collect();
        assert!(runs[0].2.backtracks > 100 && runs.iter().all(|run| *run == runs[0]));
    }
}
