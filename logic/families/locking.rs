//! A value whose places in one unit all lie in a second, which then has it nowhere else.
//! From a box to a line that is pointing, and from a line to a box it is claiming.

use super::prelude::*;
use crate::logic::layout::Crossing;

struct Lock {
    unit: usize,
    value: usize,
    crossing: Crossing,
    is_pointing: bool,
}

pub fn indirect(board: &Board, sweep: &mut Sweep) -> Flow {
    each_lock(board, sweep, sweep.since, |sweep, lock| {
        let Lock { value, crossing: Crossing { other, there, .. }, .. } = lock;
        let technique = if lock.is_pointing { Technique::Pointing } else { Technique::Claiming };
        let losers = board.layout.cells_at(other, board.places_of(other, value) & !there);
        let removals = losers.map(|cell| (cell, 1 << value));
        sweep.remove(board, technique.step(), removals, |why| lock.explain(why));
    })
}

/// A lock that leaves a hidden single in a unit of the kind that it started from.
pub fn direct(board: &Board, sweep: &mut Sweep) -> Flow {
    let layout = board.layout;
    each_lock(board, sweep, 0, |sweep, lock| {
        let Lock { unit, value, crossing, is_pointing } = lock;
        let technique =
            if is_pointing { Technique::DirectPointing } else { Technique::DirectClaiming };
        for &Crossing { other: third, there, .. } in layout.crossings(crossing.other) {
            let left = board.places_of(third, value) & !there;
            if exactly(left, 1)
                && third != unit
                && layout.units[third].kind == layout.units[unit].kind
            {
                let cell = layout.cell_at(third, first(left));
                sweep.place(board, technique.step(), (cell, value), |why| {
                    let cause = lock.explain(why);
                    why.grounds.cells.push(cell);
                    why.absent_outside(third, 1 << value, left | there);
                    let (third, cell, value) = (why.unit(third), why.cell(cell), why.value(value));
                    format!("{cause}. So in {third}, only {cell} can hold {value}")
                });
            }
        }
    })
}

/// Every lock that removes something, in the units that have changed since `age`.
fn each_lock(board: &Board, sweep: &mut Sweep, age: Age, found: impl Fn(&mut Sweep, Lock)) -> Flow {
    let layout = board.layout;
    for unit in board.units_since(age, 1) {
        let is_pointing = layout.units[unit].kind == UnitKind::Box;
        // Boxes come first, and pointing is the easier.
        if !is_pointing && sweep.is_content() {
            break;
        }
        let (places, crossings) = (board.places(unit), layout.crossings(unit));
        for &crossing in crossings {
            let confined = which(places, |&places| places & !crossing.here == 0);
            for value in ones(confined & board.missing[unit]) {
                if board.places_of(crossing.other, value) & !crossing.there != 0 {
                    found(sweep, Lock { unit, value, crossing, is_pointing });
                }
            }
        }
        sweep.spend(crossings.len() * layout.size, board)?;
    }
    Continue(())
}

impl Lock {
    fn explain(&self, why: &mut Why) -> String {
        why.confined(self.unit, 1 << self.value, self.crossing.here);
        let (unit, other) = (why.unit(self.unit), why.unit(self.crossing.other));
        format!("In {unit}, {} can only go in {other}", why.value(self.value))
    }
}
