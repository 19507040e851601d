//! Shows related objects under a top-level key, to the policies that have them and to no others.
//!
//! Later rules see what earlier ones did to them, with one exception: the platform's rules never see what a
//! tenant's did, or a tenant could switch them off by editing the copy of its Namespace.
//!
//! The platform and a tenant do not share a Node at all, since a tenant may see only a part of it.

use serde_json::{Map, Value};
use stile_api::normalized::{Policy, Reach, Related};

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
    /// Whether the last policy that was shown the attachments is a tenant's.
    is_with_tenant: bool,
    /// The Node of the other side, if that side has added one.
    other_node: Option<Option<Value>>,
}

impl Mount {
    fn slot(&mut self, view: View) -> &mut Option<Value> {
        match view {
            View::Own => &mut self.own,
            View::Shared => &mut self.shared,
            View::Tenant => self.tenant.get_or_insert_default(),
        }
    }

    /// The view of the last policy that was shown the attachments.
    fn view(&self) -> View {
        if self.is_with_tenant && self.tenant.is_some() { View::Tenant } else { View::Shared }
    }

    fn show(&mut self, wanted: View, root: &mut Map<String, Value>) {
        if wanted != self.shown {
            let value = self.slot(wanted).take();
            *self.slot(self.shown) = restore(root, self.key, value);
            self.shown = wanted;
        }
    }

    /// Turns from the platform to a tenant or back, and exchanges their Nodes. No view may be shown.
    fn change_sides(&mut self, node: Option<&'static str>) {
        let Some(name) = node else { return self.is_with_tenant = !self.is_with_tenant };
        let put =
            |mount: &mut Self, node| restore(mount.slot(mount.view()).as_mut()?.as_object_mut()?, name, node);
        let was_attached = self.attached.extract_if(.., |attached| *attached == name).count() > 0;
        let outgoing = put(self, None);
        let incoming = std::mem::replace(&mut self.other_node, was_attached.then_some(outgoing));
        self.is_with_tenant = !self.is_with_tenant;
        self.attached.extend(incoming.is_some().then_some(name));
        put(self, incoming.flatten());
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
                is_with_tenant: false,
                other_node: None,
            });
        }
        let (Some(mount), Value::Object(root)) = (&mut self.mount, self.document.unrecorded()) else {
            return;
        };
        let Some(Policy { reach, attachments: Some(attachments), .. }) = policy else {
            return mount.show(View::Own, root);
        };
        if mount.is_with_tenant != (*reach != Reach::Cluster) {
            let node = attachments.entries.iter().find(|(_, related)| matches!(related, Related::Node(_)));
            mount.show(View::Own, root);
            mount.change_sides(node.map(|(name, _)| *name));
        }
        mount.show(mount.view(), root);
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
