//! The rules of a policy, normalized.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;

use crate::model::{Operation, ResourceRule};
use crate::step::{Condition, NormalizedStep};

/// The unit that succeeds or fails as a whole, under one budget.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    /// Where the rule stands in the policy, such as `spec.overrideRules[1]`.
    pub field: String,
    /// The name that the author gave the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The resources that the rule runs on, if not those of the policy's scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Vec<ResourceRule>>,
    /// The rule's condition, which is tested on the object as the rules before it have left it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<Condition>,
    /// The operations that the rule runs on.
    pub operations: Vec<Operation>,
    /// What the rule does.
    pub action: Action,
    /// Whether all that the rule can do is to record a failure.
    #[serde(skip)]
    pub only_audits: bool,
    /// Set if the rule stands in for one of a policy that is invalid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<Placeholder>,
}

/// The steps of a rule.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// The steps run in `/mutate`. Each sees the result of the one before.
    Mutate(Vec<Arc<dyn NormalizedStep>>),
    /// The steps run in `/validate`. The first that the object does not pass ends the rule.
    Check(Vec<Arc<dyn NormalizedStep>>),
    /// The steps of a background rule say what they want of other objects.
    Want(Vec<Arc<dyn NormalizedStep>>),
}

/// Makes a check end in an error once the object has passed its steps.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Placeholder {
    /// The message of the error.
    pub message: &'static str,
    /// Whether the invalid rule is a mutation, which does not follow a Pod to its subresources as a check does.
    pub replaces_a_mutation: bool,
}

impl Rule {
    /// A rule for whatever its policy selects.
    pub fn new(field: impl Into<String>, operations: Vec<Operation>, action: Action) -> Self {
        Self {
            field: field.into(),
            name: None,
            resources: None,
            when: None,
            operations,
            action,
            only_audits: false,
            placeholder: None,
        }
    }

    /// The name of the rule, or else where it stands in the policy.
    pub fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.field)
    }

    /// Whether the rule changes the object.
    pub fn is_mutation(&self) -> bool {
        matches!(self.action, Action::Mutate(_))
    }

    /// The steps, in order.
    pub fn steps(&self) -> &[Arc<dyn NormalizedStep>] {
        let (Action::Mutate(steps) | Action::Check(steps) | Action::Want(steps)) = &self.action;
        steps
    }

    /// The steps of one type, for the dialect that rendered them.
    pub fn steps_of<S: NormalizedStep>(&self) -> impl Iterator<Item = &S> {
        self.steps().iter().filter_map(|step| (&**step as &dyn Any).downcast_ref())
    }
}
