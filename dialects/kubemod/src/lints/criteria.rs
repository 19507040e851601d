//! Warnings about criteria of a ModRule that nothing can meet, or that mean the opposite of what they seem to.

use stile_api::kinds::split_api_version;
use stile_api::kubemod::MatchItem;
use stile_dialect::Findings;
use stile_dialect::lints::warning_about_kind;
use stile_engine::model::{Code, Diagnostic, Tenancy};
use stile_engine::policy::{Namespaces, Policy};

use crate::render::required_values;

pub(super) fn warn_of_kinds(criteria: &[MatchItem], policy: &Policy, findings: &mut Findings) {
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

pub(super) fn warn_of_criterion(item: &MatchItem, field: &str, policy: &Policy, findings: &mut Findings) {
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
