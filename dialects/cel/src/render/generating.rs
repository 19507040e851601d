//! Kyverno's GeneratingPolicy and NamespacedGeneratingPolicy.

use std::sync::Arc;

use stile_api::cel::GeneratingSpec;
use stile_dialect::kyverno::{rating, warn_of_timeout};
use stile_dialect::{KUBE_SYSTEM, LoadContext};
use stile_engine::model::{Class, Source};
use stile_engine::policy::{self, Action, BackgroundRule, Policy, Rule, Task};

use super::expressions::{conditions, variables};
use super::kyverno::{is_enabled, refuse};
use super::matching::Selection;
use super::outline;
use crate::normalized::{Conditions, Environment, Generation};
use crate::programs::Kinds;

pub(crate) fn render(spec: GeneratingSpec, context: &mut LoadContext<'_>) -> Policy {
    let (header, findings) = (context.header, &mut *context.findings);
    let mut policy = Policy { rating: rating(context.object), ..outline(header, None) };
    let selection = Selection::of(spec.match_constraints.as_ref(), &mut policy, findings);
    let environment = Environment {
        has_kyverno_libraries: true,
        has_exceptions: true,
        is_namespaced: header.kind.is_namespaced(),
        ..Environment::default()
    };
    let conditions = conditions(&spec.match_conditions, "spec.matchConditions", findings);
    let conditions = Conditions { environment: environment.clone(), conditions };
    let environment = Environment {
        generates: true,
        variables: variables(&spec.variables, "spec", findings),
        ..environment
    };
    if spec.generate.is_empty() {
        findings.error_of(Class::Incomplete, "spec", "needs at least one of generate");
    }
    let numbered = spec.generate.iter().enumerate();
    let expressions: Vec<_> = numbered
        .map(|(position, it)| Source::new(format!("spec.generate[{position}].expression"), &it.expression))
        .collect();

    let evaluation = spec.evaluation.unwrap_or_default();
    if is_enabled(&evaluation.admission) == Some(false) {
        refuse("spec.evaluation.admission.enabled", findings);
    }
    let timeout = spec.webhook_configuration.and_then(|it| it.timeout_seconds);
    warn_of_timeout("spec.webhookConfiguration.timeoutSeconds", timeout, context.settings, findings);
    let kinds = Kinds::generated(&environment, &expressions);
    let mut sources = environment.variables.iter().map(|it| &it.expression).chain(&expressions);
    let names_kube_system = sources.any(|source| source.text.split(['\'', '"']).any(|it| it == KUBE_SYSTEM));
    let task = Task::Generate(policy::Generation {
        synchronizes: is_enabled(&evaluation.synchronize) == Some(true),
        covers_existing: is_enabled(&evaluation.generate_existing) == Some(true),
        keeps_orphans: is_enabled(&evaluation.orphan_downstream_on_policy_delete) == Some(true),
        applies_server_side: false,
        skips_own_writes: true,
        kinds: kinds.all(),
        sources: kinds.looked_up(),
        places: Vec::new(),
        namespaces: Vec::from_iter(names_kube_system.then(|| KUBE_SYSTEM.to_owned())),
    });
    let rule = selection.into_rule(
        "generate",
        Action::Want(vec![Arc::new(Generation { conditions, environment, expressions })]),
    );
    // The objects that Kyverno has generated for such a policy name no rule in their labels.
    policy.background.push(BackgroundRule { rule: Rule { name: None, ..rule }, task });
    policy
}
