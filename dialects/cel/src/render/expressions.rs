//! The fields that hold expressions, which every kind has in the same form. `field` is the path of their parent.

use std::collections::HashSet;

use stile_api::cel::{
    self, AuditAnnotation, MatchCondition, Mutation, ParamKind, ParameterNotFoundAction, PatchType, Variable,
};
use stile_dialect::Findings;
use stile_engine::model::{Class, Code, Source};
use stile_engine::step::Condition;

use super::matching::label_tests;
use crate::normalized::{Conditions, Environment, Named, ParamRef, Params, Patch, Preamble, Validation};

pub(crate) fn variables(given: &[Variable], field: &str, findings: &mut Findings) -> Vec<Named> {
    named(given.iter().map(|it| (&it.name, &it.expression)), &format!("{field}.variables"), findings)
}

/// Renders the match conditions of the list at `field`.
pub(crate) fn conditions(given: &[MatchCondition], field: &str, findings: &mut Findings) -> Vec<Named> {
    named(given.iter().map(|it| (&it.name, &it.expression)), field, findings)
}

pub(super) fn named<'a>(
    given: impl Iterator<Item = (&'a String, &'a String)>,
    field: &str,
    findings: &mut Findings,
) -> Vec<Named> {
    let mut seen = HashSet::new();
    let one = |(position, (name, expression)): (usize, (&'a String, &'a String))| {
        if name.is_empty() || !seen.insert(name) {
            findings.error(
                format!("{field}[{position}].name"),
                "must be given, and differ from the other names in the list",
            );
        }
        Named {
            name: name.clone(),
            expression: Source::new(format!("{field}[{position}].expression"), expression),
        }
    };
    given.enumerate().map(one).collect()
}

/// Match conditions as a test on the request. None if there are none.
pub(crate) fn test(conditions: Vec<Named>, environment: Environment) -> Option<Condition> {
    (!conditions.is_empty()).then(|| Condition::custom(Conditions { environment, conditions }))
}

/// Gives the match conditions to the step if they can read its parameters, and otherwise to the rule.
pub(crate) fn preamble(
    environment: Environment,
    conditions: Vec<Named>,
    ignores_errors: bool,
) -> (Preamble, Option<Condition>) {
    if environment.params.is_some() {
        return (Preamble { environment, conditions, ignores_errors }, None);
    }
    let of_the_rule = test(conditions, Environment { variables: Vec::new(), ..environment.clone() });
    (Preamble { environment, conditions: Vec::new(), ignores_errors }, of_the_rule)
}

/// Renders the list at `field`. `message` is that of a validation which has none of its own.
pub(crate) fn validations(given: &[cel::Validation], field: &str, message: Option<&str>) -> Vec<Validation> {
    let one = |(position, each): (usize, &cel::Validation)| {
        let source = |name, text| Source::new(format!("{field}[{position}].{name}"), text);
        let mut messages = each.message.as_deref().into_iter().chain(message).map(str::trim);
        let message = messages.find(|text| !text.is_empty()).map(str::to_owned);
        Validation {
            expression: source("expression", &each.expression),
            message_expression: each
                .message_expression
                .as_ref()
                .filter(|it| !it.trim().is_empty())
                .map(|it| source("messageExpression", it)),
            message: message.unwrap_or_else(|| format!("failed expression: {}", each.expression.trim())),
        }
    };
    given.iter().enumerate().map(one).collect()
}

pub(crate) fn audit_annotations(given: &[AuditAnnotation], field: &str) -> Vec<Source> {
    let one = |(position, each): (usize, &AuditAnnotation)| {
        Source::new(format!("{field}.auditAnnotations[{position}].valueExpression"), &each.value_expression)
    };
    given.iter().enumerate().map(one).collect()
}

/// Warns that audit annotations of Kyverno's policies go nowhere. Kyverno puts them into its reports.
pub(crate) fn warn_of_audit_annotations(given: &[AuditAnnotation], field: &str, findings: &mut Findings) {
    if !given.is_empty() {
        findings.flag(
            Code::NoEffect,
            format!("{field}.auditAnnotations"),
            "has no effect: Stile's reports do not have these",
        );
    }
}

pub(super) fn patches(given: &[Mutation], findings: &mut Findings) -> Vec<Patch> {
    if given.is_empty() {
        findings.error_of(Class::Incomplete, "spec", "needs at least one of mutations");
    }
    let one = |(position, each): (usize, &Mutation)| {
        let field = format!("spec.mutations[{position}]");
        let source =
            |name, patch: &cel::Patch| Source::new(format!("{field}.{name}.expression"), &patch.expression);
        match (each.patch_type, &each.apply_configuration, &each.json_patch) {
            (PatchType::ApplyConfiguration, Some(patch), None) => {
                Some(Patch::ApplyConfiguration(source("applyConfiguration", patch)))
            }
            (PatchType::JsonPatch, None, Some(patch)) => Some(Patch::JsonPatch(source("jsonPatch", patch))),
            _ => {
                let message = "needs the one of applyConfiguration and jsonPatch that its patchType names";
                findings.error_of(Class::Incomplete, field, message);
                None
            }
        }
    };
    given.iter().enumerate().filter_map(one).collect()
}

/// Renders a `paramKind`, with the `paramRef` at `field`.
pub(crate) fn params(
    kind: Option<&ParamKind>,
    reference: Option<&cel::ParamRef>,
    field: &str,
    findings: &mut Findings,
) -> Option<Params> {
    let field = format!("{field}.paramRef");
    let Some(ParamKind { api_version, kind, .. }) = kind else {
        if reference.is_some() {
            findings.flag(Code::NoEffect, field, "has no effect: the policy has no paramKind");
        }
        return None;
    };
    let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
    let reference = reference.map(|it| {
        if given(&it.name).is_some() == it.selector.is_some() {
            findings.error_of(Class::Incomplete, &field, "needs exactly one of name and selector");
        }
        ParamRef {
            namespace: given(&it.namespace),
            name: given(&it.name),
            labels: label_tests(it.selector.as_ref(), format!("{field}.selector"), findings),
            may_be_missing: it.parameter_not_found_action == Some(ParameterNotFoundAction::Allow),
            field,
        }
    });
    Some(Params { api_version: api_version.clone(), kind: kind.clone(), reference })
}
