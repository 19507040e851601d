//! Kyverno's DeletingPolicy and NamespacedDeletingPolicy.

use stile_api::cel::{DeletingSpec, Operation};
use stile_dialect::LoadContext;
use stile_dialect::cleanup::Deletion;
use stile_dialect::kyverno::rating;
use stile_engine::policy::Policy;

use super::expressions::{conditions, test, variables};
use super::matching::Selection;
use super::outline;
use crate::normalized::Environment;

pub(crate) fn render(mut spec: DeletingSpec, context: &mut LoadContext<'_>) -> Policy {
    let (header, findings) = (context.header, &mut *context.findings);
    let mut policy = Policy { rating: rating(context.object), ..outline(header, None) };
    // There is no request, so it has no operation, and an object that is spared is spared in every version.
    if let Some(constraints) = &mut spec.match_constraints {
        constraints.match_policy = None;
        for rule in constraints.resource_rules.iter_mut().chain(&mut constraints.exclude_resource_rules) {
            rule.operations = vec![Operation::Any];
        }
        for rule in &mut constraints.exclude_resource_rules {
            rule.api_versions = vec!["*".to_owned()];
        }
    }
    let mut selection = Selection::of(spec.match_constraints.as_ref(), &mut policy, findings);
    let environment = Environment {
        has_kyverno_libraries: true,
        is_namespaced: header.kind.is_namespaced(),
        deletes: true,
        variables: variables(&spec.variables, "spec", findings),
        ..Environment::default()
    };
    selection.conditions.extend(test(conditions(&spec.conditions, "spec.conditions", findings), environment));
    let field = "spec.matchConstraints";
    if selection.resources.iter().any(|resource| resource.group == "*") {
        findings.error(field, "must name each API group that it deletes from, with no wildcard");
    }
    let deletion = Deletion {
        field,
        resources: selection.resources,
        conditions: selection.conditions,
        schedule: spec.schedule,
        propagation: spec.deletion_propagation_policy,
    };
    policy.background.push(deletion.into_rule(header, findings));
    policy
}
