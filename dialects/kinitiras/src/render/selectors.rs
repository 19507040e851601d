//! `resourceSelectors`, as a scope for the index and conditions on the object.

use stile_api::kinds::split_api_version;
use stile_api::kinitiras::{FieldRequirement, FieldSelector, ResourceSelector};
use stile_dialect::lints::{warning_about_kind, warning_about_labels};
use stile_dialect::{Findings, suggestion};
use stile_engine::model::{Code, LabelTest, ResourceRule, Tenancy};
use stile_engine::policy::{Namespaces, Policy};
use stile_engine::step::Condition;

const FIELD_OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];

/// Confines a policy to what any one of the selectors matches.
pub(super) fn narrow(policy: &mut Policy, selectors: &[ResourceSelector], findings: &mut Findings) {
    let mut kinds = Vec::new();
    let mut alternatives = Vec::new();
    for (position, selector) in selectors.iter().enumerate() {
        let field = format!("spec.resourceSelectors[{position}]");
        let kind = ResourceRule::of_kind(split_api_version(&selector.api_version).0, &selector.kind);
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
        if let (Tenancy::Namespace(own), Some(named)) = (&policy.tenancy, given(&selector.namespace))
            && own != named
        {
            let warning =
                "never matches: unlike in kinitiras, an OverridePolicy applies only to its own namespace";
            findings.flag(Code::Difference, format!("{field}.namespace"), warning);
        }
        let (group, version) = split_api_version(&selector.api_version);
        if let Some(warning) =
            warning_about_kind(group, version, &selector.kind, policy.tenancy != Tenancy::Cluster)
        {
            findings.flag(Code::NeverMatches, format!("{field}.kind"), warning);
        }
        alternatives.push(Condition::All(conditions(selector, &field, findings)));
    }
    let namespaces: Option<Vec<_>> =
        selectors.iter().map(|selector| given(&selector.namespace).cloned()).collect();
    if let (Tenancy::Cluster, Some(namespaces)) = (&policy.tenancy, namespaces) {
        policy.scope.namespaces = Namespaces::Listed(namespaces);
        policy.scope.cluster_objects = false;
    }
    policy.scope.resources = Some(kinds);
    policy.select = vec![Condition::Any(alternatives)];
}

/// The text, unless it is empty. Go cannot tell an empty string from a missing one.
pub(super) fn given(text: &Option<String>) -> Option<&String> {
    text.as_ref().filter(|text| !text.is_empty())
}

fn conditions(selector: &ResourceSelector, field: &str, findings: &mut Findings) -> Vec<Condition> {
    let mut all =
        vec![Condition::Kind { api_version: selector.api_version.clone(), kind: selector.kind.clone() }];
    all.extend(given(&selector.namespace).cloned().map(Condition::Namespace));
    if let Some(name) = given(&selector.name) {
        if selector.label_selector.is_some() || selector.field_selector.is_some() {
            findings.flag(
                Code::NoEffect,
                format!("{field}.name"),
                "switches labelSelector and fieldSelector off",
            );
        }
        all.push(is_one_of("metadata.name", vec![name.clone()]));
        return all;
    }
    match selector.label_selector.as_ref().map(LabelTest::from_selector) {
        Some(Ok(tests)) => {
            if let Some(warning) = warning_about_labels(&tests) {
                findings.flag(Code::NeverMatches, format!("{field}.labelSelector"), warning);
            }
            all.push(Condition::Labels(tests));
        }
        Some(Err(cause)) => {
            findings.flag(
                Code::NeverMatches,
                format!("{field}.labelSelector"),
                format!("never matches: {cause}"),
            );
            all.push(Condition::NEVER);
        }
        None => {}
    }
    if let Some(FieldSelector { match_fields, match_expressions, .. }) = &selector.field_selector {
        let field = format!("{field}.fieldSelector");
        for (path, value) in match_fields {
            warn_if_it_now_matches(
                path,
                std::slice::from_ref(value),
                &format!("{field}.matchFields[{path}]"),
                findings,
            );
            all.push(is_one_of(path, vec![value.clone()]));
        }
        for (position, expression) in match_expressions.iter().enumerate() {
            all.push(requirement(expression, &format!("{field}.matchExpressions[{position}]"), findings));
        }
    }
    all
}

fn requirement(expression: &FieldRequirement, field: &str, findings: &mut Findings) -> Condition {
    let values = [expression.value.as_slice(), &expression.values].concat();
    warn_if_it_now_matches(&expression.field, &values, field, findings);
    if !expression.values.is_empty() {
        findings.flag(
            Code::Difference,
            format!("{field}.values"),
            "counts in Stile, but kinitiras dropped it and read only `value`",
        );
    }
    let exists = Condition::Field { path: keys(&expression.field), one_of: None };
    match expression.operator.as_str() {
        "In" => is_one_of(&expression.field, values),
        // An absent field counts as the empty string.
        "NotIn" if values.iter().any(String::is_empty) => {
            Condition::All(vec![exists, is_one_of(&expression.field, values).negated()])
        }
        "NotIn" => is_one_of(&expression.field, values).negated(),
        "Exists" => exists,
        "DoesNotExist" => exists.negated(),
        unknown => {
            let warning =
                format!("is no operator, so it never matches{}", suggestion(unknown, FIELD_OPERATORS));
            findings.flag(Code::NeverMatches, format!("{field}.operator"), warning);
            Condition::NEVER
        }
    }
}

/// Tells the author of a test that kinitiras could never satisfy that it now has an effect.
fn warn_if_it_now_matches(path: &str, values: &[String], field: &str, findings: &mut Findings) {
    let keys = keys(path);
    let is_under = |map: &str| keys.iter().rev().nth(1).is_some_and(|parent| parent == map);
    let is_not_text =
        |value: &String| matches!(value.as_str(), "true" | "false") || value.parse::<i64>().is_ok();
    if is_under("labels") && keys.last().is_some_and(|key| key.contains('.')) {
        findings.flag(
            Code::Difference,
            field,
            "finds a label with dots in its key in Stile, which kinitiras never did",
        );
    } else if !is_under("labels") && !is_under("annotations") && values.iter().any(is_not_text) {
        findings.flag(
            Code::Difference,
            field,
            "matches a number or a boolean in Stile, which kinitiras never did",
        );
    }
}

fn is_one_of(path: &str, values: Vec<String>) -> Condition {
    Condition::Field { path: keys(path), one_of: Some(values) }
}

/// The keys of a dotted path. The key of an annotation or a label may have dots of its own.
pub(super) fn keys(path: &str) -> Vec<String> {
    let ends = [".annotations.", "metadata.labels."]
        .map(|marker| path.find(marker).map(|start| start + marker.len()));
    let (dotted, key) = match ends.into_iter().flatten().min().map(|end| path.split_at(end)) {
        Some((dotted, key)) => (dotted.trim_end_matches('.'), Some(key)),
        None => (path, None),
    };
    dotted.split('.').chain(key).map(str::to_owned).collect()
}
