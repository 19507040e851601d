//! The certificate that the webhook serves, and the authorities that the API server is told to trust.

mod folder;
mod issue;
mod rotation;
mod secret;
mod trust;

use std::path::PathBuf;
use std::time::SystemTime;

use openssl::x509::X509;
use tokio::sync::watch;

pub use rotation::{Bundle, KeyPair, Terms};
use secret::StoredBundle;

/// Why there is no certificate to serve.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// OpenSSL could not make a key or a certificate.
    #[error("cannot issue a certificate: {0}")]
    Issue(#[from] openssl::error::ErrorStack),
    /// A file of the folder is unreadable.
    #[error("cannot read {}: {cause}", path.display())]
    File {
        /// The file that could not be read.
        path: PathBuf,
        /// The error of the operating system.
        cause: std::io::Error,
    },
    /// The files of the folder cannot be served.
    #[error("tls.crt and tls.key are not a certificate and its key")]
    NoPair,
    /// The system namespace is missing.
    #[error("the namespace {0} does not exist: create it, or name another with --system-namespace")]
    NoNamespace(String),
    /// The API server refused to read or write the Secret.
    #[error("cannot keep the certificate in the Secret {namespace}/{}: {cause}", secret::NAME)]
    Secret {
        /// The namespace of the Secret.
        namespace: String,
        /// The API server's message.
        cause: String,
    },
}

/// The current bundle, and where the next will come from.
pub struct Certificates {
    source: Source,
    bundles: watch::Sender<Bundle>,
}

enum Source {
    Memory,
    Folder(PathBuf),
    Secret(Box<StoredBundle>),
}

impl Certificates {
    /// A bundle for this machine's own names, which nothing else knows of.
    pub fn in_memory() -> Result<Self, Error> {
        Ok(Self::new(Source::Memory, Bundle::new(&["localhost", "127.0.0.1", "::1"])?))
    }

    /// The `tls.crt`, `tls.key` and, if there is one, `ca.crt` of a folder.
    pub fn in_folder(path: PathBuf) -> Result<Self, Error> {
        let bundle = folder::read(&path)?;
        Ok(Self::new(Source::Folder(path), bundle))
    }

    /// Stile's own, in a Secret of the system namespace.
    pub async fn in_secret(client: kube::Client, namespace: &str, terms: Terms) -> Result<Self, Error> {
        let stored = StoredBundle { client, namespace: namespace.to_owned(), terms };
        let bundle = stored.first().await?;
        Ok(Self::new(Source::Secret(Box::new(stored)), bundle))
    }

    fn new(source: Source, bundle: Bundle) -> Self {
        Self { source, bundles: watch::Sender::new(bundle) }
    }

    /// The bundle, as it changes.
    pub fn subscribe(&self) -> watch::Receiver<Bundle> {
        self.bundles.subscribe()
    }

    /// Follows the source, for a process that is no part of a cluster. It never returns.
    pub async fn follow_alone(self) {
        self.follow(None, watch::channel(false).1, watch::channel(Vec::new()).1).await;
    }

    pub(crate) async fn follow(
        &self,
        client: Option<&kube::Client>,
        is_leader: watch::Receiver<bool>,
        published: watch::Receiver<Vec<u8>>,
    ) {
        match &self.source {
            Source::Memory => std::future::pending().await,
            Source::Folder(path) => folder::follow(path, client, &self.bundles).await,
            Source::Secret(stored) => stored.follow(&self.bundles, is_leader, published).await,
        }
    }
}

impl KeyPair {
    /// When the first of its certificates ends: the newest authority, or the serving certificate itself.
    pub fn expiry(&self) -> Option<SystemTime> {
        X509::from_pem(&self.certificate).ok().as_ref().map(issue::expiry)
    }
}
