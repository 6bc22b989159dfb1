//! Running the client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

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
