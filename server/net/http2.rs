//! HTTP/2, straight on the h2 crate.
//!
//! hyper's server hides how much of a request is buffered, and forgets a response that is queued
//! but unread. Here each stream is followed until its last byte has left, so that it can be
//! charged for, and reset if its caller has stalled.

use std::future::{pending, poll_fn};
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{io::Cursor, task::Poll, time::Duration};

use anyhow::ensure;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::{Request, Response};
use bytes::Buf;
use futures_util::{FutureExt, StreamExt, stream::FuturesUnordered};
use h2::server::{Builder, SendResponse};
use h2::{Ping, PingPong, Reason, RecvStream, SendStream};
use http_body_util::BodyExt;
use tokio::io::AsyncReadExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::coop::unconstrained;
use tokio::time::{sleep, timeout};
use tonic::Code;

use super::connection::{Connection, GREETING_TIMEOUT, Socket, Traffic};
use super::{inbox::Inbox, repoll::repoll_fn};
use crate::server::call::Record;

pub const FRAME_BYTES: u32 = 64 << 10;
const HEADER_BYTES: u32 = 16 << 10;
/// Above the default limit on calls, so that a caller with one connection gets a refusal and not
/// a silent wait.
const STREAMS: u32 = 1024;
const STREAM_WINDOW: u32 = 1 << 20;
/// Room for every stream's window, so that no stream waits for another. The ledger is the bound.
const CONNECTION_WINDOW: u32 = STREAMS * STREAM_WINDOW;
/// Chunks of one response that h2 may hold: one on its way, and the next.
const CHUNKS_AHEAD: u32 = 2;
/// Of a burst of calls, so many are answered before the next are begun. The caller then reads some
/// answers while the rest are made.
const CALLS_AT_A_TIME: usize = 16;
const LATE_CALL_TIMEOUT: Duration = Duration::from_millis(200);

/// Serves a connection that opens while the server drains, if it calls without being greeted.
///
/// Most gRPC channels wait for the server's settings. Given none, they try their next address,
/// whereas a connection that works would keep them here. The rest are best told `UNAVAILABLE`.
pub async fn serve_late(connection: &Connection, mut socket: impl Socket) -> anyhow::Result<()> {
    const PREFACE_BYTES: usize = 24;
    const FRAME_HEAD_BYTES: usize = 9;
    const HEADERS_FRAME: u8 = 1;
    let (mut said, mut frame) = (Vec::new(), PREFACE_BYTES);
    let first_call = async {
        loop {
            match said.get(frame..).and_then(<[u8]>::first_chunk::<FRAME_HEAD_BYTES>) {
                Some(&[_, _, _, HEADERS_FRAME, ..]) => return Ok(()),
                Some(&[a, b, c, ..]) => {
                    frame += FRAME_HEAD_BYTES + u32::from_be_bytes([0, a, b, c]) as usize
                }
                None => ensure!(
                    said.len() < HEADER_BYTES as usize && socket.read_buf(&mut said).await? > 0
                ),
            }
        }
    };
    timeout(LATE_CALL_TIMEOUT, first_call).await??;
    let (reader, writer) = tokio::io::split(socket);
    let replayed = AsyncReadExt::chain(Cursor::new(said), reader);
    serve(connection, Box::new(tokio::io::join(replayed, writer))).await
}

pub async fn serve(connection: &Connection, socket: Box<dyn Socket>) -> anyhow::Result<()> {
    let handshake = Builder::new()
        .max_frame_size(FRAME_BYTES)
        .max_header_list_size(HEADER_BYTES)
        .max_concurrent_streams(STREAMS)
        .max_pending_accept_reset_streams(STREAMS as usize)
        .max_local_error_reset_streams(Some(STREAMS as usize))
        .initial_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .handshake(socket);
    let mut h2 = timeout(GREETING_TIMEOUT, handshake).await??;
    let session = Session { connection, has_heard: AtomicBool::new(false) };
    let mut silence = pin!(session.until_silent(h2.ping_pong()));
    let mut draining = pin!(connection.site.shared.draining.cancelled().fuse());
    // The streams run on this task, so each takes in its frames before more are read.
    let (mut streams, mut busy) = (FuturesUnordered::new(), None);
    repoll_fn(|context| {
        if draining.poll_unpin(context).is_ready() {
            h2.graceful_shutdown();
        }
        let mut has_more = true;
        while has_more {
            for _ in 0..CALLS_AT_A_TIME {
                let Poll::Ready(accepted) = h2.poll_accept(context) else {
                    has_more = false;
                    break;
                };
                let Some((request, reply)) = accepted.transpose()? else {
                    return Poll::Ready(Ok(()));
                };
                streams.push(session.stream(request, reply));
                busy.get_or_insert_with(|| connection.account.busy());
            }
            // Reading may have used up the task's budget, and the streams must still keep up.
            while let Poll::Ready(Some(())) = unconstrained(streams.next()).poll_unpin(context) {}
        }
        busy.take_if(|_| streams.is_empty());
        silence.poll_unpin(context).map(Ok)
    })
    .await
}

struct Session<'a> {
    connection: &'a Connection,
    /// Whether data has moved since this was last cleared.
    has_heard: AtomicBool,
}

