//! CUE programs as steps: which inputs they are given, and what their outputs mean.

use serde_json::{Value, json};
use stile_cue::{Options, Output, Program};
use stile_engine::model::{Code, Diagnostic, Input, Lookup, NOT_SHOWN, Operation, Source, Usage, describe};
use stile_engine::object::patch::Edit;
use stile_engine::step::{
    Call, Compiled, Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop, View,
};
use stile_lang::tally;

use super::{PATCH_OPTIONS, cue_http};
use crate::normalized::Cue;

const OBJECT: &str = "object";
const OLD_OBJECT: &str = "oldObject";
const REQUEST: &str = "request";
const PROCESSING: &str = "processing";

const HTTP: Output<'static> = Output { path: &[PROCESSING, "http"], members: None };
const PATCHES: Output<'static> = Output { path: &["patches"], members: None };
const VALIDATE: Output<'static> =
    Output { path: &["validate"], members: Some(&["valid", "Valid", "VALID", "reason", "Reason", "REASON"]) };

struct CueStep {
    compiled: Compiled<Program>,
    output: Output<'static>,
    /// The top-level fields that take an input.
    inputs: Vec<&'static str>,
    calls_http: bool,
}

impl NormalizedStep for Cue {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        Some(Box::new(CueStep::compile(
            &self.program,
            if self.is_check { VALIDATE } else { PATCHES },
            compiler,
        )?))
    }

    fn to_json(&self) -> Value {
        // A program that describes an HTTP call may have a token or a key anywhere in its text, even in a comment.
        let Source { field, text } = &self.program;
        let text = if text.contains(PROCESSING) && text.contains("http") { NOT_SHOWN } else { text };
        let name = if self.is_check { "cue" } else { "cuePatch" };
        json!({name: {"program": Source::new(field, text)}})
    }
}

impl Step for CueStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        if self.is_check() { self.verdict(&context.view()) } else { self.patch(context) }
    }

    fn field(&self) -> Option<&str> {
        Some(&self.compiled.source.field)
    }

    fn properties(&self) -> Properties {
        Properties { has_json_patch: !self.is_check(), seeks_items: true, ..Properties::default() }
    }
}

impl CueStep {
    fn compile(source: &Source, output: Output<'static>, compiler: &mut Compiler) -> Option<Self> {
        let compiled = compiler.program(source, |text| {
            Program::compile(text, Options { allow_unused_imports: true, ..Options::default() })
        })?;
        let program = &compiled.program;
        let inputs: Vec<_> = [OBJECT, OLD_OBJECT, REQUEST]
            .into_iter()
            .filter(|name| program.declares(name) && program.mentions(name))
            // Programs older than this input may use its name for something else.
            .filter(|name| *name != REQUEST || program.tags(REQUEST, REQUEST))
            .collect();
        note_reads(program, &inputs, &mut compiler.usage);
        let calls_http = program.may_define(HTTP.path);
        let bound_later: Vec<_> = inputs.iter().copied().chain(calls_http.then_some(PROCESSING)).collect();
        if let Err(error) = tally::evaluating(|budget| program.check(&bound_later, budget)) {
            compiler.errors.push(compiled.diagnostic(&error));
            return None;
        }
        if program.may_define(&[PROCESSING, "http", "request", "trailer"])
            && program.labels().any(|label| label == "trailer")
        {
            let warning = "`request.trailer` is never sent, since a body of known length has none";
            compiler.warnings.push(Diagnostic::new(&source.field, warning));
        }
        if calls_http {
            let unbound: Vec<_> = inputs.iter().map(|name| (*name, None)).collect();
            let known = tally::evaluating(|budget| {
                program.read(&unbound, Output { members: Some(&["url"]), ..HTTP }, budget)
            });
            let url = known.ok().flatten().and_then(|call| Some(call.get("url")?.as_str()?.to_owned()));
            compiler
                .urls
                .extend(url.map(|url| Source::new(format!("{}: processing.http.url", source.field), url)));
        }
        if !program.may_define(output.path) {
            let warning =
                format!("the program has no field `{}`, so it fails on every request", output.path.join("."));
            compiler.warnings.push(Diagnostic::new(&source.field, warning));
        } else if output.path == VALIDATE.path && !may_give_a_verdict(program) {
            let warning = "the program has no field `validate.valid`, so it admits everything";
            compiler.warnings.push(Diagnostic::new(&source.field, warning).coded(Code::NoEffect));
        }
        Some(Self { compiled, output, inputs, calls_http })
    }

