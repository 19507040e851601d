//! How much memory a parsed value takes, which may be forty times its text.

use serde_json::Value;

/// The bytes that a map spends on each member: a hash, a key, and a place in the map's index.
const MEMBER_BYTES: usize = 2 * size_of::<usize>() + size_of::<String>();
/// The fewest bytes that a map's index takes.
const INDEX_BYTES: usize = 64;

/// About how many bytes `value` and all that is in it take.
pub fn footprint(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(footprint).sum(),
            Value::Object(members) => {
                let each = members.iter().map(|(key, member)| MEMBER_BYTES + key.len() + footprint(member));
                INDEX_BYTES + each.sum::<usize>()
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => 0,
        }
}
