//! The one place that writes. It holds each write to its policy's mode and tenancy, and to the limit on the rate.

use std::time::Duration;

use http::Method;
use serde_json::{Value, json};
use stile_api::kinds::{APPLY_MANAGER, GENERATE_MANAGER};
use stile_controller::background::rights::names;
use stile_controller::{Presence, Reason, explain};
use stile_engine::model::{Mode, PolicyId, Tenancy};
use stile_engine::policy::{BackgroundRule, CompiledPolicy, Task};
use tokio::sync::Mutex;
use tokio::time::{Interval, MissedTickBehavior};

use crate::context::Context;
use crate::kinds::ObjectRef;

/// The field manager of a change to a target. If that is a generated object, its own rule leaves such fields alone.
pub(crate) const TARGET_MANAGER: &str = "stile-targets";

/// What runs once is tried this often, which takes about eight minutes.
pub(crate) const MAX_ATTEMPTS: u32 = 10;
const MAX_BACKOFF: Duration = Duration::from_secs(300);

/// Why a read or a write failed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{}", explain(.0))]
    Call(#[from] kube::Error),
    /// Stile did not make the call.
    #[error("{0}")]
    Refused(String),
    /// What was wanted has to be worked out again.
    #[error("its policy has changed meanwhile")]
    Outdated,
    /// The cause has been logged already.
    #[error("it failed")]
    Reported,
}

impl Error {
    /// Whether the object or the policy has changed since it was read, which is no sign of trouble.
    pub(crate) fn is_conflict(&self) -> bool {
        let Self::Call(kube::Error::Api(status)) = self else { return matches!(self, Self::Outdated) };
        let mut causes = status.details.iter().flat_map(|details| &details.causes);
        status.code == 409 || causes.any(|cause| cause.reason == "NamespaceTerminating")
    }

    /// The HTTP status that the API server answered with.
    pub(crate) fn code(&self) -> Option<u16> {
        if let Self::Call(kube::Error::Api(status)) = self { Some(status.code) } else { None }
    }

    /// How long to wait after this many failures in a row.
    pub(crate) fn backoff(&self, failures: u32) -> Duration {
        let first = match self {
            Self::Outdated => return Duration::from_secs(1),
            _ if self.is_conflict() => Duration::from_millis(20),
            _ => Duration::from_millis(500),
        };
        first.saturating_mul(2_u32.saturating_pow(failures)).min(MAX_BACKOFF)
    }

    /// Logs an error that nothing has told of yet.
    pub(crate) fn log(&self, object: &str) {
        if !self.is_conflict() && !matches!(self, Self::Reported) {
            tracing::warn!(object, cause = self.brief(), "background rules will be tried again");
        }
    }

    /// The cause without the API server's message, which may quote the object.
    pub(crate) fn brief(&self) -> String {
        match self {
            Self::Call(kube::Error::Api(status)) => {
                format!("the API server answered {} {}", status.code, status.reason)
            }
            error => error.to_string(),
        }
    }
}

/// One write. All but a creation name the resourceVersion that they replace.
#[derive(Clone, Copy)]
pub(crate) enum Write<'a> {
    Create(&'a Value),
    Update { object: &'a Value, subresource: &'a str },
    Apply(&'a Value),
    Delete { uid: &'a str, resource_version: &'a str, propagation: Option<&'a str> },
}

impl Write<'_> {
    fn verb(self) -> &'static str {
        match self {
            Self::Create(_) => "create",
            Self::Update { .. } | Self::Apply(_) => "update",
            Self::Delete { .. } => "delete",
        }
    }
}

/// On whose behalf a write is made.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mandate<'a> {
    /// The policy and its rule. A label on the object itself has none.
    pub(crate) rule: Option<(&'a CompiledPolicy, &'a BackgroundRule)>,
    /// Whether the write follows from the rule's removal, so that the rule need not be in force.
    pub(crate) is_for_its_removal: bool,
    /// Whether the object may hold what was read from a Secret, so that no message about it may be logged.
    pub(crate) is_confidential: bool,
    /// How many of Stile's writes in a row lead to this one, itself included.
    pub(crate) depth: u8,
}

impl<'a> Mandate<'a> {
    pub(crate) fn of(policy: &'a CompiledPolicy, rule: &'a BackgroundRule) -> Self {
        Self { rule: Some((policy, rule)), ..Self::default() }
    }

