//! What the statuses of a template and of its instances say of each other.
//!
//! A change to a template starts no new generation of its instances, so their `Ready` would go on speaking for the old
//! rules. The replica that admits the change therefore turns each to `Unknown` before the template is stored, and the
//! leader leaves that until it has put the new template in force.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use futures::{StreamExt, stream};
use serde_json::{Value, json};
use stile_api::PolicyStatus;
use stile_api::kinds::PolicyKind;
use stile_dialect::policy_id;
use stile_engine::model::{PolicyId, member};
use stile_interrupter::store::{Entry, Snapshot};

use super::{READY, patch_status, set_condition};

const CHANGING: &str = "TemplateChanging";
/// What an instance awaits while its template is being deleted.
const NO_TEMPLATE: &str = "none";
const MAX_NAMED_INSTANCES: usize = 20;
const MAX_IN_FLIGHT: usize = 16;
/// The write of a template waits this long at most for its instances to be told.
const TIME_TO_ANNOUNCE: Duration = Duration::from_secs(3);
/// A change that has not come after this long was refused by something else. It is also the longest that a tenant with
/// much to compile can hold back the status of a template.
const TIME_TO_CHANGE: Duration = Duration::from_secs(30);

fn version(uid: &str, generation: Option<i64>) -> String {
    format!("{uid}/{}", generation.unwrap_or_default())
}

fn generation(object: &Value) -> Option<i64> {
    object.pointer("/metadata/generation")?.as_i64()
}

/// Tells instances that their template is about to be this one, or to be deleted. The error is a warning for its author.
pub(crate) async fn announce(
    client: &kube::Client,
    template: Option<&Value>,
    instances: &[(PolicyKind, Value)],
) -> Result<(), String> {
    let awaited = &template.map_or(NO_TEMPLATE.to_owned(), |template| {
        version(
            template.pointer("/metadata/uid").and_then(Value::as_str).unwrap_or_default(),
            generation(template),
        )
    });
    let mut writes = Vec::new();
    for (kind, instance) in instances {
        writes.push(async move {
            let stored = serde_json::from_value(member(instance, "status").clone());
            let mut status: PolicyStatus = stored.unwrap_or_default();
            // The wait starts anew with each change.
            status.conditions.retain(|condition| condition.reason != CHANGING);
            let message = "Its template is changing, and its present rules hold meanwhile";
            set_condition(&mut status, READY, "Unknown", CHANGING, message, generation(instance));
            // It names no resourceVersion, since it must prevail over what the leader has written meanwhile.
            let patch = json!({"status": {"conditions": status.conditions, "awaitedTemplate": awaited}});
            patch_status(client, &policy_id(*kind, instance), patch).await.is_ok()
        });
    }
    let written = stream::iter(writes).buffer_unordered(MAX_IN_FLIGHT);
    let written: Vec<_> = written.take_until(tokio::time::sleep(TIME_TO_ANNOUNCE)).collect().await;
    match instances.len() - written.into_iter().filter(|is_written| *is_written).count() {
        0 => Ok(()),
        untold => Err(format!(
            "{untold} of its instances may still show Ready for the old rules, so wait for the template itself"
        )),
    }
}

/// The instances of one template.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Census {
    pub(super) instances: i64,
    pub(super) broken: i64,
    /// The names of the first broken ones.
    pub(super) named: Vec<String>,
    /// Whether some have yet to be rendered from this version of the template.
    is_incomplete: bool,
}

/// The templates and the instances of one snapshot.
pub(super) struct Relations<'s> {
    snapshot: &'s Snapshot,
    censuses: HashMap<&'s PolicyId, Census>,
}

impl<'s> Relations<'s> {
    pub(super) fn of(snapshot: &'s Snapshot) -> Self {
        let mut censuses = HashMap::<_, Census>::new();
        for entry in &snapshot.entries {
            let Some(template) = entry.outcome.template() else { continue };
            let census = censuses.entry(template).or_default();
            census.instances += 1;
            census.is_incomplete |=
                snapshot.outdated.get(&entry.id).is_some_and(|since| since.elapsed() < TIME_TO_CHANGE);
            if entry.outcome.verdict.is_err() {
                census.broken += 1;
                census.named.extend((census.named.len() < MAX_NAMED_INSTANCES).then(|| entry.id.to_string()));
            }
        }
        Self { snapshot, censuses }
    }

    /// The instances of an entry, if it is a template.
    pub(super) fn census(&self, entry: &Entry) -> Option<Census> {
        (entry.kind == PolicyKind::POLICY_TEMPLATE)
            .then(|| self.censuses.get(&entry.id).cloned().unwrap_or_default())
    }

    /// Whether an entry's status must stay as it is, because a change to a template has not reached all that it will.
    pub(super) fn is_changing(&self, entry: &Entry, now: SystemTime) -> bool {
        self.snapshot.outdated.contains_key(&entry.id)
            || self.censuses.get(&entry.id).is_some_and(|census| census.is_incomplete)
            || self.end_of_wait(entry, now).is_some()
    }

    /// When an instance stops waiting for an announced change, if that is not in the snapshot yet.
    pub(super) fn end_of_wait(&self, entry: &Entry, now: SystemTime) -> Option<SystemTime> {
        let awaited = entry.stored_status.awaited_template.as_ref()?;
        let template = self.snapshot.entry(entry.outcome.template()?);
        let present = template.map_or(NO_TEMPLATE.to_owned(), |it| version(&it.uid, it.generation));
        let mut conditions = entry.stored_status.conditions.iter();
        let announcement = conditions.find(|it| it.type_ == READY && it.reason == CHANGING)?;
        let end = SystemTime::from(announcement.last_transition_time.0).checked_add(TIME_TO_CHANGE)?;
        (*awaited != present && now < end).then_some(end)
    }
}
