//! The client's tables, output files and `convert`.

use std::fs;
use std::os::unix::{fs::PermissionsExt, fs::symlink, process::ExitStatusExt};

use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::program::{Folder, pencilmarks, say, start, sudoku};
use crate::server::wait_until;
use crate::{calls::*, puzzles::*};

const SMALL: &str = ".321..3..4..21..";
const SMALL_SOLUTION: &str = "4321123434122143";
const OURS: &str = "verdict,solution,other_solution,conflicts,stated,error";

#[test]
fn a_table_comes_back_with_our_columns_after_its_own() {
    let table =
        format!("id;title;puzzle\n#1;\"Easy, \"\"very\"\"\";{SMALL}\n2;;TBD\n3;x;{SMALL};more\n");
    let ran = sudoku("check --format csv", &table);
    let rows: Vec<_> = ran.out.lines().collect();
    assert_eq!(rows[0], format!("id,title,puzzle,{OURS}"));
    assert_eq!(rows[1], format!("#1,\"Easy, \"\"very\"\"\",{SMALL},unique,{SMALL_SOLUTION},,,,"));
    assert!(rows[2].starts_with("2,,TBD,invalid,,,,,") && !rows[2].ends_with(','), "{}", rows[2]);
    assert!(rows[3].ends_with(r#",,,,,"{""column4"":""more""}""#), "{}", rows[3]);
    assert_eq!((ran.code, rows.len()), (2, 4));
}

#[test]
fn puzzles_from_no_table_get_their_place() {
    let ran = sudoku("check --format csv", &format!("{SMALL}\n1..1............\n"));
    let conflicts = r#""[{""value"":1,""unit"":""row"",""cells"":[0,3]}]""#;
    let expected = format!(
        "file,line,box,puzzle,{OURS}\n<stdin>,1,2x2,{SMALL},unique,{SMALL_SOLUTION},,,,\n\
         <stdin>,2,2x2,1..1............,none,,,{conflicts},,\n"
    );
    assert_eq!(ran.out, expected);
}

#[test]
fn json_keeps_the_other_fields_of_a_row_or_a_record() {
    let row = sudoku("solve --format json", &format!("id,puzzle,by\n007,{SMALL},\u{9b}Ann\n"));
    assert_eq!(row.json()[0]["fields"], json!({ "id": "007", "by": "\u{9b}Ann" }));
    assert!(!row.out.contains('\u{9b}'));
    let record = json!({ "id": 7, "puzzle": SMALL, "tags": ["a", { "b": null }] });
    let ran = sudoku("solve --format json", &format!("{record:#}"));
    assert_eq!(ran.json()[0]["fields"], json!({ "id": 7, "tags": ["a", { "b": null }] }));
}

#[test]
fn inputs_with_other_columns_share_one_table_and_lose_nothing() {
    let folder = Folder::new();
    folder.write("a.csv", &format!("id,puzzle\n1,{SMALL}\n"));
    folder.write("b.csv", &format!("puzzle,by,id\n{SMALL},Ann,2\n"));
    let expected = format!(
        "id,puzzle,file,line,box,sudoku_puzzle,stated,error,other_fields\n\
         1,{SMALL},a.csv,2,2x2,{SMALL},,,\n\
         2,{SMALL},b.csv,2,2x2,{SMALL},,,\"{{\"\"by\"\":\"\"Ann\"\"}}\"\n"
    );
    assert_eq!(folder.sudoku("convert --format csv a.csv b.csv", "").out, expected);
}

#[test]
fn no_text_becomes_a_formula() {
    let record = json!({ "=a": "=1+1", "b": " @SUM(A1)", "c": "-x", "d": -5, "puzzle": SMALL });
    let folder = Folder::new();
    folder.write("+in.json", &record.to_string());
    let out = folder.sudoku("convert --format csv +in.json", "").out;
    assert!(out.starts_with("'=a,b,c,d,file,"), "{out}");
    assert!(out.contains("\n'=1+1,' @SUM(A1),'-x,-5,'+in.json,"), "{out}");
    let table = sudoku("convert --format csv", &format!("sum,puzzle\n=1+1,{SMALL}\n"));
    assert!(table.out.contains("\n=1+1,"), "{}", table.out);
}

#[test]
fn a_wrong_stated_solution_is_reported_in_every_format() {
    let (open, wrong) = (".".repeat(16), "1234341221434321");
    let table = format!(
        "puzzle,solution\n{SMALL},{SMALL_SOLUTION}\n{SMALL},{wrong}\n{open},{wrong}\n{SMALL},\n"
    );
    for format in ["line", "grid", "json", "csv"] {
        let ran = sudoku(&format!("solve --format {format}"), &table);
        assert_eq!((ran.code, ran.err.matches("stated solution is wrong").count()), (1, 1));
        assert!(ran.err.contains("<stdin>:3: warning: the stated solution is wrong: it differs"));
        assert!(
            ran.err.ends_with("3 unique, 1 multiple; 1 wrong stated solution\n"),
            "{}",
            ran.err
        );
    }
    let stated: Vec<_> = sudoku("solve --format json", &table).json();
    let stated: Vec<_> = stated.iter().map(|row| row["stated"].as_str()).collect();
    assert_eq!(stated, [Some("right"), Some("wrong"), Some("right"), None]);
    let out = sudoku("check --format csv", &table).out;
    assert!(out.starts_with("puzzle,solution,verdict,sudoku_solution,"), "{out}");
    assert!(out.lines().nth(2).unwrap().ends_with(",wrong,"), "{out}");
}

#[test]
fn pencilmarks_reach_the_solver_alone_and_among_other_puzzles() {
    let marks = pencilmarks();
    let answer = format!("{EASY_SOLUTION}\tunique\n");
    assert_eq!(sudoku("check", &marks).out, answer);
    let ran = sudoku("check", &format!("{marks}\n{EASY}\n").repeat(3));
    assert_eq!(ran.out, answer.repeat(6));
    assert_eq!(sudoku("check --format json", &marks).json()[0]["pencilmarks"][0], json!([5, 6]));
}

#[test]
fn whatever_convert_writes_is_read_back() {
    let random = &mut fastrand::Rng::with_seed(1);
    let large = thinned(&full_grid("4x4".parse().unwrap(), random), 0.5, random);
    for puzzle in [EASY, SMALL, &one_line(large.cells()), &pencilmarks()] {
        let lines = format!("{puzzle}\n{puzzle}\n");
        for format in ["line", "grid", "json", "csv"] {
            let written = sudoku(&format!("convert --format {format}"), &lines);
            let read = sudoku("convert --format line", &written.out);
            assert_eq!((written.code, read.code, &read.out), (0, 0, &lines), "{}", written.out);
        }
    }
}

#[test]
fn the_ending_of_the_output_file_chooses_the_format() {
    let folder = Folder::new();
    for (flags, start) in [("a.csv", "file,"), ("a.jsonl", "{"), ("b.csv --format line", "5")] {
        let ran = folder.sudoku(&format!("solve --output {flags}"), EASY);
        assert_eq!((ran.code, &*ran.out), (0, ""));
        assert!(folder.read(flags.split(' ').next().unwrap()).starts_with(start));
    }
    assert_eq!(folder.sudoku("solve --output /dev/null", EASY).code, 0);
    assert_eq!(folder.sudoku("solve --output no/such/folder", EASY).code, 2);
}

#[test]
fn the_output_never_replaces_an_input() {
    let folder = Folder::new();
    folder.write("in", EASY);
    symlink("in", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("in"), folder.path("hard")).unwrap();
    for flags in ["in -o ./in", "in -o soft", "in -o hard", "soft -o in", "-o in", "new -o new"] {
        let mut client = folder.command(&format!("solve {flags}"));
        let ended = client.stdin(fs::File::open(folder.path("in")).unwrap()).output().unwrap();
        assert_eq!(ended.status.code(), Some(2), "{flags}");
        assert!(String::from_utf8_lossy(&ended.stderr).contains("also an input"), "{flags}");
    }
    assert_eq!(folder.read("in"), EASY);
    assert_eq!(folder.names(), ["hard", "in", "soft"]);
}

#[test]
fn only_a_finished_run_replaces_a_file() {
    let folder = Folder::new();
    folder.write("out", "old");
    fs::set_permissions(folder.path("out"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("out", folder.path("link")).unwrap();
    let nobody = crate::server::free_address();
    assert_eq!(folder.sudoku(&format!("solve -o out --server {nobody}"), EASY).code, 3);
    assert_eq!(folder.sudoku("solve -o out mistyped", "").code, 2);
    for (name, signal) in [("INT", SIGINT), ("TERM", SIGTERM)] {
        let mut client = start(folder.command("solve -o out"));
        say(&mut client, EASY);
        wait_until(|| folder.names().iter().any(|name| folder.read(name).contains("unique")));
        client.signal(name);
        assert_eq!(client.0.wait().unwrap().signal(), Some(signal));
    }
    assert_eq!((&*folder.read("out"), folder.names()), ("old", vec!["link".into(), "out".into()]));

    assert_eq!(folder.sudoku("solve -o link", EASY).code, 0);
    assert_eq!(folder.read("out"), format!("{EASY_SOLUTION}\tunique\n"));
    assert_eq!(fs::metadata(folder.path("out")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_new_file_keeps_the_rows_of_a_run_that_is_cut_short() {
    let folder = Folder::new();
    folder.write("in", &format!("{EASY}\n{ENDLESS}"));
    let mut client = start(folder.command("solve in -o out"));
    wait_until(|| folder.names().len() == 2 && !folder.read("out").is_empty());
    client.signal("INT");
    client.0.wait().unwrap();
    assert_eq!(folder.read("out"), format!("{EASY_SOLUTION}\tunique\n"));
}
