//! TLS and mutual TLS.

use std::io::{Read, Write};

use tokio_rustls::rustls::{self, pki_types::CertificateDer, pki_types::pem::PemObject};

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

#[test]
#[allow(deprecated, reason = "it takes the one provider that is built in")]
fn http1_works_over_tls_whichever_protocols_the_client_offers() {
    let authority = Authority::new();
    let server = Server::start(&authority.identity());
    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(authority.path("ca")).unwrap()).unwrap();
    for offered in [vec![], vec![b"http/1.1".to_vec()]] {
        let config = rustls::ClientConfig::builder().with_root_certificates(roots.clone());
        let mut config = config.with_no_client_auth();
        config.alpn_protocols = offered;
        let client = rustls::ClientConnection::new(config.into(), "127.0.0.1".try_into().unwrap());
        let socket = std::net::TcpStream::connect(&server.address).unwrap();
        let (mut stream, mut reply) = (rustls::StreamOwned::new(client.unwrap(), socket), [0; 15]);
        stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        stream.read_exact(&mut reply).unwrap();
        assert_eq!(&reply, b"HTTP/1.1 200 OK");
    }
}

#[test]
fn a_failed_handshake_is_logged() {
    let server = Server::start(&Authority::new().identity());
    assert!(is_closed_after(&server, b"GET / HTTP/1.0\r\n\r\n"));
    assert_eq!(server.next_log("refused")["reason"], "tls");
}
