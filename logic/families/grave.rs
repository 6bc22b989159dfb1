//! The bivalue universal grave: every open cell has two candidates, and every value two places in
//! each unit that lacks it. Whatever solves that, the other candidates solve it too.

use super::guardians::Guarded;
use super::prelude::*;

const ONE_VALUE: Rating = Rating(57);
const LOCKED_VALUE: Rating = Rating(57);
const NAKED_PAIR: Rating = Rating(58);
const LARGEST_SET: usize = 6;

pub fn find(board: &Board, sweep: &mut Sweep) -> Flow {
    sweep.spend(board.marks.len(), board)?;
    let Some(guards) = guards(board) else { return Continue(()) };
    let pattern = &|why: &mut Why| {
        why.grounds.absent.extend(board.marks.iter().map(|marks| !marks).enumerate());
        why.grounds.cells.extend(guards.iter().map(|&(cell, _)| cell));
        "With two values in each cell, and two places for each in a unit, solutions come in pairs"
            .to_owned()
    };
    let technique = Technique::BivalueUniversalGrave;
    let guarded = Guarded { board, technique, guards: &guards, pattern };
    if guards.len() == 1 {
        guarded.one_cell(sweep, technique.base());
    } else if at_most(guarded.values(), 1) {
        guarded.one_value(sweep, ONE_VALUE);
    } else {
        for unit in guarded.units() {
            for count in 2..=LARGEST_SET {
                guarded.naked_set(sweep, NAKED_PAIR.plus(count - 2), unit, count)?;
            }
        }
    }
    if let [(one, _), (other, _)] = guards[..] {
        for value in ones(board.marks[one] & board.marks[other] & !guarded.values()) {
            guarded.locked_value(sweep, LOCKED_VALUE, value);
        }
    }
    Continue(())
}

/// The candidates without which the board is a grave. Each must show as the only cell of more than
/// two candidates among more than two places in some unit.
fn guards(board: &Board) -> Option<Vec<(usize, u32)>> {
    let layout = board.layout;
    let crowded = || {
        (0..layout.units.len()).flat_map(|unit| {
            let values = ones(board.missing[unit] & !board.narrow_values(unit, 2));
            values.map(move |value| {
                (unit, value, board.places_of(unit, value) & !board.narrow_cells(unit, 2))
            })
        })
    };
    // This settles nearly every board, before anything is allocated.
    if crowded().any(|(unit, value, wide)| !at_most(board.places_of(unit, value) & !wide, 2)) {
        return None;
    }
    let mut grave = [0; MAX_SIZE * MAX_SIZE];
    grave[..board.marks.len()].copy_from_slice(&board.marks);
    for (unit, value, wide) in crowded().filter(|&(.., wide)| exactly(wide, 1)) {
        grave[layout.cell_at(unit, first(wide))] &= !(1 << value);
    }
    let has_two_places = |unit| {
        let places = |value: usize| which(layout.cells(unit), |cell| grave[cell] >> value & 1 == 1);
        ones(board.missing[unit]).all(|value| exactly(places(value), 2))
    };
    if !board.open().all(|cell| exactly(grave[cell], 2))
        || !(0..layout.units.len()).all(has_two_places)
    {
        return None;
    }
    let extras = board.open().map(|cell| (cell, board.marks[cell] & !grave[cell]));
    Some(extras.filter(|&(_, extra)| extra != 0).collect()).filter(|all: &Vec<_>| !all.is_empty())
}
