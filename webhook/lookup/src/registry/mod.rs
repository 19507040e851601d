//! Look-ups in the registries of images. Whoever writes a Pod chooses the registry, so every call passes the gate, and
//! every reply has a limit.

mod answers;
mod canned;
mod client;
mod login;
mod metadata;
mod signatures;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use stile_engine::model::{
    Found, Hidden, ImageFact, ImageQuery, LookupError, Signer, Tenancy, image_answer, read_image_answer,
};
use stile_images::Digest;
use stile_lang::image::Image;

use crate::Resolver;
use crate::http::CallError;
use crate::resolver::credential;
use answers::{Answers, Key};
use client::Client;
use login::Logins;

pub use canned::CannedImage;
pub(crate) use canned::CannedImages;

/// How long a fact about a digest is used.
const TIME_FOR_A_DIGEST: Duration = Duration::from_secs(3600);
/// Attestations and the list of signers change under one digest, as when a new scan replaces the last.
const TIME_FOR_A_LIST: Duration = Duration::from_secs(10);

/// All that is kept of registries between requests.
pub(crate) struct Registries {
    answers: Answers,
    logins: Logins,
}

/// One look-up, with all that it needs in order to call a registry.
#[derive(Clone, Copy)]
struct Inquiry<'i> {
    registries: &'i Registries,
    resolver: &'i Resolver,
    tenancy: &'i Tenancy,
    query: &'i ImageQuery,
}

impl Registries {
    pub(crate) fn new() -> Self {
        Self { answers: Answers::new(), logins: Logins::new() }
    }

    pub(crate) async fn answer(&self, resolver: &Resolver, tenancy: &Tenancy, query: &ImageQuery) -> Found {
        let answer = Inquiry { registries: self, resolver, tenancy, query }.answer().await;
        answer.or_else(|error| as_answer(Err(error))).map(Some).map_err(LookupError::from)
    }
}

impl Inquiry<'_> {
    async fn answer(self) -> Result<Arc<Value>, CallError> {
        let image = Image::parse(&self.query.image).map_err(|error| error.to_string())?;
        let digest = self.digest(&image).await?;
        match &self.query.fact {
            ImageFact::Digest => as_answer(Ok(digest.to_string().into())),
            ImageFact::Metadata => {
                let client = Client::new(self, image.repository());
                let fetch = metadata::fetch(&client, &self.query.image, &image, &digest);
                self.once(ImageFact::Metadata, Some(&digest), Some(TIME_FOR_A_DIGEST), fetch).await
            }
            fact @ ImageFact::Signed(signing) => {
                let elsewhere = signing.attestor.repository.as_deref().map(Image::parse).transpose();
                let elsewhere = elsewhere
                    .map_err(|error| format!("the repository of its signatures is none: {error}"))?;
                let client = Client::new(self, elsewhere.unwrap_or(image).repository());
                let fetch = async {
                    if signing.attestor.repository.is_none() {
                        client.choose_login(&digest).await?;
                    }
                    signatures::fetch(&client, signing, &digest, self.query.http.trusted_root.clone()).await
                };
                let time = if signing.needs_all() { TIME_FOR_A_LIST } else { TIME_FOR_A_DIGEST };
                self.once(fact.clone(), Some(&digest), signing.uses_cache.then_some(time), fetch).await
            }
        }
    }

    /// The digest in the reference, or else the one that its tag has now.
    async fn digest(self, image: &Image<'_>) -> Result<Digest, CallError> {
        let mut digest = image.digest.to_owned();
        if digest.is_empty() {
            let client = Client::new(self, image.repository());
            let resolve = async { Ok(client.resolve(image.tag).await?.to_string().into()) };
            let answer = self.once(ImageFact::Digest, None, self.query.http.cache_for, resolve).await?;
            digest =
                read_image_answer(&answer).map_err(str::to_owned)?.as_str().unwrap_or_default().to_owned();
        }
        Ok(Digest::try_from(digest).map_err(|error| error.to_string())?)
    }

    /// Gives what `fetch` finds, unless another request has found the same fact, or is about to.
    async fn once(
        self,
        fact: ImageFact,
        digest: Option<&Digest>,
        keep_for: Option<Duration>,
        fetch: impl Future<Output = Result<Value, CallError>>,
    ) -> Result<Arc<Value>, CallError> {
        let query = ImageQuery { fact, ..self.query.clone() };
        let key = Key { tenancy: self.tenancy.clone(), query, digest: digest.cloned() };
        self.registries.answers.get(key, keep_for, async { as_answer(fetch.await) }).await
    }
}

/// The query with the key that its attestor's Secret has now, so that nothing is kept for a key that has been replaced.
pub(crate) async fn with_key<'q>(
    resolver: &Resolver,
    tenancy: &Tenancy,
    query: &'q ImageQuery,
) -> Result<Cow<'q, ImageQuery>, LookupError> {
    let ImageFact::Signed(signing) = &query.fact else { return Ok(Cow::Borrowed(query)) };
    let Signer::Secret { namespace, name } = &signing.attestor.signer else {
        return Ok(Cow::Borrowed(query));
    };
    let key = credential(&*resolver.secret(tenancy, namespace, name).await?, "cosign.pub");
    let Hidden(key) =
        key.ok_or_else(|| LookupError(format!("the Secret {namespace}/{name} has no cosign.pub")))?;
    let mut signing = signing.clone();
    signing.attestor.signer = Signer::Key(key);
    Ok(Cow::Owned(ImageQuery { fact: ImageFact::Signed(signing), ..query.clone() }))
}

/// Leaves only an outage as an error.
fn as_answer(result: Result<Value, CallError>) -> Result<Arc<Value>, CallError> {
    match result {
        Ok(fact) => Ok(image_answer(Ok(fact)).into()),
        Err(CallError::Rejected(cause)) => Ok(image_answer(Err(cause)).into()),
        Err(outage) => Err(outage),
    }
}
