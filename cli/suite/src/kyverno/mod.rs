//! Runs a `kyverno-test.yaml`. Each of its results makes a case for each resource that it names.

mod background;
mod cel;
mod named;
mod policy;
mod read;
mod trial;
mod values;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde_json::Value;
use stile_files::{Manifest, PlaceId};

use crate::field::Document;
use crate::{CaseReport, Coverage, Error, Fault, Options, Status, SuiteReport};
use policy::{Policy, rule_name, stage};
use read::{Expected, Report, Suite, identity};
use trial::{Finding, Trial};

pub(crate) async fn run(document: &Document, options: &Options) -> Result<SuiteReport, Error> {
    let (suite, name) = (read::suite(&document.root())?, document.name());
    let (mut cases, mut matched) = (Vec::new(), HashSet::new());
    for expected in &suite.expected {
        let title =
            [Some(expected.policy), expected.rule].into_iter().flatten().collect::<Vec<_>>().join("/");
        for (label, resource) in resources(&suite, expected) {
            let (case, started) = (format!("{title}/{label}"), Instant::now());
            if options.selects(&name, &case) {
                let status =
                    judge(&suite, expected, resource, &mut matched).await.unwrap_or_else(Status::Broken);
                cases.push(CaseReport::new(&case, expected.field.line, status, started.elapsed()));
            }
        }
    }
    for (position, check) in suite.checks.iter().enumerate() {
        let (case, reason) = (format!("checks[{position}]"), "Stile cannot run assertion trees".to_owned());
        if options.selects(&name, &case) {
            cases.push(CaseReport::new(&case, check.line, Status::Skipped(reason), Duration::ZERO));
        }
    }
    // Some rules of such a policy may pass here, and yet none would run in a cluster. No filter hides that.
    let has_cases = !cases.is_empty();
    for policy in suite.policies.all.iter().filter(|policy| !policy.faults.is_empty()) {
        if has_cases || options.selects(&name, policy.manifest.name()) {
            let status = Status::Failed(vec![refusal(policy)]);
            cases.push(CaseReport::new(policy.manifest.name(), document.line, status, Duration::ZERO));
        }
    }
    let coverage = if options.records_coverage { coverage(&suite, &matched) } else { Coverage::default() };
    Ok(SuiteReport { name, file: document.file.clone(), cases, coverage })
}

/// The policy and the position of each rule that a case has matched.
type Matched = HashSet<(PlaceId, usize)>;

fn coverage(suite: &Suite<'_>, matched: &Matched) -> Coverage {
    let mut coverage = Coverage::default();
    for policy in &suite.policies.all {
        let Ok(kind) = policy.kind else { continue };
        let has_matched = |position| matched.contains(&(policy.manifest.place.id(), position));
        let rules = policy.runnable().map(|(at, rule)| (stage(rule), rule_name(rule), has_matched(at)));
        let cel_rules = policy.cel_rules.iter().map(|(stage, name)| (*stage, name.as_str(), has_matched(0)));
        coverage.add(kind, &policy.manifest.value, rules.chain(cel_rules));
    }
    coverage
}

fn refusal(policy: &Policy) -> Fault {
    let (place, faults) = (&policy.manifest.place, policy.faults.join("\n  "));
    Fault::new(format!("{place}: in a cluster Stile would run no rule of this policy:\n  {faults}"))
}

/// The resources that a result is about, each with a label. One that it names may not exist.
fn resources<'s>(suite: &'s Suite<'_>, expected: &Expected<'_>) -> Vec<(String, Option<&'s Manifest>)> {
    // A result for a rule with targets names one of those, or the trigger.
    let named = |name: &str| {
        suite.resources.find(name).chain(suite.targets.find(name).filter(|it| is_only_a_target(suite, it)))
    };
    let pick = |name: Option<&str>, kind: Option<&str>| {
        let mut found: Vec<_> = match name.map(|name| (name, name.split_once('/'))) {
            Some((_, Some((namespace, name)))) => {
                let is_there = |it: &&Manifest| it.metadata("namespace").unwrap_or("default") == namespace;
                named(name).filter(is_there).collect()
            }
            Some((name, None)) => named(name).collect(),
            None => suite.resources.all.iter().collect(),
        };
        // Kyverno never reads the kind, so suites have wrong ones. Here it only settles between resources.
        let is_of_kind = |it: &&Manifest| kind.and_then(|kind| kind.rsplit('/').next()) == Some(it.kind());
        if found.iter().any(is_of_kind) {
            found.retain(is_of_kind);
        }
        let labelled = |resource: &'s Manifest| {
            let parts = identity(resource).into_iter().skip(1).filter(|part| !part.is_empty());
            (parts.collect::<Vec<_>>().join("/"), Some(resource))
        };
        if found.is_empty() {
            vec![(name.unwrap_or("*").to_owned(), None)]
        } else {
            found.into_iter().map(labelled).collect()
        }
    };
    match expected.resources.as_slice() {
        [] => pick(None, expected.kind),
        listed => listed.iter().flat_map(|(name, kind)| pick(Some(name), kind.or(expected.kind))).collect(),
    }
}

fn is_only_a_target(suite: &Suite<'_>, target: &Manifest) -> bool {
    !suite.resources.find(target.name()).any(|it| identity(it) == identity(target))
}

