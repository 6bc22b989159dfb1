//! The client's output, messages and exit codes.

use std::{io::Write, os::unix::process::ExitStatusExt};

use fastrand::Rng;
use serde_json::json;
use signal_hook::consts::SIGINT;
use sudoku_service::proto::Verdict;

use crate::program::{Folder, converse, run, say, sudoku};
use crate::server::{CLIENT, Server, command};
use crate::{calls::*, puzzles::*};

const TWO_WAYS: &str = "12..\n34..\n2143\n4321\n";
const REPEATED: &str = "1..1\n....\n....\n....\n";

#[test]
fn a_grid_gets_a_grid_and_a_line_gets_a_line() {
    let drawn = "\
┌─────┬─────┐
│ 4 3 │ 2 1 │
│ 1 2 │ 3 4 │
├─────┼─────┤
│ 3 4 │ 1 2 │
│ 2 1 │ 4 3 │
└─────┴─────┘
<stdin>:1: unique: exactly one solution
";
    assert_eq!(sudoku("solve", ".321\n..3.\n.4..\n21..").out, drawn);
    assert_eq!(sudoku("solve", EASY).out, format!("{EASY_SOLUTION}\tunique\n"));
    assert_eq!(sudoku("solve --first", EASY).out, format!("{EASY_SOLUTION}\tsolved\n"));
}

#[test]
fn the_examples_are_unique() {
    let ran = sudoku(
        "check --format line examples/two-dashed-grids.txt examples/9x9.txt examples/16x16.txt",
        "",
    );
    assert_eq!((ran.code, ran.verdicts()), (0, vec!["unique"; 4]));
}

#[test]
fn several_solutions_get_a_warning_from_solve_and_marks_from_check() {
    let puzzle = ".2.4\n.4.2\n2143\n4321\n";
    let solved = sudoku("solve", puzzle);
    assert!(solved.code == 0 && solved.err.contains("<stdin>:1: warning: more than one solution"));
    let checked = sudoku("check", puzzle);
    assert_eq!(checked.code, 1);
    assert!(
        checked.out.contains("│ 1*2 │ 3*4 │") && checked.out.contains("│ 3*2 │ 1*4 │"),
        "{}",
        checked.out
    );
}

#[test]
fn repeated_givens_are_marked_and_named() {
    let ran = sudoku("solve", REPEATED);
    assert!(ran.code == 1 && ran.out.contains("│ 1!. │ . 1!│"), "{}", ran.out);
    assert!(ran.out.contains("1 repeats in a row at r1c1, r1c4"));
}

#[test]
fn json_has_the_fields_that_apply() {
    let rows =
        sudoku("check --format json", &format!("{TWO_WAYS}\n{REPEATED}\n{}", &EASY[1..])).json();
    let solved = json!({
        "file": "-", "line": 1, "box": [2, 2], "verdict": "unique",
        "puzzle": [1, 2, 0, 0, 3, 4, 0, 0, 2, 1, 4, 3, 4, 3, 2, 1],
        "solution": [1, 2, 3, 4, 3, 4, 1, 2, 2, 1, 4, 3, 4, 3, 2, 1],
    });
    assert_eq!(rows[0], solved);
    assert_eq!(rows[1]["conflicts"], json!([{ "value": 1, "unit": "row", "cells": [0, 3] }]));
    assert_eq!(json!([rows[2]["line"], rows[2]["verdict"]]), json!([11, "invalid"]));
    assert!(rows[2]["error"].as_str().unwrap().contains("80 cells"));
}

#[test]
fn the_highest_exit_code_applies_and_a_bad_puzzle_costs_no_other() {
    let (none, short) = (EASY.replacen("53.", "535", 1), &EASY[1..]);
    let lines = [EASY, &none, short, ENDLESS.trim()];
    for count in 1..=4 {
        let ran = sudoku("solve --time-limit 500ms", &(lines[..count].join("\n") + "\n" + EASY));
        let expected = [&["unique", "none", "invalid", "timeout"][..count], &["unique"]].concat();
        assert_eq!((ran.code, ran.verdicts()), (count as i32 - 1, expected));
        assert_eq!(ran.err.contains("<stdin>:3: line has 80 cells"), count >= 3);
    }
}

