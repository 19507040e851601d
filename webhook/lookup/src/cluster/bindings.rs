//! Every role binding of the cluster, kept from when a policy first asks for a requester's roles. No index of
//! the API server finds them by subject.

use std::collections::HashMap;

use futures::StreamExt;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use stile_cluster::watch::{Event, Fault, Scope};
use stile_engine::model::LookupError;
use tokio::sync::watch;

use super::api::explain_fault;
use crate::roles::Binding;

/// The bindings of one kind, by namespace and name. None while a list is awaited.
pub(super) type Known = Option<Result<Table, LookupError>>;
type Table = HashMap<(Option<String>, Option<String>), Binding>;

pub(super) async fn follow(client: kube::Client, kind: &str, known: watch::Sender<Known>) {
    let names = ApiResource::from_gvk(&GroupVersionKind::gvk("rbac.authorization.k8s.io", "v1", kind));
    let mut events = stile_cluster::watch::follow::<DynamicObject>(client, &names, Scope::All);
    let mut listing = None::<Table>;
    while let Some(event) = events.next().await.filter(|_| !known.is_closed()) {
        match event {
            Event::ListStarted => listing = Some(Table::new()),
            Event::ListEnded => drop(known.send_replace(listing.take().map(Ok))),
            Event::Stored(object) => {
                let binding = Binding::read(&object.data, object.metadata.namespace.as_deref());
                let entry = Some(((object.metadata.namespace, object.metadata.name), binding));
                match &mut listing {
                    Some(table) => table.extend(entry),
                    None => change(&known, |table| table.extend(entry)),
                }
            }
            Event::Deleted(object) => {
                change(&known, |table| {
                    drop(table.remove(&(object.metadata.namespace, object.metadata.name)))
                });
            }
            Event::Alive | Event::Absent => {}
            // A role that has been taken away must not go on exempting anybody. Requests wait for the next list,
            // unless that is likely to fail too.
            Event::Lost(Fault::BrokeOff | Fault::Silent) => drop(known.send_replace(None)),
            Event::Lost(fault) => drop(known.send_replace(Some(Err(explain_fault(&names, &fault))))),
        }
    }
}

fn change(known: &watch::Sender<Known>, work: impl FnOnce(&mut Table)) {
    known.send_modify(|known| {
        if let Some(Ok(table)) = known {
            work(table);
        }
    });
}
