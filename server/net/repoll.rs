//! Polling again at once, for a task whose parts wake each other.
//!
//! tokio takes a task that wakes itself for one that yields, and wakes another thread to steal it.
//! A connection does so twice for each call, which costs more than the call.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};

use futures_util::task::AtomicWaker;

/// After this many rounds, other tasks do get their turn.
const ROUNDS: usize = 4;

const ASLEEP: u8 = 0;
const POLLING: u8 = 1;
const WOKEN: u8 = 2;

#[derive(Default)]
struct Alarm {
    state: AtomicU8,
    task: AtomicWaker,
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.state.swap(WOKEN, SeqCst) == ASLEEP {
            self.task.wake();
        }
    }
}

/// As `poll_fn`.
pub async fn repoll_fn<T>(mut poll: impl FnMut(&mut Context) -> Poll<T>) -> T {
    let alarm = Arc::new(Alarm::default());
    let waker = Waker::from(alarm.clone());
    poll_fn(|context| {
        alarm.task.register(context.waker());
        for _ in 0..ROUNDS {
            alarm.state.store(POLLING, SeqCst);
            let polled = poll(&mut Context::from_waker(&waker));
            if polled.is_ready() || alarm.state.swap(ASLEEP, SeqCst) == POLLING {
                return polled;
            }
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}
