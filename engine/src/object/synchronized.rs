//! What a stored object is to become when a rule keeps it synchronized. The server and the previews both ask here.
//!
//! Only the fields that the rule sets or has set count, or defaults and other controllers would cause endless writes.
//! The exception is content in which an addition changes who may do what, and which no controller writes to.

use std::borrow::Cow;

use serde_json::{Map, Value};
use stile_api::kinds::{GENERATE_MANAGERS, RBAC_GROUP};
use stile_api::schema::Schema;
use stile_lang::Budget;

use super::guards::{Extras, is_stored_as};
use crate::model::{Address, GroupVersionKind, items, member, same_value};

/// An object as a synchronized rule wants it.
#[derive(Clone, Copy)]
pub struct Desired<'a> {
    /// The whole object.
    pub object: &'a Value,
    /// Whether it is the copy of another.
    pub is_copy: bool,
    /// Whether it is written with server-side apply, by which its rule has chosen to share it.
    pub is_applied: bool,
}

impl<'a> Desired<'a> {
    /// The stored object, brought in line.
    pub fn restore(self, stored: &Value) -> Value {
        let mut object = merged(stored, &self.own_content());
        if let Some(members) = object.as_object_mut() {
            for key in self.exclusive_members() {
                match self.object.get(key) {
                    Some(value) => members.insert((*key).to_owned(), value.clone()),
                    None => members.shift_remove(*key),
                };
            }
        }
        object
    }

    /// Whether the stored object is in line, as far as that can be told with no dry run. What it has besides is taken
    /// for a default, unless it is in an exclusive member and Kubernetes has no such default.
    pub fn seems_met_by(self, stored: &Value) -> bool {
        let GroupVersionKind { group, version, kind } = Address::of(self.object).group_version_kind();
        let (schema, content) = (Schema::of_kind(&group, &version, &kind), self.own_content());
        let is_alike = |wanted, stored, schema, extras| {
            is_stored_as(wanted, stored, schema, extras, &Budget::default()).is_ok_and(|it| it)
        };
        is_alike(&content, stored, schema, Extras::Any)
            && self.exclusive_members().iter().all(|key| {
                is_alike(member(self.object, key), member(stored, key), schema.member(key), Extras::Defaults)
            })
    }

    fn is_an_aggregated_role(self) -> bool {
        Address::of(self.object).kind == "ClusterRole" && !member(self.object, "aggregationRule").is_null()
    }

    /// The object, less the rules of an aggregated role, which are its controller's.
    fn own_content(self) -> Cow<'a, Value> {
        let mut content = Cow::Borrowed(self.object);
        if self.is_an_aggregated_role() {
            content.to_mut().as_object_mut().map(|members| members.shift_remove("rules"));
        }
        content
    }

    /// The members of the object to which nobody else may add.
    fn exclusive_members(self) -> &'static [&'static str] {
        let GroupVersionKind { group, kind, .. } = Address::of(self.object).group_version_kind();
        match (group.as_str(), kind.as_str()) {
            _ if self.is_applied => &[],
            // Who wrote an entry does not tell: one that had its value already is nobody's, and a revoked credential
            // would stay.
            ("", "Secret" | "ConfigMap") if self.is_copy => &["data", "binaryData"],
            ("", "ResourceQuota" | "LimitRange") => &["spec"],
            (RBAC_GROUP, _) if self.is_an_aggregated_role() => &["aggregationRule"],
            (RBAC_GROUP, "Role" | "ClusterRole") => &["rules", "aggregationRule"],
            (RBAC_GROUP, "RoleBinding" | "ClusterRoleBinding") => &["subjects"],
            // Cilium's kinds also take a list of specs.
            (_, kind) if kind.ends_with("NetworkPolicy") => &["spec", "specs"],
            _ => &[],
        }
    }
}

