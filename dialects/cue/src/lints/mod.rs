//! What can be told of a template and its instances before any object arrives.
//!
//! The text of a template is held to Kubernetes' schema by `outputs` and `reads`, which look names up in `fields`.
//! `presence` and `narrowing` add what is particular to `require` and to `match`, and `server` what no schema says. An
//! instance is evaluated with only its parameters, and `conflicts` compares what that leaves of two instances.

mod conflicts;
mod fields;
mod narrowing;
mod outputs;
mod presence;
mod reads;
mod server;

use std::collections::HashSet;
use std::fmt;

use serde_json::Value;
use stile_cue::outline::{Key, Outline, Part, Selector, declared};
use stile_cue::{Binding, Constants};
use stile_dialect::Findings;
use stile_dialect::lints::{SCALE_BYPASS, misses_scale};
use stile_engine::model::{Class, Code, Diagnostic};
use stile_lang::text::shortened;
use stile_lang::{Budget, SourceDiagnostic, Span, nearest, tally};

use crate::inputs::{INPUTS, OBJECT, PARAMETERS};
use crate::payload::Payload;
use crate::{DEFAULTS, DENY, MATCH, REQUIRE, SET, Template};
use fields::Schemas;

pub use conflicts::conflicts;

/// Each diagnostic keeps a copy of the program, so one template gets no more errors than this, and no more warnings.
const MAX_FINDINGS: usize = 30;

impl Template {
    /// Checks the program's text against the schema of its kinds, and that of its `parameters`.
    pub fn lint(&self, parameters: &Value, findings: &mut Findings) {
        let (latent, breach) = tally::evaluating(|budget| {
            let outline = self.compiled.program.outline(&INPUTS, budget);
            let objects = Schemas::of(self.kinds.payloads().map(Payload::schema));
            let (latent, reported) = Default::default();
            let mut linter =
                Linter { template: self, objects, parameters, budget, findings, latent, reported };
            if let Ok(outline) = outline {
                linter.check_top_level(&outline);
                linter.check_outputs(&outline.parts);
                linter.check_replicas(&outline);
                for read in &outline.reads {
                    linter.check_read(read);
                }
            }
            (linter.latent, budget.breach())
        });
        if let Some(limit) = breach {
            findings.warn(&self.compiled.source.field, format!("its paths were not all checked: {limit}"));
        }
        let latent = latent.into_iter();
        if findings.errors.is_empty() {
            findings.warnings.extend(latent.map(|error| error.classed(Class::Latent).coded(Code::Doubtful)));
        } else {
            findings.errors.extend(latent);
        }
    }

    /// Finds what fails with these parameters whatever the object is.
    pub fn lint_instance(&self, parameters: &Value, findings: &mut Findings) {
        // An object may need only a part of the work, and a limit then fails the rule as any other does.
        let Ok(constants) = tally::evaluating(|budget| self.constants(parameters, budget)) else {
            return;
        };
        findings.errors.extend(constants.errors.iter().map(|error| self.compiled.diagnostic(error)));
        for mut contradiction in constants.contradictions {
            contradiction.message.push_str(", so no object that has this can pass");
            findings.warnings.push(self.compiled.diagnostic(&contradiction).coded(Code::Doubtful));
        }
    }

    /// What `require`, `set` and `defaults` come to, in this order, with no input but the parameters.
    fn constants(&self, parameters: &Value, budget: &Budget) -> Result<Constants, SourceDiagnostic> {
        let bindings = self.bind_only(parameters);
        self.compiled.program.constants(&bindings, &[REQUIRE, SET, DEFAULTS], &[DENY], budget)
    }

    /// The inputs of a program that runs before there is a request.
    pub(crate) fn bind_only<'a>(&self, parameters: &'a Value) -> Vec<(&'a str, Binding<'a>)> {
        let binding = |name| if name == PARAMETERS { Binding::Value(parameters) } else { Binding::Unknown };
        self.inputs.iter().map(|name| (*name, binding(*name))).collect()
    }
}

