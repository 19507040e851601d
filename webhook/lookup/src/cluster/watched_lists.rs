//! Lists that a watch keeps current, for as long as rules read them. Only what a rule reads of each object is kept.
//!
//! A list is only ever a short cut. While its watch is starting, down, forbidden or out of memory, the API server is
//! asked each time, so a rule gets the same answer or the same error as without it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::StreamExt;
use kube::api::{ApiResource, DynamicObject, TypeMeta};
use serde_json::{Value, json};
use stile_cluster::discovery;
use stile_cluster::watch::{self, Event, Scope};
use stile_engine::model::{Interest, LookupError, member};
use stile_lang::footprint;
use tokio::runtime::Handle;
use tokio::time::{Instant, sleep};

use super::api::{explain, explain_fault, in_time};
use super::watch::{IDLE_TIME, RETRY_AFTER_FAULT, RETRY_AFTER_REFUSAL};
use crate::api_path::{ApiPath, encode};
use crate::lock;
use crate::reply::Reply;

/// The bound over all lists, in bytes of memory.
const MAX_BYTES: usize = 64 << 20;

/// The path of a list, and what is read of it.
type Key = (String, Interest);

#[derive(Default)]
pub(super) struct WatchedLists {
    lists: Mutex<HashMap<Key, Arc<Mutex<List>>>>,
    bytes: AtomicUsize,
}

#[derive(Default)]
struct List {
    /// The list as rules get it. It is copied only if it changes while a request holds it.
    reply: Arc<Value>,
    /// The namespace and the name of each item, as `NAMESPACE/NAME`, and its bytes. The API server lists in this order.
    keys: Vec<(String, usize)>,
    is_current: bool,
    was_used: bool,
}

impl WatchedLists {
    /// The list at a path, if its watch is alive. The first call starts that.
    pub(super) fn get(
        self: &Arc<Self>,
        client: &kube::Client,
        runtime: &Handle,
        path: &ApiPath,
        interest: &Interest,
    ) -> Option<Arc<Value>> {
        let key = (path.url(), interest.clone());
        let mut lists = lock(&self.lists);
        let list = lists.entry(key).or_insert_with_key(|key| {
            let list = Arc::default();
            let watch = Watch { all: self.clone(), list: Arc::clone(&list), key: key.clone() };
            runtime.spawn(watch.run(client.clone(), path.clone()));
            list
        });
        let mut list = lock(list);
        list.was_used = true;
        list.is_current.then(|| list.reply.clone())
    }
}

struct Watch {
    all: Arc<WatchedLists>,
    list: Arc<Mutex<List>>,
    key: Key,
}

impl Watch {
    /// Runs until the list is idle or its watch is lost. The next look-up then starts anew.
    async fn run(self, client: kube::Client, path: ApiPath) {
        let mut pause = RETRY_AFTER_REFUSAL;
        let ended = self.follow(client, &path, &mut pause).await;
        self.clear(Value::Null);
        if let Err(cause) = ended {
            tracing::info!(resource = path.plural, %cause, "a GlobalContextEntry is not cached for now");
            sleep(pause).await;
        }
        lock(&self.all.lists).remove(&self.key);
    }

