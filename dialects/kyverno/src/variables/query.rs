//! One JMESPath expression, which may itself have variables in it.

use std::borrow::Cow;

use serde_json::Value as Json;
use stile_engine::model::{Code, Diagnostic, Source};
use stile_engine::step::Stop;
use stile_jmespath::{Environment, Error, Expression, Value};
use stile_lang::nearest;

use super::text::Paste;
use super::{Names, Scope, Text, element_name, escape, request, usage};

#[derive(Clone)]
pub(crate) struct Query {
    source: Source,
    program: Program,
    pub(super) is_in_braces: bool,
    /// The context entries and numbered loop variables that it reads through a bare `@`, as `@ | name` does.
    pub(super) names_in_root: Box<[String]>,
    /// Whether a missing key excuses the rule.
    is_optional: bool,
}

#[derive(Clone)]
enum Program {
    Fixed(Expression),
    /// An expression with variables in it, which is compiled each time that they have been filled in.
    Built(Text),
}

impl Query {
    /// An expression without braces around it, on the variables or, unless `reads_variables`, on some value.
    pub(crate) fn bare(source: &Source, reads_variables: bool, names: &mut Names<'_>) -> Option<Self> {
        let text = Text::compile(source, names)?;
        Self::new(source.clone(), text, false, reads_variables, names)
    }

    pub(super) fn new(
        source: Source,
        text: Text,
        is_in_braces: bool,
        reads_variables: bool,
        names: &mut Names<'_>,
    ) -> Option<Self> {
        let program = match text.constant() {
            None => Program::Built(text),
            Some(text) => {
                let source = Source::new(&source.field, text);
                let expression = names.compiler.program(&source, Expression::compile)?.program;
                let differences = expression.differences().into_iter();
                let warnings =
                    differences.map(|each| Diagnostic::in_source(&source, &each).coded(Code::Difference));
                names.compiler.warnings.extend(warnings);
                if reads_variables {
                    check_roots(&expression, &source, is_in_braces, names)?;
                }
                Program::Fixed(expression)
            }
        };
        let expression = match &program {
            Program::Fixed(expression) => Some(Cow::Borrowed(expression)),
            Program::Built(text) => usage::outline(text).map(Cow::Owned),
        };
        names.compiler.usage.add_keys(expression.iter().flat_map(|expression| expression.keys()));
        names.interests.note(expression.as_deref(), reads_variables);
        let mut names_in_root = Box::default();
        if reads_variables {
            names.note_reads(expression.as_deref());
            names_in_root = names.read_through_root(expression.as_deref());
        }
        let is_optional = names.optional_path.zip(expression).is_some_and(|(path, expression)| {
            let length = path.split('.').count();
            expression.reads().iter().any(|chain| path.split('.').eq(chain.iter().take(length)))
        });
        Some(Self { source, program, is_in_braces, names_in_root, is_optional })
    }

    pub(super) fn text(&self) -> &str {
        &self.source.text
    }

    pub(super) fn failure(&self, cause: &str) -> Stop {
        Stop::failed(&self.source.field, format!("`{}` {cause}", self.source.text))
    }

