//! Our solver beside the best outside ones. `docs/performance.md` gives the method.

mod counting;
mod harness;
mod making;
mod peers;
#[path = "../../tests/support/puzzles.rs"]
mod puzzles;
mod rating;
mod solving;

use clap::{Parser, Subcommand};
use fastrand::Rng;
use sudoku_service::grid::Shape;

use puzzles::{balanced, full_grid, one_line, unique_puzzle};

#[derive(Parser)]
struct Flags {
    #[command(subcommand)]
    task: Task,
    #[arg(long, global = true, default_value_t = 1)]
    seed: u64,
    /// Passed by cargo
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Task {
    /// Time the engine, the whole client and the peers on each file, and check every answer
    Time(solving::Timing),
    /// Time `count`, `solve --all` or `candidates` beside a peer, and check every answer
    Count(counting::Timing),
    /// Time the client's ratings beside skfr's, and compare both with the known ones
    Rate(rating::Ratings),
    /// Time `generate` beside the `sudoku` crate and Solo
    Make(making::Making),
    /// Time `dedupe` beside the crate's canonical forms
    Dedupe(harness::Sets),
    /// Have MiniSat confirm at least this many generated puzzles of all shapes
    Confirm { count: usize },
    /// Print fresh unique puzzles, from which no clue can be removed within a bounded search
    Generate {
        boxes: Shape,
        count: usize,
        /// Keep this many clues of a full grid instead, evenly spread, unique or not
        #[arg(long)]
        clues: Option<usize>,
    },
    /// Compare verdicts with CaDiCaL on at least this many generated puzzles of all shapes
    Verdicts { count: usize },
}

fn main() {
    let flags = Flags::parse();
    let random = &mut Rng::with_seed(flags.seed);
    match flags.task {
        Task::Time(timing) => timing.run(random),
        Task::Count(timing) => timing.run(random),
        Task::Rate(ratings) => ratings.run(),
        Task::Make(making) => making.run(random),
        Task::Dedupe(sets) => making::time_dedupe(&sets, random),
        Task::Confirm { count } => making::confirm(count, random),
        Task::Generate { boxes, count, clues } => {
            for _ in 0..count {
                let puzzle = match clues {
                    Some(clues) => balanced(&full_grid(boxes, random), clues, random),
                    None => unique_puzzle(boxes, 10_000, random),
                };
                println!("{}", one_line(puzzle.cells()));
            }
        }
        Task::Verdicts { count } => solving::compare_verdicts(count, random),
    }
}
