//! Keeps the objects of one synchronized rule and one trigger as the rule wants them.

use std::collections::HashSet;

use serde_json::Value;
use stile_engine::model::{Intent, drop_managed_fields};
use stile_engine::run::Plan;

use super::Leader;
use super::objects::{Hold, Tracked};
use super::policies::{Active, Rule};
use super::queue::{Job, Key, When, Work};
use super::state::GRACE;
use super::triggers::Verdicts;
use super::watches::Role;
use crate::actions::{Occasion, Wanted, is_live};
use crate::fields::{fingerprint, hash};
use crate::kinds::{ObjectRef, metadata};
use crate::ownership::{Origin, Reference, signed_depth};
use crate::writer::{Error, Mandate};

/// A rule, with its policy and its trigger.
pub(super) type Claimant<'a> = (&'a Key, &'a Active, &'a Rule);

impl Leader {
    /// `is_due` is whether the trigger is to get objects. One that is not still keeps those that it has.
    /// `varies` is whether the rule wants something else each time, though the trigger has not changed.
    pub(super) async fn synchronize(
        &self,
        claimant @ (key, _, rule): Claimant<'_>,
        verdicts: &Verdicts<'_>,
        occasion: &Occasion,
        is_due: bool,
        varies: bool,
    ) -> Result<(), Error> {
        let (mut outcome, mut all) = (Ok(()), Vec::new());
        let Some(plan) = verdicts.standing(rule) else {
            self.review_unwanted(claimant, &[]);
            return Ok(());
        };
        for intent in &plan.intents {
            match self.context.wanted(plan, occasion, intent).await {
                Ok(wanted) => all.extend(wanted),
                Err(error) => outcome = Err(error),
            }
        }
        let has_objects = self.review_unwanted(claimant, &all);
        if !(is_due || has_objects || self.may_adopt(claimant, &all).await?) {
            return Ok(());
        }
        self.follow_sources(key, rule, plan, verdicts).await;
        if !self.context.may_go_on(plan, occasion) {
            return Ok(());
        }
        for wanted in &mut all {
            if varies && wanted.origin.source.is_none() {
                self.keep_its_values(claimant, wanted).await?;
            }
            self.state().objects.in_hand.push((wanted.name.clone(), key.clone()));
            outcome = self.keep(claimant, occasion.mandate(plan), wanted).await.and(outcome);
            self.state().objects.in_hand.retain(|(_, own)| own != key);
        }
        self.context.check_plan(plan, &occasion.title, occasion.is_confidential).and(outcome)?;
        // A default has stood in for an answer, which may come later.
        if plan.lacks_an_answer { Err(Error::Reported) } else { Ok(()) }
    }

    /// Has the rule's other objects for this trigger reviewed, and says whether it holds any.
    fn review_unwanted(&self, (key, _, rule): Claimant<'_>, wanted: &[Wanted]) -> bool {
        let (state, mut holds_any) = (&mut *self.state(), false);
        let wanted: HashSet<_> = wanted.iter().map(|it| &it.name).collect();
        let own = state.objects.of_trigger(&key.uid).filter(|(_, tracked)| tracked.owner == rule.owner);
        for name in Vec::from_iter(own.map(|(name, _)| name.clone())) {
            let hold = state.objects.hold_mut(&name);
            holds_any |= hold.is_some();
            if !wanted.contains(&name) {
                hold.into_iter().for_each(|hold| hold.wanted = None);
                state.queue.push(Job::Review(name), Work::due(), When::InBulk(GRACE));
            }
        }
        holds_any
    }

