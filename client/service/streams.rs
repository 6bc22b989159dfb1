//! Sending packs over `SolveBatch` streams, and what is left of them again if a stream breaks.

use std::collections::VecDeque;

use sudoku_service::proto::{SolveBatchRequest, SolveBatchResponse};
use tokio::sync::mpsc::{
    Receiver, Sender, UnboundedReceiver, UnboundedSender, channel, unbounded_channel,
};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Status;

use super::connection::{Connection, Pulse};
use super::retry::{Retry, ended_early};
use super::{Service, misfit};
use crate::{input::Pack, runtime};

/// Chunks that go to one stream in a row, so that a small collection opens only one connection.
const CHUNKS_IN_A_ROW: usize = 4;

/// The answers to one pack, in order, in parts that each hold at least one.
pub type Promise = Receiver<anyhow::Result<SolveBatchResponse>>;

/// Gives the number of answers in a response.
type Count = fn(&SolveBatchResponse) -> usize;

struct Order {
    pack: Pack,
    answered: usize,
    reply: Sender<anyhow::Result<SolveBatchResponse>>,
}

/// The queues here are unbounded, because the caller bounds the promises that it holds.
pub struct Streams {
    queues: Vec<UnboundedSender<Order>>,
    submitted: usize,
    /// A stream waits while a promise holds this many responses.
    parts_ahead: usize,
}

impl Streams {
    /// Every request is `task` with some puzzles. No call starts before the first of them.
    pub fn new(
        service: &Service,
        task: SolveBatchRequest,
        count: Count,
        parts_ahead: usize,
    ) -> Self {
        let task = SolveBatchRequest { time_limit: service.time_limit, in_parts: true, ..task };
        let start = |connection: &Connection| {
            let (queue, orders) = unbounded_channel();
            let stream = Stream {
                connection: connection.clone(),
                task: task.clone(),
                count,
                orders,
                unanswered: VecDeque::new(),
                retry: Retry::new(),
            };
            runtime::spawn(stream.run());
            queue
        };
        Self { queues: service.connections.iter().map(start).collect(), submitted: 0, parts_ahead }
    }

    /// One promise for each of a chunk's packs.
    pub fn submit(&mut self, packs: &[Pack]) -> Vec<Promise> {
        let queue = &self.queues[self.submitted / CHUNKS_IN_A_ROW % self.queues.len()];
        self.submitted += 1;
        let order = |pack: &Pack| {
            let (reply, promise) = channel(self.parts_ahead);
            _ = queue.send(Order { pack: pack.clone(), answered: 0, reply });
            promise
        };
        packs.iter().map(order).collect()
    }
}

struct Stream {
    connection: Connection,
    task: SolveBatchRequest,
    count: Count,
    orders: UnboundedReceiver<Order>,
    unanswered: VecDeque<Order>,
    retry: Retry,
}

impl Stream {
    /// Keeps a call open only while there is work, so that the server never finds it idle.
    async fn run(mut self) {
        while let Some(order) = self.orders.recv().await {
            self.unanswered.push_back(order);
            while let Err(status) = self.call().await {
                if let Err(error) = self.retry.pause(status, &mut self.connection).await {
                    // Printing stops at the first answer that is missing, so only it needs a cause.
                    _ = self.unanswered[0].reply.send(Err(error)).await;
                    return;
                }
            }
        }
    }

    async fn call(&mut self) -> Result<(), Status> {
        let (requests, outgoing) = unbounded_channel();
        let send =
            |order: &Order| _ = requests.send(order.pack.request(order.answered, &self.task));
        self.unanswered.iter().for_each(send);
        // A server that answers each request whole is silent meanwhile.
        let mut pulse = Pulse::None;
        let mut client = self.connection.client();
        let call = client.solve_batch(UnboundedReceiverStream::new(outgoing));
        let mut responses = self.connection.hear(call, pulse).await?.into_inner();
        loop {
            let response = {
                let mut next = std::pin::pin!(self.connection.hear(responses.message(), pulse));
                loop {
                    tokio::select! {
                        biased;
                        Some(order) = self.orders.recv() => {
                            send(&order);
                            self.unanswered.push_back(order);
                        }
                        response = &mut next => break response?.ok_or_else(ended_early)?,
                    }
                }
            };
            if response == SolveBatchResponse::default() {
                pulse = Pulse::Steady;
                continue;
            }
            let (order, count) = (&mut self.unanswered[0], (self.count)(&response));
            if !(1..=order.pack.count() - order.answered).contains(&count) {
                return Err(Status::unimplemented(misfit().to_string()));
            }
            self.retry.reset(&self.connection);
            order.answered += count;
            if order.answered < order.pack.count() {
                pulse = Pulse::Steady;
                _ = order.reply.send(Ok(response)).await;
                continue;
            }
            let order = self.unanswered.pop_front().expect("it was just answered");
            if self.unanswered.is_empty() {
                // The call ends first, or the program could exit and leave it cancelled.
                drop(requests);
                _ = self.connection.hear(responses.message(), Pulse::Steady).await;
                _ = order.reply.send(Ok(response)).await;
                return Ok(());
            }
            _ = order.reply.send(Ok(response)).await;
        }
    }
}
