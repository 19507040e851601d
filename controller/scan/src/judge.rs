//! Runs the policies on one object.

use std::collections::HashSet;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use serde_json::value::RawValue;
use stile_engine::model::{
    Detail, Diagnostic, FieldPath, Lookups, PolicyId, Request, RuleOutcome, Stage, TracedRule,
};
use stile_engine::object::patch::segments;
use stile_engine::policy::PolicySet;
use stile_engine::run::redaction::{LookupRecorder, decide_unredacted};
use stile_engine::run::{Context, Decision, Effect, Withheld};

use crate::findings::rating;
use crate::plan::Listing;
use crate::{Finding, Outcome, Pass, Scan, Scanned, Subject, background, diff};

/// Look-ups may take as long as the API server waits for a webhook.
pub(crate) const TIME_FOR_LOOK_UPS: Duration = Duration::from_secs(10);

const UNREADABLE: &str = "no rule can read it, since it nests too deeply";

/// What the policies made of an object.
pub(crate) struct Trial {
    pub(crate) findings: Vec<Finding>,
    passes: Vec<Pass>,
    /// The object with every change, if there are any.
    pub(crate) changed: Option<Value>,
}

struct Case<'a> {
    policies: &'a PolicySet,
    subject: &'a Subject,
    listing: Option<&'a Listing<'a>>,
    now: SystemTime,
    wants_fields: bool,
    wants_properties: bool,
}

/// What the rules make of an object. The error quotes nothing of it.
pub(crate) async fn judge(
    scan: &Scan<'_>,
    subject: &Subject,
    object: Value,
    listing: Option<&Listing<'_>>,
) -> Result<Scanned, &'static str> {
    let case = Case {
        policies: scan.policies,
        subject,
        listing,
        now: SystemTime::now(),
        wants_fields: scan.wants_fields,
        wants_properties: scan.wants_properties,
    };
    let lookups = scan.resolver.within(TIME_FOR_LOOK_UPS);
    let (mut findings, mut passes) = case.in_the_background(scan, &object, &lookups).await?;
    let recorder = LookupRecorder::new(&lookups);
    let (mut trial, mut shown) = (case.try_on(&object, &recorder).await?, object);
    if !trial.findings.is_empty()
        && let Some(redactor) = recorder.into_strict_redactor(&shown)
    {
        let masked = redactor.mask_object(&shown);
        let rehearsal = case.try_on(&masked, &redactor).await?;
        crate::secrecy::keep_what_is_public(&mut shown, &mut trial, &masked, &rehearsal);
    }
    findings.splice(..0, trial.findings);
    passes.splice(..0, trial.passes);
    findings.sort_by_key(|finding| finding.outcome);
    let diff = trial.changed.filter(|_| scan.wants_diffs).and_then(|changed| diff::hunks(shown, changed));
    Ok(Scanned { subject: subject.clone(), findings, passes, diff })
}

fn traces_of<'t, 's>(
    finding: &Finding,
    trace: &'t [TracedRule<'s>],
) -> impl Iterator<Item = &'t TracedRule<'s>> {
    trace.iter().filter(|traced| (traced.policy, traced.rule) == (&finding.policy, &finding.rule))
}

