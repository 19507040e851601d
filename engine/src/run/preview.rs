//! What the background rules would write for one request, given what is stored. The commands show this.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use stile_api::kinds::OWNERSHIP_PREFIX;

use super::order::in_rule;
use super::redaction::public_change;
use super::{Context, Plan, plan};
use crate::model::{
    Address, Detail, Diagnostic, GroupVersionKind, Intent, JsonText, Mismatch, ObjectQuery, Operation,
    Request, RuleOutcome, Stage, is_label_value, metadata_text,
};
use crate::object::encode_string_data;
use crate::object::synchronized::Desired;
use crate::policy::{BackgroundRule, CompiledPolicy, CompiledRule, PolicySet};

/// What one background rule would do.
#[derive(Debug)]
pub struct Preview<'s> {
    /// What the rule wants.
    pub plan: Plan<'s>,
    /// What that comes to for each object. They may be shown only after [`Preview::hide_secrets`].
    pub writes: Vec<Write>,
}

/// What would become of one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// What would be done.
    pub verb: Verb,
    /// The object as it is stored, or null if it is not. Of one that is to be deleted, it has only the address.
    pub before: Value,
    /// The object as it would be, or null if it would be deleted.
    pub after: Value,
}

/// What would be done to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verb {
    /// The object would be created.
    Create,
    /// The stored object would be changed.
    Change,
    /// The object would be deleted.
    Delete,
    /// The object exists, and is either as the rule wants it or not synchronized.
    Leave,
}

impl Write {
    /// The object that the write is for.
    pub fn address(&self) -> Address<'_> {
        Address::of(if self.before.is_null() { &self.after } else { &self.before })
    }

    fn deletion(Address { api_version, kind, namespace, name }: Address<'_>) -> Self {
        let before = json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace, "name": name}});
        Self { verb: Verb::Delete, before, after: Value::Null }
    }
}

/// The verb and the object, as in `create Secret shop/pull`.
impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.verb {
            Verb::Create => "create",
            Verb::Change => "change",
            Verb::Delete => "delete",
            Verb::Leave => "leave",
        };
        write!(f, "{verb} {}", self.address())
    }
}

impl Preview<'_> {
    /// The writes that would take place.
    pub fn changes(&self) -> impl Iterator<Item = &Write> {
        self.writes.iter().filter(|write| write.verb != Verb::Leave)
    }

    /// Each of the rule's errors, after the name of its policy.
    pub fn errors(&self) -> impl Iterator<Item = String> {
        self.plan.all_errors().map(|error| format!("{}: {error:#}", self.plan.policy.normalized().id))
    }

    /// Hides what the Secrets among the writes hold. Where a Secret was read, the redactor does this and more.
    pub fn hide_secrets(&mut self) {
        for Write { before, after, .. } in &mut self.writes {
            (*before, *after) = public_change([before, after], [before, after]);
        }
    }
}

/// Gives a preview for each background rule of the set, in order. The request's object is the trigger as it is stored.
pub async fn preview<'s>(
    set: &'s PolicySet,
    request: &Request<'_>,
    context: Context<'_>,
) -> serde_json::Result<Vec<Preview<'s>>> {
    let mut previews = Vec::new();
    for policy in set.policies().iter().filter(|policy| !policy.background.is_empty()) {
        let plans = plan(set, policy, request, context).await?;
        let mut abandoned = abandoned(set, policy, request, context).await?.into_iter();
        let mut again = plan_again(set, &plans, request, context).await?.into_iter();
        for (mut plan, rule) in plans.into_iter().zip(&policy.background) {
            if plan.rule.task.repeats_admission() && !request.is_stored {
                plan.intents.clear();
            }
            if context.detail == Detail::Full && !policy.is_triggered_by(rule, request) {
                plan.outcome =
                    RuleOutcome::Unmatched(Mismatch::of_scope(Stage::Validate, policy, rule, request));
            }
            let makes_up_values = again.next().is_some_and(|again| again.intents != plan.intents);
            let mut writes = writes(&mut plan, rule, request, context).await;
            for write in writes.iter_mut().filter(|write| write.verb == Verb::Change) {
                if plan.rule.task.synchronized().is_some() && is_kept(&write.before, policy, makes_up_values)
                {
                    (write.verb, write.after) = (Verb::Leave, write.before.clone());
                }
            }
            writes.extend(abandoned.next().into_iter().flatten());
            previews.push(Preview { plan, writes });
        }
    }
    Ok(previews)
}

/// A second evaluation for a stored trigger, which shows the rules that make up values, such as passwords.
async fn plan_again<'s>(
    set: &'s PolicySet,
    plans: &[Plan<'s>],
    request: &Request<'_>,
    context: Context<'_>,
) -> serde_json::Result<Vec<Plan<'s>>> {
    let may_vary = |it: &&Plan<'_>| it.rule.task.synchronized().is_some() && !it.intents.is_empty();
    match plans.iter().find(may_vary).filter(|_| request.is_stored) {
        Some(first) => {
            plan(set, first.policy, request, Context { detail: Detail::Outcomes, ..context }).await
        }
        None => Ok(Vec::new()),
    }
}

