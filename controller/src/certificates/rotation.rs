//! When certificates are replaced. The API server must trust a new authority before any replica serves
//! what that signed, and must trust the old one until none does. So a rotation has three steps:
//!
//! 1. A new authority is trusted beside the old one.
//! 2. It signs a new serving certificate.
//! 3. The old authority is dropped.
//!
//! Which step is next can be told from the bundle alone, so a new leader carries on where the last stopped.

use std::time::{Duration, SystemTime};

use openssl::error::ErrorStack;
use openssl::x509::X509;

use super::issue::{Issued, expiry};

const MAX_OVERLAP: Duration = Duration::from_secs(5 * 60);

/// A certificate authority and a serving certificate.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Bundle {
    /// Every authority that the API server is told to trust, and the key of the newest.
    pub authority: KeyPair,
    /// What the webhook serves.
    pub serving: KeyPair,
}

/// Certificates and a key, in PEM.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct KeyPair {
    /// The certificates.
    pub certificate: Vec<u8>,
    /// The private key of one of them.
    pub key: Vec<u8>,
}

/// What certificates are issued for.
#[derive(Clone, Debug)]
pub struct Terms {
    /// The names and addresses that the API server may call.
    pub hosts: Vec<String>,
    /// How long each lasts. It is replaced when a third of that is left.
    pub validity: Duration,
}

impl Terms {
    /// The pause between the steps of a rotation.
    pub(super) fn overlap(&self) -> Duration {
        (self.validity / 10).min(MAX_OVERLAP)
    }
}

impl Bundle {
    /// A new authority, and a serving certificate for `hosts` that lasts a year.
    pub fn new(hosts: &[&str]) -> Result<Self, ErrorStack> {
        let terms = Terms {
            hosts: hosts.iter().map(|host| host.to_string()).collect(),
            validity: Duration::from_secs(365 * 86_400),
        };
        Self::default().next(&terms, SystemTime::now(), false)
    }

    /// This bundle with whatever cannot be served issued anew, or else, if `may_rotate`, one step further.
    pub(super) fn next(&self, terms: &Terms, now: SystemTime, may_rotate: bool) -> Result<Self, ErrorStack> {
        let lasts = |certificate: &X509, time: Duration| expiry(certificate) > now + time;
        let mut trusted = X509::stack_from_pem(&self.authority.certificate).unwrap_or_default();
        let trusted_before = trusted.len();
        trusted.retain(|authority| lasts(authority, Duration::ZERO));
        let signer =
            trusted.iter().find_map(|authority| Issued::pair(authority.clone(), &self.authority.key));
        let serving = X509::from_pem(&self.serving.certificate)
            .ok()
            .and_then(|leaf| Issued::pair(leaf, &self.serving.key));
        let serving = serving.filter(|serving| {
            lasts(&serving.certificate, Duration::ZERO)
                && terms.hosts.iter().all(|host| serving.is_valid_for(host))
                && trusted.iter().any(|authority| serving.is_signed_by(authority))
        });
        let (signer, serving) = match (signer, serving) {
            (Some(signer), Some(serving)) if may_rotate && serving.is_signed_by(&signer.certificate) => {
                let is_due = |issued: &Issued| !lasts(&issued.certificate, terms.validity / 3);
                if trusted_before > 1 {
                    trusted = vec![signer.certificate.clone()];
                    (Some(signer), Some(serving))
                } else if is_due(&signer) || is_due(&serving) {
                    (None, Some(serving))
                } else {
                    return Ok(self.clone());
                }
            }
            (Some(signer), Some(_)) if may_rotate => (Some(signer), None),
            (Some(_), Some(_)) => return Ok(self.clone()),
            unusable => unusable,
        };
        let signer = match signer {
            Some(signer) => signer,
            None => {
                let signer = Issued::authority(now, terms.validity)?;
                trusted.insert(0, signer.certificate.clone());
                signer
            }
        };
        let serving = serving.map_or_else(|| signer.sign(&terms.hosts, now, terms.validity), Ok)?;
        let trusted =
            trusted.iter().map(|authority| authority.to_pem()).collect::<Result<Vec<_>, _>>()?.concat();
        Ok(Self {
            authority: KeyPair { certificate: trusted, key: signer.key.private_key_to_pem_pkcs8()? },
            serving: KeyPair {
                certificate: serving.certificate.to_pem()?,
                key: serving.key.private_key_to_pem_pkcs8()?,
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: Duration = Duration::from_secs(86_400);

    fn terms(hosts: &[&str]) -> Terms {
        Terms { hosts: hosts.iter().map(|host| host.to_string()).collect(), validity: 30 * DAY }
    }

    /// Whether an API server that was given one bundle trusts a replica that serves another.
    fn trusts(given: &Bundle, served: &Bundle) -> bool {
        let serving =
            Issued::pair(X509::from_pem(&served.serving.certificate).unwrap(), &served.serving.key).unwrap();
        X509::stack_from_pem(&given.authority.certificate)
            .unwrap()
            .iter()
            .any(|authority| serving.is_signed_by(authority))
    }

    #[test]
    fn neighbouring_steps_of_a_rotation_trust_each_other() {
        let (terms, start) = (terms(&["stile.example"]), SystemTime::now());
        let first = Bundle::default().next(&terms, start, false).unwrap();
        assert!(first.next(&terms, start + 19 * DAY, true).unwrap() == first);
        assert!(first.next(&terms, start + 21 * DAY, false).unwrap() == first);

        let mut bundle = first.clone();
        for _ in 0..3 {
            let next = bundle.next(&terms, start + 21 * DAY, true).unwrap();
            assert!(next != bundle && trusts(&next, &bundle) && trusts(&bundle, &next));
            bundle = next;
        }
        assert!(!trusts(&bundle, &first) && bundle.next(&terms, start + 21 * DAY, true).unwrap() == bundle);
    }

    #[test]
    fn only_what_cannot_be_served_is_issued_at_once() {
        let (all, now) = (terms(&["stile.example", "127.0.0.1", "::1"]), SystemTime::now());
        let first = Bundle::default().next(&all, now, false).unwrap();
        assert!(first.next(&terms(&["::1", "stile.example"]), now, false).unwrap() == first);

        let moved = first.next(&terms(&["127.0.0.2"]), now, false).unwrap();
        assert!(moved.authority == first.authority && moved.serving != first.serving);

        let mut keyless = first.clone();
        keyless.authority.key.clear();
        let rotating = keyless.next(&all, now, false).unwrap();
        assert!(
            rotating.serving == first.serving
                && trusts(&rotating, &first)
                && rotating.authority != first.authority
        );

        let after_expiry = first.next(&all, now + 31 * DAY, false).unwrap();
        assert!(trusts(&after_expiry, &after_expiry) && !trusts(&after_expiry, &first));
    }
}
