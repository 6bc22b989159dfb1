//! Solving: the times of the engine, the whole client and the peers, and their verdicts.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use fastrand::Rng;
use sudoku_service::grid::{Grid, Shape};
use sudoku_service::solver::{Goal, NO_AVX512, Solver, Verdict, best_batch_size};

use crate::harness::*;
use crate::peers;
use crate::puzzles::*;

/// The client gets a set over and over until it has this many seconds of searching, or this many
/// cells, so that its start-up does not show.
const SECONDS_OF_SEARCH: f64 = 0.1;
const MOST_CELLS: usize = 30_000_000;

/// Seconds, and a verdict for each puzzle.
pub type Timed = (f64, Vec<Verdict>);

#[derive(Args)]
pub struct Timing {
    #[command(flatten)]
    sets: Sets,
    /// Stop at the first solution
    #[arg(long)]
    first: bool,
    /// Give the engine one puzzle at a time
    #[arg(long)]
    lone: bool,
    /// The peers for all but 9x9, which goes to the `sudoku` crate and to tdoku
    #[arg(long, value_delimiter = ',', default_value = "minisat,cadical")]
    peers: Vec<String>,
    /// A shared library of tdoku
    #[arg(long)]
    tdoku: Option<PathBuf>,
}

impl Timing {
    pub fn run(&self, random: &mut Rng) {
        let ours = ["Engine, µs", "Ratio", "Client, µs", "Ratio", "With AVX2, µs", "Ratio"];
        print_head(&[&["Set", "Puzzles", "Peers, µs"][..], &ours].concat());
        for file in &self.sets.files {
            let puzzles = self.sets.read(file, random);
            let peers = self.peers_for(&puzzles);
            let times = self.time(&puzzles, &peers);
            let (ours, theirs) = times.split_at(times.len() - peers.len());

            let each = |seconds: f64| figure(seconds * 1e6 / puzzles.len() as f64);
            let best = theirs.iter().copied().fold(f64::INFINITY, f64::min);
            let named =
                |(peer, &time): (&String, _)| format!("{} {}", peers::name(peer), each(time));
            let theirs: Vec<String> = peers.iter().zip(theirs).map(named).collect();
            let mut cells = vec![puzzles.len().to_string(), theirs.join(", ")];
            cells
                .extend(ours.iter().flat_map(|&time| [each(time), format!("{:.1}x", best / time)]));
            print_row(file, &cells);
        }
    }

    fn peers_for(&self, puzzles: &[Grid]) -> Vec<String> {
        let tdoku = self.tdoku.iter().map(|path| peers::tdoku(path));
        match tdoku.len() {
            _ if puzzles.iter().any(|puzzle| puzzle.shape() != Shape::CLASSIC) => {
                self.peers.clone()
            }
            // The crate takes no pencilmarks.
            _ if puzzles.iter().all(|puzzle| puzzle.candidates().is_none()) => {
                tdoku.chain(["crate".to_owned()]).collect()
            }
            0 => self.peers.clone(),
            _ => tdoku.collect(),
        }
    }

    /// Seconds for the engine, the client, the client without AVX-512, and each peer. All must agree.
    fn time(&self, puzzles: &[Grid], peers: &[String]) -> Vec<f64> {
        let goal = if self.first { Goal::FirstSolution } else { Goal::Uniqueness };
        let cells: usize = puzzles.iter().map(|puzzle| puzzle.cells().len()).sum();
        let mut input = None;
        best_of_rounds(|| {
            let (engine, verdicts) = by_shape(puzzles, |set| run_engine(set, goal, self.lone));
            let (file, repeats) = input.get_or_insert_with(|| {
                let repeats =
                    ((SECONDS_OF_SEARCH / engine) as usize).min(MOST_CELLS / cells).max(1);
                (input_file(puzzles, repeats), repeats)
            });
            let mut times = vec![engine];
            for no_avx512 in [false, true] {
                let (time, printed) = run_client(file.path(), goal, no_avx512);
                assert_eq!(printed.lines().count(), puzzles.len() * *repeats);
                // The last copy has been through every buffer and cache.
                check_lines(printed.lines().rev(), puzzles.iter().zip(&verdicts).rev());
                times.push(time / *repeats as f64);
            }
            for peer in peers {
                let (time, theirs) = by_shape(puzzles, |set| peers::solve(peer, set, goal));
                assert!(theirs == verdicts, "{peer} disagrees");
                times.push(time);
            }
            times
        })
    }
}

