//! New puzzles. Each is a pure function of the recipe and its index, and effort is counted in
//! attempts, never in time, so a seed gives the same puzzles everywhere.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use super::draft::{Draft, Geometry, Singles};
use super::symmetry::Orbit;
use super::thin::PLACEMENTS;
use super::{Setter, SetterError, Symmetry, full::full_grid, random::Random};
use crate::grid::{Grid, Shape};
use crate::logic::{Difficulty, End, Limits, Rated, Rating, Technique};
use crate::solver::{Observer, Outcome, Watch};

/// Up to this size, a puzzle of no stated rating is minimal.
const MAX_MINIMAL_SIZE: usize = 16;
/// Up to this size, minimal puzzles are cheap enough, and easy enough, to choose among.
const MAX_BRED_SIZE: usize = 9;
/// The hardest steps that prove uniqueness as they go.
const PATTERNS: Rating = Technique::XyzWing.base();
/// A large puzzle stays within plain chains, or this many tenths above the least that was asked.
const PLAIN_CHAINS: Rating = Rating::from_tenths(74);
const HEADROOM: u8 = 5;

/// The puzzles of one brood, which fill the lanes together.
const BROOD: usize = 8;
/// The clues that a child gets back before it is thinned in another order.
const MUTATIONS: usize = 4;
/// After this many broods, a line that has led nowhere gives way to new grids.
const BROODS_IN_A_LINE: usize = 24;

/// What to generate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// The shape of the boxes.
    pub shape: Shape,
    /// The pattern that the clues keep.
    pub symmetry: Symmetry,
    /// The ratings to stay within, such as [`Difficulty::ratings`]. `None` takes any.
    pub ratings: Option<RangeInclusive<Rating>>,
    /// Any text. It fixes the whole sequence of puzzles.
    pub seed: String,
}

/// A new puzzle, which has exactly one solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generated {
    /// The givens.
    pub puzzle: Grid,
    /// The solution, row by row.
    pub solution: Vec<u8>,
    /// Whether it is proved that no clue can go without breaking the symmetry or the uniqueness.
    pub is_minimal: bool,
    /// What [`Rater::rate`](crate::logic::Rater::rate) gives, if that came out along the way.
    pub rated: Option<Rated>,
}

impl Recipe {
    /// How many puzzles to ask of [`Setter::generate`] at once: enough to keep the SIMD lanes
    /// full, and few enough to take some milliseconds.
    pub fn best_batch_size(&self) -> u64 {
        match (self.shape.size(), &self.ratings) {
            (..=MAX_BRED_SIZE, None) => 128,
            (..=MAX_BRED_SIZE, Some(_)) | (..=12, None) => 16,
            _ => 1,
        }
    }

    /// Refuses a range that holds no rating of the scale.
    pub fn check(&self) -> Result<(), SetterError> {
        let Some(ratings) = &self.ratings else { return Ok(()) };
        let mut all = (ratings.start().tenths()..=ratings.end().tenths()).map(Rating::from_tenths);
        all.any(Rating::is_on_scale).then_some(()).ok_or(SetterError::OffScale(ratings.clone()))
    }

    /// The attempts after which a rating counts as out of reach.
    fn patience(&self) -> usize {
        match self.shape.size() {
            ..=5 => 20_000,
            6..=MAX_BRED_SIZE => 100_000,
            size => 4_000_000 / size.pow(3),
        }
    }
}

/// What all the puzzles of one recipe share.
struct Plan<'a> {
    recipe: &'a Recipe,
    geometry: Geometry,
    orbits: Vec<Orbit>,
    random: Random,
}

impl Plan<'_> {
    fn fresh_draft(&self, random: &mut Random) -> Draft<'_> {
        let mut order = self.orbits.clone();
        random.shuffle(&mut order);
        Draft::full(&self.geometry, full_grid(self.recipe.shape, random), order)
    }

    /// `parent` with a few more clues, which are tried last, so that others may go in their place.
    fn child_of<'a>(&self, parent: &Draft<'a>, random: &mut Random) -> Draft<'a> {
        let mut child = parent.clone();
        while child.untried.len() < MUTATIONS.min(self.orbits.len() - child.kept.len()) {
            let orbit = self.orbits[random.below(self.orbits.len())];
            if child.clues()[orbit.first()] == 0 {
                child.toggle_orbit(orbit);
                child.untried.push(orbit);
            }
        }
        random.shuffle(&mut child.kept);
        child.retry_kept();
        child
    }
}

