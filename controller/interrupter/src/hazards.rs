//! What can be told about a normalized policy's effects before it runs.

use stile_api::normalized::{
    Action, Anchor, Change, Document, Kinds, Mutation, PatchOperation, PatchVerb, Policy, Rule,
};
use stile_engine::RUNAWAY_REPLICA_SETS;
use stile_lang::wildcard;

use crate::findings::Findings;

const POD_TEMPLATE: &str = "/spec/template";

fn mutations(policy: &Policy) -> impl Iterator<Item = &Mutation> {
    policy.rules.iter().flat_map(|rule| match &rule.action {
        Action::Mutate(steps) => steps.as_slice(),
        Action::Check(_) => &[],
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

pub(crate) fn warn_of_runaway_replica_sets(policy: &Policy, findings: &mut Findings) {
    if matches!(&policy.scope.kinds, Kinds::Named(names) if !names.iter().any(|name| name.matches("apps", "ReplicaSet")))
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
    // Copies for controllers share the field of their original, and spare such ReplicaSets.
    let written = policy.rules.iter().enumerate().take_while(|(position, rule)| {
        policy.rules.iter().take(*position).all(|earlier| earlier.field != rule.field)
    });
    let field = field.or(written
        .map(|(_, rule)| rule)
        .find(|rule| may_rewrite_a_replica_set(rule))
        .map(|rule| &rule.field));
    if let Some(field) = field {
        findings.warn(field, format!("may change a ReplicaSet: {RUNAWAY_REPLICA_SETS}"));
    }
}

fn may_rewrite_a_replica_set(rule: &Rule) -> bool {
    rule.kinds.iter().flatten().any(|pattern| wildcard::matches(&pattern.kind, "ReplicaSet"))
        && matches!(&rule.action, Action::Mutate(steps) if serde_json::to_string(steps).is_ok_and(|text| text.contains("template")))
}

/// A reply counts whatever its status, so a call that goes out with no token may look like a missing value.
pub(crate) fn warn_of_unused_credentials(policy: &Policy, findings: &mut Findings) {
    let mut references = policy.rules.iter().flat_map(|rule| rule.references.values());
    let is_used = references
        .any(|reference| matches!(&reference.from, Document::Http(request) if request.auth.is_some()));
    if policy.http.credentials_secret.is_some() && !is_used && policy.scope.kinds != Kinds::OfRules {
        let doubt = "has no effect: it goes only into a reference that has `http.auth`, which may be `{}`";
        findings.warn("metadata.annotations[stile.dev/http-credentials-secret]", doubt);
    }
}
