//! Shows related objects under a top-level key, to the policies that have them and to no others.

use serde_json::{Map, Value};

use super::{Subject, restore};

pub(super) struct Mount {
    key: &'static str,
    is_shown: bool,
    /// The attachments while they are hidden, and the object's own field while they are shown.
    other: Option<Value>,
}

impl Subject<'_> {
    /// Shows the attachments under `key`, or hides them. Rules' changes to them last for the request.
    pub(crate) fn show_attachments(&mut self, key: Option<&'static str>) {
        if let (None, Some(key)) = (&self.mount, key) {
            self.mount = Some(Mount { key, is_shown: false, other: Some(Map::new().into()) });
        }
        if let (Some(mount), Value::Object(root)) = (&mut self.mount, self.document.unrecorded())
            && mount.is_shown != key.is_some()
        {
            mount.other = restore(root, mount.key, mount.other.take());
            mount.is_shown = key.is_some();
        }
    }

    /// Adds an object to the attachments that are shown.
    pub(crate) fn attach(&mut self, name: &str, object: Value) {
        let attachments = self.mounted_key().and_then(|key| self.document.unrecorded().get_mut(key));
        if let Some(Value::Object(attachments)) = attachments {
            attachments.insert(name.to_owned(), object);
        }
    }

    pub(crate) fn mounted_key(&self) -> Option<&'static str> {
        self.mount.as_ref().filter(|mount| mount.is_shown).map(|mount| mount.key)
    }
}
