//! Base64, hashes, JSON, YAML and certificates.

use std::sync::Arc;

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use stile_lang::go_text::characters;
use stile_lang::{charge_parsing, go_base64, x509};

use super::{Arguments, Function, function};
use crate::error::Outcome;
use crate::value::{Binary, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("base64_encode", 1, |a| a.text(go_base64::encode(a.bytes(0)?))).with_binary(),
    function("base64_decode", 1, base64_decode),
    function("md5", 1, hash::<Md5>).with_binary(),
    function("sha1", 1, hash::<Sha1>).with_binary(),
    function("sha256", 1, hash::<Sha256>).with_binary(),
    function("parse_json", 1, parse_json),
    function("parse_yaml", 1, parse_yaml),
    function("x509_decode", 1, |a| {
        let record = x509::decode(a.string(0)?, a.budget).map_err(|error| a.fault_in(0, error.message))?;
        Ok(Value::from_decoded(record, a.budget)?)
    }),
];

fn base64_decode<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let bytes = go_base64::decode(a.characters(0)?)
        .ok_or_else(|| a.fault_in(0, "the string is not padded base64"))?;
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
    charge_parsing(text, a.budget)?;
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
