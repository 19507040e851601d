//! Watches triggers, sources and generated objects, and turns their changes into jobs.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures::stream::{AbortHandle, BoxStream, SelectAll, abortable};
use futures::{Stream, StreamExt};
use kube::api::DynamicObject;
use kube::core::PartialObjectMeta;
use serde_json::Value;
use stile_cluster::watch::{self, Event, Fault, FaultFilter, Object, Scope};

use super::Leader;
use super::objects::Tracked;
use super::policies::Moment;
use super::queue::{Job, Key, When, Work};
use super::state::{GRACE, State, Sweep};
use crate::fields::fingerprint;
use crate::kinds::{Kind, ObjectRef, metadata};
use crate::ownership::{Origin, POLICY_NAME};

/// An object is restored only after this long, which bounds a fight with another controller.
const RESTORE_DELAY: Duration = Duration::from_secs(1);

/// What a kind is watched for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Triggers,
    Sources,
    Generated,
}

/// How one watch stands. Dropping this ends it.
#[derive(Default)]
pub(super) struct Watch {
    stream: Option<AbortHandle>,
    /// What the list that is under way has held so far.
    listing: Option<HashSet<ObjectRef>>,
    has_listed: bool,
    is_lost: bool,
}

impl Watch {
    pub(super) fn has_listed(&self) -> bool {
        self.has_listed
    }

    /// Whether its first list has ended or failed.
    pub(super) fn has_answered(&self) -> bool {
        self.has_listed || self.is_lost
    }

    /// Whether it is known to miss no change.
    pub(super) fn is_live(&self) -> bool {
        self.has_listed && !self.is_lost
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.stream.iter().for_each(AbortHandle::abort);
    }
}

/// What is kept of a stored object that may be a trigger.
pub(super) struct Seen {
    pub(super) name: ObjectRef,
    pub(super) created: Moment,
    fingerprint: u64,
    /// The resourceVersion at which it was first seen to have that fingerprint.
    written: u64,
}

impl Seen {
    /// Whether the object, which has this fingerprint now, is known not to have been written after a moment.
    pub(super) fn is_unchanged_since(&self, moment: Moment, fingerprint: u64) -> bool {
        self.fingerprint == fingerprint && self.written <= moment.version
    }
}

type Id = (Role, Arc<Kind>);

impl Leader {
    /// Starts each watch that the state has come to hold, and feeds the state from all of them.
    pub(super) async fn follow_watches(&self) {
        let mut streams = SelectAll::new();
        loop {
            tokio::select! {
                () = self.new_watches.notified() => {
                    for (id, watch) in self.state().watches.iter_mut().filter(|(_, it)| it.stream.is_none()) {
                        let (stream, handle) = abortable(open(self.context.client.clone(), id.clone()));
                        watch.stream = Some(handle);
                        streams.push(stream);
                    }
                }
                Some((id, event)) = streams.next() => {
                    if matches!(event, Event::ListEnded | Event::Lost(_)) {
                        self.news.notify_one();
                    }
                    self.state().take_in(&id, event);
                    // A page of a list never has to wait, and the jobs wait for their turn.
                    tokio::task::consume_budget().await;
                }
            }
        }
    }
}

fn open(client: kube::Client, id: Id) -> BoxStream<'static, (Id, Event<Value>)> {
    match id.0 {
        Role::Triggers => events::<DynamicObject>(client, id, Scope::All).boxed(),
        Role::Generated => events::<DynamicObject>(client, id, Scope::Labelled(POLICY_NAME)).boxed(),
        Role::Sources => events::<PartialObjectMeta<DynamicObject>>(client, id, Scope::Changes).boxed(),
    }
}