fn by_shape(puzzles: &[Grid], solve: impl FnMut(&[Grid]) -> Timed) -> Timed {
    let (times, verdicts): (Vec<f64>, Vec<_>) =
        puzzles.chunk_by(|a, b| a.shape() == b.shape()).map(solve).unzip();
    (times.iter().sum(), verdicts.concat())
}

/// In batches of the size that the server would make, unless each puzzle is to be `lone`.
fn run_engine(puzzles: &[Grid], goal: Goal, lone: bool) -> Timed {
    let pieces = puzzles.chunks(if lone { 1 } else { best_batch_size(puzzles[0].as_puzzles()) });
    let packed: Vec<Packed> = pieces.clone().map(Packed::new).collect();
    let batches: Vec<_> = packed.iter().map(Packed::puzzles).collect();
    let (mut solver, mut seconds, mut verdicts) = (Solver::default(), 0.0, Vec::new());
    for (piece, batch) in pieces.zip(batches) {
        let start = Instant::now();
        let answers = solver.solve(batch, goal, None, &mut ());
        seconds += start.elapsed().as_secs_f64();
        assert_solutions(piece, &answers);
        verdicts.extend(answers.verdicts);
    }
    (seconds, verdicts)
}

fn run_client(input: &Path, goal: Goal, no_avx512: bool) -> (f64, String) {
    let mut client =
        client(if goal == Goal::Uniqueness { &["check"] } else { &["solve", "--first"] });
    time_process(client.arg(input).envs(no_avx512.then_some((NO_AVX512, "1"))))
}

fn check_lines<'a>(
    lines: impl Iterator<Item = &'a str>,
    expected: impl Iterator<Item = (&'a Grid, &'a Verdict)>,
) {
    for (line, (puzzle, &verdict)) in lines.zip(expected) {
        let (solution, word) = line.split_once('\t').unwrap();
        assert_eq!(word, sudoku_service::proto::Verdict::from(verdict).word());
        assert!(verdict == Verdict::NoSolution || is_solution(puzzle, parse(solution).cells()));
    }
}

/// Holds our verdicts against CaDiCaL's, on at least `count` puzzles. A third have pencilmarks.
pub fn compare_verdicts(count: usize, random: &mut Rng) {
    const FAMILY: usize = 32;
    // Each shape gets about the same number of candidates.
    let weight = |shape: Shape| 1.0 / shape.size().pow(3) as f64;
    let total: f64 = Shape::all().map(weight).sum();
    let mut all = Vec::new();
    for shape in Shape::all() {
        let families = (count as f64 * weight(shape) / total / FAMILY as f64).ceil() as usize;
        let mut puzzles: Vec<Grid> =
            (0..families).flat_map(|_| family(shape, 100, FAMILY, random)).collect();
        puzzles.iter_mut().step_by(3).for_each(|puzzle| *puzzle = pencilled(puzzle, random));
        let (_, ours) = run_engine(&puzzles, Goal::Uniqueness, false);
        let (_, theirs) = peers::solve("cadical", &puzzles, Goal::Uniqueness);
        assert_eq!(ours.len(), theirs.len());
        for ((puzzle, ours), theirs) in puzzles.iter().zip(&ours).zip(&theirs) {
            assert_eq!(ours, theirs, "{puzzle:?}");
        }
        all.extend(ours);
    }
    let tally = [Verdict::Unique, Verdict::Multiple, Verdict::NoSolution]
        .map(|kind| (kind, all.iter().filter(|&&verdict| verdict == kind).count()));
    println!(
        "CaDiCaL agrees on all {} puzzles of {} shapes: {tally:?}",
        all.len(),
        Shape::all().count()
    );
}
