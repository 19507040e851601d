//! The difference between two objects, as people read it.

use serde_json::Value;
use stile_scan::unified_diff;

use crate::output::{CYAN, GREEN, Paint, RED};

/// The lines of a unified diff of their YAML, without the two that name the files.
pub(crate) fn lines(before: &Value, after: &Value, paint: Paint) -> Vec<String> {
    let line = |line: &str| match line.chars().next() {
        Some('-') => paint.with(RED, line),
        Some('+') => paint.with(GREEN, line),
        Some('@') => paint.with(CYAN, line),
        _ => line.to_owned(),
    };
    unified_diff(before, after).lines().map(line).collect()
}
