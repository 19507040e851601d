//! One rule, ready to run.

use stile_lang::tally;

use super::{Placeholder, Rule};
use crate::model::{Input, Operation, Request, ResourceRule, Tenancy, Usage};
use crate::step::{CompiledCondition, Compiler, Properties, Step};

pub(crate) struct CompiledRule {
    pub(crate) field: String,
    pub(crate) name: Option<String>,
    pub(crate) operations: Vec<Operation>,
    pub(crate) resources: Option<Vec<ResourceRule>>,
    /// A tenant's wildcards reach less.
    tenancy: Tenancy,
    pub(crate) when: Option<CompiledCondition>,
    pub(crate) steps: Vec<Box<dyn Step>>,
    /// What any of its steps may do.
    pub(crate) properties: Properties,
    pub(crate) only_audits: bool,
    pub(crate) placeholder: Option<Placeholder>,
    /// What `when` reads.
    pub(crate) when_usage: Usage,
    /// What its steps read.
    pub(crate) usage: Usage,
}

impl CompiledRule {
    /// Compiles a rule. The result is of no use if the compiler has recorded an error.
    pub(super) fn compile(rule: &Rule, tenancy: &Tenancy, compiler: &mut Compiler) -> Self {
        tally::add(size_of::<Rule>() + size_of::<Self>());
        let (when, when_usage) = compiler.recording(|compiler| rule.when.as_ref()?.compile(compiler));
        let (steps, usage) = compiler.recording(|compiler| {
            compiler.each(rule.steps(), |step, compiler| {
                step.compile(compiler)
                    .inspect(|compiled| tally::add(size_of_val(&**step) + size_of_val(&**compiled)))
            })
        });
        let steps = steps.unwrap_or_default();
        Self {
            field: rule.field.clone(),
            name: rule.name.clone(),
            operations: rule.operations.clone(),
            resources: rule.resources.clone(),
            tenancy: tenancy.clone(),
            when,
            properties: steps.iter().fold(Properties::default(), |all, step| all.and(step.properties())),
            steps,
            only_audits: rule.only_audits,
            placeholder: rule.placeholder.clone(),
            when_usage,
            usage,
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.field)
    }

    /// Whether it may run on the request. The object is not read.
    pub(crate) fn is_for(&self, request: &Request<'_>) -> bool {
        self.operations.contains(&request.operation)
            && self.resources.as_ref().is_none_or(|resources| request.matches_any(resources, &self.tenancy))
    }

    /// Whether its conditions, its steps or their messages may read what lies at or under `keys`.
    pub(crate) fn reads(&self, input: Input, keys: &[&str]) -> bool {
        self.when_usage.reads(input, keys) || self.usage.reads(input, keys)
    }

    /// Whether it stands in for a rule of a policy that is invalid.
    pub(crate) fn is_placeholder(&self) -> bool {
        self.placeholder.is_some()
    }

    /// Whether a check also runs on the subresources of a Pod, if it is for Pods.
    pub(crate) fn follows_pods(&self) -> bool {
        !self.placeholder.as_ref().is_some_and(|placeholder| placeholder.replaces_a_mutation)
    }
}
