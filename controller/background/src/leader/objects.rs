//! What the leader remembers of generated objects: names and hashes, and none of their content.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::queue::Key;
use crate::kinds::ObjectRef;
use crate::ownership::Owner;

/// One generated object.
#[derive(Clone)]
pub(super) struct Tracked {
    /// The rule that holds the object, or else the one that its labels name.
    pub(super) owner: Arc<Owner>,
    /// The uid of its trigger.
    pub(super) trigger: Arc<str>,
    pub(super) hold: Option<Hold>,
}

/// The record that a synchronized rule has wanted an object in this term, and found or made it so.
#[derive(Clone)]
pub(super) struct Hold {
    pub(super) key: Key,
    /// The version of the policy that last wanted it.
    pub(super) version: u64,
    pub(super) uid: Arc<str>,
    /// The hash of what was wanted. None once it has been seen not to be.
    pub(super) wanted: Option<u64>,
    /// The fingerprint that the object then had. None once it is known to have another.
    pub(super) stored: Option<u64>,
}

#[derive(Default)]
pub(super) struct Objects {
    all: HashMap<ObjectRef, Tracked>,
    by_trigger: HashMap<Arc<str>, HashSet<ObjectRef>>,
    /// For each object that one rule has, the others that want it.
    pub(super) rivals: HashMap<ObjectRef, HashSet<Key>>,
    /// The objects that a rule is comparing or writing just now, and may not hold yet.
    pub(super) in_hand: Vec<(ObjectRef, Key)>,
}

impl Objects {
    pub(super) fn get(&self, name: &ObjectRef) -> Option<&Tracked> {
        self.all.get(name)
    }

    pub(super) fn hold_mut(&mut self, name: &ObjectRef) -> Option<&mut Hold> {
        self.all.get_mut(name)?.hold.as_mut()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&ObjectRef, &Tracked)> {
        self.all.iter()
    }

    pub(super) fn of_trigger(&self, uid: &str) -> impl Iterator<Item = (&ObjectRef, &Tracked)> {
        self.by_trigger.get(uid).into_iter().flatten().filter_map(|name| self.all.get_key_value(name))
    }

    pub(super) fn insert(&mut self, name: ObjectRef, tracked: Tracked) {
        self.remove(&name);
        self.by_trigger.entry(tracked.trigger.clone()).or_default().insert(name.clone());
        self.all.insert(name, tracked);
    }

    pub(super) fn remove(&mut self, name: &ObjectRef) {
        if let Some(Tracked { trigger, .. }) = self.all.remove(name)
            && self.by_trigger.get_mut(&trigger).is_some_and(|names| names.remove(name) && names.is_empty())
        {
            self.by_trigger.remove(&trigger);
        }
    }

    /// Forgets that a rule holds an object, and goes on knowing of its labels.
    pub(super) fn let_go(&mut self, name: &ObjectRef) {
        if let Some(tracked) = self.all.get_mut(name) {
            tracked.hold = None;
        }
    }
}
