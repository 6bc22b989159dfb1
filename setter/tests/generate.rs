use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use super::assert_proper;
use crate::grid::{Grid, Shape};
use crate::logic::{Difficulty, Limits, Rater, Rating};
use crate::setter::{Generated, Recipe, Setter, SetterError, Symmetry, full, random::Random};
use crate::solver::test_observers::*;
use crate::test_puzzles::*;

fn recipe(boxes: &str, symmetry: Symmetry, ratings: Option<RangeInclusive<Rating>>) -> Recipe {
    Recipe { shape: boxes.parse().unwrap(), symmetry, ratings, seed: "2027-01-04".into() }
}

fn tenths(low: u8, high: u8) -> Option<RangeInclusive<Rating>> {
    Some(Rating::from_tenths(low)..=Rating::from_tenths(high))
}

fn generate(recipe: &Recipe, indexes: Range<u64>) -> Result<Vec<Generated>, SetterError> {
    let mut made = Vec::new();
    Setter::default().generate(recipe, indexes, None, &mut (), &mut made).map(|()| made)
}

#[test]
fn full_grids_are_valid_in_every_shape() {
    let random = &mut Random::new(b"full");
    for shape in Shape::all() {
        let empty = Grid::new(shape, vec![0; shape.cell_count()]).unwrap();
        assert!((0..20).all(|_| is_solution(&empty, &full::full_grid(shape, random))), "{shape}");
    }
}

#[test]
fn every_small_full_grid_turns_up_about_as_often() {
    let (random, mut counts) = (&mut Random::new(b"fair"), HashMap::new());
    for _ in 0..288 * 200 {
        *counts.entry(full::full_grid("2x2".parse().unwrap(), random)).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 288);
    assert!(counts.values().all(|count| (130..270).contains(count)), "{:?}", counts.values());
}

#[test]
fn puzzles_of_any_rating_are_unique_and_up_to_16x16_minimal() {
    let shapes =
        ["2x2", "1x5", "2x3", "3x2", "7x1", "2x4", "3x3", "2x5", "4x3", "4x4", "3x6", "5x5"];
    for (boxes, turn) in shapes.into_iter().flat_map(|boxes| (0..5).map(move |turn| (boxes, turn)))
    {
        let recipe = recipe(boxes, Symmetry::ALL[turn], None);
        let count = if recipe.shape.size() <= 9 { 3 } else { (turn % 2) as u64 };
        for made in generate(&recipe, 0..count).unwrap() {
            assert_eq!(made.is_minimal, recipe.shape.size() <= 16);
            assert_proper(&made.puzzle, &made.solution, recipe.symmetry, made.is_minimal);
        }
    }
}

#[test]
fn ratings_are_in_the_range_and_are_those_of_the_rater() {
    let grades = Difficulty::ALL.map(|difficulty| Some(difficulty.ratings()));
    let narrow = [tenths(10, 10), tenths(17, 19), tenths(32, 32), tenths(45, 46), tenths(66, 70)];
    let mut recipes = Vec::from_iter(narrow.map(|range| recipe("3x3", Symmetry::None, range)));
    for (boxes, symmetry) in ["2x3", "1x7", "3x3", "3x4", "4x4"].into_iter().zip(Symmetry::ALL) {
        recipes.extend(grades.clone().map(|range| recipe(boxes, symmetry, range)));
    }
    for recipe in recipes {
        for made in generate(&recipe, 0..3).unwrap() {
            assert_proper(&made.puzzle, &made.solution, recipe.symmetry, made.is_minimal);
            let rated = Rater::default().rate(made.puzzle.as_puzzles(), Limits::default(), &mut ());
            assert!(recipe.ratings.as_ref().unwrap().contains(&rated.rating), "{recipe:?}");
            let known = made.rated.unwrap_or(rated);
            assert_eq!((known.rating, known.technique), (rated.rating, rated.technique));
        }
    }
}

#[test]
fn a_puzzle_depends_on_its_seed_and_index_alone() {
    for (ratings, count) in [(None, 300), (Some(Difficulty::Hard.ratings()), 12)] {
        let recipe = recipe("3x3", Symmetry::None, ratings);
        let all = generate(&recipe, 0..count).unwrap();
        let each = (0..count).flat_map(|index| generate(&recipe, index..index + 1).unwrap());
        assert_eq!(all, Vec::from_iter(each));
        let other = generate(&Recipe { seed: "2027-01-05".into(), ..recipe }, 0..count).unwrap();
        assert!(other.iter().all(|puzzle| !all.contains(puzzle)));
    }
}

#[test]
fn a_request_that_cannot_be_met_ends_with_the_cause() {
    let expert = recipe("2x2", Symmetry::None, Some(Difficulty::Expert.ratings()));
    let error = generate(&expert, 0..1).unwrap_err().to_string();
    assert!(error.starts_with("found no 4x4 puzzle that is expert"), "{error}");
    for range in [tenths(13, 14), tenths(50, 40), tenths(120, 130)] {
        let error = generate(&recipe("3x3", Symmetry::None, range), 0..1);
        std::assert_matches!(error, Err(SetterError::OffScale(_)));
    }
}

#[test]
fn stopping_leaves_only_finished_puzzles() {
    let expert = Some(Difficulty::Expert.ratings());
    for (boxes, ratings) in [("3x3", None), ("3x3", expert.clone()), ("4x4", None), ("3x4", expert)]
    {
        let (recipe, mut made) = (recipe(boxes, Symmetry::None, ratings), Vec::new());
        let ending =
            Setter::default().generate(&recipe, 0..u64::MAX, None, &mut stop_after(300), &mut made);
        assert_eq!(ending, Err(SetterError::Stopped));
        assert_eq!(made, generate(&recipe, 0..made.len() as u64).unwrap());
    }
}

/// Callers count on these. A release that changes them must say so in the changelog.
#[test]
fn seeds_keep_their_puzzles() {
    let [easy, medium, hard, expert] = Difficulty::ALL.map(|grade| Some(grade.ratings()));
    let recipes = [
        recipe("3x3", Symmetry::None, None),
        recipe("3x3", Symmetry::Rotate180, easy),
        recipe("3x3", Symmetry::Mirror, hard.clone()),
        recipe("3x3", Symmetry::None, expert.clone()),
        recipe("3x3", Symmetry::None, tenths(32, 32)),
        recipe("2x3", Symmetry::Diagonal, medium),
        recipe("4x4", Symmetry::Rotate90, None),
        recipe("4x4", Symmetry::Rotate180, expert),
        recipe("5x5", Symmetry::Rotate180, hard),
    ];
    let fingerprint = |recipe: Recipe| {
        let made = generate(&recipe, 0..2).unwrap();
        let cells = made.iter().flat_map(|made| made.puzzle.cells());
        cells.fold(0u32, |sum, &value| sum.wrapping_mul(31).wrapping_add(value.into()))
    };
    let pinned = [
        2985006879, 1260627907, 1812153251, 1106000046, 731326045, 3893278665, 3724967915,
        2226408219, 2712034506,
    ];
    assert_eq!(recipes.map(fingerprint), pinned);
}
