//! Some rows in which a value has places in only as many columns, or the other way round.

use super::prelude::*;

pub fn find<const COUNT: usize>(board: &Board, sweep: &mut Sweep) -> Flow {
    let technique = [Technique::XWing, Technique::Swordfish, Technique::Jellyfish][COUNT - 2];
    let layout = board.layout;
    // A position in a row is the number of a column, and the reverse.
    let [rows, columns] =
        [UnitKind::Row, UnitKind::Column].map(|kind| layout.units_of_kind(kind).start);
    for value in ones(board.values_since(sweep.since)) {
        for (base, cover) in [(columns, rows), (rows, columns)] {
            let places = &board.places(value)[base..base + layout.size];
            // With fewer lines open, the others make a smaller fish the other way round.
            if at_most(which(places, |&set| set != 0), 2 * COUNT - 1) {
                break;
            }
            let work = locked_sets(
                narrow(places, COUNT),
                |line| places[line],
                COUNT,
                |bases, covers| {
                    let losers = ones(covers).flat_map(|line| {
                        layout.cells_at(cover + line, board.places_of(cover + line, value) & !bases)
                    });
                    sweep.remove(
                        board,
                        technique.step(),
                        losers.map(|cell| (cell, 1 << value)),
                        |why| {
                            ones(bases)
                                .for_each(|line| why.confined(base + line, 1 << value, covers));
                            let bases = list(ones(bases).map(|line| why.unit(base + line)), "and");
                            let covers =
                                list(ones(covers).map(|line| why.unit(cover + line)), "and");
                            format!("In {bases}, the {} can only go in {covers}", why.value(value))
                        },
                    );
                },
            );
            sweep.spend(layout.size + work, board)?;
        }
    }
    Continue(())
}
