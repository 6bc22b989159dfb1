//! A value with one place left in a unit, or a cell with one value left.

use std::hint::select_unpredictable;

use super::prelude::*;
use crate::logic::layout::{LANES, PADDED_UNITS};

const LAST_CELL: Rating = Rating(10);
const IN_A_BOX: Rating = Rating(12);
const IN_A_LINE: Rating = Rating(15);

/// The values whose lone places fit in one word.
const VALUES_PER_WORD: usize = u64::BITS as usize / LANES;

pub fn hidden(board: &Board, sweep: &mut Sweep) -> Flow {
    let layout = board.layout;
    let boxes = layout.units_of_kind(UnitKind::Box).end;
    for (units, rating) in [(0..boxes, IN_A_BOX), (boxes..layout.units.len(), IN_A_LINE)] {
        for at in units.clone().step_by(LANES) {
            let at = at.min(PADDED_UNITS - LANES);
            let wanted = which(at..at + LANES, |unit| units.contains(&unit));
            let mut lone = [[0u16; VALUES_PER_WORD]; MAX_SIZE.div_ceil(VALUES_PER_WORD)];
            board.lone_places(at, lone.as_flattened_mut());
            for (word, lone) in lone[..layout.size.div_ceil(VALUES_PER_WORD)].iter().enumerate() {
                let mut lone = lone
                    .iter()
                    .rfold(0, |all, &lone| all << LANES | u64::from(lone & wanted as u16));
                while lone != 0 {
                    let bit = lone.trailing_zeros() as usize;
                    lone &= lone - 1;
                    offer(
                        board,
                        sweep,
                        rating,
                        at + bit % LANES,
                        word * VALUES_PER_WORD + bit / LANES,
                    );
                }
            }
        }
        if sweep.is_content() {
            break;
        }
    }
    sweep.spend(layout.cell_count() / 2, board)
}

#[inline(always)]
fn offer(board: &Board, sweep: &mut Sweep, rating: Rating, unit: usize, value: usize) {
    let place = board.places_of(unit, value);
    let cell = board.layout.cell_at(unit, first(place));
    let is_last = board.vacant[unit] == place;
    let step = (select_unpredictable(is_last, LAST_CELL, rating), Technique::HiddenSingle);
    sweep.place(board, step, (cell, value), move |why| {
        why.confined(unit, 1 << value, place);
        let (unit, cell, value) = (why.unit(unit), why.cell(cell), why.value(value));
        match is_last {
            true => format!("The last open cell of {unit} is {cell}, so it holds {value}"),
            false => format!("In {unit}, only {cell} can hold {value}"),
        }
    });
}

pub fn naked(board: &Board, sweep: &mut Sweep) -> Flow {
    for cell in board.cells_where(|marks| exactly(marks, 1)) {
        let value = first(board.marks[cell]);
        sweep.place(board, Technique::NakedSingle.step(), (cell, value), |why| {
            why.limited(cell, 1 << value);
            format!("The only value left for {} is {}", why.cell(cell), why.value(value))
        });
    }
    sweep.spend(board.marks.len(), board)
}
