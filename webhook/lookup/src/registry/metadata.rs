//! The manifest and the config of an image, as rules see them.

use serde_json::{Value, json};
use stile_images::{Digest, Manifest, document};
use stile_lang::image::Image;

use super::client::{Client, MAX_DOCUMENT_BYTES};
use crate::http::CallError;

/// The documents of one image.
pub(super) struct Documents {
    /// Null if the image is for one platform.
    pub(super) index: Value,
    pub(super) manifest: Value,
    pub(super) config: Value,
}

pub(super) async fn fetch(
    client: &Client<'_>,
    reference: &str,
    image: &Image<'_>,
    digest: &Digest,
) -> Result<Value, CallError> {
    let (mut index, mut manifest) = (Value::Null, client.manifest(digest).await?);
    if let Some(entry) = Manifest::read(&manifest)?.main_entry() {
        index = std::mem::replace(&mut manifest, client.manifest(&entry.digest).await?);
    }
    let config =
        Manifest::read(&manifest)?.config.ok_or_else(|| "the manifest names no config".to_owned())?;
    let config = document(&client.blob(&config.digest, MAX_DOCUMENT_BYTES).await?, "the config")?;
    Ok(Documents { index, manifest, config }.into_metadata(reference, image, digest))
}

impl Documents {
    pub(super) fn into_metadata(self, reference: &str, image: &Image<'_>, digest: &Digest) -> Value {
        let repository = image.repository();
        let versions = [image.tag, image.digest].into_iter().filter(|part| !part.is_empty());
        json!({
            "image": reference,
            "resolvedImage": format!("{}/{}@{digest}", repository.index_host(), repository.path),
            "registry": repository.index_host(),
            "repository": repository.path,
            "identifier": Vec::from_iter(versions).join("@"),
            "manifestList": self.index,
            "manifest": self.manifest,
            "configData": self.config,
        })
    }
}
