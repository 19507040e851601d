//! Computed numbers as JSON.

use serde_json::{Number, Value as Json};

/// The magnitude at which a float stops fitting an `i64`.
const INTEGER_LIMIT: f64 = (1u64 << 63) as f64;

/// Converts a computed number to JSON. A whole number becomes a JSON integer. JSON has no NaN or infinity.
pub(crate) fn to_json(value: f64) -> Option<Json> {
    if value.fract() == 0.0 && value.abs() < INTEGER_LIMIT {
        Some((value as i64).into())
    } else {
        Number::from_f64(value).map(Json::Number)
    }
}
