//! Runs the rules that need the request itself, on the replica that the API server has called.
//!
//! The webhook is called before the verdict, so a rule runs only once its trigger's write is seen to be stored. The
//! requests wait in memory, within bounds, and are lost with the process.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::api::authentication::v1::SelfSubjectReview;
use prometheus_client::metrics::counter::Counter;
use serde::Deserialize;
use serde_json::Value;
use stile_controller::background::needs_request;
use stile_engine::model::{JsonText, Operation, Request, Resource, Tenancy, member};
use stile_engine::policy::Task;
use stile_lookup::InUse;
use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::{Instant, sleep};

use crate::actions::{Done, MAX_CHAIN, Occasion, skips_own_writes};
use crate::context::Context;
use crate::fields::shows_update;
use crate::kinds::{Kind, ObjectRef, is_terminating, metadata};
use crate::ownership::{Reference, signed_depth};
use crate::writer::{Error, MAX_ATTEMPTS};

/// The memory that the waiting requests may take together, and those of one namespace.
const MAX_BYTES: usize = 32 << 20;
const MAX_BYTES_OF_A_NAMESPACE: usize = 4 << 20;
/// What a request takes beside its text.
const OVERHEAD_BYTES: usize = 8 << 10;
const MAX_AT_WORK: usize = 8;
/// A write that is not stored after this long was denied. The API server itself gives up after a minute.
const TIME_TO_BE_STORED: Duration = Duration::from_secs(60);
const FIRST_LOOK: Duration = Duration::from_millis(25);

/// The way in for the requests that background rules need.
pub struct Requests {
    sender: mpsc::UnboundedSender<Waiting>,
    room: Arc<Semaphore>,
    room_of_namespaces: InUse<String, Semaphore>,
    dropped: Counter,
}

pub(crate) struct Waiting {
    review: Vec<u8>,
    is_for_tenants: bool,
    _room: Vec<OwnedSemaphorePermit>,
}

impl Requests {
    pub(crate) fn new(dropped: Counter) -> (Self, mpsc::UnboundedReceiver<Waiting>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        let room = Arc::new(Semaphore::new(MAX_BYTES));
        (Self { sender, room, room_of_namespaces: InUse::default(), dropped }, receiver)
    }

    /// Queues the AdmissionReview of a request, for the policies of tenants or else of the platform. It never waits,
    /// and says whether there was room.
    pub fn offer(&self, review: &[u8], request: &Request<'_>, is_for_tenants: bool) -> bool {
        let own = request.object_namespace().map(|namespace| {
            self.room_of_namespaces.get(namespace.to_owned(), || Semaphore::new(MAX_BYTES_OF_A_NAMESPACE))
        });
        let bytes = u32::try_from(review.len() + OVERHEAD_BYTES).unwrap_or(u32::MAX);
        let room =
            own.into_iter().chain([self.room.clone()]).map(|room| room.try_acquire_many_owned(bytes).ok());
        let is_queued = room.collect::<Option<_>>().is_some_and(|room| {
            self.sender.send(Waiting { review: review.to_vec(), is_for_tenants, _room: room }).is_ok()
        });
        self.dropped.inc_by((!is_queued).into());
        is_queued
    }
}

struct Runner<'c> {
    context: &'c Context,
    /// Looking for a write has its own permits, so that it is not held up by the limit on writes.
    looking: Semaphore,
    acting: Semaphore,
    own_name: OnceCell<String>,
}

/// Runs the queued requests, until the future is dropped.
pub(crate) async fn follow(context: &Context, mut queue: mpsc::UnboundedReceiver<Waiting>) {
    let (looking, acting) = (Semaphore::new(MAX_AT_WORK), Semaphore::new(MAX_AT_WORK));
    let runner = &Runner { context, looking, acting, own_name: OnceCell::new() };
    let requests = futures::stream::poll_fn(|task| queue.poll_recv(task));
    requests.for_each_concurrent(None, |waiting| runner.run(waiting)).await;
}

