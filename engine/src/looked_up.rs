//! What a policy may look up in the cluster, worked out from its syntax trees.

use std::collections::BTreeSet;

use stile_api::normalized::{Document, Related};

use crate::CompiledPolicy;

/// Something in the cluster that a policy may look up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LookedUp {
    /// Objects of one kind.
    Kind {
        /// Such as `apps/v1`.
        api_version: String,
        /// Such as `Deployment`.
        kind: String,
        /// Whether they are searched by their labels, rather than named.
        is_search: bool,
    },
    /// A path of the API server.
    Path {
        /// The path, with [`LookedUp::VARIABLE`] in place of each variable.
        outline: String,
        /// Whether it is called with a body.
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
    pub(crate) fn core(kind: &str) -> Self {
        Self::Kind { api_version: "v1".to_owned(), kind: kind.to_owned(), is_search: false }
    }

    fn of_document(document: &Document) -> Option<Self> {
        match document {
            Document::Nothing | Document::Current | Document::Old | Document::Http(_) => None,
            Document::Owner => Some(Self::Owner),
            Document::Named { api_version, kind, .. } | Document::Labelled { api_version, kind, .. } => {
                let is_search = matches!(document, Document::Labelled { .. });
                Some(Self::Kind { api_version: api_version.clone(), kind: kind.clone(), is_search })
            }
        }
    }
}

impl CompiledPolicy {
    /// All that it may look up. That can be too much, and never too little.
    pub fn looked_up(&self) -> BTreeSet<LookedUp> {
        let policy = self.normalized();
        let references = policy.rules.iter().flat_map(|rule| rule.references.values());
        let mut all = self.looked_up_by_programs.clone();
        all.extend(references.filter_map(|reference| LookedUp::of_document(&reference.from)));
        all.extend(self.attachments_read().map(|related| match related {
            Related::Namespace => LookedUp::Namespace,
            Related::Node(_) => LookedUp::Node,
        }));
        all.extend(policy.http.credentials_secret.as_ref().map(|_| LookedUp::core("Secret")));
        all
    }
}
