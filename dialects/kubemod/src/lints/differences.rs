//! Warnings about a ModRule whose selects show that it matches more here than in KubeMod.

use stile_api::kubemod::{MatchItem, ModRuleSpec};
use stile_dialect::Findings;
use stile_engine::model::{Code, Diagnostic, Source};
use stile_engine::policy::Policy;
use stile_jsonpath::Expression;
use stile_lang::SourceDiagnostic;

use crate::render::IGNORE_LABEL;

/// The fields of Kubernetes' own kinds that hold numbers of a million and more.
const LARGE_NUMBERS: [&str; 5] = ["runAsUser", "runAsGroup", "fsGroup", "supplementalGroups", "priority"];

pub(super) fn warn(spec: &ModRuleSpec, policy: &Policy, findings: &mut Findings) {
    for (position, item) in spec.match_.iter().enumerate() {
        let Ok(expression) = Expression::compile(&item.select) else { continue };
        let field = format!("spec.match[{position}]");
        let select = Source::new(format!("{field}.select"), &item.select);
        warn_of_select(&select, &expression.differences(), findings);
        warn_of_numbers(item, &expression, &field, findings);
        let reads_label = |key| expression.may_read(&["metadata", "labels", key]);
        if policy.scope.exempt_label_must_be_stored && reads_label(IGNORE_LABEL) && !reads_label("") {
            let message =
                "sees the write that adds this label in Stile, but in KubeMod the label exempted that write";
            findings.flag(Code::Difference, select.field, message);
        }
    }
}

/// Warns of the first few differences in a select. Each warning keeps a copy of it.
pub(super) fn warn_of_select(select: &Source, differences: &[SourceDiagnostic], findings: &mut Findings) {
    const MOST: usize = 3;
    let warnings = differences.iter().take(MOST).map(|difference| Diagnostic::in_source(select, difference));
    findings.warnings.extend(warnings.map(|warning| warning.coded(Code::Difference)));
}

fn warn_of_numbers(item: &MatchItem, select: &Expression, field: &str, findings: &mut Findings) {
    let (name, values) = match &item.match_value {
        Some(value) => ("matchValue", std::slice::from_ref(value)),
        None => ("matchValues", item.match_values.as_slice()),
    };
    let is_large = |text: &String| text.parse::<i64>().is_ok_and(|number| number.unsigned_abs() >= 1_000_000);
    if select.last_key().is_some_and(|key| LARGE_NUMBERS.contains(&key)) && values.iter().any(is_large) {
        let message = "matches the number in Stile, but KubeMod gave it an exponent from a million up";
        findings.flag(Code::Difference, format!("{field}.{name}"), message);
    }
}
