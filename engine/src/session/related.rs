//! The Namespace and the Node of the object under review.

use serde_json::Value;
use stile_api::normalized::{Policy, Related};

use super::Session;
use crate::compiler::Needs;
use crate::facts::{Setting, Stop};
use crate::lookup_cache::Lookup;
use crate::steps::unknown_namespace;
use crate::subject::Subject;
use crate::values::{metadata_mut, metadata_text};
use crate::{ObjectQuery, Problem};

/// Puts into the object those of the policy's attachments that a step may read.
pub(crate) fn attach(
    subject: &mut Subject<'_>,
    setting: Setting<'_>,
    needs: Needs,
    field: &str,
) -> Result<(), Stop> {
    let entries = setting.policy.attachments.iter().flat_map(|attachments| &attachments.entries);
    for (_, (name, related)) in entries.enumerate().filter(|(position, _)| needs.has(*position)) {
        let Some(query) = query(*related, subject, setting) else { continue };
        let found = setting.look_up(Lookup::Object(query))?.as_ref();
        let found = found.map_err(|error| {
            Stop::Unanswered(Problem::new(field, format!("cannot read the {name}: {error}")))
        })?;
        if let Some(object) = found {
            subject.attach(name, || as_attached(*related, object, setting.policy));
        } else if *related == Related::Namespace {
            subject.attach(name, || unknown_namespace::outline(setting.request));
            setting.parsed.lacks_namespace.get_or_init(|| ());
        }
    }
    Ok(())
}

fn query(related: Related, subject: &Subject<'_>, setting: Setting<'_>) -> Option<ObjectQuery> {
    match related {
        Related::Namespace => Some(ObjectQuery::related("Namespace", setting.request.object_namespace()?)),
        Related::Node(annotations) => {
            let name = subject.arrived_text(&["annotations", annotations.name])?;
            (setting.request.is_core("Pod") && !name.is_empty()).then(|| ObjectQuery::related("Node", &name))
        }
    }
}

/// A Namespace's copy of itself would only double what `$..` finds.
fn as_attached(related: Related, object: &Value, policy: &Policy) -> Value {
    let mut object = object.clone();
    let annotations = metadata_mut(&mut object).and_then(|metadata| metadata.get_mut("annotations"));
    if let (Related::Namespace, Some(Value::Object(annotations)), Some(copy)) =
        (related, annotations, &policy.mirror_annotation)
    {
        annotations.shift_remove(copy);
    }
    object
}

impl Session<'_> {
    /// KubeMod's rules go on without the labels of a Namespace that is not known, so the client is told.
    pub(crate) fn namespace_warning(&self) -> Option<String> {
        self.parsed
            .lacks_namespace
            .get()
            .and(self.request.object_namespace())
            .map(unknown_namespace::complaint)
    }

    /// A Namespace that cannot be read exempts nothing, or an outage would switch policies off.
    pub(super) async fn is_exempt_from(&mut self, policy: &Policy) -> bool {
        let Some((label, value)) = &policy.scope.exempt_label else { return false };
        let keys = ["labels", label.as_str()];
        if self.request.is_core("Namespace") {
            if policy.scope.exempt_label_must_be_stored {
                return matches!(self.old_object(), Ok(Some(old)) if metadata_text(&old, &keys) == Some(value));
            }
            return self.subject.arrived_text(&keys).as_ref() == Some(value);
        }
        // The conditions of the policy may have spent all that they had.
        self.meter.start_rule(&policy.reach);
        let has_label = self.run_asking(policy, "spec", |subject, setting| {
            let Some(query) = query(Related::Namespace, subject, setting) else { return Ok(false) };
            let found = setting.look_up(Lookup::Object(query))?;
            Ok(matches!(found, Ok(Some(namespace)) if metadata_text(namespace, &keys) == Some(value)))
        });
        has_label.await == Ok(true)
    }
}
