//! Calling the service: a server, or the one embedded in this process. Every call is tried again
//! if it breaks or the server falls silent.

mod connection;
mod retry;
mod streams;
mod tls;

use anyhow::anyhow;
use sudoku_service::grid::{Grid, Shape};
use sudoku_service::proto;
use tonic::{Response, Status, Streaming};

pub use connection::Client;
pub use streams::{Promise, Streams};

use crate::{flags::ConnectionFlags, runtime};
use connection::{Connection, Pulse};
use retry::{Retry, ended_early};

pub struct Service {
    /// One for each stream. All but the first are opened when they are first used.
    connections: Vec<Connection>,
    /// How many chunks may be sent before the first of them is printed.
    pub chunks_ahead: usize,
    /// For each request to carry.
    pub time_limit: Option<prost_types::Duration>,
}

/// The messages of a server stream.
pub struct Events<'a, Request, Event, Start> {
    connection: &'a mut Connection,
    request: Request,
    start: Start,
    pulse: Pulse,
    open: Option<Streaming<Event>>,
    retry: Retry,
}

impl Service {
    pub fn connect(flags: &ConnectionFlags) -> anyhow::Result<Self> {
        let (connections, chunks_ahead) = runtime::wait(connection::open(flags))??;
        Ok(Self { connections, chunks_ahead, time_limit: flags.time_limit })
    }

    /// Makes a unary call, as in `service.call(request, Client::check_unique)`.
    pub fn call<Request: Clone, Reply>(
        &mut self,
        request: Request,
        start: impl AsyncFn(&mut Client, Request) -> Result<Response<Reply>, Status>,
    ) -> anyhow::Result<Reply> {
        let (connection, mut retry) = (&mut self.connections[0], Retry::new());
        runtime::wait(async {
            loop {
                let mut client = connection.client();
                match connection.hear(start(&mut client, request.clone()), Pulse::None).await {
                    Ok(reply) => return Ok(reply.into_inner()),
                    Err(status) => retry.pause(status, connection).await?,
                }
            }
        })?
    }

    /// Follows a server stream, as in `service.follow(request, Client::solve)`.
    pub fn follow<Request: Clone, Event, Start>(
        &mut self,
        request: Request,
        start: Start,
    ) -> Events<'_, Request, Event, Start>
    where
        Start: AsyncFn(&mut Client, Request) -> Result<Response<Streaming<Event>>, Status>,
    {
        let connection = &mut self.connections[0];
        Events { connection, request, start, pulse: Pulse::None, open: None, retry: Retry::new() }
    }
}

impl<Request: Clone, Event, Start> Events<'_, Request, Event, Start>
where
    Start: AsyncFn(&mut Client, Request) -> Result<Response<Streaming<Event>>, Status>,
{
    /// For a stream that sends something at least every second, such as progress.
    pub fn with_pulse(self) -> Self {
        Self { pulse: Pulse::Steady, ..self }
    }

    /// The next message. The caller knows the last one when it comes, so an end before it is a
    /// break. After a break, the messages start again from the request.
    pub fn next(&mut self) -> anyhow::Result<Event> {
        runtime::wait(async {
            loop {
                match self.receive().await {
                    Ok(event) => return Ok(event),
                    Err(status) => {
                        self.open = None;
                        self.retry.pause(status, self.connection).await?;
                    }
                }
            }
        })?
    }

    async fn receive(&mut self) -> Result<Event, Status> {
        let events = match &mut self.open {
            Some(events) => events,
            None => {
                let mut client = self.connection.client();
                let call = (self.start)(&mut client, self.request.clone());
                self.open.insert(self.connection.hear(call, self.pulse).await?.into_inner())
            }
        };
        self.connection.hear(events.message(), self.pulse).await?.ok_or_else(ended_early)
    }

    /// Notes that answers have come, and gives the request to change so that a retry skips them.
    pub fn advance(&mut self) -> &mut Request {
        self.retry.reset(self.connection);
        &mut self.request
    }

    /// After the last message, lets the call end, so that the server does not log it as cancelled.
    pub fn close(mut self) {
        _ = runtime::wait(self.receive());
        self.retry.reset(self.connection);
    }
}

/// The error for a response that no server of ours would send.
pub fn misfit() -> anyhow::Error {
    anyhow!(
        "the server's answer does not fit the request; the server may be older than this client"
    )
}

/// The cells of a grid in a response, checked against the `shape` that was asked for.
pub fn cells_of(grid: &proto::Grid, shape: Shape) -> anyhow::Result<Vec<u8>> {
    let cells = grid.cells.iter().map(|&value| value.try_into().unwrap_or(u8::MAX)).collect();
    Ok(Grid::new(shape, cells).map_err(|_| misfit())?.cells().to_vec())
}

/// A list of cells in a response, checked against the `shape` that was asked for.
pub fn cell_indexes(cells: &[u32], shape: Shape) -> anyhow::Result<Vec<usize>> {
    let index = |&cell: &u32| Some(cell as usize).filter(|&cell| cell < shape.cell_count());
    cells.iter().map(index).collect::<Option<_>>().ok_or_else(misfit)
}
