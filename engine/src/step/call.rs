//! What a synchronous step can know about the call that it runs in, and how it asks for more.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::Value;
use stile_lang::Budget;

use super::{LookupCache, Notes, ParsedRequest, Stop};
use crate::model::{
    Found, GlobalEntry, HttpOptions, Lookup, LookupError, Operation, PolicyId, Request, Tenancy,
};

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
    /// What the waivers that apply to the request grant the rule, in place of skipping it.
    pub grants: &'f [&'f Value],
    /// The time that programs see.
    pub now: SystemTime,
    /// The seed for random values. It starts the same each time that a step is run again, so that the step makes the
    /// same look-ups.
    pub seed: &'f Cell<u64>,
    /// What the rule may still spend. All work that grows with the policy or the object is charged to it.
    pub budget: &'f Budget,
    /// Where to note why a rule does not match, if a full trace is being recorded.
    pub notes: Option<&'f Notes>,
    /// What only the engine reads.
    pub state: CallState<'f>,
}

/// The state of a call that steps use only through the methods of [`Call`] and [`View`].
#[derive(Clone, Copy)]
pub struct CallState<'f> {
    pub(crate) tenancy: &'f Tenancy,
    pub(crate) parsed: &'f ParsedRequest<'f>,
    pub(crate) cache: &'f LookupCache,
    pub(crate) global_entries: &'f HashMap<String, Arc<GlobalEntry>>,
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

    /// The entry of this name, if it was loaded with the policies.
    pub fn global_entry(&self, name: &str) -> Option<&'f GlobalEntry> {
        self.state.global_entries.get(name).map(Arc::as_ref)
    }

    /// A seed for random values, which is another at each call.
    pub fn next_seed(&self) -> u64 {
        self.seed.replace(self.seed.get().wrapping_add(1))
    }

    /// Whose objects the policy may read.
    pub fn tenancy(&self) -> &'f Tenancy {
        self.state.tenancy
    }

    /// The request's members apart from its objects, its operation, its namespace and its user.
    pub fn request_details(&self) -> &'f Value {
        self.state.parsed.details(self.request)
    }
}
