//! Splits a layout into the parts of Go's reference time, `Mon Jan 2 15:04:05 MST 2006`.

/// The months' names, from January.
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// The days' names, from Sunday.
pub const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Year,
    ShortYear,
    Month,
    Day,
    YearDay,
    Hour,
    Hour12,
    Minute,
    Second,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pad {
    None,
    Zeros(usize),
    Spaces(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Literal(char),
    Number(Unit, Pad),
    MonthName {
        short: bool,
    },
    WeekdayName {
        short: bool,
    },
    /// The words for before and after noon.
    Meridiem([&'static str; 2]),
    ZoneName,
    /// `fields` counts hours, minutes and seconds. With `z`, UTC is written `Z`.
    Offset {
        z: bool,
        colons: bool,
        fields: usize,
    },
    Fraction {
        separator: char,
        digits: usize,
        trim: bool,
    },
}

/// A spelling comes before any that it starts with.
const SPELLINGS: &[(&str, Part)] = &[
    ("January", Part::MonthName { short: false }),
    ("Jan", Part::MonthName { short: true }),
    ("Monday", Part::WeekdayName { short: false }),
    ("Mon", Part::WeekdayName { short: true }),
    ("MST", Part::ZoneName),
    ("PM", Part::Meridiem(["AM", "PM"])),
    ("pm", Part::Meridiem(["am", "pm"])),
    ("2006", Part::Number(Unit::Year, Pad::Zeros(4))),
    ("002", Part::Number(Unit::YearDay, Pad::Zeros(3))),
    ("__2", Part::Number(Unit::YearDay, Pad::Spaces(3))),
    ("_2", Part::Number(Unit::Day, Pad::Spaces(2))),
    ("01", Part::Number(Unit::Month, Pad::Zeros(2))),
    ("02", Part::Number(Unit::Day, Pad::Zeros(2))),
    ("03", Part::Number(Unit::Hour12, Pad::Zeros(2))),
    ("04", Part::Number(Unit::Minute, Pad::Zeros(2))),
    ("05", Part::Number(Unit::Second, Pad::Zeros(2))),
    ("06", Part::Number(Unit::ShortYear, Pad::Zeros(2))),
    ("15", Part::Number(Unit::Hour, Pad::Zeros(2))),
    ("1", Part::Number(Unit::Month, Pad::None)),
    ("2", Part::Number(Unit::Day, Pad::None)),
    ("3", Part::Number(Unit::Hour12, Pad::None)),
    ("4", Part::Number(Unit::Minute, Pad::None)),
    ("5", Part::Number(Unit::Second, Pad::None)),
];

pub(super) fn parts(mut layout: &str) -> impl Iterator<Item = Part> + Clone {
    std::iter::from_fn(move || {
        let mut characters = layout.chars();
        let first = characters.next()?;
        let rest = characters.as_str();
        let found = match first {
            '-' | 'Z' => offset(first == 'Z', rest),
            '.' | ',' => fraction(first, rest),
            _ => spelt(layout),
        };
        let (part, after) = found.unwrap_or((Part::Literal(first), rest));
        layout = after;
        Some(part)
    })
}

fn spelt(layout: &str) -> Option<(Part, &str)> {
    if layout.starts_with("_2006") {
        return None;
    }
    let (spelling, part, rest) = SPELLINGS
        .iter()
        .find_map(|&(spelling, part)| Some((spelling, part, layout.strip_prefix(spelling)?)))?;
    // "Month" and "Janet" are ordinary words.
    let word = matches!(spelling, "Jan" | "Mon") && rest.starts_with(|c: char| c.is_ascii_lowercase());
    (!word).then_some((part, rest))
}

fn offset(z: bool, layout: &str) -> Option<(Part, &str)> {
    [("070000", 3), ("07:00:00", 3), ("0700", 2), ("07:00", 2), ("07", 1)].into_iter().find_map(
        |(spelling, fields)| {
            Some((Part::Offset { z, colons: spelling.contains(':'), fields }, layout.strip_prefix(spelling)?))
        },
    )
}

fn fraction(separator: char, layout: &str) -> Option<(Part, &str)> {
    let digit = layout.chars().next().filter(|digit| matches!(digit, '0' | '9'))?;
    let rest = layout.trim_start_matches(digit);
    let part = Part::Fraction { separator, digits: layout.len() - rest.len(), trim: digit == '9' };
    (!rest.starts_with(|c: char| c.is_ascii_digit())).then_some((part, rest))
}

pub(super) fn abbreviate(name: &str, short: bool) -> &str {
    name.get(..3).filter(|_| short).unwrap_or(name)
}