impl Runner<'_> {
    async fn run(&self, waiting: Waiting) {
        #[derive(Deserialize)]
        struct Review<'a> {
            #[serde(borrow)]
            request: Request<'a>,
        }
        let review = serde_json::from_slice::<Review<'_>>(&waiting.review).ok();
        let Some(request) = review.and_then(|review| review.request.checked().ok()) else { return };
        let (mut done, mut occasion) = (Done::default(), None);
        for attempt in 1..=MAX_ATTEMPTS {
            let acted = async {
                if occasion.is_none() {
                    occasion = self.await_storage(&request).await?;
                }
                let Some(occasion) = &occasion else { return Ok(()) };
                let _permit = self.acting.acquire().await;
                Box::pin(self.act(&request, occasion, waiting.is_for_tenants, &mut done)).await
            };
            let Err(error) = acted.await else { return };
            error.log(&format!("{} {}", request.kind.kind, request.name));
            sleep(error.backoff(attempt)).await;
        }
    }

    /// Waits for a write to be stored. It gives nothing for one that never is, or that changes nothing.
    async fn await_storage(&self, request: &Request<'_>) -> Result<Option<Occasion>, Error> {
        let (started, mut pause) = (Instant::now(), FIRST_LOOK);
        while pause < TIME_TO_BE_STORED {
            sleep(pause.saturating_sub(started.elapsed())).await;
            pause *= 2;
            let _permit = self.looking.acquire().await;
            match Box::pin(self.look(request)).await? {
                Look::Stored(occasion) => return Ok(Some(occasion)),
                Look::Nothing => break,
                Look::NotYet => {}
            }
        }
        Ok(None)
    }

    async fn look(&self, request: &Request<'_>) -> Result<Look, Error> {
        let parse = |text: Option<JsonText<'_>>| text.and_then(|text| text.parse().ok()).unwrap_or_default();
        let (new, old): (Value, Value) = (parse(request.object), parse(request.old_object));
        let object = if request.operation == Operation::Delete { &old } else { &new };
        let name = self.name_of(request, object);
        let subresource = request.sub_resource.as_str();
        let stored = match (request.operation, subresource) {
            (Operation::Connect, _) | (Operation::Create, "token") => None,
            _ => self.context.get(&name, if subresource == "scale" { subresource } else { "" }).await?,
        };
        let is_same = |stored: &&Value| metadata(stored, "uid") == metadata(object, "uid");
        let is_stored = match (request.operation, subresource) {
            // Nothing of these is ever stored.
            (Operation::Connect, _) | (Operation::Create, "token") => true,
            (Operation::Create, "eviction") => stored.as_ref().is_none_or(is_terminating),
            (Operation::Create, "binding") => stored
                .as_ref()
                .is_some_and(|pod| pod.pointer("/spec/nodeName") == new.pointer("/target/name")),
            (Operation::Create, _) => stored.as_ref().filter(is_same).is_some(),
            // The request that began the deletion was the trigger.
            (Operation::Delete, _) if is_terminating(&old) => return Ok(Look::Nothing),
            (Operation::Delete, _) => stored.as_ref().filter(is_same).is_none_or(is_terminating),
            (Operation::Update, _) if shows_update(&old, &new, &old) => return Ok(Look::Nothing),
            (Operation::Update, _) => {
                stored.as_ref().filter(is_same).is_some_and(|it| shows_update(&old, &new, it))
            }
        };
        if !is_stored {
            return Ok(Look::NotYet);
        }
        let mut depth = 0;
        if member(&parse(request.user_info), "username") == self.own_name().await? {
            self.context.own_writes.settle(&name).await;
            let signed = signed_depth(object, &name, self.context.signing_key().await);
            let known = match request.operation {
                Operation::Create => signed,
                _ => stored.as_ref().and_then(|stored| {
                    self.context
                        .own_writes
                        .depth_of(metadata(stored, "uid"), metadata(stored, "resourceVersion"))
                }),
            };
            // Another replica may have made the write, so the chain is taken to be near its end.
            depth = known.unwrap_or(MAX_CHAIN - 1);
        }
        let namespace = request.object_namespace().unwrap_or_default().to_owned();
        let trigger = Reference { namespace, ..Reference::to(object) };
        Ok(Look::Stored(Occasion {
            trigger,
            title: name.to_string(),
            depth,
            is_confidential: false,
            is_left_to_admission: false,
        }))
    }

    /// The object that a request is for, or that its subresource belongs to.
    fn name_of(&self, request: &Request<'_>, object: &Value) -> ObjectRef {
        let Resource { group, version, resource } = request.resource.clone().unwrap_or_default();
        let kind = kube::api::GroupVersionKind::gvk(&group, &version, &request.kind.kind);
        let resource = kube::api::ApiResource::from_gvk_with_plural(&kind, &resource);
        let kind = Arc::new(Kind { resource, is_namespaced: request.object_namespace().is_some() });
        let name = if request.name.is_empty() { metadata(object, "name") } else { &request.name };
        ObjectRef::new(&kind, &request.namespace, name)
    }

    /// Who Stile is to the API server.
    async fn own_name(&self) -> Result<&str, Error> {
        let ask = || async {
            let api = kube::Api::all(self.context.client.clone());
            let review = api.create(&Default::default(), &SelfSubjectReview::default()).await?;
            Ok::<_, Error>(review.status.and_then(|status| status.user_info?.username).unwrap_or_default())
        };
        Ok(self.own_name.get_or_try_init(ask).await?)
    }

    async fn act(
        &self,
        request: &Request<'_>,
        occasion: &Occasion,
        is_for_tenants: bool,
        done: &mut Done,
    ) -> Result<(), Error> {
        let (snapshot, mut outcome) = (self.context.snapshot().ok_or(Error::Outdated)?, Ok(()));
        for policy in snapshot.set.policies() {
            let is_tenants = policy.normalized().tenancy != Tenancy::Cluster;
            if is_tenants != is_for_tenants
                || is_tenants && !self.context.options.allows_tenant_writes
                || !policy.covers_namespace(request.object_namespace())
            {
                continue;
            }
            let is_due = policy.background_rules().map(|(rule, usage)| {
                let is_passed_over = matches!(rule.task, Task::Delete(_))
                    || rule.task.repeats_admission()
                    || occasion.depth > 0 && skips_own_writes(&rule.task);
                !is_passed_over && needs_request(&usage, request.operation, !request.sub_resource.is_empty())
            });
            let is_due: Vec<_> = is_due.collect();
            if !is_due.contains(&true) {
                continue;
            }
            let evaluation = self.context.evaluate(&snapshot.set, policy, request).await?;
            let occasion = Occasion { is_confidential: evaluation.is_confidential, ..occasion.clone() };
            for (plan, is_due) in evaluation.plans.iter().zip(is_due) {
                if is_due {
                    outcome = self.context.act_once(plan, &occasion, done).await.and(outcome);
                }
            }
        }
        outcome
    }
}

/// What a look at the stored object tells of a request.
enum Look {
    Stored(Occasion),
    NotYet,
    /// The request has nothing to store.
    Nothing,
}
