//! Gives `sigstore-verify` the cryptography of OpenSSL, which Stile has already.

use openssl::bn::BigNumContext;
use openssl::ec::{EcGroup, EcKey, EcPoint};
use openssl::error::ErrorStack;
use openssl::md::{Md, MdRef};
use openssl::nid::Nid;
use openssl::pkey::{Id, PKey, Public};
use openssl::pkey_ctx::PkeyCtx;
use openssl::rsa::{Padding, Rsa};
use openssl::sha::{Sha256, Sha384, Sha512};
use openssl::sign::{RsaPssSaltlen, Verifier};
use sigstore_verify::crypto::{
    self, CryptoProvider, Error, HashContext, KeyAlgorithm, Result, SigningScheme,
};
use sigstore_verify::types::HashAlgorithm;

/// Must be called before anything else of `sigstore-verify`. A second call changes nothing.
pub(super) fn install() {
    _ = crypto::install_default_provider(&OpenSsl);
}

#[derive(Debug)]
struct OpenSsl;

enum Hasher {
    Sha256(Sha256),
    Sha384(Sha384),
    Sha512(Sha512),
}

impl HashContext for Hasher {
    fn update(&mut self, data: &[u8]) {
        match self {
            Self::Sha256(hasher) => hasher.update(data),
            Self::Sha384(hasher) => hasher.update(data),
            Self::Sha512(hasher) => hasher.update(data),
        }
    }

    fn finalize(self: Box<Self>) -> Vec<u8> {
        match *self {
            Self::Sha256(hasher) => hasher.finish().into(),
            Self::Sha384(hasher) => hasher.finish().into(),
            Self::Sha512(hasher) => hasher.finish().into(),
        }
    }
}

impl CryptoProvider for OpenSsl {
    fn hash(&self, algorithm: HashAlgorithm) -> Result<Box<dyn HashContext>> {
        Ok(Box::new(match algorithm {
            HashAlgorithm::Sha2256 => Hasher::Sha256(Sha256::new()),
            HashAlgorithm::Sha2384 => Hasher::Sha384(Sha384::new()),
            HashAlgorithm::Sha2512 => Hasher::Sha512(Sha512::new()),
            _ => return Err(Error::UnsupportedAlgorithm(algorithm.to_string())),
        }))
    }

    fn verify_raw(&self, scheme: SigningScheme, key: &[u8], data: &[u8], signature: &[u8]) -> Result<()> {
        let Some(algorithm) = scheme.hash_algorithm() else {
            let key = public_key(scheme, key)?;
            let verified =
                Verifier::new_without_digest(&key).and_then(|mut it| it.verify_oneshot(signature, data));
            return verdict(scheme, verified);
        };
        let mut hasher = self.hash(algorithm)?;
        hasher.update(data);
        self.verify_prehashed(scheme, key, &hasher.finalize(), signature)
    }

    fn verify_prehashed(
        &self,
        scheme: SigningScheme,
        key: &[u8],
        digest: &[u8],
        signature: &[u8],
    ) -> Result<()> {
        use SigningScheme::{RsaPssSha256, RsaPssSha384, RsaPssSha512};
        let (key, hash) = (public_key(scheme, key)?, hash_of(scheme)?);
        let verify = || {
            let mut context = PkeyCtx::new(&key)?;
            context.verify_init()?;
            context.set_signature_md(hash)?;
            if matches!(scheme, RsaPssSha256 | RsaPssSha384 | RsaPssSha512) {
                context.set_rsa_padding(Padding::PKCS1_PSS)?;
                context.set_rsa_pss_saltlen(RsaPssSaltlen::DIGEST_LENGTH)?;
            }
            context.verify(digest, signature)
        };
        verdict(scheme, verify())
    }
}

fn verdict(scheme: SigningScheme, verified: std::result::Result<bool, ErrorStack>) -> Result<()> {
    if matches!(verified, Ok(true)) { Ok(()) } else { Err(Error::SignatureInvalid { scheme }) }
}

fn hash_of(scheme: SigningScheme) -> Result<&'static MdRef> {
    match scheme.hash_algorithm() {
        Some(HashAlgorithm::Sha2256) => Ok(Md::sha256()),
        Some(HashAlgorithm::Sha2384) => Ok(Md::sha384()),
        Some(HashAlgorithm::Sha2512) => Ok(Md::sha512()),
        _ => Err(Error::UnsupportedAlgorithm(scheme.name().to_owned())),
    }
}

/// The key whose `subjectPublicKey` has these bytes.
fn public_key(scheme: SigningScheme, bytes: &[u8]) -> Result<PKey<Public>> {
    let on_curve = |curve| {
        let group = EcGroup::from_curve_name(curve)?;
        let point = EcPoint::from_bytes(&group, bytes, &mut *BigNumContext::new()?)?;
        PKey::from_ec_key(EcKey::from_public_key(&group, &point)?)
    };
    let key = match scheme.key_algorithm() {
        KeyAlgorithm::EcdsaP256 => on_curve(Nid::X9_62_PRIME256V1),
        KeyAlgorithm::EcdsaP384 => on_curve(Nid::SECP384R1),
        KeyAlgorithm::EcdsaP521 => on_curve(Nid::SECP521R1),
        KeyAlgorithm::Ed25519 => PKey::public_key_from_raw_bytes(bytes, Id::ED25519),
        KeyAlgorithm::Rsa => Rsa::public_key_from_der_pkcs1(bytes).and_then(PKey::from_rsa),
        _ => return Err(Error::UnsupportedAlgorithm(scheme.name().to_owned())),
    };
    key.map_err(|_| Error::InvalidKey(format!("it is no key for {}", scheme.name())))
}
