//! Damaged and ambiguous files get a message, and cost no other puzzle.

use sudoku_service::grid::text::{JSON_DEPTH_LIMIT, LINE_LIMIT, Options};

use crate::{PUZZLE, SOLUTION, read, read_with, rows};

#[test]
fn damage_is_reported_in_its_place() {
    let grid = rows(PUZZLE, "");
    let cases = [
        (PUZZLE[1..].to_owned(), "3: line has 80 cells"),
        (format!("{PUZZLE}."), "3: line has 82 cells"),
        (PUZZLE[..40].to_owned(), "3: line has 40 cells"),
        (PUZZLE.replacen('7', "?", 1), "3: '?' in row 1, column 5"),
        (grid[..8].concat(), "3: grid has 8 of the 9 rows"),
        (format!("123456789\n=========\n{}", grid[..8].concat()), "3: grid has 8 of the 9 rows"),
        (format!("123456789\n---------\n{}", grid[..8].concat()), "3: grid has 8 of the 9 rows"),
        (format!("|1|2|3|4|\n|-|-|-|-|\n{}", "|.|.|2|.|\n".repeat(3)), "3: grid has 3 of the 4"),
        (
            grid.concat().replace("6..195...", "6..195.."),
            "4: row has 8 cells, the other rows have 9",
        ),
        (grid.concat().replace("195", "1l5"), "4: 'l' in row 2, column 5"),
        (grid.concat() + &grid[1..].concat(), "3: 17 rows of 9 cells"),
        ("1".repeat(LINE_LIMIT + 1), "3: line is longer than 1 MiB"),
        (
            ("1 17 36".to_owned() + &" .".repeat(33) + "\n").repeat(36),
            "3: a 36x36 grid is not supported",
        ),
        ("123 45 6 789 12 3 456 78 9\n".repeat(9), "3: pencilmarks"),
        (format!("{},{SOLUTION}", &PUZZLE[..30]), "3: the puzzle on this line is missing"),
        (format!("7,,{SOLUTION}"), "3: the puzzle on this line is missing"),
        (format!("{SOLUTION},"), "3: the puzzle on this line is missing"),
        (format!("5.3E+80,{SOLUTION}"), "3: a spreadsheet has rounded"),
        ("5.3E+80,5.34679E+80".to_owned(), "3: a spreadsheet has rounded"),
        ("7,".to_owned(), "3: line has 0 cells"),
        (PUZZLE.replace('.', "o"), "3: 'o' in row 1, column 3"),
        (PUZZLE.replace("...", "…"), "3: line has "),
        (grid.concat().replace('.', "·"), "3: '·' in row 1, column 3"),
        (rows(PUZZLE, " ").concat().replace('.', "?"), "3: '?' in row 1, column 3"),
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
            for replacement in ["", "?", "o", "#"] {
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
fn a_file_of_pencilmarks_is_refused_once() {
    let found = read(("123456789".repeat(81) + "\n").repeat(5));
    assert!(found.len() == 1 && found[0].contains("pencilmarks"), "{found:?}");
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
