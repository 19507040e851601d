//! An instant, and the calendar that it is shown in.

use std::fmt;
use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use jiff::civil::Date;
use jiff::tz::{Offset, TimeZoneDatabase};
use jiff::{SignedDuration, Timestamp};

use super::SECOND;

const DAY: i64 = 86_400;
/// The calendar, weekdays included, repeats every 400 years. That carries jiff past the year 9999.
const CYCLE: i64 = 146_097 * DAY;

static ZONES: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);

/// An instant with a fixed offset from UTC. `==` compares the zone too; [`Time::unix_nanos`] does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    seconds: i64,
    nanosecond: u32,
    offset: i32,
    /// The zone's abbreviation, padded with zeros.
    zone: [u8; 8],
}

/// What a calendar and a clock show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Civil {
    /// The year, which may be negative or have more than four digits.
    pub year: i64,
    /// The month, from 1 to 12.
    pub month: i64,
    /// The day of the month, counted from 1.
    pub day: i64,
    /// The hour, from 0 to 23.
    pub hour: i64,
    /// The minute, from 0 to 59.
    pub minute: i64,
    /// The second, from 0 to 59.
    pub second: i64,
    /// The fraction of the second.
    pub nanosecond: i64,
}

impl Time {
    /// Go's zero time: the start of the year 1.
    pub const ZERO: Self = Self::from_unix(-62_135_596_800);

    /// The instant that is this many seconds after the start of 1970, shown in UTC.
    pub const fn from_unix(seconds: i64) -> Self {
        Self { seconds, nanosecond: 0, offset: 0, zone: *b"UTC\0\0\0\0\0" }
    }

    /// The time at which a clock in UTC shows `civil`. Parts out of range carry over, so October 32 is
    /// November 1. `None` if the result cannot be held.
    pub(super) fn from_civil(civil: Civil) -> Option<Self> {
        let months = i128::from(civil.year) * 12 + i128::from(civil.month) - 1;
        let year = months.div_euclid(12);
        let first = Date::new(year.rem_euclid(400) as i16, months.rem_euclid(12) as i8 + 1, 1).ok()?;
        let seconds = i128::from(first.duration_since(Date::constant(1970, 1, 1)).as_secs())
            + year.div_euclid(400) * i128::from(CYCLE)
            + (i128::from(civil.day) - 1) * i128::from(DAY)
            + i128::from(civil.hour) * 3600
            + i128::from(civil.minute) * 60
            + i128::from(civil.second);
        Some(Self::from_unix(seconds.try_into().ok()?).plus(civil.nanosecond))
    }

    /// Whole seconds since the start of 1970.
    pub fn unix(self) -> i64 {
        self.seconds
    }

    /// Nanoseconds since the start of 1970. Order instants by this.
    pub fn unix_nanos(self) -> i128 {
        i128::from(self.seconds) * i128::from(SECOND) + i128::from(self.nanosecond)
    }

    /// Seconds east of UTC.
    pub(super) fn offset(self) -> i32 {
        self.offset
    }

    /// The zone's abbreviation. It is empty for a bare offset.
    pub(super) fn zone_name(&self) -> &str {
        str::from_utf8(&self.zone).unwrap_or_default().trim_end_matches('\0')
    }

    /// The same instant in UTC.
    pub fn utc(self) -> Self {
        self.with_offset(0, "UTC")
    }

    /// The same instant in a zone such as `Europe/Warsaw`, or `None` if there is no such zone.
    /// The offset is the one in force at this instant, and later arithmetic keeps it.
    pub fn in_zone(self, name: &str) -> Option<Self> {
        if matches!(name, "" | "UTC" | "Local") {
            return Some(self.utc());
        }
        // jiff ignores case, and Go does not.
        let zone = ZONES.get(name).ok().filter(|zone| zone.iana_name() == Some(name))?;
        // Before its first rule a zone never changes, and after its last it repeats with the calendar.
        let seconds = match self.seconds {
            late if late > 2 * CYCLE => CYCLE + late % CYCLE,
            early => early.max(-CYCLE),
        };
        let info = zone.to_offset_info(Timestamp::from_second(seconds).ok()?);
        Some(self.with_offset(info.offset().seconds(), info.abbreviation()))
    }

