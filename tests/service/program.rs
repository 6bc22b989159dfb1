//! Running the client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::{fs, path::PathBuf};

use serde_json::Value;

use crate::calls::EASY_SOLUTION;
use crate::server::{CLIENT, Process, command};

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn verdicts(&self) -> Vec<&str> {
        self.out.lines().map(|line| line.split_once('\t').unwrap().1).collect()
    }
}

pub fn start(mut command: Command) -> Process {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Process(command.spawn().unwrap())
}

pub fn run(command: Command, input: &str) -> Ran {
    let mut process = start(command);
    let child = &mut process.0;
    let (mut stdin, stderr) = (child.stdin.take().unwrap(), child.stderr.take().unwrap());
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        let err = scope.spawn(|| std::io::read_to_string(stderr).unwrap());
        let out = std::io::read_to_string(child.stdout.take().unwrap()).unwrap();
        Ran { code: child.wait().unwrap().code().unwrap(), out, err: err.join().unwrap() }
    })
}

pub fn sudoku(arguments: &str, input: &str) -> Ran {
    run(command(CLIENT, arguments), input)
}

/// A client whose standard input stays open, and the lines of its output.
pub fn converse(arguments: &str) -> (Process, impl Iterator<Item = String> + use<>) {
    let mut process = start(command(CLIENT, arguments));
    let lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
    (process, lines.map(Result::unwrap))
}

pub fn say(process: &mut Process, line: &str) {
    writeln!(process.0.stdin.as_mut().unwrap(), "{}", line.trim()).unwrap();
}

/// A line of pencilmarks whose only solution is `EASY_SOLUTION`. Each cell may also hold the next
/// value, but for the 9s: only the 1s can hold a 1, then only the 2s a 2, and so on.
pub fn pencilmarks() -> String {
    let marks = |right: u8| {
        let other = right + 1;
        (b'1'..=b'9').map(move |v| if v == right || v == other { char::from(v) } else { '.' })
    };
    EASY_SOLUTION.bytes().flat_map(marks).collect()
}

/// A temporary folder to run the client in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// In order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap().map(Result::unwrap);
        let mut names: Vec<_> = entries.map(|e| e.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut client = command(CLIENT, arguments);
        client.current_dir(&self.0);
        client
    }

    pub fn sudoku(&self, arguments: &str, input: &str) -> Ran {
        run(self.command(arguments), input)
    }
}
