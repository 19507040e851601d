//! Writes a time by a layout.

use std::fmt::{self, Write};

use super::layout::{self, MONTHS, Pad, Part, Unit, WEEKDAYS, abbreviate};
use super::{Civil, Time};

impl Time {
    /// Go's `Time.Format`. The result is at most four times as long as the layout.
    pub fn format(&self, layout: &str) -> String {
        let civil = self.civil();
        let mut text = String::with_capacity(layout.len() + 8);
        for part in layout::parts(layout) {
            // Writing to a string cannot fail.
            let _ = self.write(&mut text, part, &civil);
        }
        text
    }

    /// The cron schedule that names this minute, in this time's zone.
    pub fn cron(&self) -> String {
        let Civil { minute, hour, day, month, .. } = self.civil();
        format!("{minute} {hour} {day} {month} {}", self.weekday())
    }

    fn write(&self, text: &mut String, part: Part, civil: &Civil) -> fmt::Result {
        let name =
            |names: &[&'static str], index: i64| names.get(index as usize).copied().unwrap_or_default();
        match part {
            Part::Literal(character) => text.write_char(character),
            Part::Number(unit, pad) => {
                let number = self.number(unit, civil);
                let sign = if number < 0 { "-" } else { "" };
                match pad {
                    Pad::None => write!(text, "{number}"),
                    Pad::Zeros(width) => write!(text, "{sign}{:0width$}", number.unsigned_abs()),
                    Pad::Spaces(width) => write!(text, "{number:width$}"),
                }
            }
            Part::MonthName { short } => text.write_str(abbreviate(name(&MONTHS, civil.month - 1), short)),
            Part::WeekdayName { short } => text.write_str(abbreviate(name(&WEEKDAYS, self.weekday()), short)),
            Part::Meridiem(words) => text.write_str(name(&words, civil.hour / 12)),
            Part::ZoneName if self.zone_name().is_empty() => write_offset(text, self.offset(), false, 2),
            Part::ZoneName => text.write_str(self.zone_name()),
            Part::Offset { z: true, .. } if self.offset() == 0 => text.write_char('Z'),
            Part::Offset { colons, fields, .. } => write_offset(text, self.offset(), colons, fields),
            Part::Fraction { separator, digits, trim } => {
                let mut fraction = format!("{:09}", civil.nanosecond);
                fraction.truncate(digits);
                match if trim { fraction.trim_end_matches('0') } else { &fraction } {
                    "" => Ok(()),
                    fraction => write!(text, "{separator}{fraction}"),
                }
            }
        }
    }

    fn number(&self, unit: Unit, civil: &Civil) -> i64 {
        match unit {
            Unit::Year => civil.year,
            Unit::ShortYear => (civil.year % 100).abs(),
            Unit::Month => civil.month,
            Unit::Day => civil.day,
            Unit::YearDay => self.year_day(),
            Unit::Hour => civil.hour,
            Unit::Hour12 => (civil.hour + 11) % 12 + 1,
            Unit::Minute => civil.minute,
            Unit::Second => civil.second,
        }
    }
}

fn write_offset(text: &mut String, offset: i32, colons: bool, fields: usize) -> fmt::Result {
    let seconds = offset.unsigned_abs();
    write!(text, "{}{:02}", if offset < 0 { '-' } else { '+' }, seconds / 3600)?;
    [seconds / 60 % 60, seconds % 60]
        .into_iter()
        .take(fields.saturating_sub(1))
        .try_for_each(|field| write!(text, "{}{field:02}", if colons { ":" } else { "" }))
}
