//! Stile's custom resources as Rust types. This crate must not know how a rule runs.
//!
//! Apart from those of [`stile`], the groups, kinds and fields are those of the projects that defined them, so
//! existing policies load unchanged. Structs are `#[non_exhaustive]` because fields may be added: build one from its
//! `Default`, or deserialize it.
//!
//! ```
//! use stile_api::kubemod::{MatchItem, ModRule, ModRuleSpec, ModRuleType};
//!
//! let mut item = MatchItem::default();
//! item.select = "$.spec.hostNetwork".into();
//! let mut spec = ModRuleSpec::default();
//! spec.type_ = ModRuleType::Reject;
//! spec.match_ = vec![item];
//!
//! let rule = serde_json::to_value(ModRule::new("no-host-network", spec))?;
//! assert_eq!(rule["spec"]["match"][0]["select"], "$.spec.hostNetwork");
//! # Ok::<(), serde_json::Error>(())
//! ```

// It takes two printer columns of one type for a repeated attribute.
#![allow(clippy::duplicated_attributes)]

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;

pub mod cel;
pub mod kinitiras;
pub mod kubemod;
pub mod kyverno;
mod replacement;
mod status;
pub mod stile;

#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod change;
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod json;
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod kinds;
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod schema;

use replacement::{as_replacement, with_first_version};

pub use status::{BackgroundStatus, ConditionStatus, PolicyStatus, RuleStart};

/// The definition of every custom resource that Stile reads.
pub fn crds() -> Vec<CustomResourceDefinition> {
    let crds = [
        kubemod::ModRule::crd(),
        kinitiras::ClusterOverridePolicy::crd(),
        kinitiras::OverridePolicy::crd(),
        kinitiras::ClusterValidatePolicy::crd(),
        as_replacement(kyverno::ClusterPolicy::crd(), &["v2beta1"], "v1"),
        as_replacement(kyverno::Policy::crd(), &["v2beta1"], "v1"),
        with_first_version(as_replacement(kyverno::PolicyException::crd(), &["v2beta1"], "v2")),
        as_replacement(kyverno::GlobalContextEntry::crd(), &["v2beta1", "v2alpha1"], "v2beta1"),
        with_first_version(as_replacement(kyverno::ClusterCleanupPolicy::crd(), &["v2beta1"], "v2")),
        with_first_version(as_replacement(kyverno::CleanupPolicy::crd(), &["v2beta1"], "v2")),
        as_replacement(cel::DeletingPolicy::crd(), &["v1beta1", "v1alpha1"], "v1beta1"),
        as_replacement(cel::NamespacedDeletingPolicy::crd(), &["v1beta1"], "v1beta1"),
        as_replacement(cel::GeneratingPolicy::crd(), &["v1beta1", "v1alpha1"], "v1beta1"),
        as_replacement(cel::NamespacedGeneratingPolicy::crd(), &["v1beta1"], "v1beta1"),
        as_replacement(cel::ValidatingPolicy::crd(), &["v1beta1", "v1alpha1"], "v1beta1"),
        as_replacement(cel::NamespacedValidatingPolicy::crd(), &["v1beta1"], "v1beta1"),
        as_replacement(cel::MutatingPolicy::crd(), &["v1beta1", "v1alpha1"], "v1beta1"),
        as_replacement(cel::NamespacedMutatingPolicy::crd(), &["v1beta1"], "v1beta1"),
        as_replacement(cel::ImageValidatingPolicy::crd(), &["v1beta1", "v1alpha1"], "v1beta1"),
        as_replacement(cel::NamespacedImageValidatingPolicy::crd(), &["v1beta1"], "v1beta1"),
        as_replacement(cel::PolicyException::crd(), &["v1beta1", "v1alpha1"], "v1beta1"),
        stile::PolicyTemplate::crd(),
        stile::ClusterTemplatePolicy::crd(),
        stile::TemplatePolicy::crd(),
        stile::PolicyWaiver::crd(),
    ];
    crds.map(status::with_own_fields).into()
}

fn any_map(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

fn any_json(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"x-kubernetes-preserve-unknown-fields": true})
}
