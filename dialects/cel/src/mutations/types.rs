//! The types of what a mutation gives. Kubernetes checks most of them when it compiles a policy, and Stile when it runs one.

use serde_json::Value as Json;
use stile_api::schema::Schema;
use stile_cel::{List, Map, Value};
use stile_engine::object::guards::wrong_types;
use stile_engine::step::Stop;

/// Refuses anything but an `Object{}` whose structs are named after their fields.
pub(super) fn check_object(value: &Value<'_>) -> Result<(), String> {
    match value.type_name() {
        "Object" => check_names(value, None),
        other => {
            Err(format!("an ApplyConfiguration must give an Object{{}}, but this gives the type {other}"))
        }
    }
}

/// Refuses anything but a list of `JSONPatch{}`. The outermost struct of a value may have any name.
pub(super) fn check_operations(value: &Value<'_>) -> Result<(), String> {
    let wrong = |what| format!("a JSONPatch must give a list of JSONPatch{{}}, but this gives {what}");
    let Value::List(operations) = value else { return Err(wrong(format!("the type {}", value.type_name()))) };
    operations.iter().try_for_each(|operation| match &operation {
        Value::Map(members) if members.struct_name() == Some("JSONPatch") => match members.field("value") {
            // The API server does not look at the names in a list or a map here.
            Some(value) if value.type_name() != "list" => check_names(&value, None),
            _ => Ok(()),
        },
        other => Err(wrong(format!("an item of the type {}", other.type_name()))),
    })
}

/// Checks that each struct is named after the struct around it and its field there, which `place` has.
fn check_names(value: &Value<'_>, place: Option<(&str, &str)>) -> Result<(), String> {
    match value {
        Value::List(items @ List::Built(_)) => items.iter().try_for_each(|item| check_names(&item, place)),
        Value::Map(members @ Map::Built(_)) => {
            let name = members.struct_name();
            if let (Some(name), Some((parent, field))) = (name, place)
                && name.rsplit_once('.') != place
            {
                return Err(format!("{name:.256}{{}} stands where {parent:.256}.{field:.64}{{}} must"));
            }
            members.iter().try_for_each(|(key, member)| check_names(&member, name.zip(key.as_str())))
        }
        _ => Ok(()),
    }
}

/// Refuses a value that the API server could not decode at this pointer. The engine would do so too, but only after
/// the whole policy, when `failurePolicy: Ignore` could no longer keep its other mutations.
pub(super) fn refuse_wrong_types(
    object: &Schema,
    pointer: &str,
    value: &Json,
    field: &str,
) -> Result<(), Stop> {
    let mut first = None;
    wrong_types(object, pointer, value, |wrong| {
        first.get_or_insert_with(|| Stop::failed(field, wrong));
    });
    first.map_or(Ok(()), Err)
}
