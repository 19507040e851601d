//! What the controller shares with the crate that runs background rules: the policies, who leads, and what keeps a
//! policy's rules from acting.

pub mod rights;
mod triggers;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use serde_json::Value;
use stile_engine::model::{PolicyId, member};
use stile_engine::policy::CompiledPolicy;
use stile_interrupter::store::{Entry, Outcome, Snapshot};
use tokio::sync::watch;

use crate::registration::{Registered, State};
pub use crate::status::patch_status;
pub use triggers::{is_watched, needs_request, trigger_resources};

/// The channels between the controller and the background rules. Clones share them.
#[derive(Clone, Default)]
pub struct Link {
    /// The stored policies. There are none until every kind has been listed.
    pub snapshots: watch::Sender<Option<Arc<Snapshot>>>,
    /// Whether this replica holds the Lease.
    pub is_leader: watch::Sender<bool>,
    /// A policy that has background rules gets no status until it has a report here.
    pub reports: watch::Sender<Reports>,
    /// What the API server has been told to call for, while this replica leads.
    pub(crate) registration: watch::Sender<Option<Arc<Registered>>>,
    /// The uid and the last generation of the policies that a watch has lately seen deleted.
    deleted: watch::Sender<VecDeque<(String, i64)>>,
}

impl Link {
    pub(crate) fn note_deletion(&self, policy: &Value) {
        const REMEMBERED: usize = 4096;
        let field = |key| member(member(policy, "metadata"), key);
        let Some((uid, generation)) = field("uid").as_str().zip(field("generation").as_i64()) else { return };
        // A deletion that waits for a finalizer starts a generation of its own.
        let generation = generation - i64::from(!field("deletionTimestamp").is_null());
        self.deleted.send_modify(|deleted| {
            deleted.truncate(REMEMBERED - 1);
            deleted.push_front((uid.to_owned(), generation));
        });
    }

    /// Waits until the API server calls the webhook for this version of a policy.
    pub async fn wait_until_registered(&self, policy: &CompiledPolicy) {
        let has_it = |registered: &Arc<Registered>| {
            matches!(registered.state, State::Done(_)) && registered.snapshot.has_in_force(policy)
        };
        // It fails only when there is no sender, and this is one.
        let _ = self.registration.subscribe().wait_for(|it| it.as_ref().is_some_and(has_it)).await;
    }

    /// The generation with which a policy was deleted, if a watch has seen that.
    pub fn last_generation(&self, uid: &str) -> Option<i64> {
        self.deleted.borrow().iter().find(|(own, _)| own == uid).map(|(_, generation)| *generation)
    }
}

/// The report on each policy that has background rules.
pub type Reports = HashMap<PolicyId, Report>;

/// Whether the background rules of one version of a policy can act.
#[derive(Clone)]
pub struct Report {
    /// The version that the report is on.
    pub outcome: Arc<Outcome>,
    /// What keeps the rules from acting, if anything does.
    pub obstacle: Option<Obstacle>,
}

/// What keeps background rules from acting.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// The reason of the Ready condition.
    pub reason: &'static str,
    /// What is wrong, and how to mend it.
    pub message: String,
}

impl PartialEq for Report {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.outcome, &other.outcome) && self.obstacle == other.obstacle
    }
}

/// The report on this version of a stored policy.
pub fn report_on<'r>(entry: &Entry, reports: &'r Reports) -> Option<&'r Report> {
    reports.get(&entry.id).filter(|report| Arc::ptr_eq(&report.outcome, &entry.outcome))
}

/// Whether a stored policy has background rules in force.
pub fn has_rules(entry: &Entry) -> bool {
    entry.outcome.in_force.policies.iter().any(|policy| !policy.normalized().background.is_empty())
}
