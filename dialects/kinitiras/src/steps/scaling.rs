//! Multiplies a quantity, and spells the product as kinitiras does.

use bigdecimal::{RoundingMode, ToPrimitive};
use serde_json::Value;
use stile_engine::model::Amount;

use crate::normalized::Spelling;

/// The product, or none if it does not fit in 64 bits.
pub(super) fn product(amount: &Amount, factor: &Amount, spelling: Spelling) -> Option<Value> {
    let rounded =
        |scale: u32| (&amount.0 * &factor.0 * scale).with_scale_round(0, RoundingMode::HalfUp).to_i64();
    let truncated =
        |scale: u32| (&amount.0 * &factor.0 * scale).with_scale_round(0, RoundingMode::Down).to_i64();
    Some(match spelling {
        Spelling::RoundedThousandths => format!("{}m", rounded(1000)?).into(),
        Spelling::RoundedNumber => rounded(1)?.into(),
        Spelling::TruncatedDecimal => with_suffix(truncated(1000)?, 1000, DECIMAL_SUFFIXES.get(2..)?).into(),
        // Kubernetes has no binary form for an amount under 1Ki, and gives it the decimal one.
        Spelling::TruncatedBinary => match truncated(1)? {
            small @ -1023..=1023 => with_suffix(small, 1000, DECIMAL_SUFFIXES.get(3..)?).into(),
            large => with_suffix(large, 1024, &BINARY_SUFFIXES).into(),
        },
    })
}

const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// Writes a number with the largest suffix that divides it, where each stands for `base` times the one before.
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
            let product = product(
                &Amount::from_quantity(quantity).unwrap(),
                &Amount::from_decimal(factor).unwrap(),
                spelling,
            );
            assert_eq!(product.unwrap_or_default(), want, "{quantity} x {factor}");
        }
    }
}
