//! `rate`: how hard each puzzle is for a person.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::ensure;
use clap::Args;
use indicatif::HumanCount;
use sudoku_service::logic::{Difficulty, Rating};
use sudoku_service::proto::solve_batch_request::Task;
use sudoku_service::proto::{RateResponse, SolveBatchRequest, SolveBatchResponse, Verdict};

use crate::input::{Entry, Puzzle};
use crate::output::{Answer, Canvas, Fields, Outcome, Value};
use crate::pipeline::{self, Batched};
use crate::{exit::Exit, flags::Flags, service::misfit, terminal, words};

const LONGEST_BAR: u64 = 40;

#[derive(Args)]
pub struct Rate {
    #[command(flatten)]
    flags: Flags,
}

impl Rate {
    pub fn run(self) -> anyhow::Result<Exit> {
        let mut histogram = Histogram::default();
        let exit = pipeline::run(&mut histogram, &self.flags)?;
        if terminal::shows_progress() && histogram.counts.values().sum::<u64>() > 1 {
            terminal::say(&histogram.draw());
        }
        Ok(exit)
    }
}

/// Counts the puzzles of each difficulty and, among the experts, of each whole rating.
#[derive(Default)]
struct Histogram {
    /// By the lowest rating of the bar.
    counts: BTreeMap<Rating, u64>,
}

impl Histogram {
    fn bar_of(rating: Rating) -> Rating {
        match rating.difficulty() {
            Difficulty::Expert => {
                Rating::from_tenths(rating.tenths() / 10 * 10).min(Rating::BEYOND)
            }
            other => *other.ratings().start(),
        }
    }

    fn draw(&self) -> String {
        let (mut text, most) = (String::new(), self.counts.values().copied().max().unwrap_or(1));
        let ratings = Vec::from_iter((10..=Rating::BEYOND.tenths()).map(Rating::from_tenths));
        for bar in ratings.chunk_by(|&a, &b| Self::bar_of(a) == Self::bar_of(b)) {
            let (low, high) = (bar[0], bar[bar.len() - 1]);
            let range = if low == high { format!("{low}+") } else { format!("{low}-{high}") };
            let count = self.counts.get(&Self::bar_of(low)).copied().unwrap_or(0);
            let blocks = "█".repeat((count * LONGEST_BAR).div_ceil(most) as usize);
            let count = HumanCount(count).to_string();
            _ = writeln!(text, "{:6} {range:7} {count:>9} {blocks}", low.difficulty());
        }
        text
    }
}

impl Batched for Histogram {
    type Answer<'a> = Rated<'a>;

    fn task(&self) -> SolveBatchRequest {
        SolveBatchRequest { task: Some(Task::Rate(Default::default())), ..Default::default() }
    }

    fn count(response: &SolveBatchResponse) -> usize {
        response.ratings.len()
    }

    fn answer<'a>(
        &mut self,
        _: &Entry<'a>,
        puzzle: Puzzle<'a>,
        response: &'a mut SolveBatchResponse,
        index: usize,
    ) -> anyhow::Result<Rated<'a>> {
        let response = &response.ratings[index];
        ensure!(words::is_plain(&response.technique), misfit());
        let rating = (response.verdict() == Verdict::Unique)
            .then(|| Rating::from_number(response.rating).ok_or_else(misfit));
        let rating = rating.transpose()?;
        // A rating that time cut short says little about where the puzzle belongs.
        if let Some(rating) = rating.filter(|_| !response.timed_out) {
            *self.counts.entry(Self::bar_of(rating)).or_default() += 1;
        }
        Ok(Rated { puzzle, rating, response })
    }
}

struct Rated<'a> {
    puzzle: Puzzle<'a>,
    rating: Option<Rating>,
    response: &'a RateResponse,
}

impl Rated<'_> {
    fn technique(&self) -> Option<&str> {
        Some(&*self.response.technique).filter(|name| !name.is_empty())
    }

    fn sentence(&self) -> String {
        let Some(rating) = self.rating else {
            return words::not_unique(self.puzzle, self.response.verdict());
        };
        let (difficulty, technique) = (rating.difficulty(), &self.response.technique);
        match self.response {
            RateResponse { timed_out: true, .. } => {
                format!("time ran out; it rates at least {rating} ({difficulty})")
            }
            RateResponse { lower_bound: true, .. } => {
                format!("rates at least {rating} ({difficulty}); it outlasts every technique here")
            }
            _ if technique.is_empty() => "the grid is full".to_owned(),
            _ => format!("rates {rating} ({difficulty}); the hardest technique is {technique}"),
        }
    }
}

impl Answer for Rated<'_> {
    const INVALID_LINE: &'static str = "-\tinvalid\t-";

    fn outcome(&self) -> Outcome {
        Outcome::of(if self.response.timed_out {
            Verdict::TimedOut
        } else {
            self.response.verdict()
        })
    }

    fn line(&self, out: &mut Vec<u8>) {
        use std::io::Write;
        let bound = if self.response.lower_bound { "+" } else { "" };
        let technique = self.technique().unwrap_or("-");
        _ = match self.rating {
            Some(rating) => write!(out, "{rating}{bound}\t{}\t{technique}", rating.difficulty()),
            None => write!(out, "-\t{}\t-", self.outcome().word),
        };
    }

    fn grid(&self, canvas: &mut Canvas) {
        canvas.puzzle(self.puzzle);
        canvas.caption(self.sentence());
    }

    fn fields(fields: &mut Fields<Self>) {
        fields.add_or_null("rating", |it| Some(Value::Json(it.rating?.number().into())));
        fields.add_or_null("difficulty", |it| {
            Some(Value::Text(it.rating?.difficulty().name().into()))
        });
        fields.add_or_null("technique", |it| Some(Value::Text(it.technique()?.into())));
        fields.add("lower_bound", |it| {
            it.rating.map(|_| Value::Json(it.response.lower_bound.into()))
        });
    }

    fn warning(&self, is_drawn: bool) -> Option<String> {
        (!is_drawn && self.outcome().exit != Exit::Success).then(|| self.sentence())
    }
}