/// The stored object with the wanted fields, and without those that were generated before and are no longer wanted.
fn merged(stored: &Value, wanted: &Value) -> Value {
    let mut object = stored.clone();
    for entry in items(member(member(stored, "metadata"), "managedFields")) {
        let manager = member(entry, "manager").as_str().unwrap_or_default();
        if GENERATE_MANAGERS.contains(&manager) && member(entry, "subresource").is_null() {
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
pub fn holds(wanted: &Value, stored: &Value) -> bool {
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

    fn object(api_version: &str, kind: &str, mut content: Value) -> Value {
        (content["apiVersion"], content["kind"]) = (api_version.into(), kind.into());
        content
    }

    #[test]
    fn an_addition_that_widens_access_is_taken_away() {
        let (rbac, user) = ("rbac.authorization.k8s.io/v1", json!({"kind": "User", "name": "a"}));
        for (api_version, kind, wanted, stored) in [
            (
                "networking.k8s.io/v1",
                "NetworkPolicy",
                json!({"spec": {"podSelector": {}}}),
                json!({"spec": {"podSelector": {}, "ingress": [{}]}}),
            ),
            ("cilium.io/v2", "CiliumNetworkPolicy", json!({"spec": {}}), json!({"spec": {}, "specs": [{}]})),
            (
                "v1",
                "ResourceQuota",
                json!({"spec": {"hard": {"pods": "1"}}}),
                json!({"spec": {"hard": {"pods": "1"}, "scopes": ["BestEffort"]}}),
            ),
            (rbac, "RoleBinding", json!({}), json!({"subjects": [user]})),
            (rbac, "ClusterRole", json!({}), json!({"aggregationRule": {"clusterRoleSelectors": [{}]}})),
        ] {
            let (wanted, stored) = (object(api_version, kind, wanted), object(api_version, kind, stored));
            let desired = Desired { object: &wanted, is_copy: false, is_applied: false };
            assert_eq!(desired.restore(&stored), wanted, "{kind}");
            assert!(!desired.seems_met_by(&stored), "{kind}");
            assert_eq!(Desired { is_applied: true, ..desired }.restore(&stored), stored, "{kind}");
        }
    }

    #[test]
    fn the_rules_of_an_aggregated_role_are_left_to_its_controller() {
        let role = |rules: Value| {
            let content = json!({"aggregationRule": {"clusterRoleSelectors": [{}]}, "rules": rules});
            object("rbac.authorization.k8s.io/v1", "ClusterRole", content)
        };
        let (wanted, stored) = (role(json!([])), role(json!([{"verbs": ["get"]}])));
        assert_eq!(Desired { object: &wanted, is_copy: false, is_applied: false }.restore(&stored), stored);
    }

    #[test]
    fn defaults_and_what_controllers_add_are_no_difference() {
        let selectors = json!({"clusterRoleSelectors": [{"matchLabels": {"a": "b"}}]});
        for (api_version, kind, wanted, stored) in [
            (
                "networking.k8s.io/v1",
                "NetworkPolicy",
                json!({"spec": {"ingress": [{"ports": [{"port": 80}]}]}}),
                json!({"spec": {"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{"ports": [{"port": 80, "protocol": "TCP"}]}]}}),
            ),
            (
                "v1",
                "ResourceQuota",
                json!({"spec": {"hard": {"cpu": 0.5}}}),
                json!({"spec": {"hard": {"cpu": "500m"}}}),
            ),
            (
                "v1",
                "ConfigMap",
                json!({"data": {"a": "1"}}),
                json!({"data": {"a": "1", "ca.crt": "injected"}}),
            ),
            (
                "rbac.authorization.k8s.io/v1",
                "ClusterRole",
                json!({"aggregationRule": selectors, "rules": []}),
                json!({"aggregationRule": selectors, "rules": [{"verbs": ["get"]}]}),
            ),
        ] {
            let (wanted, stored) = (object(api_version, kind, wanted), object(api_version, kind, stored));
            assert!(
                Desired { object: &wanted, is_copy: false, is_applied: false }.seems_met_by(&stored),
                "{kind}"
            );
        }
    }
}
