//! The TLS flags, and what to do when a certificate is refused.

use std::{fs, path::PathBuf};

use anyhow::{Context, anyhow, ensure};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};
use tonic::{Code, Status};

use super::connection::root_cause;
use crate::flags::ConnectionFlags;

const PEM_CERTIFICATE: &[u8] = b"-----BEGIN CERTIFICATE-----";
const RECIPE: &str = "see TLS in docs/operations.md";
const VERSION_1: &str = "is X.509 version 1, which cannot be used; sign it again with an \
    extension, such as `openssl x509 -req -extfile` with a subjectAltName";

pub fn is_wanted(flags: &ConnectionFlags) -> bool {
    flags.tls_ca.is_some() || flags.tls_cert.is_some()
}

pub fn secure(endpoint: Endpoint, flags: &ConnectionFlags) -> anyhow::Result<Endpoint> {
    let mut tls = match &flags.tls_ca {
        Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(chain(path)?)),
        None => ClientTlsConfig::new().with_native_roots(),
    };
    let Some((cert, key)) = flags.tls_cert.as_ref().zip(flags.tls_key.as_ref()) else {
        return Ok(endpoint.tls_config(tls)?);
    };
    tls = tls.identity(Identity::from_pem(chain(cert)?, read(key)?));
    endpoint.tls_config(tls).map_err(|error| match root_cause(&error) {
        cause if cause.contains("UnsupportedCertVersion") => {
            anyhow!("{} {VERSION_1}; {RECIPE}", cert.display())
        }
        cause => anyhow!(
            "{} should hold the unencrypted PEM private key of {}: {cause}",
            key.display(),
            cert.display()
        ),
    })
}

fn read(path: &PathBuf) -> anyhow::Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn chain(path: &PathBuf) -> anyhow::Result<Vec<u8>> {
    let pem = read(path)?;
    let has_one = memchr::memmem::find(&pem, PEM_CERTIFICATE).is_some();
    ensure!(has_one, "{} holds no PEM certificate; {RECIPE}", path.display());
    Ok(pem)
}

/// Puts a failed handshake in the user's terms. rustls passes some causes on only as text.
pub fn explain(status: &Status, flags: &ConnectionFlags) -> String {
    let cause = root_cause(status);
    // TLS 1.3 refuses a caller after the handshake, and the alert can be lost as the socket closes.
    let is_turned_away = status.code() != Code::Unavailable || cause.contains("fatal alert");
    let is = |name| cause.contains(name);
    let authority = flags.tls_ca.as_ref().map(|path| path.display());
    let remedy = if is("CaUsedAsEndEntity") {
        let like = authority.map(|path| format!(", like {path},")).unwrap_or_default();
        format!(
            "its certificate{like} is an authority's, which cannot also identify a server; make it \
             with `openssl req -x509 -addext basicConstraints=critical,CA:FALSE` and a subjectAltName"
        )
    } else if is("UnsupportedCertVersion") {
        format!("its certificate {VERSION_1}")
    } else if is("UnknownIssuer") || is("BadSignature") {
        let trusted = authority.map_or("the system's authorities".into(), |path| path.to_string());
        format!("its certificate is not signed by {trusted}; pass its authority as --tls-ca")
    } else if is("not valid for name") {
        format!("{cause}; call it by a name in its subjectAltName, or add this one")
    } else if is("InvalidContentType") {
        "it does not speak TLS; use an http:// address".to_owned()
    } else if let (true, Some(cert)) = (is_turned_away, &flags.tls_cert) {
        format!(
            "{cause}; it takes {} only if that is current, signed by its --tls-client-ca, and not \
             itself an authority",
            cert.display()
        )
    } else if is_turned_away {
        format!("{cause}; if it wants a client certificate, pass --tls-cert and --tls-key")
    } else {
        return cause;
    };
    format!("{remedy}; {RECIPE}")
}

/// The same for a connection without TLS, which takes a TLS alert for an oversized HTTP/2 frame.
pub fn explain_without(status: &Status) -> String {
    match root_cause(status) {
        cause if cause.contains("frame with invalid size") => {
            "it does not speak plain HTTP/2; if it serves TLS, use an https:// address".into()
        }
        cause => cause,
    }
}
