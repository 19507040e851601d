//! Shows related objects under a top-level key, to the policies that have them and to no others.
//!
//! Later rules see what earlier ones did to them, with one exception: the platform's rules never see what a
//! tenant's did, or a tenant could switch them off by editing the copy of its Namespace.
//!
//! The platform and a tenant do not share a Node at all, since a tenant may see only a part of it.

use serde_json::{Map, Value};

use super::{AdmittedObject, restore};
use crate::model::{SYNTHETIC_REFS, SyntheticRefs, Tenancy};

#[derive(Clone, Copy, PartialEq)]
enum Shown {
    /// The object's own field of that name.
    Own,
    Shared,
    /// A copy of the shared one, made when a tenant's rule was first about to change it.
    Tenant,
}

pub(super) struct Mount {
    /// The view that is in the document. The others are kept here.
    shown: Shown,
    own: Option<Value>,
    shared: Option<Value>,
    tenant: Option<Option<Value>>,
    /// The names of the objects that have been added.
    attached: Vec<&'static str>,
    /// Whether the last policy that was shown the related objects is a tenant's.
    is_with_tenant: bool,
    /// The Node of the other side, if that side has added one.
    other_node: Option<Option<Value>>,
}

impl Mount {
    fn slot(&mut self, view: Shown) -> &mut Option<Value> {
        match view {
            Shown::Own => &mut self.own,
            Shown::Shared => &mut self.shared,
            Shown::Tenant => self.tenant.get_or_insert_default(),
        }
    }

    /// The view of the last policy that was shown the related objects.
    fn view(&self) -> Shown {
        if self.is_with_tenant && self.tenant.is_some() { Shown::Tenant } else { Shown::Shared }
    }

    fn show(&mut self, wanted: Shown, root: &mut Map<String, Value>) {
        if wanted != self.shown {
            let value = self.slot(wanted).take();
            *self.slot(self.shown) = restore(root, SYNTHETIC_REFS, value);
            self.shown = wanted;
        }
    }

    /// Turns from the platform to a tenant or back, and exchanges their Nodes. No view may be shown.
    fn change_sides(&mut self) {
        let name = SyntheticRefs::NODE;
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

impl AdmittedObject<'_> {
    /// Shows the related objects as a policy of this tenancy sees them, or with none hides them.
    pub(crate) fn show_synthetic_refs(&mut self, tenancy: Option<&Tenancy>) {
        if self.mount.is_none() && tenancy.is_some() {
            self.mount = Some(Mount {
                shown: Shown::Own,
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
        let Some(tenancy) = tenancy else { return mount.show(Shown::Own, root) };
        if mount.is_with_tenant != (*tenancy != Tenancy::Cluster) {
            mount.show(Shown::Own, root);
            mount.change_sides();
        }
        mount.show(mount.view(), root);
    }

    /// Gives tenants' rules a view of their own, before one of them changes the related objects. Says whether it is new.
    pub(crate) fn fork_synthetic_refs(&mut self) -> bool {
        let Some(mount) = self.mount.as_mut().filter(|mount| mount.shown == Shown::Shared) else {
            return false;
        };
        mount.shared = self.document.root().get(SYNTHETIC_REFS).cloned();
        (mount.tenant, mount.shown) = (Some(None), Shown::Tenant);
        true
    }

    /// Takes that back, once the rule has been undone, so that tenants go on seeing what the platform's rules do.
    pub(crate) fn unfork_synthetic_refs(&mut self) {
        if let Some(mount) = &mut self.mount {
            (mount.shared, mount.tenant, mount.shown) = (None, None, Shown::Shared);
        }
    }

    /// Adds an object to every view of the related objects, one of which is shown, unless it has been added before.
    pub(crate) fn attach(&mut self, name: &'static str, object: impl FnOnce() -> Value) {
        let Some(mount) = self.mount.as_mut().filter(|mount| !mount.attached.contains(&name)) else { return };
        let object = object();
        mount.attached.push(name);
        let hidden = mount.shared.iter_mut().chain(mount.tenant.iter_mut().flatten());
        for view in hidden.filter_map(Value::as_object_mut) {
            view.insert(name.to_owned(), object.clone());
        }
        if let Some(Value::Object(shown)) = self.document.unrecorded().get_mut(SYNTHETIC_REFS) {
            shown.insert(name.to_owned(), object);
        }
    }

    pub(crate) fn shows_synthetic_refs(&self) -> bool {
        self.mount.as_ref().is_some_and(|mount| mount.shown != Shown::Own)
    }
}
