//! The package `time`. It has no clock.

use stile_lang::go_time::{self, RFC3339_NANO, Time};

use super::{Call, Package, function, test};
use crate::eval::error::Outcome;
use crate::eval::value::Value;

pub(super) static PACKAGE: Package = Package {
    path: "time",
    constants: &[
        ("Nanosecond", "1"),
        ("Microsecond", "1K"),
        ("Millisecond", "1M"),
        ("Second", "1G"),
        ("Minute", "60G"),
        ("Hour", "3600G"),
        ("ANSIC", r#""Mon Jan _2 15:04:05 2006""#),
        ("UnixDate", r#""Mon Jan _2 15:04:05 MST 2006""#),
        ("RubyDate", r#""Mon Jan 02 15:04:05 -0700 2006""#),
        ("RFC822", r#""02 Jan 06 15:04 MST""#),
        ("RFC822Z", r#""02 Jan 06 15:04 -0700""#),
        ("RFC850", r#""Monday, 02-Jan-06 15:04:05 MST""#),
        ("RFC1123", r#""Mon, 02 Jan 2006 15:04:05 MST""#),
        ("RFC1123Z", r#""Mon, 02 Jan 2006 15:04:05 -0700""#),
        ("RFC3339", r#""2006-01-02T15:04:05Z07:00""#),
        ("RFC3339Nano", r#""2006-01-02T15:04:05.999999999Z07:00""#),
        ("RFC3339Date", r#""2006-01-02""#),
        ("Kitchen", r#""3:04PM""#),
        ("Kitchen24", r#""15:04""#),
        ("January", "1"),
        ("February", "2"),
        ("March", "3"),
        ("April", "4"),
        ("May", "5"),
        ("June", "6"),
        ("July", "7"),
        ("August", "8"),
        ("September", "9"),
        ("October", "10"),
        ("November", "11"),
        ("December", "12"),
        ("Sunday", "0"),
        ("Monday", "1"),
        ("Tuesday", "2"),
        ("Wednesday", "3"),
        ("Thursday", "4"),
        ("Friday", "5"),
        ("Saturday", "6"),
    ],
    functions: &[
        test("Duration", "s", |c| duration(c).map(|_| true.into())),
        test("Format", "ss", |c| parse(c, c.str(1), 0).map(|_| true.into())),
        function("FormatDuration", "i", |c| c.string(&go_time::format_duration(c.int(0)?))),
        function("FormatString", "ss", |c| {
            c.expanding(c.str(0).len(), 8)?;
            c.string(&parse(c, RFC3339_NANO, 1)?.format(c.str(0)))
        }),
        function("Parse", "ss", |c| c.string(&parse(c, c.str(0), 1)?.utc().format(RFC3339_NANO))),
        function("ParseDuration", "s", |c| duration(c).map(Value::Int)),
        function("Split", "s", split),
        test("Time", "s", |c| parse(c, RFC3339_NANO, 0).map(|_| true.into())),
        function("Unix", "ii", |c| {
            c.string(&Time::from_unix(c.int(0)?).plus(c.int(1)?).format(RFC3339_NANO))
        }),
    ],
};

fn duration<'a>(c: &Call<'_, 'a>) -> Outcome<'a, i64> {
    c.expanding(c.str(0).len(), 0)?;
    go_time::parse_duration(c.str(0)).map_err(|_| c.unfit(c.value(0), "a duration, such as 1h30m"))
}

fn parse<'a>(c: &Call<'_, 'a>, layout: &str, argument: usize) -> Outcome<'a, Time> {
    c.budget.steps(layout.len())?;
    Time::parse(layout, c.str(argument)).map_err(|why| c.error(&why.to_string()))
}

fn split<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let time = parse(c, RFC3339_NANO, 0)?.civil();
    let parts = [
        ("year", time.year),
        ("month", time.month),
        ("day", time.day),
        ("hour", time.hour),
        ("minute", time.minute),
        ("second", time.second),
        ("nanosecond", time.nanosecond),
    ];
    c.record(&parts.map(|(name, part)| (name, Value::Int(part))))
}
