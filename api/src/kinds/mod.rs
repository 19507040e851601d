//! What must be known about kinds without asking a cluster.

mod built_in;
mod dialect;
mod policy;
mod recovery;
mod table;
mod tenants;
mod workloads;

pub use built_in::{
    SUBRESOURCE_PAYLOADS, SubresourcePayload, built_in_kinds, is_built_in, is_cluster_scoped,
    is_spared_by_wildcards, is_subresource_payload,
};
pub use dialect::Dialect;
pub use policy::{Definition, KYVERNO_SUITE_GROUP, PolicyKind, Role, SUITE_KIND, is_policy_or_its_crd};
pub use recovery::{is_needed_to_recover, is_spared_by_placeholders};
pub use tenants::{RBAC_GROUP, bounds_tenants, is_built_in_group};
pub use workloads::{WORKLOADS, Workload};

/// The group and the version of an `apiVersion`. The core group is `""`.
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// The name of a kind's resource. For a kind that is not built in it is the usual one, though a CRD can choose another.
pub fn plural_of(kind: &str) -> String {
    let mut built_in =
        crate::schema::Kind::all().iter().filter(|known| known.name.eq_ignore_ascii_case(kind));
    if let Some(plural) = built_in.find_map(|known| known.plural) {
        return plural.to_owned();
    }
    let singular = kind.to_ascii_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "ch", "sh"].iter().any(|end| singular.ends_with(end)) => singular + "es",
        _ => singular + "s",
    }
}

/// The label in which every Namespace has its own name.
pub const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// The lists of a pod spec whose containers are there from its creation.
pub const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

/// The group of every kubelet.
pub const NODES_GROUP: &str = "system:nodes";

/// What the labels start with that record who generated an object, and from what.
pub const OWNERSHIP_PREFIX: &str = "generate.kyverno.io/";

/// The field manager of a generated object.
pub const GENERATE_MANAGER: &str = "stile-background";
/// The field manager of a server-side apply. It is Kyverno's, so that either can take back what the other has set.
pub const APPLY_MANAGER: &str = "kyverno-generate";
/// The field managers under which Stile and Kyverno write generated objects.
pub const GENERATE_MANAGERS: [&str; 4] =
    [GENERATE_MANAGER, APPLY_MANAGER, "background-controller", "kyverno"];

/// The user that a controller of Kubernetes runs as, unless it has a service account of its own.
pub const CONTROLLER_MANAGER: &str = "system:kube-controller-manager";

/// A field beside a policy's `spec` that no CRD declares. The webhook adds it to an update of Stile's annotations, so
/// that the API server starts a new generation before it prunes the field.
pub const REVISION_FIELD: &str = "stileRevision";
