//! The figures behind `/metrics`.

use std::{sync::atomic::Ordering::Relaxed, time::Duration};

use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};
use prometheus_client::{encoding::text::encode, registry::Registry};

use super::{ledger::Ledger, work::Pool};

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    puzzles: Family<Labels<1>, Counter>,
    latency: Family<Labels<1>, Histogram, fn() -> Histogram>,
    running: Gauge,
    waiting: Gauge,
    refusals: Family<Labels<1>, Counter>,
    held: Gauge,
    evictions: Counter,
}

impl Default for Metrics {
    fn default() -> Self {
        let from_25us_to_7min = || Histogram::new(exponential_buckets(25e-6, 4.0, 13));
        let mut new = Self {
            registry: Registry::with_prefix("sudoku"),
            calls: Family::default(),
            puzzles: Family::default(),
            latency: Family::new_with_constructor(from_25us_to_7min),
            running: Gauge::default(),
            waiting: Gauge::default(),
            refusals: Family::default(),
            held: Gauge::default(),
            evictions: Counter::default(),
        };
        let registry = &mut new.registry;
        registry.register("calls", "Calls that have ended", new.calls.clone());
        registry.register("puzzles", "Puzzles answered", new.puzzles.clone());
        registry.register("call_duration_seconds", "Time from arrival to end", new.latency.clone());
        registry.register("searches_running", "Searches that are computing", new.running.clone());
        registry.register("searches_waiting", "Searches that wait for a turn", new.waiting.clone());
        registry.register("refusals", "Requests and handshakes refused", new.refusals.clone());
        registry.register("held_bytes", "Memory that callers are charged for", new.held.clone());
        registry.register("evictions", "Callers dropped to free memory", new.evictions.clone());
        new
    }
}

impl Metrics {
    pub fn count_call(&self, method: &'static str, status: &'static str, elapsed: Duration) {
        self.calls.get_or_create(&[("method", method), ("status", status)]).inc();
        self.latency.get_or_create(&[("method", method)]).observe(elapsed.as_secs_f64());
    }

    pub fn count_puzzles(&self, verdict: &'static str, count: u64) {
        self.puzzles.get_or_create(&[("verdict", verdict)]).inc_by(count);
    }

    /// Also logs it, since no call's line will.
    pub fn count_refusal(&self, reason: &'static str, detail: &str) {
        self.refusals.get_or_create(&[("reason", reason)]).inc();
        tracing::info!(reason, ?detail, "refused");
    }

    pub fn render(&self, pool: &Pool, ledger: &Ledger) -> String {
        let (running, waiting) = pool.turns.running_and_waiting();
        let (held, evictions) = ledger.held_and_evicted();
        self.held.set(held as i64);
        self.evictions.inner().fetch_max(evictions, Relaxed);
        self.running.set(running as i64);
        self.waiting.set(waiting as i64);
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("writing to memory cannot fail");
        text
    }
}
