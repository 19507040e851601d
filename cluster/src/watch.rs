//! The one watch. It lists, then follows the changes, and lists again whenever it cannot be sure that it missed none.
//!
//! A watch may rightly say nothing for hours, so it is made of short rounds that the API server ends. A round that
//! outlasts its time is on a dead connection. Only one that was seen to end on time is resumed: after any other end the
//! CRD may have gone, or etcd may have been restored, and a resourceVersion would then name another history.
//! The `watcher` of kube-runtime cannot do this, since it resumes by itself and does not say when or how a round ended.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::sync::LazyLock;
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{Stream, StreamExt, stream};
use kube::api::{ApiResource, DynamicObject, ListParams, WatchEvent, WatchParams};
use kube::core::DynamicResourceScope;
use kube::{Api, Resource, ResourceExt};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep, timeout};

use crate::discovery::{shows_absence, title};
use crate::list::{Page, Pages};

const ROUND: Duration = Duration::from_secs(15);
/// How long a round may be silent after its time.
const GRACE: Duration = Duration::from_secs(5);
/// How often a round is looked at. The API server's clock may differ from ours by half of this in one round.
const TICK: Duration = Duration::from_secs(1);
/// A longer time between two looks means that this process was paused or busy.
const MAX_GAP: Duration = Duration::from_secs(3);
const TIME_TO_OPEN: Duration = Duration::from_secs(10);
const TIME_FOR_A_PAGE: Duration = Duration::from_secs(30);
/// A list that failed is repeated after this long. So is one that found no CRD.
const RETRY: Duration = Duration::from_secs(2);
/// The backoff after a watch that failed. It doubles while watches fail young, since each failure costs a whole list.
const MIN_BACKOFF: Duration = Duration::from_millis(250);
const MAX_BACKOFF: Duration = Duration::from_secs(8);

static DOWN: LazyLock<Family<[(&str, String); 1], Gauge>> = LazyLock::new(Family::default);

/// Adds the metric of all the watches of this process to `registry`.
pub fn register_metrics(registry: &mut Registry) {
    registry.register("watches_down", "Watches that are not known to be alive", DOWN.clone());
}

/// What a watch reports.
pub enum Event<K> {
    /// A list begins. It may break off, and another then begins.
    ListStarted,
    /// The object is an item of the list or, after the list has ended, is new or has changed.
    Stored(K),
    /// The list is whole, and what it did not hold has gone.
    ListEnded,
    /// An object has gone.
    Deleted(K),
    /// The API server has shown just now that changes will arrive. This comes every 15 s.
    Alive,
    /// The resource is not served, as when it has no CRD. This follows an empty list, and comes again while it is so.
    Absent,
    /// Changes may be missed until the next list has ended.
    Lost(Fault),
}

/// Why a watch was lost.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// A call failed.
    #[error("cannot {verb}: {error}")]
    Failed {
        /// The verb of the call, which is `list` or `watch`.
        verb: &'static str,
        /// The error that the call returned.
        error: kube::Error,
    },
    /// A call or a round took too long.
    #[error("the API server has gone silent")]
    Silent,
    /// The watch ended early, which is no sign of trouble: API servers restart, and end a watch when its CRD changes.
    #[error("the watch broke off")]
    BrokeOff,
}

impl Fault {
    /// The HTTP status that the API server answered with.
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Failed { error: kube::Error::Api(status), .. } => Some(status.code),
            _ => None,
        }
    }
}

/// Keeps a watch that fails again and again from filling the log.
#[derive(Default)]
pub struct FaultFilter(Option<String>);

impl FaultFilter {
    /// The fault of an event, if it is a sign of trouble that has not been seen since the watch was last alive.
    pub fn new_fault<'e, K>(&mut self, event: &'e Event<K>) -> Option<&'e Fault> {
        let fault = match event {
            Event::Lost(fault @ (Fault::Failed { .. } | Fault::Silent)) => Some(fault),
            Event::Alive | Event::Absent => None,
            _ => return None,
        };
        let before = std::mem::replace(&mut self.0, fault.map(Fault::to_string));
        fault.filter(|_| before != self.0)
    }
}

