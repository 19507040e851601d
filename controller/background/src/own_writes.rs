//! Remembers Stile's latest updates, so that one which comes back through a watch is known for its own.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use stile_lookup::InUse;
use tokio::sync::{OwnedRwLockReadGuard, RwLock};

use crate::context::lock;
use crate::fields::hash;
use crate::kinds::{ObjectRef, metadata};

const REMEMBERED: usize = 16_384;

#[derive(Default)]
pub(crate) struct OwnWrites {
    /// For each, the hash of the uid and the resourceVersion, and its place in its chain.
    latest: Mutex<VecDeque<(u64, u8)>>,
    under_way: InUse<ObjectRef, RwLock<()>>,
}

impl OwnWrites {
    /// Marks a write as under way, until the result is dropped.
    pub(crate) async fn begin(&self, name: &ObjectRef) -> OwnedRwLockReadGuard<()> {
        self.lock_of(name).read_owned().await
    }

    /// Waits for the writes to an object to be recorded, since a watch may be quicker than the answer.
    pub(crate) async fn settle(&self, name: &ObjectRef) {
        drop(self.lock_of(name).write().await);
    }

    pub(crate) fn record(&self, written: &Value, depth: u8) {
        let mut latest = lock(&self.latest);
        latest.truncate(REMEMBERED - 1);
        latest.push_front((hash((metadata(written, "uid"), metadata(written, "resourceVersion"))), depth));
    }

    /// The place of a version in its chain, if Stile has written it.
    pub(crate) fn depth_of(&self, uid: &str, resource_version: &str) -> Option<u8> {
        let wanted = hash((uid, resource_version));
        lock(&self.latest).iter().find(|(own, _)| *own == wanted).map(|(_, depth)| *depth)
    }

    fn lock_of(&self, name: &ObjectRef) -> Arc<RwLock<()>> {
        self.under_way.get(name.clone(), RwLock::default)
    }
}
