//! Issues and inspects certificates.

use std::net::IpAddr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use openssl::asn1::Asn1Time;
use openssl::bn::{BigNum, MsbOption};
use openssl::ec::{EcGroup, EcKey};
use openssl::error::ErrorStack;
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private};
use openssl::sign::{Signer, Verifier};
use openssl::x509::extension::{
    AuthorityKeyIdentifier, BasicConstraints, ExtendedKeyUsage, KeyUsage, SubjectAlternativeName,
    SubjectKeyIdentifier,
};
use openssl::x509::{X509, X509Builder, X509NameBuilder, X509VerifyResult};

/// Allows for an API server whose clock is behind.
const BACKDATE: Duration = Duration::from_secs(3600);

/// A certificate with its key.
pub(super) struct Issued {
    pub(super) certificate: X509,
    pub(super) key: PKey<Private>,
}

/// When a certificate ends. One that cannot say has ended.
pub(super) fn expiry(certificate: &X509) -> SystemTime {
    let since_epoch = Asn1Time::from_unix(0).and_then(|epoch| epoch.diff(certificate.not_after()));
    let seconds = since_epoch.map_or(0, |span| i64::from(span.days) * 86_400 + i64::from(span.secs));
    UNIX_EPOCH + Duration::from_secs(seconds.try_into().unwrap_or(0))
}

pub(super) fn is_signed_by(certificate: &X509, authority: &X509) -> bool {
    authority.issued(certificate) == X509VerifyResult::OK
        && authority.public_key().and_then(|key| certificate.verify(&key)).unwrap_or(false)
}

impl Issued {
    /// Pairs a certificate with a key in PEM, if that is the certificate's key.
    pub(super) fn pair(certificate: X509, key: &[u8]) -> Option<Self> {
        let key = PKey::private_key_from_pem_passphrase(key, b"").ok()?;
        let public = certificate.public_key().ok()?;
        // A key in PEM holds its public half too, which still matches when the private half is damaged.
        let signs = match Signer::new(MessageDigest::sha256(), &key) {
            Ok(mut signer) => {
                let signature = signer.sign_oneshot_to_vec(b"trial").ok()?;
                Verifier::new(MessageDigest::sha256(), &public)
                    .ok()?
                    .verify_oneshot(&signature, b"trial")
                    .ok()?
            }
            // An Ed25519 key takes no digest, and holds no public half.
            Err(_) => true,
        };
        (signs && public.public_eq(&key)).then_some(Self { certificate, key })
    }

    pub(super) fn authority(now: SystemTime, validity: Duration) -> Result<Self, ErrorStack> {
        issue(None, now, validity)
    }

    /// Issues a serving certificate that this authority signs.
    pub(super) fn sign(
        &self,
        hosts: &[String],
        now: SystemTime,
        validity: Duration,
    ) -> Result<Self, ErrorStack> {
        issue(Some((self, hosts)), now, validity)
    }

    pub(super) fn is_signed_by(&self, authority: &X509) -> bool {
        is_signed_by(&self.certificate, authority)
    }

    pub(super) fn is_valid_for(&self, host: &str) -> bool {
        self.certificate.subject_alt_names().iter().flatten().any(|name| match host.parse() {
            Ok(IpAddr::V4(address)) => name.ipaddress() == Some(&address.octets()),
            Ok(IpAddr::V6(address)) => name.ipaddress() == Some(&address.octets()),
            Err(_) => name.dnsname() == Some(host),
        })
    }
}

fn issue(
    signer: Option<(&Issued, &[String])>,
    now: SystemTime,
    validity: Duration,
) -> Result<Issued, ErrorStack> {
    // Handshakes with P-256 cost a fraction of those with RSA, and a burst of calls brings many.
    let key = PKey::from_ec_key(EcKey::generate(EcGroup::from_curve_name(Nid::X9_62_PRIME256V1)?.as_ref())?)?;
    let mut serial = BigNum::new()?;
    serial.rand(127, MsbOption::ONE, false)?;
    let mut name = X509NameBuilder::new()?;
    // Two authorities are trusted at once during a rotation, and a verifier looks them up by name.
    let common_name =
        if signer.is_some() { "Stile".to_owned() } else { format!("Stile CA {}", serial.to_hex_str()?) };
    name.append_entry_by_nid(Nid::COMMONNAME, &common_name)?;
    let name = name.build();
    let now = now.duration_since(UNIX_EPOCH).unwrap_or_default();
    let time = |since_epoch: Duration| Asn1Time::from_unix(since_epoch.as_secs() as _);

    let mut builder = X509Builder::new()?;
    builder.set_version(2)?;
    builder.set_serial_number(serial.to_asn1_integer()?.as_ref())?;
    builder.set_subject_name(&name)?;
    builder.set_issuer_name(signer.map_or(&*name, |(authority, _)| authority.certificate.subject_name()))?;
    builder.set_pubkey(&key)?;
    builder.set_not_before(time(now.saturating_sub(BACKDATE))?.as_ref())?;
    builder.set_not_after(time(now + validity)?.as_ref())?;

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
    Ok(Issued { certificate: builder.build(), key })
}
