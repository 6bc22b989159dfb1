//! The flags that the commands share, in three groups.

use std::{num::NonZero, path::PathBuf, time::Duration};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, ValueHint};
use sudoku_service::grid::{Shape, text::Symbols};
use sudoku_service::{proto, setter::Symmetry};

// For a command that reads, asks the service, and prints. A doc comment would replace its help.
#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    pub input: InputFlags,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub connection: ConnectionFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// Files of puzzles in any usual notation, or puzzles themselves; none, or -, for standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub files: Vec<PathBuf>,
    /// Rows and columns of a box, such as 2x3; also fixes the size
    #[arg(long = "box", value_name = "RxC")]
    pub shape: Option<Shape>,
    /// The symbols for the values, in order, such as 0123456789ABCDEF or 0-24
    #[arg(long)]
    pub symbols: Option<Symbols>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// How to print [default: by the ending of --output, or a grid for a grid and a line for a line]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file; one that exists is replaced only by a finished run
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The size of a PDF's pages
    #[arg(long, ignore_case = true, default_value = "a4")]
    pub paper: Paper,
}

#[derive(Args)]
pub struct SymmetryFlag {
    /// The pattern that the clues keep
    #[arg(long, default_value = "none", value_parser = symmetries())]
    symmetry: Symmetry,
}

#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionFlags {
    /// Give up on a puzzle after this long, such as 30s or 10m
    #[arg(long, value_name = "TIME", value_parser = time_limit)]
    pub time_limit: Option<prost_types::Duration>,
    /// Threads for the embedded service [default: one a core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZero<u16>>,
    /// The server to call [default: run the service inside this process]
    #[arg(long, env = "SUDOKU_SERVER", value_name = "URL", value_hint = ValueHint::Url)]
    server: Option<String>,
    /// Try again when the server has given no sign of life for this long
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = positive_time)]
    pub server_timeout: Duration,
    /// Streams to spread a large collection over, each on its own connection
    #[arg(long, value_name = "N", default_value = "4")]
    pub streams: NonZero<u8>,
    /// Trust this PEM authority, in place of the system's
    #[arg(long, value_name = "FILE")]
    pub tls_ca: Option<PathBuf>,
    /// Present this PEM certificate (mutual TLS)
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// The PEM private key of --tls-cert
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// A drawn grid and a sentence
    Grid,
    /// One line, with tabs between its parts
    Line,
    /// One object a line
    #[value(alias = "jsonl")]
    Json,
    /// A table, which keeps the columns of the input
    Csv,
    /// A book to print, from generate, convert or solve; needs --output
    Pdf,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Paper {
    A4,
    Letter,
}

impl SymmetryFlag {
    /// For a request.
    pub fn number(&self) -> i32 {
        proto::Symmetry::from(self.symmetry).into()
    }
}

impl OutputFlags {
    /// `None` leaves the format to the way that each puzzle was written.
    pub fn format(&self) -> Option<Format> {
        let ending = || self.output.as_ref()?.extension()?.to_str();
        self.format.or_else(|| Format::from_str(ending()?, true).ok())
    }
}

impl ConnectionFlags {
    /// An empty `SUDOKU_SERVER` counts as unset.
    pub fn server(&self) -> Option<&str> {
        self.server.as_deref().filter(|url| !url.is_empty())
    }
}

fn symmetries() -> impl TypedValueParser<Value = Symmetry> {
    let named = |name: String| Symmetry::ALL.into_iter().find(|symmetry| symmetry.name() == name);
    PossibleValuesParser::new(Symmetry::ALL.map(Symmetry::name))
        .map(move |name| named(name).unwrap_or_default())
}

fn positive_time(text: &str) -> anyhow::Result<Duration> {
    let time = humantime::parse_duration(text)?;
    anyhow::ensure!(time > Duration::ZERO, "must be positive");
    Ok(time)
}

fn time_limit(text: &str) -> anyhow::Result<prost_types::Duration> {
    Ok(positive_time(text)?.try_into()?)
}
