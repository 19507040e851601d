//! `buildCustomCert`, which pairs a certificate with a key. It checks their outline, not their mathematics.

use der::asn1::AnyRef;
use der::{Decode, Tag, Tagged};

use super::Param::Text;
use super::call::{Call, Function, fault, fixed};
use super::encoding::decode_base64;
use crate::Outcome;
use crate::value::{Record, Value};

pub(super) const FUNCTIONS: &[Function] = &[fixed("buildCustomCert", &[Text, Text], build)];

fn build<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let (Ok(certificate), Ok(key)) = (decode_base64(c.bytes_at(0)), decode_base64(c.bytes_at(1))) else {
        return fault("the certificate and the key must be in base64");
    };
    let signed = [Tag::Sequence, Tag::Sequence, Tag::BitString];
    if outline(c, &certificate)?.is_none_or(|(_, parts)| parts != signed) {
        return fault("the first argument holds no certificate in PEM");
    }
    let is_key = outline(c, &key)?.is_some_and(|(label, parts)| match label {
        "PRIVATE KEY" => parts.starts_with(&[Tag::Integer, Tag::Sequence, Tag::OctetString]),
        "EC PRIVATE KEY" => parts.starts_with(&[Tag::Integer, Tag::OctetString]),
        "RSA PRIVATE KEY" | "DSA PRIVATE KEY" => parts.starts_with(&[Tag::Integer; 6]),
        _ => false,
    });
    if !is_key {
        return fault("the second argument holds no private key in PEM");
    }
    let fields = c.keep_all([("Cert", c.text(certificate)?), ("Key", c.text(key)?)].into_iter())?;
    c.keep(Record { type_name: "sprig.certificate", fields }).map(Value::Record)
}

/// The label of the first PEM block, and the types of the parts of the sequence in it.
fn outline<'t>(c: &Call<'_, '_>, pem: &'t [u8]) -> Outcome<Option<(&'t str, Vec<Tag>)>> {
    c.budget.steps(pem.len() / 2)?;
    let read = || {
        let (label, rest) = str::from_utf8(pem).ok()?.split_once("-----BEGIN ")?.1.split_once("-----")?;
        let (body, _) = rest.split_once(&format!("-----END {label}-----"))?;
        let der = decode_base64(body.replace([' ', '\t'], "").as_bytes()).ok()?;
        Some((label, Vec::<AnyRef<'_>>::from_der(&der).ok()?.iter().map(Tagged::tag).collect()))
    };
    Ok(read())
}
