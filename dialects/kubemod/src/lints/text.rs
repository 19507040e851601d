//! Warnings about a ModRule: criteria that nothing can meet, and text that meets one of KubeMod's faults.

use std::sync::LazyLock;

use regex::Regex;
use stile_api::kinds::split_api_version;
use stile_api::kubemod::{MatchItem, ModRuleSpec, PatchOp, PatchOperation};
use stile_dialect::Findings;
use stile_dialect::lints::{MAPS_OF_TEXT, warning_about_kind};
use stile_engine::model::{Code, Diagnostic, Tenancy};
use stile_engine::policy::{Namespaces, Policy};

use crate::render::required_values;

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

pub(crate) fn warn(spec: &ModRuleSpec, policy: &Policy, findings: &mut Findings) {
    warn_of_kinds(&spec.match_, policy, findings);
    for (position, item) in spec.match_.iter().enumerate() {
        let field = format!("spec.match[{position}]");
        search(&IN_SELECT, &item.select, &format!("{field}.select"), findings);
        warn_of_criterion(item, &field, policy, findings);
    }
    for (position, operation) in spec.patch.iter().enumerate() {
        warn_of_operation(operation, &format!("spec.patch[{position}]"), findings);
    }
}

fn warn_of_kinds(criteria: &[MatchItem], policy: &Policy, findings: &mut Findings) {
    let api_versions = criteria.iter().find_map(|item| required_values(item, "apiVersion"));
    let homes: Vec<_> = match &api_versions {
        Some(all) => all.iter().map(|api_version| split_api_version(api_version)).collect(),
        None => vec![("*", "*")],
    };
    let mut possible: Option<Vec<String>> = None;
    for (position, item) in criteria.iter().enumerate() {
        let Some(kinds) = required_values(item, "kind") else { continue };
        let key = if item.select.contains(['=', ' ']) {
            "select"
        } else if item.match_value.is_some() {
            "matchValue"
        } else if item.match_values.is_empty() {
            "matchRegex"
        } else {
            "matchValues"
        };
        let field = format!("spec.match[{position}].{key}");
        for kind in &kinds {
            let is_tenants = policy.tenancy != Tenancy::Cluster;
            let warnings =
                homes.iter().map(|(group, version)| warning_about_kind(group, version, kind, is_tenants));
            if let Some(warning) =
                warnings.collect::<Option<Vec<_>>>().and_then(|mut warnings| warnings.pop())
            {
                findings
                    .warnings
                    .push(Diagnostic::new(&field, warning).about(kind).coded(Code::NeverMatches));
            }
        }
        let possible = possible.get_or_insert_with(|| kinds.clone());
        possible.retain(|kind| kinds.contains(kind));
        if possible.is_empty() {
            let warning = "never matches: every criterion must hold, and an earlier one wants another kind";
            return findings.flag(Code::NeverMatches, field, warning);
        }
    }
}

fn warn_of_criterion(item: &MatchItem, field: &str, policy: &Policy, findings: &mut Findings) {
    let (select, Some(wanted)) = (item.select.trim(), &item.match_value) else { return };
    if let Namespaces::Listed(own) = &policy.scope.namespaces
        && select == "$.metadata.namespace"
        && item.negate != Some(true)
        && !own.contains(wanted)
    {
        let warning = "never matches: the rule covers only its own namespace";
        findings.flag(Code::NeverMatches, format!("{field}.matchValue"), warning);
    }
    let is_one_field = select
        .strip_prefix("$.spec.")
        .is_some_and(|path| path.chars().all(|c| c.is_alphanumeric() || c == '.'));
    let is_text = ["annotations", "labels", "Labels", "elector"].iter().any(|map| select.contains(map));
    if wanted == "false" && is_one_field && !is_text {
        let warning = "a boolean decides by itself, so this matches `true`; write `== false` in the select";
        findings.warn(format!("{field}.matchValue"), warning);
    }
}

fn warn_of_operation(operation: &PatchOperation, field: &str, findings: &mut Findings) {
    let path = format!("{field}.path");
    search(&IN_PATH, &operation.path, &path, findings);
    if let Some(select) = &operation.select {
        search(&IN_SELECT, select, &format!("{field}.select"), findings);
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