    fn names(&self) -> Option<(&'a PolicyId, &'a str)> {
        self.rule.map(|(policy, rule)| (&policy.normalized().id, rule.rule.name()))
    }
}

/// Spaces writes evenly, in the order in which they were asked for.
pub(crate) struct Limiter(Mutex<Interval>);

impl Limiter {
    pub(crate) fn new(per_second: u32) -> Self {
        let mut interval = tokio::time::interval(Duration::from_secs(1) / per_second.max(1));
        interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self(Mutex::new(interval))
    }

    async fn wait(&self) {
        self.0.lock().await.tick().await;
    }
}

impl Context {
    /// Makes a write, and gives the API server's answer. None means that the write was only previewed. The write, its
    /// preview or its failure is logged and counted, and the last two go into an Event.
    pub(crate) async fn write(
        &self,
        mandate: Mandate<'_>,
        target: &ObjectRef,
        write: Write<'_>,
    ) -> Result<Option<Value>, Error> {
        let written = async {
            if !self.is_enforced(mandate, target).await? {
                return Ok(None);
            }
            self.limiter.wait().await;
            // The wait may have been long.
            self.check_mandate(mandate, target, write)?;
            let _under_way = self.own_writes.begin(target).await;
            let answer = self.send(mandate, target, write, false).await?;
            self.own_writes.record(&answer, mandate.depth.max(1));
            Ok(Some(answer))
        };
        self.account_for(mandate, target, write.verb(), written.await)
    }

    /// What would be stored by a write that is not a deletion. Only a rule that is enforced may ask.
    pub(crate) async fn try_out(
        &self,
        mandate: Mandate<'_>,
        target: &ObjectRef,
        write: Write<'_>,
    ) -> Result<Value, Error> {
        self.limiter.wait().await;
        self.check_mandate(mandate, target, write)?;
        self.send(mandate, target, write, true).await
    }

    /// Whether a write would be made, and not only previewed.
    pub(crate) async fn is_enforced(&self, mandate: Mandate<'_>, target: &ObjectRef) -> Result<bool, Error> {
        let is_tried = mandate.rule.is_some_and(|(policy, _)| policy.normalized().mode != Mode::Enforce);
        match self.options.presence {
            _ if is_tried => Ok(false),
            Presence::Shadow => Ok(false),
            Presence::Coexisting => self.runs_on(target).await,
            Presence::Alone => Ok(true),
        }
    }

    fn check_mandate(&self, mandate: Mandate<'_>, target: &ObjectRef, write: Write<'_>) -> Result<(), Error> {
        let refuse = |cause: &str| Err(Error::Refused(cause.to_owned()));
        let is_deletion = matches!(write, Write::Delete { .. });
        if matches!(write, Write::Delete { uid: "", .. } | Write::Delete { resource_version: "", .. }) {
            return refuse("its uid or its resourceVersion is not known");
        }
        let Some((compiled, rule)) = mandate.rule else { return Ok(()) };
        let (policy, snapshot) = (compiled.normalized(), self.snapshot().ok_or(Error::Outdated)?);
        let entry = snapshot.entry(&policy.id);
        if snapshot.shadows(policy.id.kind) || !mandate.is_for_its_removal && !snapshot.has_in_force(compiled)
        {
            return Err(Error::Outdated);
        }
        if is_deletion && entry.is_some_and(|entry| entry.outcome.verdict.is_err()) {
            return refuse("a policy deletes nothing while it is invalid");
        }
        let Tenancy::Namespace(own) = &policy.tenancy else { return Ok(()) };
        // The author was held to the kinds that the rule spells out. One that spells out none took every right.
        let kinds = match &rule.task {
            Task::Generate(generation) => generation.kinds.as_slice(),
            Task::Change(changes) => &changes.kinds,
            Task::Delete(_) => &[],
        };
        let resource = &target.kind.resource;
        let subresource = if let Write::Update { subresource, .. } = write { subresource } else { "" };
        let mut named = kinds.iter().filter(|it| names(it, &resource.group, &resource.kind));
        if !self.options.allows_tenant_writes {
            refuse("a namespaced policy may write only if Stile runs with --allow-tenant-writes")
        } else if target.namespace.as_deref() != Some(own) {
            refuse("a namespaced policy may write only in its own namespace")
        } else if !kinds.is_empty() && !named.any(|it| it.subresource == subresource) {
            refuse("a namespaced policy may write only the kinds that its rule spells out")
        } else {
            Ok(())
        }
    }

