//! Objects of a live cluster.
//!
//! Only objects that were asked for are cached, so memory does not grow with the cluster. A watch on the
//! metadata of each kind in use drops them as they change; while it is down, nothing of that kind is cached.
//! A miss always goes to the API server, since an owner may be younger than any watch event.

mod api;
mod bindings;
mod kind;
mod lanes;
mod lists;
mod watch;
mod watched_lists;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use serde_json::Value;
use stile_api::schema;
use stile_engine::model::{
    ClusterCall, Collection, Found, LabelTest, LookupError, ObjectQuery, Pick, Requester, Reuse, Tenancy,
    items, member,
};
use tokio::runtime::Handle;
use tokio::sync::watch::{Receiver, channel};

use crate::api_path::ApiPath;
use crate::{has_wanted_uid, lock, reply, roles, stopping, unknown_kind};
use api::Resource;
use kind::{Cache, Key, Kind};
use lanes::Lane;
use lists::Lists;
use watched_lists::{WatchedLists, with_item_types};

type Kinds = Mutex<HashMap<(String, String), Arc<Kind>>>;

/// Objects of a live cluster. Clones share the cache.
#[derive(Clone)]
pub struct Cluster {
    client: kube::Client,
    /// Calls and watches run here, so that they outlive the request that began them.
    runtime: Handle,
    kinds: Arc<Kinds>,
    /// The kinds that have a watch of whole objects, and so need no other.
    pre_cached: Arc<Mutex<HashSet<(String, String)>>>,
    cache: Cache,
    lists: Arc<Lists>,
    watched_lists: Arc<WatchedLists>,
    bindings: Arc<OnceLock<[Receiver<bindings::Known>; 2]>>,
}

impl Cluster {
    /// Makes an empty cache, whose calls and watches run on `runtime`.
    pub fn new(client: kube::Client, runtime: Handle) -> Self {
        Self {
            client,
            runtime,
            kinds: Arc::default(),
            pre_cached: Arc::default(),
            cache: kind::new_cache(),
            lists: Arc::default(),
            watched_lists: Arc::default(),
            bindings: Arc::default(),
        }
    }

    /// Keeps every object of a kind in the cache from now on, as far as its bound allows.
    pub fn pre_cache(&self, api_version: String, kind: String) {
        if lock(&self.pre_cached).insert((api_version.clone(), kind.clone())) {
            self.runtime.spawn(watch::keep_all(self.clone(), api_version, kind));
        }
    }

    /// Discovers a kind. One that is not found is asked for again each time, so a CRD may be installed later.
    pub(crate) async fn kind(&self, api_version: &str, kind: &str) -> Result<Arc<Kind>, LookupError> {
        let key = (api_version.to_owned(), kind.to_owned());
        if let Some(kind) = lock(&self.kinds).get(&key) {
            return Ok(kind.clone());
        }
        let discovery =
            self.runtime.spawn(Resource::discover(self.client.clone(), key.0.clone(), key.1.clone()));
        let resource = discovery.await.map_err(stopping)??;
        let is_watched = lock(&self.pre_cached).contains(&key);
        let mut kinds = lock(&self.kinds);
        let kind = kinds.entry(key.clone());
        Ok(kind.or_insert_with(|| Arc::new(Kind::new(resource, self.cache.clone(), is_watched))).clone())
    }

    /// The kind of Kubernetes' own that a path names, if the cluster serves it there.
    async fn built_in_kind(&self, path: &ApiPath) -> Option<Arc<Kind>> {
        let known = schema::Kind::all()
            .iter()
            .find(|it| it.group == path.group && it.plural == Some(&path.plural))?;
        let api_version = format!("{}/{}", path.group, path.version);
        let kind = self.kind(api_version.trim_start_matches('/'), known.name).await.ok()?;
        (kind.is_namespaced() == path.namespace.is_some()).then_some(kind)
    }

