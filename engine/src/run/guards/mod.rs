//! Applies [`crate::object::guards`] to what rules have done, and takes back what the API server would refuse.

mod corrections;
mod older_clusters;

use serde_json::Value;
use stile_lang::Budget;

use super::Session;
use crate::model::{Diagnostic, Tenancy, member};
use crate::object::AdmittedObject;
use crate::object::guards::{Earlier, Repeats, check_types, has_insertions, may_have_wrong_types};
use crate::object::patch::Mark;
use crate::policy::{CompiledRule, Policy};
use crate::step::Stop;

pub(crate) use corrections::guard_changes;
pub(crate) use older_clusters::guard_for_older_clusters;

/// Looks over what a rule has done since `mark`. After an error the caller undoes the rule.
pub(crate) async fn guard_rule(
    session: &mut Session<'_>,
    policy: &Policy,
    rule: &CompiledRule,
    mark: Mark,
) -> Result<(), Diagnostic> {
    if session.admitted.document.mark() == mark {
        return Ok(());
    }
    let (schema, field) = (session.request.schema(), rule.field.as_str());
    if session.request.may_hold_earlier_work()
        && has_insertions(&session.admitted.document, mark)
        && rule.properties.has_json_patch
    {
        let old = session.old_object().ok().flatten().unwrap_or_default();
        let earlier = if session.request.is_stored { Earlier::Anything } else { Earlier::Stored(&old) };
        let found = session.run_with_lookups(policy, field, |admitted, call| {
            Repeats::find(&admitted.document, mark, schema, earlier, call.budget).map_err(Stop::from)
        });
        let repeats = found.await?;
        session.warnings.extend(repeats.clashes.iter().map(|list| {
            format!("{}: an item for {list} was left out: a stored one has its name, but differs", policy.id)
        }));
        // The search has paid for this. The budgets could not run it twice, since it rewrites the history.
        let taken_back = repeats.take_back(&mut session.admitted.document, mark, &Budget::default());
        taken_back.map_err(|error| Diagnostic::new(field, error))?;
    }
    if may_have_wrong_types(&session.admitted.document, mark, schema) {
        let checked = session.run_with_lookups(policy, field, |admitted, call| {
            check_types(admitted, mark, schema, policy.semantics.writes_labels_as_text, field, call.budget)
                .map_err(Stop::Failed)
        });
        checked.await?;
    }
    check_namespace(&session.admitted, mark, field, &policy.tenancy)
}

/// Refuses a tenant's rule that has moved the object. A file that is applied afterwards would really go there.
fn check_namespace(
    admitted: &AdmittedObject<'_>,
    since: Mark,
    field: &str,
    tenancy: &Tenancy,
) -> Result<(), Diagnostic> {
    let Tenancy::Namespace(own) = tenancy else { return Ok(()) };
    let is_elsewhere = |namespace: &Value| !(namespace == own || namespace.is_null() || namespace == "");
    if admitted.metadata_changed_since(since, &["namespace"])
        && is_elsewhere(member(member(admitted.root(), "metadata"), "namespace"))
    {
        return Err(Diagnostic::new(
            field,
            "a namespaced policy may not move an object to another namespace",
        ));
    }
    Ok(())
}
