//! Reads a number or a text as an amount, for conditions and patterns to compare.

use std::cmp::Ordering;

use bigdecimal::BigDecimal;
use serde_json::Value;
use stile_lang::go_time::parse_duration;
use stile_lang::quantity::{parse_decimal, parse_exact};

/// How many decimal places of a second a duration has.
const NANOSECONDS: i64 = 9;

/// An amount, in each way that it can be read. `500m` is both half of one and 500 minutes.
pub(crate) enum Measure {
    /// A number with no unit, which is seconds beside a duration.
    Plain(BigDecimal),
    Unit {
        quantity: Option<BigDecimal>,
        seconds: Option<BigDecimal>,
    },
}

impl Measure {
    pub(crate) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => parse_decimal(&number.to_string()).map(Self::Plain),
            value => Self::parse(value.as_str()?),
        }
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        if let Some(number) = parse_decimal(text) {
            return Some(Self::Plain(number));
        }
        let seconds = parse_duration(text).ok().map(|length| BigDecimal::new(length.into(), NANOSECONDS));
        let quantity = parse_exact(text);
        (quantity.is_some() || seconds.is_some()).then_some(Self::Unit { quantity, seconds })
    }

    pub(crate) fn has_unit(&self) -> bool {
        matches!(self, Self::Unit { .. })
    }

    /// Compares as quantities if both are, and otherwise as durations.
    pub(crate) fn compare(&self, other: &Self) -> Option<Ordering> {
        self.compare_quantities(other).or_else(|| self.compare_durations(other))
    }

    pub(crate) fn compare_quantities(&self, other: &Self) -> Option<Ordering> {
        Some(self.quantity()?.cmp(other.quantity()?))
    }

    pub(crate) fn compare_durations(&self, other: &Self) -> Option<Ordering> {
        Some(self.seconds()?.cmp(other.seconds()?))
    }

    /// Whether the amount is a number other than 0 with no unit, and so does not say how long it would be.
    pub(crate) fn is_count(&self) -> bool {
        matches!(self, Self::Plain(number) if *number != 0)
    }

    fn quantity(&self) -> Option<&BigDecimal> {
        match self {
            Self::Plain(number) => Some(number),
            Self::Unit { quantity, .. } => quantity.as_ref(),
        }
    }

    fn seconds(&self) -> Option<&BigDecimal> {
        match self {
            Self::Plain(number) => Some(number),
            Self::Unit { seconds, .. } => seconds.as_ref(),
        }
    }
}