    /// Whether one of the wanted objects was generated before, and is nobody else's. Its kind and name tell that, since
    /// a policy may have been renamed, and a restore from a backup changes every uid.
    async fn may_adopt(&self, claimant: Claimant<'_>, all: &[Wanted]) -> Result<bool, Error> {
        for Wanted { name, .. } in all {
            if let Some(stored) = self.context.get(name, "").await?.filter(|it| Origin::of(it).is_some())
                && !self.yields(claimant, name, &stored).await?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Has a rule that makes up values want the object that it has made, unless that or the rule has been edited.
    async fn keep_its_values(&self, (_, active, _): Claimant<'_>, wanted: &mut Wanted) -> Result<(), Error> {
        let is_untouched = {
            let state = self.state();
            match state.objects.get(&wanted.name).and_then(|tracked| tracked.hold.as_ref()) {
                Some(hold) => hold.version == active.version && hold.stored.is_some(),
                None => {
                    active.is_unedited()
                        || state.policies.get(&*active.id).is_some_and(|(_, it)| it.has_covered(active))
                }
            }
        };
        if is_untouched
            && let Some(mut stored) = self.context.get(&wanted.name, "").await?
            && Origin::of(&stored).is_some_and(|origin| origin.is_like(&wanted.origin))
        {
            drop_managed_fields(&mut stored);
            wanted.object = stored;
        }
        Ok(())
    }

    /// Has a change of any source that was read run the rule again.
    async fn follow_sources(&self, key: &Key, rule: &Rule, plan: &Plan<'_>, verdicts: &Verdicts<'_>) {
        let named = rule.synchronized().into_iter().flat_map(|it| &it.sources);
        let mut names: HashSet<_> = named.map(|it| (it.api_version.clone(), it.kind.clone())).collect();
        for intent in &plan.intents {
            if let Intent::Generate { source: Some(source), .. } = intent {
                let source = Reference::to(source);
                names.insert((source.api_version(), source.kind));
            }
        }
        for (api_version, name) in names {
            // The rule itself has failed for such a kind.
            let Ok(kind) = self.context.kind(&api_version, &name).await else { continue };
            let state = &mut *self.state();
            for read in verdicts.reads().filter(|read| read.is_of(&kind)) {
                let readers = state.readers.entry(kind.clone()).or_default();
                // The source may have changed between the read and now.
                if readers.entry((read.namespace.clone(), read.name.clone())).or_default().insert(key.clone())
                {
                    state.queue.push(Job::Trigger(key.clone()), Work::due(), When::InBulk(GRACE));
                    self.watch(state, (Role::Sources, kind.clone()));
                }
            }
        }
    }

    async fn keep(
        &self,
        claimant @ (key, active, rule): Claimant<'_>,
        mandate: Mandate<'_>,
        wanted: &Wanted,
    ) -> Result<(), Error> {
        let is_known_to_differ = {
            let mut state = self.state();
            let is_own = state.objects.get(&wanted.name).is_some_and(|it| it.owner == rule.owner);
            match state.objects.hold_mut(&wanted.name).filter(|hold| is_own && hold.key == *key) {
                Some(hold)
                    if hold.wanted == Some(digest(wanted))
                        && hold.stored.is_some()
                        && hold.version == active.version =>
                {
                    return Ok(());
                }
                Some(hold) => {
                    hold.version = active.version;
                    // Should the write fail, the next attempt must not take the object for done.
                    hold.stored = None;
                    hold.wanted.is_some_and(|before| before != digest(wanted))
                }
                None => false,
            }
        };
        let stored = self.context.get(&wanted.name, "").await?;
        if let Some(stored) = &stored
            && self.yields(claimant, &wanted.name, stored).await?
        {
            return Ok(());
        }
        self.take(claimant, mandate, wanted, stored, is_known_to_differ).await
    }

    /// Makes an object as a rule wants it, and records that the rule holds it.
    pub(super) async fn take(
        &self,
        (key, active, rule): Claimant<'_>,
        mandate: Mandate<'_>,
        wanted: &Wanted,
        stored: Option<Value>,
        is_known_to_differ: bool,
    ) -> Result<(), Error> {
        let name = &wanted.name;
        // Undoing a write of Stile's own adds to its chain, or two rules could take turns for ever.
        let undone = stored.as_ref().filter(|_| !is_known_to_differ).and_then(|stored| {
            self.context.own_writes.depth_of(metadata(stored, "uid"), metadata(stored, "resourceVersion"))
        });
        let mandate =
            Mandate { depth: mandate.depth.max(undone.unwrap_or_default().saturating_add(1)), ..mandate };
        let Some(now) = self.context.put(mandate, wanted, stored, is_known_to_differ).await? else {
            // An object that is being deleted is made again when it has gone.
            self.state().objects.rivals.entry(name.clone()).or_default().insert(key.clone());
            return Ok(());
        };
        let (uid, stored) = (metadata(&now, "uid").into(), Some(fingerprint(&now)));
        let hold =
            Hold { key: key.clone(), version: active.version, uid, wanted: Some(digest(wanted)), stored };
        let state = &mut *self.state();
        let tracked = Tracked { owner: rule.owner.clone(), trigger: key.uid.clone(), hold: Some(hold) };
        state.objects.insert(name.clone(), tracked);
        self.watch(state, (Role::Generated, name.kind.clone()));
        // The watch may have reported the end of the trigger while nobody held the object.
        if state.seen(key).is_none() {
            state.queue.push(Job::Review(name.clone()), Work::due(), When::After(GRACE));
        }
        Ok(())
    }

    /// Whether a stored object is another live rule's, or another live trigger's. The claimant is then next in line.
    async fn yields(
        &self,
        (key, _, rule): Claimant<'_>,
        name: &ObjectRef,
        stored: &Value,
    ) -> Result<bool, Error> {
        let is_signed = signed_depth(stored, name, self.context.signing_key().await).is_some();
        let snapshot = self.context.snapshot().ok_or(Error::Outdated)?;
        let state = &mut *self.state();
        let held = state.objects.get(name).and_then(|it| Some((&it.owner, it.hold.as_ref()?)));
        let is_taken =
            match (held.filter(|(_, hold)| *hold.uid == *metadata(stored, "uid")), Origin::of(stored)) {
                (Some((owner, hold)), _) if *owner == rule.owner && hold.key.uid == key.uid => false,
                (Some((owner, hold)), _) => {
                    !owner.yields_to(&rule.owner)
                        && is_live(owner, &snapshot)
                        && state.seen(&hold.key).is_some()
                }
                (None, None) => false,
                (None, Some(Origin { owner, trigger, .. })) => {
                    let is_own = owner == *rule.owner && *trigger.uid == *key.uid;
                    if is_own
                        || owner.yields_to(&rule.owner)
                        || !is_live(&owner, &snapshot)
                        || state.lacks(&trigger)
                    {
                        false
                    } else {
                        // Labels with no signature may be forged, so they count only where the rule cannot be asked.
                        match state.rule(&owner).filter(|_| !is_signed) {
                            Some((_, other)) if other.synchronized().is_none() => false,
                            Some((active, other)) if !other.needs_request && state.is_swept(&active.id) => {
                                let progress = state.policies.get(&*active.id).map(|(_, progress)| progress);
                                progress
                                    .is_some_and(|it| it.unsure.iter().any(|key| *key.uid == *trigger.uid))
                            }
                            Some((_, other)) if !other.needs_request => return Err(Error::Outdated),
                            _ => true,
                        }
                    }
                }
            };
        if is_taken {
            state.objects.rivals.entry(name.clone()).or_default().insert(key.clone());
        }
        Ok(is_taken)
    }
}

/// A hash of all that goes into a wanted object.
fn digest(Wanted { object, origin, .. }: &Wanted) -> u64 {
    hash((object, origin.source.as_ref().map(|source| &source.uid)))
}
