//! The `$name` of assertion trees. An expression that may have one follows the standard, where a missing key is null.

use serde_json::Value as Json;
use stile_lang::{Budget, LimitError, SourceDiagnostic, charge_json};

use crate::ast::{Kind, Node};
use crate::eval::Evaluator;
use crate::{Environment, Error, Expression, Value, parser};

/// The values of variables. Of two with one name, the later one counts.
#[derive(Default)]
pub struct Variables<'n>(Vec<(&'n str, Value<'static>)>);

impl<'n> Variables<'n> {
    /// Adds a variable, with a copy of its value.
    pub fn bind(&mut self, name: &'n str, value: &Json, budget: &Budget) -> Result<(), LimitError> {
        charge_json(value, budget)?;
        self.0.push((name, Value::from_decoded(value.clone(), budget)?));
        Ok(())
    }

    /// Takes away the variable that was added last.
    pub fn unbind_last(&mut self) {
        self.0.pop();
    }

    /// The value of a variable.
    pub fn get(&self, name: &str) -> Option<Value<'static>> {
        self.0.iter().rfind(|(own, _)| *own == name).map(|(_, value)| value.clone())
    }
}

impl Expression {
    /// Compiles an expression that may have variables.
    pub fn compile_with_variables(source: &str) -> Result<Self, SourceDiagnostic> {
        Self::of_tree(source, parser::parse(source, true)?)
    }

    /// The name of each variable that the expression reads.
    pub fn variables(&self) -> Vec<&str> {
        let (mut names, mut nodes) = (Vec::new(), Vec::<&Node>::from([&self.tree]));
        while let Some(node) = nodes.pop() {
            match &node.kind {
                Kind::Variable(name) => names.push(name.as_str()),
                _ => nodes.extend(node.children()),
            }
        }
        names
    }

    /// Evaluates the expression with `root` as `@`, and with these variables.
    pub fn evaluate_with<'a>(
        &'a self,
        root: Value<'a>,
        variables: &Variables<'_>,
        environment: &Environment,
        budget: &Budget,
    ) -> Result<Value<'a>, Error> {
        let evaluator = Evaluator { variables: Some(variables), ..Evaluator::new(environment, budget) };
        Ok(evaluator.evaluate(&self.tree, &root)?)
    }
}
