//! Conditions for the writes of Kubernetes' own components, which rules leave alone unless they are about those.

use stile_api::kinds::{CONTROLLER_MANAGER, NODES_GROUP};
use stile_engine::object::guards::MIRROR_POD;
use stile_engine::step::{Attribute, Condition};

/// The controller manager has an account for each controller, unless it is told to use its own.
pub(crate) const DEPLOYMENT_CONTROLLERS: [&str; 2] =
    ["system:serviceaccount:kube-system:deployment-controller", CONTROLLER_MANAGER];

/// Holds for an object of this version and kind.
pub fn is_kind(api_version: &str, kind: &str) -> Condition {
    Condition::Kind { api_version: api_version.to_owned(), kind: kind.to_owned() }
}

/// Holds if a kubelet asks.
pub fn is_by_a_kubelet() -> Condition {
    Condition::Glob(Attribute::Group, vec![NODES_GROUP.to_owned()])
}

/// Holds for a Pod that only reports what a kubelet runs already.
pub fn is_a_mirror_pod() -> Condition {
    Condition::AnnotationGlob(MIRROR_POD.to_owned(), "*".to_owned())
}

/// Holds for a ReplicaSet whose Deployment has been judged. Anyone can write an owner, so this goes by who asks.
pub fn is_a_deployments_replica_set() -> Condition {
    let controller = Condition::Glob(Attribute::User, DEPLOYMENT_CONTROLLERS.map(str::to_owned).into());
    Condition::All(vec![is_kind("apps/v1", "ReplicaSet"), controller])
}

/// Holds for a ReplicaSet that names a Deployment as its owner. If its template came to differ from the Deployment's,
/// that would make ReplicaSets without end.
pub fn is_a_replica_set_of_a_deployment() -> Condition {
    let is_owned = Condition::Glob(Attribute::OwnerKind, vec!["Deployment".to_owned()]);
    Condition::All(vec![is_kind("apps/v1", "ReplicaSet"), is_owned])
}
