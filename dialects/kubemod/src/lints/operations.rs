//! Warnings about a patch operation that met one of KubeMod's faults.

use serde_json::Value;
use stile_api::kubemod::PatchOp;
use stile_dialect::Findings;
use stile_dialect::lints::{MAPS_OF_TEXT, VARIABLE};
use stile_engine::model::{Code, Diagnostic, Source};
use stile_gotemplate::{Call, Template};
use stile_jsonpath::Selection;
use stile_lang::{Budget, SourceDiagnostic};

use crate::normalized::PatchOperation;
use crate::steps::TARGET;

/// Warns of the `path` of an operation, which has this `select`.
pub(super) fn warn_of_path(operation: &PatchOperation, select: Option<&Selection>, findings: &mut Findings) {
    let (path, field) = (&operation.path, format!("{}.path", operation.field));
    if let Some(sign) = path.chars().find(|it| matches!(it, '"' | '\\') || *it == '%' && select.is_some()) {
        let warning =
            format!("`{sign}` is an ordinary character in Stile, but it broke the operation in KubeMod");
        findings.flag(Code::Difference, &field, warning);
    }
    let mut segments = path.rsplit('/');
    let is_by_key = segments.next().is_some_and(|last| last.starts_with('#'));
    let Some(select) = select.filter(|_| is_by_key) else { return };
    if segments.next().is_some_and(|parent| MAPS_OF_TEXT.contains(&parent)) {
        findings.flag(
            Code::Difference,
            field,
            "a key with `/` or `~` is escaped in Stile, but in KubeMod it was not",
        );
    } else if operation.verb == PatchOp::Remove && !select.picks_by("name") {
        let warning =
            "removes exactly the selected items in Stile, but of several KubeMod removed wrong ones";
        findings.flag(Code::Difference, field, warning);
    }
}

/// Warns of the `value` of an operation.
pub(super) fn warn_of_value(source: &Source, template: &Template, findings: &mut Findings) {
    let outline = template.outline();
    let of_call = |call: &Call<'_>| {
        let slip = SourceDiagnostic::at(call.span, difference_in(call)?);
        Some(Diagnostic::in_source(source, &slip))
    };
    let about = |words: &str, message| Diagnostic::new(&source.field, message).about(words);
    let has_shorthand =
        |text: &&str| text.split(".#").skip(1).any(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
    let shorthand = outline
        .texts
        .iter()
        .copied()
        .find(has_shorthand)
        .map(|text| about(text.trim(), "`.#N` outside `{{ }}` is text in Stile, but KubeMod rewrote it"));
    let value =
        stile_yaml::first_value(&outline.texts.join(VARIABLE), &Budget::default()).unwrap_or_default();
    let number = large_integer(&value)
        .map(|it| about(&it.to_string(), "stays exact in Stile, but KubeMod rounded such a large integer"));
    let warnings = outline.calls.iter().find_map(of_call).into_iter().chain(shorthand).chain(number);
    findings.warnings.extend(warnings.map(|warning| warning.coded(Code::Difference)));
}

fn difference_in(call: &Call<'_>) -> Option<&'static str> {
    match (call.function, call.arguments.as_slice()) {
        ("hasKey" | "get" | "keys" | "values" | "pick" | "omit", [[root], ..]) | ("dig", [.., [root]])
            if root == TARGET =>
        {
            Some("works in Stile, but in KubeMod `.Target` was no dictionary")
        }
        ("set" | "unset", [[root, _, ..], ..]) if root == TARGET => {
            Some("lasts for this value only, but in KubeMod later rules could see it")
        }
        _ => None,
    }
}

/// The first integer in a value that a float cannot hold.
fn large_integer(value: &Value) -> Option<i64> {
    match value {
        Value::Array(items) => items.iter().find_map(large_integer),
        Value::Object(members) => members.values().find_map(large_integer),
        _ => value.as_i64().filter(|number| number.unsigned_abs() > 1 << f64::MANTISSA_DIGITS),
    }
}
