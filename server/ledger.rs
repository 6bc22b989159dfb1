//! The memory that callers make the server hold, and who must go when it is too much.
//!
//! Each connection and each call has an [`Account`], which is charged for its buffers and its
//! searches. Past the budget, accounts are evicted: first those that wait for a caller who has
//! stalled, and only then the newest of those that have work.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use slab::Slab;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// An account with no work has stalled once its caller has been quiet for this long.
const STALL: Duration = Duration::from_millis(100);
/// A working account below this size, such as that of one search, is the last to go.
const LARGE: usize = 1 << 20;
/// Each round of evictions frees this part of the budget, so that rounds are rare.
const FREED_PART: usize = 32;

pub struct Ledger {
    budget: usize,
    books: Mutex<Books>,
}

#[derive(Default)]
struct Books {
    /// Of the accounts that have not been evicted.
    total: usize,
    entries: Slab<Entry>,
    evictions: u64,
}

struct Entry {
    /// `None` once evicted: its owner is letting go.
    bytes: Option<usize>,
    jobs: usize,
    opened: Instant,
    last_heard: Instant,
    eviction: CancellationToken,
}

/// Closed when its last clone and its last charge are dropped.
#[derive(Clone)]
pub struct Account(Arc<Open>);

struct Open {
    ledger: Arc<Ledger>,
    key: usize,
    eviction: CancellationToken,
}

/// Bytes held for an account, until this is dropped.
pub struct Charge {
    account: Account,
    bytes: usize,
}

/// While this lives, the account's caller is waiting for the server, and so has not stalled.
pub struct Busy(Account);

/// The order of eviction.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    /// By the bytes held, times the time stalled.
    Stalled(Reverse<u128>),
    Large(Reverse<Instant>),
    /// With no work, though its caller has only just spoken. By the bytes held.
    Unproven(Reverse<usize>),
    Small(Reverse<Instant>),
}

impl Ledger {
    pub fn new(budget: usize) -> Arc<Self> {
        Arc::new(Self { budget, books: Mutex::default() })
    }

    pub fn open(self: &Arc<Self>) -> Account {
        let (now, eviction) = (Instant::now(), CancellationToken::new());
        let key = self.books.lock().entries.insert(Entry {
            bytes: Some(0),
            jobs: 0,
            opened: now,
            last_heard: now,
            eviction: eviction.clone(),
        });
        Account(Arc::new(Open { ledger: self.clone(), key, eviction }))
    }

    /// Evicts some stalled accounts, for a server that is short of something other than memory.
    pub fn shed_stalled(&self) {
        let mut books = self.books.lock();
        let target = books.total - books.total / FREED_PART;
        books.evict(target, |priority| matches!(priority, Priority::Stalled(_)));
    }

    /// The bytes held now, and the accounts evicted so far.
    pub fn held_and_evicted(&self) -> (usize, u64) {
        let books = self.books.lock();
        (books.total, books.evictions)
    }
}

impl Books {
    fn evict(&mut self, target: usize, may_go: impl Fn(&Priority) -> bool) {
        let now = Instant::now();
        let mut order: Vec<_> = (self.entries.iter_mut())
            .filter_map(|(_, entry)| Some((entry.priority(now).filter(&may_go)?, entry)))
            .collect();
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for (_, entry) in order {
            if self.total <= target {
                break;
            }
            self.total -= entry.bytes.take().unwrap_or(0);
            self.evictions += 1;
            entry.eviction.cancel();
        }
    }
}

impl Entry {
    fn priority(&self, now: Instant) -> Option<Priority> {
        let (bytes, quiet) = (self.bytes.filter(|&bytes| bytes > 0)?, now - self.last_heard);
        Some(match bytes {
            _ if self.jobs == 0 && quiet >= STALL => {
                Priority::Stalled(Reverse(bytes as u128 * quiet.as_millis()))
            }
            LARGE.. => Priority::Large(Reverse(self.opened)),
            _ if self.jobs == 0 => Priority::Unproven(Reverse(bytes)),
            _ => Priority::Small(Reverse(self.opened)),
        })
    }
}

impl Account {
    pub fn charge(&self, bytes: usize) -> Charge {
        let mut charge = Charge { account: self.clone(), bytes: 0 };
        charge.set(bytes);
        charge
    }

    pub fn busy(&self) -> Busy {
        self.edit(|entry| entry.jobs += 1);
        Busy(self.clone())
    }

    /// Notes that the caller has sent or taken a fair amount of data.
    pub fn heard(&self) {
        let now = Instant::now();
        self.edit(|entry| entry.last_heard = now);
    }

    /// The owner must then drop all that the account is charged for.
    pub async fn evicted(&self) {
        self.0.eviction.cancelled().await;
    }

    fn edit(&self, change: impl FnOnce(&mut Entry)) {
        change(&mut self.0.ledger.books.lock().entries[self.0.key]);
    }
}

impl Charge {
    pub fn set(&mut self, bytes: usize) {
        let before = std::mem::replace(&mut self.bytes, bytes);
        if before == bytes {
            return;
        }
        let Open { ledger, key, .. } = &*self.account.0;
        let books = &mut *ledger.books.lock();
        if let Some(held) = &mut books.entries[*key].bytes {
            *held = *held + bytes - before;
            books.total = books.total + bytes - before;
        }
        if books.total > ledger.budget {
            books.evict(ledger.budget - ledger.budget / FREED_PART, |_| true);
        }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.set(0);
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let now = Instant::now();
        self.0.edit(|entry| {
            entry.jobs -= 1;
            entry.last_heard = now;
        });
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.ledger.books.lock().entries.remove(self.key);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_stalled_go_first_then_the_newest_large_and_never_a_small_one_before_them() {
        let ledger = Ledger::new(10 * LARGE);
        let mut held = Vec::new();
        let mut arrive = async |bytes, has_work: bool| {
            let account = ledger.open();
            held.push((has_work.then(|| account.busy()), account.charge(bytes), account));
            tokio::time::advance(STALL).await;
            let is_evicted = |account: &Account| account.evicted().now_or_never().is_some();
            held.iter().map(|(.., account)| u8::from(is_evicted(account))).collect::<Vec<_>>()
        };
        arrive(4 * LARGE, true).await;
        assert_eq!(arrive(4 * LARGE, false).await, [0, 0]);
        assert_eq!(arrive(5 * LARGE + LARGE / 2, true).await, [0, 1, 0]);
        assert_eq!(arrive(LARGE - 1, true).await, [0, 1, 1, 0]);
        drop(held);
        assert_eq!(ledger.held_and_evicted(), (0, 2));
    }
}
