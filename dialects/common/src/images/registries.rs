//! The questions that a step puts to registries.

use serde_json::Value;
use stile_engine::model::{
    Diagnostic, ImageFact, ImageQuery, Lookup, Proven, RegistryAccess, Search, Signing, read_image_answer,
};
use stile_engine::step::{Stop, View};
use stile_lang::image::Image;

/// The registries, as one rule can reach them.
#[derive(Clone, Copy)]
pub struct Registries<'r, 'f> {
    /// The call that the rule runs in.
    pub view: &'r View<'f>,
    /// How the rule logs in.
    pub access: &'r RegistryAccess,
    /// The field of the policy to blame for an outage.
    pub field: &'r str,
}

impl<'f> Registries<'_, 'f> {
    /// The [metadata](ImageFact::Metadata) of an image. An image that has none is an error.
    pub fn metadata(&self, image: &str) -> Result<&'f Value, Stop> {
        self.ask(image, ImageFact::Metadata)?.map_err(|cause| {
            Stop::Unanswered(Diagnostic::new(self.field, format!("cannot read the image {image}: {cause}")))
        })
    }

    /// The reference with a digest, or why there is none. A tag is resolved once in a call, whichever rules ask.
    pub fn pinned(&self, reference: &str) -> Result<Result<String, String>, Stop> {
        let image = match Image::parse(reference) {
            Ok(image) if image.digest.is_empty() => image,
            Ok(_) => return Ok(Ok(reference.to_owned())),
            Err(error) => return Ok(Err(error.to_string())),
        };
        let tagged = image.reference_with_tag();
        let digest = self.ask(&tagged, ImageFact::Digest)?.map_err(str::to_owned);
        Ok(digest.map(|digest| format!("{tagged}@{}", digest.as_str().unwrap_or_default())))
    }

    /// What its signatures prove, if the image is signed so, and otherwise why it is not.
    pub fn signed(&self, reference: &str, mut signing: Signing) -> Result<Result<Proven<'f>, String>, Stop> {
        let pinned = match self.pinned(reference)? {
            Ok(pinned) => pinned,
            Err(cause) => return Ok(Err(cause)),
        };
        // Without its tag, so that all the tags of a digest share one verification.
        let by_digest = Image::parse(&pinned).map_or(pinned.clone(), |image| image.reference());
        // Attestations are all fetched anyway, so a search for more signers must not fetch them again.
        if signing.needs_all() {
            signing.wanted = Search::EverySigner;
        }
        Ok(self.ask(&by_digest, ImageFact::Signed(signing.into()))?.map(Proven::read).map_err(str::to_owned))
    }

    /// The fact, or why the image does not have it.
    fn ask(&self, image: &str, fact: ImageFact) -> Result<Result<&'f Value, &'f str>, Stop> {
        let (access, http) = (self.access.clone(), self.view.call.http.clone());
        let query = ImageQuery { image: image.to_owned(), fact, access, http };
        let answer = self.view.answer(Lookup::Image(query.into()), self.field)?;
        Ok(answer.map_or(Err("nothing is known of it"), |answer| read_image_answer(answer)))
    }
}
