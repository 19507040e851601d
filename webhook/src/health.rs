//! Whether this replica should be sent requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Policies;

/// Whether this replica should be sent requests. Clones share the state.
#[derive(Clone)]
pub struct Health {
    pub(crate) policies: Policies,
    is_draining: Arc<AtomicBool>,
}

impl Health {
    /// A replica that is ready once there are policies in force. The policies must be loaded only after TLS is
    /// listening.
    pub fn new(policies: Policies) -> Self {
        Self { policies, is_draining: Arc::default() }
    }

    /// The slot in which the policies in force are stored.
    pub fn policies(&self) -> Policies {
        self.policies.clone()
    }

    /// Makes the replica unready, and has each caller hang up after its next reply.
    pub fn drain(&self) {
        self.is_draining.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::Relaxed)
    }
}