    /// A call that a policy has written. It often asks whether something exists yet, so it is answered from
    /// memory only if it allows that.
    pub(crate) async fn call(
        &self,
        tenancy: &Tenancy,
        path: ApiPath,
        call: &ClusterCall,
        call_timeout: Duration,
    ) -> Found {
        if let Some(name) = path.name_for_a_cache()
            && call.body.is_none()
            && !call.interest.has_managed_fields
            && let Some(kind) = self.built_in_kind(&path).await
        {
            return self.find(&kind, path.namespace.as_deref(), &Pick::Name(name.to_owned())).await;
        }
        let lane = Lane { namespace: path.namespace.clone(), is_tenants: *tenancy != Tenancy::Cluster };
        let interest = reply::to_keep(&path, &call.interest);
        if path.is_list() && call.body.is_none() {
            let is_watched = call.reuse == Reuse::Watched;
            if is_watched
                && let Some(list) = self.watched_lists.get(&self.client, &self.runtime, &path, &interest)
            {
                return Ok(Some(list));
            }
            let list =
                self.lists.read(self.client.clone(), &self.runtime, (lane, path, interest), call_timeout);
            return Ok(list
                .await?
                .map(|it| if is_watched { with_item_types(it, &call.interest) } else { it }));
        }
        let call = api::call(self.client.clone(), (lane, path, interest), call.body.clone());
        let call = self.runtime.spawn(stile_cluster::with_call_timeout(call_timeout, call));
        // Nobody else waits for it.
        let _abort = AbortOnDrop(call.abort_handle());
        call.await.map_err(stopping)?
    }

    pub(crate) async fn roles(&self, tenancy: &Tenancy, requester: &Requester) -> Result<Value, LookupError> {
        let follow = |kind| {
            let (sender, receiver) = channel(None);
            self.runtime.spawn(bindings::follow(self.client.clone(), kind, sender));
            receiver
        };
        let mut kinds =
            self.bindings.get_or_init(|| ["RoleBinding", "ClusterRoleBinding"].map(follow)).clone();
        let known = loop {
            for known in &mut kinds {
                known.wait_for(Option::is_some).await.map_err(crate::stopping)?;
            }
            // One watch may have been lost during the wait for the other.
            let known = kinds.each_ref().map(Receiver::borrow);
            if known.iter().all(|known| known.is_some()) {
                break known;
            }
        };
        let tables: Vec<_> = known
            .iter()
            .flat_map(|known| known.iter())
            .map(Result::as_ref)
            .collect::<Result<_, _>>()
            .map_err(Clone::clone)?;
        Ok(roles::of(requester, tenancy, tables.into_iter().flat_map(HashMap::values)))
    }

    /// Every object of the query's kind that has the name, if one is given, and whose labels pass the tests. A namespaced
    /// kind with no namespace is searched in all. The answer is not cached.
    pub(crate) async fn find_all(
        &self,
        tenancy: &Tenancy,
        query: &ObjectQuery,
        namespace: Option<&str>,
        name: Option<&str>,
        labels: &[LabelTest],
    ) -> Result<Vec<Arc<Value>>, LookupError> {
        let kind = self.kind(&query.api_version, &query.kind).await?;
        let (api_version, plural) = (&query.api_version, &kind.resource.names.plural);
        let collection = Collection { api_version, plural, namespace: namespace.unwrap_or_default() };
        let send = async |call: ClusterCall| {
            self.call(tenancy, ApiPath::parse(&call.path.0)?, &call, api::CALL_TIME).await
        };
        // One object takes only the right to get it.
        if let Some(name) = name.filter(|_| namespace.is_some() == kind.is_namespaced()) {
            let found = send(collection.get(name)?).await?;
            return Ok(Vec::from_iter(found.filter(|object| labels.iter().all(|test| test.passes(object)))));
        }
        let list = send(collection.list(name, labels)?).await?;
        let list = list.ok_or_else(|| unknown_kind(api_version, &query.kind))?;
        // The items of a built-in kind's list do not say their kind.
        let typed = |item: &Value| {
            let types = [("apiVersion", api_version), ("kind", &query.kind)];
            let types = types.into_iter().map(|(key, text)| (key.to_owned(), text.as_str().into()));
            Arc::new(types.chain(item.as_object().cloned().unwrap_or_default()).collect())
        };
        Ok(items(member(&list, "items")).iter().map(typed).collect())
    }

    pub(crate) async fn find(&self, kind: &Arc<Kind>, namespace: Option<&str>, pick: &Pick) -> Found {
        if kind.start_using() {
            self.runtime.spawn(watch::evict_changes(
                self.client.clone(),
                kind.clone(),
                Arc::downgrade(&self.kinds),
            ));
        }
        let key = Key::new(namespace, pick);
        let is_wanted = |object: &Arc<Value>| has_wanted_uid(object, pick);
        if let Some(object) = kind.cached(&key).filter(is_wanted) {
            return Ok(Some(object));
        }
        let (flight, was_under_way) = kind.fetch(&key, &self.runtime);
        match flight.await?.filter(is_wanted) {
            // A call that began before this request may have come too early. The next one cannot.
            None if was_under_way => Ok(kind.fetch(&key, &self.runtime).0.await?.filter(is_wanted)),
            found => Ok(found),
        }
    }
}

struct AbortOnDrop(tokio::task::AbortHandle);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}
