//! Putting the service on a port, or on a channel inside this process.

mod connection;
mod errors;
mod health;
mod http1;
mod http2;
mod inbox;
mod json;
mod origin;
mod repoll;
mod router;
mod tls;

use std::{io, sync::Arc, time::Duration};

use hyper_util::rt::TokioIo;
use tokio::{net::TcpListener, time::timeout};
use tokio_util::task::TaskTracker;
use tonic::transport::{Channel, Endpoint};

use super::Service;
use connection::{Connection, Site};
pub use tls::Tls;

/// Time for the last statuses to leave.
const FAREWELL: Duration = Duration::from_millis(500);
/// Without a pause, a server that is out of file descriptors would spin.
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(50);
const EMBEDDED_PIPE_BYTES: usize = 1 << 20;

/// How to serve on a port.
#[derive(Clone, Debug)]
pub struct Listening {
    /// Covers everything on the port.
    pub tls: Option<Tls>,
    /// Other web origins whose pages may call, such as `https://example.com`.
    pub allowed_origins: Vec<String>,
    /// Serve the page and the JSON routes.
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

impl Service {
    /// A gRPC channel to this service, with no open port. Needs a tokio runtime.
    pub fn embed(&self) -> Channel {
        let router = self.routes().into_axum_router();
        let site = Site { shared: self.0.clone(), router, tls: None, keepalive: Duration::MAX };
        let site = Arc::new(site);
        let connect = tower::service_fn(move |_| {
            let (ours, theirs) = tokio::io::duplex(EMBEDDED_PIPE_BYTES);
            tokio::spawn(Connection::new(site.clone()).serve(theirs));
            async { io::Result::Ok(TokioIo::new(ours)) }
        });
        let endpoint = Endpoint::from_static("http://embedded").max_frame_size(http2::FRAME_BYTES);
        endpoint.connect_with_connector_lazy(connect)
    }

    /// Serves gRPC, gRPC-Web, JSON, health, reflection, metrics and the page until `shutdown`,
    /// then drains. The service refuses all calls afterwards.
    pub async fn serve(
        &self,
        listener: TcpListener,
        options: Listening,
        shutdown: impl Future<Output = ()>,
    ) -> anyhow::Result<()> {
        let address = listener.local_addr()?;
        let router = router::everything(self, &options, address.ip().is_loopback())?;
        let Listening { tls, keepalive, shutdown_grace, .. } = options;
        tracing::info!(%address, threads = self.0.limits.threads, tls = tls.is_some(), "listening");
        let site = Arc::new(Site { shared: self.0.clone(), router, tls, keepalive });
        let connections = TaskTracker::new();
        // The port stays open while calls finish, so that `/healthz` can say so.
        let draining = async {
            shutdown.await;
            tracing::info!("shutting down");
            self.0.draining.cancel();
            self.0.calls.close();
            _ = timeout(shutdown_grace, self.0.calls.wait()).await;
            self.0.stopping.cancel();
        };
        tokio::select! {
            () = accept(listener, &site, &connections) => {}
            () = draining => {}
        }
        connections.close();
        _ = timeout(FAREWELL, connections.wait()).await;
        Ok(())
    }
}

async fn accept(listener: TcpListener, site: &Arc<Site>, connections: &TaskTracker) {
    loop {
        match listener.accept().await {
            Ok((socket, _)) => {
                _ = socket.set_nodelay(true);
                connections.spawn(Connection::new(site.clone()).serve(socket));
            }
            Err(error) => {
                tracing::warn!(%error, "could not accept a connection");
                site.shared.ledger.shed_stalled();
                tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
            }
        }
    }
}
