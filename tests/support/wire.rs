//! gRPC as bare HTTP/2, for what tonic's own client would hide or never do.

#![allow(dead_code, reason = "each program that includes this file uses a part of it")]

use axum::http::{Request, Response};
use bytes::Bytes;
use h2::{RecvStream, client::SendRequest};
use prost::Message;
use tonic::Code;

use crate::server::Server;

/// What a client says first: the preface, and empty settings.
pub const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";

pub fn framed(message: &impl Message) -> Vec<u8> {
    let body = message.encode_to_vec();
    [&[0][..], &(body.len() as u32).to_be_bytes(), &body].concat()
}

/// Each stream can receive `window` bytes before it is read.
pub async fn connect(server: &Server, window: u32) -> SendRequest<Bytes> {
    connect_to(&server.address, window).await
}

pub async fn connect_to(address: &str, window: u32) -> SendRequest<Bytes> {
    let socket = tokio::net::TcpStream::connect(address).await.unwrap();
    let handshake = h2::client::Builder::new().initial_window_size(window).handshake(socket);
    let (sender, connection) = handshake.await.unwrap();
    tokio::spawn(connection);
    sender
}

/// `method` is one of ours, or `SERVICE/METHOD`.
pub fn head(method: &str, headers: &[(&str, &str)]) -> Request<()> {
    let service = if method.contains('/') { "" } else { "sudoku.v1.SudokuService/" };
    let mut request = Request::post(format!("http://localhost/{service}{method}"));
    for &(name, value) in
        [("content-type", "application/grpc"), ("te", "trailers")].iter().chain(headers)
    {
        request = request.header(name, value);
    }
    request.body(()).unwrap()
}

pub async fn call(
    sender: &SendRequest<Bytes>,
    head: Request<()>,
    body: Vec<u8>,
) -> Response<RecvStream> {
    let (response, mut stream) =
        sender.clone().ready().await.unwrap().send_request(head, false).unwrap();
    stream.send_data(body.into(), true).unwrap();
    response.await.unwrap()
}

/// Reads a response to its end.
pub async fn status(response: Response<RecvStream>) -> Code {
    let (head, mut body) = response.into_parts();
    while let Some(data) = body.data().await {
        body.flow_control().release_capacity(data.unwrap().len()).unwrap();
    }
    let trailers = body.trailers().await.unwrap().unwrap_or(head.headers);
    Code::from_bytes(trailers["grpc-status"].as_bytes())
}
