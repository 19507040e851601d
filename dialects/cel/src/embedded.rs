//! The CEL in Kyverno's ClusterPolicy and Policy: `validate.cel`, `celPreconditions` and
//! `webhookConfiguration.matchConditions`. It has Kubernetes' libraries and variables.

use stile_api::cel::MatchCondition;
use stile_api::kyverno::CelValidation;
use stile_dialect::{Findings, Place};
use stile_engine::model::{Class, Code};
use stile_engine::policy::{CompiledPolicy, Rule};
use stile_engine::step::Condition;

use crate::normalized::Environment;
use crate::render::expressions;

pub use crate::normalized::Validations;
pub use crate::validations::{CompiledValidations, Verdict};

/// What the rule around some CEL is like.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    /// Whether the rule is the copy of one about Pods, for their controllers.
    pub is_for_controllers: bool,
    /// Whether the rule runs on DELETE without naming it.
    pub spares_deletions: bool,
    /// Whether the policy's `failurePolicy` is `Ignore`.
    pub ignores_errors: bool,
}

impl Surroundings {
    fn environment(self) -> Environment {
        Environment {
            has_autogen: self.is_for_controllers,
            spares_deletions: self.spares_deletions,
            ..Environment::default()
        }
    }

    /// Renders the list of match conditions at `field`. None if it is empty.
    pub fn conditions(
        self,
        given: &[MatchCondition],
        field: &str,
        findings: &mut Findings,
    ) -> Option<Condition> {
        expressions::test(expressions::conditions(given, field, findings), self.environment())
    }

    /// Renders the `validate.cel` of the rule at `rule`, and its `celPreconditions`. Those come back as a condition,
    /// unless they must be tested for each of the parameters. `message` is the rule's own.
    pub fn validations(
        self,
        (cel, message): (&CelValidation, Option<&str>),
        preconditions: &[MatchCondition],
        rule: &str,
        findings: &mut Findings,
    ) -> (Validations, Option<Condition>) {
        let field = format!("{rule}.validate.cel");
        if cel.expressions.is_empty() {
            findings.error_of(Class::Incomplete, &field, "needs at least one of expressions");
        }
        if cel.param_kind.is_some() && cel.param_ref.is_none() {
            findings.error_of(Class::Incomplete, &field, "needs a paramRef for its paramKind");
        }
        if cel.generate == Some(true) {
            findings.flag(
                Code::NoEffect,
                format!("{field}.generate"),
                "has no effect: Stile runs the rule itself",
            );
        }
        expressions::warn_of_audit_annotations(&cel.audit_annotations, &field, findings);
        let environment = Environment {
            params: expressions::params(cel.param_kind.as_ref(), cel.param_ref.as_ref(), &field, findings),
            variables: expressions::variables(&cel.variables, &field, findings),
            ..self.environment()
        };
        let conditions =
            expressions::conditions(preconditions, &format!("{rule}.celPreconditions"), findings);
        let (preamble, when) = expressions::preamble(environment, conditions, self.ignores_errors);
        let validations =
            expressions::validations(&cel.expressions, &format!("{field}.expressions"), message);
        (Validations { preamble, validations, audit_annotations: Vec::new() }, when)
    }
}

/// Warns of the expressions in a rule's conditions, and in these validations of it.
pub fn lint(
    compiled: &CompiledPolicy,
    rule: &Rule,
    validations: Option<&Validations>,
    findings: &mut Findings,
) {
    crate::lints::warn_of_rule(compiled, rule, validations, findings);
}

/// How the text of a field is read, if these keys lead to an expression.
pub fn place(keys: &[&str]) -> Option<Place> {
    matches!(keys.last(), Some(&("expression" | "messageExpression" | "valueExpression")))
        .then_some(Place::Cel)
}
