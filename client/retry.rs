//! When to try a failed call again. Calls change nothing on the server, so it is always safe.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tonic::{Code, Status};
use tonic_types::StatusExt;

const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// The pauses since the last answer.
pub struct Retry {
    pauses: ExponentialBackoff,
}

impl Retry {
    pub fn new() -> Self {
        let pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(50))
            .with_max_delay(LONGEST_PAUSE)
            .with_max_times(10)
            .with_jitter();
        Self { pauses: pauses.build() }
    }

    /// Waits before the next attempt, or gives `status` back if there is to be none.
    pub async fn pause(&mut self, status: Status) -> Result<(), Status> {
        // tonic reports a broken connection as any of the last three, depending on how it broke.
        let may_pass = matches!(
            status.code(),
            Code::Unavailable
                | Code::ResourceExhausted
                | Code::Aborted
                | Code::Unknown
                | Code::Internal
                | Code::Cancelled
        );
        let Some(pause) = self.pauses.next().filter(|_| may_pass) else {
            return Err(status);
        };
        let asked = status.get_details_retry_info().and_then(|info| info.retry_delay);
        tokio::time::sleep(pause.max(asked.unwrap_or_default().min(LONGEST_PAUSE))).await;
        Ok(())
    }
}

pub fn ended_early() -> Status {
    Status::unavailable("the stream ended before the answer came")
}
