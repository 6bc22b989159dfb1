//! Reaching the service: a server, or the one embedded in this process.

use std::{error::Error, fs, path::PathBuf, time::Duration};

use anyhow::{Context, anyhow, ensure};
use sudoku_service::proto::sudoku_service_client::SudokuServiceClient;
use sudoku_service::server::Service;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Code, Status};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::flags::Flags;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Many gRPC servers and proxies close a connection that pings more often.
const KEEPALIVE: Duration = Duration::from_secs(30);
const FRAME_BYTES: u32 = 256 << 10;

/// A fault in the command line, as opposed to one of the server or the network.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadFlag(String);

#[derive(Clone)]
pub struct Connection {
    pub client: SudokuServiceClient<Channel>,
    name: String,
}

impl Connection {
    pub fn explain(&self, status: &Status) -> anyhow::Error {
        let message = format!("{}: {}", self.name, root_cause(status));
        if status.code() == Code::InvalidArgument {
            BadFlag(message).into()
        } else {
            anyhow!(message)
        }
    }
}

/// One connection for each stream. All but the first are opened when they are first used.
pub async fn connect(flags: &Flags, embedded: &Service) -> anyhow::Result<Vec<Connection>> {
    let named = |name, channel| Connection { client: SudokuServiceClient::new(channel), name };
    let Some(url) = &flags.server else {
        return Ok(vec![named("the embedded service".to_owned(), embedded.embed())]);
    };
    let endpoint =
        endpoint(url, flags).with_context(|| BadFlag(format!("cannot use --server {url}")))?;
    let channels: Vec<Channel> =
        (0..flags.streams.get()).map(|_| endpoint.connect_lazy()).collect();
    greet(channels[0].clone())
        .await
        .with_context(|| format!("cannot reach the server at {url}"))?;
    Ok(channels.into_iter().map(|channel| named(format!("the server at {url}"), channel)).collect())
}

fn endpoint(url: &str, flags: &Flags) -> anyhow::Result<Endpoint> {
    let wants_tls = flags.tls_ca.is_some() || flags.tls_cert.is_some();
    let url = match url.contains("://") {
        true => url.to_owned(),
        false => format!("{}://{url}", if wants_tls { "https" } else { "http" }),
    };
    let endpoint = Endpoint::from_shared(url)?
        .connect_timeout(CONNECT_TIMEOUT)
        .http2_keep_alive_interval(KEEPALIVE)
        .max_frame_size(FRAME_BYTES);
    if endpoint.uri().scheme_str() != Some("https") {
        ensure!(endpoint.uri().scheme_str() == Some("http"), "expected http:// or https://");
        ensure!(!wants_tls, "the TLS flags need an https:// address");
        return Ok(endpoint);
    }
    let read = |path: &PathBuf| fs::read(path).with_context(|| format!("cannot read {path:?}"));
    let mut tls = match &flags.tls_ca {
        Some(authority) => {
            ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(authority)?))
        }
        None => ClientTlsConfig::new().with_native_roots(),
    };
    if let (Some(cert), Some(key)) = (&flags.tls_cert, &flags.tls_key) {
        tls = tls.identity(Identity::from_pem(read(cert)?, read(key)?));
    }
    Ok(endpoint.tls_config(tls.timeout(CONNECT_TIMEOUT))?)
}

/// Any gRPC status shows that something answers. One with a source was made on this side.
async fn greet(channel: Channel) -> anyhow::Result<()> {
    let mut health = HealthClient::new(channel);
    let answer =
        tokio::time::timeout(CONNECT_TIMEOUT, health.check(HealthCheckRequest::default())).await;
    match answer.map_err(|_| anyhow!("no answer in {} s", CONNECT_TIMEOUT.as_secs()))? {
        Err(status) if status.source().is_some() => Err(anyhow!(root_cause(&status))),
        _ => Ok(()),
    }
}

fn root_cause(status: &Status) -> String {
    let causes = std::iter::successors(status.source(), |&cause| cause.source());
    causes.last().map_or_else(|| status.message().to_owned(), ToString::to_string)
}
