//! Asks the engine what a policy wants for one trigger. No cache answers its look-ups of objects, since what it reads
//! may be the proof for a deletion.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use futures::future::BoxFuture;
use serde_json::Value;
use stile_controller::Reason;
use stile_engine::model::{
    ClusterCall, Detail, Found, HttpCall, ImageQuery, LookupError, Lookups, ObjectQuery, Operation, Pick,
    Request, Requester, Tenancy, items, member,
};
use stile_engine::policy::{CompiledPolicy, PolicySet};
use stile_engine::run::{self, Plan};
use stile_lookup::ApiPath;

use crate::context::{Context, lock};
use crate::kinds::{Kind, ObjectRef};
use crate::writer::{Error, Mandate};

/// Objects that an evaluation has asked the cluster for.
#[derive(Clone)]
pub(crate) struct Read {
    group: String,
    plural: String,
    /// None stands for every namespace.
    pub(crate) namespace: Option<String>,
    /// None stands for every name.
    pub(crate) name: Option<String>,
    /// Whether the API server answered that there is no such object.
    pub(crate) is_absent: bool,
}

impl Read {
    pub(crate) fn is_of(&self, kind: &Kind) -> bool {
        (&self.group, &self.plural) == (&kind.resource.group, &kind.resource.plural)
    }
}

/// What a policy wants for one trigger.
pub(crate) struct Evaluation<'s> {
    /// The plan of each of its background rules, in order.
    pub(crate) plans: Vec<Plan<'s>>,
    pub(crate) reads: Vec<Read>,
    /// Whether the trigger is a Secret, or one was read.
    pub(crate) is_confidential: bool,
}

impl Context {
    pub(crate) async fn evaluate<'s>(
        &self,
        set: &'s PolicySet,
        policy: &'s CompiledPolicy,
        request: &Request<'_>,
    ) -> Result<Evaluation<'s>, Error> {
        let lookups = FreshLookups { context: self, inner: &self.lookups(), reads: Mutex::default() };
        let plans = run::plan(set, policy, request, run_context(&lookups)).await.map_err(unreadable)?;
        let reads = std::mem::take(&mut *lock(&lookups.reads));
        let is_secret = |read: &Read| read.group.is_empty() && read.plural == "secrets" && !read.is_absent;
        let is_confidential = request.is_core("Secret") || reads.iter().any(is_secret);
        Ok(Evaluation { plans, reads, is_confidential })
    }

    /// Evaluates a policy for a stored object, as if nobody in particular had just written it.
    pub(crate) async fn evaluate_stored<'s>(
        &self,
        set: &'s PolicySet,
        policy: &'s CompiledPolicy,
        (name, object): (&ObjectRef, &Value),
        operation: Operation,
    ) -> Result<Evaluation<'s>, Error> {
        let text = serde_json::value::to_raw_value(object).map_err(unreadable)?;
        let request = Request {
            operation,
            old_object: (operation == Operation::Update).then(|| (&*text).into()),
            is_stored: operation == Operation::Create,
            ..name.as_stored(&text)
        };
        self.evaluate(set, policy, &request).await
    }

    /// Whether a waiver keeps a rule, which is given by its policy and its position, from touching an object.
    pub(crate) async fn is_waived(
        &self,
        object: &Value,
        rule: (&CompiledPolicy, usize),
    ) -> Result<bool, Error> {
        let (snapshot, lookups) = (self.snapshot().ok_or(Error::Outdated)?, self.lookups());
        run::is_waived(object, rule, &snapshot.set, run_context(&lookups)).await.map_err(unreadable)
    }

    /// Logs and counts a plan's first error, and gives it as the reason to try again.
    pub(crate) fn check_plan(
        &self,
        plan: &Plan<'_>,
        trigger: &str,
        is_confidential: bool,
    ) -> Result<(), Error> {
        let Some(error) = plan.all_errors().next() else { return Ok(()) };
        let cause =
            if is_confidential { "not shown, since it may quote a Secret".to_owned() } else { error.cause() };
        let (policy, rule) = (&plan.policy.normalized().id, plan.rule.rule.name());
        tracing::warn!(%policy, rule, trigger, field = error.field, cause, "background rule failed");
        self.metrics.rule_errors.inc();
        let what = format!("could not be evaluated for {trigger}, at {}", error.field);
        self.tell(Mandate::of(plan.policy, plan.rule), Reason::BackgroundError, "failed", what);
        Err(Error::Reported)
    }
}

