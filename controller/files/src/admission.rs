//! Plays the API server: policies judge an object with its defaults, and the result is the object as it was written,
//! with only their changes.

use json_patch::PatchOperation;
use serde_json::Value;
use stile_engine::model::{self, Detail, JsonText, Operation, Request, Stage};
use stile_engine::policy::PolicySet;
use stile_engine::run::decide;
use stile_engine::run::redaction::{LookupRecorder, decide_unredacted, public_change};
use stile_engine::run::{Admission, Context, Decision, Preview, admit_with, preview};

use crate::as_written::{carry_over, prefer_plain};
use crate::defaults::fill_defaults;
use crate::{Error, Input};

type Fault = Box<dyn std::error::Error + Send + Sync>;

/// What came of an input.
#[derive(Debug)]
pub struct Admitted<'s> {
    /// The outcome, whose object and patch are for the manifest as it was written, without its defaults.
    pub admission: Admission<'s>,
    /// The object as the checks saw it: with the changes and the defaults.
    pub stored: Value,
    /// If a Secret took part, what may be shown of the object before and after the changes.
    pub redacted_change: Option<(Value, Value)>,
    /// What each background rule would do once the object is stored. There are none after a denial.
    pub previews: Vec<Preview<'s>>,
}

/// Whose values are kept out of messages, traces and diffs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    /// The values of the Secrets that rules look up are hidden, as in the webhook.
    LookedUp,
    /// The values of the object are hidden too, if it is a Secret or holds one.
    All,
}

impl Input {
    /// Mutates and validates. Only the objects and the patch can hold the value of a Secret that a rule has looked up.
    pub async fn admit<'s>(
        &self,
        set: &'s PolicySet,
        context: Context<'_>,
        secrecy: Secrecy,
    ) -> Result<Admitted<'s>, Error> {
        self.admit_and_redact(&self.request()?, set, context, secrecy)
            .await
            .map_err(|cause| self.place.fault(cause))
    }

    async fn admit_and_redact<'s>(
        &self,
        request: &Request<'_>,
        set: &'s PolicySet,
        context: Context<'_>,
        secrecy: Secrecy,
    ) -> Result<Admitted<'s>, Fault> {
        let (written, recorder) = (parse(request.admitted_object())?, LookupRecorder::new(context.lookups));
        let mut admitted = self.admit_request(request, &written, set, context, &recorder).await?;
        let old = parse(request.old_object.filter(|_| secrecy == Secrecy::All))?;
        let own: &[&Value] = if secrecy == Secrecy::All { &[&written, &old] } else { &[] };
        let Some(redactor) = recorder.into_redactor(own) else {
            admitted.previews.iter_mut().for_each(Preview::hide_secrets);
            return Ok(admitted);
        };

        let (masked, old_object) = match secrecy {
            Secrecy::All => {
                (redactor.mask_object(&written), request.old_object.map(|_| redactor.mask_object(&old)))
            }
            Secrecy::LookedUp => (written.clone(), None),
        };
        let objects = Objects::new(&masked, old_object)?;
        let rehearsal = self
            .admit_request(&objects.request(request), &masked, set, context, &LookupRecorder::new(&redactor))
            .await?;
        let Admission { decision, object } = &mut admitted.admission;
        admitted.redacted_change =
            Some(public_change([&written, object], [&masked, &rehearsal.admission.object]));
        redactor.redact(
            decision,
            &rehearsal.admission.decision,
            request,
            &self.with_defaults(request, masked),
        );
        redactor.redact_previews(&mut admitted.previews, &rehearsal.previews);
        Ok(admitted)
    }

    /// Mutates [`Admitted::stored`] again, as an API server does when a later webhook has changed the object.
    pub async fn mutate_again<'s>(
        &self,
        stored: &Value,
        set: &'s PolicySet,
        context: Context<'_>,
    ) -> Result<Admission<'s>, Error> {
        let written = self.request()?;
        let again = async {
            let sent = self.send(&written, stored)?;
            let decision = decide(Stage::Mutate, set, &sent.request(&written), context).await;
            let object = self.with_defaults(&written, patched(stored, &decision.patch)?);
            Ok::<_, Fault>(Admission { decision, object })
        };
        again.await.map_err(|cause| self.place.fault(cause))
    }

    async fn admit_request<'s>(
        &self,
        request: &Request<'_>,
        written: &Value,
        set: &'s PolicySet,
        context: Context<'_>,
        recorder: &LookupRecorder<'_>,
    ) -> Result<Admitted<'s>, Fault> {
        let subject = self.with_defaults(request, written.clone());
        let (sent, context) = (self.send(request, &subject)?, Context { lookups: recorder, ..context });
        let has_defaults = subject != *written;
        let complete = |object| self.with_defaults(request, object);
        let Admission { mut decision, object: stored } =
            admit_with(set, &sent.request(request), subject, context, &complete).await?;

        let mut plain = None;
        if has_defaults && !decision.applied.is_empty() && decision.denial.is_none() {
            let context = Context { lookups: &recorder.replay(), detail: Detail::Verdict, ..context };
            plain = Some(decide_unredacted(Stage::Mutate, set, request, context).await);
        }
        let object = if !has_defaults && decision.patch.iter().all(keeps_the_order_of_keys) {
            patched(written, &decision.patch)?
        } else {
            Changes { written, stored: &stored, complete: &complete }.as_written(&mut decision, plain)?
        };
        let mut previews = Vec::new();
        if decision.denial.is_none() && set.policies().iter().any(|it| !it.normalized().background.is_empty())
        {
            let trigger = self.send(request, &with_server_fields(stored.clone(), set))?;
            previews = preview(set, &trigger.request(request), context).await?;
        }
        Ok(Admitted { admission: Admission { decision, object }, stored, redacted_change: None, previews })
    }

    /// An AdmissionReview is what an API server has sent already.
    fn with_defaults(&self, request: &Request<'_>, mut object: Value) -> Value {
        if !self.is_review {
            fill_defaults(&request.kind, &mut object);
        }
        object
    }

    fn send(&self, written: &Request<'_>, subject: &Value) -> Result<Objects, Fault> {
        let old = written.old_object.filter(|_| !self.is_review).map(JsonText::parse).transpose()?;
        Ok(Objects::new(subject, old.map(|old| self.with_defaults(written, old)))?)
    }
}

