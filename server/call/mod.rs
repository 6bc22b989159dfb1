//! The one path that every RPC takes.
//!
//! The [`door`] opens a [`Call`]. An RPC then converts its request, and hands its work to
//! [`Call::unary`] or [`Call::stream`], which admit it, run it on the workers and stop it.

pub mod door;
mod framing;
mod orders;
mod outbox;
mod record;
mod stream;

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::OptionFuture;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};

use super::ledger::Account;
use super::shared::Shared;
use super::work::{Job, Places, Usage, Worker, work_failed};
use crate::proto::{self, Puzzle};
use crate::solver::Stats;
pub use orders::{Order, Sink};
pub use record::{Record, status_name};
pub use stream::{Pace, Replies};

/// Setting up a larger grid alone takes longer than a first try may.
const LARGEST_FIRST_TRY: usize = 9;

/// Who a request came from. A request that brings none counts as a caller of its own.
#[derive(Clone)]
pub struct Peer {
    pub account: Account,
    /// Shared by all calls of one connection, or of one name.
    pub usage: Arc<Usage>,
}

/// A call under way.
#[derive(Clone)]
pub struct Call {
    shared: Arc<Shared>,
    peer: Peer,
    pub record: Arc<Record>,
}

impl Call {
    /// Splits a request that has come through the door.
    pub fn open<T>(request: tonic::Request<T>) -> (Self, T) {
        let (_, mut extensions, message) = request.into_parts();
        (extensions.remove().expect("every request passes the door"), message)
    }

    /// The request's field `puzzle`, checked.
    pub fn puzzle(&self, message: Option<proto::Grid>) -> Result<Puzzle, Status> {
        let puzzle = Puzzle::read(message)?;
        self.record.note_size(puzzle.grid.shape().size());
        Ok(puzzle)
    }

    /// The request's field `time_limit`, checked, or the default.
    pub fn time_limit(&self, asked: Option<prost_types::Duration>) -> Result<Duration, Status> {
        self.shared.limits.time_limit(asked, self.record.deadline.is_some())
    }

    /// The work done, and the time since the call arrived.
    pub fn stats(&self, Stats { guesses, backtracks }: Stats) -> proto::SearchStats {
        let elapsed = self.record.arrival.elapsed().try_into().ok();
        proto::SearchStats { elapsed, guesses, backtracks }
    }

    /// How many threads compute at once in this server.
    pub fn threads(&self) -> usize {
        self.shared.pool.threads
    }

    /// Tries `work` on the calling task for some microseconds, if the puzzle is small. Only for
    /// work that reports to its observer that often.
    pub fn at_once<T>(&self, puzzle: &Puzzle, work: impl FnOnce(&mut Worker) -> T) -> Option<T> {
        let is_small = puzzle.grid.shape().size() <= LARGEST_FIRST_TRY;
        let result = is_small.then(|| Worker::first_try(&self.shared.pool, work))??;
        self.record.note_status(Code::Ok);
        Some(result)
    }

    /// Runs `work` on a worker, which tells it to stop `time_limit` after the call's arrival.
    pub async fn unary<T: Send + 'static>(
        &self,
        time_limit: Duration,
        work: impl FnOnce(&mut Worker) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let (place, stop) = (self.shared.pool.places.admit()?, CancellationToken::new());
        let running = self.job(&stop, Some(time_limit)).spawn(place, work);
        let _stop_on_drop = stop.drop_guard();
        Box::pin(self.supervise(async { running.await.map_err(work_failed) })).await
    }

    fn job(&self, stop: &CancellationToken, time_limit: Option<Duration>) -> Job {
        let arrival: Instant = self.record.arrival.into_std();
        let end = time_limit.and_then(|limit| arrival.checked_add(limit));
        Job::new(&self.shared.pool, &self.peer.account, &self.peer.usage, stop, end)
    }

    /// Runs `work` until something ends the call, and notes how it ended.
    async fn supervise<T>(
        &self,
        work: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        let result = tokio::select! {
            biased;
            result = self.before_deadline(work) => result,
            () = self.shared.stopping.cancelled() => Err(shutting_down()),
            () = self.peer.account.evicted() => {
                Err(Places::try_later("the server is short of memory; try again shortly"))
            }
        };
        self.record.note_status(result.as_ref().map_or_else(Status::code, |_| Code::Ok));
        result
    }

    async fn before_deadline<T>(
        &self,
        work: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        let deadline = OptionFuture::from(self.record.deadline.map(tokio::time::sleep_until));
        tokio::select! {
            biased;
            Some(()) = deadline => Err(Status::deadline_exceeded("the call's deadline passed")),
            result = work => result,
        }
    }
}

fn shutting_down() -> Status {
    Status::unavailable("the server is shutting down")
}
