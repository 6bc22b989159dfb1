//! One way to the service, and how to tell that nothing is alive at its end.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{convert::Infallible, error::Error, time::Duration};

use anyhow::{Context, anyhow, ensure};
use sudoku_service::proto::{CALLER_HEADER, sudoku_service_client::SudokuServiceClient};
use sudoku_service::server::{Limits, Service};
use tokio::time::{sleep, timeout};
use tonic::codegen::http::{Request, Response, StatusCode};
use tonic::transport::Endpoint;
use tonic::{Code, Status, body::Body};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tower::ServiceExt;
use tower::util::{BoxCloneSyncService, MapErr};

use super::{retry::Silence, tls};
use crate::{exit::BadUsage, flags::ConnectionFlags, terminal};

const FRAME_BYTES: u32 = 256 << 10;
/// Enough chunks in flight to hide the round trip to a server.
const CHUNKS_AHEAD_PER_STREAM: usize = 8;
/// Enough that no embedded thread waits for the next chunk.
const CHUNKS_AHEAD_PER_THREAD: usize = 4;
/// Times `--server-timeout`.
const MOST_PATIENCE: u32 = 4;
/// A stream with a pulse is dead after this long, even if the health check is answered.
const LONGEST_GAP_IN_A_PULSE: Duration = Duration::from_secs(3);

type Transport = BoxCloneSyncService<Request<Body>, Response<Body>, Status>;
pub type Client = SudokuServiceClient<Transport>;

/// Whether a live server is sure to send something on a stream every second.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pulse {
    None,
    Steady,
}

#[derive(Clone)]
pub struct Connection {
    transport: Transport,
    /// How long the server may be silent.
    patience: Duration,
    /// `None` for the embedded service.
    remote: Option<Arc<Remote>>,
}

struct Remote {
    url: String,
    endpoint: Endpoint,
    most_patience: Duration,
    /// Tells the server that all the connections are one caller's, to get one share between them.
    caller: u64,
    /// The user has been told of a failure, and no answer has come since on any connection.
    is_failing: AtomicBool,
}

/// The connections, and how many chunks keep them busy.
pub async fn open(flags: &ConnectionFlags) -> anyhow::Result<(Vec<Connection>, usize)> {
    let patience = flags.server_timeout;
    let Some(url) = flags.server() else {
        ensure!(!tls::is_wanted(flags), BadUsage("the TLS flags need --server".into()));
        let limits = Limits::default().untimed();
        let threads = flags.threads.unwrap_or(limits.threads);
        let routes = Service::new(Limits { threads, ..limits }).routes();
        let transport = Transport::new(MapErr::new(routes, |never: Infallible| match never {}));
        let ahead = CHUNKS_AHEAD_PER_THREAD * usize::from(threads.get());
        return Ok((vec![Connection { transport, patience, remote: None }], ahead));
    };
    let endpoint =
        endpoint(url, flags).with_context(|| BadUsage(format!("cannot use --server {url}")))?;
    let (url, most_patience) = (url.to_owned(), patience.saturating_mul(MOST_PATIENCE));
    let (caller, is_failing) = (RandomState::new().hash_one(std::process::id()), false.into());
    let remote = Arc::new(Remote { url, endpoint, most_patience, caller, is_failing });
    let connect =
        |_| Connection { transport: remote.transport(), patience, remote: Some(remote.clone()) };
    let connections: Vec<_> = (0..flags.streams.get()).map(connect).collect();

    // Any gRPC status shows that something answers. One with a source was made on this side.
    let cause = match connections[0].check_health(patience).await {
        None => Silence(patience).to_string(),
        Some(Err(status)) if status.source().is_some() => {
            match remote.endpoint.uri().scheme_str() {
                Some("https") => tls::explain(&status, flags),
                _ => tls::explain_without(&status),
            }
        }
        Some(_) => {
            return Ok((connections, CHUNKS_AHEAD_PER_STREAM * flags.streams.get() as usize));
        }
    };
    Err(anyhow!("cannot reach the server at {}: {cause}", remote.url))
}

/// There are no HTTP/2 pings, which many servers and proxies punish; [`Connection::hear`] does
/// their job.
fn endpoint(url: &str, flags: &ConnectionFlags) -> anyhow::Result<Endpoint> {
    let url = match url.contains("://") {
        true => url.to_owned(),
        false => format!("{}://{url}", if tls::is_wanted(flags) { "https" } else { "http" }),
    };
    let endpoint = Endpoint::from_shared(url)?.max_frame_size(FRAME_BYTES);
    if endpoint.uri().scheme_str() == Some("https") {
        return tls::secure(endpoint, flags);
    }
    ensure!(endpoint.uri().scheme_str() == Some("http"), "expected http:// or https://");
    ensure!(!tls::is_wanted(flags), "the TLS flags need an https:// address");
    Ok(endpoint)
}

