//! Lets policies run a second time on one request without calling any service again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;
use stile_api::normalized::Reach;
use stile_engine::{ClusterCall, Found, HttpCall, LookupError, Lookups, ObjectQuery, Requester};

type Reply = Result<Arc<Value>, LookupError>;
type Replies = HashMap<(Reach, HttpCall), Found>;

/// Passes look-ups on, and keeps the replies of HTTP services.
pub(crate) struct Replay<'l> {
    lookups: &'l dyn Lookups,
    replies: Mutex<Replies>,
    is_recording: bool,
}

impl<'l> Replay<'l> {
    pub(crate) fn recording(lookups: &'l dyn Lookups) -> Self {
        Self { lookups, replies: Mutex::default(), is_recording: true }
    }

    /// From now on an HTTP call gets the reply that it got before, or else fails.
    pub(crate) fn rewound(self) -> Self {
        Self { is_recording: false, ..self }
    }

    fn replies(&self) -> MutexGuard<'_, Replies> {
        self.replies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lookups for Replay<'_> {
    fn object<'a>(&'a self, reach: &'a Reach, query: &'a ObjectQuery) -> BoxFuture<'a, Found> {
        self.lookups.object(reach, query)
    }

    fn cluster<'a>(&'a self, reach: &'a Reach, call: &'a ClusterCall) -> BoxFuture<'a, Found> {
        self.lookups.cluster(reach, call)
    }

    fn roles<'a>(&'a self, reach: &'a Reach, requester: &'a Requester) -> BoxFuture<'a, Reply> {
        self.lookups.roles(reach, requester)
    }

    fn http<'a>(&'a self, reach: &'a Reach, call: &'a HttpCall) -> BoxFuture<'a, Found> {
        let key = (reach.clone(), call.clone());
        if self.is_recording {
            return self
                .lookups
                .http(reach, call)
                .inspect(|it| drop(self.replies().insert(key, it.clone())))
                .boxed();
        }
        let reply = self.replies().get(&key).cloned();
        std::future::ready(reply.unwrap_or(Err(LookupError("the first run made no such call".to_owned()))))
            .boxed()
    }
}
