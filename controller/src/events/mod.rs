//! Kubernetes Events about policies, and about the objects that fail them.
//!
//! A request only adds to the `queue`, so a slow API server delays none. Every replica writes its own Events.

mod notices;
mod queue;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use k8s_openapi::api::core::v1::{Event, EventSource, ObjectReference};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, Time};
use kube::Api;
use kube::api::{ObjectMeta, Patch, PatchParams};
use prometheus_client::metrics::counter::Counter;
use stile_engine::model::{PolicyId, Request};
use stile_engine::run::Decision;
use stile_interrupter::store::Snapshot;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use crate::{FIELD_MANAGER, Metrics, explain};
use notices::{Notice, Subject};
use queue::{Queue, Series};

pub use notices::Reason;

/// The pause after each write, which keeps Events from crowding the API server and etcd.
const WRITE_INTERVAL: Duration = Duration::from_millis(200);
/// A webhook can stall the Events of one namespace, and those of the others wait meanwhile.
const TIME_FOR_A_WRITE: Duration = Duration::from_secs(2);
const LOG_INTERVAL: Duration = Duration::from_secs(60);
/// The API server takes no longer message.
const MAX_MESSAGE_BYTES: usize = 1024;
const MAX_INSTANCE_BYTES: usize = 128;

/// The Events that are yet to be written. Clones share them.
#[derive(Clone)]
pub struct Events {
    queue: Arc<Mutex<Queue>>,
    dropped: Counter,
    /// The namespace of the Events on what has none.
    home: Arc<str>,
}

impl Events {
    /// An empty queue, whose losses are counted in `metrics`. Events on what has no namespace go to `home`.
    pub fn new(metrics: &Metrics, home: &str) -> Self {
        Self { queue: Arc::default(), dropped: metrics.events_dropped.clone(), home: home.into() }
    }

    /// Queues the Events for a decision. It never waits.
    pub fn record(&self, request: &Request<'_>, decision: &Decision<'_>) {
        notices::of_decision(request, decision).into_iter().for_each(|notice| self.add(notice));
    }

    /// Queues the Event for a stored policy that is invalid.
    pub(crate) fn record_invalid(&self, policy: &PolicyId, message: &str) {
        self.add(Notice::on_policy(policy, Reason::Invalid, String::new(), message.to_owned()));
    }

    /// Queues an Event about a policy's background rules. Those of one reason and topic are merged.
    pub fn record_background(&self, policy: &PolicyId, reason: Reason, topic: String, message: String) {
        self.add(Notice::on_policy(policy, reason, topic, message));
    }

    /// Queues the Event for an object whose TTL label cannot be honoured.
    pub fn record_invalid_ttl(&self, object: ObjectReference, message: String) {
        let (lane, subject) = (object.namespace.clone().unwrap_or_default(), Subject::Object(object.into()));
        self.add(Notice {
            lane,
            subject,
            related: None,
            reason: Reason::InvalidTtl,
            topic: String::new(),
            message,
        });
    }

    fn add(&self, notice: Notice) {
        if !self.queue().add(notice, Instant::now()) {
            self.dropped.inc();
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes what is queued, until it is dropped. A write that fails is not repeated.
    pub(crate) async fn write(
        self,
        client: kube::Client,
        snapshots: watch::Receiver<Option<Arc<Snapshot>>>,
        identity: String,
    ) {
        let mut last_logged = None::<Instant>;
        loop {
            sleep(WRITE_INTERVAL).await;
            let Some(series) = self.queue().next(Instant::now()) else { continue };
            let snapshot = snapshots.borrow().clone();
            let Some(event) = snapshot.and_then(|it| event(series, &it, &identity, &self.home)) else {
                continue;
            };
            let Err(cause) = send(&client, &event).await else { continue };
            self.dropped.inc();
            if last_logged.is_none_or(|time| time.elapsed() >= LOG_INTERVAL) {
                tracing::warn!(namespace = event.metadata.namespace, cause, "cannot write an Event");
                last_logged = Some(Instant::now());
            }
        }
    }
}

/// The Event for a series, unless its policy has gone.
fn event(series: Series, snapshot: &Snapshot, identity: &str, home: &str) -> Option<Event> {
    let Series { notice, name, count, first, last, .. } = series;
    let involved_object = match notice.subject {
        Subject::Object(reference) => *reference,
        // `kubectl describe` finds Events by the uid.
        Subject::Policy(id) => ObjectReference {
            uid: Some(snapshot.entry(&id)?.uid.clone()),
            api_version: Some(id.kind.resource().api_version),
            kind: Some(id.kind.name().to_owned()),
            namespace: id.namespace,
            name: Some(id.name),
            ..ObjectReference::default()
        },
    };
    let namespace = involved_object.namespace.clone().unwrap_or_else(|| home.to_owned());
    // Whoever writes an object chooses its name, and a terminal would obey a control character.
    let message = notice.message.replace(char::is_control, " ");
    Some(Event {
        metadata: ObjectMeta { name: Some(name), namespace: Some(namespace), ..ObjectMeta::default() },
        involved_object,
        related: notice.related.map(|it| *it),
        type_: Some("Warning".to_owned()),
        reason: Some(notice.reason.name().to_owned()),
        action: Some(notice.reason.action().to_owned()),
        message: Some(stile_lang::text::cut(&message, MAX_MESSAGE_BYTES).to_owned()),
        count: Some(count),
        event_time: Some(MicroTime(first)),
        first_timestamp: Some(Time(first)),
        last_timestamp: Some(Time(last)),
        source: Some(EventSource { component: Some(notice.reason.component().to_owned()), host: None }),
        reporting_component: Some(notice.reason.component().to_owned()),
        reporting_instance: Some(stile_lang::text::cut(identity, MAX_INSTANCE_BYTES).to_owned()),
        ..Event::default()
    })
}

/// Applies an Event, which creates it again if it has expired.
async fn send(client: &kube::Client, event: &Event) -> Result<(), String> {
    let [namespace, name] =
        [&event.metadata.namespace, &event.metadata.name].map(|it| it.as_deref().unwrap_or_default());
    let (api, params) =
        (Api::<Event>::namespaced(client.clone(), namespace), PatchParams::apply(FIELD_MANAGER).force());
    match timeout(TIME_FOR_A_WRITE, api.patch(name, &params, &Patch::Apply(event))).await {
        Ok(written) => written.map(drop).map_err(|error| explain(&error)),
        Err(_) => Err("the API server did not answer in time".to_owned()),
    }
}
