//! Printing rows in the chosen format, with warnings, a summary and an exit code.

use std::{fmt::Write, path::PathBuf, time::Instant};

use super::destination::Destination;
use super::{Answer, Canvas, Outcome, Painter, book::Book, csv, json, tally::Tally};
use crate::flags::{Format, OutputFlags};
use crate::{exit::BadUsage, exit::Exit, input::Entry, runtime, terminal};

/// The rest are counted in the summary, and each is still in the output.
const WARNINGS_SHOWN: u64 = 20;
/// Small enough to be written while it is still in the processor's cache.
const BUFFER_BYTES: usize = 96 << 10;

pub struct Report {
    /// That of the last row, if the user has chosen none.
    format: Format,
    is_format_chosen: bool,
    painter: Painter,
    table: csv::Table,
    book: Book,
    destination: Destination,
    out: Vec<u8>,
    has_rows: bool,
    messages: String,
    warnings: u64,
    tally: Tally,
    start: Instant,
}

impl Report {
    /// `inputs` are all the files that the command reads, which the output must not replace.
    pub fn open(flags: &OutputFlags, inputs: &[PathBuf]) -> anyhow::Result<Self> {
        let destination = Destination::open(flags.output.as_deref(), inputs)?;
        let has_file = flags.output.is_some() && !destination.is_terminal();
        let refusal = || BadUsage("--format pdf needs --output FILE".into());
        anyhow::ensure!(has_file || flags.format() != Some(Format::Pdf), refusal());
        Ok(Self {
            book: Book::new(flags.paper),
            format: flags.format().unwrap_or(Format::Line),
            is_format_chosen: flags.format().is_some(),
            painter: Painter::new(destination.has_colour()),
            table: csv::Table::new(inputs.len() > 1, destination.is_terminal()),
            destination,
            out: Vec::new(),
            has_rows: false,
            messages: String::new(),
            warnings: 0,
            tally: Tally::default(),
            start: Instant::now(),
        })
    }

    /// On a terminal, draws even a puzzle that came as a line, unless a format was chosen.
    pub fn drawing_on_a_terminal(self) -> Self {
        let draws = !self.is_format_chosen && self.destination.is_terminal();
        if draws { Self { format: Format::Grid, is_format_chosen: true, ..self } } else { self }
    }

    /// Whether the format prints the fields that an entry came with.
    pub fn wants_fields(&self) -> bool {
        matches!(self.format, Format::Json | Format::Csv)
    }

    /// Whether the last row was drawn as a grid.
    pub fn draws(&self) -> bool {
        self.format == Format::Grid
    }

    /// The one answer for an entry: its row, its warnings and its share of the summary.
    pub fn answer(&mut self, entry: &Entry, answer: &impl Answer) -> anyhow::Result<()> {
        self.row(entry, answer)?;
        self.conclude(entry, answer);
        Ok(())
    }

    /// Prints a row and nothing else, for an entry that has many. [`Self::conclude`] follows them.
    pub fn row<A: Answer>(&mut self, entry: &Entry, answer: &A) -> anyhow::Result<()> {
        if let (false, Ok(puzzle)) = (self.is_format_chosen, entry.puzzle) {
            self.format = if puzzle.notation.is_one_line { Format::Line } else { Format::Grid };
        }
        self.write(entry, Some(answer))
    }

    /// Counts an entry by the outcome of `answer`, and gives its warnings.
    pub fn conclude(&mut self, entry: &Entry, answer: &impl Answer) {
        self.tally.add(answer.outcome());
        // A line has no room for this, so none is left out.
        if let Some(Err(cause)) = entry.stated {
            self.tally.wrongly_stated += 1;
            self.say(entry, &format!("warning: the stated solution is wrong: {cause}"));
        }
        if self.warnings <= WARNINGS_SHOWN
            && let Some(warning) = answer.warning(self.format == Format::Grid)
        {
            self.warnings += 1;
            match self.warnings > WARNINGS_SHOWN {
                true => self.messages += "sudoku: further warnings are not shown\n",
                false => self.say(entry, &format!("warning: {warning}")),
            }
        }
    }

    /// The row and the message for an entry that is not a puzzle.
    pub fn fault<A: Answer>(&mut self, entry: &Entry) -> anyhow::Result<()> {
        self.tally.add(Outcome::INVALID);
        self.say(entry, entry.puzzle.err().unwrap_or_default());
        self.write::<A>(entry, None)
    }

    /// A line about `entry` on standard error, after the rows so far.
    pub fn say(&mut self, entry: &Entry, message: &str) {
        _ = writeln!(self.messages, "{}{message}", entry.place());
    }

    fn write<A: Answer>(&mut self, entry: &Entry, answer: Option<&A>) -> anyhow::Result<()> {
        let word = answer.map_or(Outcome::INVALID, A::outcome).word;
        let (start, out) = (self.out.len(), &mut self.out);
        match self.format {
            Format::Line => {
                match answer {
                    Some(answer) => answer.line(out),
                    None => out.extend_from_slice(A::INVALID_LINE.as_bytes()),
                }
                if out.len() > start {
                    out.push(b'\n');
                }
            }
            Format::Grid => {
                out.extend(self.has_rows.then_some(b'\n'));
                let after_gap = out.len();
                match answer {
                    Some(answer) => {
                        answer.grid(&mut Canvas::new(&mut self.painter, entry, word, out))
                    }
                    None => out.extend(format!("{}{word}\n", entry.place()).bytes()),
                }
                if out.len() == after_gap {
                    out.truncate(start);
                }
            }
            Format::Json => json::write_row(entry, word, answer, out),
            Format::Csv => self.table.write_row(entry, word, answer, out),
            Format::Pdf => {
                if let Some((answer, puzzle)) = answer.zip(entry.puzzle.ok()) {
                    let refusal =
                        || BadUsage("--format pdf is for generate, convert and solve".into());
                    self.book.add(puzzle, answer.for_book().ok_or_else(refusal)?);
                }
            }
        }
        self.has_rows |= out.len() > start;
        if out.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    /// Sends out the rows so far. Call it before any wait.
    pub fn flush(&mut self) -> anyhow::Result<()> {
        if !self.out.is_empty() {
            if self.destination.is_terminal() {
                terminal::clear();
            }
            let written = self.destination.write(&self.out);
            self.out.clear();
            written?;
        }
        if !self.messages.is_empty() {
            terminal::say(&std::mem::take(&mut self.messages));
        }
        Ok(runtime::check_for_signals()?)
    }

    /// Shows how many entries are done, of about how many.
    pub fn show_progress(&self, expected: Option<u64>) {
        terminal::show_collection(self.start, self.tally.total(), expected);
    }

    pub fn finish(mut self) -> anyhow::Result<Exit> {
        self.out.extend(self.book.to_pdf().unwrap_or_default());
        self.flush()?;
        // A mistyped name of an input should not cost the answers of an earlier run.
        if !self.tally.is_all_invalid() {
            self.destination.keep()?;
        }
        if self.tally.total() > 1 {
            terminal::say(&self.tally.summary(self.start.elapsed()));
        }
        Ok(self.tally.exit())
    }
}
