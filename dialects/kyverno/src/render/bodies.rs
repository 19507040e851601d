//! The body of a rule: its context, its preconditions, and one of `mutate`, `validate`, `generate` and `verifyImages`.

use std::sync::Arc;

use stile_api::kyverno;
use stile_cel_policy::embedded::Validations;
use stile_engine::model::{Class, Code};
use stile_engine::policy::Task;
use stile_engine::step::NormalizedStep;

use super::context::entries;
use super::mutate::mutation;
use super::validate::validation;
use super::{RuleContext, conditions, generate, images, targets};
use crate::normalized::images::ImageRule;
use crate::normalized::{Block, Conditions, Generation, Mutation, TargetMutation, Validation};

/// The one step of a rule. A rule that is invalid may have none.
pub(super) enum RuleBody {
    Mutation(Mutation),
    Background(Arc<dyn NormalizedStep>, Task),
    Validation(Option<Validation>),
    Images(ImageRule),
}

pub(super) fn render(
    rule: &kyverno::Rule,
    cel: Option<Validations>,
    field: &str,
    context: &mut RuleContext<'_>,
) -> RuleBody {
    let verifies_images = !rule.verify_images.is_empty();
    if !rule.image_extractors.is_empty() && !verifies_images {
        context.findings.flag(
            Code::NoEffect,
            format!("{field}.imageExtractors"),
            "has no effect: it is only for verifyImages",
        );
    }
    if !rule.report_properties.is_empty() {
        let message = "has no effect: Stile's reports have only properties of its own";
        context.findings.flag(Code::NoEffect, format!("{field}.reportProperties"), message);
    }
    let entries = entries(&rule.context, field, context);
    let preconditions = conditions::untyped(&rule.preconditions, &format!("{field}.preconditions"), context);
    let mutate = rule.mutate.as_ref().filter(|mutate| **mutate != kyverno::Mutation::default());
    let validate = rule.validate.as_ref().filter(|validate| **validate != kyverno::Validation::default());
    let generate = generate::given(rule);
    if verifies_images && (mutate.is_some() || validate.is_some() || generate.is_some()) {
        context
            .findings
            .error(format!("{field}.verifyImages"), "cannot stand beside mutate, validate or generate");
    }
    match (mutate, validate, generate) {
        (None, None, None) if verifies_images => {
            RuleBody::Images(images::render(rule, entries, preconditions, field, context))
        }
        (None, None, Some(written)) => {
            let body = generate::body(written, &format!("{field}.generate"), context);
            let task = generate::task(rule, written, &body, context.spec);
            RuleBody::Background(Arc::new(Generation { block: Block { entries, preconditions, body } }), task)
        }
        (Some(mutate), None, None) => {
            let field = format!("{field}.mutate");
            let body = mutation(
                &mutate.patch_strategic_merge,
                &mutate.patches_json6902,
                &mutate.foreach,
                &field,
                context,
            );
            if !mutate.targets.is_empty() {
                let targets = targets::render(&mutate.targets, &field, context);
                let task = targets::task(rule, &targets, context.spec);
                let block = Block { entries: Vec::new(), preconditions: Conditions::default(), body };
                let mutation = Mutation { block, optional_path: None };
                return RuleBody::Background(
                    Arc::new(TargetMutation { entries, preconditions, targets, mutation }),
                    task,
                );
            }
            let optional_path = context.controllers.map(|controllers| controllers.template.name_path());
            RuleBody::Mutation(Mutation { block: Block { entries, preconditions, body }, optional_path })
        }
        (None, Some(validate), None) => RuleBody::Validation(validation(
            (validate, cel),
            entries,
            preconditions,
            &format!("{field}.validate"),
            context,
        )),
        _ => {
            if !verifies_images {
                context.findings.error_of(
                    Class::Incomplete,
                    field,
                    "needs exactly one of mutate, validate and generate",
                );
            }
            RuleBody::Validation(None)
        }
    }
}
