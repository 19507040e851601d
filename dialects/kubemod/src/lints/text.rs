//! Warnings about text in a ModRule that met one of KubeMod's faults.

use std::sync::LazyLock;

use regex::Regex;

use stile_api::kubemod::{PatchOp, PatchOperation};
use stile_dialect::Findings;
use stile_dialect::lints::MAPS_OF_TEXT;
use stile_engine::model::{Code, Diagnostic};

/// Regexes for KubeMod's faults, each with the warning for a text that it is found in.
type Faults = LazyLock<Vec<(Regex, &'static str)>>;

static IN_SELECT: Faults = LazyLock::new(|| {
    compile(&[
        (r"\[\s*\d*\s*:\s*-\d+\s*\]", "counts from the end here, but in KubeMod this slice was always empty"),
        (r"\blength\([^()]*\)\s+in\b", "compares numbers here, but in KubeMod `length(...) in` never held"),
    ])
});
static IN_PATH: Faults = LazyLock::new(|| {
    compile(&[
        (r#"["\\]"#, "this is an ordinary character here, but it broke the operation in KubeMod"),
        (r"^/syntheticRefs\b", "is seen only by later rules here, but KubeMod sent it, and the write failed"),
    ])
});
static IN_ACTIONS: Faults = LazyLock::new(|| {
    compile(&[
        (
            r"\b(hasKey|get|keys|values|pick|omit)\s+\$?\.Target(\s|\)|$)",
            "works here, but in KubeMod `.Target` was no dictionary",
        ),
        (
            r#"\bdig(\s+"[^"]*")+\s+\$?\.Target(\s|\)|$)"#,
            "works here, but in KubeMod `.Target` was no dictionary",
        ),
        (
            r"\b(set|unset)\s+\$?\.Target\.",
            "lasts for this value only, but in KubeMod later rules could see it",
        ),
    ])
});
static IN_TEXT: Faults = LazyLock::new(|| {
    compile(&[
        (r"\.#\d+", "is text outside `{{ }}` here, but KubeMod rewrote it"),
        (
            r"(?m)(^|[:\[,-] *)\d{17,19} *([,\]}]|$)",
            "stays exact here, but KubeMod rounded such a large integer",
        ),
    ])
});

fn compile(faults: &[(&str, &'static str)]) -> Vec<(Regex, &'static str)> {
    faults.iter().filter_map(|(pattern, message)| Some((Regex::new(pattern).ok()?, *message))).collect()
}

fn search(faults: &Faults, text: &str, field: &str, findings: &mut Findings) {
    let to_warning = |(regex, message): &(Regex, &str)| {
        Some(Diagnostic::new(field, message).about(regex.find(text)?.as_str().trim()).coded(Code::Difference))
    };
    findings.warnings.extend(faults.iter().filter_map(to_warning));
}

/// Warns of the `select` of the criterion or the operation at `field`.
pub(super) fn warn_of_select(select: &str, field: &str, findings: &mut Findings) {
    search(&IN_SELECT, select, &format!("{field}.select"), findings);
}

pub(super) fn warn_of_operation(operation: &PatchOperation, field: &str, findings: &mut Findings) {
    let path = format!("{field}.path");
    search(&IN_PATH, &operation.path, &path, findings);
    if let Some(select) = &operation.select {
        warn_of_select(select, field, findings);
        if operation.path.contains('%') {
            findings.flag(
                Code::Difference,
                &path,
                "`%` is an ordinary character here, but it broke the operation in KubeMod",
            );
        }
        let segments = || operation.path.rsplit('/');
        let is_of_a_map = segments().nth(1).is_some_and(|parent| MAPS_OF_TEXT.contains(&parent));
        let is_by_key = segments().next().is_some_and(|last| last.starts_with('#'));
        // A name picks one item, and then there is no order.
        let picks_one = select.replace(' ', "").contains("@.name==") && !select.contains("||");
        if is_by_key && is_of_a_map {
            findings.flag(
                Code::Difference,
                &path,
                "a key with `/` or `~` is escaped here, but in KubeMod it was not",
            );
        } else if is_by_key && operation.op == PatchOp::Remove && !picks_one {
            findings.flag(
                Code::Difference,
                &path,
                "removes exactly the selected items here, but of several KubeMod removed wrong ones",
            );
        }
    }
    let field = format!("{field}.value");
    for (position, piece) in operation.value.iter().flat_map(|value| value.split("{{")).enumerate() {
        let (action, text) =
            if position == 0 { ("", piece) } else { piece.split_once("}}").unwrap_or((piece, "")) };
        search(&IN_ACTIONS, action, &field, findings);
        search(&IN_TEXT, text, &field, findings);
    }
}
