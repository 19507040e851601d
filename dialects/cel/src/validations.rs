//! Runs validations.

use serde_json::{Value as Json, json};
use stile_cel::Value;
use stile_engine::model::Mode;
use stile_engine::step::{Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop, View};

use crate::conditions::CompiledConditions;
use crate::images::Images;
use crate::normalized::{Check, Validation, Validations};
use crate::programs::{Expression, Loader, Runtime, Scope, deferred};

/// The API server's limit on the result of a `messageExpression`.
const MAX_MESSAGE_BYTES: usize = 5 << 10;
/// A denial has the first failure. A policy that only warns or audits lists this many.
const MAX_RECORDED_FAILURES: usize = 16;

/// The validations of one policy, ready to run.
pub struct CompiledValidations {
    runtime: Runtime,
    conditions: CompiledConditions,
    validations: Vec<CompiledValidation>,
    audit_annotations: Vec<Expression>,
    ignores_errors: bool,
}

struct CompiledValidation {
    expression: Expression,
    message_expression: Option<Expression>,
    message: String,
}

/// What validations say of a request.
pub enum Verdict {
    /// All of them are true.
    Pass,
    /// They are not for this request.
    Skip,
    /// One is false, with this message.
    Fail(String),
}

impl Validations {
    /// Compiles the validations, and tells the compiler what they read. Where it gives none, it has recorded an error.
    pub fn compile(&self, compiler: &mut Compiler) -> Option<CompiledValidations> {
        let (compiled, usage) = compiler.recording(|compiler| {
            let loader = Loader::new(&self.preamble.environment, compiler);
            let conditions = CompiledConditions::compile(&self.preamble.conditions, &loader, compiler);
            let validations = compiler
                .each(&self.validations, |it, compiler| CompiledValidation::compile(it, &loader, compiler));
            let audit_annotations =
                compiler.each(&self.audit_annotations, |it, compiler| loader.expression(it, compiler));
            Some(CompiledValidations {
                runtime: loader.finish(compiler)?,
                conditions: conditions?,
                validations: validations?,
                audit_annotations: audit_annotations?,
                ignores_errors: self.preamble.ignores_errors,
            })
        });
        compiler.usage.include(&usage);
        compiled
    }
}

impl CompiledValidation {
    fn compile(validation: &Validation, loader: &Loader<'_>, compiler: &mut Compiler) -> Option<Self> {
        let expression = loader.expression(&validation.expression, compiler);
        let message_expression = match &validation.message_expression {
            Some(source) => Some(loader.message(source, compiler)?),
            None => None,
        };
        Some(Self { expression: expression?, message_expression, message: validation.message.clone() })
    }

    fn message<'a>(&'a self, scope: &Scope<'a, '_>) -> Result<String, Stop> {
        let computed = self.message_expression.as_ref().map(|it| deferred(scope.value(it))).transpose()?;
        let computed = computed.and_then(Result::ok).unwrap_or_default();
        let is_a_line = |text: &&str| (1..=MAX_MESSAGE_BYTES).contains(&text.len()) && !text.contains('\n');
        Ok(computed.as_str().map(str::trim).filter(is_a_line).unwrap_or(&self.message).to_owned())
    }
}

impl CompiledValidations {
    /// Runs the validations with each of the parameters. Under `failurePolicy: Ignore`, an error counts only if no
    /// validation is false.
    pub fn judge(&self, view: View<'_>) -> Result<Verdict, Stop> {
        self.judge_up_to(1, view, None)
    }

    /// The same, with the messages of this many failures. What is `given` takes the place of the parameters.
    fn judge_up_to(&self, most: usize, view: View<'_>, given: Option<&Json>) -> Result<Verdict, Stop> {
        let (mut verdict, mut findings) =
            (Verdict::Skip, Findings { most, messages: Vec::new(), ignored: None });
        if self.runtime.skips(&view) {
            return Ok(verdict);
        }
        for params in
            given.map_or_else(|| self.runtime.parameters(&view), |it| Ok(std::slice::from_ref(it)))?
        {
            if self.runtime.within(view, params, |scope| self.judge_once(scope, &view, &mut findings))? {
                verdict = Verdict::Pass;
            } else {
                view.note(|view| self.conditions.mismatch(&self.runtime, view, params));
            }
            if findings.messages.len() >= most {
                break;
            }
        }
        if !findings.messages.is_empty() {
            return Ok(Verdict::Fail(findings.messages.join("; ")));
        }
        findings.ignored.map_or(Ok(verdict), Err)
    }

