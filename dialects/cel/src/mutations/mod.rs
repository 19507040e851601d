//! Runs mutations.

mod apply_configuration;
mod json_patch;
mod merge;
mod order;
mod shape;
mod types;

use serde_json::{Value as Json, json};
use stile_engine::step::{Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop, View};

use crate::conditions::CompiledConditions;
use crate::normalized::{Mutations, Patch};
use crate::programs::{Expression, Loader, Runtime, pod_template};

pub(crate) use merge::ATOMIC;

struct CompiledMutations {
    runtime: Runtime,
    conditions: CompiledConditions,
    patches: Vec<CompiledPatch>,
    ignores_errors: bool,
}

enum CompiledPatch {
    ApplyConfiguration(Expression),
    JsonPatch(Expression),
}

impl NormalizedStep for Mutations {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let (compiled, usage) = compiler.recording(|compiler| {
            let loader = Loader::new(&self.preamble.environment, compiler);
            let conditions = CompiledConditions::compile(&self.preamble.conditions, &loader, compiler);
            let patches = compiler.each(&self.patches, |patch, compiler| match patch {
                Patch::ApplyConfiguration(source) => {
                    loader.expression(source, compiler).map(CompiledPatch::ApplyConfiguration)
                }
                Patch::JsonPatch(source) => loader.expression(source, compiler).map(CompiledPatch::JsonPatch),
            });
            Some(CompiledMutations {
                runtime: loader.finish(compiler)?,
                conditions: conditions?,
                patches: patches?,
                ignores_errors: self.preamble.ignores_errors,
            })
        });
        compiler.usage.include(&usage);
        Some(Box::new(compiled?))
    }

    fn to_json(&self) -> Json {
        json!({"cel": self})
    }
}

impl Step for CompiledMutations {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let mut outcome = Outcome::Skip;
        for params in self.runtime.parameters(&View::new(context.call, &Json::Null))? {
            if self.attempt(context, |context| self.is_for(context, params))? != Some(true) {
                continue;
            }
            outcome = Outcome::Done;
            for patch in &self.patches {
                self.attempt(context, |context| self.apply(patch, context, params))?;
            }
        }
        Ok(outcome)
    }

    fn properties(&self) -> Properties {
        // The API server adds an item again on each update, and Stile foretells that.
        let is_guarded = self.runtime.environment.has_kyverno_libraries;
        let has_json_patch = self.patches.iter().any(|patch| matches!(patch, CompiledPatch::JsonPatch(_)));
        Properties {
            has_json_patch: is_guarded && has_json_patch,
            seeks_items: true,
            patches_templates: self.runtime.environment.has_autogen,
            ..Properties::default()
        }
    }
}

impl CompiledMutations {
    /// Does a part of the step. Under `failurePolicy: Ignore`, an error undoes only that part.
    fn attempt<T>(
        &self,
        context: &mut StepContext<'_, '_>,
        part: impl FnOnce(&mut StepContext<'_, '_>) -> Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        let mark = context.document().mark();
        match part(context) {
            Err(Stop::Failed(error) | Stop::Unanswered(error)) if self.ignores_errors => {
                context.undo_to(mark);
                context.excuse(error);
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    fn is_for(&self, context: &StepContext<'_, '_>, params: &Json) -> Result<bool, Stop> {
        let view = context.view();
        let holds = self.runtime.within(view, params, |scope| self.conditions.hold(scope))?;
        if !holds {
            view.note(|view| self.conditions.mismatch(&self.runtime, view, params));
        }
        Ok(holds)
    }

    /// Runs one mutation in a scope of its own, so that the variables see what those before it have done.
    fn apply(
        &self,
        patch: &CompiledPatch,
        context: &mut StepContext<'_, '_>,
        params: &Json,
    ) -> Result<(), Stop> {
        let (environment, budget) = (&self.runtime.environment, context.call.budget);
        let template = pod_template(environment, context.call.request);
        let (CompiledPatch::ApplyConfiguration(expression) | CompiledPatch::JsonPatch(expression)) = patch;
        let json = self.runtime.within(context.view(), params, |scope| {
            let value = scope.value(expression)?;
            // This pays for the walks below, whose work the value's size in memory does not bound.
            let json = value.to_json(budget).map_err(|error| scope.stop(expression, error))?;
            let named = match patch {
                CompiledPatch::ApplyConfiguration(_) => types::check_object(&value),
                CompiledPatch::JsonPatch(_) => types::check_operations(&value),
            };
            named.map(|()| json).map_err(|cause| Stop::failed(&expression.source.field, cause))
        })?;
        let field = &expression.source.field;
        let is_the_api_servers = !environment.has_kyverno_libraries;
        let checks_types = self.ignores_errors || is_the_api_servers || context.target_kind.is_some();
        match json {
            Json::Object(members) => {
                apply_configuration::apply(context, members, template, checks_types, field)
            }
            Json::Array(operations) => {
                json_patch::apply(context, operations, template, (checks_types, is_the_api_servers), field)
            }
            _ => Ok(()),
        }
    }
}
