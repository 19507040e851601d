//! One stored policy, and what became of it.

use std::sync::{Arc, OnceLock};

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;
use stile_api::PolicyStatus;
use stile_api::kinds::{Dialect, PolicyKind};
use stile_dialect::Settings;
use stile_engine::model::{Code, Diagnostic, PolicyId};

use super::last_valid::Origin;
use crate::allowance::COPIES_OF_STATUS;
use crate::{Allowance, Cost, Invalid, Loaded};

/// One stored policy, template or waiver.
#[derive(Debug)]
pub struct Entry {
    /// The kind of the object.
    pub kind: PolicyKind,
    /// The name of the object.
    pub id: PolicyId,
    /// The uid of the object, which tells it from an earlier one of its name.
    pub uid: String,
    /// The resourceVersion of the object, which a write of its status must name.
    pub resource_version: String,
    /// When the object was created.
    pub created: Option<Timestamp>,
    /// The generation of the object.
    pub generation: Option<i64>,
    /// The status that the object has in the cluster, but for its `autogen`, which would take more memory than the
    /// compiled policy.
    pub stored_status: PolicyStatus,
    /// Whether the stored `autogen` is that of the rules in force.
    pub has_current_autogen: bool,
    /// What came of loading the object. Versions that differ only in their status share it.
    pub outcome: Arc<Outcome>,
}

/// What came of loading one version of an object.
#[derive(Debug)]
pub struct Outcome {
    /// A hash of the parts that were compiled and of what they depend on, so that a new status compiles nothing.
    pub(super) fingerprint: u64,
    /// The objects that the stored version depends on, even if an older version is in force.
    pub(super) depends_on: Vec<PolicyId>,
    /// The newest version that was valid or, if there has been none, a placeholder.
    pub in_force: Arc<Loaded>,
    /// Whether a valid version is in force, and not a placeholder.
    pub was_ever_valid: bool,
    /// The fingerprint of what is in force.
    pub(super) enforced: u64,
    /// The warnings for the status of the stored version, or why it is invalid.
    pub verdict: Result<Vec<String>, String>,
    /// What the templates of the last valid rules were rendered to.
    pub rendered_rules: Option<String>,
    /// The signature of what the last valid rules select, if a tenant could write that record.
    pub selection_signature: Option<String>,
    /// The encrypted record from which a broken instance's last valid rules can be loaded again.
    pub last_valid: Option<String>,
    /// What the last valid version was loaded from.
    pub(super) origin: Option<Origin>,
    /// What is in force while the object's dialect is only shadowed.
    audited: OnceLock<Box<Loaded>>,
    /// What the stored version takes of its namespace's allowance.
    cost: Cost,
}

/// Test suites for Kyverno's policies compare the whole list of conditions. So one that does all that it says gets no
/// second condition for mere advice, which `kubectl apply` and `stile lint` still give.
fn warnings_for_the_status(loaded: &Loaded) -> Vec<String> {
    let is_left_out = |warning: &&Diagnostic| {
        loaded.id.kind.dialect() == Some(Dialect::KYVERNO)
            && matches!(warning.code, Some(Code::Difference | Code::BlocksDelete | Code::ScaleBypass))
    };
    loaded.warnings.iter().filter(|it| !is_left_out(it)).map(ToString::to_string).collect()
}

impl Outcome {
    pub(super) fn new(
        loaded: Result<Loaded, Invalid>,
        fingerprint: u64,
        last_good: Option<&Self>,
        settings: &Settings,
    ) -> Self {
        let invalid = match loaded {
            Ok(loaded) => {
                tracing::info!(policy = %loaded.id, warnings = loaded.warnings.len(), "policy loaded");
                return Self {
                    fingerprint,
                    depends_on: loaded.depends_on.clone(),
                    was_ever_valid: true,
                    enforced: fingerprint,
                    verdict: Ok(warnings_for_the_status(&loaded)),
                    rendered_rules: loaded.rendered_rules(),
                    cost: loaded.cost,
                    in_force: Arc::new(loaded),
                    selection_signature: None,
                    last_valid: None,
                    origin: None,
                    audited: OnceLock::new(),
                };
            }
            Err(invalid) => invalid,
        };
        let diagnostics = invalid.summary();
        tracing::warn!(policy = %invalid.id, problems = diagnostics, keeps_last_good = last_good.is_some(), "policy is invalid");
        Self {
            fingerprint,
            in_force: last_good
                .map_or_else(|| Arc::new(invalid.placeholder(settings)), |good| good.in_force.clone()),
            was_ever_valid: last_good.is_some(),
            enforced: last_good.map_or(fingerprint, |good| good.enforced),
            verdict: Err(diagnostics),
            rendered_rules: last_good.and_then(|good| good.rendered_rules.clone()),
            selection_signature: None,
            last_valid: None,
            origin: last_good.and_then(|good| good.origin.clone()),
            audited: OnceLock::new(),
            cost: invalid.cost,
            depends_on: invalid.depends_on().to_vec(),
        }
    }

    /// The `status.autogen` of the rules in force.
    pub fn autogen(&self) -> Option<Value> {
        serde_json::from_str(self.in_force.autogen.as_deref()?).ok()
    }

    /// The PolicyTemplate that the stored version names, if it is an instance.
    pub fn template(&self) -> Option<&PolicyId> {
        self.depends_on.iter().find(|id| id.kind == PolicyKind::POLICY_TEMPLATE)
    }

    /// Keeps the record of its last valid rules, if there is room for that too.
    pub(super) fn keep_record(&mut self, record: Option<String>, allowance: &mut Allowance) {
        self.last_valid = record.filter(|record| allowance.take(cost_of_record(record)));
    }

    /// What is in force, with every policy in audit mode.
    pub(super) fn audited(&self) -> &Loaded {
        self.audited.get_or_init(|| self.in_force.audited().into())
    }

    /// Takes its share of an allowance, unless it would now be loaded otherwise.
    pub(super) fn still_holds(&self, allowance: &mut Allowance) -> bool {
        let mut rest = *allowance;
        let holds = self.costs().all(|cost| rest.take(cost));
        if holds {
            *allowance = rest;
        }
        holds
    }

    pub(super) fn bytes(&self) -> usize {
        self.costs().map(Cost::bytes).sum()
    }

    fn costs(&self) -> impl Iterator<Item = Cost> {
        let last_good = (self.was_ever_valid && self.verdict.is_err()).then_some(self.in_force.cost);
        [self.cost].into_iter().chain(last_good).chain(self.last_valid.as_deref().map(cost_of_record))
    }
}

fn cost_of_record(record: &str) -> Cost {
    Cost::Fits(COPIES_OF_STATUS * record.len())
}
