//! Reading puzzle files: samples of each kind, damaged ones, and random grids in every notation.

#[path = "../support/puzzles.rs"]
mod puzzles;

mod archives;
mod containment;
mod damage;
mod pencilmarks;
mod random;
mod records;
mod samples;

use sudoku_service::grid::Grid;
use sudoku_service::grid::text::{self, Fault, Notation, Options};

const PUZZLE: &str =
    "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
const SOLUTION: &str =
    "534678912672195348198342567859761423426853791713924856961537284287419635345286179";

type Entry = (u64, Result<(Grid, Notation), Fault>);

fn case(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/reader/cases/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Gives one byte at a time, as a slow pipe might.
struct Trickle<'a>(&'a [u8]);

impl std::io::Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(1);
        self.0.read(&mut buffer[..length])
    }
}

fn read_with(text: impl AsRef<[u8]>, options: &Options) -> Vec<Entry> {
    let mut entries = Vec::new();
    text::read(text.as_ref(), options, &mut entries).unwrap();
    entries
}

/// Each puzzle as one line, and each fault as `LINE: cause`.
fn read(text: impl AsRef<[u8]>) -> Vec<String> {
    let show = |(line, entry): Entry| match entry {
        Ok((grid, _)) => puzzles::one_line(grid.cells()),
        Err(fault) => {
            let remedy = fault.remedy().map(|remedy| remedy.phrase("; pass", "--box", "--symbols"));
            format!("{line}: {fault}{}", remedy.unwrap_or_default())
        }
    };
    read_with(text, &Options::default()).into_iter().map(show).collect()
}

/// A one-line puzzle as rows, with `gap` between the cells.
fn rows(line: &str, gap: &str) -> Vec<String> {
    let cells: Vec<String> = line.chars().map(String::from).collect();
    cells.chunks(cells.len().isqrt()).map(|row| row.join(gap) + "\n").collect()
}
