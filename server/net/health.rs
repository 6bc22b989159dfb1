//! `grpc.health.v1`. tonic's own refuses to watch an unknown service, which the protocol allows.

use futures_util::{StreamExt, stream};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status, codegen::BoxStream};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_server};

use crate::proto::sudoku_service_server::SERVICE_NAME;

#[derive(Clone)]
pub struct Health {
    pub draining: CancellationToken,
}

impl Health {
    fn status(&self, service: &str) -> ServingStatus {
        match service {
            "" | SERVICE_NAME if self.draining.is_cancelled() => ServingStatus::NotServing,
            "" | SERVICE_NAME => ServingStatus::Serving,
            _ => ServingStatus::ServiceUnknown,
        }
    }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    type WatchStream = BoxStream<HealthCheckResponse>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match self.status(&request.get_ref().service) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("no such service")),
            status => Ok(Response::new(HealthCheckResponse { status: status.into() })),
        }
    }

    /// Ends when the server drains, after which nothing changes.
    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let first = self.status(&request.get_ref().service);
        let change = stream::once(self.draining.clone().cancelled_owned()).filter_map(move |()| {
            std::future::ready(
                (first == ServingStatus::Serving).then_some(ServingStatus::NotServing),
            )
        });
        let statuses = stream::iter([first]).chain(change);
        Ok(Response::new(statuses.map(|s| Ok(HealthCheckResponse { status: s.into() })).boxed()))
    }
}
