//! Solvers and the like between uses, so that a short call finds its tables already allocated.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;

use parking_lot::Mutex;

pub struct Tools {
    most_of_a_kind: usize,
    idle: Mutex<BTreeMap<TypeId, Vec<Box<dyn Any + Send>>>>,
}

impl Tools {
    pub fn keeping(most_of_a_kind: usize) -> Self {
        Self { most_of_a_kind, idle: Mutex::default() }
    }

    pub fn take<T: Default + Send + 'static>(&self) -> Box<T> {
        let kept = self.idle.lock().get_mut(&TypeId::of::<T>()).and_then(Vec::pop);
        kept.and_then(|tool| tool.downcast().ok()).unwrap_or_default()
    }

    pub fn put_back<T: Send + 'static>(&self, tool: Box<T>) {
        let mut idle = self.idle.lock();
        let kind = idle.entry(TypeId::of::<T>()).or_default();
        if kind.len() < self.most_of_a_kind {
            kind.push(tool);
        }
    }
}
