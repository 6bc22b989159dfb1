//! A pivot that holds x or y, and sees two wings that hold x or z and y or z. One wing must be z.
//! In an XYZ-wing the pivot may be z too.

use super::prelude::*;

/// `COUNT` is the number of the pivot's candidates.
pub fn find<const COUNT: usize>(board: &Board, sweep: &mut Sweep) -> Flow {
    let technique = [Technique::XyWing, Technique::XyzWing][COUNT - 2];
    let (layout, marks) = (board.layout, &board.marks);
    let mut wings = [0; MAX_UNITS];
    for pivot in board.cells_where(|marks| exactly(marks, COUNT)) {
        let mut count = 0;
        for home in layout.homes(pivot) {
            for cell in layout.cells_at(home.unit(), board.narrow_cells(home.unit(), 2)) {
                wings[count] = cell;
                count += usize::from(exactly(marks[cell] & marks[pivot], COUNT - 1));
            }
        }
        for (index, &one) in wings[..count].iter().enumerate() {
            for &other in &wings[..index] {
                let shared = marks[one] & marks[other];
                if !((marks[one] ^ marks[other] == marks[pivot] & !shared) & exactly(shared, 1)) {
                    continue;
                }
                let sees_all = |&cell: &usize| {
                    board.any(cell, shared)
                        && layout.sees(cell, other)
                        && (COUNT == 2 || layout.sees(cell, pivot))
                };
                let removals = layout.peers(one).filter(sees_all).map(|cell| (cell, shared));
                sweep.remove(board, technique.step(), removals, |why| {
                    [pivot, one, other].into_iter().for_each(|cell| why.limited(cell, marks[cell]));
                    let [options, z] = [marks[pivot], shared].map(|values| why.values(values, "or"));
                    let [x, y] = [one, other].map(|wing| why.values(marks[wing] & !shared, "or"));
                    let [pivot, one, other] = [pivot, one, other].map(|cell| why.cell(cell));
                    format!("{pivot} is {options}. If it is {x}, {one} is {z}; if it is {y}, {other} is {z}")
                });
            }
        }
        sweep.spend(4 * layout.size + count * count, board)?;
    }
    Continue(())
}
