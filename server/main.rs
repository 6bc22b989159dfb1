//! `sudoku-server`: flags, logging and signals around [`Service::serve`].

use std::io::{self, BufWriter, Stderr, Write};
use std::num::NonZero;
use std::{env, path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Context, ensure};
use clap::{CommandFactory, FromArgMatches, Parser, ValueEnum};
use sudoku_service::server::{Limits, Listening, Service, Tls};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::{EnvFilter, filter::LevelFilter};

/// Serves the Sudoku gRPC service, with health, reflection, /metrics and a page on the same port.
#[derive(Parser)]
#[command(name = "sudoku-server", version)]
struct Flags {
    /// Address to listen on; port 0 picks a free one
    #[arg(long, env = "SUDOKU_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:50051")]
    listen: String,
    /// Searches that compute at once
    #[arg(long, env = "SUDOKU_THREADS", value_name = "N", default_value_t = Limits::default().threads)]
    threads: NonZero<u16>,
    /// Calls that have work at once; more get RESOURCE_EXHAUSTED
    #[arg(long, env = "SUDOKU_MAX_CALLS", value_name = "N", default_value_t = Limits::default().max_calls)]
    max_calls: NonZero<u16>,
    /// Time limit of a call that sets neither a time limit nor a deadline [default: 1m, or
    /// --max-time-limit if that is less]
    #[arg(long, env = "SUDOKU_DEFAULT_TIME_LIMIT", value_name = "TIME", value_parser = positive)]
    default_time_limit: Option<Duration>,
    /// The longest that one puzzle is searched
    #[arg(long, env = "SUDOKU_MAX_TIME_LIMIT", value_name = "TIME", value_parser = positive,
        default_value = shown(Limits::default().max_time_limit))]
    max_time_limit: Duration,
    /// End a stream that is left idle or unread for this long
    #[arg(long, env = "SUDOKU_IDLE_TIMEOUT", value_name = "TIME", value_parser = positive,
        default_value = shown(Limits::default().idle_timeout))]
    idle_timeout: Duration,
    /// Ping a silent connection after this long, and close it after as long again
    #[arg(long, env = "SUDOKU_KEEPALIVE", value_name = "TIME", value_parser = positive,
        default_value = shown(Listening::default().keepalive))]
    keepalive: Duration,
    /// Time that running calls get to finish after SIGTERM or Ctrl-C
    #[arg(long, env = "SUDOKU_SHUTDOWN_GRACE", value_name = "TIME", value_parser = humantime::parse_duration,
        default_value = shown(Listening::default().shutdown_grace))]
    shutdown_grace: Duration,
    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "SUDOKU_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM private key of --tls-cert
    #[arg(long, env = "SUDOKU_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Accept only callers with a certificate from this PEM authority (mutual TLS)
    #[arg(long, env = "SUDOKU_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
    /// Let pages from this web origin call; repeat it, or separate with commas
    #[arg(long, env = "SUDOKU_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',')]
    allow_origin: Vec<String>,
    /// Serve neither the page at / nor the JSON routes under /v1
    #[arg(long, env = "SUDOKU_NO_PAGE", value_parser = clap::builder::BoolishValueParser::new())]
    no_page: bool,
    /// What to log: a level, or directives such as warn,h2=debug
    #[arg(long, env = "SUDOKU_LOG", value_name = "FILTER", value_parser = log_filter, default_value = "info")]
    log: String,
    /// How to write the log to standard error
    #[arg(long, env = "SUDOKU_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

fn shown(duration: Duration) -> String {
    humantime::format_duration(duration).to_string()
}

fn positive(text: &str) -> anyhow::Result<Duration> {
    let duration = humantime::parse_duration(text)?;
    ensure!(!duration.is_zero(), "must be positive");
    Ok(duration)
}

