//! Reads a time by a layout.

use super::layout::{self, MONTHS, Pad, Part, Unit, WEEKDAYS, abbreviate};
use super::{Civil, ParseError, SECOND, Time};

impl Time {
    /// Go's `time.Parse`. Parts that the layout lacks are those of January 1 of the year 0, in UTC.
    pub fn parse(layout: &str, text: &str) -> Result<Self, ParseError> {
        Self::parse_with_zone(layout, text).map(|(time, _)| time)
    }

    /// Parses a time, and also gives the zone's abbreviation, if the text has one such as `CET` and no offset.
    /// Abbreviations are ambiguous, so the time was then read as if in UTC, and is not the instant that was meant.
    pub fn parse_with_zone<'t>(layout: &str, text: &'t str) -> Result<(Self, Option<&'t str>), ParseError> {
        let mut reader = Reader { rest: text, ..Reader::default() };
        let mut parts = layout::parts(layout);
        while let Some(part) = parts.next() {
            let mismatch = ParseError::Mismatch(text.len() - reader.rest.len());
            reader.read(part).ok_or(mismatch)?;
            reader.after_space = part == Part::Literal(' ');
            // Seconds may have a fraction that the layout does not mention.
            if matches!(part, Part::Number(Unit::Second, _)) {
                let next = parts.clone().find(|part| !matches!(part, Part::Literal(_)));
                if !matches!(next, Some(Part::Fraction { .. })) {
                    reader.fraction();
                }
            }
        }
        if !reader.rest.is_empty() {
            return Err(ParseError::Mismatch(text.len() - reader.rest.len()));
        }
        let is_placed = reader.utc || reader.offset.is_some() || matches!(reader.zone, "" | "GMT");
        let unplaced = (!is_placed).then_some(reader.zone);
        Ok((reader.finish()?, unplaced))
    }
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    after_space: bool,
    year: i64,
    month: Option<i64>,
    day: Option<i64>,
    year_day: Option<i64>,
    hour: i64,
    twelve_hour: bool,
    afternoon: Option<bool>,
    minute: i64,
    second: i64,
    nanosecond: i64,
    utc: bool,
    offset: Option<i64>,
    zone: &'a str,
}

impl<'a> Reader<'a> {
    fn read(&mut self, part: Part) -> Option<()> {
        match part {
            // One space stands for any run of them.
            Part::Literal(' ') => {
                if !(self.after_space || self.rest.is_empty() || self.rest.starts_with(' ')) {
                    return None;
                }
                self.rest = self.rest.trim_start_matches(' ');
            }
            Part::Literal(character) => self.rest = self.rest.strip_prefix(character)?,
            Part::Number(unit, pad) => self.number(unit, pad)?,
            Part::MonthName { short } => self.month = Some(self.name(&MONTHS, short)? as i64 + 1),
            Part::WeekdayName { short } => drop(self.name(&WEEKDAYS, short)?),
            Part::Meridiem(words) => {
                let word = self.take(2)?;
                self.afternoon = Some(words.iter().position(|known| *known == word)? == 1);
            }
            Part::ZoneName if self.rest.starts_with("UTC") => self.utc = self.take(3).is_some(),
            Part::ZoneName => self.zone = self.take(zone_name_length(self.rest)?)?,
            Part::Offset { z: true, .. } if self.rest.starts_with('Z') => self.utc = self.take(1).is_some(),
            Part::Offset { colons, fields, .. } => self.offset = Some(self.offset(colons, fields)?),
            Part::Fraction { trim: true, .. } => self.fraction(),
            Part::Fraction { digits, .. } => {
                self.rest = self.rest.strip_prefix(['.', ','])?;
                self.nanosecond = nanoseconds(self.take(digits).filter(|run| digit_run(run) == digits)?);
            }
        }
        Some(())
    }

    fn take(&mut self, bytes: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(bytes)?;
        self.rest = rest;
        Some(taken)
    }

    fn digits(&mut self, least: usize, most: usize) -> Option<i64> {
        let count = self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count();
        self.take(count).filter(|_| count >= least)?.parse().ok()
    }

