//! Works out what `mutate.targets` makes of stored objects.

use serde_json::{Value, json};
use stile_engine::step::{
    Compiler, Intents, NormalizedStep, Outcome, Step, StepContext, Stop, each_gathering,
};

use super::conditions::Conditions;
use super::locations::Sources;
use super::mutation::MutationStep;
use crate::normalized::{self, TargetMutation};
use crate::variables::{ContextEntry, EntryValues, Names, Scope, TARGET};

struct TargetStep {
    entries: Vec<ContextEntry>,
    preconditions: Conditions,
    targets: Vec<Targets>,
    mutation: MutationStep,
}

struct Targets {
    objects: Sources,
    subresource: String,
    entries: Vec<ContextEntry>,
    preconditions: Conditions,
}

impl NormalizedStep for TargetMutation {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let names = &mut Names::new(compiler);
        let entries = names.each(&self.entries, ContextEntry::compile);
        let preconditions = Conditions::compile(&self.preconditions, names);
        let targets = names.each(&self.targets, Targets::compile);
        let of_targets = self.targets.iter().flat_map(|it| &it.entries).map(|entry| entry.name.clone());
        names.in_scope.get_or_insert_default().extend(of_targets.chain([TARGET.to_owned()]));
        let mutation = MutationStep::compile(&self.mutation, names)?;
        Some(Box::new(TargetStep {
            entries: entries?,
            preconditions: preconditions?,
            targets: targets?,
            mutation,
        }))
    }

    fn to_json(&self) -> Value {
        json!({"targetMutation": self})
    }

    fn names_namespace(&self, namespace: &str) -> bool {
        self.preconditions.name_namespace(namespace)
    }
}

impl Step for TargetStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let (view, values, mut intents) =
            (context.view(), EntryValues::new(&self.entries), Intents::default());
        let scope = &Scope::new(&view, &self.entries, &values);
        if !self.preconditions.hold(scope)? {
            return Ok(Outcome::Skip);
        }
        let _ = each_gathering(&self.targets, |targets| {
            intents.part(|intents| self.change_each(targets, scope, context, intents))
        })?;
        Ok(context.want_all(intents))
    }
}

impl TargetStep {
    fn change_each(
        &self,
        targets: &Targets,
        scope: &Scope<'_>,
        context: &StepContext<'_, '_>,
        intents: &mut Intents,
    ) -> Result<(), Stop> {
        let change = |target: &Value| {
            scope.with_target(target).enter(&targets.entries, None, |scope| {
                if !targets.preconditions.hold(scope)? {
                    return Ok(None);
                }
                context.change(target, &targets.subresource, |copy| self.mutation.mutate(copy, Some(scope)))
            })
        };
        let changed = each_gathering(targets.objects.find(scope, false)?, |target| {
            intents.part(|intents| change(target).map(|intent| intents.wanted.extend(intent)))
        });
        changed.map(drop)
    }
}

impl Targets {
    fn compile(targets: &normalized::Targets, names: &mut Names<'_>) -> Option<Self> {
        let (objects, outer) = (Sources::compile(&targets.objects, names), names.in_scope.clone());
        names.in_scope.get_or_insert_default().push(TARGET.to_owned());
        let entries = names.each(&targets.entries, ContextEntry::compile);
        let preconditions = Conditions::compile(&targets.preconditions, names);
        names.in_scope = outer;
        let subresource = targets.subresource.clone();
        Some(Self { objects: objects?, subresource, entries: entries?, preconditions: preconditions? })
    }
}
