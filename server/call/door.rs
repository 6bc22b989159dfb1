//! Where a request becomes a [`Call`]. It stands outside tonic, so that the requests which tonic
//! refuses by itself are logged too.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::{middleware::Next, response::Response};
use tonic::{Code, Status};

use super::{Call, Peer, Record, framing, shutting_down};
use crate::proto::{BATCH_BYTES_LIMIT, CALLER_HEADER, METHODS, TEXT_LIMIT};
use crate::server::shared::Shared;

/// Room for a batch that is somewhat too large to get a message that says so.
pub const BATCH_MESSAGE_LIMIT: usize = 2 * BATCH_BYTES_LIMIT;
/// These are received before they are admitted, so their limit is as low as it can be.
const SINGLE_MESSAGE_LIMIT: usize = 2 * TEXT_LIMIT;

pub async fn enter(
    State(shared): State<Arc<Shared>>,
    mut request: Request,
    next: Next,
) -> Response {
    let name = request.uri().path().rsplit('/').next();
    let method = METHODS.iter().find(|method| Some(method.name) == name);
    let record = Arc::new(Record::new(method.map_or("unknown", |m| m.name), &request, &shared));
    let peer = request.extensions_mut().remove();
    let mut peer =
        peer.unwrap_or_else(|| Peer { account: shared.ledger.open(), usage: Arc::default() });
    if let Some(name) = request.headers().get(CALLER_HEADER) {
        peer.usage = shared.pool.callers.named(name.as_bytes());
    }
    let call = Call { shared, peer, record: record.clone() };

    let (mut head, body) = request.into_parts();
    let body = match method {
        _ if call.shared.draining.is_cancelled() => Err(shutting_down()),
        Some(method) if method.takes_stream => {
            Ok(framing::charged(body, &call.peer.account, BATCH_MESSAGE_LIMIT))
        }
        _ => {
            let whole = call.shared.limits.receive(body, SINGLE_MESSAGE_LIMIT);
            call.before_deadline(whole).await.map(Into::into)
        }
    };
    head.extensions.insert(call);
    let mut response = match body {
        Ok(body) => next.run(Request::from_parts(head, body)).await,
        Err(status) => status.into_http(),
    };
    if let Some(status) = response.headers().get(Status::GRPC_STATUS) {
        record.note_status(Code::from_bytes(status.as_bytes()));
    }
    // The transport keeps it until the response is delivered, and notes if it is not.
    response.extensions_mut().insert(record);
    response
}
