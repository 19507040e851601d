//! The body of a rule: its context, its preconditions, and either `mutate` or `validate`.

use stile_api::kyverno;
use stile_cel_policy::embedded::Validations;
use stile_engine::model::{Class, Code};

use super::context::entries;
use super::mutate::mutation;
use super::validate::validation;
use super::{RuleContext, conditions};
use crate::normalized::{Block, Mutation, Validation};

/// The one step of a rule. A rule that is invalid may have none.
pub(super) enum RuleBody {
    Mutation(Option<Mutation>),
    Validation(Option<Validation>),
}

pub(super) fn render(
    rule: &kyverno::Rule,
    cel: Option<Validations>,
    field: &str,
    context: &mut RuleContext<'_>,
) -> RuleBody {
    let is_refused = context.refuse(format!("{field}.generate"), &rule.generate)
        | context.refuse(format!("{field}.verifyImages"), &rule.verify_images);
    if super::is_given(&rule.image_extractors) && !is_refused {
        context.findings.flag(
            Code::NoEffect,
            format!("{field}.imageExtractors"),
            "has no effect: it is only for verifyImages",
        );
    }
    let entries = entries(&rule.context, field, context);
    let preconditions = conditions::untyped(&rule.preconditions, &format!("{field}.preconditions"), context);
    let mutate = rule.mutate.as_ref().filter(|mutate| **mutate != kyverno::Mutation::default());
    match (mutate, rule.validate.as_ref().filter(|validate| **validate != kyverno::Validation::default())) {
        (Some(mutate), None) => {
            let field = format!("{field}.mutate");
            if context.refuse(format!("{field}.targets"), &mutate.targets) {
                return RuleBody::Mutation(None);
            }
            let body = mutation(
                &mutate.patch_strategic_merge,
                &mutate.patches_json6902,
                &mutate.foreach,
                &field,
                context,
            );
            let optional_path = context.controllers.map(|controllers| controllers.template.name_path());
            RuleBody::Mutation(Some(Mutation {
                block: Block { entries, preconditions, body },
                optional_path,
            }))
        }
        (None, Some(validate)) => RuleBody::Validation(validation(
            (validate, cel),
            entries,
            preconditions,
            &format!("{field}.validate"),
            context,
        )),
        _ => {
            if !is_refused {
                context.findings.error_of(
                    Class::Incomplete,
                    field,
                    "needs exactly one of mutate and validate",
                );
            }
            RuleBody::Validation(None)
        }
    }
}
