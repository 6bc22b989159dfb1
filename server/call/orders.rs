//! A stream's work on its way to the workers, and their messages on the way back.
//!
//! Work comes in [`Order`]s of one or more pieces. A worker takes a piece only while it has a
//! turn, so pieces start in the order they came, however the threads happen to wake. Each started
//! piece has a slot for its messages, and slots are sent in that same order.

use std::{cell::Cell, collections::VecDeque, ops::ControlFlow, sync::Arc};

use parking_lot::Mutex;
use prost::Message;
use tokio::sync::Notify;
use tonic::Status;

use crate::server::ledger::{Account, Charge};
use crate::server::work::Worker;

/// A piece waits for the reader once it has this many bytes unsent.
const PIECE_BYTES: usize = 512 << 10;
/// No further piece starts while the stream has this many bytes unsent.
const STREAM_BYTES: usize = 2 << 20;
/// A parcel takes in no further piece once it has this many bytes.
const PARCEL_BYTES: usize = 64 << 10;
/// No more orders are wanted while the unstarted ones hold this many bytes.
const LOOK_AHEAD_BYTES: usize = 5 << 19;
const LOOK_AHEAD_ORDERS_PER_THREAD: usize = 8;
/// In memory, a message of many small fields is about this many times its size on the wire.
const UNPACKING: usize = 8;
/// The ledger is told of unsent bytes in steps of this size, to spare it a call for each message.
const CHARGE_STEP: usize = 64 << 10;

type Work<T> = dyn Fn(usize, &mut Worker, &Sink<T>) -> Result<(), Status> + Send + Sync;

/// Pieces of work that may run at once.
pub struct Order<T> {
    pieces: usize,
    bytes: usize,
    work: Box<Work<T>>,
}

impl<T> Order<T> {
    /// `work` gets each index below `pieces`, and needs `bytes` of memory. An error ends the stream
    /// after all that comes before it.
    pub fn new(
        pieces: usize,
        bytes: usize,
        work: impl Fn(usize, &mut Worker, &Sink<T>) -> Result<(), Status> + Send + Sync + 'static,
    ) -> Self {
        Self { pieces: pieces.max(1), bytes, work: Box::new(work) }
    }
}

/// An order is charged for until its last piece is done.
type Accepted<T> = Arc<(Order<T>, Charge)>;

/// Where a stream's task and its workers meet.
pub(super) struct Desk<T> {
    board: Mutex<Board<T>>,
    account: Account,
    /// There is something to send, but more may soon join it.
    pub has_news: Notify,
    /// There is something to send now.
    pub is_due: Notify,
    was_sent: Notify,
}

struct Board<T> {
    unstarted: VecDeque<Accepted<T>>,
    /// Of the first unstarted order.
    next_piece: usize,
    slots: VecDeque<Slot<T>>,
    closed_slots: usize,
    unsent_bytes: usize,
    unsent: Charge,
}

struct Slot<T> {
    messages: Vec<T>,
    bytes: usize,
    ends_order: bool,
    /// Set when the piece is done. A break ends the stream.
    outcome: Option<ControlFlow<Result<(), Status>>>,
}

/// What the stream's task should do next.
pub(super) struct Needs {
    /// How many workers would find a piece, counting those that have one.
    pub workers: usize,
    pub more_orders: bool,
    pub is_idle: bool,
}

/// Messages that are next in line.
pub(super) struct Parcel<T> {
    pub messages: Vec<T>,
    pub bytes: usize,
    pub charge: Charge,
    pub then: ControlFlow<Result<(), Status>>,
}

impl<T> Desk<T> {
    pub fn new(account: &Account) -> Arc<Self> {
        let board = Board {
            unstarted: VecDeque::new(),
            next_piece: 0,
            slots: VecDeque::new(),
            closed_slots: 0,
            unsent_bytes: 0,
            unsent: account.charge(0),
        };
        let (has_news, is_due, was_sent) = Default::default();
        Arc::new(Self { board: board.into(), account: account.clone(), has_news, is_due, was_sent })
    }

    pub fn accept(&self, order: Order<T>) {
        let charge = self.account.charge(order.bytes);
        self.board.lock().unstarted.push_back(Arc::new((order, charge)));
    }

