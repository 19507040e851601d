//! What the API server makes of a Secret.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value};

/// Moves a Secret's `stringData` into its `data`, over the entries there. A malformed Secret stays as it is.
pub fn encode_string_data(secret: &mut Map<String, Value>) {
    let encode = |(key, entry): (&String, &Value)| {
        let plain = entry.as_str().or(entry.is_null().then_some(""))?;
        Some((key.clone(), BASE64_STANDARD.encode(plain).into()))
    };
    let plain = secret.get("stringData").and_then(Value::as_object).filter(|plain| !plain.is_empty());
    let Some(encoded) = plain.and_then(|plain| plain.iter().map(encode).collect::<Option<Map<_, _>>>())
    else {
        return;
    };
    match secret.entry("data").or_insert(Value::Null) {
        Value::Object(data) => data.extend(encoded),
        absent @ Value::Null => *absent = encoded.into(),
        _ => return,
    }
    secret.shift_remove("stringData");
}
