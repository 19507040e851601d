//! Turns what a rule wants into writes. Nothing here remembers an object, so any replica can do it.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::Value;
use stile_api::kinds::RBAC_GROUP;
use stile_controller::Reason;
use stile_engine::model::{Address, Intent, member};
use stile_engine::object::encode_string_data;
use stile_engine::object::synchronized::{Desired, holds};
use stile_engine::policy::Task;
use stile_engine::run::Plan;
use stile_interrupter::store::Snapshot;
use tokio::time::timeout;

use crate::context::Context;
use crate::fields::fingerprint;
use crate::kinds::{ObjectRef, is_terminating, metadata};
use crate::ownership::{Origin, Owner, Reference, signed_depth};
use crate::writer::{Error, Mandate, Write};

/// A write of Stile's may be the trigger of another, and so on, up to this many in a row.
pub(crate) const MAX_CHAIN: u8 = 5;
const TIME_TO_REGISTER: Duration = Duration::from_secs(5);

/// What a rule is acting on.
#[derive(Clone)]
pub(crate) struct Occasion {
    pub(crate) trigger: Reference,
    /// The trigger, for messages.
    pub(crate) title: String,
    /// How many of Stile's writes have led to the trigger's. It is 0 for a write of somebody else's.
    pub(crate) depth: u8,
    pub(crate) is_confidential: bool,
    /// Whether the webhook makes the rule's change to any update of the trigger, Stile's own included.
    pub(crate) is_left_to_admission: bool,
}

impl Occasion {
    pub(crate) fn mandate<'a>(&self, plan: &Plan<'a>) -> Mandate<'a> {
        let depth = self.depth.saturating_add(1);
        Mandate { is_confidential: self.is_confidential, depth, ..Mandate::of(plan.policy, plan.rule) }
    }
}

/// What one occasion has come to so far. Trying it again repeats none of this, since a patch may append.
#[derive(Default)]
pub(crate) struct Done {
    rules: HashSet<(Owner, String)>,
    targets: HashSet<((Owner, String), ObjectRef)>,
}

/// An object that a rule wants to exist.
pub(crate) struct Wanted {
    pub(crate) name: ObjectRef,
    pub(crate) object: Value,
    pub(crate) origin: Origin,
}

/// Whether a rule passes over the triggers that Stile itself has written.
pub(crate) fn skips_own_writes(task: &Task) -> bool {
    match task {
        Task::Generate(generation) => generation.skips_own_writes,
        Task::Change(changes) => changes.skips_own_writes,
        Task::Delete(_) => true,
    }
}

/// Whether the rule that labels name may still want its objects. An invalid policy may have any rule.
pub(crate) fn is_live(owner: &Owner, snapshot: &Snapshot) -> bool {
    snapshot.entries.iter().filter(|entry| owner.is_in(&entry.id)).any(|entry| {
        let mut policies = entry.outcome.in_force.policies.iter().map(|policy| policy.normalized());
        entry.outcome.verdict.is_err()
            || policies.any(|policy| policy.background.iter().any(|rule| Owner::of(policy, rule) == *owner))
    })
}

impl Context {
    /// Carries out a plan, with no regard for what the rule has wanted before. A part that fails stops no other.
    pub(crate) async fn act_once(
        &self,
        plan: &Plan<'_>,
        occasion: &Occasion,
        done: &mut Done,
    ) -> Result<(), Error> {
        let rule = (Owner::of(plan.policy.normalized(), plan.rule), plan.rule.rule.field.clone());
        if done.rules.contains(&rule) || !self.may_go_on(plan, occasion) {
            return Ok(());
        }
        let mut outcome = self.check_plan(plan, &occasion.title, occasion.is_confidential);
        for intent in &plan.intents {
            let acted = async {
                let Some(object) = intent.object() else { return Ok(()) };
                let target = (rule.clone(), self.name_of(object).await?);
                if !done.targets.contains(&target) {
                    self.carry_out(plan, occasion, intent, &target.1).await?;
                    done.targets.insert(target);
                }
                Ok(())
            };
            outcome = acted.await.and(outcome);
        }
        done.rules.extend(outcome.is_ok().then_some(rule));
        outcome
    }

