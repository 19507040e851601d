//! The questions that a step puts to registries.

use serde_json::Value;
use stile_engine::model::{Diagnostic, ImageFact, ImageQuery, Lookup, RegistryAccess, read_image_answer};
use stile_engine::step::{Stop, View};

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

    /// The fact, or why the image does not have it.
    fn ask(&self, image: &str, fact: ImageFact) -> Result<Result<&'f Value, &'f str>, Stop> {
        let (access, http) = (self.access.clone(), self.view.call.http.clone());
        let query = ImageQuery { image: image.to_owned(), fact, access, http };
        let answer = self.view.answer(Lookup::Image(query.into()), self.field)?;
        Ok(answer.map_or(Err("nothing is known of it"), |answer| read_image_answer(answer)))
    }
}
