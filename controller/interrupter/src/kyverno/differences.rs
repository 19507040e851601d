//! Where Stile follows Kyverno's manual and not Kyverno, in the copies of a rule for controllers.

use stile_api::normalized::{Action, Mutation, Rule};
use stile_engine::{Code, Problem};

use crate::findings::Findings;

pub(super) fn warn_of_copy(copy: &Rule, findings: &mut Findings) {
    let Action::Mutate(steps) = &copy.action else { return };
    let [Mutation::Rewrite(rewrite)] = steps.as_slice() else { return };
    let text = serde_json::to_string(&rewrite.block).unwrap_or_default();
    let mut after_names = rewrite.optional_path.iter().flat_map(|path| text.split(path.as_str()).skip(1));
    // With an operator after it, a missing name is null and no error.
    if after_names.any(|rest| rest.trim_start().starts_with("}}")) {
        let doubt = "reads the Pod's name, so it skips controllers here, where Kyverno denied them";
        let problem = Problem::new(format!("{}.mutate", copy.field), doubt).coded(Code::Difference);
        if !findings.warnings.contains(&problem) {
            findings.warnings.push(problem);
        }
    }
    let has = |kind: &str| copy.kinds.iter().flatten().any(|pattern| pattern.kind == kind);
    // If Deployments are changed too, their ReplicaSets come out the same either way.
    if has("ReplicaSet") && !has("Deployment") {
        let doubt = "leaves the ReplicaSets of Deployments alone here, but Kyverno changed them";
        findings.flag(
            Code::Difference,
            format!("metadata.annotations[{}]", super::AUTOGEN_ANNOTATION),
            doubt,
        );
    }
}
