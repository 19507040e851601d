//! Notices a replica that has died, to which calls fail until the Service drops it. Each replica keeps changing an
//! annotation of its own on one Lease, and takes it off when it stops in good order.

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::jiff::Timestamp;
use kube::Api;
use kube::api::{ObjectMeta, Patch, PatchParams, PostParams};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::Paths;
use crate::{FIELD_MANAGER, explain};

const LEASE_NAME: &str = "stile-replicas";
const KEY_PREFIX: &str = "stile.dev/replica-";
const INTERVAL: Duration = Duration::from_secs(3);
/// A new secret is asked for after this much silence. A Service drops a container that has ended within seconds, but
/// one whose node has gone only after about 50.
const SILENCES: [Duration; 2] = [Duration::from_secs(8), Duration::from_secs(70)];

/// One replica's part in that.
pub(crate) struct Replicas<'a> {
    leases: Api<Lease>,
    key: String,
    paths: &'a Paths,
}

/// What was last seen of another replica.
struct Sighting {
    value: String,
    since: Instant,
    /// How many of [`SILENCES`] have passed.
    silences: usize,
}

impl<'a> Replicas<'a> {
    pub(crate) fn new(client: kube::Client, namespace: &str, identity: &str, paths: &'a Paths) -> Self {
        // An identity may hold what a key may not.
        let [a, b, c, d, e, f, g, h, ..] = openssl::sha::sha256(identity.as_bytes());
        let key = format!("{KEY_PREFIX}{:016x}", u64::from_be_bytes([a, b, c, d, e, f, g, h]));
        Self { leases: Api::namespaced(client, namespace), key, paths }
    }

    /// Runs until it is dropped.
    pub(crate) async fn follow(&self) {
        if self.paths.options.is_called_directly {
            return std::future::pending().await;
        }
        let (mut seen, mut last_fault) = (BTreeMap::<String, Sighting>::new(), None);
        loop {
            let gone = seen.iter().filter(|(_, sighting)| sighting.silences == SILENCES.len());
            let changes =
                gone.map(|(key, _)| (key, None)).chain([(&self.key, Some(Timestamp::now().to_string()))]);
            match self.annotate(changes.collect()).await {
                Ok(annotations) => (seen, last_fault) = (self.compare(seen, annotations), None),
                Err(cause) if last_fault.as_ref() != Some(&cause) => {
                    tracing::warn!(lease = LEASE_NAME, cause, "cannot reach the Lease");
                    last_fault = Some(cause);
                }
                Err(_) => {}
            }
            sleep(INTERVAL).await;
        }
    }

    /// If this fails, the others rotate the secret for nothing.
    pub(crate) async fn leave(&self) {
        if !self.paths.options.is_called_directly {
            let _ = self.annotate([(&self.key, None)].into()).await;
        }
    }

    fn compare(
        &self,
        mut before: BTreeMap<String, Sighting>,
        annotations: BTreeMap<String, String>,
    ) -> BTreeMap<String, Sighting> {
        let mut seen = BTreeMap::new();
        for (key, value) in annotations.into_iter().filter(|(key, _)| key.starts_with(KEY_PREFIX)) {
            let unchanged = before.remove(&key).filter(|sighting| sighting.value == value);
            let mut sighting = unchanged.unwrap_or(Sighting { value, since: Instant::now(), silences: 0 });
            if SILENCES.get(sighting.silences).is_some_and(|silence| sighting.since.elapsed() >= *silence) {
                sighting.silences += 1;
                self.paths.call_failed();
            }
            seen.insert(key, sighting);
        }
        seen
    }

    /// Sets or removes annotations, and gives all that the Lease then has.
    async fn annotate(
        &self,
        changes: BTreeMap<&String, Option<String>>,
    ) -> Result<BTreeMap<String, String>, String> {
        let patch = Patch::Merge(json!({"metadata": {"annotations": changes}}));
        let write = async {
            match self.leases.patch(LEASE_NAME, &PatchParams::apply(FIELD_MANAGER), &patch).await {
                Err(kube::Error::Api(status)) if status.is_not_found() => {}
                patched => return patched,
            }
            let metadata = ObjectMeta { name: Some(LEASE_NAME.to_owned()), ..ObjectMeta::default() };
            match self.leases.create(&PostParams::default(), &Lease { metadata, spec: None }).await {
                Err(kube::Error::Api(status)) if status.is_already_exists() => {}
                created => drop(created?),
            }
            self.leases.patch(LEASE_NAME, &PatchParams::apply(FIELD_MANAGER), &patch).await
        };
        let lease = timeout(INTERVAL, write).await.map_err(|_| "no answer".to_owned())?;
        Ok(lease.map_err(|error| explain(&error))?.metadata.annotations.unwrap_or_default())
    }
}
