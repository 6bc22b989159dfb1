//! Running calls' work on tokio's blocking threads.
//!
//! A call that has work holds one of the [`Places`]. Each of its threads is a [`Worker`], which
//! computes only while it has one of the [`Turns`].

mod callers;
mod places;
mod queue;
mod tools;
mod turns;
mod worker;

use std::sync::{Arc, atomic::AtomicUsize};

use tokio::sync::Semaphore;

use super::Limits;
use callers::Callers;
pub use places::{Place, Places};
pub use queue::Usage;
use tools::Tools;
use turns::Turns;
pub use worker::{Job, WORKER_BYTES, Worker, work_failed};

/// What the workers of all calls share.
pub struct Pool {
    pub threads: usize,
    pub callers: Callers,
    pub places: Places,
    pub turns: Turns,
    tools: Tools,
    /// Threads that may be lent to long searches.
    helpers: Arc<Semaphore>,
    /// Workers that exist, computing or not.
    started: AtomicUsize,
}

impl Pool {
    pub fn new(limits: &Limits) -> Self {
        let threads = usize::from(limits.threads.get());
        Self {
            threads,
            callers: Callers::default(),
            places: Places::new(limits),
            turns: Turns::new(threads),
            tools: Tools::keeping(2 * threads),
            helpers: Arc::new(Semaphore::new(threads - 1)),
            started: AtomicUsize::new(0),
        }
    }
}