    fn number(&mut self, unit: Unit, pad: Pad) -> Option<()> {
        let number = match pad {
            Pad::Zeros(width) if unit != Unit::Hour => self.digits(width, width)?,
            Pad::Spaces(width) => {
                for _ in 1..width {
                    self.rest = self.rest.strip_prefix(' ').unwrap_or(self.rest);
                }
                self.digits(1, width)?
            }
            _ => self.digits(1, 2)?,
        };
        match unit {
            Unit::Year => self.year = number,
            Unit::ShortYear => self.year = number + if number < 69 { 2000 } else { 1900 },
            Unit::Month => self.month = Some(number),
            Unit::Day => self.day = Some(number),
            Unit::YearDay => self.year_day = Some(number),
            Unit::Hour | Unit::Hour12 => (self.hour, self.twelve_hour) = (number, unit == Unit::Hour12),
            Unit::Minute => self.minute = number,
            Unit::Second => self.second = number,
        }
        Some(())
    }

    fn name(&mut self, names: &[&str], short: bool) -> Option<usize> {
        let (index, name) =
            names.iter().map(|name| abbreviate(name, short)).enumerate().find(|(_, name)| {
                self.rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
            })?;
        self.take(name.len()).map(|_| index)
    }

    fn offset(&mut self, colons: bool, fields: usize) -> Option<i64> {
        let sign = if self.rest.starts_with('-') { -1 } else { 1 };
        self.rest = self.rest.strip_prefix(['+', '-'])?;
        let mut seconds = self.digits(2, 2)? * 3600;
        for unit in [60, 1].into_iter().take(fields.saturating_sub(1)) {
            if colons {
                self.rest = self.rest.strip_prefix(':')?;
            }
            seconds += self.digits(2, 2)? * unit;
        }
        Some(sign * seconds)
    }

    fn fraction(&mut self) {
        if let Some(rest) = self.rest.strip_prefix(['.', ','])
            && let Some((digits, rest)) = rest.split_at_checked(digit_run(rest))
            && !digits.is_empty()
        {
            (self.nanosecond, self.rest) = (nanoseconds(digits), rest);
        }
    }

    fn finish(self) -> Result<Time, ParseError> {
        let check = |name, valid: bool| valid.then_some(()).ok_or(ParseError::Range(name));
        check("month", self.month.is_none_or(|month| (1..=12).contains(&month)))?;
        check("hour", self.hour <= if self.twelve_hour { 12 } else { 23 })?;
        check("minute", self.minute < 60)?;
        check("second", self.second < 60)?;
        let hour = match (self.afternoon, self.hour) {
            (Some(true), hour @ ..12) => hour + 12,
            (Some(false), 12) => 0,
            (_, hour) => hour,
        };
        let (month, day) = match self.year_day {
            Some(day) => (1, day),
            None => (self.month.unwrap_or(1), self.day.unwrap_or(1)),
        };
        let Self { year, minute, second, nanosecond, .. } = self;
        let time = Time::from_civil(Civil { year, month, day, hour, minute, second, nanosecond })
            .ok_or(ParseError::Range("year"))?;
        // An impossible day has carried over into another month or year.
        let shown = time.civil();
        let agrees = |given: Option<i64>, shown| given.is_none_or(|given| given == shown);
        check("day", shown.year == year && agrees(self.month, shown.month) && agrees(self.day, shown.day))?;

        Ok(match (self.offset, self.zone) {
            _ if self.utc => time,
            (None | Some(0), "") => time,
            (Some(offset), zone) => time.plus(-offset * SECOND).with_offset(offset as i32, zone),
            // An abbreviation alone is ambiguous, so Go reads the clock as UTC's.
            (None, zone) => {
                let hours = zone.strip_prefix("GMT").and_then(|hours| hours.parse().ok()).unwrap_or(0);
                time.with_offset(hours * 3600, zone)
            }
        })
    }
}

fn digit_run(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn nanoseconds(digits: &str) -> i64 {
    digits.bytes().chain([b'0'; 9]).take(9).fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'))
}

/// The length of what looks like a zone's abbreviation at the start of `text`.
fn zone_name_length(text: &str) -> Option<usize> {
    let signed_hours = |text: &str| {
        let digits = text.strip_prefix(['+', '-'])?;
        let digits = digits.get(..digit_run(digits))?;
        digits.parse::<u8>().is_ok_and(|hours| hours < 24).then_some(1 + digits.len())
    };
    if let Some(rest) = text.strip_prefix("GMT") {
        return Some(3 + signed_hours(rest).unwrap_or(0));
    }
    let capitals = text.bytes().take(6).take_while(u8::is_ascii_uppercase).count();
    match (capitals, text.get(..capitals)?) {
        _ if text.starts_with("ChST") || text.starts_with("MeST") => Some(4),
        (0, _) if text.len() >= 3 => signed_hours(text),
        (3, _) | (4, "WITA") => Some(capitals),
        (4 | 5, name) if name.ends_with('T') => Some(capitals),
        _ => None,
    }
}
