//! What steps note while a full trace is being recorded.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use crate::model::{
    Cause, Claim, FieldPath, Found, ImageFact, Lookup, LookupRecord, Mismatch, ObjectQuery, Pick, items,
    list, member, read_image_answer, without_credentials,
};

/// What the steps of one rule have noted for its trace.
#[derive(Default)]
pub struct Notes(Mutex<Noted>);

/// The content of [`Notes`].
#[derive(Clone, Default)]
pub(crate) struct Noted {
    /// The first criterion that failed.
    pub(crate) mismatch: Option<Mismatch>,
    /// Whether some item of a loop met its criteria, though another did not.
    pub(crate) has_matched: bool,
    pub(crate) lookups: Vec<LookupRecord>,
    /// The fields of the latest failure.
    pub(crate) offending: Vec<FieldPath>,
    /// The cause of the latest failure.
    pub(crate) cause: Option<Cause>,
    /// What a report is to say of the latest failure.
    pub(crate) properties: Vec<(&'static str, String)>,
}

impl Notes {
    /// Notes why the rule does not match, unless a reason has been noted already.
    pub fn miss(&self, mismatch: Mismatch) {
        self.noted().mismatch.get_or_insert(mismatch);
    }

    /// Notes why the rule does not match, in place of any other reason.
    pub fn overrule(&self, mismatch: Mismatch) {
        self.noted().mismatch = Some(mismatch);
    }

    /// Notes that some part of the rule has matched.
    pub fn hit(&self) {
        self.noted().has_matched = true;
    }

    /// Notes the fields for which the object fails a check, in place of those of an earlier failure.
    pub fn blame(&self, fields: impl IntoIterator<Item = FieldPath>) {
        self.noted().offending = fields.into_iter().collect();
    }

    /// Notes the part of an expression for which the object fails a check.
    pub fn explain(&self, cause: Cause) {
        self.noted().cause = Some(cause);
    }

    /// Notes what a report is to say of a failure. Nothing hides these texts, so they must not quote the object.
    pub fn describe(&self, properties: Vec<(&'static str, String)>) {
        self.noted().properties = properties;
    }

    pub(crate) fn look_up(&self, lookup: &Lookup, found: &Found) {
        // The parameters of a policy come as a list, which is empty if there are none.
        let is_a_list = matches!(lookup, Lookup::Object(ObjectQuery { pick: Pick::Parameters { .. }, .. }));
        let is_found = |it: &Option<Arc<Value>>| {
            it.as_ref().is_some_and(|it| !is_a_list || !items(member(it, "items")).is_empty())
        };
        let answer = match (lookup, found) {
            (Lookup::Image(_), Ok(Some(answer))) => {
                read_image_answer(answer).map(|_| true).map_err(str::to_owned)
            }
            _ => found.as_ref().map(is_found).map_err(ToString::to_string),
        };
        self.add([LookupRecord { what: describe(lookup), answer }]);
    }

    pub(crate) fn add(&self, lookups: impl IntoIterator<Item = LookupRecord>) {
        let known = &mut self.noted().lookups;
        for look_up in lookups {
            if !known.contains(&look_up) {
                known.push(look_up);
            }
        }
    }

    pub(crate) fn take(&self) -> Noted {
        std::mem::take(&mut self.noted())
    }

    fn noted(&self) -> MutexGuard<'_, Noted> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn describe(lookup: &Lookup) -> String {
    match lookup {
        Lookup::Object(ObjectQuery { kind, namespace, pick, .. }) => {
            let place = namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
            match pick {
                Pick::Name(name)
                | Pick::Source(name)
                | Pick::Related(name)
                | Pick::Parameters { name: Some(name), .. } => {
                    format!("{kind} {place}{name}")
                }
                Pick::All { name, labels, .. } if labels.is_empty() => {
                    format!("{kind} {place}{}", name.as_deref().unwrap_or("*"))
                }
                Pick::All { name, labels, .. } => {
                    format!("{kind} {place}{} with {}", name.as_deref().unwrap_or("*"), list(labels, ","))
                }
                Pick::Owner { name, .. } => format!("the owner, {kind} {place}{name}"),
                Pick::Labels(tests) | Pick::Parameters { name: None, labels: tests, .. } => {
                    format!("{kind} {place}* with {}", list(tests, ","))
                }
            }
        }
        Lookup::Cluster(call) => {
            format!("{} {}", if call.body.is_some() { "POST" } else { "GET" }, call.path.0)
        }
        Lookup::Roles(requester) => format!("the roles of {}", requester.name),
        Lookup::Image(query) => match &query.fact {
            ImageFact::Digest => format!("the digest of {}", query.image),
            ImageFact::Metadata => format!("the metadata of {}", query.image),
            ImageFact::Signed(signing) => match &signing.claim {
                Claim::Attestation(of_type) => format!("an attestation {of_type} of {}", query.image),
                Claim::Signature | Claim::SignatureOrBundle => format!("a signature of {}", query.image),
            },
        },
        Lookup::Http(call) => {
            format!("{} {}", call.method, without_credentials(&call.url.0))
        }
    }
}
