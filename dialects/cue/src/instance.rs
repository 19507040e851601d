//! The step of both rules of an instance.

use std::sync::Arc;

use serde_json::{Value, json};
use stile_engine::model::{Input, LookedUp};
use stile_engine::policy::Policy;
use stile_engine::step::{Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop};
use stile_lang::SourceDiagnostic;

use crate::inputs::{NAMESPACE, OBJECT, OLD_OBJECT, OWNER};
use crate::{DEFAULTS, DENY, REQUIRE, SET, Template, check, mutation};

/// A template with its parameters, as a mutation or as a check. The program has been compiled with the template, so
/// the step is its own compiled form.
#[derive(Clone, Debug)]
pub struct Instance {
    pub(crate) template: Arc<Template>,
    pub(crate) parameters: Arc<Value>,
    pub(crate) is_check: bool,
}

impl Instance {
    /// The instance that a policy was rendered from, if it was from one.
    pub fn of(policy: &Policy) -> Option<&Self> {
        policy.rules.iter().find_map(|rule| rule.steps_of().next())
    }

    /// An error of the program, with its place in the template.
    pub(crate) fn failure(&self, error: &SourceDiagnostic) -> Stop {
        self.template.compiled.diagnostic(error).into()
    }
}

impl NormalizedStep for Instance {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let (template, usage) = (&self.template, &mut compiler.usage);
        usage.add_keys(template.compiled.program.labels());
        // A pod template lies at other paths than a Pod's fields do, so no narrower claim holds for both.
        if !self.is_check || template.has(REQUIRE) || template.reads(OBJECT) || template.reads(OWNER) {
            usage.add_whole(Input::Object);
        }
        let reads = [
            (template.reads(OLD_OBJECT), Input::OldObject),
            (template.reads_of_request("operation"), Input::Operation),
            (template.reads_of_request("subResource"), Input::Subresource),
            (template.reads_of_request("userInfo"), Input::Requester),
        ];
        for (_, input) in reads.into_iter().filter(|(is_read, _)| *is_read) {
            usage.add_whole(input);
        }
        compiler.looked_up.extend(template.reads(NAMESPACE).then_some(LookedUp::Namespace));
        compiler.looked_up.extend(template.reads(OWNER).then_some(LookedUp::Owner));
        Some(Box::new(self.clone()))
    }

    fn to_json(&self) -> Value {
        let outputs = if self.is_check { [REQUIRE, DENY] } else { [SET, DEFAULTS] };
        let outputs: Vec<_> = outputs.into_iter().filter(|output| self.template.has(output)).collect();
        json!({"cueTemplate": {"name": self.template.name, "outputs": outputs, "parameters": *self.parameters}})
    }
}

impl Step for Instance {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        if self.is_check { check::run(self, context) } else { mutation::run(self, context) }
    }

    fn field(&self) -> Option<&str> {
        Some(&self.template.compiled.source.field)
    }

    fn properties(&self) -> Properties {
        Properties { seeks_items: true, tells_violations_apart: true, ..Properties::default() }
    }
}
