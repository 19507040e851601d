//! Runs one policy's rules for one stored trigger.

use std::sync::Arc;

use serde_json::Value;
use stile_controller::Reason;
use stile_engine::model::{Intent, Operation, RuleOutcome, drop_managed_fields};
use stile_engine::policy::{CompiledPolicy, PolicySet};
use stile_engine::run::Plan;

use super::Leader;
use super::policies::{Active, Moment, Rule};
use super::queue::{Key, Work};
use crate::actions::{Occasion, skips_own_writes};
use crate::evaluation::{Evaluation, Read};
use crate::fields::{fingerprint, last_written};
use crate::kinds::{ObjectRef, is_terminating, metadata};
use crate::ownership::{Reference, signed_depth};
use crate::writer::{Error, Mandate};

/// A trigger as etcd has just had it.
pub(super) struct Trigger {
    pub(super) name: ObjectRef,
    pub(super) object: Value,
    /// Its place in a chain, if Stile has generated it, and else 0.
    depth: u8,
    /// The second in which somebody else than Stile last changed it, as far as its managed fields tell.
    last_written: Option<i64>,
    fingerprint: u64,
}

impl Trigger {
    pub(super) fn occasion(&self, verdicts: &Verdicts<'_>) -> Occasion {
        Occasion {
            trigger: Reference::to(&self.object),
            title: self.name.to_string(),
            depth: self.depth,
            is_confidential: verdicts.evaluations().any(|it| it.is_confidential),
            is_left_to_admission: false,
        }
    }
}

/// What a policy wants for a stored trigger.
pub(super) struct Verdicts<'s> {
    as_created: Evaluation<'s>,
    /// There is none if no rule tells the two operations apart.
    as_updated: Option<Evaluation<'s>>,
}

impl<'s> Verdicts<'s> {
    fn evaluations(&self) -> impl Iterator<Item = &Evaluation<'s>> {
        [&self.as_created].into_iter().chain(&self.as_updated)
    }

    pub(super) fn reads(&self) -> impl Iterator<Item = &Read> {
        self.evaluations().flat_map(|it| &it.reads)
    }

    /// A rule's plan for one operation, if the rule is for that.
    fn on(&self, rule: &Rule, operation: Operation) -> Option<&Plan<'s>> {
        let own = self
            .as_updated
            .as_ref()
            .filter(|_| operation == Operation::Update && rule.tells_operations_apart);
        let plan = own.unwrap_or(&self.as_created).plans.get(rule.position)?;
        Some(plan).filter(|plan| !matches!(plan.outcome, RuleOutcome::Unmatched(_)) || !plan.is_complete())
    }

    /// What a rule wants, whichever way the trigger came to be as it is. None is the proof that it wants nothing.
    pub(super) fn standing(&self, rule: &Rule) -> Option<&Plan<'s>> {
        self.on(rule, Operation::Create).or_else(|| self.on(rule, Operation::Update))
    }
}

impl Leader {
    /// Reads a trigger, unless it has gone or its name has come to another object.
    pub(super) async fn read_trigger(&self, name: &ObjectRef, uid: &str) -> Result<Option<Trigger>, Error> {
        let Some(mut object) = self.context.get(name, "").await?.filter(|it| metadata(it, "uid") == uid)
        else {
            return Ok(None);
        };
        let (last_written, fingerprint) = (last_written(&object), fingerprint(&object));
        drop_managed_fields(&mut object);
        let depth = signed_depth(&object, name, self.context.signing_key().await).unwrap_or_default();
        Ok(Some(Trigger { name: name.clone(), object, depth, last_written, fingerprint }))
    }

