//! The look-ups of the two runs: those of the first are watched, and those of the second are masked.

use std::sync::{Arc, Mutex, PoisonError};

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;
use stile_api::normalized::Reach;
use stile_engine::{ClusterCall, Found, HttpCall, LookupError, Lookups, ObjectQuery, Requester};

use super::mask::Known;

type Answer = Result<Arc<Value>, LookupError>;

#[derive(Default)]
struct Seen {
    objects: Vec<Arc<Value>>,
    replies: Vec<(Reach, HttpCall, Found)>,
}

/// Passes look-ups on, and remembers the answers.
pub(crate) struct Witness<'l> {
    lookups: &'l dyn Lookups,
    seen: Mutex<Seen>,
}

impl<'l> Witness<'l> {
    pub(crate) fn new(lookups: &'l dyn Lookups) -> Self {
        Self { lookups, seen: Mutex::default() }
    }

    fn note(&self, change: impl FnOnce(&mut Seen)) {
        change(&mut self.seen.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn watched<'a>(&'a self, look_up: BoxFuture<'a, Found>) -> BoxFuture<'a, Found> {
        look_up
            .inspect(|found| self.note(|seen| seen.objects.extend(found.iter().flatten().cloned())))
            .boxed()
    }
}

impl Lookups for Witness<'_> {
    fn object<'a>(&'a self, reach: &'a Reach, query: &'a ObjectQuery) -> BoxFuture<'a, Found> {
        self.watched(self.lookups.object(reach, query))
    }

    fn cluster<'a>(&'a self, reach: &'a Reach, call: &'a ClusterCall) -> BoxFuture<'a, Found> {
        self.watched(self.lookups.cluster(reach, call))
    }

    fn roles<'a>(&'a self, reach: &'a Reach, requester: &'a Requester) -> BoxFuture<'a, Answer> {
        self.lookups.roles(reach, requester)
    }

    fn http<'a>(&'a self, reach: &'a Reach, call: &'a HttpCall) -> BoxFuture<'a, Found> {
        let note =
            |reply: &Found| self.note(|seen| seen.replies.push((reach.clone(), call.clone(), reply.clone())));
        self.lookups.http(reach, call).inspect(note).boxed()
    }
}

/// What the second run must not see.
pub(crate) struct Veil {
    known: Known,
    /// Only those to calls that carried no Secret's credentials, which a service could repeat.
    replies: Vec<(Reach, HttpCall, Found)>,
}

impl Veil {
    /// None if no Secret took part in the first run.
    pub(crate) fn over(subject: &Value, witness: Witness<'_>) -> Option<Self> {
        let Seen { objects, mut replies } = witness.seen.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut known = Known::default();
        let bodies = replies.iter().filter_map(|(.., reply)| reply.as_ref().ok()?.as_ref());
        objects.iter().chain(bodies).map(Arc::as_ref).chain([subject]).for_each(|object| known.learn(object));
        let calls = replies.len();
        replies.retain(|(_, call, reply)| {
            reply.is_err() || call.auth.is_none() || call.options.credentials_secret.is_none()
        });
        (known.has_any || replies.len() < calls).then_some(Self { known, replies })
    }

    /// It keeps its name, which every result shows anyway, and by which policies select it.
    pub(crate) fn mask_subject(&self, subject: &Value) -> Value {
        let mut masked = self.known.mask(subject);
        for path in ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"] {
            if let (Some(real), Some(place)) = (subject.pointer(path), masked.pointer_mut(path)) {
                *place = real.clone();
            }
        }
        masked
    }

    pub(crate) fn lookups<'a>(&'a self, lookups: &'a dyn Lookups) -> impl Lookups {
        Masked { veil: self, lookups }
    }
}

struct Masked<'a> {
    veil: &'a Veil,
    lookups: &'a dyn Lookups,
}

impl Masked<'_> {
    fn mask(&self, value: &Value) -> Arc<Value> {
        self.veil.known.mask(value).into()
    }

    fn masked<'a>(&'a self, look_up: BoxFuture<'a, Found>) -> BoxFuture<'a, Found> {
        look_up.map(|found| Ok(found?.map(|object| self.mask(&object)))).boxed()
    }
}

impl Lookups for Masked<'_> {
    fn object<'a>(&'a self, reach: &'a Reach, query: &'a ObjectQuery) -> BoxFuture<'a, Found> {
        self.masked(self.lookups.object(reach, query))
    }

    fn cluster<'a>(&'a self, reach: &'a Reach, call: &'a ClusterCall) -> BoxFuture<'a, Found> {
        self.masked(self.lookups.cluster(reach, call))
    }

    fn roles<'a>(&'a self, reach: &'a Reach, requester: &'a Requester) -> BoxFuture<'a, Answer> {
        self.lookups.roles(reach, requester)
    }

    /// No service is called twice, nor with a placeholder.
    fn http<'a>(&'a self, reach: &'a Reach, call: &'a HttpCall) -> BoxFuture<'a, Found> {
        let reply = match self.veil.replies.iter().find(|(by, made, _)| (by, made) == (reach, call)) {
            Some((.., reply)) => reply.clone().map(|reply| reply.map(|reply| self.mask(&reply))),
            None => Err(LookupError("the reply is hidden, since the call used a Secret".to_owned())),
        };
        std::future::ready(reply).boxed()
    }
}
