//! Kyverno's ImageValidatingPolicy and NamespacedImageValidatingPolicy.

use std::sync::Arc;

use stile_api::cel::{
    CosignAttestor, CosignKey, ImageValidatingSpec, KeylessIdentity, NamedAttestor, ValidationAction,
};
use stile_dialect::components::is_a_replica_set_of_a_deployment;
use stile_dialect::images::{check_attestor, check_hash, given, key_signer, registry_access, strong_hash};
use stile_dialect::kyverno::with_ephemeral_containers;
use stile_dialect::{Findings, LoadContext};
use stile_engine::model::{Attestor, Class, Identity, Log, Signer, Source};
use stile_engine::policy::{Action, Policy, Rule};
use stile_engine::step::Condition;
use stile_lang::go_regex::quote_meta;

use super::expressions::named;
use super::kyverno::{refuse, validating};
use crate::normalized::{Check, ImagePinning, ImageSetup, Named};

/// The short names that cosign has for some values of `predicateType`.
const PREDICATE_TYPES: [(&str, &str); 10] = [
    ("custom", "https://cosign.sigstore.dev/attestation/v1"),
    ("cyclonedx", "https://cyclonedx.org/bom"),
    ("link", "https://in-toto.io/Link/v1"),
    ("openvex", "https://openvex.dev/ns"),
    ("slsaprovenance", "https://slsa.dev/provenance/v0.2"),
    ("slsaprovenance02", "https://slsa.dev/provenance/v0.2"),
    ("slsaprovenance1", "https://slsa.dev/provenance/v1"),
    ("spdx", "https://spdx.dev/Document"),
    ("spdxjson", "https://spdx.dev/Document"),
    ("vuln", "https://cosign.sigstore.dev/attestation/vuln/v1"),
];

pub(crate) fn render(spec: ImageValidatingSpec, context: &mut LoadContext<'_>) -> Policy {
    let (requirements, actions) =
        (spec.validation_configurations.clone().unwrap_or_default(), &spec.validating.validation_actions);
    let denies = actions.is_empty() || actions.contains(&ValidationAction::Deny);
    let pins = requirements.mutate_digest != Some(false);
    let place = (context.header, context.settings);
    let findings = &mut *context.findings;
    let mut setup = ImageSetup {
        lists: named(spec.images.iter().map(|it| (&it.name, &it.expression)), "spec.images", findings),
        access: registry_access(spec.credentials.as_ref(), "spec.credentials", place, findings),
        // A policy that does not deny writes no digest, so it cannot miss the ones that it would have written.
        needs_digest: requirements.verify_digest != Some(false) && (denies || !pins),
        needs_attestor: requirements.required != Some(false) && !spec.attestors.is_empty(),
        ..ImageSetup::default()
    };
    add_matches(&spec, &mut setup, findings);
    add_attestations(&spec, &mut setup, findings);
    for (position, each) in spec.attestors.iter().enumerate() {
        add_attestor(each, &format!("spec.attestors[{position}]"), &mut setup, findings);
    }
    let mut policy = Policy { denies_over_limit: true, ..validating(spec.validating, Some(setup), context) };
    // A stored object gets no digest, so a scan has only the check.
    if pins && denies && !context.settings.is_for_a_scan {
        policy.rules.extend(policy.rules.first().and_then(pinning));
    }
    policy
}

/// The mutation that writes the digests for a check.
fn pinning(check: &Rule) -> Option<Rule> {
    let pinning = ImagePinning { check: check.steps_of::<Check>().next()?.clone() };
    // A Deployment would not know a ReplicaSet for its own if the template of that had changed.
    let when = check.when.iter().cloned().chain([is_a_replica_set_of_a_deployment().negated()]);
    Some(Rule {
        name: Some("mutateDigest".to_owned()),
        resources: check.resources.clone().map(with_ephemeral_containers),
        when: Some(Condition::All(when.collect())),
        operations: check.operations.iter().copied().filter(|it| it.can_be_patched()).collect(),
        action: Action::Mutate(vec![Arc::new(pinning)]),
        ..check.clone()
    })
}

fn add_matches(spec: &ImageValidatingSpec, setup: &mut ImageSetup, findings: &mut Findings) {
    for (position, each) in spec.match_image_references.iter().enumerate() {
        let field = format!("spec.matchImageReferences[{position}]");
        match (given(&each.glob), given(&each.expression)) {
            (Some(glob), None) if glob.contains(['{', '[', '\\']) => {
                let message = "Stile has only the wildcards * and ?; list each choice, or use an expression";
                findings.error_of(Class::Unsupported, format!("{field}.glob"), message);
            }
            (Some(glob), None) => setup.globs.push(glob),
            (None, Some(text)) => setup.filters.push(Source::new(format!("{field}.expression"), text)),
            _ => findings.error_of(Class::Incomplete, field, "needs exactly one of glob and expression"),
        }
    }
}

