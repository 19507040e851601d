//! What all background work shares.

use std::sync::Arc;
use std::time::Duration;

use stile_controller::Events;
use stile_controller::background::Link;
use stile_engine::model::{Lookups, ObjectQuery, Pick, Tenancy};
use stile_interrupter::store::Snapshot;
use stile_lookup::Resolver;

use crate::Options;
use crate::kinds::Kinds;
use crate::metrics::Metrics;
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
        let (api_version, kind) = ("v1".to_owned(), "Namespace".to_owned());
        let query = ObjectQuery { api_version, kind, namespace: None, pick: Pick::Name(name.to_owned()) };
        let found = self.lookups().object(&Tenancy::Cluster, &query).await;
        let found = found.map_err(|error| Error::Refused(error.0))?;
        Ok(found.is_some_and(|namespace| selector.iter().all(|test| test.passes(&namespace))))
    }
}