/// Which objects a watch reports.
#[derive(Clone, PartialEq, Eq)]
pub enum Scope {
    /// The watch reports the objects of all namespaces.
    All,
    /// The watch reports the objects of this namespace.
    Namespace(String),
    /// The watch reports the objects with this name. A right that is limited to the name is enough.
    Named(&'static str),
    /// The watch reports the objects that have this label. One that loses it counts as deleted.
    Labelled(&'static str),
    /// The watch reports only the objects that change. Its lists are empty, and so cost little.
    Changes,
}

/// Follows a resource for as long as the stream is read. It never ends.
///
/// `K` is [`DynamicObject`], or its [`kube::core::PartialObjectMeta`] for the metadata alone. Both are untyped, so
/// one object that does not fit its type cannot stop the watch.
pub fn follow<K: Object>(
    client: kube::Client,
    resource: &ApiResource,
    scope: Scope,
) -> impl Stream<Item = Event<K>> + Send + Unpin + use<K> {
    follow_any(client, resource, &[], scope)
}

/// Like [`follow`], in whichever of some versions the cluster serves.
pub(crate) fn follow_any<K: Object>(
    client: kube::Client,
    resource: &ApiResource,
    other_versions: &[ApiResource],
    scope: Scope,
) -> impl Stream<Item = Event<K>> + Send + Unpin + use<K> {
    let watch = Watch {
        client,
        resource: resource.clone(),
        other_versions: other_versions.iter().cloned().collect(),
        scope,
        events: VecDeque::new(),
        last_list: None,
        backoff: MIN_BACKOFF,
        health: Health::down(title(&resource.plural, &resource.group)),
    };
    let events =
        stream::unfold((watch, Step::List { after: Duration::ZERO }), |(mut watch, mut step)| async {
            loop {
                if let Some(event) = watch.events.pop_front() {
                    return Some((event, (watch, step)));
                }
                step = watch.take(step).await;
            }
        });
    events.boxed()
}

/// A type into which a watch can read the objects of any resource.
pub trait Object:
    Resource<DynamicType = ApiResource, Scope = DynamicResourceScope>
    + Clone
    + Debug
    + DeserializeOwned
    + Send
    + 'static
{
}

impl Object for DynamicObject {}
impl Object for kube::core::PartialObjectMeta<DynamicObject> {}

struct Watch<K> {
    client: kube::Client,
    resource: ApiResource,
    /// The versions to try when `resource` is not served, the next one first.
    other_versions: VecDeque<ApiResource>,
    scope: Scope,
    /// What has yet to be reported.
    events: VecDeque<Event<K>>,
    /// What the last list found, unless it failed.
    last_list: Option<Found>,
    backoff: Duration,
    health: Health,
}

#[derive(PartialEq)]
enum Found {
    Objects,
    NoResource,
}

enum Step<K> {
    List { after: Duration },
    Page(Box<Pages>),
    Open { version: String },
    Read(Round<K>),
}

struct Round<K> {
    changes: BoxStream<'static, kube::Result<WatchEvent<K>>>,
    /// Where the next round resumes.
    version: String,
    asked: Instant,
    /// When the connection counts as dead.
    deadline: Instant,
    last_look: Instant,
}

impl<K: Object> Watch<K> {
    async fn take(&mut self, step: Step<K>) -> Step<K> {
        let is_listing = matches!(step, Step::List { .. } | Step::Page(_));
        let next = match step {
            Step::List { after } => {
                sleep(after).await;
                self.start_list().await
            }
            Step::Page(pages) => next_page(pages).await.map(|page| self.report(page)),
            Step::Open { version } => self.open(version).await,
            Step::Read(round) => self.read(round).await,
        };
        next.unwrap_or_else(|fault| {
            self.health.set_down(true);
            self.events.push_back(Event::Lost(fault));
            if is_listing {
                self.last_list = None;
                return Step::List { after: RETRY };
            }
            let after = self.backoff;
            self.backoff = (after * 2).min(MAX_BACKOFF);
            Step::List { after }
        })
    }

    async fn start_list(&mut self) -> Result<Step<K>, Fault> {
        let mut page = self.first_page().await;
        // What is known to be absent is asked for in one version at a time.
        if page.is_none() && self.last_list != Some(Found::NoResource) {
            // A proxy may answer 404 while it has no API server behind it, and that must not empty anything.
            call("list", TIME_TO_OPEN, self.client.apiserver_version()).await?;
            for _ in 0..=self.other_versions.len() {
                page = self.first_page().await;
                if page.is_some() {
                    break;
                }
            }
        }
        let Some(page) = page else {
            if self.last_list.replace(Found::NoResource) != Some(Found::NoResource) {
                self.events.extend([Event::ListStarted, Event::ListEnded]);
            }
            self.health.set_down(false);
            self.events.push_back(Event::Absent);
            return Ok(Step::List { after: RETRY });
        };
        let page = page?;
        self.last_list = Some(Found::Objects);
        self.events.push_back(Event::ListStarted);
        Ok(self.report(page))
    }

    /// Begins a list. If the resource is not served it gives none, and turns to the next version.
    async fn first_page(&mut self) -> Option<Result<(Page<K>, Box<Pages>), Fault>> {
        let page = next_page(self.list()).await;
        let Err(Fault::Failed { error, .. }) = &page else { return Some(page) };
        if timeout(TIME_TO_OPEN, shows_absence(&self.client, &self.resource, error)).await != Ok(true) {
            return Some(page);
        }
        if let Some(next) = self.other_versions.pop_front() {
            self.other_versions.push_back(std::mem::replace(&mut self.resource, next));
        }
        None
    }

    fn api(&self) -> Api<K> {
        match &self.scope {
            Scope::Namespace(namespace) => {
                Api::namespaced_with(self.client.clone(), namespace, &self.resource)
            }
            _ => Api::all_with(self.client.clone(), &self.resource),
        }
    }

    fn field_selector(&self) -> Option<String> {
        if let Scope::Named(name) = self.scope { Some(format!("metadata.name={name}")) } else { None }
    }

    fn label_selector(&self) -> Option<String> {
        if let Scope::Labelled(label) = self.scope { Some(label.to_owned()) } else { None }
    }

    /// The list names no resourceVersion, so it is as new as etcd.
    fn list(&self) -> Box<Pages> {
        let limit = (self.scope == Scope::Changes).then_some(1);
        let params = ListParams {
            field_selector: self.field_selector(),
            label_selector: self.label_selector(),
            limit,
            ..ListParams::default()
        };
        Box::new(Pages::new(self.api(), params))
    }

    fn report(&mut self, (page, rest): (Page<K>, Box<Pages>)) -> Step<K> {
        if self.scope != Scope::Changes {
            self.events.extend(page.items.into_iter().map(Event::Stored));
            if !rest.has_ended() {
                return Step::Page(rest);
            }
        }
        self.events.push_back(Event::ListEnded);
        Step::Open { version: page.resource_version }
    }

    async fn open(&mut self, version: String) -> Result<Step<K>, Fault> {
        let params = WatchParams {
            field_selector: self.field_selector(),
            label_selector: self.label_selector(),
            ..WatchParams::default()
        };
        let (params, asked) = (params.timeout(ROUND.as_secs() as u32), Instant::now());
        let changes = call("watch", TIME_TO_OPEN, self.api().watch(&params, &version)).await?.boxed();
        self.health.set_down(false);
        self.events.push_back(Event::Alive);
        let now = Instant::now();
        Ok(Step::Read(Round { changes, version, asked, deadline: now + ROUND + GRACE, last_look: now }))
    }

    async fn read(&mut self, mut round: Round<K>) -> Result<Step<K>, Fault> {
        let change = timeout(TICK, round.changes.next()).await;
        let (now, age) = (Instant::now(), round.asked.elapsed());
        if age > MAX_BACKOFF / 2 {
            self.backoff = MIN_BACKOFF;
        }
        let is_over = age + TICK / 2 >= ROUND;
        // An end that came too early would now look as if it were on time.
        if is_over && now - round.last_look > MAX_GAP {
            return Err(Fault::BrokeOff);
        }
        round.last_look = now;
        let (object, event): (_, fn(K) -> Event<K>) = match change {
            Err(_) if now < round.deadline => return Ok(Step::Read(round)),
            Err(_) => return Err(Fault::Silent),
            Ok(None) if is_over => return Ok(Step::Open { version: round.version }),
            Ok(None | Some(Err(kube::Error::ReadEvents(_)))) => return Err(Fault::BrokeOff),
            Ok(Some(Ok(WatchEvent::Error(status)))) if status.code == 410 => return Err(Fault::BrokeOff),
            Ok(Some(Ok(WatchEvent::Error(status)))) => {
                return Err(Fault::Failed { verb: "watch", error: kube::Error::Api(status) });
            }
            Ok(Some(Err(error))) => return Err(Fault::Failed { verb: "watch", error }),
            Ok(Some(Ok(WatchEvent::Bookmark(bookmark)))) => {
                return Ok(Step::Read(Round { version: bookmark.metadata.resource_version, ..round }));
            }
            Ok(Some(Ok(WatchEvent::Added(object) | WatchEvent::Modified(object)))) => (object, Event::Stored),
            Ok(Some(Ok(WatchEvent::Deleted(object)))) => (object, Event::Deleted),
        };
        round.version = object.resource_version().unwrap_or(round.version);
        round.deadline = round.deadline.max(now + GRACE);
        self.events.push_back(event(object));
        Ok(Step::Read(round))
    }
}

async fn next_page<K: Object>(mut pages: Box<Pages>) -> Result<(Page<K>, Box<Pages>), Fault> {
    let page = call("list", TIME_FOR_A_PAGE, pages.next()).await?;
    Ok((page.ok_or(Fault::BrokeOff)?, pages))
}

/// The client may be a user's own, which has no time-outs.
async fn call<T>(
    verb: &'static str,
    time: Duration,
    call: impl Future<Output = kube::Result<T>>,
) -> Result<T, Fault> {
    timeout(time, call).await.map_err(|_| Fault::Silent)?.map_err(|error| Fault::Failed { verb, error })
}

/// One watch's part in the metric.
struct Health {
    gauge: Gauge,
    is_down: bool,
}

impl Health {
    fn down(resource: String) -> Self {
        let gauge = DOWN.get_or_create(&[("resource", resource)]).clone();
        gauge.inc();
        Self { gauge, is_down: true }
    }

    fn set_down(&mut self, is_down: bool) {
        self.gauge.inc_by(i64::from(is_down) - i64::from(self.is_down));
        self.is_down = is_down;
    }
}

impl Drop for Health {
    fn drop(&mut self) {
        self.set_down(false);
    }
}
