//! Warnings about a ModRule whose selects show that it matches more here than in KubeMod.

use stile_api::kubemod::{MatchItem, ModRuleSpec};
use stile_dialect::Findings;
use stile_engine::model::{Code, Diagnostic, Source};
use stile_engine::policy::Policy;
use stile_jsonpath::{Expression, Selection};
use stile_lang::{SourceDiagnostic, Span};

use crate::render::IGNORE_LABEL;

/// The fields of Kubernetes' own kinds that hold numbers of a million and more.
const LARGE_NUMBERS: [&str; 5] = ["runAsUser", "runAsGroup", "fsGroup", "supplementalGroups", "priority"];

pub(super) fn warn(spec: &ModRuleSpec, policy: &Policy, findings: &mut Findings) {
    for (position, item) in spec.match_.iter().enumerate() {
        let Ok(expression) = Expression::compile(&item.select) else { continue };
        let field = format!("spec.match[{position}]");
        let select = Source::new(format!("{field}.select"), &item.select);
        warn_of_undefined(&select, expression.undefined_condition(), findings);
        warn_of_numbers(item, &expression, &field, findings);
        let reads_label = |key| expression.may_read(&["metadata", "labels", key]);
        if policy.scope.exempt_label_must_be_stored && reads_label(IGNORE_LABEL) && !reads_label("") {
            let message =
                "sees the write that adds this label here, but in KubeMod the label exempted that write";
            findings.flag(Code::Difference, select.field, message);
        }
    }
    for (position, operation) in spec.patch.iter().enumerate() {
        let Some(text) = &operation.select else { continue };
        let operand = Selection::compile(text).ok().and_then(|selection| selection.undefined_condition());
        warn_of_undefined(&Source::new(format!("spec.patch[{position}].select"), text), operand, findings);
    }
}

fn warn_of_undefined(select: &Source, operand: Option<Span>, findings: &mut Findings) {
    let message = "counts as false here when it is absent, but in KubeMod the whole expression then failed";
    let to_warning =
        |span| Diagnostic::in_source(select, &SourceDiagnostic::at(span, message)).coded(Code::Difference);
    findings.warnings.extend(operand.map(to_warning));
}

fn warn_of_numbers(item: &MatchItem, select: &Expression, field: &str, findings: &mut Findings) {
    let (name, values) = match &item.match_value {
        Some(value) => ("matchValue", std::slice::from_ref(value)),
        None => ("matchValues", item.match_values.as_slice()),
    };
    let is_large = |text: &String| text.parse::<i64>().is_ok_and(|number| number.unsigned_abs() >= 1_000_000);
    if select.last_key().is_some_and(|key| LARGE_NUMBERS.contains(&key)) && values.iter().any(is_large) {
        let message = "matches the number here, but KubeMod gave it an exponent from a million up";
        findings.flag(Code::Difference, format!("{field}.{name}"), message);
    }
}
