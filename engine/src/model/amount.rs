//! Exact decimals, and Kubernetes' quantities.

use std::fmt;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Zero};
use serde_json::Value;
use stile_lang::quantity;

/// An exact decimal number.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount(pub BigDecimal);

impl Amount {
    /// Parses a number such as `-1.5` or `2e3`.
    pub fn from_decimal(text: &str) -> Option<Self> {
        quantity::parse_decimal(text).map(Self)
    }

    /// Parses a quantity such as `500m` or `1.5Gi`.
    pub fn from_quantity(text: &str) -> Option<Self> {
        quantity::parse_exact(text).map(Self)
    }

    /// Reads a JSON number, or a quantity in a string.
    pub fn from_json(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => Self::from_decimal(&number.to_string()),
            value => Self::from_quantity(value.as_str()?),
        }
    }

    /// Whether the amount is 0.
    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// Whether the amount lies strictly between 0 and 1.
    pub fn is_fraction(&self) -> bool {
        self.0 > 0 && self.0 < 1
    }

    /// The amount divided by 100, which turns a percentage into a factor.
    pub fn hundredths(&self) -> Self {
        Self(&self.0 * BigDecimal::new(1.into(), 2))
    }

    /// The amount as a quantity: plain digits if it is whole, and otherwise thousandths, rounded up.
    pub fn in_base_units(&self) -> String {
        if self.0.is_integer() {
            whole(&self.0, RoundingMode::Up).to_string()
        } else {
            format!("{}m", whole(&(&self.0 * 1000), RoundingMode::Up))
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn whole(number: &BigDecimal, mode: RoundingMode) -> BigInt {
    number.with_scale_round(0, mode).into_bigint_and_scale().0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_exactly() {
        for (text, want) in [
            ("128Mi", "134217728"),
            ("2000m", "2"),
            ("1.5", "1500m"),
            ("100u", "1m"),
            ("1E", "1000000000000000000"),
            ("1E3", "1000"),
            ("+.5Ki", "512"),
            ("5.", "5"),
            ("8Ei", "9223372036854775808"),
        ] {
            assert_eq!(Amount::from_quantity(text).unwrap().in_base_units(), want, "{text}");
        }
        for text in ["", "m", "1K", "1GB", "1e3Mi", "1_0", "--1", "1.2.3", " 1", "1e999999999", "١"] {
            assert_eq!(Amount::from_quantity(text), None, "{text}");
        }
    }
}
