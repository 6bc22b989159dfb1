//! Turns on the processor: at most `threads` searches compute at once, and short ones go first.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::{runtime::Handle, sync::oneshot};
use tokio_util::sync::CancellationToken;

/// A call queues as if it had come this many times its computing time later, so that a new one
/// overtakes those that have run for a while.
const PENALTY_FACTOR: u32 = 10;
/// The penalty stops here, so that a stream of short calls cannot starve a long one.
const LONGEST_PENALTY: Duration = Duration::from_secs(2);

/// A place in the queue. Lower goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Call(Instant),
    /// Runs only while no call waits.
    Helper,
}

impl Rank {
    pub fn after_computing(so_far: Duration) -> Self {
        Self::Call(Instant::now() + (so_far * PENALTY_FACTOR).min(LONGEST_PENALTY))
    }
}

pub struct Turns {
    threads: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    running: usize,
    /// Empty unless every turn is taken.
    queue: BTreeMap<(Rank, u64), oneshot::Sender<()>>,
    tickets: u64,
}

/// The right to compute. Dropping it passes it on.
pub struct Turn<'a>(&'a Turns);

impl Turns {
    pub fn new(threads: usize) -> Self {
        Self { threads, state: Mutex::default() }
    }

    /// Blocks the thread until it has a turn, or until `stop`.
    pub fn wait(&self, rank: Rank, stop: &CancellationToken) -> Option<Turn<'_>> {
        let mut state = self.state.lock();
        if state.running < self.threads {
            state.running += 1;
            return Some(Turn(self));
        }
        let (wake, woken) = oneshot::channel();
        state.tickets += 1;
        let place = (rank, state.tickets);
        state.queue.insert(place, wake);
        drop(state);

        Handle::current().block_on(stop.run_until_cancelled(woken));
        // Whoever took this waiter off the queue has handed it a turn, even if it was stopped too.
        let was_served = self.state.lock().queue.remove(&place).is_none();
        was_served.then(|| Turn(self)).filter(|_| !stop.is_cancelled())
    }

    /// Whether a search of `rank` should make way.
    pub fn is_wanted(&self, rank: Rank) -> bool {
        self.state.lock().queue.first_key_value().is_some_and(|(&(first, _), _)| first < rank)
    }

    pub fn has_idle_thread(&self) -> bool {
        self.state.lock().running < self.threads
    }

    /// How many searches compute, and how many wait (paused helpers aside).
    pub fn running_and_waiting(&self) -> (usize, usize) {
        let state = self.state.lock();
        (state.running, state.queue.range(..(Rank::Helper, 0)).count())
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        match state.queue.pop_first() {
            Some((_, wake)) => {
                drop(state);
                _ = wake.send(());
            }
            None => state.running -= 1,
        }
    }
}
