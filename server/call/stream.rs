//! The task behind a response stream: it takes orders, finds them workers, and sends what they give.

use std::{ops::ControlFlow, pin::pin, sync::Arc, time::Duration};

use futures_util::{FutureExt, Stream, StreamExt, stream::FuturesUnordered};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tonic::{Status, codegen::BoxStream};

use super::orders::{Desk, Order};
use super::outbox::{self, Outbox};
use super::{Call, Sink};
use crate::proto;
use crate::server::limits::left_idle;
use crate::server::work::{Place, Worker, work_failed};

const DEFAULT_INTERVAL: Duration = Duration::from_millis(100);
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);
/// How long a message waits for others to travel with.
const LINGER: Duration = Duration::from_millis(5);

pub type Replies<T> = Result<BoxStream<T>, Status>;

/// A stream's time limit, and what it says while its work has nothing to send.
pub struct Pace<T> {
    /// From the call's arrival.
    pub time_limit: Option<Duration>,
    /// Sent before anything else.
    pub opening: Option<T>,
    pub interval: Duration,
    /// Asked for a message after each silent interval, also while the call is queued. It is asked
    /// only when the caller can take one, so a slow reader misses progress and costs no memory.
    pub progress: Box<dyn Fn() -> Option<T> + Send + Sync>,
}

impl<T> Pace<T> {
    /// With the request's field `progress_interval`, checked, or the default.
    pub fn new(
        time_limit: Option<Duration>,
        interval: Option<prost_types::Duration>,
        progress: impl Fn() -> Option<T> + Send + Sync + 'static,
    ) -> Result<Self, Status> {
        let asked = interval.map(|asked| proto::duration("progress_interval", asked));
        let interval = asked.transpose()?.unwrap_or(DEFAULT_INTERVAL).max(SHORTEST_INTERVAL);
        Ok(Self { time_limit, opening: None, interval, progress: Box::new(progress) })
    }
}

impl Call {
    /// Whether new work would start at once.
    pub fn has_idle_thread(&self) -> bool {
        self.shared.pool.turns.has_idle_thread()
    }

    /// Streams what `work` sends from one worker.
    pub fn stream<T: Send + Sync + 'static>(
        self,
        pace: Pace<T>,
        work: impl Fn(&mut Worker, &Sink<T>) -> Result<(), Status> + Send + Sync + 'static,
    ) -> Replies<T> {
        let order = Order::new(1, 0, move |_, worker, sink| work(worker, sink));
        self.stream_orders(pace, futures_util::stream::iter([Ok(order)]))
    }

    /// Streams what `orders` send from all workers, in order. The stream holds a place only while
    /// it has work, and takes orders only a few ahead.
    pub fn stream_orders<T: Send + Sync + 'static>(
        self,
        pace: Pace<T>,
        orders: impl Stream<Item = Result<Order<T>, Status>> + Send + 'static,
    ) -> Replies<T> {
        let place = self.shared.pool.places.admit()?;
        Ok(outbox::stream(self.shared.limits.idle_timeout, |outbox| async move {
            self.supervise(self.feed(pace, orders, place, &outbox)).await
        }))
    }

    async fn feed<T: Send + Sync + 'static>(
        &self,
        mut pace: Pace<T>,
        orders: impl Stream<Item = Result<Order<T>, Status>>,
        place: Place,
        outbox: &Outbox<T>,
    ) -> Result<(), Status> {
        if let Some(opening) = pace.opening.take() {
            outbox.send(vec![opening], None).await?;
        }
        let desk = Desk::new(&self.peer.account);
        let changed = Notify::new();
        tokio::select! {
            biased;
            ending = self.staff(&desk, orders, place, pace.time_limit, &changed) => ending,
            ending = deliver(&desk, &pace, outbox, &changed) => ending,
        }
    }

    /// Takes orders and starts workers. Ends when all is sent, which `changed` may announce.
    async fn staff<T: Send + Sync + 'static>(
        &self,
        desk: &Arc<Desk<T>>,
        orders: impl Stream<Item = Result<Order<T>, Status>>,
        place: Place,
        time_limit: Option<Duration>,
        changed: &Notify,
    ) -> Result<(), Status> {
        let (pool, idle_timeout) = (&self.shared.pool, self.shared.limits.idle_timeout);
        let stop = CancellationToken::new();
        let _stop_on_drop = stop.drop_guard_ref();
        let mut orders = pin!(orders.peekable());
        let opens_with_work = orders.as_mut().peek().now_or_never().is_some();
        let mut first_place = opens_with_work.then_some(place);
        let (mut workers, mut job, mut ending) = (FuturesUnordered::new(), None, None);
        loop {
            let needs = desk.needs(pool.threads);
            if needs.is_idle
                && let Some(ending) = ending
            {
                return ending;
            }
            let is_first = workers.is_empty();
            let place = async {
                let _waiting_for_us = self.peer.account.busy();
                match first_place.take() {
                    Some(place) => place,
                    None if is_first => pool.places.readmit().await,
                    None => pool.places.extra().await,
                }
            };
            tokio::select! {
                biased;
                place = place, if workers.len() < needs.workers => {
                    // After a rest, the stream's work is as fresh as a new call's.
                    job = job.filter(|_| !is_first);
                    let job = job.get_or_insert_with(|| self.job(&stop, time_limit));
                    let desk = desk.clone();
                    workers.push(job.spawn(place, move |worker| desk.work(worker)));
                }
                order = orders.next(), if needs.more_orders && ending.is_none() => {
                    match order.transpose() {
                        Ok(Some(order)) => desk.accept(order),
                        end => ending = Some(end.map(drop)),
                    }
                }
                Some(ended) = workers.next() => ended.map_err(work_failed)?,
                () = changed.notified() => {}
                () = sleep(idle_timeout), if needs.is_idle => {
                    return Err(left_idle("idle", idle_timeout));
                }
            }
        }
    }
}

/// Sends the workers' messages, and progress between them. Ends if a piece ends the stream.
async fn deliver<T>(
    desk: &Desk<T>,
    pace: &Pace<T>,
    outbox: &Outbox<T>,
    changed: &Notify,
) -> Result<(), Status> {
    let mut silence = pin!(sleep(pace.interval));
    loop {
        tokio::select! {
            biased;
            () = desk.is_due.notified() => {}
            () = desk.has_news.notified() => drop(timeout(LINGER, desk.is_due.notified()).await),
            () = &mut silence => {}
        }
        let parcel = desk.collect();
        if !parcel.messages.is_empty() {
            outbox.send(parcel.messages, Some(parcel.charge)).await?;
            silence.set(sleep(pace.interval));
        } else if silence.deadline() <= Instant::now() {
            if !desk.is_idle() {
                outbox.send_latest(&pace.progress).await?;
            }
            silence.set(sleep(pace.interval));
        }
        if let ControlFlow::Break(ending) = parcel.then {
            return ending;
        }
        if parcel.bytes > 0 {
            desk.sent(parcel.bytes);
            changed.notify_one();
        }
    }
}
