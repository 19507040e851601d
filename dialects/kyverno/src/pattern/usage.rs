//! Which places of the object a pattern or a merge reads.

use serde_json::Value;
use stile_engine::model::{Input, Usage};

use super::without_anchor;

/// Notes the places of the object that a pattern or a merge speaks of, down to its first list.
pub(crate) fn note_places(usage: &mut Usage, value: &Value) {
    note_places_at(usage, &mut Vec::new(), value);
}

fn note_places_at<'v>(usage: &mut Usage, path: &mut Vec<&'v str>, value: &'v Value) {
    // A key with a variable in it may come to be any key.
    let is_fixed = |key: &String| !key.contains("{{");
    match value {
        Value::Object(members) if members.keys().all(is_fixed) => {
            for (key, member) in members {
                path.push(without_anchor(key));
                note_places_at(usage, path, member);
                path.pop();
            }
        }
        // These are the alternatives of an `anyPattern`.
        Value::Array(patterns) if path.is_empty() => {
            for pattern in patterns {
                note_places_at(usage, path, pattern);
            }
        }
        _ => usage.add(Input::Object, &*path),
    }
}
