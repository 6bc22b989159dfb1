//! The three RPCs: each converts, admits, runs, and converts back.

use std::{sync::Arc, time::Duration};

use axum::{extract::State, middleware::Next};
use futures_util::stream;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Request, Response, Status, Streaming, codegen::BoxStream};

use super::batch::BatchStream;
use super::call::Call;
use super::metrics::Metrics;
use super::single::{ProgressOptions, Single};
use super::workers::Workers;
use super::{Limits, outbox};
use crate::proto::sudoku_service_server::{SudokuService, SudokuServiceServer};
use crate::proto::{self, BATCH_BYTES_LIMIT, TEXT_LIMIT, solve_response::Event};
use crate::solver::{Goal, Verdict};

/// Room for a batch that is somewhat too large to get a message that says so.
const BATCH_MESSAGE_LIMIT: usize = 2 * BATCH_BYTES_LIMIT;
/// These are received before they are admitted, so their limit is as low as it can be.
const SINGLE_MESSAGE_LIMIT: usize = 2 * TEXT_LIMIT;

/// The Sudoku service. Clones share their threads, limits and metrics.
#[derive(Clone)]
pub struct Service(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub limits: Limits,
    pub workers: Arc<Workers>,
    pub metrics: Arc<Metrics>,
    /// New calls are refused.
    pub draining: CancellationToken,
    /// Running calls are ended.
    pub stopping: CancellationToken,
}

impl Service {
    /// Starts no threads until the first call.
    pub fn new(limits: Limits) -> Self {
        let (workers, metrics) = (Arc::new(Workers::new(&limits)), Arc::default());
        let (draining, stopping) = Default::default();
        Self(Arc::new(Shared { limits, workers, metrics, draining, stopping }))
    }

    /// The least `max_blocking_threads` that the tokio runtime needs, or calls may wait unfairly.
    pub fn blocking_threads(&self) -> usize {
        Workers::blocking_threads(&self.0.limits)
    }

    /// `sudoku.v1.SudokuService` alone, to add to a tonic server of your own.
    pub fn routes(&self) -> tonic::service::Routes {
        let server = SudokuServiceServer::from_arc(self.0.clone())
            .max_decoding_message_size(BATCH_MESSAGE_LIMIT);
        let track = axum::middleware::from_fn_with_state(self.0.clone(), track);
        tonic::service::Routes::new(server).into_axum_router().route_layer(track).into()
    }
}

/// Starts each call's record outside tonic, so that those it refuses by itself are logged too.
async fn track(
    State(shared): State<Arc<Shared>>,
    mut request: axum::extract::Request,
    next: Next,
) -> axum::response::Response {
    let call = Arc::new(Call::new(&request, shared.metrics.clone()));
    request.extensions_mut().insert(call.clone());
    let request = match call.method {
        _ if shared.draining.is_cancelled() => Err(shutting_down()),
        "SolveBatch" => Ok(request),
        _ => {
            let (head, body) = request.into_parts();
            let body =
                call.before_deadline(shared.limits.receive(body, SINGLE_MESSAGE_LIMIT)).await;
            body.map(|body| axum::extract::Request::from_parts(head, body.into()))
        }
    };
    let response = match request {
        Ok(request) => next.run(request).await,
        Err(status) => status.into_http(),
    };
    if let Some(status) = response.headers().get(Status::GRPC_STATUS) {
        call.note_status(Code::from_bytes(status.as_bytes()));
    }
    response
}

fn shutting_down() -> Status {
    Status::unavailable("the server is shutting down")
}

fn open<T>(request: Request<T>) -> (Arc<Call>, T) {
    let (_, mut extensions, message) = request.into_parts();
    (extensions.remove().expect("`track` sees every call first"), message)
}

