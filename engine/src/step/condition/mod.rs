//! Tests on a request and its object.

mod compile;
mod holds;
mod mismatch;
pub(crate) mod unknown_namespace;

use std::sync::Arc;

use serde::Serialize;

use super::{NormalizedPredicate, Predicate};
use crate::model::{LabelTest, Operation, ResourceRule};

/// A test on a request and its object. `P` is the form of a dialect's own tests in it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Condition<P = Arc<dyn NormalizedPredicate>> {
    /// Every condition of the list holds. That is true of an empty list.
    All(Vec<Self>),
    /// At least one condition of the list holds. That is false of an empty list.
    Any(Vec<Self>),
    /// The inner condition does not hold.
    Not(Box<Self>),
    /// The inner condition does not hold. The dialect adds this to keep a cluster working, so it says nothing of what
    /// the rule is about.
    Unless(Box<Self>),
    /// The object has this API version and kind.
    Kind {
        /// The API version, such as `apps/v1`.
        api_version: String,
        /// The kind, such as `Deployment`.
        kind: String,
    },
    /// The request is in this namespace.
    Namespace(String),
    /// The object's labels pass every test.
    Labels(Vec<LabelTest>),
    /// The request is for one of these resources.
    Resources(Vec<ResourceRule>),
    /// The request has one of these operations.
    Operations(Vec<Operation>),
    /// Some text of the request matches one of these wildcards. A role must be one of them exactly.
    Glob(Attribute, Vec<String>),
    /// The object has a label that matches these wildcards for its key and its value.
    LabelGlob(String, String),
    /// The object has an annotation that matches these wildcards for its key and its value.
    AnnotationGlob(String, String),
    /// The inner condition holds of the object's Namespace, which counts as empty if there is none.
    OfNamespace(Box<Self>),
    /// The request does not say who makes it, which only one from a file can do.
    NoUser,
    /// A field is present and not null.
    Field {
        /// The keys that lead to the field, through maps only.
        path: Vec<String>,
        /// If given, the field must also be a scalar whose text is one of these.
        one_of: Option<Vec<String>>,
    },
    /// A dialect's own test holds.
    #[serde(untagged)]
    Custom(P),
}

/// A condition that is ready to be tested.
pub type CompiledCondition = Condition<Box<dyn Predicate>>;

impl Condition {
    /// The condition that holds for no request.
    pub const NEVER: Self = Self::Any(Vec::new());

    /// A dialect's own test, as a condition.
    pub fn custom(predicate: impl NormalizedPredicate) -> Self {
        Self::Custom(Arc::new(predicate))
    }

    /// The opposite of this condition.
    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }
}

/// What a [`Condition::Glob`] tests of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Attribute {
    /// The object's name, or its prefix while it has none.
    Name,
    /// The object's namespace, or the name of a Namespace.
    Namespace,
    /// The kind of each of the object's owners.
    OwnerKind,
    /// The requester's name.
    User,
    /// The requester's groups.
    Group,
    /// The Roles that the requester is bound to, each as `NAMESPACE:NAME`.
    Role,
    /// The ClusterRoles that the requester is bound to.
    ClusterRole,
}
