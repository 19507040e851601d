//! Runs mutations.

use serde_json::{Value as Json, json};
use stile_engine::model::Diagnostic;
use stile_engine::step::{Compiler, NormalizedStep, Step};

use crate::normalized::Mutations;

impl NormalizedStep for Mutations {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        compiler.errors.push(Diagnostic::new("spec.mutations", "Stile cannot run this"));
        None
    }

    fn to_json(&self) -> Json {
        json!({"cel": self})
    }
}