    async fn send(
        &self,
        mandate: Mandate<'_>,
        target: &ObjectRef,
        write: Write<'_>,
        is_dry_run: bool,
    ) -> Result<Value, Error> {
        const JSON: &str = "application/json";
        let is_a_target = mandate.rule.is_some_and(|(_, rule)| matches!(rule.task, Task::Change(_)));
        let manager = if is_a_target { TARGET_MANAGER } else { GENERATE_MANAGER };
        let options;
        let (method, url, media_type, body) = match write {
            Write::Create(object) => (
                Method::POST,
                format!("{}?fieldManager={GENERATE_MANAGER}", target.collection_url()?),
                JSON,
                object,
            ),
            Write::Update { object, subresource } => {
                (Method::PUT, format!("{}?fieldManager={manager}", target.url(subresource)?), JSON, object)
            }
            Write::Apply(object) => {
                let url = format!("{}?fieldManager={APPLY_MANAGER}&force=true", target.url("")?);
                (Method::PATCH, url, "application/apply-patch+yaml", object)
            }
            Write::Delete { uid, resource_version, propagation } => {
                let preconditions = json!({"uid": uid, "resourceVersion": resource_version});
                options = json!({"preconditions": preconditions, "propagationPolicy": propagation});
                (Method::DELETE, target.url("")?, JSON, &options)
            }
        };
        let url = if is_dry_run { format!("{url}&dryRun=All") } else { url };
        let request = http::Request::builder().method(method).uri(url).header("content-type", media_type);
        let request = request.body(body.to_string().into_bytes()).map_err(kube::Error::HttpError)?;
        match (self.client.request(request).await, write) {
            (Err(kube::Error::Api(status)), Write::Delete { .. }) if status.is_not_found() => Ok(Value::Null),
            (answer, _) => Ok(answer?),
        }
    }

    /// Logs and counts how a write has gone, and passes that on.
    pub(crate) fn account_for(
        &self,
        mandate: Mandate<'_>,
        target: &ObjectRef,
        verb: &'static str,
        written: Result<Option<Value>, Error>,
    ) -> Result<Option<Value>, Error> {
        let (policy, rule) = mandate.names().map(|(id, rule)| (id.to_string(), rule)).unzip();
        let (object, kind) = (target.to_string(), &target.kind.resource.kind);
        match &written {
            Ok(Some(_)) => {
                self.metrics.count_write(verb, "done");
                tracing::info!(policy, rule, verb, object, "background write");
            }
            Ok(None) => {
                self.metrics.count_write(verb, "previewed");
                tracing::info!(policy, rule, verb, object, "background write withheld");
                self.tell(
                    mandate,
                    Reason::Preview,
                    &format!("would {verb} {kind}"),
                    format!("would {verb} {object}"),
                );
            }
            Err(error) if error.is_conflict() => {}
            Err(error) => {
                self.metrics.count_write(verb, "failed");
                let is_confidential = mandate.is_confidential || target.kind.is_core("Secret");
                let cause = if is_confidential { error.brief() } else { error.to_string() };
                // A name that the API server refuses may be no name at all, but the value of a Secret.
                let is_nameless = mandate.is_confidential && verb == "create" && error.code() == Some(422);
                let object = if is_nameless { format!("a {kind}") } else { object };
                tracing::warn!(policy, rule, verb, object, cause, "background write failed");
                let message = format!("cannot {verb} {object}: {}", error.brief());
                self.tell(mandate, Reason::WriteFailed, &format!("cannot {verb} {kind}"), message);
            }
        }
        written
    }

    /// Puts an Event on the policy, in which `what` follows the rule's name. Those of one rule and topic are merged.
    pub(crate) fn tell(&self, mandate: Mandate<'_>, reason: Reason, topic: &str, what: String) {
        if let Some((events, (policy, rule))) = self.events.as_ref().zip(mandate.names()) {
            events.record_background(
                policy,
                reason,
                format!("{rule} {topic}"),
                format!("Rule {rule} {what}"),
            );
        }
    }
}
