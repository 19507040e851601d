//! Fixed images that stand in for every registry.

use std::collections::BTreeSet;
use std::sync::Mutex;

use serde::Deserialize;
use serde_json::{Map, Value};
use stile_engine::model::{Found, ImageFact, ImageQuery, LookupError, image_answer};
use stile_images::Digest;
use stile_lang::image::Image;

use super::metadata::Documents;
use crate::lock;

/// What a registry has of one image.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CannedImage {
    image: String,
    manifest_list: Option<Map<String, Value>>,
    #[serde(default)]
    manifest: Map<String, Value>,
    #[serde(default)]
    config_data: Map<String, Value>,
}

impl CannedImage {
    /// Reads an image as a suite writes it.
    pub fn read(written: &Value) -> Result<Self, String> {
        let canned = Self::deserialize(written).map_err(|error| error.to_string())?;
        Image::parse(&canned.image).map_err(|error| error.to_string())?;
        Ok(canned)
    }

    /// The digest, if `asked` names this image. An image that is given without one has that of its name.
    fn digest_as(&self, asked: &Image<'_>) -> Option<Digest> {
        let own = Image::parse(&self.image).ok().filter(|own| own.repository() == asked.repository())?;
        let digest =
            Digest::try_from(own.digest.to_owned()).unwrap_or_else(|_| Digest::of(self.image.as_bytes()));
        let is_named =
            if asked.digest.is_empty() { asked.tag == own.tag } else { asked.digest == digest.to_string() };
        is_named.then_some(digest)
    }

    fn fact(&self, query: &ImageQuery, image: &Image<'_>, digest: &Digest) -> Result<Value, String> {
        match &query.fact {
            ImageFact::Digest => Ok(digest.to_string().into()),
            ImageFact::Metadata => {
                let documents = Documents {
                    index: self.manifest_list.clone().into(),
                    manifest: self.manifest.clone().into(),
                    config: self.config_data.clone().into(),
                };
                Ok(documents.into_metadata(&query.image, image, digest))
            }
        }
    }
}

pub(crate) struct CannedImages {
    images: Vec<CannedImage>,
    unknown: Mutex<BTreeSet<String>>,
}

impl CannedImages {
    pub(crate) fn new(images: Vec<CannedImage>) -> Self {
        Self { images, unknown: Mutex::default() }
    }

    pub(crate) fn unknown(&self) -> Vec<String> {
        lock(&self.unknown).iter().cloned().collect()
    }

    pub(crate) fn answer(&self, query: &ImageQuery) -> Found {
        let image = match Image::parse(&query.image) {
            Ok(image) => image,
            Err(error) => return Ok(Some(image_answer(Err(error.to_string())).into())),
        };
        let Some((canned, digest)) = self.images.iter().find_map(|it| Some((it, it.digest_as(&image)?)))
        else {
            lock(&self.unknown).insert(query.image.clone());
            return Err(LookupError("a test asks no registry, and this image is not given".to_owned()));
        };
        Ok(Some(image_answer(canned.fact(query, &image, &digest)).into()))
    }
}
