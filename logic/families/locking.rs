//! A value whose places in one unit all lie in a second, which then has it nowhere else.
//! From a box to a line that is pointing, and from a line to a box it is claiming.

use super::prelude::*;
use crate::logic::layout::{KINDS, Side};

#[derive(Clone, Copy)]
struct Lock {
    value: usize,
    /// The unit in which the value is confined, and the one that loses it.
    from: Side,
    to: Side,
    is_pointing: bool,
}

pub fn indirect(board: &Board, sweep: &mut Sweep) -> Flow {
    each_lock(board, sweep, |sweep, lock @ Lock { value, to, .. }| {
        let technique = if lock.is_pointing { Technique::Pointing } else { Technique::Claiming };
        let losers =
            board.layout.cells_at(to.unit, board.places_of(to.unit, value) & !to.positions);
        let removals = losers.map(|cell| (cell, 1 << value));
        sweep.remove(board, technique.step(), removals, |why| lock.explain(why));
    })
}

/// A lock that leaves a hidden single in a unit of the kind that it started from.
pub fn direct(board: &Board, sweep: &mut Sweep) -> Flow {
    let layout = board.layout;
    each_lock(board, sweep, |sweep, lock @ Lock { value, from, to, is_pointing }| {
        let technique =
            if is_pointing { Technique::DirectPointing } else { Technique::DirectClaiming };
        for &Side { unit, positions, .. } in layout.crossed(to.unit) {
            let left = board.places_of(unit, value) & !positions;
            if exactly(left, 1) & (layout.units[unit].kind == layout.units[from.unit].kind) {
                let cell = layout.cell_at(unit, first(left));
                sweep.place(board, technique.step(), (cell, value), |why| {
                    let cause = lock.explain(why);
                    why.grounds.cells.push(cell);
                    why.absent_outside(unit, 1 << value, left | positions);
                    let (unit, cell, value) = (why.unit(unit), why.cell(cell), why.value(value));
                    format!("{cause}. So in {unit}, only {cell} can hold {value}")
                });
            }
        }
    })
}

/// Every lock that removes something: a value of a crossing that one of its two units has
/// elsewhere, and the other does not.
fn each_lock(board: &Board, sweep: &mut Sweep, found: impl Fn(&mut Sweep, Lock)) -> Flow {
    let (crossings, marks) = (&board.layout.crossings, &board.marks[..]);
    // For each cut, the values in one of its parts, and those in two.
    let mut tallies = [[0u32; 2]; KINDS * MAX_UNITS];
    let mut inside = [0; MAX_SIZE * MAX_SIZE];
    for (inside, crossing) in inside.iter_mut().zip(crossings) {
        *inside = crossing.cells.iter().fold(0, |all, &cell| all | marks[usize::from(cell)]);
        for side in &crossing.sides {
            let [once, twice] = &mut tallies[side.cut];
            *twice |= *once & *inside;
            *once |= *inside;
        }
    }
    for (&inside, crossing) in inside.iter().zip(crossings) {
        let [the_box, line] = crossing.sides;
        let [in_box, in_line] = [tallies[the_box.cut][1], tallies[line.cut][1]];
        for value in ones(inside & (in_box ^ in_line)) {
            let is_pointing = in_line >> value & 1 == 1;
            let (from, to) = if is_pointing { (the_box, line) } else { (line, the_box) };
            found(sweep, Lock { value, from, to, is_pointing });
        }
    }
    sweep.spend(4 * marks.len(), board)
}

impl Lock {
    fn explain(&self, why: &mut Why) -> String {
        why.confined(self.from.unit, 1 << self.value, self.from.positions);
        let (from, to) = (why.unit(self.from.unit), why.unit(self.to.unit));
        format!("In {from}, the {} can only go in {to}", why.value(self.value))
    }
}
