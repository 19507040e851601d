//! Numbers as Go converts them.

use serde_json::{Number, Value as Json};

/// The magnitude at which a float stops fitting an `i64`.
const INTEGER_LIMIT: f64 = (1u64 << 63) as f64;

/// Go's `int64(value)` on amd64, where whatever does not fit becomes the lowest integer.
pub(crate) fn truncate(value: f64) -> i64 {
    if value.abs() < INTEGER_LIMIT { value as i64 } else { i64::MIN }
}

/// A whole number becomes a JSON integer. JSON has no NaN or infinity.
pub(crate) fn to_json(value: f64) -> Option<Json> {
    if value.fract() == 0.0 && value.abs() < INTEGER_LIMIT {
        Some(truncate(value).into())
    } else {
        Number::from_f64(value).map(Json::Number)
    }
}
