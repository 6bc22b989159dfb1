//! A response stream that is fed by a task of its own.
//!
//! A stream whose caller has stopped reading is not polled, so only a separate task can
//! notice that, or a deadline, and let go of the search.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, codegen::BoxStream};

use crate::server::limits::left_idle;

pub struct Outbox<T> {
    sender: mpsc::Sender<T>,
    idle_timeout: Duration,
}

impl<T> Outbox<T> {
    pub async fn send(&self, message: T) -> Result<(), Status> {
        self.send_latest(|| Some(message)).await
    }

    /// Waits until the last message has been taken, then sends what `message` gives at that time.
    pub async fn send_latest(&self, message: impl FnOnce() -> Option<T>) -> Result<(), Status> {
        let room = tokio::time::timeout(self.idle_timeout, self.sender.reserve()).await;
        let room = room.map_err(|_| left_idle("unread", self.idle_timeout))?;
        let room = room.map_err(|_| Status::cancelled("the caller has gone"))?;
        if let Some(message) = message() {
            room.send(message);
        }
        Ok(())
    }
}

/// Streams what `feed` sends, then the status that it returns. Dropping the stream drops `feed`.
pub fn stream<T, F>(idle_timeout: Duration, feed: impl FnOnce(Outbox<T>) -> F) -> BoxStream<T>
where
    T: Send + 'static,
    F: Future<Output = Result<(), Status>> + Send + 'static,
{
    let (sender, messages) = mpsc::channel(1);
    let (mut end, ending) = oneshot::channel();
    let feeding = feed(Outbox { sender, idle_timeout });
    tokio::spawn(async move {
        tokio::select! {
            last = feeding => drop(end.send(last)),
            () = end.closed() => {}
        }
    });
    let failed = |_| Err(Status::internal("the call failed; this is a fault in the server"));
    let last = stream::once(ending)
        .filter_map(move |last| async move { last.unwrap_or_else(failed).err().map(Err) });
    Box::pin(ReceiverStream::new(messages).map(Ok).chain(last))
}
