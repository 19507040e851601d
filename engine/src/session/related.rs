//! The Namespace and the Node of the object under review.

use std::sync::Arc;

use serde_json::Value;
use stile_api::normalized::{Policy, Related};

use super::Session;
use crate::compiler::Needs;
use crate::values::{metadata_mut, metadata_text};
use crate::{Found, LookupError, ObjectQuery, Problem};

impl Session<'_> {
    /// Looks up those of the policy's attachments that a step may read.
    pub(crate) async fn attach(&mut self, policy: &Policy, needs: Needs, field: &str) -> Result<(), Problem> {
        let entries = policy.attachments.iter().flat_map(|attachments| &attachments.entries);
        for (position, (name, related)) in entries.enumerate() {
            if !needs.has(position) {
                continue;
            }
            if !self.attached.iter().any(|(known, _)| known == related) {
                let found = self.find(*related, policy).await;
                let error = found.map(|object| object.map(|object| self.subject.attach(name, object))).err();
                self.attached.push((*related, error));
            } else if self.notes.is_some() {
                // It is remembered, so asking again only puts it in the trace.
                let _ = self.find(*related, policy).await;
            }
            if let Some((_, Some(error))) = self.attached.iter().find(|(known, _)| known == related) {
                return Err(Problem::new(field, format!("cannot read the {name}: {error}")));
            }
        }
        Ok(())
    }

    async fn find(&mut self, related: Related, policy: &Policy) -> Result<Option<Value>, LookupError> {
        match related {
            Related::Namespace => {
                Ok(self.namespace(policy).await?.map(Arc::unwrap_or_clone).map(|mut namespace| {
                    // Its copy of itself would only double what `$..` finds.
                    let annotations =
                        metadata_mut(&mut namespace).and_then(|metadata| metadata.get_mut("annotations"));
                    if let (Some(Value::Object(annotations)), Some(copy)) =
                        (annotations, &policy.mirror_annotation)
                    {
                        annotations.shift_remove(copy);
                    }
                    namespace
                }))
            }
            Related::Node(annotations) => {
                let name = self.subject.arrived_text(&["annotations", annotations.name]);
                let Some(name) = name.filter(|name| self.request.is_core("Pod") && !name.is_empty()) else {
                    return Ok(None);
                };
                let query = ObjectQuery::related("Node", &name);
                Ok(self.memory.object(&policy.reach, query).await?.map(Arc::unwrap_or_clone))
            }
        }
    }

    async fn namespace(&mut self, policy: &Policy) -> Found {
        let Some(name) = self.request.object_namespace() else { return Ok(None) };
        self.memory.object(&policy.reach, ObjectQuery::related("Namespace", name)).await
    }

    /// A Namespace that cannot be read exempts nothing, or an outage would switch policies off.
    pub(super) async fn is_exempt_from(&mut self, policy: &Policy) -> bool {
        let Some((label, value)) = &policy.scope.exempt_label else { return false };
        let keys = ["labels", label.as_str()];
        if self.request.is_core("Namespace") {
            return self.subject.arrived_text(&keys).as_ref() == Some(value);
        }
        matches!(self.namespace(policy).await, Ok(Some(namespace)) if metadata_text(&namespace, &keys) == Some(value))
    }
}
