//! Compares a stored object with a wanted one, in only the fields that a rule sets or has set.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Map, Value};
use stile_engine::model::{items, member, same_value};

use crate::writer::{APPLY_MANAGER, FIELD_MANAGER};

/// The field managers under which Stile and Kyverno write generated objects.
const MANAGERS: [&str; 4] = [FIELD_MANAGER, APPLY_MANAGER, "background-controller", "kyverno"];
/// The members of `metadata` that a write of the object itself can change.
const WRITTEN_METADATA: [&str; 6] =
    ["uid", "labels", "annotations", "finalizers", "ownerReferences", "deletionTimestamp"];

/// A hash of all that a write of the object itself can change. A new status leaves it as it is.
pub(crate) fn fingerprint(object: &Value) -> u64 {
    let members = object.as_object().into_iter().flatten();
    let content =
        members.filter(|(key, _)| !["apiVersion", "kind", "metadata", "status"].contains(&key.as_str()));
    let metadata = WRITTEN_METADATA.map(|key| (key, member(member(object, "metadata"), key)));
    // A sum does not depend on the order of the members.
    content.map(|(key, value)| (key.as_str(), value)).chain(metadata).map(hash).fold(0, u64::wrapping_add)
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The stored object with the wanted fields, and without those that were generated before and are no longer wanted.
pub(crate) fn merged(stored: &Value, wanted: &Value) -> Value {
    let mut object = stored.clone();
    for entry in items(member(member(stored, "metadata"), "managedFields")) {
        let manager = member(entry, "manager").as_str().unwrap_or_default();
        if MANAGERS.contains(&manager) && member(entry, "subresource").is_null() {
            prune(&mut object, member(entry, "fieldsV1"), wanted);
        }
    }
    for (key, value) in wanted.as_object().into_iter().flatten() {
        match (key.as_str(), object.as_object_mut()) {
            ("status", _) | (_, None) => {}
            ("metadata", Some(members)) => merge_metadata(members.entry(key).or_insert(Value::Null), value),
            (_, Some(members)) => merge_member(members, key, value),
        }
    }
    object
}

/// Removes what `owned`, a set of managed fields, has and `wanted` lacks.
fn prune(object: &mut Value, owned: &Value, wanted: &Value) {
    let Some(members) = object.as_object_mut() else { return };
    for (key, below) in owned.as_object().into_iter().flatten() {
        // Controllers add their own items to these two lists, and rely on them.
        let key = key.strip_prefix("f:").filter(|key| !["finalizers", "ownerReferences"].contains(key));
        let Some((key, value)) = key.and_then(|key| Some((key, members.get_mut(key)?))) else { continue };
        let is_granular = value.is_object() && below.as_object().is_some_and(|below| !below.is_empty());
        if is_granular {
            prune(value, below, member(wanted, key));
        }
        // Others may have put members into a map that was generated empty.
        let is_shared = value.as_object().is_some_and(|rest| !rest.is_empty());
        if member(wanted, key).is_null() && !(is_granular && is_shared) {
            members.shift_remove(key);
        }
    }
}

fn merge_member(members: &mut Map<String, Value>, key: &str, wanted: &Value) {
    match (members.get_mut(key), wanted) {
        (_, Value::Null) => {}
        // An empty map is a value of its own, as in a selector for everything.
        (Some(Value::Object(stored)), Value::Object(wanted)) if !wanted.is_empty() => {
            wanted.iter().for_each(|(key, value)| merge_member(stored, key, value));
        }
        _ => drop(members.insert(key.to_owned(), wanted.clone())),
    }
}

/// In `metadata`, what others have added stays in lists too.
fn merge_metadata(stored: &mut Value, wanted: &Value) {
    let Some(members) = stored.as_object_mut() else { return };
    for (key, value) in wanted.as_object().into_iter().flatten() {
        match (members.get_mut(key), value) {
            (Some(Value::Array(stored)), Value::Array(wanted)) => {
                let missing: Vec<_> =
                    wanted.iter().filter(|item| !stored.iter().any(|it| holds(item, it))).collect();
                stored.extend(missing.into_iter().cloned());
            }
            (_, Value::Object(wanted)) if wanted.is_empty() => {}
            _ => merge_member(members, key, value),
        }
    }
}

/// Whether `stored` has all that `wanted` has. It may have more in any map, as the API server's defaults give it.
pub(crate) fn holds(wanted: &Value, stored: &Value) -> bool {
    match (wanted, stored) {
        (Value::Null, _) => true,
        (Value::Object(members), Value::Object(_) | Value::Null) => {
            members.iter().all(|(key, value)| holds(value, member(stored, key)))
        }
        (Value::Array(wanted), Value::Array(_) | Value::Null) => {
            wanted.len() == items(stored).len() && wanted.iter().zip(items(stored)).all(|(a, b)| holds(a, b))
        }
        _ => same_value(wanted, stored),
    }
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

/// Gives the copy of a Secret or a ConfigMap just the entries of its source. Who wrote an entry does not tell: one that
/// had its value already is nobody's, and a revoked credential would stay.
pub(crate) fn copy_entries(copy: &mut Value, wanted: &Value) {
    let Some(members) = copy.as_object_mut() else { return };
    for key in ["data", "binaryData"] {
        match wanted.get(key) {
            Some(entries) => members.insert(key.to_owned(), entries.clone()),
            None => members.shift_remove(key),
        };
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_was_generated_is_taken_away() {
        let owned = json!({
            "f:data": {".": {}, "f:kept": {}, "f:dropped": {}},
            "f:binaryData": {".": {}, "f:dropped": {}},
            "f:metadata": {"f:labels": {"f:old": {}}, "f:finalizers": {".": {}, "v:\"own\"": {}}},
        });
        let managed = json!([
            {"manager": "background-controller", "fieldsV1": owned},
            {"manager": "kubectl", "fieldsV1": {"f:data": {"f:added": {}}}},
        ]);
        let stored = json!({
            "metadata": {"labels": {"old": "", "team": "a"}, "finalizers": ["own", "other"], "managedFields": managed},
            "data": {"kept": "1", "dropped": "2", "added": "3"},
            "binaryData": {"dropped": "AA=="},
        });
        let wanted = json!({"metadata": {"labels": {"new": ""}, "annotations": {}}, "data": {"kept": "4"}});
        assert_eq!(
            merged(&stored, &wanted),
            json!({
                "metadata": {"labels": {"team": "a", "new": ""}, "finalizers": ["own", "other"], "managedFields": managed},
                "data": {"kept": "4", "added": "3"},
            })
        );
    }

    #[test]
    fn an_empty_selector_and_a_list_are_restored_whole() {
        let stored = json!({"spec": {"podSelector": {"matchLabels": {"a": "b"}}, "policyTypes": ["Egress"]}});
        let wanted = json!({"spec": {"podSelector": {}, "policyTypes": ["Ingress"]}});
        assert_eq!(merged(&stored, &wanted), wanted);
    }

    #[test]
    fn an_update_shows_only_if_each_of_its_changes_is_stored() {
        let (old, new) = (json!({"a": 1, "b": {"c": 1}, "d": 1}), json!({"a": 1, "b": {"c": 2}}));
        assert!(shows_update(&old, &new, &json!({"a": 5, "b": {"c": 2, "e": 1}})));
        assert!(!shows_update(&old, &new, &json!({"a": 1, "b": {"c": 2}, "d": 1})));
        assert!(!shows_update(&old, &new, &json!({"a": 1, "b": {"c": 3}})));
    }
}
