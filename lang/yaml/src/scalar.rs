//! What an unquoted scalar means.

use std::borrow::Cow;

use base64::Engine;
use serde_json::{Number, Value};

/// A scalar that JSON cannot hold, or that contradicts its tag.
pub(crate) type ScalarError = &'static str;

/// The value of a scalar with no quotes and no tag.
pub(crate) fn plain(text: &str) -> Result<Value, ScalarError> {
    Ok(typed(text)?.unwrap_or_else(|| text.into()))
}

/// The value of a scalar with no quotes and no tag, or `None` if that value is a string.
pub(crate) fn typed(text: &str) -> Result<Option<Value>, ScalarError> {
    Ok(Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false.into(),
        _ if is_not_finite(text) => return Err("JSON has no infinity or NaN; quote it to keep it as text"),
        _ => return Ok(number(text).map(Value::Number)),
    }))
}

/// The value of a scalar tagged `!!tag`.
pub(crate) fn tagged(tag: &str, text: &str) -> Result<Value, ScalarError> {
    let fits: fn(&Value) -> bool = match tag {
        "null" => Value::is_null,
        "bool" => Value::is_boolean,
        "int" => |value| value.is_i64() || value.is_u64(),
        "float" => Value::is_number,
        "binary" => {
            let digits: String = text.split_whitespace().collect();
            let bytes = base64::engine::general_purpose::STANDARD.decode(digits);
            let bytes = bytes.map_err(|_| "a !!binary value must be base64")?;
            return Ok(String::from_utf8_lossy(&bytes).into());
        }
        _ => return Ok(text.into()),
    };
    Some(plain(text)?).filter(fits).ok_or("the value is not of the type that its tag names")
}

/// The text of a scalar used as a key.
pub(crate) fn key(value: Value) -> Result<String, ScalarError> {
    match value {
        Value::String(text) => Ok(text),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
        Value::Null => Err("a key cannot be null"),
        Value::Array(_) | Value::Object(_) => {
            Err("a key cannot be a map or a list; a value that starts with `{{` needs quotes")
        }
    }
}

/// kubectl prints a key that is a float with 32 bits, and with an exponent outside a narrow range.
pub(crate) fn is_rewritten_as_a_key(text: &str) -> bool {
    let is_kept = |value: f64| {
        (value == 0.0 || (1e-4..1e6).contains(&value.abs()))
            && (value as f32).to_string() == value.to_string()
    };
    number(text).and_then(|number| number.as_f64()).is_some_and(|value| !is_kept(value))
        && integer(&text.replace('_', "")).is_none()
}

fn is_not_finite(text: &str) -> bool {
    matches!(text, ".nan" | ".NaN" | ".NAN") || matches!(split_sign(text).1, ".inf" | ".Inf" | ".INF")
}

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn number(text: &str) -> Option<Number> {
    match text.chars().next()? {
        '.' if text.split('_').all(|part| part.ends_with(|c: char| c.is_ascii_digit())) => {
            float(&text.replace('_', ""))
        }
        '.' => float(text),
        '0'..='9' | '+' | '-' => {
            let digits = if text.contains('_') { text.replace('_', "").into() } else { Cow::from(text) };
            integer(&digits).or_else(|| float(&digits))
        }
        _ => None,
    }
}

fn integer(text: &str) -> Option<Number> {
    // kubectl's parser allows a sign after this one prefix.
    if let Some(signed) = text.strip_prefix("0b").filter(|rest| rest.starts_with(['+', '-'])) {
        return i64::from_str_radix(signed, 2).ok().map(Number::from);
    }
    let (negative, unsigned) = split_sign(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let size = u64::from_str_radix(digits, radix).ok()?;
    if negative { 0_i64.checked_sub_unsigned(size).map(Number::from) } else { Some(size.into()) }
}

fn float(text: &str) -> Option<Number> {
    // Rust also parses `inf` and `nan`; like an overflow, they are left as text.
    let value = text.parse::<f64>().ok().filter(|value| value.is_finite())?;
    // A whole float reaches the API server as an integer, so `1.0` is a valid replica count.
    if value.fract() == 0.0
        && let Ok(whole) = value.to_string().parse::<i64>()
    {
        return Some(whole.into());
    }
    Number::from_f64(value)
}
