//! The client on a terminal, which util-linux's `script` provides.

use std::io::{Read, Write};
use std::process::Command;

use crate::calls::EASY;
use crate::program::{Folder, run, start};
use crate::puzzles::ENDLESS;
use crate::server::CLIENT;

/// A terminal of twelve rows that runs `line`, in which `$SUDOKU` is the client.
fn terminal(folder: &Folder, line: &str) -> Command {
    // A test that runs in a shell's background inherits SIGINT as ignored.
    let mut script = Command::new("env");
    script.args(["--default-signal=INT", "script"]);
    script.args(["-qec", &format!("stty rows 12 cols 100; {line}"), "/dev/null"]);
    script.env_clear().current_dir(folder.path("."));
    script.envs([("PATH", "/usr/bin:/bin"), ("SHELL", "/bin/bash"), ("TERM", "xterm")]);
    script.env("SUDOKU", CLIENT);
    script
}

/// Types `keys` once the screen has shown `cue`, and gives all that is shown after it.
fn type_after(terminal: Command, cue: &str, keys: &str) -> String {
    let mut process = start(terminal);
    let (mut screen, mut shown) = (process.0.stdout.take().unwrap(), Vec::new());
    while !shown.ends_with(cue.as_bytes()) {
        let mut byte = [0];
        let read = screen.read_exact(&mut byte);
        assert!(read.is_ok(), "no {cue:?} in {}", String::from_utf8_lossy(&shown));
        shown.extend(byte);
    }
    process.0.stdin.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
    std::io::read_to_string(screen).unwrap()
}

#[test]
fn watching_keeps_its_status_on_a_terminal_lower_than_the_grid() {
    let folder = Folder::new();
    folder.write("in", ENDLESS);
    let watch = terminal(&folder, "$SUDOKU solve --watch --time-limit 20s in");
    assert!(type_after(watch, "backtracks", "\x03").contains('┌'));
}

#[test]
fn ctrl_c_stops_a_shell_loop() {
    let folder = Folder::new();
    folder.write("in", &format!("{EASY}\n{ENDLESS}"));
    let line = "for _ in 1 2; do $SUDOKU solve --time-limit 20s in; echo went on; exit; done";
    assert!(!type_after(terminal(&folder, line), "1 done, ", "\x03").contains("went on"));
}

#[test]
fn the_client_says_that_it_waits_for_typing() {
    let keys = format!("{EASY}\n\x04");
    let shown = type_after(terminal(&Folder::new(), "$SUDOKU solve"), "end with Ctrl-D", &keys);
    assert!(shown.contains("\tunique"), "{shown}");
}

#[test]
fn a_terminal_gets_colours_but_no_control_character_of_a_table() {
    let folder = Folder::new();
    folder.write("in", &format!("title,puzzle\n\x1b[2J,{EASY}\n"));
    let shown = |flags| run(terminal(&folder, &format!("$SUDOKU convert in {flags}")), "").out;
    assert!(shown("--format grid").contains("\x1b[1m5 "));
    assert!(shown("--format csv").contains("\\u{1b}[2J,"));
}

#[test]
fn a_terminal_gets_a_histogram_of_ratings_and_a_drawn_hint() {
    let folder = Folder::new();
    folder.write("in", &format!("{EASY}\n{EASY}\n"));
    let shown = |line| run(terminal(&folder, line), "").out;
    assert!(shown("$SUDOKU rate in").contains("easy   1.0-1.4         2 ████"));
    let hint = shown("NO_COLOR=1 $SUDOKU hint in");
    assert!(hint.contains('┌') && hint.contains("1 step to the next value [+ placed]"), "{hint}");
}
