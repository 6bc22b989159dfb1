//! Waiting for the service, in a way that Ctrl-C can end.
//!
//! Commands are plain blocking code on the main thread. The connections and the embedded service
//! run on a thread of their own, so they go on while the main thread renders or waits for a pipe.

use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use signal_hook::consts::SIGINT;
use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;

use crate::{exit::Interrupted, terminal};

/// After a signal, the main thread gets this long to finish its row and tidy up.
const GRACE: Duration = Duration::from_millis(500);
/// The embedded service bounds its own threads.
const BLOCKING_THREADS: usize = usize::MAX / 2;

static SIGNAL: OnceLock<i32> = OnceLock::new();
static INTERRUPTED: LazyLock<CancellationToken> = LazyLock::new(CancellationToken::new);
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).max_blocking_threads(BLOCKING_THREADS).enable_all();
    let runtime = builder.build().expect("the system has a thread to spare");
    runtime.spawn(watch_for_signals());
    runtime
});

/// Runs `work` to its end, or until a signal comes.
pub fn wait<T>(work: impl Future<Output = T>) -> Result<T, Interrupted> {
    RUNTIME.block_on(INTERRUPTED.run_until_cancelled(work)).ok_or(Interrupted)
}

pub fn spawn(task: impl Future<Output = ()> + Send + 'static) {
    RUNTIME.spawn(task);
}

pub fn check_for_signals() -> Result<(), Interrupted> {
    if SIGNAL.get().is_some() { Err(Interrupted) } else { Ok(()) }
}

/// Ends the process by the signal itself: only then does a shell leave the loop that it is in.
/// That closes the connections, which cancels the searches.
pub fn end_if_interrupted() {
    if let Some(&signal) = SIGNAL.get() {
        terminal::clear();
        _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

async fn watch_for_signals() {
    let signal = tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => SIGINT,
        Some(signal) = termination() => signal,
        else => return,
    };
    _ = SIGNAL.set(signal);
    INTERRUPTED.cancel();
    tokio::time::sleep(GRACE).await;
    end_if_interrupted();
}

#[cfg(unix)]
async fn termination() -> Option<i32> {
    let kind = tokio::signal::unix::SignalKind::terminate();
    tokio::signal::unix::signal(kind).ok()?.recv().await.map(|()| kind.as_raw_value())
}

#[cfg(not(unix))]
async fn termination() -> Option<i32> {
    None
}
