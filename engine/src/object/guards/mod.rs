//! What Kubernetes accepts in an object, and in an update of one. The API server fails a write whose patch it cannot
//! accept, even when the webhook fails open.

mod alike;
mod immutable;
mod pod_update;
mod repeats;
mod types;
mod update;

use serde_json::{Map, Value};

use crate::model::{items, member};

pub use alike::{has_same_keys, is_same_item, item_key, list_keys};
pub use immutable::{ImmutableField, immutable_fields};
pub use types::{WrongType, wrong_types};

pub(crate) use alike::{Extras, is_default, is_stored_as, is_zero, stores_alike};
pub(crate) use immutable::{
    TEMPLATE_LABELS, has_fixed_selector, labels_for_selector, refused_changes_to_fields,
};
pub(crate) use pod_update::{
    EPHEMERAL_CONTAINERS, refused_changes_to_ephemeral_containers, refused_changes_to_pod,
};
pub(crate) use repeats::{Earlier, Repeats, has_insertions};
pub(crate) use types::{check_types, may_have_wrong_types};
pub(crate) use update::{Correction, Update, at};

pub(crate) const FINALIZERS: &str = "finalizers";
/// What may differ in the metadata of an update without the client having changed it.
pub(crate) const METADATA_BOOKKEEPING: [&str; 4] =
    ["generation", "managedFields", "namespace", "resourceVersion"];
/// The annotation of a Pod that only reports what a kubelet runs from a file.
pub const MIRROR_POD: &str = "kubernetes.io/config.mirror";

/// Whether one JSON pointer is at or under another.
pub(crate) fn is_within(path: &str, parent: &str) -> bool {
    path.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(crate) fn overlap(a: &str, b: &str) -> bool {
    is_within(a, b) || is_within(b, a)
}

/// Whether a Deployment is the controller of an object, by the object's own account.
pub(crate) fn is_of_a_deployment(object: &Value) -> bool {
    items(member(member(object, "metadata"), "ownerReferences")).iter().any(|owner| {
        member(owner, "controller") == true
            && member(owner, "kind") == "Deployment"
            && member(owner, "apiVersion").as_str().is_some_and(|version| version.starts_with("apps/"))
    })
}

pub(crate) fn finalizers(object: &Value) -> &[Value] {
    items(member(member(object, "metadata"), FINALIZERS))
}

pub(crate) fn keys<'v>(a: &'v Value, b: &'v Value) -> impl Iterator<Item = &'v String> {
    let of = |map: &'v Value| map.as_object().into_iter().flat_map(Map::keys);
    of(a).chain(of(b).filter(|key| a.get(key).is_none()))
}

pub(crate) fn agree_but_for(a: &Value, b: &Value, ignored: &[&str]) -> bool {
    keys(a, b).all(|key| ignored.contains(&key.as_str()) || member(a, key) == member(b, key))
}
