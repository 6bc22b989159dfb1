//! Times one outside solver on packed puzzles.
//!
//! `peers SOLVER BOX_ROWS BOX_COLUMNS WANTED < puzzles` reads one byte a cell, and looks for
//! WANTED (1 or 2) solutions of each puzzle. It writes the seconds spent searching as a
//! little-endian `f64`, then one byte a puzzle: the number of solutions found.

use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use rustsat::solvers::{Solve, SolverResult};
use rustsat::types::{Clause, Lit, TernaryVal};

fn main() -> io::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [rows, columns, wanted] = [1, 2, 3].map(|i| args[i].parse::<usize>().expect("a number"));
    let mut puzzles = Vec::new();
    io::stdin().read_to_end(&mut puzzles)?;

    let mut searching = Duration::ZERO;
    let each = puzzles.chunks((rows * columns).pow(2));
    let encoded = each.map(|puzzle| encode(puzzle, rows, columns));
    let counts: Vec<u8> = match args[0].as_str() {
        "sudoku" => count_with_crate(&puzzles, wanted, &mut searching),
        "minisat" => encoded
            .map(|cnf| count::<rustsat_minisat::core::Minisat>(cnf, wanted, &mut searching))
            .collect(),
        "cadical" => encoded
            .map(|cnf| count::<rustsat_cadical::CaDiCaL>(cnf, wanted, &mut searching))
            .collect(),
        other => panic!("unknown solver {other}"),
    };
    io::stdout().write_all(&searching.as_secs_f64().to_le_bytes())?;
    io::stdout().write_all(&counts)
}

fn count_with_crate(puzzles: &[u8], wanted: usize, searching: &mut Duration) -> Vec<u8> {
    let parse = |cells| sudoku::Sudoku::from_bytes_slice(cells).expect("a 9x9 puzzle");
    let puzzles: Vec<sudoku::Sudoku> = puzzles.chunks(81).map(parse).collect();
    let start = Instant::now();
    // Counting is the crate's fastest call: it builds no solution grid.
    let counts = puzzles.iter().map(|puzzle| puzzle.solutions_count_up_to(wanted) as u8).collect();
    *searching = start.elapsed();
    counts
}

struct Cnf {
    variables: u32,
    clauses: Vec<Clause>,
}

/// The encoding that SAT solvers do best on: a variable for each candidate that survives the
/// givens, and "at least one" plus pairwise "at most one" for each cell and each unit's value.
fn encode(puzzle: &[u8], rows: usize, columns: usize) -> Cnf {
    let size = rows * columns;
    let groups_of = |cell: usize, value: usize| {
        let (row, column) = (cell / size, cell % size);
        let units = [row, size + column, 2 * size + row / rows * rows + column / columns];
        let [row, column, block] = units.map(|unit| (size + unit) * size + value);
        [cell, row, column, block]
    };
    let mut givens = vec![0; 4 * size * size];
    for (cell, &value) in puzzle.iter().enumerate().filter(|&(_, &value)| value != 0) {
        groups_of(cell, usize::from(value) - 1).iter().for_each(|&group| givens[group] += 1);
    }
    let mut members = vec![Vec::new(); givens.len()];
    let mut variables = 0;
    for candidate in 0..size.pow(3) {
        let groups = groups_of(candidate / size, candidate % size);
        if groups.iter().all(|&group| givens[group] == 0) {
            groups.iter().for_each(|&group| members[group].push(Lit::positive(variables)));
            variables += 1;
        }
    }
    let mut clauses = Vec::new();
    // A group with a repeated given has no members, which makes an empty clause.
    for (members, _) in members.iter().zip(givens).filter(|&(_, givens)| givens != 1) {
        clauses.push(members.iter().copied().collect());
        for (i, &a) in members.iter().enumerate() {
            clauses.extend(members[..i].iter().map(|&b| Clause::from([!a, !b])));
        }
    }
    Cnf { variables, clauses }
}

fn count<S: Solve + Default>(cnf: Cnf, wanted: usize, searching: &mut Duration) -> u8 {
    let mut solver = S::default();
    for clause in cnf.clauses {
        solver.add_clause(clause).expect("a clause");
    }
    for found in 0..wanted as u8 {
        let start = Instant::now();
        let result = solver.solve().expect("a verdict");
        *searching += start.elapsed();
        if result != SolverResult::Sat {
            return found;
        }
        let placed = |lit: &Lit| solver.lit_val(*lit).expect("a value") == TernaryVal::True;
        let forbidden = (0..cnf.variables).map(Lit::positive).filter(placed).map(|lit| !lit);
        solver.add_clause(forbidden.collect()).expect("a clause");
    }
    wanted as u8
}
