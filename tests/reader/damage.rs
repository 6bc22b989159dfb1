//! Damaged and ambiguous files get a message, and cost no other puzzle.

use sudoku_service::grid::text::{Fault, JSON_DEPTH_LIMIT, LINE_LIMIT, Options, Symbols};

use crate::{PUZZLE, SOLUTION, case, read, read_with, rows};

#[test]
fn damage_is_reported_in_its_place() {
    let grid = rows(PUZZLE, "");
    let cases = [
        (PUZZLE[1..].to_owned(), "3: line has 80 cells"),
        (format!("{PUZZLE}."), "3: line has 82 cells"),
        (PUZZLE[..40].to_owned(), "3: line has 40 cells"),
        (
            PUZZLE.replacen('7', "%", 1),
            "3: '%' in row 1, column 5 is not one of 1-9, or a blank (. 0 - _",
        ),
        (grid[..8].concat(), "3: grid has 8 of the 9 rows"),
        (format!("123456789\n=========\n{}", grid[..8].concat()), "3: grid has 8 of the 9 rows"),
        (format!("123456789\n---------\n{}", grid[..8].concat()), "3: grid has 8 of the 9 rows"),
        (format!("|1|2|3|4|\n|-|-|-|-|\n{}", "|.|.|2|.|\n".repeat(3)), "3: grid has 3 of the 4"),
        (
            grid.concat().replace("6..195...", "6..195.."),
            "4: row has 8 cells, the other rows have 9",
        ),
        (grid.concat().replace("195", "1l5"), "4: 'l' in row 2, column 5"),
        (grid.concat() + &grid[1], "3: 10 rows of 9 cells"),
        ("1".repeat(LINE_LIMIT + 1), "3: line is longer than 1 MiB"),
        (
            ("1 17 36".to_owned() + &" .".repeat(33) + "\n").repeat(36),
            "3: a 36x36 grid is not supported",
        ),
        ("123456789".repeat(81)[1..].to_owned(), "3: line has 728 characters"),
        ("213456789".repeat(81), "3: 2 in row 1, column 1"),
        (
            grid.concat().replace("4..8.3..1", "see below"),
            "7: this line stands among a grid's rows",
        ),
        (grid.concat().replace("4..8.3..1", "see below\n4..8.3..1"), "7: this line stands among"),
        (grid.concat().replace('.', "0")[1..].to_owned(), "3: row has 8 cells"),
        (grid.concat()[1..].to_owned() + &grid[8], "3: row has 8 cells"),
        (format!("7,NaN,{SOLUTION}"), "3: the puzzle on this line is missing"),
        (format!(":0000:x:{PUZZLE}:61::"), "3: after the puzzle, expected candidates"),
        (
            "3x3x:b6a5_2c1c8a3e1a6b9b4c5a1b9a4a8b6a3c9b9b4a7e8a1c2c3_9a1b".to_owned(),
            "3: diagonal, jigsaw",
        ),
        (format!("https://example.org/?p={}", "N4IgzglgXgpi".repeat(9)), "3: this link does not"),
        (format!("{},{SOLUTION}", &PUZZLE[..30]), "3: the puzzle on this line is missing"),
        (format!("7,,{SOLUTION}"), "3: the puzzle on this line is missing"),
        (format!("{SOLUTION},"), "3: the puzzle on this line is missing"),
        (format!("5.3E+80,{SOLUTION}"), "3: a spreadsheet has rounded"),
        ("5.3E+80,5.34679E+80".to_owned(), "3: a spreadsheet has rounded"),
        ("7,".to_owned(), "3: this record has no puzzle"),
        (PUZZLE.replace('.', "o"), "3: 'o' in row 1, column 3"),
        (grid.concat().replace('.', "°"), "3: '°' in row 1, column 3"),
        (" 321\n  3 \n 4  \n21  ".to_owned(), "3: these lines have too few cells"),
    ];
    for (damaged, message) in cases {
        let found = read(format!("{PUZZLE}\n\n{damaged}\n\n{PUZZLE}\n"));
        assert!(found.len() == 3 && found[1].starts_with(message), "{message}: {found:?}");
        assert_eq!([&found[0], &found[2]], [PUZZLE; 2]);
    }
}

