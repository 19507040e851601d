//! Issues certificates, and judges whether stored ones will do.

use std::net::IpAddr;
use std::time::{SystemTime, UNIX_EPOCH};

use openssl::asn1::Asn1Time;
use openssl::bn::{BigNum, MsbOption};
use openssl::ec::{EcGroup, EcKey};
use openssl::error::ErrorStack;
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private};
use openssl::x509::extension::{
    AuthorityKeyIdentifier, BasicConstraints, ExtendedKeyUsage, KeyUsage, SubjectAlternativeName,
    SubjectKeyIdentifier,
};
use openssl::x509::{X509, X509Builder, X509NameBuilder};

const VALID_DAYS: u32 = 3650;
/// A certificate with less time left is replaced.
const RENEW_DAYS: u32 = 365;
/// Allows for an API server whose clock is behind.
const BACKDATE_SECONDS: u64 = 3600;

/// A certificate authority and a serving certificate that it signed.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Bundle {
    /// What the API server is told to trust.
    pub authority: KeyPair,
    /// What the webhook serves.
    pub serving: KeyPair,
}

/// A certificate and its key, in PEM.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct KeyPair {
    /// The certificate.
    pub certificate: Vec<u8>,
    /// The private key.
    pub key: Vec<u8>,
}

struct Parsed {
    certificate: X509,
    key: PKey<Private>,
}

impl Bundle {
    /// This bundle, with whatever is missing, broken, near its end or not valid for `hosts` issued anew.
    pub fn fit_for(mut self, hosts: &[String]) -> Result<Self, ErrorStack> {
        let authority = match self.authority.usable() {
            Some(authority) => authority,
            None => {
                let authority = issue("Stile CA", None)?;
                self.authority = authority.to_pem()?;
                authority
            }
        };
        let fits = |serving: &Parsed| {
            serving.certificate.verify(&authority.key).unwrap_or(false)
                && hosts.iter().all(|host| serving.is_valid_for(host))
        };
        if !self.serving.usable().is_some_and(|serving| fits(&serving)) {
            self.serving = issue("Stile", Some((&authority, hosts)))?.to_pem()?;
        }
        Ok(self)
    }
}

impl KeyPair {
    fn usable(&self) -> Option<Parsed> {
        let certificate = X509::from_pem(&self.certificate).ok()?;
        let key = PKey::private_key_from_pem_passphrase(&self.key, b"").ok()?;
        let lasts = certificate.not_after() > Asn1Time::days_from_now(RENEW_DAYS).ok()?;
        (lasts && certificate.public_key().ok()?.public_eq(&key)).then_some(Parsed { certificate, key })
    }
}

impl Parsed {
    fn to_pem(&self) -> Result<KeyPair, ErrorStack> {
        Ok(KeyPair { certificate: self.certificate.to_pem()?, key: self.key.private_key_to_pem_pkcs8()? })
    }

    fn is_valid_for(&self, host: &str) -> bool {
        self.certificate.subject_alt_names().iter().flatten().any(|name| match host.parse() {
            Ok(IpAddr::V4(address)) => name.ipaddress() == Some(&address.octets()),
            Ok(IpAddr::V6(address)) => name.ipaddress() == Some(&address.octets()),
            Err(_) => name.dnsname() == Some(host),
        })
    }
}

/// A serving certificate for some hosts if an authority is given, and otherwise a new authority.
fn issue(common_name: &str, signer: Option<(&Parsed, &[String])>) -> Result<Parsed, ErrorStack> {
    // Handshakes with P-256 cost a fraction of those with RSA, and a burst of calls brings many.
    let key = PKey::from_ec_key(EcKey::generate(EcGroup::from_curve_name(Nid::X9_62_PRIME256V1)?.as_ref())?)?;
    let mut name = X509NameBuilder::new()?;
    name.append_entry_by_nid(Nid::COMMONNAME, common_name)?;
    let name = name.build();
    let mut serial = BigNum::new()?;
    serial.rand(127, MsbOption::ONE, false)?;
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();

    let mut builder = X509Builder::new()?;
    builder.set_version(2)?;
    builder.set_serial_number(serial.to_asn1_integer()?.as_ref())?;
    builder.set_subject_name(&name)?;
    builder.set_issuer_name(signer.map_or(&*name, |(authority, _)| authority.certificate.subject_name()))?;
    builder.set_pubkey(&key)?;
    builder.set_not_before(Asn1Time::from_unix(now.saturating_sub(BACKDATE_SECONDS) as _)?.as_ref())?;
    builder.set_not_after(Asn1Time::days_from_now(VALID_DAYS)?.as_ref())?;

    let context = builder.x509v3_context(signer.map(|(authority, _)| authority.certificate.as_ref()), None);
    let extensions = match signer {
        None => vec![
            BasicConstraints::new().critical().ca().pathlen(0).build()?,
            KeyUsage::new().critical().key_cert_sign().build()?,
            SubjectKeyIdentifier::new().build(&context)?,
        ],
        Some((_, hosts)) => {
            let mut names = SubjectAlternativeName::new();
            for host in hosts {
                if host.parse::<IpAddr>().is_ok() {
                    names.ip(host)
                } else {
                    names.dns(host)
                };
            }
            vec![
                BasicConstraints::new().critical().build()?,
                KeyUsage::new().critical().digital_signature().build()?,
                ExtendedKeyUsage::new().server_auth().build()?,
                AuthorityKeyIdentifier::new().keyid(false).issuer(false).build(&context)?,
                names.build(&context)?,
            ]
        }
    };
    extensions.into_iter().try_for_each(|extension| builder.append_extension(extension))?;
    builder.sign(signer.map_or(&key, |(authority, _)| &authority.key), MessageDigest::sha256())?;
    Ok(Parsed { certificate: builder.build(), key })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hosts(hosts: &[&str]) -> Vec<String> {
        hosts.iter().map(|host| host.to_string()).collect()
    }

    #[test]
    fn only_what_does_not_fit_is_issued_again() {
        let first = Bundle::default().fit_for(&hosts(&["stile.example", "127.0.0.1", "::1"])).unwrap();
        assert!(first.clone().fit_for(&hosts(&["::1", "stile.example"])).unwrap() == first);

        let moved = first.clone().fit_for(&hosts(&["127.0.0.2"])).unwrap();
        assert!(moved.authority == first.authority && moved.serving != first.serving);

        let mut broken = first.clone();
        broken.authority.key = first.serving.key.clone();
        let mended = broken.fit_for(&hosts(&["stile.example"])).unwrap();
        assert!(
            mended.authority.certificate != first.authority.certificate && mended.serving != first.serving
        );
    }
}
