//! CUE programs as steps: which inputs they are given, and what their outputs mean.

use serde_json::{Value, json};
use stile_api::normalized::{Operation, PatchOptions, Policy, Source};
use stile_cue::{Options, Output, Program};
use stile_lang::tally;

use super::{Verdict, cue_http};
use crate::compiler::{Compiled, Compiler};
use crate::facts::{Facts, Setting, Stop};
use crate::lookup_cache::Lookup;
use crate::patch::{Edit, describe, member};
use crate::session::Session;
use crate::{Code, Input, JsonText, Problem, Request, Usage};

const OBJECT: &str = "object";
const OLD_OBJECT: &str = "oldObject";
const REQUEST: &str = "request";
const PROCESSING: &str = "processing";

const HTTP: Output<'static> = Output { path: &[PROCESSING, "http"], members: None };
pub(super) const PATCHES: Output<'static> = Output { path: &["patches"], members: None };
pub(super) const VALIDATE: Output<'static> =
    Output { path: &["validate"], members: Some(&["valid", "Valid", "VALID", "reason", "Reason", "REASON"]) };

pub(crate) struct CueStep {
    compiled: Compiled<Program>,
    output: Output<'static>,
    /// The top-level fields that take an input.
    inputs: Vec<&'static str>,
    calls_http: bool,
}

impl CueStep {
    pub(super) fn compile(
        source: &Source,
        output: Output<'static>,
        compiler: &mut Compiler<'_>,
    ) -> Option<Self> {
        let compiled = compiler
            .program(source, |text| Program::compile(text, Options { allow_unused_imports: true }))?;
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
            compiler.errors.push(compiled.problem(&error));
            return None;
        }
        if program.may_define(&[PROCESSING, "http", "request", "trailer"])
            && program.labels().any(|label| label == "trailer")
        {
            let doubt = "`request.trailer` is never sent, since a body of known length has none";
            compiler.warnings.push(Problem::new(&source.field, doubt));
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
            let doubt =
                format!("the program has no field `{}`, so it fails on every request", output.path.join("."));
            compiler.warnings.push(Problem::new(&source.field, doubt));
        } else if output.path == VALIDATE.path && !may_give_a_verdict(program) {
            let doubt = "the program has no field `validate.valid`, so it admits everything";
            compiler.warnings.push(Problem::new(&source.field, doubt).coded(Code::NoEffect));
        }
        Some(Self { compiled, output, inputs, calls_http })
    }

    pub(super) async fn patch(
        &self,
        session: &mut Session<'_>,
        policy: &Policy,
        options: PatchOptions,
    ) -> Result<(), Problem> {
        let work = session.run_asking(policy, &self.compiled.source.field, |subject, setting| {
            let patches = match self.evaluate(&Facts::new(setting, subject.root()), false)? {
                Value::Null => return Ok(()),
                Value::Array(patches) => patches,
                other => {
                    return Err(self.problem(format!("`patches` must be a list, not {}", describe(&other))));
                }
            };
            patches.into_iter().enumerate().try_for_each(|(position, patch)| {
                let at = |cause: String| self.problem(format!("patches[{position}]: {cause}"));
                let edit = Edit::read(patch).map_err(at)?;
                subject.apply(edit, options, setting.budget).map_err(|error| at(error.to_string()))
            })
        });
        work.await
    }

    pub(super) async fn check(&self, session: &mut Session<'_>, policy: &Policy) -> Result<Verdict, Problem> {
        let field = &self.compiled.source.field;
        session
            .run_asking(policy, field, |subject, setting| self.verdict(&Facts::new(setting, subject.root())))
            .await
    }

    fn verdict(&self, facts: &Facts<'_>) -> Result<Verdict, Stop> {
        let output = self.evaluate(facts, facts.operation() == Operation::Update)?;
        let wrong_type = |name: &str, wanted: &str, found: &Value| {
            Err(self.problem(format!("`{name}` must be {wanted}, not {}", describe(found))))
        };
        match (member(&output, "valid"), member(&output, "reason").filter(|reason| !reason.is_null())) {
            _ if !output.is_object() => wrong_type("validate", "a struct", &output),
            (Some(valid), _) if !valid.is_boolean() => wrong_type("validate.valid", "a boolean", valid),
            (_, Some(reason)) if !reason.is_string() => wrong_type("validate.reason", "a string", reason),
            (Some(Value::Bool(false)), reason) => Ok(Verdict::Deny(
                reason.and_then(Value::as_str).filter(|text| !text.is_empty()).map(Into::into),
            )),
            _ => Ok(Verdict::Pass),
        }
    }

    fn evaluate(&self, facts: &Facts<'_>, has_old_object: bool) -> Result<Value, Stop> {
        let Setting { request, policy, budget, .. } = facts.setting;
        let old_object =
            if has_old_object && self.inputs.contains(&OLD_OBJECT) { facts.old_object()? } else { None };
        let request = self.inputs.contains(&REQUEST).then(|| request_input(request, facts.operation()));
        let mut bindings =
            vec![(OBJECT, Some(facts.object)), (OLD_OBJECT, old_object), (REQUEST, request.as_ref())];
        bindings.retain(|(name, _)| self.inputs.contains(name));
        let read = |bindings: &[_], output| {
            self.compiled
                .program
                .read(bindings, output, budget)
                .map_err(|error| self.compiled.problem(&error))
        };

        let processing;
        if let Some(description) = if self.calls_http { read(&bindings, HTTP)? } else { None } {
            let call = cue_http::call(&description, &policy.http).map_err(|cause| self.problem(cause))?;
            let reply = facts.setting.look_up(Lookup::Http(call.into()))?.as_ref();
            // After a 404 there is no output, which a program can test for.
            if let Some(reply) = reply.map_err(|error| self.problem(format!("processing.http: {error}")))? {
                processing = json!({"output": reply.get("body")});
                bindings.push((PROCESSING, Some(&processing)));
            }
        }
        read(&bindings, self.output)?.ok_or_else(|| {
            self.problem(format!("the program gave no field `{}`", self.output.path.join(".")))
        })
    }

    fn problem(&self, message: String) -> Stop {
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
            _ => [("operation", Input::Operation), ("userInfo", Input::Requester)]
                .into_iter()
                .filter(|(member, _)| reads(member))
                .for_each(|(_, input)| usage.add(input, path.iter().skip(1))),
        }
    }
}

/// Every member is always there, so that a program needs no guards to read it.
fn request_input(request: &Request<'_>, operation: Operation) -> Value {
    let mut user = json!({"username": "", "uid": "", "groups": [], "extra": {}});
    if let (Value::Object(user), Some(Ok(Value::Object(sent)))) =
        (&mut user, request.user_info.map(JsonText::parse))
    {
        user.extend(sent.into_iter().filter(|(_, value)| !value.is_null()));
    }
    json!({
        "operation": operation.name(),
        "namespace": request.object_namespace().unwrap_or_default(),
        "userInfo": user,
        "dryRun": request.dry_run.unwrap_or(false),
    })
}
