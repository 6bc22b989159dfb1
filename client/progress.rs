//! What is shown on a terminal while the user waits.

use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};
use sudoku_service::grid::Grid;
use sudoku_service::proto::{self, Phase};

use crate::draw::{self, Marked};
use crate::input::{Chunk, Lone};
use crate::single::bytes_of;

const TICK: Duration = Duration::from_millis(100);

/// Draws nothing unless standard error is a terminal.
#[derive(Clone)]
pub struct Progress(ProgressBar);

/// The display for one search.
pub struct Watch<'a> {
    bar: &'a ProgressBar,
    lone: Lone<'a>,
    pub draws_grid: bool,
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates here are valid")
}

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr_with_hz(10));
        Self(bar.with_style(style("")))
    }

    /// Shows how far a collection has got, while `next` is being answered.
    pub fn advance(&self, next: &Chunk, answered: u64) {
        if self.0.is_hidden() {
            return;
        }
        let rate = HumanCount((answered as f64 / self.0.elapsed().as_secs_f64()) as u64);
        self.0.set_style(style(match next.lines_in_all {
            Some(_) if answered > 0 => "{bar:24} {percent}%  {msg}, {eta} left",
            _ => "{spinner} {elapsed}  {msg}",
        }));
        self.0.update(|state| {
            state.set_len(next.lines_in_all.unwrap_or(u64::MAX));
            state.set_pos(next.lines_before);
        });
        self.0.set_message(format!("{} puzzles, {rate}/s", HumanCount(answered)));
        self.0.enable_steady_tick(TICK);
    }

    pub fn watch<'a>(&'a self, lone: Lone<'a>, wants_grid: bool) -> Watch<'a> {
        Watch { bar: &self.0, lone, draws_grid: wants_grid && !self.0.is_hidden() }
    }

    /// Takes the display off the terminal, until there is more progress to show.
    pub fn clear(&self) {
        if !self.0.is_hidden() {
            self.0.disable_steady_tick();
            self.0.set_style(style(""));
            self.0.force_draw();
        }
    }
}

impl Watch<'_> {
    pub fn show(&self, progress: &proto::Progress) {
        // The first event comes at once, and most puzzles are answered before the second.
        if progress.puzzle.is_some() || self.bar.is_hidden() {
            return;
        }
        let phase = match progress.phase() {
            Phase::Queued => "queued",
            Phase::CheckingUniqueness => "solved, checking uniqueness",
            Phase::Searching | Phase::Unspecified => "searching",
        };
        let stats = progress.stats.unwrap_or_default();
        let elapsed = stats.elapsed.and_then(|elapsed| Duration::try_from(elapsed).ok());
        self.bar.set_style(style("{msg}"));
        self.bar.set_message(format!(
            "{}{phase}: {:.1} s, {}/{} cells, {} backtracks",
            self.grid(progress).unwrap_or_default(),
            elapsed.unwrap_or_default().as_secs_f64(),
            progress.filled_cells,
            progress.total_cells,
            HumanCount(stats.backtracks),
        ));
    }

    fn grid(&self, progress: &proto::Progress) -> Option<String> {
        let Lone { notation, cells } = self.lone;
        let partial = Grid::new(notation.shape, bytes_of(progress.partial_grid.as_ref()?)).ok()?;
        let has_colour = AutoStream::choice(&std::io::stderr()) != ColorChoice::Never;
        Some(draw::grid(notation, cells, partial.cells(), Marked::None, has_colour))
    }
}
