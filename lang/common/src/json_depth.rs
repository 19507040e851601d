//! How deeply a JSON value nests, and how deeply it may.

use serde_json::Value;

/// How many levels of maps and lists a document may have. The JSON parser has the same limit.
pub const MAX_JSON_DEPTH: usize = 127;

/// How many levels of maps and lists a value has.
pub fn json_height(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(json_height).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(json_height).max().unwrap_or(0),
        _ => 0,
    }
}
