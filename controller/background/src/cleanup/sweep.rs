//! One run of a policy: it lists each kind, judges each object, and deletes those that the rule wants gone.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use kube::Api;
use kube::api::{DynamicObject, ListParams};
use serde_json::Value;
use serde_json::value::RawValue;
use stile_cluster::discovery::{Discovery, Served};
use stile_cluster::list::{Pages, typed};
use stile_controller::Reason;
use stile_controller::background::trigger_resources;
use stile_engine::model::{Intent, is_dns_subdomain};
use stile_engine::policy::{BackgroundRule, Cleanup, CompiledPolicy};
use stile_engine::run::{self, Plan};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::context::Context;
use crate::evaluation::{run_context, unreadable};
use crate::kinds::{Kind, ObjectRef, is_terminating, metadata};
use crate::writer::{Error, Mandate, Write};

/// The API server gives up on a call after a minute.
const TIME_FOR_A_CALL: Duration = Duration::from_secs(70);
/// The first page is small, since the size of the objects is not known yet.
const FIRST_PAGE_ITEMS: u32 = 20;

pub(super) struct Sweep<'a> {
    context: &'a Context,
    policy: &'a CompiledPolicy,
    rule: &'a BackgroundRule,
    cleanup: &'a Cleanup,
    /// A permit is held for as long as a page is in memory.
    pages: &'a Semaphore,
    /// How many objects the rule wanted gone.
    selected: u64,
    /// How many objects were spared because they could not be judged.
    errors: u64,
}

impl<'a> Sweep<'a> {
    pub(super) fn new(
        context: &'a Context,
        policy: &'a CompiledPolicy,
        rule: &'a BackgroundRule,
        cleanup: &'a Cleanup,
        pages: &'a Semaphore,
    ) -> Self {
        Self { context, policy, rule, cleanup, pages, selected: 0, errors: 0 }
    }

    /// Says whether every list was read to its end.
    pub(super) async fn run(mut self) -> bool {
        let policy = self.policy.normalized();
        let discovery = match in_time(Discovery::read(&self.context.client, &["list", "delete"])).await {
            Ok(discovery) => discovery,
            Err(error) => {
                self.report_unread("the cluster's kinds", &error);
                return false;
            }
        };
        let (resources, mut is_whole) = (trigger_resources(policy, self.rule, &discovery), true);
        for (served, version) in &resources {
            if self.is_ambiguous(served, &resources) {
                let cause = "several API groups have that kind, so write it as GROUP/VERSION/KIND";
                self.report_unread(&served.title(), &Error::Refused(cause.to_owned()));
                continue;
            }
            let namespaces: BTreeSet<_> = match policy.listed_namespaces().filter(|_| served.is_namespaced) {
                // Each goes into a URL.
                Some(names) => {
                    names.iter().filter(|it| is_dns_subdomain(it)).map(|it| Some(it.as_str())).collect()
                }
                None => [None].into(),
            };
            for namespace in namespaces {
                match self.list(&Kind::of(served, version), namespace).await {
                    Ok(()) => {}
                    Err(Error::Outdated) => return false,
                    Err(error) => {
                        self.report_unread(&served.title(), &error);
                        is_whole = false;
                    }
                }
            }
        }
        tracing::info!(policy = %policy.id, selected = self.selected, errors = self.errors, "cleanup ran");
        is_whole
    }

    /// Whether the rule reaches a kind only by a name that another API group has too.
    fn is_ambiguous(&self, served: &Served, reached: &[(&Served, &str)]) -> bool {
        let mut named = self.policy.normalized().resources_of(&self.rule.rule).iter();
        reached.iter().any(|(other, _)| other.kind == served.kind && other.group != served.group)
            && !named.any(|it| it.group == served.group && it.may_name(&served.group, &served.kind))
    }

    async fn list(&mut self, kind: &Arc<Kind>, namespace: Option<&str>) -> Result<(), Error> {
        let client = self.context.client.clone();
        let api: Api<DynamicObject> = match namespace {
            Some(namespace) => Api::namespaced_with(client, namespace, &kind.resource),
            None => Api::all_with(client, &kind.resource),
        };
        let mut list = Pages::new(api, ListParams::default().limit(FIRST_PAGE_ITEMS)).resuming_after_expiry();
        while !list.has_ended() {
            let _permit = self.pages.acquire().await;
            // The items stay text, so that only one at a time is parsed.
            let page = in_time(list.next::<Box<RawValue>>()).await?;
            for item in page.into_iter().flat_map(|page| page.items) {
                self.visit(kind, &item).await?;
                tokio::task::yield_now().await;
            }
        }
        Ok(())
    }

