//! What all connections and calls of one service share.

use std::sync::Arc;

use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{Limits, ledger::Ledger, metrics::Metrics, work::Pool};

pub struct Shared {
    pub limits: Limits,
    pub pool: Arc<Pool>,
    pub ledger: Arc<Ledger>,
    pub metrics: Arc<Metrics>,
    /// The calls under way.
    pub calls: TaskTracker,
    /// New calls are refused.
    pub draining: CancellationToken,
    /// Running calls are ended.
    pub stopping: CancellationToken,
}

impl Shared {
    pub fn new(limits: Limits) -> Self {
        let (pool, ledger) = (Arc::new(Pool::new(&limits)), Ledger::new(limits.memory_budget()));
        let (metrics, calls, draining, stopping) = Default::default();
        Self { limits, pool, ledger, metrics, calls, draining, stopping }
    }
}
