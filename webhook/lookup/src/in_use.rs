//! A table of things that exist only while somebody uses them.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, Weak};

use crate::lock;

/// Shared values by key. A value is dropped with its last user, so the table cannot grow with keys that are gone.
pub struct InUse<Key, Thing>(Mutex<HashMap<Key, Weak<Thing>>>);

impl<Key, Thing> Default for InUse<Key, Thing> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Key: Eq + Hash, Thing> InUse<Key, Thing> {
    /// Whether somebody holds the value of `key`.
    pub fn contains(&self, key: &Key) -> bool {
        lock(&self.0).get(key).is_some_and(|thing| thing.strong_count() > 0)
    }

    /// The value of `key`, which `make` gives if nobody holds one.
    pub fn get(&self, key: Key, make: impl FnOnce() -> Thing) -> Arc<Thing> {
        let mut table = lock(&self.0);
        if let Some(thing) = table.get(&key).and_then(Weak::upgrade) {
            return thing;
        }
        table.retain(|_, thing| thing.strong_count() > 0);
        let thing = Arc::new(make());
        table.insert(key, Arc::downgrade(&thing));
        thing
    }
}
