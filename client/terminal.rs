//! Standard error: messages, and the progress that a terminal shows while the user waits.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;

use crate::words;

/// How often progress is drawn. Work that ends sooner shows none.
pub const TICK: Duration = Duration::from_millis(100);

/// The progress that is on the screen.
static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub fn shows_progress() -> bool {
    static SHOWS: LazyLock<bool> =
        LazyLock::new(|| io::stderr().is_terminal() && !ProgressDrawTarget::stderr().is_hidden());
    *SHOWS
}

/// Prints whole lines, in place of the progress.
pub fn say(lines: &str) {
    clear();
    _ = io::stderr().write_all(lines.as_bytes());
}

/// Prints one message from the program itself. It may quote a file name or a server.
pub fn complain(message: &str) {
    say(&format!("sudoku: {}\n", words::printable(message)));
}

/// Takes the progress off the screen, until there is more to show.
pub fn clear() {
    if let Some(bar) = SHOWN.lock().take() {
        bar.finish_and_clear();
    }
}

/// Shows `text` as the progress. Lines that the screen has no room for are cut off the end.
pub fn show_status(text: String) {
    show("{msg}", text, 0, 0);
}

/// Shows how far a collection has got since `start`, and the time left if its size is known.
pub fn show_collection(start: Instant, done: u64, expected: Option<u64>) {
    let elapsed = start.elapsed().as_secs_f64();
    let rate = done as f64 / elapsed;
    let pace = format!("{} done, {}/s", HumanCount(done), HumanCount(rate as u64));
    match expected {
        Some(all) if done > 0 => {
            let left = all.saturating_sub(done) as f64 / rate;
            show("{bar:24} {percent}%  {msg}", format!("{pace}, {left:.0} s left"), done, all);
        }
        _ => show_status(format!("{elapsed:.1} s  {pace}")),
    }
}

fn show(template: &str, message: String, position: u64, length: u64) {
    if !shows_progress() {
        return;
    }
    let mut shown = SHOWN.lock();
    let bar = shown.get_or_insert_with(ProgressBar::no_length);
    bar.set_style(ProgressStyle::with_template(template).expect("the templates here are valid"));
    bar.update(|state| {
        state.set_len(length);
        state.set_pos(position);
    });
    bar.set_message(message);
}
