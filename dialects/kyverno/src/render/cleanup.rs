//! Kyverno's CleanupPolicy and ClusterCleanupPolicy.

use stile_api::kyverno::{self, AdmissionOperation, CleanupSpec, MatchResources, ResourceFilter, Spec};
use stile_api::schema::Kind;
use stile_dialect::cleanup::Deletion;
use stile_dialect::components::is_kind;
use stile_dialect::kyverno::rating;
use stile_dialect::{Findings, LoadContext};
use stile_engine::model::{Class, Code, ResourceRule, Source};
use stile_engine::policy::{Namespaces, Policy};
use stile_engine::step::Condition;

use super::{RuleContext, conditions, context, matching};
use crate::normalized::{CleanupConditions, ContextEntry, ContextSource};

/// The variable that holds the object.
const TARGET: &str = "target";

pub(crate) fn render(spec: CleanupSpec, load: &mut LoadContext<'_>) -> Policy {
    let header = load.header;
    let mut policy = Policy { rating: rating(load.object), ..header.outline(&crate::SEMANTICS) };
    policy.scope.resources = None;
    if let (Some(listed), None) = (matching::namespaces(&spec.match_), &header.home) {
        policy.scope.namespaces = Namespaces::Listed(listed);
    }
    let findings = &mut *load.findings;
    let context = &mut RuleContext {
        header,
        spec: &Spec::default(),
        settings: load.settings,
        name: "cleanup",
        controllers: None,
        findings,
    };
    let mut conditions = vec![block(&spec.match_, "spec.match", true, context)];
    if let Some(exclude) = &spec.exclude {
        if spec.match_.any.iter().any(|filter| exclude.any.contains(filter)) {
            context.findings.error("spec.exclude", "excludes all that one filter of `match` matches");
        }
        conditions.push(block(exclude, "spec.exclude", false, context).negated());
        conditions.extend(excluded_namespaces(exclude, context).map(Condition::negated));
    }
    conditions.push(Condition::custom(own_conditions(&spec, context)));
    let deletion = Deletion {
        field: "spec.match",
        resources: matching::kinds(&spec.match_).into_iter().map(in_its_own_group).collect(),
        conditions,
        schedule: spec.schedule,
        propagation: spec.deletion_propagation_policy,
    };
    policy.background.push(deletion.into_rule(header, context.findings));
    policy
}

/// Keeps the name of a built-in kind to Kubernetes' own, or `Service` would also delete the Services of Knative.
fn in_its_own_group(resource: ResourceRule) -> ResourceRule {
    let built_in = Kind::all().iter().filter(|kind| resource.group == "*" && kind.name == resource.kind());
    match built_in.map(|kind| kind.group).min() {
        Some(group) => ResourceRule { group: group.to_owned(), ..resource },
        None => resource,
    }
}

/// Renders `match` or `exclude`. There is no request, so operations do not count.
fn block(given: &MatchResources, field: &str, is_match: bool, context: &mut RuleContext<'_>) -> Condition {
    if given.any.is_empty() && given.all.is_empty() {
        // To Kyverno such an `exclude` holds for everything, so it must not be taken for one that spares nothing.
        context.findings.error_of(Class::Incomplete, field, "needs a filter under any or all");
        return Condition::NEVER;
    }
    if matching::filters(given).chain([&given.filter]).any(matching::is_about_users) {
        context
            .findings
            .error(field, "may not have subjects, roles or clusterRoles, since no user asks for a cleanup");
    }
    let mut block = given.clone();
    for resources in filters_mut(&mut block).filter_map(|filter| filter.resources.as_mut()) {
        if !resources.operations.is_empty() {
            context.findings.flag_once(Code::NoEffect, field, "operations have no effect in a cleanup");
            resources.operations = vec![AdmissionOperation::Create];
        }
        if resources.selector.as_ref().is_some_and(|selector| {
            selector.match_labels.iter().flatten().count()
                + selector.match_expressions.iter().flatten().count()
                == 0
        }) {
            context.findings.error(field, "has a selector with no requirement");
        }
    }
    matching::block(&block, field, is_match, context)
}

/// The Namespaces that `exclude` spares. Kyverno passes over a `namespaceSelector` for a Namespace itself.
fn excluded_namespaces(exclude: &MatchResources, context: &RuleContext<'_>) -> Option<Condition> {
    let (mut block, mut has_a_selector) = (exclude.clone(), false);
    for resources in filters_mut(&mut block).filter_map(|filter| filter.resources.as_mut()) {
        let had_one = resources.namespace_selector.take().is_some();
        if had_one || !resources.operations.is_empty() {
            resources.operations = vec![AdmissionOperation::Create];
        }
        has_a_selector |= had_one;
    }
    // Whatever is wrong with it is wrong with the original.
    let context = &mut RuleContext { findings: &mut Findings::default(), ..*context };
    has_a_selector.then(|| {
        Condition::All(vec![
            is_kind("v1", "Namespace"),
            matching::block(&block, "spec.exclude", false, context),
        ])
    })
}

fn filters_mut(block: &mut MatchResources) -> impl Iterator<Item = &mut ResourceFilter> {
    block.any.iter_mut().chain(&mut block.all)
}

fn own_conditions(spec: &CleanupSpec, context: &mut RuleContext<'_>) -> CleanupConditions {
    for (position, entry) in spec.context.iter().enumerate() {
        let field = format!("spec.context[{position}]");
        if entry.config_map.is_some() || entry.image_registry.is_some() {
            context.findings.error(&field, "a cleanup policy takes no configMap and no imageRegistry");
        }
        if entry.name == TARGET {
            context.findings.error(format!("{field}.name"), "may not be that of a built-in variable");
        }
    }
    if let Some(kyverno::Conditions { any: Some(any), .. }) = &spec.conditions
        && any.is_empty()
    {
        context.findings.flag(Code::NeverMatches, "spec.conditions.any", "is empty, so nothing is deleted");
    }
    let target = ContextEntry {
        field: "spec.conditions".to_owned(),
        name: TARGET.to_owned(),
        origin: ContextSource::Variables,
        query: Some(Source::new("spec.conditions", "request.object")),
        default: None,
    };
    CleanupConditions {
        entries: [target].into_iter().chain(context::entries(&spec.context, "spec", context)).collect(),
        conditions: conditions::typed(&spec.conditions, "spec.conditions", context),
    }
}
