//! The page at `/`, and the route that gives it `Solve` as lines of protobuf JSON.

use std::convert::Infallible;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures_util::StreamExt;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};
use tonic::{Code, Status, service::Routes};

use super::{Limits, Service, call::status_name};
use crate::proto::sudoku_service_client::SudokuServiceClient;
use crate::proto::{DESCRIPTORS, SolveRequest, SolveResponse, TEXT_LIMIT};

const FILES: [(&str, &str, &str); 6] = [
    ("/", "text/html; charset=utf-8", include_str!("index.html")),
    ("/page.css", "text/css", include_str!("page.css")),
    ("/page.js", "text/javascript", include_str!("page.js")),
    ("/samples/9x9", "text/plain", include_str!("../../examples/9x9.txt")),
    ("/samples/16x16", "text/plain", include_str!("../../examples/16x16.txt")),
    ("/samples/25x25", "text/plain", include_str!("../../examples/25x25.txt")),
];
const POLICY: &str =
    "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'";
/// JSON can spend six bytes on one character of the text.
const BODY_LIMIT: usize = 8 * TEXT_LIMIT;

#[derive(Clone)]
struct JsonRoute {
    client: SudokuServiceClient<Routes>,
    request: MessageDescriptor,
    response: MessageDescriptor,
    limits: Limits,
}

pub fn add_to(mut router: Router, service: &Service) -> anyhow::Result<Router> {
    for (path, content_type, content) in FILES {
        let headers = [
            (header::CONTENT_TYPE, content_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        router = router.route(path, get(async move || (headers.clone(), content)));
    }
    let pool = DescriptorPool::decode(DESCRIPTORS)?;
    let [request, response] = ["sudoku.v1.SolveRequest", "sudoku.v1.SolveResponse"]
        .map(|name| pool.get_message_by_name(name).expect("the schema has this message"));
    let client = SudokuServiceClient::new(service.routes());
    let route = JsonRoute { client, request, response, limits: service.0.limits.clone() };
    Ok(router.route("/v1/solve", post(move |request| route.clone().answer(request))))
}

pub async fn not_found(headers: HeaderMap) -> Response {
    match media_type(&headers).starts_with("application/grpc") {
        true => Status::unimplemented("no such service").into_http(),
        false => StatusCode::NOT_FOUND.into_response(),
    }
}

fn media_type(headers: &HeaderMap) -> &str {
    let content_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    content_type.and_then(|value| value.split(';').next()).unwrap_or_default().trim()
}

impl JsonRoute {
    async fn answer(self, request: Request) -> Response {
        // A page on another site cannot send this type without the browser asking us first.
        if !media_type(request.headers()).eq_ignore_ascii_case("application/json") {
            let status = Status::invalid_argument("Content-Type must be application/json");
            return (StatusCode::UNSUPPORTED_MEDIA_TYPE, refusal(&status)).into_response();
        }
        self.solve(request.into_body()).await.unwrap_or_else(|status| refusal(&status))
    }

    async fn solve(mut self, body: Body) -> Result<Response, Status> {
        let request = self.parse(&self.limits.receive(body, BODY_LIMIT).await?);
        let request = request.map_err(|error| Status::invalid_argument(error.to_string()))?;
        let events = self.client.solve(request).await?.into_inner();
        let lines = events.map(move |event| {
            Ok::<_, Infallible>(event.map_or_else(|status| error_line(&status), |e| self.line(&e)))
        });
        Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines))
            .into_response())
    }

    fn parse(&self, body: &[u8]) -> anyhow::Result<SolveRequest> {
        let mut json = serde_json::Deserializer::from_slice(body);
        let message = DynamicMessage::deserialize(self.request.clone(), &mut json)?;
        json.end()?;
        Ok(message.transcode_to()?)
    }

    fn line(&self, event: &SolveResponse) -> String {
        let mut message = DynamicMessage::new(self.response.clone());
        message.transcode_from(event).expect("the message and its descriptor share a schema");
        serde_json::to_string(&message).expect("every event has a JSON form") + "\n"
    }
}

fn error_line(status: &Status) -> String {
    let (code, name) = (status.code() as i32, status_name(status.code()));
    let error = serde_json::json!({ "code": code, "status": name, "message": status.message() });
    format!("{}\n", serde_json::json!({ "error": error }))
}

fn refusal(status: &Status) -> Response {
    let code = match status.code() {
        Code::InvalidArgument => StatusCode::BAD_REQUEST,
        Code::OutOfRange => StatusCode::PAYLOAD_TOO_LARGE,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Aborted => StatusCode::REQUEST_TIMEOUT,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (code, [(header::CONTENT_TYPE, "application/json")], error_line(status)).into_response()
}
