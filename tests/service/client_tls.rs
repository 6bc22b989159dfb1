//! What the client says when a certificate will not do.

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};

use crate::calls::EASY;
use crate::certificates::Authority;
use crate::program::{Folder, sudoku};
use crate::server::{Server, free_address};

#[track_caller]
fn assert_says(flags: &str, code: i32, parts: &[&str]) {
    let ran = sudoku(&format!("check {flags}"), EASY);
    assert!(ran.code == code && parts.iter().all(|part| ran.err.contains(part)), "{}", ran.err);
}

#[test]
fn a_refusal_names_the_file_and_the_remedy() {
    let (ours, other) = (Authority::new(), Authority::new());
    let [ca, cert, key] = ["ca", "cert", "key"].map(|name| ours.path(name));
    let server = Server::start(&format!("{} --tls-client-ca {ca}", ours.identity()));
    let call = |flags: String| format!("--server {} --tls-ca {flags}", server.address);
    let wrong_key = other.path("key");
    assert_says(&call(other.path("ca")), 3, &[&other.path("ca"), "its authority as --tls-ca"]);
    assert_says(&call(key.clone()), 2, &[&key, "holds no PEM certificate"]);
    assert_says(&call(ca.clone()), 3, &["--tls-cert"]);
    assert_says(&call(format!("{ca} {}", other.identity())), 3, &[&other.path("cert")]);
    assert_says(&call(format!("{ca} --tls-cert {cert} --tls-key {wrong_key}")), 2, &[&wrong_key]);
    let by_name = call(ca.clone()).replace("127.0.0.1", "localhost");
    assert_says(&by_name, 3, &["subjectAltName"]);
    let plain = Server::start("");
    assert_says(&format!("--server {} --tls-ca {ca}", plain.address), 3, &["use an http://"]);
}

/// As `openssl req -x509` makes it by default.
#[test]
fn an_authority_that_stands_in_for_the_server_is_explained() {
    let mut params = CertificateParams::new(["127.0.0.1".into()]).unwrap();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let (key, folder) = (KeyPair::generate().unwrap(), Folder::new());
    folder.write("cert", &params.self_signed(&key).unwrap().pem());
    folder.write("key", &key.serialize_pem());
    let [cert, key] = ["cert", "key"].map(|name| folder.path(name).display().to_string());
    let server = Server::start(&format!("--tls-cert {cert} --tls-key {key}"));
    assert_says(&format!("--server {} --tls-ca {cert}", server.address), 3, &[&cert, "CA:FALSE"]);
}

/// As `openssl x509 -req` makes it without extensions.
#[test]
fn a_version_1_certificate_is_explained() {
    let (ours, cert) = (Authority::new(), "tests/support/version-1-certificate.pem");
    let [ca, key] = ["ca", "key"].map(|name| ours.path(name));
    let nobody = free_address();
    let flags = format!("--server {nobody} --tls-ca {ca} --tls-cert {cert} --tls-key {key}");
    assert_says(&flags, 2, &[cert, "version 1", "-extfile"]);
}