    /// The query's value, on `root` or else on the variables.
    pub(crate) fn json<'r>(
        &'r self,
        scope: &'r Scope<'r>,
        root: Option<&'r Json>,
    ) -> Result<Cow<'r, Json>, Stop> {
        let owned =
            |value: &Value<'_>| value.to_json(scope.view.call.budget).map_err(|error| self.stop(error));
        match &self.program {
            Program::Fixed(expression) => {
                let value = self.run(expression, scope, root)?;
                value.as_json().map_or_else(|| owned(&value).map(Cow::Owned), |json| Ok(Cow::Borrowed(json)))
            }
            Program::Built(_) => {
                let expression = self.expression(scope)?;
                Ok(Cow::Owned(owned(&self.run(&expression, scope, root)?)?))
            }
        }
    }

    /// The values that the query's true or false was computed from, without any that fail.
    pub(crate) fn operands(&self, scope: &Scope<'_>) -> Result<Vec<Json>, Stop> {
        let (expression, budget) = (self.expression(scope)?, scope.view.call.budget);
        let mut values = Vec::new();
        for operand in expression.operands() {
            budget.steps(expression.source().len())?;
            values.extend(self.evaluate(&operand, scope, None)?.and_then(|value| value.to_json(budget)).ok());
        }
        Ok(values)
    }

    /// The query's expression, unless that has variables of its own.
    pub(crate) fn fixed(&self) -> Option<&Expression> {
        if let Program::Fixed(expression) = &self.program { Some(expression) } else { None }
    }

    pub(crate) fn field(&self) -> &str {
        &self.source.field
    }

    pub(super) fn expression(&self, scope: &Scope<'_>) -> Result<Cow<'_, Expression>, Stop> {
        self.expression_with(scope, |_, _| Ok(()))
    }

    /// Gives the expression, and shows `watch` each variable inside it, with the length that its text has once it is
    /// escaped.
    pub(super) fn expression_with(
        &self,
        scope: &Scope<'_>,
        mut watch: impl FnMut(Paste<'_>, usize) -> Result<(), Stop>,
    ) -> Result<Cow<'_, Expression>, Stop> {
        let text = match &self.program {
            Program::Fixed(expression) => return Ok(Cow::Borrowed(expression)),
            Program::Built(text) => text,
        };
        let filled = text.pasted(scope, |paste| {
            // A variable that is all of it is meant to give an expression.
            let escaped = if text.is_one_variable() {
                paste.text.into()
            } else {
                escape::jmespath(paste.before, paste.text, paste.is_string)
                    .map_err(|cause| paste.part.failure(cause, scope))?
            };
            watch(paste, escaped.len()).map(|()| escaped)
        })?;
        let budget = scope.view.call.budget;
        budget.steps(filled.len())?;
        if filled.contains("regex_") {
            budget.steps(REGEX_STEPS)?;
        }
        let compiled = Expression::compile(&filled).map(Cow::Owned);
        compiled.map_err(|_| self.failure("is no JMESPath once its variables are filled in"))
    }

    /// Fills in the variables inside the expression, for the sake of their errors.
    pub(super) fn check(&self, scope: &Scope<'_>) -> Result<(), Stop> {
        match &self.program {
            Program::Fixed(_) => Ok(()),
            Program::Built(text) => text.string(scope).map(drop),
        }
    }

    pub(super) fn run<'r>(
        &'r self,
        expression: &'r Expression,
        scope: &'r Scope<'r>,
        root: Option<&'r Json>,
    ) -> Result<Value<'r>, Stop> {
        self.evaluate(expression, scope, root)?.map_err(|error| self.stop(error))
    }

    /// Evaluates the expression. The outer error is that of a variable which it reads, and the inner one its own.
    pub(super) fn evaluate<'r>(
        &'r self,
        expression: &'r Expression,
        scope: &'r Scope<'r>,
        root: Option<&'r Json>,
    ) -> Result<Result<Value<'r>, Error>, Stop> {
        let call = &scope.view.call;
        let root = match root {
            Some(root) => Value::Json(root),
            None => scope.root(expression.reads(), self)?,
        };
        let environment = Environment { now: call.now, seed: call.next_seed() };
        Ok(expression.evaluate(root, &environment, call.budget))
    }

    pub(super) fn stop(&self, error: Error) -> Stop {
        let is_excused = self.is_optional && matches!(error, Error::MissingKey { .. });
        let cause = match (error, &self.program) {
            (Error::Limit(limit), _) => return limit.into(),
            (Error::MissingKey { key, .. }, Program::Fixed(_)) => {
                format!("the key `{key}` is missing; if it may be, give a default, as in `|| ''`")
            }
            // The key may be a value of the object.
            (Error::MissingKey { .. }, Program::Built(_)) => "a key is missing".to_owned(),
            (Error::Failed(diagnostic), _) => diagnostic.message,
        };
        let diagnostic = Diagnostic::new(&self.source.field, format!("`{}`: {cause}", self.source.text));
        if is_excused { Stop::Excused(diagnostic) } else { Stop::Failed(diagnostic) }
    }
}

/// What building a constant regex may cost, which compiling an expression does with no budget.
const REGEX_STEPS: usize = 5_000;

/// Checks the names that an expression reads. One that nothing defines is an error where that leaves the variable with
/// no meaning, and else a warning.
fn check_roots(
    expression: &Expression,
    source: &Source,
    is_in_braces: bool,
    names: &mut Names<'_>,
) -> Option<()> {
    let roots = || expression.reads().iter().filter_map(|chain| chain.first());
    let has_meaning = roots().any(|name| names.has(name)) || source.text.contains('(');
    // Beside a real variable, as in `a == null`, the lack of one by that name gives just what was meant.
    let is_unknown = |name: &&String| !(names.has(name) || has_meaning && *name == "null");
    let Some(unknown) = roots().find(is_unknown) else { return Some(()) };
    let is_element = element_name(unknown).is_some();
    let known = request::ROOTS.into_iter().chain(names.in_scope.iter().flatten().map(String::as_str));
    let message = match nearest(unknown, known) {
        _ if is_element => format!("`{unknown}` exists only inside a foreach"),
        Some(near) => format!("there is no variable `{unknown}`; did you mean `{near}`?"),
        None => format!("there is no variable `{unknown}`"),
    };
    let is_error = is_in_braces && (is_element || !has_meaning);
    let findings = if is_error { &mut names.compiler.errors } else { &mut names.compiler.warnings };
    findings.push(Diagnostic::new(&source.field, message).about(&source.text));
    (!is_error).then_some(())
}
