//! What can be told about a normalized policy's effects before it runs.

mod merges;
mod patch_variables;
mod selectors;
mod types;
mod updates;
mod writes;

use stile_api::normalized::{
    Anchor, Change, Condition, Document, Kinds, Mutation, PatchOperation, PatchVerb, Policy, Rule, TextTest,
};
use stile_api::schema::Kind;
use stile_engine::{Code, CompiledPolicy, Input, Problem, Usage};
use stile_lang::wildcard;

use crate::findings::Findings;
pub(crate) use merges::{any_variable, list_losses};
pub(crate) use selectors::{doubt_about_kind, doubt_about_labels};
use writes::{Effect, Write};

/// Warns of every trap that does not depend on the dialect.
pub(crate) fn warn(compiled: &CompiledPolicy, findings: &mut Findings) {
    let (policy, mut of_replica_sets) = (compiled.normalized(), None);
    selectors::warn_of_exempt_namespaces(policy, findings);
    for rule in written_rules(policy) {
        let (writes, usage) = (writes::writes(rule), compiled.usage(&rule.field));
        findings.warnings.extend(updates::check(policy, rule, &usage, &writes));
        findings.warnings.extend(merges::check(rule));
        findings.warnings.extend(patch_variables::check(rule));
        for write in &writes {
            findings
                .warnings
                .extend(types::check(policy, rule, write).or_else(|| lenient_replace(rule, &usage, write)));
        }
        of_replica_sets = of_replica_sets.or_else(|| rolled_out_replica_sets(policy, rule, &usage, &writes));
    }
    findings.warnings.extend(of_replica_sets);
    warn_of_unused_credentials(policy, findings);
}

/// The built-in kinds that a rule names. A wildcard names none.
fn named_kinds<'p>(policy: &'p Policy, rule: &'p Rule) -> impl Iterator<Item = &'static Kind> + 'p {
    Kind::all().iter().filter(|kind| match &policy.scope.kinds {
        Kinds::Named(names) => names.iter().any(|name| name.matches(kind.group, kind.name)),
        Kinds::Any { .. } | Kinds::OfRules => rule.kinds.iter().flatten().any(|pattern| {
            pattern.kind == kind.name
                && pattern.subresource.is_empty()
                && wildcard::matches(&pattern.group, kind.group)
        }),
    })
}

/// The tool that a mutating rule was written for.
fn original_tool(policy: &Policy, rule: &Rule) -> &'static str {
    match writes::steps(rule) {
        [Mutation::Rewrite(_), ..] => "Kyverno",
        _ if policy.mirror_annotation.is_some() => "KubeMod",
        _ => "kinitiras",
    }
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
fn lenient_replace(rule: &Rule, usage: &Usage, write: &Write) -> Option<Problem> {
    let is_lenient = matches!(write.effect, Effect::Replace(_))
        && matches!(writes::steps(rule), [Mutation::Rewrite(_)])
        && matches!(write.in_labels(), Some([_]));
    (is_lenient && !write.is_read_by(usage) && !rule.when.iter().any(|when| tests_label(when, write.name())))
        .then(|| {
            write.warning(
                Code::Difference,
                "`replace` adds a missing key here, but in Kyverno that was an error",
            )
        })
}

fn tests_label(condition: &Condition, name: &str) -> bool {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => parts.iter().any(|part| tests_label(part, name)),
        Condition::Not(inner) => tests_label(inner, name),
        Condition::Labels(tests) => tests.iter().any(|test| test.key == name),
        Condition::LabelLike(key, _) | Condition::AnnotationLike(key, _) => key == name,
        _ => false,
    }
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

/// Copies for controllers spare such ReplicaSets, and so may a rule that looks at the owner.
fn rolled_out_replica_sets(policy: &Policy, rule: &Rule, usage: &Usage, writes: &[Write]) -> Option<Problem> {
    let is_reached = match &policy.scope.kinds {
        Kinds::Named(names) => names.iter().any(|name| name.matches("apps", "ReplicaSet")),
        Kinds::Any { .. } => true,
        Kinds::OfRules => rule.kinds.iter().flatten().any(|it| wildcard::matches(&it.kind, "ReplicaSet")),
    };
    if !is_reached
        || usage.names(Input::Object, &["metadata", "ownerReferences"])
        || policy.select.iter().chain(&rule.when).any(spares_replica_sets)
    {
        return None;
    }
    let difference = format!(
        "the template of a Deployment's ReplicaSet is left as it is, but with {} the Deployment made ReplicaSets without end",
        original_tool(policy, rule)
    );
    let in_pod_spec = writes::steps(rule).iter().find_map(|step| match step {
        Mutation::Edits { field, edits } if edits.iter().any(|edit| edit.at != Anchor::Object) => Some(field),
        _ => None,
    });
    match writes.iter().find(|write| write.is_under(&["spec", "template"])) {
        Some(write) => Some(write.warning(Code::Difference, difference)),
        None => Some(Problem::new(in_pod_spec?, difference).coded(Code::Difference)),
    }
}

fn spares_replica_sets(condition: &Condition) -> bool {
    match condition {
        Condition::All(parts) => parts.iter().any(spares_replica_sets),
        Condition::Select { expression, test: TextTest::Regex(regex), .. } if expression.text == "$.kind" => {
            stile_lang::go_regex::compile(&regex.text)
                .is_ok_and(|regex| regex.is_match("ReplicaSet", &Default::default()) == Ok(false))
        }
        _ => false,
    }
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
