//! The objects of files that stand in for a cluster.

use std::collections::HashMap;

use serde_json::Value;
use stile_engine::model::{Address, Intent, Mode};
use stile_engine::run::{Preview, Verb};

use crate::Manifest;
use crate::as_written::carry_over;

/// The objects as they are written, so that what rules make of them can be shown without the API server's defaults.
#[derive(Default)]
pub struct WrittenObjects(HashMap<String, Value>);

/// What background rules want for one request. The objects may hold the values of Secrets.
#[derive(Default)]
pub struct Wanted {
    /// The objects that are to exist, whether or not they do already.
    pub generated: Vec<Value>,
    /// The stored objects that would change, as they would then be.
    pub targets: Vec<Value>,
    /// The objects that would be deleted, each as `Kind namespace/name`.
    pub deleted: Vec<String>,
}

impl WrittenObjects {
    /// Adds objects, and gives them as a cluster would hold them. Of two with one name, the later counts.
    pub fn store(&mut self, manifests: Vec<Manifest>, default_namespace: &str) -> Vec<Value> {
        let written = manifests.iter().map(|manifest| manifest.in_namespace(default_namespace));
        self.0.extend(written.map(|object| (key(&object), object)));
        manifests.into_iter().map(Manifest::into_stored).collect()
    }

    /// What the rules of enforced policies want.
    pub fn wanted(&self, previews: &[Preview<'_>]) -> Wanted {
        let mut wanted = Wanted::default();
        for preview in previews.iter().filter(|it| it.plan.policy.normalized().mode == Mode::Enforce) {
            for intent in &preview.plan.intents {
                let is_generated = matches!(intent, Intent::Generate { .. });
                if is_generated { &mut wanted.generated } else { &mut wanted.targets }
                    .extend(self.object_of(intent));
            }
            let deletions = preview.writes.iter().filter(|write| write.verb == Verb::Delete);
            wanted.deleted.extend(deletions.map(|write| write.address().to_string()));
        }
        wanted
    }

    /// The object that a rule wants, without the defaults that its source or its target got only by being stored.
    fn object_of(&self, intent: &Intent) -> Option<Value> {
        let (origin, wanted) = match intent {
            Intent::Generate { object, source } => (source.as_deref(), object),
            Intent::Change { target, changed, .. } => (Some(&**target), changed),
            Intent::Delete => return None,
        };
        let carried = origin.and_then(|stored| Some(carry_over(self.0.get(&key(stored))?, stored, wanted)));
        Some(carried.unwrap_or_else(|| wanted.clone()))
    }
}

fn key(object: &Value) -> String {
    let address = Address::of(object);
    format!("{} {address}", address.api_version)
}
