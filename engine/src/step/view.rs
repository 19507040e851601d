//! What a condition or a step can read.

use std::sync::Arc;

use serde_json::{Value, json};
use stile_lang::Budget;

use super::{Call, Stop, unknown_namespace};
use crate::model::{Diagnostic, Lookup, Mismatch, ObjectQuery, Operation, Requester, texts};

/// A call and an object, for reading. The object is the one under review, unless a test is being tried on another.
#[derive(Clone, Copy)]
pub struct View<'f> {
    /// All that is known apart from the object.
    pub call: Call<'f>,
    /// The object, as the rules have left it so far.
    pub object: &'f Value,
    /// Whether the object is the old one, judged as if somebody unknown were creating it.
    pub is_rehearsal: bool,
}

impl<'f> View<'f> {
    /// A view of this object in this call.
    pub fn new(call: Call<'f>, object: &'f Value) -> Self {
        Self { call, object, is_rehearsal: false }
    }

    /// Notes why the rule does not match, if a full trace is being recorded. Finding out costs the rule nothing.
    pub fn note(&self, mismatch: impl FnOnce(&View<'_>) -> Option<Mismatch>) {
        let Some(notes) = self.call.notes.filter(|_| !self.is_rehearsal) else { return };
        let call = Call { budget: &Budget::default(), notes: None, ..self.call };
        if let Some(mismatch) = mismatch(&View { call, ..*self }) {
            notes.miss(mismatch);
        }
    }

    /// The operation that rules see.
    pub fn operation(&self) -> Operation {
        if self.is_rehearsal { Operation::Create } else { self.call.operation }
    }

    /// The old object as rules see it. A request that is judged as a CREATE has none.
    pub fn old_object(&self) -> Result<Option<&'f Value>, Stop> {
        Ok(self.stored_object()?.filter(|_| self.operation() != Operation::Create))
    }

    /// The stored object, if the request has one.
    pub fn stored_object(&self) -> Result<Option<&'f Value>, Stop> {
        let old = self.call.state.parsed.old_object(self.call.request);
        let old = old.map_err(|cause| Stop::Unanswered(Diagnostic::new(self.call.field, cause)))?;
        Ok(old.map(Arc::as_ref))
    }

    /// The `userInfo` of the request, without its nulls.
    pub fn user_info(&self) -> &'f Value {
        self.call.state.parsed.user_info(self.call.request)
    }

    /// The `userInfo` with every member, so that a program needs no guards to read it.
    pub fn complete_user_info(&self) -> Value {
        let mut user = json!({"username": "", "uid": "", "groups": [], "extra": {}});
        json_patch::merge(&mut user, self.user_info());
        user
    }

    /// The requester's name.
    pub fn user_name(&self) -> Option<&'f str> {
        self.user_info().get("username")?.as_str()
    }

    /// The requester's groups.
    pub fn groups(&self) -> impl Iterator<Item = &'f str> + use<'f> {
        texts(self.user_info().get("groups"))
    }

    /// The requester's `roles` or `clusterRoles`.
    pub fn roles(&self, kind: &str) -> Result<Option<&'f Value>, Stop> {
        let name = self.user_name().unwrap_or_default().to_owned();
        let requester = Requester { name, groups: self.groups().map(str::to_owned).collect() };
        Ok(self.answer(Lookup::Roles(requester), self.call.field)?.and_then(|roles| roles.get(kind)))
    }

    /// The Namespace that the object is in, if it has one and that is known.
    pub(super) fn namespace_object(&self) -> Result<Option<&'f Value>, Stop> {
        let Some(name) = self.call.request.object_namespace() else { return Ok(None) };
        let lookup = Lookup::Object(ObjectQuery::related("Namespace", name));
        Ok(self.answer(lookup, self.call.field)?.map(Arc::as_ref))
    }

    /// The Namespace that the object is in, if it has one. One that is not known, as on files, is an error.
    pub fn known_namespace(&self) -> Result<Option<&'f Value>, Stop> {
        let Some(name) = self.call.request.object_namespace() else { return Ok(None) };
        let unknown = || Stop::Unanswered(Diagnostic::new(self.call.field, unknown_namespace::message(name)));
        self.namespace_object()?.ok_or_else(unknown).map(Some)
    }

    /// What a look-up has found. If it has failed and the step goes on, the client is warned.
    pub fn answer(&self, lookup: Lookup, field: &str) -> Result<Option<&'f Arc<Value>>, Stop> {
        self.call.look_up(lookup)?.as_ref().map(Option::as_ref).map_err(|error| {
            self.call.state.failure.set(Some(error.clone()));
            Stop::Unanswered(Diagnostic::new(field, error))
        })
    }
}
