//! Damage to one record, in any layout, changes no other record's answer and loses none.

use fastrand::Rng;
use sudoku_service::grid::text::Options;
use sudoku_service::grid::{Grid, Shape};

use crate::puzzles::one_line;
use crate::{read_with, rows};

const RECORDS: usize = 4;
const TRIALS: usize = 60;

/// The text before the records, a record's text from its number, puzzle and solution, and the end.
type Layout = (&'static str, fn(usize, &str, &str) -> String, &'static str);

fn zeros(line: &str) -> String {
    line.replace('.', "0")
}

fn matrix(line: &str, between: &str) -> String {
    let cell = |symbol: char| symbol.to_digit(36).unwrap_or(0);
    let cells: Vec<u32> = line.chars().map(cell).collect();
    let rows: Vec<_> = cells.chunks(cells.len().isqrt()).map(|row| format!("{row:?}")).collect();
    format!("[{}]", rows.join(between))
}

fn banded(line: &str, rule: &str) -> String {
    let shape = Shape::for_size(line.len().isqrt(), None).unwrap();
    rows(line, " ").chunks(shape.rows()).map(<[_]>::concat).collect::<Vec<_>>().join(rule)
}

const LAYOUTS: [Layout; 20] = [
    ("", |_, p, _| format!("{p}\n"), ""),
    ("", |n, p, _| format!("{n} {p} rated 1.2\n"), ""),
    ("", |n, p, s| format!("{n},{p},{s}\n"), ""),
    ("id,puzzle,solution\n", |n, p, s| format!("BK-{n},{},{s}\n", zeros(p)), ""),
    ("solution;quiz;note\n", |_, p, s| format!("\"{s}\";\"{p}\";\"a; b\"\n"), ""),
    ("id\tgrid\n", |n, p, _| format!("n{n}\t{p}\n"), ""),
    ("", |_, p, _| rows(p, "").concat() + "\n", ""),
    ("", |_, p, _| rows(&p.replace('.', "-"), " ").concat() + "\n", ""),
    ("", |n, p, _| format!("Grid {n:02}\n{}", rows(&zeros(p), "").concat()), ""),
    ("", |n, p, _| format!("2024-03-1{n}\n{}", rows(p, " ").concat()), ""),
    ("", |_, p, _| banded(p, "\n") + "\n\n", ""),
    ("", |_, p, _| format!("+---+\n{}+---+\n", banded(p, "+---+\n")), ""),
    ("", |_, p, _| rows(p, ";").concat().replace('.', "") + "\n", ""),
    ("", |n, p, _| format!("board{n} = {}\n\n", matrix(p, ",\n  ")), ""),
    ("", |n, p, s| format!("{{\"id\": {n}, \"puzzle\": \"{p}\", \"solution\": \"{s}\"}}\n"), ""),
    (
        "",
        |_, p, s| format!("{{\"board\": {}, \"solved\": {}}}\n", matrix(p, ","), matrix(s, ",")),
        "",
    ),
    ("", |_, p, _| matrix(p, ",") + "\n", ""),
    ("[\n", |n, p, _| format!("  {{\"id\": {n}, \"data\": \"{p}\"}},\n"), "]\n"),
    (
        "[\n",
        |n, p, _| format!(" {{\n  \"id\": {n},\n  \"grid\": {}\n }},\n", matrix(p, ",\n   ")),
        "]\n",
    ),
    ("[\n", |_, p, _| format!("  \"{p}\",\n"), "]\n"),
];

/// Loses, repeats or spoils a character, cuts a line short, or loses or repeats a grid's row.
fn damaged(record: &str, random: &mut Rng) -> String {
    let mut lines: Vec<String> = record.lines().map(str::to_owned).collect();
    let is_frame = |line: &str| {
        line.is_empty() || ["Grid", "2024-", "+"].iter().any(|start| line.starts_with(start))
    };
    let filled: Vec<usize> = (0..lines.len()).filter(|&at| !is_frame(&lines[at])).collect();
    let row = filled[random.usize(..filled.len())];
    let (line, at) = (&mut lines[row], random.usize(..record.lines().nth(row).unwrap().len()));
    match random.u8(..if filled.len() > 1 { 6 } else { 4 }) {
        0 => drop(line.remove(at)),
        1 => line.insert(at, line.as_bytes()[at].into()),
        2 => line.replace_range(at..=at, ["%", "z", "\"", "7"][random.usize(..4)]),
        // A few digits alone are a title, and nothing shows that they were ever more.
        3 => line.truncate(at.max(line.len() / 3)),
        4 => drop(lines.remove(row)),
        _ => lines.insert(row, lines[row].clone()),
    }
    lines.join("\n") + "\n"
}

#[test]
fn damage_stays_in_its_record() {
    let random = &mut Rng::with_seed(1);
    for (top, print, bottom) in LAYOUTS {
        for trial in 0..TRIALS {
            let shape = ["3x3", "3x3", "2x3", "4x4", "2x2"][trial % 5].parse().unwrap();
            let pairs: Vec<(Grid, Grid)> =
                (0..RECORDS).map(|_| crate::random::puzzle(shape, random)).collect();
            let text = |(n, (p, s)): (usize, &(Grid, Grid))| {
                print(n + 1, &one_line(p.cells()), &one_line(s.cells()))
            };
            let mut records: Vec<String> = pairs.iter().enumerate().map(text).collect();
            let victim = random.usize(..RECORDS);
            records[victim] = damaged(&records[victim], random);
            let file = format!("{top}{}{bottom}", records.concat());

            let found = read_with(&file, &Options::default());
            let mut read = found.iter().filter_map(|(_, entry)| entry.as_ref().ok());
            let is_read = |at: usize| {
                at == victim || read.any(|(grid, _)| grid.cells() == pairs[at].0.cells())
            };
            assert!(
                found.len() >= RECORDS && (0..RECORDS).all(is_read),
                "{file}{:#?}",
                crate::read(&file)
            );
        }
    }
}
