//! Generating beside the `sudoku` crate and Solo, canonical forms, and an outside check of both.

use std::path::PathBuf;
use std::process::Command;

use clap::Args;
use fastrand::Rng;
use sudoku_service::grid::{Grid, Shape};
use sudoku_service::logic::Difficulty;
use sudoku_service::setter::{Recipe, Setter, Symmetry};
use sudoku_service::solver::{Goal, Verdict};

use crate::harness::{Sets, best_of_rounds, client, figure, input_file, print_head, time_process};
use crate::{peers, puzzles::*};

/// Our flags and count, and the peer with its count.
const CONTESTS: [(&str, usize, Peer); 11] = [
    ("--symmetry none", 30_000, Peer::Crate("none", 2000)),
    ("--symmetry rotate180", 50_000, Peer::Crate("rotate180", 3000)),
    ("--symmetry rotate180 --difficulty easy", 5000, Peer::Solo("3x3dt", 500)),
    ("--symmetry rotate180 --difficulty medium", 5000, Peer::Solo("3x3db", 300)),
    ("--symmetry rotate180 --difficulty hard", 1000, Peer::Solo("3x3di", 60)),
    ("--symmetry rotate180 --difficulty expert", 1000, Peer::Solo("3x3de", 40)),
    ("--symmetry rotate180 --difficulty medium --size 16", 400, Peer::Solo("4x4db", 100)),
    ("--symmetry rotate180 --difficulty medium --size 25", 100, Peer::Solo("5x5db", 6)),
    ("--size 16", 100, Peer::None),
    ("--size 16 --difficulty expert", 30, Peer::None),
    ("--size 25 --difficulty expert", 5, Peer::None),
];

