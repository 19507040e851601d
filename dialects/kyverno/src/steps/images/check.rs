//! One item of `verifyImages`: the images that it is for, and what it requires of each.

use stile_dialect::images::{Registries, fits_any, note_access, note_registry};
use stile_engine::model::{any, matches_glob};
use stile_engine::step::{CompiledCondition, Stop, View};
use stile_lang::image::{Image, Written};

use super::attestors::Verdict;
use super::proof::{Proof, Subject};
use crate::normalized::images::{ImageCheck, ImageRequirements};
use crate::variables::{Names, Scope, Text};

pub(super) struct Check {
    field: String,
    images: Vec<Text>,
    skipped: Vec<Text>,
    requirements: ImageRequirements,
    proof: Proof,
    enforces_where: Vec<(CompiledCondition, bool)>,
    enforces: bool,
}

impl Check {
    pub(super) fn compile(check: &ImageCheck, names: &mut Names<'_>) -> Option<Self> {
        let (images, skipped) =
            (names.each(&check.images, Text::compile), names.each(&check.skipped, Text::compile));
        let enforces_where = names.each(&check.enforces_where, |(condition, enforces), names| {
            Some((condition.compile(names.compiler)?, *enforces))
        });
        let proof = Proof::compile(&check.proof, names)?;
        note_access(&check.requirements.access, names.compiler);
        for pattern in check.images.iter().filter(|_| proof.has_attestors() || check.requirements.pins) {
            note_registry(pattern, names.compiler);
        }
        Some(Self {
            field: check.field.clone(),
            images: images?,
            skipped: skipped?,
            requirements: check.requirements.clone(),
            proof,
            enforces_where: enforces_where?,
            enforces: check.enforces,
        })
    }

    pub(super) fn is_enforced(&self, view: &View<'_>) -> Result<bool, Stop> {
        for (test, enforces) in &self.enforces_where {
            if test.holds(view)? {
                return Ok(*enforces);
            }
        }
        Ok(self.enforces)
    }

    pub(super) fn registries<'r, 'f>(&'r self, view: &'r View<'f>) -> Registries<'r, 'f> {
        Registries { view, access: &self.requirements.access, field: &self.field }
    }

    /// Whether the check is for an image. A tag before a digest says nothing of what runs, so it gets no image skipped.
    pub(super) fn is_for(&self, image: &str, scope: &Scope<'_>) -> Result<bool, Stop> {
        let budget = scope.view.call.budget;
        let patterns: Result<Vec<_>, _> = self.images.iter().map(|pattern| pattern.string(scope)).collect();
        if !fits_any(&patterns?, image, budget)? {
            return Ok(false);
        }
        let Ok(reference) = Image::parse(image).map(|image| image.reference()) else { return Ok(true) };
        let is_skipped =
            any(&self.skipped, |it| Ok::<_, Stop>(matches_glob(&it.string(scope)?, &reference, budget)?))?;
        Ok(!is_skipped)
    }

    /// Judges an image that the check is for. `all` are the checks of its rule.
    pub(super) fn judge(&self, image: &str, all: &[Self], scope: &Scope<'_>) -> Verdict {
        let ImageRequirements { pins, needs_digest, needs_attestors, .. } = self.requirements;
        let lacks_digest = Written::split(image).digest.is_none();
        let missing_digest = || {
            Ok(Err(format!(
                "missing digest for {}",
                Image::parse(image).map_or(image.to_owned(), |it| it.reference())
            )))
        };
        if lacks_digest && needs_digest && !pins {
            return missing_digest();
        }
        if needs_attestors
            && !any(all, |it| Ok::<_, Stop>(it.proof.has_attestors() && it.is_for(image, scope)?))?
        {
            return Ok(Err(format!("unverified image {image}: the rule has no attestor for it")));
        }
        if !self.proof.has_attestors() && !pins {
            return Ok(Ok(()));
        }
        let registries = self.registries(scope.view);
        let verified = match registries.pinned(image)? {
            Ok(pinned) => self
                .proof
                .verify(&Subject { image: &pinned, registries, requirements: &self.requirements }, scope)?,
            Err(cause) => Err(cause),
        };
        match verified {
            Err(cause) => Ok(Err(format!("failed to verify image {image}: {cause}"))),
            // Where the check only audits, no digest has been written.
            Ok(()) if lacks_digest && needs_digest && self.is_enforced(scope.view)? => missing_digest(),
            Ok(()) => Ok(Ok(())),
        }
    }
}
