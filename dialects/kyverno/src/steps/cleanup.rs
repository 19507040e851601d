//! The conditions of a cleanup policy.

use serde_json::{Value, json};
use stile_engine::model::Mismatch;
use stile_engine::step::{Compiler, NormalizedPredicate, Predicate, Stop, View};

use super::conditions::Conditions;
use crate::normalized::CleanupConditions;
use crate::variables::{ContextEntry, EntryValues, Names, Scope};

struct Test {
    entries: Vec<ContextEntry>,
    conditions: Conditions,
}

impl NormalizedPredicate for CleanupConditions {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Predicate>> {
        let names = &mut Names::new(compiler);
        let entries = names.each(&self.entries, ContextEntry::compile);
        let conditions = Conditions::compile(&self.conditions, names);
        Some(Box::new(Test { entries: entries?, conditions: conditions? }))
    }

    fn to_json(&self) -> Value {
        json!({"cleanup": self})
    }
}

impl Predicate for Test {
    fn holds(&self, view: &View<'_>) -> Result<bool, Stop> {
        self.conditions.hold(&Scope::new(view, &self.entries, &EntryValues::new(&self.entries)))
    }

    fn mismatch(&self, holds: bool, view: &View<'_>) -> Option<Mismatch> {
        self.conditions.mismatch(holds, &Scope::new(view, &self.entries, &EntryValues::new(&self.entries)))
    }
}