/// Runs `work` until the call's deadline or the server's end, and notes how it ended.
async fn supervise<T>(
    call: Arc<Call>,
    stopping: CancellationToken,
    work: impl Future<Output = Result<T, Status>>,
) -> Result<T, Status> {
    let result = tokio::select! {
        biased;
        result = call.before_deadline(work) => result,
        () = stopping.cancelled() => Err(shutting_down()),
    };
    call.note_status(result.as_ref().map_or_else(Status::code, |_| Code::Ok));
    result
}

pub fn goal(check_unique: bool) -> Goal {
    if check_unique { Goal::Uniqueness } else { Goal::FirstSolution }
}

impl From<Verdict> for proto::Verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Unique => Self::Unique,
            Verdict::Multiple => Self::Multiple,
            Verdict::NoSolution => Self::NoSolution,
            Verdict::Solved => Self::Solved,
            Verdict::TimedOut => Self::TimedOut,
        }
    }
}

impl Shared {
    fn single(
        &self,
        call: &Arc<Call>,
        puzzle: Option<proto::Grid>,
        goal: Goal,
        time_limit: Option<prost_types::Duration>,
    ) -> Result<Single, Status> {
        let puzzle = proto::Puzzle::read(puzzle)?;
        call.note_size(puzzle.grid.shape().size());
        let time_limit: Duration = self.limits.time_limit(time_limit, call.deadline.is_some())?;
        Ok(Single { call: call.clone(), puzzle, goal, time_limit })
    }
}

#[tonic::async_trait]
impl SudokuService for Shared {
    type SolveStream = BoxStream<proto::SolveResponse>;
    type SolveBatchStream = BoxStream<proto::SolveBatchResponse>;

    async fn solve(
        &self,
        request: Request<proto::SolveRequest>,
    ) -> Result<Response<Self::SolveStream>, Status> {
        let (call, request) = open(request);
        let options = ProgressOptions::read(&request)?;
        let single =
            self.single(&call, request.puzzle, goal(request.check_unique), request.time_limit)?;
        if let Some(outcome) = single.first_try(&self.workers) {
            let first = single.first_progress(proto::Phase::Searching, options);
            let events = [Event::Progress(first), Event::Outcome(outcome)];
            return Ok(Response::new(Box::pin(stream::iter(events.map(|event| Ok(event.into()))))));
        }
        let (job, stop_on_drop) = self.workers.admit()?;
        Ok(Response::new(outbox::stream(self.limits.idle_timeout, |outbox| {
            supervise(call, self.stopping.clone(), async move {
                let _stop_on_drop = stop_on_drop;
                let outcome = single.search_with_progress(&job, options, &outbox).await?;
                Ok(Some(Event::Outcome(outcome).into()))
            })
        })))
    }

    async fn check_unique(
        &self,
        request: Request<proto::CheckUniqueRequest>,
    ) -> Result<Response<proto::CheckUniqueResponse>, Status> {
        let (call, request) = open(request);
        let single = self.single(&call, request.puzzle, Goal::Uniqueness, request.time_limit)?;
        let outcome = match single.first_try(&self.workers) {
            Some(outcome) => outcome,
            None => {
                let (job, _stop_on_drop) = self.workers.admit()?;
                Box::pin(supervise(call, self.stopping.clone(), single.search(&job, None))).await?
            }
        };
        Ok(Response::new(proto::CheckUniqueResponse { outcome: Some(outcome) }))
    }

    async fn solve_batch(
        &self,
        request: Request<Streaming<proto::SolveBatchRequest>>,
    ) -> Result<Response<Self::SolveBatchStream>, Status> {
        let (call, requests) = open(request);
        let (job, stop_on_drop) = self.workers.admit()?;
        let batch = BatchStream::new(call.clone(), job, self.limits.clone());
        Ok(Response::new(outbox::stream(self.limits.idle_timeout, |outbox| {
            supervise(call, self.stopping.clone(), async move {
                let _stop_on_drop = stop_on_drop;
                batch.answer(requests, &outbox).await.map(|()| None)
            })
        })))
    }
}

impl From<Event> for proto::SolveResponse {
    fn from(event: Event) -> Self {
        Self { event: Some(event) }
    }
}
