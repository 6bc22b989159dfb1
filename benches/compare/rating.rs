//! The client's `rate` beside its own `check`, and beside skfr.

use std::{fs, path::Path, path::PathBuf, process::Command};

use clap::Args;
use sudoku_service::grid::{Grid, Shape};
use sudoku_service::logic::Rating;

use crate::harness::*;
use crate::puzzles::parse;

/// How far apart two ratings may be and still count as near, in tenths.
const NEAR: u8 = 2;

#[derive(Args)]
pub struct Ratings {
    /// Files with a puzzle a line and, after a tab, its known rating if there is one
    files: Vec<PathBuf>,
    /// The program skfr, which rates only 9x9
    #[arg(long)]
    skfr: Option<PathBuf>,
    /// Time this many copies of each file, so that starting the client counts for less
    #[arg(long, default_value_t = 1)]
    repeats: usize,
}

impl Ratings {
    pub fn run(self) {
        print_head(&[
            "Set",
            "Puzzles",
            "Rate, µs",
            "Times check",
            "Exact, near",
            "skfr, µs",
            "Ratio",
            "skfr exact, near",
        ]);
        self.files.iter().for_each(|file| self.compare(file));
    }

    fn compare(&self, file: &Path) {
        let text = fs::read_to_string(file).unwrap();
        let rows = text.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t'));
        let (puzzles, known): (Vec<Grid>, Vec<Option<Rating>>) = rows
            .map(|mut row| (parse(row.next().unwrap()), row.next().and_then(|it| it.parse().ok())))
            .unzip();
        let (input, folder) = (input_file(&puzzles, self.repeats), tempfile::tempdir().unwrap());
        // skfr adds the ending itself, and writes beside its input.
        fs::copy(&input, folder.path().join("puzzles.txt")).unwrap();
        let skfr = self.skfr.as_ref().filter(|_| puzzles[0].shape() == Shape::CLASSIC);
        let skfr = skfr.map(|path| fs::canonicalize(path).unwrap());

        let mut ours = String::new();
        let times = best_of_rounds(|| {
            let run = |command| time_process(client(&[command]).arg(input.path()));
            let (rating, output) = run("rate");
            ours = output;
            let peer = |path| {
                time_process(Command::new(path).arg("--input=puzzles").current_dir(&folder)).0
            };
            [rating, run("check").0].into_iter().chain(skfr.as_ref().map(peer)).collect()
        });
        let count = puzzles.len() * self.repeats;
        assert_eq!(ours.lines().count(), count);
        let micros = |seconds: f64| figure(seconds * 1e6 / count as f64);
        let mut cells = vec![count.to_string(), micros(times[0]), figure(times[0] / times[1])];
        cells.push(agreement(&known, ours.lines().map(|line| line.split(['\t', '+']).next())));
        if let Some(&peer) = times.get(2) {
            let theirs = fs::read_to_string(folder.path().join("puzzles_rat.txt")).unwrap();
            assert_eq!(theirs.lines().count(), count, "skfr has left some puzzles out");
            let theirs = theirs.lines().map(|line| line.split(['=', '/']).nth(1));
            cells.extend([
                micros(peer),
                format!("{}x", figure(peer / times[0])),
                agreement(&known, theirs),
            ]);
        }
        print_row(file, &cells);
    }
}

/// The shares of the known ratings that were found exactly, and nearly.
fn agreement<'a>(known: &[Option<Rating>], found: impl Iterator<Item = Option<&'a str>>) -> String {
    let gap = |(known, found): (&Option<Rating>, Option<&str>)| {
        let found = found.and_then(|text| text.parse().ok()).unwrap_or(Rating::MAX);
        known.map(|known| known.tenths().abs_diff(found.tenths()))
    };
    let gaps: Vec<u8> = known.iter().zip(found).filter_map(gap).collect();
    let share =
        |most| 100.0 * gaps.iter().filter(|&&gap| gap <= most).count() as f64 / gaps.len() as f64;
    if gaps.is_empty() { String::new() } else { format!("{:.1}%, {:.1}%", share(0), share(NEAR)) }
}
