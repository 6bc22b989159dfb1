//! Counting, listing and possible values: the whole client beside the `sudoku` crate on 9x9, and
//! beside MiniSat on other shapes.

use std::collections::HashSet;

use clap::{Args, ValueEnum};
use fastrand::Rng;
use sudoku_service::grid::{Grid, Shape};

use crate::harness::*;
use crate::peers;
use crate::puzzles::*;

#[derive(Args)]
pub struct Timing {
    #[command(flatten)]
    sets: Sets,
    /// What the client is asked for
    #[arg(long, value_enum, default_value_t = Job::Count)]
    job: Job,
    /// Run no peer, for counts that would take it days
    #[arg(long)]
    alone: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Job {
    Count,
    /// The peer only counts
    List,
    /// The peer looks for a first solution with each candidate in turn
    Candidates,
}

impl Timing {
    pub fn run(&self, random: &mut Rng) {
        print_head(&["Set", "Puzzles", "Peer, ms", "Client, ms", "Ratio"]);
        for file in &self.sets.files {
            let puzzles = self.sets.read(file, random);
            let input = input_file(&puzzles, 1);
            let times = best_of_rounds(|| {
                let (ours, printed) = time_process(client(self.job.arguments()).arg(input.path()));
                let (mut lines, mut theirs) = (printed.lines(), 0.0);
                for set in puzzles.chunk_by(|a, b| a.shape() == b.shape()).filter(|_| !self.alone) {
                    theirs += self.job.check_with_peer(set, &mut lines);
                }
                vec![theirs, ours]
            });
            let mut cells = [times[0] * 1e3, times[1] * 1e3, times[0] / times[1]].map(figure);
            cells[2] += "x";
            if self.alone {
                (cells[0], cells[2]) = Default::default();
            }
            print_row(file, &[&[puzzles.len().to_string()][..], &cells].concat());
        }
    }
}

impl Job {
    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Count => &["count"],
            Self::List => &["solve", "--all"],
            Self::Candidates => &["candidates"],
        }
    }

    /// Holds the client's next `lines` against the peer's answers, and gives the peer's seconds.
    fn check_with_peer<'a>(self, set: &[Grid], lines: &mut impl Iterator<Item = &'a str>) -> f64 {
        let peer = if set[0].shape() == Shape::CLASSIC { "crate" } else { "minisat" };
        if let Self::Candidates = self {
            return set.iter().map(|one| check_candidates(peer, one, lines.next().unwrap())).sum();
        }
        let (seconds, counts) = peers::count(peer, set, usize::MAX);
        for (puzzle, count) in set.iter().zip(counts) {
            if let Self::Count = self {
                assert_eq!(lines.next().unwrap(), format!("{count}\texact"));
            } else if count == 0 {
                assert_eq!(lines.next().unwrap(), "-\tnone");
            } else {
                let listed: HashSet<_> = lines.take(count as usize).collect();
                assert_eq!(listed.len() as u64, count);
                assert!(listed.iter().all(|line| is_solution(puzzle, parse(line).cells())));
            }
        }
        seconds
    }
}

/// The peer is spared the values that a given rules out.
fn check_candidates(peer: &str, puzzle: &Grid, line: &str) -> f64 {
    let size = puzzle.shape().size();
    let blanks = (0..size * size).filter(|&cell| puzzle.cells()[cell] == 0);
    let tries = blanks.flat_map(|cell| (0..size).map(move |bit| (cell, bit)));
    let is_printed = |cell, bit| line.as_bytes().get(cell * size + bit).is_some_and(|&c| c != b'.');
    let (trials, ours): (Vec<_>, Vec<_>) = tries
        .map(|(cell, bit)| (with_cell(puzzle, cell, bit as u8 + 1), is_printed(cell, bit)))
        .filter(|(trial, is_printed)| *is_printed || trial.conflicts().is_empty())
        .unzip();
    let (seconds, counts) = peers::count(peer, &trials, 1);
    assert!(counts.iter().map(|&count| count == 1).eq(ours), "{}", one_line(puzzle.cells()));
    seconds
}
