//! Resolves what policies look up, from a cluster, from files or over HTTP, behind one gate. It must not know the
//! HTTP server, nor any dialect.
//!
//! Internal to Stile: this API changes without notice.

mod api_path;
mod cluster;
mod fixtures;
mod gate;
mod hosts;
mod http;
mod in_use;
mod metrics;
mod reply;
mod roles;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::Value;
use stile_engine::model::{
    ClusterCall, Found, Hidden, HttpCall, LookupError, Lookups, ObjectQuery, Pick, Requester, Tenancy,
};
use tokio::time::{Instant, timeout};

pub use api_path::ApiPath;
pub use cluster::Cluster;
pub use fixtures::Fixtures;
pub use gate::{Gate, UrlRefusal};
pub use hosts::AllowedHost;
pub use http::CannedReply;
pub use in_use::InUse;

/// The time that a look-up is given even when slow services have used up the request's time.
const MIN_TIME_FOR_A_LOOK_UP: Duration = Duration::from_millis(250);

/// Where objects are looked up.
pub enum Objects {
    /// Objects come from a fixed set.
    Fixtures(Fixtures),
    /// Objects come from a live cluster.
    Cluster(Cluster),
}

/// Everything that outlives a request: the gate, the sources and their caches.
pub struct Resolver {
    gate: Gate,
    objects: Objects,
    http: http::Http,
    canned: Option<http::Canned>,
    metrics: metrics::Metrics,
}

impl Resolver {
    /// A resolver that lets through what `gate` does.
    pub fn new(gate: Gate, objects: Objects) -> Self {
        Self { gate, objects, http: http::Http::default(), canned: None, metrics: metrics::Metrics::new() }
    }

    /// Makes the resolver answer from `replies` and call no service. The first reply that fits answers, on any host.
    pub fn answering_with(self, replies: Vec<CannedReply>) -> Self {
        Self { canned: Some(http::Canned::new(replies)), ..self }
    }

    /// The method and the URL of each call that none of the canned replies has fitted.
    pub fn unanswered_calls(&self) -> Vec<String> {
        self.canned.as_ref().map(http::Canned::unanswered).unwrap_or_default()
    }

    /// Adds the metrics of look-ups to `registry`.
    pub fn register_metrics(&self, registry: &mut prometheus_client::registry::Registry) {
        self.metrics.register(registry);
    }

    /// The look-ups of one request, which have `time` together. Quick look-ups may go a little past that time.
    pub fn within(&self, time: Duration) -> impl Lookups {
        let now = Instant::now();
        self.during(now..now + time)
    }

    /// The look-ups of one request, whose `time` has begun already. Quick look-ups may go a little past its end.
    pub fn during(&self, time: Range<Instant>) -> impl Lookups {
        RequestLookups { resolver: self, deadline: time.end, grace: (time.end - time.start) / 8 }
    }

    async fn object(&self, tenancy: &Tenancy, query: &ObjectQuery) -> Found {
        match &self.objects {
            Objects::Fixtures(fixtures) => {
                let permit = self.gate.permit(tenancy, query, fixtures.is_namespaced(query)?)?;
                Ok(permit.and_then(|permit| Some(permit.show(fixtures.find(query, permit.namespace)?))))
            }
            Objects::Cluster(cluster) => {
                let kind = cluster.kind(&query.api_version, &query.kind).await?;
                let Some(permit) = self.gate.permit(tenancy, query, kind.is_namespaced())? else {
                    return Ok(None);
                };
                let found = cluster.find(&kind, permit.namespace, &query.pick).await?;
                Ok(found.map(|object| permit.show(object)))
            }
        }
    }

    async fn cluster(&self, tenancy: &Tenancy, call: &ClusterCall, patience: Duration) -> Found {
        let path = api_path::ApiPath::parse(&call.path.0)?;
        self.gate.permit_path(tenancy, &path, call.body.is_some())?;
        match (&self.objects, &call.body) {
            (Objects::Fixtures(fixtures), None) => {
                fixtures.get(&path, &reply::to_keep(&path, &call.interest))
            }
            (Objects::Fixtures(_), Some(_)) => {
                Err(LookupError("an access review needs a live cluster".to_owned()))
            }
            (Objects::Cluster(cluster), _) => cluster.call(tenancy, path, call, patience).await,
        }
    }

    async fn roles(&self, tenancy: &Tenancy, requester: &Requester) -> Result<Arc<Value>, LookupError> {
        match &self.objects {
            Objects::Fixtures(fixtures) => Ok(fixtures.roles(requester, tenancy)),
            Objects::Cluster(cluster) => cluster.roles(tenancy, requester).await.map(Arc::new),
        }
    }

