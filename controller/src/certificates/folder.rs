//! Certificates that something else manages, in a folder.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use tokio::sync::watch;

use super::{Bundle, Error, KeyPair};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// Time for a new authority to reach the API server, before what it signed is served.
const HEAD_START: Duration = Duration::from_secs(3);

pub(super) fn read(folder: &Path) -> Result<Bundle, Error> {
    let read = |name: &str| match std::fs::read(folder.join(name)) {
        Err(cause) if name == "ca.crt" && cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        result => result.map_err(|cause| Error::File { path: folder.join(name), cause }),
    };
    let serving = KeyPair { certificate: read("tls.crt")?, key: read("tls.key")? };
    let trusted = Some(read("ca.crt")?).filter(|trusted| !trusted.is_empty());
    Ok(Bundle {
        authority: KeyPair { certificate: trusted.unwrap_or(serving.certificate.clone()), key: Vec::new() },
        serving,
    })
}

pub(super) async fn follow(folder: &Path, bundles: &watch::Sender<Bundle>) {
    let (mut last, mut was_readable) = (bundles.borrow().clone(), true);
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        let latest = read(folder);
        let was_readable = std::mem::replace(&mut was_readable, latest.is_ok());
        match latest {
            Ok(latest) if latest != last => {
                if latest.authority != last.authority {
                    // The old one stays, since other replicas see their files change in their own time.
                    let both = [latest.authority.certificate.as_slice(), b"\n", &last.authority.certificate]
                        .concat();
                    bundles.send_modify(|bundle| bundle.authority.certificate = both);
                    tokio::time::sleep(HEAD_START).await;
                }
                bundles.send_modify(|bundle| bundle.serving = latest.serving.clone());
                last = latest;
            }
            Err(error) if was_readable => tracing::warn!(%error, "still serving the same certificate"),
            _ => {}
        }
    }
}
