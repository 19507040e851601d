//! Finds the signatures and the attestations of an image: under cosign 2's tags, and among its referrers.

use std::sync::Arc;

use futures::future::try_join_all;
use serde_json::Value;
use stile_engine::model::{LookupError, Signing};
use stile_images::{Descriptor, Digest, Manifest, Signed, Verification, accept};

use super::client::Client;
use crate::http::CallError;

/// The most signatures of one kind, and the most referrers that may hold one.
pub(super) const MAX_SIGNATURES: usize = 100;
/// The most bytes of those signatures together.
const MAX_SIGNATURE_BYTES: usize = 16 << 20;
/// How many downloads of one look-up are under way together.
const MAX_IN_FLIGHT: usize = 4;

pub(super) async fn fetch(
    client: &Client<'_>,
    signing: &Signing,
    digest: &Digest,
    trusted_root: Option<String>,
) -> Result<Value, CallError> {
    let verification = Arc::new(Verification::new(signing.clone(), digest.clone(), trusted_root));
    let tagged = client.tagged(&verification.tag()).await?.unwrap_or_default();
    let mut found = verify(client, &verification, verification.candidates(tagged)).await?;
    if signing.needs_all() || accept(signing, &found).is_err() {
        let layers = among_referrers(client, &verification, digest).await?;
        found.extend(verify(client, &verification, layers).await?);
    }
    Ok(accept(signing, &found)?)
}

async fn among_referrers(
    client: &Client<'_>,
    verification: &Verification,
    digest: &Digest,
) -> Result<Vec<Descriptor>, CallError> {
    let mut layers = Vec::new();
    for batch in client.referrers(digest, Verification::may_refer_to_signatures).await?.chunks(MAX_IN_FLIGHT)
    {
        for manifest in try_join_all(batch.iter().map(|it| client.manifest(&it.digest))).await? {
            layers.extend(verification.candidates(Manifest::read(&manifest)?));
            check_limits(&layers)?;
        }
    }
    Ok(layers)
}

async fn verify(
    client: &Client<'_>,
    verification: &Arc<Verification>,
    layers: Vec<Descriptor>,
) -> Result<Vec<Result<Signed, String>>, CallError> {
    check_limits(&layers)?;
    let mut found = Vec::new();
    for batch in layers.chunks(MAX_IN_FLIGHT) {
        let contents = try_join_all(batch.iter().map(|layer| client.blob(&layer.digest, layer.size))).await?;
        let (verification, batch) = (verification.clone(), batch.to_vec());
        let verified = tokio::task::spawn_blocking(move || {
            Vec::from_iter(
                batch.iter().zip(contents).filter_map(|(layer, bytes)| verification.verify(layer, &bytes)),
            )
        });
        let verified = verified.await.map_err(crate::stopping);
        found.extend(verified.map_err(|LookupError(cause)| cause)?);
    }
    Ok(found)
}

fn check_limits(layers: &[Descriptor]) -> Result<(), String> {
    if layers.len() > MAX_SIGNATURES {
        return Err(format!("it has more than {MAX_SIGNATURES} signatures"));
    }
    if layers.iter().fold(0, |bytes, layer| layer.size.saturating_add(bytes)) > MAX_SIGNATURE_BYTES {
        return Err(format!("its signatures are larger than {MAX_SIGNATURE_BYTES} bytes"));
    }
    Ok(())
}
