//! Answers the look-ups of the second run with the masked answers of the first. Nobody is asked again.

use std::collections::HashMap;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;

use super::mask::{SecretValues, secrets_at};
use crate::model::{
    ClusterCall, Found, HttpCall, ImageQuery, Lookup, LookupError, Lookups, ObjectQuery, Requester, Tenancy,
};
use crate::step::LookupCache;

pub(super) type Answers = HashMap<(Tenancy, Lookup), Found>;

/// What a first run has looked up, with a placeholder for each value of a Secret.
pub struct Redactor {
    pub(super) secrets: SecretValues,
    answers: Answers,
    /// The replies by method and address, for a call that differs only because it carried a Secret.
    replies: HashMap<(Tenancy, String, String), Option<Found>>,
}

impl Redactor {
    /// The redactor for a call, or none if no Secret was looked up, which is told without reading any answer through.
    pub(crate) fn of_call(cache: &LookupCache) -> Option<Self> {
        let is_secret = |found: &Found| found.iter().flatten().any(|answer| !secrets_at(answer).is_empty());
        cache.answers().find(|(.., found)| is_secret(found))?;
        let answers = cache
            .answers()
            .map(|(tenancy, lookup, found)| ((tenancy.clone(), lookup.clone()), found.clone()));
        Self::over(answers.collect(), &[], false)
    }

    pub(super) fn transparent(answers: Answers) -> Self {
        Self { secrets: SecretValues::default(), answers, replies: HashMap::new() }
    }

    pub(super) fn over(mut answers: Answers, objects: &[&Value], distrusts_services: bool) -> Option<Self> {
        let mut secrets = SecretValues::default();
        let found = answers.values().flatten().flatten().map(Arc::as_ref);
        for object in found.chain(objects.iter().copied()) {
            secrets.learn(object);
        }
        let count = answers.len();
        answers.retain(|(_, lookup), found| {
            !(distrusts_services && found.is_ok() && carries_credentials(lookup))
        });
        if !secrets.has_any && answers.len() == count {
            return None;
        }
        let mut replies = HashMap::new();
        for ((tenancy, lookup), found) in &mut answers {
            if let Ok(Some(answer)) = found {
                *answer = secrets.mask(answer).into();
            }
            if !distrusts_services && let Lookup::Http(call) = lookup {
                // Of several calls to one address, none can stand in for another.
                replies
                    .entry(address(tenancy, call))
                    .and_modify(|reply| *reply = None)
                    .or_insert(Some(found.clone()));
            }
        }
        Some(Self { secrets, answers, replies })
    }

    /// Masks the object under review. It keeps its name, which every result shows anyway, and by which policies select
    /// it.
    pub fn mask_object(&self, admitted: &Value) -> Value {
        let mut masked = self.secrets.mask(admitted);
        for path in ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"] {
            if let (Some(real), Some(place)) = (admitted.pointer(path), masked.pointer_mut(path)) {
                *place = real.clone();
            }
        }
        masked
    }

    fn answer(&self, tenancy: &Tenancy, lookup: Lookup) -> Option<Found> {
        self.answers.get(&(tenancy.clone(), lookup)).cloned()
    }
}

fn carries_credentials(lookup: &Lookup) -> bool {
    matches!(lookup, Lookup::Http(call) if call.auth.is_some() && call.options.credentials_secret.is_some())
}

fn address(tenancy: &Tenancy, call: &HttpCall) -> (Tenancy, String, String) {
    (tenancy.clone(), call.method.clone(), call.url.0.split('?').next().unwrap_or_default().to_owned())
}

/// An object that the first run did not ask for does not exist.
impl Lookups for Redactor {
    fn object<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ObjectQuery) -> BoxFuture<'a, Found> {
        std::future::ready(self.answer(tenancy, Lookup::Object(query.clone())).unwrap_or(Ok(None))).boxed()
    }

    fn cluster<'a>(&'a self, tenancy: &'a Tenancy, call: &'a ClusterCall) -> BoxFuture<'a, Found> {
        std::future::ready(self.answer(tenancy, Lookup::Cluster(call.clone())).unwrap_or(Ok(None))).boxed()
    }

    fn roles<'a>(
        &'a self,
        tenancy: &'a Tenancy,
        requester: &'a Requester,
    ) -> BoxFuture<'a, Result<Arc<Value>, LookupError>> {
        let roles = self.answer(tenancy, Lookup::Roles(requester.clone())).unwrap_or(Ok(None));
        std::future::ready(roles.map(Option::unwrap_or_default)).boxed()
    }

    fn http<'a>(&'a self, tenancy: &'a Tenancy, call: &'a HttpCall) -> BoxFuture<'a, Found> {
        let reply = self.answer(tenancy, Lookup::Http(call.clone().into()));
        let reply = reply.or_else(|| self.replies.get(&address(tenancy, call))?.clone());
        let hidden = || Err(LookupError("the reply is hidden, since the call used a Secret".to_owned()));
        std::future::ready(reply.unwrap_or_else(hidden)).boxed()
    }

    fn image<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ImageQuery) -> BoxFuture<'a, Found> {
        std::future::ready(self.answer(tenancy, Lookup::Image(query.clone().into())).unwrap_or(Ok(None)))
            .boxed()
    }
}