    fn patch(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let patches = match self.evaluate(&context.view(), false)? {
            Value::Null => Vec::new(),
            Value::Array(patches) => patches,
            other => {
                return Err(self.failure(format!("`patches` must be a list, not {}", describe(&other))));
            }
        };
        for (position, patch) in patches.into_iter().enumerate() {
            let at = |cause: String| self.failure(format!("patches[{position}]: {cause}"));
            context
                .apply(Edit::read(patch).map_err(at)?, PATCH_OPTIONS)
                .map_err(|error| at(error.to_string()))?;
        }
        Ok(Outcome::Done)
    }

    fn is_check(&self) -> bool {
        self.output.path == VALIDATE.path
    }

    fn verdict(&self, view: &View<'_>) -> Result<Outcome, Stop> {
        let output = self.evaluate(view, view.operation() == Operation::Update)?;
        let wrong_type = |name: &str, wanted: &str, found: &Value| {
            Err(self.failure(format!("`{name}` must be {wanted}, not {}", describe(found))))
        };
        match (member(&output, "valid"), member(&output, "reason").filter(|reason| !reason.is_null())) {
            _ if !output.is_object() => wrong_type("validate", "a struct", &output),
            (Some(valid), _) if !valid.is_boolean() => wrong_type("validate.valid", "a boolean", valid),
            (_, Some(reason)) if !reason.is_string() => wrong_type("validate.reason", "a string", reason),
            (Some(Value::Bool(false)), reason) => Ok(Outcome::Deny(
                reason.and_then(Value::as_str).filter(|text| !text.is_empty()).map(Into::into),
            )),
            _ => Ok(Outcome::Done),
        }
    }

    fn evaluate(&self, view: &View<'_>, has_old_object: bool) -> Result<Value, Stop> {
        let Call { http, budget, .. } = view.call;
        let old_object =
            if has_old_object && self.inputs.contains(&OLD_OBJECT) { view.old_object()? } else { None };
        let request = self.inputs.contains(&REQUEST).then(|| request_input(view));
        let mut inputs =
            vec![(OBJECT, Some(view.object)), (OLD_OBJECT, old_object), (REQUEST, request.as_ref())];
        inputs.retain(|(name, _)| self.inputs.contains(name));
        let read = |inputs: &[_], output| {
            self.compiled
                .program
                .read(inputs, output, budget)
                .map_err(|error| self.compiled.diagnostic(&error))
        };

        let processing;
        if let Some(description) = if self.calls_http { read(&inputs, HTTP)? } else { None } {
            let call = cue_http::call(&description, http).map_err(|cause| self.failure(cause))?;
            let reply = view.call.look_up(Lookup::Http(call.into()))?.as_ref();
            // After a 404 there is no output, which a program can test for.
            if let Some(reply) = reply.map_err(|error| self.failure(format!("processing.http: {error}")))? {
                processing = json!({"output": reply.get("body")});
                inputs.push((PROCESSING, Some(&processing)));
            }
        }
        read(&inputs, self.output)?.ok_or_else(|| {
            self.failure(format!("the program gave no field `{}`", self.output.path.join(".")))
        })
    }

    fn failure(&self, message: String) -> Stop {
        Stop::failed(&self.compiled.source.field, message)
    }
}

fn may_give_a_verdict(program: &Program) -> bool {
    ["valid", "Valid", "VALID"].into_iter().any(|name| program.may_define(&["validate", name]))
}

fn note_reads(program: &Program, inputs: &[&str], usage: &mut Usage) {
    usage.add_keys(program.labels());
    for (name, path) in
        inputs.iter().flat_map(|name| program.reads(name).into_iter().map(|path| (*name, path)))
    {
        let reads = |member: &str| path.first().is_none_or(|first| *first == member);
        match name {
            OBJECT => usage.add(Input::Object, path),
            OLD_OBJECT => usage.add(Input::OldObject, path),
            _ => {
                for (member, input) in [("operation", Input::Operation), ("userInfo", Input::Requester)] {
                    if reads(member) {
                        usage.add(input, path.iter().skip(1));
                    }
                }
            }
        }
    }
}

/// The input `request`. Every member is always there, so that a program needs no guards to read it.
fn request_input(view: &View<'_>) -> Value {
    let request = view.call.request;
    json!({
        "operation": view.operation().name(),
        "namespace": request.object_namespace().unwrap_or_default(),
        "userInfo": view.complete_user_info(),
        "dryRun": request.dry_run.unwrap_or(false),
    })
}

/// A member as Go decodes JSON, which falls back on a name in any case.
fn member<'v>(output: &'v Value, name: &str) -> Option<&'v Value> {
    let in_any_case =
        || output.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    output.get(name).or_else(in_any_case)
}