/// One check of a template's text.
struct Linter<'l> {
    template: &'l Template,
    /// The schemas of the objects that the template is for.
    objects: Schemas,
    /// The schema of the template's parameters.
    parameters: &'l Value,
    budget: &'l Budget,
    findings: &'l mut Findings,
    /// The errors about names that Kubernetes lacks. A later release has another table of those, so they must not keep
    /// a stored template from loading.
    latent: Vec<Diagnostic>,
    /// Where each finding starts, and whether it is an error. A definition is met once for each use of it.
    reported: HashSet<(usize, bool)>,
}

impl Linter<'_> {
    fn error(&mut self, span: Span, message: impl fmt::Display) {
        if self.findings.errors.len() < MAX_FINDINGS && self.reported.insert((span.start, true)) {
            let error = SourceDiagnostic::at(span, message.to_string());
            self.findings.errors.push(self.template.compiled.diagnostic(&error));
        }
    }

    fn warn(&mut self, code: Code, span: Span, message: impl fmt::Display) {
        if self.findings.warnings.len() < MAX_FINDINGS && self.reported.insert((span.start, false)) {
            let warning = SourceDiagnostic::at(span, message.to_string());
            self.findings.warnings.push(self.template.compiled.diagnostic(&warning).coded(code));
        }
    }

    /// Finds a check of `spec.replicas` that `kubectl scale` gets past.
    fn check_replicas(&mut self, outline: &Outline<'_>) {
        let required = declared(&outline.parts, REQUIRE).flat_map(|it| declared(&it.value, "spec"));
        let required = required.flat_map(|it| declared(&it.value, "replicas")).map(|it| it.span);
        // Where there are other outputs, a read may only pick the workloads that they are for.
        let only_denies = self.template.has(DENY) && !self.template.has(REQUIRE) && !self.template.mutates();
        let read = outline.reads.iter().filter_map(|read| match read.steps.as_slice() {
            [(Selector::Field("spec"), _), (Selector::Field("replicas"), span)] => {
                (only_denies && read.input == OBJECT).then_some(*span)
            }
            _ => None,
        });
        let kinds = &self.template.kinds.named;
        if let Some(span) = required.chain(read).next().filter(|_| misses_scale(kinds, kinds.iter())) {
            let warning = self.template.compiled.diagnostic(&SourceDiagnostic::at(span, SCALE_BYPASS));
            self.findings.warnings.push(warning.coded(Code::ScaleBypass));
        }
    }

    /// Finds the top-level fields that are no input and no output, and that nothing refers to.
    fn check_top_level(&mut self, outline: &Outline<'_>) {
        let known = || [REQUIRE, DENY, DEFAULTS, SET, MATCH].into_iter().chain(INPUTS);
        for part in &outline.parts {
            let Part::Field(field) = part else { continue };
            let Key::Name(name) = field.key else { continue };
            if outline.referenced.contains(name) || known().any(|it| it == name) {
                continue;
            }
            match nearest(name, known()) {
                Some(meant) => {
                    self.error(field.span, format!("nothing reads `{name}`; did you mean `{meant}`?"))
                }
                None => {
                    let advice = "rules for the object go under `require`, `defaults` or `set`";
                    self.warn(Code::NoEffect, field.span, format!("nothing reads `{name}`; {advice}"));
                }
            }
        }
    }
}

/// The way from the root of an object to a field. It displays as a denial spells it.
#[derive(Clone, Copy)]
enum Path<'p> {
    Root,
    Member(&'p Path<'p>, &'p str),
    /// An item by its key, or with `*` any item or member.
    Item(&'p Path<'p>, &'p str),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut text, mut steps, mut path) = (String::new(), Vec::new(), self);
        while let Self::Member(parent, _) | Self::Item(parent, _) = path {
            steps.push(std::mem::replace(&mut path, parent));
        }
        for step in steps.into_iter().rev() {
            match step {
                Self::Member(_, key) => crate::wording::push_key(&mut text, key),
                Self::Item(_, key) => text.push_str(&format!("[{}]", shortened(key, 64).escape_debug())),
                Self::Root => {}
            }
        }
        f.write_str(if text.is_empty() { "the object" } else { &text })
    }
}