/// A part of a response. Its permit returns when h2 has written it, or dropped it.
struct Chunk {
    bytes: Bytes,
    _unsent: OwnedSemaphorePermit,
}

impl Buf for Chunk {
    fn remaining(&self) -> usize {
        self.bytes.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.bytes
    }

    fn advance(&mut self, count: usize) {
        self.bytes.advance(count);
    }
}

/// Why a response was not delivered, for the log.
struct Lost(Code);

impl From<h2::Error> for Lost {
    fn from(_: h2::Error) -> Self {
        Self(Code::Cancelled)
    }
}

impl Session<'_> {
    fn hear(&self) {
        self.has_heard.store(true, Relaxed);
    }

    /// Ends when the caller has been silent, and then has not answered a ping.
    async fn until_silent(&self, pings: Option<PingPong>) {
        let (mut pings, patience) =
            (pings.expect("it is taken once"), self.connection.site.keepalive);
        loop {
            sleep(patience).await;
            if self.has_heard.swap(false, Relaxed) {
                continue;
            }
            // On a slow link, the answer may be queued behind data.
            let mut pong = pin!(pings.ping(Ping::opaque()));
            while timeout(patience, &mut pong).await.is_err() {
                if !self.has_heard.swap(false, Relaxed) {
                    return;
                }
            }
        }
    }

    async fn stream(&self, request: Request<RecvStream>, mut reply: SendResponse<Chunk>) {
        self.hear();
        let traffic = Traffic::new(self.connection.site.shared.ledger.open());
        let (head, frames) = request.into_parts();
        let (inbox, body) = Inbox::open(frames, traffic.clone());
        let mut record = None;
        let answered = async {
            let response =
                self.connection.answer(Request::from_parts(head, body), &traffic.account);
            let mut response = tokio::select! {
                biased;
                response = response => response,
                _ = poll_fn(|context| reply.poll_reset(context)) => return Err(Lost(Code::Cancelled)),
            };
            record = response.extensions_mut().remove::<Arc<Record>>();
            self.send(response, &mut reply, &traffic).await
        };
        let ending = tokio::select! {
            biased;
            () = inbox.fill(|| self.hear()).then(|()| pending()) => Ok(()),
            ending = AssertUnwindSafe(answered).catch_unwind() => {
                ending.unwrap_or(Err(Lost(Code::Internal)))
            }
            () = traffic.account.evicted() => Err(Lost(Code::ResourceExhausted)),
        };
        if let Err(Lost(code)) = ending {
            record.inspect(|record| record.note_status(code));
            // gRPC clients turn these reasons back into the same codes.
            reply.send_reset(match code {
                Code::ResourceExhausted => Reason::ENHANCE_YOUR_CALM,
                Code::Internal => Reason::INTERNAL_ERROR,
                _ => Reason::CANCEL,
            });
        }
    }

    /// Ends when the last byte has left.
    async fn send(
        &self,
        response: Response<Body>,
        reply: &mut SendResponse<Chunk>,
        traffic: &Traffic,
    ) -> Result<(), Lost> {
        let (head, mut body) = response.into_parts();
        let is_empty = body.is_end_stream();
        let mut stream = reply.send_response(Response::from_parts(head, ()), is_empty)?;
        if is_empty {
            return Ok(());
        }
        let room = Arc::new(Semaphore::new(CHUNKS_AHEAD as usize));
        let trailers = loop {
            let _unsent = self.taken(&room, 1).await?;
            let Some(frame) = unless_reset(body.frame(), &mut stream).await? else { break None };
            match frame.map_err(|_| Lost(Code::Internal))?.into_data() {
                Ok(bytes) => {
                    traffic.sending(bytes.len());
                    stream.send_data(Chunk { bytes, _unsent }, false)?;
                }
                Err(frame) => break frame.into_trailers().ok(),
            }
        };
        match trailers {
            Some(trailers) => stream.send_trailers(trailers)?,
            None => {
                let _unsent = self.taken(&room, 1).await?;
                stream.send_data(Chunk { bytes: Bytes::new(), _unsent }, true)?;
            }
        }
        self.taken(&room, CHUNKS_AHEAD).await.map(drop)
    }

    /// Waits until the caller has taken enough for `chunks` to be free.
    async fn taken(
        &self,
        room: &Arc<Semaphore>,
        chunks: u32,
    ) -> Result<OwnedSemaphorePermit, Lost> {
        if let Ok(free) = room.clone().try_acquire_many_owned(chunks) {
            return Ok(free);
        }
        // The call itself gives up after one idle timeout. A caller who comes back soon learns why.
        let patience = self.connection.site.shared.limits.idle_timeout.saturating_mul(4);
        let free = timeout(patience, room.clone().acquire_many_owned(chunks)).await;
        let free = free.ok().and_then(Result::ok).ok_or(Lost(Code::Aborted))?;
        if chunks < CHUNKS_AHEAD {
            self.hear();
        }
        Ok(free)
    }
}

async fn unless_reset<T>(
    next: impl Future<Output = T>,
    stream: &mut SendStream<Chunk>,
) -> Result<T, Lost> {
    tokio::select! {
        biased;
        next = next => Ok(next),
        _ = poll_fn(|context| stream.poll_reset(context)) => Err(Lost(Code::Cancelled)),
    }
}
