//! Times in RFC 3339, and the durations between them.

use std::time::UNIX_EPOCH;

use stile_lang::go_time::{RFC3339, Time, format_duration, parse_duration};

use super::{Arguments, Function, function};
use crate::error::Outcome;

pub(super) const FUNCTIONS: &[Function] = &[
    // Kyverno ignores any arguments of these two.
    function("time_now", 0, |a| written(a, now(a))).or_more(),
    function("time_now_utc", 0, |a| written(a, now(a))).or_more(),
    function("time_utc", 1, |a| written(a, time(a, 0)?.utc())),
    function("time_add", 2, |a| written(a, time(a, 0)?.plus(duration(a, 1)?))),
    function("time_truncate", 2, |a| written(a, time(a, 0)?.truncate(duration(a, 1)?))),
    function("time_diff", 2, |a| {
        let start = time(a, 0)?;
        a.text(format_duration(time(a, 1)?.since(start)))
    }),
    function("time_before", 2, |a| Ok((instant(a, 0)? < instant(a, 1)?).into())),
    function("time_after", 2, |a| Ok((instant(a, 0)? > instant(a, 1)?).into())),
    function("time_between", 3, |a| {
        let (instant, start, end) = (instant(a, 0)?, instant(a, 1)?, instant(a, 2)?);
        Ok((start < instant && instant < end).into())
    }),
    function("time_parse", 2, parse),
    function("time_since", 3, since),
    function("time_to_cron", 1, |a| {
        let time = time(a, 0)?;
        let civil = time.civil();
        a.text(format!("{} {} {} {} {}", civil.minute, civil.hour, civil.day, civil.month, time.weekday()))
    }),
];

fn now(a: &Arguments<'_, '_>) -> Time {
    let elapsed = a.evaluator.now.duration_since(UNIX_EPOCH).unwrap_or_default();
    Time::from_unix(elapsed.as_secs().try_into().unwrap_or(i64::MAX)).plus(elapsed.subsec_nanos().into())
}

fn written<'a>(a: &Arguments<'_, 'a>, time: Time) -> Outcome<'a> {
    a.text(time.format(RFC3339))
}

fn in_layout<'a>(a: &Arguments<'_, 'a>, layout: &str, position: usize) -> Outcome<'a, Time> {
    a.budget.steps(layout.len())?;
    Time::parse(layout, a.characters(position)?).map_err(|error| a.fault_in(position, error))
}

fn time<'a>(a: &Arguments<'_, 'a>, position: usize) -> Outcome<'a, Time> {
    in_layout(a, RFC3339, position)
}

fn instant<'a>(a: &Arguments<'_, 'a>, position: usize) -> Outcome<'a, i128> {
    time(a, position).map(Time::unix_nanos)
}

fn duration<'a>(a: &Arguments<'_, 'a>, position: usize) -> Outcome<'a, i64> {
    parse_duration(a.characters(position)?).map_err(|error| a.fault_in(position, error))
}

fn parse<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let layout = a.string(0)?;
    if layout.parse::<i64>().is_err() {
        return written(a, in_layout(a, layout, 1)?);
    }
    let seconds = a
        .string(1)?
        .parse()
        .map_err(|_| a.fault_in(1, "a layout of digits reads whole seconds since 1970"))?;
    written(a, Time::from_unix(seconds))
}

fn since<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let layout = Some(a.string(0)?).filter(|layout| !layout.is_empty()).unwrap_or(RFC3339);
    let start = in_layout(a, layout, 1)?;
    let end = if a.string(2)?.is_empty() { now(a) } else { in_layout(a, layout, 2)? };
    a.text(format_duration(end.since(start)))
}
