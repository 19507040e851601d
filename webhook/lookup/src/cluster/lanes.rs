//! Permits for reading large replies. They bound the memory of those, and no namespace can hold them all.

use std::sync::LazyLock;

use stile_engine::model::LookupError;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::{InUse, stopping};

/// A reply up to this size needs no permit.
const SMALL_REPLY_BYTES: usize = 256 << 10;
const PERMITS_FOR_THE_CLUSTER: usize = 4;
/// A tenant can cause look-ups in two lanes, and so hold two.
const PERMITS_IN_ALL: usize = 8;

static LANES: LazyLock<InUse<Lane, Semaphore>> = LazyLock::new(InUse::default);
static ALL: Semaphore = Semaphore::const_new(PERMITS_IN_ALL);

/// Whose look-ups wait for each other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lane {
    /// The namespace that the look-ups are in. Whoever can write there decides how large the replies are.
    pub(crate) namespace: Option<String>,
    /// Whether the look-ups are a tenant's, whose policy must not keep the platform's from running in its namespace.
    pub(crate) is_tenants: bool,
}

/// The place of one look-up in its lane.
pub(super) struct Place {
    lane: Lane,
    permits: Option<(OwnedSemaphorePermit, SemaphorePermit<'static>)>,
}

impl Place {
    pub(super) fn new(lane: Lane) -> Self {
        Self { lane, permits: None }
    }

    /// Waits until the look-up may hold this much.
    pub(super) async fn hold(&mut self, bytes: usize) -> Result<(), LookupError> {
        if bytes > SMALL_REPLY_BYTES && self.permits.is_none() {
            let count = if self.lane.namespace.is_some() { 1 } else { PERMITS_FOR_THE_CLUSTER };
            let lane = LANES.get(self.lane.clone(), || Semaphore::new(count));
            let own = lane.acquire_owned().await.map_err(stopping)?;
            self.permits = Some((own, ALL.acquire().await.map_err(stopping)?));
        }
        Ok(())
    }
}
