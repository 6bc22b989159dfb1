//! Idle threads on a job of many separate searches.
//!
//! They only add to the findings. The thread whose job it is never waits for them, since they may
//! be paused, so it must be ready to do every search itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::observer::BACKTRACKS_BETWEEN_OFFERS;
use super::{Helper, Observer, Solver, Watch};

/// What a helper does with the findings, until there is no more to do or its watch breaks.
pub type Errand<T> = fn(&mut Solver, &Mutex<T>, &mut Watch);

/// Dropping it dismisses the helpers.
pub struct Company<T> {
    pub findings: Arc<Mutex<T>>,
    errand: Errand<T>,
    is_dismissed: Arc<AtomicBool>,
    backtracks_since_offer: u64,
}

impl<T: Send + 'static> Company<T> {
    pub fn new(findings: T, errand: Errand<T>) -> Self {
        let (findings, is_dismissed) = (Arc::new(Mutex::new(findings)), Arc::default());
        Self { findings, errand, is_dismissed, backtracks_since_offer: 0 }
    }

    /// Asks for another thread, once the job's own searches have been hard enough to earn one.
    pub fn note_search(&mut self, backtracks: u64, observer: &mut dyn Observer) {
        self.backtracks_since_offer += backtracks;
        if self.backtracks_since_offer < BACKTRACKS_BETWEEN_OFFERS {
            return;
        }
        self.backtracks_since_offer = 0;
        observer.offer_work(&|| {
            let (findings, errand) = (self.findings.clone(), self.errand);
            let is_dismissed = self.is_dismissed.clone();
            Helper::new(move |solver, observer| {
                let is_dismissed = || is_dismissed.load(Relaxed);
                errand(solver, &findings, &mut Watch::until(&is_dismissed, observer));
            })
        });
    }
}

impl<T> Drop for Company<T> {
    fn drop(&mut self) {
        self.is_dismissed.store(true, Relaxed);
    }
}
