//! What Stile knows of a kind of policy before it reads any object of it.

use std::fmt;

use kube::core::ApiResource;
use serde::{Serialize, Serializer};

use super::Dialect;

/// A kind of policy, or of what bears on policies: a template or a waiver. It displays as its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PolicyKind(pub &'static Definition);

/// The names and the scope of one kind, as its CustomResourceDefinition has them.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Definition {
    /// The value of `kind`.
    pub name: &'static str,
    /// The API group.
    pub group: &'static str,
    /// The versions that Stile reads. It watches the first.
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
}

impl PolicyKind {
    /// The kind of policy with this API group and name, if there is one.
    pub fn find(group: &str, kind: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == kind && known.group() == group)
    }

    /// The value of `kind`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The API group.
    pub fn group(self) -> &'static str {
        self.0.group
    }

    /// The resource, in the version that Stile watches.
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
        matches!(self.0.role, Role::Policy | Role::Instance)
    }
}

impl fmt::Display for PolicyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for PolicyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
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
