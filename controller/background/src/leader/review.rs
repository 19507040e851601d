//! Decides whether a generated object is to go. Only here is one deleted for good, and that takes all of:
//!
//! 1. Its rule is known to have made it: the rule has held it in this term, or Stile has signed it.
//! 2. Reads that are made now prove that it is not wanted.
//! 3. No other rule wants it, and no waiver covers it.
//!
//! Whatever is in doubt stays.

use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use kube::core::PartialObjectMeta;
use serde_json::Value;
use stile_api::kinds::is_built_in;
use stile_cluster::discovery::in_version;
use stile_cluster::list::Pages;
use stile_engine::model::Operation;
use stile_engine::run::Plan;

use super::Leader;
use super::objects::{Hold, Tracked};
use super::policies::{Active, Moment, Rule};
use super::queue::{Key, Work};
use super::triggers::{Trigger, Verdicts};
use crate::actions::{Wanted, is_live};
use crate::kinds::{Kind, ObjectRef, is_terminating, metadata};
use crate::ownership::{Origin, Reference, disown, signed_depth};
use crate::writer::{Error, Mandate, Write};

/// A rule that is younger than this may be one that has gone, under a new name.
const RENAME_SECONDS: i64 = 600;

/// What is to become of an object, unless another rule wants it.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Stays,
    /// It stays, and is no rule's from now on. An edit of a rule deletes nothing.
    Released,
    Deleted,
}

/// An object under review, as it is stored now.
struct Case<'a> {
    name: &'a ObjectRef,
    stored: Value,
    origin: Origin,
    tracked: Tracked,
    rule: Arc<Rule>,
}

impl Leader {
    pub(super) async fn review(&self, name: &ObjectRef, work: &Work) -> Result<(), Error> {
        let Some((tracked, active, rule)) = self.rule_to_review(name, work)? else { return Ok(()) };
        let Some(stored) = self.context.get(name, "").await?.filter(|it| !is_terminating(it)) else {
            self.forget(name);
            return Ok(());
        };
        let is_held = tracked.hold.as_ref().is_some_and(|hold| *hold.uid == *metadata(&stored, "uid"));
        let is_known = is_held || signed_depth(&stored, name, self.context.signing_key().await).is_some();
        let origin =
            Origin::of(&stored).filter(|it| it.owner == *rule.owner && *it.trigger.uid == *tracked.trigger);
        let Some(origin) = origin.filter(|origin| is_known && (active.is_some() || origin.source.is_none()))
        else {
            self.leave(name);
            return Ok(());
        };
        let case = Case { name, stored, origin, tracked, rule };
        let deleted = work.deleted_trigger.clone().filter(|(_, uid)| *uid == case.tracked.trigger);
        let known_name =
            deleted.map(|(name, _)| name).or_else(|| Some(case.tracked.hold.as_ref()?.key.trigger.clone()));
        let (trigger, fate) = match &active {
            Some(active) => self.fate_under(active, &case, known_name).await?,
            None => self.fate_after_removal(&case, known_name).await?,
        };
        if fate == Fate::Stays
            || self.context.is_waived(&case.stored, (&case.rule.policy, case.rule.position)).await?
        {
            if trigger.is_none() || active.is_none() {
                self.leave(name);
            }
            return Ok(());
        }
        if self.hand_over(&case, trigger.as_ref(), active.is_none()).await? {
            return Ok(());
        }
        let Case { mut stored, rule, .. } = case;
        let mandate =
            Mandate { is_for_its_removal: active.is_none(), ..Mandate::of(&rule.policy, &rule.definition) };
        let write = if fate == Fate::Released {
            disown(&mut stored);
            Write::Update { object: &stored, subresource: "" }
        } else {
            let [uid, resource_version] = ["uid", "resourceVersion"].map(|key| metadata(&stored, key));
            Write::Delete { uid, resource_version, propagation: Some("Background") }
        };
        if self.context.write(mandate, name, write).await?.is_some() {
            self.forget(name);
        }
        Ok(())
    }

