//! Preconditions, and the conditions of `deny`.

use serde_json::Value;
use stile_api::kyverno;
use stile_dialect::{Findings, schema, suggestion};
use stile_engine::model::{Operation, Source};

use super::RuleContext;
use crate::normalized::{Comparison, Conditions, Data, Operator, Rank};

const OPERATORS: [(&str, Operator); 18] = [
    ("Equals", Operator::Equal),
    ("NotEquals", Operator::Unequal),
    ("AnyIn", Operator::AnyIn),
    ("AllIn", Operator::AllIn),
    ("AnyNotIn", Operator::AnyNotIn),
    ("AllNotIn", Operator::AllNotIn),
    ("GreaterThan", Operator::Order(Rank::Above)),
    ("GreaterThanOrEquals", Operator::Order(Rank::AtLeast)),
    ("LessThan", Operator::Order(Rank::Below)),
    ("LessThanOrEquals", Operator::Order(Rank::AtMost)),
    ("Equal", Operator::Equal),
    ("NotEqual", Operator::Unequal),
    ("In", Operator::In),
    ("NotIn", Operator::NotIn),
    ("DurationGreaterThan", Operator::DurationOrder(Rank::Above)),
    ("DurationGreaterThanOrEquals", Operator::DurationOrder(Rank::AtLeast)),
    ("DurationLessThan", Operator::DurationOrder(Rank::Below)),
    ("DurationLessThanOrEquals", Operator::DurationOrder(Rank::AtMost)),
];

/// Renders the conditions in a field that the CRD leaves open, because it takes a bare list too.
pub(super) fn untyped(value: &Option<Value>, field: &str, context: &mut RuleContext<'_>) -> Conditions {
    let Some(value) = value.clone() else { return Conditions::default() };
    if value.is_array() {
        let like = ["rules", "mutate", "foreach", "preconditions", "all"];
        let list: Option<Vec<_>> = schema::read_part(&crate::POLICY, &like, value, field, context.findings);
        return Conditions { any: None, all: comparisons(&list.unwrap_or_default(), field, context) };
    }
    let like = ["rules", "mutate", "foreach", "preconditions"];
    typed(&schema::read_part(&crate::POLICY, &like, value, field, context.findings), field, context)
}

pub(super) fn typed(
    conditions: &Option<kyverno::Conditions>,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Conditions {
    let Some(kyverno::Conditions { any, all, .. }) = conditions else { return Conditions::default() };
    Conditions {
        any: any.as_ref().map(|any| comparisons(any, &format!("{field}.any"), context)),
        all: comparisons(all, &format!("{field}.all"), context),
    }
}

fn comparisons(list: &[kyverno::Condition], field: &str, context: &mut RuleContext<'_>) -> Vec<Comparison> {
    let mut rendered = Vec::with_capacity(list.len());
    for (position, each) in list.iter().enumerate() {
        rendered.extend(comparison(each, &format!("{field}[{position}]"), context));
    }
    rendered
}

fn comparison(
    condition: &kyverno::Condition,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<Comparison> {
    let findings = &mut *context.findings;
    let written = condition.operator.as_deref().unwrap_or_default();
    let operator = OPERATORS.iter().find(|(name, _)| *name == written).map(|(_, operator)| *operator);
    let operator = operator
        .ok_or_else(|| format!("is no operator{}", suggestion(written, OPERATORS.map(|(name, _)| name))));
    let operator = findings.accept(format!("{field}.operator"), operator);
    let mut side = |name: &str, value: &Option<Value>| {
        let field = format!("{field}.{name}");
        // Kyverno checks that only outside loops.
        if value.is_none() && !field.contains(".foreach[") {
            findings.error(&field, "is required");
        }
        Data { field, value: value.clone().unwrap_or_default() }
    };
    let (left, right) = (side("key", &condition.key), side("value", &condition.value));
    if left.value.as_str().is_some_and(|key| key.replace(' ', "") == "{{request.operation}}") {
        let is_known = |value: &Value| {
            Operation::ALL.iter().any(|operation| value == operation.name())
                || value.as_str().is_some_and(|text| text.contains("{{"))
        };
        if !right.value.as_array().map_or(is_known(&right.value), |values| values.iter().all(is_known)) {
            let report = if field.contains(".foreach[") { Findings::warn } else { Findings::error };
            report(findings, &right.field, "an operation is CREATE, UPDATE, DELETE or CONNECT");
        }
    }
    let message = condition.message.as_ref().map(|text| Source::new(format!("{field}.message"), text));
    Some(Comparison { left, operator: operator?, right, message })
}
