//! A certificate or a request for one, with the fields that Go's `crypto/x509` gives it.
//! Nothing is verified.

mod element;
mod extensions;
mod names;

use serde_json::{Value as Json, json};

use crate::{Budget, SourceDiagnostic, go_base64};
use element::{BOOLEAN, EXPLICIT, Element, INTEGER, OCTET_STRING, bytes, push, set, set_all};

/// The result is built before it can be measured. A few bytes of DER can become an object.
const BYTES_PER_CHARACTER: usize = 64;
const RSA: [u64; 7] = [1, 2, 840, 113_549, 1, 1, 1];
const EXTENSION_REQUEST: [u64; 7] = [1, 2, 840, 113_549, 1, 9, 14];

/// The fields of the first block of a PEM text. Errors never quote the text.
pub fn decode(pem: &str, budget: &Budget) -> Result<Json, SourceDiagnostic> {
    let fault = SourceDiagnostic::new;
    let (label, body) = first_block(pem).ok_or_else(|| fault("the string holds no PEM block"))?;
    budget.steps(body.len())?;
    budget.allocate(body.len().saturating_mul(BYTES_PER_CHARACTER))?;
    let read = match label {
        "CERTIFICATE" => certificate,
        "CERTIFICATE REQUEST" => request,
        _ => return Err(fault("the first PEM block is no CERTIFICATE or CERTIFICATE REQUEST")),
    };
    let malformed = || fault("the PEM block is malformed");
    let der = go_base64::decode(&body.replace([' ', '\t'], "")).ok_or_else(malformed)?;
    let (mut record, key) = signed(&der, read).ok_or_else(malformed)?;
    set(&mut record, "PublicKey", rsa_key(key).ok_or_else(|| fault("the public key is not RSA"))?);
    Ok(record)
}

/// Whether this base64 has the form of a public key: an algorithm, and the bits of the key.
pub fn is_public_key(base64: &str) -> bool {
    let der = go_base64::decode(base64).unwrap_or_default();
    let parts = Element::read(&der).and_then(|key| key.parts()).unwrap_or_default();
    matches!(parts[..], [_, key] if key.bits().is_some())
}

/// The label and the body.
fn first_block(pem: &str) -> Option<(&str, &str)> {
    let rest = pem.strip_prefix("-----BEGIN ").or_else(|| Some(pem.split_once("\n-----BEGIN ")?.1))?;
    let (line, rest) = rest.split_once('\n')?;
    let label = line.trim_end().strip_suffix("-----")?;
    Some((label, rest.split_once(&format!("\n-----END {label}-----"))?.0))
}

/// Fills in what is particular to a kind of content, and gives its subject and its key.
type Read = for<'d> fn(Element<'d>, &mut Json) -> Option<[Element<'d>; 2]>;

/// All but the public key, which is given beside it.
fn signed(der: &[u8], read: Read) -> Option<(Json, Element<'_>)> {
    let [content, algorithm, signature] = Element::read(der)?.parts()?[..] else { return None };
    let mut record = json!({
        "Raw": bytes(der),
        "Signature": bytes(signature.bits()?),
        "SignatureAlgorithm": signature_algorithm(algorithm)?,
        "PublicKeyAlgorithm": 1,
    });
    set_all(&mut record, "Extensions ExtraExtensions DNSNames EmailAddresses IPAddresses URIs", ());
    let [subject, key] = read(content, &mut record)?;
    set(&mut record, "Subject", names::distinguished(subject)?);
    set(&mut record, "RawSubject", bytes(subject.raw));
    set(&mut record, "RawSubjectPublicKeyInfo", bytes(key.raw));
    Some((record, key))
}

fn certificate<'d>(content: Element<'d>, record: &mut Json) -> Option<[Element<'d>; 2]> {
    let parts = content.parts()?;
    let (version, parts) = match parts.split_first()? {
        (version, rest) if version.tag == EXPLICIT => (version.first()?.small_integer()?, rest),
        _ => (0, parts.as_slice()),
    };
    let [serial, _, issuer, validity, subject, key, ..] = *parts else { return None };
    let [start, end] = validity.pair()?;
    if serial.tag != INTEGER || !(0..=2).contains(&version) {
        return None;
    }
    set(record, "Version", version + 1);
    // Most serial numbers have more digits than a JSON number keeps.
    let serial = serial.integer()?.to_string();
    set(
        record,
        "SerialNumber",
        serial.parse::<i64>().map_or_else(|_| serial.as_str().into(), serde_json::Value::from),
    );
    set(record, "Issuer", names::distinguished(issuer)?);
    set(record, "RawIssuer", bytes(issuer.raw));
    set(record, "RawTBSCertificate", bytes(content.raw));
    set(record, "NotBefore", start.time()?);
    set(record, "NotAfter", end.time()?);
    extensions::set_defaults(record);
    if let Some(list) = content.part_tagged(EXPLICIT + 3) {
        for extension in list.first()?.parts()? {
            extensions::apply(&Extension::record(extension, record)?, record)?;
        }
    }
    Some([subject, key])
}

