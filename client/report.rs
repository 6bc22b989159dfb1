//! Printing answers in the three formats, with warnings, a summary and an exit code.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use indicatif::HumanCount;
use parking_lot::Mutex;
use sudoku_service::proto::Verdict::{
    self, Multiple, NoSolution, Solved, TimedOut, Unique, Unspecified,
};

use crate::answer::{Answer, Entry};
use crate::draw::{self, Marked};
use crate::flags::{Flags, Format, Task};
use crate::{json, progress::Progress, words};

/// The rest are counted in the summary, and each is still in the output.
const WARNINGS_SHOWN: u64 = 20;

/// Held while answers are written, so that Ctrl-C does not cut one short.
static PRINTING: Mutex<()> = Mutex::new(());

/// The last two are what a shell reports for a program that the signal ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    NotAsAsked = 1,
    BadInput = 2,
    Unanswered = 3,
    Interrupted = 130,
    ClosedPipe = 141,
}

pub fn complain(message: &str) {
    _ = writeln!(io::stderr(), "sudoku: {message}");
}

/// Exiting closes the connections, which cancels the searches.
pub async fn exit_on_interrupt(progress: Progress) {
    if tokio::signal::ctrl_c().await.is_ok() {
        let _printing = PRINTING.try_lock_for(Duration::from_millis(200));
        progress.clear();
        std::process::exit(Exit::Interrupted as i32);
    }
}

pub struct Report {
    task: Task,
    format: Option<Format>,
    last_format: Format,
    has_colour: bool,
    progress: Progress,
    start: Instant,
    /// By verdict. `Unspecified` stands for an entry that is not a puzzle.
    counts: [u64; 6],
    warnings: u64,
    output: Vec<u8>,
    messages: String,
}

impl Report {
    pub fn new(task: Task, flags: &Flags, progress: Progress) -> Self {
        Self {
            task,
            format: flags.format,
            last_format: flags.format.unwrap_or(Format::Line),
            has_colour: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
            progress,
            start: Instant::now(),
            counts: [0; 6],
            warnings: 0,
            output: Vec::new(),
            messages: String::new(),
        }
    }

    pub fn answered(&self) -> u64 {
        self.counts.iter().sum()
    }

    pub fn print<'a>(&mut self, entries: impl Iterator<Item = Entry<'a>>) -> io::Result<()> {
        for entry in entries {
            if let (None, Ok(answer)) = (self.format, &entry.answer) {
                self.last_format =
                    if answer.notation.is_one_line { Format::Line } else { Format::Grid };
            }
            match self.last_format {
                Format::Line => line(&entry, &mut self.output),
                Format::Json => json::write(&entry, &mut self.output)?,
                Format::Grid => self.grid(&entry),
            }
            self.warn(&entry);
            self.counts[entry.verdict() as usize] += 1;
        }
        let _printing = PRINTING.lock();
        if !self.messages.is_empty() || io::IsTerminal::is_terminal(&io::stdout()) {
            self.progress.clear();
        }
        io::stdout().write_all(&self.output)?;
        self.output.clear();
        _ = io::stderr().write_all(std::mem::take(&mut self.messages).as_bytes());
        Ok(())
    }

    fn grid(&mut self, entry: &Entry) {
        let (place, verdict) = (words::place(entry), entry.verdict().word());
        let gap = if self.answered() > 0 { "\n" } else { "" };
        let text = match &entry.answer {
            Ok(answer) => {
                let (grids, legend) = drawings(answer, self.task, self.has_colour);
                format!("{gap}{grids}{place}: {verdict}: {}{legend}\n", words::sentence(answer))
            }
            Err(_) => format!("{gap}{place}: {verdict}\n"),
        };
        self.output.extend_from_slice(text.as_bytes());
    }

    /// Says on standard error what the output's format has no room for.
    fn warn(&mut self, entry: &Entry) {
        let answer = match &entry.answer {
            Ok(answer) => answer,
            Err(cause) => return self.messages += &format!("{}: {cause}\n", words::place(entry)),
        };
        let is_terse = self.last_format != Format::Grid;
        let is_due = match answer.verdict {
            _ if self.warnings > WARNINGS_SHOWN => false,
            Multiple => self.task == Task::Solve || is_terse && words::box_hint(answer).is_some(),
            NoSolution | TimedOut => is_terse,
            Unique | Solved | Unspecified => false,
        };
        if is_due {
            self.warnings += 1;
            self.messages += &match self.warnings > WARNINGS_SHOWN {
                true => "sudoku: further warnings are not shown\n".to_owned(),
                false => format!("{}: warning: {}\n", words::place(entry), words::sentence(answer)),
            };
        }
    }

    pub fn finish(self) -> Exit {
        self.progress.clear();
        let count = |verdict: Verdict| self.counts[verdict as usize];
        let all = [Unique, Solved, Multiple, NoSolution, TimedOut, Unspecified];
        let seen = all.into_iter().filter(|&verdict| count(verdict) > 0);
        if self.answered() > 1 {
            let parts: Vec<_> =
                seen.clone().map(|v| format!("{} {}", HumanCount(count(v)), v.word())).collect();
            let (total, elapsed) = (HumanCount(self.answered()), self.start.elapsed());
            _ = writeln!(io::stderr(), "{total} puzzles in {elapsed:.1?}: {}", parts.join(", "));
        }
        let exit_for = |verdict| match verdict {
            TimedOut => Exit::Unanswered,
            Unspecified => Exit::BadInput,
            NoSolution => Exit::NotAsAsked,
            Multiple if self.task == Task::Check => Exit::NotAsAsked,
            Multiple | Unique | Solved => Exit::Success,
        };
        seen.map(exit_for).max().unwrap_or(Exit::Success)
    }
}

/// The grids to show, and a note on the signs in them.
fn drawings(answer: &Answer, task: Task, has_colour: bool) -> (String, &'static str) {
    let draw =
        |cells, marked| draw::grid(answer.notation, answer.puzzle, cells, marked, has_colour);
    let conflicting: Vec<usize> = answer.conflicts().into_iter().flat_map(|c| c.cells).collect();
    let differing = answer.differing_cells();
    match (answer.solution, answer.other_solution) {
        (Some(one), Some(other)) if task == Task::Check => {
            let both = [one, other].map(|cells| draw(cells, Marked::Differing(&differing)));
            (both.concat(), " [marked *]")
        }
        (Some(solution), _) => (draw(solution, Marked::None), ""),
        (None, _) => {
            let legend = if conflicting.is_empty() { "" } else { " [marked !]" };
            (draw(answer.puzzle, Marked::Conflicting(&conflicting)), legend)
        }
    }
}

fn line(entry: &Entry, output: &mut Vec<u8>) {
    match &entry.answer {
        Ok(Answer { notation, solution: Some(cells), .. }) => {
            notation.symbols.write(notation.shape.size(), cells, output);
        }
        _ => output.push(b'-'),
    }
    output.push(b'\t');
    output.extend_from_slice(entry.verdict().word().as_bytes());
    output.push(b'\n');
}
