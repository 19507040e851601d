//! The names in a certificate: distinguished ones, and the subject's alternatives.

use std::net::IpAddr;

use percent_encoding::percent_decode_str;
use serde_json::{Value as Json, json};

use super::element::{Element, IMPLICIT, push, set, set_all};

pub(super) const EMAIL: u8 = IMPLICIT + 1;
pub(super) const DNS: u8 = IMPLICIT + 2;
pub(super) const URI: u8 = IMPLICIT + 6;
pub(super) const IP: u8 = IMPLICIT + 7;

const LISTS: [(u64, &str); 7] = [
    (6, "Country"),
    (7, "Locality"),
    (8, "Province"),
    (9, "StreetAddress"),
    (10, "Organization"),
    (11, "OrganizationalUnit"),
    (17, "PostalCode"),
];

pub(super) fn distinguished(name: Element<'_>) -> Option<Json> {
    let mut record = json!({"CommonName": "", "SerialNumber": "", "Names": null, "ExtraNames": null});
    LISTS.iter().for_each(|(_, field)| set(&mut record, field, ()));
    for group in name.parts()? {
        for attribute in group.parts()? {
            let [kind, value] = attribute.pair()?;
            let (kind, value) = (kind.oid()?, value.text()?);
            push(&mut record, "Names", json!({"Type": kind, "Value": value}));
            match kind[..] {
                [2, 5, 4, 3] => set(&mut record, "CommonName", value),
                [2, 5, 4, 5] => set(&mut record, "SerialNumber", value),
                [2, 5, 4, arc] => {
                    if let Some((_, field)) = LISTS.iter().find(|(known, _)| *known == arc) {
                        push(&mut record, field, value);
                    }
                }
                _ => {}
            }
        }
    }
    Some(record)
}

pub(super) fn alternatives(names: Element<'_>, record: &mut Json) -> Option<()> {
    for name in names.parts()? {
        match name.tag {
            EMAIL => push(record, "EmailAddresses", name.ascii()?),
            DNS => push(record, "DNSNames", name.ascii()?),
            URI => push(record, "URIs", uri(name.ascii()?)),
            IP => push(record, "IPAddresses", address(name.body)?),
            _ => {}
        }
    }
    Some(())
}

pub(super) fn address(bytes: &[u8]) -> Option<String> {
    let short = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
    Some(short.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()?.to_canonical().to_string())
}

/// The fields of Go's `url.URL`.
fn uri(text: &str) -> Json {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
    let (rest, query) = text.split_once('?').unwrap_or((text, ""));
    let (scheme, rest) =
        rest.split_once(':').filter(|(scheme, _)| !scheme.contains('/')).unwrap_or(("", rest));
    let mut record = json!({
        "Scheme": scheme.to_ascii_lowercase(),
        "RawQuery": query,
        "ForceQuery": query.is_empty() && text.ends_with('?'),
        "Fragment": decoded(fragment),
        "OmitHost": !scheme.is_empty() && rest.starts_with('/') && !rest.starts_with("//"),
        "User": null,
    });
    set_all(&mut record, "Host Opaque Path RawPath RawFragment", "");
    match rest.strip_prefix("//") {
        Some(rest) => {
            let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            set(&mut record, "Host", authority.rsplit('@').next());
            set(&mut record, "User", authority.contains('@').then(|| json!({})));
            set(&mut record, "Path", decoded(path));
        }
        None if scheme.is_empty() || rest.starts_with('/') => set(&mut record, "Path", decoded(rest)),
        None => set(&mut record, "Opaque", rest),
    }
    record
}