impl Setter {
    /// Appends the puzzles at `indexes` of the recipe's sequence to `made`. Each has `time_limit`.
    /// After an error, `made` has those before the one that failed.
    pub fn generate(
        &mut self,
        recipe: &Recipe,
        indexes: Range<u64>,
        time_limit: Option<Duration>,
        observer: &mut dyn Observer,
        made: &mut Vec<Generated>,
    ) -> Result<(), SetterError> {
        recipe.check()?;
        let Recipe { shape, symmetry, ratings, seed } = recipe;
        // One seed, such as a date, gives unrelated puzzles for each difficulty and symmetry.
        let ends = ratings.iter().flat_map(|range| [range.start(), range.end()]);
        let traits = [shape.rows() as u8, shape.columns() as u8, *symmetry as u8].into_iter();
        let traits = traits.chain(ends.map(|end| end.tenths()));
        let random =
            Random::new(seed.as_bytes()).branch(traits.fold(0, |a, t| a << 8 | u64::from(t)));
        let (geometry, orbits) = (Geometry::new(*shape), symmetry.orbits(*shape));
        let plan = &Plan { recipe, geometry, orbits, random };

        let watch = &mut Watch::new(time_limit, observer);
        let group = if ratings.is_some() { 1 } else { recipe.best_batch_size() };
        for first in indexes.clone().step_by(group as usize) {
            watch.renew();
            let flow = match ratings {
                None => {
                    let last = first.saturating_add(group).min(indexes.end);
                    self.make_any(plan, first..last, watch, made)
                }
                Some(ratings) => match self.make_rated(plan, ratings, first, watch) {
                    Continue(None) => {
                        let (ratings, attempts) = (ratings.clone(), recipe.patience());
                        return Err(SetterError::OutOfReach { shape: *shape, ratings, attempts });
                    }
                    found => found.map_continue(|puzzle| made.extend(puzzle)),
                },
            };
            flow.continue_value().ok_or(SetterError::Stopped)?;
        }
        Ok(())
    }

    fn make_any(
        &mut self,
        plan: &Plan,
        indexes: Range<u64>,
        watch: &mut Watch,
        made: &mut Vec<Generated>,
    ) -> ControlFlow<()> {
        let mut drafts =
            Vec::from_iter(indexes.map(|i| plan.fresh_draft(&mut plan.random.branch(i))));
        let is_minimal = plan.recipe.shape.size() <= MAX_MINIMAL_SIZE;
        if is_minimal {
            self.thin(&mut drafts, watch)?;
        } else {
            drafts.iter_mut().try_for_each(|draft| self.thin_up_to(draft, PATTERNS, watch))?;
        }
        made.extend(drafts.into_iter().map(|draft| finished(draft, is_minimal, None)));
        Continue(())
    }

    fn make_rated(
        &mut self,
        plan: &Plan,
        ratings: &RangeInclusive<Rating>,
        index: u64,
        watch: &mut Watch,
    ) -> ControlFlow<(), Option<Generated>> {
        let random = &mut plan.random.branch(index);
        let is_hard = *ratings.end() >= *Difficulty::Hard.ratings().start();
        if is_hard && plan.recipe.shape.size() <= MAX_BRED_SIZE {
            return self.breed(plan, ratings, random, watch);
        }
        let headroom = Rating::from_tenths(ratings.start().tenths().saturating_add(HEADROOM));
        let ceiling = PLAIN_CHAINS.max(headroom).min(*ratings.end());
        for _ in 0..plan.recipe.patience() {
            let mut draft = plan.fresh_draft(random);
            self.thin_up_to(&mut draft, ceiling.min(PATTERNS), watch)?;
            let mut rated = self.rate_up_to(&draft, ceiling, watch)?;
            if rated.rating < *ratings.start() && ceiling > PATTERNS {
                rated = self.harden(&mut draft, rated, *ratings.start()..=ceiling, watch)?;
            }
            if rated.is_solved() && ratings.contains(&rated.rating) {
                return Continue(Some(finished(draft, false, Some(rated))));
            }
        }
        Continue(None)
    }