    async fn http(&self, tenancy: &Tenancy, call: &HttpCall) -> Found {
        let mut call = call.clone();
        if let (Some(auth), Some((namespace, name))) = (&mut call.auth, &call.options.credentials_secret) {
            let (api_version, kind) = ("v1".to_owned(), "Secret".to_owned());
            let query = ObjectQuery {
                api_version,
                kind,
                namespace: Some(namespace.clone()),
                pick: Pick::Name(name.clone()),
            };
            let secret = self.object(tenancy, &query).await?;
            let secret =
                secret.ok_or_else(|| LookupError(format!("the Secret {namespace}/{name} does not exist")))?;
            auth.static_token = credential(&secret, "token").or(auth.static_token.take());
            if let Some(login) = &mut auth.login {
                login.username = credential(&secret, "username").unwrap_or(login.username.clone());
                login.password = credential(&secret, "password").unwrap_or(login.password.clone());
            }
        }
        match &self.canned {
            Some(canned) => canned.call(&call),
            None => self.http.call(&self.gate, tenancy, &call).await,
        }
    }
}

/// One entry of a Secret, without the line end that `echo` and editors leave on it.
fn credential(secret: &Value, key: &str) -> Option<Hidden> {
    let entry = |map: &str| secret.get(map)?.get(key)?.as_str();
    let decoded = || String::from_utf8(openssl::base64::decode_block(entry("data")?).ok()?).ok();
    let text = entry("stringData").map(str::to_owned).or_else(decoded)?;
    Some(Hidden(text.trim_end_matches(['\r', '\n']).to_owned()))
}

struct RequestLookups<'r> {
    resolver: &'r Resolver,
    deadline: Instant,
    /// How far past the deadline the platform's calls may go.
    grace: Duration,
}

impl RequestLookups<'_> {
    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// How long one call may wait for an answer. That is never all that is left, so that what hangs leaves time for the
    /// rules that do not need it. One rule may make many calls, so even the platform's minimum has an end.
    fn share(&self, tenancy: &Tenancy) -> Duration {
        let share = self.time_left() * 3 / 4;
        let grace_left = (self.deadline + self.grace).saturating_duration_since(Instant::now());
        if *tenancy == Tenancy::Cluster { share.max(MIN_TIME_FOR_A_LOOK_UP.min(grace_left)) } else { share }
    }

    async fn in_time<T>(
        &self,
        source: &'static str,
        time: Duration,
        look_up: impl Future<Output = Result<T, LookupError>>,
        was_found: fn(&T) -> bool,
    ) -> Result<T, LookupError> {
        let started = Instant::now();
        let late = |_| Err(LookupError("the request's time ran out during this call".to_owned()));
        let answer = timeout(time, look_up).await.unwrap_or_else(late);
        self.resolver.metrics.record(source, answer.as_ref().ok().map(was_found), started.elapsed());
        answer
    }
}

impl Lookups for RequestLookups<'_> {
    fn object<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ObjectQuery) -> BoxFuture<'a, Found> {
        let time = self.share(tenancy).max(MIN_TIME_FOR_A_LOOK_UP);
        Box::pin(self.in_time("cluster", time, self.resolver.object(tenancy, query), Option::is_some))
    }

    fn cluster<'a>(&'a self, tenancy: &'a Tenancy, call: &'a ClusterCall) -> BoxFuture<'a, Found> {
        // A long list of the platform's may take all the time, as long as its pages keep coming.
        let share = self.share(tenancy);
        let time = if *tenancy == Tenancy::Cluster { share.max(self.time_left()) } else { share };
        Box::pin(self.in_time("cluster", time, self.resolver.cluster(tenancy, call, share), Option::is_some))
    }

    fn roles<'a>(
        &'a self,
        tenancy: &'a Tenancy,
        requester: &'a Requester,
    ) -> BoxFuture<'a, Result<Arc<Value>, LookupError>> {
        let time = self.share(tenancy).max(MIN_TIME_FOR_A_LOOK_UP);
        Box::pin(self.in_time("cluster", time, self.resolver.roles(tenancy, requester), |_| true))
    }

    fn http<'a>(&'a self, tenancy: &'a Tenancy, call: &'a HttpCall) -> BoxFuture<'a, Found> {
        let time = self.share(tenancy);
        Box::pin(self.in_time("http", time, self.resolver.http(tenancy, call), Option::is_some))
    }
}

fn stopping<E>(_: E) -> LookupError {
    LookupError("Stile is stopping".to_owned())
}

/// Takes a lock even if it is poisoned. No code that holds one of this crate's locks can leave its data half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn metadata<'v>(object: &'v Value, key: &str) -> Option<&'v str> {
    object.get("metadata")?.get(key)?.as_str().filter(|text| !text.is_empty())
}

/// Whether an object has the uid that the query wants. Names are reused, so an owner is known by its uid.
fn has_wanted_uid(object: &Value, pick: &Pick) -> bool {
    !matches!(pick, Pick::Owner { uid: Some(wanted), .. } if metadata(object, "uid") != Some(wanted))
}

/// An object as rules get it.
fn shared(mut object: Value) -> Arc<Value> {
    stile_engine::model::drop_managed_fields(&mut object);
    Arc::new(object)
}

/// What an answer takes of a cache, with the bytes of its key.
fn weight(answer: &Value, key_bytes: usize) -> u32 {
    u32::try_from(stile_lang::footprint(answer) + key_bytes).unwrap_or(u32::MAX)
}

fn unknown_kind(api_version: &str, kind: &str) -> LookupError {
    LookupError(format!("the cluster has no kind {kind} in {api_version}"))
}
