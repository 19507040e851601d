//! The Secret through which replicas share one bundle.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::Api;
use kube::api::PostParams;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::trust::Published;
use super::{Bundle, Error, KeyPair, Terms};
use crate::{FIELD_MANAGER, explain, leader};

pub(super) const NAME: &str = "stile-tls";
/// Replicas that start together race to write the Secret, and the losers read it again.
const ATTEMPTS: usize = 5;
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(2);
/// How long a replica that starts waits for the leader to mend the Secret, or to publish what is in it.
const TIME_TO_MEND: Duration = Duration::from_secs(6);

pub(super) struct StoredBundle {
    pub(super) client: kube::Client,
    pub(super) namespace: String,
    pub(super) terms: Terms,
}

impl StoredBundle {
    /// The bundle to start with. Others may be serving one that the Secret has lost, which only they can put back.
    pub(super) async fn first(&self) -> Result<Bundle, Error> {
        let deadline = Instant::now() + TIME_TO_MEND;
        loop {
            let stored = self.read().await?.as_ref().map(Bundle::from_secret).unwrap_or_default();
            let published = Published::read(&self.client).await.unwrap_or_default();
            let is_trusted = published.trusts(&stored.serving);
            let may_wait = Instant::now() < deadline;
            if is_trusted || !may_wait || !leader::is_held(self.client.clone(), &self.namespace).await {
                let mut known = Bundle::default();
                // The API server's copy is all that tells which authorities a damaged bundle had.
                if !stored.authorities().trust(&stored.serving) {
                    known.authority.certificate = published.authorities().to_pem()?;
                }
                return self.settle(&known, false).await;
            }
            sleep(MAX_POLL_INTERVAL / 4).await;
        }
    }

    /// The stored bundle, mended first if it cannot be served, or if the change from `known` to it would fail calls.
    /// If the Secret is gone, `known` is put back.
    async fn settle(&self, known: &Bundle, may_rotate: bool) -> Result<Bundle, Error> {
        let params = PostParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PostParams::default() };
        for _ in 0..ATTEMPTS {
            let stored = self.read().await?;
            let before = stored.as_ref().map(Bundle::from_secret);
            // A step is taken only from the bundle that everyone has had time to learn.
            let may_rotate = may_rotate && before.as_ref() == Some(known);
            let bundle = before.as_ref().unwrap_or(known).keeping(known)?;
            let bundle = bundle.next(&self.terms, SystemTime::now(), may_rotate)?;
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
                Some(_) => self.secrets().replace(NAME, &params, &secret).await,
                None => self.secrets().create(&params, &secret).await,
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
            sleep((self.terms.overlap() / 6).min(MAX_POLL_INTERVAL)).await;
            let (known, leads) = (bundles.borrow().clone(), *is_leader.borrow());
            if !leads || *published.borrow() != known.authority.certificate {
                trusted_since = Instant::now();
            }
            let latest = if leads {
                self.settle(&known, trusted_since.elapsed() >= self.terms.overlap()).await.map(Some)
            } else {
                self.successor(&known).await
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

    /// The stored bundle, if it is new and fit to serve. Until then a replica keeps its own, from which it could mend
    /// the Secret as leader.
    async fn successor(&self, known: &Bundle) -> Result<Option<Bundle>, Error> {
        let stored = self.read().await?.as_ref().map(Bundle::from_secret);
        let Some(stored) = stored.filter(|stored| stored != known) else { return Ok(None) };
        let is_whole = stored.next(&self.terms, SystemTime::now(), false)? == stored;
        let is_fit =
            is_whole && Published::read(&self.client).await.is_ok_and(|it| it.trusts(&stored.serving));
        Ok(is_fit.then_some(stored))
    }

    fn secrets(&self) -> Api<Secret> {
        Api::namespaced(self.client.clone(), &self.namespace)
    }

    async fn read(&self) -> Result<Option<Secret>, Error> {
        self.secrets().get_opt(NAME).await.map_err(|error| self.failed(explain(&error)))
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