    /// Says whether the match conditions hold.
    fn judge_once<'a>(
        &'a self,
        scope: &Scope<'a, '_>,
        view: &View<'_>,
        findings: &mut Findings,
    ) -> Result<bool, Stop> {
        let Findings { most, messages, ignored } = findings;
        // An error after a failure does not hide that failure.
        let mut tried = |result: Result<bool, Stop>, has_failed: bool| match deferred(result)? {
            Err(stop) if self.ignores_errors || has_failed => {
                ignored.get_or_insert(stop);
                Ok(None)
            }
            other => other.map(Some),
        };
        if tried(self.conditions.hold(scope), !messages.is_empty())? != Some(true) {
            return Ok(false);
        }
        for validation in &self.validations {
            if tried(scope.holds(&validation.expression), !messages.is_empty())? == Some(false) {
                if let Some(notes) = view.call.notes.filter(|_| messages.is_empty()) {
                    let (cause, fields) = scope.cause(&validation.expression);
                    notes.blame(fields);
                    notes.explain(cause);
                }
                messages.push(validation.message(scope)?);
                if messages.len() >= *most {
                    return Ok(true);
                }
            }
        }
        for annotation in &self.audit_annotations {
            let is_text = scope.value(annotation).and_then(|value| match value {
                Value::Null | Value::String(_) => Ok(true),
                _ => Err(Stop::failed(&annotation.source.field, "must give a string or null")),
            });
            tried(is_text, !messages.is_empty())?;
        }
        Ok(true)
    }
}

/// What the validations have found so far.
struct Findings {
    /// How many failures end the search.
    most: usize,
    messages: Vec<String>,
    /// The first error that the search has gone on after.
    ignored: Option<Stop>,
}

struct CheckStep {
    validations: CompiledValidations,
    images: Option<Box<Images>>,
    denies: bool,
    warns: bool,
}

impl NormalizedStep for Check {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let (validations, environment) =
            (self.validations.compile(compiler)?, &self.validations.preamble.environment);
        let images = match &environment.images {
            Some(setup) => Some(Box::new(Images::compile(environment, setup, compiler)?)),
            None => None,
        };
        images.iter().for_each(|images| images.note_registries(compiler));
        Some(Box::new(CheckStep { validations, images, denies: self.denies, warns: self.warns }))
    }

    fn to_json(&self) -> Json {
        json!({"cel": self})
    }

    fn modes(&self) -> Vec<Mode> {
        vec![match (self.denies, self.warns) {
            (true, _) => Mode::Enforce,
            (false, true) => Mode::Warn,
            (false, false) => Mode::Audit,
        }]
    }
}

impl CheckStep {
    fn judge(&self, context: &StepContext<'_, '_>) -> Result<Verdict, Stop> {
        let (view, most) = (context.view(), if self.denies { 1 } else { MAX_RECORDED_FAILURES });
        let Some(images) = &self.images else { return self.validations.judge_up_to(most, view, None) };
        let found = images.find(view, context.tolerance)?;
        // It comes first since it asks about all the images together, and an expression asks about one at a time.
        let unverified = deferred(images.first_unverified(&found, &view))?;
        let verdict = match deferred(self.validations.judge_up_to(most, view, Some(&found.given)))? {
            // Only an outage is an error, which the policy may pass over.
            Err(Stop::Failed(error)) => Ok(Verdict::Fail(error.to_string())),
            verdict => verdict,
        };
        match (verdict, unverified) {
            (Ok(Verdict::Fail(message)), Ok(Some(cause))) => Ok(Verdict::Fail(format!("{message}: {cause}"))),
            (Ok(Verdict::Fail(message)), _) | (_, Ok(Some(message))) => Ok(Verdict::Fail(message)),
            (verdict, unverified) => {
                let verdict = unverified.and(verdict)?;
                Ok(images.missing_digest(&found, &view)?.map_or(verdict, Verdict::Fail))
            }
        }
    }
}

impl Step for CheckStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        Ok(match self.judge(context)? {
            Verdict::Pass => Outcome::Done,
            Verdict::Skip => Outcome::Skip,
            Verdict::Fail(message) if self.denies => Outcome::Deny(Some(message)),
            Verdict::Fail(message) => Outcome::Audit { message, warns: self.warns },
        })
    }

    fn properties(&self) -> Properties {
        Properties { ignores_grants: self.images.is_some(), ..Properties::default() }
    }

    /// Parameters that are missing deny the request, whatever the actions are.
    fn is_enforced(&self, view: &View<'_>) -> Result<bool, Stop> {
        Ok(self.denies || deferred(self.validations.runtime.parameters(view))?.is_err())
    }
}
