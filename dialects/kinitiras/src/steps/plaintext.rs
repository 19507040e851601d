//! A JSON patch whose values are written out. It has nothing to compile.

use serde_json::{Value, json};
use stile_api::kinitiras::OverrideOperation;
use stile_dialect::lints::warn_of_pointer;
use stile_engine::object::patch::{Action, Edit};
use stile_engine::step::{Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop};
use stile_lang::charge_json;

use super::PATCH_OPTIONS;
use crate::normalized::{Plaintext, PlaintextOperation};

impl NormalizedStep for Plaintext {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let operations = compiler.each(&self.operations, |operation, compiler| {
            warn_of_pointer(&operation.path, &operation.field, compiler);
            Some(operation.clone())
        })?;
        Some(Box::new(Self { operations }))
    }

    fn to_json(&self) -> Value {
        json!({"patch": self})
    }
}

impl Step for Plaintext {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let budget = context.call.budget;
        for PlaintextOperation { field, verb, path, value } in &self.operations {
            let paid = budget.allocate(path.len()).and_then(|()| charge_json(value, budget));
            paid.map_err(|limit| Stop::failed(field, limit))?;
            let action = match verb {
                OverrideOperation::Add => Action::Add(value.clone()),
                OverrideOperation::Replace => Action::Replace(value.clone()),
                OverrideOperation::Remove => Action::Remove,
            };
            let edit = Edit { path: path.clone(), action };
            context.apply(edit, PATCH_OPTIONS).map_err(|error| Stop::failed(field, error))?;
        }
        Ok(Outcome::Done)
    }

    fn properties(&self) -> Properties {
        Properties { has_json_patch: true, ..Properties::default() }
    }
}
