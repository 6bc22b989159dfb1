//! One call from arrival to end: its deadline, and its line in the log.

use std::{sync::Arc, time::Duration};

use axum::http::Request;
use futures_util::future::OptionFuture;
use parking_lot::Mutex;
use tokio::time::Instant;
use tonic::{Code, Status};

use super::metrics::Metrics;
use crate::proto::Verdict;

/// tonic has its own timer for `grpc-timeout`, which gives `CANCELLED`. Ours must fire first, and
/// tokio's timers tick in milliseconds.
const AHEAD_OF_TONIC: Duration = Duration::from_millis(1);

/// When a request's headers arrived, noted before tonic starts its timer.
#[derive(Clone, Copy)]
pub struct Arrival(pub Instant);

/// Logged and counted when the last reference to it is dropped.
pub struct Call {
    pub method: &'static str,
    pub arrival: Instant,
    pub deadline: Option<Instant>,
    metrics: Arc<Metrics>,
    summary: Mutex<Summary>,
}

#[derive(Default)]
struct Summary {
    size: Option<usize>,
    puzzles: u64,
    /// Of the one puzzle, or of every puzzle if they agree.
    verdict: Option<&'static str>,
    status: Option<Code>,
}

impl Call {
    pub fn new<B>(request: &Request<B>, metrics: Arc<Metrics>) -> Self {
        let name = request.uri().path().rsplit('/').next();
        let method = ["Solve", "CheckUnique", "SolveBatch"].into_iter().find(|&m| Some(m) == name);
        let arrival = request.extensions().get().map_or_else(Instant::now, |&Arrival(at)| at);
        let timeout = request.headers().get("grpc-timeout").and_then(|value| value.to_str().ok());
        let deadline =
            timeout.and_then(parse_timeout).map(|t| arrival + t.saturating_sub(AHEAD_OF_TONIC));
        Self {
            method: method.unwrap_or("unknown"),
            arrival,
            deadline,
            metrics,
            summary: Mutex::default(),
        }
    }

    pub async fn before_deadline<T>(
        &self,
        work: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        tokio::select! {
            biased;
            Some(()) = OptionFuture::from(self.deadline.map(tokio::time::sleep_until)) => {
                Err(Status::deadline_exceeded("the call's deadline passed"))
            }
            result = work => result,
        }
    }

    pub fn note_size(&self, size: usize) {
        self.summary.lock().size = Some(size);
    }

    pub fn note_verdicts(&self, verdict: Verdict, count: u64) {
        self.metrics.count_puzzles(verdict.word(), count);
        let mut summary = self.summary.lock();
        let agrees = summary.verdict.is_none_or(|so_far| so_far == verdict.word());
        summary.verdict = Some(if agrees { verdict.word() } else { "mixed" });
        summary.puzzles += count;
    }

    /// A call that never gets a status was dropped by its caller.
    pub fn note_status(&self, status: Code) {
        self.summary.lock().status = Some(status);
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let Summary { size, puzzles, verdict, status } = *self.summary.get_mut();
        let (method, elapsed) = (self.method, self.arrival.elapsed());
        let status = status_name(status.unwrap_or(Code::Cancelled));
        self.metrics.count_call(method, status, elapsed);
        let micros = elapsed.as_micros() as u64;
        tracing::info!(method, size, puzzles, verdict, status, micros, "call");
    }
}

/// The header holds at most eight digits, then a unit.
fn parse_timeout(header: &str) -> Option<Duration> {
    let (digits, unit) = header.split_at_checked(header.len().checked_sub(1)?)?;
    let nanos: u64 = match unit {
        "H" => 3_600_000_000_000,
        "M" => 60_000_000_000,
        "S" => 1_000_000_000,
        "m" => 1_000_000,
        "u" => 1_000,
        "n" => 1,
        _ => return None,
    };
    Some(Duration::from_nanos(nanos) * digits.parse().ok().filter(|_| digits.len() <= 8)?)
}

pub fn status_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::Aborted => "ABORTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        _ => "UNKNOWN",
    }
}