enum Peer {
    Crate(&'static str, usize),
    Solo(&'static str, usize),
    None,
}

#[derive(Args)]
pub struct Making {
    /// Solo, from Simon Tatham's puzzle collection
    #[arg(long, default_value = "/usr/games/sgt-solo")]
    solo: PathBuf,
}

impl Making {
    pub fn run(&self, random: &mut Rng) {
        print_head(&["Flags", "Ours, ms", "Clues", "Peer", "Peer, ms", "Its clues", "Ratio"]);
        for (flags, count, peer) in &CONTESTS {
            let arguments = format!("generate {flags} --count {count} --seed {}", random.u32(..));
            let mut clues = [f64::NAN; 2];
            let times = best_of_rounds(|| {
                let (seconds, text) =
                    time_process(&mut client(&Vec::from_iter(arguments.split(' '))));
                let made = Vec::from_iter(text.lines().map(parse));
                assert_eq!(made.len(), *count);
                let theirs;
                (theirs, clues[1]) = self.time_peer(peer, &made);
                clues[0] = text.matches(char::is_alphanumeric).count() as f64 / *count as f64;
                vec![seconds / *count as f64, theirs]
            });
            let name = match peer {
                Peer::Crate(..) => "crate".to_owned(),
                Peer::Solo(level, _) => format!("Solo `{level}`"),
                Peer::None => String::new(),
            };
            let [ours, theirs, ratio] =
                [times[0] * 1e3, times[1] * 1e3, times[1] / times[0]].map(figure);
            let [our_clues, their_clues] = clues;
            let row = format!(
                "{ours} | {our_clues:.1} | {name} | {theirs} | {their_clues:.1} | {ratio}x"
            );
            println!("| `{flags}` | {} |", row.replace("NaNx", "").replace("NaN", ""));
        }
    }

    /// Its seconds and its clues for one puzzle, or NaN where there is no figure.
    fn time_peer(&self, peer: &Peer, ours: &[Grid]) -> (f64, f64) {
        match *peer {
            Peer::Crate(symmetry, count) => {
                let name = format!("crate-generate={symmetry}");
                (
                    peers::solve(&name, &ours[..count], Goal::FirstSolution).0 / count as f64,
                    f64::NAN,
                )
            }
            Peer::Solo(level, count) => {
                let mut solo = Command::new(&self.solo);
                let (seconds, text) =
                    time_process(solo.args(["--generate", &count.to_string(), level]));
                let grids = text.lines().map(|line| line.split_once(':').expect("a game's id").1);
                let numbers = grids.flat_map(|grid| grid.split(|c: char| !c.is_ascii_digit()));
                let clues = numbers.filter(|number| !number.is_empty()).count();
                (seconds / count as f64, clues as f64 / count as f64)
            }
            Peer::None => (f64::NAN, f64::NAN),
        }
    }
}

/// Times `dedupe` on unique 9x9 puzzles, and checks that shuffled and transposed copies add no kind.
pub fn time_dedupe(sets: &Sets, random: &mut Rng) {
    print_head(&["Set", "Puzzles", "Kinds", "Crate, ms", "Client, ms", "Ratio"]);
    for file in &sets.files {
        let puzzles = sets.read(file, random);
        let dedupe = |puzzles: &[Grid]| {
            let input = input_file(puzzles, 1);
            time_process(client(&["dedupe"]).arg(input.path()))
        };
        let times = best_of_rounds(|| {
            vec![
                peers::solve("crate-canonicalize", &puzzles, Goal::FirstSolution).0,
                dedupe(&puzzles).0,
            ]
        });
        let transposed = |puzzle: &Grid| {
            let cells = (0..81).map(|cell| puzzle.cells()[cell % 9 * 9 + cell / 9]);
            Grid::new(Shape::CLASSIC, cells.collect()).unwrap()
        };
        let copies = puzzles.iter().flat_map(|puzzle| [puzzle.clone(), transposed(puzzle)]);
        let mut mixed =
            [Vec::from_iter(copies.map(|copy| shuffled(&copy, random))), puzzles.clone()].concat();
        random.shuffle(&mut mixed);
        let kinds = dedupe(&puzzles).1.lines().count();
        assert_eq!(dedupe(&mixed).1.lines().count(), kinds);
        let [theirs, ours, ratio] =
            [times[0] * 1e3, times[1] * 1e3, times[0] / times[1]].map(figure);
        let cells = [puzzles.len().to_string(), kinds.to_string(), theirs, ours, ratio + "x"];
        crate::harness::print_row(file, &cells);
    }
}

/// Has MiniSat confirm that puzzles of all shapes are unique, and minimal where that is claimed.
pub fn confirm(count: usize, random: &mut Rng) {
    // A proof of minimality takes a search for each clue, so the small shapes get most puzzles.
    let share = |shape: Shape| (shape.cell_count() as f64).powf(-1.5);
    let total: f64 = Shape::all().map(share).sum();
    let (mut setter, mut unique, mut minimal, mut lessened) = (Setter::default(), 0, 0, 0);
    for shape in Shape::all() {
        let (mut puzzles, mut fewer) = (Vec::new(), Vec::new());
        for index in 0..(count as f64 * share(shape) / total).ceil().max(4.0) as u64 {
            let difficulty = Difficulty::ALL[random.usize(..if shape.size() < 7 { 1 } else { 4 })];
            let symmetry = Symmetry::ALL[random.usize(..Symmetry::ALL.len())];
            let ratings = (index % 2 == 1).then(|| difficulty.ratings());
            let recipe = Recipe { shape, symmetry, ratings, seed: random.u64(..).to_string() };
            let mut made = Vec::new();
            setter.generate(&recipe, 0..1, None, &mut (), &mut made).unwrap();
            let (puzzle, is_minimal) = (&made[0].puzzle, made[0].is_minimal);
            assert!(is_solution(puzzle, &made[0].solution));
            for cell in
                (0..shape.cell_count()).filter(|&cell| is_minimal && puzzle.cells()[cell] != 0)
            {
                let partner = |&cell: &usize| Some(symmetry.partner(shape, cell));
                let tied = Vec::from_iter(std::iter::successors(Some(cell), partner).take(4));
                if tied.iter().all(|&other| cell <= other) {
                    fewer.push(
                        tied.iter().fold(puzzle.clone(), |less, &cell| with_cell(&less, cell, 0)),
                    );
                }
            }
            minimal += usize::from(is_minimal);
            puzzles.push(puzzle.clone());
        }
        for (set, expected) in [(&puzzles, Verdict::Unique), (&fewer, Verdict::Multiple)] {
            let verdicts =
                set.chunks(1000).flat_map(|set| peers::solve("minisat", set, Goal::Uniqueness).1);
            set.iter()
                .zip(verdicts)
                .for_each(|(puzzle, found)| assert_eq!(found, expected, "{puzzle:?}"));
        }
        (unique, lessened) = (unique + puzzles.len(), lessened + fewer.len());
    }
    println!(
        "MiniSat confirms {unique} puzzles unique, and {minimal} minimal by {lessened} removals"
    );
}