    async fn carry_out(
        &self,
        plan: &Plan<'_>,
        occasion: &Occasion,
        intent: &Intent,
        name: &ObjectRef,
    ) -> Result<(), Error> {
        let mandate = occasion.mandate(plan);
        if let Intent::Change { target, subresource, changed } = intent {
            if metadata(changed, "resourceVersion").is_empty() {
                return Err(Error::Refused(format!(
                    "{name} was not read from the cluster, so it is not changed"
                )));
            }
            let mut object = changed;
            // The changed object would get the mutation a second time.
            if occasion.is_left_to_admission && self.is_enforced(mandate, name).await? {
                let registered = timeout(TIME_TO_REGISTER, self.link.wait_until_registered(plan.policy));
                registered
                    .await
                    .map_err(|_| Error::Refused("its policy's webhook is not registered".to_owned()))?;
                object = target;
            }
            return self.write(mandate, name, Write::Update { object, subresource }).await.map(drop);
        }
        let Some(wanted) = self.wanted(plan, occasion, intent).await? else { return Ok(()) };
        let stored = self.get(name, "").await?;
        let is_anothers = |origin: Origin| {
            let (owner, own) = (&origin.owner, &wanted.origin.owner);
            owner != own && !owner.yields_to(own) && self.snapshot().is_none_or(|it| is_live(owner, &it))
        };
        let synchronizes = plan.rule.task.synchronized().is_some();
        if stored.as_ref().is_some_and(|stored| !synchronizes || Origin::of(stored).is_some_and(is_anothers))
        {
            return Ok(());
        }
        self.put(mandate, &wanted, stored, false).await.map(drop)
    }

    /// Whether a chain of Stile's own writes is short enough for the rule to add to it.
    pub(crate) fn may_go_on(&self, plan: &Plan<'_>, occasion: &Occasion) -> bool {
        let is_too_long = occasion.depth >= MAX_CHAIN && !plan.intents.is_empty();
        if is_too_long {
            let (policy, rule) = (&plan.policy.normalized().id, plan.rule.rule.name());
            tracing::warn!(%policy, rule, trigger = occasion.title, "a chain of background writes was cut");
            let what =
                format!("did not run for {}, which ends a chain of {MAX_CHAIN} writes", occasion.title);
            self.tell(occasion.mandate(plan), Reason::BackgroundError, "chain", what);
        }
        !is_too_long
    }

    pub(crate) async fn name_of(&self, object: &Value) -> Result<ObjectRef, Error> {
        let Address { api_version, kind, .. } = Address::of(object);
        Ok(ObjectRef::of(&self.kind(api_version, kind).await?, object))
    }

    /// The object that an intent wants to exist, if it is such an intent.
    pub(crate) async fn wanted(
        &self,
        plan: &Plan<'_>,
        occasion: &Occasion,
        intent: &Intent,
    ) -> Result<Option<Wanted>, Error> {
        let Intent::Generate { object, source } = intent else { return Ok(None) };
        let (name, mut object) = (self.name_of(object).await?, object.clone());
        // A custom kind may turn out to have no namespace, and the copy to be its own source.
        if let Some(source) = source
            && self.name_of(source).await? == name
        {
            return Ok(None);
        }
        if let Some(members) = object.get_mut("metadata").and_then(Value::as_object_mut) {
            members.retain(|key, _| key != "namespace" || name.namespace.is_some());
            // Whoever put a finalizer on the source will not take it off the copy.
            members.retain(|key, _| key != "finalizers" || source.is_none());
        }
        if let Some(secret) = object.as_object_mut().filter(|_| name.kind.is_core("Secret")) {
            encode_string_data(secret);
        }
        let origin = Origin {
            owner: Owner::of(plan.policy.normalized(), plan.rule),
            trigger: occasion.trigger.clone(),
            source: source.as_deref().map(Reference::to),
        };
        Ok(Some(Wanted { name, object, origin }))
    }

