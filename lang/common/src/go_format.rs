//! Values as Go prints them.

use std::fmt::Write;

use serde_json::Value;

/// A float64 has no digit but 0 past this place. Rust's own formatting refuses a precision above 65535.
const LAST_PLACE: usize = 1100;

/// `%v` of a float64: the shortest digits that read back the same, with an exponent from a million up and
/// below 0.0001.
pub fn float(value: f64) -> String {
    let mut out = String::new();
    push_float(value, &mut out);
    out
}

/// The digits of a whole number that [`float`] would give an exponent. As in JSON, one from 1e21 up keeps it.
pub fn whole_digits(value: f64) -> Option<String> {
    (value.fract() == 0.0 && (1e6..1e21).contains(&value.abs())).then(|| value.to_string())
}

/// A finite float64 as `json.Marshal` writes it: with an exponent only below 1e-6 and from 1e21.
pub fn json_float(value: f64) -> String {
    match value.abs() {
        0.0 | 1e-6..1e21 => value.to_string(),
        1e21.. => format!("{value:e}").replace('e', "e+"),
        _ => format!("{value:e}"),
    }
}

/// `%f` of a finite float64.
pub fn fixed(value: f64, places: usize) -> String {
    format!("{value:.0$}{1}", places.min(LAST_PLACE), "0".repeat(places.saturating_sub(LAST_PLACE)))
}

/// `%e` of a finite float64, with so many places or else with as few as read back the same.
pub fn scientific(value: f64, places: Option<usize>) -> String {
    let (mantissa, exponent) = split_exponent(value, places);
    format!("{mantissa}{}e{exponent:+03}", "0".repeat(places.unwrap_or(0).saturating_sub(LAST_PLACE)))
}

/// `%g` of a finite float64: at most so many digits, and an exponent only for a large or a small number.
pub fn general(value: f64, digits: usize) -> String {
    let digits = digits.clamp(1, LAST_PLACE);
    let (mantissa, exponent) = split_exponent(value, Some(digits - 1));
    if (-4..digits as i32).contains(&exponent) {
        trim_fraction(&fixed(value, (digits as i32 - 1 - exponent) as usize)).to_owned()
    } else {
        format!("{}e{exponent:+03}", trim_fraction(&mantissa))
    }
}

fn split_exponent(value: f64, places: Option<usize>) -> (String, i32) {
    let text =
        places.map_or_else(|| format!("{value:e}"), |places| format!("{value:.0$e}", places.min(LAST_PLACE)));
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    (mantissa.to_owned(), exponent.parse().unwrap_or_default())
}

fn trim_fraction(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

/// Appends `%v` of decoded JSON: every number as a float64, `<nil>`, `[a b]`, and `map[a:x b:2]` with sorted
/// keys. It is not metered: call [`charge_json`](crate::charge_json) first.
pub fn value(value: &Value, out: &mut String) {
    match value {
        Value::Null => out.push_str("<nil>"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Number(number) => push_float(number.as_f64().unwrap_or(f64::NAN), out),
        Value::String(text) => out.push_str(text),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index > 0 { " " } else { "" });
                self::value(item, out);
            }
            out.push(']');
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_unstable_by_key(|(key, _)| *key);
            out.push_str("map[");
            for (index, (key, member)) in members.into_iter().enumerate() {
                out.push_str(if index > 0 { " " } else { "" });
                out.push_str(key);
                out.push(':');
                self::value(member, out);
            }
            out.push(']');
        }
    }
}

fn push_float(value: f64, out: &mut String) {
    if value.is_nan() {
        out.push_str("NaN");
    } else if value.is_infinite() {
        out.push_str(if value > 0.0 { "+Inf" } else { "-Inf" });
    } else if value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
        let _ = write!(out, "{value}");
    } else {
        out.push_str(&scientific(value, None));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_switch_to_an_exponent_where_go_does() {
        for (number, text) in [
            (0.0, "0"),
            (-0.0, "-0"),
            (2.5, "2.5"),
            (999_999.5, "999999.5"),
            (1e6, "1e+06"),
            (-12_345_678.0, "-1.2345678e+07"),
            (0.0001, "0.0001"),
            (0.000_099, "9.9e-05"),
            (1e300, "1e+300"),
            (f64::NAN, "NaN"),
            (f64::INFINITY, "+Inf"),
            (f64::NEG_INFINITY, "-Inf"),
        ] {
            assert_eq!(float(number), text);
        }
    }

    #[test]
    fn containers_have_no_quotes_and_sorted_keys() {
        let mut out = String::from(">");
        value(&serde_json::json!({"z": [true, null, "a b", []], "B": 2_000_000, "a": {}}), &mut out);
        assert_eq!(out, ">map[B:2e+06 a:map[] z:[true <nil> a b []]]");
    }
}
