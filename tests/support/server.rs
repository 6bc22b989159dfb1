//! The real `sudoku-server` on a loopback port, for tests and benchmarks.

#![allow(dead_code, reason = "each program that includes this file uses a part of it")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;
use sudoku_service::proto::sudoku_service_client::SudokuServiceClient;
use tonic::transport::{Channel, Endpoint};

pub const SERVER: &str = env!("CARGO_BIN_EXE_sudoku-server");
pub const CLIENT: &str = env!("CARGO_BIN_EXE_sudoku");
/// How long to wait for something that should happen at once.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub type Client = SudokuServiceClient<Channel>;

/// A process that does not outlive its test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Process {
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

/// `program` with `flags`, untouched by the caller's `SUDOKU_*` variables.
pub fn command(program: &str, flags: &str) -> Command {
    let mut command = Command::new(program);
    command.args(flags.split_whitespace()).env_clear();
    command
}

pub struct Server {
    pub process: Process,
    pub address: String,
    log: Mutex<Receiver<String>>,
}

impl Server {
    pub fn start(flags: &str) -> Self {
        Self::spawn(command(SERVER, flags))
    }

    pub fn spawn(mut command: Command) -> Self {
        command.env("SUDOKU_LISTEN", "127.0.0.1:0").env("SUDOKU_LOG_FORMAT", "json");
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let (sender, log) = sync_channel(1000);
        std::thread::spawn(move || lines.for_each(|line| _ = sender.try_send(line.unwrap())));
        let mut server = Self { process: Process(child), address: String::new(), log: log.into() };
        server.address = server.next_log("listening")["address"].as_str().unwrap().to_owned();
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// A new connection.
    pub fn channel(&self) -> Channel {
        Endpoint::from_shared(self.url()).unwrap().connect_lazy()
    }

    pub fn client(&self) -> Client {
        Client::new(self.channel())
    }

    /// The next line of the log that has this `message`.
    pub fn next_log(&self, message: &str) -> Value {
        loop {
            let line = self.log.lock().recv_timeout(PATIENCE).expect("the log has no such line");
            let entry: Value = serde_json::from_str(&line).expect(&line);
            if entry["message"] == message {
                return entry;
            }
        }
    }

    pub fn http(&self, request: &str, headers: &[&str], body: &[u8]) -> (u16, String, Vec<u8>) {
        http(&self.address, request, headers, body)
    }

    /// The sum of the metrics whose lines start with `sudoku_` and then `name`.
    pub fn metric(&self, name: &str) -> f64 {
        let text = String::from_utf8(self.http("GET /metrics", &[], b"").2).unwrap();
        let lines = text.lines().filter(|line| line.starts_with(&format!("sudoku_{name}")));
        lines.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }

    /// Waits until so many searches compute or wait for a turn.
    pub fn wait_for_searches(&self, count: u32) {
        wait_until(|| self.metric("searches_") == f64::from(count));
    }
}

/// Sends an HTTP/1.0 request. Returns the status code, the headers and the body.
pub fn http(address: &str, request: &str, headers: &[&str], body: &[u8]) -> (u16, String, Vec<u8>) {
    let mut socket = TcpStream::connect(address).unwrap();
    let mut head = format!("{request} HTTP/1.0\r\nContent-Length: {}\r\n", body.len());
    if !headers.iter().any(|header| header.starts_with("Host:")) {
        head += &format!("Host: {address}\r\n");
    }
    head.extend(headers.iter().map(|header| format!("{header}\r\n")));
    _ = socket.write_all(&[head.as_bytes(), b"\r\n", body].concat());
    let mut response = Vec::new();
    _ = socket.read_to_end(&mut response);
    let end = memchr::memmem::find(&response, b"\r\n\r\n").unwrap();
    let head = String::from_utf8(response[..end].to_vec()).unwrap();
    (head[9..12].parse().unwrap(), head, response.split_off(end + 4))
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "it did not happen");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// A loopback address that nothing listens on.
pub fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}
