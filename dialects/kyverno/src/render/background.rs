//! What a rule may not do in a policy with `background: true`, which is the default.

use serde_json::Value;
use stile_api::kyverno;
use stile_dialect::Findings;

use super::matching;

/// Refuses a rule that depends on who asks. Kyverno does so in a policy that also runs in the background, where there
/// is no request.
pub(super) fn refuse_what_needs_a_request(
    rule: &kyverno::Rule,
    text: &Value,
    field: &str,
    findings: &mut Findings,
) {
    const USER_VARIABLES: [&str; 5] = [
        "serviceAccountName",
        "serviceAccountNamespace",
        "request.userInfo",
        "request.roles",
        "request.clusterRoles",
    ];
    let mut filters = matching::filters(&rule.match_).chain(rule.exclude.iter().flat_map(matching::filters));
    let text = text.to_string();
    let variables = text.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
    let is_root = |expression: &str, name: &str| {
        let is_part_of_a_word = |character: char| character.is_alphanumeric() || character == '_';
        expression.split_once(name).is_some_and(|(before, after)| {
            !before.ends_with('.')
                && !before.ends_with(is_part_of_a_word)
                && !after.starts_with(is_part_of_a_word)
        })
    };
    if let Some(name) =
        USER_VARIABLES.iter().find(|name| variables.clone().any(|variable| is_root(variable, name)))
    {
        findings.error(field, format!("reads `{name}`, so it needs `spec.background: false`"));
    } else if filters.any(matching::is_about_users) {
        findings.error(field, "matches or excludes users, so it needs `spec.background: false`");
    }
}
