//! What the service allows its callers.

use std::{num::NonZero, thread::available_parallelism, time::Duration};

use axum::body::{Body, Bytes};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tonic::Status;

use super::outbox::left_idle;
use crate::proto::{bad_request, duration};

/// What the service allows its callers. The defaults are those of `sudoku-server`.
#[derive(Clone, Debug)]
pub struct Limits {
    /// Searches that compute at once.
    pub threads: NonZero<u16>,
    /// Calls that run or wait at once. More get `RESOURCE_EXHAUSTED`.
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
        match tokio::time::timeout(self.idle_timeout, Limited::new(body, bytes).collect()).await {
            Ok(Ok(body)) => Ok(body.to_bytes()),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {
                Err(Status::out_of_range(format!("the request is over {} KiB", bytes >> 10)))
            }
            Ok(Err(error)) => Err(Status::from_error(error)),
            Err(_) => Err(left_idle("idle", self.idle_timeout)),
        }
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
