//! A template's program, and the policy of one instance.

use std::fmt;
use std::sync::Arc;

use serde_json::{Value, json};
use stile_cue::outline::Selector;
use stile_cue::{Arena, Options, Program};
use stile_dialect::{Findings, Header};
use stile_engine::model::{Operation, ResourceRule, Source, items, member};
use stile_engine::policy::{Action, Policy, Rule, Semantics};
use stile_engine::step::{Compiled, Compiler, NormalizedStep};
use stile_lang::tally;

use crate::inputs::{INPUTS, OBJECT, OLD_OBJECT, PARAMETERS, REQUEST};
use crate::kinds::Kinds;
use crate::{DEFAULTS, DENY, Instance, MATCH, REQUIRE, SET, omitted};

const SEMANTICS: Semantics =
    Semantics { hides_managed_fields: true, repeats_until_settled: true, ..Semantics::PLAIN };

/// A valid template, whose program all its instances share.
pub struct Template {
    pub(crate) name: String,
    pub(crate) kinds: Kinds,
    pub(crate) compiled: Compiled<Program>,
    /// The inputs that the program declares and reads. No other is fetched.
    pub(crate) inputs: Vec<&'static str>,
    /// The outputs that the program may give.
    outputs: Vec<&'static str>,
    /// The members of `request` that the program reads. None stands for all of them.
    request_reads: Vec<Option<String>>,
    /// The fields that the program reads from an object, and that the API server leaves out when they are false.
    pub(crate) omitted_reads: Vec<&'static str>,
}

impl Template {
    /// Compiles the `kinds` and the `cue` of a PolicyTemplate.
    pub fn compile(name: &str, kinds: Vec<String>, cue: String, findings: &mut Findings) -> Option<Self> {
        let (kinds, source) = (Kinds::read(kinds, findings), Source::new("spec.cue", cue));
        let (mut compiler, options) =
            (Compiler::default(), Options { inputs: &INPUTS, ..Options::default() });
        let compiled = compiler.program(&source, |text| Program::compile(text, options));
        findings.errors.append(&mut compiler.errors);
        let compiled = compiled?;
        let program = &compiled.program;
        let inputs: Vec<_> =
            INPUTS.into_iter().filter(|it| program.declares(it) && program.mentions(it)).collect();
        let outputs =
            [DEFAULTS, SET, REQUIRE, DENY, MATCH].into_iter().filter(|it| program.may_define(&[it]));
        let outputs: Vec<_> = outputs.collect();
        if let Err(error) = tally::evaluating(|budget| program.check(&inputs, budget)) {
            findings.errors.push(compiled.diagnostic(&error));
        }
        let chains = if inputs.contains(&REQUEST) { program.reads(REQUEST) } else { Vec::new() };
        let request_reads = chains.iter().map(|chain| chain.first().map(|it| (*it).to_owned())).collect();
        let omitted_reads = omitted_reads(program);
        let template =
            Self { name: name.to_owned(), kinds, compiled, inputs, outputs, request_reads, omitted_reads };
        if !template.mutates() && !template.checks() {
            findings.error(
                &source.field,
                "has none of `defaults`, `set`, `require` and `deny`, so it does nothing",
            );
        }
        Some(template)
    }

    /// Whether the program may give this output.
    pub(crate) fn has(&self, output: &str) -> bool {
        self.outputs.contains(&output)
    }

    /// Whether the program reads this input.
    pub(crate) fn reads(&self, input: &str) -> bool {
        self.inputs.contains(&input)
    }

    /// Whether the program may read this member of `request`.
    pub(crate) fn reads_of_request(&self, member: &str) -> bool {
        self.request_reads.iter().any(|read| read.as_ref().is_none_or(|own| own == member))
    }

    pub(crate) fn mutates(&self) -> bool {
        self.has(DEFAULTS) || self.has(SET)
    }

    pub(crate) fn checks(&self) -> bool {
        self.has(REQUIRE) || self.has(DENY)
    }