    /// The synchronized rule to review an object under, with its policy unless the rule has been removed.
    fn rule_to_review(&self, name: &ObjectRef, work: &Work) -> Result<Option<Reviewed>, Error> {
        let (state, snapshot) = (self.state(), self.context.snapshot().ok_or(Error::Outdated)?);
        let is_current =
            |hold: &Hold| state.active(&hold.key.policy).is_some_and(|it| it.version == hold.version);
        let Some(tracked) = state
            .objects
            .get(name)
            .filter(|it| work.is_due || !it.hold.as_ref().is_some_and(is_current))
            .cloned()
        else {
            return Ok(None);
        };
        let removed = work.removed.as_ref().filter(|rule| rule.owner == tracked.owner);
        match (state.rule(&tracked.owner), removed) {
            (Some((active, rule)), _) if rule.synchronized().is_some() => match active.outcome.verdict {
                // The review waits for the policy to be mended.
                Err(_) => Err(Error::Reported),
                Ok(_) if state.is_swept(&active.id) => {
                    Ok(Some((tracked, Some(active.clone()), rule.clone())))
                }
                Ok(_) => Err(Error::Outdated),
            },
            (None, Some(rule))
                if rule.synchronized().is_some_and(|it| !it.keeps_orphans)
                    && !is_live(&rule.owner, &snapshot) =>
            {
                let is_ready =
                    self.has_taken_in(&snapshot) && state.policies.keys().all(|id| state.is_swept(id));
                if is_ready { Ok(Some((tracked, None, rule.clone()))) } else { Err(Error::Outdated) }
            }
            _ => {
                drop(state);
                if !work.is_due && !is_live(&tracked.owner, &snapshot) {
                    self.report_orphan(name, &tracked, "its rule went while Stile was not watching");
                }
                self.leave(name);
                Ok(None)
            }
        }
    }

    fn report_orphan(&self, name: &ObjectRef, tracked: &Tracked, cause: &str) {
        tracing::info!(object = %name, policy = tracked.owner.policy, cause, "kept a generated object");
        self.context.metrics.orphans.inc();
    }

    /// Leaves an object to whoever else wants it.
    fn leave(&self, name: &ObjectRef) {
        let mut state = self.state();
        if state.objects.hold_mut(name).is_some() {
            state.objects.let_go(name);
            state.wake_rivals(name);
        }
    }

    fn forget(&self, name: &ObjectRef) {
        let mut state = self.state();
        // The rule may want it again by now, and may have made it anew.
        if let Some(hold) = state.objects.hold_mut(name).filter(|hold| hold.wanted.is_some()).cloned() {
            state.objects.rivals.entry(name.clone()).or_default().insert(hold.key);
        }
        state.objects.remove(name);
        state.wake_rivals(name);
    }

    async fn fate_under(
        &self,
        active: &Active,
        case: &Case<'_>,
        known_name: Option<ObjectRef>,
    ) -> Result<(Option<Trigger>, Fate), Error> {
        let (rule, reference) = (&case.rule, &case.origin.trigger);
        let was_watched = known_name.is_some();
        let trigger = self.find_trigger(reference, known_name).await;
        let Ok(Some(trigger)) = trigger else {
            if rule.outlasts_its_triggers() || !self.is_lasting(reference, &case.stored).await? {
                return Ok((None, Fate::Stays));
            }
            trigger?;
            // After a restore the trigger has another uid, under which its rule may be failing.
            let is_unsure =
                self.state().policies.get(&*active.id).is_some_and(|(_, it)| !it.unsure.is_empty());
            return if is_unsure && !was_watched { Err(Error::Reported) } else { Ok((None, Fate::Deleted)) };
        };
        let snapshot = self.context.snapshot().ok_or(Error::Outdated)?;
        let verdicts = if rule.needs_request {
            None
        } else {
            self.judge(&snapshot.set, active, &rule.policy, &trigger).await?
        };
        let Some(verdicts) = verdicts else { return Ok((Some(trigger), Fate::Stays)) };
        let is_unwanted = match verdicts.standing(rule) {
            None => true,
            Some(plan) if self.find_wanted(plan, &trigger, &verdicts, case.name).await?.is_some() => false,
            Some(plan) if plan.is_complete() => plan.proves_absence(),
            Some(_) => self.has_lost_its_source(case, &verdicts).await?,
        };
        let has_lasting_source = match &case.origin.source {
            Some(source) if is_unwanted => self.is_lasting(source, &case.stored).await?,
            _ => true,
        };
        let is_of_this_version = match &case.tracked.hold {
            Some(hold) => hold.version == active.version,
            // Nothing on the object tells which version made it, so only a policy that has had no other can be sure.
            None => {
                active.is_unedited() && created(&case.stored) >= rule.since.second
                    || is_unwanted && self.has_lost_its_source(case, &verdicts).await?
            }
        };
        let fate = match (is_unwanted && has_lasting_source, is_of_this_version) {
            (false, _) => Fate::Stays,
            (true, false) => Fate::Released,
            (true, true) => Fate::Deleted,
        };
        drop(verdicts);
        Ok((Some(trigger), fate))
    }

