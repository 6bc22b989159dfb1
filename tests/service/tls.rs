//! TLS and mutual TLS.

use std::io::{Read, Write};

use crate::calls::EASY;
use crate::certificates::Authority;
use crate::connections::is_closed_after;
use crate::program::{start, sudoku};
use crate::server::{SERVER, Server, command, wait_until};

fn exit_code(scheme: &str, server: &Server, flags: &str) -> i32 {
    sudoku(&format!("check --server {scheme}://{} {flags}", server.address), EASY).code
}

#[test]
fn the_client_trusts_only_the_authority_that_it_is_given() {
    let (ours, other) = (Authority::new(), Authority::new());
    let server = Server::start(&ours.identity());
    assert_eq!(exit_code("https", &server, &format!("--tls-ca {}", ours.path("ca"))), 0);
    assert_eq!(exit_code("https", &server, &format!("--tls-ca {}", other.path("ca"))), 3);
    assert_eq!(exit_code("http", &server, ""), 3);
    assert_eq!(exit_code("http", &server, &format!("--tls-ca {}", ours.path("ca"))), 2);
}

#[test]
fn with_mutual_tls_a_caller_without_a_valid_certificate_reaches_nothing() {
    let (ours, other) = (Authority::new(), Authority::new());
    let server = Server::start(&format!("{} --tls-client-ca {}", ours.identity(), ours.path("ca")));
    let trusting = |identity: &str| format!("--tls-ca {} {identity}", ours.path("ca"));
    assert_eq!(exit_code("https", &server, &trusting(&ours.identity())), 0);
    for identity in [String::new(), other.identity()] {
        // The client's first call is a health check, and not even that gets through.
        let ran =
            sudoku(&format!("check --server {} {}", server.address, trusting(&identity)), EASY);
        assert!(ran.code == 3 && ran.err.contains("cannot reach"), "{}", ran.err);
    }
    let (mut plain, mut reply) =
        (std::net::TcpStream::connect(&server.address).unwrap(), Vec::new());
    plain.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    _ = plain.read_to_end(&mut reply);
    assert!(!reply.starts_with(b"HTTP"));
}

#[test]
fn half_a_configuration_is_an_error_at_the_start() {
    let (ours, other) = (Authority::new(), Authority::new());
    let [ca, cert, key] = ["ca", "cert", "key"].map(|name| ours.path(name));
    for flags in [
        format!("--tls-cert {cert}"),
        format!("--tls-key {key}"),
        format!("--tls-client-ca {ca}"),
        format!("--tls-cert {cert} --tls-key {cert}"),
        format!("--tls-cert {cert} --tls-key {key}.missing"),
        format!("--tls-cert {cert} --tls-key {}", other.path("key")),
        format!("--tls-cert {cert} --tls-key {key} --tls-client-ca {key}"),
    ] {
        let mut server = start(command(SERVER, &format!("--listen 127.0.0.1:0 {flags}")));
        wait_until(|| server.0.try_wait().unwrap().is_some_and(|exit| !exit.success()));
        let said = std::io::read_to_string(server.0.stderr.take().unwrap()).unwrap();
        assert!(!said.contains("listening") && !said.contains("unexpected argument"), "{said}");
    }
}

#[test]
fn a_handshake_that_never_ends_is_given_up() {
    let authority = Authority::new();
    assert!(is_closed_after(&Server::start(&authority.identity()), b"\x16"));
}
