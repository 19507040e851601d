//! Match conditions.

use serde_json::{Value, json};
use stile_dialect::images::{images_of_the_pod, without_digests};
use stile_engine::model::Mismatch;
use stile_engine::step::{Compiler, NormalizedPredicate, Predicate, Stop, View};

use crate::normalized::{Conditions, Named};
use crate::programs::{Expression, Loader, Runtime, Scope, deferred};

/// A list of match conditions, each with its name.
pub(crate) struct CompiledConditions(Vec<(String, Expression)>);

impl CompiledConditions {
    pub(crate) fn compile(
        conditions: &[Named],
        loader: &Loader<'_>,
        compiler: &mut Compiler,
    ) -> Option<Self> {
        let one = |it: &Named, compiler: &mut Compiler| {
            Some((it.name.clone(), loader.condition(&it.expression, compiler)?))
        };
        compiler.each(conditions, one).map(Self)
    }

    /// Whether all of them hold. One that is false outranks one that cannot be evaluated.
    pub(crate) fn hold<'a>(&'a self, scope: &Scope<'a, '_>) -> Result<bool, Stop> {
        let mut outcome = Ok(true);
        for (_, condition) in &self.0 {
            match deferred(scope.holds(condition))? {
                Ok(false) => return Ok(false),
                other => outcome = outcome.and(other),
            }
        }
        outcome
    }

    /// The first that is false, in words.
    pub(crate) fn mismatch(&self, runtime: &Runtime, view: &View<'_>, params: &Value) -> Option<Mismatch> {
        runtime.within(*view, params, |scope| {
            let (name, condition) = self.0.iter().find(|(_, it)| matches!(scope.holds(it), Ok(false)))?;
            Some(Mismatch::new(
                format_args!("the match condition {name}"),
                scope.cause(condition).0,
                "that it is true",
            ))
        })
    }
}

struct Test {
    runtime: Runtime,
    conditions: CompiledConditions,
    looks_past_digests: bool,
}

impl NormalizedPredicate for Conditions {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Predicate>> {
        let (test, usage) = compiler.recording(|compiler| {
            let loader = Loader::new(&self.environment, compiler);
            let conditions = CompiledConditions::compile(&self.conditions, &loader, compiler);
            let looks_past_digests = self.environment.looks_past_digests;
            Some(Test { runtime: loader.finish(compiler)?, conditions: conditions?, looks_past_digests })
        });
        compiler.usage.include(&usage);
        Some(Box::new(test?))
    }

    fn to_json(&self) -> Value {
        json!({"cel": self})
    }
}

impl Predicate for Test {
    fn holds(&self, view: &View<'_>) -> Result<bool, Stop> {
        if self.runtime.skips(view) {
            return Ok(false);
        }
        let hold_for =
            |view: View<'_>| self.runtime.within(view, &Value::Null, |scope| self.conditions.hold(scope));
        let holds = hold_for(*view)?;
        if holds || !self.looks_past_digests {
            return Ok(holds);
        }
        match &without_digests(view, &images_of_the_pod(view)?)? {
            Some(object) => hold_for(View { object, ..*view }),
            None => Ok(false),
        }
    }

    fn mismatch(&self, _: bool, view: &View<'_>) -> Option<Mismatch> {
        if self.runtime.skips(view) {
            return Some(Mismatch::new("the operation", view.operation(), "one that has an object"));
        }
        self.conditions.mismatch(&self.runtime, view, &Value::Null)
    }

    fn field(&self) -> Option<&str> {
        self.conditions.0.first().map(|(_, condition)| condition.source.field.as_str())
    }
}
