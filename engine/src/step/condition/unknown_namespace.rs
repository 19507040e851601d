//! What can be said of a Namespace that no look-up finds, as when policies run on files.

use serde_json::{Value, json};
use stile_api::kinds::NAMESPACE_NAME_LABEL;

use super::{CompiledCondition, Condition};
use crate::model::{Diagnostic, Request};
use crate::step::{Stop, View};

/// What every Namespace of this name has. Null for an object that has no namespace.
pub(crate) fn outline(request: &Request<'_>) -> Value {
    let Some(name) = request.object_namespace() else { return Value::Null };
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {NAMESPACE_NAME_LABEL: name}}})
}

pub(crate) fn message(name: &str) -> String {
    format!(
        "only the name of the Namespace {name} is known; give its labels with --cluster, or `cluster` in a suite"
    )
}

/// Whether a selector holds, or an error if that depends on labels that are not known.
pub(super) fn holds(selector: &CompiledCondition, view: &View<'_>) -> Result<bool, Stop> {
    let view = View { object: &outline(view.call.request), ..*view };
    let Some(name) = view.call.request.object_namespace() else { return selector.holds(&view) };
    verdict(selector, &view)?.ok_or_else(|| Stop::Unanswered(Diagnostic::new(view.call.field, message(name))))
}

/// Whether a selector holds, or none if the name of the Namespace does not settle that.
fn verdict(selector: &CompiledCondition, view: &View<'_>) -> Result<Option<bool>, Stop> {
    let parts: Vec<_> = match selector {
        Condition::All(parts) => parts.iter().map(|part| verdict(part, view)).collect::<Result<_, _>>()?,
        Condition::Labels(tests) => tests
            .iter()
            .map(|test| (test.key == NAMESPACE_NAME_LABEL).then(|| test.passes(view.object)))
            .collect(),
        Condition::LabelGlob(key, _) => {
            vec![Some(selector.holds(view)?).filter(|holds| *holds || key == NAMESPACE_NAME_LABEL)]
        }
        _ => vec![None],
    };
    Ok(if parts.contains(&Some(false)) { Some(false) } else { (!parts.contains(&None)).then_some(true) })
}
