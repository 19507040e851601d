//! Keeps every policy out of what the administrator exempts, and out of the namespaces that a cluster needs in order
//! to recover. A rule runs in `kube-system` only if it spells out that name.

use stile_dialect::{KUBE_SYSTEM, Settings, is_an_alternative};
use stile_engine::model::Tenancy;
use stile_engine::policy::{Namespaces, Policy};
use stile_engine::step::{Attribute, Condition};

pub(crate) fn apply(policy: &mut Policy, settings: &Settings) {
    if policy.semantics.is_the_api_servers {
        return;
    }
    policy.scope.object_labels.extend(settings.object_selector.iter().cloned());
    policy.scope.exempt_namespaces = settings.exempt_namespaces();
    // No policy may come between Stile and its own Pods.
    let may_be_named = settings.system_namespace.as_ref().is_some_and(|own| own != KUBE_SYSTEM);
    let is_within_reach = policy.scope.match_.allows_name(KUBE_SYSTEM)
        && !matches!(&policy.tenancy, Tenancy::Namespace(own) if own != KUBE_SYSTEM);
    if may_be_named && is_within_reach && confine_to_what_names_it(policy) {
        policy.scope.exempt_namespaces.retain(|name| name != KUBE_SYSTEM);
        policy.scope.fails_open_in = Some(KUBE_SYSTEM);
    }
}

/// Says whether any part of the policy names `kube-system`, and then keeps the other parts out of it.
fn confine_to_what_names_it(policy: &mut Policy) -> bool {
    if policy.scope.match_.spells_out(KUBE_SYSTEM) {
        return true;
    }
    let is_in_scope = match &policy.scope.namespaces {
        Namespaces::All => false,
        Namespaces::Listed(names) => has_it(names),
        Namespaces::Matching { home, regex } => {
            home == KUBE_SYSTEM || is_an_alternative(KUBE_SYSTEM, &regex.text)
        }
    };
    // The list of a policy whose rules have kinds of their own is only the sum of theirs.
    let is_summed = policy.scope.resources.is_none() && policy.tenancy == Tenancy::Cluster;
    if policy.select.iter_mut().any(confine) || is_in_scope && !is_summed {
        return true;
    }
    let background = policy.background.iter_mut().map(|it| &mut it.rule);
    let rules = policy.rules.iter_mut().chain(background).filter_map(|rule| {
        let is_required = rule.steps().iter().any(|step| step.names_namespace(KUBE_SYSTEM));
        let when = rule.when.as_mut()?;
        Some((is_required || confine(when), when))
    });
    keep_out_the_others(rules.collect())
}

/// Says whether the condition names `kube-system`. If so, it then holds there only by the parts that do.
fn confine(condition: &mut Condition) -> bool {
    match condition {
        Condition::All(conditions) => conditions.iter_mut().any(confine),
        Condition::Any(conditions) => {
            keep_out_the_others(conditions.iter_mut().map(|each| (confine(each), each)).collect())
        }
        Condition::OfNamespace(condition) => confine(condition),
        Condition::Namespace(name) => name == KUBE_SYSTEM,
        Condition::Glob(Attribute::Namespace | Attribute::Name, names) => has_it(names),
        Condition::Labels(tests) => tests.iter().any(|test| test.asks_for_namespace(KUBE_SYSTEM)),
        Condition::Field { path, one_of: Some(values) } => {
            has_it(values) && matches!(path.join(".").as_str(), "metadata.namespace" | "metadata.name")
        }
        Condition::Custom(predicate) => predicate.names_namespace(KUBE_SYSTEM),
        _ => false,
    }
}

/// Says whether any of these alternatives names `kube-system`, and then keeps those that do not out of it.
fn keep_out_the_others(alternatives: Vec<(bool, &mut Condition)>) -> bool {
    if alternatives.iter().all(|(names_it, _)| !names_it) {
        return false;
    }
    for (_, alternative) in alternatives.into_iter().filter(|(names_it, _)| !names_it) {
        let elsewhere = Condition::Glob(Attribute::Namespace, vec![KUBE_SYSTEM.to_owned()]).negated();
        *alternative = Condition::All(vec![elsewhere, std::mem::replace(alternative, Condition::NEVER)]);
    }
    true
}

fn has_it(names: &[String]) -> bool {
    names.iter().any(|name| name == KUBE_SYSTEM)
}
