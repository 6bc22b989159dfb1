//! Putting the service on a port, or on a channel inside this process.

use std::{io, time::Duration};

use axum::http::{Request, StatusCode, header::CONTENT_TYPE};
use axum::{Router, routing::get};
use futures_util::{Stream, StreamExt, stream};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::Instant;
use tonic::service::Routes;
use tonic::transport::{Channel, Endpoint, Server, ServerTlsConfig, server::TcpIncoming};
use tonic_health::{ServingStatus, server::HealthReporter};
use tower::util::MapRequestLayer;

use super::call::Arrival;
use super::origin::Origins;
use super::{Service, metrics, page};
use crate::proto::{DESCRIPTORS, sudoku_service_server::SERVICE_NAME};

/// Above the default limit on calls, so that a caller with one connection gets a refusal and not
/// a silent wait.
const STREAMS_PER_CONNECTION: u32 = 1024;
const LOCAL_RESETS_PER_CONNECTION: usize = 1024;
/// For a connection's first byte, and then for its TLS handshake.
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
const FRAME_BYTES: u32 = 256 << 10;
/// Time for the last statuses to leave. Some streams, such as a health `Watch`, never end.
const FAREWELL: Duration = Duration::from_millis(500);
/// Without a pause, a server that is out of file descriptors would spin.
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(50);

/// How to serve on a port.
#[derive(Clone, Debug)]
pub struct Listening {
    /// With a client CA in it, this is mutual TLS.
    pub tls: Option<ServerTlsConfig>,
    /// Other web origins whose pages may call, such as `https://example.com`.
    pub allowed_origins: Vec<String>,
    /// Serve the page and its JSON route.
    pub page: bool,
    /// A silent connection is pinged after this long, and closed after as long again.
    pub keepalive: Duration,
    /// How long running calls get to finish at shutdown.
    pub shutdown_grace: Duration,
}

impl Default for Listening {
    fn default() -> Self {
        let (keepalive, shutdown_grace) = (Duration::from_secs(20), Duration::from_secs(10));
        Self { tls: None, allowed_origins: Vec::new(), page: true, keepalive, shutdown_grace }
    }
}

fn note_arrival<B>(mut request: Request<B>) -> Request<B> {
    request.extensions_mut().insert(Arrival(Instant::now()));
    request
}

/// tonic's timers start only once a caller has spoken, so one that never does is dropped here.
fn connections(
    listener: TcpListener,
    keepalive: Duration,
) -> impl Stream<Item = io::Result<TcpStream>> {
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    let incoming = incoming.with_keepalive(Some(keepalive.max(Duration::from_secs(1))));
    let accepted = incoming.filter_map(async |accepted| {
        if let Err(error) = &accepted {
            tracing::warn!(%error, "could not accept a connection");
            tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
        }
        accepted.ok()
    });
    let greeted = async |socket: TcpStream| {
        let has_spoken =
            tokio::time::timeout(GREETING_TIMEOUT, socket.peek(&mut [0])).await.is_ok();
        has_spoken.then_some(Ok(socket))
    };
    accepted.map(greeted).buffer_unordered(usize::MAX).filter_map(std::future::ready)
}

impl Service {
    /// A gRPC channel to this service, with no open port. Needs a tokio runtime.
    pub fn embed(&self) -> Channel {
        let routes = self.routes();
        let connect = tower::service_fn(move |_| {
            let (ours, theirs) = tokio::io::duplex(4 * FRAME_BYTES as usize);
            let only = stream::iter([io::Result::Ok(theirs)]);
            let server = Server::builder().max_frame_size(FRAME_BYTES);
            let mut server = server.layer(MapRequestLayer::new(note_arrival));
            tokio::spawn(server.add_routes(routes.clone()).serve_with_incoming(only));
            async { io::Result::Ok(TokioIo::new(ours)) }
        });
        let endpoint = Endpoint::from_static("http://embedded").max_frame_size(FRAME_BYTES);
        endpoint.connect_with_connector_lazy(connect)
    }

    /// Serves gRPC, gRPC-Web, health, reflection, metrics and the page until `shutdown`, then
    /// drains. The service refuses all calls afterwards.
    pub async fn serve(
        &self,
        listener: TcpListener,
        options: Listening,
        shutdown: impl Future<Output = ()>,
    ) -> anyhow::Result<()> {
        let mut server = Server::builder()
            .accept_http1(true)
            .max_concurrent_streams(STREAMS_PER_CONNECTION)
            .http2_max_pending_accept_reset_streams(Some(STREAMS_PER_CONNECTION as usize))
            .http2_max_local_error_reset_streams(Some(LOCAL_RESETS_PER_CONNECTION))
            .http2_keepalive_interval(Some(options.keepalive))
            .http2_keepalive_timeout(Some(options.keepalive))
            .max_frame_size(FRAME_BYTES)
            .layer(MapRequestLayer::new(note_arrival));
        if let Some(tls) = options.tls.clone() {
            server = server.tls_config(tls.timeout(GREETING_TIMEOUT))?;
        }
        let health = HealthReporter::new();
        health.set_service_status(SERVICE_NAME, ServingStatus::Serving).await;
        let address = listener.local_addr()?;
        let origins = Origins::new(&options.allowed_origins, address.ip().is_loopback())?;
        let routes = Routes::from(origins.guard(self.router(&health, options.page)?));

        let incoming = connections(listener, options.keepalive);
        let stopping = self.0.stopping.cancelled();
        tracing::info!(%address, threads = self.0.limits.threads, tls = options.tls.is_some(), "listening");
        let draining = async {
            shutdown.await;
            self.drain(&health, options.shutdown_grace).await;
            tokio::time::sleep(FAREWELL).await;
        };
        tokio::select! {
            served = server.add_routes(routes).serve_with_incoming_shutdown(incoming, stopping) => served?,
            () = draining => {}
        }
        Ok(())
    }

    /// The port stays open meanwhile, so that health checks can see `NOT_SERVING`.
    async fn drain(&self, health: &HealthReporter, grace: Duration) {
        tracing::info!("shutting down");
        self.0.draining.cancel();
        for service in ["", SERVICE_NAME] {
            health.set_service_status(service, ServingStatus::NotServing).await;
        }
        _ = tokio::time::timeout(grace, self.0.workers.all_calls_ended()).await;
        self.0.stopping.cancel();
    }

    fn router(&self, health: &HealthReporter, has_page: bool) -> anyhow::Result<Router> {
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let health = tonic_health::server::HealthService::from_health_reporter(health.clone());
        let shared = self.0.clone();
        let metrics = async move || {
            let text = shared.metrics.render(shared.workers.turns.running_and_waiting());
            ([(CONTENT_TYPE, metrics::CONTENT_TYPE)], text)
        };
        let draining = self.0.draining.clone();
        let health_over_http = async move || match draining.is_cancelled() {
            true => (StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n"),
            false => (StatusCode::OK, "SERVING\n"),
        };
        let router = (self.routes())
            .add_service(tonic_health::pb::health_server::HealthServer::new(health))
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?)
            .into_axum_router()
            .route_layer(tonic_web::GrpcWebLayer::new())
            .fallback(page::not_found)
            .route("/healthz", get(health_over_http))
            .route("/metrics", get(metrics));
        Ok(if has_page { page::add_to(router, self)? } else { router })
    }
}
