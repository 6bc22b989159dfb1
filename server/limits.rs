//! What the service allows its callers.

use std::{num::NonZero, thread::available_parallelism, time::Duration};

use axum::body::{Body, Bytes};
use futures_util::TryStreamExt;
use tonic::Status;

use crate::proto::{bad_request, duration};

/// With the allocator's waste, the process holds about half as much again as the budget.
const SHARED_BUDGET: usize = 128 << 20;
const BUDGET_PER_THREAD: usize = 32 << 20;

/// What the service allows its callers. The defaults are those of `sudoku-server`.
#[derive(Clone, Debug)]
pub struct Limits {
    /// Searches that compute at once.
    pub threads: NonZero<u16>,
    /// Calls that have work at once, running or waiting. More get `RESOURCE_EXHAUSTED`.
    pub max_calls: NonZero<u16>,
    /// The time limit of a call that has neither a `time_limit` nor a deadline.
    pub default_time_limit: Duration,
    /// The longest that one puzzle is searched.
    pub max_time_limit: Duration,
    /// How long a stream may be left idle or unread.
    pub idle_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        let cores = available_parallelism().ok().and_then(|cores| cores.try_into().ok());
        Self {
            threads: cores.unwrap_or(NonZero::<u16>::MIN),
            max_calls: const { NonZero::new(256).unwrap() },
            default_time_limit: Duration::from_secs(60),
            max_time_limit: Duration::from_secs(600),
            idle_timeout: Duration::from_secs(60),
        }
    }
}

impl Limits {
    /// No limits on time, for a service whose only caller is its own program.
    pub fn untimed(self) -> Self {
        let never = Duration::MAX;
        Self { default_time_limit: never, max_time_limit: never, idle_timeout: never, ..self }
    }

    /// A whole request, which must come within the idle timeout and fit in `bytes`.
    pub(super) async fn receive(&self, body: Body, bytes: usize) -> Result<Bytes, Status> {
        let whole = async {
            let (mut chunks, mut whole) = (body.into_data_stream(), Vec::new());
            while let Some(chunk) = chunks.try_next().await.map_err(broken_off)? {
                if whole.len() + chunk.len() > bytes {
                    let message = format!("the request is over {} KiB", bytes >> 10);
                    return Err(Status::out_of_range(message));
                }
                whole.extend_from_slice(&chunk);
            }
            Ok(whole.into())
        };
        let late = |_| Err(left_idle("idle", self.idle_timeout));
        tokio::time::timeout(self.idle_timeout, whole).await.unwrap_or_else(late)
    }

    /// The bytes that connections, calls and their workers may hold in all.
    pub(super) fn memory_budget(&self) -> usize {
        SHARED_BUDGET + BUDGET_PER_THREAD * usize::from(self.threads.get())
    }

    /// The time that a request gets for each puzzle.
    pub(super) fn time_limit(
        &self,
        asked: Option<prost_types::Duration>,
        has_deadline: bool,
    ) -> Result<Duration, Status> {
        match asked.map(|asked| duration("time_limit", asked)).transpose()? {
            None if has_deadline => Ok(self.max_time_limit),
            None => Ok(self.default_time_limit.min(self.max_time_limit)),
            Some(Duration::ZERO) => Err(bad_request("time_limit", "must be positive")),
            Some(limit) if limit > self.max_time_limit => {
                let cap = humantime::format_duration(self.max_time_limit);
                Err(bad_request("time_limit", format!("is above this server's cap of {cap}")))
            }
            Some(limit) => Ok(limit),
        }
    }
}

fn broken_off(error: axum::Error) -> Status {
    Status::cancelled(format!("the request broke off: {error}"))
}

/// `ABORTED`, for a stream that was left `how` ("idle" or "unread") for `timeout`.
pub(super) fn left_idle(how: &str, timeout: Duration) -> Status {
    let timeout = humantime::format_duration(timeout);
    Status::aborted(format!("the stream was left {how} for {timeout}"))
}
