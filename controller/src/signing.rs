//! The key that protects what Stile keeps in the status of an instance, and signs the objects that it generates.
//!
//! A tenant may have the right to write that status. Unsigned, it would let them choose the rules that their instance
//! has once its template has gone, with no review of their rights. They may also read it, though not the template.

use k8s_openapi::api::coordination::v1::Lease;
use kube::api::PostParams;
use kube::{Api, ResourceExt};
use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use openssl::sign::Signer;
use openssl::symm::{Cipher, decrypt_aead, encrypt_aead};
use stile_interrupter::store::StatusKey;

use crate::leader::LEASE_NAME;
use crate::watches::RETRY;
use crate::{FIELD_MANAGER, explain};

/// Of the objects that Stile may write however it is installed, only the Lease outlasts the emergency switch.
const ANNOTATION: &str = "stile.dev/signing-key";
const ATTEMPTS: usize = 5;
const NONCE_BYTES: usize = 12;
const TAG_BYTES: usize = 16;

/// The key that all replicas share. The default one signs nothing, and so trusts nothing.
#[derive(Default)]
pub struct SigningKey(Option<String>);

impl SigningKey {
    /// Reads the key from the Lease, and puts one there if it has none.
    pub async fn shared(client: kube::Client, namespace: &str) -> Self {
        let leases = Api::namespaced(client, namespace);
        for _ in 0..ATTEMPTS {
            match read_or_create(&leases).await {
                Ok(key) => return Self(key),
                // Another replica has written the Lease meanwhile.
                Err(kube::Error::Api(status)) if status.code == 409 => {}
                Err(error) => {
                    tracing::warn!(cause = explain(&error), "cannot read the signing key from the Lease");
                    tokio::time::sleep(RETRY).await;
                }
            }
        }
        Self::default()
    }

    /// Whether the key could be read.
    pub fn is_known(&self) -> bool {
        self.0.is_some()
    }

    fn hmac(&self, text: &str) -> Option<Vec<u8>> {
        let key = PKey::hmac(self.0.as_ref()?.as_bytes()).ok()?;
        Signer::new(MessageDigest::sha256(), &key).ok()?.sign_oneshot_to_vec(text.as_bytes()).ok()
    }

    /// The key that encrypts for one object. Every text that is signed has a line break, so no signature gives it away.
    fn cipher_key(&self, uid: &str) -> Option<Vec<u8>> {
        self.hmac(uid)
    }
}

impl StatusKey for SigningKey {
    fn sign(&self, uid: &str, text: &str) -> Option<String> {
        Some(openssl::base64::encode_block(&self.hmac(&format!("{uid}\n{text}"))?))
    }

    fn encrypt(&self, uid: &str, text: &str) -> Option<String> {
        let (key, mut nonce, mut tag) = (self.cipher_key(uid)?, [0; NONCE_BYTES], [0; TAG_BYTES]);
        openssl::rand::rand_bytes(&mut nonce).ok()?;
        let body =
            encrypt_aead(Cipher::aes_256_gcm(), &key, Some(&nonce), &[], text.as_bytes(), &mut tag).ok()?;
        Some(openssl::base64::encode_block(&[&nonce[..], &tag, &body].concat()))
    }

    fn decrypt(&self, uid: &str, encrypted: &str) -> Option<String> {
        let bytes = openssl::base64::decode_block(encrypted).ok()?;
        let (nonce, rest) = bytes.split_at_checked(NONCE_BYTES)?;
        let (tag, body) = rest.split_at_checked(TAG_BYTES)?;
        let text = decrypt_aead(Cipher::aes_256_gcm(), &self.cipher_key(uid)?, Some(nonce), &[], body, tag);
        String::from_utf8(text.ok()?).ok()
    }
}

async fn read_or_create(leases: &Api<Lease>) -> kube::Result<Option<String>> {
    let stored = leases.get_opt(LEASE_NAME).await?;
    if let Some(key) = stored.as_ref().and_then(|lease| lease.annotations().get(ANNOTATION)) {
        return Ok(Some(key.clone()));
    }
    let mut bytes = [0; 32];
    let Ok(()) = openssl::rand::rand_bytes(&mut bytes) else { return Ok(None) };
    let key = openssl::base64::encode_block(&bytes);
    let (exists, mut lease) = (stored.is_some(), stored.unwrap_or_default());
    lease.metadata.name = Some(LEASE_NAME.to_owned());
    lease.annotations_mut().insert(ANNOTATION.to_owned(), key.clone());
    let params = PostParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PostParams::default() };
    if exists {
        leases.replace(LEASE_NAME, &params, &lease).await?;
    } else {
        leases.create(&params, &lease).await?;
    }
    Ok(Some(key))
}