fn request<'d>(content: Element<'d>, record: &mut Json) -> Option<[Element<'d>; 2]> {
    let [version, subject, key, attributes] = content.parts()?[..] else { return None };
    set(record, "Version", version.small_integer()?);
    set(record, "RawTBSCertificateRequest", bytes(content.raw));
    set(record, "Attributes", ());
    for attribute in attributes.parts()? {
        let [kind, values] = attribute.pair()?;
        if kind.oid()? != EXTENSION_REQUEST {
            continue;
        }
        let mut listed = Vec::new();
        for extension in values.first()?.parts()? {
            let extension = Extension::record(extension, record)?;
            // Go reads the second part as the value, and in a critical extension that is the flag.
            let value = if extension.is_critical { true.into() } else { bytes(extension.value) };
            listed.push(json!({"Type": extension.id, "Value": value}));
            if extension.id == [2, 5, 29, 17] {
                names::alternatives(Element::read(extension.value)?, record)?;
            }
        }
        push(record, "Attributes", json!({"Type": EXTENSION_REQUEST, "Value": [listed]}));
    }
    Some([subject, key])
}

struct Extension<'d> {
    id: Vec<u64>,
    is_critical: bool,
    value: &'d [u8],
}

impl<'d> Extension<'d> {
    /// Reads one, and lists it in the record.
    fn record(element: Element<'d>, record: &mut Json) -> Option<Self> {
        let id = element.first()?.oid()?;
        let is_critical = element.part_tagged(BOOLEAN).is_some_and(Element::is_true);
        let value = element.part_tagged(OCTET_STRING)?.body;
        push(record, "Extensions", json!({"Id": id, "Critical": is_critical, "Value": bytes(value)}));
        Some(Self { id, is_critical, value })
    }
}

fn rsa_key(key: Element<'_>) -> Option<Json> {
    let [algorithm, bits] = key.pair()?;
    algorithm.first()?.oid().filter(|id| *id == RSA)?;
    let [modulus, exponent] = Element::read(bits.bits()?)?.pair()?;
    Some(json!({"N": modulus.integer()?.to_string(), "E": exponent.small_integer()?}))
}

/// Go's number for the algorithm, or 0.
fn signature_algorithm(algorithm: Element<'_>) -> Option<u64> {
    Some(match algorithm.first()?.oid()?[..] {
        [1, 2, 840, 113_549, 1, 1, 4] => 2,
        [1, 2, 840, 113_549, 1, 1, 5] | [1, 3, 14, 3, 2, 29] => 3,
        [1, 2, 840, 113_549, 1, 1, hash @ 11..=13] => hash - 7,
        [1, 2, 840, 10_040, 4, 3] => 7,
        [2, 16, 840, 1, 101, 3, 4, 3, 2] => 8,
        [1, 2, 840, 10_045, 4, 1] => 9,
        [1, 2, 840, 10_045, 4, 3, hash @ 2..=4] => hash + 8,
        [1, 2, 840, 113_549, 1, 1, 10] => pss_algorithm(algorithm).unwrap_or(0),
        [1, 3, 101, 112] => 16,
        _ => 0,
    })
}

/// Go knows RSA-PSS only with a salt as long as the hash.
fn pss_algorithm(algorithm: Element<'_>) -> Option<u64> {
    let [_, parameters] = algorithm.pair()?;
    let parameter = |number| parameters.part_tagged(EXPLICIT + number)?.first();
    let [2, 16, 840, 1, 101, 3, 4, 2, hash] = parameter(0)?.first()?.oid()?[..] else { return None };
    matches!((hash, parameter(2)?.small_integer()?), (1, 32) | (2, 48) | (3, 64)).then(|| hash + 12)
}
