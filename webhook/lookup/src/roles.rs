//! Which roles a requester is bound to.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};
use stile_engine::model::{Requester, Tenancy};

/// What matters of a RoleBinding or a ClusterRoleBinding.
#[derive(Debug)]
pub(crate) struct Binding {
    pub(crate) namespace: Option<String>,
    pub(crate) is_to_cluster_role: bool,
    pub(crate) role: String,
    users: Vec<String>,
    groups: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    kind: String,
    name: String,
    namespace: Option<String>,
}

impl Binding {
    pub(crate) fn read(object: &Value, namespace: Option<&str>) -> Self {
        let reference = |value: &Value| Reference::deserialize(value).unwrap_or_default();
        let role = object.get("roleRef").map(reference).unwrap_or_default();
        let (mut users, mut groups) = (Vec::new(), Vec::new());
        for subject in object.get("subjects").and_then(Value::as_array).into_iter().flatten().map(reference) {
            let home = subject.namespace.as_deref().filter(|home| !home.is_empty()).or(namespace);
            match (subject.kind.as_str(), home) {
                ("User", _) => users.push(subject.name),
                ("Group", _) => groups.push(subject.name),
                ("ServiceAccount", Some(home)) => {
                    users.push(format!("system:serviceaccount:{home}:{}", subject.name))
                }
                _ => {}
            }
        }
        let is_to_cluster_role = role.kind == "ClusterRole";
        Self { namespace: namespace.map(str::to_owned), is_to_cluster_role, role: role.name, users, groups }
    }

    pub(crate) fn binds(&self, requester: &Requester) -> bool {
        self.users.contains(&requester.name)
            || self.groups.iter().any(|group| requester.groups.contains(group))
    }
}

/// The roles that the bindings give a requester. A tenant's policy learns nothing of the bindings in other namespaces.
pub(crate) fn of<'b>(
    requester: &Requester,
    tenancy: &Tenancy,
    bindings: impl Iterator<Item = &'b Binding>,
) -> Value {
    let (mut roles, mut cluster_roles) = (BTreeSet::new(), BTreeSet::new());
    for binding in bindings {
        match (&binding.namespace, tenancy) {
            _ if !binding.binds(requester) => {}
            (Some(namespace), Tenancy::Namespace(own)) if namespace != own => {}
            _ if binding.is_to_cluster_role => drop(cluster_roles.insert(&binding.role)),
            (namespace, _) => {
                roles.extend(namespace.iter().map(|namespace| format!("{namespace}:{}", binding.role)))
            }
        }
    }
    json!({"roles": roles, "clusterRoles": cluster_roles})
}
