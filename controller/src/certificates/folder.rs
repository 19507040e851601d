//! Certificates that something else manages, in a folder.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;

use super::trust::{Authorities, Published};
use super::{Bundle, Error, KeyPair};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// Time for a new authority to reach every API server, before what it signed is served.
const HEAD_START: Duration = Duration::from_secs(3);

/// What the files hold.
#[derive(PartialEq)]
struct Files {
    serving: KeyPair,
    authorities: Vec<u8>,
}

impl Files {
    fn read(folder: &Path) -> Result<Self, Error> {
        let read = |name: &str| match std::fs::read(folder.join(name)) {
            Err(cause) if name == "ca.crt" && cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            result => result.map_err(|cause| Error::File { path: folder.join(name), cause }),
        };
        let serving = KeyPair { certificate: read("tls.crt")?, key: read("tls.key")? };
        Ok(Self { serving, authorities: read("ca.crt")? })
    }

    /// What the API server is to trust: `ca.crt`, those that are `kept`, and if none of them will do, `tls.crt` itself.
    fn to_trust(&self, kept: Authorities) -> Result<Vec<u8>, Error> {
        let named = Authorities::from_pem(&self.authorities);
        if !self.authorities.is_empty() && !named.trust(&self.serving) {
            tracing::warn!(
                "ca.crt does not vouch for tls.crt, so the API server is told to trust more than ca.crt"
            );
        }
        let mut trusted = named.with(kept);
        if !trusted.trust(&self.serving) {
            trusted = Authorities::from_pem(&self.serving.certificate).with(trusted);
        }
        Ok(trusted.to_pem()?)
    }
}

pub(super) fn read(folder: &Path) -> Result<Bundle, Error> {
    let files = Files::read(folder)?;
    let authority = KeyPair { certificate: files.to_trust(Authorities::default())?, key: Vec::new() };
    Ok(Bundle { authority, serving: files.serving })
}

/// With a client, a certificate that needs a new authority is served only once the leader has published that.
pub(super) async fn follow(folder: &Path, client: Option<&kube::Client>, bundles: &watch::Sender<Bundle>) {
    let mut follower = Follower { client, bundles, last: None, earlier: KeyPair::default() };
    let mut was_well = true;
    loop {
        sleep(POLL_INTERVAL).await;
        let outcome = follower.take_up(folder).await;
        if std::mem::replace(&mut was_well, outcome.is_ok())
            && let Err(error) = outcome
        {
            tracing::warn!(%error, "still serving the same certificate");
        }
    }
}

struct Follower<'a> {
    client: Option<&'a kube::Client>,
    bundles: &'a watch::Sender<Bundle>,
    /// The last files that could be served.
    last: Option<Files>,
    /// What was served before. Other replicas see their files change in their own time, and may still serve it.
    earlier: KeyPair,
}

impl Follower<'_> {
    async fn take_up(&mut self, folder: &Path) -> Result<(), Error> {
        let (files, current) = (Files::read(folder)?, self.bundles.borrow().clone());
        let latest = files.serving.clone();
        if self.last.as_ref() != Some(&files) {
            latest.issued().ok_or(Error::NoPair)?;
            let trusted = current.authorities();
            let certificate =
                files.to_trust(trusted.behind(&current.serving).with(trusted.behind(&self.earlier)))?;
            self.bundles.send_if_modified(|bundle| {
                std::mem::replace(&mut bundle.authority.certificate, certificate)
                    != bundle.authority.certificate
            });
            self.last = Some(files);
        }
        if latest == current.serving {
            return Ok(());
        }
        // Nothing new has to be trusted for a renewal by the same authority.
        if !current.authorities().behind(&current.serving).trust(&latest) {
            if let Some(client) = self.client {
                let published = Published::read(client).await;
                if !published.is_ok_and(|it| it.trusts(&latest) || !it.trusts(&current.serving)) {
                    return Ok(());
                }
            }
            sleep(HEAD_START).await;
        }
        self.bundles.send_modify(|bundle| self.earlier = std::mem::replace(&mut bundle.serving, latest));
        Ok(())
    }
}
