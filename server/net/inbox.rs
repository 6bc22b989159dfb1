//! The body of an HTTP/2 request.
//!
//! Frames are taken from h2 as they come, and joined here. So what a caller has sent ahead is
//! measured, and thousands of tiny frames cost no more than one large one. The window reopens only
//! as the call reads, so the caller is still held back.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use axum::body::{Body, Bytes};
use futures_util::stream;
use h2::RecvStream;
use parking_lot::Mutex;

use super::connection::Traffic;
use crate::server::ledger::Charge;

pub struct Inbox(Arc<Mutex<Unread>>);

struct Unread {
    frames: RecvStream,
    bytes: Vec<u8>,
    charge: Charge,
    /// Set once the last frame is in `bytes`.
    end: Option<Result<(), h2::Error>>,
    reader: Option<Waker>,
}

impl Inbox {
    /// The body gives what [`fill`](Self::fill) has gathered.
    pub fn open(frames: RecvStream, traffic: Arc<Traffic>) -> (Self, Body) {
        let charge = traffic.account.charge(0);
        let unread = Unread { frames, bytes: Vec::new(), charge, end: None, reader: None };
        let inbox = Self(Arc::new(unread.into()));
        let unread = inbox.0.clone();
        let chunks = stream::poll_fn(move |context| unread.lock().take(context, &traffic));
        (inbox, Body::from_stream(chunks))
    }

    /// Calls `heard` for each frame. Ends with the request.
    pub async fn fill(&self, heard: impl Fn()) {
        poll_fn(|context| {
            let unread = &mut *self.0.lock();
            while unread.end.is_none()
                && let Poll::Ready(frame) = unread.frames.poll_data(context)
            {
                heard();
                match frame.transpose() {
                    Ok(Some(frame)) => unread.bytes.extend_from_slice(&frame),
                    end => unread.end = Some(end.map(drop)),
                }
                unread.reader.take().into_iter().for_each(Waker::wake);
            }
            unread.charge.set(unread.bytes.len() & !(CHARGE_STEP - 1));
            if unread.end.is_some() { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}

/// Less than this is within the charge for any request.
const CHARGE_STEP: usize = 4 << 10;

impl Unread {
    fn take(
        &mut self,
        context: &Context,
        traffic: &Traffic,
    ) -> Poll<Option<Result<Bytes, h2::Error>>> {
        if !self.bytes.is_empty() {
            let bytes = std::mem::take(&mut self.bytes);
            self.charge.set(0);
            traffic.received(bytes.len());
            _ = self.frames.flow_control().release_capacity(bytes.len());
            return Poll::Ready(Some(Ok(bytes.into())));
        }
        match &mut self.end {
            Some(end) => Poll::Ready(std::mem::replace(end, Ok(())).err().map(Err)),
            None => {
                self.reader = Some(context.waker().clone());
                Poll::Pending
            }
        }
    }
}
