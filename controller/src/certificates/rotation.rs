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
use super::trust::Authorities;

const MAX_OVERLAP: Duration = Duration::from_secs(5 * 60);

/// A certificate authority and a serving certificate.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Bundle {
    /// Every authority that the API server is told to trust, and the key of the newest.
    pub authority: KeyPair,
    /// The certificate and key that the webhook serves.
    pub serving: KeyPair,
}

/// Certificates and a key, in PEM.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct KeyPair {
    /// One certificate or several, in PEM.
    pub certificate: Vec<u8>,
    /// The private key of one of the certificates.
    pub key: Vec<u8>,
}

/// What certificates are issued for.
#[derive(Clone, Debug)]
pub struct Terms {
    /// The names and addresses that the API server may call.
    pub hosts: Vec<String>,
    /// How long a certificate lasts. It is replaced when a third of that is left.
    pub validity: Duration,
}

impl KeyPair {
    /// The first certificate with its key, if the two can be served.
    pub(super) fn issued(&self) -> Option<Issued> {
        Issued::pair(X509::stack_from_pem(&self.certificate).ok()?.into_iter().next()?, &self.key)
    }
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

    pub(super) fn authorities(&self) -> Authorities {
        Authorities::from_pem(&self.authority.certificate)
    }

    /// This bundle, which something else has written, with what `known` has that replicas may still depend on. The
    /// authority's key is never put back, since taking it away is how a rotation is asked for.
    pub(super) fn keeping(&self, known: &Self) -> Result<Self, ErrorStack> {
        let trusted = known.authorities();
        let mut bundle = self.clone();
        if self.authority.certificate != known.authority.certificate {
            let mut all = self.authorities().with(trusted.clone()).0;
            // The signer comes first, as after a step of a rotation.
            all.sort_by_cached_key(|authority| {
                Issued::pair(authority.clone(), &self.authority.key).is_none()
            });
            bundle.authority.certificate = Authorities(all).to_pem()?;
        }
        let Some(served) = known.serving.issued() else { return Ok(bundle) };
        let signer = bundle.authorities().0.into_iter().find_map(|it| Issued::pair(it, &self.authority.key));
        // Any other signer is too new for the API server to trust what it would issue.
        let can_issue = signer.is_some_and(|signer| served.is_signed_by(&signer.certificate));
        match self.serving.issued() {
            Some(stored) if trusted.0.iter().any(|authority| stored.is_signed_by(authority)) => {}
            None if can_issue => {}
            _ => bundle.serving.clone_from(&known.serving),
        }
        Ok(bundle)
    }

    /// This bundle with whatever cannot be served issued anew, or else, if `may_rotate`, one step further.
    pub(super) fn next(&self, terms: &Terms, now: SystemTime, may_rotate: bool) -> Result<Self, ErrorStack> {
        let lasts = |certificate: &X509, time: Duration| expiry(certificate) > now + time;
        let mut trusted = self.authorities().0;
        let trusted_before = trusted.len();
        trusted.retain(|authority| lasts(authority, Duration::ZERO));
        let signer =
            trusted.iter().find_map(|authority| Issued::pair(authority.clone(), &self.authority.key));
        let serving = self.serving.issued().filter(|serving| {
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
        Ok(Self {
            authority: KeyPair {
                certificate: Authorities(trusted).to_pem()?,
                key: signer.key.private_key_to_pem_pkcs8()?,
            },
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
    fn what_is_served_stays_trusted_whatever_happens_to_the_stored_bundle() {
        let (terms, now) = (terms(&["stile.example"]), SystemTime::now());
        let stranger = Bundle::default().next(&terms, now, false).unwrap();
        let parts: [fn(&mut Bundle) -> &mut Vec<u8>; 4] = [
            |bundle| &mut bundle.authority.certificate,
            |bundle| &mut bundle.authority.key,
            |bundle| &mut bundle.serving.certificate,
            |bundle| &mut bundle.serving.key,
        ];
        type Damage = fn(&mut Vec<u8>, &[u8]);
        let damages: [Damage; 4] = [
            |part, _| part.clear(),
            |part, _| part.truncate(part.len() - 60),
            |part, other| *part = other.to_vec(),
            // In a key this is the private half, and in a certificate the issuer's name.
            |part, _| part[100] = if part[100] == b'A' { b'B' } else { b'A' },
        ];
        let mut known = Bundle::default().next(&terms, now, false).unwrap();
        let now = now + 21 * DAY;
        for step in 0..3 {
            for (number, damage) in damages.iter().enumerate() {
                for chosen in 1..16 {
                    let mut stored = known.clone();
                    for (_, part) in parts.iter().enumerate().filter(|(bit, _)| chosen >> bit & 1 == 1) {
                        damage(part(&mut stored), part(&mut stranger.clone()));
                    }
                    let mut before = known.clone();
                    let mut after = stored.keeping(&known).unwrap().next(&terms, now, false).unwrap();
                    for _ in 0..6 {
                        assert!(
                            trusts(&after, &before) && trusts(&before, &after),
                            "{step} {number} {chosen:04b}"
                        );
                        (before, after) = (after.clone(), after.next(&terms, now, true).unwrap());
                    }
                    assert_eq!(after.authorities().0.len(), 1, "{step} {number} {chosen:04b}");
                }
            }
            known = known.next(&terms, now, true).unwrap();
        }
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
