//! Base64, hashes, JSON, YAML and certificates.

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use stile_lang::{go_base64, x509};

use super::arguments::parsed_string;
use super::buffer::{Buffer, charge_reading};
use crate::function::Context;
use crate::{Error, Function, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("base64.encode", (1, 1), |arguments, context| {
        let [Value::Bytes(bytes)] = arguments else { return Err(Error::Unfit) };
        charge_reading(bytes.len(), context.budget)?;
        Value::string(&go_base64::encode(bytes), context.budget)
    }),
    Function::global("base64.decode", (1, 1), decode_base64),
    Function::global("md5", (1, 1), hash::<Md5>),
    Function::global("sha1", (1, 1), hash::<Sha1>),
    Function::global("sha256", (1, 1), hash::<Sha256>),
    Function::global("json.unmarshal", (1, 1), parse_json),
    Function::global("yaml.parse", (1, 1), parse_yaml),
    Function::global("x509.decode", (1, 1), |arguments, context| {
        Value::decoded(
            &x509::decode(parsed_string(arguments, context.budget)?, context.budget)?,
            context.budget,
        )
    }),
];

/// A hash takes at least one whole block.
const STEPS_PER_HASH: usize = 32;

/// The padding may be left out, but not in part.
fn decode_base64<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let mut text = parsed_string(arguments, context.budget)?.replace(['\r', '\n'], "");
    if !text.ends_with('=') {
        text.push_str(&"=".repeat(text.len().next_multiple_of(4) - text.len()));
    }
    let bytes = go_base64::decode(&text).ok_or_else(|| Error::failed("the string is not base64"))?;
    Value::bytes(&bytes, context.budget)
}

fn hash<'a, D: Digest>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let text = parsed_string(arguments, context.budget)?;
    context.budget.steps(STEPS_PER_HASH)?;
    let mut out = Buffer::new(context.budget);
    out.push_hexadecimal(&D::digest(text))?;
    out.finish()
}

fn parse_json<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let text = parsed_string(arguments, context.budget)?;
    stile_lang::charge_parsing(text, context.budget)?;
    let json = serde_json::from_str(text)
        .map_err(|error| Error::failed(format!("the string is not JSON: {error}")))?;
    Value::decoded(&json, context.budget)
}

fn parse_yaml<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    // The reader's own message may quote the text, which must not reach a log.
    let json = stile_yaml::first_value(parsed_string(arguments, context.budget)?, context.budget).map_err(
        |error| {
            Error::failed(format!("the string is not YAML at line {} column {}", error.line, error.column))
        },
    )?;
    Value::decoded(&json, context.budget)
}
