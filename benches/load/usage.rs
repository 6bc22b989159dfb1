//! What a process uses, as Linux reports it.

use std::time::{Duration, Instant};

use crate::server::Process;

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub megabytes: u64,
    pub peak_megabytes: u64,
    pub threads: u64,
    pub descriptors: usize,
}

pub fn of(process: &Process) -> Usage {
    let folder = format!("/proc/{}", process.0.id());
    let status = std::fs::read_to_string(format!("{folder}/status")).unwrap();
    let field = |name: &str| -> u64 {
        let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        line.split_whitespace().next().unwrap().parse().unwrap()
    };
    Usage {
        megabytes: field("VmRSS:") >> 10,
        peak_megabytes: field("VmHWM:") >> 10,
        threads: field("Threads:"),
        descriptors: std::fs::read_dir(format!("{folder}/fd")).unwrap().count(),
    }
}

/// The time from now until the process last used the processor, to the kernel's 10 ms tick.
pub async fn time_until_idle(process: &Process) -> Duration {
    let ticks = || -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", process.0.id())).unwrap();
        let user_and_system = stat.rsplit(')').next().unwrap().split_whitespace().skip(11).take(2);
        user_and_system.map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    };
    let (start, mut last_busy, mut before) = (Instant::now(), Duration::ZERO, ticks());
    while start.elapsed() < Duration::from_secs(2) {
        tokio::time::sleep(Duration::from_millis(5)).await;
        let now = ticks();
        if std::mem::replace(&mut before, now) != now {
            last_busy = start.elapsed();
        }
    }
    last_busy
}
