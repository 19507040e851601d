//! What a policy's templates were rendered to, for its status.

use stile_engine::policy::{Action, Rule};

use crate::Loaded;

/// A status is stored beside its spec, and etcd limits the two together.
const MAX_BYTES: usize = 32 << 10;

impl Loaded {
    /// An instance's policies, or the steps of another kind that came from templates, as YAML without credentials, if
    /// there are any.
    pub fn rendered_rules(&self) -> Option<String> {
        let policies = self.policies.iter().map(|policy| policy.normalized());
        let shown = if self.id.kind.is_instance() {
            serde_json::to_value(policies.collect::<Vec<_>>())
        } else {
            let rules = policies.flat_map(|policy| &policy.rules).filter_map(templated_part);
            serde_json::to_value(rules.collect::<Vec<_>>())
        };
        let text = stile_yaml::to_string(&shown.ok().filter(|shown| shown.get(0).is_some())?);
        Some(if text.len() > MAX_BYTES {
            "# Too long to show here; `stile render` prints them.\n".to_owned()
        } else {
            text
        })
    }
}

fn templated_part(rule: &Rule) -> Option<Rule> {
    let mut rule = rule.clone();
    let (Action::Mutate(steps) | Action::Check(steps) | Action::Want(steps)) = &mut rule.action;
    steps.retain(|step| step.is_from_a_template());
    (!steps.is_empty()).then_some(rule)
}