/// An empty variable counts as unset, since that is what a template with no value leaves.
fn parse_flags() -> Flags {
    let is_empty = |variable| env::var_os(variable).is_some_and(|value| value.is_empty());
    let command = Flags::command().mut_args(|flag| {
        if flag.get_env().map(ToOwned::to_owned).is_some_and(is_empty) {
            flag.env(None)
        } else {
            flag
        }
    });
    Flags::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}

/// tracing-subscriber takes any unknown word for the name of a module, and then logs nothing.
fn log_filter(text: &str) -> anyhow::Result<String> {
    let text = if text.eq_ignore_ascii_case("warning") { "warn" } else { text };
    for word in text.split(',').filter(|directive| !directive.contains('=')) {
        let hint = "is not a level: use off, error, warn, info, debug, trace, or MODULE=LEVEL";
        ensure!(word.parse::<LevelFilter>().is_ok() && !word.is_empty(), "{word:?} {hint}");
    }
    EnvFilter::try_new(text)?;
    Ok(text.to_owned())
}

fn main() -> ExitCode {
    match run(parse_flags()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("sudoku-server: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(flags: Flags) -> anyhow::Result<()> {
    limit_arenas(flags.threads);
    let _flush_log = start_logging(&flags);
    let Flags { threads, max_calls, max_time_limit, idle_timeout, .. } = flags;
    if let Some(limit) = flags.default_time_limit {
        let (default, cap) = (shown(limit), shown(max_time_limit));
        let cause = format!("--default-time-limit {default} is above --max-time-limit {cap}");
        ensure!(limit <= max_time_limit, cause);
    }
    let default_time_limit =
        flags.default_time_limit.unwrap_or(Limits::default().default_time_limit);
    // The memory budget bounds the connections, at several times the usual soft limit.
    _ = rlimit::increase_nofile_limit(u64::MAX);
    let service = Service::new(Limits {
        threads,
        max_calls,
        default_time_limit,
        max_time_limit,
        idle_timeout,
    });
    let identity = flags.tls_cert.as_deref().zip(flags.tls_key.as_deref());
    let tls =
        identity.map(|(cert, key)| Tls::from_files(cert, key, flags.tls_client_ca.as_deref()));
    let options = Listening {
        tls: tls.transpose()?,
        allowed_origins: flags.allow_origin,
        page: !flags.no_page,
        keepalive: flags.keepalive,
        shutdown_grace: flags.shutdown_grace,
    };
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    runtime.enable_all().max_blocking_threads(service.blocking_threads()).build()?.block_on(async {
        let listener = tokio::net::TcpListener::bind(&flags.listen).await;
        let listener = listener.with_context(|| format!("cannot listen on {}", flags.listen))?;
        service.serve(listener, options, shutdown_signal()?).await
    })
}

/// glibc makes up to eight arenas a core, and each keeps the most that it ever held. With hundreds
/// of paused searches, that was 60 MB more at the peak.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn limit_arenas(threads: NonZero<u16>) {
    // SAFETY: mallopt takes no pointers, and no other thread has started yet.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, i32::from(threads.get()) + 1) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn limit_arenas(_: NonZero<u16>) {}

/// Listens from now on, so that a signal just after the start is not missed.
#[cfg(unix)]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

/// The log is written by a thread of its own, which drops lines sooner than hold up a call.
fn start_logging(flags: &Flags) -> WorkerGuard {
    let filter = EnvFilter::new(&flags.log);
    let lines = NonBlockingBuilder::default().buffered_lines_limit(16_384);
    let (writer, guard) = lines.finish(Batched(BufWriter::new(io::stderr())));
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(writer);
    let logger = logger.with_ansi(false).with_target(false);
    match flags.log_format {
        LogFormat::Text => logger.init(),
        LogFormat::Json => logger.json().flatten_event(true).init(),
    }
    guard
}

/// Rests after each flush, so that a busy server wakes the log's thread once for many lines.
struct Batched(BufWriter<Stderr>);

impl Write for Batched {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()?;
        std::thread::sleep(Duration::from_millis(10));
        Ok(())
    }
}
