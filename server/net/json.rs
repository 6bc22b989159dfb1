//! `POST /v1/<rpc>`: each RPC that takes one message, in protobuf JSON. The schema drives it all.

use std::{convert::Infallible, sync::Arc};

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderName, StatusCode, header, uri::PathAndQuery};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing::post};
use futures_util::StreamExt;
use heck::ToKebabCase;
use prost_reflect::{DescriptorPool, DeserializeOptions, DynamicMessage};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor, MethodDescriptor};
use serde_json::{Value, json};
use tonic::codec::{Codec, DecodeBuf, Decoder};
use tonic::{Code, Status, metadata::MetadataMap, service::Routes};
use tonic_prost::ProstEncoder;

use super::errors::{bad_header, error_line, refusal};
use crate::proto::{CALLER_HEADER, DESCRIPTORS, TEXT_LIMIT, bad_request};
use crate::server::{Limits, Service};

/// JSON can spend six bytes on one character of the text.
const BODY_LIMIT: usize = 8 * TEXT_LIMIT;
const EXAMPLE_PUZZLE: &str = ".321..3..4..21..";

struct Route {
    method: MethodDescriptor,
    grpc_path: PathAndQuery,
    rpcs: Routes,
    limits: Limits,
}

pub fn add_to(mut router: Router, service: &Service) -> anyhow::Result<Router> {
    let (pool, rpcs) = (DescriptorPool::decode(DESCRIPTORS)?, service.routes().prepare());
    for schema in pool.services() {
        for method in schema.methods().filter(|method| !method.is_client_streaming()) {
            let path = format!("/v1/{}", method.name().to_kebab_case());
            let grpc_path = format!("/{}/{}", schema.full_name(), method.name()).parse()?;
            let (rpcs, limits) = (rpcs.clone(), service.0.limits.clone());
            let route = Arc::new(Route { method, grpc_path, rpcs, limits });
            router = router.route(&path, post(move |request| route.clone().answer(request)));
        }
    }
    Ok(router)
}

pub fn media_type(headers: &HeaderMap) -> &str {
    let content_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    content_type.and_then(|value| value.split(';').next()).unwrap_or_default().trim()
}

impl Route {
    async fn answer(self: Arc<Self>, request: Request) -> Response {
        // A page on another site cannot send this type without the browser asking us first.
        if !media_type(request.headers()).eq_ignore_ascii_case("application/json") {
            let (http, cause) = (StatusCode::UNSUPPORTED_MEDIA_TYPE, "must be application/json");
            return bad_header(
                http,
                Code::InvalidArgument,
                "Content-Type",
                cause,
                "application/json",
            );
        }
        let called = self.clone().call(request).await;
        called.unwrap_or_else(|status| refusal(&status, &|field| self.example(field)))
    }

