//! Runs the expressions of a GeneratingPolicy.

use serde_json::{Value, json};
use stile_engine::step::{
    Compiler, Intents, NormalizedPredicate, NormalizedStep, Outcome, Predicate, Step, StepContext, Stop,
    each_gathering,
};

use crate::normalized::Generation;
use crate::programs::{Expression, Loader, Runtime};

struct CompiledGeneration {
    conditions: Box<dyn Predicate>,
    runtime: Runtime,
    expressions: Vec<Expression>,
}

impl NormalizedStep for Generation {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let conditions = self.conditions.compile(compiler);
        let loader = Loader::new(&self.environment, compiler);
        let expressions =
            compiler.each(&self.expressions, |source, compiler| loader.expression(source, compiler));
        Some(Box::new(CompiledGeneration {
            conditions: conditions?,
            runtime: loader.finish(compiler)?,
            expressions: expressions?,
        }))
    }

    fn to_json(&self) -> Value {
        json!({"cel": self})
    }
}

impl Step for CompiledGeneration {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        if !self.conditions.holds(&context.view())? {
            context.view().note(|view| self.conditions.mismatch(false, view));
            return Ok(Outcome::Skip);
        }
        let mut intents = Intents::default();
        intents.wanted = self.runtime.within(context.view(), &Value::Null, |scope| {
            let run = each_gathering(&self.expressions, |it| intents.part(|_| scope.value(it).map(drop)));
            run.map(|_| scope.take_intents())
        })?;
        Ok(context.want_all(intents))
    }
}
