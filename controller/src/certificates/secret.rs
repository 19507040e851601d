//! The Secret through which replicas share one bundle.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::Api;
use kube::api::PostParams;
use tokio::sync::watch;
use tokio::time::Instant;

use super::{Bundle, Error, KeyPair, Terms};
use crate::{FIELD_MANAGER, explain};

pub(super) const NAME: &str = "stile-tls";
/// Replicas that start together race to write the Secret, and the losers read it again.
const ATTEMPTS: usize = 5;
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct StoredBundle {
    pub(super) secrets: Api<Secret>,
    pub(super) namespace: String,
    pub(super) terms: Terms,
}

impl StoredBundle {
    /// The stored bundle, mended first if it cannot be served. If the Secret is gone, `known` is put back.
    pub(super) async fn settle(&self, known: &Bundle, may_rotate: bool) -> Result<Bundle, Error> {
        let params = PostParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PostParams::default() };
        for _ in 0..ATTEMPTS {
            let stored = self.read().await?;
            let before = stored.as_ref().map(Bundle::from_secret);
            // A step is taken only from the bundle that everyone has had time to learn.
            let may_rotate = may_rotate && before.as_ref() == Some(known);
            let bundle = before.as_ref().unwrap_or(known).next(&self.terms, SystemTime::now(), may_rotate)?;
            if before.as_ref() == Some(&bundle) {
                return Ok(bundle);
            }
            let mut secret = stored.unwrap_or_else(|| Secret {
                type_: Some("kubernetes.io/tls".to_owned()),
                ..Secret::default()
            });
            secret.metadata.name = Some(NAME.to_owned());
            secret.data.get_or_insert_default().extend(bundle.to_data());
            let written = match before {
                Some(_) => self.secrets.replace(NAME, &params, &secret).await,
                None => self.secrets.create(&params, &secret).await,
            };
            match written {
                Ok(_) => {
                    tracing::info!(namespace = self.namespace, secret = NAME, "certificates written");
                    return Ok(bundle);
                }
                Err(kube::Error::Api(status)) if status.code == 409 => {}
                Err(kube::Error::Api(status)) if status.is_not_found() && before.is_none() => {
                    return Err(Error::NoNamespace(self.namespace.clone()));
                }
                Err(error) => return Err(self.failed(explain(&error))),
            }
        }
        Err(self.failed("something else keeps changing it".to_owned()))
    }

    /// Every replica reads the Secret, and the leader rotates what is in it. `published` is what the API
    /// server was last told to trust by this replica.
    pub(super) async fn follow(
        &self,
        bundles: &watch::Sender<Bundle>,
        is_leader: watch::Receiver<bool>,
        published: watch::Receiver<Vec<u8>>,
    ) {
        let mut trusted_since = Instant::now();
        loop {
            tokio::time::sleep((self.terms.overlap() / 6).min(MAX_POLL_INTERVAL)).await;
            let (known, leads) = (bundles.borrow().clone(), *is_leader.borrow());
            if !leads || *published.borrow() != known.authority.certificate {
                trusted_since = Instant::now();
            }
            let latest = match leads {
                true => self.settle(&known, trusted_since.elapsed() >= self.terms.overlap()).await.map(Some),
                false => self.read().await.map(|stored| stored.as_ref().map(Bundle::from_secret)),
            };
            match latest {
                Ok(Some(latest)) if latest != known => {
                    trusted_since = Instant::now();
                    bundles.send_replace(latest);
                }
                Ok(_) => {}
                Err(error) => tracing::warn!(%error, "still serving the same certificate"),
            }
        }
    }

    async fn read(&self) -> Result<Option<Secret>, Error> {
        self.secrets.get_opt(NAME).await.map_err(|error| self.failed(explain(&error)))
    }

    fn failed(&self, cause: String) -> Error {
        Error::Secret { namespace: self.namespace.clone(), cause }
    }
}

/// These keys are a stored format: later releases must read them.
impl Bundle {
    fn from_secret(secret: &Secret) -> Self {
        let entry = |key: String| {
            secret.data.as_ref().and_then(|data| Some(data.get(&key)?.0.clone())).unwrap_or_default()
        };
        let pair = |name: &str| KeyPair {
            certificate: entry(format!("{name}.crt")),
            key: entry(format!("{name}.key")),
        };
        Self { authority: pair("ca"), serving: pair("tls") }
    }

    fn to_data(&self) -> BTreeMap<String, ByteString> {
        let pairs = [("ca", &self.authority), ("tls", &self.serving)].into_iter();
        let entries = pairs.flat_map(|(name, pair)| {
            [(format!("{name}.crt"), &pair.certificate), (format!("{name}.key"), &pair.key)]
        });
        entries.map(|(key, bytes)| (key, ByteString(bytes.clone()))).collect()
    }
}
