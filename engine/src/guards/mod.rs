//! Keeps rules from doing what Kubernetes would refuse, or could not recover from. The API server fails a
//! write whose patch it cannot accept, even when the webhook fails open.

mod alike;
mod corrections;
mod deletion;
mod exemption;
mod finalizer_removal;
mod immutable;
mod metadata_update;
mod older_clusters;
mod pod_update;
mod repeats;
mod scaling;
mod second_call;
mod types;

use serde_json::{Map, Value};
use stile_api::normalized::{Policy, Reach};
use stile_api::schema::Schema;
use stile_lang::Budget;

use crate::facts::Stop;
use crate::patch::Mark;
use crate::policy::CompiledRule;
use crate::session::Session;
use crate::steps::MutationStep;
use crate::subject::Subject;
use crate::{Problem, Request};
pub(crate) use alike::stores_alike;
pub(crate) use corrections::review_changes;
pub(crate) use exemption::{Exemption, Housekeeping};
pub use immutable::{ImmutableField, immutable_fields};
pub(crate) use older_clusters::review_for_older_clusters;
pub(crate) use repeats::{Earlier, Repeats};
pub(crate) use second_call::{Note, Trial, can_carry_a_note};
pub use types::{WrongType, wrong_types};

const FINALIZERS: &str = "finalizers";
/// What may differ in the metadata of an update without the client having changed it.
const METADATA_BOOKKEEPING: [&str; 4] = ["generation", "managedFields", "namespace", "resourceVersion"];
/// The annotation of a Pod that only reports what a kubelet runs from a file.
const MIRROR_POD: &str = "kubernetes.io/config.mirror";

/// Looks over what a rule has done since `mark`. After an error the caller undoes the rule.
pub(crate) async fn review_rule(
    session: &mut Session<'_>,
    policy: &Policy,
    compiled: &CompiledRule<MutationStep>,
    mark: Mark,
) -> Result<(), Problem> {
    if session.subject.document.mark() == mark {
        return Ok(());
    }
    let (schema, rule) = (schema_of(session.request), compiled.field.as_str());
    if session.request.may_hold_earlier_work()
        && repeats::has_insertions(&session.subject.document, mark)
        && compiled.steps.iter().any(MutationStep::has_json_patch)
    {
        let old = session.old_object().ok().flatten().unwrap_or_default();
        let earlier = if session.request.is_stored { Earlier::Anything } else { Earlier::Stored(&old) };
        let found = session.run_asking(policy, rule, |subject, setting| {
            Repeats::find(&subject.document, mark, schema, earlier, setting.budget).map_err(Stop::from)
        });
        let repeats = found.await?;
        session.warnings.extend(repeats.clashes.iter().map(|list| {
            format!("{}: an item for {list} was left out: a stored one has its name, but differs", policy.id)
        }));
        // The search has paid for this. The meter could not run it twice, since it rewrites the history.
        let taken_back = repeats.take_back(&mut session.subject.document, mark, &Budget::default());
        taken_back.map_err(|error| Problem::new(rule, error))?;
    }
    if types::are_suspect(&session.subject.document, mark, schema) {
        let checked = session.run_asking(policy, rule, |subject, setting| {
            types::check(subject, mark, schema, policy.writes_labels_as_text, rule, setting.budget)
                .map_err(Stop::Failed)
        });
        checked.await?;
    }
    check_namespace(&session.subject, mark, rule, &policy.reach)
}

pub(crate) fn schema_of(request: &Request<'_>) -> &'static Schema {
    Schema::of_kind(&request.kind.group, &request.kind.version, &request.kind.kind)
}

/// Whether one JSON pointer is at or under another.
fn is_within(path: &str, parent: &str) -> bool {
    path.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn overlap(a: &str, b: &str) -> bool {
    is_within(a, b) || is_within(b, a)
}

/// Refuses a tenant's rule that has moved the object. A file that is applied afterwards would really go there.
fn check_namespace(subject: &Subject<'_>, since: Mark, rule: &str, reach: &Reach) -> Result<(), Problem> {
    let Reach::Namespace(own) = reach else { return Ok(()) };
    let is_elsewhere = |namespace: &Value| !(namespace == own || namespace.is_null() || namespace == "");
    if subject.metadata_changed_since(since, &["namespace"])
        && is_elsewhere(member(member(subject.root(), "metadata"), "namespace"))
    {
        return Err(Problem::new(rule, "a namespaced policy may not move an object to another namespace"));
    }
    Ok(())
}

/// Whether a Deployment is the controller of an object, by the object's own account.
fn is_of_a_deployment(object: &Value) -> bool {
    items(member(member(object, "metadata"), "ownerReferences")).iter().any(|owner| {
        member(owner, "controller") == true
            && member(owner, "kind") == "Deployment"
            && member(owner, "apiVersion").as_str().is_some_and(|version| version.starts_with("apps/"))
    })
}

fn finalizers(object: &Value) -> &[Value] {
    items(member(member(object, "metadata"), FINALIZERS))
}

/// Null if there is none.
pub(crate) fn member<'v>(map: &'v Value, key: &str) -> &'v Value {
    map.get(key).unwrap_or(&Value::Null)
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn keys<'v>(a: &'v Value, b: &'v Value) -> impl Iterator<Item = &'v String> {
    let of = |map: &'v Value| map.as_object().into_iter().flat_map(Map::keys);
    of(a).chain(of(b).filter(|key| a.get(key).is_none()))
}

fn agree_but_for(a: &Value, b: &Value, ignored: &[&str]) -> bool {
    keys(a, b).all(|key| ignored.contains(&key.as_str()) || member(a, key) == member(b, key))
}
