//! The command line.

use std::{num::NonZero, path::PathBuf, time::Duration};

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use sudoku_service::grid::{Shape, text::Symbols};

const EXAMPLES: &str = "\
Examples:
  sudoku solve puzzle.txt                     Draw the solution
  sudoku solve --watch 25x25.txt              Draw the grid as it fills
  sudoku check --format line many.txt         One verdict a line
  sudoku check --box 3x2 < tall-boxes.txt     Boxes of 3 rows and 2 columns
  sudoku check --server http://127.0.0.1:50051 --time-limit 30s puzzles.csv

Exit codes (the highest applies):
  0  solve: every puzzle has a solution; check: every puzzle is unique
  1  some puzzle has no solution or, for check, several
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
pub enum Command {
    /// Print each solution, and warn when there is more than one
    #[command(after_help = EXAMPLES)]
    Solve {
        /// Stop at the first solution, without looking for another
        #[arg(long)]
        first: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Say whether each puzzle has exactly one solution, and where two differ
    #[command(after_help = EXAMPLES)]
    Check {
        #[command(flatten)]
        flags: Flags,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Flags {
    /// Files of puzzles in any usual notation; none, or -, for standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub files: Vec<PathBuf>,
    /// How to print answers [default: a grid for a grid, a line for a line]
    #[arg(long)]
    pub format: Option<Format>,
    /// Rows and columns of a box, such as 2x3; also fixes the size
    #[arg(long = "box", value_name = "RxC")]
    pub shape: Option<Shape>,
    /// The symbols for the values, in order, such as 0123456789ABCDEF or 0-24
    #[arg(long)]
    pub symbols: Option<Symbols>,
    /// Give up on a puzzle after this long, such as 30s or 10m
    #[arg(long, value_name = "TIME", value_parser = time_limit)]
    pub time_limit: Option<prost_types::Duration>,
    /// Draw each grid as it fills, on a terminal
    #[arg(long)]
    pub watch: bool,
    /// Threads for the embedded service [default: one a core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZero<u16>>,
    /// The server to call [default: run the service inside this process]
    #[arg(long, env = "SUDOKU_SERVER", value_name = "URL", value_hint = ValueHint::Url, help_heading = "Server")]
    pub server: Option<String>,
    /// Streams to spread a large collection over, each on its own connection
    #[arg(long, value_name = "N", default_value = "4", help_heading = "Server")]
    pub streams: NonZero<u8>,
    /// Trust this PEM authority, in place of the system's
    #[arg(long, value_name = "FILE", requires = "server", help_heading = "Server")]
    pub tls_ca: Option<PathBuf>,
    /// Present this PEM certificate (mutual TLS)
    #[arg(long, value_name = "FILE", requires_all = ["server", "tls_key"], help_heading = "Server")]
    pub tls_cert: Option<PathBuf>,
    /// The PEM private key of --tls-cert
    #[arg(long, value_name = "FILE", requires = "tls_cert", help_heading = "Server")]
    pub tls_key: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// A drawn grid and a sentence
    Grid,
    /// The solution, a tab and the verdict
    Line,
    /// One object a line
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Solve,
    SolveFirst,
    Check,
}

impl Task {
    pub fn checks_unique(self) -> bool {
        self != Self::SolveFirst
    }
}

fn time_limit(text: &str) -> anyhow::Result<prost_types::Duration> {
    let limit = humantime::parse_duration(text)?;
    anyhow::ensure!(limit > Duration::ZERO, "must be positive");
    Ok(limit.try_into()?)
}
