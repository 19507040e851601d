//! Shows related objects under a top-level key, to the policies that have them and to no others.
//!
//! Later rules see what earlier ones did to them, with one exception: the platform's rules never see what a
//! tenant's did, or a tenant could switch them off by editing the copy of its Namespace.

use serde_json::{Map, Value};
use stile_api::normalized::{Policy, Reach};

use super::{Subject, restore};

#[derive(Clone, Copy, PartialEq)]
enum View {
    /// The object's own field of that name.
    Own,
    Shared,
    /// A copy of the shared one, made when a tenant's rule was first about to change it.
    Tenant,
}

pub(super) struct Mount {
    key: &'static str,
    /// The view that is in the document. The others are kept here.
    shown: View,
    own: Option<Value>,
    shared: Option<Value>,
    tenant: Option<Option<Value>>,
    /// The names of the objects that have been added.
    attached: Vec<&'static str>,
}

impl Mount {
    fn slot(&mut self, view: View) -> &mut Option<Value> {
        match view {
            View::Own => &mut self.own,
            View::Shared => &mut self.shared,
            View::Tenant => self.tenant.get_or_insert_default(),
        }
    }
}

impl Subject<'_> {
    /// Shows the attachments as this policy sees them, or hides them.
    pub(crate) fn show_attachments(&mut self, policy: Option<&Policy>) {
        let key = policy.and_then(|policy| policy.attachments.as_ref()).map(|attachments| attachments.key);
        if let (None, Some(key)) = (&self.mount, key) {
            self.mount = Some(Mount {
                key,
                shown: View::Own,
                own: None,
                shared: Some(Map::new().into()),
                tenant: None,
                attached: Vec::new(),
            });
        }
        let (Some(mount), Value::Object(root)) = (&mut self.mount, self.document.unrecorded()) else {
            return;
        };
        let wanted = match policy.filter(|_| key.is_some()).map(|policy| &policy.reach) {
            None => View::Own,
            Some(Reach::Namespace(_)) if mount.tenant.is_some() => View::Tenant,
            Some(_) => View::Shared,
        };
        if wanted != mount.shown {
            let value = mount.slot(wanted).take();
            *mount.slot(mount.shown) = restore(root, mount.key, value);
            mount.shown = wanted;
        }
    }

    /// Gives tenants' rules a view of their own, before one of them changes the attachments. Says whether it is new.
    pub(crate) fn fork_attachments(&mut self) -> bool {
        let Some(mount) = self.mount.as_mut().filter(|mount| mount.shown == View::Shared) else {
            return false;
        };
        mount.shared = self.document.root().get(mount.key).cloned();
        (mount.tenant, mount.shown) = (Some(None), View::Tenant);
        true
    }

    /// Takes that back, once the rule has been undone, so that tenants go on seeing what the platform's rules do.
    pub(crate) fn unfork_attachments(&mut self) {
        if let Some(mount) = &mut self.mount {
            (mount.shared, mount.tenant, mount.shown) = (None, None, View::Shared);
        }
    }

    /// Adds an object to every view of the attachments, one of which is shown, unless it has been added before.
    pub(crate) fn attach(&mut self, name: &'static str, object: impl FnOnce() -> Value) {
        let Some(mount) = self.mount.as_mut().filter(|mount| !mount.attached.contains(&name)) else { return };
        let object = object();
        mount.attached.push(name);
        let hidden = mount.shared.iter_mut().chain(mount.tenant.iter_mut().flatten());
        for view in hidden.filter_map(Value::as_object_mut) {
            view.insert(name.to_owned(), object.clone());
        }
        if let Some(Value::Object(shown)) = self.document.unrecorded().get_mut(mount.key) {
            shown.insert(name.to_owned(), object);
        }
    }

    pub(crate) fn mounted_key(&self) -> Option<&'static str> {
        self.mount.as_ref().filter(|mount| mount.shown != View::Own).map(|mount| mount.key)
    }
}
