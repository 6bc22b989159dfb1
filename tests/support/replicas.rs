//! A large collection whose server fails midway.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use fastrand::Rng;
use sudoku_service::grid::Shape;

use crate::puzzles::*;
use crate::server::{CLIENT, Process, Server, command, free_address, wait_until};

/// Sends `count` puzzles to `address`, lets `fail` strike midway, and checks every answer.
pub fn assert_survives<T>(address: &str, count: usize, fail: impl FnOnce() -> T) -> T {
    let random = &mut Rng::with_seed(1);
    let unique = unique_puzzle(Shape::CLASSIC, 1000, random);
    let puzzles: Vec<_> = (0..count).map(|_| shuffled(&unique, random)).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, puzzles.iter().map(|p| one_line(p.cells()) + "\n").collect::<String>())
        .unwrap();

    // The client reads further ahead with more threads, and might have every answer too soon.
    let flags = format!("check --threads 1 --server {address} {}", file.path().display());
    let mut client = command(CLIENT, &flags);
    let mut client = Process(client.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut lines = BufReader::new(client.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut expect = |puzzles: &[_]| {
        for puzzle in puzzles {
            let line = lines.next().unwrap();
            assert!(is_solution(puzzle, parse(line.strip_suffix("\tunique").unwrap()).cells()));
        }
    };
    expect(&puzzles[..count / 10]);
    let replacement = fail();
    expect(&puzzles[count / 10..]);
    assert_eq!((lines.next(), client.0.wait().unwrap().code()), (None, Some(0)));
    replacement
}

pub fn assert_survives_the_loss_of_one(count: usize) {
    let (one, other) = (Server::start(""), Server::start(""));
    let (_haproxy, address) = balancer([&one.address, &other.address]);
    assert_survives(&address, count, || {
        wait_until(|| one.metric("puzzles_total") > 0.0 && other.metric("puzzles_total") > 0.0);
        drop(one);
    });
}

/// `haproxy` with the shipped configuration, in front of two replicas. Also gives its address.
pub fn balancer([one, other]: [&str; 2]) -> (Process, String) {
    let (address, mut haproxy) = (free_address(), Command::new("haproxy"));
    haproxy.args(["-q", "-f", concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/haproxy.cfg")]);
    haproxy.envs([("FRONT", &*address), ("REPLICA_1", one), ("REPLICA_2", other)]);
    let process = Process(haproxy.spawn().expect("haproxy should be installed"));
    wait_until(|| TcpStream::connect(&address).is_ok());
    (process, address)
}
