//! Replaces each message and path of a decision with its twin from the masked run.

use std::collections::HashSet;

use json_patch::jsonptr::Pointer;
use serde_json::Value;

use super::{Redactor, public_path};
use crate::model::{Diagnostic, PolicyId, Request};
use crate::policy::Policy;
use crate::run::{Decision, Effect, Refusal};

const REWORDED: &str = "(worded with Secret values hidden)";
const WITHHELD: &str = "the message is hidden, since it may depend on the value of a Secret";

/// What to say in place of a message, given those that the same rule had in the masked run.
pub fn public_message<'t>(real: &str, twins: impl IntoIterator<Item = &'t str>) -> String {
    match twins.into_iter().min_by_key(|twin| *twin != real) {
        _ if real.is_empty() => String::new(),
        Some(twin) if twin == real => real.to_owned(),
        Some(twin) => format!("{twin} {REWORDED}"),
        None => WITHHELD.to_owned(),
    }
}

pub(super) fn public_diagnostic<'t>(
    real: &Diagnostic,
    twins: impl IntoIterator<Item = &'t Diagnostic>,
    redactor: &Redactor,
) -> Diagnostic {
    let is_at_the_same_place = |twin: &Diagnostic| (&twin.rule, &twin.field) == (&real.rule, &real.field);
    let twin = twins.into_iter().min_by_key(|twin| (*twin != real, !is_at_the_same_place(twin)));
    let public = match twin.filter(|twin| is_at_the_same_place(twin) || redactor.secrets.is_in(&real.field)) {
        Some(twin) => Diagnostic { message: public_message(&real.message, [&*twin.message]), ..twin.clone() },
        None => {
            Diagnostic::new(if redactor.secrets.is_in(&real.field) { "spec" } else { &real.field }, WITHHELD)
        }
    };
    Diagnostic { rule: real.rule.clone(), class: real.class, ..public }
}

pub(super) fn are_any_in(decision: &Decision<'_>) -> bool {
    let Decision { denial, warnings, errors, audited, withheld, trace, .. } = decision;
    let lengths = [warnings.len(), errors.len(), audited.len(), withheld.len(), trace.len()];
    denial.is_some() || decision.has_changes() || lengths != [0; 5]
}

pub(super) fn redact<'s>(
    real: &mut Decision<'s>,
    masked_run: &Decision<'s>,
    request: &Request<'_>,
    admitted: &Value,
    redactor: &Redactor,
) {
    let masked_paths = masked_paths(masked_run);
    let redact_paths = |paths: &mut Vec<String>| {
        let is_public = |path: &str| masked_paths.contains(path) || admitted.pointer(path).is_some();
        for path in paths {
            *path = public_path(path, is_public);
        }
    };
    let diagnostic = |policy: &PolicyId, diagnostic: &Diagnostic| {
        public_diagnostic(
            diagnostic,
            masked_run.errors.iter().filter(|it| it.policy == policy).map(|it| &it.diagnostic),
            redactor,
        )
    };
    let message = |policy: &PolicyId, rule: &str, message: &str| {
        public_message(
            message,
            failures(masked_run).filter(|it| (it.0, it.1) == (policy, rule)).map(|it| it.2),
        )
    };
    // A warning ends with one of the other texts, after words of Stile's own.
    let mut endings = Vec::new();
    for applied in &mut real.applied {
        redact_paths(&mut applied.paths);
    }
    for error in &mut real.errors {
        let public = diagnostic(error.policy, &error.diagnostic);
        endings.push((error.diagnostic.to_string(), public.to_string()));
        error.diagnostic = public;
    }
    for withheld in &mut real.withheld {
        let before = withheld.to_string();
        match &mut withheld.effect {
            Effect::Change(paths) => redact_paths(paths),
            Effect::Denial(text) => {
                *text = with_public_ending(text, &endings)
                    .unwrap_or_else(|| message(withheld.policy, withheld.rule, text));
            }
        }
        endings.push((before, withheld.to_string()));
    }
    for failure in &mut real.audited {
        let public = message(failure.policy, failure.rule, &failure.message);
        let ending = |message: &str| format!("{}: {message}", failure.rule);
        endings.push((ending(&failure.message), ending(&public)));
        failure.message = public;
    }
    for warning in real.warnings.iter_mut().filter(|warning| !masked_run.warnings.contains(warning)) {
        *warning = with_public_ending(warning, &endings).unwrap_or_else(|| WITHHELD.to_owned());
    }
    real.reword_denial(request, |policy, rule, refusal| match refusal {
        Refusal::Error(own) => Refusal::Error(diagnostic(&policy.id, own)),
        Refusal::Check(own) => Refusal::Check(own.as_ref().map(|own| match message(&policy.id, rule, own) {
            public if public == WITHHELD => authors_words(policy, own).unwrap_or(public),
            public => public,
        })),
    });
}

fn with_public_ending(text: &str, endings: &[(String, String)]) -> Option<String> {
    let reworded = endings.iter().filter_map(|(real, public)| Some((text.strip_suffix(real)?, public)));
    reworded.min_by_key(|(start, _)| start.len()).map(|(start, public)| format!("{start}{public}"))
}

/// The policy, the rule and the message of each check that failed, whatever came of that.
fn failures<'d>(decision: &'d Decision<'_>) -> impl Iterator<Item = (&'d PolicyId, &'d str, &'d str)> {
    let denied = decision.refusals.iter().filter_map(|(policy, rule, refusal)| match refusal {
        Refusal::Check(message) => Some((&policy.id, *rule, message.as_deref()?)),
        Refusal::Error(_) => None,
    });
    let withheld = decision.withheld.iter().filter_map(|it| match &it.effect {
        Effect::Denial(message) => Some((it.policy, it.rule, message.as_str())),
        Effect::Change(_) => None,
    });
    denied.chain(withheld).chain(decision.audited.iter().map(|it| (it.policy, it.rule, it.message.as_str())))
}

/// Each path that the masked run changed, and its parents.
fn masked_paths<'d>(masked_run: &'d Decision<'_>) -> HashSet<&'d str> {
    let withheld = masked_run.withheld.iter().filter_map(|it| match &it.effect {
        Effect::Change(paths) => Some(paths),
        Effect::Denial(_) => None,
    });
    let paths = masked_run.applied.iter().map(|applied| &applied.paths).chain(withheld).flatten();
    let with_parents =
        |path: &'d String| std::iter::successors(Pointer::parse(path).ok(), |path| path.parent());
    paths.flat_map(with_parents).map(Pointer::as_str).collect()
}

/// A check that fails only on a real value has no twin. What its author wrote word for word is still no secret.
fn authors_words(policy: &Policy, message: &str) -> Option<String> {
    let (policy, quoted) = (serde_json::to_value(policy).ok()?, Value::from(message).to_string());
    let (mut pending, mut longest) = (vec![(&policy, false)], "");
    while let Some((value, is_message)) = pending.pop() {
        match value {
            Value::Object(members) => {
                pending.extend(
                    members
                        .iter()
                        .map(|(key, member)| (member, key == "message" || is_message && key == "text")),
                );
            }
            Value::Array(items) => pending.extend(items.iter().map(|item| (item, false))),
            // A CUE program has its message as a literal.
            Value::String(text) if text.contains(&quoted) && message.contains(' ') => {
                return Some(message.to_owned());
            }
            Value::String(text) if is_message && text.len() > longest.len() && message.contains(text) => {
                longest = text
            }
            _ => {}
        }
    }
    (!longest.is_empty()).then(|| public_message(message, [longest]))
}
