//! Any bytes give valid puzzles or printable faults, at least one, and in the order of their lines.

#![no_main]

use sudoku_service::grid::text::{self, Field, Record, Sink};
use sudoku_service::grid::{Grid, Shape};

struct Check {
    last_line: Option<u64>,
}

impl Sink for Check {
    fn record(&mut self, Record { line, puzzle, fields }: Record) {
        assert!(self.last_line.replace(line).unwrap_or(1) <= line);
        for value in fields.into_iter().flat_map(|fields| fields.values()) {
            assert!(!matches!(value, Field::Json(json) if json.contains(['\n', '\r'])));
        }
        let puzzle = match puzzle {
            Ok(puzzle) => puzzle,
            Err(fault) => return assert!(!fault.to_string().contains(char::is_control)),
        };
        let (notation, masks) = (puzzle.notation(), puzzle.candidates().unwrap_or_default());
        let grid = Grid::new(notation.shape, puzzle.cells().to_vec()).unwrap();
        if !masks.is_empty() {
            grid.with_candidates(masks.to_vec()).unwrap();
            notation.draw_pencilmarks(puzzle.cells(), masks, &mut Vec::new());
        }
        notation.symbols.rows(notation.shape.size(), puzzle.cells());
        puzzle.verify_stated_solution();
    }

    fn wants_fields(&self) -> bool {
        true
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The length picks the options, so that any puzzle file can seed the corpus.
    let shape = Shape::all().nth(bytes.len() % 512);
    let symbols = ["0123456789ABCDEF", "0-24", "wxyz", "123456789"].get(bytes.len() % 23);
    let options = text::Options { shape, symbols: symbols.map(|symbols| symbols.parse().unwrap()) };
    let mut check = Check { last_line: None };
    text::read(bytes, &options, &mut check).unwrap();
    assert!(check.last_line.is_some());
});
