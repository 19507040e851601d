//! The watch of policies, for the controller and for `stile-client`.

use futures::{Stream, StreamExt, stream};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use serde_json::Value;
use stile_api::change::Change;
use stile_api::kinds::{Dialect, PolicyKind};

use crate::discovery;
use crate::watch::{self, Event, Fault, FaultFilter, Scope};

/// What the watch reports about one kind of policy.
pub enum PolicyEvent {
    /// The stored policies have changed.
    Changed(Change),
    /// The API server has shown just now that changes will arrive.
    Alive,
    /// Changes may be missed until the next list has ended. A fault that repeats is reported once.
    Lost(Fault),
}

/// Follows the policies of these kinds for as long as the stream is read. A kind whose CRD is absent has none.
pub fn watch(
    client: &kube::Client,
    kinds: &[PolicyKind],
) -> impl Stream<Item = (PolicyKind, PolicyEvent)> + Send + Unpin + use<> {
    stream::select_all(kinds.iter().map(|kind| watch_kind(client.clone(), *kind).boxed()))
}

fn watch_kind(client: kube::Client, kind: PolicyKind) -> impl Stream<Item = (PolicyKind, PolicyEvent)> {
    let (mut faults, mut was_listed, mut was_absent) = (FaultFilter::default(), false, false);
    watch::follow_any(client, &kind.resource(), &other_versions(kind), Scope::All).flat_map(move |event| {
        let is_new_fault = faults.new_fault(&event).is_some();
        let is_absent = matches!(event, Event::Absent);
        if !std::mem::replace(&mut was_absent, is_absent) && is_absent {
            tracing::info!(kind = kind.unique_name(), "idle until its CRD is installed");
        }
        // The silence of a watch that never opens counts from its first list.
        let is_first_list = matches!(event, Event::ListEnded) && !std::mem::replace(&mut was_listed, true);
        let event = match event {
            Event::ListStarted => Some(PolicyEvent::Changed(Change::ListStarted)),
            Event::Stored(object) => trimmed(object).map(Change::Stored).map(PolicyEvent::Changed),
            Event::Deleted(object) => trimmed(object).map(Change::Deleted).map(PolicyEvent::Changed),
            Event::ListEnded => Some(PolicyEvent::Changed(Change::ListEnded)),
            Event::Alive | Event::Absent => Some(PolicyEvent::Alive),
            Event::Lost(fault) => is_new_fault.then_some(PolicyEvent::Lost(fault)),
        };
        let events = is_first_list.then_some(PolicyEvent::Alive).into_iter().chain(event);
        stream::iter(events.map(move |event| (kind, event)))
    })
}

/// The versions to fall back on where a cluster does not serve the one that Stile prefers. Only the kinds in CEL, and
/// GlobalContextEntry, have the same fields in all.
fn other_versions(kind: PolicyKind) -> Vec<ApiResource> {
    let are_alike = kind.dialect() == Some(Dialect::CEL) || kind == PolicyKind::GLOBAL_CONTEXT_ENTRY;
    let others = kind.0.versions.iter().skip(1).filter(|_| are_alike);
    let names = others.map(|version| GroupVersionKind::gvk(kind.group(), version, kind.name()));
    names.map(|name| ApiResource::from_gvk_with_plural(&name, kind.0.plural)).collect()
}

/// The kind's resource in each version that Stile asks a cluster for, the preferred one first.
pub fn resources_of(kind: PolicyKind) -> impl Iterator<Item = ApiResource> {
    [kind.resource()].into_iter().chain(other_versions(kind))
}

/// Makes a call in the first version of a kind in which it finds something, if there is one.
pub async fn in_served_version<T, Call: Future<Output = kube::Result<T>>>(
    client: &kube::Client,
    kind: PolicyKind,
    call: impl Fn(ApiResource) -> Call,
) -> kube::Result<Option<T>> {
    for resource in resources_of(kind) {
        match call(resource.clone()).await {
            Err(error) if discovery::shows_absence(client, &resource, &error).await => {}
            result => return result.map(Some),
        }
    }
    Ok(None)
}

/// A stored policy as JSON, without its `managedFields`, which are large and which nothing reads.
pub fn trimmed(mut object: DynamicObject) -> Option<Value> {
    object.metadata.managed_fields = None;
    serde_json::to_value(object).ok()
}
