//! What a policy's templates were rendered to, and its rules for Pod controllers, for its status.

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_engine::policy::{Action, Rule};

use crate::{Dialects, Loaded};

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

/// A valid policy's `status.autogen` as JSON, unless its kind has none or it is too long to show.
pub(crate) fn autogen(dialects: Dialects, kind: PolicyKind, object: &Value) -> Option<Box<str>> {
    let (_, interrupter) = dialects.interrupter(kind).filter(|_| kind.has_rules())?;
    Some(interrupter.autogen_status(object)?.to_string().into_boxed_str())
        .filter(|text| text.len() <= MAX_BYTES)
}

fn templated_part(rule: &Rule) -> Option<Rule> {
    let mut rule = rule.clone();
    let (Action::Mutate(steps) | Action::Check(steps) | Action::Want(steps)) = &mut rule.action;
    steps.retain(|step| step.is_from_a_template());
    (!steps.is_empty()).then_some(rule)
}
