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
    function("time_diff", 2, |a| elapsed(a, time(a, 0)?, time(a, 1)?)),
    function("time_before", 2, |a| Ok((instant(a, 0)? < instant(a, 1)?).into())),
    function("time_after", 2, |a| Ok((instant(a, 0)? > instant(a, 1)?).into())),
    function("time_between", 3, |a| {
        let (instant, start, end) = (instant(a, 0)?, instant(a, 1)?, instant(a, 2)?);
        Ok((start < instant && instant < end).into())
    }),
    function("time_parse", 2, parse),
    function("time_since", 3, since),
    function("time_to_cron", 1, |a| a.text(time(a, 0)?.cron())),
];

const UNKNOWN_OFFSET: &str = "the abbreviation of a zone does not give its offset; use UTC, GMT or an offset";

fn now(a: &Arguments<'_, '_>) -> Time {
    let elapsed = a.evaluator.now.duration_since(UNIX_EPOCH).unwrap_or_default();
    Time::from_unix(elapsed.as_secs().try_into().unwrap_or(i64::MAX)).plus(elapsed.subsec_nanos().into())
}

fn written<'a>(a: &Arguments<'_, 'a>, time: Time) -> Outcome<'a> {
    a.text(time.format(RFC3339))
}

fn elapsed<'a>(a: &Arguments<'_, 'a>, start: Time, end: Time) -> Outcome<'a> {
    let nanoseconds = i64::try_from(end.unix_nanos() - start.unix_nanos());
    a.text(format_duration(nanoseconds.map_err(|_| a.fault("the times are more than 292 years apart"))?))
}

/// The time, and the abbreviation of its zone if the text gives no offset for that.
fn with_zone<'v, 'a>(
    a: &'v Arguments<'_, 'a>,
    layout: &str,
    position: usize,
) -> Outcome<'a, (Time, Option<&'v str>)> {
    a.budget.steps(layout.len())?;
    Time::parse_with_zone(layout, a.characters(position)?).map_err(|error| a.fault_in(position, error))
}

fn in_layout<'a>(a: &Arguments<'_, 'a>, layout: &str, position: usize) -> Outcome<'a, Time> {
    match with_zone(a, layout, position)? {
        (time, None) => Ok(time),
        (_, Some(_)) => Err(a.fault_in(position, UNKNOWN_OFFSET)),
    }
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

/// Whether this is a layout such as `20060102`. Other digits are an example of seconds since 1970.
pub(crate) fn is_layout_of_digits(layout: &str) -> bool {
    const PARTS: [&[u8]; 7] = [b"20", b"06", b"01", b"02", b"15", b"04", b"05"];
    let mut pairs = layout.as_bytes().chunks(2);
    pairs.clone().all(|pair| PARTS.contains(&pair)) && pairs.any(|pair| pair == b"06")
}

fn parse<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let layout = a.string(0)?;
    if layout.parse::<i64>().is_err() || is_layout_of_digits(layout) {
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
    let (start, start_zone) = with_zone(a, layout, 1)?;
    let (end, end_zone) = if a.string(2)?.is_empty() { (now(a), None) } else { with_zone(a, layout, 2)? };
    // Between two times of one zone, its offset does not matter.
    if start_zone == end_zone { elapsed(a, start, end) } else { Err(a.fault(UNKNOWN_OFFSET)) }
}
