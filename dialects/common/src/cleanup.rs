//! The one rule that each policy which deletes on a schedule comes to.

use std::sync::Arc;

use serde_json::{Value, json};
use stile_api::kinds::is_cluster_scoped;
use stile_api::kyverno::DeletionPropagation;
use stile_engine::model::{Class, Intent, Operation, ResourceName, ResourceRule};
use stile_engine::policy::{Action, BackgroundRule, Cleanup, Rule, Task};
use stile_engine::step::{
    Attribute, Compiler, Condition, NormalizedStep, Outcome, Properties, Step, StepContext, Stop,
};

use crate::{Findings, Header, KUBE_PUBLIC, Schedule};

/// What a policy deletes, and when.
pub struct Deletion {
    /// The field of the policy that names the resources.
    pub field: &'static str,
    /// The resources whose objects are considered.
    pub resources: Vec<ResourceRule>,
    /// An object is deleted if all of these hold, when it is judged as a CREATE.
    pub conditions: Vec<Condition>,
    /// The text of `spec.schedule`.
    pub schedule: String,
    /// The value of `spec.deletionPropagationPolicy`.
    pub propagation: Option<DeletionPropagation>,
}

impl Deletion {
    /// Checks what every such policy must keep to, and gives its rule.
    pub fn into_rule(self, header: &Header, findings: &mut Findings) -> BackgroundRule {
        let Self { field, resources, mut conditions, schedule, propagation } = self;
        if header.id.kind != header.kind {
            findings.error_of(
                Class::Unsupported,
                "kind",
                format!("a template cannot give a {}", header.kind),
            );
        }
        findings.accept("spec.schedule", Schedule::parse(&schedule));
        for resource in &resources {
            if !matches!(resource.name, ResourceName::Kind(_) | ResourceName::Plural(_)) {
                findings.error(field, "must name each kind that it deletes, with no wildcard");
            } else if !matches!(resource.subresource.as_str(), "" | "*") {
                findings.error(field, format!("`{resource}` is a subresource, which cannot be deleted"));
            } else if header.home.is_some() && is_cluster_scoped(&resource.group, resource.kind()) {
                let message = format!(
                    "a {} has no namespace, and this policy deletes only in its own",
                    resource.kind()
                );
                findings.error(field, message);
            }
        }
        if header.home.is_none() {
            let is_public = Condition::Glob(Attribute::Namespace, vec![KUBE_PUBLIC.to_owned()]);
            conditions.insert(0, Condition::Unless(is_public.into()));
        }
        let rule = Rule {
            name: Some("cleanup".to_owned()),
            resources: Some(resources),
            when: Some(Condition::All(conditions)),
            ..Rule::new("spec", vec![Operation::Create], Action::Want(vec![Arc::new(Delete)]))
        };
        let propagation = propagation.and_then(|it| json!(it).as_str().map(str::to_owned));
        BackgroundRule { rule, task: Task::Delete(Cleanup { schedule, propagation }) }
    }
}

/// The step that wants its trigger deleted.
#[derive(Debug)]
struct Delete;

impl NormalizedStep for Delete {
    fn compile(&self, _: &mut Compiler) -> Option<Box<dyn Step>> {
        Some(Box::new(Self))
    }

    fn to_json(&self) -> Value {
        json!({"delete": {}})
    }
}

impl Step for Delete {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        context.want(Intent::Delete);
        Ok(Outcome::Done)
    }

    fn properties(&self) -> Properties {
        Properties { ignores_grants: true, ..Properties::default() }
    }
}
