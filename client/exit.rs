//! How a run can end.

/// The exit codes. The highest that any puzzle calls for applies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    NotAsAsked = 1,
    BadInput = 2,
    Unanswered = 3,
    /// What a shell reports for a program that SIGPIPE ended.
    ClosedPipe = 141,
}

/// A fault in the command line, as opposed to one of the server or the network.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadUsage(pub String);

/// Ctrl-C, or a request to terminate. Rows can still be printed on the way out.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;