    /// Thins minimal puzzles in broods, each from the hardest so far that is not too hard.
    fn breed(
        &mut self,
        plan: &Plan,
        ratings: &RangeInclusive<Rating>,
        random: &mut Random,
        watch: &mut Watch,
    ) -> ControlFlow<(), Option<Generated>> {
        // With no upper end, it is enough to know that the easier steps get stuck.
        let is_open = *ratings.end() == Rating::MAX;
        let just_below = Rating::from_tenths(ratings.start().tenths().saturating_sub(1));
        let ceiling = if is_open { just_below } else { *ratings.end() };
        let mut parent: Option<(Rating, Draft)> = None;
        for count in 0..plan.recipe.patience() / BROOD {
            parent.take_if(|_| count.is_multiple_of(BROODS_IN_A_LINE));
            let mut brood = [(); BROOD].map(|()| match &parent {
                Some((_, parent)) => plan.child_of(parent, random),
                None => plan.fresh_draft(random),
            });
            self.thin(&mut brood, watch)?;
            for draft in brood {
                let rated = self.rate_up_to(&draft, ceiling, watch)?;
                let is_enough = rated.end == End::Ceiling || ceiling < Rating::BEYOND;
                match rated.is_solved() {
                    false if is_open && is_enough => {
                        return Continue(Some(finished(draft, true, None)));
                    }
                    true if ratings.contains(&rated.rating) => {
                        return Continue(Some(finished(draft, true, Some(rated))));
                    }
                    true if parent.as_ref().is_none_or(|(best, _)| rated.rating >= *best) => {
                        parent = Some((rated.rating, draft));
                    }
                    // One fresh brood mostly has a puzzle of a common rating, and a minimal one.
                    false
                        if count > 0
                            && rated.technique.is_some_and(|t| ratings.contains(&t.base())) =>
                    {
                        if let found @ Some(_) = self.soften(plan, draft, ratings, watch)? {
                            return Continue(found);
                        }
                    }
                    _ => {}
                }
            }
        }
        Continue(None)
    }

    /// For a draft that takes a wanted step, and later needs a harder one: looks for one more orbit
    /// that spares it the second.
    fn soften(
        &mut self,
        plan: &Plan,
        mut draft: Draft,
        ratings: &RangeInclusive<Rating>,
        watch: &mut Watch,
    ) -> ControlFlow<(), Option<Generated>> {
        for orbit in &plan.orbits {
            if draft.clues()[orbit.first()] == 0 {
                draft.toggle_orbit(*orbit);
                let rated = self.rate_up_to(&draft, *ratings.end(), watch)?;
                if rated.is_solved() && ratings.contains(&rated.rating) {
                    return Continue(Some(finished(draft, false, Some(rated))));
                }
                draft.toggle_orbit(*orbit);
            }
        }
        Continue(None)
    }

    /// The easy clues go first: a puzzle that turns hard early cannot lose many more.
    fn thin_up_to(
        &mut self,
        draft: &mut Draft,
        ceiling: Rating,
        watch: &mut Watch,
    ) -> ControlFlow<()> {
        let is_medium = ceiling.difficulty() <= Difficulty::Medium;
        self.thin_by_logic(draft, ceiling.min(PLACEMENTS), watch)?;
        if !is_medium {
            draft.retry_kept();
            self.thin_by_logic(draft, ceiling, watch)?;
        }
        Continue(())
    }

    /// Removes one orbit after another, none that makes it too hard, until it is hard enough.
    fn harden(
        &mut self,
        draft: &mut Draft,
        mut rated: Rated,
        ratings: RangeInclusive<Rating>,
        watch: &mut Watch,
    ) -> ControlFlow<(), Rated> {
        for orbit in std::mem::take(&mut draft.kept) {
            draft.untried.push(orbit);
            while let Some(cell) = draft.next_doubt(Singles::All) {
                if self.settle(draft, cell, None, watch).0 == Outcome::Stopped {
                    return Break(());
                }
            }
            if draft.clues()[orbit.first()] == 0 {
                match self.rate_up_to(draft, *ratings.end(), watch)? {
                    harder if harder.is_solved() => rated = harder,
                    _ => draft.toggle_orbit(orbit),
                }
            }
            if ratings.contains(&rated.rating) {
                break;
            }
        }
        Continue(rated)
    }

    fn rate_up_to(
        &mut self,
        draft: &Draft,
        ceiling: Rating,
        watch: &mut Watch,
    ) -> ControlFlow<(), Rated> {
        let limits = Limits { ceiling: Some(ceiling), ..Limits::default() };
        let rated = self.rater.rate(draft.puzzle(), limits, watch);
        watch.state().map_continue(|()| rated)
    }
}

fn finished(draft: Draft, is_minimal: bool, rated: Option<Rated>) -> Generated {
    Generated { puzzle: draft.to_grid(), solution: draft.solution, is_minimal, rated }
}