#[test]
fn bad_usage_and_missing_files_exit_with_2() {
    for arguments in [
        "solve --box 9x9",
        "solve --time-limit 0s",
        "solve --symbols 11",
        "solve no-such-file",
        "solve examples",
        "solve --tls-ca README.md",
    ] {
        let ran = sudoku(arguments, EASY);
        assert!(ran.code == 2 && !ran.err.is_empty(), "{arguments}");
    }
}

#[test]
fn a_mixed_collection_keeps_its_order_embedded_and_remote() {
    let (server, random) = (Server::start(""), &mut Rng::with_seed(1));
    let sets = [("3x3", 200), ("2x3", 40), ("2x5", 12)]
        .map(|(shape, count)| family(shape.parse().unwrap(), 20, count, random));
    let known: Vec<_> =
        sets.concat().into_iter().map(|p| (Verdict::from(oracle_verdict(&p)).word(), p)).collect();
    let chosen: Vec<_> = (0..9000).map(|_| random.choice(&known).unwrap()).collect();
    let input: String = chosen.iter().map(|(_, puzzle)| one_line(puzzle.cells()) + "\n").collect();
    for place in [String::new(), format!("--server {}", server.url())] {
        let ran = sudoku(&format!("check {place}"), &input);
        assert_eq!(ran.out.lines().count(), chosen.len(), "{}", ran.err);
        for (line, (verdict, puzzle)) in ran.out.lines().zip(&chosen) {
            let (cells, printed) = line.split_once('\t').unwrap();
            assert_eq!(printed, *verdict, "{}", one_line(puzzle.cells()));
            assert!(if *verdict == "none" {
                cells == "-"
            } else {
                is_solution(puzzle, parse(cells).cells())
            });
        }
        assert!(ran.err.lines().last().unwrap().starts_with("9,000 puzzles in "));
    }
    assert_eq!(server.metric("puzzles_total"), 9000.0);
}

#[test]
fn assumed_boxes_are_named_when_they_may_be_the_cause() {
    let tall = one_line(full_grid("3x2".parse().unwrap(), &mut Rng::with_seed(2)).cells());
    let ran = sudoku("check", &tall);
    assert!(
        ran.code == 1 && ran.err.contains("2x3 boxes were assumed; try --box 3x2"),
        "{}",
        ran.err
    );
    assert_eq!(sudoku("check --box 3x2", &tall).code, 0);
}

#[test]
fn a_puzzle_piped_in_slowly_is_answered_at_once() {
    let (mut client, mut lines) = converse("solve");
    for _ in 0..3 {
        say(&mut client, EASY);
        assert_eq!(lines.next().unwrap(), format!("{EASY_SOLUTION}\tunique"));
    }
}

#[test]
fn ctrl_c_cancels_on_the_server_and_keeps_what_was_printed() {
    let server = Server::start("--threads 1");
    let (mut client, mut lines) = converse(&format!("solve --server {}", server.url()));
    say(&mut client, EASY);
    assert!(lines.next().unwrap().ends_with("unique"));
    say(&mut client, ENDLESS);
    server.wait_for_searches(1);
    client.signal("INT");
    assert_eq!((client.0.wait().unwrap().signal(), lines.next()), (Some(SIGINT), None));
    server.wait_for_searches(0);
}