    /// Judges one object. It is an error only if the policy has changed or gone.
    async fn visit(&mut self, kind: &Arc<Kind>, item: &RawValue) -> Result<(), Error> {
        let Some(object) = typed(item, &kind.resource.api_version, &kind.resource.kind) else {
            self.report_spared(kind, &format!("a {}", kind.resource.kind), "it nests too deeply");
            return Ok(());
        };
        if is_terminating(&object) {
            return Ok(());
        }
        let target = ObjectRef::of(kind, &object);
        match self.is_unwanted(&target, &object).await {
            Ok(true) => self.selected += 1,
            Ok(false) => return Ok(()),
            Err(Error::Outdated) => return Err(Error::Outdated),
            Err(error) => {
                self.report_spared(kind, &target.to_string(), &error.brief());
                return Ok(());
            }
        }
        let deletion = Write::Delete {
            uid: metadata(&object, "uid"),
            resource_version: metadata(&object, "resourceVersion"),
            propagation: self.cleanup.propagation.as_deref(),
        };
        // The writer reports any other failure, and the next run tries again.
        match self.context.write(self.mandate(), &target, deletion).await {
            Err(Error::Outdated) => Err(Error::Outdated),
            _ => Ok(()),
        }
    }

    async fn is_unwanted(&self, target: &ObjectRef, object: &Value) -> Result<bool, Error> {
        // The newest snapshot has the newest exceptions.
        let snapshot = self.context.snapshot().ok_or(Error::Outdated)?;
        let is_valid =
            snapshot.entry(&self.policy.normalized().id).is_some_and(|it| it.outcome.verdict.is_ok());
        if !(is_valid && snapshot.has_in_force(self.policy)) {
            return Err(Error::Outdated);
        }
        if !self.context.runs_in(target.selected_namespace()).await? {
            return Ok(false);
        }
        let text = serde_json::value::to_raw_value(object).map_err(unreadable)?;
        let (request, lookups) = (target.as_stored(&text), self.context.lookups());
        let mut plans = run::plan(&snapshot.set, self.policy, &request, run_context(&lookups))
            .await
            .map_err(unreadable)?;
        // The cache may sort out most objects, but it is no proof. Exceptions can look things up too.
        let may_look_up = !self.policy.looked_up().is_empty() || !snapshot.set.waivers().is_empty();
        if may_look_up && wants_deletion(&plans) {
            plans = self.context.evaluate(&snapshot.set, self.policy, &request).await?.plans;
        }
        // The message of an error may quote the object, or a Secret that was looked up.
        match plans.iter().flat_map(|plan| plan.all_errors()).next() {
            Some(error) => Err(Error::Refused(format!("{} could not be evaluated", error.field))),
            None => Ok(wants_deletion(&plans)),
        }
    }

    fn mandate(&self) -> Mandate<'a> {
        Mandate::of(self.policy, self.rule)
    }

    /// Only the first such object of a run is logged, since an error in a condition tends to hit them all.
    fn report_spared(&mut self, kind: &Kind, object: &str, cause: &str) {
        self.errors += 1;
        self.context.metrics.rule_errors.inc();
        if self.errors == 1 {
            tracing::warn!(policy = %self.policy.normalized().id, object, cause, "cleanup spared an object");
        }
        let topic = format!("spared {}", kind.resource.kind);
        self.context.tell(
            self.mandate(),
            Reason::BackgroundError,
            &topic,
            format!("spared {object}: {cause}"),
        );
    }

    fn report_unread(&self, what: &str, error: &Error) {
        let (policy, cause) = (&self.policy.normalized().id, error.to_string());
        tracing::warn!(%policy, what, cause, "cleanup cannot list");
        let topic = format!("cannot list {what}");
        self.context.tell(
            self.mandate(),
            Reason::BackgroundError,
            &topic,
            format!("{topic}: {}", error.brief()),
        );
    }
}

fn wants_deletion(plans: &[Plan<'_>]) -> bool {
    plans.iter().any(|plan| plan.is_complete() && plan.intents.contains(&Intent::Delete))
}

async fn in_time<T>(call: impl Future<Output = kube::Result<T>>) -> Result<T, Error> {
    match timeout(TIME_FOR_A_CALL, call).await {
        // The parser's own words could quote an object.
        Ok(Err(kube::Error::SerdeError(_))) => Err(Error::Refused("the reply cannot be read".to_owned())),
        Ok(answer) => Ok(answer?),
        Err(_) => Err(Error::Refused("the API server did not answer".to_owned())),
    }
}
