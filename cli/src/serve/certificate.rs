//! Where the serving certificate comes from: a folder, Stile's Secret, or nowhere but memory.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use stile_controller::Endpoint;
use stile_controller::certificates::{self, Bundle};
use stile_webhook::Identity;
use tokio::sync::watch;

use super::Args;

const POLL_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Certificate {
    pub(super) identity: Identity,
    /// What the API server must trust.
    pub(super) ca_bundle: watch::Receiver<Vec<u8>>,
}

#[derive(PartialEq)]
struct Pem {
    chain: Vec<u8>,
    key: Vec<u8>,
    trusted: Vec<u8>,
}

impl From<Bundle> for Pem {
    fn from(Bundle { authority, serving }: Bundle) -> Self {
        Self { chain: serving.certificate, key: serving.key, trusted: authority.certificate }
    }
}

pub(super) async fn obtain(
    args: &Args,
    cluster: Option<(&kube::Client, &Endpoint)>,
) -> anyhow::Result<Certificate> {
    let pem = match (&args.cert_dir, cluster) {
        (Some(folder), _) => read_folder(folder)?,
        (None, Some((client, endpoint))) => {
            let host = match (endpoint, args.webhook_url.as_ref().and_then(|url| url.host())) {
                (Endpoint::Service { namespace, name }, _) => format!("{name}.{namespace}.svc"),
                (Endpoint::Url(_), host) => host.unwrap_or_default().trim_matches(['[', ']']).to_owned(),
            };
            certificates::load_or_issue(client, &args.system_namespace, &[host]).await?.into()
        }
        (None, None) => {
            Bundle::default().fit_for(&["localhost", "127.0.0.1", "::1"].map(str::to_owned))?.into()
        }
    };
    let identity =
        Identity::new(&pem.chain, &pem.key, args.tls_min_version).context("cannot serve the certificate")?;
    let (trusted, ca_bundle) = watch::channel(pem.trusted.clone());
    if let Some(folder) = &args.cert_dir {
        tokio::spawn(follow_folder(folder.clone(), pem, identity.clone(), trusted));
    }
    Ok(Certificate { identity, ca_bundle })
}

fn read_folder(folder: &Path) -> anyhow::Result<Pem> {
    let read = |name: &str| std::fs::read(folder.join(name));
    let context = |name: &str| format!("cannot read {}", folder.join(name).display());
    let chain = read("tls.crt").with_context(|| context("tls.crt"))?;
    let trusted = match read("ca.crt") {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        result => result.with_context(|| context("ca.crt"))?,
    };
    let trusted = if trusted.is_empty() { chain.clone() } else { trusted };
    Ok(Pem { key: read("tls.key").with_context(|| context("tls.key"))?, chain, trusted })
}

/// Whatever manages the folder renews the certificate in place.
async fn follow_folder(folder: PathBuf, first: Pem, identity: Identity, trusted: watch::Sender<Vec<u8>>) {
    let mut last_seen = Some(first);
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        let seen = read_folder(&folder);
        if seen.as_ref().ok() == last_seen.as_ref() {
            continue;
        }
        let (replaced, pem) = match seen {
            Ok(pem) => (identity.replace(&pem.chain, &pem.key).map_err(|error| error.to_string()), Some(pem)),
            Err(error) => (Err(format!("{error:#}")), None),
        };
        match (replaced, &pem) {
            (Ok(()), Some(pem)) => {
                trusted.send_replace(pem.trusted.clone());
                tracing::info!("serving a new certificate");
            }
            (result, _) => tracing::warn!(cause = result.err(), "still serving the old certificate"),
        }
        last_seen = pem;
    }
}
