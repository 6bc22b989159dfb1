//! The commands `generate`, `minimize`, `repair` and `dedupe`, and books.

use serde_json::json;

use crate::program::{Folder, converse, sudoku};
use crate::{calls::*, puzzles::*, server::Server};

/// No given repeats, but r1c3 holds 1 for 4.
const TYPO: &str =
    "531.7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";

#[test]
fn generated_puzzles_read_back_as_unique_in_every_format() {
    let folder = Folder::new();
    for size in [4, 9, 12, 16, 25] {
        for format in ["line", "grid", "json", "csv"] {
            let flags =
                format!("--size {size} --count 2 --difficulty easy --seed a --format {format}");
            let made = folder.sudoku(&format!("generate {flags}"), "");
            let checked = folder.sudoku("check --format line", &made.out);
            assert_eq!((made.code, checked.code), (0, 0), "{flags}: {}{}", made.err, checked.err);
            assert_eq!(checked.verdicts(), ["unique"; 2], "{flags}");
        }
    }
}

#[test]
fn a_chosen_seed_is_reported_and_gives_the_same_puzzles_again() {
    let first = sudoku("generate --count 3 --rating 2.6-4.4 --format json", "");
    let seed = first.err.lines().next().unwrap().strip_prefix("seed: ").unwrap();
    let again = sudoku(
        &format!("generate --count 2 --skip 1 --rating 2.6-4.4 --format json --seed {seed}"),
        "",
    );
    assert_eq!(again.json(), first.json()[1..]);
    for made in first.json() {
        assert!((2.6..=4.4).contains(&made["rating"].as_f64().unwrap()), "{made}");
        assert_eq!((&made["difficulty"], &made["seed"]), (&json!("hard"), &json!(seed)));
    }
}

#[test]
fn generate_says_why_it_cannot() {
    for (flags, code, cause) in [
        ("--size 4 --difficulty expert", 2, "found no 4x4 puzzle that is expert"),
        ("--size 7", 2, "1x7"),
        ("--rating 5-3", 2, "LOW-HIGH"),
        ("--symbols ABCD", 2, "needs 9"),
        ("--format pdf", 2, "--output"),
        ("--size 25 --time-limit 1ms", 3, "time ran out after 0 of 1"),
    ] {
        let ran = sudoku(&format!("generate {flags}"), "");
        assert!(
            ran.code == code && ran.out.is_empty() && ran.err.contains(cause),
            "{flags}: {}",
            ran.err
        );
    }
}

#[test]
fn a_broken_stream_resumes_on_the_next_server() {
    let (address, flags) =
        (crate::server::free_address(), "generate --size 6 --seed a --count 40000");
    let start = || {
        Server::spawn(crate::server::command(crate::server::SERVER, &format!("--listen {address}")))
    };
    let server = start();
    let (_client, mut lines) = converse(&format!("{flags} --server {}", server.url()));
    let mut all = Vec::from_iter(lines.next());
    drop(server);
    let server = start();
    all.extend(lines);
    assert!(all.iter().eq(sudoku(flags, "").out.lines()));
    assert!(server.next_log("call")["puzzles"].as_u64() < Some(40_000));
}

#[test]
fn minimize_and_repair_print_the_new_puzzle_and_the_changes() {
    let loose = format!("{}{}", ".".repeat(18), &EASY[18..]);
    let less = sudoku("minimize --symmetry rotate180", &format!("{EASY_SOLUTION}\n{loose}\n"));
    let (result, refused) = less.out.split_once('\n').unwrap();
    assert_eq!((less.code, refused), (1, "-\tmultiple\n"));
    assert!(result.bytes().zip(result.bytes().rev()).all(|(a, b)| (a == b'.') == (b == b'.')));
    assert_eq!(sudoku("check", result).out, format!("{EASY_SOLUTION}\tunique\n"));

    let input = format!("{EASY}\n{loose}\n{TYPO}\n");
    let mended = sudoku("repair", &input);
    assert_eq!((mended.code, sudoku("check", &mended.out).verdicts()), (0, vec!["unique"; 3]));
    assert!(mended.err.contains("<stdin>:3: warning: no solution; r1c"), "{}", mended.err);
    let rows = sudoku("repair --format json", &input).json();
    assert_eq!((&rows[0]["result"], &rows[0]["added"]), (&rows[0]["puzzle"], &json!([])));
    assert_eq!((&rows[1]["verdict"], &rows[1]["removed"]), (&json!("multiple"), &json!([])));
    assert!(rows[2]["suspects"].as_array().unwrap().contains(&json!(2)));

    let table = format!("puzzle,solution\n{loose},{EASY_SOLUTION}\n{TYPO},{EASY_SOLUTION}\n");
    let mended = sudoku("repair --format line", &table).out;
    assert_eq!(sudoku("check", &mended).out, format!("{EASY_SOLUTION}\tunique\n").repeat(2));
}

#[test]
fn a_lone_puzzle_with_no_solution_gets_the_reason() {
    for command in ["solve", "check"] {
        let ran = sudoku(&format!("{command} {TYPO}"), "");
        let (clash, suspects) = ran.err.split_once(" clash; removing ").expect(&ran.err);
        assert!(ran.code == 1 && clash.contains("r1c3") && suspects.contains("r1c3"));
    }
}

#[test]
fn dedupe_reports_copies_by_line_and_id() {
    let copy = one_line(shuffled(&parse(EASY), &mut fastrand::Rng::with_seed(1)).cells());
    let table = format!("id,puzzle\nA7,{EASY}\nB8,{TYPO}\nC9,{copy}\n");
    let ran = sudoku("dedupe --format line", &table);
    assert_eq!((ran.code, ran.out), (0, format!("{EASY}\n{TYPO}\n")));
    assert!(
        ran.err.contains("<stdin>:4: warning: id C9 is a duplicate of line 2 (id A7)"),
        "{}",
        ran.err
    );
    let rows = sudoku("dedupe --format json", &table).json();
    assert_eq!(rows[0]["duplicate_of"], json!(null));
    assert_eq!((&rows[2]["duplicate_of"], &rows[2]["duplicate_of_id"]), (&json!(2), &json!("A7")));
    let forms = sudoku("dedupe --canonical --format line", &table).out;
    let forms = Vec::from_iter(forms.lines());
    assert!(forms.len() == 3 && forms[0] == forms[2] && forms[0] != forms[1]);
}

#[test]
fn a_book_has_its_puzzles_and_then_their_solutions() {
    let folder = Folder::new();
    let book = |arguments: &str, input: &str| {
        let ran = folder.sudoku(&format!("{arguments} --output book.pdf"), input);
        assert_eq!(ran.code, 0, "{}", ran.err);
        String::from_utf8_lossy(&std::fs::read(folder.path("book.pdf")).unwrap()).into_owned()
    };
    let hard = book("generate --count 13 --difficulty hard", "");
    assert!(hard.starts_with("%PDF-") && hard.contains("595.28 841.89"));
    let counts =
        ["(Hard)", "(Solutions)", "/MediaBox", "(13)"].map(|text| hard.matches(text).count());
    assert_eq!(counts, [13, 2, 3 + 2, 2]);
    let solved = book("solve --paper letter", EASY);
    assert!(["(Easy)", "(Solutions)", "612 792"].iter().all(|text| solved.contains(text)));
    let unsolved = book("convert", EASY);
    assert_eq!(unsolved.matches(" Tj").count(), 81 - EASY.matches('.').count() + 3);

    assert_eq!(folder.sudoku("dedupe --output other.pdf", EASY).code, 2);
    assert_eq!(folder.names(), ["book.pdf"]);
}
