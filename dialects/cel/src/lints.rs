//! Warnings about policies that load, but are unlikely to do what their author meant.

use std::any::Any;

use stile_cel::Program;
use stile_dialect::Findings;
use stile_dialect::lints::{Fields, warn_of_program, warn_of_replicas, written_rules};
use stile_engine::model::{Code, Diagnostic, Input, Mode, Operation, Source};
use stile_engine::policy::{CompiledPolicy, OnError, Rule};
use stile_engine::step::Condition;
use stile_lang::{Shape, SourceDiagnostic};

use crate::mutations::ATOMIC;
use crate::normalized::{Check, Conditions, Environment, Generation, Mutations, Patch, Validations};
use crate::programs::declare;

/// Each of these warnings keeps a copy of its program.
const MAX_ATOMIC_FIELDS: usize = 3;

pub(crate) fn warn(compiled: &CompiledPolicy, findings: &mut Findings) {
    for rule in written_rules(compiled.normalized()) {
        let validations = rule.steps_of::<Check>().next().map(|check| &check.validations);
        // A match condition on replicas only picks the workloads that must have something else.
        if warn_of_rule(compiled, rule, validations, findings).validates_replicas {
            warn_of_replicas(compiled, rule, findings);
        }
    }
    // Beside a rule for admission, a background rule has the same expressions.
    for background in
        compiled.normalized().background.iter().filter(|_| compiled.normalized().rules.is_empty())
    {
        warn_of_rule(compiled, &background.rule, None, findings);
    }
}

/// What the expressions of a rule were seen to do.
#[derive(Default)]
pub(crate) struct Seen {
    validates_replicas: bool,
    allows_for_no_object: bool,
}

/// Warns of the expressions in a rule's conditions and mutations, and in these validations of it.
pub(crate) fn warn_of_rule(
    compiled: &CompiledPolicy,
    rule: &Rule,
    validations: Option<&Validations>,
    findings: &mut Findings,
) -> Seen {
    let object = Fields::of_resources(compiled.normalized().resources_of(rule));
    let mut seen = Seen::default();
    for Conditions { environment, conditions } in rule.when.iter().flat_map(match_conditions) {
        let mut walk = Walk::new(environment, &object, &mut seen, findings);
        conditions.iter().for_each(|condition| drop(walk.expression(&condition.expression)));
    }
    for Mutations { preamble, patches } in rule.steps_of() {
        let mut walk = Walk::new(&preamble.environment, &object, &mut seen, findings);
        preamble.conditions.iter().for_each(|condition| drop(walk.expression(&condition.expression)));
        patches.iter().for_each(|patch| walk.patch(patch));
    }
    for Generation { conditions, environment, expressions } in rule.steps_of() {
        let mut walk = Walk::new(environment, &object, &mut seen, findings);
        conditions.conditions.iter().for_each(|condition| drop(walk.expression(&condition.expression)));
        expressions.iter().for_each(|source| drop(walk.expression(source)));
    }
    if let Some(Validations { preamble, validations, audit_annotations }) = validations {
        seen.validates_replicas = false;
        let mut walk = Walk::new(&preamble.environment, &object, &mut seen, findings);
        validations.iter().for_each(|validation| drop(walk.expression(&validation.expression)));
        let validates_replicas = walk.seen.validates_replicas;
        let messages = validations.iter().flat_map(|validation| &validation.message_expression);
        let others =
            preamble.conditions.iter().map(|it| &it.expression).chain(messages).chain(audit_annotations);
        others.for_each(|source| drop(walk.expression(source)));
        seen.validates_replicas = validates_replicas;
        if !preamble.environment.spares_deletions && !seen.allows_for_no_object {
            warn_of_deletion(compiled, rule, findings);
        }
    }
    seen
}

