//! What unique loops and graves share. Each is a pattern that would give a puzzle two solutions, if
//! its cells had no extra candidates. So one of those, the guardians, is true.

use super::prelude::*;

pub struct Guarded<'a> {
    pub board: &'a Board,
    pub technique: Technique,
    /// The cells that have guardians, each with its set of them.
    pub guards: &'a [(usize, u32)],
    /// Describes the pattern.
    pub pattern: &'a dyn Fn(&mut Why) -> String,
}

impl Guarded<'_> {
    /// The values of all the guardians.
    pub fn values(&self) -> u32 {
        self.guards.iter().fold(0, |all, &(_, values)| all | values)
    }

    /// The units that hold every guardian, each with their positions there.
    pub fn units(&self) -> impl Iterator<Item = (usize, u32)> {
        let layout = self.board.layout;
        layout.homes(self.guards[0].0).iter().filter_map(move |home| {
            let position = |cell| layout.homes(cell).iter().find(|it| it.unit() == home.unit());
            let add = |all: u32, &(cell, _): &(usize, u32)| Some(all | position(cell)?.bit());
            Some((home.unit(), self.guards.iter().try_fold(0, add)?))
        })
    }

    pub fn explain(&self, why: &mut Why) -> String {
        let pattern = (self.pattern)(why);
        let escape =
            |&(cell, values)| format!("{} is {}", why.cell(cell), why.values(values, "or"));
        let escapes = list(self.guards.iter().map(escape), "or");
        format!("{pattern}. The puzzle has one solution, and escapes that only if {escapes}")
    }

    /// Type 1: the guardians are all in one cell.
    pub fn one_cell(&self, sweep: &mut Sweep, rating: Rating) {
        let removals = self.guards.iter().map(|&(cell, values)| (cell, !values));
        sweep.remove(self.board, (rating, self.technique), removals, |why| self.explain(why));
    }

    /// Type 2: they all have one value.
    pub fn one_value(&self, sweep: &mut Sweep, rating: Rating) {
        let (layout, value) = (self.board.layout, self.values());
        let sees_all = |&cell: &usize| {
            self.board.any(cell, value)
                && self.guards.iter().all(|guard| layout.sees(cell, guard.0))
        };
        let removals = layout.peers(self.guards[0].0).filter(sees_all).map(|cell| (cell, value));
        sweep.remove(self.board, (rating, self.technique), removals, |why| self.explain(why));
    }

    /// Type 3: they act as one cell of a naked set of `count` cells, in one of their `units`.
    pub fn naked_set(
        &self,
        sweep: &mut Sweep,
        rating: Rating,
        (unit, guarded): (usize, u32),
        count: usize,
    ) -> Flow {
        let (board, layout, extra) = (self.board, self.board.layout, self.values());
        if !at_most(extra, count) || !sweep.wants(rating) {
            return Continue(());
        }
        let marks = |at: usize| {
            if at == first(guarded) { extra } else { board.marks[layout.cell_at(unit, at)] }
        };
        let among = which(0..layout.size, |at| at_most(marks(at), count)) & board.vacant[unit];
        let work =
            locked_sets(among & !(guarded & (guarded - 1)), marks, count, |positions, values| {
                if positions & guarded == 0 {
                    return;
                }
                let losers = layout.cells_at(unit, layout.all() & !positions & !guarded);
                sweep.remove(
                    board,
                    (rating, self.technique),
                    losers.map(|cell| (cell, values)),
                    |why| {
                        let partners = || layout.cells_at(unit, positions & !guarded);
                        partners().for_each(|cell| why.limited(cell, values));
                        let (cause, unit, partners) =
                            (self.explain(why), why.unit(unit), why.cells(partners()));
                        format!(
                            "{cause}. With {partners}, that uses up {} in {unit}",
                            why.values(values, "and")
                        )
                    },
                );
            });
        sweep.spend(work, board)
    }

    /// Type 4: two cells have guardians, and one of the two must hold `value`, which is no guardian.
    pub fn locked_value(&self, sweep: &mut Sweep, rating: Rating, value: usize) {
        let board = self.board;
        for (unit, guarded) in self.units().filter(|&(unit, at)| board.places_of(unit, value) == at)
        {
            let removals = self.guards.iter().map(|&(cell, extra)| (cell, !extra & !(1 << value)));
            sweep.remove(board, (rating, self.technique), removals, |why| {
                why.confined(unit, 1 << value, guarded);
                let (cause, unit) = (self.explain(why), why.unit(unit));
                format!(
                    "{cause}. The other of those two cells must take the {} of {unit}",
                    why.value(value)
                )
            });
        }
    }
}
