//! What sort of call the API server makes.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An operation of the API server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    /// A new object.
    Create,
    /// Any change to an object.
    Update,
    /// A deletion.
    Delete,
    /// An exec, attach, port-forward or proxy.
    Connect,
}

impl Operation {
    /// Every operation.
    pub const ALL: [Self; 4] = [Self::Create, Self::Update, Self::Delete, Self::Connect];

    /// The operation as the API server spells it, such as `CREATE`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
            Self::Connect => "CONNECT",
        }
    }

    /// Whether a reply to this operation may carry a patch.
    pub fn can_be_patched(self) -> bool {
        matches!(self, Self::Create | Self::Update)
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One of the API server's two calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// The call to the mutating webhook, which may change the object.
    Mutate,
    /// The call to the validating webhook, which sees what every mutating webhook did.
    Validate,
}

impl Stage {
    /// Both calls, in order.
    pub const ALL: [Self; 2] = [Self::Mutate, Self::Validate];

    /// The name of the webhook's route for this call.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mutate => "mutate",
            Self::Validate => "validate",
        }
    }
}

/// Which policies a call is for, by their modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ModeFilter {
    /// Every policy.
    #[default]
    All,
    /// The policies that are enforced.
    Enforced,
    /// The policies in warn mode and in audit mode.
    Unenforced,
}
