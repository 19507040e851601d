//! A rule's `validate`, and where its failures are enforced.

use serde_json::Value;
use stile_api::kyverno::{self, Deny, FailureAction, FailureActionOverride, ForEachValidation};
use stile_cel_policy::embedded::Validations;
use stile_engine::model::{Class, Code, Source};
use stile_engine::step::{Attribute, Condition};

use super::context::entries;
use super::foreach::{each_loop, inner_loops, list};
use super::pod_template::Purpose;
use super::{RuleContext, conditions, is_given, matching, pod_security};
use crate::assertion_tree::is_word;
use crate::normalized::{
    Assertion, AssertionTree, Block, Body, Conditions, ContextEntry, Data, ForEach, Validation,
};

pub(super) fn validation(
    (validate, cel): (&kyverno::Validation, Option<Validations>),
    entries: Vec<ContextEntry>,
    preconditions: Conditions,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<Validation> {
    let kyverno::Validation { manifests, assert, pattern, any_pattern, deny, foreach, .. } = validate;
    if context.refuse(format!("{field}.manifests"), manifests) {
        return None;
    }
    let pattern = pattern.as_ref().map(|pattern| context.nested(pattern, Purpose::Pattern));
    let any_pattern = any_pattern.as_ref().map(|list| match list {
        Value::Array(patterns) => {
            patterns.iter().map(|pattern| context.nested(pattern, Purpose::Pattern)).collect()
        }
        other => other.clone(),
    });
    let is_cel = cel.is_some();
    let is_alone = pattern.is_none() && any_pattern.is_none() && deny.is_none() && foreach.is_empty();
    let tree = assert.as_ref().filter(|_| is_given(assert));
    let body = match (cel, pod_security::given(validate)) {
        (None, None) if is_alone && let Some(tree) = tree => assertion_tree(tree, &entries, field, context),
        _ if tree.is_some() => {
            context.findings.error(field, "cannot have assert beside another sort of check");
            return None;
        }
        (None, None) => assertion(pattern, any_pattern, deny, foreach, field, context),
        (Some(cel), None) if is_alone => Body::Step(Assertion::Cel(Box::new(cel))),
        (None, Some(standard)) if is_alone => {
            let standard = pod_security::render(standard, &format!("{field}.podSecurity"), context);
            Body::Step(Assertion::PodSecurity(standard))
        }
        (_, None) => {
            context.findings.error(field, "cannot have cel beside pattern, anyPattern, deny or foreach");
            return None;
        }
        (_, Some(_)) => {
            context
                .findings
                .error(field, "cannot have podSecurity beside pattern, anyPattern, deny, foreach or cel");
            return None;
        }
    };

    let (enforces_where, enforces) =
        enforcement(validate.failure_action, &validate.failure_action_overrides, field, context);
    Some(Validation {
        message: validate
            .message
            .iter()
            .find(|text| !text.is_empty() && !is_cel)
            .map(|text| Source::new(format!("{field}.message"), text)),
        // Kyverno tolerates none under preconditions, and policies that guard updates rely on that.
        tolerates_old_failures: validate.allow_existing_violations != Some(false)
            && preconditions == Conditions::default()
            && !is_cel,
        block: Block { entries, preconditions, body },
        enforces_where,
        enforces,
        warns: context.spec.emit_warning == Some(true),
        field_for_updates: None,
    })
}

fn assertion(
    pattern: Option<Value>,
    any_pattern: Option<Value>,
    deny: &Option<Deny>,
    loops: &[ForEachValidation],
    field: &str,
    context: &mut RuleContext<'_>,
) -> Body<Assertion> {
    let data = |name: &str, value| Data { field: format!("{field}.{name}"), value };
    match (pattern, any_pattern, deny, loops) {
        (Some(pattern), None, None, []) => Body::Step(Assertion::Pattern(data("pattern", pattern))),
        (None, Some(list), None, []) => {
            if list.as_array().is_none_or(Vec::is_empty) && !list.is_string() {
                context
                    .findings
                    .error(format!("{field}.anyPattern"), "must be a list of at least one pattern");
            }
            Body::Step(Assertion::AnyPattern(data("anyPattern", list)))
        }
        (None, None, Some(deny), []) => Body::Step(Assertion::Unless(conditions::untyped(
            &deny.conditions,
            &format!("{field}.deny.conditions"),
            context,
        ))),
        (None, None, None, [_, ..]) => each_loop(loops, field, context, validation_loop),
        _ => {
            context.findings.error_of(
                Class::Incomplete,
                field,
                "needs exactly one of pattern, anyPattern, deny and foreach",
            );
            Body::Loops(Vec::new())
        }
    }
}

fn assertion_tree(
    tree: &Value,
    entries: &[ContextEntry],
    field: &str,
    context: &mut RuleContext<'_>,
) -> Body<Assertion> {
    for ContextEntry { field, name, .. } in entries.iter().filter(|entry| !is_word(&entry.name)) {
        context
            .findings
            .error(field, format!("`{name}` must be one word, since `assert` reads it as a variable"));
    }
    Body::Step(Assertion::Tree(AssertionTree {
        tree: Data { field: format!("{field}.assert"), value: tree.clone() },
        pod_template: context.controllers.map(|controllers| controllers.template.0),
    }))
}

fn validation_loop(
    each: &ForEachValidation,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<ForEach<Assertion>> {
    let inner = inner_loops(&each.foreach, "validate", field, context)?;
    let block = Block {
        entries: entries(&each.context, field, context),
        preconditions: conditions::typed(&each.preconditions, &format!("{field}.preconditions"), context),
        body: assertion(each.pattern.clone(), each.any_pattern.clone(), &each.deny, &inner, field, context),
    };
    Some(ForEach {
        list: list(&each.list, field, context)?,
        is_backwards: false,
        is_focused: each.element_scope,
        block,
    })
}

/// Where the overrides for the map at `field` enforce, and whether it enforces elsewhere. With no action of its own, it
/// follows the spec.
pub(super) fn enforcement(
    action: Option<FailureAction>,
    own_overrides: &[FailureActionOverride],
    field: &str,
    context: &mut RuleContext<'_>,
) -> (Vec<(Condition, bool)>, bool) {
    let spec = context.spec;
    let by_default = action.or(spec.validation_failure_action).is_some_and(enforces);
    let mut lists = vec![(own_overrides, format!("{field}.failureActionOverrides"))];
    if action.is_none() {
        lists.push((
            &spec.validation_failure_action_overrides,
            "spec.validationFailureActionOverrides".into(),
        ));
    }
    let listed = lists.iter().flat_map(|(list, field)| {
        list.iter().enumerate().map(move |(position, each)| (each, format!("{field}[{position}]")))
    });
    (overrides(&listed.collect::<Vec<_>>(), by_default, context), by_default)
}

fn enforces(action: FailureAction) -> bool {
    matches!(action, FailureAction::Enforce | FailureAction::OldEnforce)
}

/// Where each override applies, and whether it enforces. One that names no namespace covers them all.
fn overrides(
    list: &[(&FailureActionOverride, String)],
    by_default: bool,
    context: &mut RuleContext<'_>,
) -> Vec<(Condition, bool)> {
    let one = |(position, (each, field)): (usize, &(&FailureActionOverride, String))| {
        let labels = each.namespace_selector.as_ref().map(|selector| {
            matching::labels(selector, format!("{field}.namespaceSelector"), context.findings)
        });
        let names = matching::glob(Attribute::Namespace, each.namespaces.clone());
        let conditions: Vec<_> =
            names.into_iter().chain(labels.map(|labels| Condition::OfNamespace(labels.into()))).collect();
        let own = enforces(each.action?);
        let later = list.iter().skip(position + 1).filter_map(|(each, _)| each.action.map(enforces));
        if conditions.is_empty() && later.chain([by_default]).any(|other| other != own) {
            let warning = "names no namespace, so it covers all of them in Stile, but Kyverno ignored it";
            context.findings.flag_once(Code::Difference, field, warning);
        }
        Some((Condition::All(conditions), own))
    };
    list.iter().enumerate().filter_map(one).collect()
}
