//! The name of a policy, and how far its power goes.

use std::fmt;
use stile_api::kinds::PolicyKind;

use serde::Serialize;

/// The name of a policy object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct PolicyId {
    /// Its kind, which has the API group too.
    pub kind: PolicyKind,
    /// Its namespace, if the kind has them.
    pub namespace: Option<String>,
    /// Its name.
    pub name: String,
}

impl PolicyId {
    /// `NAMESPACE/NAME`, or `NAME` alone.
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
    /// The platform's: the whole cluster.
    Cluster,
    /// A tenant's: this namespace.
    Namespace(String),
}

/// Whether what a policy finds takes effect. One that is not enforced is tried after all that are, on the object
/// that is about to be stored, so it can neither change their results nor use up their time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    /// It changes and refuses.
    Enforce,
    /// The client is told what it would have done.
    Warn,
    /// That is only recorded.
    Audit,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::Enforce, Self::Warn, Self::Audit];

    /// As the annotation spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Enforce => "enforce",
            Self::Warn => "warn",
            Self::Audit => "audit",
        }
    }
}
