//! Compiles the expressions of one policy, and evaluates them on a request.

mod authorizer;
mod cause;
mod generator;
mod images;
mod inputs;
mod kinds;
mod loader;
mod lookups;
mod stored;

use serde_json::Value as Json;
use stile_cel::{Error, Evaluator, Program, Value};
use stile_engine::model::{Diagnostic, Intent, Lookup, Mismatch, ObjectQuery, Pick, items, member};
use stile_engine::step::{Compiled, Stop, View};

use crate::normalized::Environment;
use inputs::Inputs;

pub(crate) use images::signing;
pub(crate) use inputs::pod_template;
pub(crate) use kinds::Kinds;
pub(crate) use loader::{Loader, declare};
pub(crate) use stored::typed_items;

/// A compiled expression, with its field.
pub(crate) type Expression = Compiled<Program>;

/// What a policy without parameters is run with.
static NO_PARAMETERS: [Json; 1] = [Json::Null];

/// What the expressions of one policy share.
pub(crate) struct Runtime {
    pub(crate) environment: Environment,
    variables: Vec<Program>,
    /// Whether a DELETE is skipped, since the expressions could only fail on it.
    skips_deletions: bool,
}

/// One object and one of the parameters. Each variable is evaluated at most once in it.
pub(crate) struct Scope<'a, 's> {
    runtime: &'a Runtime,
    inputs: &'s Inputs<'a>,
    evaluator: Evaluator<'a, 's>,
}

impl Runtime {
    /// Whether the expressions have nothing to say of this request.
    pub(crate) fn skips(&self, view: &View<'_>) -> bool {
        self.skips_deletions && view.operation() == stile_engine::model::Operation::Delete
    }

    /// The values of `params`. The policy is run once with each.
    pub(crate) fn parameters<'f>(&self, view: &View<'f>) -> Result<&'f [Json], Stop> {
        let Some((params, reference)) =
            self.environment.params.as_ref().and_then(|it| Some((it, it.reference.as_ref()?)))
        else {
            return Ok(&NO_PARAMETERS);
        };
        let of_the_request = Some(&view.call.request.namespace).filter(|name| !name.is_empty());
        let query = ObjectQuery {
            api_version: params.api_version.clone(),
            kind: params.kind.clone(),
            namespace: reference.namespace.as_ref().or(of_the_request).cloned(),
            pick: Pick::Parameters {
                name: reference.name.clone(),
                labels: reference.labels.clone(),
                names_namespace: reference.namespace.is_some(),
            },
        };
        match view
            .answer(Lookup::Object(query), &reference.field)?
            .map_or(&[][..], |list| items(member(list, "items")))
        {
            [] if !reference.may_be_missing => {
                let message = format!(
                    "no params were found: it selects no {}, and parameterNotFoundAction is Deny",
                    params.kind
                );
                Err(Stop::Unanswered(Diagnostic::new(&reference.field, message)))
            }
            [] => {
                let wanted = format!("a {}; parameterNotFoundAction is Allow", params.kind);
                view.note(|_| Some(Mismatch::new("the parameter object", "nothing", wanted)));
                Ok(&[])
            }
            found => Ok(found),
        }
    }

    /// Runs `evaluate` in a fresh scope.
    pub(crate) fn within<'a, T>(
        &'a self,
        view: View<'a>,
        params: &'a Json,
        evaluate: impl FnOnce(&Scope<'a, '_>) -> T,
    ) -> T {
        let inputs = Inputs::new(&self.environment, view, params);
        let evaluator = Evaluator::new(&inputs, &self.variables, view.call.budget);
        evaluate(&Scope { runtime: self, inputs: &inputs, evaluator })
    }
}

impl<'a> Scope<'a, '_> {
    pub(crate) fn value(&self, expression: &'a Expression) -> Result<Value<'a>, Stop> {
        self.evaluator.evaluate(&expression.program).map_err(|error| self.stop(expression, error))
    }

    pub(crate) fn holds(&self, expression: &'a Expression) -> Result<bool, Stop> {
        self.evaluator.holds(&expression.program).map_err(|error| self.stop(expression, error))
    }

    /// Takes what the calls of `generator.Apply` have wanted so far.
    pub(crate) fn take_intents(&self) -> Vec<Intent> {
        self.inputs.intents.take()
    }

    /// The stored objects that an expression gives, as one object, a list of the API server or a list of either.
    pub(crate) fn stored_objects(&self, expression: &'a Expression) -> Result<Vec<Json>, Stop> {
        let objects = stored::objects(self.inputs, &self.value(expression)?)
            .map_err(|error| self.stop(expression, error))?;
        let stored: Option<_> = objects.into_iter().map(|it| it.is_stored.then_some(it.object)).collect();
        let cause = "must give objects as resource.Get or resource.List finds them";
        stored.ok_or_else(|| Stop::failed(&expression.source.field, cause))
    }

    /// What an error of this expression, or of work on its value, does to the step.
    pub(crate) fn stop(&self, expression: &Expression, error: Error) -> Stop {
        match error {
            Error::Limit(limit) => limit.into(),
            Error::Failed(failure) => {
                let variable =
                    failure.variable.and_then(|position| self.runtime.environment.variables.get(position));
                let source = variable.map_or(&expression.source, |variable| &variable.expression);
                let diagnostic = Diagnostic::in_source(source, &failure.diagnostic);
                if failure.is_unanswered { Stop::Unanswered(diagnostic) } else { Stop::Failed(diagnostic) }
            }
            other => self.inputs.take_pause().unwrap_or_else(|| expression.diagnostic(&other.into()).into()),
        }
    }
}

/// Sets aside an error that `failurePolicy` decides on. A pause for a look-up, or a breached limit, ends the step.
pub(crate) fn deferred<T>(result: Result<T, Stop>) -> Result<Result<T, Stop>, Stop> {
    match result {
        Err(stop @ (Stop::Need(_) | Stop::Limit(_))) => Err(stop),
        other => Ok(other),
    }
}