    async fn fate_after_removal(
        &self,
        case: &Case<'_>,
        known_name: Option<ObjectRef>,
    ) -> Result<(Option<Trigger>, Fate), Error> {
        // Deleting a CRD deletes all its policies, and nobody means that for what they have generated.
        let policy = &case.rule.policy.normalized().id;
        let definition = self.definition(&policy.kind.crd_name()).await?;
        let is_lasting =
            definition.is_some_and(|it| !is_terminating(&it) && created(&it) <= case.rule.since.second);
        // Such a rule may be this one under a new name, and could never make the object again.
        let may_be_renamed =
            self.state().policies.values().flat_map(|(active, _)| &active.rules).any(|rule| {
                let is_alike = rule.policy.normalized().tenancy == case.rule.policy.normalized().tenancy;
                let is_recent = Timestamp::now().as_second() - rule.since.second < RENAME_SECONDS;
                let name = &rule.definition.rule.name;
                is_alike
                    && (is_recent || name.is_some() && *name == case.rule.definition.rule.name)
                    && (rule.needs_request || rule.outlasts_its_triggers())
                    && rule.may_make(case.name)
            });
        if !is_lasting || may_be_renamed {
            let cause = if is_lasting {
                "another rule may be the same under a new name"
            } else {
                "its policy's CRD has gone"
            };
            self.report_orphan(case.name, &case.tracked, cause);
            return Ok((None, Fate::Stays));
        }
        let is_stored = !case.rule.outlasts_its_triggers() || known_name.is_some();
        let trigger =
            if is_stored { self.find_trigger(&case.origin.trigger, known_name).await? } else { None };
        if let Some((Trigger { name, object, .. }, snapshot)) = trigger.as_ref().zip(self.context.snapshot())
        {
            let evaluation = self
                .context
                .evaluate_stored(&snapshot.set, &case.rule.policy, (name, object), Operation::Create)
                .await?;
            if evaluation.plans.get(case.rule.position).is_some_and(Plan::is_waived) {
                return Ok((None, Fate::Stays));
            }
        }
        Ok((trigger, Fate::Deleted))
    }

    /// Gives an object to another rule or trigger that wants it, and says whether there is one. After a removal, a
    /// rule that is waived or not enforced counts too, since it may be the same under a new name.
    async fn hand_over(
        &self,
        case: &Case<'_>,
        trigger: Option<&Trigger>,
        is_removed: bool,
    ) -> Result<bool, Error> {
        let snapshot = self.context.snapshot().ok_or(Error::Outdated)?;
        let heirs: Vec<_> = {
            let state = self.state();
            let of_its_trigger = trigger.into_iter().flat_map(|trigger| {
                let rules = state
                    .policies
                    .values()
                    .flat_map(|(active, _)| active.rules.iter().map(move |it| (active, it)));
                let kinds =
                    rules.flat_map(|(active, rule)| rule.triggers.iter().map(move |kind| (active, kind)));
                kinds.filter_map(|(active, kind)| {
                    let name = ObjectRef { kind: kind.clone(), ..trigger.name.clone() };
                    let key =
                        Key { policy: active.id.clone(), trigger: name, uid: case.tracked.trigger.clone() };
                    Some(key).filter(|key| key.trigger == trigger.name)
                })
            });
            let rivals = state.objects.rivals.get(case.name).into_iter().flatten().cloned();
            let keys: std::collections::HashSet<_> = of_its_trigger.chain(rivals).collect();
            keys.into_iter().filter_map(|key| Some((state.active(&key.policy)?.clone(), key))).collect()
        };
        let mut is_unsure = false;
        for (active, key) in &heirs {
            for rule in &active.rules {
                let is_itself = rule.owner == case.rule.owner && key.uid == case.tracked.trigger;
                if is_itself
                    || !rule.runs_on(&key.trigger.kind)
                    || !rule.may_make(case.name)
                    || !active.may_cover(&key.trigger)
                {
                    continue;
                }
                let Some(trigger) = self.read_trigger(&key.trigger, &key.uid).await? else { continue };
                let Some(verdicts) = self.judge(&snapshot.set, active, &rule.policy, &trigger).await? else {
                    continue;
                };
                let Some(plan) = verdicts.standing(rule).filter(|_| is_removed || active.is_enforced())
                else {
                    continue;
                };
                if is_removed && plan.is_waived() && !rule.owner.yields_to(&case.rule.owner) {
                    self.leave(case.name);
                    return Ok(true);
                }
                let Some(mut wanted) = self.find_wanted(plan, &trigger, &verdicts, case.name).await? else {
                    // A tenant's failing rule must not keep the platform's objects.
                    let has_claimed =
                        self.state().objects.rivals.get(case.name).is_some_and(|it| it.contains(key));
                    is_unsure |= (is_removed || has_claimed)
                        && !plan.is_complete()
                        && !rule.owner.yields_to(&case.rule.owner);
                    continue;
                };
                let (mandate, stored) = (trigger.occasion(&verdicts).mandate(plan), case.stored.clone());
                if rule.synchronized().is_some() {
                    self.take((key, active, rule), mandate, &wanted, Some(stored), false).await?;
                } else {
                    wanted.object = stored;
                    wanted.origin.label(&mut wanted.object, None);
                    wanted.origin.sign(
                        &mut wanted.object,
                        case.name,
                        mandate.depth,
                        self.context.signing_key().await,
                    );
                    self.context
                        .write(mandate, case.name, Write::Update { object: &wanted.object, subresource: "" })
                        .await?;
                    self.state().objects.let_go(case.name);
                }
                return Ok(true);
            }
        }
        if is_unsure { Err(Error::Reported) } else { Ok(false) }
    }