fn add_attestations(spec: &ImageValidatingSpec, setup: &mut ImageSetup, findings: &mut Findings) {
    for (position, each) in spec.attestations.iter().enumerate() {
        let field = format!("spec.attestations[{position}]");
        match (&each.intoto, &each.referrer) {
            (_, Some(_)) => refuse(&format!("{field}.referrer"), findings),
            (None, None) => findings.error_of(Class::Incomplete, field, "needs intoto"),
            (Some(intoto), None) => {
                let known = PREDICATE_TYPES.into_iter().find(|(short, _)| *short == intoto.type_);
                let of_type = known.map_or(intoto.type_.as_str(), |(_, long)| long);
                if setup.attestations.insert(each.name.clone(), of_type.to_owned()).is_some() {
                    findings.error(format!("{field}.name"), "must differ from the other names in the list");
                }
            }
        }
    }
}

fn add_attestor(written: &NamedAttestor, field: &str, setup: &mut ImageSetup, findings: &mut Findings) {
    let cosign = match (&written.cosign, &written.notary) {
        (_, Some(_)) => return refuse(&format!("{field}.notary"), findings),
        (None, None) => return findings.error_of(Class::Incomplete, field, "needs cosign"),
        (Some(cosign), None) => cosign,
    };
    let (name_field, field) = (format!("{field}.name"), format!("{field}.cosign"));
    if refuse_unsupported(cosign, &field, findings) {
        return;
    }
    let Some(signer) = findings.accept(&field, signer(cosign)) else { return };
    let (logs, source) =
        (cosign.ctlog.clone().unwrap_or_default(), cosign.source.clone().unwrap_or_default());
    let key = cosign.key.clone().unwrap_or_default();
    let attestor = Attestor {
        signer,
        hash: strong_hash(&key.hash_algorithm),
        annotations: cosign.annotations.clone(),
        repository: given(&source.repository),
        signature_log: Log {
            is_ignored: logs.insecure_ignore_tlog == Some(true),
            key: given(&logs.rekor_pub_key),
        },
        certificate_log: Log {
            is_ignored: logs.insecure_ignore_sct == Some(true),
            key: given(&logs.ct_log_pub_key),
        },
    };
    check_hash(&key.hash_algorithm, format!("{field}.key.hashAlgorithm"), findings);
    match given(&key.expression).map(|text| Source::new(format!("{field}.key.expression"), text)) {
        Some(expression) => setup.keys.push(Named { name: written.name.clone(), expression }),
        None => check_attestor(&attestor, |_| false, &field, findings),
    }
    if setup.attestors.insert(written.name.clone(), attestor).is_some() {
        findings.error(name_field, "must differ from the other names in the list");
    }
}

/// Refuses each field that Stile cannot run, and says whether there is any.
fn refuse_unsupported(cosign: &CosignAttestor, field: &str, findings: &mut Findings) -> bool {
    let (source, logs) = (cosign.source.as_ref(), cosign.ctlog.as_ref());
    let fields = [
        ("certificate", cosign.certificate.is_some()),
        ("tuf", cosign.tuf.is_some()),
        ("ctlog.tsaCertChain", logs.is_some_and(|it| given(&it.tsa_cert_chain).is_some())),
        ("source.PullSecrets", source.is_some_and(|it| it.pull_secrets.is_some())),
        ("source.tagPrefix", source.is_some_and(|it| given(&it.tag_prefix).is_some())),
    ];
    for (name, _) in fields.iter().filter(|(_, is_given)| *is_given) {
        refuse(&format!("{field}.{name}"), findings);
    }
    fields.iter().any(|(_, is_given)| *is_given)
}

fn signer(cosign: &CosignAttestor) -> Result<Signer, &'static str> {
    match (&cosign.key, &cosign.keyless) {
        (Some(CosignKey { data, kms, expression, .. }), None) => {
            match (given(data), given(kms), given(expression)) {
                (Some(text), None, None) | (None, Some(text), None) => Ok(key_signer(&text)),
                (None, None, Some(_)) => Ok(Signer::Key(String::new())),
                _ => Err("needs exactly one of data, expression and kms in its key"),
            }
        }
        (None, Some(keyless)) => Ok(Signer::Keyless {
            identities: keyless.identities.iter().map(identity).collect(),
            roots: given(&keyless.roots),
        }),
        _ => Err("needs exactly one of key and keyless"),
    }
}

/// Here a subject and an issuer have no wildcards, and a regex takes their place.
fn identity(written: &KeylessIdentity) -> Identity {
    let regex = |regex, exact| given(regex).or(given(exact).map(|text| format!("^{}$", quote_meta(&text))));
    Identity {
        subject_regex: regex(&written.subject_reg_exp, &written.subject),
        issuer_regex: regex(&written.issuer_reg_exp, &written.issuer),
        ..Identity::default()
    }
}
