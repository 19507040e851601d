//! A rule's `verifyImages` and `imageExtractors`.

use std::collections::BTreeMap;
use std::sync::Arc;

use stile_api::kyverno::{self, ImageExtractor, ImageVerification, VerificationType};
use stile_dialect::components::is_a_replica_set_of_a_deployment;
use stile_dialect::images::given;
use stile_dialect::kyverno::with_ephemeral_containers;
use stile_engine::model::{Claim, Class, Source};
use stile_engine::policy::{Action, Rule};
use stile_engine::step::Condition;

use super::{RuleContext, attestors, conditions, validate};
use crate::normalized::images::{
    Attestation, AttestorSet, Extractor, ImageCheck, ImagePinning, ImageRequirements, ImageRule, Proof,
};
use crate::normalized::{Conditions, ContextEntry};

pub(super) fn render(
    rule: &kyverno::Rule,
    entries: Vec<ContextEntry>,
    preconditions: Conditions,
    field: &str,
    context: &mut RuleContext<'_>,
) -> ImageRule {
    let numbered = rule.verify_images.iter().enumerate();
    let checks: Vec<_> = numbered
        .map(|(position, it)| check(it, format!("{field}.verifyImages[{position}]"), context))
        .collect();
    let pins = checks.iter().any(|check| check.requirements.pins);
    let mut extractors = BTreeMap::new();
    for (kind, written) in &rule.image_extractors {
        let field = format!("{field}.imageExtractors[{kind}]");
        if written.is_empty() {
            context.findings.error_of(Class::Incomplete, &field, "needs at least one path");
        }
        let numbered = written.iter().enumerate();
        let rendered =
            numbered.map(|(position, it)| extractor(it, &format!("{field}[{position}]"), pins, context));
        extractors.insert(kind.clone(), rendered.collect());
    }
    ImageRule { entries, preconditions, extractors, checks, warns: context.spec.emit_warning == Some(true) }
}

/// The mutation that writes the digests for a rule that checks images, if that wants any.
pub(super) fn pinning(rule: &Rule) -> Option<Rule> {
    let images = rule.steps_of::<ImageRule>().next()?.clone();
    if !images.checks.iter().any(|check| check.requirements.pins && check.may_enforce()) {
        return None;
    }
    // A Deployment would not know a ReplicaSet for its own if the template of that had changed.
    let when = rule.when.iter().cloned().chain([is_a_replica_set_of_a_deployment().negated()]);
    Some(Rule {
        resources: rule.resources.clone().map(with_ephemeral_containers),
        when: Some(Condition::All(when.collect())),
        action: Action::Mutate(vec![Arc::new(ImagePinning(images))]),
        ..rule.clone()
    })
}

fn extractor(written: &ImageExtractor, field: &str, pins: bool, context: &mut RuleContext<'_>) -> Extractor {
    let query = given(&written.jmes_path).map(|text| Source::new(format!("{field}.jmesPath"), text));
    if let Some(query) = query.as_ref().filter(|_| pins) {
        context
            .findings
            .error(&query.field, "needs mutateDigest: false, since no digest can be written back through it");
    }
    let path = format!("{}/{}", written.path, written.value.as_deref().unwrap_or_default());
    if path.trim_matches(['/', ' ']).is_empty() {
        context.findings.error(format!("{field}.path"), "must have a key");
    }
    Extractor { path, query }
}

fn check(written: &ImageVerification, field: String, context: &mut RuleContext<'_>) -> ImageCheck {
    let list = |name: &str, texts: &[String]| {
        Vec::from_iter(
            texts
                .iter()
                .enumerate()
                .map(|(position, it)| Source::new(format!("{field}.{name}[{position}]"), it)),
        )
    };
    let mut images = list("imageReferences", &written.image_references);
    images.extend(given(&written.image).map(|text| Source::new(format!("{field}.image"), text)));
    if images.is_empty() {
        context.findings.error_of(Class::Incomplete, &field, "needs at least one of imageReferences");
    }
    let is_notary = written.type_ == Some(VerificationType::Notary);
    if is_notary {
        let message = format!(
            "Stile cannot verify Notary's signatures, so it refuses the whole policy for its rule `{}`",
            context.name
        );
        context.findings.error_of(Class::Unsupported, format!("{field}.type"), message);
    }
    let (enforces_where, enforces) = validate::enforcement(written.failure_action, &[], &field, context);
    let check = ImageCheck {
        skipped: list("skipImageReferences", &written.skip_image_references),
        images,
        requirements: requirements(written, &field, context),
        proof: if is_notary { Proof::default() } else { proof(written, &field, context) },
        enforces_where,
        enforces,
        field,
    };
    // Whoever forgets failureAction would otherwise believe that unsigned images are kept out.
    if check.requirements.pins && !check.may_enforce() {
        let message =
            "must be false in a check that only audits; set `failureAction: Enforce` to refuse images";
        context.findings.latent(format!("{}.mutateDigest", check.field), message);
    }
    check
}

fn requirements(
    written: &ImageVerification,
    field: &str,
    context: &mut RuleContext<'_>,
) -> ImageRequirements {
    let takes_any_bundle = written.type_ == Some(VerificationType::SigstoreBundle);
    ImageRequirements {
        pins: written.mutate_digest != Some(false),
        needs_digest: written.verify_digest != Some(false),
        needs_attestors: written.required != Some(false),
        uses_cache: written.use_cache != Some(false),
        signature: if takes_any_bundle { Claim::SignatureOrBundle } else { Claim::Signature },
        access: context.registry_access(written.image_registry_credentials.as_ref(), field),
    }
}

fn proof(written: &ImageVerification, field: &str, context: &mut RuleContext<'_>) -> Proof {
    let mut attestors = attestors::sets(&written.attestors, field, written, context);
    let old_form = attestors::old_form(written, field, context);
    let mut attestations = Vec::new();
    for (position, each) in written.attestations.iter().enumerate() {
        let field = format!("{field}.attestations[{position}]");
        let mut own = attestors::sets(&each.attestors, &field, written, context);
        own.extend(old_form.clone());
        attestations.push(attestation(
            each,
            if own.is_empty() { attestors.clone() } else { own },
            &field,
            context,
        ));
    }
    attestors.extend(old_form.filter(|_| attestations.is_empty()));
    let denial = written.validate.as_ref().and_then(|validate| {
        let field = format!("{field}.validate");
        let conditions = conditions::untyped(
            &validate.deny.as_ref()?.conditions,
            &format!("{field}.deny.conditions"),
            context,
        );
        let message =
            given(&validate.message).unwrap_or("it meets the conditions of `validate.deny`".to_owned());
        Some((conditions, Source::new(format!("{field}.message"), message)))
    });
    Proof { attestors, attestations, denial }
}

fn attestation(
    written: &kyverno::Attestation,
    attestors: Vec<AttestorSet>,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Attestation {
    if attestors.is_empty() {
        context.findings.error_of(
            Class::Incomplete,
            field,
            "needs attestors, since anybody can attest anything",
        );
    }
    let predicate_type = given(&written.type_).or(given(&written.predicate_type));
    if predicate_type.is_none() {
        context.findings.error(format!("{field}.type"), "is required");
    }
    let mut conditions = Vec::new();
    for (position, each) in written.conditions.iter().enumerate() {
        conditions.push(conditions::typed(
            &Some(each.clone()),
            &format!("{field}.conditions[{position}]"),
            context,
        ));
    }
    let predicate_type = Source::new(format!("{field}.type"), predicate_type.unwrap_or_default());
    Attestation { name: given(&written.name), predicate_type, attestors, conditions }
}
