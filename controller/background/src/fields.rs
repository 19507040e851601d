//! Tells one version of a stored object from another.

use std::hash::{DefaultHasher, Hash, Hasher};

use k8s_openapi::jiff::Timestamp;
use serde_json::{Map, Value};
use stile_api::kinds::{APPLY_MANAGER, GENERATE_MANAGER};
use stile_engine::model::{items, member};

use crate::writer::TARGET_MANAGER;

/// The members of `metadata` that a write of the object itself can change, besides the annotations.
const WRITTEN_METADATA: [&str; 5] = ["uid", "labels", "finalizers", "ownerReferences", "deletionTimestamp"];

/// A hash of all that a write of the object itself can change. A new status leaves it as it is.
pub(crate) fn fingerprint(object: &Value) -> u64 {
    let members = object.as_object().into_iter().flatten();
    let content =
        members.filter(|(key, _)| !["apiVersion", "kind", "metadata", "status"].contains(&key.as_str()));
    let metadata = WRITTEN_METADATA.map(|key| (key, member(member(object, "metadata"), key)));
    let parts = content.map(|(key, value)| (key.as_str(), value)).chain(metadata).map(hash);
    // A sum does not depend on the order of the members.
    parts.chain(written_annotations(object).map(hash)).fold(0, u64::wrapping_add)
}

/// The annotations, but for those that came with a status. The controller of Deployments answers each change so, and a
/// rule that took that for a write would never rest.
fn written_annotations(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let metadata = member(object, "metadata");
    let of_a_status = |entry: &&Value| member(entry, "subresource") == "status";
    let entries = items(member(metadata, "managedFields")).iter().filter(of_a_status);
    let owned = Vec::from_iter(entries.filter_map(|it| it.pointer("/fieldsV1/f:metadata/f:annotations")));
    let annotations = member(metadata, "annotations").as_object().into_iter().flatten();
    annotations.filter(move |(key, _)| !owned.iter().any(|owned| owned.get(format!("f:{key}")).is_some()))
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The second of the last write of the object itself that its managed fields record, but for Stile's own.
pub(crate) fn last_written(object: &Value) -> Option<i64> {
    let entries = items(member(member(object, "metadata"), "managedFields")).iter();
    let is_own = |entry: &Value| {
        [GENERATE_MANAGER, APPLY_MANAGER, TARGET_MANAGER].iter().any(|own| member(entry, "manager") == own)
    };
    let entries = entries.filter(|entry| member(entry, "subresource").is_null() && !is_own(entry));
    entries.filter_map(|entry| member(entry, "time").as_str()?.parse().ok()).map(Timestamp::as_second).max()
}

/// Whether `stored` has each value that an update from `old` to `new` changes.
pub(crate) fn shows_update(old: &Value, new: &Value, stored: &Value) -> bool {
    let Some(members) = new.as_object().filter(|_| old != new) else { return old == new || new == stored };
    let mut keys = members.keys().chain(old.as_object().into_iter().flat_map(Map::keys));
    keys.all(|key| {
        ["managedFields", "resourceVersion", "generation"].contains(&key.as_str())
            || shows_update(member(old, key), member(new, key), member(stored, key))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_update_shows_only_if_each_of_its_changes_is_stored() {
        let (old, new) = (json!({"a": 1, "b": {"c": 1}, "d": 1}), json!({"a": 1, "b": {"c": 2}}));
        assert!(shows_update(&old, &new, &json!({"a": 5, "b": {"c": 2, "e": 1}})));
        assert!(!shows_update(&old, &new, &json!({"a": 1, "b": {"c": 2}, "d": 1})));
        assert!(!shows_update(&old, &new, &json!({"a": 1, "b": {"c": 3}})));
    }
}
