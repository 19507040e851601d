//! Rules that run only on UPDATE, and change what an existing Pod cannot.

use stile_engine::model::{Code, Diagnostic, Operation};
use stile_engine::policy::{Policy, Rule};

use super::named_kinds;
use super::writes::{Effect, Write, is_index};

/// A warning about the first write that can never take effect.
pub(super) fn refused_by_a_pod(policy: &Policy, rule: &Rule, writes: &[Write]) -> Option<Diagnostic> {
    let applies = rule.operations.contains(&Operation::Update)
        && !rule.operations.contains(&Operation::Create)
        && named_kinds(policy, rule).any(|kind| (kind.group, kind.name) == ("", "Pod"));
    let write = writes.iter().find(|write| applies && !may_change_in_a_pod(write))?;
    let part = write.path.get(1).map_or("spec", String::as_str);
    let warning = format!(
        "the rule runs only on UPDATE, where a Pod refuses this change to `{part}`, so it is left out"
    );
    Some(write.warning(Code::ImmutablePod, warning))
}

fn may_change_in_a_pod(write: &Write) -> bool {
    let path: Vec<_> = write.path.iter().map(String::as_str).collect();
    match path.as_slice() {
        ["spec", "containers" | "initContainers", item, "image"] => is_index(item),
        ["spec", "tolerations", ..] => write.effect != Effect::Remove,
        ["spec", "schedulingGates", ..] => !matches!(write.effect, Effect::Insert(_)),
        // A Pod that waits at a gate may still narrow its choice of Nodes.
        ["spec", "nodeSelector", ..] | ["spec", "affinity", "nodeAffinity", ..] => true,
        ["spec", "activeDeadlineSeconds" | "ephemeralContainers", ..] => true,
        path => !matches!(path, ["spec", _, ..]),
    }
}