/// Warns of validations that read `object` on a DELETE, which has none.
fn warn_of_deletion(compiled: &CompiledPolicy, rule: &Rule, findings: &mut Findings) {
    let (policy, usage) = (compiled.normalized(), compiled.usage(&rule.field));
    if rule.operations.contains(&Operation::Delete)
        && policy.on_error == OnError::Deny
        && policy.modes_of(rule).contains(&Mode::Enforce)
        && usage.depends_on(Input::Object, &[])
        && ![Input::Operation, Input::OldObject].into_iter().any(|input| usage.depends_on(input, &[]))
    {
        let warning = "runs on DELETE, where `object` is null, so each DELETE ends in an error and is denied; \
            read `oldObject`, or limit the rule to CREATE and UPDATE";
        findings.flag(Code::BlocksDelete, &rule.field, warning);
    }
}

fn match_conditions(condition: &Condition) -> Vec<&Conditions> {
    match condition {
        Condition::All(parts) => parts.iter().flat_map(match_conditions).collect(),
        Condition::Custom(test) => Vec::from_iter((&**test as &dyn Any).downcast_ref()),
        _ => Vec::new(),
    }
}

/// Follows the expressions that share an environment through Kubernetes' schema.
struct Walk<'w> {
    environment: &'w Environment,
    globals: Fields,
    names: Vec<&'w str>,
    variables: Vec<Fields>,
    seen: &'w mut Seen,
    findings: &'w mut Findings,
}

impl<'w> Walk<'w> {
    fn new(
        environment: &'w Environment,
        object: &Fields,
        seen: &'w mut Seen,
        findings: &'w mut Findings,
    ) -> Self {
        let object = if environment.has_autogen { Fields::of_kind("", "v1", "Pod") } else { object.clone() };
        let globals = Fields::default()
            .with("object", object.clone())
            .with("oldObject", object)
            .with("namespaceObject", Fields::of_kind("", "v1", "Namespace"));
        let mut walk =
            Self { environment, globals, names: Vec::new(), variables: Vec::new(), seen, findings };
        for variable in &environment.variables {
            let shape = walk.expression(&variable.expression).map(|(_, shape)| shape);
            walk.variables.push(shape.unwrap_or_default());
            walk.names.push(&variable.name);
        }
        walk
    }

    /// Warns of the misspelt paths in an expression, and gives it with the shape of its result.
    fn expression(&mut self, source: &Source) -> Option<(Program, Fields)> {
        let program = declare(&source.text, self.environment, Some(&self.names)).ok()?;
        self.seen.validates_replicas |= program.reads().keys.contains(&"replicas");
        self.seen.allows_for_no_object |= program.allows_for_null("object");
        let shape = warn_of_program(source, self.findings, |slips| {
            program.follow(&self.globals, &self.variables, slips)
        });
        Some((program, shape))
    }

    fn patch(&mut self, patch: &Patch) {
        let (Patch::ApplyConfiguration(source) | Patch::JsonPatch(source)) = patch;
        let Some((program, _)) = self.expression(source) else { return };
        // The types in the value of a JSONPatch may have any name.
        if matches!(patch, Patch::JsonPatch(_)) {
            return;
        }
        let mut atomic = Vec::new();
        warn_of_program(source, self.findings, |slips| {
            for field in program.struct_fields() {
                let keys = ["object"].into_iter().chain(field.type_name.split('.').skip(1));
                let parent = keys.fold(self.globals.clone(), |parent, key| {
                    let member = parent.member(key).unwrap_or_default();
                    if member.is_list() { member.item() } else { member }
                });
                parent.select(field.name, field.span, slips);
                if parent.has_atomic(field.name) {
                    atomic.push(SourceDiagnostic::at(field.span, format!("`{}` {ATOMIC}", field.name)));
                }
            }
        });
        let warnings = atomic.iter().take(MAX_ATOMIC_FIELDS).map(|it| Diagnostic::in_source(source, it));
        self.findings.warnings.extend(warnings);
    }
}