    /// The policy of an instance, whose parameters have been held to the template's schema.
    pub fn render(self: &Arc<Self>, parameters: Value, header: &Header) -> Policy {
        tally::add(stile_lang::footprint(&parameters));
        let parameters = Arc::new(parameters);
        let step = |is_check| -> Vec<Arc<dyn NormalizedStep>> {
            vec![Arc::new(Instance { template: self.clone(), parameters: parameters.clone(), is_check })]
        };
        let actions = [
            self.mutates().then(|| Action::Mutate(step(false))),
            self.checks().then(|| Action::Check(step(true))),
        ];
        let mut policy = policy(header, &self.name, &self.kinds, actions);

        // What is computed from the object, such as a mirror's images, must have the last word over a constant.
        policy.order.phase = 2 * policy.order.phase + u8::from(self.reads(OBJECT));

        // A check follows a Pod to its ephemeral containers by itself.
        let writes = |output| self.compiled.program.may_define(&[output, "spec", "ephemeralContainers"]);
        if self.kinds.has_pods() && (writes(DEFAULTS) || writes(SET)) {
            for rule in policy.rules.iter_mut().filter(|rule| !rule.is_mutation()) {
                rule.resources.clone_from(&policy.scope.resources);
            }
            let debugging = ResourceRule::glob("", "*", "Pod", "ephemeralcontainers");
            policy.scope.resources.get_or_insert_default().push(debugging);
        }
        policy
    }

    /// The program's `match` for these parameters, if it has one. It may read no other input. Parameters that conflict
    /// with what the program says of them are an error here, and not in every request.
    pub fn match_for(&self, parameters: &Value, findings: &mut Findings) -> Option<Value> {
        if !self.has(MATCH) && !self.reads(PARAMETERS) {
            return None;
        }
        let bindings = self.bind_only(parameters);
        let exported = tally::evaluating(|budget| {
            let arena = Arena::default();
            let cue = self.compiled.program.evaluate(&arena, &bindings, budget)?;
            let term = if self.has(MATCH) { cue.field(MATCH)? } else { None };
            term.map(|term| cue.export(term)).transpose()
        });
        exported.map_err(|error| findings.errors.push(self.compiled.diagnostic(&error))).ok()?
    }

    /// What the template's policies select, which [`outline`] reads. An instance's status keeps it, so later releases
    /// must be able to read it.
    pub fn selection(&self) -> Value {
        json!({"name": self.name, "kinds": self.kinds.written, "mutates": self.mutates(), "checks": self.checks()})
    }
}

fn omitted_reads(program: &Program) -> Vec<&'static str> {
    let outline = tally::evaluating(|budget| program.outline(&[OBJECT, OLD_OBJECT], budget));
    let steps = outline.iter().flat_map(|outline| &outline.reads).flat_map(|read| &read.steps);
    omitted::among(steps.filter_map(|(selector, _)| match selector {
        Selector::Field(name) | Selector::Index(name) => Some(*name),
        Selector::Any | Selector::Call(_) => None,
    }))
}

/// It displays as its name.
impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl fmt::Debug for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// The policy that a [selection](Template::selection) stands for. Its rules have no steps.
pub fn outline(header: &Header, selection: &Value) -> Policy {
    let kinds = items(member(selection, "kinds")).iter().filter_map(Value::as_str).map(str::to_owned);
    let kinds = Kinds::read(kinds.collect(), &mut Findings::default());
    // Both rules select the same, so one stands for them.
    let has_check = member(selection, "checks") == true;
    let action = if has_check { Action::Check(Vec::new()) } else { Action::Mutate(Vec::new()) };
    policy(header, member(selection, "name").as_str().unwrap_or_default(), &kinds, [Some(action), None])
}

fn policy(header: &Header, name: &str, kinds: &Kinds, actions: [Option<Action>; 2]) -> Policy {
    let mut policy = header.outline(&SEMANTICS);
    policy.scope.resources = Some(kinds.resources());
    let rule = |action| Rule {
        name: Some(name.to_owned()),
        when: kinds.spare_components(),
        ..Rule::new("spec.template", vec![Operation::Create, Operation::Update], action)
    };
    policy.rules = actions.into_iter().flatten().map(rule).collect();
    policy
}
