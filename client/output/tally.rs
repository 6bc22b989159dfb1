//! Counting outcomes, for the summary and the exit code.

use std::time::Duration;

use indicatif::HumanCount;

use super::Outcome;
use crate::exit::Exit;

/// The summary ends with these, in this order, after any other words in the order that they came.
const LAST_WORDS: [&str; 4] = ["multiple", "none", "timeout", "invalid"];

#[derive(Default)]
pub struct Tally {
    counts: Vec<(Outcome, u64)>,
    pub wrongly_stated: u64,
}

impl Tally {
    pub fn add(&mut self, outcome: Outcome) {
        match self.counts.iter_mut().find(|(seen, _)| seen.word == outcome.word) {
            Some((seen, count)) => (seen.exit, *count) = (seen.exit.max(outcome.exit), *count + 1),
            None => self.counts.push((outcome, 1)),
        }
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().map(|(_, count)| count).sum()
    }

    pub fn is_all_invalid(&self) -> bool {
        self.counts.iter().all(|&(outcome, _)| outcome == Outcome::INVALID)
    }

    pub fn exit(&self) -> Exit {
        let least = if self.wrongly_stated > 0 { Exit::NotAsAsked } else { Exit::Success };
        self.counts.iter().map(|(outcome, _)| outcome.exit).fold(least, Exit::max)
    }

    pub fn summary(&self, elapsed: Duration) -> String {
        let mut counts = self.counts.clone();
        counts.sort_by_key(|(outcome, _)| LAST_WORDS.iter().position(|&word| word == outcome.word));
        let part =
            |(outcome, count): &(Outcome, u64)| format!("{} {}", HumanCount(*count), outcome.word);
        let parts = counts.iter().map(part).collect::<Vec<_>>().join(", ");
        let stated = match self.wrongly_stated {
            0 => String::new(),
            1 => "; 1 wrong stated solution".into(),
            count => format!("; {} wrong stated solutions", HumanCount(count)),
        };
        format!("{} puzzles in {elapsed:.1?}: {parts}{stated}\n", HumanCount(self.total()))
    }
}
