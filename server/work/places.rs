//! Admission: how many calls may have work at once.

use std::{sync::Arc, time::Duration};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::{Code, Status, metadata::MetadataMap};
use tonic_types::{ErrorDetails, StatusExt};

use crate::server::Limits;

const RETRY_DELAY: Duration = Duration::from_millis(500);
const EXTRA_PLACES_PER_THREAD: usize = 4;

/// The right to one blocking thread.
pub type Place = OwnedSemaphorePermit;

pub struct Places {
    first: Arc<Semaphore>,
    /// For a call's threads beyond its first.
    extra: Arc<Semaphore>,
}

impl Places {
    pub fn new(limits: &Limits) -> Self {
        let extra = EXTRA_PLACES_PER_THREAD * usize::from(limits.threads.get());
        let first = Arc::new(Semaphore::new(limits.max_calls.get().into()));
        Self { first, extra: Arc::new(Semaphore::new(extra)) }
    }

    /// A place for a new call, which is refused sooner than kept waiting.
    pub fn admit(&self) -> Result<Place, Status> {
        let full = |_| Self::try_later("the server's queue is full; try again shortly");
        self.first.clone().try_acquire_owned().map_err(full)
    }

    /// A place for a stream that was admitted earlier, and has work again.
    pub async fn readmit(&self) -> Place {
        self.first.clone().acquire_owned().await.expect("it is never closed")
    }

    /// A place for one more thread of a call.
    pub async fn extra(&self) -> Place {
        self.extra.clone().acquire_owned().await.expect("it is never closed")
    }

    /// `RESOURCE_EXHAUSTED`, with the delay in both forms that clients know.
    pub fn try_later(message: &str) -> Status {
        let mut metadata = MetadataMap::new();
        metadata.insert("grpc-retry-pushback-ms", (RETRY_DELAY.as_millis() as u64).into());
        let details = ErrorDetails::with_retry_info(Some(RETRY_DELAY));
        Status::with_error_details_and_metadata(Code::ResourceExhausted, message, details, metadata)
    }
}
