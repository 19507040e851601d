//! Writes each policy's status, when it differs from the stored one.

mod queue;
mod templates;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;
use kube::Api;
use kube::api::{DynamicObject, Patch, PatchParams};
use serde_json::{Value, json};
use stile_api::PolicyStatus;
use stile_api::kinds::Dialect;
use stile_engine::model::{Mode, PolicyId};
use stile_interrupter::store::Entry;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};

use crate::background::{self, Obstacle, Reports};
use crate::registration::{Registered, State};
use crate::watches::end_of_rest;
use crate::{Events, FIELD_MANAGER, Presence, explain};
use queue::Queue;
use templates::{Census, Relations};

pub(crate) use templates::announce;

const READY: &str = "Ready";
const WARNINGS: &str = "Warnings";
/// The mode that is shown for a policy which Stile only shadows.
const SHADOW: &str = "shadow";
const MAX_MESSAGE_BYTES: usize = 4096;
const MAX_SLEEP: Duration = Duration::from_secs(60);

pub(crate) async fn follow(
    client: kube::Client,
    mut registration: watch::Receiver<Option<Arc<Registered>>>,
    mut reports: watch::Receiver<Reports>,
    presence: Presence,
    events: Option<&Events>,
) {
    let (mut queue, mut under_way) = (Queue::new(), FuturesUnordered::new());
    let (mut next_expiry, mut rested) = (None::<SystemTime>, Instant::now());
    loop {
        let news = async {
            sleep_until(rested).await;
            // A sleep does not follow the wall clock, so a long one is taken in parts.
            let wait = next_expiry
                .map(|end| end.duration_since(SystemTime::now()).unwrap_or_default().min(MAX_SLEEP));
            let changed = async {
                tokio::select! {
                    changed = registration.changed() => changed,
                    changed = reports.changed() => changed,
                }
            };
            timeout(wait.unwrap_or(Duration::MAX), changed).await
        };
        tokio::select! {
            news = news => {
                if let Ok(Err(_)) = news {
                    return;
                }
                let Some(registered) = registration.borrow_and_update().clone() else { continue };
                let (started, now) = (std::time::Instant::now(), SystemTime::now());
                let ends = registered.snapshot.set.waivers().iter().filter_map(|waiver| waiver.normalized().expires);
                let relations = Relations::of(&registered.snapshot);
                let waits = registered.snapshot.entries.iter().filter_map(|entry| relations.end_of_wait(entry, now));
                next_expiry = ends.chain(waits).filter(|end| *end > now).min();
                queue.replace(outdated(&registered, &relations, &reports.borrow_and_update(), presence, now));
                rested = end_of_rest(started).into();
            }
            write = queue.next() => under_way.push(send(&client, write, events)),
            Some((write, has_failed)) = under_way.next() => queue.finish(write, has_failed),
        }
    }
}

/// A status that is to be written.
struct Write {
    entry: Arc<Entry>,
    /// None for a policy that Stile only shadows, of whose status it changes only the mode.
    readiness: Option<Readiness>,
    /// The instances, if the entry is a template.
    census: Option<Census>,
}

/// Versions are not compared, since after a restore of etcd the same one may lack the status again.
impl PartialEq for Write {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.entry, &other.entry)
            && self.readiness == other.readiness
            && self.census == other.census
    }
}

fn outdated(
    registered: &Registered,
    relations: &Relations<'_>,
    reports: &Reports,
    presence: Presence,
    now: SystemTime,
) -> impl Iterator<Item = Write> {
    let is_ours = move |kind| presence.owns(kind) && !registered.snapshot.shadows(kind);
    let entries = registered.snapshot.entries.iter();
    // Only Stile writes a mode, so one that is stored dates from when it enforced the policy.
    let with_a_stale_mode = entries.clone().filter(move |entry| {
        (presence == Presence::Shadow || registered.snapshot.shadows(entry.kind))
            && entry.stored_status.mode.as_ref().is_some_and(|mode| mode != SHADOW)
    });
    let own = entries
        .filter(move |entry| is_ours(entry.kind) && !relations.is_changing(entry, now))
        .filter_map(move |entry| {
            let census = relations.census(entry);
            let mut readiness = Readiness::of(entry, census.as_ref(), registered, now)?;
            if readiness.is_ready
                && background::has_rules(entry)
                && let Some(Obstacle { reason, message }) = &background::report_on(entry, reports)?.obstacle
            {
                let message = format!("Its background rules cannot run: {message}");
                readiness = Readiness { is_ready: false, reason, message, ..readiness };
            }
            let write = Write { entry: entry.clone(), readiness: Some(readiness), census };
            (!entry.has_current_autogen || write.status() != entry.stored_status).then_some(write)
        });
    own.chain(with_a_stale_mode.map(|entry| Write { entry: entry.clone(), readiness: None, census: None }))
}

