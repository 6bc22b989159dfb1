//! The RPCs. Each file converts one request, and gives its [`Call`] the work to do.

mod batch;
mod candidates;
mod count;
mod generate;
mod hint;
mod list;
mod mend;
mod rate;
mod solve;

use tonic::{Request, Response, Status, Streaming, codegen::BoxStream};

use super::call::Call;
use crate::proto::{sudoku_service_server::SudokuService, *};

pub struct Rpcs;

type Reply<T> = Result<Response<T>, Status>;

async fn answer<Asked, T>(
    request: Request<Asked>,
    rpc: impl AsyncFnOnce(Call, Asked) -> Result<T, Status>,
) -> Reply<T> {
    let (call, request) = Call::open(request);
    rpc(call, request).await.map(Response::new)
}

#[tonic::async_trait]
impl SudokuService for Rpcs {
    async fn solve(&self, request: Request<SolveRequest>) -> Reply<BoxStream<SolveResponse>> {
        answer(request, solve::solve).await
    }

    async fn check_unique(
        &self,
        request: Request<CheckUniqueRequest>,
    ) -> Reply<CheckUniqueResponse> {
        answer(request, solve::check_unique).await
    }

    async fn solve_batch(
        &self,
        request: Request<Streaming<SolveBatchRequest>>,
    ) -> Reply<BoxStream<SolveBatchResponse>> {
        answer(request, batch::solve_batch).await
    }

    async fn count(&self, request: Request<CountRequest>) -> Reply<BoxStream<CountResponse>> {
        answer(request, count::count).await
    }

    async fn list_solutions(
        &self,
        request: Request<ListSolutionsRequest>,
    ) -> Reply<BoxStream<ListSolutionsResponse>> {
        answer(request, list::list_solutions).await
    }

    async fn find_candidates(
        &self,
        request: Request<FindCandidatesRequest>,
    ) -> Reply<FindCandidatesResponse> {
        answer(request, candidates::find_candidates).await
    }

    async fn rate(&self, request: Request<RateRequest>) -> Reply<RateResponse> {
        answer(request, rate::rate).await
    }

    async fn hint(&self, request: Request<HintRequest>) -> Reply<HintResponse> {
        answer(request, hint::hint).await
    }

    async fn generate(
        &self,
        request: Request<GenerateRequest>,
    ) -> Reply<BoxStream<GenerateResponse>> {
        answer(request, generate::generate).await
    }

    async fn minimize(&self, request: Request<MinimizeRequest>) -> Reply<MinimizeResponse> {
        answer(request, mend::minimize).await
    }

    async fn repair(&self, request: Request<RepairRequest>) -> Reply<RepairResponse> {
        answer(request, mend::repair).await
    }

    async fn canonicalize(
        &self,
        request: Request<CanonicalizeRequest>,
    ) -> Reply<CanonicalizeResponse> {
        answer(request, mend::canonicalize).await
    }
}
