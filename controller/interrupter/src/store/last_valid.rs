//! Carries the last valid rules of a broken instance over a restart, in its status.
//!
//! Compiled rules cannot be stored, so the record holds the instance and the template that they came from. Later
//! releases must read it.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use stile_api::kinds::{PolicyKind, Role};
use stile_engine::model::{PolicyId, member, parse_json};

use super::{Outcome, PolicyStore};
use crate::{Allowance, Loader, Templates, meaningful_parts};

/// The JSON that a valid instance or template was loaded from.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    object: Arc<str>,
    /// An instance's template, unless that is built in.
    template: Option<Arc<str>>,
}

/// The templates of the records that one snapshot has restored, by their JSON. Many instances share each.
pub(super) type RestoredTemplates = HashMap<Arc<str>, Templates>;

impl PolicyStore {
    /// What a valid object has just been loaded from, if it is an instance or a template.
    pub(super) fn origin(&self, id: &PolicyId, object: &Value, outcome: &Outcome) -> Option<Origin> {
        if !matches!(id.kind.0.role, Role::Instance | Role::Template) {
            return None;
        }
        let (spec, annotations) = meaningful_parts(object);
        let annotations: Map<_, _> =
            annotations.into_iter().map(|(key, it)| (key.clone(), it.clone())).collect();
        let metadata = json!({"name": id.name, "namespace": id.namespace, "annotations": annotations});
        let template = outcome.template().and_then(|id| self.entries.get(id)?.outcome.origin.as_ref());
        Some(Origin {
            object: json!({"metadata": metadata, "spec": spec}).to_string().into(),
            template: template.map(|template| template.object.clone()),
        })
    }

    /// The record of an instance whose last valid rules are in force.
    pub(super) fn record(&self, uid: &str, outcome: &Outcome) -> Option<String> {
        let Origin { object, template } = outcome.origin.as_ref()?;
        let record =
            json!({"instance": **object, "template": template.as_deref(), "fingerprint": outcome.enforced});
        self.key.as_ref()?.encrypt(uid, &record.to_string())
    }

    /// Loads what a record holds, if Stile wrote it for this uid and there is room.
    pub(super) fn restore(
        &mut self,
        kind: PolicyKind,
        uid: &str,
        record: &str,
        mut allowance: Allowance,
    ) -> Option<Outcome> {
        let parse = |text: &str| parse_json(text.as_bytes(), usize::MAX).ok();
        let record = parse(&self.key.as_ref()?.decrypt(uid, record)?)?;
        let object = member(&record, "instance").as_str()?;
        let (mut template, mut templates) = (None, Templates::default());
        if let Some(text) = member(&record, "template").as_str() {
            let restored = self.restored_templates.entry(text.into());
            template = Some(restored.key().clone());
            templates.clone_from(restored.or_insert_with(|| {
                let mut only = Templates::default();
                let _ = only.load(&parse(text).unwrap_or_default(), &self.settings);
                only
            }));
        }
        let loaded = allowance.load(kind, &parse(object)?, Loader::new(&self.settings, &templates)).ok()?;
        // With the fingerprint that it had, this replica's hash agrees with those that have not restarted.
        let mut outcome =
            Outcome::new(Ok(loaded), member(&record, "fingerprint").as_u64()?, None, &self.settings);
        outcome.origin = Some(Origin { object: object.into(), template });
        Some(outcome)
    }
}
