//! Values as Go's `%v` prints them.

use std::fmt::Write;

use serde_json::Value;

/// A float64: the shortest digits that read back the same, with an exponent from a million up and
/// below 0.0001.
pub fn float(value: f64) -> String {
    let mut out = String::new();
    push_float(value, &mut out);
    out
}

/// Appends decoded JSON: every number as a float64, `<nil>`, `[a b]`, and `map[a:x b:2]` with sorted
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
        let scientific = format!("{value:e}");
        let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
        let _ = write!(out, "{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default());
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
