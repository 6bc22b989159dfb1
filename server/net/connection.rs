//! One connection: its handshake, its protocol, and what it costs.

use std::{io, sync::Arc, time::Duration};

use axum::{Router, extract::Request, response::Response};
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::time::timeout;
use tower::ServiceExt;

use super::{Tls, errors, http1, http2};
use crate::proto::BATCH_BYTES_LIMIT;
use crate::server::call::Peer;
use crate::server::ledger::{Account, Charge};
use crate::server::{shared::Shared, work::Usage};

/// For the TLS handshake, and then for the first bytes.
pub const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
/// The buffers of TLS and of HTTP, with a frame half read.
const CONNECTION_BYTES: usize = 128 << 10;
/// A request's headers and futures.
const REQUEST_BYTES: usize = 24 << 10;
/// The most that is kept of what a call has read: a JSON body, or a batch's next request.
const KEPT_BYTES: usize = BATCH_BYTES_LIMIT;
/// A caller who sends or takes less than this at a time may only be pretending to be there.
const SIGN_OF_LIFE_BYTES: usize = 1 << 10;
/// How HTTP/2's preface starts, and no method of HTTP/1.
const HTTP2_PREFACE: &[u8] = b"PRI";

pub trait Socket: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Socket for T {}

/// What all connections to one port share.
pub struct Site {
    pub shared: Arc<Shared>,
    pub router: Router,
    pub tls: Option<Tls>,
    pub keepalive: Duration,
}

pub struct Connection {
    pub site: Arc<Site>,
    pub account: Account,
    usage: Arc<Usage>,
}

impl Connection {
    pub fn new(site: Arc<Site>) -> Self {
        Self { account: site.shared.ledger.open(), usage: Arc::default(), site }
    }

    pub async fn serve(self, socket: impl Socket) {
        let _buffers = self.account.charge(CONNECTION_BYTES);
        tokio::select! {
            served = self.converse(socket) => if let Err(error) = served {
                tracing::debug!(%error, "a connection failed");
            },
            () = self.account.evicted() => {}
        }
    }

    async fn converse(&self, socket: impl Socket) -> anyhow::Result<()> {
        let socket: Box<dyn Socket> = match &self.site.tls {
            None => Box::new(socket),
            Some(tls) => Box::new(greeted(tls.accept(socket)).await.inspect_err(|error| {
                // A probe that only opens the port has refused nothing.
                if error.kind() != io::ErrorKind::UnexpectedEof {
                    self.site.shared.metrics.count_refusal("tls", &error.to_string());
                }
            })?),
        };
        let mut socket = BufReader::with_capacity(HTTP2_PREFACE.len(), socket);
        let start = greeted(socket.fill_buf()).await?;
        match HTTP2_PREFACE.starts_with(start) {
            _ if start.is_empty() => Ok(()),
            true if self.site.shared.draining.is_cancelled() => {
                http2::serve_late(self, socket).await
            }
            true => http2::serve(self, Box::new(socket)).await,
            false => http1::serve(self, socket).await,
        }
    }

    /// Answers a request whose memory is charged to `account`.
    pub fn answer(
        &self,
        mut request: Request,
        account: &Account,
    ) -> impl Future<Output = Response> + use<> {
        request
            .extensions_mut()
            .insert(Peer { account: account.clone(), usage: self.usage.clone() });
        let (site, uri) = (self.site.clone(), request.uri().clone());
        async move {
            let Ok(response) = site.router.clone().oneshot(request).await;
            if response.status().is_client_error() {
                return errors::explained(response, uri.path(), &site.shared.metrics);
            }
            response
        }
    }
}

async fn greeted<T>(greeting: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    timeout(GREETING_TIMEOUT, greeting).await?
}

/// Charges a request for the buffers that its bodies pass through. They grow, and never shrink.
pub struct Traffic {
    pub account: Account,
    peaks: Mutex<Peaks>,
}

struct Peaks {
    received: usize,
    largest_sent: usize,
    charge: Charge,
}

impl Traffic {
    pub fn new(account: Account) -> Arc<Self> {
        let peaks = Peaks { received: 0, largest_sent: 0, charge: account.charge(REQUEST_BYTES) };
        Arc::new(Self { account, peaks: peaks.into() })
    }

    pub fn received(&self, bytes: usize) {
        self.note(bytes, |peaks| peaks.received = (peaks.received + bytes).min(KEPT_BYTES));
    }

    pub fn sending(&self, bytes: usize) {
        self.note(bytes, |peaks| peaks.largest_sent = peaks.largest_sent.max(bytes));
    }

    fn note(&self, bytes: usize, change: impl FnOnce(&mut Peaks)) {
        let peaks = &mut *self.peaks.lock();
        change(peaks);
        // Besides the chunk on its way, one is ready behind it, and two messages behind that.
        let buffers = peaks.received + 4 * peaks.largest_sent;
        peaks.charge.set(REQUEST_BYTES * (1 + buffers / REQUEST_BYTES));
        if bytes >= SIGN_OF_LIFE_BYTES {
            self.account.heard();
        }
    }
}