#[test]
fn no_lost_or_changed_character_goes_unnoticed() {
    for text in [format!("{PUZZLE}\n"), rows(PUZZLE, "").concat(), rows(PUZZLE, " ").concat()] {
        for (at, _) in text.match_indices(|symbol: char| !symbol.is_whitespace()) {
            for replacement in ["", "%", "o", "#"] {
                let damaged = [&text[..at], replacement, &text[at + 1..]].concat();
                let found = read(format!("{text}\n{damaged}\n{text}"));
                // A line that starts with # is a comment.
                let is_comment = damaged.starts_with('#') && damaged.lines().count() == 1;
                let faults = found.iter().filter(|entry| entry.contains(": ")).count();
                assert!(
                    found.len() == faults + 2 && (faults > 0 || is_comment),
                    "{damaged}{found:?}"
                );
            }
        }
    }
}

#[test]
fn a_file_with_no_puzzle_says_so() {
    for text in ["", "\n\n", "# nothing\n", "Dear diary, today I solved nothing.\n", "{}"] {
        assert!(read(text).concat().starts_with("1: found no puzzle"), "{text}");
    }
}

#[test]
fn sixteen_lines_of_small_values_need_the_box_option() {
    let text = ".321..3..4..21..\n".repeat(16);
    assert!(read(&text).concat().contains("--box 2x2 or --box 4x4"));
    for (boxes, count) in [("2x2", 16), ("4x4", 1)] {
        let entries = read_with(&text, &Options { shape: boxes.parse().ok(), symbols: None });
        assert_eq!(entries.iter().filter(|(_, entry)| entry.is_ok()).count(), count);
    }
}

#[test]
fn a_row_lost_from_gapless_grids_refuses_each_of_them() {
    let grid = rows(PUZZLE, "");
    let found = read(grid.concat() + &grid[1..].concat());
    assert!(
        found.len() == 2 && found[0].starts_with("1: 17 rows") && found[1].starts_with("10: 17")
    );
}

#[test]
fn a_short_row_of_dashes_is_no_border() {
    for file in ["short-empty-row.txt", "short-empty-row-then-extra.txt"] {
        assert_eq!(read(case(file)), ["3: row has 8 cells, the other rows have 9"]);
    }
    assert_eq!(read(case("short-first-row.txt")), ["1: row has 3 cells, the other rows have 4"]);
}

#[test]
fn a_range_of_symbols_must_fit_the_size() {
    let read =
        |range: &str| read_with(PUZZLE, &Options { shape: None, symbols: range.parse().ok() });
    assert_eq!(read("1-4")[0].1, Err(Fault::SymbolCount(4, 9)));
    assert_eq!(read("1-9")[0].1.as_ref().unwrap().1.symbols, Symbols::Decimal);
    assert!(
        ["1-200", "0-255", "1-3", "0-25"].iter().all(|range| range.parse::<Symbols>().is_err())
    );
}

#[test]
fn a_binary_file_or_a_short_link_gets_one_message() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(100_000).collect();
    let utf16 = PUZZLE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [noise, utf16, b"%PDF-1.7\n1 0 0 1 0 0\n".to_vec()] {
        let found = read(file);
        assert!(found.len() == 1 && found[0].contains("binary file"), "{found:?}");
    }
    assert!(read("Try\nhttps://example.org/x7Kq2\n").concat().starts_with("2: this link"));
    assert_eq!(read(format!("https://example.org/x7Kq2\n{PUZZLE}")), [PUZZLE]);
}

#[test]
fn a_cut_off_archive_says_so() {
    let files = ["table.csv.gz", "sheet.xlsx"];
    for file in &files[..1 + usize::from(cfg!(feature = "workbook"))] {
        let found = read(&case(file)[..100]);
        assert!(found.last().unwrap().contains("cannot be unpacked"), "{found:?}");
    }
}

#[test]
fn deep_or_broken_json_is_refused() {
    for depth in [JSON_DEPTH_LIMIT + 1, 100_000] {
        let found = read(format!("{}{}", "[".repeat(depth), "]".repeat(depth)));
        assert!(found.len() == 1 && found[0].contains("nested more than 16"), "{found:?}");
    }
    let found = read(format!("{{\"puzzle\": oops}}\n{{\"puzzle\": \"{PUZZLE}\"}}\n"));
    assert!(found[0].starts_with("1: invalid JSON") && found[1] == PUZZLE, "{found:?}");
}
