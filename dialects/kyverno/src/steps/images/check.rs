//! One item of `verifyImages`: the images that it is for, and what it requires of each.

use stile_dialect::images::{Registries, can_get_digests, fits_any, note_access, note_registry};
use stile_engine::model::{any, matches_glob};
use stile_engine::step::{Stop, View};
use stile_lang::image::{Image, Written};

use super::attestors::Verdict;
use super::proof::{Proof, Subject};
use crate::normalized::images::{ImageCheck, ImageRequirements};
use crate::steps::enforcement::Enforcement;
use crate::variables::{Names, Scope, Text};

pub(super) struct Check {
    field: String,
    images: Vec<Text>,
    skipped: Vec<Text>,
    requirements: ImageRequirements,
    proof: Proof,
    enforcement: Enforcement,
}

impl Check {
    pub(super) fn compile(check: &ImageCheck, names: &mut Names<'_>) -> Option<Self> {
        let (images, skipped) =
            (names.each(&check.images, Text::compile), names.each(&check.skipped, Text::compile));
        let enforcement = Enforcement::compile(&check.enforces_where, check.enforces, names.compiler);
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
            enforcement: enforcement?,
        })
    }

    pub(super) fn is_enforced(&self, view: &View<'_>) -> Result<bool, Stop> {
        self.enforcement.holds(view)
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
        let Ok(image) = Image::parse(image) else { return Ok(true) };
        let (reference, repository) = (image.reference(), format!("{}/{}", image.registry, image.path));
        let is_skipped = any(&self.skipped, |pattern| {
            let pattern = pattern.string(scope)?;
            let of_every_tag =
                any(pattern.strip_suffix(":*"), |name| matches_glob(name, &repository, budget))?;
            Ok::<_, Stop>(of_every_tag || matches_glob(&pattern, &reference, budget)?)
        })?;
        Ok(!is_skipped)
    }

    pub(super) fn pins(&self) -> bool {
        self.requirements.pins
    }

    /// Verifies an image that the check is for. `all` are the checks of its rule.
    pub(super) fn verify(&self, image: &str, all: &[Self], scope: &Scope<'_>) -> Verdict {
        let vouches = |other: &Self| {
            Ok::<_, Stop>(
                other.proof.has_attestors()
                    && other.is_for(image, scope)?
                    && (other.is_enforced(scope.view)? || !self.is_enforced(scope.view)?),
            )
        };
        if self.requirements.needs_attestors && !any(all, vouches)? {
            return Ok(Err(format!("unverified image {image}: the rule has no attestor for it")));
        }
        if !self.proof.has_attestors() && !self.pins() {
            return Ok(Ok(()));
        }
        let registries = self.registries(scope.view);
        let verified = match registries.pinned(image)? {
            Ok(pinned) => self
                .proof
                .verify(&Subject { image: &pinned, registries, requirements: &self.requirements }, scope)?,
            Err(cause) => Err(cause),
        };
        Ok(verified.map_err(|cause| format!("failed to verify image {image}: {cause}")))
    }

    /// Whether an image lacks a digest that it needs. Where the check only audits, Stile has written none.
    pub(super) fn misses_digest(&self, image: &str, view: &View<'_>) -> Result<bool, Stop> {
        Ok(self.requirements.needs_digest
            && Written::split(image).digest.is_none()
            && can_get_digests(view)
            && (!self.pins() || self.is_enforced(view)?))
    }
}
