//! Aligned exclusion: try every way to fill two or three base cells. A way fails if it repeats a
//! value, or takes every candidate from an excluder: a small cell that sees all of them. A
//! candidate goes if all its ways fail.

use super::prelude::*;

const WORK_PER_BASE: usize = 20;

/// A set of the excluders of the first base cell, by their place in a list.
type Excluders = u128;

struct Search<'a, const COUNT: usize> {
    board: &'a Board,
    excluders: [usize; MAX_UNITS],
    base: [usize; COUNT],
}

pub fn find<const COUNT: usize>(board: &Board, sweep: &mut Sweep) -> Flow {
    let (layout, marks) = (board.layout, &board.marks);
    let mut search = Search { board, excluders: [0; _], base: [0; COUNT] };
    let mut seen_by: [Excluders; MAX_SIZE * MAX_SIZE] = [0; _];
    let mut partners = [(0, 0); MAX_SIZE * MAX_SIZE];
    for cell in board.open() {
        let mut count = 0;
        for peer in layout.peers(cell) {
            search.excluders[count] = peer;
            count += usize::from(at_most(marks[peer], COUNT) & (marks[peer] != 0));
        }
        // With one excluder, it is only a naked set.
        if count < 2 {
            continue;
        }
        seen_by[..marks.len()].fill(0);
        for (index, &excluder) in search.excluders[..count].iter().enumerate() {
            layout.peers(excluder).for_each(|peer| seen_by[peer] |= 1 << index);
        }
        sweep.spend(count * 3 * layout.size + marks.len(), board)?;
        let mut count = 0;
        for other in cell + 1..marks.len() {
            partners[count] = (other, seen_by[other]);
            count += usize::from((marks[other] != 0) & has_two(seen_by[other]));
        }
        search.base[0] = cell;
        search.choose(sweep, 1, Excluders::MAX, &partners[..count])?;
    }
    Continue(())
}

fn has_two(set: Excluders) -> bool {
    set & set.wrapping_sub(1) != 0
}

impl<const COUNT: usize> Search<'_, COUNT> {
    fn choose(
        &mut self,
        sweep: &mut Sweep,
        chosen: usize,
        common: Excluders,
        partners: &[(usize, Excluders)],
    ) -> Flow {
        for (index, &(cell, seen)) in partners.iter().enumerate() {
            if has_two(common & seen) {
                self.base[chosen] = cell;
                if chosen + 1 < COUNT {
                    self.choose(sweep, chosen + 1, seen, &partners[index + 1..])?;
                } else {
                    let work = self.offer(sweep, common & seen);
                    sweep.spend(work, self.board)?;
                }
            }
        }
        sweep.spend(partners.len(), self.board)
    }

    fn cells(&self, excluders: Excluders) -> impl Iterator<Item = usize> {
        wide_ones(excluders).map(|index| self.excluders[index])
    }

    /// Returns the work done.
    fn offer(&self, sweep: &mut Sweep, common: Excluders) -> usize {
        let (board, base) = (self.board, self.base);
        let marks = base.map(|cell| board.marks[cell]);
        // A cell with a value that no other cell here has can always be filled, and so rules out
        // nothing. All but the cell that loses a candidate must take part.
        let excluded = self.cells(common).fold(0, |all, cell| all | board.marks[cell]);
        let clashes = |one: usize, other: usize| {
            if board.layout.sees(base[one], base[other]) { marks[other] } else { 0 }
        };
        let is_free = |one: usize| {
            marks[one] & !(0..COUNT).fold(excluded, |all, other| all | clashes(one, other)) != 0
        };
        if !at_most(which(0..COUNT, is_free), 1) {
            return WORK_PER_BASE;
        }
        let mut possible = [0; COUNT];
        self.fill(common, 0, marks, 0, &mut possible);
        if possible != marks {
            let technique =
                [Technique::AlignedPairExclusion, Technique::AlignedTripletExclusion][COUNT - 2];
            let removals = base.into_iter().zip(possible.map(|values| !values));
            sweep.remove(board, technique.step(), removals, |why| {
                let pattern = base.into_iter().chain(self.cells(common));
                pattern.for_each(|cell| why.limited(cell, board.marks[cell]));
                let (base, excluders) =
                    (why.cells(base), self.cells(common).map(|cell| why.cell(cell)));
                format!(
                    "Try each way to fill {base}, and drop those that repeat a value or leave none for {}",
                    list(excluders, "or")
                )
            });
        }
        let ways = marks[..COUNT - 1].iter().map(|marks| marks.count_ones() as usize);
        WORK_PER_BASE * ways.product::<usize>()
    }

    /// Adds to `possible` each way to fill the base from cell `next` on, given the values `taken`
    /// by the cells before it and the values `left` to each cell.
    fn fill(
        &self,
        common: Excluders,
        next: usize,
        left: [u32; COUNT],
        taken: u32,
        possible: &mut [u32; COUNT],
    ) {
        let board = self.board;
        if next + 1 == COUNT {
            let mut left = left;
            for cell in self.cells(common) {
                match board.marks[cell] & !taken {
                    0 => return,
                    last => left[next] &= if at_most(last, 1) { !last } else { !0 },
                }
            }
            if left[next] != 0 {
                possible.iter_mut().zip(left).for_each(|(possible, left)| *possible |= left);
            }
            return;
        }
        for value in ones(left[next]) {
            let mut left = left;
            left[next] = 1 << value;
            for (left, &later) in left.iter_mut().zip(&self.base).skip(next + 1) {
                *left &= !(u32::from(board.layout.sees(self.base[next], later)) << value);
            }
            self.fill(common, next + 1, left, taken | 1 << value, possible);
        }
    }
}
