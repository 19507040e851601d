//! DER elements, and the JSON that Go makes of each type.

use bigdecimal::num_bigint::BigInt;
use der::asn1::AnyRef;
use der::{Decode, Reader, SliceReader};
use serde_json::Value as Json;

use crate::go_base64;
use crate::go_time::{RFC3339, Time};

pub(super) const BOOLEAN: u8 = 0x01;
pub(super) const INTEGER: u8 = 0x02;
const BIT_STRING: u8 = 0x03;
pub(super) const OCTET_STRING: u8 = 0x04;
const OBJECT_IDENTIFIER: u8 = 0x06;
const UTC_TIME: u8 = 0x17;
const GENERALIZED_TIME: u8 = 0x18;
/// `[0]` around one value, and `[0]` around others. Add the number for `[1]` and on.
pub(super) const IMPLICIT: u8 = 0x80;
pub(super) const EXPLICIT: u8 = 0xa0;
const CONSTRUCTED: u8 = 0x20;

/// Writing an integer in decimal takes quadratic time. This is four times the largest key in use.
const MAX_INTEGER_BYTES: usize = 8192;

#[derive(Clone, Copy)]
pub(super) struct Element<'d> {
    pub(super) tag: u8,
    pub(super) body: &'d [u8],
    /// With the tag and the length.
    pub(super) raw: &'d [u8],
}

impl<'d> Element<'d> {
    pub(super) fn read(raw: &'d [u8]) -> Option<Self> {
        Some(Self { tag: *raw.first()?, body: AnyRef::from_der(raw).ok()?.value(), raw })
    }

    pub(super) fn parts(self) -> Option<Vec<Self>> {
        let mut reader = SliceReader::new(self.body).ok().filter(|_| self.tag & CONSTRUCTED != 0)?;
        let mut parts = Vec::new();
        while !reader.is_finished() {
            parts.push(Self::read(reader.tlv_bytes().ok()?)?);
        }
        Some(parts)
    }

    /// The first two parts.
    pub(super) fn pair(self) -> Option<[Self; 2]> {
        self.parts()?.first_chunk().copied()
    }

    pub(super) fn first(self) -> Option<Self> {
        self.parts()?.first().copied()
    }

    pub(super) fn part_tagged(self, tag: u8) -> Option<Self> {
        self.parts()?.into_iter().find(|part| part.tag == tag)
    }

    pub(super) fn body_of(self, tag: u8) -> Option<&'d [u8]> {
        (self.tag == tag).then_some(self.body)
    }

    pub(super) fn bits(self) -> Option<&'d [u8]> {
        self.body_of(BIT_STRING)?.get(1..)
    }

    pub(super) fn is_true(self) -> bool {
        self.body == [0xff]
    }

    pub(super) fn integer(self) -> Option<BigInt> {
        (1..=MAX_INTEGER_BYTES).contains(&self.body.len()).then(|| BigInt::from_signed_bytes_be(self.body))
    }

    pub(super) fn small_integer(self) -> Option<i64> {
        self.integer()?.try_into().ok()
    }

    pub(super) fn oid(self) -> Option<Vec<u64>> {
        let body =
            self.body_of(OBJECT_IDENTIFIER).filter(|body| body.last().is_some_and(|last| *last < 0x80))?;
        let mut arcs = body.split_inclusive(|byte| *byte < 0x80).map(|bytes| {
            bytes.iter().try_fold(0u64, |arc, byte| Some(arc.checked_mul(128)? | u64::from(byte & 0x7f)))
        });
        // The first number holds two arcs.
        let both = arcs.next()??;
        let top = (both / 40).min(2);
        [Some(top), Some(both - 40 * top)].into_iter().chain(arcs).collect()
    }

    pub(super) fn dotted_oid(self) -> Option<String> {
        Some(self.oid()?.iter().map(u64::to_string).collect::<Vec<_>>().join("."))
    }

    pub(super) fn ascii(self) -> Option<&'d str> {
        str::from_utf8(self.body).ok().filter(|text| text.is_ascii())
    }

    /// Any of the string types that a name may hold.
    pub(super) fn text(self) -> Option<String> {
        match self.tag {
            0x0c => String::from_utf8(self.body.to_vec()).ok(),
            0x12 | 0x13 | 0x16 => self.ascii().map(String::from),
            0x14 => Some(self.body.iter().copied().map(char::from).collect()),
            0x1e => {
                let (units, []) = self.body.as_chunks() else { return None };
                char::decode_utf16(units.iter().copied().map(u16::from_be_bytes)).map(Result::ok).collect()
            }
            _ => None,
        }
    }

    pub(super) fn time(self) -> Option<String> {
        let text = self.ascii()?;
        let century = match self.tag {
            UTC_TIME if text < "50" => "20",
            UTC_TIME => "19",
            GENERALIZED_TIME => "",
            _ => return None,
        };
        Some(Time::parse("20060102150405Z0700", &format!("{century}{text}")).ok()?.format(RFC3339))
    }
}

pub(super) fn bytes(bytes: &[u8]) -> Json {
    go_base64::encode(bytes).into()
}

/// Adds to a list of `record`. As in Go, a list is null until it has an item.
pub(super) fn push(record: &mut Json, field: &str, item: impl Into<Json>) {
    match record.get_mut(field) {
        Some(Json::Array(items)) => items.push(item.into()),
        _ => set(record, field, vec![item.into()]),
    }
}

pub(super) fn set(record: &mut Json, field: &str, value: impl Into<Json>) {
    if let Json::Object(fields) = record {
        fields.insert(field.into(), value.into());
    }
}

/// Gives each of these fields, parted by spaces, the same value.
pub(super) fn set_all(record: &mut Json, fields: &str, value: impl Into<Json>) {
    let value = value.into();
    fields.split_whitespace().for_each(|field| set(record, field, value.clone()));
}
