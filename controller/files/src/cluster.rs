//! The objects of files that stand in for a cluster.

use std::collections::HashMap;

use serde_json::Value;
use stile_engine::model::{Address, Intent};

use crate::Manifest;
use crate::as_written::carry_over;

/// The objects as they are written, so that what rules make of them can be shown without the API server's defaults.
#[derive(Default)]
pub struct WrittenObjects(HashMap<String, Value>);

impl WrittenObjects {
    /// Adds objects, and gives them as a cluster would hold them. Of two with one name, the later counts.
    pub fn store(&mut self, manifests: Vec<Manifest>, default_namespace: &str) -> Vec<Value> {
        let written = manifests.iter().map(|manifest| manifest.in_namespace(default_namespace));
        self.0.extend(written.map(|object| (key(&object), object)));
        manifests.into_iter().map(Manifest::into_stored).collect()
    }

    /// The object that a rule wants, without the defaults that its source or its target got only by being stored.
    pub fn object_of(&self, intent: &Intent) -> Option<Value> {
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
