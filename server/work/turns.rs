//! Turns on the processor: at most `threads` workers compute at once, in the order of the [`Queue`].

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::oneshot;

use super::queue::{Claim, Queue, Ticket};

type Waiters = Queue<oneshot::Sender<()>>;

pub struct Turns(Mutex<Waiters>);

/// A place in the queue, and then the right to compute. Dropping it passes it on.
pub struct Turn<'a> {
    turns: &'a Turns,
    ticket: Ticket,
    claim: Option<Arc<Claim>>,
    start: oneshot::Receiver<()>,
}

impl Turns {
    pub fn new(threads: usize) -> Self {
        Self(Mutex::new(Queue::new(threads)))
    }

    /// A helper has no claim.
    pub fn queue(&self, claim: Option<Arc<Claim>>) -> Turn<'_> {
        let ((wake, start), mut queue) = (oneshot::channel(), self.0.lock());
        let ticket = queue.join(claim.clone(), wake, Instant::now());
        start_next(queue);
        Turn { turns: self, ticket, claim, start }
    }

    pub fn has_idle_thread(&self) -> bool {
        self.0.lock().has_idle_thread()
    }

    /// How many workers compute, and how many wait (paused helpers aside).
    pub fn running_and_waiting(&self) -> (usize, usize) {
        self.0.lock().running_and_waiting()
    }
}

fn start_next(mut queue: MutexGuard<Waiters>) {
    let next = queue.start_next();
    drop(queue);
    if let Some(wake) = next {
        _ = wake.send(());
    }
}

impl Turn<'_> {
    pub async fn begun(&mut self) {
        _ = (&mut self.start).await;
    }

    /// Notes time spent computing. Returns whether the turn is over, and must be waited for again.
    pub fn spend(&mut self, spent: Duration) -> bool {
        let mut queue = self.turns.0.lock();
        let is_over = queue.spend(self.ticket, spent);
        if is_over {
            let (wake, start) = oneshot::channel();
            queue.leave(self.ticket);
            self.ticket = queue.join(self.claim.clone(), wake, Instant::now());
            self.start = start;
            start_next(queue);
        }
        is_over
    }

    /// Notes the last of the time spent, and passes the turn on.
    pub fn end(self, spent: Duration) {
        self.turns.0.lock().spend(self.ticket, spent);
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut queue = self.turns.0.lock();
        queue.leave(self.ticket);
        start_next(queue);
    }
}
