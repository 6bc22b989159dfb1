//! The policy in simulated time, with callers that each start a call as soon as their last ends.

use super::*;

const STEP: Duration = Duration::from_micros(100);
const STEPS: u32 = 40_000;
const ENDLESS: u32 = u32::MAX;

/// One thread of a caller's loop.
struct Looper {
    /// `None` if it connects anew for each call.
    caller: Option<Arc<Usage>>,
    steps_a_call: u32,
    claim: Arc<Claim>,
    ticket: Option<Ticket>,
    steps_done: u32,
    call_began: u32,
    latencies: Vec<u32>,
}

fn looper(caller: Option<&Arc<Usage>>, steps_a_call: u32) -> Looper {
    let (caller, claim) = (caller.cloned(), Claim::new(caller.cloned().unwrap_or_default()));
    let (steps_done, call_began, latencies) = Default::default();
    Looper { caller, steps_a_call, claim, ticket: None, steps_done, call_began, latencies }
}

fn simulate(threads: usize, loopers: &mut [Looper]) {
    let (mut queue, mut running, start) = (Queue::new(threads), Vec::new(), Instant::now());
    for (index, looper) in loopers.iter_mut().enumerate() {
        looper.ticket = Some(queue.join(Some(looper.claim.clone()), index, start));
    }
    for step in 0..STEPS {
        let now = start + STEP * step;
        running.extend(std::iter::from_fn(|| queue.start_next()));
        running.retain(|&index| {
            let looper = &mut loopers[index];
            looper.steps_done += 1;
            let must_yield = queue.spend(looper.ticket.unwrap(), STEP);
            let is_done = looper.steps_done.is_multiple_of(looper.steps_a_call);
            if is_done {
                looper.latencies.push(step + 1 - looper.call_began);
                looper.call_began = step + 1;
                looper.claim = Claim::new(looper.caller.clone().unwrap_or_default());
            }
            if is_done || must_yield {
                queue.leave(looper.ticket.unwrap());
                looper.ticket = Some(queue.join(Some(looper.claim.clone()), index, now + STEP));
            }
            !is_done && !must_yield
        });
    }
}

#[test]
fn a_long_job_gets_its_share_beside_callers_of_any_kind() {
    for (threads, others) in [(1, 1), (1, 4), (1, 16), (2, 1), (2, 7)] {
        for steps_a_call in [1, 10, 38, 70, 300, ENDLESS] {
            let one_connection = Arc::default();
            for connection in [None, Some(&one_connection)] {
                let mut loopers: Vec<_> = (0..=others)
                    .map(|nth| looper(connection, if nth == 0 { ENDLESS } else { steps_a_call }))
                    .collect();
                simulate(threads, &mut loopers);
                let share = loopers[0].steps_done * (others + 1) * 100 / (STEPS * threads as u32);
                assert!(share >= 85, "{share}%: {threads} threads, {others} x {steps_a_call}");
            }
        }
    }
}

#[test]
fn more_calls_on_one_connection_gain_its_caller_nothing() {
    for steps_a_call in [1, 70, ENDLESS] {
        let greedy = Arc::default();
        let mut loopers = vec![looper(None, ENDLESS)];
        loopers.extend((0..8).map(|_| looper(Some(&greedy), steps_a_call)));
        simulate(1, &mut loopers);
        let share = loopers[0].steps_done * 2 * 100 / STEPS;
        assert!(share >= 85, "{share}% beside calls of {steps_a_call}");
    }
}

#[test]
fn short_calls_stay_quick_beside_many_long_jobs() {
    let mut loopers = vec![looper(None, 2)];
    loopers.extend((0..40).map(|_| looper(None, ENDLESS)));
    simulate(1, &mut loopers);
    let latencies = &mut loopers[0].latencies;
    latencies.sort_unstable();
    assert!(STEP * latencies[latencies.len() * 99 / 100] < Duration::from_millis(5));
}
