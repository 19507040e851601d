//! What a synchronous step can know about the call that it runs in, and how it asks for more.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use serde_json::{Value, json};
use stile_lang::Budget;

use super::{LookupCache, Notes, Stop};
use crate::model::{
    Found, HttpOptions, JsonText, Lookup, LookupError, Operation, PolicyId, Request, Tenancy, YieldSignal,
    hold,
};

/// The parts of a request that are parsed when first read.
#[derive(Default)]
pub(crate) struct Parsed<'a> {
    yield_signal: Option<&'a YieldSignal>,
    old_object: OnceLock<Result<Option<Arc<Value>>, String>>,
    pub(super) user_info: OnceLock<Value>,
    details: OnceLock<Value>,
    /// Set once a rule has been shown only the name of the object's Namespace.
    pub(crate) lacks_namespace: OnceLock<()>,
}

impl<'a> Parsed<'a> {
    pub(crate) fn new(yield_signal: Option<&'a YieldSignal>) -> Self {
        Self { yield_signal, ..Self::default() }
    }

    pub(crate) fn old_object(&self, request: &Request<'_>) -> Result<Option<&Arc<Value>>, String> {
        let parsed = self.old_object.get_or_init(|| {
            let parsed = request.old_object.map(JsonText::parse).transpose();
            parsed
                .map(|old| old.inspect(|old| hold(self.yield_signal, old)).map(Arc::new))
                .map_err(|error| format!("cannot read the old object: {error}"))
        });
        parsed.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }
}

/// The admission call as one rule sees it. It has all but the object, which a step may be changing.
#[derive(Clone, Copy)]
pub struct Call<'f> {
    /// What the API server asks about.
    pub request: &'f Request<'f>,
    /// The operation that the rule is run for. It is the request's, unless the rule is being tried on another.
    pub operation: Operation,
    /// The policy that the rule belongs to.
    pub policy: &'f PolicyId,
    /// What the policy has set for all its HTTP calls.
    pub http: &'f HttpOptions,
    /// The field of the policy to blame for an error that has no place of its own.
    pub field: &'f str,
    /// The images of the object as the policy found it, if the policy reads them.
    pub images: Option<&'f Result<Value, String>>,
    /// The time that programs see.
    pub now: SystemTime,
    /// The seed for random values. It starts the same each time that a step is run again, so that the step asks the same.
    pub seed: &'f Cell<u64>,
    /// What the rule may still spend. All work that grows with the policy or the object is charged to it.
    pub budget: &'f Budget,
    /// Where to note why a rule does not match, if a full trace is being recorded.
    pub notes: Option<&'f Notes>,
    /// What only the engine reads.
    pub state: CallState<'f>,
}

/// The state of a call that steps reach only through the methods of [`Call`] and [`View`].
#[derive(Clone, Copy)]
pub struct CallState<'f> {
    pub(crate) tenancy: &'f Tenancy,
    pub(crate) parsed: &'f Parsed<'f>,
    pub(crate) cache: &'f LookupCache,
    /// The last failed look-up that the step has met.
    pub(crate) failure: &'f Cell<Option<LookupError>>,
}

impl<'f> Call<'f> {
    /// The answer to a look-up. The step stops to have it made, unless that has been done.
    pub fn look_up(&self, lookup: Lookup) -> Result<&'f Found, Stop> {
        self.budget.scan(lookup.bytes())?;
        let Some(found) = self.state.cache.get(self.state.tenancy, &lookup) else {
            self.budget.allocate(size_of::<Lookup>() + lookup.bytes())?;
            return Err(Stop::Need(vec![lookup]));
        };
        if let Some(notes) = self.notes {
            notes.look_up(&lookup, found);
        }
        Ok(found)
    }

    /// The request's members apart from its objects, its operation, its namespace and its user.
    pub fn request_details(&self) -> &'f Value {
        self.state.parsed.details.get_or_init(|| details(self.request))
    }
}

/// As the API server sends them, which leaves out what is empty.
fn details(request: &Request<'_>) -> Value {
    let raw = |raw: Option<JsonText<'_>>| raw.and_then(|raw| raw.parse().ok());
    let kind =
        json!({"group": request.kind.group, "version": request.kind.version, "kind": request.kind.kind});
    let resource = request.resource.as_ref();
    let mut details = json!({
        "uid": request.uid,
        "name": request.name,
        "requestKind": raw(request.request_kind).unwrap_or_else(|| kind.clone()),
        "kind": kind,
        "resource": resource.map(|it| json!({"group": it.group, "version": it.version, "resource": it.resource})),
        "requestResource": raw(request.request_resource),
        "subResource": request.sub_resource,
        "requestSubResource": raw(request.request_sub_resource),
        "dryRun": request.dry_run.unwrap_or(false),
        "options": raw(request.options),
    });
    if let Value::Object(members) = &mut details {
        members.retain(|name, member| name == "options" || !member.is_null() && member != "");
    }
    details
}
