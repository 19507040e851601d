//! Stile's own certificate authority, and the serving certificate that it signs.

mod issue;

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::Api;
use kube::api::PostParams;

use crate::{FIELD_MANAGER, explain};
pub use issue::{Bundle, KeyPair};

/// The Secret of the system namespace that holds the bundle.
pub const SECRET_NAME: &str = "stile-tls";
/// Replicas that start together race to write the Secret, and the losers read it again.
const ATTEMPTS: usize = 5;

/// Why there is no certificate to serve.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// OpenSSL refused.
    #[error("cannot issue a certificate: {0}")]
    Issue(#[from] openssl::error::ErrorStack),
    /// The system namespace is missing.
    #[error("the namespace {0} does not exist: create it, or name another with --system-namespace")]
    NoNamespace(String),
    /// The API server refused.
    #[error("cannot keep the certificate in the Secret {namespace}/{SECRET_NAME}: {cause}")]
    Secret {
        /// The system namespace.
        namespace: String,
        /// What it said.
        cause: String,
    },
}

/// The bundle in Stile's Secret, issued or mended first if it does not serve all of `hosts`.
pub async fn load_or_issue(
    client: &kube::Client,
    namespace: &str,
    hosts: &[String],
) -> Result<Bundle, Error> {
    let secrets = Api::<Secret>::namespaced(client.clone(), namespace);
    let failed = |cause: String| Error::Secret { namespace: namespace.to_owned(), cause };
    let params = PostParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PostParams::default() };
    for _ in 0..ATTEMPTS {
        let stored = secrets.get_opt(SECRET_NAME).await.map_err(|error| failed(explain(&error)))?;
        let before = Bundle::from_data(stored.as_ref().and_then(|secret| secret.data.as_ref()));
        let bundle = before.clone().fit_for(hosts)?;
        if bundle == before {
            return Ok(bundle);
        }
        let exists = stored.is_some();
        let mut secret = stored
            .unwrap_or_else(|| Secret { type_: Some("kubernetes.io/tls".to_owned()), ..Secret::default() });
        secret.metadata.name = Some(SECRET_NAME.to_owned());
        secret.data.get_or_insert_default().extend(bundle.to_data());
        let written = match exists {
            true => secrets.replace(SECRET_NAME, &params, &secret).await,
            false => secrets.create(&params, &secret).await,
        };
        match written {
            Ok(_) => {
                tracing::info!(namespace, secret = SECRET_NAME, ?hosts, "issued a serving certificate");
                return Ok(bundle);
            }
            Err(kube::Error::Api(status)) if status.code == 409 => {}
            Err(kube::Error::Api(status)) if status.is_not_found() && !exists => {
                return Err(Error::NoNamespace(namespace.to_owned()));
            }
            Err(error) => return Err(failed(explain(&error))),
        }
    }
    Err(failed("something else keeps changing it".to_owned()))
}

/// These keys are a stored format: later releases must read them.
impl Bundle {
    fn from_data(data: Option<&BTreeMap<String, ByteString>>) -> Self {
        let entry = |key: String| {
            data.and_then(|data| data.get(&key)).map(|bytes| bytes.0.clone()).unwrap_or_default()
        };
        let pair = |name: &str| KeyPair {
            certificate: entry(format!("{name}.crt")),
            key: entry(format!("{name}.key")),
        };
        Self { authority: pair("ca"), serving: pair("tls") }
    }

    fn to_data(&self) -> impl Iterator<Item = (String, ByteString)> {
        [("ca", &self.authority), ("tls", &self.serving)].into_iter().flat_map(|(name, pair)| {
            [(format!("{name}.crt"), &pair.certificate), (format!("{name}.key"), &pair.key)]
                .map(|(key, bytes)| (key, ByteString(bytes.clone())))
        })
    }
}
