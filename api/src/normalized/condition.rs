//! Tests on a request and its object.

use serde::Serialize;

use super::{Criteria, KindPattern, LabelTest, Operation, Source};

/// A test on a request and its object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Condition {
    /// Every one holds. True when empty.
    All(Vec<Condition>),
    /// At least one holds. False when empty.
    Any(Vec<Condition>),
    /// It does not hold.
    Not(Box<Condition>),
    /// It does not hold. The dialect adds this to keep a cluster working, so it says nothing of what the rule is about.
    Unless(Box<Condition>),
    /// The object has this API version and kind.
    Kind {
        /// Such as `apps/v1`.
        api_version: String,
        /// Such as `Deployment`.
        kind: String,
    },
    /// The request is in this namespace.
    Namespace(String),
    /// The object's labels pass every test.
    Labels(Vec<LabelTest>),
    /// The request is for one of these.
    Kinds(Vec<KindPattern>),
    /// The request has one of these operations.
    Operations(Vec<Operation>),
    /// Some text of the request matches one of these wildcards. A role must be one of them exactly.
    Like(Trait, Vec<String>),
    /// The object has a label that matches these wildcards for its key and its value.
    LabelLike(String, String),
    /// Likewise for an annotation.
    AnnotationLike(String, String),
    /// This holds of the object's Namespace, which counts as empty if there is none.
    OfNamespace(Box<Condition>),
    /// The request does not say who makes it, which only one from a file can do.
    NoUser,
    /// These comparisons of variables hold.
    Criteria(Criteria),
    /// A field is present and not null.
    Field {
        /// Keys, through maps only.
        path: Vec<String>,
        /// If given, the field must also be a scalar whose text is one of these.
        one_of: Option<Vec<String>>,
    },
    /// An expression of the select language gives true, or gives values that pass a test. An
    /// expression that fails, or gives nothing, does not hold.
    Select {
        /// The expression.
        expression: Source,
        /// Whether every value must pass, rather than one.
        for_all: bool,
        /// The test on the text of each value.
        test: TextTest,
    },
}

impl Condition {
    /// Holds for no request.
    pub const NEVER: Self = Self::Any(Vec::new());

    /// The opposite of this condition.
    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }
}

/// Texts that a request has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Trait {
    /// The object's name, or its prefix while it has none.
    Name,
    /// Its namespace, or the name of a Namespace.
    Namespace,
    /// The kind of each of its owners.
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

/// A test on a text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum TextTest {
    /// Any text passes.
    Anything,
    /// It is one of these.
    OneOf(Vec<String>),
    /// This regex, in Go's syntax, finds a match in it.
    Regex(Source),
}
