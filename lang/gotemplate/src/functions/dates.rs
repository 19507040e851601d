//! Times and durations. The local zone is UTC, and the clock is the one that the caller gave.

use stile_lang::SourceDiagnostic;
use stile_lang::go_time::{SECOND, Time, format_duration, parse_duration};

use super::Param::{Any, Duration, Int, Text, Time as AnyTime};
use super::call::{Call, Function, fault, fixed};
use super::math::saturating_decimal;
use crate::Outcome;
use crate::value::{IntType, Value};

const DAY_LAYOUT: &str = "2006-01-02";
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
/// Looking up a zone may mean reading its rules.
const STEPS_PER_ZONE: usize = 200;

pub(super) const FUNCTIONS: &[Function] = &[
    fixed("now", &[], |c| time(c, c.now)),
    fixed("date", &[Text, Any], |c| in_zone(c, c.str_at(0)?, c.any(1), "")),
    fixed("dateInZone date_in_zone", &[Text, Any, Text], |c| {
        in_zone(c, c.str_at(0)?, c.any(1), c.str_at(2)?)
    }),
    fixed("htmlDate", &[Any], |c| in_zone(c, DAY_LAYOUT, c.any(0), "")),
    fixed("htmlDateInZone", &[Any, Text], |c| in_zone(c, DAY_LAYOUT, c.any(0), c.str_at(1)?)),
    fixed("toDate", &[Text, Text], |c| {
        parse(c).or_else(|error| c.unless_breach(error, Value::Time(&Time::ZERO)))
    }),
    fixed("mustToDate", &[Text, Text], parse),
    fixed("dateModify date_modify", &[Text, AnyTime], |c| {
        modify(c).or_else(|error| c.unless_breach(error, c.any(1)))
    }),
    fixed("mustDateModify must_date_modify", &[Text, AnyTime], modify),
    fixed("unixEpoch", &[AnyTime], |c| c.text(instant(c, c.any(0)).unix().to_string())),
    fixed("ago", &[Any], |c| c.text(format_duration(round(c.now.since(instant(c, c.any(0))), SECOND)))),
    fixed("duration", &[Any], |c| {
        let seconds = match c.any(0) {
            Value::Int(seconds, IntType::Int64) => seconds,
            _ => saturating_decimal(c.str_at(0)?),
        };
        c.text(format_duration(seconds.wrapping_mul(SECOND)))
    }),
    fixed("durationRound", &[Any], largest_unit),
];

pub(super) const TIME_METHODS: &[Function] = &[
    fixed("Year", &[], |c| Ok(Value::int(this(c).civil().year))),
    fixed("Month", &[], |c| Ok(Value::Int(this(c).civil().month, IntType::Month))),
    fixed("Day", &[], |c| Ok(Value::int(this(c).civil().day))),
    fixed("Hour", &[], |c| Ok(Value::int(this(c).civil().hour))),
    fixed("Minute", &[], |c| Ok(Value::int(this(c).civil().minute))),
    fixed("Second", &[], |c| Ok(Value::int(this(c).civil().second))),
    fixed("Nanosecond", &[], |c| Ok(Value::int(this(c).civil().nanosecond))),
    fixed("YearDay", &[], |c| Ok(Value::int(this(c).year_day()))),
    fixed("Weekday", &[], |c| Ok(Value::Int(this(c).weekday(), IntType::Weekday))),
    fixed("Unix", &[], |c| Ok(Value::int64(this(c).unix()))),
    fixed("UnixMilli", &[], |c| Ok(Value::int64(this(c).unix_nanos().div_euclid(1_000_000) as i64))),
    fixed("UnixMicro", &[], |c| Ok(Value::int64(this(c).unix_nanos().div_euclid(1_000) as i64))),
    fixed("UnixNano", &[], |c| Ok(Value::int64(this(c).unix_nanos() as i64))),
    fixed("Format", &[Text], |c| format(c, this(c), c.str_at(0)?)),
    fixed("UTC", &[], |c| time(c, this(c).utc())),
    fixed("Local", &[], |c| time(c, this(c).utc())),
    fixed("IsZero", &[], |c| Ok(Value::Bool(this(c).since(Time::ZERO) == 0))),
    fixed("Before", &[AnyTime], |c| Ok(Value::Bool(distance(c) < 0))),
    fixed("After", &[AnyTime], |c| Ok(Value::Bool(distance(c) > 0))),
    fixed("Equal", &[AnyTime], |c| Ok(Value::Bool(distance(c) == 0))),
    fixed("Sub", &[AnyTime], |c| Ok(Value::Int(distance(c), IntType::Duration))),
    fixed("Add", &[Duration], |c| time(c, this(c).plus(c.int_at(0)))),
    fixed("Truncate", &[Duration], |c| time(c, this(c).truncate(c.int_at(0)))),
    fixed("Round", &[Duration], |c| time(c, this(c).round(c.int_at(0)))),
    fixed("AddDate", &[Int, Int, Int], |c| match this(c).plus_date(c.int_at(0), c.int_at(1), c.int_at(2)) {
        Some(moved) => time(c, moved),
        None => fault("the date is out of range"),
    }),
];

