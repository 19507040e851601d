//! Signs the selection that a tenant's instance keeps in its status.
//!
//! A tenant may have the right to write that status. Unsigned, it would let them choose the kinds that their instance
//! refuses once its template has gone, with no review of their rights.

use k8s_openapi::api::coordination::v1::Lease;
use kube::api::PostParams;
use kube::{Api, ResourceExt};
use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use openssl::sign::Signer;

use crate::leader::LEASE_NAME;
use crate::watches::RETRY;
use crate::{FIELD_MANAGER, explain};

/// Of the objects that Stile may write however it is installed, only the Lease outlasts the emergency switch.
const ANNOTATION: &str = "stile.dev/signing-key";
const ATTEMPTS: usize = 5;

/// The key that all replicas share. The default one signs nothing, and so trusts nothing.
#[derive(Default)]
pub(crate) struct SigningKey(Option<String>);

impl SigningKey {
    /// Reads the key from the Lease, and puts one there if it has none.
    pub(crate) async fn shared(client: kube::Client, namespace: &str) -> Self {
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

    /// The signature of a selection, which holds for the object with this uid alone.
    pub(crate) fn sign(&self, uid: &str, selection: &str) -> Option<String> {
        let key = PKey::hmac(self.0.as_ref()?.as_bytes()).ok()?;
        let mut signer = Signer::new(MessageDigest::sha256(), &key).ok()?;
        let signature = signer.sign_oneshot_to_vec(format!("{uid}\n{selection}").as_bytes()).ok()?;
        Some(openssl::base64::encode_block(&signature))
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