fn events<K: Object + serde::Serialize>(
    client: kube::Client,
    id: Id,
    scope: Scope,
) -> impl Stream<Item = (Id, Event<Value>)> + Send {
    let mut faults = FaultFilter::default();
    watch::follow::<K>(client, &id.1.resource, scope).map(move |event| {
        if let Some(fault) = faults.new_fault(&event) {
            let cause = match fault {
                Fault::Failed { error, .. } => stile_controller::explain(error),
                fault => fault.to_string(),
            };
            tracing::warn!(kind = id.1.resource.kind, cause, "cannot watch for background rules");
        }
        let json = |object| serde_json::to_value(object).unwrap_or_default();
        let event = match event {
            Event::Stored(object) => Event::Stored(json(object)),
            Event::Deleted(object) => Event::Deleted(json(object)),
            Event::ListStarted => Event::ListStarted,
            Event::ListEnded => Event::ListEnded,
            Event::Alive => Event::Alive,
            Event::Absent => Event::Absent,
            Event::Lost(fault) => Event::Lost(fault),
        };
        (id.clone(), event)
    })
}

impl State {
    fn take_in(&mut self, id @ (role, kind): &Id, event: Event<Value>) {
        let Some(watch) = self.watches.get_mut(id) else { return };
        let is_first_list = !watch.has_listed;
        match event {
            Event::ListStarted => watch.listing = Some(HashSet::new()),
            Event::Stored(object) => {
                let name = ObjectRef::of(kind, &object);
                watch.listing.iter_mut().for_each(|listed| _ = listed.insert(name.clone()));
                match role {
                    Role::Triggers => self.trigger_stored(name, &object, is_first_list),
                    Role::Sources => self.source_changed(&name),
                    Role::Generated => self.object_stored(name, &object, is_first_list),
                }
            }
            Event::Deleted(object) => match role {
                Role::Triggers => self.trigger_gone(kind, metadata(&object, "uid")),
                Role::Sources => self.source_changed(&ObjectRef::of(kind, &object)),
                Role::Generated => self.object_gone(&ObjectRef::of(kind, &object)),
            },
            Event::ListEnded => {
                let listed = watch.listing.take().unwrap_or_default();
                (watch.has_listed, watch.is_lost) = (true, false);
                self.list_ended(id, &listed, is_first_list);
            }
            Event::Lost(_) => watch.is_lost = true,
            Event::Alive | Event::Absent => {}
        }
    }

    fn list_ended(&mut self, (role, kind): &Id, listed: &HashSet<ObjectRef>, is_first: bool) {
        match role {
            Role::Triggers => {
                // A name may have come to another object, and the newer one is then the stored one.
                let all = &*self.triggers.entry(kind.clone()).or_default();
                let mut newest_first = Vec::from_iter(all);
                newest_first.sort_by_key(|(_, seen)| std::cmp::Reverse(seen.created));
                let mut names = HashSet::new();
                newest_first.retain(|(_, seen)| !(listed.contains(&seen.name) && names.insert(&seen.name)));
                for uid in Vec::from_iter(newest_first.into_iter().map(|(uid, _)| uid.clone())) {
                    self.trigger_gone(kind, &uid);
                }
                for id in Vec::from_iter(self.policies.keys().filter(|_| is_first).cloned()) {
                    self.sweep(&id, kind, Sweep::NewWatch);
                }
            }
            Role::Sources => {
                for key in self.readers.get(kind).into_iter().flat_map(|readers| readers.values()).flatten() {
                    self.queue.push(Job::Trigger(key.clone()), Work::due(), When::IN_BULK);
                }
            }
            Role::Generated => {
                let gone =
                    self.objects.iter().filter(|(name, _)| name.kind == *kind && !listed.contains(name));
                for name in Vec::from_iter(gone.map(|(name, _)| name.clone())) {
                    self.object_gone(&name);
                }
            }
        }
    }

