//! Who computes next. This is the policy alone, with no threads and no clock of its own.
//!
//! - A job is *fresh* until it has computed for a few milliseconds, and *long* afterwards.
//! - Fresh jobs go first, so that short calls are quick. But together they get only their
//!   callers' share of the time, so that a loop of short calls starves nobody.
//! - Among long jobs, the caller who has had least goes next, and of its jobs the one that has.
//! - Helpers use the time that nobody else wants.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const FRESH_FOR: Duration = Duration::from_millis(4);
/// A fresh job queues as if it had come this many times its computing time later.
const FRESH_PENALTY: u32 = 2;
/// However many long jobs there are, fresh ones may have this part of the time.
const LEAST_FRESH_SHARE: f64 = 0.1;
/// How far fresh jobs may run ahead of their share.
const FRESH_BURST: Duration = Duration::from_millis(2);
/// How long a long job computes before another long one may take over. It must refill the
/// processor's caches each time.
const SLICE: Duration = Duration::from_millis(6);
/// The most that can be saved up by computing less than others, in nanoseconds.
const MOST_CREDIT: u64 = 24_000_000;

/// The processor time of a job, of a caller or of the server, in nanoseconds. Each is a member
/// of the next. Only comparisons between the members of one group mean anything.
#[derive(Default)]
pub struct Usage {
    /// Zero until it first competes.
    used: AtomicU64,
    /// The most that one of its members has used.
    frontier: AtomicU64,
}

impl Usage {
    /// A newcomer joins at the back, or callers that come and go would always be first.
    fn within(&self, group: &Self) -> u64 {
        let frontier = group.frontier.load(Relaxed);
        _ = self.used.compare_exchange(0, frontier + 1, Relaxed, Relaxed);
        self.used.load(Relaxed).max(frontier.saturating_sub(MOST_CREDIT))
    }

    fn add(&self, spent: u64, group: &Self) {
        let used = self.within(group) + spent;
        self.used.store(used, Relaxed);
        group.frontier.fetch_max(used, Relaxed);
    }
}

/// What the threads of one job have had.
pub struct Claim {
    caller: Arc<Usage>,
    job: Usage,
    computed_nanos: AtomicU64,
}

impl Claim {
    pub fn new(caller: Arc<Usage>) -> Arc<Self> {
        Arc::new(Self { caller, job: Usage::default(), computed_nanos: AtomicU64::new(0) })
    }