pub(super) const DURATION_METHODS: &[Function] = &[
    fixed("Hours", &[], |c| Ok(in_units(c, HOUR))),
    fixed("Minutes", &[], |c| Ok(in_units(c, MINUTE))),
    fixed("Seconds", &[], |c| Ok(in_units(c, SECOND))),
    fixed("Milliseconds", &[], |c| Ok(Value::int64(nanoseconds(c) / 1_000_000))),
    fixed("Microseconds", &[], |c| Ok(Value::int64(nanoseconds(c) / 1_000))),
    fixed("Nanoseconds", &[], |c| Ok(Value::int64(nanoseconds(c)))),
    fixed("Round", &[Duration], |c| Ok(Value::Int(round(nanoseconds(c), c.int_at(0)), IntType::Duration))),
    fixed("Truncate", &[Duration], |c| {
        Ok(Value::Int(nanoseconds(c) - nanoseconds(c) % c.int_at(0).max(1), IntType::Duration))
    }),
];

fn time<'a>(c: &Call<'a, '_>, time: Time) -> Outcome<Value<'a>> {
    c.keep(time).map(Value::Time)
}

/// Reads a time, or an integer of seconds since 1970. Anything else, a float64 too, means now.
fn instant(c: &Call<'_, '_>, value: Value<'_>) -> Time {
    match value {
        Value::Time(time) => *time,
        Value::Int(seconds, IntType::Int | IntType::Int64) => Time::from_unix(seconds),
        _ => c.now,
    }
}

fn this(c: &Call<'_, '_>) -> Time {
    instant(c, c.receiver)
}

fn distance(c: &Call<'_, '_>) -> i64 {
    this(c).since(instant(c, c.any(0)))
}

fn format<'a>(c: &Call<'a, '_>, time: Time, layout: &str) -> Outcome<Value<'a>> {
    c.budget.steps(layout.len())?;
    c.text(time.format(layout))
}

fn in_zone<'a>(c: &Call<'a, '_>, layout: &str, value: Value<'a>, zone: &str) -> Outcome<Value<'a>> {
    c.budget.steps(if zone.is_empty() { 0 } else { STEPS_PER_ZONE })?;
    let time = instant(c, value);
    format(c, time.in_zone(zone).unwrap_or(time.utc()), layout)
}

fn parse<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    c.budget.steps(c.bytes_at(0).len())?;
    time(
        c,
        Time::parse(c.str_at(0)?, c.str_at(1)?).map_err(|error| SourceDiagnostic::new(error.to_string()))?,
    )
}

fn modify<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let change = parse_duration(c.str_at(0)?).map_err(|error| SourceDiagnostic::new(error.to_string()))?;
    time(c, instant(c, c.any(1)).plus(change))
}

fn largest_unit<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let duration = match c.any(0) {
        Value::Int(nanoseconds, IntType::Int64) => nanoseconds,
        Value::Time(time) => c.now.since(*time),
        _ => parse_duration(c.str_at(0)?).unwrap_or(0),
    };
    let size = duration.saturating_abs();
    let units = [(365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (SECOND, "s")];
    match units.into_iter().find(|(unit, _)| size > *unit) {
        Some((unit, name)) => c.text(format!("{}{name}", size / unit)),
        None => Ok(Value::str("0s")),
    }
}

fn nanoseconds(c: &Call<'_, '_>) -> i64 {
    if let Value::Int(nanoseconds, _) = c.receiver { nanoseconds } else { 0 }
}

fn in_units<'a>(c: &Call<'a, '_>, unit: i64) -> Value<'a> {
    Value::Float((nanoseconds(c) / unit) as f64 + (nanoseconds(c) % unit) as f64 / unit as f64)
}

/// Rounds a duration to the nearest multiple of `unit`, and from half way away from zero.
fn round(duration: i64, unit: i64) -> i64 {
    let unit = unit.max(1);
    let excess = duration % unit;
    if excess.abs() < unit - excess.abs() {
        duration - excess
    } else {
        (duration - excess).saturating_add(unit * duration.signum())
    }
}
