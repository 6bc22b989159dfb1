//! The service as a program holds it.

use std::sync::Arc;

use tonic::{codec::CompressionEncoding, service::Routes};

use super::{Limits, call::door, rpc::Rpcs, shared::Shared, work::WORKER_BYTES};
use crate::proto::sudoku_service_server::SudokuServiceServer;

/// The Sudoku service. Clones share their threads, limits and metrics.
#[derive(Clone)]
pub struct Service(pub(super) Arc<Shared>);

impl Service {
    /// Starts no threads until the first call.
    pub fn new(limits: Limits) -> Self {
        Self(Arc::new(Shared::new(limits)))
    }

    /// The least `max_blocking_threads` that the tokio runtime needs, or calls may wait unfairly.
    pub fn blocking_threads(&self) -> usize {
        // Each worker is charged to the budget, and those just evicted may still be there.
        2 * self.0.limits.memory_budget() / WORKER_BYTES
    }

    /// `sudoku.v1.SudokuService` alone, to add to a tonic server of your own.
    pub fn routes(&self) -> Routes {
        let server = SudokuServiceServer::new(Rpcs)
            .accept_compressed(CompressionEncoding::Gzip)
            .max_decoding_message_size(door::BATCH_MESSAGE_LIMIT);
        let door = axum::middleware::from_fn_with_state(self.0.clone(), door::enter);
        Routes::new(server).into_axum_router().route_layer(door).into()
    }
}
