//! Callers that make the server hold something, and then do nothing.

#![allow(dead_code, reason = "each program that includes this file uses a part of it")]

use std::{any::Any, time::Duration, time::Instant};

use bytes::Bytes;
use futures_util::future::join_all;
use sudoku_service::proto::{ListSolutionsRequest, Verdict};
use tokio::{io::AsyncWriteExt, net::TcpStream, time::timeout};
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;

use crate::{calls::*, puzzles::parse, server::PATIENCE, server::Server, wire};

const STREAMS_A_CONNECTION: usize = 100;
const REFLECTION: &str = "grpc.reflection.v1.ServerReflection/ServerReflectionInfo";

#[derive(Clone, Copy, Debug)]
pub enum Stall {
    UnreadBatch,
    UnreadList,
    UnreadReflection,
    HalfSentBatch,
    HalfSentCall,
    HalfSentHealth,
    HalfSentJson,
    HalfSentFrame,
    IdleBatch,
    IdleConnection,
}

impl Stall {
    pub const ALL: [Self; 10] = [
        Self::UnreadBatch,
        Self::UnreadList,
        Self::UnreadReflection,
        Self::HalfSentBatch,
        Self::HalfSentCall,
        Self::HalfSentHealth,
        Self::HalfSentJson,
        Self::HalfSentFrame,
        Self::IdleBatch,
        Self::IdleConnection,
    ];

    /// Enough callers to pass the server's budget several times over.
    pub fn flood(self) -> usize {
        match self {
            Self::UnreadBatch | Self::UnreadList | Self::HalfSentBatch | Self::HalfSentJson => 2000,
            Self::HalfSentFrame | Self::IdleConnection => 4000,
            _ => 20_000,
        }
    }

    /// So many callers, who stall until the result is dropped.
    pub async fn hold(self, server: &Server, callers: usize) -> Box<dyn Any> {
        let half_of =
            |bytes: u32| [&[0][..], &bytes.to_be_bytes(), &vec![0; bytes as usize - 1]].concat();
        let streams =
            |method, body: Vec<u8>, ends| streams(server, callers, method, body.into(), ends);
        let sockets = |greeting: Vec<u8>| sockets(server, callers, greeting);
        match self {
            Self::UnreadBatch => {
                let request = batch_request(&vec![parse(EASY); 12_900]);
                streams("SolveBatch", wire::framed(&request), true).await
            }
            Self::UnreadList => {
                let puzzle = Some(message(&parse(&".".repeat(81))));
                let request = ListSolutionsRequest { puzzle, ..Default::default() };
                streams("ListSolutions", wire::framed(&request), true).await
            }
            Self::UnreadReflection => {
                let wanted = MessageRequest::FileContainingSymbol("sudoku.v1.Grid".into());
                let request =
                    ServerReflectionRequest { host: "".into(), message_request: Some(wanted) };
                streams(REFLECTION, wire::framed(&request).repeat(100), false).await
            }
            Self::HalfSentBatch => streams("SolveBatch", half_of(2_000_000), false).await,
            Self::HalfSentCall => streams("CheckUnique", half_of(120_000), false).await,
            Self::HalfSentHealth => {
                streams("grpc.health.v1.Health/Check", half_of(4000), false).await
            }
            Self::IdleBatch => streams("SolveBatch", Vec::new(), false).await,
            Self::HalfSentJson => {
                let head = "POST /v1/solve HTTP/1.1\r\nHost: localhost\r\n\
                            Content-Type: application/json\r\nContent-Length: 520000\r\n\r\n";
                sockets([head.as_bytes(), &[b' '; 500_000]].concat()).await
            }
            Self::HalfSentFrame => {
                sockets([wire::PREFACE, &[1, 0, 0, 0, 0, 0, 0, 0, 1], &[0; 65_000]].concat()).await
            }
            Self::IdleConnection => sockets(wire::PREFACE.to_vec()).await,
        }
    }
}

async fn streams(
    server: &Server,
    count: usize,
    method: &str,
    body: Bytes,
    ends: bool,
) -> Box<dyn Any> {
    let mut held = Vec::new();
    for _ in 0..count.div_ceil(STREAMS_A_CONNECTION) {
        let sender = wire::connect(server, 100).await;
        for _ in 0..STREAMS_A_CONNECTION.min(count) {
            // The server may already have closed this connection.
            let Ok(mut sender) = sender.clone().ready().await else { break };
            let Ok(mut call) = sender.send_request(wire::head(method, &[]), false) else { break };
            _ = call.1.send_data(body.clone(), ends);
            held.push(call);
        }
        tokio::time::sleep(Duration::from_millis(30)).await;
    }
    Box::new(held)
}

async fn sockets(server: &Server, count: usize, greeting: Vec<u8>) -> Box<dyn Any> {
    let mut held = Vec::new();
    for _ in 0..count.div_ceil(STREAMS_A_CONNECTION) {
        let greet = async |_| {
            let mut socket = TcpStream::connect(&server.address).await.unwrap();
            _ = timeout(Duration::from_secs(5), socket.write_all(&greeting)).await;
            socket
        };
        held.extend(join_all((0..STREAMS_A_CONNECTION).map(greet)).await);
    }
    Box::new(held)
}

/// A search and a full-sized batch. A flood that is still arriving can cost a caller its call or
/// its connection, so they are retried as any client would.
pub async fn assert_work_gets_through(server: &Server) {
    let (request, start) = (batch_request(&vec![parse(EASY); 12_900]), Instant::now());
    let work = async || {
        let client = server.client();
        let outcome = check(&client, empty_16x16()).await?;
        let (responses, ending) = batch(&client, vec![request.clone(); 3]).await;
        ending.map(|()| (outcome, responses))
    };
    let (outcome, responses) = loop {
        match work().await {
            Ok(answers) => break answers,
            Err(status) => assert!(start.elapsed() < PATIENCE, "{status}"),
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    };
    assert_eq!(outcome.verdict(), Verdict::Multiple);
    assert!(responses.iter().flat_map(|r| r.verdicts()).eq([Verdict::Unique; 3 * 12_900]));
}
