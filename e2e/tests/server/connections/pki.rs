//! A root, an intermediate authority below it, and the certificates that they sign.

use std::net::IpAddr;

use base64::Engine;
use openssl::asn1::Asn1Time;
use openssl::ec::{EcGroup, EcKey};
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private};
use openssl::ssl::{SslAcceptor, SslAcceptorBuilder, SslMethod, SslVerifyMode};
use openssl::x509::extension::{BasicConstraints, SubjectAlternativeName};
use openssl::x509::{X509, X509Name};

pub(super) struct Pki {
    pub(super) root: Issued,
    pub(super) intermediate: Issued,
    /// Another intermediate of the same root.
    pub(super) sibling: Issued,
}

impl Pki {
    pub(super) fn new() -> Self {
        let root = issue("root", &[], None);
        let [intermediate, sibling] = ["intermediate", "sibling"].map(|name| issue(name, &[], Some(&root)));
        Self { root, intermediate, sibling }
    }
}

pub(super) struct Issued {
    /// Its own certificate, and then those of its issuers up to the root.
    chain: Vec<X509>,
    key: PKey<Private>,
}

impl Issued {
    pub(super) fn sign(&self, hosts: &[&str]) -> Self {
        issue(hosts[0], hosts, Some(self))
    }

    pub(super) fn pem(&self) -> String {
        String::from_utf8(self.chain[0].to_pem().unwrap()).unwrap()
    }

    /// What its owner shows, which is all but the root.
    fn shown(&self) -> &[X509] {
        self.chain.split_last().unwrap().1
    }

    pub(super) fn chain_pem(&self) -> String {
        self.shown().iter().map(|link| String::from_utf8(link.to_pem().unwrap()).unwrap()).collect()
    }

    pub(super) fn key_pem(&self) -> String {
        String::from_utf8(self.key.private_key_to_pem_pkcs8().unwrap()).unwrap()
    }

    /// Gives the certificate as a kubeconfig holds it.
    pub(super) fn data(&self) -> String {
        base64::engine::general_purpose::STANDARD.encode(self.pem())
    }

    pub(super) fn acceptor(&self, root_of_clients: Option<&Issued>) -> SslAcceptorBuilder {
        let mut acceptor = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls_server()).unwrap();
        acceptor.set_certificate(&self.chain[0]).unwrap();
        acceptor.set_private_key(&self.key).unwrap();
        for link in &self.shown()[1..] {
            acceptor.add_extra_chain_cert(link.clone()).unwrap();
        }
        if let Some(root) = root_of_clients {
            acceptor.cert_store_mut().add_cert(root.chain[0].clone()).unwrap();
            acceptor.set_verify(SslVerifyMode::PEER | SslVerifyMode::FAIL_IF_NO_PEER_CERT);
        }
        acceptor
    }
}

/// Issues a certificate, which is that of an authority if it has no hosts.
fn issue(name: &str, hosts: &[&str], issuer: Option<&Issued>) -> Issued {
    let curve = EcGroup::from_curve_name(Nid::X9_62_PRIME256V1).unwrap();
    let key = PKey::from_ec_key(EcKey::generate(&curve).unwrap()).unwrap();
    let mut subject = X509Name::builder().unwrap();
    subject.append_entry_by_text("O", name).unwrap();
    let (subject, mut builder) = (subject.build(), X509::builder().unwrap());
    builder.set_version(2).unwrap();
    builder.set_subject_name(&subject).unwrap();
    builder.set_issuer_name(issuer.map_or(&subject, |issuer| issuer.chain[0].subject_name())).unwrap();
    builder.set_pubkey(&key).unwrap();
    builder.set_not_before(&Asn1Time::from_unix(0).unwrap()).unwrap();
    builder.set_not_after(&Asn1Time::days_from_now(1).unwrap()).unwrap();
    let mut names = SubjectAlternativeName::new();
    for host in hosts {
        let _ = if host.parse::<IpAddr>().is_ok() { names.ip(host) } else { names.dns(host) };
    }
    let extension = match hosts {
        [] => BasicConstraints::new().critical().ca().build(),
        _ => names.build(&builder.x509v3_context(None, None)),
    };
    builder.append_extension(extension.unwrap()).unwrap();
    builder.sign(issuer.map_or(&key, |issuer| &issuer.key), MessageDigest::sha256()).unwrap();
    let above = issuer.iter().flat_map(|issuer| issuer.chain.clone());
    Issued { chain: [builder.build()].into_iter().chain(above).collect(), key }
}
