//! Which web pages may call. Browsers name the page's origin on every request that can start a
//! search; other callers name none, and are not affected.

use std::{net::IpAddr, sync::Arc};

use anyhow::{Context, ensure};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use tonic::Code;
use tower_http::cors::{AllowHeaders, CorsLayer};

use super::errors::bad_header;

const EXPOSED: [&str; 4] =
    ["grpc-status", "grpc-message", "grpc-status-details-bin", "grpc-retry-pushback-ms"];

pub struct Origins {
    allowed: Vec<HeaderValue>,
    is_loopback: bool,
}

impl Origins {
    pub fn new(allowed: &[String], is_loopback: bool) -> anyhow::Result<Self> {
        let parse = |origin: &String| {
            let hint = || format!("{origin:?} is not an origin such as https://example.com");
            let uri: Uri = origin.parse().with_context(hint)?;
            ensure!(uri.scheme().is_some() && uri.path() == "/", hint());
            // Browsers leave out the scheme's own port.
            let origin = origin.trim_end_matches('/').to_ascii_lowercase();
            let own_port = if origin.starts_with("https:") { ":443" } else { ":80" };
            Ok(origin.strip_suffix(own_port).unwrap_or(&origin).parse()?)
        };
        Ok(Self { allowed: allowed.iter().map(parse).collect::<anyhow::Result<_>>()?, is_loopback })
    }

    pub fn guard(self, mut router: Router) -> Router {
        if !self.allowed.is_empty() {
            let cors = CorsLayer::new()
                .allow_origin(self.allowed.clone())
                .allow_methods([Method::POST])
                .allow_headers(AllowHeaders::mirror_request())
                .expose_headers(EXPOSED.map(HeaderName::from_static));
            router = router.layer(cors);
        }
        router.layer(from_fn_with_state(Arc::new(self), refuse_others))
    }

    fn is_own(&self, origin: &HeaderValue, request: &Request) -> Option<bool> {
        let origin = Uri::try_from(origin.as_bytes()).ok()?;
        let host = match request.uri().authority() {
            Some(authority) => authority.as_str(),
            None => request.headers().get(header::HOST)?.to_str().ok()?,
        };
        // Any site can point its own name at 127.0.0.1, so a local server trusts no other name.
        let name = origin.host()?.trim_matches(['[', ']']);
        let is_local_name = name == "localhost" || name.parse::<IpAddr>().is_ok();
        Some(origin.authority()? == host && (is_local_name || !self.is_loopback))
    }
}

async fn refuse_others(
    State(origins): State<Arc<Origins>>,
    request: Request,
    next: Next,
) -> Response {
    let is_allowed = request.headers().get(header::ORIGIN).is_none_or(|origin| {
        origins.allowed.contains(origin) || origins.is_own(origin, &request) == Some(true)
    });
    if is_allowed {
        return next.run(request).await;
    }
    let cause = "pages from this origin may not call; the server's --allow-origin can list it";
    let example = "http://localhost:50051";
    bad_header(StatusCode::FORBIDDEN, Code::PermissionDenied, "Origin", cause, example)
}
