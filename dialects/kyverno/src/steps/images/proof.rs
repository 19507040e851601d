//! The signatures and the attestations that an image must have, and the conditions on those.

use serde_json::{Value, json};
use stile_dialect::images::Registries;
use stile_engine::model::{Attestor, Claim, Proven, Search, Signing, member};
use stile_engine::step::Stop;
use stile_lang::image::Image;

use super::attestors::{AttestorSet, Verdict};
use crate::normalized::images::{self, ImageRequirements};
use crate::steps::conditions::Conditions;
use crate::variables::{Names, Scope, Text};

/// The variables that conditions on attestations have besides the rule's.
type Facts<'v> = Vec<(&'v str, &'v Value)>;

pub(super) struct Proof {
    attestors: Vec<AttestorSet>,
    attestations: Vec<Attestation>,
    denial: Option<(Conditions, Text)>,
}

struct Attestation {
    name: Option<String>,
    predicate_type: Text,
    attestors: Vec<AttestorSet>,
    conditions: Vec<Conditions>,
}

/// The image that is being verified.
pub(super) struct Subject<'s, 'f> {
    /// Its reference, with the digest.
    pub(super) image: &'s str,
    pub(super) registries: Registries<'s, 'f>,
    pub(super) requirements: &'s ImageRequirements,
}

impl<'f> Subject<'_, 'f> {
    fn signed(
        &self,
        attestor: Attestor,
        claim: Claim,
        wanted: Search,
    ) -> Result<Result<Proven<'f>, String>, Stop> {
        self.registries
            .signed(self.image, Signing { attestor, claim, wanted, uses_cache: self.requirements.uses_cache })
    }

    /// The value of the variable `image`.
    fn parts(&self) -> Value {
        let Ok(image @ Image { registry, path, name, tag, digest }) = Image::parse(self.image) else {
            return Value::Null;
        };
        json!({"registry": registry, "path": path, "name": name, "tag": tag, "digest": digest,
            "reference": image.reference(), "referenceWithTag": image.reference_with_tag()})
    }
}

impl Proof {
    pub(super) fn compile(proof: &images::Proof, names: &mut Names<'_>) -> Option<Self> {
        let attestors = names.each(&proof.attestors, AttestorSet::compile);
        let attestations = names.each(&proof.attestations, Attestation::compile);
        let denial = match &proof.denial {
            Some((conditions, message)) => Some(with_any_names(names, |names| {
                Conditions::compile(conditions, names).zip(names.message(message))
            })?),
            None => None,
        };
        Some(Self { attestors: attestors?, attestations: attestations?, denial })
    }

    pub(super) fn has_attestors(&self) -> bool {
        !self.attestors.is_empty() || !self.attestations.is_empty()
    }

    pub(super) fn verify(&self, subject: &Subject<'_, '_>, scope: &Scope<'_>) -> Verdict {
        failing_on_error(self.verify_all(subject, scope))
    }

    fn verify_all(&self, subject: &Subject<'_, '_>, scope: &Scope<'_>) -> Verdict {
        let has_signed = &mut |attestor, wanted| {
            let proven = subject.signed(attestor, subject.requirements.signature.clone(), wanted)?;
            Ok(proven.map(|it| Vec::from_iter(it.signers)))
        };
        if let Err(reason) = AttestorSet::all_hold(&self.attestors, scope, has_signed)? {
            return Ok(Err(reason));
        }
        let image = subject.parts();
        // Each way to choose one predicate for each name, since the order of the statements is not signed.
        let mut choices: Vec<Facts<'_>> = vec![vec![("image", &image)]];
        for attestation in &self.attestations {
            let predicates = match attestation.verify(subject, &choices, scope)? {
                Ok(predicates) => predicates,
                Err(reason) => return Ok(Err(reason)),
            };
            let Some(name) = attestation.name.as_deref() else { continue };
            for facts in std::mem::take(&mut choices) {
                for predicate in &predicates {
                    scope.view.call.budget.allocate(size_of::<(&str, &Value)>() * (facts.len() + 1))?;
                    choices.push(facts.iter().copied().chain([(name, *predicate)]).collect());
                }
            }
        }
        let Some((conditions, message)) = &self.denial else { return Ok(Ok(())) };
        for facts in &choices {
            if let Err(reason) = denial(conditions, message, &scope.with_facts(facts))? {
                return Ok(Err(reason));
            }
        }
        Ok(Ok(()))
    }
}

