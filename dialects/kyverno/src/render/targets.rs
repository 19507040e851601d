//! A rule's `mutate.targets`.

use stile_api::kyverno::{self, Target};
use stile_engine::model::{Address, Class};
use stile_engine::policy::{Changes, Task};
use stile_lang::names::is_dns_word;

use super::context::entries;
use super::locations::{has_variable, own_namespace, selector};
use super::{RuleContext, conditions};
use crate::normalized::{Location, Sources, Targets};

pub(super) fn render(written: &[Target], parent: &str, context: &mut RuleContext<'_>) -> Vec<Targets> {
    let numbered = written.iter().enumerate();
    numbered.map(|(position, each)| target(each, format!("{parent}.targets[{position}]"), context)).collect()
}

pub(super) fn task(rule: &kyverno::Rule, targets: &[Targets], spec: &kyverno::Spec) -> Task {
    let mut kinds: Vec<_> =
        targets.iter().filter_map(|it| it.objects.at.object_kind(&it.subresource)).collect();
    kinds.sort();
    kinds.dedup();
    Task::Change(Changes {
        repeats_admission: false,
        covers_existing: covers_existing(rule, spec),
        skips_own_writes: rule.skip_background_requests != Some(false),
        kinds,
        namespaces: targets
            .iter()
            .map(|it| spelt_namespace(it.objects.at.written()).to_owned())
            .filter(|it| is_dns_word(it))
            .collect(),
    })
}

/// The namespace that a target is in, or that it is.
fn spelt_namespace(target: Address<'_>) -> &str {
    if target.kind == "Namespace" { target.name } else { target.namespace }
}

/// Whether the rule is a mutation that a change of the policy runs for all stored triggers.
pub(super) fn covers_existing(rule: &kyverno::Rule, spec: &kyverno::Spec) -> bool {
    rule.mutate.as_ref().is_some_and(|mutate| {
        mutate.mutate_existing_on_policy_update.or(spec.mutate_existing_on_policy_update) == Some(true)
    })
}

fn target(written: &Target, field: String, context: &mut RuleContext<'_>) -> Targets {
    let mut resource = written.resource.clone();
    let kind = &written.resource.kind;
    let (kind, subresource) =
        kind.split_once(['/', '.']).filter(|_| !has_variable(kind)).unwrap_or((kind, ""));
    if !matches!(subresource, "" | "status") {
        let cause = "Stile can change no subresource but status";
        context.findings.error_of(Class::Unsupported, format!("{field}.kind"), cause);
    }
    kind.clone_into(&mut resource.kind);
    let own = own_namespace(context);
    if let Some(own) = own.filter(|_| resource.namespace.is_empty()) {
        own.clone_into(&mut resource.namespace);
    }
    let at = Location::of(&resource, &field).with_version();
    at.check_kind(context);
    if own.is_some() {
        at.check_namespace(context);
    }
    Targets {
        subresource: subresource.to_owned(),
        entries: entries(&written.context, &field, context),
        preconditions: conditions::untyped(
            &written.preconditions,
            &format!("{field}.preconditions"),
            context,
        ),
        objects: Sources { at, selector: selector(&written.selector, &field, context), field },
    }
}