    /// After a fault that will soon pass, it shortens the `pause` before the next try.
    async fn follow(
        &self,
        client: kube::Client,
        path: &ApiPath,
        pause: &mut Duration,
    ) -> Result<(), LookupError> {
        let absent = || LookupError(format!("the cluster has no {}", path.plural));
        let served = in_time(discovery::in_version(&client, &path.group, &path.version)).await?;
        let served = served.map_err(|error| explain(&path.group, &path.plural, "discover", &error))?;
        let names =
            served.iter().find(|it| it.plural == path.plural).ok_or_else(absent)?.resource(&path.version);
        let scope = path.namespace.as_deref().map_or(Scope::All, |name| Scope::Namespace(encode(name)));
        let (mut events, mut last_use) = (watch::follow(client, &names, scope), Instant::now());
        while let Some(event) = events.next().await {
            match event {
                // Redaction knows Secrets by the kind of their list.
                Event::ListStarted => self.clear(json!({"kind": format!("{}List", names.kind), "items": []})),
                Event::ListEnded => {}
                Event::Stored(object) => self.set(key_of(&object), Some(self.trimmed(object, &names)?))?,
                Event::Deleted(object) => self.set(key_of(&object), None)?,
                Event::Alive => {
                    let mut list = lock(&self.list);
                    list.is_current = true;
                    if std::mem::take(&mut list.was_used) {
                        last_use = Instant::now();
                    } else if last_use.elapsed() >= IDLE_TIME {
                        return Ok(());
                    }
                }
                Event::Absent => break,
                Event::Lost(fault) => {
                    if !matches!(fault.code(), Some(403 | 405)) {
                        *pause = RETRY_AFTER_FAULT;
                    }
                    return Err(explain_fault(&names, &fault));
                }
            }
        }
        Err(absent())
    }

    /// What the rule reads of an object.
    fn trimmed(&self, mut object: DynamicObject, names: &ApiResource) -> Result<Value, LookupError> {
        object.types = Some(TypeMeta { api_version: names.api_version.clone(), kind: names.kind.clone() });
        let mut reply = Reply::new(&self.key.1);
        reply.push(json!({"items": [object]}).to_string().as_bytes())?;
        let page = reply.end_page()?;
        Ok(reply.finish(page).pointer_mut("/items/0").map(Value::take).unwrap_or_default())
    }

    /// Adds, replaces or removes one item.
    fn set(&self, key: String, item: Option<Value>) -> Result<(), LookupError> {
        let List { reply, keys, .. } = &mut *lock(&self.list);
        let found = keys.binary_search_by(|(own, _)| own.cmp(&key));
        // Most changes are to fields that the rule does not read.
        if found.ok().and_then(|position| member(reply, "items").get(position)) == item.as_ref() {
            return Ok(());
        }
        let Some(Value::Array(items)) = Arc::make_mut(reply).get_mut("items") else { return Ok(()) };
        let (Ok(position) | Err(position)) = found;
        if found.is_ok() {
            items.remove(position);
            self.all.bytes.fetch_sub(keys.remove(position).1, Ordering::Relaxed);
        }
        let Some(item) = item else { return Ok(()) };
        let bytes = footprint(&item) + size_of::<(String, usize)>() + key.len();
        items.insert(position, item);
        keys.insert(position, (key, bytes));
        if self.all.bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > MAX_BYTES {
            return Err(LookupError(format!("the watched lists may take {MAX_BYTES} bytes of memory")));
        }
        Ok(())
    }

    fn clear(&self, empty: Value) {
        let mut list = lock(&self.list);
        let old = std::mem::replace(&mut *list, List { reply: empty.into(), ..List::default() });
        self.all.bytes.fetch_sub(old.keys.iter().map(|(_, bytes)| bytes).sum(), Ordering::Relaxed);
    }
}

fn key_of(object: &DynamicObject) -> String {
    let [namespace, name] = [&object.metadata.namespace, &object.metadata.name].map(Option::as_deref);
    format!("{}/{}", namespace.unwrap_or_default(), name.unwrap_or_default())
}

/// Gives the items of a list their `apiVersion` and `kind`, as far as the rule reads them. The API server leaves those
/// out for its own kinds.
pub(super) fn with_item_types(mut list: Arc<Value>, interest: &Interest) -> Arc<Value> {
    let kind = member(&list, "kind").as_str().and_then(|kind| kind.strip_suffix("List"));
    let types = [("apiVersion", member(&list, "apiVersion").clone()), ("kind", kind.into())];
    let is_read = |key| interest.wanted.member("items").and_then(|items| items.item().member(key)).is_some();
    for (key, value) in types.into_iter().filter(|(key, _)| is_read(key)) {
        let items = Arc::make_mut(&mut list).get_mut("items").and_then(Value::as_array_mut);
        for item in items.into_iter().flatten().filter_map(Value::as_object_mut) {
            item.entry(key).or_insert_with(|| value.clone());
        }
    }
    list
}