pub(crate) fn run_context(lookups: &dyn Lookups) -> run::Context<'_> {
    run::Context { lookups, now: SystemTime::now(), yield_signal: None, detail: Detail::Outcomes }
}

pub(crate) fn unreadable(_: serde_json::Error) -> Error {
    Error::Refused("no rule can read the trigger, since it nests too deeply".to_owned())
}

struct FreshLookups<'c> {
    context: &'c Context,
    inner: &'c dyn Lookups,
    reads: Mutex<Vec<Read>>,
}

impl FreshLookups<'_> {
    async fn read(&self, tenancy: &Tenancy, query: &ObjectQuery) -> Found {
        let kind = self.context.kind(&query.api_version, &query.kind).await;
        let kind = kind.map_err(|error| LookupError(error.brief()))?;
        let name = match &query.pick {
            Pick::Name(name)
            | Pick::Related(name)
            | Pick::Source(name)
            | Pick::All { name: Some(name), .. } => Some(name.clone()),
            _ => None,
        };
        // What else a tenant may see depends on how it asks, so that question is left as it is.
        let is_one =
            if kind.is_namespaced { query.namespace.is_some() } else { *tenancy == Tenancy::Cluster };
        let found = if is_one && matches!(query.pick, Pick::Name(_) | Pick::Related(_) | Pick::Source(_)) {
            let all = ObjectQuery {
                pick: Pick::All {
                    name: name.clone(),
                    labels: Vec::new(),
                    are_sources: matches!(query.pick, Pick::Source(_)),
                },
                ..query.clone()
            };
            let list = self.inner.object(tenancy, &all).await?;
            list.and_then(|list| items(member(&list, "items")).first().cloned().map(Arc::new))
        } else {
            self.inner.object(tenancy, query).await?
        };
        let (group, plural) = (kind.resource.group.clone(), kind.resource.plural.clone());
        let namespace = query.namespace.clone().filter(|_| kind.is_namespaced);
        lock(&self.reads).push(Read { group, plural, namespace, name, is_absent: is_one && found.is_none() });
        Ok(found)
    }
}

impl Lookups for FreshLookups<'_> {
    fn object<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ObjectQuery) -> BoxFuture<'a, Found> {
        Box::pin(self.read(tenancy, query))
    }

    fn cluster<'a>(&'a self, tenancy: &'a Tenancy, call: &'a ClusterCall) -> BoxFuture<'a, Found> {
        Box::pin(async move {
            let found = self.inner.cluster(tenancy, call).await?;
            let ApiPath { group, plural, namespace, name, .. } = ApiPath::parse(&call.path.0)?;
            lock(&self.reads).push(Read { group, plural, namespace, name, is_absent: found.is_none() });
            Ok(found)
        })
    }

    fn roles<'a>(
        &'a self,
        tenancy: &'a Tenancy,
        requester: &'a Requester,
    ) -> BoxFuture<'a, Result<Arc<Value>, LookupError>> {
        self.inner.roles(tenancy, requester)
    }

    fn http<'a>(&'a self, tenancy: &'a Tenancy, call: &'a HttpCall) -> BoxFuture<'a, Found> {
        self.inner.http(tenancy, call)
    }

    fn image<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ImageQuery) -> BoxFuture<'a, Found> {
        self.inner.image(tenancy, query)
    }
}
