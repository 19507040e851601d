//! The name of a policy, and how far its power goes.

use std::fmt;

use serde::Serialize;
use stile_api::kinds::PolicyKind;

/// The name of a policy object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct PolicyId {
    /// The kind of the policy, which has the API group too.
    pub kind: PolicyKind,
    /// The namespace of the policy, if its kind is namespaced.
    pub namespace: Option<String>,
    /// The policy's `metadata.name`.
    pub name: String,
}

impl PolicyId {
    /// The policy as `NAMESPACE/NAME`, or as `NAME` if it has no namespace.
    pub fn qualified_name(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("{namespace}/{}", self.name),
            None => self.name.clone(),
        }
    }
}

impl fmt::Display for PolicyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.qualified_name())
    }
}

/// The most that a policy may change and read, whatever its scope and rules say.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Tenancy {
    /// A policy of the platform may act in the whole cluster.
    Cluster,
    /// A policy of a tenant may act only in this namespace.
    Namespace(String),
}

/// Whether what a policy finds takes effect. A policy that is not enforced runs after all that are, on the object that
/// is about to be stored, so it can neither change their results nor use up their time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    /// The policy changes objects and refuses requests.
    Enforce,
    /// The client is told what the policy would have done.
    Warn,
    /// What the policy would have done is only recorded.
    Audit,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::Enforce, Self::Warn, Self::Audit];

    /// The mode as the annotation spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Enforce => "enforce",
            Self::Warn => "warn",
            Self::Audit => "audit",
        }
    }
}
