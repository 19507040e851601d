//! Signatures as a registry stores them. Cosign made the seeds, with an authority and a log whose keys were thrown away.
//! So no input may be accepted for a digest that none of them names.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;
use stile_engine::model::{Attestor, Claim, Identity, Log, Search, Signer, Signing};
use stile_images::{Descriptor, Digest, Verification, accept};

#[derive(Deserialize)]
struct Seeds {
    key: String,
    root: String,
    log: String,
    signatures: Vec<Value>,
}

#[derive(Deserialize)]
struct Input {
    digest: Digest,
    layer: Descriptor,
    /// Text, or a document, which the fuzzer can then vary by its structure.
    content: Value,
}

static SEEDS: LazyLock<Seeds> =
    LazyLock::new(|| serde_json::from_str(include_str!("signatures.json")).expect("the seeds can be read"));

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let seeds = Vec::from_iter(SEEDS.signatures.iter().map(|seed| seed.to_string().into_bytes()));
    assert!(seeds.iter().any(|seed| accepted_for(seed).is_some()), "no seed is accepted");
    seeds
}

pub(crate) fn run(input: &[u8]) {
    if let Some(digest) = accepted_for(input).map(|digest| digest.to_string()) {
        let is_signed =
            SEEDS.signatures.iter().any(|seed| seed.get("digest").is_some_and(|it| *it == digest));
        assert!(is_signed, "a forgery was accepted");
    }
}

/// The input's digest, if any attestor accepts the signature.
fn accepted_for(input: &[u8]) -> Option<Digest> {
    let Input { digest, layer, content } = serde_json::from_slice(input).ok()?;
    let content = content.as_str().map_or_else(|| content.to_string(), str::to_owned);
    let keyless = Signer::Keyless { identities: vec![Identity::default()], roots: Some(SEEDS.root.clone()) };
    let mut is_accepted = false;
    for (signer, is_ignored) in
        [(Signer::Key(SEEDS.key.clone()), true), (Signer::Key(SEEDS.key.clone()), false), (keyless, false)]
    {
        let attestor = Attestor {
            hash: None,
            signer,
            annotations: Default::default(),
            repository: None,
            signature_log: Log { is_ignored, key: Some(SEEDS.log.clone()) },
            certificate_log: Log { is_ignored: true, key: None },
        };
        for claim in [Claim::Signature, Claim::Attestation("https://scan.example/v1".to_owned())] {
            let signing =
                Signing { attestor: attestor.clone(), claim, uses_cache: false, wanted: Search::AnySigner };
            let found =
                Verification::new(signing.clone(), digest.clone(), None).verify(&layer, content.as_bytes());
            is_accepted |= accept(&signing, found.as_slice()).is_ok();
        }
    }
    is_accepted.then_some(digest)
}
