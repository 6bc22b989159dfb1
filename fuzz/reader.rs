//! Any bytes give valid puzzles or printable faults, and at least one.

#![no_main]

use sudoku_service::grid::{Grid, Shape, text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The length picks the options, so that any puzzle file can seed the corpus.
    let shape = Shape::all().nth(bytes.len() % 256);
    let symbols = ["0123456789ABCDEF", "0-24", "wxyz", "123456789"].get(bytes.len() % 13);
    let options = text::Options { shape, symbols: symbols.map(|symbols| symbols.parse().unwrap()) };
    let mut entries = Vec::new();
    text::read(bytes, &options, &mut entries).unwrap();
    assert!(!entries.is_empty());
    for (_, entry) in entries {
        match entry {
            Ok((grid, notation)) => {
                Grid::new(grid.shape(), grid.cells().to_vec()).unwrap();
                notation.symbols.rows(grid.shape().size(), grid.cells());
            }
            Err(fault) => assert!(!fault.to_string().contains(char::is_control)),
        }
    }
});
