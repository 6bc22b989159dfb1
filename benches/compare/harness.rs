//! What every comparison needs: puzzle sets, fair rounds, the whole client, and a table.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use clap::Args;
use fastrand::Rng;
use sudoku_service::grid::{Grid, text};
use tempfile::NamedTempFile;

use crate::puzzles::{one_line, shuffled};

/// Rounds go on for about this many seconds.
const SECONDS_OF_ROUNDS: f64 = 1.5;

/// Files of puzzles, each of which makes a row of a table.
#[derive(Args)]
pub struct Sets {
    pub files: Vec<PathBuf>,
    /// Time this many shuffled copies, in place of the puzzles as they are
    #[arg(long, default_value_t = 0)]
    shuffles: usize,
}

impl Sets {
    /// The puzzles of `file`, smallest first.
    pub fn read(&self, file: &Path, random: &mut Rng) -> Vec<Grid> {
        let mut entries = Vec::new();
        text::read(File::open(file).unwrap(), &text::Options::default(), &mut entries).unwrap();
        let mut puzzles: Vec<Grid> =
            entries.into_iter().map(|(_, entry)| entry.unwrap().0).collect();
        if self.shuffles > 0 {
            let copies =
                puzzles.iter().flat_map(|puzzle| std::iter::repeat_n(puzzle, self.shuffles));
            puzzles = copies.map(|puzzle| shuffled(puzzle, random)).collect();
            random.shuffle(&mut puzzles);
        }
        puzzles.sort_by_key(|puzzle| puzzle.shape().size());
        puzzles
    }
}

/// Each contestant's best time. In a `round`, they all take a turn.
pub fn best_of_rounds(mut round: impl FnMut() -> Vec<f64>) -> Vec<f64> {
    let (start, mut best) = (Instant::now(), round());
    while start.elapsed().as_secs_f64() < SECONDS_OF_ROUNDS {
        best.iter_mut().zip(round()).for_each(|(best, new)| *best = best.min(new));
    }
    best
}

/// A file with a line for each puzzle, `repeats` times over.
pub fn input_file(puzzles: &[Grid], repeats: usize) -> NamedTempFile {
    let line = |puzzle: &Grid| {
        let Some(masks) = puzzle.candidates() else { return one_line(puzzle.cells()) + "\n" };
        let marks = masks.iter().zip(puzzle.cells()).flat_map(|(&mask, &given)| {
            let is_open = move |value| mask >> (value - 1) & 1 == 1 && [0, value].contains(&given);
            (1..=puzzle.shape().size() as u8).map(move |value| value * u8::from(is_open(value)))
        });
        one_line(&marks.collect::<Vec<_>>()) + "\n"
    };
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, puzzles.iter().map(line).collect::<String>().repeat(repeats)).unwrap();
    file
}

/// The client with `arguments`, on one thread and in the line format.
pub fn client(arguments: &[&str]) -> Command {
    let mut client = Command::new(env!("CARGO_BIN_EXE_sudoku"));
    client.args(arguments).args(["--format", "line", "--threads", "1"]).env_clear();
    client
}

/// The seconds that a whole process takes to write its output to a file, and that output.
pub fn time_process(command: &mut Command) -> (f64, String) {
    let output = NamedTempFile::new().unwrap();
    command.stdout(output.reopen().unwrap()).stderr(Stdio::null());
    let start = Instant::now();
    command.status().unwrap();
    (start.elapsed().as_secs_f64(), fs::read_to_string(output).unwrap())
}

/// Starts a Markdown table.
pub fn print_head(columns: &[&str]) {
    println!("| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

/// A row that is named after `file`.
pub fn print_row(file: &Path, cells: &[String]) {
    println!("| {} | {} |", file.file_stem().unwrap().display(), cells.join(" | "));
}

/// Three significant digits, or all of the whole ones.
pub fn figure(number: f64) -> String {
    format!("{number:.*}", (2.0 - number.log10().floor()).clamp(0.0, 3.0) as usize)
}
