//! Elects the one replica that writes, through a Lease.
//!
//! Every write to the Lease names the version that it read, and a rival's term is timed on this replica's
//! own monotonic clock, so neither a race nor skewed clocks make two leaders.

#[cfg(test)]
mod tests;

use std::time::Duration;

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::Api;
use kube::api::PostParams;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use crate::{FIELD_MANAGER, explain};

pub(crate) const LEASE_NAME: &str = "stile";
/// How long a Lease that does not change keeps others out.
const TERM: Duration = Duration::from_secs(12);
const RENEW_INTERVAL: Duration = Duration::from_secs(3);
/// Shorter, so that a leader that resigns is soon replaced.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const CALL_TIME: Duration = Duration::from_secs(3);
/// How long a replica that cannot follow the policies leaves a free Lease to others. If none takes it, all have that
/// trouble, and one must still renew certificates and register the kinds that it can follow.
const HANDICAP: Duration = Duration::from_secs(5);
/// How long such a replica then leads, before it offers the Lease again.
const OFFER_INTERVAL: Duration = Duration::from_secs(20);

/// One replica's part in the election.
pub(crate) struct Candidate {
    leases: Api<Lease>,
    identity: String,
}

/// What a candidate has seen of the Lease.
struct Seen {
    version: Option<String>,
    /// When that version was first seen.
    since: Instant,
    /// The time since which every poll has found the Lease free.
    free_since: Option<Instant>,
}

impl Candidate {
    pub(crate) fn new(client: kube::Client, namespace: &str, identity: String) -> Self {
        Self { leases: Api::namespaced(client, namespace), identity }
    }

    /// Keeps `is_leader` up to date, until the future is dropped. `wait` says how long to leave a free Lease to others.
    /// `is_fit` says whether this replica follows the policies.
    pub(crate) async fn campaign(
        &self,
        is_leader: &watch::Sender<bool>,
        wait: impl Fn() -> Duration,
        is_fit: impl Fn() -> bool,
    ) {
        let mut seen = Seen { version: None, since: Instant::now(), free_since: None };
        let (mut renewed, mut last_fault, mut next_offer) = (None, None, Instant::now());
        loop {
            let is_fit = is_fit();
            if !is_fit && !*is_leader.borrow() {
                next_offer = Instant::now() + OFFER_INTERVAL;
            } else if !is_fit && Instant::now() >= next_offer {
                tracing::warn!(
                    identity = self.identity,
                    "offering the Lease, as a watch of policies is down"
                );
                is_leader.send_replace(false);
                self.resign().await;
                renewed = None;
            }
            let (started, wait) = (Instant::now(), if is_fit { wait() } else { wait() + HANDICAP });
            let outcome = timeout(CALL_TIME, self.try_to_hold(&mut seen, wait, renewed.is_some())).await;
            let outcome = outcome
                .map_err(|_| "no answer".to_owned())
                .and_then(|result| result.map_err(|error| explain(&error)));
            match &outcome {
                Ok(holds) => renewed = holds.then_some(started),
                Err(cause) if last_fault.as_ref() != Some(cause) => {
                    tracing::warn!(cause, "cannot reach the Lease")
                }
                Err(_) => {}
            }
            last_fault = outcome.err();
            // It steps down early enough for the next round to end within its term.
            let leads = renewed.is_some_and(|at: Instant| at.elapsed() < TERM - RENEW_INTERVAL - CALL_TIME);
            if is_leader.send_if_modified(|was| std::mem::replace(was, leads) != leads) {
                tracing::info!(
                    identity = self.identity,
                    "{}",
                    if leads { "leading" } else { "no longer leading" }
                );
            }
            sleep(if leads && last_fault.is_none() { RENEW_INTERVAL } else { POLL_INTERVAL }).await;
        }
    }

    async fn try_to_hold(&self, seen: &mut Seen, wait: Duration, has_held: bool) -> kube::Result<bool> {
        let mut free_since = seen.free_since.take();
        let stored = self.leases.get_opt(LEASE_NAME).await?;
        let mut lease = stored.clone().unwrap_or_default();
        if seen.version != lease.metadata.resource_version {
            (seen.version, seen.since, free_since) =
                (lease.metadata.resource_version.clone(), Instant::now(), None);
        }
        let spec = lease.spec.get_or_insert_default();
        let now = Some(MicroTime(Timestamp::now()));
        match spec.holder_identity.as_deref().unwrap_or_default() {
            // An earlier process may have had this identity, and others cannot take the Lease until its term is over.
            holder if holder == self.identity && (has_held || wait.is_zero()) => {}
            holder if !holder.is_empty() && seen.since.elapsed() < TERM => return Ok(false),
            _ if seen.free_since.insert(free_since.unwrap_or_else(Instant::now)).elapsed() < wait => {
                return Ok(false);
            }
            _ => {
                spec.holder_identity = Some(self.identity.clone());
                spec.acquire_time.clone_from(&now);
                spec.lease_transitions =
                    Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1)));
            }
        }
        (spec.renew_time, spec.lease_duration_seconds) = (now, Some(TERM.as_secs() as i32));
        lease.metadata.name = Some(LEASE_NAME.to_owned());
        let written = match stored {
            Some(_) => self.leases.replace(LEASE_NAME, &params(), &lease).await,
            None => self.leases.create(&params(), &lease).await,
        };
        match written {
            Err(kube::Error::Api(status)) if status.code == 409 => Ok(false),
            written => written.map(|_| true),
        }
    }

    /// Frees the Lease, if this replica holds it. If that fails, the others wait out the term.
    pub(crate) async fn resign(&self) {
        let release = async {
            let mut lease = self.leases.get(LEASE_NAME).await.ok()?;
            lease.spec.as_mut()?.holder_identity.take_if(|holder| *holder == self.identity)?;
            self.leases.replace(LEASE_NAME, &params(), &lease).await.ok()
        };
        let _ = timeout(CALL_TIME, release).await;
    }
}

/// Whether some replica leads, or did until it was killed.
pub(crate) async fn is_held(client: kube::Client, namespace: &str) -> bool {
    let lease = Api::<Lease>::namespaced(client, namespace).get(LEASE_NAME).await;
    lease.ok().and_then(|lease| lease.spec?.holder_identity).is_some_and(|holder| !holder.is_empty())
}

fn params() -> PostParams {
    PostParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PostParams::default() }
}