    pub fn needs(&self, threads: usize) -> Needs {
        let board = self.board.lock();
        let orders = || board.unstarted.iter().map(|accepted| &accepted.0);
        let unstarted = orders().map(|order| order.pieces).sum::<usize>() - board.next_piece;
        let under_way = board.slots.iter().filter(|slot| slot.outcome.is_none()).count();
        Needs {
            workers: if board.may_start() { threads.min(under_way + unstarted) } else { 0 },
            more_orders: board.unstarted.len() < LOOK_AHEAD_ORDERS_PER_THREAD * threads
                && orders().map(|order| order.bytes).sum::<usize>() < LOOK_AHEAD_BYTES,
            is_idle: board.is_idle(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.board.lock().is_idle()
    }

    /// Does pieces until none may start.
    pub fn work(&self, worker: &mut Worker) {
        while worker.between_pieces().is_continue()
            && let Some((accepted, piece, slot)) = self.start_piece()
        {
            let sink = Sink { desk: self, slot, last: Cell::new(None) };
            let result = (accepted.0.work)(piece, worker, &sink);
            let last = sink.last.into_inner();
            let is_the_end = last.is_some() || result.is_err();
            let outcome =
                if is_the_end { ControlFlow::Break(result) } else { ControlFlow::Continue(()) };
            let mut board = self.board.lock();
            let slot = board.slot(slot);
            // Together with the outcome, so that no progress can come after it.
            slot.messages.extend(last);
            slot.outcome = Some(outcome);
            let is_due = is_the_end || slot.ends_order;
            drop(board);
            if is_due { &self.is_due } else { &self.has_news }.notify_one();
            if is_the_end {
                return;
            }
        }
    }

    /// Gives the order, the index of the piece, and the number of its slot.
    fn start_piece(&self) -> Option<(Accepted<T>, usize, usize)> {
        let mut board = self.board.lock();
        let accepted = board.unstarted.front().filter(|_| board.may_start())?.clone();
        let piece = board.next_piece;
        board.next_piece = (piece + 1) % accepted.0.pieces;
        let ends_order = board.next_piece == 0;
        if ends_order {
            board.unstarted.pop_front();
        }
        board.slots.push_back(Slot { messages: Vec::new(), bytes: 0, ends_order, outcome: None });
        board.set_unsent(|unsent| unsent + size_of::<Slot<T>>());
        Some((accepted, piece, board.closed_slots + board.slots.len() - 1))
    }

    /// Takes what may be sent next. Call [`sent`](Self::sent) afterwards.
    pub fn collect(&self) -> Parcel<T> {
        let (mut messages, mut bytes, mut then) = (Vec::new(), 0, ControlFlow::Continue(()));
        let mut board = self.board.lock();
        while then.is_continue()
            && let Some(slot) = board.slots.front_mut()
        {
            if bytes >= PARCEL_BYTES {
                self.is_due.notify_one();
                break;
            }
            messages.append(&mut slot.messages);
            bytes += std::mem::take(&mut slot.bytes);
            let Some(outcome) = slot.outcome.take() else { break };
            then = outcome;
            bytes += size_of::<Slot<T>>();
            board.slots.pop_front();
            board.closed_slots += 1;
        }
        drop(board);
        self.was_sent.notify_waiters();
        Parcel { messages, bytes, charge: self.account.charge(bytes), then }
    }

    pub fn sent(&self, bytes: usize) {
        self.board.lock().set_unsent(|unsent| unsent - bytes);
    }
}

impl<T> Board<T> {
    fn is_idle(&self) -> bool {
        self.unstarted.is_empty() && self.slots.is_empty() && self.unsent_bytes == 0
    }

    fn may_start(&self) -> bool {
        let has_ended = |slot: &Slot<T>| slot.outcome.as_ref().is_some_and(ControlFlow::is_break);
        !self.unstarted.is_empty()
            && self.unsent_bytes < STREAM_BYTES
            && !self.slots.back().is_some_and(has_ended)
    }

    fn slot(&mut self, number: usize) -> &mut Slot<T> {
        &mut self.slots[number - self.closed_slots]
    }

    fn set_unsent(&mut self, change: impl FnOnce(usize) -> usize) {
        self.unsent_bytes = change(self.unsent_bytes);
        self.unsent.set(self.unsent_bytes.next_multiple_of(CHARGE_STEP));
    }
}

/// Where one piece puts its messages. The methods that take a worker wait, without a turn, while
/// the caller is behind with reading, and break if the call has ended.
pub struct Sink<'a, T> {
    desk: &'a Desk<T>,
    slot: usize,
    last: Cell<Option<T>>,
}

impl<T: Message + Default> Sink<'_, T> {
    pub fn send(&self, worker: &mut Worker, message: T) -> ControlFlow<()> {
        let bytes = size_of::<T>() + UNPACKING * message.encoded_len();
        self.put(worker, bytes, |messages| messages.push(message))
    }

    /// For a message that is mostly `bytes` fields.
    pub fn send_packed(&self, worker: &mut Worker, message: T) -> ControlFlow<()> {
        self.put(worker, packed_bytes(&message), |messages| messages.push(message))
    }

    /// As [`send_packed`](Self::send_packed), but never waits: for a piece that sends no more
    /// than it was given.
    pub fn send_now(&self, message: T) {
        self.put_now(packed_bytes(&message), |messages| messages.push(message));
    }

    /// Sets the stream's last message, which leaves when the piece ends. Later pieces are dropped.
    pub fn finish(&self, message: T) {
        self.last.set(Some(message));
    }

    /// Adds `item` to a repeated field of a message that has not left yet, or of a new one.
    pub fn append<Item: Message>(
        &self,
        worker: &mut Worker,
        field: fn(&mut T) -> &mut Vec<Item>,
        item: Item,
    ) -> ControlFlow<()> {
        self.put(worker, size_of::<Item>() + UNPACKING * item.encoded_len(), |messages| {
            let mut open = messages.pop().unwrap_or_default();
            field(&mut open).push(item);
            messages.push(open);
        })
    }

    fn put(
        &self,
        worker: &mut Worker,
        bytes: usize,
        add: impl FnOnce(&mut Vec<T>),
    ) -> ControlFlow<()> {
        if self.put_now(bytes, add) < PIECE_BYTES {
            return ControlFlow::Continue(());
        }
        worker.wait_for_caller(async {
            loop {
                let taken = self.desk.was_sent.notified();
                if self.desk.board.lock().slot(self.slot).bytes < PIECE_BYTES {
                    break;
                }
                taken.await;
            }
        })
    }

    /// Returns the bytes that this piece has unsent.
    fn put_now(&self, bytes: usize, add: impl FnOnce(&mut Vec<T>)) -> usize {
        let mut board = self.desk.board.lock();
        let slot = board.slot(self.slot);
        let is_first = slot.messages.is_empty();
        add(&mut slot.messages);
        slot.bytes += bytes;
        let held = slot.bytes;
        board.set_unsent(|unsent| unsent + bytes);
        drop(board);
        if held >= PIECE_BYTES / 2 {
            self.desk.is_due.notify_one();
        } else if is_first {
            self.desk.has_news.notify_one();
        }
        held
    }
}

fn packed_bytes(message: &impl Message) -> usize {
    size_of_val(message) + message.encoded_len()
}
