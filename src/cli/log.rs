//! The log, written by a thread of its own so that a stderr that blocks never stops play. A paused
//! terminal or a full pipe does that. tracing-appender is not used because it complains on stdout.

use std::{
    env,
    io::{self, IsTerminal, Write},
    mem,
    sync::{Condvar, Mutex, MutexGuard},
    thread,
    time::Duration,
};

use tracing::{Level, warn};
use tracing_subscriber::{filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt};

use crate::time::{ms, secs};

/// Lines are dropped, and counted, while this many bytes wait.
const MAX_BACKLOG: usize = 1 << 20;
/// The rest after a write, in which a busy server's lines gather into the next.
const GATHER: Duration = ms(20);
/// How long an exit waits for stderr.
const FLUSH_TIME: Duration = secs(5);

struct Backlog {
    text: Vec<u8>,
    dropped: u64,
    writing: bool,
}

static BACKLOG: Mutex<Backlog> =
    Mutex::new(Backlog { text: Vec::new(), dropped: 0, writing: false });
static CHANGED: Condvar = Condvar::new();

fn backlog() -> MutexGuard<'static, Backlog> {
    BACKLOG.lock().expect("nothing panics under this lock")
}

/// Takes one whole line with each write.
struct Queue;

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut backlog = backlog();
        if backlog.text.len() < MAX_BACKLOG {
            backlog.text.extend_from_slice(line);
        } else {
            backlog.dropped += 1;
        }
        if !mem::replace(&mut backlog.writing, true) {
            CHANGED.notify_all();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_forever() {
    loop {
        let (text, dropped) = {
            let mut backlog = backlog();
            while backlog.text.is_empty() {
                backlog.writing = false;
                CHANGED.notify_all();
                backlog = CHANGED.wait(backlog).expect("nothing panics under this lock");
            }
            (mem::take(&mut backlog.text), mem::take(&mut backlog.dropped))
        };
        // A log that cannot be written, as on a full disk, has nowhere to say so.
        let _ = io::stderr().write_all(&text);
        if dropped > 0 {
            warn!("{dropped} log lines were dropped while stderr was blocked");
        }
        #[expect(clippy::disallowed_methods, reason = "this thread is the log's driver")]
        thread::sleep(GATHER);
    }
}

/// Waits until what has been logged is written. Call it before anything else goes to stderr.
pub fn flush_log() {
    drop(CHANGED.wait_timeout_while(backlog(), FLUSH_TIME, |backlog| backlog.writing));
}

/// Logs to stderr at `level`, or as `RUST_LOG` says, unless `level` is trace.
pub fn init_logging(level: Level) {
    let setting =
        env::var("RUST_LOG").ok().filter(|text| !text.is_empty() && level != Level::TRACE);
    let parsed = setting.map(|text| text.parse::<Targets>());
    let filter = match &parsed {
        Some(Ok(targets)) => targets.clone(),
        _ => Targets::new().with_target("noughts", level).with_default(Level::WARN),
    };
    let colour =
        io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    let format = fmt::layer().with_writer(|| Queue).with_ansi(colour).with_target(false);
    tracing_subscriber::registry().with(filter).with(format).init();
    thread::spawn(write_forever);
    if let Some(Err(error)) = parsed {
        warn!("ignoring RUST_LOG ({error}); try RUST_LOG=debug");
    }
}