async fn judge(
    suite: &Suite<'_>,
    expected: &Expected<'_>,
    resource: Option<&Manifest>,
    matched: &mut Matched,
) -> Result<Status, Error> {
    let failed = |message: String| Ok(Status::Failed(vec![Fault::new(message)]));
    let Some(policy) = find_policy(suite, expected, resource) else {
        return failed(format!("the suite has no policy {}", expected.policy));
    };
    if let Err(reason) = &policy.kind {
        return Ok(Status::Skipped(reason.clone()));
    }
    let rule = expected.rule.or(policy.is_cel().then_some(""));
    let rule = rule.ok_or_else(|| expected.field.error("`rule` is required"))?;
    let Some(position) = policy.position(rule).or(policy.is_cel().then_some(0)) else {
        return failed(format!("the policy has no rule {rule}"));
    };
    if let Some(field) = policy.refusal(position) {
        return Ok(Status::Skipped(format!("Stile cannot run `{field}`")));
    }
    let Some(resource) = resource else { return failed("the suite has no such resource".to_owned()) };
    let trial = Trial { suite, policy, position, rule, resource };
    match trial.impossible_preset() {
        Some(preset) => Ok(Status::Skipped(format!("Stile cannot set {preset}"))),
        None => {
            let is_a_target = trial.is_background()
                && suite.targets.find(resource.name()).any(|it| identity(it) == identity(resource));
            let of_target = if is_a_target && expected.generated.is_none() {
                background::of_target(&trial).await?
            } else {
                None
            };
            let finding = match of_target {
                Some(finding) => finding,
                None => trial.run().await?,
            };
            matched.extend(finding.has_matched.then(|| (policy.manifest.place.id(), position)));
            compare(&trial, expected, finding).await
        }
    }
}

/// Policies can share a name. The one that is meant is of the kind that the result says, and in the namespace given, or
/// else in the resource's.
fn find_policy<'s>(
    suite: &'s Suite<'_>,
    expected: &Expected<'_>,
    resource: Option<&Manifest>,
) -> Option<&'s Policy> {
    let (namespace, name) = match expected.policy.split_once('/') {
        Some((namespace, name)) => (Some(namespace), name),
        None => (resource.and_then(|resource| resource.metadata("namespace")), expected.policy),
    };
    let named = suite.policies.find(name);
    named.min_by_key(|policy| {
        let is_of_its_kind =
            expected.policy_kind.map_or(!policy.is_cel(), |it| policy.manifest.kind().ends_with(it));
        (!is_of_its_kind, policy.manifest.metadata("namespace") != namespace, policy.kind.is_err())
    })
}

async fn compare(trial: &Trial<'_>, expected: &Expected<'_>, finding: Finding) -> Result<Status, Error> {
    let Finding { report, reason, object, intents, unknown_image, .. } = finding;
    if let Some(image) = unknown_image {
        return Ok(Status::Skipped(format!("it needs the registry of {image}, and a test uses no network")));
    }
    let is_as_expected = report == expected.result;
    if (expected.result, report) == (Report::Pass, Report::Skip)
        && !is_only_a_target(trial.suite, trial.resource)
        && trial.is_excluded().await?
    {
        return Ok(Status::Skipped(format!(
            "the rule is not for this resource, so nothing passed: {reason}"
        )));
    }
    let patched = expected.patched.as_ref().map(|patched| patched.of(trial.resource)).transpose()?;
    let wanted = patched.flatten();
    let difference = wanted.and_then(|wanted| {
        let [wanted, found] = [wanted.in_namespace("default"), object].map(|object| without_blanks(&object));
        Fault::between("the patched resource differs", ("expected", &wanted), ("patched", &found))
    });
    let generated = expected.generated.as_ref().filter(|_| report == Report::Pass);
    let of_generated = generated.map(|it| background::generation_faults(it, &intents)).transpose()?;
    let differences = Vec::from_iter(difference.into_iter().chain(of_generated.into_iter().flatten()));
    // For a mutation or a generation, `fail` is how a suite says that the result must not be this object.
    if expected.result == Report::Fail
        && (trial.is_mutation() || trial.is_background())
        && !trial.policy.is_cel()
        && report != Report::Error
        && !differences.is_empty()
    {
        return Ok(Status::Passed);
    }
    if is_as_expected && report == Report::Pass && patched.is_some() && wanted.is_none() {
        return Ok(Status::Skipped("`patchedResources` does not have this resource".to_owned()));
    }
    let colon = if reason.is_empty() { "" } else { ": " };
    let message =
        format!("the result is {}, but should be {}{colon}{reason}", report.name(), expected.result.name());
    Ok(Status::of((!is_as_expected).then(|| Fault::new(message)).into_iter().chain(differences).collect()))
}

/// Kyverno's comparison takes null and an empty map or list for nothing.
fn without_blanks(value: &Value) -> Value {
    let kept = |value: &Value| Some(without_blanks(value)).filter(|value| !value.is_null());
    let cleared: Value = match value {
        Value::Array(items) => items.iter().filter_map(kept).collect(),
        Value::Object(members) => {
            members.iter().filter_map(|(key, member)| Some((key, kept(member)?))).collect()
        }
        _ => return value.clone(),
    };
    let is_blank =
        cleared.as_array().is_some_and(Vec::is_empty) || cleared.as_object().is_some_and(|it| it.is_empty());
    if is_blank { Value::Null } else { cleared }
}
