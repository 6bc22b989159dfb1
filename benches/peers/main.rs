//! Times one outside solver on packed puzzles.
//!
//! `peers SOLVER BOX_ROWS BOX_COLUMNS WANTED COUNT < puzzles` reads one byte for each cell of COUNT
//! puzzles and then, if they have pencilmarks, a `u32` for each. It looks for WANTED
//! solutions of each puzzle. It writes the seconds spent searching as a little-endian `f64`, then
//! a little-endian `u64` for each puzzle: the number of solutions found.
//!
//! `crate-generate=SYMMETRY` makes a new puzzle for each, and `crate-canonicalize` finds its form.

use std::hint::black_box;
use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use rustsat::solvers::{Solve, SolverResult};
use rustsat::types::{Clause, Lit, TernaryVal};
use sudoku::{Sudoku, Symmetry};

/// Givens, and pencilmarks if there are any.
type Puzzle<'a> = (&'a [u8], Option<&'a [u32]>);

fn main() -> io::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [rows, columns, wanted, total] =
        [1, 2, 3, 4].map(|i| args[i].parse::<usize>().expect("a number"));
    let (mut input, cell_count) = (Vec::new(), (rows * columns).pow(2));
    io::stdin().read_to_end(&mut input)?;
    let (cells, masks) = input.split_at(total * cell_count);
    let masks: Vec<u32> =
        masks.as_chunks().0.iter().map(|&mask| u32::from_ne_bytes(mask)).collect();
    let mut marks = masks.chunks(cell_count);
    let puzzles: Vec<Puzzle> =
        cells.chunks(cell_count).map(|cells| (cells, marks.next())).collect();

    let mut searching = Duration::ZERO;
    let encoded = puzzles.iter().map(|&puzzle| encode(puzzle, rows, columns));
    let counts: Vec<usize> = match args[0].split_once('=').unwrap_or((&args[0], "")) {
        // Counting is the crate's fastest call: it builds no solution grid.
        ("crate", _) => time_crate(cells, &mut searching, |it| it.solutions_count_up_to(wanted)),
        ("crate-generate", symmetry) => {
            let symmetry = if symmetry == "none" { Symmetry::None } else { Symmetry::HalfRotation };
            let generate = |_: &Sudoku| {
                black_box(Sudoku::generate_with_symmetry(symmetry)).n_clues().min(1).into()
            };
            time_crate(cells, &mut searching, generate)
        }
        ("crate-canonicalize", _) => time_crate(cells, &mut searching, |puzzle| {
            black_box(puzzle.canonicalized()).is_some().into()
        }),
        ("tdoku", library) => count_with_tdoku(library, &puzzles, wanted, &mut searching),
        ("minisat", _) => encoded
            .map(|cnf| count::<rustsat_minisat::core::Minisat>(cnf, wanted, &mut searching))
            .collect(),
        ("cadical", _) => encoded
            .map(|cnf| count::<rustsat_cadical::CaDiCaL>(cnf, wanted, &mut searching))
            .collect(),
        (other, _) => panic!("unknown solver {other}"),
    };
    io::stdout().write_all(&searching.as_secs_f64().to_le_bytes())?;
    let counts = counts.iter().flat_map(|&count| (count as u64).to_le_bytes());
    io::stdout().write_all(&counts.collect::<Vec<_>>())
}

fn time_crate(
    puzzles: &[u8],
    searching: &mut Duration,
    work: impl Fn(&Sudoku) -> usize,
) -> Vec<usize> {
    let parse = |cells| Sudoku::from_bytes_slice(cells).expect("a 9x9 puzzle");
    let puzzles: Vec<Sudoku> = puzzles.chunks(81).map(parse).collect();
    let start = Instant::now();
    let counts = puzzles.iter().map(work).collect();
    *searching = start.elapsed();
    counts
}

fn count_with_tdoku(
    library: &str,
    puzzles: &[Puzzle],
    wanted: usize,
    searching: &mut Duration,
) -> Vec<usize> {
    /// Takes a puzzle, a limit, a configuration, and room for a solution and a count of guesses.
    type Solver = unsafe extern "C" fn(*const u8, usize, u32, *mut u8, *mut usize) -> usize;
    let symbol = |value: u8| if value == 0 { b'.' } else { b'0' + value };
    let text = |&(cells, marks): &Puzzle| -> Vec<u8> {
        let Some(marks) = marks else {
            return cells.iter().copied().map(symbol).chain([0]).collect();
        };
        let open = marks.iter().zip(cells).flat_map(|(&mask, &given)| {
            (1..=9).map(
                move |v| if mask >> (v - 1) & 1 == 1 && [0, v].contains(&given) { v } else { 0 },
            )
        });
        open.map(symbol).chain([0]).collect()
    };
    let (texts, mut solution, mut guesses) = (Vec::from_iter(puzzles.iter().map(text)), [0; 82], 0);
    // SAFETY: the caller vouches that this is tdoku, whose header declares `Solver`. It reads one of
    // its two notations, and writes at most 81 characters.
    unsafe {
        let library = libloading::Library::new(library).expect("a shared library");
        let solve = library.get::<Solver>(b"TdokuSolverDpllTriadSimd").expect("tdoku's solver");
        let start = Instant::now();
        let count =
            |text: &Vec<u8>| solve(text.as_ptr(), wanted, 0, solution.as_mut_ptr(), &mut guesses);
        let counts = texts.iter().map(count).collect();
        *searching = start.elapsed();
        counts
    }
}

struct Cnf {
    variables: u32,
    clauses: Vec<Clause>,
}

/// The encoding that SAT solvers do best on: a variable for each candidate that survives the
/// givens, and "at least one" plus pairwise "at most one" for each cell and each unit's value.
fn encode((puzzle, marks): Puzzle, rows: usize, columns: usize) -> Cnf {
    let size = rows * columns;
    let groups_of = |cell: usize, value: usize| {
        let (row, column) = (cell / size, cell % size);
        let units = [row, size + column, 2 * size + row / rows * rows + column / columns];
        let [row, column, block] = units.map(|unit| (size + unit) * size + value);
        [cell, row, column, block]
    };
    let is_marked =
        |cell: usize, value: usize| marks.is_none_or(|marks| marks[cell] >> value & 1 == 1);
    let mut givens = vec![0; 4 * size * size];
    for (cell, &value) in puzzle.iter().enumerate().filter(|&(_, &value)| value != 0) {
        // A given that its marks rule out counts as repeated.
        let times = if is_marked(cell, usize::from(value) - 1) { 1 } else { 2 };
        groups_of(cell, usize::from(value) - 1).iter().for_each(|&group| givens[group] += times);
    }
    let mut members = vec![Vec::new(); givens.len()];
    let mut variables = 0;
    for candidate in 0..size.pow(3) {
        let groups = groups_of(candidate / size, candidate % size);
        if is_marked(candidate / size, candidate % size)
            && groups.iter().all(|&group| givens[group] == 0)
        {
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

fn count<S: Solve + Default>(cnf: Cnf, wanted: usize, searching: &mut Duration) -> usize {
    let mut solver = S::default();
    for clause in cnf.clauses {
        solver.add_clause(clause).expect("a clause");
    }
    for found in 0..wanted {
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
    wanted
}