/// Writes a status, and says whether that failed.
async fn send(client: &kube::Client, write: Arc<Write>, events: Option<&Events>) -> (Arc<Write>, bool) {
    let (entry, status) = (&write.entry, write.status());
    // Spelt out, because in a merge patch only a null takes a field away.
    let whole = json!({
        "observedGeneration": status.observed_generation,
        "mode": status.mode,
        "conditions": status.conditions,
        "conditionStatus": status.condition_status,
        "renderedRules": status.rendered_rules,
        "autogen": entry.outcome.autogen().map(|autogen| json!({"rules": autogen.get("rules")})),
        "selection": status.selection,
        "selectionSignature": status.selection_signature,
        "lastValid": status.last_valid,
        "awaitedTemplate": status.awaited_template,
        "instances": status.instances,
        "brokenInstanceCount": status.broken_instance_count,
        "brokenInstances": status.broken_instances,
    });
    let status = if write.readiness.is_some() { whole } else { json!({"mode": status.mode}) };
    let patch = json!({"metadata": {"resourceVersion": entry.resource_version}, "status": status});
    let sent = patch_status(client, &entry.id, patch).await;
    if let Err(error) = &sent {
        tracing::warn!(policy = %entry.id, cause = explain(error), "cannot write the status");
    } else if let (Some(events), Some(readiness), Err(_)) = (events, &write.readiness, &entry.outcome.verdict)
    {
        events.record_invalid(&entry.id, &readiness.message);
    }
    // A Stile that only shadows need not have the right, so it does not try again.
    let is_final =
        write.readiness.is_none() && matches!(&sent, Err(kube::Error::Api(it)) if it.is_forbidden());
    (write, sent.is_err() && !is_final)
}

#[derive(PartialEq)]
struct Readiness {
    is_ready: bool,
    reason: &'static str,
    message: String,
    /// The warnings of a policy that is ready, on one line.
    warnings: String,
}

impl Readiness {
    /// The readiness of a policy, unless nothing new is known about it.
    fn of(entry: &Entry, census: Option<&Census>, registered: &Registered, now: SystemTime) -> Option<Self> {
        let not_ready =
            |reason, message| Some(Self { is_ready: false, reason, message, warnings: String::new() });
        let has_expired =
            entry.outcome.in_force.waiver.as_ref().is_some_and(|waiver| waiver.has_expired(now));
        match (&entry.outcome.verdict, &registered.state) {
            (Ok(_), _) if has_expired => {
                not_ready("Expired", "Its time is over, and the policies apply again".to_owned())
            }
            (Err(diagnostics), _) if entry.outcome.was_ever_valid => {
                not_ready("Invalid", format!("Its last valid rules are still enforced. {diagnostics}"))
            }
            (Err(diagnostics), _) if entry.outcome.in_force.fails_closed() => not_ready(
                "Invalid",
                format!("It refuses what it selects until it is mended or deleted. {diagnostics}"),
            ),
            (Err(diagnostics), _) => not_ready("Invalid", format!("It is not enforced. {diagnostics}")),
            (Ok(_), State::Missing(cause)) => not_ready("NotRegistered", cause.clone()),
            // What was registered before is still in place.
            (Ok(_), State::Failed(_))
                if entry.stored_status.observed_generation == entry.generation
                    && entry.stored_status.awaited_template.is_none() =>
            {
                None
            }
            (Ok(_), State::Failed(cause)) => not_ready("NotRegistered", cause.clone()),
            (Ok(warnings), State::Done(notes)) => {
                let broken =
                    census.filter(|census| census.broken > 0).map(|Census { broken, instances, .. }| {
                        format!(
                            "it is not in force for {broken} of its {instances} instances, which are invalid"
                        )
                    });
                let absent = absent_policies(entry, registered);
                let remarks = broken.iter().chain(notes.get(&entry.id)).chain(warnings).chain(&absent);
                let remarks: Vec<_> = remarks.map(String::as_str).collect();
                // Argo CD takes a policy of Kyverno's for healthy only with these very words.
                let is_kyvernos = entry.kind.dialect() == Some(Dialect::KYVERNO);
                let (reason, message) = if is_kyvernos { ("Succeeded", "Ready") } else { ("Loaded", "") };
                Some(Self {
                    is_ready: true,
                    reason,
                    message: message.to_owned(),
                    warnings: remarks.join("; "),
                })
            }
        }
    }
}

