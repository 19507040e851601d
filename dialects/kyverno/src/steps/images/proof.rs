//! The signatures and the attestations that an image must have, and the conditions on those.

use serde_json::{Value, json};
use stile_dialect::images::Registries;
use stile_engine::model::{Attestor, Claim, Signing, member};
use stile_engine::step::Stop;
use stile_lang::image::Image;

use super::attestors::{AttestorSet, Verdict};
use crate::normalized::images::{self, ImageRequirements};
use crate::steps::conditions::Conditions;
use crate::variables::{Names, Scope, Text};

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
    fn signed(&self, attestor: Attestor, claim: Claim) -> Result<Result<&'f [Value], String>, Stop> {
        self.registries
            .signed(self.image, Signing { attestor, claim, uses_cache: self.requirements.uses_cache })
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
        let has_signed =
            &mut |attestor| Ok(subject.signed(attestor, subject.requirements.signature.clone())?.map(drop));
        if let Err(reason) = AttestorSet::all_hold(&self.attestors, scope, has_signed)? {
            return Ok(Err(reason));
        }
        let image = subject.parts();
        let mut facts = vec![("image", &image)];
        for attestation in &self.attestations {
            match attestation.verify(subject, &facts, scope)? {
                Ok(predicate) => facts.extend(attestation.name.as_deref().zip(predicate)),
                Err(reason) => return Ok(Err(reason)),
            }
        }
        let Some((conditions, message)) = &self.denial else { return Ok(Ok(())) };
        failing_on_error(denial(conditions, message, &scope.with_facts(&facts)))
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
            conditions: conditions?,
        })
    }

    /// The predicate of the first statement that counts, or why the image fails.
    fn verify<'f>(
        &self,
        subject: &Subject<'_, 'f>,
        facts: &[(&str, &Value)],
        scope: &Scope<'_>,
    ) -> Result<Result<Option<&'f Value>, String>, Stop> {
        let (of_type, mut first) = (self.predicate_type.string(scope)?, None);
        let verdict = AttestorSet::all_hold(&self.attestors, scope, &mut |attestor| {
            let statements = match subject.signed(attestor, Claim::Attestation(of_type.clone()))? {
                Ok(statements) => statements,
                Err(reason) => return Ok(Err(reason)),
            };
            for statement in statements {
                if let Err(reason) =
                    failing_on_error(self.test(member(statement, "predicate"), facts, scope))?
                {
                    return Ok(Err(format!("its attestation {of_type} fails: {reason}")));
                }
            }
            first = first.or(statements.first().map(|statement| member(statement, "predicate")));
            Ok(Ok(()))
        })?;
        Ok(verdict.map(|()| first))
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

/// An attestation that lacks a field does not meet a condition on it. As an error, the policy might pass over that.
fn failing_on_error(verdict: Verdict) -> Verdict {
    match verdict {
        Err(Stop::Failed(error)) => Ok(Err(error.message)),
        verdict => verdict,
    }
}