    fn trigger_stored(&mut self, name: ObjectRef, object: &Value, is_first_list: bool) {
        let (uid, version): (Arc<str>, _) =
            (metadata(object, "uid").into(), metadata(object, "resourceVersion"));
        let (fingerprint, all) = (fingerprint(object), self.triggers.entry(name.kind.clone()).or_default());
        let (before, created) = (all.get(&uid).map(|seen| seen.fingerprint), Moment::of_creation(object));
        if before != Some(fingerprint) {
            let written = created.version;
            let seen = all.entry(uid.clone()).or_insert_with(|| Seen {
                name: name.clone(),
                created,
                fingerprint,
                written,
            });
            (seen.fingerprint, seen.written) = (fingerprint, written);
        }
        if is_first_list || before == Some(fingerprint) {
            return;
        }
        for (active, _) in self.policies.values() {
            if active.rules.iter().any(|rule| rule.runs_on(&name.kind)) && active.may_cover(&name) {
                let key = Key { policy: active.id.clone(), trigger: name.clone(), uid: uid.clone() };
                let updates = Vec::from_iter(before.map(|_| version.to_owned()));
                let work = Work { is_created: before.is_none(), updates, ..Work::due() };
                self.queue.push(Job::Trigger(key), work, When::NOW);
            }
        }
        if before.is_some() && name.kind.is_core("Namespace") {
            self.namespace_changed(&name.name);
        }
    }

    /// A trigger may start or stop matching by the labels of its Namespace, without being written itself.
    fn namespace_changed(&mut self, namespace: &str) {
        for (active, _) in self.policies.values() {
            let triggers =
                active.kinds_that_follow_their_namespace().filter_map(|kind| self.triggers.get(kind));
            for (uid, seen) in triggers.flatten() {
                if seen.name.namespace.as_deref() == Some(namespace) && active.may_cover(&seen.name) {
                    let key = Key { policy: active.id.clone(), trigger: seen.name.clone(), uid: uid.clone() };
                    self.queue.push(Job::Trigger(key), Work::due(), When::IN_BULK);
                }
            }
        }
    }

    fn trigger_gone(&mut self, kind: &Arc<Kind>, uid: &str) {
        let Some(seen) = self.triggers.get_mut(kind).and_then(|all| all.remove(uid)) else { return };
        for (name, _) in self.objects.of_trigger(uid) {
            let work = Work { deleted_trigger: Some((seen.name.clone(), uid.into())), ..Work::due() };
            self.queue.push(Job::Review(name.clone()), work, When::After(GRACE));
        }
    }

    fn source_changed(&mut self, source: &ObjectRef) {
        let Some(readers) = self.readers.get(&source.kind) else { return };
        for namespace in [source.namespace.as_deref(), None] {
            for name in [Some(&*source.name), None] {
                let sources = (namespace.map(str::to_owned), name.map(str::to_owned));
                for key in readers.get(&sources).into_iter().flatten() {
                    self.queue.push(Job::Trigger(key.clone()), Work::due(), When::IN_BULK);
                }
            }
        }
    }

    fn object_stored(&mut self, name: ObjectRef, object: &Value, is_first_list: bool) {
        if self.disturb(&name, Some(fingerprint(object))) {
            return;
        }
        let Some(Origin { owner, trigger, .. }) = Origin::of(object) else { return };
        let owner = self.rule(&owner).map_or_else(|| Arc::new(owner.clone()), |(_, rule)| rule.owner.clone());
        self.objects.insert(name.clone(), Tracked { owner, trigger: trigger.uid.into(), hold: None });
        // One that appears later may come from a backup, ahead of its trigger.
        if is_first_list {
            self.queue.push(Job::Review(name), Work::default(), When::InBulk(GRACE));
        }
    }

    fn object_gone(&mut self, name: &ObjectRef) {
        if !self.disturb(name, None) {
            self.objects.remove(name);
            self.wake_rivals(name);
        }
    }

    /// Tells the rule that holds an object of its new fingerprint, and says whether any does.
    fn disturb(&mut self, name: &ObjectRef, fingerprint: Option<u64>) -> bool {
        let hold = self.objects.get(name).and_then(|tracked| tracked.hold.as_ref());
        let holder =
            hold.filter(|hold| fingerprint.is_none() || fingerprint != hold.stored).map(|hold| &hold.key);
        let in_hand = self.objects.in_hand.iter().filter(|(own, _)| own == name).map(|(_, key)| key);
        for key in holder.into_iter().chain(in_hand) {
            let work = Work { disturbed: [(name.clone(), fingerprint)].into(), ..Work::default() };
            self.queue.push(Job::Trigger(key.clone()), work, When::After(RESTORE_DELAY));
        }
        hold.is_some()
    }
}
