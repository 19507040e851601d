//! The methods of timestamps and durations.

use stile_lang::go_time::{SECOND, Time};

use super::arguments::parsed_string;
use super::conversions::STEPS_PER_TIME;
use crate::function::Context;
use crate::{Error, Function, Result, Value};

const MILLISECOND: i64 = SECOND / 1000;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::method("getFullYear", (0, 1), |a, c| part(a, c, |time| time.civil().year)),
    Function::method("getMonth", (0, 1), |a, c| part(a, c, |time| time.civil().month - 1)),
    Function::method("getDate", (0, 1), |a, c| part(a, c, |time| time.civil().day)),
    Function::method("getDayOfMonth", (0, 1), |a, c| part(a, c, |time| time.civil().day - 1)),
    Function::method("getDayOfWeek", (0, 1), |a, c| part(a, c, Time::weekday)),
    Function::method("getDayOfYear", (0, 1), |a, c| part(a, c, |time| time.year_day() - 1)),
    Function::method("getHours", (0, 1), |a, c| part(a, c, |time| time.civil().hour)),
    Function::method("getMinutes", (0, 1), |a, c| part(a, c, |time| time.civil().minute)),
    Function::method("getSeconds", (0, 1), |a, c| part(a, c, |time| time.civil().second)),
    Function::method("getMilliseconds", (0, 1), |a, c| {
        part(a, c, |time| time.civil().nanosecond / MILLISECOND)
    }),
    Function::method("getHours", (0, 0), |a, _| in_units(a, 3600 * SECOND)),
    Function::method("getMinutes", (0, 0), |a, _| in_units(a, 60 * SECOND)),
    Function::method("getSeconds", (0, 0), |a, _| in_units(a, SECOND)),
    Function::method("getMilliseconds", (0, 0), |a, _| in_units(a, MILLISECOND)),
];

/// A part of what the calendar shows, in UTC unless a zone is given.
fn part<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>, read: fn(Time) -> i64) -> Result<Value<'a>> {
    let [Value::Timestamp(time), zone @ ..] = arguments else { return Err(Error::Unfit) };
    let zone = if zone.is_empty() { "UTC" } else { parsed_string(zone, context.budget)? };
    context.budget.steps(STEPS_PER_TIME)?;
    let unknown = || Error::failed("a time zone is a name such as Europe/Paris, or an offset such as +05:30");
    Ok(Value::Int(read(shown_in(*time, zone).ok_or_else(unknown)?)))
}

/// A time whose calendar shows what one in this zone does.
fn shown_in(time: Time, zone: &str) -> Option<Time> {
    let Some((hours, minutes)) = zone.split_once(':') else { return time.in_zone(zone) };
    let (hours, minutes) = (i64::from(hours.parse::<i16>().ok()?), i64::from(minutes.parse::<i16>().ok()?));
    let offset = hours * 60 + if zone.starts_with('-') { -minutes } else { minutes };
    Some(time.utc().plus(offset * 60 * SECOND))
}

/// The whole duration, rounded toward zero.
fn in_units<'a>(arguments: &[Value<'a>], unit: i64) -> Result<Value<'a>> {
    match arguments {
        [Value::Duration(nanoseconds)] => Ok(Value::Int(nanoseconds / unit)),
        _ => Err(Error::Unfit),
    }
}
