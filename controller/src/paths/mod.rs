//! The secret path under which the API server calls, so that nobody else can have a review answered.
//!
//! The secret is stored nowhere but in the entries of the webhook configurations. Each replica serves exactly the
//! paths that those name, or named a moment ago. So it follows a rotation, a restored backup, the emergency switch
//! and the plain paths that a leader of 0.1.0 writes, all in the same way.

mod failures;
mod replicas;
mod rotation;
mod secret;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use futures::{StreamExt, stream};
use stile_engine::model::Stage;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};

use crate::registration::{Configuration, RegistrationError};
use secret::Secret;

pub(crate) use replicas::Replicas;
pub(crate) use rotation::Rotation;
pub(crate) use secret::hide_secrets;

/// How long a path is served after the entries have stopped naming it. A write keeps the entries that it started
/// with, and may first wait ten seconds for another webhook.
const OVERLAP: Duration = Duration::from_secs(15);
/// How long a call to an unknown path waits for the configurations to be read.
const MAX_WAIT: Duration = Duration::from_secs(2);
const READ_TIME: Duration = Duration::from_secs(5);
/// Anyone can cause a read, so this bounds how often there is one.
const MIN_READ_INTERVAL: Duration = Duration::from_millis(100);
/// Bounds how long a watch that is down keeps an old path open.
const MAX_READ_INTERVAL: Duration = Duration::from_secs(30);
/// Time for a replica that polls the Lease to notice that it is free.
const TIME_TO_TAKE_THE_LEASE: Duration = Duration::from_secs(5);

/// How calls reach this replica.
#[derive(Clone, Debug)]
pub struct PathOptions {
    /// The path of the webhook's URL, with no slash at its end. A proxy may pass it on, or take it off.
    pub base: String,
    /// Whether the API server connects straight to this process, so that there is no balancer and no other replica.
    pub is_called_directly: bool,
    /// How long a secret is used if no call fails.
    pub lifetime: Duration,
    /// How long a replica goes on serving after it has left the election.
    pub shutdown_delay: Duration,
}

/// The paths that one replica serves.
pub struct Paths {
    options: PathOptions,
    known: watch::Sender<Known>,
    /// This is told of each version of a configuration that the watch brings.
    edits: watch::Sender<()>,
    read_is_wanted: Notify,
    rotation_is_wanted: Notify,
    has_answered: AtomicBool,
}

#[derive(Default)]
struct Known {
    paths: Vec<Path>,
    /// When the last read of both configurations that succeeded was begun.
    as_of: Option<Instant>,
}

struct Path {
    stage: Stage,
    /// The plain routes have no secret.
    secret: Option<Secret>,
    /// A path has no end while an entry names it.
    served_until: Option<Instant>,
}

impl Paths {
    /// Serves none until the controller has read the configurations.
    pub fn new(options: PathOptions) -> Arc<Self> {
        Arc::new(Self {
            options,
            known: watch::Sender::default(),
            edits: watch::Sender::default(),
            read_is_wanted: Notify::new(),
            rotation_is_wanted: Notify::new(),
            has_answered: AtomicBool::new(false),
        })
    }

