//! One form for all the shuffles of a puzzle.

mod least;
mod sorted;

use std::time::Duration;

use super::{Setter, SetterError};
use crate::grid::{Grid, Shape};
use crate::solver::{Observer, Watch};
pub(super) use least::Least;

/// The lines of a larger Latin square have too many orders to search, if its values can repeat.
const MAX_LATIN_SIZE_WITH_REPEATS: usize = 6;

/// The grid that stands for a puzzle and its copies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Canonical {
    /// A shuffle of the puzzle. Two puzzles with the same form are always copies of each other.
    pub form: Grid,
    /// Which copies are sure to have the same form.
    pub copies: Copies,
}

/// The kinds of copy that a canonical form finds. Transposing counts only if it keeps the shape of
/// the boxes, or in a Latin square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Copies {
    /// Any mix of relabelling, transposing, and swapping bands, stacks, or the lines within one.
    Shuffled,
    /// Relabelled or transposed copies only. This is left for large grids that are very regular,
    /// such as full ones, and for Latin squares from 7x7 up that repeat a value.
    Relabelled,
}

/// The groups within which lines can be swapped. A Latin square has one band and one stack.
#[derive(Clone, Copy, Default)]
struct Groups {
    band_height: usize,
    stack_width: usize,
}

impl Groups {
    fn of(shape: Shape) -> Self {
        match (shape.rows(), shape.columns()) {
            (1, size) | (size, 1) => Self { band_height: size, stack_width: size },
            (band_height, stack_width) => Self { band_height, stack_width },
        }
    }

    fn can_transpose(self) -> bool {
        self.band_height == self.stack_width
    }
}

impl Setter {
    /// The canonical form of any grid of givens, solvable or not. Up to 9x9 it is the least string
    /// over all shuffles, with blanks as 0.
    pub fn canonicalize(
        &mut self,
        puzzle: &Grid,
        time_limit: Option<Duration>,
        observer: &mut dyn Observer,
    ) -> Result<Canonical, SetterError> {
        let (shape, cells) = (puzzle.shape(), super::givens_of(puzzle)?);
        let (size, groups) = (shape.size(), Groups::of(shape));
        let watch = &mut Watch::new(time_limit, observer);
        let has_too_many_orders = size > least::LARGEST_SEARCHED
            || groups.band_height == size
                && size > MAX_LATIN_SIZE_WITH_REPEATS
                && !puzzle.conflicts().is_empty();
        let (form, copies) = if has_too_many_orders {
            watch.report(cells).continue_value().ok_or(SetterError::Stopped)?;
            without_search(groups, cells)
        } else {
            (self.least.find(groups, cells, watch).ok_or(SetterError::Stopped)?, Copies::Shuffled)
        };
        Ok(Canonical { form: super::grid(shape, form), copies })
    }
}

fn without_search(groups: Groups, cells: &[u8]) -> (Vec<u8>, Copies) {
    let size = cells.len().isqrt();
    let mut views = vec![cells.to_vec()];
    if groups.can_transpose() {
        views.push((0..cells.len()).map(|cell| cells[cell % size * size + cell / size]).collect());
    }
    let (forms, copies) = match views.iter().map(|view| sorted::sorted(groups, view)).collect() {
        Some(sorted) => (sorted, Copies::Shuffled),
        None => (views, Copies::Relabelled),
    };
    (forms.into_iter().map(relabelled).min().unwrap_or_default(), copies)
}

/// Labels the values in the order of their first appearance.
fn relabelled(mut cells: Vec<u8>) -> Vec<u8> {
    let (mut labels, mut count) = (vec![0; cells.len().isqrt() + 1], 0);
    for value in cells.iter_mut().filter(|value| **value != 0) {
        let label = &mut labels[usize::from(*value)];
        if *label == 0 {
            count += 1;
            *label = count;
        }
        *value = *label;
    }
    cells
}