    async fn find_wanted(
        &self,
        plan: &Plan<'_>,
        trigger: &Trigger,
        verdicts: &Verdicts<'_>,
        name: &ObjectRef,
    ) -> Result<Option<Wanted>, Error> {
        for intent in &plan.intents {
            if let Some(object) = intent.object().filter(|object| *metadata(object, "name") == *name.name)
                && self.context.name_of(object).await? == *name
            {
                return self.context.wanted(plan, &trigger.occasion(verdicts), intent).await;
            }
        }
        Ok(None)
    }

    /// Reads a trigger. None is the proof that it has gone.
    async fn find_trigger(
        &self,
        trigger: &Reference,
        known_name: Option<ObjectRef>,
    ) -> Result<Option<Trigger>, Error> {
        let watched =
            || self.state().triggers.values().find_map(|all| Some(all.get(&*trigger.uid)?.name.clone()));
        let name = match known_name.or_else(watched) {
            Some(name) => Some(name),
            None => self.search(trigger).await?,
        };
        match name {
            Some(name) => self.read_trigger(&name, &trigger.uid).await,
            None => Ok(None),
        }
    }

    /// Whether a rule has failed to find a source there, and the one that the object was copied from has gone.
    async fn has_lost_its_source(&self, case: &Case<'_>, verdicts: &Verdicts<'_>) -> Result<bool, Error> {
        let Some(source) = &case.origin.source else { return Ok(false) };
        let kind = self.context.kind(&source.api_version(), &source.kind).await?;
        let is_missed = verdicts.reads().any(|read| {
            read.is_absent
                && read.is_of(&kind)
                && read.namespace.as_deref().unwrap_or_default() == source.namespace
        });
        Ok(is_missed && self.search(source).await?.is_none())
    }

    /// Finds an object by its uid in a whole list, since labels do not have its name.
    async fn search(&self, wanted: &Reference) -> Result<Option<ObjectRef>, Error> {
        if wanted.uid.is_empty() {
            return Err(Error::Refused("the labels do not name the uid of a trigger or a source".to_owned()));
        }
        let (kind, client) =
            (self.context.kind(&wanted.api_version(), &wanted.kind).await?, self.context.client.clone());
        let api: kube::Api<PartialObjectMeta<DynamicObject>> = match kind.is_namespaced {
            true if stile_engine::model::is_dns_subdomain(&wanted.namespace) => {
                kube::Api::namespaced_with(client, &wanted.namespace, &kind.resource)
            }
            _ => kube::Api::all_with(client, &kind.resource),
        };
        let mut pages = Pages::new(api, ListParams::default());
        while let Some(page) = pages.next::<Value>().await? {
            if let Some(found) = page.items.iter().find(|item| metadata(item, "uid") == wanted.uid) {
                return Ok(Some(ObjectRef::of(&kind, found)));
            }
        }
        Ok(None)
    }

    /// Whether the absence of a trigger or a source says anything. It does not if its whole kind has gone since `object`
    /// was generated, or is going.
    async fn is_lasting(&self, absent: &Reference, object: &Value) -> Result<bool, Error> {
        if is_built_in(&absent.group, &absent.kind) {
            return Ok(true);
        }
        let served = in_version(&self.context.client, &absent.group, &absent.version).await?;
        let Some(served) = served.iter().find(|served| served.kind == absent.kind) else { return Ok(false) };
        Ok(match self.definition(&served.title()).await? {
            Some(definition) => !is_terminating(&definition) && created(&definition) <= created(object),
            // An aggregated API server has no CRD, but then neither has a kind that went just now.
            None => self.search(absent).await.is_ok(),
        })
    }

    async fn definition(&self, name: &str) -> Result<Option<Value>, Error> {
        let kind = GroupVersionKind::gvk("apiextensions.k8s.io", "v1", "CustomResourceDefinition");
        let kind = Arc::new(Kind { resource: ApiResource::from_gvk(&kind), is_namespaced: false });
        self.context.get(&ObjectRef::new(&kind, "", name), "").await
    }
}

/// An object's record, the policy of its rule unless that has been removed, and the rule.
type Reviewed = (Tracked, Option<Arc<Active>>, Arc<Rule>);

fn created(object: &Value) -> i64 {
    Moment::of_creation(object).second
}
