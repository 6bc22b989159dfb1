//! Unique rectangles and loops: cells that all may hold the same two values, two to each unit that
//! they touch. If they held only those, the two could be swapped for a second solution.

use super::guardians::Guarded;
use super::prelude::*;

const LARGEST_SET: usize = 4;
const WORK_PER_CELL: usize = 20;

/// A loop being grown from its first cell with just the two values.
struct Search<'a> {
    board: &'a Board,
    values: [usize; 2],
    pair: u32,
    cells: [usize; 2 * MAX_SIZE],
    guards: [(usize, u32); 2 * MAX_SIZE],
}

#[derive(Clone, Copy, Default)]
struct Progress {
    cells: usize,
    guards: usize,
    extra: u32,
    /// The cells take the two values by turns. These are the units that have each.
    units: [u128; 2],
}

/// One loop's step often spoils another loop, so the scale depends on taking them one at a time.
pub fn find(board: &Board, sweep: &mut Sweep) -> Flow {
    sweep.singly(|sweep| find_all(board, sweep))
}

fn find_all(board: &Board, sweep: &mut Sweep) -> Flow {
    let mut search = Search { board, values: [0; 2], pair: 0, cells: [0; _], guards: [(0, 0); _] };
    for cell in board.cells_where(|marks| exactly(marks, 2)) {
        let pair = board.marks[cell];
        search.values = [first(pair), first(pair & (pair - 1))];
        search.pair = pair;
        search.cells[0] = cell;
        let units = [board.layout.unit_set(cell), 0];
        search.grow(sweep, Progress { cells: 1, units, ..Progress::default() })?;
    }
    Continue(())
}

impl Search<'_> {
    /// Tries each way to give a second cell to a unit that has one.
    fn grow(&mut self, sweep: &mut Sweep, so_far: Progress) -> Flow {
        let (board, layout) = (self.board, self.board.layout);
        sweep.spend(WORK_PER_CELL, board)?;
        let lopsided = so_far.units[0] ^ so_far.units[1];
        if lopsided == 0 {
            return self.offer(sweep, so_far);
        }
        let unit = lopsided.trailing_zeros() as usize;
        let side = (so_far.units[0] >> unit & 1) as usize;
        let [one, other] = self.values.map(|value| board.places_of(unit, value));
        for cell in layout.cells_at(unit, one & other) {
            let extra = board.marks[cell] & !self.pair;
            let mut next = so_far;
            next.cells += 1;
            next.guards += usize::from(extra != 0);
            next.extra |= extra;
            next.units[side] |= layout.unit_set(cell);
            let is_taken = (layout.unit_set(cell) & so_far.units[side] != 0)
                || self.cells[..so_far.cells].contains(&cell);
            let is_found_before = (extra == 0) & (cell < self.cells[0]);
            let is_useful = (next.guards <= 2) | at_most(next.extra, 1);
            if !is_taken & !is_found_before & is_useful {
                self.cells[so_far.cells] = cell;
                self.guards[so_far.guards] = (cell, extra);
                self.grow(sweep, next)?;
            }
        }
        Continue(())
    }

    fn offer(&self, sweep: &mut Sweep, found: Progress) -> Flow {
        let cells = &self.cells[..found.cells];
        let (rating, technique) = match cells.len() {
            4 => Technique::UniqueRectangle.step(),
            6 => Technique::UniqueLoop.step(),
            8 => (Rating(47), Technique::UniqueLoop),
            _ => (Rating(50), Technique::UniqueLoop),
        };
        let pattern = &|why: &mut Why| {
            cells.iter().for_each(|&cell| why.limited(cell, self.board.marks[cell]));
            let values = why.values(self.pair, "and");
            format!(
                "If {} held only {values}, the two could change places",
                why.cells(cells.iter().copied())
            )
        };
        let guards = &self.guards[..found.guards];
        let guarded = Guarded { board: self.board, technique, guards, pattern };
        match guards.len() {
            0 => {}
            1 => guarded.one_cell(sweep, rating),
            _ if at_most(found.extra, 1) => guarded.one_value(sweep, rating),
            _ => {
                for unit in guarded.units() {
                    let open = self.board.missing[unit.0].count_ones() as usize;
                    for count in 2..=LARGEST_SET.min(open / 2) {
                        guarded.naked_set(sweep, rating.plus(count - 1), unit, count)?;
                        if 2 * count < open {
                            self.hidden_set(&guarded, sweep, rating.plus(count - 2), unit, count)?;
                        }
                    }
                }
            }
        }
        if guards.len() == 2 {
            self.values.into_iter().for_each(|value| guarded.locked_value(sweep, rating, value));
        }
        Continue(())
    }

    /// Type 3 again: at most one of the two guarded cells takes a value of the pair, so they act as
    /// one cell of a hidden set of `count` values.
    fn hidden_set(
        &self,
        guarded: &Guarded,
        sweep: &mut Sweep,
        rating: Rating,
        (unit, at): (usize, u32),
        count: usize,
    ) -> Flow {
        let (board, layout) = (self.board, self.board.layout);
        let mut places = [0; MAX_SIZE];
        for value in ones(board.missing[unit] & !guarded.values()) {
            places[value] = board.places_of(unit, value) & !(1 << first(at));
        }
        let work = locked_sets(
            narrow(&places[..layout.size], count),
            |value| places[value],
            count,
            |values, positions| {
                if values & self.pair != self.pair {
                    return;
                }
                let partners = || layout.cells_at(unit, positions & !at);
                sweep.remove(board, (rating, guarded.technique), partners().map(|cell| (cell, !values)), |why| {
                why.confined(unit, values, positions | at);
                let (cause, unit, partners) = (guarded.explain(why), why.unit(unit), why.cells(partners()));
                let values = why.values(values, "and");
                format!("{cause}. In {unit}, the values {values} then fill the other of those two cells and {partners}")
            });
            },
        );
        sweep.spend(work, board)
    }
}
