//! The packages `encoding/base64` and `encoding/hex`.

use std::fmt::Write;

use stile_lang::go_base64;

use super::{Call, Package, function};
use crate::eval::error::Outcome;
use crate::eval::value::Value;

pub(super) static BASE64: Package = Package {
    path: "encoding/base64",
    constants: &[],
    functions: &[
        function("Decode", "vs", |c| {
            standard(c)?;
            let bytes = go_base64::decode(c.str(1)).ok_or_else(|| c.unfit(c.value(1), "base64"))?;
            c.slice(&bytes).map(Value::Bytes)
        }),
        function("DecodedLen", "vi", |c| standard(c).and_then(|()| Ok(Value::Int(c.int(1)? / 4 * 3)))),
        function("Encode", "vy", |c| standard(c).and_then(|()| c.string(&go_base64::encode(c.bytes(1))))),
        function("EncodedLen", "vi", |c| {
            standard(c).and_then(|()| Ok(Value::Int((c.int(1)?.wrapping_add(2) / 3).wrapping_mul(4))))
        }),
    ],
};

pub(super) static HEX: Package = Package {
    path: "encoding/hex",
    constants: &[],
    functions: &[
        function("Decode", "s", |c| {
            c.expanding(c.str(0).len(), 1)?;
            let bytes: Option<Vec<u8>> = c.bytes(0).chunks(2).map(hex_byte).collect();
            c.slice(&bytes.ok_or_else(|| c.unfit(c.value(0), "pairs of hexadecimal digits"))?)
                .map(Value::Bytes)
        }),
        function("DecodedLen", "i", |c| Ok(Value::Int(c.int(0)? / 2))),
        function("Dump", "y", dump),
        function("Encode", "y", |c| {
            c.expanding(c.bytes(0).len(), 2)?;
            c.string(&c.bytes(0).iter().flat_map(|byte| hex_digits(*byte)).collect::<String>())
        }),
        function("EncodedLen", "i", |c| Ok(Value::Int(c.int(0)?.wrapping_mul(2)))),
    ],
};

fn standard<'a>(c: &Call<'_, 'a>) -> Outcome<'a, ()> {
    c.expanding(c.bytes(1).len(), 2)?;
    if matches!(c.value(0), Value::Null) {
        Ok(())
    } else {
        Err(c.unfit(c.value(0), "null, the only encoding"))
    }
}

fn hex_byte(pair: &[u8]) -> Option<u8> {
    let [high, low] = <[u8; 2]>::try_from(pair).ok()?.map(|digit| char::from(digit).to_digit(16));
    u8::try_from(high? * 16 + low?).ok()
}

fn hex_digits(byte: u8) -> [char; 2] {
    [byte >> 4, byte & 15].map(|digit| char::from_digit(digit.into(), 16).unwrap_or('0'))
}

/// The layout of `hexdump -C`.
fn dump<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    c.expanding(c.bytes(0).len() * 5, 1)?;
    let mut out = String::new();
    for (number, line) in c.bytes(0).chunks(16).enumerate() {
        let _ = write!(out, "{:08x} ", number * 16);
        for column in 0..16 {
            out.push_str(if column == 8 { "  " } else { " " });
            out.extend(line.get(column).map_or([' '; 2], |byte| hex_digits(*byte)));
        }
        out.push_str("  |");
        out.extend(line.iter().map(|byte| if (32..127).contains(byte) { char::from(*byte) } else { '.' }));
        out.push_str("|\n");
    }
    c.string(&out)
}
