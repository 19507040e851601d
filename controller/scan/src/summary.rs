//! What is remembered of a scan.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::{Outcome, Scanned};

/// Every object could be a gap of its own.
const MAX_GAPS: usize = 100;

/// The counts of a scan, and what it did not cover.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The objects that were judged.
    pub scanned: u64,
    /// How many of the scanned objects have findings.
    pub with_findings: u64,
    /// The objects that were not judged, because the webhook would not be called for them.
    pub exempt: u64,
    /// How many findings there are of each outcome.
    pub findings: Counts,
    /// The counts for each policy, by its kind and name.
    pub by_policy: BTreeMap<String, Counts>,
    /// The counts for each namespace. Cluster-scoped objects are under the empty name.
    pub by_namespace: BTreeMap<String, Counts>,
    /// The rules that no stored object can trigger, and why.
    pub left_out: Vec<String>,
    /// What should have been read or stored and was not. With any, the scan is incomplete.
    pub gaps: Vec<String>,
    /// What was written, if reports were stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reports: Option<Stored>,
}

impl Summary {
    pub(crate) fn count(&mut self, scanned: &Scanned) {
        self.with_findings += 1;
        let namespace =
            self.by_namespace.entry(scanned.subject.namespace.clone().unwrap_or_default()).or_default();
        for finding in &scanned.findings {
            self.findings.add(finding.outcome);
            namespace.add(finding.outcome);
            self.by_policy.entry(finding.policy.to_string()).or_default().add(finding.outcome);
        }
    }

    pub(crate) fn add_gap(&mut self, gap: String) {
        match self.gaps.len() {
            _ if self.gaps.contains(&gap) => {}
            ..MAX_GAPS => self.gaps.push(gap),
            MAX_GAPS => self.gaps.push(format!("there are more gaps than these {MAX_GAPS}")),
            _ => {}
        }
    }
}

/// A number of findings for each outcome.
#[derive(Clone, Debug, Default)]
pub struct Counts(BTreeMap<Outcome, u64>);

impl Counts {
    /// The number with this outcome.
    pub fn of(&self, outcome: Outcome) -> u64 {
        self.0.get(&outcome).copied().unwrap_or_default()
    }

    pub(crate) fn add(&mut self, outcome: Outcome) {
        *self.0.entry(outcome).or_default() += 1;
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Outcome::ALL.map(|outcome| (outcome, self.of(outcome))))
    }
}

/// What became of the reports in the cluster.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Stored {
    /// How many reports were created.
    pub created: u64,
    /// How many reports were updated, because their results had changed.
    pub updated: u64,
    /// How many reports needed no write.
    pub unchanged: u64,
    /// How many reports were deleted, because no rule is for their object any more, or to make room.
    pub removed: u64,
    /// How many reports were not stored for lack of room, of those that have no findings.
    #[serde(rename = "withoutRoom")]
    pub without_room: u64,
}
