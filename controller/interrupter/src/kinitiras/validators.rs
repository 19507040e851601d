//! The steps of a validate rule.

use stile_api::kinitiras::ValidateRule;
use stile_api::normalized::Check;

use crate::findings::Findings;

pub(super) fn render(rule: ValidateRule, field: &str, findings: &mut Findings) -> Vec<Check> {
    let mut steps = Vec::new();
    if rule.template.is_some() {
        findings.error(format!("{field}.template"), "is not supported; use cue");
    }
    steps.extend(super::cue_source(rule.cue, field).map(|program| Check::Cue { program }));
    if steps.is_empty() {
        findings.warn(field, "checks nothing");
    }
    steps
}
