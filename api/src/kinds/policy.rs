//! What Stile knows of a kind of policy before it reads any object of it.

use std::fmt;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps;
use kube::CustomResourceExt;
use kube::core::ApiResource;
use serde::{Serialize, Serializer};

use super::Dialect;
use crate::cel;

/// A kind of policy, or of what bears on policies: a template or a waiver. It displays as its unique name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PolicyKind(pub &'static Definition);

/// The names and the scope of one kind, as its CustomResourceDefinition has them.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Definition {
    /// The value of `kind`.
    pub name: &'static str,
    /// The API group.
    pub group: &'static str,
    /// The versions that Stile reads. It watches the first that the cluster serves.
    pub versions: &'static [&'static str],
    /// The name of the resource.
    pub plural: &'static str,
    /// Whether the kind's objects live in a namespace.
    pub is_namespaced: bool,
    /// The dialect that the kind belongs to. Stile's own kinds have none.
    pub dialect: Option<Dialect>,
    /// What the kind's objects are.
    pub role: Role,
}

/// What the objects of a kind are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// The objects have rules.
    Policy,
    /// The objects exempt requests from rules.
    Waiver,
    /// The objects are policies with parameters.
    Template,
    /// The objects fill in a template, and so come to rules.
    Instance,
    /// The objects have rules that only a binding puts in force.
    Bindable,
    /// The objects name a bindable policy, and so come to its rules.
    Binding,
    /// The objects name data that policies read.
    Data,
}

impl PolicyKind {
    /// The kind of policy with this API group and name, if Stile has a CRD for one.
    pub fn find(group: &str, kind: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == kind && known.group() == group)
    }

    /// Like [`Self::find`], but it finds Kubernetes' own kinds too.
    pub fn find_with_built_in(group: &str, kind: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .chain(Self::BUILT_IN)
            .find(|known| known.name() == kind && known.group() == group)
    }

    /// The value of `kind`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The name in messages and metrics. It has the group, as kubectl writes it, where an older kind has the same name.
    pub fn unique_name(self) -> &'static str {
        if self == Self::CEL_POLICY_EXCEPTION { "PolicyException.policies.kyverno.io" } else { self.name() }
    }

    /// The API group.
    pub fn group(self) -> &'static str {
        self.0.group
    }

    /// The resource, in the version that Stile prefers.
    pub fn resource(self) -> ApiResource {
        let Definition { name, group, versions, plural, .. } = *self.0;
        let version = versions.first().copied().unwrap_or_default();
        ApiResource::from_gvk_with_plural(&kube::core::GroupVersionKind::gvk(group, version, name), plural)
    }

    /// Whether Stile reads this version.
    pub fn has_version(self, version: &str) -> bool {
        self.0.versions.contains(&version)
    }

    /// The name of the kind's CustomResourceDefinition.
    pub fn crd_name(self) -> String {
        format!("{}.{}", self.0.plural, self.0.group)
    }

    /// Whether the kind's objects live in a namespace.
    pub fn is_namespaced(self) -> bool {
        self.0.is_namespaced
    }

    /// The dialect that the kind belongs to. Stile's own kinds have none.
    pub fn dialect(self) -> Option<Dialect> {
        self.0.dialect
    }

    /// Whether Stile defined the kind, so that no other engine can own it.
    pub fn is_own(self) -> bool {
        self.dialect().is_none()
    }

    /// Whether the kind's objects fill in a template.
    pub fn is_instance(self) -> bool {
        self.0.role == Role::Instance
    }

    /// Whether the kind's objects come to rules that run on requests.
    pub fn has_rules(self) -> bool {
        matches!(self.0.role, Role::Policy | Role::Instance | Role::Bindable | Role::Binding)
    }

    /// Whether the API server itself defines the kind and runs its objects.
    pub fn is_built_in(self) -> bool {
        Self::BUILT_IN.contains(&self)
    }

    /// The schema of an object of one of [`Self::BUILT_IN`].
    pub fn built_in_schema(self) -> Option<JSONSchemaProps> {
        let derived = match self {
            _ if self == Self::VALIDATING_ADMISSION_POLICY => cel::ValidatingAdmissionPolicy::crd(),
            _ if self == Self::VALIDATING_ADMISSION_POLICY_BINDING => {
                cel::ValidatingAdmissionPolicyBinding::crd()
            }
            _ if self == Self::MUTATING_ADMISSION_POLICY => cel::MutatingAdmissionPolicy::crd(),
            _ if self == Self::MUTATING_ADMISSION_POLICY_BINDING => {
                cel::MutatingAdmissionPolicyBinding::crd()
            }
            _ => return None,
        };
        derived.spec.versions.into_iter().next()?.schema?.open_api_v3_schema
    }

    /// For a kind of binding, the kind of policy that its objects name.
    pub fn bound_kind(self) -> Option<Self> {
        match self {
            _ if self == Self::VALIDATING_ADMISSION_POLICY_BINDING => Some(Self::VALIDATING_ADMISSION_POLICY),
            _ if self == Self::MUTATING_ADMISSION_POLICY_BINDING => Some(Self::MUTATING_ADMISSION_POLICY),
            _ => None,
        }
    }

    /// Whether the kind's policies delete objects on a schedule.
    pub fn is_scheduled(self) -> bool {
        [
            Self::CLUSTER_CLEANUP_POLICY,
            Self::CLEANUP_POLICY,
            Self::DELETING_POLICY,
            Self::NAMESPACED_DELETING_POLICY,
        ]
        .contains(&self)
    }

    /// Whether the kind's status has a `conditionStatus`.
    pub fn has_condition_status(self) -> bool {
        self.group() == Self::VALIDATING_POLICY.group() && self.has_rules()
    }
}

impl fmt::Display for PolicyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.unique_name())
    }
}

impl fmt::Debug for PolicyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.unique_name())
    }
}

impl Serialize for PolicyKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// Whether an object is a policy or the definition of a kind of policy. A policy that names no kinds
/// never applies to these, so that a bad one can always be repaired.
pub fn is_policy_or_its_crd(group: &str, kind: &str, name: &str) -> bool {
    PolicyKind::find(group, kind).is_some()
        || (group, kind) == ("apiextensions.k8s.io", "CustomResourceDefinition")
            && PolicyKind::ALL.iter().any(|kind| kind.crd_name() == name)
}

/// The kind of a suite for `stile test`. Suites are only ever files.
pub const SUITE_KIND: &str = "PolicyTest";
/// The API group of Kyverno's suites, and of the files that go with them.
pub const KYVERNO_SUITE_GROUP: &str = "cli.kyverno.io";
