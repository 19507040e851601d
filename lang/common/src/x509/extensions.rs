//! The extensions of a certificate that have fields of their own.

use serde_json::{Value as Json, json};

use super::Extension;
use super::element::{
    BOOLEAN, EXPLICIT, Element, IMPLICIT, INTEGER, OCTET_STRING, bytes, push, set, set_all,
};
use super::names::{self, DNS, EMAIL, IP, URI};

/// The fields as they are without any extension.
pub(super) fn set_defaults(record: &mut Json) {
    let nulls = "AuthorityKeyId SubjectKeyId ExtKeyUsage UnknownExtKeyUsage UnhandledCriticalExtensions
        CRLDistributionPoints IssuingCertificateURL OCSPServer Policies PolicyIdentifiers PolicyMappings
        PermittedDNSDomains PermittedEmailAddresses PermittedIPRanges PermittedURIDomains
        ExcludedDNSDomains ExcludedEmailAddresses ExcludedIPRanges ExcludedURIDomains";
    set_all(record, nulls, ());
    set_all(record, "BasicConstraintsValid IsCA PermittedDNSDomainsCritical", false);
    set(record, "KeyUsage", 0);
    for count in ["MaxPathLen", "InhibitAnyPolicy", "InhibitPolicyMapping", "RequireExplicitPolicy"] {
        set(record, count, 0);
        set(record, &format!("{count}Zero"), false);
    }
}

pub(super) fn apply(extension: &Extension<'_>, record: &mut Json) -> Option<()> {
    let value = || Element::read(extension.value);
    match extension.id[..] {
        [2, 5, 29, 14] => set(record, "SubjectKeyId", bytes(value()?.body_of(OCTET_STRING)?)),
        [2, 5, 29, 15] => set(record, "KeyUsage", key_usage(value()?.bits()?)),
        [2, 5, 29, 17] => names::alternatives(value()?, record)?,
        [2, 5, 29, 19] => basic_constraints(value()?, record)?,
        [2, 5, 29, 30] => {
            set(record, "PermittedDNSDomainsCritical", extension.is_critical);
            name_constraints(value()?, record)?;
        }
        [2, 5, 29, 31] => each(value()?, |point| distribution_point(point, record))?,
        [2, 5, 29, 32] => each(value()?, |policy| {
            push(record, "Policies", policy.first()?.dotted_oid()?);
            policy.first()?.oid().map(|id| push(record, "PolicyIdentifiers", id))
        })?,
        [2, 5, 29, 33] => each(value()?, |mapping| {
            let [issuer, subject] = mapping.pair()?.map(Element::dotted_oid);
            push(
                record,
                "PolicyMappings",
                json!({"IssuerDomainPolicy": issuer?, "SubjectDomainPolicy": subject?}),
            );
            Some(())
        })?,
        [2, 5, 29, 35] => {
            set(record, "AuthorityKeyId", value()?.part_tagged(IMPLICIT).map(|id| bytes(id.body)))
        }
        [2, 5, 29, 36] => each(value()?, |constraint| {
            let field =
                if constraint.tag == IMPLICIT { "RequireExplicitPolicy" } else { "InhibitPolicyMapping" };
            set_count(record, field, constraint)
        })?,
        [2, 5, 29, 37] => each(value()?, |purpose| purpose.oid().map(|id| extended_key_usage(id, record)))?,
        [2, 5, 29, 54] => set_count(record, "InhibitAnyPolicy", value()?)?,
        [1, 3, 6, 1, 5, 5, 7, 1, 1] => each(value()?, |access| authority_access(access, record))?,
        _ if extension.is_critical => push(record, "UnhandledCriticalExtensions", extension.id.clone()),
        _ => {}
    }
    Some(())
}

fn each<'d>(list: Element<'d>, read: impl FnMut(Element<'d>) -> Option<()>) -> Option<()> {
    list.parts()?.into_iter().try_for_each(read)
}

/// A second field tells a count of 0 from none.
fn set_count(record: &mut Json, field: &str, count: Element<'_>) -> Option<()> {
    let count = count.small_integer()?;
    set(record, field, count);
    set(record, &format!("{field}Zero"), count == 0);
    Some(())
}

/// The first bit of the string is the lowest of the number, and there are nine.
fn key_usage(bits: &[u8]) -> u16 {
    let byte = |index| bits.get(index).map_or(0, |byte: &u8| byte.reverse_bits());
    u16::from_le_bytes([byte(0), byte(1) & 1])
}

fn basic_constraints(value: Element<'_>, record: &mut Json) -> Option<()> {
    set(record, "BasicConstraintsValid", true);
    set(record, "IsCA", value.part_tagged(BOOLEAN).is_some_and(Element::is_true));
    set(record, "MaxPathLen", -1);
    value.part_tagged(INTEGER).map_or(Some(()), |length| set_count(record, "MaxPathLen", length))
}

fn name_constraints(value: Element<'_>, record: &mut Json) -> Option<()> {
    each(value, |subtrees| {
        let verdict = if subtrees.tag == EXPLICIT { "Permitted" } else { "Excluded" };
        each(subtrees, |subtree| {
            let name = subtree.first()?;
            let (kind, item) = match name.tag {
                DNS => ("DNSDomains", name.ascii()?.into()),
                EMAIL => ("EmailAddresses", name.ascii()?.into()),
                URI => ("URIDomains", name.ascii()?.into()),
                IP => {
                    let (address, mask) = name.body.split_at(name.body.len() / 2);
                    ("IPRanges", json!({"IP": names::address(address)?, "Mask": bytes(mask)}))
                }
                _ => return Some(()),
            };
            push(record, &format!("{verdict}{kind}"), item);
            Some(())
        })
    })
}

fn distribution_point(point: Element<'_>, record: &mut Json) -> Option<()> {
    let Some(name) = point.part_tagged(EXPLICIT) else { return Some(()) };
    for location in name.first()?.parts()?.into_iter().take_while(|location| location.tag == URI) {
        push(record, "CRLDistributionPoints", location.ascii()?);
    }
    Some(())
}

fn authority_access(access: Element<'_>, record: &mut Json) -> Option<()> {
    let [method, location] = access.pair()?;
    match (&method.oid()?[..], location.tag) {
        ([1, 3, 6, 1, 5, 5, 7, 48, 1], URI) => push(record, "OCSPServer", location.ascii()?),
        ([1, 3, 6, 1, 5, 5, 7, 48, 2], URI) => push(record, "IssuingCertificateURL", location.ascii()?),
        _ => {}
    }
    Some(())
}

/// A purpose that Go knows is listed by Go's number for it.
fn extended_key_usage(id: Vec<u64>, record: &mut Json) {
    let number = match id[..] {
        [2, 5, 29, 37, 0] => 0,
        [1, 3, 6, 1, 5, 5, 7, 3, purpose @ 1..=9] => purpose,
        [1, 3, 6, 1, 4, 1, 311, 10, 3, 3] => 10,
        [2, 16, 840, 1, 113_730, 4, 1] => 11,
        [1, 3, 6, 1, 4, 1, 311, 2, 1, 22] => 12,
        [1, 3, 6, 1, 4, 1, 311, 61, 1, 1] => 13,
        _ => return push(record, "UnknownExtKeyUsage", id),
    };
    push(record, "ExtKeyUsage", number);
}
