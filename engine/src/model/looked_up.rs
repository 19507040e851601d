//! What a policy may look up in the cluster, worked out from its syntax trees.

/// Something in the cluster that a policy may look up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LookedUp {
    /// Objects of one kind.
    Kind {
        /// The API version of the objects, such as `apps/v1`.
        api_version: String,
        /// The kind of the objects, such as `Deployment`.
        kind: String,
        /// Whether the objects are searched by their labels, rather than named.
        is_search: bool,
    },
    /// A path of the API server.
    Path {
        /// The path, with [`LookedUp::VARIABLE`] in place of each variable.
        outline: String,
        /// Whether the path is called with a body.
        is_post: bool,
    },
    /// The object's owner, whose kind is chosen by whoever writes the object.
    Owner,
    /// The object's Namespace.
    Namespace,
    /// The Node that a Pod names.
    Node,
    /// The roles that the requester is bound to.
    Roles,
}

impl LookedUp {
    /// Stands for a variable in the outline of a text. It is valid in any part of a URL.
    pub const VARIABLE: &str = "variable";

    /// An object of the core API group, by its name.
    pub fn core(kind: &str) -> Self {
        Self::Kind { api_version: "v1".to_owned(), kind: kind.to_owned(), is_search: false }
    }
}