    /// Creates a wanted object, or brings the `stored` one in line, and gives it as it then is. That is none if it was
    /// only previewed or cannot exist. Unless the two are known to differ, a dry run first tells whether they do.
    pub(crate) async fn put(
        &self,
        mandate: Mandate<'_>,
        Wanted { name, object, origin }: &Wanted,
        stored: Option<Value>,
        is_known_to_differ: bool,
    ) -> Result<Option<Value>, Error> {
        let generation = mandate.rule.and_then(|(_, rule)| rule.task.synchronized());
        let applies = generation.is_some_and(|it| it.applies_server_side);
        let mut wanted = object.clone();
        origin.label(&mut wanted, stored.as_ref());
        let Some(stored) = stored else {
            if self.is_namespace_terminating(name).await {
                return Ok(None);
            }
            origin.sign(&mut wanted, name, mandate.depth, self.signing_key().await);
            let write = if applies { Write::Apply(&wanted) } else { Write::Create(&wanted) };
            return self.write(mandate, name, write).await;
        };
        if is_terminating(&stored) {
            return Ok(None);
        }
        let desired = Desired { object: &wanted, is_copy: origin.source.is_some(), is_applied: applies };
        let mut update = desired.restore(&stored);
        // A preview has no right to a dry run, so it goes by what it knows of defaults.
        let is_enforced = self.is_enforced(mandate, name).await?;
        if update == stored || !is_enforced && !is_known_to_differ && desired.seems_met_by(&stored) {
            return Ok(Some(stored));
        }
        if applies && let Some(members) = wanted.get_mut("metadata").and_then(Value::as_object_mut) {
            let version = member(member(&stored, "metadata"), "resourceVersion");
            members.insert("resourceVersion".to_owned(), version.clone());
            update = wanted;
        }
        let write =
            |object| if applies { Write::Apply(object) } else { Write::Update { object, subresource: "" } };
        if is_enforced && !is_known_to_differ {
            let tried = self.try_out(mandate, name, write(&update)).await;
            if tried.is_ok_and(|tried| fingerprint(&tried) == fingerprint(&stored)) {
                return Ok(Some(stored));
            }
        }
        let mut signed = update.clone();
        origin.sign(&mut signed, name, mandate.depth, self.signing_key().await);
        let has_entries = name.kind.is_core("Secret") || name.kind.is_core("ConfigMap");
        let is_immutable = has_entries && member(&stored, "immutable") == true
            || name.kind.resource.group == RBAC_GROUP
                && !holds(member(&signed, "roleRef"), member(&stored, "roleRef"));
        if is_immutable
            && is_enforced
            && (is_known_to_differ || signed_depth(&stored, name, self.signing_key().await).is_some())
            && self.try_out(mandate, name, write(&signed)).await.is_err_and(|it| it.code() == Some(422))
        {
            return self.replace(mandate, name, &stored, signed).await;
        }
        self.write(mandate, name, write(&signed)).await
    }

    /// Deletes a generated object that holds no state of its own and cannot be updated, and creates its successor.
    async fn replace(
        &self,
        mandate: Mandate<'_>,
        name: &ObjectRef,
        stored: &Value,
        mut successor: Value,
    ) -> Result<Option<Value>, Error> {
        if let Some(members) = successor.get_mut("metadata").and_then(Value::as_object_mut) {
            members.retain(|key, _| {
                !["uid", "resourceVersion", "creationTimestamp", "managedFields"].contains(&key.as_str())
            });
        }
        // The API server finds the name taken only once the successor has passed every other check.
        match self.try_out(mandate, name, Write::Create(&successor)).await {
            Err(error) if error.code() != Some(409) => {
                return self.account_for(mandate, name, "create", Err(error));
            }
            _ => {}
        }
        let [uid, resource_version] = ["uid", "resourceVersion"].map(|key| metadata(stored, key));
        self.write(mandate, name, Write::Delete { uid, resource_version, propagation: None }).await?;
        self.write(mandate, name, Write::Create(&successor)).await
    }
}
