//! Go's times: its layouts, such as `2006-01-02`, and its durations, such as `1h30m`.
//!
//! The local zone is always UTC and the zone database is built in, so no result depends on the host.
//! Work and output are linear in the arguments; callers charge their budget for those.

mod duration;
mod format;
mod layout;
mod parse;
#[cfg(test)]
mod tests;
mod time;

pub use duration::{format_duration, parse_duration};
pub use layout::{MONTHS, WEEKDAYS};
pub use time::{Civil, Time};

/// The layout of Kubernetes' timestamps. Parsing with it also accepts a fraction of a second.
pub const RFC3339: &str = "2006-01-02T15:04:05Z07:00";
/// [`RFC3339`], with as many digits of the fraction as are needed.
pub const RFC3339_NANO: &str = "2006-01-02T15:04:05.999999999Z07:00";
/// Nanoseconds, the unit of durations, in one second.
pub const SECOND: i64 = 1_000_000_000;

/// Why text is not a time or a duration. It never quotes that text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// The text departs from the layout at this byte.
    #[error("the time does not fit the layout at byte {0}")]
    Mismatch(usize),
    /// A part, such as the month, has an impossible value.
    #[error("the {0} is out of range")]
    Range(&'static str),
    /// The text is not a series of numbers with units.
    #[error("a duration is numbers with the units ns, us, ms, s, m or h, such as 1h30m")]
    Duration,
}
