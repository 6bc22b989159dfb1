//! A value with one place left in a unit, or a cell with one value left.

use super::prelude::*;

const LAST_CELL: Rating = Rating(10);
const IN_A_BOX: Rating = Rating(12);
const IN_A_LINE: Rating = Rating(15);

pub fn hidden(board: &Board, sweep: &mut Sweep) -> Flow {
    let layout = board.layout;
    let boxes = layout.units_of_kind(UnitKind::Box);
    hidden_in(board, sweep, boxes.clone(), IN_A_BOX)?;
    if sweep.is_content() {
        return Continue(());
    }
    hidden_in(board, sweep, boxes.end..layout.units.len(), IN_A_LINE)
}

fn hidden_in(board: &Board, sweep: &mut Sweep, units: Range<usize>, rating: Rating) -> Flow {
    let (layout, marks) = (board.layout, &board.marks[..]);
    for unit in units.clone() {
        let tally =
            |(once, twice): (u32, u32), cell| (once | marks[cell], twice | once & marks[cell]);
        let (once, twice) = layout.cells(unit).fold((0, 0), tally);
        for value in ones(once & !twice) {
            let place = which(layout.cells(unit), |cell| marks[cell] >> value & 1 == 1);
            let cell = layout.cell_at(unit, first(place));
            let is_last = at_most(board.missing[unit], 1);
            let step = (if is_last { LAST_CELL } else { rating }, Technique::HiddenSingle);
            sweep.place(board, step, (cell, value), |why| {
                why.confined(unit, 1 << value, place);
                let (unit, cell, value) = (why.unit(unit), why.cell(cell), why.value(value));
                match is_last {
                    true => format!("The last open cell of {unit} is {cell}, so it holds {value}"),
                    false => format!("In {unit}, only {cell} can hold {value}"),
                }
            });
        }
    }
    sweep.spend(units.len() * layout.size, board)
}

pub fn naked(board: &Board, sweep: &mut Sweep) -> Flow {
    for (cell, &marks) in board.marks.iter().enumerate() {
        if exactly(marks, 1) {
            sweep.place(board, Technique::NakedSingle.step(), (cell, first(marks)), |why| {
                why.limited(cell, marks);
                format!("The only value left for {} is {}", why.cell(cell), why.value(first(marks)))
            });
        }
    }
    sweep.spend(board.marks.len(), board)
}
