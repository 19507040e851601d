//! Every role binding of the cluster, kept from when a policy first asks for a requester's roles. No index of
//! the API server finds them by subject.

use std::collections::HashMap;

use futures::StreamExt;
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use kube::runtime::watcher::{self, Event};
use stile_engine::LookupError;
use tokio::sync::watch;

use super::api::explain;
use crate::roles::Binding;

const RETRY: std::time::Duration = std::time::Duration::from_secs(2);

/// The bindings of one kind, by namespace and name. None until the first list has ended or failed.
pub(super) type Known = Option<Result<Table, LookupError>>;
type Table = HashMap<(Option<String>, Option<String>), Binding>;

pub(super) async fn follow(client: kube::Client, kind: &str, known: watch::Sender<Known>) {
    let names = ApiResource::from_gvk(&GroupVersionKind::gvk("rbac.authorization.k8s.io", "v1", kind));
    let api = Api::<DynamicObject>::all_with(client, &names);
    let entry = |object: DynamicObject| {
        let binding = Binding::read(&object.data, object.metadata.namespace.as_deref());
        ((object.metadata.namespace, object.metadata.name), binding)
    };
    let change = |work: &mut dyn FnMut(&mut Table)| {
        known.send_modify(|known| known.iter_mut().flatten().for_each(work))
    };
    while !known.is_closed() {
        let (mut events, mut listed) =
            (watcher::watcher(api.clone(), watcher::Config::default()).boxed(), Table::new());
        while let Some(event) = events.next().await {
            match event {
                Ok(Event::Init) => listed.clear(),
                Ok(Event::InitApply(object)) => listed.extend([entry(object)]),
                Ok(Event::InitDone) => drop(known.send_replace(Some(Ok(std::mem::take(&mut listed))))),
                Ok(Event::Apply(object)) => {
                    let mut stored = Some(entry(object));
                    change(&mut |table| table.extend(stored.take()));
                }
                Ok(Event::Delete(object)) => {
                    let (key, _) = entry(object);
                    change(&mut |table| drop(table.remove(&key)));
                }
                // A role that has been taken away must not go on exempting anybody.
                Err(watcher::Error::InitialListFailed(error)) => {
                    known.send_replace(Some(Err(explain(&names.group, &names.plural, "list", &error))));
                    tokio::time::sleep(RETRY).await;
                }
                Err(watcher::Error::WatchStartFailed(error)) => {
                    known.send_replace(Some(Err(explain(&names.group, &names.plural, "watch", &error))));
                    tokio::time::sleep(RETRY).await;
                    break;
                }
                // The watcher resumes, or lists again.
                Err(_) => {}
            }
        }
    }
}