    pub(super) fn with_offset(self, offset: i32, name: &str) -> Self {
        let mut zone = [0; 8];
        for (slot, byte) in zone.iter_mut().zip(name.bytes()) {
            *slot = byte;
        }
        Self { offset, zone, ..self }
    }

    /// The time that is this many nanoseconds later.
    pub fn plus(self, nanoseconds: i64) -> Self {
        let fraction = i64::from(self.nanosecond) + nanoseconds.rem_euclid(SECOND);
        let seconds = self.seconds.saturating_add(nanoseconds.div_euclid(SECOND) + fraction / SECOND);
        Self { seconds, nanosecond: (fraction % SECOND) as u32, ..self }
    }

    /// Moves the date and keeps the clock. Days past the end of a month carry over.
    pub fn plus_date(self, years: i64, months: i64, days: i64) -> Option<Self> {
        let civil = self.civil();
        let moved = Self::from_civil(Civil {
            year: civil.year.checked_add(years)?,
            month: civil.month.checked_add(months)?,
            day: civil.day.checked_add(days)?,
            second: civil.second - i64::from(self.offset),
            ..civil
        })?;
        Some(Self { seconds: moved.seconds, ..self })
    }

    /// The duration from `earlier` to this time. As in Go, it stops at about 292 years either way.
    pub fn since(self, earlier: Self) -> i64 {
        (self.unix_nanos() - earlier.unix_nanos()).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// Rounds down to a multiple of `unit` since [`Time::ZERO`]. A unit below 1 changes nothing.
    pub fn truncate(self, unit: i64) -> Self {
        self.plus(-self.excess(unit))
    }

    /// Rounds to the nearest multiple of `unit` since [`Time::ZERO`], and up from half way.
    pub fn round(self, unit: i64) -> Self {
        match self.excess(unit) {
            0 => self,
            excess if excess < unit - excess => self.plus(-excess),
            excess => self.plus(unit - excess),
        }
    }

    fn excess(self, unit: i64) -> i64 {
        (self.unix_nanos() - Self::ZERO.unix_nanos()).rem_euclid(unit.max(1).into()) as i64
    }

    /// The date and the clock, in this time's zone.
    pub fn civil(self) -> Civil {
        let (cycles, shown) = self.in_cycle();
        Civil {
            year: cycles * 400 + i64::from(shown.year()),
            month: shown.month().into(),
            day: shown.day().into(),
            hour: shown.hour().into(),
            minute: shown.minute().into(),
            second: shown.second().into(),
            nanosecond: self.nanosecond.into(),
        }
    }

    /// The day of the week, with Sunday as 0.
    pub fn weekday(self) -> i64 {
        self.in_cycle().1.weekday().to_sunday_zero_offset().into()
    }

    /// The day of the year, from 1.
    pub fn year_day(self) -> i64 {
        self.in_cycle().1.day_of_year().into()
    }

    fn in_cycle(self) -> (i64, jiff::civil::DateTime) {
        let local = self.seconds.saturating_add(self.offset.into());
        let instant = Timestamp::from_duration(SignedDuration::from_secs(local.rem_euclid(CYCLE)));
        (local.div_euclid(CYCLE), Offset::UTC.to_datetime(instant.unwrap_or_default()))
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        let (sign, distance) = match time.duration_since(UNIX_EPOCH) {
            Ok(after) => (1, after),
            Err(before) => (-1, before.duration()),
        };
        let seconds = i64::try_from(distance.as_secs()).unwrap_or(i64::MAX);
        Self::from_unix(sign * seconds).plus(sign * i64::from(distance.subsec_nanos()))
    }
}

/// Go's `Time.String`.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format("2006-01-02 15:04:05.999999999 -0700 MST"))
    }
}
