//! The times at which a policy runs.

use std::cmp::Ordering;

use croner::errors::CronError;
use croner::parser::{CronParser, Seconds, Year};
use croner::{CivilDate, CivilDateTime, CivilTime, Cron, CronDateTime, Resolution, Weekday};
use k8s_openapi::jiff::tz::Offset;
use k8s_openapi::jiff::{SignedDuration, Timestamp, civil};

/// The five fields of cron, or a name such as `@daily`, in UTC.
pub struct Schedule(Cron);

impl Schedule {
    /// Reads a schedule, or says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let parser =
            CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).sloppy_ranges(true);
        let cron = parser.build().parse(text).map_err(|error| {
            format!(
                "must be the five fields of cron, such as `0 3 * * *`, or a name such as `@daily`: {error}"
            )
        })?;
        let schedule = Self(cron);
        schedule.next_after(Timestamp::UNIX_EPOCH).ok_or("names a day that never comes")?;
        Ok(schedule)
    }

    /// The first time of the schedule that is later than `time`.
    pub fn next_after(&self, time: Timestamp) -> Option<Timestamp> {
        let whole_seconds = Timestamp::from_second(time.as_second()).ok()?;
        let Utc(next) =
            self.0.find_next_occurrence(&Utc(Offset::UTC.to_datetime(whole_seconds)), false).ok()?;
        Offset::UTC.to_timestamp(next).ok()
    }
}

/// A time as croner searches it.
#[derive(Clone)]
struct Utc(civil::DateTime);

// Both libraries keep each part of a time in its range, so the casts lose nothing.
impl CronDateTime for Utc {
    fn to_civil(&self) -> CivilDateTime {
        let time = self.0;
        CivilDateTime::new(
            CivilDate::from_parts_unchecked(time.year().into(), time.month() as u32, time.day() as u32),
            CivilTime::from_parts_unchecked(time.hour() as u32, time.minute() as u32, time.second() as u32),
        )
    }

    fn civil_weekday(&self) -> Weekday {
        Weekday::from_days_from_sunday(self.0.weekday().to_sunday_zero_offset() as u32)
    }

    fn resolve_civil(&self, time: CivilDateTime) -> Result<Resolution<Self>, CronError> {
        let [month, day, hour, minute, second] =
            [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|part| part as i8);
        let time = civil::DateTime::new(time.year() as i16, month, day, hour, minute, second, 0);
        time.map(|time| Resolution::Single(Self(time))).map_err(|_| CronError::InvalidTime)
    }

    fn checked_add_seconds(&self, seconds: i64) -> Option<Self> {
        self.0.checked_add(SignedDuration::from_secs(seconds)).ok().map(Self)
    }

    fn cmp_instant(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_run_is_later_than_the_last() {
        // That day is a Sunday.
        for (schedule, last, next) in [
            ("* * * * *", "2026-03-01T12:00:00Z", "2026-03-01T12:01:00Z"),
            ("*/15 * * * *", "2026-03-01T12:14:59.9Z", "2026-03-01T12:15:00Z"),
            ("5/20 * * * *", "2026-03-01T12:05:00.1Z", "2026-03-01T12:25:00Z"),
            ("0 3 * * mon-fri", "2026-02-28T00:00:00Z", "2026-03-02T03:00:00Z"),
            ("0 0 13 * 5", "2026-03-01T00:00:00Z", "2026-03-06T00:00:00Z"),
            ("0 0 29 2 ?", "2026-03-01T00:00:00Z", "2028-02-29T00:00:00Z"),
            ("@weekly", "2026-03-01T00:00:00Z", "2026-03-08T00:00:00Z"),
        ] {
            let found = Schedule::parse(schedule).unwrap().next_after(last.parse().unwrap());
            assert_eq!(found, next.parse().ok(), "{schedule}");
        }
        assert_eq!(Schedule::parse("@daily").unwrap().next_after(Timestamp::MAX), None);
    }

    #[test]
    fn anything_else_is_refused() {
        for text in
            ["", "daily", "* * * *", "0 * * * * *", "60 * * * *", "*/0 * * * *", "@every 1h", "é * * * *"]
        {
            assert!(Schedule::parse(text).is_err_and(|error| error.contains("five fields")), "{text}");
        }
        assert_eq!(Schedule::parse("0 0 30 2 *").err().unwrap(), "names a day that never comes");
    }
}
