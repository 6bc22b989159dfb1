//! Observers that stop a search, or lend it threads, for tests.

use std::ops::ControlFlow;
use std::thread::{JoinHandle, spawn};

use super::{Helper, Observer, Snapshot, Solver};

/// Calls a function at each report.
pub struct Each<F>(pub F);

impl<F: FnMut() -> ControlFlow<()>> Observer for Each<F> {
    fn observe(&mut self, _: &Snapshot) -> ControlFlow<()> {
        self.0()
    }
}

pub fn stop_after(mut reports: usize) -> impl Observer {
    Each(move || {
        reports = reports.saturating_sub(1);
        if reports == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

/// Lends up to three threads at a time, each under the observer that it makes.
pub struct Lender<F> {
    observer: F,
    threads: Vec<JoinHandle<()>>,
}

impl<O: Observer + Send + 'static, F: FnMut() -> O> Observer for Lender<F> {
    fn observe(&mut self, _: &Snapshot) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn offer_work(&mut self, helper: &dyn Fn() -> Helper) {
        if self.busy() < 3 {
            let (helper, mut observer) = (helper(), (self.observer)());
            self.threads.push(spawn(move || helper.run(&mut Solver::default(), &mut observer)));
        }
    }
}

impl<F> Lender<F> {
    pub fn new(observer: F) -> Self {
        Self { observer, threads: Vec::new() }
    }

    pub fn busy(&self) -> usize {
        self.threads.iter().filter(|thread| !thread.is_finished()).count()
    }

    /// Waits for the threads, and says how many there were.
    pub fn join(self) -> usize {
        self.threads.into_iter().map(|thread| thread.join().unwrap()).count()
    }
}

/// Its threads work for a while, and are then paused until it is dropped.
pub fn pausing_lender(reports: usize) -> Lender<impl FnMut() -> Each<Box<Pause>>> {
    let mut gates = Vec::new();
    Lender::new(move || {
        let ((gate, closed), mut left) = (std::sync::mpsc::channel::<()>(), 0..reports);
        gates.push(gate);
        Each(Box::new(move || match left.next() {
            Some(_) => ControlFlow::Continue(()),
            None => ControlFlow::Break(_ = closed.recv()),
        }) as Box<Pause>)
    })
}

type Pause = dyn FnMut() -> ControlFlow<()> + Send;