fn denial(conditions: &Conditions, message: &Text, scope: &Scope<'_>) -> Verdict {
    let Some(reasons) = conditions.reasons(scope)? else { return Ok(Ok(())) };
    let parts: Result<Vec<_>, _> =
        [message].into_iter().chain(reasons).map(|text| text.string(scope)).collect();
    Ok(Err(parts?.join("; ")))
}

impl Attestation {
    fn compile(attestation: &images::Attestation, names: &mut Names<'_>) -> Option<Self> {
        let predicate_type = Text::compile(&attestation.predicate_type, names);
        let attestors = names.each(&attestation.attestors, AttestorSet::compile);
        let conditions =
            with_any_names(names, |names| names.each(&attestation.conditions, Conditions::compile));
        Some(Self {
            name: attestation.name.clone(),
            predicate_type: predicate_type?,
            attestors: attestors?,
            conditions: conditions?.into_iter().map(Conditions::for_admitting).collect(),
        })
    }

    /// The predicates of the statements that count, or why the image fails.
    fn verify<'f>(
        &self,
        subject: &Subject<'_, 'f>,
        choices: &[Facts<'_>],
        scope: &Scope<'_>,
    ) -> Result<Result<Vec<&'f Value>, String>, Stop> {
        let (of_type, mut counted) = (self.predicate_type.string(scope)?, Vec::new());
        let verdict = AttestorSet::all_hold(&self.attestors, scope, &mut |attestor, wanted| {
            let proven = match subject.signed(attestor, Claim::Attestation(of_type.clone()), wanted)? {
                Ok(proven) => proven,
                Err(reason) if reason.contains(&of_type) => return Ok(Err(reason)),
                Err(reason) => return Ok(Err(format!("its attestation {of_type} fails: {reason}"))),
            };
            let predicates = proven.statements.iter().map(|statement| member(statement, "predicate"));
            for predicate in predicates.clone() {
                for facts in choices {
                    if let Err(reason) = failing_on_error(self.test(predicate, facts, scope))? {
                        return Ok(Err(format!("its attestation {of_type} fails: {reason}")));
                    }
                }
            }
            counted.extend(predicates);
            Ok(Ok(Vec::from_iter(proven.signers)))
        })?;
        Ok(verdict.map(|()| counted))
    }

    fn test(&self, predicate: &Value, facts: &[(&str, &Value)], scope: &Scope<'_>) -> Verdict {
        let fields = predicate.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value));
        let own = self.name.as_deref().map(|name| (name, predicate));
        let facts = Vec::from_iter(fields.chain(own).chain(facts.iter().copied()));
        scope.view.call.budget.steps(facts.len())?;
        let scope = scope.with_facts(&facts);
        for conditions in &self.conditions {
            if conditions.reasons(&scope)?.is_none() {
                return Ok(Err(conditions.first_unmet(&scope)?.unwrap_or("`any` is empty".to_owned())));
            }
        }
        Ok(Ok(()))
    }
}

/// Compiles something whose variables cannot be told until an attestation has been read.
fn with_any_names<T>(names: &mut Names<'_>, compile: impl FnOnce(&mut Names<'_>) -> T) -> T {
    let in_scope = names.in_scope.take();
    let compiled = compile(names);
    names.in_scope = in_scope;
    compiled
}

/// An image fails if the object or an attestation lacks a field that the check reads. As an error, the policy might pass over that.
fn failing_on_error(verdict: Verdict) -> Verdict {
    match verdict {
        Err(Stop::Failed(error)) => Ok(Err(error.message)),
        verdict => verdict,
    }
}
