//! Durations, held as nanoseconds.

use super::{ParseError, SECOND};

const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;

/// Go's `time.ParseDuration`: the nanoseconds in text such as `-1h30m` or `1.5s`.
pub fn parse_duration(text: &str) -> Result<i64, ParseError> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Ok(0);
    }
    let mut total: i64 = 0;
    loop {
        let in_number = |c: char| c.is_ascii_digit() || c == '.';
        let (number, after) = rest.split_at(rest.find(|c| !in_number(c)).unwrap_or(rest.len()));
        let (unit, after) = after.split_at(after.find(in_number).unwrap_or(after.len()));
        total = i64::try_from(i128::from(total) + sign * term(number, unit)?)
            .map_err(|_| ParseError::Range("duration"))?;
        if after.is_empty() {
            return Ok(total);
        }
        rest = after;
    }
}

fn term(number: &str, unit: &str) -> Result<i128, ParseError> {
    let unit = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return Err(ParseError::Duration),
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
        return Err(ParseError::Duration);
    }
    let whole: u64 =
        if whole.is_empty() { 0 } else { whole.parse().map_err(|_| ParseError::Range("duration"))? };
    // Go scales the fraction as a float, and its rounding shows in the last nanosecond.
    let fraction = fraction.get(..18).unwrap_or(fraction);
    let scale = unit as f64 / 10f64.powi(fraction.len() as i32);
    let part = fraction.parse::<f64>().unwrap_or(0.0) * scale;
    Ok(i128::from(whole) * i128::from(unit) + part as i128)
}

/// Go's `Duration.String`, such as `1h0m30s` or `1.5ms`.
pub fn format_duration(nanoseconds: i64) -> String {
    let sign = if nanoseconds < 0 { "-" } else { "" };
    let size = nanoseconds.unsigned_abs();
    let (hours, minutes) = (size / HOUR as u64, size / MINUTE as u64 % 60);
    let seconds = || decimal(size % MINUTE as u64, 9);
    match size {
        0 => "0s".to_owned(),
        1..1_000 => format!("{sign}{size}ns"),
        1_000..1_000_000 => format!("{sign}{}\u{b5}s", decimal(size, 3)),
        1_000_000..1_000_000_000 => format!("{sign}{}ms", decimal(size, 6)),
        _ if hours > 0 => format!("{sign}{hours}h{minutes}m{}s", seconds()),
        _ if minutes > 0 => format!("{sign}{minutes}m{}s", seconds()),
        _ => format!("{sign}{}s", seconds()),
    }
}

/// `number` with the point moved `places` to the left, and no trailing zeros.
fn decimal(number: u64, places: usize) -> String {
    let unit = 10u64.pow(places as u32);
    let text = format!("{}.{:0places$}", number / unit, number % unit);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
