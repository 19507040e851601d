//! What `generate` and `mutate.targets` are rendered to.

use serde::Serialize;

use super::{Block, Conditions, ContextEntry, Data, Mutation};

/// A block that makes objects.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Generation {
    /// What is made, with the loops around it.
    pub(crate) block: Block<Product>,
}

/// One object to make, or a set of copies.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Product {
    /// The path of the field in the policy.
    pub(crate) field: String,
    /// Where the object is made. Of a set of copies, only the namespace counts.
    pub(crate) at: Location,
    /// What is made there.
    pub(crate) content: Content,
}

/// The four texts that name an object. One that the policy leaves out is empty.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Location {
    /// The API version, such as `apps/v1`.
    pub(crate) api_version: Data,
    /// The kind, without a subresource.
    pub(crate) kind: Data,
    /// The namespace.
    pub(crate) namespace: Data,
    /// The name.
    pub(crate) name: Data,
}

/// What an object is made from.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Content {
    /// `data`: the policy spells the object out.
    Data(Data),
    /// `clone`: the object is a copy of this one.
    Clone(Box<Location>),
    /// `cloneList`: each of these is copied under its own name.
    CloneList(Vec<Sources>),
}

/// Stored objects of one kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Sources {
    /// The path of the field in the policy.
    pub(crate) field: String,
    /// The objects' kind, namespace and name. The last two may have wildcards, and one that is left out stands for all.
    pub(crate) at: Location,
    /// The selector for their labels.
    pub(crate) selector: Data,
}

/// A mutation of stored objects.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct TargetMutation {
    /// The entries of the rule's own `context`, which cannot read `target`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) entries: Vec<ContextEntry>,
    /// The rule is skipped unless these hold.
    pub(crate) preconditions: Conditions,
    /// The objects to change.
    pub(crate) targets: Vec<Targets>,
    /// What is done to each. It has no entries and no preconditions of its own.
    pub(crate) mutation: Mutation,
}

/// One item of `targets`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Targets {
    /// The objects that it names.
    pub(crate) objects: Sources,
    /// The subresource to write, which is empty for the object itself.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) subresource: String,
    /// The entries of its `context`, which are worked out for each object.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) entries: Vec<ContextEntry>,
    /// An object is skipped unless these hold.
    pub(crate) preconditions: Conditions,
}