    fn computed(&self) -> Duration {
        Duration::from_nanos(self.computed_nanos.load(Relaxed))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Fresh,
    Long,
    Helper,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Ticket(u64);

/// A thread that computes or waits to.
struct Member<Wake> {
    ticket: Ticket,
    /// `None` for a helper.
    claim: Option<Arc<Claim>>,
    waiting_since: Instant,
    /// `None` while it computes.
    wake: Option<Wake>,
    in_this_turn: Duration,
}

impl<Wake> Member<Wake> {
    fn class(&self) -> Class {
        match &self.claim {
            None => Class::Helper,
            Some(claim) if claim.computed() < FRESH_FOR => Class::Fresh,
            Some(_) => Class::Long,
        }
    }
}

/// `Wake` is whatever tells a thread that its turn has come.
pub struct Queue<Wake> {
    threads: usize,
    running: usize,
    /// In the order in which they last began to wait.
    members: Vec<Member<Wake>>,
    tickets: u64,
    server: Usage,
    /// How far fresh jobs are ahead of their share.
    fresh_lead: Duration,
}

impl<Wake> Queue<Wake> {
    pub fn new(threads: usize) -> Self {
        let (members, server, fresh_lead) = Default::default();
        Self { threads, running: 0, members, tickets: 0, server, fresh_lead }
    }

    pub fn join(&mut self, claim: Option<Arc<Claim>>, wake: Wake, now: Instant) -> Ticket {
        self.tickets += 1;
        let (ticket, in_this_turn) = (Ticket(self.tickets), Duration::ZERO);
        let wake = Some(wake);
        self.members.push(Member { ticket, claim, waiting_since: now, wake, in_this_turn });
        ticket
    }

    pub fn leave(&mut self, ticket: Ticket) {
        let member = self.members.remove(self.position(ticket));
        self.running -= usize::from(member.wake.is_none());
    }

    /// Gives a free thread, if there is one, to the member that deserves it most.
    pub fn start_next(&mut self) -> Option<Wake> {
        if self.running == self.threads {
            return None;
        }
        let claims = |class| self.waiting(class).filter_map(|m| Some((m, m.claim.as_ref()?)));
        let fresh = || {
            claims(Class::Fresh)
                .min_by_key(|(m, claim)| m.waiting_since + claim.computed() * FRESH_PENALTY)
        };
        let long = || {
            claims(Class::Long)
                .min_by_key(|(_, c)| (c.caller.within(&self.server), c.job.within(&c.caller)))
        };
        let best = if self.fresh_may_go() { fresh().or_else(long) } else { long().or_else(fresh) };
        let next = best.map(|(member, _)| member).or_else(|| self.waiting(Class::Helper).next())?;
        let position = self.position(next.ticket);
        self.running += 1;
        self.members[position].wake.take()
    }

    /// Notes that a member has computed for `spent`. Returns whether it should queue again.
    pub fn spend(&mut self, ticket: Ticket, spent: Duration) -> bool {
        let position = self.position(ticket);
        let class = self.members[position].class();
        self.fresh_lead = match (class, self.fresh_share()) {
            (_, None) => Duration::ZERO,
            (Class::Fresh, Some(share)) => self.fresh_lead + spent.mul_f64(1.0 - share),
            (Class::Long, Some(share)) => self.fresh_lead.saturating_sub(spent.mul_f64(share)),
            (Class::Helper, _) => self.fresh_lead,
        }
        .min(2 * FRESH_BURST);

        let member = &mut self.members[position];
        member.in_this_turn += spent;
        let slice_is_over = member.in_this_turn >= SLICE;
        if let Some(claim) = &member.claim {
            claim.computed_nanos.fetch_add(spent.as_nanos() as u64, Relaxed);
            if claim.computed() >= FRESH_FOR {
                // A job that turns out to be long pays back the head start that it was given.
                let owed = if class == Class::Fresh { FRESH_FOR } else { spent };
                let nanos = owed.as_nanos() as u64;
                claim.caller.add(nanos, &self.server);
                claim.job.add(nanos, &claim.caller);
            }
        }
        let waits = |class| self.waiting(class).next().is_some();
        match class {
            Class::Long if !slice_is_over => self.fresh_may_go() && waits(Class::Fresh),
            _ => waits(Class::Fresh) || waits(Class::Long),
        }
    }

    pub fn has_idle_thread(&self) -> bool {
        self.running < self.threads
    }

    /// How many members compute, and how many wait (helpers aside).
    pub fn running_and_waiting(&self) -> (usize, usize) {
        (self.running, self.waiting(Class::Fresh).count() + self.waiting(Class::Long).count())
    }

    fn fresh_may_go(&self) -> bool {
        self.fresh_lead < FRESH_BURST
    }

    /// `None` if there are no long jobs to share with.
    fn fresh_share(&self) -> Option<f64> {
        let long = self.of_class(Class::Long).count();
        (long > 0).then(|| {
            let claims = self.of_class(Class::Fresh).flat_map(|member| &member.claim);
            let callers: HashSet<_> = claims.map(|claim| Arc::as_ptr(&claim.caller)).collect();
            // A caller who loops on short calls is absent between them.
            let fresh = callers.len().max(1);
            (fresh as f64 / (fresh + long) as f64).max(LEAST_FRESH_SHARE)
        })
    }

    fn of_class(&self, class: Class) -> impl Iterator<Item = &Member<Wake>> {
        self.members.iter().filter(move |member| member.class() == class)
    }

    fn waiting(&self, class: Class) -> impl Iterator<Item = &Member<Wake>> {
        self.of_class(class).filter(|member| member.wake.is_some())
    }

    fn position(&self, ticket: Ticket) -> usize {
        let found = self.members.binary_search_by_key(&ticket.0, |member| member.ticket.0);
        found.expect("a ticket is good until it leaves")
    }
}

#[cfg(test)]
mod tests;
