//! Which rules the cases have matched.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::policy_id;
use stile_engine::model::{PolicyId, RuleOutcome, TracedRule};
use stile_engine::policy::PolicySet;
use stile_engine::run::Preview;

/// What stands for the stage of a background rule.
pub(crate) const BACKGROUND: &str = "background";

/// Says of each rule whether a case has matched it.
#[derive(Debug, Default)]
pub struct Coverage(pub BTreeMap<CoveredRule, bool>);

/// A rule, which is the same in every suite that loads its policy.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CoveredRule {
    /// The policy that the rule belongs to, without its namespace.
    pub policy: PolicyId,
    /// Tells apart the policies that have one name in several suites.
    digest: u64,
    /// The name of the rule's stage.
    pub stage: &'static str,
    /// The name of the rule, or else where it stands in the policy.
    pub name: String,
}

impl Coverage {
    /// Takes in the stage and the name of each rule of a policy, and whether it has matched.
    pub(crate) fn add<'r>(
        &mut self,
        kind: PolicyKind,
        object: &Value,
        rules: impl IntoIterator<Item = (&'static str, &'r str, bool)>,
    ) {
        // Cases try one policy in several namespaces and modes, and one template with several parameters.
        let source = object.pointer(if kind.is_instance() { "/spec/template" } else { "/spec" });
        let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(source);
        let policy = PolicyId { namespace: None, ..policy_id(kind, object) };
        for (stage, name, has_matched) in rules {
            // Kyverno's copies for Pod controllers count as the rule that the author wrote.
            let name =
                name.strip_prefix("autogen-cronjob-").or(name.strip_prefix("autogen-")).unwrap_or(name);
            let rule = CoveredRule { policy: policy.clone(), digest, stage, name: name.to_owned() };
            *self.0.entry(rule).or_default() |= has_matched;
        }
    }

    /// Takes in the full trace and the previews of a case that was run with these policies, which came to `set`.
    pub(crate) fn add_trace(
        &mut self,
        policies: &[(PolicyKind, Value)],
        trace: &[TracedRule<'_>],
        set: &PolicySet,
        previews: &[Preview<'_>],
    ) {
        let mut rules = HashMap::<_, Vec<_>>::new();
        for traced in trace {
            rules.entry(traced.policy).or_default().push((
                traced.stage.name(),
                traced.rule,
                is_a_match(&traced.outcome),
            ));
        }
        // A denied request has no previews.
        let mut plans = previews.iter().map(|it| &it.plan);
        for policy in set.policies().iter().map(|it| it.normalized()) {
            for background in &policy.background {
                let has_matched =
                    plans.next().is_some_and(|it| is_a_match(&it.outcome) && it.errors.is_empty());
                rules.entry(&policy.id).or_default().push((BACKGROUND, background.rule.name(), has_matched));
            }
        }
        for (kind, object) in policies {
            self.add(*kind, object, rules.remove(&policy_id(*kind, object)).unwrap_or_default());
        }
    }
}

/// Whether the rule ran to its end. One that is waived or breaks has not shown what it does.
pub(crate) fn is_a_match(outcome: &RuleOutcome<'_>) -> bool {
    !matches!(
        outcome,
        RuleOutcome::Unmatched(_) | RuleOutcome::NotRun | RuleOutcome::Waived(_) | RuleOutcome::Failed(_)
    )
}
