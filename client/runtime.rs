//! Waiting for the service, in a way that Ctrl-C can end.
//!
//! Commands are plain blocking code on the main thread. The connections and the embedded service
//! run on a thread of their own, so they go on while the main thread renders or waits for a pipe.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::{io, time::Duration};

use signal_hook::consts::{SIGINT, SIGTERM};
use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;

use crate::{exit::Interrupted, terminal};

/// After a signal, the main thread gets this long to finish its row and tidy up.
const GRACE: Duration = Duration::from_millis(500);
/// The embedded service bounds its own threads.
const BLOCKING_THREADS: usize = usize::MAX / 2;

/// The signal that has come, or 0. The handler itself sets it: Ctrl-C also ends a program that
/// feeds this one, and that end of the input must not pass for a finished run.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static INTERRUPTED: LazyLock<CancellationToken> = LazyLock::new(CancellationToken::new);
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).max_blocking_threads(BLOCKING_THREADS).enable_all();
    let runtime = builder.build().expect("the system has a thread to spare");
    let signal = runtime.block_on(async { listen() }).expect("these signals can be caught");
    for number in [SIGINT, SIGTERM] {
        _ = signal_hook::flag::register_usize(number, SIGNAL.clone(), number as usize);
    }
    runtime.spawn(async {
        _ = SIGNAL.compare_exchange(0, signal.await as usize, SeqCst, SeqCst);
        INTERRUPTED.cancel();
        tokio::time::sleep(GRACE).await;
        end_if_interrupted();
    });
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
    if SIGNAL.load(SeqCst) != 0 { Err(Interrupted) } else { Ok(()) }
}

/// Ends the process by the signal itself: only then does a shell leave the loop that it is in.
/// That closes the connections, which cancels the searches.
pub fn end_if_interrupted() {
    if let signal @ 1.. = SIGNAL.load(SeqCst) {
        terminal::clear();
        _ = signal_hook::low_level::emulate_default_handler(signal as i32);
    }
}

/// Starts to listen at once, and gives the first signal.
#[cfg(unix)]
fn listen() -> io::Result<impl Future<Output = i32>> {
    use tokio::signal::unix::signal;
    let (mut interrupt, mut terminate) = (signal(SIGINT.into())?, signal(SIGTERM.into())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => SIGINT,
            _ = terminate.recv() => SIGTERM,
        }
    })
}

#[cfg(windows)]
fn listen() -> io::Result<impl Future<Output = i32>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        SIGINT
    })
}
