//! What stands in for a stored policy that has never been valid, so that its absence shows.

use std::sync::Arc;

use stile_api::normalized::{Action, Check, Condition, Kinds, Namespaces, OnError, Operation, Policy, Rule};
use stile_engine::CompiledPolicy;

use crate::{Invalid, Loaded, Settings};

impl Invalid {
    /// The problems, on one line.
    pub fn summary(&self) -> String {
        self.problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
    }

    /// Policies that select at least what the invalid one would, and fail on each such request.
    pub fn placeholder(&self, settings: &Settings) -> Loaded {
        let policies =
            self.drafts.iter().filter_map(|draft| stand_in(draft, settings)).map(Arc::new).collect();
        Loaded { id: self.id.clone(), policies, waiver: None, template: None, warnings: Vec::new() }
    }
}

fn stand_in(draft: &Policy, settings: &Settings) -> Option<CompiledPolicy> {
    let mut operations: Vec<_> = draft.rules.iter().flat_map(|rule| rule.operations.clone()).collect();
    if operations.is_empty() {
        operations = vec![Operation::Create, Operation::Update];
    }
    let message = "the policy is invalid, so it is not enforced; its status says why".to_owned();
    // If the rules say what they are for, it is for what any of them is.
    let rules = || draft.rules.iter();
    let rule = Rule {
        kinds: (draft.scope.kinds == Kinds::OfRules)
            .then(|| rules().flat_map(|rule| rule.kinds.iter().flatten()).cloned().collect()),
        when: rules()
            .map(|rule| rule.when.clone())
            .collect::<Option<Vec<_>>>()
            .filter(|all| !all.is_empty())
            .map(Condition::Any),
        ..Rule::new("spec", operations, Action::Check(vec![Check::Fail(message)]))
    };
    let on_error = if settings.invalid_policies_deny { OnError::Deny } else { OnError::Skip };
    let mut policy = Policy { on_error, rules: vec![rule], select: Vec::new(), ..draft.clone() };

    let compiles = |policy: &Policy| CompiledPolicy::compile(policy.clone()).is_ok();
    if !compiles(&policy) {
        policy.scope.namespaces = Namespaces::All;
    }
    let sound = draft
        .select
        .iter()
        .filter(|condition| compiles(&Policy { select: vec![(*condition).clone()], ..policy.clone() }));
    policy.select = sound.cloned().collect();
    CompiledPolicy::compile(policy).ok()
}
