//! Everything that is served on a port, by its path.

use axum::http::{HeaderMap, StatusCode, header::CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing::get};
use tonic::{Status, codec::CompressionEncoding::Gzip};
use tonic_health::pb::health_server::HealthServer;

use super::{Listening, health::Health, json, origin::Origins};
use crate::proto::DESCRIPTORS;
use crate::server::{Service, metrics, page};

/// For health and reflection, whose requests hold one name.
const NAME_MESSAGE_LIMIT: usize = 4 << 10;

pub fn everything(
    service: &Service,
    options: &Listening,
    is_loopback: bool,
) -> anyhow::Result<Router> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    // The generated servers have these methods, but no trait for them.
    macro_rules! for_names {
        ($server:expr) => {
            $server.accept_compressed(Gzip).max_decoding_message_size(NAME_MESSAGE_LIMIT)
        };
    }
    let (shared, draining) = (service.0.clone(), service.0.draining.clone());
    let health = HealthServer::new(Health { draining: draining.clone() });
    let metrics = async move || {
        (
            [(CONTENT_TYPE, metrics::CONTENT_TYPE)],
            shared.metrics.render(&shared.pool, &shared.ledger),
        )
    };
    let health_over_http = async move || match draining.is_cancelled() {
        true => (StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n"),
        false => (StatusCode::OK, "SERVING\n"),
    };
    let mut router = (service.routes())
        .add_service(for_names!(health))
        .add_service(for_names!(reflection().build_v1()?))
        .add_service(for_names!(reflection().build_v1alpha()?))
        .into_axum_router()
        .route_layer(tonic_web::GrpcWebLayer::new())
        .fallback(not_found)
        .route("/healthz", get(health_over_http))
        .route("/metrics", get(metrics));
    if options.page {
        router = json::add_to(page::add_to(router), service)?;
    }
    // With its state given, a router builds its routes once and not for each request.
    Ok(Origins::new(&options.allowed_origins, is_loopback)?.guard(router).with_state(()))
}

async fn not_found(headers: HeaderMap) -> Response {
    match json::media_type(&headers).starts_with("application/grpc") {
        true => Status::unimplemented("no such service").into_http(),
        false => StatusCode::NOT_FOUND.into_response(),
    }
}
