//! Standard error, behind a queue and a thread of its own, so that a reader that stops holds up nothing else.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::registry::Registry;

/// While this much waits to be written, further lines are dropped.
const MAX_QUEUED_BYTES: usize = 1 << 20;
/// How long the exit waits for the reader.
const FLUSH_TIME: Duration = Duration::from_secs(2);

static QUEUE: Mutex<Queue> = Mutex::new(Queue { lines: Vec::new(), unreported: 0, is_idle: true });
static FILLED: Condvar = Condvar::new();
static EMPTIED: Condvar = Condvar::new();
static DROPPED: LazyLock<Counter> = LazyLock::new(Counter::default);
/// Standard error, if that is a file. A file has no reader to wait for, so it gets each line at once.
static FILE: OnceLock<File> = OnceLock::new();

struct Queue {
    lines: Vec<u8>,
    /// How many lines were dropped since the log last said so.
    unreported: u64,
    /// Whether every queued line has been written.
    is_idle: bool,
}

/// The process's log. Dropping this waits a moment for the rest to be written.
pub struct Log(());

impl Log {
    /// Starts writing, and adds the count of dropped lines to `registry`.
    pub fn start(registry: &mut Registry) -> io::Result<Self> {
        let help = "Lines of the log that were lost because standard error did not take them";
        registry.register("log_lines_dropped", help, DROPPED.clone());
        let stream = File::from(io::stderr().as_fd().try_clone_to_owned()?);
        if stream.metadata()?.is_file() {
            FILE.get_or_init(|| stream);
        } else {
            std::thread::Builder::new().name("log".to_owned()).spawn(|| keep_writing(stream))?;
        }
        Ok(Self(()))
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        drop(EMPTIED.wait_timeout_while(queue(), FLUSH_TIME, |queue| !queue.is_idle));
    }
}

/// Takes whole lines, and never waits for a reader.
pub(crate) fn push(lines: &[u8]) {
    let mut queue = queue();
    if let Some(mut file) = FILE.get() {
        file.write_all(lines).unwrap_or_else(|_| queue.lose(lines));
    } else if queue.lines.len() >= MAX_QUEUED_BYTES {
        queue.lose(lines);
    } else {
        queue.lines.extend_from_slice(lines);
        if std::mem::take(&mut queue.is_idle) {
            drop(queue);
            FILLED.notify_one();
        }
    }
}

fn keep_writing(mut stream: File) {
    loop {
        let waited = FILLED.wait_while(queue(), |queue| queue.is_idle);
        let lines = std::mem::take(&mut waited.unwrap_or_else(PoisonError::into_inner).lines);
        let written = stream.write_all(&lines);
        let mut queue = queue();
        if written.is_err() {
            queue.lose(&lines);
        } else if queue.unreported > 0 && queue.lines.len() < MAX_QUEUED_BYTES {
            let count = std::mem::take(&mut queue.unreported);
            drop(queue);
            tracing::error!(count, "dropped lines of the log, because standard error did not take them");
            continue;
        }
        if queue.lines.is_empty() {
            queue.is_idle = true;
            EMPTIED.notify_all();
        }
    }
}

impl Queue {
    fn lose(&mut self, lines: &[u8]) {
        let count = lines.iter().filter(|byte| **byte == b'\n').count() as u64;
        self.unreported += count;
        DROPPED.inc_by(count);
    }
}

fn queue() -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}
