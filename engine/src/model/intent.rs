//! What a background rule wants of the cluster. The engine only computes it, and never writes.

use std::sync::Arc;

use serde_json::Value;

use super::metadata_text;

/// One write that a background rule wants for one trigger.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// This object is to exist.
    Generate {
        /// The whole object, without the labels that record who made it.
        object: Value,
        /// The stored object that it is a copy of, if it is one.
        source: Option<Arc<Value>>,
    },
    /// A stored object is to change.
    Change {
        /// The object as it was read.
        target: Arc<Value>,
        /// The subresource to write, such as `status`. It is empty for the object itself.
        subresource: String,
        /// What the object is to be, which differs from `target`.
        changed: Value,
    },
    /// The trigger itself is to be deleted.
    Delete,
}

impl Intent {
    /// Whether all that the write touches and copies lies in this namespace. A trigger is where its policy is.
    pub(crate) fn stays_in(&self, namespace: &str) -> bool {
        let is_inside = |object: &Value| metadata_text(object, &["namespace"]) == Some(namespace);
        match self {
            Self::Generate { object, source } => is_inside(object) && source.as_deref().is_none_or(is_inside),
            Self::Change { target, changed, .. } => is_inside(target) && is_inside(changed),
            Self::Delete => true,
        }
    }
}
