//! The patch type ApplyConfiguration.

use json_patch::jsonptr::PointerBuf;
use serde_json::{Map, Value};
use stile_engine::step::{StepContext, Stop};

use super::merge::Merge;
use super::shape::Shape;
use super::types::refuse_wrong_types;

/// Merges the members of an `Object` into the object under review, or into the pod template at these keys.
pub(super) fn apply(
    context: &mut StepContext<'_, '_>,
    mut members: Map<String, Value>,
    template: &[&str],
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
        let path = PointerBuf::from_tokens([&key]);
        refuse_wrong_types(schema, path.as_str(), &patch, field)?;
        // Every kind has the same metadata, so a label needs no look-up.
        let root = match schema.is_custom_resource() && key != "metadata" {
            true => Shape::of_custom_resource(call, context.target_kind, field)?,
            false => Shape::BuiltIn(schema),
        };
        let (patch, path) = (Value::from_iter([(key, patch)]), PointerBuf::new());
        let mut merge = Merge { context, field, path };
        merge.check(&patch, root)?;
        merge.merge(&patch, root)?;
    }
    Ok(())
}
