//! An object's `metadata.managedFields` are often half of it, and rules hardly ever read them.

use serde_json::Value;

use crate::JsonText;
use crate::json_text::parse_text;
use crate::values::metadata_mut;

pub(crate) const MANAGED_FIELDS: &str = "managedFields";

/// The object without its managed fields, and those as text.
pub(super) fn without_managed_fields(
    text: JsonText<'_>,
) -> serde_json::Result<(Value, Option<JsonText<'_>>)> {
    let mut rest = String::new();
    let [managed_fields] = JsonText::take_apart(text.get(), "metadata", [MANAGED_FIELDS], &mut rest);
    let mut object = parse_text(if managed_fields.is_some() { &rest } else { text.get() })?;
    drop_managed_fields(&mut object);
    Ok((object, managed_fields))
}

/// Takes the managed fields out of an object, if it has any.
pub fn drop_managed_fields(object: &mut Value) {
    metadata_mut(object).and_then(|metadata| metadata.shift_remove(MANAGED_FIELDS));
}

pub(crate) fn is_to_managed_fields(path: &str) -> bool {
    path.split('/').take(3).eq(["", "metadata", MANAGED_FIELDS])
}
