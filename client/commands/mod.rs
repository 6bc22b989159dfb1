//! The commands. Each has a file with its flags, its request, its rendering and its exit code.

mod candidates;
mod convert;
mod count;
mod dedupe;
mod generate;
mod hint;
mod list;
mod mend;
mod rate;
mod solve;

use std::io::{self, Write};

use clap::{CommandFactory, Parser, Subcommand};

use crate::exit::Exit;

const EXAMPLES: &str = "\
Examples:
  sudoku solve puzzle.txt                     Draw the solution
  sudoku solve .321..3..4..21..               A puzzle as an argument
  sudoku solve --watch 25x25.txt              Draw the grid as it fills
  sudoku solve --all --limit 10 draft.txt     Up to ten of its solutions
  sudoku check --format line many.txt         One verdict a line
  sudoku check book.csv --output checked.csv  Your table, with the verdicts added
  sudoku check --box 3x2 < tall-boxes.txt     Boxes of 3 rows and 2 columns
  sudoku check --server http://127.0.0.1:50051 --time-limit 30s puzzles.csv

Exit codes (the highest applies):
  0  every puzzle is as the command needs it
  1  some puzzle has no solution, a wrong stated one, or several where one is needed
  2  bad usage or unreadable input
  3  a time limit ran out, or the server failed";

/// Solves Sudoku grids from 4x4 to 25x25, and proves whether the solution is unique.
#[derive(Parser)]
#[command(name = "sudoku", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print each solution, and warn when there is more than one
    #[command(after_help = EXAMPLES)]
    Solve(solve::Solve),
    /// Say whether each puzzle has exactly one solution, and where two differ
    #[command(after_help = EXAMPLES)]
    Check(solve::Check),
    /// Count each puzzle's solutions
    Count(count::Count),
    /// Show the values that each cell has in some solution
    Candidates(candidates::Candidates),
    /// Say how hard each puzzle is for a person, on Sudoku Explainer's scale
    Rate(rate::Rate),
    /// Find a player's mistakes, or explain the steps to the next value
    Hint(hint::Hint),
    /// Make new puzzles, each with exactly one solution
    #[command(after_help = generate::EXAMPLES)]
    Generate(generate::Generate),
    /// Remove clues from each puzzle until every one left is needed
    Minimize(mend::Minimize),
    /// Give each puzzle exactly one solution by few changes, and say what was wrong
    Repair(mend::Repair),
    /// Drop each puzzle that is a shuffled or relabelled copy of an earlier one
    Dedupe(dedupe::Dedupe),
    /// Write each puzzle in another format, without solving it
    Convert(convert::Convert),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Solve(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Count(command) => command.run(),
            Self::Candidates(command) => command.run(),
            Self::Rate(command) => command.run(),
            Self::Hint(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Minimize(command) => command.run(),
            Self::Repair(command) => command.run(),
            Self::Dedupe(command) => command.run(),
            Self::Convert(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "sudoku", &mut script);
                io::stdout().write_all(&script)?;
                Ok(Exit::Success)
            }
        }
    }
}
