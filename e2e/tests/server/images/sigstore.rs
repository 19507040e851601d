//! A certificate authority and two transparency logs of the tests' own, which stand in for Sigstore's services.

use openssl::asn1::{Asn1Object, Asn1OctetString, Asn1Time};
use openssl::bn::BigNum;
use openssl::ec::{EcGroup, EcKey};
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private};
use openssl::sha::sha256;
use openssl::x509::extension::{BasicConstraints, ExtendedKeyUsage, KeyUsage, SubjectAlternativeName};
use openssl::x509::{X509, X509Builder, X509Extension, X509Name};

use super::*;

/// When each certificate was issued. It lasted ten minutes, so it has long expired, as those of real signatures have.
pub(super) const ISSUED: i64 = 1_700_000_000;

pub(super) struct Key(PKey<Private>);

impl Key {
    pub(super) fn new() -> Self {
        let group = EcGroup::from_curve_name(Nid::X9_62_PRIME256V1).unwrap();
        Self(PKey::from_ec_key(EcKey::generate(&group).unwrap()).unwrap())
    }

    pub(super) fn public(&self) -> String {
        String::from_utf8(self.0.public_key_to_pem().unwrap()).unwrap()
    }

    pub(super) fn sign(&self, bytes: &[u8]) -> Vec<u8> {
        self.sign_over(MessageDigest::sha256(), bytes)
    }

    pub(super) fn sign_over(&self, hash: MessageDigest, bytes: &[u8]) -> Vec<u8> {
        openssl::sign::Signer::new(hash, &self.0).unwrap().sign_oneshot_to_vec(bytes).unwrap()
    }

    fn id(&self) -> [u8; 32] {
        sha256(&self.0.public_key_to_der().unwrap())
    }

    /// The key as a trusted root lists that of a log.
    fn as_a_log(&self) -> Value {
        let key = json!({"rawBytes": encode_block(&self.0.public_key_to_der().unwrap()), "keyDetails": "PKIX_ECDSA_P256_SHA_256"});
        json!({"baseUrl": "https://log.example", "hashAlgorithm": "SHA2_256", "publicKey": key, "logId": {"keyId": encode_block(&self.id())}})
    }
}

pub(super) struct Sigstore {
    authority: Key,
    root: X509,
    pub(super) signature_log: Key,
    pub(super) certificate_log: Key,
}

impl Sigstore {
    pub(super) fn new() -> Self {
        let authority = Key::new();
        let mut root = certificate(&authority, "root", 1_000_000_000);
        root.append_extension(BasicConstraints::new().critical().ca().build().unwrap()).unwrap();
        root.append_extension(KeyUsage::new().critical().key_cert_sign().build().unwrap()).unwrap();
        root.sign(&authority.0, MessageDigest::sha256()).unwrap();
        Self { authority, root: root.build(), signature_log: Key::new(), certificate_log: Key::new() }
    }

    pub(super) fn root(&self) -> String {
        pem(&self.root)
    }

    pub(super) fn trusted_root(&self) -> Value {
        let chain = json!({"certificates": [{"rawBytes": encode_block(&self.root.to_der().unwrap())}]});
        json!({
            "mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1",
            "certificateAuthorities": [{"uri": "https://authority.example", "certChain": chain}],
            "tlogs": [self.signature_log.as_a_log()],
            "ctlogs": [self.certificate_log.as_a_log()],
        })
    }

    /// A certificate for signing, with a timestamp of this log of certificates.
    pub(super) fn certify(&self, key: &Key, (subject, issuer): (&str, &str), log: &Key) -> X509 {
        let build = |timestamps: Option<&[u8]>| {
            let mut leaf = certificate(key, "leaf", 600);
            let name =
                SubjectAlternativeName::new().uri(subject).build(&leaf.x509v3_context(None, None)).unwrap();
            let usage = ExtendedKeyUsage::new().code_signing().build().unwrap();
            let claims =
                [extension("57264.1.1", issuer.as_bytes()), extension("57264.1.6", b"refs/heads/main")];
            for extension in [name, usage]
                .into_iter()
                .chain(claims)
                .chain(timestamps.map(|it| extension("11129.2.4.2", it)))
            {
                leaf.append_extension(extension).unwrap();
            }
            leaf.sign(&self.authority.0, MessageDigest::sha256()).unwrap();
            leaf.build()
        };
        build(Some(&self.timestamps(&build(None).to_der().unwrap(), log)))
    }

