//! Exact decimals, and Kubernetes' quantities.

use std::fmt;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};
use serde_json::Value;
use stile_api::normalized::Spelling;
use stile_lang::quantity;

const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An exact decimal number.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount(pub(crate) BigDecimal);

impl Amount {
    /// A number such as `-1.5` or `2e3`.
    pub fn from_decimal(text: &str) -> Option<Self> {
        quantity::parse_decimal(text).map(Self)
    }

    /// A quantity such as `500m` or `1.5Gi`.
    pub fn from_quantity(text: &str) -> Option<Self> {
        quantity::parse_exact(text).map(Self)
    }

    /// A JSON number, or a quantity in a string.
    pub fn from_json(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => Self::from_decimal(&number.to_string()),
            value => Self::from_quantity(value.as_str()?),
        }
    }

    /// Whether it is 0.
    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// Whether it lies strictly between 0 and 1.
    pub fn is_fraction(&self) -> bool {
        self.0 > 0 && self.0 < 1
    }

    /// This many percent.
    pub fn hundredths(&self) -> Self {
        Self(&self.0 * BigDecimal::new(1.into(), 2))
    }

    /// Digits if it is whole, and otherwise thousandths, rounded up.
    pub fn in_base_units(&self) -> String {
        match self.0.is_integer() {
            true => whole(&self.0, RoundingMode::Up).to_string(),
            false => format!("{}m", whole(&(&self.0 * 1000), RoundingMode::Up)),
        }
    }

    /// The product, or none if it does not fit in 64 bits.
    pub(crate) fn times(&self, factor: &Self, spelling: Spelling) -> Option<Value> {
        let rounded = |scale: u32| whole(&(&self.0 * &factor.0 * scale), RoundingMode::HalfUp).to_i64();
        let truncated = |scale: u32| whole(&(&self.0 * &factor.0 * scale), RoundingMode::Down).to_i64();
        Some(match spelling {
            Spelling::RoundedThousandths => format!("{}m", rounded(1000)?).into(),
            Spelling::RoundedNumber => rounded(1)?.into(),
            Spelling::TruncatedDecimal => {
                with_suffix(truncated(1000)?, 1000, DECIMAL_SUFFIXES.get(2..)?).into()
            }
            // Kubernetes has no binary form for an amount under 1Ki, and gives it the decimal one.
            Spelling::TruncatedBinary => match truncated(1)? {
                small @ -1023..=1023 => with_suffix(small, 1000, DECIMAL_SUFFIXES.get(3..)?).into(),
                large => with_suffix(large, 1024, &BINARY_SUFFIXES).into(),
            },
        })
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

/// With the largest suffix that divides it, where each stands for `base` times the one before.
fn with_suffix(mut number: i64, base: i64, suffixes: &[&str]) -> String {
    let mut suffixes = suffixes.iter();
    let mut suffix = suffixes.next().filter(|_| number != 0);
    while let Some(larger) = suffixes.next().filter(|_| number != 0 && number % base == 0) {
        (number, suffix) = (number / base, Some(larger));
    }
    format!("{number}{}", suffix.unwrap_or(&""))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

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

    #[test]
    fn each_spelling_has_its_own_arithmetic() {
        for (quantity, factor, spelling, want) in [
            ("100m", "0.29", Spelling::RoundedThousandths, json!("29m")),
            ("4", "0.5", Spelling::RoundedThousandths, json!("2000m")),
            ("5", "0.5", Spelling::RoundedNumber, json!(3)),
            ("100m", "0.29", Spelling::TruncatedDecimal, json!("29m")),
            ("100", "0.57", Spelling::TruncatedBinary, json!("57")),
            ("2", "2", Spelling::TruncatedDecimal, json!("4")),
            ("1m", "0.5", Spelling::TruncatedDecimal, json!("0")),
            ("1Gi", "1.5", Spelling::TruncatedBinary, json!("1536Mi")),
            ("2001k", "0.5", Spelling::TruncatedBinary, json!("1000500")),
            ("2k", "0.5", Spelling::TruncatedBinary, json!("1k")),
            ("8Ei", "2", Spelling::RoundedNumber, Value::Null),
            ("4Ei", "1e300", Spelling::TruncatedBinary, Value::Null),
        ] {
            let product = Amount::from_quantity(quantity)
                .unwrap()
                .times(&Amount::from_decimal(factor).unwrap(), spelling);
            assert_eq!(product.unwrap_or_default(), want, "{quantity} x {factor}");
        }
    }
}
