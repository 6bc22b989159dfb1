//! One call's arrival and deadline, and its line in the log.

use std::{sync::Arc, time::Duration};

use axum::http::Request;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::task::task_tracker::TaskTrackerToken;
use tonic::Code;

use crate::proto::Verdict;
use crate::server::{metrics::Metrics, shared::Shared};

/// A tonic server has its own timer for `grpc-timeout`, which gives `CANCELLED`. Ours must fire
/// first, and tokio's timers tick in milliseconds.
const AHEAD_OF_TONIC: Duration = Duration::from_millis(1);

/// Logged and counted when it is dropped.
pub struct Record {
    method: &'static str,
    pub arrival: Instant,
    pub deadline: Option<Instant>,
    metrics: Arc<Metrics>,
    summary: Mutex<Summary>,
    _under_way: TaskTrackerToken,
}

#[derive(Default)]
struct Summary {
    size: Option<usize>,
    puzzles: u64,
    /// Of the one puzzle, or of every puzzle if they agree.
    verdict: Option<&'static str>,
    status: Option<Code>,
}

impl Record {
    pub fn new<B>(method: &'static str, request: &Request<B>, shared: &Shared) -> Self {
        let arrival = Instant::now();
        let timeout = request.headers().get("grpc-timeout").and_then(|value| value.to_str().ok());
        let timeout = timeout.and_then(parse_timeout);
        Self {
            method,
            arrival,
            deadline: timeout.map(|timeout| arrival + timeout.saturating_sub(AHEAD_OF_TONIC)),
            metrics: shared.metrics.clone(),
            summary: Mutex::default(),
            _under_way: shared.calls.token(),
        }
    }

    pub fn note_size(&self, size: usize) {
        self.summary.lock().size = Some(size);
    }

    /// For puzzles whose answer is not a verdict.
    pub fn note_puzzles(&self, count: u64) {
        self.summary.lock().puzzles += count;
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
        let mut summary = self.summary.lock();
        // The first failure is the cause of any later one.
        if summary.status.is_none_or(|so_far| so_far == Code::Ok) {
            summary.status = Some(status);
        }
    }
}

impl Drop for Record {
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
        Code::NotFound => "NOT_FOUND",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::FailedPrecondition => "FAILED_PRECONDITION",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::Aborted => "ABORTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        _ => "UNKNOWN",
    }
}
