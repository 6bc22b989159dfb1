//! When to try a failed call again. Calls change nothing on the server, so it is always safe.

use std::{error::Error, sync::Arc, time::Duration};

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tonic::{Code, Status};
use tonic_types::StatusExt;

use super::connection::Connection;

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const RETRIES_IN_A_ROW: usize = 10;
/// Fewer, because each takes long to find out.
const SILENT_RETRIES_IN_A_ROW: usize = 2;
/// tonic's `INTERNAL` for a stream that a proxy cut off inside a message. It has no source.
const CUT_OFF: &str = "Unexpected EOF decoding stream.";

/// The server gave no sign of life for this long.
#[derive(Debug, thiserror::Error)]
#[error("no answer in {}", humantime::format_duration(*.0))]
pub struct Silence(pub Duration);

impl From<Silence> for Status {
    fn from(silence: Silence) -> Self {
        let mut status = Self::unavailable(silence.to_string());
        status.set_source(Arc::new(silence));
        status
    }
}

pub fn ended_early() -> Status {
    Status::unavailable("the stream ended before the answer came")
}

/// The failures since the last answer.
pub struct Retry {
    pauses: ExponentialBackoff,
    silences: usize,
}

impl Retry {
    pub fn new() -> Self {
        let pauses = ExponentialBuilder::new()
            .with_min_delay(FIRST_PAUSE)
            .with_max_delay(LONGEST_PAUSE)
            .with_max_times(RETRIES_IN_A_ROW)
            .with_jitter();
        Self { pauses: pauses.build(), silences: 0 }
    }

    /// An answer has come.
    pub fn reset(&mut self, connection: &Connection) {
        *self = Self::new();
        connection.note_answer();
    }

    /// Waits before the next attempt, or explains `status` if there is to be none.
    pub async fn pause(
        &mut self,
        status: Status,
        connection: &mut Connection,
    ) -> anyhow::Result<()> {
        if status.source().is_some_and(<dyn Error>::is::<Silence>) {
            self.silences += 1;
            connection.reconnect();
        }
        let is_worth_it = may_pass(&status) && self.silences <= SILENT_RETRIES_IN_A_ROW;
        let Some(pause) = self.pauses.next().filter(|_| is_worth_it) else {
            return Err(connection.explain(&status));
        };
        connection.note_retry(&status);
        let asked = status.get_details_retry_info().and_then(|info| info.retry_delay);
        tokio::time::sleep(pause.max(asked.unwrap_or_default().min(LONGEST_PAUSE))).await;
        Ok(())
    }
}

fn may_pass(status: &Status) -> bool {
    match status.code() {
        Code::Unavailable | Code::ResourceExhausted | Code::Aborted => true,
        // A broken connection, here or beyond a relay.
        Code::Unknown | Code::Cancelled => true,
        // One that the server sent would only come again.
        Code::Internal => status.source().is_some() || status.message() == CUT_OFF,
        _ => false,
    }
}
