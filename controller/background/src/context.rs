//! What all background work shares.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::Value;
use stile_controller::background::Link;
use stile_controller::{Events, SigningKey};
use stile_engine::model::{Lookups, ObjectQuery, Pick, Tenancy};
use stile_interrupter::store::Snapshot;
use stile_lookup::Resolver;
use tokio::sync::OnceCell;

use crate::Options;
use crate::agenda::Turns;
use crate::kinds::{Kinds, ObjectRef, is_terminating};
use crate::metrics::Metrics;
use crate::own_writes::OwnWrites;
use crate::writer::{Error, Limiter};

/// The look-ups of one policy may take this long together, for one trigger.
const TIME_FOR_LOOK_UPS: Duration = Duration::from_secs(30);

pub(crate) struct Context {
    pub(crate) client: kube::Client,
    pub(crate) link: Link,
    pub(crate) resolver: Resolver,
    pub(crate) events: Option<Events>,
    pub(crate) options: Options,
    pub(crate) metrics: Metrics,
    pub(crate) kinds: Kinds,
    pub(crate) limiter: Limiter,
    pub(crate) signing_key: OnceCell<SigningKey>,
    pub(crate) own_writes: OwnWrites,
    pub(crate) turns: Turns,
}

/// Takes a lock even if it is poisoned. Every job reads the cluster anew before it writes.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Context {
    /// The stored policies. The leader always has some.
    pub(crate) fn snapshot(&self) -> Option<Arc<Snapshot>> {
        self.link.snapshots.borrow().clone()
    }

    /// The look-ups for one evaluation.
    pub(crate) fn lookups(&self) -> impl Lookups {
        self.resolver.within(TIME_FOR_LOOK_UPS)
    }

    /// Whether policies run in a namespace, or with None on objects that have none.
    pub(crate) async fn runs_in(&self, namespace: Option<&str>) -> Result<bool, Error> {
        let selector = &self.options.namespace_selector;
        let Some(name) = namespace else {
            return Ok(self.options.presence != stile_controller::Presence::Coexisting);
        };
        if selector.is_empty() {
            return Ok(true);
        }
        let found = self.namespace(name).await?;
        Ok(found.is_some_and(|namespace| selector.iter().all(|test| test.passes(&namespace))))
    }

    /// Whether policies run on an object. A cache may not know yet that its namespace has just been given to Stile.
    pub(crate) async fn runs_on(&self, object: &ObjectRef) -> Result<bool, Error> {
        let (selector, namespace) = (&self.options.namespace_selector, object.selected_namespace());
        let Some(name) = namespace.filter(|_| !selector.is_empty()) else {
            return self.runs_in(namespace).await;
        };
        let found = self.get(&ObjectRef::new(&self.kind("v1", "Namespace").await?, "", name), "").await?;
        Ok(found.is_some_and(|namespace| selector.iter().all(|test| test.passes(&namespace))))
    }

    /// Whether an object's namespace is known to take no new objects.
    pub(crate) async fn is_namespace_terminating(&self, object: &ObjectRef) -> bool {
        let Some(name) = &object.namespace else { return false };
        matches!(self.namespace(name).await, Ok(Some(namespace)) if is_terminating(&namespace))
    }

    /// The key that signs generated objects. While it cannot be read, nothing is signed and no signature holds.
    pub(crate) async fn signing_key(&self) -> &SigningKey {
        static NONE: LazyLock<SigningKey> = LazyLock::new(SigningKey::default);
        let read = || async {
            let key = SigningKey::shared(self.client.clone(), &self.options.system_namespace).await;
            Some(key).filter(SigningKey::is_known).ok_or(())
        };
        self.signing_key.get_or_try_init(read).await.unwrap_or(&NONE)
    }

    async fn namespace(&self, name: &str) -> Result<Option<Arc<Value>>, Error> {
        let (api_version, kind) = ("v1".to_owned(), "Namespace".to_owned());
        let query = ObjectQuery { api_version, kind, namespace: None, pick: Pick::Name(name.to_owned()) };
        let found = self.lookups().object(&Tenancy::Cluster, &query).await;
        found.map_err(|error| Error::Refused(error.0))
    }
}