impl Remote {
    fn transport(&self) -> Transport {
        let caller = self.caller;
        let channel =
            self.endpoint.connect_lazy().map_request(move |mut request: Request<Body>| {
                request.headers_mut().insert(CALLER_HEADER, caller.into());
                request
            });
        let channel = channel.map_err(|error| Status::from_error(error.into()));
        Transport::new(channel.map_result(|response| refuse_error_page(response?)))
    }
}

/// tonic would read a proxy's error page as a message, and complain of its first byte.
fn refuse_error_page(response: Response<Body>) -> Result<Response<Body>, Status> {
    let code = match response.status() {
        _ if response.headers().contains_key(Status::GRPC_STATUS) => return Ok(response),
        StatusCode::OK => return Ok(response),
        StatusCode::TOO_MANY_REQUESTS
        | StatusCode::BAD_GATEWAY
        | StatusCode::SERVICE_UNAVAILABLE
        | StatusCode::GATEWAY_TIMEOUT => Code::Unavailable,
        _ => Code::FailedPrecondition,
    };
    Err(Status::new(code, format!("HTTP {}", response.status())))
}

impl Connection {
    pub fn client(&self) -> Client {
        Client::new(self.transport.clone())
    }

    /// Waits for `reply` as long as the server shows signs of life.
    pub async fn hear<T>(
        &self,
        reply: impl Future<Output = Result<T, Status>>,
        pulse: Pulse,
    ) -> Result<T, Status> {
        if self.remote.is_none() {
            return reply.await;
        }
        tokio::select! {
            biased;
            reply = reply => reply,
            silence = self.silence(pulse) => Err(silence.into()),
        }
    }

    /// A quiet server may just be busy, so it is asked. Behind a balancer another replica may
    /// answer for it, and only the pulse tells. Steps are counted, not read off the clock, so that
    /// time for which this process was suspended is not held against the server.
    async fn silence(&self, pulse: Pulse) -> Silence {
        let (step, mut silent) = (self.patience / 2, Duration::ZERO);
        loop {
            sleep(step).await;
            silent = silent.saturating_add(step);
            if pulse == Pulse::Steady && silent >= LONGEST_GAP_IN_A_PULSE.max(2 * step) {
                return Silence(silent);
            }
            if self.check_health(step).await.is_none() {
                return Silence(silent.saturating_add(step));
            }
        }
    }

    /// `None` if nothing comes back in time.
    async fn check_health(&self, patience: Duration) -> Option<Result<(), Status>> {
        let mut health = HealthClient::new(self.transport.clone());
        let answer = timeout(patience, health.check(HealthCheckRequest::default())).await;
        answer.ok().map(|answer| answer.map(drop))
    }

    /// Leaves a connection that may be dead without knowing it. It may also just be so slow that
    /// the health check was stuck behind the puzzles, so the next one gets more time.
    pub fn reconnect(&mut self) {
        if let Some(remote) = &self.remote {
            self.transport = remote.transport();
            self.patience = self.patience.saturating_mul(2).min(remote.most_patience);
        }
    }

    /// Says why there is a wait, once until answers come again.
    pub fn note_retry(&self, status: &Status) {
        if self.set_failing(true) == Some(false) {
            terminal::complain(&format!("{}; retrying", self.explain(status)));
        }
    }

    pub fn note_answer(&self) {
        self.set_failing(false);
    }

    fn set_failing(&self, is_failing: bool) -> Option<bool> {
        Some(self.remote.as_ref()?.is_failing.swap(is_failing, Relaxed))
    }

    pub fn explain(&self, status: &Status) -> anyhow::Error {
        let cause = match root_cause(status) {
            cause if cause.is_empty() => status.code().description().to_owned(),
            cause => cause,
        };
        let message = match &self.remote {
            Some(remote) => format!("the server at {}: {cause}", remote.url),
            None => cause,
        };
        match status.code() {
            Code::InvalidArgument => BadUsage(message).into(),
            _ => anyhow!(message),
        }
    }
}

pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    let root = std::iter::successors(Some(error), |&cause| cause.source()).last().unwrap_or(error);
    root.downcast_ref().map_or_else(|| root.to_string(), |status: &Status| status.message().into())
}
