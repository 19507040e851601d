//! Records the look-ups of a run, so that another can be answered without asking anybody again.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;

use super::redactor::{Answers, Redactor};
use crate::model::{
    ClusterCall, Found, HttpCall, ImageQuery, Lookup, LookupError, Lookups, ObjectQuery, Requester, Tenancy,
};

/// Passes look-ups on, and remembers the answers.
pub struct LookupRecorder<'l> {
    lookups: &'l dyn Lookups,
    answers: Mutex<Answers>,
}

impl<'l> LookupRecorder<'l> {
    /// A recorder that has seen no look-up yet.
    pub fn new(lookups: &'l dyn Lookups) -> Self {
        Self { lookups, answers: Mutex::default() }
    }

    /// Gives the answers so far again, as they were.
    pub fn replay(&self) -> impl Lookups + use<> {
        Redactor::transparent(self.answers().clone())
    }

    /// The redactor for what was recorded, or none unless a Secret was looked up or is among `objects`.
    pub fn into_redactor(self, objects: &[&Value]) -> Option<Redactor> {
        Redactor::over(std::mem::take(&mut *self.answers()), objects, false)
    }

    /// A redactor that hides the values of Secrets, and also each reply of a service that was sent a Secret. None if
    /// there is nothing to hide.
    pub fn into_strict_redactor(self, object: &Value) -> Option<Redactor> {
        Redactor::over(std::mem::take(&mut *self.answers()), &[object], true)
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch<'a>(
        &'a self,
        tenancy: &Tenancy,
        lookup: Lookup,
        answer: BoxFuture<'a, Found>,
    ) -> BoxFuture<'a, Found> {
        let key = (tenancy.clone(), lookup);
        answer.inspect(|found| drop(self.answers().insert(key, found.clone()))).boxed()
    }
}

impl Lookups for LookupRecorder<'_> {
    fn object<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ObjectQuery) -> BoxFuture<'a, Found> {
        self.watch(tenancy, Lookup::Object(query.clone()), self.lookups.object(tenancy, query))
    }

    fn cluster<'a>(&'a self, tenancy: &'a Tenancy, call: &'a ClusterCall) -> BoxFuture<'a, Found> {
        self.watch(tenancy, Lookup::Cluster(call.clone()), self.lookups.cluster(tenancy, call))
    }

    fn roles<'a>(
        &'a self,
        tenancy: &'a Tenancy,
        requester: &'a Requester,
    ) -> BoxFuture<'a, Result<Arc<Value>, LookupError>> {
        let roles = self.lookups.roles(tenancy, requester).map(|roles| roles.map(Some)).boxed();
        self.watch(tenancy, Lookup::Roles(requester.clone()), roles)
            .map(|it| it.map(Option::unwrap_or_default))
            .boxed()
    }

    fn http<'a>(&'a self, tenancy: &'a Tenancy, call: &'a HttpCall) -> BoxFuture<'a, Found> {
        self.watch(tenancy, Lookup::Http(call.clone().into()), self.lookups.http(tenancy, call))
    }

    fn image<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ImageQuery) -> BoxFuture<'a, Found> {
        self.watch(tenancy, Lookup::Image(query.clone().into()), self.lookups.image(tenancy, query))
    }
}
