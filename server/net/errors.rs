//! Failures as JSON, for callers that do not speak gRPC.

use axum::body::Body;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::proto::field_fault;
use crate::server::{call::status_name, metrics::Metrics};

const JSON: &str = "application/json";

/// `{"error": ...}` and a newline. `example` gives a good value for the field that was at fault.
pub fn error_line(status: &Status, example: &dyn Fn(&str) -> Option<serde_json::Value>) -> String {
    let (code, name) = (status.code() as i32, status_name(status.code()));
    let mut error = json!({ "code": code, "status": name, "message": status.message() });
    let details = status.get_error_details();
    if let Some(violation) = details.bad_request().and_then(|bad| bad.field_violations.first()) {
        error["field"] = json!(violation.field);
        if let Some(example) = example(&violation.field) {
            error["example"] = example;
        }
    }
    if let Some(info) = details.error_info() {
        error["reason"] = json!(info.reason);
        error["metadata"] = json!(info.metadata);
    }
    format!("{}\n", json!({ "error": error }))
}

/// A whole response for a request that failed before its first message.
pub fn refusal(status: &Status, example: &dyn Fn(&str) -> Option<serde_json::Value>) -> Response {
    let code = match status.code() {
        Code::InvalidArgument | Code::FailedPrecondition | Code::Cancelled => {
            StatusCode::BAD_REQUEST
        }
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::Aborted => StatusCode::REQUEST_TIMEOUT,
        Code::OutOfRange => StatusCode::PAYLOAD_TOO_LARGE,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (code, [(header::CONTENT_TYPE, JSON)], error_line(status, example)).into_response()
}

/// A refusal whose cause is one of the request's headers.
pub fn bad_header(http: StatusCode, code: Code, name: &str, cause: &str, good: &str) -> Response {
    (http, refusal(&field_fault(code, name, cause), &|_| Some(good.into()))).into_response()
}

/// Logs a 4xx response, and gives it a body if a library has left it bare.
pub fn explained(mut response: Response, path: &str, metrics: &Metrics) -> Response {
    let http = response.status();
    let reason = http.canonical_reason().unwrap_or_default();
    metrics.count_refusal(reason, path);
    if !response.headers().contains_key(header::CONTENT_TYPE) {
        let status = match http {
            StatusCode::NOT_FOUND => {
                Status::not_found("no such path; one that exists is /v1/solve")
            }
            StatusCode::METHOD_NOT_ALLOWED => {
                Status::unimplemented("this path does not take this method; see the header Allow")
            }
            _ => {
                Status::invalid_argument("this path takes gRPC or gRPC-Web; JSON goes to /v1/solve")
            }
        };
        response.headers_mut().remove(header::CONTENT_LENGTH);
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
        *response.body_mut() = Body::from(error_line(&status, &|_| None));
    }
    response
}
