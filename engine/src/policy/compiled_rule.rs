//! One rule, ready to run.

use stile_lang::tally;

use super::{Placeholder, Policy, Rule};
use crate::model::{Input, Operation, Request, ResourceRule, Tenancy, Usage};
use crate::step::{CompiledCondition, Compiler, Properties, Step};

/// A [`Rule`] with its condition and its steps compiled.
pub(crate) struct CompiledRule {
    pub(crate) field: String,
    /// The name of the rule, or else its field.
    pub(crate) name: String,
    /// Whether the author chose that name.
    is_named: bool,
    pub(crate) operations: Vec<Operation>,
    pub(crate) resources: Option<Vec<ResourceRule>>,
    /// The tenancy of the policy, since a tenant's wildcards match less.
    tenancy: Tenancy,
    pub(crate) when: Option<CompiledCondition>,
    pub(crate) steps: Vec<Box<dyn Step>>,
    /// What any of the steps may do.
    pub(crate) properties: Properties,
    pub(crate) only_audits: bool,
    pub(crate) placeholder: Option<Placeholder>,
    /// Whether a check also runs on the subresources of a Pod, if it is for Pods.
    pub(crate) follows_pods: bool,
    /// What `when` reads.
    pub(crate) when_usage: Usage,
    /// What the steps read.
    pub(crate) usage: Usage,
}

impl CompiledRule {
    /// Compiles a rule. The result is of no use if the compiler has recorded an error.
    pub(super) fn compile(rule: &Rule, policy: &Policy, compiler: &mut Compiler) -> Self {
        tally::add(size_of::<Rule>() + size_of::<Self>());
        let (when, when_usage) = compiler.recording(|compiler| rule.when.as_ref()?.compile(compiler));
        let (steps, usage) = compiler.recording(|compiler| {
            compiler.each(rule.steps(), |step, compiler| {
                let compiled = step.compile(compiler)?;
                tally::add(size_of_val(&**step) + size_of_val(&*compiled));
                Some(compiled)
            })
        });
        let steps = steps.unwrap_or_default();
        Self {
            field: rule.field.clone(),
            name: rule.name().to_owned(),
            is_named: rule.name.is_some(),
            operations: rule.operations.clone(),
            resources: rule.resources.clone(),
            tenancy: policy.tenancy.clone(),
            when,
            properties: steps.iter().fold(Properties::default(), |all, step| all.and(step.properties())),
            steps,
            only_audits: rule.only_audits,
            placeholder: rule.placeholder.clone(),
            follows_pods: !policy.semantics.is_the_api_servers
                && !rule.placeholder.as_ref().is_some_and(|placeholder| placeholder.replaces_a_mutation),
            when_usage,
            usage,
        }
    }

    /// The name that the author gave the rule, if any.
    pub(crate) fn given_name(&self) -> Option<&str> {
        self.is_named.then_some(&self.name)
    }

    /// Whether the rule may run on the request. The object is not read.
    pub(crate) fn is_for(&self, request: &Request<'_>) -> bool {
        self.operations.contains(&request.operation)
            && self.resources.as_ref().is_none_or(|resources| request.matches_any(resources, &self.tenancy))
    }

    /// Whether the rule's conditions, its steps or their messages may read what lies at or under `keys`.
    pub(crate) fn reads(&self, input: Input, keys: &[&str]) -> bool {
        self.when_usage.reads(input, keys) || self.usage.reads(input, keys)
    }

    /// Whether the rule stands in for one of a policy that is invalid.
    pub(crate) fn is_placeholder(&self) -> bool {
        self.placeholder.is_some()
    }
}
