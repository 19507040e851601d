//! The steps of a validate rule.

use std::sync::Arc;

use serde_json::{Value, json};
use stile_api::kinitiras::{AffectMode, Comparison, ValidateCondition, ValidateRule, ValueProcess};
use stile_dialect::Findings;
use stile_engine::model::Code;
use stile_engine::step::NormalizedStep;
use stile_templates::Builtin;

use super::values::{self, Constant};
use super::{RuleContext, references};
use crate::normalized::{self, Arithmetic, Cue, Operand};

pub(super) fn render(
    rule: ValidateRule,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Vec<Arc<dyn NormalizedStep>> {
    let mut steps: Vec<Arc<dyn NormalizedStep>> = Vec::new();
    match rule.template.as_ref().map(|template| (template.type_, &template.condition)) {
        Some((None, _)) => context.findings.error(format!("{field}.template.type"), "is required"),
        Some((_, None)) => context.findings.error(format!("{field}.template.condition"), "is required"),
        Some((_, Some(given))) => {
            steps.extend(condition(given, &format!("{field}.template.condition"), context))
        }
        None if rule.cue.as_ref().is_none_or(String::is_empty) => {
            context.findings.flag(Code::NoEffect, field, "checks nothing")
        }
        None => {}
    }
    if let Some(program) = super::cue_source(rule.cue, field) {
        steps.push(Arc::new(Cue { program, is_check: true }));
    }
    steps
}

fn condition(
    condition: &ValidateCondition,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<Arc<dyn NormalizedStep>> {
    let errors_before = context.findings.errors.len();
    match &condition.data_ref {
        Some(reference) => _ = references::add("dataRef", reference, field, context),
        None => context.findings.error(format!("{field}.dataRef"), "is required"),
    }
    let Some(cond) = condition.cond else {
        context.findings.error(format!("{field}.cond"), "is required");
        return None;
    };
    let is_presence = matches!(cond, Comparison::Exist | Comparison::NotExist);
    let is_membership = matches!(cond, Comparison::In | Comparison::NotIn);
    let right = if is_presence { None } else { right_side(condition, is_membership, field, context) };
    let adjust = condition.value_process.as_ref().and_then(|process| {
        let field = format!("{field}.valueProcess");
        let arithmetic = arithmetic(process, &field, context.findings);
        if is_presence || is_membership {
            context.findings.flag(Code::NoEffect, field, format!("has no effect on {cond:?}"));
            return None;
        }
        arithmetic
    });
    let message = condition.message.as_deref().unwrap_or_default();
    values::warn_of_backslash(message, &format!("{field}.message"), context.findings);
    if context.findings.errors.len() > errors_before {
        return None;
    }
    let parameters = json!({
        "field": field,
        "cond": cond,
        "right": right,
        "adjust": adjust,
        "affectMode": condition.affect_mode.unwrap_or(AffectMode::Reject),
        "message": message,
    });
    let comparison = context.render(Builtin::Condition, &parameters, field)?;
    Some(Arc::new(normalized::Comparison {
        references: std::mem::take(&mut context.references),
        ..comparison
    }))
}

fn right_side(
    condition: &ValidateCondition,
    is_membership: bool,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<Operand> {
    if let Some(reference) = &condition.value_ref {
        references::add("valueRef", reference, field, context);
        return Some(Operand::Reference("valueRef".to_owned()));
    }
    let field = format!("{field}.value");
    let constant = condition.value.as_ref().map(|value| Constant::read(value, &field, context.findings));
    Some(Operand::Constant(match constant {
        Some(Some(Constant::List(items, _))) if is_membership => items.into(),
        Some(_) if is_membership => {
            context.findings.warn(field, "is no slice, so it counts as an empty list");
            Value::Array(Vec::new())
        }
        // Compared whole, a list of decimals has each one once, as its number.
        Some(Some(Constant::List(items, texts))) if items.len() > texts.len() => {
            items.into_iter().filter(Value::is_number).collect()
        }
        Some(Some(Constant::List(items, _))) => items.into(),
        Some(Some(Constant::Scalar(value, _))) => value,
        Some(Some(Constant::Map(entries))) => entries.into(),
        Some(None) | None => {
            context.findings.error(field, "this comparison needs a value or a valueRef");
            return None;
        }
    }))
}

fn arithmetic(process: &ValueProcess, field: &str, findings: &mut Findings) -> Option<Arithmetic> {
    let operand_field = format!("{field}.operationWith");
    let Some(written) = process.operation_with.as_ref().map(values::text) else {
        findings.error(operand_field, "is required");
        return None;
    };
    let percentage = written.strip_suffix('%');
    let amount = values::number(percentage.unwrap_or(&written), &operand_field, findings)?;
    let operand = if percentage.is_some() { amount.hundredths().to_string() } else { written.clone() };
    match process.operation.as_deref().unwrap_or_default() {
        "+" => return Some(Arithmetic::Plus(operand)),
        "-" => return Some(Arithmetic::Minus(operand)),
        "*" => return Some(Arithmetic::Times(operand)),
        "/" if amount.is_zero() => findings.error(operand_field, "divides by zero"),
        "/" => return Some(Arithmetic::DividedBy(operand)),
        _ => findings.error(format!("{field}.operation"), "must be one of +, -, *, /"),
    }
    None
}