    async fn call(self: Arc<Self>, request: Request) -> Result<Response, Status> {
        let (head, body) = request.into_parts();
        let message = self.parse(&self.limits.receive(body, BODY_LIMIT).await?)?;
        let caller = head.headers.get(CALLER_HEADER).cloned();
        let headers = caller.map(|name| (HeaderName::from_static(CALLER_HEADER), name));
        let metadata = MetadataMap::from_headers(headers.into_iter().collect());
        let request = tonic::Request::from_parts(metadata, head.extensions, message);
        let mut client =
            tonic::client::Grpc::new(self.rpcs.clone()).max_decoding_message_size(usize::MAX);
        let (path, codec) = (self.grpc_path.clone(), AsJson(self.method.output()));
        if !self.method.is_server_streaming() {
            let document = client.unary(request, path, codec).await?.into_inner();
            return Ok(([(header::CONTENT_TYPE, "application/json")], document).into_response());
        }
        let messages = client.server_streaming(request, path, codec).await?.into_inner();
        let lines = messages.map(move |line| {
            let failed = |status| error_line(&status, &|field| self.example(field));
            Ok::<_, Infallible>(line.unwrap_or_else(failed))
        });
        let body = Body::from_stream(lines);
        Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], body).into_response())
    }

    fn parse(&self, body: &[u8]) -> Result<DynamicMessage, Status> {
        let mut json = serde_json::Deserializer::from_slice(body);
        let mut track = serde_path_to_error::Track::new();
        let tracked = serde_path_to_error::Deserializer::new(&mut json, &mut track);
        let options = DeserializeOptions::new();
        let parsed =
            DynamicMessage::deserialize_with_options(self.method.input(), tracked, &options);
        parsed.and_then(|message| json.end().map(|()| message)).map_err(|error| {
            let path = track.path();
            let keys = path.iter().filter_map(|step| match step {
                serde_path_to_error::Segment::Map { key } => Some(key.as_str()),
                _ => None,
            });
            match self.fields(keys).iter().map(FieldDescriptor::name).collect::<Vec<_>>() {
                names if names.is_empty() => bad_request("body", error),
                names => bad_request(&names.join("."), error),
            }
        })
    }

    /// The request's fields along a path of names, as far as they exist.
    fn fields<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<FieldDescriptor> {
        let mut within = Some(self.method.input());
        let field = |name| {
            let message = within.take()?;
            let field = message.get_field_by_name(name).or(message.get_field_by_json_name(name))?;
            within = field.kind().as_message().cloned();
            Some(field)
        };
        names.map_while(field).collect()
    }

    /// A good value for the field at `path`, or else for the whole body.
    fn example(&self, path: &str) -> Option<Value> {
        Some(match self.fields(path.split('.')).last() {
            Some(field) => example_of(field),
            None => example_message(&self.method.input()),
        })
    }
}

fn example_of(field: &FieldDescriptor) -> Value {
    match (field.name(), field.kind()) {
        ("text", _) => json!(EXAMPLE_PUZZLE),
        ("symbols", _) => json!("123456789"),
        ("cells", _) => json!([0, 3, 2, 1, 0, 0, 3, 0, 0, 4, 0, 0, 2, 1, 0, 0]),
        ("candidates", _) => json!(vec![15; 16]),
        ("size", _) => json!(9),
        (_, Kind::Message(message)) => example_message(&message),
        (_, Kind::Enum(choices)) => json!(choices.values().last().as_ref().map(|v| v.name())),
        (_, Kind::Bool) => json!(true),
        (_, Kind::String) => json!("any text"),
        (_, Kind::Float | Kind::Double) => json!(2.5),
        _ => json!(3),
    }
}

fn example_message(message: &MessageDescriptor) -> Value {
    let wanted: &[_] = match message.name() {
        "Duration" => return json!("1.5s"),
        "Grid" => &["text"],
        _ => &["puzzle", "size", "rows", "columns"],
    };
    let fields = wanted.iter().filter_map(|name| message.get_field_by_name(name));
    fields.map(|field| (field.json_name().to_owned(), example_of(&field))).collect()
}

/// Sends any message, and gives each response of this type as a line of JSON.
#[derive(Clone)]
struct AsJson(MessageDescriptor);

impl Codec for AsJson {
    type Encode = DynamicMessage;
    type Decode = String;
    type Encoder = ProstEncoder<DynamicMessage>;
    type Decoder = Self;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(Default::default())
    }

    fn decoder(&mut self) -> Self {
        self.clone()
    }
}

impl Decoder for AsJson {
    type Item = String;
    type Error = Status;

    fn decode(&mut self, bytes: &mut DecodeBuf) -> Result<Option<String>, Status> {
        let message = DynamicMessage::decode(self.0.clone(), bytes);
        let message = message.map_err(|error| Status::from_error(error.into()))?;
        let line =
            serde_json::to_string(&message).map_err(|error| Status::from_error(error.into()));
        Ok(Some(line? + "\n"))
    }
}
