//! What can be told about a normalized policy's effects before it runs.

mod merges;
mod metadata;
mod patch_variables;
mod selectors;
mod updates;
mod writes;

use stile_api::normalized::{
    Anchor, Change, Condition, Document, Kinds, Mutation, PatchOperation, PatchVerb, Policy, Rule, TextTest,
};
use stile_engine::{Code, Problem, RUNAWAY_REPLICA_SETS};
use stile_lang::wildcard;

use crate::findings::Findings;
pub(crate) use merges::{any_variable, list_losses};
pub(crate) use selectors::{doubt_about_kind, doubt_about_labels};
use writes::{Effect, Write};

const POD_TEMPLATE: &str = "/spec/template";

/// Warns of every trap that does not depend on the dialect.
pub(crate) fn warn(policy: &Policy, findings: &mut Findings) {
    selectors::warn_of_exempt_namespaces(policy, findings);
    for rule in written_rules(policy) {
        let writes = writes::writes(rule);
        findings.warnings.extend(updates::check(policy, rule, &writes));
        findings.warnings.extend(merges::check(rule));
        findings.warnings.extend(patch_variables::check(rule));
        for write in &writes {
            findings.warnings.extend(metadata::check(policy, write).or_else(|| lenient_replace(rule, write)));
        }
    }
    warn_of_runaway_replica_sets(policy, findings);
    warn_of_unused_credentials(policy, findings);
}

/// Copies for controllers come last, and share the field of their original.
fn written_rules(policy: &Policy) -> impl Iterator<Item = &Rule> {
    let mut fields = std::collections::HashSet::new();
    policy.rules.iter().take_while(move |rule| fields.insert(&rule.field))
}

fn mutations(policy: &Policy) -> impl Iterator<Item = &Mutation> {
    policy.rules.iter().flat_map(writes::steps)
}

/// Any `replace` may meet a missing key, but only for a label or an annotation is that likely.
fn lenient_replace(rule: &Rule, write: &Write) -> Option<Problem> {
    let is_tested = write.guards.iter().any(|guard| updates::mentions(&guard.text, write.name()))
        || serde_json::to_string(&rule.when).is_ok_and(|when| updates::mentions(&when, write.name()));
    let is_lenient = matches!(write.effect, Effect::Replace(_))
        && matches!(writes::steps(rule), [Mutation::Rewrite(_)])
        && matches!(metadata::split(write), Some((_, [_])));
    (is_lenient && !is_tested).then(|| {
        write.warning(Code::Difference, "`replace` adds a missing key here, but in Kyverno that was an error")
    })
}

/// Whether running a policy on its own result is sure to change nothing and to raise no error.
pub(crate) fn is_idempotent(policy: &Policy) -> bool {
    let inserts = |operation: &PatchOperation| {
        let last = operation.path.rsplit('/').next().unwrap_or_default();
        operation.verb == PatchVerb::Add && (last == "-" || last.parse::<i64>().is_ok())
    };
    mutations(policy).all(|step| match step {
        Mutation::Patch { operations, .. } => {
            !operations.iter().any(|each| each.verb == PatchVerb::Remove || inserts(each))
        }
        Mutation::CuePatch { .. } | Mutation::Rewrite(_) => false,
        Mutation::Edits { edits, .. } => !edits
            .iter()
            .any(|edit| matches!(&edit.change, Change::Scale(scaling) if scaling.from == edit.path)),
    })
}

fn warn_of_runaway_replica_sets(policy: &Policy, findings: &mut Findings) {
    if matches!(&policy.scope.kinds, Kinds::Named(names) if !names.iter().any(|name| name.matches("apps", "ReplicaSet")))
        || policy
            .select
            .iter()
            .chain(policy.rules.iter().flat_map(|rule| &rule.when))
            .any(spares_replica_sets)
    {
        return;
    }
    let field = mutations(policy).find_map(|step| match step {
        Mutation::Patch { operations, .. } => {
            operations.iter().find(|each| each.path.starts_with(POD_TEMPLATE)).map(|each| &each.field)
        }
        Mutation::CuePatch { program, .. } => program.text.contains(POD_TEMPLATE).then_some(&program.field),
        Mutation::Edits { field, edits } => {
            edits.iter().any(|edit| edit.at != Anchor::Object).then_some(field)
        }
        Mutation::Rewrite(_) => None,
    });
    // Copies for controllers spare such ReplicaSets.
    let field =
        field.or(written_rules(policy).find(|rule| may_rewrite_a_replica_set(rule)).map(|rule| &rule.field));
    if let Some(field) = field {
        findings.flag(Code::ReplicaSet, field, format!("may change a ReplicaSet: {RUNAWAY_REPLICA_SETS}"));
    }
}

fn spares_replica_sets(condition: &Condition) -> bool {
    match condition {
        Condition::All(parts) => parts.iter().any(spares_replica_sets),
        Condition::Select { expression, test: TextTest::Regex(regex), .. } if expression.text == "$.kind" => {
            regex::Regex::new(&regex.text).is_ok_and(|regex| !regex.is_match("ReplicaSet"))
        }
        _ => false,
    }
}

fn may_rewrite_a_replica_set(rule: &Rule) -> bool {
    rule.kinds.iter().flatten().any(|pattern| wildcard::matches(&pattern.kind, "ReplicaSet"))
        && writes::writes(rule).iter().any(|write| write.is_under(&["spec", "template"]))
}

/// A service may answer a call that has no token with 404, which looks like a missing value.
fn warn_of_unused_credentials(policy: &Policy, findings: &mut Findings) {
    let mut references = policy.rules.iter().flat_map(|rule| rule.references.values());
    let is_used = references
        .any(|reference| matches!(&reference.from, Document::Http(request) if request.auth.is_some()));
    if policy.http.credentials_secret.is_some() && !is_used && policy.scope.kinds != Kinds::OfRules {
        let doubt = "has no effect: it goes only into a reference that has `http.auth`, which may be `{}`";
        findings.flag(Code::NoEffect, "metadata.annotations[stile.dev/http-credentials-secret]", doubt);
    }
}
