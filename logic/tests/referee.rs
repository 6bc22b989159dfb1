//! Follows steps as a player would, with plain pencilmarks and none of the module's tables.

use std::collections::HashSet;

use crate::grid::{Grid, Shape};
use crate::logic::{Candidate, Statement, Step, Technique};

pub struct Referee {
    shape: Shape,
    solution: Vec<u8>,
    cells: Vec<u8>,
    /// A filled cell keeps the mark of its value.
    pub marks: Vec<u32>,
}

impl Referee {
    pub fn new(puzzle: &Grid, solution: &[u8]) -> Self {
        let (shape, count) = (puzzle.shape(), solution.len());
        let marks =
            puzzle.candidates().map_or(vec![(1 << shape.size()) - 1; count], <[u32]>::to_vec);
        let mut referee = Self { shape, solution: solution.to_vec(), cells: vec![0; count], marks };
        for (cell, &value) in puzzle.cells().iter().enumerate().filter(|&(_, &value)| value != 0) {
            referee.place(Candidate { cell, value });
        }
        referee
    }

    pub fn is_full(&self) -> bool {
        self.cells == self.solution
    }

    fn has(&self, it: Candidate) -> bool {
        self.cells[it.cell] == 0 && self.marks[it.cell] >> (it.value - 1) & 1 == 1
    }

    /// The other candidates of the cell, then the value's other places in its row, column and box.
    fn rivals(&self, it: Candidate) -> [Vec<Candidate>; 4] {
        let mut rivals: [Vec<Candidate>; 4] = Default::default();
        rivals[0].extend((1..=self.shape.size() as u8).map(|value| Candidate { value, ..it }));
        let own = self.shape.units_of(it.cell);
        for cell in (0..self.cells.len()).filter(|&cell| self.has(Candidate { cell, ..it })) {
            for (kind, unit) in self.shape.units_of(cell).into_iter().enumerate() {
                rivals[1 + kind].extend((unit == own[kind]).then_some(Candidate { cell, ..it }));
            }
        }
        rivals.iter_mut().for_each(|all| all.retain(|&other| other != it && self.has(other)));
        rivals
    }

    fn place(&mut self, it: Candidate) {
        self.rivals(it).concat().into_iter().for_each(|rival| self.remove(rival));
        self.cells[it.cell] = it.value;
    }

    fn remove(&mut self, it: Candidate) {
        self.marks[it.cell] &= !(1 << (it.value - 1));
    }

    /// Asserts that `step` is right, and that its singles and links hold with the marks as they are.
    pub fn take(&mut self, step: &Step) {
        assert!(step.placed.is_empty() != step.removed.is_empty(), "{step:?}");
        assert!(step.text.ends_with('.') && !step.cells.is_empty(), "{step:?}");
        assert!(step.cells.iter().all(|&cell| self.cells[cell] == 0), "{step:?}");
        for link in &step.links {
            let rivals = self.rivals(link.to.candidate);
            let into = step.links.iter().filter(|other| other.to == link.to);
            let causes: HashSet<Statement> = into.map(|other| other.from).collect();
            let is_false =
                |&candidate: &Candidate| causes.contains(&Statement { candidate, holds: false });
            let follows = |group: &Vec<Candidate>| {
                group.contains(&link.from.candidate)
                    && (!link.to.holds || group.iter().all(is_false))
            };
            assert!(
                link.from.holds != link.to.holds && rivals.iter().any(follows),
                "{link:?} in {step:?}"
            );
        }
        for &it in &step.placed {
            assert!(self.has(it) && self.solution[it.cell] == it.value, "{step:?}");
            let rivals = self.rivals(it);
            match step.technique {
                Technique::NakedSingle => assert!(rivals[0].is_empty(), "{step:?}"),
                Technique::HiddenSingle => {
                    assert!(rivals[1 + step.units[0].kind as usize].is_empty(), "{step:?}")
                }
                _ => {}
            }
            self.place(it);
        }
        for &it in &step.removed {
            assert!(self.has(it) && self.solution[it.cell] != it.value, "{step:?}");
            self.remove(it);
        }
    }
}