    /// The list of signed certificate timestamps, as RFC 6962 lays it out.
    fn timestamps(&self, certificate: &[u8], log: &Key) -> Vec<u8> {
        let sized = |bytes: &[u8]| [&(bytes.len() as u16).to_be_bytes(), bytes].concat();
        // The part to be signed comes first, and each of the two headers has four bytes.
        let unsigned = &certificate[4..8 + usize::from(u16::from_be_bytes([certificate[6], certificate[7]]))];
        let time = (ISSUED * 1000).to_be_bytes();
        let entry =
            [&[0, 0], &time[..], &[0, 1], &self.authority.id(), &[0], &sized(unsigned), &[0, 0]].concat();
        let timestamp = [&[0], &log.id()[..], &time, &[0, 0, 4, 3], &sized(&log.sign(&entry))].concat();
        let list = sized(&sized(&timestamp));
        [&[4, u8::try_from(list.len()).unwrap()], &list[..]].concat()
    }
}

/// An entry that a log has taken at some time.
pub(super) struct Entry<'e> {
    pub(super) log: &'e Key,
    pub(super) time: i64,
    /// The certificate or the public key of the signature, in PEM.
    pub(super) verifier: &'e str,
}

impl Entry<'_> {
    /// The entry for a payload, as cosign 2 keeps it in an annotation.
    pub(super) fn for_payload(&self, payload: &str, signature: &str) -> Value {
        let signature =
            json!({"content": signature, "publicKey": {"content": encode_block(self.verifier.as_bytes())}});
        let spec = json!({"data": {"hash": hash(payload.as_bytes())}, "signature": signature});
        self.promise(&json!({"apiVersion": "0.0.1", "kind": "hashedrekord", "spec": spec}).to_string())
    }

    /// The entry for an envelope, as a bundle has it. It is the only leaf of its tree.
    pub(super) fn for_envelope(&self, envelope: &Value) -> Value {
        let statement = decode_block(envelope["payload"].as_str().unwrap()).unwrap();
        let signature = json!({"signature": envelope["signatures"][0]["sig"], "verifier": encode_block(self.verifier.as_bytes())});
        let spec = json!({"envelopeHash": hash(envelope.to_string().as_bytes()), "payloadHash": hash(&statement), "signatures": [signature]});
        let body = json!({"apiVersion": "0.0.1", "kind": "dsse", "spec": spec}).to_string();
        let root = encode_block(&sha256(&[b"\0", body.as_bytes()].concat()));
        let head = format!("log.example - 1\n1\n{root}\n");
        let signed = encode_block(&[&self.log.id()[..4], &self.log.sign(head.as_bytes())].concat());
        let checkpoint = json!({"envelope": format!("{head}\n\u{2014} log.example {signed}\n")});
        json!({
            "logIndex": "0",
            "logId": {"keyId": encode_block(&self.log.id())},
            "kindVersion": {"kind": "dsse", "version": "0.0.1"},
            "integratedTime": self.time.to_string(),
            "inclusionPromise": {"signedEntryTimestamp": self.promise(&body)["SignedEntryTimestamp"]},
            "inclusionProof": {"logIndex": "0", "rootHash": root, "treeSize": "1", "checkpoint": checkpoint},
            "canonicalizedBody": encode_block(body.as_bytes()),
        })
    }

    fn promise(&self, body: &str) -> Value {
        let (body, id) = (encode_block(body.as_bytes()), hexadecimal(&self.log.id()));
        let payload = json!({"body": body, "integratedTime": self.time, "logID": id, "logIndex": 0});
        json!({"SignedEntryTimestamp": encode_block(&self.log.sign(payload.to_string().as_bytes())), "Payload": payload})
    }
}

pub(super) fn pem(certificate: &X509) -> String {
    String::from_utf8(certificate.to_pem().unwrap()).unwrap()
}

fn hash(bytes: &[u8]) -> Value {
    json!({"algorithm": "sha256", "value": hexadecimal(&sha256(bytes))})
}

fn certificate(key: &Key, subject: &str, seconds: i64) -> X509Builder {
    let name = |text| {
        let mut name = X509Name::builder().unwrap();
        name.append_entry_by_nid(Nid::COMMONNAME, text).unwrap();
        name.build()
    };
    let mut builder = X509::builder().unwrap();
    builder.set_version(2).unwrap();
    builder.set_serial_number(&BigNum::from_u32(1).unwrap().to_asn1_integer().unwrap()).unwrap();
    builder.set_subject_name(&name(subject)).unwrap();
    builder.set_issuer_name(&name("root")).unwrap();
    builder.set_not_before(&Asn1Time::from_unix(ISSUED).unwrap()).unwrap();
    builder.set_not_after(&Asn1Time::from_unix(ISSUED + seconds).unwrap()).unwrap();
    builder.set_pubkey(&key.0).unwrap();
    builder
}

/// An extension whose OID lies under that of private enterprises.
fn extension(oid: &str, value: &[u8]) -> X509Extension {
    let oid = Asn1Object::from_str(&format!("1.3.6.1.4.1.{oid}")).unwrap();
    X509Extension::new_from_der(&oid, false, &Asn1OctetString::new_from_bytes(value).unwrap()).unwrap()
}