/// An object as it was written, and as it would be stored.
struct Changes<'a> {
    written: &'a Value,
    stored: &'a Value,
    /// Gives an object its defaults.
    complete: &'a dyn Fn(Value) -> Value,
}

impl Changes<'_> {
    /// Gives the written object with only the policies' changes, and makes the decision's patch fit that. `plain` is
    /// what the mutations make of it without its defaults.
    fn as_written(&self, decision: &mut Decision<'_>, plain: Option<Decision<'_>>) -> Result<Value, Fault> {
        let Some(plain) = plain else {
            let object = self.carried(&decision.patch)?;
            self.fit(&mut decision.patch, None, &object);
            return Ok(object);
        };
        let plain_object = patched(self.written, &plain.patch)?;
        let plain_stored = (self.complete)(plain_object.clone());
        // Most rules do the same whatever the defaults, and then there is nothing to carry over.
        let mut carried = None;
        if plain_stored != *self.stored {
            let object = carried.insert(self.carried(&decision.patch)?);
            prefer_plain(object, &plain_object, &plain_stored, self.stored);
        }
        let is_kept =
            |path: &&String| carried.as_ref().is_none_or(|it| it.pointer(path) == plain_object.pointer(path));
        for rule in decision.applied.iter_mut().filter(|rule| rule.paths.is_empty()) {
            let twin = plain.applied.iter().find(|twin| (twin.policy, twin.rule) == (rule.policy, rule.rule));
            rule.paths.extend(twin.iter().flat_map(|twin| &twin.paths).filter(is_kept).cloned());
        }
        let is_fitting = carried.is_none() && decision.patch == plain.patch;
        let object = carried.unwrap_or(plain_object);
        if !is_fitting {
            self.fit(&mut decision.patch, Some(plain.patch), &object);
        }
        Ok(object)
    }

    /// The written object, with what a patch does to it once it has its defaults.
    fn carried(&self, patch: &[PatchOperation]) -> Result<Value, Fault> {
        if patch.is_empty() {
            return Ok(self.written.clone());
        }
        let sent = (self.complete)(self.written.clone());
        Ok(carry_over(self.written, &sent, &patched(&sent, patch)?))
    }

    /// Makes `patch` lead from the written object to `object`. A patch of the rules' own says more than a comparison.
    fn fit(&self, patch: &mut Vec<PatchOperation>, other: Option<Vec<PatchOperation>>, object: &Value) {
        let fits = |patch: &Vec<PatchOperation>| match patch.as_slice() {
            [] => self.written == object,
            patch => patched(self.written, patch).is_ok_and(|it| it == *object),
        };
        if !fits(patch) {
            *patch = other.filter(fits).unwrap_or_else(|| json_patch::diff(self.written, object).0);
        }
    }
}

/// Objects that take the place of a request's own.
struct Objects {
    subject: String,
    old_object: Option<String>,
}

impl Objects {
    fn new(subject: &Value, old_object: Option<Value>) -> serde_json::Result<Self> {
        Ok(Self {
            subject: serde_json::to_string(subject)?,
            old_object: old_object.as_ref().map(serde_json::to_string).transpose()?,
        })
    }

    fn request<'r>(&'r self, written: &Request<'r>) -> Request<'r> {
        let object = match written.operation {
            Operation::Delete => written.object,
            _ => Some(JsonText::new(&self.subject)),
        };
        let old_object = self.old_object.as_deref().map(JsonText::new).or(written.old_object);
        Request { object, old_object, ..written.clone() }
    }
}

/// Gives a trigger a stand-in for each field that only the API server can write, if a background rule reads it by name.
fn with_server_fields(mut trigger: Value, set: &PolicySet) -> Value {
    for (key, stand_in) in [("uid", "00000000-0000-0000-0000-000000000000"), ("resourceVersion", "1")] {
        let mut rules = set.policies().iter().flat_map(|policy| policy.background_rules());
        if rules.any(|(_, usage)| usage.spells_out(model::Input::Object, &["metadata", key]))
            && let Some(Value::Object(metadata)) = trigger.get_mut("metadata")
        {
            metadata.entry(key).or_insert(stand_in.into());
        }
    }
    trigger
}

/// Whether the keys that are written stay in their order, with no help from [`carry_over`].
fn keeps_the_order_of_keys(change: &PatchOperation) -> bool {
    match change {
        PatchOperation::Add(_) => true,
        PatchOperation::Replace(replace) => !replace.value.is_object() && !replace.value.is_array(),
        _ => false,
    }
}

fn patched(object: &Value, patch: &[PatchOperation]) -> Result<Value, json_patch::PatchError> {
    let mut object = object.clone();
    json_patch::patch(&mut object, patch).map(|()| object)
}

/// Null if there is none.
fn parse(object: Option<JsonText<'_>>) -> serde_json::Result<Value> {
    Ok(object.map(JsonText::parse).transpose()?.unwrap_or_default())
}