    /// Evaluates a policy, unless the trigger is going or is kept from Stile. Neither says what a rule would want.
    pub(super) async fn judge<'s>(
        &self,
        set: &'s PolicySet,
        active: &Active,
        policy: &'s Arc<CompiledPolicy>,
        Trigger { name, object, .. }: &Trigger,
    ) -> Result<Option<Verdicts<'s>>, Error> {
        let namespace = name.selected_namespace();
        if is_terminating(object)
            || policy.is_exempt_in(namespace.unwrap_or_default())
            || !policy.normalized().scope.object_labels.iter().all(|test| test.passes(object))
            || !self.context.runs_on(name).await?
        {
            return Ok(None);
        }
        let evaluate = |operation| self.context.evaluate_stored(set, policy, (name, object), operation);
        let differs =
            active.rules_of(policy).any(|rule| rule.runs_on(&name.kind) && rule.tells_operations_apart);
        let as_updated = if differs { Some(evaluate(Operation::Update).await?) } else { None };
        Ok(Some(Verdicts { as_created: evaluate(Operation::Create).await?, as_updated }))
    }

    pub(super) async fn reconcile(&self, key: &Key, work: &mut Work) -> Result<(), Error> {
        let Some(active) = self.begin(key, work) else { return Ok(()) };
        self.context.own_writes.settle(&key.trigger).await;
        let trigger = self.read_trigger(&key.trigger, &key.uid).await?;
        let Some((trigger, snapshot)) = trigger.zip(self.context.snapshot()) else {
            self.be_sure(key);
            return Ok(());
        };
        let (mut outcome, mut is_unsure) = (Ok(()), false);
        for policy in &active.policies {
            let Some(verdicts) = self.judge(&snapshot.set, &active, policy, &trigger).await? else {
                continue;
            };
            // A second evaluation shows which rules make up values, such as passwords.
            let has_data = |plan: &Plan<'_>| {
                plan.intents.iter().any(|it| matches!(it, Intent::Generate { source: None, .. }))
            };
            let may_vary =
                work.updates.is_empty() && !work.is_created && verdicts.as_created.plans.iter().any(has_data);
            let again =
                if may_vary { self.judge(&snapshot.set, &active, policy, &trigger).await? } else { None };
            for rule in active.rules_of(policy) {
                if !rule.runs_on(&key.trigger.kind)
                    || self.might_mutate_twice(&snapshot.set, (key, work), rule, &trigger, &verdicts).await?
                {
                    continue;
                }
                let occasions = self.occasions(key, rule, work, &trigger, &verdicts);
                let acted = if rule.synchronized().is_some() {
                    is_unsure |= verdicts.standing(rule).is_some_and(|plan| !plan.is_complete());
                    let is_due =
                        occasions.iter().any(|(operation, _)| verdicts.on(rule, *operation).is_some());
                    let depths = occasions.iter().map(|(_, occasion)| occasion.depth);
                    let occasion = Occasion {
                        depth: depths.fold(trigger.depth, u8::max),
                        ..trigger.occasion(&verdicts)
                    };
                    let both =
                        again.as_ref().and_then(|again| again.standing(rule)).zip(verdicts.standing(rule));
                    let varies = both.is_some_and(|(again, first)| again.intents != first.intents);
                    self.synchronize((key, &active, rule), &verdicts, &occasion, is_due, varies).await
                } else {
                    self.run_once(key, rule, work, &verdicts, occasions).await
                };
                outcome = acted.and(outcome);
            }
        }
        if !is_unsure {
            self.be_sure(key);
        }
        outcome
    }

    /// Whether a rule that repeats its policy's mutation must leave an object, since that may have had the mutation and
    /// a second one would change it again, as a prefix does.
    async fn might_mutate_twice(
        &self,
        set: &PolicySet,
        (key, work): (&Key, &Work),
        rule: &Rule,
        trigger: &Trigger,
        verdicts: &Verdicts<'_>,
    ) -> Result<bool, Error> {
        let plan = verdicts.standing(rule).filter(|_| rule.definition.task.repeats_admission());
        let Some(changed) = plan.and_then(|plan| plan.intents.first()?.object()) else { return Ok(false) };
        let is_older =
            self.state().seen(key).is_some_and(|it| it.is_unchanged_since(rule.since, trigger.fingerprint));
        if is_older && work.covers_existing {
            return Ok(false);
        }
        let again = self
            .context
            .evaluate_stored(set, &rule.policy, (&trigger.name, changed), Operation::Create)
            .await?;
        let changes_again = again.plans.get(rule.position).is_some_and(|plan| !plan.intents.is_empty());
        if changes_again && work.covers_existing {
            let what =
                format!("left {}, which was written after the policy and may have its change", trigger.name);
            self.context.tell(Mandate::of(&rule.policy, &rule.definition), Reason::Preview, "left", what);
        }
        Ok(changes_again)
    }

    /// The policy to run, unless there is nothing to do. The watch also reports Stile's own writes, and those lead to
    /// no evaluation, or a rule that stamps the time would never rest.
    fn begin(&self, key: &Key, work: &mut Work) -> Option<Arc<Active>> {
        let mut state = self.state();
        for (name, fingerprint) in work.disturbed.drain() {
            if let Some(hold) = state.objects.hold_mut(&name).filter(|hold| hold.stored != fingerprint) {
                (hold.stored, work.is_due) = (None, true);
            }
        }
        let (active, progress) = state.policies.get_mut(&*key.policy).filter(|_| work.is_due)?;
        progress.unsure.insert(key.clone());
        Some(active.clone())
    }

    fn be_sure(&self, key: &Key) {
        if let Some((_, progress)) = self.state().policies.get_mut(&*key.policy) {
            progress.unsure.remove(key);
        }
    }

    /// The writes of the trigger that a rule is to act on.
    fn occasions(
        &self,
        key: &Key,
        rule: &Rule,
        work: &Work,
        trigger: &Trigger,
        verdicts: &Verdicts<'_>,
    ) -> Vec<(Operation, Occasion)> {
        let state = self.state();
        let now = || Moment::of_creation(&trigger.object);
        let created = state.seen(key).map_or_else(now, |seen| seen.created);
        let counts = |depth: u8| depth == 0 || !skips_own_writes(&rule.definition.task);
        let (is_new, is_covered) = if rule.synchronized().is_some() {
            (rule.covers_existing() || created > rule.since, work.is_of_a_sweep)
        } else {
            let progress = state.policies.get(&*key.policy).map(|(_, progress)| progress);
            (work.catches_up && progress.is_some_and(|it| it.has_missed(rule, created)), work.covers_existing)
        };
        let is_created =
            (work.is_created || is_new) && counts(trigger.depth) || is_covered && rule.covers_existing();
        let depths = work.updates.iter().map(|version| self.context.own_writes.depth_of(&key.uid, version));
        // A new leader has seen no update, but must keep the objects that one has led to.
        let was_updated = rule.synchronized().is_some()
            && trigger.last_written.is_some_and(|second| second > rule.since.max(created).second);
        let depths = depths.map(Option::unwrap_or_default).chain(was_updated.then_some(0));
        let updated = depths.filter(|depth| counts(*depth)).min();
        let is_left_to_admission =
            rule.definition.task.repeats_admission() && verdicts.on(rule, Operation::Update).is_some();
        let occasion = Occasion { is_left_to_admission, ..trigger.occasion(verdicts) };
        let updated = updated.map(|depth| (Operation::Update, Occasion { depth, ..occasion.clone() }));
        is_created.then_some((Operation::Create, occasion)).into_iter().chain(updated).collect()
    }

    async fn run_once(
        &self,
        key: &Key,
        rule: &Rule,
        work: &mut Work,
        verdicts: &Verdicts<'_>,
        occasions: Vec<(Operation, Occasion)>,
    ) -> Result<(), Error> {
        // Writes that came in quick succession count as one, since only the last state can be read.
        let mut matched = occasions.into_iter().filter_map(|(on, it)| Some((verdicts.on(rule, on)?, it)));
        let Some((plan, occasion)) = matched.next_back() else { return Ok(()) };
        {
            let state = &mut *self.state();
            let created = state.seen(key).map(|seen| seen.created.second);
            if let Some(((_, progress), second)) = state.policies.get_mut(&*key.policy).zip(created) {
                progress.note_handled(second);
            }
        }
        self.context.act_once(plan, &occasion, &mut work.done).await
    }
}

impl Active {
    pub(super) fn rules_of<'a>(
        &'a self,
        policy: &'a Arc<CompiledPolicy>,
    ) -> impl Iterator<Item = &'a Arc<Rule>> + Send {
        self.rules.iter().filter(move |rule| Arc::ptr_eq(&rule.policy, policy))
    }
}