    /// The path without the URL's own path and the secret.
    pub fn route_of<'p>(&self, path: &'p str) -> &'p str {
        self.split(path).1
    }

    fn split<'p>(&self, path: &'p str) -> (Option<Secret>, &'p str) {
        let path = path.strip_prefix(&self.options.base).filter(|rest| rest.starts_with('/')).unwrap_or(path);
        Secret::at_start_of(path).map_or((None, path), |(secret, route)| (Some(secret), route))
    }

    /// Whether the routes are served under this path's secret, or with none. None if the API server cannot be asked.
    pub async fn serves(&self, path: &str) -> Option<bool> {
        let (secret, _) = self.split(path);
        if self.known.borrow().serves(&secret) {
            return Some(true);
        }
        // The API server may have learnt of a new path before this replica has.
        let (asked, mut known) = (Some(Instant::now()), self.known.subscribe());
        self.read_is_wanted.notify_one();
        match timeout(MAX_WAIT, known.wait_for(|known| known.serves(&secret) || known.as_of >= asked)).await {
            Ok(Ok(known)) => Some(known.serves(&secret)),
            _ => secret.is_none().then_some(false),
        }
    }

    /// How long to leave a free Lease to others. A replica of 0.1.0 serves only the plain routes, and shows itself
    /// in nothing but taking the Lease. If none does for this long, the last of them has stopped serving too.
    pub(crate) fn wait_before_leading(&self) -> Duration {
        let known = self.known.borrow();
        let is_plain = |path: &Path| path.secret.is_none() && path.served_until.is_none();
        let may_be_plain = known.as_of.is_none() || known.paths.iter().any(is_plain);
        if may_be_plain && !self.options.is_called_directly {
            self.options.shutdown_delay.saturating_add(TIME_TO_TAKE_THE_LEASE)
        } else {
            Duration::ZERO
        }
    }

    /// Tells of each later change to either configuration, so that the leader needs no watch of its own.
    pub(crate) fn edits(&self) -> watch::Receiver<()> {
        self.edits.subscribe()
    }

    /// Follows the configurations, and asks for a new secret when a call may have failed. It never returns.
    pub(crate) async fn follow(
        self: Arc<Self>,
        client: kube::Client,
        call_timeout: Duration,
        metrics: crate::Metrics,
    ) {
        let versions =
            Stage::ALL.map(|stage| Configuration::watch(&client, stage).map(move |it| (stage, it)).boxed());
        let watch = async {
            let mut versions = stream::select_all(versions);
            while let Some((stage, configuration)) = versions.next().await {
                self.known.send_modify(|known| known.update(stage, configuration.as_ref()));
                self.edits.send_replace(());
            }
        };
        let read = async {
            loop {
                let _ = timeout(MAX_READ_INTERVAL, self.read_is_wanted.notified()).await;
                self.read(&client).await;
                sleep(MIN_READ_INTERVAL).await;
            }
        };
        tokio::join!(
            watch,
            read,
            self.ask_for_rotations(&client),
            self.notice_stalls(call_timeout, &metrics)
        );
    }

    /// Reads both configurations. If that fails, what was known stays, and the watches log the cause.
    pub(crate) async fn read(&self, client: &kube::Client) {
        let started = Instant::now();
        let reads = Stage::ALL.map(async |stage| match Configuration::read(client, stage).await {
            Err(RegistrationError::Missing(_)) => Ok((stage, None)),
            read => read.map(|configuration| (stage, Some(configuration))),
        });
        let Ok(Ok(both)) = timeout(READ_TIME, futures::future::try_join_all(reads)).await else { return };
        self.known.send_modify(|known| {
            for (stage, configuration) in both {
                known.update(stage, configuration.as_ref());
            }
            known.as_of = Some(started);
        });
    }
}

impl Known {
    fn serves(&self, secret: &Option<Secret>) -> bool {
        self.paths.iter().any(|path| path.secret == *secret && path.is_served())
    }

    fn update(&mut self, stage: Stage, configuration: Option<&Configuration>) {
        let entries = configuration.into_iter().flat_map(Configuration::own_entries);
        let mut named: Vec<_> = entries.map(Secret::of_entry).collect();
        named.dedup();
        self.paths.retain(|path| path.is_served() && !(path.stage == stage && named.contains(&path.secret)));
        for path in self.paths.iter_mut().filter(|path| path.stage == stage) {
            path.served_until.get_or_insert_with(|| Instant::now() + OVERLAP);
        }
        self.paths.extend(named.into_iter().map(|secret| Path { stage, secret, served_until: None }));
    }
}

impl Path {
    fn is_served(&self) -> bool {
        self.served_until.is_none_or(|end| Instant::now() < end)
    }
}