#[test]
fn an_endless_puzzle_holds_back_no_answer_before_it() {
    let (server, folder) = (Server::start("--threads 1"), Folder::new());
    let quick = one_line(full_grid("5x5".parse().unwrap(), &mut Rng::with_seed(1)).cells());
    // The quick 25x25 must not draw the endless one into its request, ahead of the 9x9s.
    let easy = format!("{EASY}\n").repeat(1000);
    folder.write("in", &format!("{easy}{quick}\n{easy}{quick}\n{}\n{easy}", ENDLESS.trim()));
    for place in [String::new(), format!("--server {}", server.url())] {
        let path = folder.path("in");
        let (mut client, mut lines) = converse(&format!("check {place} {}", path.display()));
        assert_eq!(lines.by_ref().take(2002).filter(|line| line.ends_with("unique")).count(), 2002);
        client.signal("INT");
        assert_eq!((client.0.wait().unwrap().signal(), lines.next()), (Some(SIGINT), None));
    }
}

#[test]
fn ctrl_c_ends_a_client_whose_output_nobody_reads() {
    let folder = Folder::new();
    folder.write("in", &format!("{EASY}\n").repeat(20_000));
    let (mut client, mut lines) = converse(&format!("solve {}", folder.path("in").display()));
    lines.next().unwrap();
    client.signal("INT");
    assert_eq!(client.0.wait().unwrap().signal(), Some(SIGINT));
}

#[test]
fn a_puzzle_can_be_an_argument() {
    let too_long_for_a_name = format!("1{}", ".".repeat(624));
    let ran = sudoku(&format!("solve --first {EASY} {} {too_long_for_a_name}", &EASY[1..]), "");
    assert_eq!(ran.verdicts(), ["solved", "invalid", "solved"]);
    assert!(ran.err.contains("<argument>:1: line has 80 cells"), "{}", ran.err);
    assert!(sudoku("solve puzzles-of-2024.txt", "").err.contains("2024.txt: cannot read"));
}

#[test]
fn a_remedy_names_the_flag() {
    let ran = sudoku("solve", &".321..3..4..21..\n".repeat(16));
    assert!(ran.err.contains("; pass --box 2x2 or --box 4x4"), "{}", ran.err);
}

#[test]
fn an_empty_variable_counts_as_unset() {
    let mut client = command(CLIENT, "solve");
    client.env("SUDOKU_SERVER", "");
    assert_eq!(run(client, EASY).verdicts(), ["unique"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (mut client, lines) = converse("solve");
    drop(lines);
    _ = client.0.stdin.take().unwrap().write_all(format!("{EASY}\n").repeat(5000).as_bytes());
    let said = std::io::read_to_string(client.0.stderr.take().unwrap()).unwrap();
    assert_eq!((client.0.wait().unwrap().code(), &*said), (Some(141), ""));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("\x1b[2J\u{9b}\x7f.txt");
    std::fs::write(
        &path,
        ["\x1b", "\x07", "\u{9b}"].map(|stray| EASY.replacen('.', stray, 1) + "\n").concat(),
    )
    .unwrap();
    for format in ["grid", "line", "json", "csv"] {
        let mut client = command(CLIENT, &format!("solve --format {format}"));
        client.arg(&path);
        let ran = run(client, "");
        assert_eq!((ran.code, ran.out.matches("invalid").count()), (2, 3));
        assert!(
            !(ran.out + &ran.err).contains(|c: char| c.is_control() && !"\n\t".contains(c)),
            "{format}"
        );
    }
}

#[test]
fn colour_is_for_terminals_and_those_who_ask() {
    for (variables, has_colour) in
        [(&[][..], false), (&["CLICOLOR_FORCE"], true), (&["CLICOLOR_FORCE", "NO_COLOR"], false)]
    {
        let mut client = command(CLIENT, "solve");
        client.envs(variables.iter().map(|name| (name, "1")));
        assert_eq!(run(client, TWO_WAYS).out.contains('\x1b'), has_colour);
    }
}

#[test]
fn there_are_shell_completions() {
    assert!(sudoku("completions bash", "").out.contains("--time-limit"));
}
