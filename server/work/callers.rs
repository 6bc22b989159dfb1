//! Callers that give themselves a name, so that a share of the processor need not be a connection's.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Usage;

/// By the hash of their name. A caller is forgotten once it has no call.
#[derive(Default)]
pub struct Callers(Mutex<HashMap<u64, Weak<Usage>>>);

impl Callers {
    pub fn named(&self, name: &[u8]) -> Arc<Usage> {
        let mut callers = self.0.lock();
        if callers.len() == callers.capacity() {
            callers.retain(|_, usage| usage.strong_count() > 0);
        }
        let key = callers.hasher().hash_one(name);
        callers.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let usage = Arc::default();
            callers.insert(key, Arc::downgrade(&usage));
            usage
        })
    }
}
