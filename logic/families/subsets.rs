//! Some cells of a unit that can hold only as many values (naked), or some values that have only
//! as many cells (hidden).
//!
//! In a unit with few open cells, each kind is the other kind seen in the remaining cells, and the
//! smaller of the two has been tried already. So such units are passed over.

use super::prelude::*;

pub fn naked<const COUNT: usize>(board: &Board, sweep: &mut Sweep) -> Flow {
    let technique =
        [Technique::NakedPair, Technique::NakedTriplet, Technique::NakedQuad][COUNT - 2];
    let layout = board.layout;
    let has_enough = |unit| !at_most(board.narrow_cells(unit, COUNT), COUNT - 1);
    for unit in board.units_since(sweep.since, 2 * COUNT - 1, has_enough) {
        let marks = |position| board.marks[layout.cell_at(unit, position)];
        let work =
            locked_sets(board.narrow_cells(unit, COUNT), marks, COUNT, |positions, values| {
                let places = ones(values).fold(0, |all, value| all | board.places_of(unit, value));
                let removals =
                    layout.cells_at(unit, places & !positions).map(|cell| (cell, values));
                sweep.remove(board, technique.step(), removals, |why| {
                    layout.cells_at(unit, positions).for_each(|cell| why.limited(cell, values));
                    let (unit, cells) =
                        (why.unit(unit), why.cells(layout.cells_at(unit, positions)));
                    format!(
                        "In {unit}, {cells} can hold only {}, and use them up",
                        why.values(values, "and")
                    )
                });
            });
        sweep.spend(work, board)?;
    }
    Continue(())
}

pub fn hidden<const COUNT: usize>(board: &Board, sweep: &mut Sweep) -> Flow {
    let technique =
        [Technique::HiddenPair, Technique::HiddenTriplet, Technique::HiddenQuad][COUNT - 2];
    each_hidden::<COUNT>(board, sweep, 2 * COUNT, |sweep, unit, values, positions| {
        let removals = board.layout.cells_at(unit, positions).map(|cell| (cell, !values));
        sweep.remove(board, technique.step(), removals, |why| {
            explain_hidden(why, board, unit, values, positions)
        });
    })
}

/// A hidden set that leaves a hidden single in its own unit.
pub fn direct<const COUNT: usize>(board: &Board, sweep: &mut Sweep) -> Flow {
    let technique = [Technique::DirectHiddenPair, Technique::DirectHiddenTriplet][COUNT - 2];
    each_hidden::<COUNT>(board, sweep, COUNT, |sweep, unit, values, positions| {
        for value in ones(board.missing[unit] & !values) {
            let left = board.places_of(unit, value) & !positions;
            if exactly(left, 1) {
                let cell = board.layout.cell_at(unit, first(left));
                sweep.place(board, technique.step(), (cell, value), |why| {
                    let cause = explain_hidden(why, board, unit, values, positions);
                    why.confined(unit, 1 << value, positions | left);
                    format!("{cause}. That leaves only {} for {}", why.cell(cell), why.value(value))
                });
            }
        }
    })
}

/// Calls `found` with the unit, values and positions of each hidden set, in the units that have
/// more than `open` open cells.
fn each_hidden<const COUNT: usize>(
    board: &Board,
    sweep: &mut Sweep,
    open: usize,
    found: impl Fn(&mut Sweep, usize, u32, u32),
) -> Flow {
    let has_enough = |unit| !at_most(board.narrow_values(unit, COUNT), COUNT - 1);
    for unit in board.units_since(sweep.since, open, has_enough) {
        let places = |value| board.places_of(unit, value);
        let work =
            locked_sets(board.narrow_values(unit, COUNT), places, COUNT, |values, positions| {
                found(sweep, unit, values, positions)
            });
        sweep.spend(work, board)?;
    }
    Continue(())
}

fn explain_hidden(
    why: &mut Why,
    board: &Board,
    unit: usize,
    values: u32,
    positions: u32,
) -> String {
    why.confined(unit, values, positions);
    let cells = why.cells(board.layout.cells_at(unit, positions));
    format!(
        "In {}, the values {} can only go in {cells}, and fill them",
        why.unit(unit),
        why.values(values, "and")
    )
}