/// The warnings about the policies that a waiver names, and that are not stored.
fn absent_policies(entry: &Entry, registered: &Registered) -> Vec<String> {
    let stored = registered.snapshot.entries.iter().map(|other| &other.id);
    entry.outcome.in_force.absent_policies(stored).iter().map(ToString::to_string).collect()
}

impl Write {
    fn status(&self) -> PolicyStatus {
        let Self { entry, readiness, census } = self;
        let (mut status, outcome) = (entry.stored_status.clone(), &entry.outcome);
        let Some(Readiness { is_ready, reason, message, warnings }) = readiness else {
            status.mode = Some(SHADOW.to_owned());
            return status;
        };
        // Kyverno's own CRD keeps only the copy. Without the times in it, every write would lead to another.
        if let Some(copy) = status.condition_status.as_ref().filter(|_| status.conditions.is_empty()) {
            let is_own = |condition: &&Condition| [READY, WARNINGS].contains(&condition.type_.as_str());
            status.conditions = copy.conditions.iter().filter(is_own).cloned().collect();
        }
        if warnings.is_empty() {
            status.conditions.retain(|condition| condition.type_ != WARNINGS);
        } else {
            set_condition(&mut status, WARNINGS, "True", "LoadedWithWarnings", warnings, entry.generation);
        }
        let value = if *is_ready { "True" } else { "False" };
        set_condition(&mut status, READY, value, reason, message, entry.generation);
        // Argo CD and Kyverno's printer column go by this.
        if entry.kind.has_condition_status() {
            let copy = status.condition_status.get_or_insert_default();
            copy.ready = Some(*is_ready);
            copy.message = status.conditions.first().map(|ready| ready.message.clone());
            copy.conditions.clone_from(&status.conditions);
        }
        let modes: Vec<_> = outcome.in_force.modes().into_iter().map(Mode::name).collect();
        status.mode = (!modes.is_empty()).then(|| modes.join(","));
        status.observed_generation = entry.generation;
        status.awaited_template = None;
        // The stored records are all that is left of an instance that was last valid before a restart.
        if outcome.was_ever_valid || !entry.kind.is_instance() {
            status.rendered_rules.clone_from(&outcome.rendered_rules);
            status.selection.clone_from(&outcome.in_force.selection);
            status.selection_signature.clone_from(&outcome.selection_signature);
            status.last_valid.clone_from(&outcome.last_valid);
        }
        if let Some(Census { instances, broken, named, .. }) = census {
            (status.instances, status.broken_instance_count) = (Some(*instances), Some(*broken));
            status.broken_instances = (!named.is_empty()).then(|| named.clone());
        }
        status
    }
}

/// Makes this the status's first condition. It keeps its time of transition unless its value changes.
fn set_condition(
    status: &mut PolicyStatus,
    type_: &str,
    value: &str,
    reason: &str,
    message: &str,
    generation: Option<i64>,
) {
    let stored = status.conditions.iter().position(|condition| condition.type_ == type_);
    let stored =
        stored.map(|position| status.conditions.remove(position)).filter(|stored| stored.status == value);
    let condition = Condition {
        type_: type_.to_owned(),
        status: value.to_owned(),
        reason: reason.to_owned(),
        message: stile_lang::text::cut(message, MAX_MESSAGE_BYTES).to_owned(),
        observed_generation: generation,
        last_transition_time: stored
            .map_or_else(|| Time(Timestamp::now()), |stored| stored.last_transition_time),
    };
    status.conditions.insert(0, condition);
}

/// Sends a merge patch to a policy's status. A policy that has changed or gone meanwhile is no error.
pub async fn patch_status(client: &kube::Client, id: &PolicyId, patch: Value) -> kube::Result<()> {
    let params = &PatchParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PatchParams::default() };
    let patch = &Patch::Merge(patch);
    let written = stile_cluster::policies::in_served_version(client, id.kind, |resource| async move {
        let api: Api<DynamicObject> = match &id.namespace {
            Some(namespace) => Api::namespaced_with(client.clone(), namespace, &resource),
            None => Api::all_with(client.clone(), &resource),
        };
        api.patch_status(&id.name, params, patch).await
    });
    match written.await {
        // The watch will bring the newer version, as it will a deletion.
        Err(kube::Error::Api(status)) if status.is_conflict() => Ok(()),
        result => result.map(drop),
    }
}
