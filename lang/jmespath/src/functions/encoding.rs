//! Base64, hashes, JSON and YAML.

use std::sync::Arc;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use stile_lang::go_text::characters;

use super::{Arguments, Function, function};
use crate::error::Outcome;
use crate::value::{Binary, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("base64_encode", 1, |a| a.text(BASE64.encode(a.bytes(0)?))).with_binary(),
    function("base64_decode", 1, base64_decode),
    function("md5", 1, hash::<Md5>).with_binary(),
    function("sha1", 1, hash::<Sha1>).with_binary(),
    function("sha256", 1, hash::<Sha256>).with_binary(),
    function("parse_json", 1, parse_json),
    function("parse_yaml", 1, parse_yaml),
];

/// Base64 as Go reads it. Go insists on padding, but not on zeros in the bits that are left over.
pub(super) const BASE64: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

fn base64_decode<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let encoded = a.characters(0)?.replace(['\r', '\n'], "");
    let bytes = BASE64.decode(encoded).map_err(|_| a.fault_in(0, "the string is not padded base64"))?;
    String::from_utf8(bytes).map_or_else(|error| binary(a, error.into_bytes()), |text| a.text(text))
}

fn binary<'a>(a: &Arguments<'_, 'a>, bytes: Vec<u8>) -> Outcome<'a> {
    let text: String = characters(&bytes).collect();
    a.budget.allocate(bytes.len() + text.len())?;
    Ok(Value::Binary(Arc::new(Binary { bytes, text })))
}

fn hash<'a, D: Digest>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let digits = D::digest(a.bytes(0)?).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    a.text(digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect::<String>())
}

fn parse_json<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let text = a.characters(0)?;
    // The parser is not metered, so it is paid for first: every value but one follows one of these.
    let values = text.bytes().filter(|byte| b"[,:".contains(byte)).count();
    a.budget.allocate(text.len() + values * size_of::<serde_json::Value>())?;
    let json = serde_json::from_str(text)
        .map_err(|error| a.fault_in(0, format_args!("the string is not JSON: {error}")))?;
    Ok(Value::from_decoded(json, a.budget)?)
}

fn parse_yaml<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    // The reader's own message may quote the text, which must not reach a log.
    let json = stile_yaml::first_value(a.string(0)?, a.budget).map_err(|error| {
        a.fault_in(0, format_args!("the string is not YAML at line {} column {}", error.line, error.column))
    })?;
    Ok(Value::from_decoded(json, a.budget)?)
}
