//! Sending chunks over `SolveBatch` streams, and again if a stream breaks.

use std::collections::VecDeque;

use sudoku_service::proto::{SolveBatchRequest, SolveBatchResponse};
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Status;

use crate::connect::Connection;
use crate::retry::{Retry, ended_early};
use crate::{flags::Task, input::Chunk};

/// Chunks that go to one stream in a row. Puzzles on one stream do not compete for the server's
/// threads, so a small collection does best on one.
const CHUNKS_IN_A_ROW: usize = 4;

pub type Promise = oneshot::Receiver<Result<SolveBatchResponse, Status>>;

struct Order {
    request: SolveBatchRequest,
    reply: oneshot::Sender<Result<SolveBatchResponse, Status>>,
}

/// The queues here are unbounded, because the caller bounds the promises that it holds.
pub struct Streams {
    queues: Vec<mpsc::UnboundedSender<Order>>,
    options: SolveBatchRequest,
    submitted: usize,
}

impl Streams {
    pub fn open(
        connections: &[Connection],
        task: Task,
        time_limit: Option<prost_types::Duration>,
    ) -> Self {
        let start = |connection: &Connection| {
            let (queue, orders) = mpsc::unbounded_channel();
            let stream =
                Stream { connection: connection.clone(), orders, unanswered: VecDeque::new() };
            tokio::spawn(stream.run());
            queue
        };
        let options = SolveBatchRequest {
            check_unique: task.checks_unique(),
            time_limit,
            ..Default::default()
        };
        Self { queues: connections.iter().map(start).collect(), options, submitted: 0 }
    }

    /// One promise for each of the chunk's packs.
    pub fn submit(&mut self, chunk: &Chunk) -> Vec<Promise> {
        let queue = &self.queues[self.submitted / CHUNKS_IN_A_ROW % self.queues.len()];
        self.submitted += 1;
        let order = |(shape, cells): &(sudoku_service::grid::Shape, bytes::Bytes)| {
            let (size, box_shape) = (shape.size() as u32, Some((*shape).into()));
            let request = SolveBatchRequest {
                size,
                box_shape,
                puzzles: cells.clone(),
                ..self.options.clone()
            };
            let (reply, promise) = oneshot::channel();
            _ = queue.send(Order { request, reply });
            promise
        };
        chunk.packs.iter().map(order).collect()
    }
}

struct Stream {
    connection: Connection,
    orders: mpsc::UnboundedReceiver<Order>,
    unanswered: VecDeque<Order>,
}

impl Stream {
    /// Keeps a call open only while there is work, so that the server never finds it idle.
    async fn run(mut self) {
        while let Some(order) = self.orders.recv().await {
            self.unanswered.push_back(order);
            let mut retry = Retry::new();
            while let Err(status) = self.call(&mut retry).await {
                if let Err(status) = retry.pause(status).await {
                    self.unanswered
                        .drain(..)
                        .for_each(|order| _ = order.reply.send(Err(status.clone())));
                    break;
                }
            }
        }
    }

    async fn call(&mut self, retry: &mut Retry) -> Result<(), Status> {
        let (requests, outgoing) = mpsc::unbounded_channel();
        self.unanswered.iter().for_each(|order| _ = requests.send(order.request.clone()));
        let call = self.connection.client.solve_batch(UnboundedReceiverStream::new(outgoing));
        let mut responses = call.await?.into_inner();
        loop {
            tokio::select! {
                biased;
                Some(order) = self.orders.recv() => {
                    _ = requests.send(order.request.clone());
                    self.unanswered.push_back(order);
                }
                response = responses.message() => {
                    let response = response?.ok_or_else(ended_early)?;
                    let order = self.unanswered.pop_front().expect("the loop ends with the last order");
                    *retry = Retry::new();
                    if self.unanswered.is_empty() {
                        // The call ends first, or the program could exit and leave it cancelled.
                        drop(requests);
                        _ = responses.message().await;
                        _ = order.reply.send(Ok(response));
                        return Ok(());
                    }
                    _ = order.reply.send(Ok(response));
                }
            }
        }
    }
}