fn fields_of(finding: &Finding, trace: &[TracedRule<'_>]) -> Vec<FieldPath> {
    let mut own = traces_of(finding, trace);
    if finding.outcome != Outcome::Change {
        return own.flat_map(|traced| &traced.offending).cloned().collect();
    }
    let Some((_, after)) = own.find_map(|traced| traced.change.as_ref()) else { return Vec::new() };
    finding.paths.iter().filter_map(|path| Some(FieldPath::new(after, segments(path)?))).collect()
}

impl Case<'_> {
    async fn try_on(&self, object: &Value, lookups: &dyn Lookups) -> Result<Trial, &'static str> {
        let raw = serde_json::value::to_raw_value(object).map_err(|_| UNREADABLE)?;
        let request = self.request(&raw);
        let detail = if self.wants_fields { Detail::Full } else { Detail::Outcomes };
        let context = Context { lookups, now: self.now, yield_signal: None, detail };
        let decision = decide_unredacted(Stage::Validate, self.policies, &request, context).await;
        // No policy can deny in audit mode.
        if decision.denial.is_some() {
            return Err(UNREADABLE);
        }
        let mut findings = self.findings(&decision);
        if self.wants_fields {
            findings.iter_mut().for_each(|finding| finding.fields = fields_of(finding, &decision.trace));
        }
        // Only a full trace has them, and most objects are spared its cost.
        if self.wants_properties
            && findings.iter().any(|it| matches!(it.outcome, Outcome::Deny | Outcome::Audit))
        {
            let context = Context { detail: Detail::Full, ..context };
            let trace = decide_unredacted(Stage::Validate, self.policies, &request, context).await.trace;
            for finding in &mut findings {
                finding.properties =
                    traces_of(finding, &trace).flat_map(|it| it.properties.clone()).collect();
            }
        }
        let mut passes = passes(&decision);
        self.keep_those_of_this_version(&mut findings, &mut passes);
        if !findings.iter().any(|finding| finding.outcome == Outcome::Change) {
            return Ok(Trial { findings, passes, changed: None });
        }
        let mut changed = object.clone();
        json_patch::patch(&mut changed, &decision.withheld_patch).map_err(|_| "its changes do not apply")?;
        let changed = Some(changed).filter(|changed| changed != object);
        findings.retain(|finding| changed.is_some() || finding.outcome != Outcome::Change);
        Ok(Trial { findings, passes, changed })
    }

    async fn in_the_background(
        &self,
        scan: &Scan<'_>,
        object: &Value,
        lookups: &dyn Lookups,
    ) -> Result<(Vec<Finding>, Vec<Pass>), &'static str> {
        if self.policies.policies().iter().all(|policy| policy.normalized().background.is_empty()) {
            return Ok(Default::default());
        }
        let raw = serde_json::value::to_raw_value(object).map_err(|_| UNREADABLE)?;
        let context = Context { lookups, now: self.now, yield_signal: None, detail: Detail::Outcomes };
        let (mut findings, mut passes) =
            background::judge(scan, &self.request(&raw), object, context).await.map_err(|_| UNREADABLE)?;
        self.keep_those_of_this_version(&mut findings, &mut passes);
        Ok((findings, passes))
    }

    /// In a second version of a resource, only the rules that name that version count.
    fn keep_those_of_this_version(&self, findings: &mut Vec<Finding>, passes: &mut Vec<Pass>) {
        if let Some(only) = self.listing.and_then(|listing| listing.only.as_ref()) {
            findings.retain(|it| {
                only.iter()
                    .any(|(policy, rule)| **policy == it.policy && (it.rule.is_empty() || *rule == it.rule))
            });
            passes.retain(|it| only.contains(&(&it.policy, it.rule.as_str())));
        }
    }

    /// A CREATE by nobody.
    fn request<'r>(&self, object: &'r RawValue) -> Request<'r> {
        let Subject { api_version, kind, namespace, name, .. } = self.subject;
        let plural = self.listing.map(|listing| listing.served.plural.as_str());
        Request::of_stored(api_version, kind, plural, namespace.as_deref(), name, object)
    }

    fn findings(&self, decision: &Decision<'_>) -> Vec<Finding> {
        let finding = |outcome, policy: &PolicyId, rule: &str, message: &str| Finding {
            outcome,
            policy: policy.clone(),
            mode: rating(self.policies, policy, rule).and_then(|rating| rating.mode),
            rule: rule.to_owned(),
            message: message.to_owned(),
            paths: Vec::new(),
            fields: Vec::new(),
            properties: Vec::new(),
            write: None,
        };
        let is_for_an_error = |denial: &Withheld<'_>| {
            decision.errors.iter().any(|it| (it.policy, it.rule) == (denial.policy, denial.rule))
        };
        let withheld = decision.withheld.iter().map(|it| match &it.effect {
            Effect::Denial(_) if is_for_an_error(it) => {
                finding(Outcome::Deny, it.policy, it.rule, "the policy fails closed, and has an error")
            }
            Effect::Denial(message) => finding(Outcome::Deny, it.policy, it.rule, message),
            Effect::Change(paths) => {
                Finding { paths: paths.clone(), ..finding(Outcome::Change, it.policy, it.rule, "") }
            }
        });
        let audited =
            decision.audited.iter().map(|it| finding(Outcome::Audit, it.policy, it.rule, &it.message));
        let errors = decision.errors.iter().map(|error| {
            let message = Diagnostic { rule: None, ..error.diagnostic.clone() }.to_string();
            finding(Outcome::Error, error.policy, error.rule, &message)
        });
        // A policy's conditions are tested for its changes and again for its checks, and can fail both times.
        let mut findings = Vec::new();
        for finding in withheld.chain(audited).chain(errors) {
            if !findings.contains(&finding) {
                findings.push(finding);
            }
        }
        findings
    }
}

/// The rules that the object passed, that had nothing to change, or that were waived.
fn passes(decision: &Decision<'_>) -> Vec<Pass> {
    // The guards may have taken a change back, as they do for an append that has happened already.
    let changes = |policy, rule| decision.withheld.iter().any(|it| (it.policy, it.rule) == (policy, rule));
    let passes = decision.trace.iter().filter_map(|traced| {
        let waiver = match traced.outcome {
            RuleOutcome::Waived(waiver) => Some(waiver.clone()),
            RuleOutcome::Passed => None,
            RuleOutcome::Unchanged | RuleOutcome::Changed if !changes(traced.policy, traced.rule) => None,
            _ => return None,
        };
        Some(Pass { policy: traced.policy.clone(), rule: traced.rule.to_owned(), waiver })
    });
    // A CUE template's mutation and its check share a name.
    let mut seen = HashSet::new();
    passes.filter(|it| seen.insert((it.policy.clone(), it.rule.clone(), it.waiver.is_some()))).collect()
}
