//! A MutatingPolicy's `mutateExisting` and `targetMatchConstraints`.

use std::sync::Arc;

use stile_api::cel::{NamedRule, RuleScope, TargetMatchConstraints};
use stile_api::schema::Kind;
use stile_dialect::{Findings, KUBE_SYSTEM};
use stile_engine::model::{Class, Source};
use stile_engine::policy::{Action, BackgroundRule, Changes, Task};

use super::matching::{Selection, label_tests};
use crate::normalized::{Mutations, TargetMutations, TargetResource, Targets};
use crate::programs::Kinds;

pub(super) const FIELD: &str = "spec.targetMatchConstraints";
const NAME: &str = "mutateExisting";
/// Each resource is one look-up.
const MAX_RESOURCES: usize = 100;

/// The rule that changes the stored objects which the policy matches, when the policy is applied and when they change.
pub(super) fn of_triggers(
    mut selection: Selection,
    mutations: Mutations,
    is_at_admission: bool,
) -> BackgroundRule {
    selection.operations.retain(|operation| operation.can_be_patched());
    selection.resources.retain(|it| it.subresource.is_empty());
    let built_in = selection.resources.iter().map(|it| Kind::find(&it.group, it.kind()));
    let names: Option<Vec<_>> =
        built_in.map(|kind| Some((api_version(kind?.group, kind?.version), kind?.plural?))).collect();
    let kinds =
        Kinds::of_resources(names.iter().flatten().map(|(api_version, plural)| (&**api_version, *plural)));
    let mut rule = rule(selection, TargetMutations { targets: Targets::Trigger, mutations }, &kinds);
    if let Task::Change(changes) = &mut rule.task {
        changes.repeats_admission = is_at_admission;
    }
    rule
}

/// The rule that changes other objects than its trigger.
pub(super) fn of_others(
    selection: Selection,
    given: &TargetMatchConstraints,
    mutations: Mutations,
    findings: &mut Findings,
) -> BackgroundRule {
    if let Some(text) = given.expression.as_ref().filter(|text| !text.is_empty()) {
        let expression = Source::new(format!("{FIELD}.expression"), text);
        let kinds = Kinds::given(&mutations.preamble.environment, &expression);
        return rule(
            selection,
            TargetMutations { targets: Targets::Expression(expression), mutations },
            &kinds,
        );
    }
    let given = &given.resources;
    let (included, excluded) = (resources(&given.resource_rules), resources(&given.exclude_resource_rules));
    let field = format!("{FIELD}.resourceRules");
    if included.is_empty() {
        findings.error_of(
            Class::Incomplete,
            FIELD,
            "needs an expression, or resourceRules with groups, versions and resources",
        );
    } else if included.len().max(excluded.len()) > MAX_RESOURCES {
        findings.error(
            FIELD,
            format!("has more than {MAX_RESOURCES} combinations of groups, versions and resources"),
        );
    } else if included.iter().any(|it| it.plural.contains(['*', '/']) || it.api_version.contains('*')) {
        findings.error(field, "must name each resource in full, with no wildcard and no subresource");
    }
    let kinds = Kinds::of_resources(included.iter().map(|it| (&*it.api_version, &*it.plural)));
    let targets = Targets::Listed {
        included,
        excluded,
        labels: label_tests(given.object_selector.as_ref(), format!("{FIELD}.objectSelector"), findings),
        namespace_labels: label_tests(
            given.namespace_selector.as_ref(),
            format!("{FIELD}.namespaceSelector"),
            findings,
        ),
    };
    rule(selection, TargetMutations { targets, mutations }, &kinds)
}

fn rule(selection: Selection, step: TargetMutations, kinds: &Kinds) -> BackgroundRule {
    let covers_existing = matches!(step.targets, Targets::Trigger);
    let selects_it = matches!(&step.targets, Targets::Listed { namespace_labels, .. }
        if namespace_labels.iter().any(|test| test.asks_for_namespace(KUBE_SYSTEM)));
    let namespaces = Vec::from_iter(selects_it.then(|| KUBE_SYSTEM.to_owned()));
    let task = Task::Change(Changes {
        covers_existing,
        repeats_admission: false,
        skips_own_writes: true,
        kinds: kinds.all(),
        namespaces,
    });
    let mut rule = selection.into_rule(NAME, Action::Want(vec![Arc::new(step)]));
    rule.field = format!("spec.evaluation.{NAME}");
    BackgroundRule { rule, task }
}

/// Each combination of groups, versions and resources, up to one more than the limit. A built-in resource in any version
/// is taken in its most stable one.
fn resources(rules: &[NamedRule]) -> Vec<TargetResource> {
    let of_rule = |rule: &'_ NamedRule| -> Vec<_> {
        let paths =
            rule.api_groups.iter().flat_map(|group| rule.api_versions.iter().map(move |it| (group, it)));
        let all =
            paths.flat_map(|(group, version)| rule.resources.iter().map(move |it| (group, version, it)));
        let resource = |(group, version, plural): (&String, &String, &String)| {
            let built_in = Kind::all().iter().find(|it| it.group == group && it.plural == Some(plural));
            TargetResource {
                api_version: api_version(
                    group,
                    built_in.filter(|_| version == "*").map_or(version, |it| it.version),
                ),
                plural: plural.clone(),
                names: rule.resource_names.clone(),
                is_namespaced: match rule.scope {
                    Some(RuleScope::Namespaced) => Some(true),
                    Some(RuleScope::Cluster) => Some(false),
                    _ => None,
                },
            }
        };
        all.take(MAX_RESOURCES + 1).map(resource).collect()
    };
    rules.iter().flat_map(of_rule).take(MAX_RESOURCES + 1).collect()
}

fn api_version(group: &str, version: &str) -> String {
    if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") }
}
