//! What a synchronous step can know about a request, and how it asks for more.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use serde_json::Value;
use stile_api::normalized::{Operation, Policy};
use stile_lang::{Budget, LimitError};

use crate::lookup_cache::{Lookup, LookupCache};
use crate::pace::{Pace, hold};
use crate::trace::{Mismatch, Notes};
use crate::values::texts;
use crate::{Found, JsonText, LookupError, ObjectQuery, Problem, Request, Requester};

/// Why a step has no result.
#[derive(Debug)]
pub(crate) enum Stop {
    /// It needs these looked up, the first for certain, and will then be run again from its start.
    Need(Vec<Lookup>),
    /// The rule or the object is at fault. Some steps pass over that.
    Failed(Problem),
    /// A key is missing that the rule can do without, by doing nothing.
    Excused(Problem),
    /// A look-up failed. Passing over that would switch a rule off during an outage.
    Unanswered(Problem),
    Limit(LimitError),
}

impl Stop {
    pub(crate) fn failed(field: &str, message: impl ToString) -> Self {
        Self::Failed(Problem::new(field, message))
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem)
    }
}

impl From<LimitError> for Stop {
    fn from(limit: LimitError) -> Self {
        Self::Limit(limit)
    }
}

/// The parts of a request that are parsed when first read.
#[derive(Default)]
pub(crate) struct Parsed<'a> {
    pace: Option<&'a Pace>,
    old_object: OnceLock<Result<Option<Arc<Value>>, String>>,
    user_info: OnceLock<Value>,
    pub(crate) details: OnceLock<Value>,
    /// Set once a rule has been shown only the name of the object's Namespace.
    pub(crate) lacks_namespace: OnceLock<()>,
}

impl<'a> Parsed<'a> {
    pub(crate) fn new(pace: Option<&'a Pace>) -> Self {
        Self { pace, ..Self::default() }
    }

    pub(crate) fn old_object(&self, request: &Request<'_>) -> Result<Option<&Arc<Value>>, String> {
        let parsed = self.old_object.get_or_init(|| {
            let parsed = request.old_object.map(JsonText::parse).transpose();
            parsed
                .map(|old| old.inspect(|old| hold(self.pace, old)).map(Arc::new))
                .map_err(|error| format!("cannot read the old object: {error}"))
        });
        parsed.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }
}

/// All but the object, which a step may be changing.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'f> {
    pub(crate) request: &'f Request<'f>,
    pub(crate) operation: Operation,
    pub(crate) parsed: &'f Parsed<'f>,
    pub(crate) cache: &'f LookupCache<'f>,
    /// The last failed look-up that the step has met.
    pub(crate) failure: &'f Cell<Option<LookupError>>,
    pub(crate) policy: &'f Policy,
    pub(crate) rule: &'f str,
    /// Those of the object as the policy found it, if the policy reads them.
    pub(crate) images: Option<&'f Result<Value, String>>,
    pub(crate) now: SystemTime,
    /// It starts the same each time that a step is run again, so that the step asks the same.
    pub(crate) seed: &'f Cell<u64>,
    pub(crate) budget: &'f Budget,
    /// Only while a full trace is being recorded.
    pub(crate) notes: Option<&'f Notes>,
}

impl<'f> Setting<'f> {
    /// The answer to a look-up. The step stops to have it made, unless that has been done.
    pub(crate) fn look_up(&self, lookup: Lookup) -> Result<&'f Found, Stop> {
        self.budget.scan(lookup.bytes())?;
        let Some(found) = self.cache.get(&self.policy.reach, &lookup) else {
            self.budget.allocate(size_of::<Lookup>() + lookup.bytes())?;
            return Err(Stop::Need(vec![lookup]));
        };
        self.notes.iter().for_each(|notes| notes.look_up(&lookup, found));
        Ok(found)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Facts<'f> {
    pub(crate) setting: Setting<'f>,
    pub(crate) object: &'f Value,
    /// Whether the object is the old one, judged as if somebody unknown were creating it.
    pub(crate) is_rehearsal: bool,
}

impl<'f> Facts<'f> {
    pub(crate) fn new(setting: Setting<'f>, object: &'f Value) -> Self {
        Self { setting, object, is_rehearsal: false }
    }

    /// Notes why the rule does not match, if a full trace is being recorded. Finding out costs the rule nothing.
    pub(crate) fn note(&self, mismatch: impl FnOnce(&Facts<'_>) -> Option<Mismatch>) {
        let Some(notes) = self.setting.notes.filter(|_| !self.is_rehearsal) else { return };
        let setting = Setting { budget: &Budget::default(), notes: None, ..self.setting };
        mismatch(&Facts { setting, ..*self }).into_iter().for_each(|mismatch| notes.miss(mismatch));
    }

    pub(crate) fn operation(&self) -> Operation {
        if self.is_rehearsal { Operation::Create } else { self.setting.operation }
    }

    /// As rules see it. A request that is judged as a CREATE has none.
    pub(crate) fn old_object(&self) -> Result<Option<&'f Value>, Stop> {
        Ok(self.stored_object()?.filter(|_| self.operation() != Operation::Create))
    }

    pub(crate) fn stored_object(&self) -> Result<Option<&'f Value>, Stop> {
        let old = self.setting.parsed.old_object(self.setting.request);
        let old = old.map_err(|cause| Stop::Unanswered(Problem::new(self.setting.rule, cause)))?;
        Ok(old.map(Arc::as_ref))
    }

    pub(crate) fn user_info(&self) -> &'f Value {
        self.setting.parsed.user_info.get_or_init(|| {
            let mut members = match self.setting.request.user_info.map(JsonText::parse) {
                Some(Ok(Value::Object(members))) => members,
                _ => Default::default(),
            };
            members.retain(|_, member| !member.is_null());
            members.into()
        })
    }

    pub(crate) fn user_name(&self) -> Option<&'f str> {
        self.user_info().get("username")?.as_str()
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = &'f str> + use<'f> {
        texts(self.user_info().get("groups"))
    }

    /// The requester's `roles` or `clusterRoles`.
    pub(crate) fn roles(&self, kind: &str) -> Result<Option<&'f Value>, Stop> {
        let name = self.user_name().unwrap_or_default().to_owned();
        let requester = Requester { name, groups: self.groups().map(str::to_owned).collect() };
        Ok(self.answer(Lookup::Roles(requester), self.setting.rule)?.and_then(|roles| roles.get(kind)))
    }

    pub(crate) fn namespace_object(&self) -> Result<Option<&'f Value>, Stop> {
        let Some(name) = self.setting.request.object_namespace() else { return Ok(None) };
        let lookup = Lookup::Object(ObjectQuery::related("Namespace", name));
        Ok(self.answer(lookup, self.setting.rule)?.map(Arc::as_ref))
    }

    /// What a look-up has found. If it has failed and the step goes on, the client is warned.
    pub(crate) fn answer(&self, lookup: Lookup, field: &str) -> Result<Option<&'f Arc<Value>>, Stop> {
        self.setting.look_up(lookup)?.as_ref().map(Option::as_ref).map_err(|error| {
            self.setting.failure.set(Some(error.clone()));
            Stop::Unanswered(Problem::new(field, error))
        })
    }
}
