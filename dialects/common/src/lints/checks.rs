//! Checks that run on more requests than their author is likely to mean, or on fewer.

use stile_engine::model::{Code, Endpoint, Input, Mode, Operation, ResourceRule, Tenancy};
use stile_engine::policy::{CompiledPolicy, Rule};
use stile_engine::run::lets_controllers_delete;

use super::written_rules;
use crate::Findings;

/// The warning about a check of `spec.replicas` that [`misses_scale`].
pub const SCALE_BYPASS: &str = "checks `spec.replicas`, but `kubectl scale` and autoscalers change that through the \
    `scale` subresource, which the policy does not match; check the `Scale` of each kind too";

/// The API group, the kind and the plural of each built-in kind that has a `scale` subresource.
const SCALABLE: [(&str, &str, &str); 4] = [
    ("", "ReplicationController", "replicationcontrollers"),
    ("apps", "Deployment", "deployments"),
    ("apps", "ReplicaSet", "replicasets"),
    ("apps", "StatefulSet", "statefulsets"),
];

/// Warns of a check of content that also refuses a DELETE. Call it only for a rule that sees the object then.
pub fn warn_of_deletion(compiled: &CompiledPolicy, rule: &Rule, findings: &mut Findings) {
    // A rule that lets an object be created and not deleted is there to protect it.
    if ![Operation::Create, Operation::Delete].iter().all(|it| rule.operations.contains(it))
        || !compiled.normalized().modes_of(rule).contains(&Mode::Enforce)
    {
        return;
    }
    let usage = compiled.usage(&rule.field);
    if [Input::Operation, Input::OldObject].into_iter().any(|input| usage.depends_on(input, &[])) {
        return;
    }
    let reads = |paths: &[&[&str]]| paths.iter().any(|keys| usage.depends_on(Input::Object, keys));
    let reads_body = reads(&[&["spec"], &["data"]]) || usage.depends_on(Input::Images, &[]);
    let effect = match lets_controllers_delete(compiled, &rule.field) {
        true if reads_body || reads(&[&["metadata", "annotations"], &["metadata", "labels"]]) => {
            "`kubectl delete` is refused for an object that violates it"
        }
        // A label and a test of the requester are the usual way to protect an object on purpose.
        false if reads_body => {
            "an object that violates it cannot be deleted, and its namespace stays Terminating"
        }
        _ => return,
    };
    let warning = format!("also runs on DELETE, so {effect}; limit the rule to CREATE and UPDATE");
    findings.flag(Code::BlocksDelete, &rule.field, warning);
}

/// Warns of a check of `spec.replicas` that `kubectl scale` gets past.
pub fn warn_of_replicas(compiled: &CompiledPolicy, rule: &Rule, findings: &mut Findings) {
    let policy = compiled.normalized();
    let covered = written_checks(compiled).flat_map(|rule| policy.resources_of(rule));
    if rule.operations.contains(&Operation::Update)
        && compiled.usage(&rule.field).names(Input::Object, &["spec", "replicas"])
        && misses_scale(policy.resources_of(rule), covered)
    {
        findings.flag(Code::ScaleBypass, &rule.field, SCALE_BYPASS);
    }
}

/// The checks that the author wrote.
pub fn written_checks(compiled: &CompiledPolicy) -> impl Iterator<Item = &Rule> {
    written_rules(compiled.normalized()).filter(|rule| !rule.is_mutation())
}

/// Whether `checked` names a built-in kind that can be scaled, and `covered` lacks the `scale` of one that it names.
pub fn misses_scale<'r>(checked: &[ResourceRule], covered: impl Iterator<Item = &'r ResourceRule>) -> bool {
    let endpoint = |group, plural, subresource, payload| Endpoint {
        group,
        version: None,
        plural,
        subresource,
        payload,
        name: "",
        is_connection: false,
    };
    let is_for = |rule: &ResourceRule, endpoint| rule.matches(endpoint, &Tenancy::Cluster);
    let scales: Vec<_> = SCALABLE
        .into_iter()
        .filter(|(group, kind, plural)| {
            checked.iter().any(|it| is_for(it, endpoint(*group, *plural, "", *kind)))
        })
        .map(|(group, _, plural)| endpoint(group, plural, "scale", "Scale"))
        .collect();
    let covered: Vec<_> = covered.collect();
    scales.into_iter().any(|scale| !covered.iter().any(|rule| is_for(rule, scale)))
}
