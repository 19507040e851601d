//! What a decision has against an object, each thing at its field.

use std::collections::HashSet;

use stile_api::kinds::PolicyKind;
use stile_engine::model::{Diagnostic, FieldPath, Mode, Request, RuleOutcome};
use stile_engine::run::{Admission, Effect};
use stile_files::Place;

use super::title;
use crate::annotations::{Annotation, Level, marks, rule_id};

/// The denials, rule errors, audits and warnings of an admission with a full trace.
pub(crate) fn annotate(place: &Place, request: &Request<'_>, admission: &Admission<'_>) -> Vec<Annotation> {
    let Admission { decision, object } = admission;
    let mut annotations = Vec::new();
    let mut add = |level, rule: String, message: &str, fields: &[FieldPath]| {
        let (subject, message) = (Some(title(request, object)), message.to_owned());
        annotations.push(Annotation { level, rule, subject, message, marks: marks(place, fields) });
    };
    // A warning repeats each of these for the client, after words of Stile's own.
    let mut endings = Vec::new();
    let mut has_denying_rule = false;
    for traced in &decision.trace {
        let (level, message) = match (&traced.outcome, traced.mode) {
            (RuleOutcome::Denied(message), Mode::Enforce) => (Level::Error, message),
            (RuleOutcome::Denied(message) | RuleOutcome::Audited(message), Mode::Audit) => {
                (Level::Note, message)
            }
            (RuleOutcome::Denied(message) | RuleOutcome::Audited(message), _) => (Level::Warning, message),
            _ => continue,
        };
        has_denying_rule |= level == Level::Error;
        let shown = if message.is_empty() { "the object fails this rule" } else { message };
        add(level, rule_id(traced.policy, traced.rule), shown, &traced.offending);
    }
    endings.extend(decision.audited.iter().map(|failure| format!("{}: {}", failure.rule, failure.message)));
    for error in &decision.errors {
        let cause = Diagnostic { rule: None, ..error.diagnostic.clone() };
        let level = if decision.denied_by.contains(&error.policy) { Level::Error } else { Level::Warning };
        has_denying_rule |= level == Level::Error;
        add(
            level,
            rule_id(error.policy, error.rule),
            &format!("the rule could not be evaluated: {cause}"),
            &[],
        );
        endings.push(error.diagnostic.to_string());
    }
    // Stile also refuses by itself: a policy that is invalid, or a patch that is too large.
    let is_policy = PolicyKind::find(&request.kind.group, &request.kind.kind).is_some();
    if let Some(denial) = decision.denial.as_ref().filter(|_| is_policy || !has_denying_rule) {
        add(Level::Error, "denied".to_owned(), denial, &[]);
    }
    let would_deny = decision.withheld.iter().filter(|it| matches!(it.effect, Effect::Denial(_)));
    let would_deny: HashSet<_> = would_deny.map(ToString::to_string).collect();
    for warning in &decision.warnings {
        if !would_deny.contains(warning) && !endings.iter().any(|ending| warning.ends_with(ending)) {
            add(Level::Warning, "warning".to_owned(), warning, &[]);
        }
    }
    annotations
}
