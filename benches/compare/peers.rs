//! Building and running the outside solvers, which live in a package of their own.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Once;

use sudoku_service::grid::Grid;
use sudoku_service::solver::{Goal, Verdict};

use crate::{puzzles::Packed, solving::Timed};

const PACKAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers");

/// The peer that is the shared library of tdoku at `path`.
pub fn tdoku(path: &Path) -> String {
    format!("tdoku={}", path.canonicalize().expect("tdoku's library").display())
}

pub fn name(peer: &str) -> &str {
    peer.split_once('=').map_or(peer, |(name, _)| name)
}

/// The seconds that `peer` searched, and its verdicts. The puzzles must be of one shape.
pub fn solve(peer: &str, puzzles: &[Grid], goal: Goal) -> Timed {
    let verdicts: &[Verdict] = match goal {
        Goal::FirstSolution => &[Verdict::NoSolution, Verdict::Solved],
        Goal::Uniqueness => &[Verdict::NoSolution, Verdict::Unique, Verdict::Multiple],
    };
    let (seconds, counts) = count(peer, puzzles, verdicts.len() - 1);
    (seconds, counts.into_iter().map(|count| verdicts[count as usize]).collect())
}

/// The seconds that `peer` searched, and each puzzle's number of solutions, up to `wanted`.
pub fn count(peer: &str, puzzles: &[Grid], wanted: usize) -> (f64, Vec<u64>) {
    static BUILD: Once = Once::new();
    BUILD.call_once(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["build", "--release", "--quiet", "--target-dir", "target"])
            .current_dir(PACKAGE);
        assert!(
            cargo.status().unwrap().success(),
            "the peers need a C++ compiler, cmake and libclang"
        );
    });
    let shape = puzzles[0].shape();
    let mut command = Command::new(format!("{PACKAGE}/target/release/peers"));
    command.arg(peer).args([shape.rows(), shape.columns(), wanted].map(|n| n.to_string()));
    let packed = Packed::new(puzzles);
    let (cells, masks) = (packed.puzzles().cells(), packed.puzzles().candidates());
    command.arg(puzzles.len().to_string());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&[cells, bytemuck::cast_slice(masks.unwrap_or_default())].concat())
        .unwrap();
    let output = child.wait_with_output().unwrap().stdout;
    let (seconds, counts) = output.split_first_chunk().expect("the peer failed");
    (
        f64::from_le_bytes(*seconds),
        counts.as_chunks().0.iter().map(|&count| u64::from_le_bytes(count)).collect(),
    )
}
