//! Our solver beside the best outside ones. `docs/performance.md` gives the method.

mod peers;
#[path = "../../tests/support/puzzles.rs"]
mod puzzles;

use std::process::{Command, Stdio};
use std::{fs, path::PathBuf, time::Instant};

use clap::{Args, Parser, Subcommand};
use fastrand::Rng;
use sudoku_service::grid::{Grid, Puzzles, Shape, text};
use sudoku_service::solver::{Goal, Solver, Verdict};

use puzzles::*;

/// Rounds go on for about this many seconds, and each contestant's best counts.
const SECONDS_OF_ROUNDS: f64 = 1.5;
/// The number of 9x9 puzzles that the server gives the engine at once.
const PIECE: usize = 512;

/// Seconds, and a verdict for each puzzle.
type Timed = (f64, Vec<Verdict>);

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
    Time(Timing),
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

#[derive(Args)]
struct Timing {
    files: Vec<PathBuf>,
    /// Stop at the first solution
    #[arg(long)]
    first: bool,
    /// Time this many shuffled copies, in place of the puzzles as they are
    #[arg(long, default_value_t = 0)]
    shuffles: usize,
    /// Give the engine one puzzle at a time
    #[arg(long)]
    lone: bool,
    /// The peers for all but 9x9, which goes to the `sudoku` crate
    #[arg(long, value_delimiter = ',', default_value = "minisat,cadical")]
    peers: Vec<String>,
}

fn main() {
    let flags = Flags::parse();
    let random = &mut Rng::with_seed(flags.seed);
    match flags.task {
        Task::Time(timing) => time_files(&timing, random),
        Task::Generate { boxes, count, clues } => {
            for _ in 0..count {
                let puzzle = match clues {
                    Some(clues) => balanced(&full_grid(boxes, random), clues, random),
                    None => unique_puzzle(boxes, 10_000, random),
                };
                println!("{}", one_line(puzzle.cells()));
            }
        }
        Task::Verdicts { count } => compare_verdicts(count, random),
    }
}

fn time_files(timing: &Timing, random: &mut Rng) {
    println!("| Set | Puzzles | Best peer | Peer, ms | Engine, ms | Ratio | Client, ms | Ratio |");
    println!("|---|--:|---|--:|--:|--:|--:|--:|");
    for file in &timing.files {
        let mut entries = Vec::new();
        text::read(fs::File::open(file).unwrap(), &text::Options::default(), &mut entries).unwrap();
        let mut puzzles: Vec<Grid> =
            entries.into_iter().map(|(_, entry)| entry.unwrap().0).collect();
        if timing.shuffles > 0 {
            let copies =
                puzzles.iter().flat_map(|puzzle| std::iter::repeat_n(puzzle, timing.shuffles));
            puzzles = copies.map(|puzzle| shuffled(puzzle, random)).collect();
            random.shuffle(&mut puzzles);
        }
        puzzles.sort_by_key(|puzzle| puzzle.shape().size());
        let is_classic = puzzles.iter().all(|puzzle| puzzle.shape() == Shape::CLASSIC);
        let peers = if is_classic { &["sudoku".to_owned()][..] } else { &timing.peers };

        let (start, mut best) = (Instant::now(), round(&puzzles, peers, timing));
        while start.elapsed().as_secs_f64() < SECONDS_OF_ROUNDS {
            best.iter_mut()
                .zip(round(&puzzles, peers, timing))
                .for_each(|(best, new)| *best = best.min(new));
        }
        let [engine, client, times @ ..] = &best[..] else { unreachable!() };
        let (peer, time) = peers.iter().zip(times).min_by(|a, b| a.1.total_cmp(b.1)).unwrap();
        let (set, count) = (file.file_stem().unwrap().display(), puzzles.len());
        let [engine, client] =
            [engine, client].map(|ours| format!("{:.1} | {:.1}x", ours * 1e3, time / ours));
        println!("| {set} | {count} | {peer} | {:.1} | {engine} | {client} |", time * 1e3);
    }
}

/// Seconds for the engine, the client and each peer, which must all agree.
fn round(puzzles: &[Grid], peers: &[String], timing: &Timing) -> Vec<f64> {
    let goal = if timing.first { Goal::FirstSolution } else { Goal::Uniqueness };
    let by_shape = |solve: &mut dyn FnMut(&[Grid]) -> Timed| {
        let (times, verdicts): (Vec<f64>, Vec<_>) =
            puzzles.chunk_by(|a, b| a.shape() == b.shape()).map(solve).unzip();
        (times.iter().sum(), verdicts.concat())
    };
    let (engine, verdicts) =
        by_shape(&mut |set| run_engine(set, goal, if timing.lone { 1 } else { PIECE }));
    let mut times = vec![engine, run_client(puzzles, goal, &verdicts)];
    for peer in peers {
        let (time, theirs) = by_shape(&mut |set| peers::solve(peer, set, goal));
        assert!(theirs == verdicts, "{peer} disagrees");
        times.push(time);
    }
    times
}

fn run_engine(puzzles: &[Grid], goal: Goal, at_once: usize) -> Timed {
    let (mut solver, mut seconds, mut verdicts) = (Solver::default(), 0.0, Vec::new());
    for piece in puzzles.chunks(at_once) {
        let (packed, start) = (pack(piece), Instant::now());
        let answers =
            solver.solve(Puzzles::new(piece[0].shape(), &packed).unwrap(), goal, None, &mut ());
        seconds += start.elapsed().as_secs_f64();
        assert_solutions(piece, &answers);
        verdicts.extend(answers.verdicts);
    }
    (seconds, verdicts)
}

/// The whole process, from a file to a file.
fn run_client(puzzles: &[Grid], goal: Goal, verdicts: &[Verdict]) -> f64 {
    let [input, output] = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
    fs::write(
        &input,
        puzzles.iter().map(|puzzle| one_line(puzzle.cells()) + "\n").collect::<String>(),
    )
    .unwrap();
    let mut client = Command::new(env!("CARGO_BIN_EXE_sudoku"));
    client.args(if goal == Goal::Uniqueness { &["check"][..] } else { &["solve", "--first"] });
    client.args(["--format", "line", "--threads", "1"]).arg(input.path()).env_clear();
    client.stdout(output.reopen().unwrap()).stderr(Stdio::null());
    let start = Instant::now();
    client.status().unwrap();
    let seconds = start.elapsed().as_secs_f64();

    let printed = fs::read_to_string(output).unwrap();
    assert_eq!(printed.lines().count(), puzzles.len());
    for ((line, puzzle), &verdict) in printed.lines().zip(puzzles).zip(verdicts) {
        let (solution, word) = line.split_once('\t').unwrap();
        assert_eq!(word, sudoku_service::proto::Verdict::from(verdict).word());
        assert!(verdict == Verdict::NoSolution || is_solution(puzzle, parse(solution).cells()));
    }
    seconds
}

fn compare_verdicts(count: usize, random: &mut Rng) {
    const FAMILY: usize = 16;
    let families = count.div_ceil(FAMILY * Shape::all().count());
    let mut all = Vec::new();
    for shape in Shape::all() {
        let puzzles: Vec<Grid> =
            (0..families).flat_map(|_| family(shape, 300, FAMILY, random)).collect();
        let (_, ours) = run_engine(&puzzles, Goal::Uniqueness, PIECE);
        let (_, theirs) = peers::solve("cadical", &puzzles, Goal::Uniqueness);
        for ((puzzle, ours), theirs) in puzzles.iter().zip(&ours).zip(&theirs) {
            assert_eq!(ours, theirs, "{shape} {}", one_line(puzzle.cells()));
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
