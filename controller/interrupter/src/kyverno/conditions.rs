//! Preconditions, and the conditions of `deny`.

use serde_json::{Value, json};
use stile_api::kyverno::{Condition, Conditions};
use stile_api::normalized::{Criteria, Criterion, Data, Operation, Rank, Relation, Source};

use super::RuleContext;
use crate::findings::{Findings, suggestion};
use crate::schema;

const OPERATORS: [(&str, Relation); 18] = [
    ("Equals", Relation::Equal),
    ("NotEquals", Relation::Unequal),
    ("AnyIn", Relation::AnyIn),
    ("AllIn", Relation::AllIn),
    ("AnyNotIn", Relation::AnyNotIn),
    ("AllNotIn", Relation::AllNotIn),
    ("GreaterThan", Relation::Order(Rank::Above)),
    ("GreaterThanOrEquals", Relation::Order(Rank::AtLeast)),
    ("LessThan", Relation::Order(Rank::Below)),
    ("LessThanOrEquals", Relation::Order(Rank::AtMost)),
    ("Equal", Relation::Equal),
    ("NotEqual", Relation::Unequal),
    ("In", Relation::In),
    ("NotIn", Relation::NotIn),
    ("DurationGreaterThan", Relation::DurationOrder(Rank::Above)),
    ("DurationGreaterThanOrEquals", Relation::DurationOrder(Rank::AtLeast)),
    ("DurationLessThan", Relation::DurationOrder(Rank::Below)),
    ("DurationLessThanOrEquals", Relation::DurationOrder(Rank::AtMost)),
];

/// For a field that the CRD leaves open, because it takes a bare list too.
pub(super) fn untyped(value: &Option<Value>, field: &str, context: &mut RuleContext<'_>) -> Criteria {
    let value = match value {
        Some(list @ Value::Array(_)) => json!({"all": list}),
        Some(value) => value.clone(),
        None => return Criteria::default(),
    };
    let like = ["rules", "mutate", "foreach", "preconditions"];
    typed(&schema::read_part(context.kind, &like, value, field, context.findings), field, context)
}

pub(super) fn typed(conditions: &Option<Conditions>, field: &str, context: &mut RuleContext<'_>) -> Criteria {
    let Some(Conditions { any, all, .. }) = conditions else { return Criteria::default() };
    let mut each = |list: &[Condition], name: &str| {
        let numbered = list.iter().enumerate();
        numbered
            .filter_map(|(position, each)| criterion(each, &format!("{field}.{name}[{position}]"), context))
            .collect()
    };
    Criteria { any: any.as_ref().map(|any| each(any, "any")), all: each(all, "all") }
}

fn criterion(condition: &Condition, field: &str, context: &mut RuleContext<'_>) -> Option<Criterion> {
    let findings = &mut *context.findings;
    let operator = condition.operator.as_deref().unwrap_or_default();
    let relation = OPERATORS.iter().find(|(name, _)| *name == operator).map(|(_, relation)| *relation);
    let relation = relation
        .ok_or_else(|| format!("is no operator{}", suggestion(operator, OPERATORS.map(|(name, _)| name))));
    let relation = findings.accept(format!("{field}.operator"), relation);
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
    Some(Criterion { left, relation: relation?, right, message })
}
