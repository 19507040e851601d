//! Fixed images that stand in for every registry.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use stile_engine::model::{
    Claim, Found, ImageFact, ImageQuery, LookupError, Signer, Signing, image_answer, pem_blocks,
};
use stile_images::{Certified, Digest, NOT_BY_THE_KEY, Signatory, Signed, accept};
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
    #[serde(default)]
    signatures: Vec<CannedSignature>,
    #[serde(default)]
    attestations: Vec<CannedSignature>,
}

/// A signature that is taken to be genuine, and to be in any log. With a type it is an attestation.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct CannedSignature {
    key: Option<String>,
    subject: Option<String>,
    #[serde(default)]
    issuer: String,
    #[serde(default)]
    extensions: BTreeMap<String, String>,
    #[serde(default)]
    annotations: Map<String, Value>,
    #[serde(rename = "type")]
    predicate_type: Option<String>,
    #[serde(default)]
    predicate: Map<String, Value>,
}

impl CannedSignature {
    fn keys(&self) -> Vec<String> {
        pem_blocks(self.key.as_deref().unwrap_or_default(), "PUBLIC KEY")
    }

    fn signatory(&self) -> Signatory {
        let Some(subject) = self.subject.clone() else { return Signatory::Key(self.keys().concat()) };
        Signatory::Certified(Certified {
            subject,
            issuer: self.issuer.clone(),
            extensions: self.extensions.clone(),
        })
    }

    fn verify(&self, signer: &Signer) -> Result<Signed, String> {
        let by = self.signatory();
        if let Signer::Key(wanted) = signer
            && !matches!(&by, Signatory::Key(key) if pem_blocks(wanted, "PUBLIC KEY").contains(key))
        {
            return Err(NOT_BY_THE_KEY.to_owned());
        }
        Ok(Signed {
            by,
            annotations: self.annotations.clone().into(),
            statement: self
                .predicate_type
                .as_ref()
                .map(|it| json!({"predicateType": it, "predicate": self.predicate})),
        })
    }
}

impl CannedImage {
    /// Reads an image as a suite writes it.
    pub fn read(written: &Value) -> Result<Self, String> {
        let canned = Self::deserialize(written).map_err(|error| error.to_string())?;
        Image::parse(&canned.image).map_err(|error| error.to_string())?;
        for signature in canned.signatures.iter().chain(&canned.attestations) {
            if signature.key.is_some() == signature.subject.is_some() {
                return Err(
                    "a signature or an attestation needs exactly one of `key` and `subject`".to_owned()
                );
            }
            if signature.key.is_some() && signature.keys().len() != 1 {
                return Err(
                    "the `key` of a signature or an attestation must be one public key in PEM".to_owned()
                );
            }
        }
        let has_type = |it: &CannedSignature| it.predicate_type.is_some();
        if canned.signatures.iter().any(has_type) || !canned.attestations.iter().all(has_type) {
            return Err("an attestation needs a `type`, and a signature has none".to_owned());
        }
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
            ImageFact::Signed(signing) => self.signed(signing),
        }
    }

    fn signed(&self, signing: &Signing) -> Result<Value, String> {
        let is_wanted = |it: &&CannedSignature| match &signing.claim {
            Claim::Signature => it.predicate_type.is_none(),
            Claim::SignatureOrBundle => true,
            Claim::Attestation(wanted) => it.predicate_type.as_ref() == Some(wanted),
        };
        let wanted = self.signatures.iter().chain(&self.attestations).filter(is_wanted);
        accept(signing, &Vec::from_iter(wanted.map(|it| it.verify(&signing.attestor.signer))))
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
