//! The server's side of TLS.

use std::{path::Path, sync::Arc};

use anyhow::{Context, anyhow, ensure};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{self, RootCertStore, ServerConfig, crypto::ring};
use tokio_rustls::{Accept, TlsAcceptor};

use super::connection::Socket;

const RECIPE: &str = "docs/operations.md#tls shows how to make one";

/// A certificate and key to serve with, and perhaps an authority for callers' certificates.
#[derive(Clone, Debug)]
pub struct Tls(Arc<ServerConfig>);

impl Tls {
    /// Reads PEM files. With `client_authority`, this is mutual TLS.
    pub fn from_files(
        certificate: &Path,
        key: &Path,
        client_authority: Option<&Path>,
    ) -> anyhow::Result<Self> {
        #[allow(
            deprecated,
            reason = "tonic uses ring too, and the other provider is a large C build"
        )]
        let provider = Arc::new(ring::default_provider());
        let callers = match client_authority {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let mut roots = RootCertStore::empty();
                for root in certificates(path)? {
                    roots.add(root).with_context(|| format!("{path:?} is not an authority"))?;
                }
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                    .build()?
            }
        };
        let chain = certificates(certificate)?;
        let secret = PrivateKeyDer::from_pem_file(key)
            .with_context(|| format!("cannot read {key:?} as a PEM key without a password"))?;
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(callers)
            .with_single_cert(chain, secret);
        config.map(Self::from).map_err(|error| match error {
            rustls::Error::InconsistentKeys(_) => {
                anyhow!("{key:?} is not the key of {certificate:?}")
            }
            rustls::Error::InvalidCertificate(_) => anyhow!(
                "{certificate:?} is not a version 3 certificate, with a subjectAltName; {RECIPE}"
            ),
            error => anyhow!("cannot use the key {key:?}: {error}"),
        })
    }

    pub(super) fn accept<S: Socket>(&self, socket: S) -> Accept<S> {
        TlsAcceptor::from(self.0.clone()).accept(socket)
    }
}

/// For certificates that do not come from files. The protocols offered are set here.
impl From<ServerConfig> for Tls {
    fn from(mut config: ServerConfig) -> Self {
        config.alpn_protocols = ["h2", "http/1.1", "http/1.0"].map(Into::into).into();
        Self(Arc::new(config))
    }
}

fn certificates(path: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let read = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain = read.with_context(|| format!("cannot read {path:?}"))?;
    ensure!(!chain.is_empty(), "{path:?} holds no PEM certificate; {RECIPE}");
    Ok(chain)
}
