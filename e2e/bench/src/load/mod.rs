//! The load generator: a blocking thread for each connection, with prebuilt requests and checked replies.

mod connection;

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

pub use connection::{Connection, Endpoint, Prefix, post};

/// No load sends more than this, however fast the server is.
const MAX_REQUESTS: u32 = 1_000_000;
/// How long a load that runs beside other work may last.
const MAX_TIME: Duration = Duration::from_secs(300);
/// How long a server that has fallen behind a fixed rate gets to catch up.
const GRACE: Duration = Duration::from_secs(5);

/// The calls that make up one request, each with the reply that it must get.
pub struct Script {
    endpoint: Endpoint,
    calls: Vec<(Vec<u8>, Vec<u8>)>,
}

/// How hard a server is driven.
#[derive(Clone, Copy)]
pub struct Load {
    /// How many connections share the requests.
    pub connections: usize,
    /// How many requests to send in a second. With none, each connection sends as soon as it has its reply.
    pub rate: Option<f64>,
}

/// What a load saw.
pub struct Latencies {
    /// The latency of each request, in seconds.
    pub each: Vec<f64>,
    /// The time from the first request to the last reply.
    pub elapsed: Duration,
}

impl Script {
    /// Starts with no calls.
    pub fn new(endpoint: &Endpoint) -> Self {
        Self { endpoint: endpoint.clone(), calls: Vec::new() }
    }

    /// Makes a call and adds it. Its reply must pass `check`, and every later one must have the same bytes.
    pub fn call(mut self, path: &str, body: &[u8], check: impl FnOnce(&[u8]) -> Result<()>) -> Result<Self> {
        let request = post(path, body);
        let reply = self.endpoint.connect()?.send(&request)?.to_vec();
        check(&reply)?;
        self.calls.push((request, reply));
        Ok(self)
    }

    /// Plays it for this long.
    pub fn run(&self, load: Load, time: Duration) -> Result<Latencies> {
        self.drive(self.connect(load)?, load, time, &AtomicBool::new(false))
    }

    /// Plays it for as long as `work` takes.
    pub fn run_during<T>(&self, load: Load, work: impl FnOnce() -> Result<T>) -> Result<(Latencies, T)> {
        let (connections, stop) = (self.connect(load)?, AtomicBool::new(false));
        std::thread::scope(|scope| {
            let driver = scope.spawn(|| self.drive(connections, load, MAX_TIME, &stop));
            let done = work();
            stop.store(true, Ordering::Relaxed);
            Ok((driver.join().map_err(|_| anyhow!("the load panicked"))??, done?))
        })
    }

    fn connect(&self, load: Load) -> Result<Vec<Connection>> {
        // All at once, since a server drops a new connection that stays silent for a few seconds.
        on_threads(0..load.connections, |_| self.endpoint.connect())
    }

    fn drive(
        &self,
        connections: Vec<Connection>,
        load: Load,
        time: Duration,
        stop: &AtomicBool,
    ) -> Result<Latencies> {
        let (start, taken) = (Instant::now(), AtomicU32::new(0));
        let send_all = |mut connection: Connection| {
            let mut latencies = Vec::new();
            loop {
                let number = taken.fetch_add(1, Ordering::Relaxed);
                // At a fixed rate a request is timed from when it was due, so a stall counts for all that it delays.
                let due = load.rate.map_or_else(Instant::now, |rate| {
                    start + Duration::from_secs_f64(f64::from(number) / rate)
                });
                if number >= MAX_REQUESTS || due > start + time || stop.load(Ordering::Relaxed) {
                    return Ok(latencies);
                }
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                // One that is given up still counts, with the time that it has waited.
                if start.elapsed() < time + GRACE {
                    self.play(&mut connection)?;
                }
                latencies.push(due.elapsed().as_secs_f64());
            }
        };
        let each = on_threads(connections, send_all)?.concat();
        ensure!(!each.is_empty(), "the load ended before its first request");
        Ok(Latencies { each, elapsed: start.elapsed() })
    }

    fn play(&self, connection: &mut Connection) -> Result<()> {
        for (request, expected) in &self.calls {
            let reply = connection.send(request)?;
            ensure!(reply == expected, "a reply under load differs: {:.600}", String::from_utf8_lossy(reply));
        }
        Ok(())
    }
}

impl Latencies {
    /// How many requests were answered in a second.
    pub fn rate(&self) -> f64 {
        self.each.len() as f64 / self.elapsed.as_secs_f64()
    }

    /// The 99th percentile of the latencies, in seconds.
    pub fn p99(&self) -> f64 {
        percentile(&self.each, 99)
    }
}

/// The least sample that this percentage of them do not exceed. With no samples it is not a number.
pub fn percentile(samples: &[f64], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

/// Works on each input in a thread of its own.
pub fn on_threads<I: Send, T: Send>(
    inputs: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = inputs.into_iter().map(|input| scope.spawn(|| work(input))).collect();
        threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a thread panicked"))?).collect()
    })
}
