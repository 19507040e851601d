use super::*;

fn at(text: &str) -> Time {
    Time::parse(RFC3339, text).unwrap()
}

#[test]
fn formats_every_part() {
    let time = at("2021-02-07T00:08:09.0123-03:30");
    for (layout, expected) in [
        ("2006 06 _2006", "2021 21 _2021"),
        ("1 01 Jan January Janet", "2 02 Feb February Janet"),
        ("2 02 _2 002 __2 Mon Monday Month", "7 07  7 038  38 Sun Sunday Month"),
        ("15 3 03 PM pm 4 04 5 05", "00 12 12 AM am 8 08 9 09"),
        (".000 ,999999 .9 .0000000000", ".012 ,0123  .012300000"),
        ("Z07 Z0700 -07:00 -070000 Z07:00:00 MST", "-03 -0330 -03:30 -033000 -03:30:00 -0330"),
        ("żółć", "żółć"),
    ] {
        assert_eq!(time.format(layout), expected, "{layout}");
    }
}

#[test]
fn parses_by_layout() {
    for (layout, text, expected) in [
        (RFC3339, "9999-12-31T23:59:59,5Z", "9999-12-31 23:59:59.5 +0000 UTC"),
        (RFC3339, "2020-02-29T1:02:03+00:00", "2020-02-29 01:02:03 +0000 UTC"),
        ("Jan _2 06 3:04pm", "dEC   4 69 12:30am", "1969-12-04 00:30:00 +0000 UTC"),
        ("2006 002", "2020 366", "2020-12-31 00:00:00 +0000 UTC"),
        ("15:04 MST", "10:00 CEST", "0000-01-01 10:00:00 +0000 CEST"),
        ("15:04 MST", "10:00 GMT+2", "0000-01-01 12:00:00 +0200 GMT+2"),
        ("15 -0700 MST", "10 -0800 PST", "0000-01-01 10:00:00 -0800 PST"),
        ("05.00", "01.25", "0000-01-01 00:00:01.25 +0000 UTC"),
    ] {
        assert_eq!(Time::parse(layout, text).unwrap().to_string(), expected, "{text}");
    }
}

#[test]
fn says_why_a_time_is_bad() {
    for (layout, text, expected) in [
        ("2006-01-02", "2021-02-29", ParseError::Range("day")),
        ("2006-01-02", "2021-13-01", ParseError::Range("month")),
        ("2006-01-02", "2021-1-01", ParseError::Mismatch(5)),
        ("2006", "2021 ", ParseError::Mismatch(4)),
        ("2006 002", "2021 366", ParseError::Range("day")),
        ("3", "13", ParseError::Range("hour")),
        ("05.00", "01.2", ParseError::Mismatch(2)),
        ("PM", "żż", ParseError::Mismatch(0)),
    ] {
        assert_eq!(Time::parse(layout, text), Err(expected), "{text}");
    }
}

#[test]
fn zones_follow_their_rules() {
    let shown = |text, zone| at(text).in_zone(zone).map(|time| time.format("15:04 MST"));
    assert_eq!(shown("2021-01-01T12:00:00Z", "Europe/Warsaw").unwrap(), "13:00 CET");
    assert_eq!(shown("9021-07-01T12:00:00Z", "Europe/Warsaw").unwrap(), "14:00 CEST");
    assert_eq!(shown("2021-01-01T12:00:00+05:00", "Local").unwrap(), "07:00 UTC");
    assert_eq!(shown("2021-01-01T12:00:00Z", "europe/warsaw"), None);
}

#[test]
fn arithmetic_carries_and_saturates() {
    let time = at("2021-01-31T10:29:30+02:00");
    assert_eq!(time.plus_date(0, 1, 0), Some(at("2021-03-03T10:29:30+02:00")));
    assert_eq!(time.plus_date(i64::MAX, 0, 0), None);
    assert_eq!(time.plus(-1).format(RFC3339_NANO), "2021-01-31T10:29:29.999999999+02:00");
    assert_eq!(time.round(60 * SECOND), at("2021-01-31T10:30:00+02:00"));
    assert_eq!(time.truncate(3600 * SECOND), at("2021-01-31T10:00:00+02:00"));
    assert_eq!(time.since(Time::ZERO), i64::MAX);
    assert_eq!(Time::from_unix(1_600_000_000_000).format("2006-01-02"), "52671-12-25");
    assert_eq!(Time::from_unix(i64::MAX).plus(i64::MAX).unix(), i64::MAX);
}

#[test]
fn durations_round_trip() {
    for (text, nanoseconds, printed) in [
        ("-0", 0, "0s"),
        ("1.5us", 1_500, "1.5µs"),
        ("+.25s", 250_000_000, "250ms"),
        ("90m", 5_400 * SECOND, "1h30m0s"),
        ("-1m1.s10ms", -61_010_000_000, "-1m1.01s"),
        ("-9223372036854775808ns", i64::MIN, "-2562047h47m16.854775808s"),
    ] {
        assert_eq!(parse_duration(text), Ok(nanoseconds), "{text}");
        assert_eq!(format_duration(nanoseconds), printed);
    }
    for text in ["", "1", "1d", ".s", "1.2.3s", "1h 2m", "--1s"] {
        assert_eq!(parse_duration(text), Err(ParseError::Duration), "{text}");
    }
    assert_eq!(parse_duration("2562048h"), Err(ParseError::Range("duration")));
}
