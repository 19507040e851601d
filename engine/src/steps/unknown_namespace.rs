//! What can be said of a Namespace that no look-up finds, as when policies run on files.

use serde_json::{Value, json};
use stile_api::kinds::NAMESPACE_NAME_LABEL;

use super::Test;
use crate::facts::{Facts, Stop};
use crate::{Problem, Request};

/// What every Namespace of this name has. Null for an object that has no namespace.
pub(crate) fn outline(request: &Request<'_>) -> Value {
    let Some(name) = request.object_namespace() else { return Value::Null };
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {NAMESPACE_NAME_LABEL: name}}})
}

pub(crate) fn complaint(name: &str) -> String {
    format!(
        "only the name of the Namespace {name} is known; give its labels with --cluster, or `cluster` in a suite"
    )
}

/// Whether a selector holds, or an error if that depends on labels that are not known.
pub(super) fn holds(selector: &Test, facts: &Facts<'_>) -> Result<bool, Stop> {
    let facts = Facts { object: &outline(facts.setting.request), ..*facts };
    let Some(name) = facts.setting.request.object_namespace() else { return selector.holds(&facts) };
    verdict(selector, &facts)?
        .ok_or_else(|| Stop::Unanswered(Problem::new(facts.setting.rule, complaint(name))))
}

/// None if the name does not settle it.
fn verdict(selector: &Test, facts: &Facts<'_>) -> Result<Option<bool>, Stop> {
    let parts: Vec<_> = match selector {
        Test::All(parts) => parts.iter().map(|part| verdict(part, facts)).collect::<Result<_, _>>()?,
        Test::Labels(tests) => tests
            .iter()
            .map(|test| (test.key == NAMESPACE_NAME_LABEL).then(|| test.passes(facts.object)))
            .collect(),
        Test::EntryLike { key, .. } => {
            vec![Some(selector.holds(facts)?).filter(|holds| *holds || key == NAMESPACE_NAME_LABEL)]
        }
        _ => vec![None],
    };
    Ok(if parts.contains(&Some(false)) { Some(false) } else { (!parts.contains(&None)).then_some(true) })
}
