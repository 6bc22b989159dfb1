//! Where the techniques hand in their steps, for a rating and for a hint alike.
//!
//! A hint keeps the one easiest step, and has it explained. A rating is a maximum, so it keeps
//! every step that is no harder than the puzzle has been so far or, failing those, all of the
//! easiest. It asks for no explanation.

use std::mem::take;

use super::board::{Age, Board, Effect};
use super::meter::{Flow, Meter};
use super::step::{Draft, Why};
use super::{Rating, Technique};
use crate::grid::text::Symbols;

pub struct Sweep<'a> {
    pub meter: Meter<'a>,
    /// The family at work has nothing to find in what has not changed since this age.
    pub since: Age,
    /// Steps up to this rating count as equally easy.
    pub level: Rating,
    /// Steps above this rating are passed over, which sets the flag.
    pub bound: Rating,
    pub has_passed_over: bool,
    /// Whether to keep all the steps that are equally easy, or only the first.
    pub keeps_ties: bool,
    /// The first of the steps kept, with its rating raised to `level`.
    pub best: Option<(Rating, Technique)>,
    /// Its length, if it is a chain.
    statements: usize,
    /// What the steps kept do.
    pub effects: Vec<Effect>,
    /// The symbols to explain in, for a hint.
    pub symbols: Option<&'a Symbols>,
    pub draft: Option<Draft>,
}

impl<'a> Sweep<'a> {
    pub fn new(meter: Meter<'a>, symbols: Option<&'a Symbols>, effects: Vec<Effect>) -> Self {
        let keeps_ties = symbols.is_none();
        Self {
            meter,
            keeps_ties,
            bound: Rating::MAX,
            has_passed_over: false,
            since: 0,
            level: Rating(0),
            best: None,
            statements: 0,
            effects,
            symbols,
            draft: None,
        }
    }

    #[inline(always)]
    pub fn spend(&mut self, work: usize, board: &Board) -> Flow {
        self.meter.spend(work, board)
    }

    /// Whether a step of this rating would be kept.
    #[inline(always)]
    pub fn wants(&mut self, rating: Rating) -> bool {
        self.has_passed_over |= rating > self.bound;
        rating <= self.bound
    }

    /// Runs `find` for its one easiest step, even in a rating.
    pub fn singly(&mut self, find: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (level, keeps_ties) = (take(&mut self.level), take(&mut self.keeps_ties));
        let flow = find(self);
        self.level = level;
        self.keeps_ties = keeps_ties;
        flow
    }

    /// Whether there is a step to take, and looking further could turn up no easier one.
    pub fn is_content(&self) -> bool {
        self.best.is_some_and(|(best, _)| best == self.level)
    }

    /// Offers a placement. `explain` gives the whole sentence.
    #[inline(always)]
    pub fn place(
        &mut self,
        board: &Board,
        step: (Rating, Technique),
        (cell, value): (usize, usize),
        explain: impl FnOnce(&mut Why) -> String,
    ) {
        if self.wants(step.0) {
            self.keep(step, self.effects.len());
            self.effects.push(Effect::Place(cell, value));
            self.explain(board, step, explain);
        }
    }

    /// Offers to remove some values from each of some cells. It is no step if none of them is
    /// there. `explain` gives the sentence that comes before "So ... cannot hold ...".
    #[inline(always)]
    pub fn remove(
        &mut self,
        board: &Board,
        step: (Rating, Technique),
        removals: impl IntoIterator<Item = (usize, u32)>,
        explain: impl FnOnce(&mut Why) -> String,
    ) {
        if !self.wants(step.0) {
            return;
        }
        let earlier = self.effects.len();
        for (cell, values) in removals {
            if board.any(cell, values) {
                self.effects.push(Effect::Remove(cell, board.marks[cell] & values));
            }
        }
        if self.effects.len() > earlier {
            self.keep(step, earlier);
            self.explain(board, step, explain);
        }
    }

    /// Offers what some chains prove, with so many `statements` in all. Of those that rate the same,
    /// the shortest counts as the first. `explain` gives the sentence that comes before "So ...".
    #[inline(always)]
    pub fn prove(
        &mut self,
        board: &Board,
        (technique, statements): (Technique, usize),
        effect: Effect,
        explain: impl FnOnce(&mut Why) -> String,
    ) {
        let step = technique.with_statements(statements);
        if self.best.is_some_and(|(best, _)| best == step.0) && statements < self.statements {
            self.statements = statements;
            self.bound = step.0;
            self.best = self.keeps_ties.then_some(step);
        }
        let before = self.best;
        match effect {
            Effect::Remove(cell, values) => self.remove(board, step, [(cell, values)], explain),
            Effect::Place(cell, value) => self.place(board, step, (cell, value), |why| {
                format!("{}. So {} is {}", explain(why), why.cell(cell), why.value(value))
            }),
        }
        if self.best != before {
            self.statements = statements;
        }
    }

    /// Drops the `earlier` effects if this step is easier than theirs.
    #[inline(always)]
    fn keep(&mut self, (rating, technique): (Rating, Technique), earlier: usize) {
        let rating = rating.max(self.level);
        if self.best.is_none_or(|(best, _)| rating < best) {
            self.best = Some((rating, technique));
            self.statements = 0;
            self.bound = if self.keeps_ties { rating } else { Rating(rating.0 - 1) };
            if earlier > 0 {
                self.effects.drain(..earlier);
            }
        }
    }

    #[inline(always)]
    fn explain(
        &mut self,
        board: &Board,
        (rating, technique): (Rating, Technique),
        explain: impl FnOnce(&mut Why) -> String,
    ) {
        if let Some(symbols) = self.symbols {
            out_of_line(|| {
                let mut why = Why::new(board, symbols);
                let argument = explain(&mut why);
                let (grounds, effects) = (why.grounds, self.effects.clone());
                self.draft = Some(Draft { technique, rating, argument, grounds, effects });
            });
        }
    }
}

/// Keeps the making of sentences out of the loops that rate.
#[cold]
#[inline(never)]
fn out_of_line(work: impl FnOnce()) {
    work();
}

impl Technique {
    /// A step of this technique at its base rating.
    pub(super) const fn step(self) -> (Rating, Self) {
        (self.base(), self)
    }
}
