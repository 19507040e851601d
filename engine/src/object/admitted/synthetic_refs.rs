//! Shows related objects under a top-level key, to the policies that have them and to no others.
//!
//! Later rules see what earlier ones did to them, with one exception: the platform's rules never see what a
//! tenant's did, or a tenant could switch them off by editing the copy of its Namespace.
//!
//! The platform and a tenant do not share a Node at all, since a tenant may see only a part of it.

use serde_json::{Map, Value};

use super::{AdmittedObject, restore};
use crate::model::{SYNTHETIC_REFS, SyntheticRefs, Tenancy};

/// One view of `syntheticRefs`.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    /// The object's own field of that name.
    Own,
    /// The related objects, as the platform's rules have left them.
    Shared,
    /// A copy of the shared view, made when a tenant's rule was first about to change it.
    Tenant,
}

/// The views of `syntheticRefs`, of which one at a time is in the object.
pub(super) struct RefViews {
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

impl RefViews {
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
            |views: &mut Self, node| restore(views.slot(views.view()).as_mut()?.as_object_mut()?, name, node);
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
        if self.ref_views.is_none() && tenancy.is_some() {
            self.ref_views = Some(RefViews {
                shown: Shown::Own,
                own: None,
                shared: Some(Map::new().into()),
                tenant: None,
                attached: Vec::new(),
                is_with_tenant: false,
                other_node: None,
            });
        }
        let (Some(views), Value::Object(root)) = (&mut self.ref_views, self.document.unrecorded()) else {
            return;
        };
        let Some(tenancy) = tenancy else { return views.show(Shown::Own, root) };
        if views.is_with_tenant != (*tenancy != Tenancy::Cluster) {
            views.show(Shown::Own, root);
            views.change_sides();
        }
        views.show(views.view(), root);
    }

    /// Gives tenants' rules a view of their own, before one of them changes the related objects. Says whether the view
    /// is new.
    pub(crate) fn fork_synthetic_refs(&mut self) -> bool {
        let Some(views) = self.ref_views.as_mut().filter(|views| views.shown == Shown::Shared) else {
            return false;
        };
        views.shared = self.document.root().get(SYNTHETIC_REFS).cloned();
        (views.tenant, views.shown) = (Some(None), Shown::Tenant);
        true
    }

    /// Drops the tenants' view once the rule that got it has been undone, so that tenants go on seeing what the
    /// platform's rules do.
    pub(crate) fn unfork_synthetic_refs(&mut self) {
        if let Some(views) = &mut self.ref_views {
            (views.shared, views.tenant, views.shown) = (None, None, Shown::Shared);
        }
    }

    /// Adds an object to every view of the related objects, one of which is shown, unless it has been added before.
    pub(crate) fn attach(&mut self, name: &'static str, object: impl FnOnce() -> Value) {
        let Some(views) = self.ref_views.as_mut().filter(|views| !views.attached.contains(&name)) else {
            return;
        };
        let object = object();
        views.attached.push(name);
        let hidden = views.shared.iter_mut().chain(views.tenant.iter_mut().flatten());
        for view in hidden.filter_map(Value::as_object_mut) {
            view.insert(name.to_owned(), object.clone());
        }
        if let Some(Value::Object(shown)) = self.document.unrecorded().get_mut(SYNTHETIC_REFS) {
            shown.insert(name.to_owned(), object);
        }
    }

    pub(crate) fn shows_synthetic_refs(&self) -> bool {
        self.ref_views.as_ref().is_some_and(|views| views.shown != Shown::Own)
    }
}
