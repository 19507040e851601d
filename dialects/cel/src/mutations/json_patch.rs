//! The patch type JSONPatch.

use json_patch::PatchOperation;
use serde_json::{Map, Value};
use stile_engine::object::patch::{Action, CreateParents, Edit, PatchOptions};
use stile_engine::step::{StepContext, Stop};

use super::merge::unknown_field;
use super::shape::Shape;
use super::types::refuse_wrong_types;

const OPTIONS: PatchOptions = PatchOptions {
    create_parents: CreateParents::None,
    replace_adds: true,
    replace_root: true,
    remove_ignores_missing: false,
};

/// Makes the operations on the object under review, or on the pod template at these keys. A failed `test` drops them all.
/// With `refuses_unknown_fields`, a field that a built-in kind lacks is an error, as the API server's own policies have it.
pub(super) fn apply(
    context: &mut StepContext<'_, '_>,
    operations: Vec<Value>,
    template: &[&str],
    (checks_types, refuses_unknown_fields): (bool, bool),
    field: &str,
) -> Result<(), Stop> {
    let mark = context.document().mark();
    let prefix: String = template.iter().flat_map(|key| ["/", key]).collect();
    for (position, operation) in operations.into_iter().enumerate() {
        let edit = Edit::read(operation)
            .map_err(|cause| Stop::failed(field, format!("item {position}: {cause}")))?;
        let edits =
            if template.is_empty() { vec![edit] } else { under_template(edit, &prefix, context.object()) };
        match edits.into_iter().try_for_each(|edit| context.apply(edit, OPTIONS)) {
            Ok(()) => {}
            Err(error) if error.is_failed_test() => {
                context.undo_to(mark);
                return Ok(());
            }
            Err(error) => return Err(Stop::failed(field, error)),
        }
    }
    if !checks_types {
        return Ok(());
    }
    let schema = context.schema();
    for change in context.document().changes_since(mark) {
        // A later operation may have put it right, so what counts is the value that is there now.
        let path = change.path();
        let (PatchOperation::Add(_) | PatchOperation::Replace(_), Ok(value)) =
            (change, path.resolve(context.object()))
        else {
            continue;
        };
        stile_lang::charge_json(value, context.call.budget)?;
        refuse_wrong_types(schema, path.as_str(), value, field)?;
        if refuses_unknown_fields && !schema.is_custom_resource() {
            let unknown = |cause| Stop::failed(field, format!("{:.256}: {cause}", path.as_str()));
            let enter = |shape, step: json_patch::jsonptr::Token<'_>| child(shape, &step.decoded());
            path.tokens()
                .try_fold(Shape::BuiltIn(schema), enter)
                .and_then(|it| check_fields(value, it))
                .map_err(unknown)?;
        }
    }
    Ok(())
}

fn child<'s>(parent: Shape<'s>, step: &str) -> Result<Shape<'s>, String> {
    if parent.is_list() {
        return Ok(parent.items());
    }
    parent.member(step).ok_or_else(|| format!("`{step:.64}` {}", unknown_field(step, parent)))
}

fn check_fields(value: &Value, shape: Shape<'_>) -> Result<(), String> {
    match value {
        Value::Object(members) => {
            members.iter().try_for_each(|(key, value)| check_fields(value, child(shape, key)?))
        }
        Value::Array(items) => items.iter().try_for_each(|item| check_fields(item, shape.items())),
        _ => Ok(()),
    }
}

/// What an operation for a Pod comes to on a controller, whose pod template is at `prefix`.
fn under_template(Edit { path, action }: Edit, prefix: &str, object: &Value) -> Vec<Edit> {
    let is_in_template = |path: &str| matches!(path.split('/').nth(1), Some("metadata" | "spec"));
    // As in an expression, the kind, the name and the namespace are the controller's.
    let to_read = |path: String| match path.as_str() {
        "/metadata/name" | "/metadata/namespace" => path,
        _ if is_in_template(&path) => format!("{prefix}{path}"),
        _ => path,
    };
    let action = match action {
        Action::Test(_) => return vec![Edit { path: to_read(path), action }],
        // A template has no place for the rest of a Pod, which is changed when the Pod is created.
        _ if !is_in_template(&path) && (path.is_empty() || path.starts_with('/')) => return Vec::new(),
        Action::Copy { from } => Action::Copy { from: to_read(from) },
        Action::Move { from } => Action::Move { from: format!("{prefix}{from}") },
        action => action,
    };
    if !path.starts_with('/') {
        return vec![Edit { path, action }];
    }
    // Every Pod has metadata, but a template need not.
    let metadata = format!("{prefix}/metadata");
    let lacks_metadata =
        path.starts_with("/metadata/") && object.pointer(&metadata).is_none_or(Value::is_null);
    let parent = lacks_metadata.then(|| Edit { path: metadata, action: Action::Add(Map::new().into()) });
    parent.into_iter().chain([Edit { path: format!("{prefix}{path}"), action }]).collect()
}
