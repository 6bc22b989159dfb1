//! A response stream that is fed by a task of its own.
//!
//! A stream whose caller has stopped reading is not polled, so only a separate task can notice
//! that, or a deadline, and let go of the search.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, codegen::BoxStream};

use crate::server::{ledger::Charge, limits::left_idle};

/// Messages that are ready together, so that tonic puts them into one frame, and what they cost.
type Parcel<T> = (Vec<T>, Option<Charge>);

pub struct Outbox<T> {
    sender: mpsc::Sender<Parcel<T>>,
    idle_timeout: Duration,
}

impl<T> Outbox<T> {
    /// Waits until the last parcel has been taken. `charge` is held until tonic has the messages.
    pub async fn send(&self, messages: Vec<T>, charge: Option<Charge>) -> Result<(), Status> {
        self.room().await.map(|room| room.send((messages, charge)))
    }

    /// Waits likewise, then sends what `message` gives at that time.
    pub async fn send_latest(&self, message: impl FnOnce() -> Option<T>) -> Result<(), Status> {
        self.room().await.map(|room| room.send((Vec::from_iter(message()), None)))
    }

    async fn room(&self) -> Result<mpsc::Permit<'_, Parcel<T>>, Status> {
        let room = tokio::time::timeout(self.idle_timeout, self.sender.reserve()).await;
        let room = room.map_err(|_| left_idle("unread", self.idle_timeout))?;
        room.map_err(|_| Status::cancelled("the caller has gone"))
    }
}

/// Streams what `feed` sends, then the status that it returns. Dropping the stream drops `feed`.
pub fn stream<T, F>(idle_timeout: Duration, feed: impl FnOnce(Outbox<T>) -> F) -> BoxStream<T>
where
    T: Send + 'static,
    F: Future<Output = Result<(), Status>> + Send + 'static,
{
    let (sender, parcels) = mpsc::channel(1);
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
    let unpack = |(messages, charge): Parcel<T>| {
        stream::iter(messages).map(move |message| {
            let _held = &charge;
            Ok(message)
        })
    };
    Box::pin(ReceiverStream::new(parcels).flat_map(unpack).chain(last))
}
