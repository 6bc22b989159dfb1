//! One allowance for the tables of all the counts in the process, running or paused.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The bytes that all counts together may hold in large tables. A helping thread has a workspace
/// of its own besides, of at most 18 MiB.
pub const TABLE_MEMORY: usize = 96 << 20;

/// Tables up to this size are part of any count's own memory, and need no lease.
pub const LEAN_TABLES: usize = 512 << 10;

pub static SHARED: Store = Store::new(TABLE_MEMORY);

/// Bytes to lend. Nobody ever waits for them.
pub struct Store(AtomicUsize);

/// Bytes that go back to their store when this is dropped.
pub struct Lease {
    store: &'static Store,
    bytes: usize,
}

impl Store {
    pub const fn new(bytes: usize) -> Self {
        Self(AtomicUsize::new(bytes))
    }

    pub fn lend(&'static self, bytes: usize) -> Option<Lease> {
        self.0.try_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).ok()?;
        Some(Lease { store: self, bytes })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.store.0.fetch_add(self.bytes, Relaxed);
    }
}
