//! HTTP/1, for browsers, curl and probes.

use std::{convert::Infallible, pin::pin, time::Duration};

use axum::body::{Body, Bytes, HttpBody};
use axum::{BoxError, http::Request};
use http_body_util::BodyExt;
use hyper::{body::Incoming, server::conn::http1::Builder, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};

use super::connection::{Connection, Socket, Traffic};

/// Bounds a request's headers, and what is buffered each way.
const BUFFER_BYTES: usize = 32 << 10;
/// For the next request's headers. hyper adds this to the time, so it must not be endless.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

/// The requests come one at a time, so the connection's own account serves for them all.
pub async fn serve(connection: &Connection, socket: impl Socket) -> anyhow::Result<()> {
    let shared = &connection.site.shared;
    let answer = service_fn(|request: Request<Incoming>| {
        connection.account.heard();
        let sending = Traffic::new(connection.account.clone());
        let receiving = sending.clone();
        let request = request.map(|body| measured(body, move |bytes| receiving.received(bytes)));
        let response = connection.answer(request, &connection.account);
        async {
            let response = response.await;
            Ok::<_, Infallible>(
                response.map(|body| measured(body, move |bytes| sending.sending(bytes))),
            )
        }
    });
    let mut builder = Builder::new();
    builder.max_buf_size(BUFFER_BYTES).timer(TokioTimer::new());
    builder.header_read_timeout(shared.limits.idle_timeout.min(LONGEST_WAIT));
    // One that opens during the drain is still answered once.
    builder.keep_alive(!shared.draining.is_cancelled());
    let is_late = shared.draining.is_cancelled();
    let mut serving = pin!(builder.serve_connection(TokioIo::new(socket), answer));
    let served = tokio::select! {
        served = &mut serving => served,
        () = shared.draining.cancelled(), if !is_late => {
            serving.as_mut().graceful_shutdown();
            serving.await
        }
    };
    Ok(served.inspect_err(|error| {
        if error.is_parse() {
            shared.metrics.count_refusal("protocol", &error.to_string());
        }
    })?)
}

fn measured<B>(body: B, note: impl Fn(usize) + Send + 'static) -> Body
where
    B: HttpBody<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    Body::new(body.inspect_frame(move |frame| note(frame.data_ref().map_or(0, Bytes::len))))
}