/// Whether a stored object stays though it differs: it is another policy's, or has the values that were made up for it.
fn is_kept(stored: &Value, policy: &CompiledPolicy, makes_up_values: bool) -> bool {
    let label = |key| metadata_text(stored, &["labels", &format!("{OWNERSHIP_PREFIX}{key}")]);
    let Some(name) = label("policy-name") else { return false };
    let (id, namespace) = (&policy.normalized().id, label("policy-namespace").filter(|it| !it.is_empty()));
    match (namespace, id.namespace.as_deref()) {
        // A tenant's policy stands in the way of no cluster-wide one.
        (Some(_), None) => false,
        (namespace, own) if namespace == own && (name == id.name || !is_label_value(&id.name)) => {
            makes_up_values
        }
        _ => true,
    }
}

async fn writes(
    plan: &mut Plan<'_>,
    rule: &CompiledRule,
    request: &Request<'_>,
    context: Context<'_>,
) -> Vec<Write> {
    let mut writes = Vec::new();
    for intent in &plan.intents {
        writes.push(match intent {
            Intent::Generate { object, source } => {
                let stored = stored(object, plan.policy, context).await.unwrap_or_else(|cause| {
                    plan.errors.push(in_rule(rule, Diagnostic::new(&rule.field, cause)));
                    None
                });
                generation(plan.rule, object, source.is_some(), stored.as_deref())
            }
            Intent::Change { target, changed, .. } => {
                Write { verb: Verb::Change, before: Value::clone(target), after: changed.clone() }
            }
            Intent::Delete => {
                let GroupVersionKind { group, version, kind } = &request.kind;
                let api_version = format!("{group}/{version}");
                let (api_version, name) = (api_version.trim_start_matches('/'), &request.name);
                let namespace = request.object_namespace().unwrap_or_default();
                Write::deletion(Address { api_version, kind, namespace, name })
            }
        });
    }
    writes
}

/// The object that has the address of a wanted one.
async fn stored(
    wanted: &Value,
    policy: &CompiledPolicy,
    context: Context<'_>,
) -> Result<Option<Arc<Value>>, String> {
    let address = Address::of(wanted);
    let found = context.lookups.object(&policy.normalized().tenancy, &ObjectQuery::source(address)).await;
    found.map_err(|cause| format!("cannot tell whether {address} exists: {cause}"))
}

fn generation(rule: &BackgroundRule, wanted: &Value, is_copy: bool, stored: Option<&Value>) -> Write {
    let Some(stored) = stored else {
        return Write { verb: Verb::Create, before: Value::Null, after: wanted.clone() };
    };
    let Address { api_version, kind, .. } = Address::of(wanted);
    let mut object = wanted.clone();
    if let Some(secret) = object.as_object_mut().filter(|_| (api_version, kind) == ("v1", "Secret")) {
        encode_string_data(secret);
    }
    let desired = rule.task.synchronized().map(|it| Desired {
        object: &object,
        is_copy,
        is_applied: it.applies_server_side,
    });
    match desired.filter(|desired| !desired.seems_met_by(stored)) {
        Some(desired) => Write { verb: Verb::Change, before: stored.clone(), after: desired.restore(stored) },
        None => Write { verb: Verb::Leave, before: stored.clone(), after: stored.clone() },
    }
}

/// For each rule of a policy, the deletions of what it kept synchronized for the old trigger and no longer wants.
async fn abandoned(
    set: &PolicySet,
    policy: &CompiledPolicy,
    request: &Request<'_>,
    context: Context<'_>,
) -> serde_json::Result<Vec<Vec<Write>>> {
    if request.old_object.is_none()
        || !request.sub_resource.is_empty()
        || !policy.normalized().background.iter().any(|rule| rule.task.synchronized().is_some())
    {
        return Ok(Vec::new());
    }
    let plans_for = async |object: Option<JsonText<'_>>| match object {
        Some(_) => {
            let stored =
                Request { operation: Operation::Create, object, old_object: None, ..request.clone() };
            plan(set, policy, &stored, Context { detail: Detail::Outcomes, ..context }).await
        }
        None => Ok(Vec::new()),
    };
    let (before, now) = (plans_for(request.old_object).await?, plans_for(request.object).await?);
    let still_wanted: HashSet<_> =
        now.iter().flat_map(|it| &it.intents).filter_map(Intent::object).map(Address::of).collect();
    let deletions = before.iter().enumerate().map(|(position, plan)| {
        let is_proven =
            plan.rule.task.synchronized().is_some() && now.get(position).is_none_or(Plan::proves_absence);
        let made = plan.intents.iter().filter_map(Intent::object).map(Address::of);
        made.filter(|it| is_proven && !still_wanted.contains(it)).map(Write::deletion).collect()
    });
    Ok(deletions.collect())
}
