//! The `attestors` of `verifyImages`.

use stile_api::kyverno::{self, ImageVerification, KeyAttestor, KeylessAttestor};
use stile_dialect::images::{check_attestor, check_hash, each_key, given};
use stile_dialect::schema;
use stile_engine::model::{Attestor, Class, Signer};

use super::RuleContext;
use crate::normalized::Data;
use crate::normalized::images::{AttestorEntry, AttestorSet};

/// How deeply sets may stand inside each other.
const MAX_NESTING: usize = 8;

/// Renders the list `attestors` of the map at `parent`, which is or lies in `check`.
pub(super) fn sets(
    written: &[kyverno::AttestorSet],
    parent: &str,
    check: &ImageVerification,
    context: &mut RuleContext<'_>,
) -> Vec<AttestorSet> {
    let numbered = written.iter().enumerate();
    numbered
        .map(|(position, it)| set(it, &format!("{parent}.attestors[{position}]"), check, 0, context))
        .collect()
}

/// The set that the oldest policies write as `key`, or as `issuer` and `subject`.
pub(super) fn old_form(
    check: &ImageVerification,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<AttestorSet> {
    let mut attestor = kyverno::Attestor::default();
    if given(&check.key).is_some() {
        attestor.keys.insert(KeyAttestor::default()).public_keys.clone_from(&check.key);
    } else {
        given(&check.issuer).or(given(&check.subject))?;
        let keyless = attestor.keyless.insert(KeylessAttestor::default());
        (keyless.issuer, keyless.subject) = (check.issuer.clone(), check.subject.clone());
        keyless.additional_extensions.clone_from(&check.additional_extensions);
    }
    Some(AttestorSet { count: None, entries: vec![one(attestor, field, check, context)] })
}

fn set(
    written: &kyverno::AttestorSet,
    field: &str,
    check: &ImageVerification,
    depth: usize,
    context: &mut RuleContext<'_>,
) -> AttestorSet {
    let count = written.count.filter(|count| *count > 0).map(|count| count as usize);
    if written.entries.is_empty() {
        context.findings.error_of(Class::Incomplete, field, "needs at least one of entries");
    } else if count
        .is_some_and(|count| count > written.entries.iter().map(attestors_in).fold(0, usize::saturating_add))
    {
        context.findings.error(format!("{field}.count"), "is more than the number of entries");
    }
    let mut entries = Vec::new();
    for (position, entry) in written.entries.iter().enumerate() {
        let field = format!("{field}.entries[{position}]");
        entries.extend(match (&entry.attestor, &entry.keys, &entry.keyless) {
            _ if context.refuse(format!("{field}.certificates"), &entry.certificates) => None,
            (Some(_), None, None) => nested(entry, &format!("{field}.attestor"), check, depth + 1, context),
            _ => Some(one(entry.clone(), &field, check, context)),
        });
    }
    AttestorSet { count, entries }
}

/// The most attestors that an entry can count as. A variable may give any number of keys.
fn attestors_in(entry: &kyverno::Attestor) -> usize {
    match crate::attestor::read(entry) {
        Ok(Attestor { signer: Signer::Key(keys), .. }) if has_variables(&keys) => usize::MAX,
        Ok(attestor) => each_key(attestor).len(),
        Err(_) => 1,
    }
}

fn has_variables(text: &str) -> bool {
    text.contains("{{")
}

fn nested(
    entry: &kyverno::Attestor,
    field: &str,
    check: &ImageVerification,
    depth: usize,
    context: &mut RuleContext<'_>,
) -> Option<AttestorEntry> {
    if depth > MAX_NESTING {
        context.findings.error(field, format!("is nested more than {MAX_NESTING} deep"));
        return None;
    }
    if !entry.annotations.is_empty() || given(&entry.repository).is_some() {
        context
            .findings
            .error(field, "cannot stand beside annotations or repository; give those to its entries");
    }
    let like = ["rules", "verifyImages", "attestors", "*"];
    let written = schema::read_part(&crate::POLICY, &like, entry.attestor.clone()?, field, context.findings)?;
    Some(AttestorEntry::Nested(set(&written, field, check, depth, context)))
}

fn one(
    mut written: kyverno::Attestor,
    field: &str,
    check: &ImageVerification,
    context: &mut RuleContext<'_>,
) -> AttestorEntry {
    inherit(&mut written, check);
    let findings = &mut *context.findings;
    check_hash(&written.signature_algorithm, format!("{field}.signatureAlgorithm"), findings);
    if let Some(keys) = &written.keys {
        check_hash(&keys.signature_algorithm, format!("{field}.keys.signatureAlgorithm"), findings);
    }
    if let Some(attestor) = findings.accept(field, crate::attestor::read(&written)) {
        check_attestor(&attestor, has_variables, field, findings);
    }
    let of_keys = written.keys.as_ref().map(|it| ("keys", &it.ctlog));
    if let Some((name, Some(log))) = of_keys.or(written.keyless.as_ref().map(|it| ("keyless", &it.ctlog))) {
        context.refuse(
            format!("{field}.{name}.ctlog.tsaCertChain"),
            &given(&log.tsa_cert_chain).map(Into::into),
        );
    }
    AttestorEntry::One(Data {
        field: field.to_owned(),
        value: serde_json::to_value(written).unwrap_or_default(),
    })
}

/// Gives an attestor what its check says for all of them, and drops the texts that are written as empty.
fn inherit(attestor: &mut kyverno::Attestor, check: &ImageVerification) {
    if attestor.annotations.is_empty() {
        attestor.annotations.clone_from(&check.annotations);
    }
    attestor.repository = given(&attestor.repository).or(given(&check.repository));
    if let Some(it) = &mut attestor.keyless {
        it.roots = given(&it.roots).or(given(&check.roots));
        for text in [&mut it.subject, &mut it.subject_reg_exp, &mut it.issuer, &mut it.issuer_reg_exp] {
            *text = given(text);
        }
    }
}
