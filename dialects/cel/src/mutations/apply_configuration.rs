//! The patch type ApplyConfiguration.

use json_patch::jsonptr::PointerBuf;
use serde_json::{Map, Value};
use stile_engine::object::patch::STRICT;
use stile_engine::step::{StepContext, Stop};

use super::merge::Merge;
use super::shape::Shape;
use super::types::refuse_wrong_types;

/// Merges the members of an `Object` into the object under review, or into the pod template at these keys. Without
/// `checks_types`, a value of the wrong type is left for the engine to refuse.
pub(super) fn apply(
    context: &mut StepContext<'_, '_>,
    mut members: Map<String, Value>,
    template: &[&str],
    checks_types: bool,
    field: &str,
) -> Result<(), Stop> {
    // The API server overwrites the kind, and a pod template has only these two of a Pod's members.
    members.retain(|key, _| match key.as_str() {
        "metadata" | "spec" => true,
        "apiVersion" | "kind" => false,
        _ => template.is_empty() || key != "status",
    });
    let wrap = |inner, key: &&str| Map::from_iter([((*key).to_owned(), Value::Object(inner))]);
    let (call, members) = (context.call, template.iter().rfold(members, wrap));
    let schema = context.schema();
    for (key, patch) in members {
        if checks_types {
            refuse_wrong_types(schema, PointerBuf::from_tokens([&key]).as_str(), &patch, field)?;
        }
        // Every kind has the same metadata, so a label needs no look-up.
        let root = match schema.is_custom_resource() && key != "metadata" {
            true => Shape::of_custom_resource(call, context.target_kind, field)?,
            false => Shape::BuiltIn(schema),
        };
        let patch = Value::from_iter([(key, patch)]);
        let mut merge = Merge { budget: call.budget, field, path: PointerBuf::new(), edits: Vec::new() };
        merge.check(&patch, root)?;
        merge.merge(context.object(), &patch, root)?;
        for edit in merge.edits {
            context.apply(edit, STRICT).map_err(|error| Stop::failed(field, error))?;
        }
    }
    Ok(())
}
